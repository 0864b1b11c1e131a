"""Keeping what is stored in step with what Discord holds: corrections, catch-up and backfill."""
