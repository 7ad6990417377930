"""A first pass defers the long searches, and the pass after it loses nothing by that."""

import pytest
from passes import first_pass
from proof_texts import block

from proofcheck.checking import counterexamples, events
from proofcheck.checking.library_record import LibraryRecord
from proofcheck.checking.results import Verdict
from proofcheck.checking.session import Session
from proofcheck.interruptions import while_wanted
from proofcheck.prover import budget
from proofcheck.prover.proofs.version_cache import VERSIONS
from proofcheck.prover.tiers import Tier

GAP = "given reals a, b\nassume order: a <= b\n"
SO_FAR = "Only a short search has been made so far."


@pytest.fixture
def watching(session):
    return Session(solver=session.solver, record=LibraryRecord.usual(), incremental=True)


@pytest.fixture
def every_line_is_slow(monkeypatch):
    monkeypatch.setattr(budget, "QUICK_WORK", 0)


def quickly(session, text):
    return first_pass(session, lambda: session.check(block(text)))


def said(checked):
    return [(e.verdict, [(f.message, f.suggestions) for f in e.failures]) for e in checked.results]


@pytest.mark.sampled(every=2)
@pytest.mark.parametrize(
    "text",
    [
        GAP + "lemma it: a <= b + 1 by algebra",
        "given real a\nlemma it: 0 * (1/(exp(a) - a - 1/2 + a^2*exp(a))) = 0",
    ],
    ids=["a line", "an obligation"],
)
def test_a_failure_is_deferred_only_until_it_is_settled(watching, session, monkeypatch, text):
    with monkeypatch.context() as patch:
        patch.delattr(counterexamples, "sample")
        early, deferred = quickly(watching, text)
    assert deferred and early.verdict is Verdict.UNDECIDED
    assert early.failures[0].message.endswith(SO_FAR)
    final = said(watching.check(block(text)))
    assert final == said(session.check(block(text))) != said(early)
    again, deferred = quickly(watching, "# Every line moves.\n" + text)
    assert said(again) == final and not deferred


def test_a_right_line_that_was_deferred_is_proved_and_stays_so(watching, every_line_is_slow):
    text = GAP + "lemma it: exp(a) <= exp(b) by order"
    early, deferred = quickly(watching, text)
    assert deferred and "does not follow at once from `order`" in early.failures[0].message
    assert watching.check(block(text)).verdict is Verdict.PROVED
    again, deferred = quickly(watching, text)
    assert again.verdict is Verdict.PROVED and not deferred


def test_a_plainly_false_line_is_not_deferred(watching, every_line_is_slow):
    checked, deferred = quickly(watching, GAP + "lemma it: exp(b) <= exp(a) by order")
    assert checked.verdict is Verdict.REFUTED and not deferred


@pytest.mark.slow
def test_a_line_whose_counterexamples_are_rare_is_refuted_by_the_next_check(watching):
    text = "lemma it: sum(log(t) for t in 1..n) >= (n + 3/5)*log(n) - n + 1/n for integer n >= 1"
    early, deferred = quickly(watching, text)
    assert deferred and "It held in" not in early.failures[0].message
    assert watching.check(block(text)).verdict is Verdict.REFUTED


def test_no_result_outlasts_its_pass(watching, every_line_is_slow):
    program = watching.open(block(GAP + "lemma it: exp(a) <= exp(b) by order"))
    early, _ = first_pass(watching, lambda: watching.result(program.by_name["it"]))
    assert early.verdict is Verdict.UNDECIDED
    assert watching.result(program.by_name["it"]).verdict is Verdict.PROVED


def test_the_library_is_never_deferred(session, every_line_is_slow):
    watching = Session(solver=session.solver, incremental=True)
    program = watching.open(block("lemma it: 1 = 1"))
    law = program.by_name["it"].library.entries["exp_order"]
    result, deferred = first_pass(watching, lambda: watching.result(law, root=False))
    assert result.verdict is Verdict.PROVED and not deferred


