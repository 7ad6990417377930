"""Restating a form keeps its meaning, and its text says what it means."""

import pytest
from proof_texts import block

from proofcheck.program.loading import load
from proofcheck.program.reading.resolving import resolve
from proofcheck.program.transforms import shape_of, unfolded
from proofcheck.program.writing import spelled_out
from proofcheck.syntax.parser import parse_expression
from proofcheck.syntax.printer import show

SCOPE = load(
    block("""
    given integers n >= 1, k >= 2
    algorithm U for t in 1..n, i in 1..k:
        P[t,i] = 1/k
        draw A[t] from P[t]
    define L[t] = sum(i*t for i in 1..k)
    define g(z) = E[z]
    """)
).scope


def form(text):
    return resolve(SCOPE, parse_expression(text))


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("sum(L[i] for i in 1..n)", "sum(sum(a*b for a in 1..k) for b in 1..n)"),
        ("sum(L[k] for k in 1..2)", "sum(sum(a*b for a in 1..k) for b in 1..2)"),
        ("g(n + 0.5)", "E[n + 0.5]"),
        ("g(A[1])", "g(A[1])"),
    ],
)
def test_writing_a_definition_out_captures_no_name_and_averages_no_argument(text, meaning):
    written_out = unfolded(form(text))
    assert shape_of(written_out) == shape_of(form(meaning))
    assert shape_of(form(show(spelled_out(written_out)))) == shape_of(written_out)
