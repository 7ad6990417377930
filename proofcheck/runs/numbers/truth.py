"""The truth of statements in floats. What is FALSE or UNDEFINED here is only suspected to be."""

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.runs.numbers import wide
from proofcheck.runs.numbers.floats import Array
from proofcheck.runs.numbers.wide import Wide

UNDEFINED, FALSE, UNKNOWN, TRUE = map(np.int8, range(4))
RELATIONS = {
    "<": np.less,
    "<=": np.less_equal,
    "=": np.equal,
    "!=": np.not_equal,
    ">=": np.greater_equal,
    ">": np.greater,
}
# What the roundings of a whole run may add up to, relative to the sides of a comparison or to 1.
_DRIFT = 1e-9
_NEGATION = np.array([UNDEFINED, TRUE, UNKNOWN, FALSE])


def certain(condition: Array | bool) -> Array:
    return np.asarray(FALSE + (TRUE - FALSE) * condition)


def negation(value: Array) -> Array:
    return np.asarray(_NEGATION[value])


def connect(operator: str, left: Array, right: Array) -> Array:
    """The left side guards the right, which may be undefined where the left one decides."""
    match operator:
        case "and":
            return np.where(left == TRUE, right, left)
        case "or":
            return np.where(left == FALSE, right, left)
    return connect("or", negation(left), right)


def compare(relation: str, left: Wide, right: Wide, are_whole: bool = False) -> Array:
    """Sides that tie are equal. Whole numbers are exact, which saves looking for ties."""
    first, second, top = wide.aligned(left, right)
    gap = first - second
    if are_whole and left.shift is None and right.shift is None:
        result = certain(RELATIONS[relation](gap, 0))
    else:
        is_tie = wide.is_negligible(gap, np.abs(first), top)
        result = certain(RELATIONS[relation](np.where(is_tie, 0.0, gap), 0))
    if (np.abs(top) > wide.PRECISE_SHIFT).any():
        result = np.where(_are_blurred(left, right, top) & (gap != 0), UNKNOWN, result)
    if (lacking := np.isnan(gap)).any():
        is_undefined = left.is_undefined | right.is_undefined
        result = np.where(lacking, np.where(is_undefined, UNDEFINED, UNKNOWN), result)
    return result


def compare_link(link: fm.Compare, left: Wide, right: Wide) -> Array:
    return compare(link.relation, left, right, link.left.sort == link.right.sort == "integer")


def compare_roughly(link: fm.Compare, left: Wide, right: Wide) -> Array:
    """As `compare`, for the values of its sides, but equal ones may have drifted apart."""
    verdicts = compare(link.relation, left, right)
    if link.relation not in ("<=", "=", ">=") or not (verdicts == FALSE).any():
        return verdicts
    first, second, top = wide.aligned(left, right)
    gap = np.abs(first - second)
    is_close = gap <= _DRIFT * np.abs(first)
    if any(map(_adds, fm.walk(link))):
        # Terms that cancel leave an error of their own size, which is taken to be about 1.
        is_ordinary = (top == 0) | left.is_zero | right.is_zero
        is_close = is_close | is_ordinary & (gap * np.exp(top) <= _DRIFT)
    return np.where(is_close, TRUE, verdicts)


def _adds(form: fm.Form) -> bool:
    match form:
        case fm.Apply("+" | "-") | fm.Reduce("sum") | fm.Expectation():
            return form.sort == "real"
    return False


def _are_blurred(left: Wide, right: Wide, top: Array) -> Array:
    """Of a number with a huge shift, only the sign and the logarithm are known."""
    is_close = wide.is_negligible(left.log_size() - right.log_size(), np.abs(top))
    is_alike = np.sign(left.factor) == np.sign(right.factor)
    return np.asarray((np.abs(top) > wide.PRECISE_SHIFT) & is_close & is_alike)


def select(condition: Array, then: Wide, otherwise: Wide) -> Wide:
    """`then if condition else otherwise`."""
    result = wide.unknown_where(
        condition == UNKNOWN, wide.choose(condition == TRUE, then, otherwise)
    )
    if (undefined := condition == UNDEFINED).any():
        result = wide.choose(undefined, wide.UNDEFINED, result)
    return result


def only_if(condition: Array, value: Wide | Array) -> Wide | Array:
    """The value, which is undefined where the condition fails."""
    if (condition == TRUE).all():
        return value
    if isinstance(value, Wide):
        return select(condition, value, wide.UNDEFINED)
    return np.where(condition == TRUE, value, np.where(condition == UNKNOWN, UNKNOWN, UNDEFINED))
