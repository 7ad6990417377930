"""A result whose hypotheses may hold nowhere is never shown as plainly proved."""

from pathlib import Path

import pytest
from proof_texts import block
from sweeps import slow

from proofcheck import Verdict, read_document
from proofcheck.checking.wording import reading_notes
from proofcheck.cli.main import main

FILES = Path(__file__).parent.parent / "data" / "verdicts"
COINS = """given integer n >= 1
algorithm C for t in 1..n:
    draw X[t] from Bernoulli(1/2)
define total = sum(X[t] for t in 1..n)
"""
# No cube is the sum of two others, but the checker cannot know that.
FERMAT = """```proof
given integers a > 0, b > 0, c > 0
assume a^3 + b^3 = c^3
theorem positive: a + b > 0
```"""


def test_hypotheses_that_the_proof_s_own_lines_contradict(session):
    text = """
    given real z <= 0
    assume exp(z) > 1 + z + z^2/2
    lemma l: 0 = 1
        have exp(z) <= 1 + z + z^2/2 by exp_second_order
    """
    (result,) = session.check(block(text)).results
    assert result.verdict is Verdict.UNDECIDED
    assert [each.kind for each in result.failures] == ["contradictory"]


@pytest.mark.slow
def test_a_verdict_says_when_no_instance_is_found(tmp_path, capsys):
    (tmp_path / "cubes.md").write_text(FERMAT, encoding="utf-8")
    assert main(["check", str(tmp_path / "cubes.md")]) == 0
    assert "proved, but no instance found: positive" in capsys.readouterr().out


def test_hypotheses_about_functions_have_an_instance(session):
    results = session.check(read_document("expectation")).results
    assert [each.name for each in results if each.lacks_instance] == []


def test_an_assumed_event_proves_nothing(session):
    checked = session.check(read_document(FILES / "good-event.md"))
    (failure,) = checked["heads"].failures
    assert checked.verdict.exit_code == 3 and failure.given == ("sum(X[t] for t in 1..n) = n",)
    assert "some outcome breaks" in failure.message
    assert "`event -> ...`" in failure.message and "indicator" in failure.message


@pytest.mark.parametrize(
    "event",
    [
        "X[1] = 1",
        "X[t] = 1 for t in 1..n",
        slow("total >= n/2"),
        slow("max(X[t] for t in 1..n) = 0"),
    ],
)
@pytest.mark.parametrize(
    "lemma", ["assume {}\nlemma it: n >= 1", "lemma it:\n assume {}\n show n >= 1"]
)
def test_an_event_may_be_assumed_in_any_way(session, event, lemma):
    result = session.check(block(COINS + lemma.format(event)))["it"]
    assert result.verdict is Verdict.UNDECIDED and "indicator" in result.failures[0].message


def test_what_can_hold_on_all_outcomes_may_be_assumed_with_a_note(session):
    checked = session.check(
        block(f"{COINS}given real c\nassume total <= c\nlemma it: total <= c + 1")
    )
    assert checked["it"].status == "proved"
    (note,) = reading_notes(checked.program)
    assert note.startswith("line 7: this is assumed of the draws.")


def test_hypotheses_that_keep_a_size_small_are_pointed_out(capsys):
    assert main(["check", str(FILES / "existence-assumed.md"), "--no-runs"]) == 0
    printed = capsys.readouterr().out
    assert "proved, but no instance found: horizon" in printed
    assert "no instance of its hypotheses was found with n above 1" in printed


@pytest.mark.parametrize(
    ("hypothesis", "words"),
    [
        ("p[i] = 1/2 for i in 1..k", "with k above 2"),
        ("p[i] = 1/2 for i in 1..k\nassume k <= 2", None),
        ("p[i] = 1/k for i in 1..k", None),
    ],
)
def test_a_size_is_small_only_if_no_plain_bound_says_so(session, hypothesis, words):
    setting = "given integer k >= 2\ngiven reals p[i] for i in 1..k\n"
    text = f"{setting}assume sum(p[i] for i in 1..k) = 1\nassume {hypothesis}\nlemma it: k > 0"
    result = session.check(block(text))["it"]
    assert result.verdict is Verdict.PROVED
    assert words in result.instance_doubt if words else not result.lacks_instance


@pytest.mark.slow
def test_an_equation_that_holds_at_irrational_values_is_no_event(session):
    hypothesis = "given reals a > 0, c\nassume exp(a*X[t]) = 1 + c*X[t] for t in 1..n\n"
    assert session.check(block(f"{COINS}{hypothesis}lemma it: a >= 0")).verdict is Verdict.PROVED
