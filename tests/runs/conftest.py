from collections.abc import Callable
from pathlib import Path

import pytest

from proofcheck.syntax.documents import parse_document, read_document
from proofcheck.syntax.tree import Document

BLOCKS = Path(__file__).parent / "blocks"
EXP3_BLOCK = """
given integers n >= 1, k >= 2
given real eta > 0
algorithm Exp3 for t in 1..n, i in 1..k:
    adversary x[t,i]
    S[0,i]    = 0
    P[t,i]    = exp(eta*S[t-1,i]) / sum(exp(eta*S[t-1,j]) for j in 1..k)
    draw A[t] from P[t]
    X[t]      = x[t,A[t]]
    Yhat[t,i] = [A[t] = i] * (1 - X[t]) / P[t,i]
    S[t,i]    = S[t-1,i] + 1 - Yhat[t,i]
"""
DIRECTIVES = """
regret max(E[sum(x[t,i] - X[t] for t in 1..n)] for i in 1..k)
tuned eta = sqrt(2*log(k)/(n*k))
default n = 30, k = 3
"""


@pytest.fixture(scope="session")
def exp3() -> Document:
    return read_document("exp3")


@pytest.fixture(scope="session")
def block() -> Callable[[str], Document]:
    return lambda name: read_document(BLOCKS / f"{name}.md")


@pytest.fixture(scope="session")
def about_exp3() -> Callable[..., Document]:
    """A file with Exp3's block and the given lines."""

    def document(lines: str, directives: str = DIRECTIVES, before: str = "") -> Document:
        return parse_document(f"```proof\n{before}\n{EXP3_BLOCK}\n{lines}\n{directives}\n```\n")

    return document


@pytest.fixture(scope="session")
def changed() -> Callable[[Document, str, str], Document]:
    def document(original: Document, old: str, new: str) -> Document:
        assert old in original.source
        return parse_document(original.source.replace(old, new, 1), "changed.md")

    return document
