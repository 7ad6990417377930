"""Arrays of plain floats."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
LARGEST_WHOLE = 2.0**53
