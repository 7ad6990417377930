"""A check in haste puts off the long searches, and the check after it loses nothing by that."""

import pytest
from proof_texts import block

from proofcheck.checking import doubts
from proofcheck.checking.results import Verdict
from proofcheck.checking.session import Session
from proofcheck.interruptions import while_wanted
from proofcheck.prover import budget
from proofcheck.prover.proofs.recall import VERSIONS

GAP = "given reals a, b\nassume order: a <= b\n"
SO_FAR = "Only a short search has been made so far."


@pytest.fixture
def watching(session):
    return Session(solver=session.solver, incremental=True)


@pytest.fixture
def every_line_is_slow(monkeypatch):
    monkeypatch.setattr(budget, "HOPEFUL_WORK", 0)


def in_haste(session, text):
    with session.hastily():
        return session.check(block(text)), session.has_put_off


def said(checked):
    return [(e.verdict, [(f.message, f.suggestions) for f in e.failures]) for e in checked.results]


@pytest.mark.parametrize(
    "text",
    [
        GAP + "lemma it: a <= b + 1 by algebra",
        "given real a\nlemma it: 0 * (1/(exp(a) - a - 1/2 + a^2*exp(a))) = 0",
    ],
    ids=["a line", "an obligation"],
)
def test_a_failure_is_put_off_only_until_it_is_settled(watching, session, monkeypatch, text):
    with monkeypatch.context() as patch:
        patch.delattr(doubts, "sample")
        early, has_put_off = in_haste(watching, text)
    assert has_put_off and early.verdict is Verdict.UNDECIDED
    assert early.failures[0].message.endswith(SO_FAR)
    final = said(watching.check(block(text)))
    assert final == said(session.check(block(text))) != said(early)
    again, has_put_off = in_haste(watching, "# Every line moves.\n" + text)
    assert said(again) == final and not has_put_off


def test_a_right_line_that_was_put_off_is_proved_and_stays_so(watching, every_line_is_slow):
    text = GAP + "lemma it: exp(a) <= exp(b) by order"
    early, has_put_off = in_haste(watching, text)
    assert has_put_off and "does not follow at once from `order`" in early.failures[0].message
    assert watching.check(block(text)).verdict is Verdict.PROVED
    again, has_put_off = in_haste(watching, text)
    assert again.verdict is Verdict.PROVED and not has_put_off


def test_a_plainly_false_line_is_not_put_off(watching, every_line_is_slow):
    checked, has_put_off = in_haste(watching, GAP + "lemma it: exp(b) <= exp(a) by order")
    assert checked.verdict is Verdict.REFUTED and not has_put_off


def test_a_line_whose_counterexamples_are_rare_is_refuted_by_the_next_check(watching):
    text = "lemma it: sum(log(t) for t in 1..n) >= (n + 3/5)*log(n) - n + 1/n for integer n >= 1"
    early, has_put_off = in_haste(watching, text)
    assert has_put_off and "It held in" not in early.failures[0].message
    assert watching.check(block(text)).verdict is Verdict.REFUTED


def test_no_result_outlasts_the_haste(watching, every_line_is_slow):
    program = watching.open(block(GAP + "lemma it: exp(a) <= exp(b) by order"))
    with watching.hastily():
        assert watching.result(program.by_name["it"]).verdict is Verdict.UNDECIDED
    assert watching.result(program.by_name["it"]).verdict is Verdict.PROVED


def test_the_library_is_never_put_off(watching, every_line_is_slow):
    program = watching.open(block("lemma it: 1 = 1"))
    law = program.by_name["it"].library.entries["exp_order"]
    with watching.hastily():
        assert watching.result(law, root=False).verdict is Verdict.PROVED
        assert not watching.has_put_off


def test_a_definition_is_never_put_off(watching, every_line_is_slow):
    text = "given real a\nassume big: a > 1\nassume small: 1/(a - 1) <= 5\nlemma it: 1 = 1"
    checked, _ = in_haste(watching, text)
    verdicts = {each.name: each.verdict for each in checked.imported}
    assert verdicts["small_defined"] is Verdict.PROVED


def test_a_search_by_auto_is_put_off_only_the_first_time(watching):
    text = "lemma it: 2*x <= exp(x) for real x by auto"
    early, has_put_off = in_haste(watching, text)
    assert has_put_off and early.failures[0].is_put_off
    assert watching.check(block(text)).verdict is Verdict.PROVED
    again, has_put_off = in_haste(watching, text)
    assert again.verdict is Verdict.PROVED and not has_put_off


def test_checks_that_come_to_no_end_cost_no_earlier_work(watching, every_line_is_slow):
    text = GAP + "lemma it: exp(a) <= exp(b) by order"
    watching.check(block(text))
    for number in range(2 * VERSIONS):
        assert in_haste(watching, f"{GAP}lemma other: a <= b + {number}")[1]
    assert in_haste(watching, text)[0].verdict is Verdict.PROVED


def test_a_search_for_a_proof_can_be_dropped(session):
    hard, finished = "lemma it: sum(1/t^3 for t in 1..n) <= 5/4 for integer n >= 1", []
    with while_wanted(lambda: False):
        finished.append(Session(solver=session.solver, explain=False).check(block(hard)))
    assert finished == []


@pytest.mark.parametrize("patience", [0, 2, 10, 40, 400])
def test_a_check_that_is_dropped_leaves_the_next_one_right(watching, session, patience):
    text = GAP + "lemma one: exp(a) <= exp(b) by order\nlemma two: exp(a) + exp(-a) >= 2 + a^2"
    answers, finished = iter([True] * patience), []
    with while_wanted(lambda: next(answers, False)):
        finished.append(watching.check(block(text)))
    assert finished == []
    assert said(watching.check(block(text))) == said(session.check(block(text)))
