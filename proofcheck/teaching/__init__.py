"""Exercises, hints, grading and the gallery of mistakes."""
