"""A number of which nothing is known may have no value, so nothing made from it is known either."""

from typing import get_args

import numpy as np
import pytest

from proofcheck.runs.numbers import discrete, truth, wide
from proofcheck.runs.numbers.operations import operate
from proofcheck.syntax.operators import OPERATORS, Operation

OTHERS = [wide.plain(each) for each in (-1, 0, 1, 2)]


@pytest.fixture(autouse=True)
def quiet_overflow():
    with np.errstate(all="ignore"):
        yield


def is_undecided(number):
    """Whether it is undefined for sure, or no comparison with it is settled."""
    truths = {truth.compare(sign, number, e).item() for sign in truth.RELATIONS for e in OTHERS}
    return truths in ({truth.UNKNOWN}, {truth.UNDEFINED})


@pytest.mark.parametrize("operation", get_args(Operation))
def test_each_operation(operation):
    cases = [[wide.UNKNOWN] * OPERATORS[operation].arity]
    if OPERATORS[operation].arity == 2:
        cases += [pair for e in OTHERS for pair in ([wide.UNKNOWN, e], [e, wide.UNKNOWN])]
    assert [each for each in cases if not is_undecided(operate(operation, each))] == []


@pytest.mark.parametrize("exponent", [-1, 0, 1, 2])
def test_a_literal_power(exponent):
    assert is_undecided(wide.UNKNOWN**exponent)


@pytest.mark.parametrize("gives_index", [False, True])
@pytest.mark.parametrize("count", [1, 2])
def test_the_best_of_terms_that_are_alike(count, gives_index):
    index = np.arange(1.0, count + 1).reshape(-1, 1)
    terms = wide.UNKNOWN.rearranged(lambda entries: np.broadcast_to(entries, index.shape))
    assert is_undecided(discrete.best(terms, index, truth.certain(True), gives_index))
