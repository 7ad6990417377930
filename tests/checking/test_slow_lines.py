"""What is done, and what is spared, when a line does not follow at once."""

import pytest
from proof_texts import block

from proofcheck.checking import counterexamples, events
from proofcheck.checking.results import Verdict
from proofcheck.prover.proofs import scheduler
from proofcheck.refute.search import QuickRefutation

GAP = "given reals a, b\nassume order: a <= b\n"


@pytest.fixture
def long_searches(monkeypatch):
    """The claims that get a long search for a counterexample."""
    searched, sample = [], counterexamples.sample

    def noting(claim, solver, effort):
        searched.append(claim)
        return sample(claim, solver, effort / 10)

    monkeypatch.setattr(counterexamples, "sample", noting)
    return searched


@pytest.fixture
def unlucky_quick_search(monkeypatch):
    """As for a claim whose counterexamples are rare."""
    monkeypatch.setattr(scheduler, "refute_quickly", lambda *_: QuickRefutation(seems_true=True))


def test_a_line_that_another_reason_closes_needs_no_long_search(session, long_searches):
    (failure,) = session.check(block(f"{GAP}lemma it: a <= b + 1")).failures
    assert failure.suggestions == ("order",) and "Too few" not in failure.message
    assert long_searches == []


def test_a_line_that_no_reason_closes_gets_one(session, long_searches, unlucky_quick_search):
    (failure,) = session.check(block(f"{GAP}lemma it: a + 1 <= b")).failures
    assert failure.counterexample and len(long_searches) == 1


@pytest.mark.parametrize(
    "text",
    [
        "lemma wrong: a + 2 <= b\nlemma it: a + 1 <= b",
        "lemma wrong: a + 3 <= b\nlemma leaning: a + 2 <= b by wrong\nlemma it: a + 1 <= b",
        "standing lemma wrong: a + 1 <= 2*a\nlemma it: a + 1 <= 2*b",
        "lemma it: a + 1 <= 2*b\n    have a + 1 <= 2*a\n    have a + 1 <= 2*b",
        "granted lemma wrong: a + 2 <= b\nlemma it: a + 1 <= b",
    ],
    ids=["cited", "cited in turn", "standing", "a line above", "granted"],
)
def test_a_reason_that_leans_on_something_false_spares_nothing(session, unlucky_quick_search, text):
    result = session.check(block(GAP + text)).results[-1]
    assert {each.verdict for each in result.failures} == {Verdict.REFUTED}


@pytest.mark.slow
@pytest.mark.parametrize("opening", ["", "induction on n"])
def test_a_reason_that_closes_one_case_spares_nothing(session, opening):
    """It is false only at a large n, which a brief search does not come to."""
    text = f"""
        given real c
        assume positive: c >= 0
        lemma it: sum(log(t) for t in 1..n) + c >= (n + 3/5)*log(n) - n + 1/n for integer n >= 1
            {opening}
            case n = 1: by algebra
            otherwise: by ?
    """
    assert session.check(block(text)).verdict is Verdict.REFUTED


def test_only_a_line_that_does_not_follow_at_once_is_named(session):
    text = f"{GAP}lemma easy: a <= b + 1 by order\nlemma lacking: a <= b + 2"
    program, told = session.open(block(text)), []
    (failure,) = session.run(program, program.select(), told.append).failures
    named = [event.position for event in told if isinstance(event, events.LineIsSlow)]
    assert {position.line for position in named} == {failure.position.line} == {5}


@pytest.mark.parametrize("extreme", ["max", "min"])
def test_a_constant_leaves_an_extreme(session, extreme):
    def verdict(right):
        left = f"{extreme}(f[i] - 2*c for i in 1..k)"
        text = f"given integer k >= 1\ngiven reals c, f[i]\nlemma it: 3*{left} = {right}"
        return session.check(block(text)).results[0]

    taken_out = verdict(f"3*{extreme}(f[i] for i in 1..k) - 6*c")
    assert taken_out.verdict is Verdict.PROVED and f"{extreme}_shifted" in taken_out.uses
    assert verdict(f"3*{extreme}(f[i] for i in 1..k) - 2*c").verdict is Verdict.REFUTED
