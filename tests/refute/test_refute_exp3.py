"""The shipped proof has no false line, and its false mutants are caught."""

from random import Random

import pytest
from mutants import mutants, parsed
from sweeps import slow_except

from proofcheck.refute.answers import evaluate_at
from proofcheck.refute.search import find_counterexample
from proofcheck.syntax.claims import document_claims
from proofcheck.syntax.documents import parse_document, read_document

DOCUMENT = read_document("exp3")
CLAIMS = document_claims(DOCUMENT)
# No value here is special, so a false line seldom holds at them by accident.
REWARDS = ["1/7", "9/10", "2/5", "5/6", "1/11", "3/5"]
VALUES = {"n": "2", "k": "3"} | {
    f"x[{place // 3 + 1},{place % 3 + 1}]": reward for place, reward in enumerate(REWARDS)
}


@pytest.mark.parametrize("name", slow_except(CLAIMS, "unbiased", "weight_ratio", "fixed_regret"))
def test_no_line_is_refuted(name, solver):
    for claim in CLAIMS[name]:
        assert find_counterexample(claim, solver, effort=0.03) is None, claim.position


@pytest.mark.slow
def test_mutants_that_evaluation_shows_false_are_refuted(solver):
    first = DOCUMENT.lemmas[0].position.line
    sample = Random(0).sample([each for each in mutants(DOCUMENT) if each.line >= first], 30)
    shown_false = 0
    for mutant in sample:
        if (document := parsed(mutant)) is None:
            continue
        claims = (claim for each in document_claims(document).values() for claim in each)
        changed = [each for each in claims if each.position.line == mutant.line]
        for claim in changed[:2]:
            if evaluate_at(claim, VALUES | {"eta": "2/3"}).counterexample:
                assert find_counterexample(claim, solver) is not None, str(mutant)
                shown_false += 1
                break
    assert shown_false >= 12


def test_each_constant_sign_and_relation_is_changed_and_nothing_else():
    source = "1 + 1\n```proof\nlemma a1: -x2 + 2 < y -> z = 0.5 by step 3.1  # 4\nbound 1\n```\n"
    changes = [(each.old, each.new) for each in mutants(parse_document(source))]
    assert changes == [
        *[("-", ""), ("+", "-"), ("2", "3"), ("2", "1"), ("<", "<="), ("<", ">")],
        *[("=", "<"), ("=", ">"), ("0.5", "(2*0.5)"), ("0.5", "(0.5/2)")],
    ]
