"""Arrays of plain floats, and the operations on them that a compiled round uses."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
LARGEST_WHOLE = 2.0**53
# Floats hold whole numbers up to about exp of this, and a power such as 2^3 must come out exactly.
_LARGEST_KEPT = 37.0


def floor(values: Array) -> Array:
    """What is within rounding error of a whole number, as log2(8) is, is taken for that number."""
    return np.asarray(np.floor(values + 4 * np.spacing(np.abs(values))))


def shift_of_power(base: Array, exponent: Array) -> Array:
    """The logarithm of its size, or 0 if it is small enough to be kept as it is."""
    size = exponent * np.log(np.where(base == 0, 1.0, np.abs(base)))
    return np.where(np.abs(size) < _LARGEST_KEPT, 0.0, size)


def factor_of_power(base: Array, exponent: Array, shift: Array) -> Array:
    return np.asarray(np.power(np.where(shift == 0, base, np.sign(base)), exponent))


def mantissa(values: Array) -> Array:
    return np.asarray(np.frexp(values)[0])


def log_of_binary_exponent(values: Array) -> Array:
    return np.asarray(np.frexp(values)[1] * math.log(2))
