"""Raises the recursion limit while a file is read or checked."""

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

RECURSION_LIMIT = 12_000
OBJECTS_BETWEEN_COLLECTIONS = 1_000_000

_ONE_AT_A_TIME = threading.RLock()


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Room for the deepest expression that the limits allow, at many frames for each level.

    Garbage is also collected less often: a proof makes many small objects that all stay alive.
    Both settings belong to the whole process, as the table of terms does, so threads take turns.
    """
    with _ONE_AT_A_TIME:
        depth, thresholds = sys.getrecursionlimit(), gc.get_threshold()
        sys.setrecursionlimit(max(depth, RECURSION_LIMIT))
        gc.set_threshold(max(thresholds[0], OBJECTS_BETWEEN_COLLECTIONS), *thresholds[1:])
        try:
            yield
        finally:
            sys.setrecursionlimit(depth)
            gc.set_threshold(*thresholds)
