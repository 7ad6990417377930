"""A seeded sample of small changes to the Exp3 proof. tests/benchmarks judges them all."""

import random
from collections import Counter

from mutation import exp3_mutants, judged


def test_mutants_that_are_false_are_refuted_where_they_first_fail(session, monkeypatch):
    monkeypatch.setattr(session, "suggest", False)
    sample = random.Random(3).sample(exp3_mutants(), 10)
    outcomes = Counter(judged(session, mutant) for mutant in sample)
    assert outcomes["PROVED"] == 0
    assert outcomes["refuted there"] >= max(5, 9 * outcomes["only undecided"])
