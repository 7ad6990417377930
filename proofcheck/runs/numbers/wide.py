"""Numbers of any size: a ball times the exponential of another.

exp(eta*S) leaves the range of floats within a few hundred rounds, and a probability can be far
below it. Values stay plain balls, which are much faster, for as long as that is safe.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from proofcheck.runs.numbers import balls
from proofcheck.runs.numbers.balls import ROUNDING, Array, Ball, exact

PLAIN_EXPONENT = 100.0
FLOAT_EXPONENT = 600.0
# Shifts are added and multiplied as plain floats, so they need room above them.
LARGEST_SHIFT = 1e250


@dataclass(frozen=True)
class Wide:
    """`factor * exp(shift)`, or just `factor` when there is no shift."""

    factor: Ball
    shift: Ball | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        parts = (self.factor.middle, self.factor.radius, self.exponent.middle, self.exponent.radius)
        return np.broadcast(*parts).shape

    @property
    def exponent(self) -> Ball:
        return self.shift or exact(0, whole=True)

    @property
    def is_undefined(self) -> Array:
        lacking = np.isnan(self.factor.middle)
        return np.asarray(lacking | np.isnan(self.shift.middle) if self.shift else lacking)

    @property
    def is_known(self) -> Array:
        """Whether it is known to within some radius."""
        return np.asarray(np.isfinite(self.factor.radius))

    def floats(self) -> Array:
        """The nearest floats: 0 or infinite out of their range, and NaN where there is none."""
        middle = self.factor.middle
        if self.shift is not None:
            with np.errstate(all="ignore"):
                middle = np.sign(middle) * np.exp(np.log(np.abs(middle)) + self.shift.middle)
        return np.where(self.is_known, middle, np.nan)

    def rearranged(self, change: Callable[[Array], Array]) -> Wide:
        """The numbers after a change that only moves or repeats entries."""
        shape = self.shape

        def whole_change(entries: Array) -> Array:
            return change(entries if entries.shape == shape else np.broadcast_to(entries, shape))

        shift = self.shift and self.shift.rearranged(whole_change)
        return Wide(self.factor.rearranged(whole_change), shift)

    def __neg__(self) -> Wide:
        return Wide(-self.factor, self.shift)

    def __abs__(self) -> Wide:
        return Wide(abs(self.factor), self.shift)

    def __add__(self, other: Wide) -> Wide:
        return _without_overflow(_add, self, other)

    def __sub__(self, other: Wide) -> Wide:
        return self + -other

    def __mul__(self, other: Wide) -> Wide:
        return _without_overflow(_multiply, self, other)

    def __truediv__(self, other: Wide) -> Wide:
        return self * _without_overflow(_invert, other)

    def __pow__(self, exponent: int) -> Wide:
        if exponent < 0:
            return (ONE / self) ** -exponent
        if exponent == 0:
            # Of an unknown number, not even that it has a value is known.
            known = self.is_known
            one = ONE if np.all(known) else choose(known, ONE, UNKNOWN)
            return choose(self.is_undefined, UNDEFINED, one)
        if exponent == 1:
            return self
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    def exp(self) -> Wide:
        argument = self.as_ball()
        known = np.isfinite(argument.radius) & ~(np.abs(argument.middle) > LARGEST_SHIFT)
        if np.all(known):
            return _settled(ONE.factor, argument)
        vanishing = (-self.factor).is_positive & (self._log_size().is_positive)
        bounded = choose(vanishing, Wide(Ball(np.asarray(0.0), np.asarray(1.0))), UNKNOWN)
        finite = _settled(ONE.factor, balls.choose(known, argument, ZERO.factor))
        return choose(self.is_undefined, UNDEFINED, choose(known, finite, bounded))

    def log(self) -> Wide:
        logarithm = self.factor.log()
        return Wide(logarithm + self.shift if self.shift else logarithm)

    def sqrt(self) -> Wide:
        return Wide(self.factor.sqrt(), self.shift and self.shift * exact(0.5))

    def total(self, running: bool = False) -> Wide:
        """The sum along the first axis, or with `running` each partial sum."""
        return _without_overflow(lambda terms: terms._along(Ball.total, running), self)

    def largest(self, running: bool = False) -> Wide:
        return self._along(Ball.largest, running)

    def smallest(self, running: bool = False) -> Wide:
        return -(-self).largest(running)

    def product(self, running: bool = False) -> Wide:
        unit = self.normalised().rearranged(np.asarray)
        multiply = np.multiply.accumulate if running else np.multiply.reduce
        signs, radii = np.broadcast_arrays(unit.factor.middle, unit.factor.radius)
        sign = multiply(signs, axis=0)
        size = multiply(np.abs(signs) + radii, axis=0)
        return _settled(Ball(sign, size - np.abs(sign)), unit.exponent.total(running))

    def normalised(self) -> Wide:
        """The same numbers with a factor of 1, -1, 0, or 0 ± 1 where the sign is in doubt."""
        size = abs(self.factor)
        signed = size.middle > 2 * size.radius
        reach = (size.middle + size.radius) * (1 + ROUNDING)
        sized = np.isfinite(reach) & (reach > 0)
        moved = balls.choose(signed, size, exact(np.where(sized, reach, 1.0))).log()
        sign = np.sign(self.factor.middle)
        doubt = np.where(signed, 0.0, np.where(sized, 1.0, reach))
        return Wide(Ball(sign * signed, doubt), moved + self.exponent)

    def _log_size(self) -> Ball:
        return abs(self).log().factor

    def as_ball(self) -> Ball:
        """A plain ball, which is unknown where the numbers are too large for one."""
        if self.shift is None:
            return self.factor
        unit = self.normalised()
        fits = ~(unit._ceiling() > FLOAT_EXPONENT)
        return balls.choose(fits, unit._over(np.asarray(0.0), FLOAT_EXPONENT), UNKNOWN.factor)

    def _ceiling(self) -> Array:
        highest = self.exponent.middle + self.exponent.radius
        return np.where(self.factor.is_zero | ~np.isfinite(highest), -np.inf, highest)

    def _over(self, top: Array, most: float = 0.0) -> Ball:
        """The numbers divided by exp(top), for a top at most `most` below their ceiling."""
        gap = self.exponent - exact(top)
        # Only beside a factor of 0 can the gap be larger, and there it must not overflow.
        middle = np.minimum(gap.middle, most)
        radius = np.where(self.factor.is_zero, 0.0, gap.radius)
        return self.factor * Ball(middle, radius).exp()

    def _along(self, combine: Callable[[Ball, bool], Ball], running: bool) -> Wide:
        full = self.rearranged(np.asarray)
        if full.shift is None:
            return Wide(combine(full.factor, running))
        top = _finite(np.max(full._ceiling(), axis=0))
        return _settled(combine(full._over(top), running), exact(top))


def _finite(top: Array) -> Array:
    return np.where(np.isfinite(top), top, 0.0)


def _settled(factor: Ball, shift: Ball) -> Wide:
    if np.any(np.abs(shift.middle) > PLAIN_EXPONENT) or np.any(shift.radius > 0.01):
        return Wide(factor, shift)
    return Wide(factor * shift.exp())


def _without_overflow(operation: Callable[..., Wide], *operands: Wide) -> Wide:
    try:
        with np.errstate(over="raise", under="raise"):
            return operation(*operands)
    except FloatingPointError:
        return operation(*(operand.normalised() for operand in operands))


def aligned(left: Wide, right: Wide) -> tuple[Ball, Ball, Array]:
    """Both divided by exp(top), and top, which is chosen so that neither overflows."""
    if left.shift is None and right.shift is None:
        return left.factor, right.factor, np.asarray(0.0)
    top = _finite(np.maximum(left._ceiling(), right._ceiling()))
    return left._over(top), right._over(top), top


def _add(left: Wide, right: Wide) -> Wide:
    if left.shift is None and right.shift is None:
        return Wide(left.factor + right.factor)
    first, second, top = aligned(left, right)
    return _settled(first + second, exact(top))


def _multiply(left: Wide, right: Wide) -> Wide:
    if left.shift and right.shift:
        return _settled(left.factor * right.factor, left.shift + right.shift)
    return Wide(left.factor * right.factor, left.shift or right.shift)


def _invert(number: Wide) -> Wide:
    return Wide(number.factor.inverse(), number.shift and -number.shift)


def choose(condition: Array, then: Wide, otherwise: Wide) -> Wide:
    factor = balls.choose(condition, then.factor, otherwise.factor)
    if then.shift is None and otherwise.shift is None:
        return Wide(factor)
    return Wide(factor, balls.choose(condition, then.exponent, otherwise.exponent))


def stack(numbers: Sequence[Wide], axis: int = 0, dimensions: int = 0) -> Wide:
    """The numbers, broadcast to at least that many dimensions, side by side along a new axis."""
    shape = np.broadcast_shapes((1,) * dimensions, *(number.shape for number in numbers))

    def joined(parts: list[Ball]) -> Ball:
        middle = np.stack([np.broadcast_to(part.middle, shape) for part in parts], axis)
        if all(part.whole for part in parts):
            return exact(middle, whole=True)
        radii = [np.broadcast_to(part.radius, shape) for part in parts]
        return Ball(middle, np.stack(radii, axis))

    factor = joined([number.factor for number in numbers])
    if all(number.shift is None for number in numbers):
        return Wide(factor)
    return Wide(factor, joined([number.exponent for number in numbers]))


def entry(numbers: Wide, shape: tuple[int, ...], place: int) -> Wide:
    """The one at that flat place, when they are broadcast to the shape."""
    return numbers.rearranged(lambda values: np.asarray(np.broadcast_to(values, shape).flat[place]))


def integers(values: ArrayLike) -> Wide:
    return Wide(exact(values, whole=True))


def reals(values: ArrayLike) -> Wide:
    return Wide(exact(values))


def rational(value: Fraction) -> Wide:
    nearest = float(value)
    if Fraction(nearest) == value:
        return Wide(exact(nearest, value.denominator == 1 and abs(nearest) < balls.LARGEST_WHOLE))
    return Wide(Ball(np.asarray(nearest), np.asarray(ROUNDING * abs(nearest))))


def if_known(number: Wide, tolerance: float) -> Wide:
    """The numbers, but unknown where their error is above that share of their size, and of 1."""
    with np.errstate(all="ignore"):
        scaled, one, _ = aligned(number, ONE)
        is_known = scaled.radius <= tolerance * np.maximum(np.abs(scaled.middle), one.middle)
    return choose(is_known | number.is_undefined, number, UNKNOWN)


def describe(number: Wide) -> str:
    """One number as text, such as `0.25` or `1.5e+4000`."""
    if number.is_undefined.item():
        return "undefined"
    value, middle = number.floats().item(), number.factor.middle.item()
    if math.isnan(value):
        return "unknown"
    if middle == 0 or 1e-300 < abs(value) < 1e300:
        return f"{value:.12g}"
    digits = (math.log(abs(middle)) + number.exponent.middle.item()) / math.log(10)
    leading = math.copysign(10 ** (digits % 1), middle)
    return f"{leading:.6g}e{math.floor(digits):+}"


ZERO = integers(0)
ONE = integers(1)
UNDEFINED = integers(np.nan)
UNKNOWN = Wide(Ball(np.asarray(0.0), np.asarray(np.inf)))
