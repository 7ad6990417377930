"""Room to work in, and a cache that lasts as long as what it is about."""

import gc
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import TypeVar, cast

RECURSION_LIMIT = 12_000
OBJECTS_BETWEEN_COLLECTIONS = 1_000_000

_Subject = TypeVar("_Subject")
_Answer = TypeVar("_Answer")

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


def remembered(compute: Callable[[_Subject], _Answer]) -> Callable[[_Subject], _Answer]:
    """Like `functools.cache`, but the answer is kept on its subject, and is freed with it."""
    key = f"{compute.__module__}.{compute.__name__}"

    @wraps(compute)
    def recall(subject: _Subject) -> _Answer:
        kept = vars(subject)
        if key not in kept:
            kept[key] = compute(subject)
        return cast(_Answer, kept[key])

    return recall
