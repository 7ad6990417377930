"""Balls must contain the true value, at any size. mpmath is the reference."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest

from proofcheck import record
from proofcheck.runs.numbers import truth, wide

hypothesis = pytest.importorskip("hypothesis")
given, settings, st = (
    hypothesis.given,
    hypothesis.settings,
    pytest.importorskip("hypothesis.strategies"),
)

mp = mpmath.mp.clone()
mp.prec = 400

LEAVES = st.sampled_from(
    ["0", "1", "-1", "3", "1/10", "-7/3", "1e-8", "1e-200", "1e200", "800", "-5000", "123456.789"]
)
TREES = st.recursive(
    LEAVES,
    lambda parts: (
        st.tuples(st.sampled_from(["exp", "log", "sqrt", "cube"]), parts)
        | st.tuples(st.sampled_from(["+", "-", "*", "/", "max", "sum", "prod"]), parts, parts)
    ),
    max_leaves=8,
)
OPERATIONS = {
    "exp": (wide.Wide.exp, mp.exp),
    "log": (wide.Wide.log, lambda a: mp.log(a) if a > 0 else None),
    "sqrt": (wide.Wide.sqrt, lambda a: mp.sqrt(a) if a >= 0 else None),
    "cube": (lambda a: a**3, lambda a: a**3),
    "+": (lambda a, b: a + b, lambda a, b: a + b),
    "-": (lambda a, b: a - b, lambda a, b: a - b),
    "*": (lambda a, b: a * b, lambda a, b: a * b),
    "/": (lambda a, b: a / b, lambda a, b: a / b if b else None),
    "max": (lambda *pair: wide.stack(pair).largest(), max),
    "sum": (lambda *pair: wide.stack(pair).total(), lambda a, b: a + b),
    "prod": (lambda *pair: wide.stack(pair).product(), lambda a, b: a * b),
}


@pytest.fixture(autouse=True)
def quiet():
    with np.errstate(all="ignore"):
        yield


def checked(tree):
    """The number and its true value (None if out of reach), having compared the two."""
    if isinstance(tree, str):
        value = Fraction(tree)
        return wide.rational(value), mp.mpf(value.numerator) / value.denominator
    numbers, values = zip(*map(checked, tree[1:]), strict=True)
    ours, reference = OPERATIONS[tree[0]]
    number = ours(*numbers)
    if None in values or (tree[0] == "exp" and abs(values[0]) > 1e12):
        return number, None
    if (value := reference(*values)) is None:
        return number, None
    assert not number.is_undefined
    factor, shift = number.factor, number.exponent
    if np.isfinite(factor.radius) and np.isfinite(shift.radius):
        corners = [
            (mp.mpf(float(factor.middle)) + a * mp.mpf(float(factor.radius)) * (1 + 1e-9))
            * mp.exp(mp.mpf(float(shift.middle)) + b * mp.mpf(float(shift.radius)))
            for a in (-1, 1)
            for b in (-1, 1)
        ]
        own_error = abs(value) * 1e-100
        assert min(corners) - own_error <= value <= max(corners) + own_error
    return number, value


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(TREES, TREES)
def test_balls_hold_the_true_value_and_comparisons_never_err(left, right):
    (first, a), (second, b) = checked(left), checked(right)
    if a is not None and b is not None:
        wrong = truth.FALSE if a <= b else truth.TRUE
        assert truth.compare("<=", first, second) != wrong


def test_the_parabola_is_not_refuted_by_rounding():
    z = wide.reals(-(10.0 ** -np.arange(1, 16)))
    parabola = wide.ONE + z + z**2 / wide.integers(2)
    assert np.all(truth.compare("<=", z.exp(), parabola) >= truth.TIE)
    assert truth.compare("<=", wide.ONE.exp(), wide.reals(2.5)) == truth.FALSE


def test_numbers_far_beyond_floats_are_told_apart():
    huge, tiny = wide.reals(1e6).exp(), wide.reals(-1e6).exp()
    assert truth.compare("<", huge, huge * wide.reals(1.001)) == truth.TRUE
    assert truth.compare(">", tiny, wide.ZERO) == truth.TRUE
    assert truth.compare("=", huge * tiny, wide.ONE) == truth.TIE
    assert wide.describe(wide.integers(10) ** 1000 * wide.reals(-2.5)) == "-2.5e+1000"


def test_only_a_certain_zero_makes_a_quotient_undefined():
    tenth = wide.rational(Fraction(1, 10))
    assert (wide.ONE / wide.ZERO).is_undefined
    assert truth.compare(">", wide.ONE / (tenth - tenth), wide.ZERO) == truth.UNKNOWN


def test_a_value_that_rounding_hides_is_unknown_and_not_a_number_at_random():
    run = record("exp3", "uniform", n=6, k=3, eta=0.25)
    assert run.text("E[sum(V[t] for t in 1..n)]") == "unknown"
    assert 0 < run.value("V[1]") < 100
