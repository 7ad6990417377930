"""Gives part of a command's work to another process."""

import gc
import multiprocessing
import os
import pickle
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, Generic, TypeVar

from proofcheck.interruptions import ignoring_interrupts

T = TypeVar("T")


class Job(Generic[T]):
    """Work in another process. After its result it may send `messages`, kept with their times."""

    def __init__(self, work: Callable[[], T]) -> None:
        self._work = work
        self._results: list[T] = []
        self.messages: list[tuple[float, Any]] = []
        self._has_ended = False
        self._news = threading.Condition()

    def done(self) -> bool:
        return bool(self._results) or self._has_ended

    def result(self) -> T:
        """If the other process gave none, the work is done here, and so is any error raised."""
        self._wait(self.done)
        return self._results[0] if self._results else self._work()

    def message(self, place: int, wait: bool) -> Any:
        """None if it has not come."""
        self._wait(lambda: place < len(self.messages) or self._has_ended or not wait)
        return self.messages[place][1] if place < len(self.messages) else None

    def _wait(self, is_over: Callable[[], bool]) -> None:
        with self._news:
            # On Windows, Ctrl+C cannot end a wait that has no time limit.
            while not self._news.wait_for(is_over, timeout=0.1):
                pass

    def exchange(self, connection: Connection, request: bytes) -> None:
        """A long message waits until it is read, so this has a thread to itself."""
        try:
            with suppress(EOFError, OSError):
                connection.send_bytes(request)
                self._note(self._results, connection.recv())
                while True:
                    message = connection.recv()
                    self._note(self.messages, (time.monotonic(), message))
        finally:
            with self._news:
                self._has_ended = True
                self._news.notify_all()

    def _note(self, received: list[Any], item: object) -> None:
        with self._news:
            received.append(item)
            self._news.notify_all()


@contextmanager
def meanwhile(
    job: Callable[..., T], *arguments: Any, then: Callable[[], Iterable[object]] = tuple
) -> Iterator[Job[T]]:
    """All that goes either way must be plain data. The process is stopped when the block ends."""
    # A forked worker would share this process's pipes and threads, and Windows cannot fork.
    spawning = multiprocessing.get_context("spawn")
    work, (here, there) = partial(job, *arguments), spawning.Pipe()
    process = spawning.Process(target=_answer, args=(there, gc.get_threshold()[0]))
    started, request = Job(work), pickle.dumps((work, then))
    exchanging = threading.Thread(target=started.exchange, args=(here, request), daemon=True)
    exchanging.start()
    try:
        with there, suppress(OSError), ignoring_interrupts():
            process.start()
        yield started
    finally:
        if process.is_alive():
            process.kill()
            process.join()
        exchanging.join()
        here.close()


def _answer(parent: Connection, threshold: int) -> None:
    gc.set_threshold(threshold)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(Exception):
        work, then = pickle.loads(parent.recv_bytes())
        parent.send(work())
        for message in then():
            parent.send(message)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
