"""Operations whose value jumps: rounding down, whole powers, filters, and the best index."""

import numpy as np

from proofcheck.runs.numbers import truth, wide
from proofcheck.runs.numbers.floats import LARGEST_WHOLE, Array
from proofcheck.runs.numbers.wide import Wide


def floor(number: Wide) -> Wide:
    """What ties with a whole number, as log2(8) does, is taken for that number."""
    values = number.floats()
    nearest = np.rint(values)
    is_whole = wide.is_negligible(values - nearest, np.abs(values))
    rounded = np.where(is_whole, nearest, np.floor(values))
    rounded = np.where((values == 0) & (number.factor < 0), -1.0, rounded)
    return wide.unknown_where(np.abs(values) >= LARGEST_WHOLE, number.replaced(rounded))


def power(base: Wide, exponent: Wide) -> Wide:
    """By repeated squaring, for an exponent that is an integer."""
    count = np.rint(exponent.floats())
    is_known = np.abs(count) < LARGEST_WHOLE
    left, result, square = np.where(is_known, np.abs(count), 0), base**0, base
    while left.any():
        result = wide.choose(left % 2 == 1, result * square, result)
        left = left // 2
        square = square * square if left.any() else square
    if (count < 0).any():
        result = wide.choose(count < 0, wide.ONE / result, result)
    result = wide.unknown_where(~is_known, result)
    return wide.choose(base.is_undefined | exponent.is_undefined, wide.UNDEFINED, result)


def best(terms: Wide, index: Array, kept: Array, gives_index: bool) -> Wide:
    """The largest of the terms that are `kept`, along the first axis, or the first index of it."""
    shape = np.broadcast_shapes(terms.shape, index.shape, kept.shape)
    terms = terms.rearranged(lambda entries: np.broadcast_to(entries, shape))
    kept = np.broadcast_to(kept, shape)
    passes = kept == truth.TRUE
    # A term that passes stands in for each that does not.
    first = passes.argmax(axis=0, keepdims=True)
    stand_in = terms.rearranged(lambda entries: np.take_along_axis(entries, first, axis=0))
    result = largest = wide.choose(passes, terms, stand_in).largest()
    if gives_index:
        is_best = passes & (truth.compare(">=", terms, largest) >= truth.UNKNOWN)
        result = largest.replaced(np.where(is_best, index, index.max()).min(axis=0))
    result = wide.unknown_where((kept == truth.UNKNOWN).any(axis=0), result)
    is_empty = (kept <= truth.FALSE).all(axis=0)
    has_gap = (kept == truth.UNDEFINED).any(axis=0) | (largest.is_undefined & passes.any(axis=0))
    return wide.choose(is_empty | has_gap, wide.UNDEFINED, result)
