"""Keeps marks by student: in a spreadsheet for the instructor, and as feedback."""
