"""Reads what a class handed in, and works out whose each file is."""
