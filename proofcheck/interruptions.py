"""Lets a long search be dropped once nobody waits for it, as when the text has changed since."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

_IS_WANTED: ContextVar[Callable[[], bool]] = ContextVar("is_wanted", default=lambda: True)


class _Unwanted(BaseException):
    """It passes through the checker as Ctrl-C does, so it is never taken for a verdict."""


@contextmanager
def while_wanted(is_wanted: Callable[[], bool]) -> Iterator[None]:
    """The block ends early if `is_wanted` says no. That is asked often, so it must be quick."""
    token = _IS_WANTED.set(is_wanted)
    try:
        with suppress(_Unwanted):
            yield
    finally:
        _IS_WANTED.reset(token)


def stop_if_unwanted() -> None:
    """A search calls this between its steps."""
    if not _IS_WANTED.get()():
        raise _Unwanted


@contextmanager
def ignoring_interrupts() -> Iterator[None]:
    """A process that is started in here ignores Ctrl+C from its first moment."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
