"""Measurements of speech and speed. The tests check that some of them work, and never their figures."""
