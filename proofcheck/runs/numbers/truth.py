"""Truth values for comparisons of inexact numbers.

Only FALSE and UNDEFINED ever count against a statement, and both lie beyond rounding error.
"""

import numpy as np

from proofcheck.runs.numbers import wide
from proofcheck.runs.numbers.balls import Array, Ball
from proofcheck.runs.numbers.wide import Wide

# In a tie, the sides agree to within a small rounding error. If they are equal, a TIE is true and a
# FALSE_TIE is false. UNKNOWN: the error is too large to tell.
UNDEFINED, FALSE, FALSE_TIE, UNKNOWN, TIE, TRUE = range(6)
# The largest error, relative to the sides or to 1, at which agreement still counts as a tie.
TOLERANCE = 1e-3

_NEGATION = np.array([UNDEFINED, TRUE, TIE, UNKNOWN, FALSE_TIE, FALSE], dtype=np.int8)
# Rows are the left side, which guards the right: it may be undefined where the left is false.
_CONJUNCTION = np.array(
    [
        [UNDEFINED] * 6,
        [FALSE] * 6,
        [FALSE_TIE] * 6,
        [UNKNOWN, FALSE, FALSE_TIE, UNKNOWN, UNKNOWN, UNKNOWN],
        [UNKNOWN, FALSE, FALSE_TIE, UNKNOWN, TIE, TIE],
        [UNDEFINED, FALSE, FALSE_TIE, UNKNOWN, TIE, TRUE],
    ],
    dtype=np.int8,
)
# Which of less, equal and greater each relation allows.
_ALLOWED = {
    "<": (True, False, False),
    "<=": (True, True, False),
    "=": (False, True, False),
    "!=": (True, False, True),
    ">=": (False, True, True),
    ">": (False, False, True),
}


def certain(condition: Array | bool) -> Array:
    return np.asarray(np.int8(FALSE) + np.int8(TRUE - FALSE) * condition)


def negation(value: Array) -> Array:
    return np.asarray(_NEGATION[value])


def connect(operator: str, left: Array, right: Array) -> Array:
    match operator:
        case "and":
            return np.asarray(_CONJUNCTION[left, right])
        case "or":
            return negation(connect("and", negation(left), negation(right)))
    return connect("or", negation(left), right)


def guarded(operator: str, left: Array, right: Array) -> Array:
    """As `connect`, but an unknown left side may have no value, so the right cannot decide."""
    return np.where(left == UNKNOWN, left, connect(operator, left, right))


def compare_with_itself(operator: str, side: Wide) -> Array:
    """However it was rounded, a number equals itself, if it has a value."""
    result = np.where(side.is_known, certain(_ALLOWED[operator][1]), UNKNOWN)
    return np.where(side.is_undefined, UNDEFINED, result).astype(np.int8)


def is_doubtful(value: Array) -> Array:
    return np.asarray((value > FALSE) & (value < TRUE))


def compare(operator: str, left: Wide, right: Wide) -> Array:
    if left.factor.whole and right.factor.whole and not (left.shift or right.shift):
        first, second = left.factor.middle, right.factor.middle
        result = certain(RELATIONS[operator](first, second))
    else:
        result = _compare_inexact(operator, left, right)
    for side in (left, right):
        if np.any(undefined := side.is_undefined):
            result = np.where(undefined, np.int8(UNDEFINED), result)
    return result


def _compare_inexact(operator: str, left: Wide, right: Wide) -> Array:
    first, second, top = wide.aligned(left, right)
    result = _compare_balls(operator, first, second, np.exp(np.minimum(-top, 700)))
    if (left.shift or right.shift) and np.any(is_doubtful(result)):
        # Exponents that are themselves uncertain blur the numbers, but not their signs or logs.
        logarithms = _compare_balls(operator, left.log().factor, right.log().factor, 1.0)
        positive = left.factor.is_positive & right.factor.is_positive
        result = np.where((result == UNKNOWN) & positive, logarithms, result)
        signs = _sign(left.factor), _sign(right.factor)
        differ = np.abs(signs[0] - signs[1]) > 0
        result = np.where(differ, certain(RELATIONS[operator](*signs)), result)
    return result


def _sign(ball: Ball) -> Array:
    known = (np.abs(ball.middle) > ball.radius) | ball.is_zero
    return np.where(known, np.sign(ball.middle), np.nan)


def _compare_balls(operator: str, left: Ball, right: Ball, unit: Array | float) -> Array:
    difference = left - right
    # The radius is a rounded number too.
    gap, error = difference.middle, difference.radius * (1 + 1e-9)
    # Written with negations so that a NaN leaves everything possible.
    possible = (~(gap >= error), ~(np.abs(gap) > error), ~(gap <= -error))
    may_hold = may_fail = np.asarray(False)
    for allowed, case in zip(_ALLOWED[operator], possible, strict=True):
        may_hold, may_fail = (may_hold | case, may_fail) if allowed else (may_hold, may_fail | case)
    if not np.any(overlap := may_hold & may_fail):
        return certain(may_hold)
    close = error <= TOLERANCE * np.maximum(np.abs(left.middle), unit)
    tie = np.int8(TIE if _ALLOWED[operator][1] else FALSE_TIE)
    return np.where(overlap, np.where(close, tie, np.int8(UNKNOWN)), certain(may_hold))


def select(condition: Array, then: Wide, otherwise: Wide) -> Wide:
    """`then if condition else otherwise`, which covers both where the condition is a tie.

    Where the condition is unknown it may have no value, so nothing is known of the result either.
    """
    result = wide.choose(condition == TRUE, then, otherwise)
    if np.any(doubtful := is_doubtful(condition)):
        share = Wide(Ball(np.asarray(0.5), np.asarray(0.5)))
        between = otherwise + share * (then - otherwise)
        between = wide.choose(between.is_undefined | (condition == UNKNOWN), wide.UNKNOWN, between)
        result = wide.choose(doubtful, between, result)
    if np.any(undefined := condition == UNDEFINED):
        result = wide.choose(undefined, wide.UNDEFINED, result)
    return result


def undefined_where(lacking: Array, value: Wide | Array) -> Wide | Array:
    if not np.any(lacking):
        return value
    if isinstance(value, Wide):
        return wide.choose(lacking, wide.UNDEFINED, value)
    return np.where(lacking, np.int8(UNDEFINED), value)


RELATIONS = {
    "<": np.less,
    "<=": np.less_equal,
    "=": np.equal,
    "!=": np.not_equal,
    ">=": np.greater_equal,
    ">": np.greater,
}
