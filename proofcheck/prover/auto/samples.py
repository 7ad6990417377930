"""Floating-point values that meet the hypotheses. They only steer the search, and prove nothing."""

import math
import operator
import random
from collections.abc import Callable, Iterable, Iterator, Sequence

from proofcheck.certify.shapes import arguments
from proofcheck.kernel.arithmetic import RING_OPERATIONS, constant
from proofcheck.kernel.terms import INT, Term, op, operator_of
from proofcheck.program.translation.shapes import is_number, relation

Point = dict[Term, float]
POINTS = 60
ATTEMPTS = 2_500
_FUNCTIONS: dict[str, Callable[..., float]] = {
    **RING_OPERATIONS,
    "^": operator.pow,
    "inv": lambda x: 1 / x,
    "exp": math.exp,
    "log": math.log,
    "sqrt": math.sqrt,
}


def unknowns(term: Term) -> list[Term]:
    """What a formula's value depends on: variables, entries of families, sums."""
    if constant(term) is not None:
        return []
    if operator_of(term) in _FUNCTIONS or relation(term):
        return list(dict.fromkeys(name for part in arguments(term) for name in unknowns(part)))
    return [term]


def value(term: Term, point: Point) -> float:
    """NaN where the term has no value, or one too large."""
    if term in point:
        return point[term]
    try:
        if (exact := constant(term)) is not None:
            return float(exact)

        return _FUNCTIONS[operator_of(term)](*(value(part, point) for part in arguments(term)))
    except (ArithmeticError, ValueError, KeyError):
        return math.nan


def magnitude(term: Term, point: Point) -> float:
    """The size of the largest summand, which is what rounding errors scale with."""
    if operator_of(term) in ("+", "-", "neg"):
        return max(magnitude(part, point) for part in arguments(term))
    return abs(value(term, point))


def is_negative(term: Term, point: Point) -> bool:
    return value(term, point) < -1e-9 * max(1.0, magnitude(term, point))


def points(goal: Term, facts: Iterable[Term]) -> list[Point]:
    """Values for the goal's unknowns, and for those that the facts tie to them."""
    stated = [fact for fact in facts if relation(fact) and all(map(is_number, unknowns(fact)))]
    names = unknowns(goal)
    relevant: list[Term] = []
    while new := [f for f in stated if f not in relevant and set(unknowns(f)) & set(names)]:
        relevant += new
        names = list(dict.fromkeys([*names, *(name for fact in new for name in unknowns(fact))]))
    source, found = random.Random(0), list[Point]()
    for _ in range(ATTEMPTS):
        point: Point = {}
        for name in source.sample(names, len(names)):
            point[name] = _draw(source, name, list(_bounds(name, relevant, point)))
        if all(_holds(fact, point) for fact in relevant):
            found.append(point)
        if len(found) == POINTS:
            break
    return found


def seems_true(claim: Term, facts: Iterable[Term]) -> bool:
    """Whether the comparison has values and holds, wherever the facts are found to hold."""
    compared = relation(claim)
    assert compared is not None
    gaps = [compared.gap, op("neg", compared.gap)]
    if compared.kind != "=":
        gaps.pop()
    return not any(
        math.isnan(value(gap, point)) or is_negative(gap, point)
        for point in points(claim, facts)
        for gap in gaps
    )


def _bounds(name: Term, facts: Sequence[Term], point: Point) -> Iterator[tuple[str, float]]:
    for compared in filter(None, map(relation, facts)):
        for near, far, side in (
            (compared.left, compared.right, "high"),
            (compared.right, compared.left, "low"),
        ):
            bound = value(far, point)
            if near is name and compared.kind != "!=" and not math.isnan(bound):
                yield ("exact" if compared.kind == "=" else side), bound


def _draw(source: random.Random, name: Term, bounds: list[tuple[str, float]]) -> float:
    low = max((bound for side, bound in bounds if side != "high"), default=None)
    high = min((bound for side, bound in bounds if side != "low"), default=None)
    step = source.choice([0.1, 1.0, 1.0, 3.0, 12.0]) * source.random()
    if low is not None and high is not None:
        drawn = low + (high - low) * source.betavariate(0.6, 0.6)
    elif low is not None or high is not None:
        drawn = low + step if low is not None else (high or 0.0) - step
    else:
        drawn = source.choice([-1, 1, 1]) * step
    return float(round(drawn)) if name.type is INT else drawn


def _holds(fact: Term, point: Point) -> bool:
    compared = relation(fact)
    assert compared is not None
    gap = value(compared.gap, point)
    return {"=": abs(gap) < 1e-12, "!=": gap != 0, "<=": gap >= 0, "<": gap > 0}[compared.kind]