def test_a_definition_is_never_deferred(watching, every_line_is_slow):
    text = "given real a\nassume big: a > 1\nassume small: 1/(a - 1) <= 5\nlemma it: 1 = 1"
    checked, _ = quickly(watching, text)
    verdicts = {each.name: each.verdict for each in checked.imported}
    assert verdicts["small_defined"] is Verdict.PROVED


def test_a_search_by_auto_is_deferred_only_the_first_time(watching):
    text = "lemma it: 2*x <= exp(x) for real x by auto"
    early, deferred = quickly(watching, text)
    assert deferred and early.failures[0].is_provisional
    assert watching.check(block(text)).verdict is Verdict.PROVED
    again, deferred = quickly(watching, text)
    assert again.verdict is Verdict.PROVED and not deferred


def test_checks_that_come_to_no_end_cost_no_earlier_work(watching, every_line_is_slow):
    text = GAP + "lemma it: exp(a) <= exp(b) by order"
    watching.check(block(text))
    for number in range(2 * VERSIONS):
        assert quickly(watching, f"{GAP}lemma other: a <= b + {number}")[1]
    assert quickly(watching, text)[0].verdict is Verdict.PROVED


def test_a_search_for_a_proof_can_be_dropped(session):
    hard, finished = "lemma it: sum(1/t^3 for t in 1..n) <= 5/4 for integer n >= 1", []
    with while_wanted(lambda: False):
        finished.append(Session(solver=session.solver, explain=False).check(block(hard)))
    assert finished == []


@pytest.mark.sampled(every=5)
@pytest.mark.parametrize("patience", [10, 0, 2, 40, 400])
def test_a_check_that_is_dropped_leaves_the_next_one_right(watching, session, patience):
    text = GAP + "lemma one: exp(a) <= exp(b) by order\nlemma two: exp(a) + exp(-a) >= 2 + a^2"
    answers, finished = iter([True] * patience), []
    with while_wanted(lambda: next(answers, False)):
        finished.append(watching.check(block(text)))
    assert finished == []
    assert said(watching.check(block(text))) == said(session.check(block(text)))


def events_of(session, text, stops):
    told = []

    def check():
        program = session.open(block(text))
        session.run(program, program.select(), told.append)

    session.in_passes(stops, check, told.append)
    return told


def test_a_pass_tells_of_each_result_and_is_the_last_if_it_defers_nothing(watching):
    text = GAP + "lemma one: a <= b by order\nlemma two: a <= b + 1 by one"
    told = events_of(watching, text, list(Tier)[1:])
    each_result = [events.ResultStarted, events.ResultFound]
    assert list(map(type, told)) == [*each_result * 2, events.FileChecked, events.PassEnded]
    assert (told[2].entry.name, told[2].number, told[2].count) == ("two", 2, 2)
    assert told[4].checked.results == (told[1].result, told[3].result)


def test_each_pass_takes_a_line_one_tier_further(watching, every_line_is_slow):
    told = events_of(watching, GAP + "lemma it: a <= b + 1", list(Tier)[1:])
    deferred = [event.deferred for event in told if isinstance(event, events.PassEnded)]
    assert deferred == [Tier.FULL_PROOF, Tier.FULL_REFUTATION, Tier.SUGGESTIONS, None]
    failures = [event.result.failures[0] for event in told if isinstance(event, events.ResultFound)]
    assert [failure.is_provisional for failure in failures] == [True, True, False, False]
    assert [failure.suggestions for failure in failures] == [(), (), (), ("order",)]


def test_a_tier_beyond_a_files_last_is_not_waited_for(watching):
    def check():
        program = watching.open(block(GAP + "lemma it: a <= b + 1"), Tier.FULL_REFUTATION)
        assert watching.run(program, program.select()).failures[0].suggestions == ()

    told = []
    watching.in_passes([Tier.FULL_REFUTATION, Tier.SUGGESTIONS], check, told.append)
    assert told == [events.PassEnded(None)]
