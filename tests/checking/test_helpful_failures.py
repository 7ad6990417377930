"""An undecided line says what the author can do about it."""

import re
from pathlib import Path

import pytest
from passes import checked_up_to
from proof_texts import block

from proofcheck.prover.tiers import Tier
from proofcheck.syntax.documents import read_document

MESSAGES = Path(__file__).parent.parent / "data" / "messages"
SCORES = """
given integers n >= 1, k >= 1
given reals c[t,j]
assume costs: c[t,j] >= 0 for t in 1..n, j in 1..k
assume n >= 1
define S[t] = 0 if t <= 0 else S[t-1] + sum(c[t,j] for j in 1..k)
"""


def failure_of(session, text):
    (failure,) = session.check(block(text)).failures
    return failure


def test_an_induction_says_which_half_fails(session):
    claim = f"{SCORES}lemma it: S[t] >= 0 for t in 0..n by induction on t"
    assert "`t = 0`, is what fails" in failure_of(session, f"{claim}, costs").message
    assert "holds. Its step is what fails" in failure_of(session, f"{claim}, S").message


@pytest.mark.slow
def test_a_false_bound_that_holds_in_short_games_is_not_called_true(session):
    (failure,) = session.check(read_document(MESSAGES.parent / "verdicts" / "greedy.md")).failures
    tried = re.search(r"It held in \d+ trials, \w+ of them with n <= (\d+)\.", failure.message)
    assert int(tried[1]) <= 10 and "larger sizes, may break it" in failure.message
    assert "true" not in failure.message


def test_sampling_says_what_was_tried(session):
    assert "It held in" in failure_of(session, f"{SCORES}lemma it: S[n] >= 0").message
    untried = "given f: real -> real\nlemma it: f(1) <= 1"
    assert "Too few values" in failure_of(session, untried).message


def test_facts_keep_their_index_names_and_are_listed_once(session):
    document = block(f"{SCORES}lemma it: S[n] >= 0 by costs")
    (failure,) = checked_up_to(Tier.FULL_PROOF, session, document).failures
    assert failure.given == ("costs: c[t,j] >= 0 for t in 1..n, j in 1..k", "n >= 1", "k >= 1")


def test_a_given_cannot_take_a_random_value(session):
    (failure,) = session.check(read_document(MESSAGES / "random-argument-to-given.md")).failures
    assert "cannot take the random value `x[1]^2 + 1`" in failure.message
    assert "`for real d`" in failure.message


def test_auto_cites_only_what_it_needs(session):
    (result,) = session.check(read_document(MESSAGES / "auto-cites-irrelevant.md")).results
    assert result.lines[0].found and "rewards" not in result.lines[0].found
