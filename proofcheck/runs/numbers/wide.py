"""Arrays of numbers of any size: a float times the exponential of another.

exp(eta*S) leaves the range of floats within a few hundred rounds, and a probability can be far
below it. Values stay plain floats, which are much faster, for as long as that is safe.

Nothing here is rigorous: it only says where a replay should look. Callers silence NumPy's warnings.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from proofcheck.runs.numbers.floats import Array

# Numbers that differ by less than this share of their size are taken to be equal.
TIE = 2.0**-45
# A shift's own rounding is a relative error of the number. Beyond this size, few digits are left.
PRECISE_SHIFT = 1e9
_SHIFT_ROUNDING = 2.0**-50
_PLAIN_SHIFT = 100.0
_LARGEST_EXPONENT = 700.0
# Shifts are added and multiplied as plain floats, so they need room above them.
_LARGEST_SHIFT = 1e250
_NO_SHIFT = np.asarray(0.0)


@dataclass(frozen=True)
class Wide:
    """`factor * exp(shift)`, or just `factor` when there is no shift.

    Where the shift is NaN the number is unknown. Elsewhere a NaN factor means that it is undefined.
    """

    factor: Array
    shift: Array | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        if self.shift is None:
            return self.factor.shape
        return np.broadcast(self.factor, self.shift).shape

    @property
    def exponent(self) -> Array:
        return _NO_SHIFT if self.shift is None else self.shift

    @property
    def is_unknown(self) -> Array:
        return np.asarray(np.isnan(self.exponent))

    @property
    def is_undefined(self) -> Array:
        lacking = np.isnan(self.factor)
        return np.asarray(lacking if self.shift is None else lacking & ~self.is_unknown)

    @property
    def is_zero(self) -> Array:
        return np.asarray((self.factor == 0) & ~self.is_unknown)

    def floats(self) -> Array:
        """The nearest floats: 0 or infinite out of their range, and NaN where there is none."""
        if self.shift is None:
            return self.factor
        with np.errstate(all="ignore"):
            scaled = np.sign(self.factor) * np.exp(self.log_size())
        return np.where(self.shift == 0, self.factor, scaled)

    def log_size(self) -> Array:
        """The logarithm of the absolute value. An undefined number counts as 0."""
        return np.asarray(np.fmax(np.log(np.abs(self.factor)), -np.inf) + self.exponent)

    def rearranged(self, change: Callable[[Array], Array]) -> Wide:
        """The numbers after a change that only moves or repeats entries."""
        if self.shift is None:
            return Wide(change(self.factor))
        return Wide(*map(change, np.broadcast_arrays(self.factor, self.shift)))

    def replaced(self, values: Array) -> Wide:
        """Plain values that come from these numbers, and so are unknown where they are."""
        return unknown_where(self.is_unknown, Wide(values))

    def __neg__(self) -> Wide:
        return Wide(-self.factor, self.shift)

    def __abs__(self) -> Wide:
        return Wide(np.abs(self.factor), self.shift)

    def __add__(self, other: Wide) -> Wide:
        return _without_overflow(_add, self, other)

    def __sub__(self, other: Wide) -> Wide:
        return self + -other

    def __mul__(self, other: Wide) -> Wide:
        return _without_overflow(_multiply, self, other)

    def __truediv__(self, other: Wide) -> Wide:
        return _without_overflow(_divide, self, other)

    def __pow__(self, exponent: int) -> Wide:
        if exponent < 0:
            return (ONE / self) ** -exponent
        if exponent == 0:
            return self.replaced(np.where(self.is_undefined, np.nan, 1.0))
        if exponent == 1:
            return self
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    def exp(self) -> Wide:
        shift = np.where(self.is_undefined, 0.0, np.maximum(self.floats(), -_LARGEST_SHIFT))
        factor = np.where(self.is_undefined, np.nan, 1.0)
        return _settled(factor, np.where(shift > _LARGEST_SHIFT, np.nan, shift))

    def log(self) -> Wide:
        logarithm = np.log(np.where(self.factor > 0, self.factor, np.nan))
        if self.shift is None:
            return Wide(logarithm)
        is_known = np.abs(self.shift) < _LARGEST_SHIFT / 2
        return unknown_where(~is_known, Wide(logarithm + self.shift))

    def sqrt(self) -> Wide:
        return Wide(np.sqrt(self.factor), None if self.shift is None else self.shift / 2)

    def total(self, running: bool = False) -> Wide:
        """The sum along the first axis, or with `running` each partial sum."""
        return _without_overflow(_running_total if running else _total, self)

    def largest(self, running: bool = False) -> Wide:
        maximum = np.maximum.accumulate if running else np.maximum.reduce
        if self.shift is None:
            return Wide(maximum(self.factor, axis=0))
        signs, sizes = np.broadcast_arrays(np.sign(self.factor), self.log_size())
        sign = maximum(signs, axis=0)
        highest = maximum(np.where(signs > 0, sizes, -np.inf), axis=0)
        nearest_to_zero = -maximum(-sizes, axis=0)
        size = np.where(sign > 0, highest, nearest_to_zero)
        return unknown_where(np.isnan(nearest_to_zero), _from_logarithm(sign, size))

    def smallest(self, running: bool = False) -> Wide:
        return -(-self).largest(running)

    def product(self, running: bool = False) -> Wide:
        multiply, add = (np.cumprod, np.cumsum) if running else (np.prod, np.sum)

        def multiplied(terms: Wide) -> Wide:
            if terms.shift is None:
                return Wide(multiply(terms.factor, axis=0))
            factors, shifts = np.broadcast_arrays(terms.factor, terms.shift)
            return _settled(multiply(factors, axis=0), add(shifts, axis=0))

        return _without_overflow(multiplied, self)

    def over(self, top: Array) -> Array:
        """The numbers divided by exp(top), for a top that none of them is far above."""
        # Only beside a factor of 0 can the gap be larger, and there it must not overflow.
        with np.errstate(under="ignore"):
            gap = np.minimum(self.exponent - top, _LARGEST_EXPONENT)
            return np.asarray(self.factor * np.exp(gap))


def _settled(factor: Array, shift: Array) -> Wide:
    if (np.abs(shift) <= _PLAIN_SHIFT).all():
        return Wide(factor * np.exp(shift))
    return Wide(factor, shift)


def _from_logarithm(sign: Array, log_size: Array) -> Wide:
    return Wide(sign, np.where(np.isneginf(log_size), 0.0, log_size))


def _without_overflow(operation: Callable[..., Wide], *operands: Wide) -> Wide:
    try:
        with np.errstate(over="raise", under="raise"):
            return operation(*operands)
    except FloatingPointError:
        return operation(*(_from_logarithm(np.sign(e.factor), e.log_size()) for e in operands))


def _scale(log_size: Array) -> Array:
    """A shift for numbers of that size. Those of ordinary size get none, and so stay exact."""
    return np.where((np.abs(log_size) <= _PLAIN_SHIFT) | np.isneginf(log_size), 0.0, log_size)


def aligned(left: Wide, right: Wide) -> tuple[Array, Array, Array]:
    """Both divided by exp(top), and top, which is chosen so that neither overflows."""
    if left.shift is None and right.shift is None:
        return left.factor, right.factor, _NO_SHIFT
    top = _scale(np.maximum(left.log_size(), right.log_size()))
    return left.over(top), right.over(top), top


def is_negligible(part: Array, size: Array, top: Array = _NO_SHIFT) -> Array:
    """Whether rounding explains that part of a number, where both are over exp(top)."""
    share = TIE + _SHIFT_ROUNDING * np.minimum(np.abs(top), PRECISE_SHIFT)
    return np.asarray(np.abs(part) <= share * size)


def _sum(total: Array, size: Array, top: Array) -> Wide:
    """What is left when terms of that size cancel, as in 0.1*3 - 0.3, is taken for 0."""
    total = np.where(is_negligible(total, size, top), 0.0, total)
    return Wide(total) if top is _NO_SHIFT else _settled(total, top)


def _add(left: Wide, right: Wide) -> Wide:
    first, second, top = aligned(left, right)
    return _sum(first + second, np.abs(first), top)


def _total(terms: Wide) -> Wide:
    values, top = terms.factor, _NO_SHIFT
    if terms.shift is not None:
        top = _scale(terms.log_size().max(axis=0))
        values = terms.over(top)
    return _sum(values.sum(axis=0), np.abs(values).max(axis=0), top)


def _running_total(terms: Wide) -> Wide:
    if terms.shift is None:
        size = np.maximum.accumulate(np.abs(terms.factor), axis=0)
        return _sum(terms.factor.cumsum(axis=0), size, _NO_SHIFT)
    # No one scale suits all the partial sums, so each sign's terms are added as logarithms.
    signs, sizes = np.broadcast_arrays(np.sign(terms.factor), terms.log_size())
    gains = np.logaddexp.accumulate(np.where(signs < 0, -np.inf, sizes), axis=0)
    losses = np.logaddexp.accumulate(np.where(signs < 0, sizes, -np.inf), axis=0)
    total = _from_logarithm(1.0 * (gains > -np.inf), gains)
    total -= _from_logarithm(1.0 * (losses > -np.inf), losses)
    return choose(np.logical_or.accumulate(np.isnan(signs) & ~np.isnan(sizes)), UNDEFINED, total)


def _multiply(left: Wide, right: Wide) -> Wide:
    return _with_shifts(left.factor * right.factor, left.shift, right.shift)


def _divide(left: Wide, right: Wide) -> Wide:
    quotient = left.factor / np.where(right.factor == 0, np.nan, right.factor)
    return _with_shifts(quotient, left.shift, None if right.shift is None else -right.shift)


def _with_shifts(factor: Array, first: Array | None, second: Array | None) -> Wide:
    """Where two huge shifts cancel, what is left of them is mostly rounding."""
    if first is None or second is None:
        return Wide(factor, second if first is None else first)
    shift = first + second
    is_lost = (np.abs(first) > PRECISE_SHIFT) & (np.abs(shift) < np.abs(first) / PRECISE_SHIFT**0.5)
    return _settled(factor, np.where(is_lost & (factor != 0), np.nan, shift))


def choose(condition: Array, then: Wide, otherwise: Wide) -> Wide:
    factor = np.where(condition, then.factor, otherwise.factor)
    if then.shift is None and otherwise.shift is None:
        return Wide(factor)
    return Wide(factor, np.where(condition, then.exponent, otherwise.exponent))


def unknown_where(condition: Array, numbers: Wide) -> Wide:
    return choose(condition, UNKNOWN, numbers) if condition.any() else numbers


def stack(numbers: Sequence[Wide], dimensions: int = 0) -> Wide:
    """The numbers, broadcast to at least that many dimensions, along a new first axis."""
    shape = np.broadcast_shapes((1,) * dimensions, *(number.shape for number in numbers))
    factor = np.stack([np.broadcast_to(number.factor, shape) for number in numbers])
    if all(number.shift is None for number in numbers):
        return Wide(factor)
    return Wide(factor, np.stack([np.broadcast_to(number.exponent, shape) for number in numbers]))


def entry(numbers: Wide, shape: tuple[int, ...], place: int) -> Wide:
    """The one at that flat place, when they are broadcast to the shape."""
    return numbers.rearranged(lambda values: np.asarray(np.broadcast_to(values, shape).flat[place]))


def plain(values: ArrayLike) -> Wide:
    return Wide(np.asarray(values, dtype=float))


def describe(number: Wide) -> str:
    """One number as text, such as `0.25` or `1.5e+4000`."""
    if number.is_undefined.item():
        return "undefined"
    value, factor = number.floats().item(), number.factor.item()
    if math.isnan(value):
        return "unknown"
    if factor == 0 or 1e-300 < abs(value) < 1e300:
        return f"{value:.12g}"
    digits = number.log_size().item() / math.log(10)
    leading = math.copysign(10 ** (digits % 1), factor)
    return f"{leading:.6g}e{math.floor(digits):+}"


ZERO = plain(0)
ONE = plain(1)
UNDEFINED = plain(np.nan)
UNKNOWN = Wide(ONE.factor, np.asarray(np.nan))
