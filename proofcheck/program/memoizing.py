"""A cache whose entries are freed with the objects that they are about."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar, cast

_Subject = TypeVar("_Subject")
_Answer = TypeVar("_Answer")


def memoize(compute: Callable[[_Subject], _Answer]) -> Callable[[_Subject], _Answer]:
    """Like `functools.cache`, but the answer is stored on its subject, and is freed with it."""
    key = f"{compute.__module__}.{compute.__name__}"

    @wraps(compute)
    def memoized(subject: _Subject) -> _Answer:
        stored = vars(subject)
        if key not in stored:
            stored[key] = compute(subject)
        return cast(_Answer, stored[key])

    return memoized
