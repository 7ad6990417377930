"""Checks a file: the session, its results as data, and why a line fails."""
