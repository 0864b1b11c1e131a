"""Measurements of speech and speed. None of them runs in the tests."""
