"""Every result under a draw is about possible outcomes, whatever stands above it or proves it."""

from pathlib import Path

import pytest
from proof_texts import block
from sweeps import slow_except

from proofcheck import Verdict, read_document
from proofcheck.program.loading import load
from proofcheck.program.translation.statements import statement_term
from proofcheck.syntax.documents import parse_document

DATA = Path(__file__).parent.parent / "data"
CASES = ("meaning-alone", "meaning-after-a-lemma", "bernoulli-range", "two-draws-standing")
FILES = [*(DATA / "verdicts" / f"{name}.md" for name in CASES), *sorted(DATA.glob("standing/*.md"))]
ONE_ARM = """
given integers n >= 1, k >= 2
algorithm U for t in 1..n, i in 1..k:
    S[0] = 1
    P[t,i] = [i = 1]
    draw A[t] from P[t]
    S[t] = P[t,A[t]]
"""
# The second arm is never played, and only then would the chances leave [0, 1].
OFF_THE_PATH = """
given integer n >= 1
algorithm U for t in 1..n, i in 1..2:
    q[0] = 1
    P[t,i] = q[t-1] if i = 1 else 1 - q[t-1]
    draw A[t] from P[t]
    q[t] = 1 if A[t] = 1 else 2
"""
GROWING = """
given integers n >= 1, k >= 2
given real c
algorithm U for t in 1..n, i in 1..k:
    S[0] = 1
    P[t,i] = 1/k
    draw A[t] from P[t]
    S[t] = S[t-1] + A[t] - 1
lemma large: S[t] >= 1 for t in 0..n by induction on t, definition of S
"""


def urn(old, new):
    source = read_document(DATA / "verdicts" / "bernoulli-range.md").source
    assert old in source
    return parse_document(source.replace(old, new))


@pytest.mark.parametrize(
    "path",
    slow_except(FILES, *FILES[:3], DATA / "standing" / "coin-after-arm.md"),
    ids=lambda path: path.stem,
)
def test_all_is_proved(session, path):
    assert {result.status for result in session.check(read_document(path)).results} == {"proved"}


def test_a_statement_depends_neither_on_other_lemmas_nor_on_its_proof():
    lemma = "lemma it: S[t] > 0 for t in 1..n"
    texts = [lemma, f"lemma other: A[1] >= 1\n{lemma}", f"{lemma}\n    have A[1] >= 1"]
    terms = {statement_term(load(block(ONE_ARM + text)).by_name["it"]) for text in texts}
    assert len(terms) == 1


def test_a_line_may_need_a_lemma_on_outcomes_of_probability_0(session):
    """An `assume` is about all outcomes, so it must have a value on each."""
    text = f"{GROWING}lemma it:\n    assume log(S[n] - 0.9) <= c\n    show S[n] >= 1 by large"
    checked = session.check(block(text))
    assert checked["it"].verdict is Verdict.PROVED
    (stronger,) = (each for each in checked.imported if each.name == "large")
    assert "on all outcomes" in stronger.statement


@pytest.mark.slow
@pytest.mark.parametrize("lemma", ["lemma {} by definition of S", "granted lemma {}"])
def test_a_lemma_that_fails_on_impossible_outcomes_is_not_taken_for_them(session, lemma):
    text = ONE_ARM + "standing " * (lemma[0] == "l") + lemma.format("positive: S[n] > 0")
    text += "\nlemma it:\n    assume 1/S[n] <= 1\n    show S[n] > 0 by positive"
    result = session.check(block(text))["it"]
    assert [failure.kind for failure in result.failures] == ["undefined"]


@pytest.mark.slow
def test_a_lemma_on_possible_outcomes_does_not_make_a_distribution(session):
    text = OFF_THE_PATH + "standing lemma signs: P[t,i] >= 0 for t in 1..n, i in 1..2"
    checked = session.check(block(text))
    assert checked["signs"].verdict is Verdict.BLOCKED
    assert "These lemmas cannot help: `signs`" in checked["U_distribution"].failures[0].message


@pytest.mark.slow
def test_a_fault_in_a_standing_lemma_is_told_once(session):
    checked = session.check(urn("by induction on t, definition of q", "by algebra"))
    assert checked["Urn_distribution"].verdict is Verdict.BLOCKED
    assert checked["Urn_distribution"].waiting_for == ("inside",)
    assert len(checked.failures) == 1 and checked["inside"].failures


def test_a_granted_lemma_supports_the_distribution(session):
    source = urn("\n    by induction on t, definition of q", "").source
    checked = session.check(parse_document(source.replace("standing", "granted standing", 1)))
    assert checked["Urn_distribution"].status == "complete"


def test_a_false_lemma_does_not_block_a_distribution_that_can_do_without_it(session):
    false = "lemma wrong: 0 <= p[t] <= 1/4 for t in 1..n\nstanding lemma inside"
    checked = session.check(urn("standing lemma inside", false))
    assert checked["wrong"].verdict is Verdict.REFUTED
    assert checked["Urn_distribution"].verdict is Verdict.PROVED
