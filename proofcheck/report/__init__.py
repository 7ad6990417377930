"""Turns a checked proof file into a page, slides, Markdown or LaTeX."""
