"""Plays an algorithm, and keeps what is needed of its runs."""
