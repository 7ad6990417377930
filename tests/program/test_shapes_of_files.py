"""Two files have one shape just if they declare and assume the same."""

import pytest
from proof_texts import block

from proofcheck.program.loading import load

DRAW, COUNT = "    draw A[t] from P[t]\n", "    C[t] = C[t-1] + 1\n"
ALGORITHM = f"""
given integers n >= 1, k >= 2
algorithm Uniform for t in 1..n, i in 1..k:
    C[0] = 0
    P[t,i] = 1/k
    Q[t,i] = [i = 1]
{DRAW}{COUNT}"""


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [(DRAW + COUNT, COUNT + DRAW, True), ("from P", "from Q", False), ("+ 1", "+ A[t]", False)],
    ids=["an update that ignores the draw moves", "another table", "another update"],
)
def test_a_change_of_the_algorithm(old, new, is_same):
    changed = load(block(ALGORITHM.replace(old, new)))
    assert (changed.shape == load(block(ALGORITHM)).shape) is is_same
