"""Judges a file's statements on runs."""
