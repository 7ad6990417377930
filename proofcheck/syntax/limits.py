"""Limits on input, each far above real use. Input past one is refused before any proving."""

FILE_BYTES = 300_000
LINE_CHARACTERS = 5_000
NESTING = 100
BLOCK_NESTING = 20
# The lines of one result, and the links of one chain.
PROOF_LINES = 2_000
# The `given`, `assume` and `define` lines of a file, outside its results.
DECLARATIONS = 2_000
# Reading goes on after so many lines that cannot be parsed.
UNREADABLE_LINES = 200
NUMERAL_DIGITS = 100
# Nested powers multiply: (x^40)^40 counts as 1,600.
EXPONENT = 1_000
# The size of an expression once its `let` names are written out.
EXPRESSION_NODES = 20_000
