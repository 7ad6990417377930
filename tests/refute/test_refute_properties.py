"""Random claims, against an evaluation that shares no code with the search."""

import operator
from fractions import Fraction
from random import Random

import mpmath
import pytest
from refute_support import query
from sweeps import slow

from proofcheck.refute.search import find_counterexample

REALS = mpmath.mp.clone()
REALS.dps = 400
NOISE = REALS.mpf(10) ** -300
SIGNS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
RELATIONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, "!=": operator.ne}


def snapped(value):
    return 0 if abs(value) < NOISE else value


def checked(value, relation):
    if not relation(snapped(value), 0):
        raise ArithmeticError
    return snapped(value)


def term(random, depth):
    """A random term as text, and as a function of the values."""
    if depth == 0:
        leaf = random.choice(["x", "y", "x", "y", "1", "2", "3"])
        return leaf, lambda values: values[leaf] if leaf in "xy" else REALS.mpf(leaf)
    (a, f), (b, g) = term(random, depth - 1), term(random, random.randrange(depth))
    sign = random.choice(list(SIGNS))
    return random.choice(
        [
            (f"({a} {sign} {b})", lambda v: SIGNS[sign](f(v), g(v))),
            (f"({b} {sign} {a})", lambda v: SIGNS[sign](g(v), f(v))),
            (f"({a}/{b})", lambda v: f(v) / checked(g(v), operator.ne)),
            (f"({a}^2)", lambda v: f(v) ** 2),
            (f"exp({a})", lambda v: REALS.exp(f(v))),
            (f"log({a})", lambda v: REALS.log(checked(f(v), operator.gt))),
            (f"sqrt({a})", lambda v: REALS.sqrt(checked(f(v), operator.ge))),
            (f"max({a}, {b})", lambda v: max(f(v), g(v))),
            (f"sum(i*{a} for i in 1..3)", lambda v: 6 * f(v)),
        ]
    )


def comparison(random, relations):
    (a, f), (b, g) = term(random, 2), term(random, random.randrange(3))
    relation = random.choice(relations)
    return f"{a} {relation} {b}", lambda v: RELATIONS[relation](snapped(f(v) - g(v)), 0)


@pytest.mark.parametrize("count", [40, slow(120)])
def test_a_counterexample_is_really_one(solver, count):
    random = Random(1)
    confirmed = 0
    for _ in range(count):
        given, holds = comparison(random, ["<", "!="])
        goal, is_true = comparison(random, list(RELATIONS))
        found = find_counterexample(query(goal, [given]), solver, effort=0.02)
        if found is None:
            continue
        exact = {name: Fraction(text) for name, text in found.values.items()}
        values = {name: REALS.mpf(v.numerator) / v.denominator for name, v in exact.items()}
        # A name is left out if the claim is undefined before it is read.
        values = {"x": REALS.one, "y": REALS.one} | values
        assert holds(values), (given, found)
        if found.undefined:
            with pytest.raises(ArithmeticError):
                is_true(values)
        else:
            assert not is_true(values), (goal, found)
        confirmed += 1
    assert confirmed > count / 2


@pytest.mark.parametrize("count", [10, slow(40)])
def test_an_identity_is_never_refuted(solver, count):
    random = Random(2)
    laws = ["(a + b)^2 = a^2 + 2*a*b + b^2", "log(exp(a)*exp(b)) = a + b", "sqrt(a^2) >= b - b + a"]
    for _ in range(count):
        a, b = term(random, 2)[0], term(random, 2)[0]
        law = random.choice(laws).translate({ord("a"): a, ord("b"): b})
        claim = query(law, [f"{a} = {a}", f"{b} = {b}"])
        assert find_counterexample(claim, solver, effort=0.02) is None, law
