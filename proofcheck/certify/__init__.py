"""What a result says, in core records of kernel terms; how that is printed; the test for "proved".

With `kernel/`, this is the trusted code. It believes nothing that the rest of the project tells it.

shapes, foundation, operators   the terms that a statement is made of
records, well_formed, scope     the declarations, and which one a term names
printer, statements             the plain text
obligations, algorithms,
demands, certificates           the theorems without which nothing is proved
memory                          the theorems of earlier runs
"""
