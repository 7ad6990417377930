"""A seeded sample of small changes to two proofs. tests/benchmarks judges them all."""

import random
from collections import Counter

import pytest
from mutants import of_operators
from mutation import SET_FORMS, SHORT_FORMS, exp3_mutants, judged, short_form_mutants
from sweeps import slow

from proofcheck import Verdict, read_document


@pytest.mark.slow
def test_mutants_that_are_false_are_refuted_where_they_first_fail(session):
    sample = random.Random(3).sample(exp3_mutants(), 10)
    outcomes = Counter(judged(session, mutant) for mutant in sample)
    assert outcomes["PROVED"] == 0
    assert outcomes["refuted there"] >= max(5, 9 * outcomes["only undecided"])


@pytest.mark.parametrize("file", [SHORT_FORMS, slow(SET_FORMS)])
def test_the_short_forms_are_proved(session, file):
    assert session.check(read_document(file)).verdict is Verdict.PROVED


@pytest.mark.parametrize(("stride", "least"), [(6, 2), slow(1, 15)])
def test_no_false_mutant_of_a_short_form_is_proved(session, stride, least):
    mutants = short_form_mutants(of_operators)
    one_of_each_kind = [*{(each.old, each.new): each for each in mutants}.values()][::stride]
    outcomes = Counter(judged(session, each, searches_all=True) for each in one_of_each_kind)
    assert outcomes["PROVED"] == 0
    assert outcomes["refuted there"] >= max(least, 9 * outcomes["only undecided"])


@pytest.mark.slow
def test_no_false_mutant_about_vectors_and_sets_is_proved(session):
    sample = random.Random(0).sample(short_form_mutants(file=SET_FORMS), 24)
    outcomes = Counter(judged(session, each, searches_all=True) for each in sample)
    assert outcomes["PROVED"] == 0
    assert outcomes["refuted there"] >= max(8, 9 * outcomes["only undecided"])
