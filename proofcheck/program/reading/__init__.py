"""Reads each kind of line, and binds each name in it to its declaration."""
