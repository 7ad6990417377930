"""Marks the answers to an exercise."""
