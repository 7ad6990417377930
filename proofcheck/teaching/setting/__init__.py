"""Writes an exercise from a proof file."""
