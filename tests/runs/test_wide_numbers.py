"""Each operation is right to many digits, at any size. mpmath is the reference."""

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


def exactly(number):
    return mp.mpf(number.factor.item()) * mp.exp(number.exponent.item())


def checked(tree):
    """The number, having compared each step with mpmath. It is None if that is out of reach."""
    if isinstance(tree, str):
        return wide.plain(float(Fraction(tree)))
    numbers = [checked(each) for each in tree[1:]]
    if any(each is None or not abs(each.exponent) < 1e6 for each in numbers):
        return None
    ours, reference = OPERATIONS[tree[0]]
    number, values = ours(*numbers), list(map(exactly, numbers))
    if tree[0] == "exp" and abs(values[0]) > 1e6:
        return None
    if (value := reference(*values)) is None:
        assert number.is_undefined
        return None
    scales = {"+": values, "-": values, "sum": values, "log": [1]}.get(tree[0], [])
    assert abs(exactly(number) - value) <= 1e-8 * max(map(abs, [value, *scales]))
    return number


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(TREES, TREES)
def test_operations_and_comparisons_agree_with_mpmath(left, right):
    first, second = checked(left), checked(right)
    if first is not None and second is not None:
        a, b = exactly(first), exactly(second)
        if abs(a - b) > 1e-6 * abs(a):
            assert truth.compare("<=", first, second) == truth.certain(a <= b)


def test_running_totals_and_maxima_keep_the_small_early_terms():
    terms = wide.plain([-5000, 0, 5000, 1]).exp() * wide.plain([-1, 1, -1, 1])
    totals, maxima = terms.total(running=True), terms.largest(running=True)
    expected = {
        "-3.36969e-2172 1 -2.96763e+2171 -2.96763e+2171": totals,
        "-3.36969e-2172 1 1 2.71828182846": maxima,
    }
    for text, numbers in expected.items():
        assert [wide.describe(wide.entry(numbers, (4,), at)) for at in range(4)] == text.split()


def test_the_parabola_is_not_refuted_by_rounding():
    z = wide.plain(-(10.0 ** -np.arange(1, 16)))
    parabola = wide.ONE + z + z**2 / wide.plain(2)
    assert np.all(truth.compare("<=", z.exp(), parabola) == truth.TRUE)
    assert truth.compare("<=", wide.ONE.exp(), wide.plain(2.5)) == truth.FALSE


def test_numbers_far_beyond_floats_are_told_apart():
    huge, tiny = wide.plain(1e6).exp(), wide.plain(-1e6).exp()
    assert truth.compare("<", huge, huge * wide.plain(1.001)) == truth.TRUE
    assert truth.compare(">", tiny, wide.ZERO) == truth.TRUE
    assert truth.compare("=", huge * tiny, wide.ONE) == truth.TRUE
    assert wide.describe(wide.plain(10) ** 1000 * wide.plain(-2.5)) == "-2.5e+1000"


def test_what_cancels_but_for_rounding_is_zero():
    nothing = wide.plain(0.1) * wide.plain(3) - wide.plain(0.3)
    assert (wide.ONE / nothing).is_undefined


def test_a_value_that_rounding_hides_is_unknown_and_not_a_number_at_random():
    run = record("exp3", "uniform", n=6, k=3, eta=0.25)
    assert run.text("E[sum(V[t] for t in 1..n)]") == "unknown"
    assert 0 < run.value("V[1]") < 100
