"""Small proof files, and edited copies of the shipped ones."""

from textwrap import dedent

from proofcheck.syntax.documents import parse_document, read_document

COIN = """\
```proof
given integer n >= 1
algorithm Coin for t in 1..n, i in 1..2:
    P[t,i] = 1/2
    draw A[t] from P[t]
lemma half: P[t,1] = 1/2 for t in 1..n by definition
```
"""
MISTAKE = """\
```proof
given real u >= 0
lemma square: u^2 <= u + 1
    u^2 <= u       by algebra
        <= u + 1   by arithmetic
mistake "by algebra"
```
"""


def block(text):
    return parse_document(f"```proof\n{dedent(text).strip()}\n```\n")


def edited(name, *changes):
    """The shipped proof with each (old, new) replaced everywhere."""
    source = read_document(name).source
    for old, new in changes:
        assert old in source
        source = source.replace(old, new)
    return parse_document(source)


def extended(name, text):
    return parse_document(f"{read_document(name).source}\n```proof\n{dedent(text).strip()}\n```\n")


def line_of(document, failure):
    """The text of the line that a failure points at."""
    return document.source.split("\n")[failure.position.line - 1]
