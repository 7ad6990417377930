"""Arrays of floats that carry a bound on their own rounding error.

A NaN midpoint means that the value is certainly undefined, as 1/0 is. A radius that is not finite
means that nothing is known, not even that there is a value. Callers silence NumPy's warnings.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

# Four times the relative error of one correctly rounded operation.
ROUNDING = 2.0**-51
# NumPy's vectorised exp and log may be off by several units in the last place.
FUNCTION_ROUNDING = 4 * ROUNDING
LARGEST_WHOLE = 2.0**53
LOWEST_EXPONENT = -200.0


@dataclass(frozen=True)
class Ball:
    """Numbers within `radius` of `middle`. Those marked `whole` are exact integers."""

    middle: Array
    radius: Array
    whole: bool = False

    @property
    def is_zero(self) -> Array:
        return np.asarray((self.middle == 0) & (self.radius == 0))

    @property
    def is_positive(self) -> Array:
        return np.asarray(self.middle > self.radius)

    def rearranged(self, change: Callable[[Array], Array]) -> Ball:
        """The ball after a change that only moves or repeats entries."""
        if self.radius.ndim == 0:
            return Ball(change(self.middle), self.radius, self.whole)
        middle, radius = np.broadcast_arrays(self.middle, self.radius)
        return Ball(change(middle), change(radius), self.whole)

    def __neg__(self) -> Ball:
        return Ball(-self.middle, self.radius, self.whole)

    def __abs__(self) -> Ball:
        return Ball(np.abs(self.middle), self.radius, self.whole)

    def __add__(self, other: Ball) -> Ball:
        middle = self.middle + other.middle
        return _rounded(middle, self.radius + other.radius, self.whole and other.whole)

    def __sub__(self, other: Ball) -> Ball:
        middle = self.middle - other.middle
        return _rounded(middle, self.radius + other.radius, self.whole and other.whole)

    def __mul__(self, other: Ball) -> Ball:
        if other.whole and self.whole:
            return _rounded(self.middle * other.middle, self.radius, whole=True)
        if other.whole:
            return other * self
        # Grouped so that most of the work is on the operands, which are often far smaller than
        # their product. The product's own rounding is charged to `other`.
        size = np.abs(other.middle)
        radius = np.abs(self.middle) * (other.radius + ROUNDING * size)
        if not self.whole:
            radius = radius + self.radius * (size + other.radius)
        return Ball(np.asarray(self.middle * other.middle), np.asarray(radius))

    def inverse(self) -> Ball:
        gap = np.abs(self.middle) - self.radius
        middle = 1 / self.middle
        inverse = _rounded(middle, np.abs(middle) * (self.radius / gap))
        return self._within_domain(inverse, gap > 0, self.is_zero)

    def exp(self) -> Ball:
        """For arguments that do not overflow. Very low ones are only bounded from above."""
        middle = np.exp(np.maximum(self.middle, LOWEST_EXPONENT))
        upper = np.exp(np.maximum(self.middle + self.radius, LOWEST_EXPONENT))
        radius = upper * (1 + FUNCTION_ROUNDING) - middle + np.exp(LOWEST_EXPONENT)
        return Ball(middle, radius)

    def log(self) -> Ball:
        middle = np.log(self.middle)
        radius = self.radius / (self.middle - self.radius) + FUNCTION_ROUNDING * np.abs(middle)
        outside = self.middle + self.radius <= 0
        return self._within_domain(Ball(middle, radius), self.is_positive, outside)

    def sqrt(self) -> Ball:
        middle = np.sqrt(np.maximum(self.middle, 0))
        radius = np.where(self.is_positive, self.radius / middle, np.sqrt(self.radius))
        outside = self.middle + self.radius < 0
        return self._within_domain(_rounded(middle, radius), ~outside, outside)

    def _within_domain(self, result: Ball, inside: Array, outside: Array) -> Ball:
        if np.all(inside):
            return result
        missing = np.where(outside | np.isnan(self.middle), np.nan, 0.0)
        return choose(inside, result, Ball(missing, np.asarray(np.inf)))

    def total(self, running: bool = False) -> Ball:
        """The sum along the first axis, or with `running` each partial sum."""
        middle, radius = np.broadcast_arrays(self.middle, self.radius)
        add: Any = np.cumsum if running else np.sum
        if self.whole:
            return _rounded(add(middle, axis=0), self.radius, whole=True)
        rounding = len(middle) * ROUNDING * add(np.abs(middle), axis=0)
        return Ball(add(middle, axis=0), add(radius, axis=0) + rounding)

    def largest(self, running: bool = False) -> Ball:
        """The maximum along the first axis, which moves no further than its entries do."""
        maximum = np.maximum.accumulate if running else np.maximum.reduce
        return self.rearranged(lambda entries: maximum(entries, axis=0))


def _rounded(middle: Array, radius: Array, whole: bool = False) -> Ball:
    if whole and not np.any(np.abs(middle) >= LARGEST_WHOLE):
        return Ball(np.asarray(middle), np.asarray(0.0), True)
    return Ball(np.asarray(middle), np.asarray(np.abs(middle) * ROUNDING + radius))


def exact(values: ArrayLike, whole: bool = False) -> Ball:
    return Ball(np.asarray(values, dtype=float), np.asarray(0.0), whole)


def choose(condition: Array, then: Ball, otherwise: Ball) -> Ball:
    middle = np.where(condition, then.middle, otherwise.middle)
    if then.whole and otherwise.whole:
        return exact(middle, whole=True)
    return Ball(middle, np.where(condition, then.radius, otherwise.radius))
