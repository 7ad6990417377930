"""Operations whose value jumps: rounding down, whole powers, filters, and the best index.

Where rounding error hides which way a value goes, it is unknown.
"""

from collections.abc import Callable

import numpy as np

from proofcheck.runs.numbers import truth, wide
from proofcheck.runs.numbers.balls import LARGEST_WHOLE, Array, Ball
from proofcheck.runs.numbers.wide import Wide


def is_whole(number: Wide) -> bool:
    return number.factor.whole and number.shift is None


def floor(number: Wide) -> Wide:
    ball = number.as_ball()
    # The radius is a rounded number too.
    slack = 2 * ball.radius + np.where(ball.radius > 0, np.spacing(np.abs(ball.middle)), 0)
    low, high = np.floor(ball.middle - slack), np.floor(ball.middle + slack)
    is_sure = (low == high) & (np.abs(low) < LARGEST_WHOLE)
    either = Wide(Ball((low + high) / 2, (high - low) / 2 + slack))
    doubtful = wide.choose(np.isfinite(slack), either, wide.UNKNOWN)
    rounded = wide.integers(low)
    if not np.all(is_sure | number.is_undefined):
        rounded = wide.choose(is_sure, rounded, doubtful)
    return wide.choose(number.is_undefined, wide.UNDEFINED, rounded)


def floor_of_quotient(top: Wide, bottom: Wide | None) -> Wide:
    """Exactly, if both are whole: 6/3 carries a rounding error like any other quotient."""
    if bottom is None:
        return floor(top)
    if not (is_whole(top) and is_whole(bottom)):
        return floor(top / bottom)
    dividend, divisor = top.factor.middle, bottom.factor.middle
    return wide.integers(np.where(divisor == 0, np.nan, np.floor_divide(dividend, divisor)))


def power(base: Wide, exponent: Wide) -> Wide:
    """By repeated squaring, for an exponent that is an integer."""
    count = exponent.factor.middle
    is_sure = (exponent.factor.radius == 0) & np.isfinite(count) & (exponent.shift is None)
    left, result, square = np.where(is_sure, np.abs(count), 0), base**0, base
    while np.any(left):
        result = wide.choose(left % 2 == 1, result * square, result)
        left = left // 2
        square = square * square if np.any(left) else square
    if np.any(count < 0):
        result = wide.choose(count < 0, wide.ONE / result, result)
    if not np.all(is_sure):
        result = wide.choose(is_sure, result, wide.UNKNOWN)
    return wide.choose(base.is_undefined | exponent.is_undefined, wide.UNDEFINED, result)


def best(
    terms: Wide,
    index: Array,
    kept: Array,
    gives_index: bool,
    inputs: Callable[[], list[Wide] | None] = lambda: None,
) -> Wide:
    """The largest of the terms that are `kept`, along the first axis, or the first index of it.

    `inputs` gives all that differs between the terms, if that is known.
    """
    shape = np.broadcast_shapes(terms.shape, index.shape, kept.shape)
    terms = terms.rearranged(lambda entries: np.broadcast_to(entries, shape))
    kept, index = np.broadcast_to(kept, shape), np.broadcast_to(index, shape)
    passes = kept == truth.TRUE

    def at(place: Array) -> Wide:
        return terms.rearranged(lambda entries: np.take_along_axis(entries, place, axis=0))

    # A term that passes stands in for each that does not.
    masked = wide.choose(passes, terms, at(passes.argmax(axis=0, keepdims=True)))
    result = largest = masked.largest()
    # A term of which nothing is known may have no value, even if it has no rival or ties with all.
    is_doubtful = truth.is_doubtful(kept) | (passes & ~terms.is_known)
    is_sure = np.asarray(~is_doubtful.any(axis=0))
    if gives_index:
        sizes = np.where(passes, np.nan_to_num(masked.floats(), nan=-np.inf), -np.inf)
        place = (passes & (sizes == sizes.max(axis=0))).argmax(axis=0, keepdims=True)
        chosen = np.take_along_axis(index, place, axis=0)
        below, at_most = (truth.compare(sign, terms, at(place)) for sign in ("<", "<="))
        is_beaten = np.where(index < chosen, below, at_most) == truth.TRUE
        is_beaten |= ~passes | (index == chosen)
        if not is_beaten.all() and (differing := inputs()) is not None:
            is_beaten = is_beaten | (index > chosen) & _agree(differing, place, shape)
        is_sure = is_sure & is_beaten.all(axis=0)
        result = wide.integers(chosen[0])
    if not np.all(is_sure):
        result = wide.choose(is_sure, result, wide.UNKNOWN)
    is_empty = (kept <= truth.FALSE).all(axis=0)
    has_gap = (kept == truth.UNDEFINED).any(axis=0) | (largest.is_undefined & passes.any(axis=0))
    return wide.choose(is_empty | has_gap, wide.UNDEFINED, result)


def _agree(inputs: list[Wide], place: Array, shape: tuple[int, ...]) -> Array:
    """Where each input is certainly what it is at `place` along the first axis."""
    # An input may vary where the terms do not, if it stands in a branch that is not taken.
    shape = np.broadcast_shapes(shape, *(each.shape for each in inputs))
    same = np.ones(shape, dtype=bool)
    for number in inputs:
        full = number.rearranged(lambda entries: np.broadcast_to(entries, shape))
        there = full.rearranged(lambda entries: np.take_along_axis(entries, place, axis=0))
        same &= truth.compare("=", full, there) == truth.TRUE
    return same
