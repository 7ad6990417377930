"""Lines of the size that a textbook would write, with the reasons that it would give."""

from pathlib import Path

import pytest
from proof_texts import block, extended

from proofcheck.checking.results import Verdict
from proofcheck.syntax.documents import read_document
from proofcheck.syntax.errors import InputError

LINES = sorted((Path(__file__).parent.parent / "data" / "lines").glob("*.md"))
ABOUT_EXP3 = {
    "unrolling the score": "S[n,i] = sum(Xhat[t,i] for t in 1..n) for i in 1..k by definition of S",
    "one weight": "exp(eta*S[n,i]) <= W[n] for i in 1..k by definition of W",
    "a conditional probability": "Pr(A[t] = i | t-1) = P[t,i] for t in 1..n, i in 1..k by draw",
    "a plain probability": "Pr(A[t] = i) = E[P[t,i]] for t in 1..n, i in 1..k by tower, draw",
    "the other arms": "sum(P[t,a] for a in 1..k if a != i) = 1 - P[t,i] for t in 1..n, i in 1..k",
    "a known factor": "E[W[t-1]*X[t]] = E[W[t-1]*E[X[t] | t-1]] for t in 1..n by tower",
    "multiplying over the rounds": """prod(W[t]/W[t-1] for t in 1..n)
        <= exp(eta*sum(P[t,j]*Xhat[t,j] for t in 1..n, j in 1..k) + eta^2/2*sum(V[t] for t in 1..n))
        by weight_ratio""",
    "through the largest weight": """log(W[n]) >= eta*S[n,i] for i in 1..k
        log(W[n]) >= log(max(exp(eta*S[n,j]) for j in 1..k))   by definition of W
                  >= eta*S[n,i]""",
    "summing logarithms": """log(W[n]) - log(W[0]) <= sum(eta*X[t] + eta^2*V[t]/2 for t in 1..n)
        have each: log(W[t]/W[t-1]) <= eta*X[t] + eta^2*V[t]/2 for t in 1..n
            by weight_ratio, mixture_is_reward, logs
        log(W[n]) - log(W[0]) = sum(log(W[t]) - log(W[t-1]) for t in 1..n)   by telescope
                             <= sum(eta*X[t] + eta^2*V[t]/2 for t in 1..n)   by each""",
}
COIN = """
given integer n >= 1
given real 0 < p < 1
algorithm Coin for t in 1..n, i in 1..2:
    H[0] = 0
    P[t,i] = p if i = 1 else 1 - p
    draw A[t] from P[t]
    Z[t] = [A[t] = 1]
    H[t] = H[t-1] + Z[t]
"""
ABOUT_A_COIN = {
    "the tower rule on a have": """E[(Z[t] - p)^2] = p*(1 - p) for t in 1..n
        have v: E[(Z[t] - p)^2 | t-1] = p*(1 - p) by draw, definition
        by v, tower""",
    "induction in one line": """H[t] = sum(Z[s] for s in 1..t) for t in 0..n
        by induction on t, definition of H""",
    "a denominator that the line needs anyway": """
        show sum(P[t,a]*[a = i]/P[t,i] for a in 1..2) = 1 for t in 1..n, i in 1..2""",
}


@pytest.mark.parametrize("text", ABOUT_EXP3.values(), ids=ABOUT_EXP3)
def test_about_exp3(session, text):
    checked = session.check(extended("exp3", f"lemma natural: {text}"), ["natural"])
    assert checked.failures == () and checked.verdict is Verdict.PROVED


@pytest.mark.parametrize("text", ABOUT_A_COIN.values(), ids=ABOUT_A_COIN)
def test_about_a_coin(session, text):
    checked = session.check(block(f"{COIN}lemma natural: {text}"))
    assert checked.failures == () and checked.verdict is Verdict.PROVED


@pytest.mark.parametrize("path", LINES, ids=lambda path: path.stem)
def test_as_a_lecturer_types_it(session, path):
    checked = session.check(read_document(path))
    assert checked.failures == () and checked.verdict is Verdict.PROVED


def test_convexity_uses_no_hypothesis_that_its_line_does_not_cite(session):
    text = """
        given reals x, y, p
        assume share: 0 < p < 1
        lemma cited: exp(p*x + (1 - p)*y) <= p*exp(x) + (1 - p)*exp(y) by convexity, share
        lemma uncited: exp(p*x + (1 - p)*y) <= p*exp(x) + (1 - p)*exp(y) by convexity
    """
    verdicts = [each.verdict for each in session.check(block(text)).results]
    assert verdicts == [Verdict.PROVED, Verdict.UNDECIDED]


def test_induction_on_the_number_of_rounds_is_redirected(session):
    with pytest.raises(InputError, match="use `induction on m` there"):
        session.check(block(f"{COIN}lemma mean: E[H[n]] = n*p by induction on n"))


def test_a_definition_used_in_one_link_is_not_used_in_the_next(session):
    text = """
        given real x
        define y = x + 1
        lemma twice: y > x
            have first: y > x by definition of y
            have second: y > x by algebra
    """
    assert [failure.position.line for failure in session.check(block(text)).failures] == [6]


GAME = """given integers n >= 1, k >= 1
algorithm U for t in 1..n, i in 1..k:
    policy P[t,i]
    draw A[t] from P[t]
"""


@pytest.mark.parametrize(
    "statement",
    [
        "k = 1 -> sum([A[t] = 1] for t in 1..n) = n",
        "sum([A[t] = k + 1] for t in 1..n) = 0",
        "sum([A[t] != 0] for t in 1..n) = n",
        "A[1] = 1 -> exp([A[1] = 1]) = exp(1)",
        "A[1] >= 2 -> exp([A[1] = 1]) = 1",
        "s = t -> exp([A[s] = A[t]]) = exp(1) for s in 1..n, t in 1..n",
        "A[1] + 1 <= k -> exp([A[1] = k]) = 1",
        "abs(A[1]) <= k - 1 -> exp([A[1] = k]) = 1",
        "s = t -> A[s] >= 2 -> exp([A[t] = 1]) = 1 for s in 1..n, t in 1..n",
        "[A[1] = 1] >= 1 -> exp([A[1] = 1]) = exp(1)",
        "sum(m*(1/m) for t in 1..m) = m for integer m >= 0",
        "sum([m >= 1] for t in 1..m) = m for integer m >= 0",
        "sum(log(2*m) for t in 1..m) = sum(log(2) + log(m) for t in 1..m) for integer m >= 0",
    ],
)
def test_what_the_facts_or_a_range_settle_is_not_taken_for_open(session, statement):
    assert session.check(block(f"{GAME}lemma l: {statement}"))["l"].verdict is Verdict.PROVED


def test_a_line_that_reads_a_state_below_its_update(session):
    text = """
        given integer n >= 1
        given reals g[t] for t in 1..n
        algorithm Z for t in 1..n:
            S[0] = 0
            S[t] = S[t-1] + g[t]
            Y[t] = 2*S[t]
        lemma as_written: Y[t] = 2*S[t] for t in 1..n by definition of Y
        lemma written_out: Y[t] = 2*S[t-1] + 2*g[t] for t in 1..n by definition of Y
    """
    assert session.check(block(text)).verdict is Verdict.PROVED
