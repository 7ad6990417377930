"""Several draws in a round have a joint distribution whenever each has its own."""

from pathlib import Path

import pytest
from proof_texts import block

from proofcheck import read_document
from proofcheck.checking.results import Verdict
from proofcheck.prover.proofs import distribution

STORED = Path(__file__).parent.parent / "data" / "disagreements"
ARM = "P[t,i] = 1/k; draw A[t] from P[t]"
COINS = [f"draw X{j}[t] from Bernoulli(c/(1 + X{j - 1}[t]^2))" for j in range(2, 7)]
ROUNDS = {
    "six coins": "; ".join(["draw X1[t] from Bernoulli(c)", *COINS]),
    "three tables": f"{ARM}; draw X[t] from r with chance [r = A[t]] for r in 1..k; "
    "draw Y[t] from r with chance 1/n for r in 1..n",
    "whole chances": "draw X[t] from Bernoulli(1); draw Y[t] from Bernoulli([X[t] = 1])",
    "a table of one row": f"draw X[t] from c with chance 1 for r in 1..1; {ARM}",
    "a size that is a sum": f"{ARM}; draw X[t] from r with chance 1/(k + 1) for r in 1..k+1",
    "a table of two rows": f"{ARM}; draw X[t] from r with chance r/3 for r in 1..2",
    "a size that is a product": f"{ARM}; draw X[t] from r with chance 1/(k*n) for r in 1..k*n",
    "a policy": "policy P[t,i]; draw A[t] from P[t]; draw X[t] from Bernoulli(c/A[t])",
    "lines that no draw affects": "draw X[t] from Bernoulli(c); M[t] = c/2; N[t] = M[t]/2; "
    f"{ARM}; draw Y[t] from Bernoulli(N[t]*[A[t] = 1])",
    "a state that no draw affects": f"N[0] = 0; {ARM}; N[t] = N[t-1] + 1; "
    "draw X[t] from Bernoulli(1/(1 + N[t]^2))",
    "a sum over a new state": f"T[0,i] = 0; {ARM}; T[t,i] = T[t-1,i] + [A[t] = i]; "
    "draw X[t] from Bernoulli(1/(1 + sum(T[t,j]^2 for j in 1..k)))",
    "a leader of the old state": f"T[0,i] = 0; {ARM}; B[t] = argmax(T[t-1,j] for j in 1..k); "
    "draw X[t] from Bernoulli([A[t] = B[t]]); T[t,i] = T[t-1,i] + X[t]",
    "a leader of the new state": f"T[0,i] = 0; {ARM}; T[t,i] = T[t-1,i] + [A[t] = i]; "
    "B[t] = argmax(T[t,j] for j in 1..k); draw X[t] from Bernoulli([A[t] = B[t]])",
}


@pytest.mark.parametrize("name", ROUNDS)
def test_the_product_of_the_draws_takes_no_search(session, monkeypatch, name):
    monkeypatch.setattr(distribution, "_from_the_definitions", lambda checker, reasons: None)
    algorithm = ["algorithm Z for t in 1..n, i in 1..k:", *ROUNDS[name].split("; ")]
    givens = ["given integers n >= 2, k >= 2", "given real c in [0,1]"]
    checked = session.check(block("\n".join([*givens, "\n    ".join(algorithm)])))
    assert checked["Z_distribution"].verdict is Verdict.PROVED


@pytest.mark.slow
@pytest.mark.parametrize(
    "folder", sorted(STORED.glob("three-draws-*")), ids=lambda folder: folder.name
)
def test_a_standing_lemma_helps_with_three_draws(session, folder):
    checked = session.check(read_document(folder / "main.md"), ["U_distribution"])
    assert checked["U_distribution"].verdict is Verdict.PROVED
