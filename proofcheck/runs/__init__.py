"""Runs a proof file's algorithm, and evaluates the file's own statements on the runs."""
