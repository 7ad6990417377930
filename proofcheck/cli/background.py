"""Gives part of a command's work to a second process."""

import gc
import multiprocessing
import os
import pickle
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, Generic, TypeVar

from proofcheck.interruptions import ignoring_interrupts

T = TypeVar("T")


class Job(Generic[T]):
    def __init__(self, work: Callable[[], T], answers: Connection) -> None:
        self._work, self._answers = work, answers

    def done(self) -> bool:
        try:
            return self._answers.poll()
        except OSError:
            return True

    def result(self) -> T:
        """If the other process gave none, the work is done here, and so is any error raised."""
        with suppress(EOFError, OSError):
            answer: T = self._answers.recv()
            return answer
        return self._work()


@contextmanager
def meanwhile(job: Callable[..., T], *arguments: Any) -> Iterator[Job[T]]:
    """The arguments and the result must be plain data. The job is stopped when the block ends."""
    # A forked worker would share this process's pipes and threads, and Windows cannot fork.
    spawning = multiprocessing.get_context("spawn")
    work, (here, there) = partial(job, *arguments), spawning.Pipe()
    process = spawning.Process(target=_answer, args=(there, gc.get_threshold()[0]))
    # A long message waits until it is read, and the other process is slow to start.
    sending = threading.Thread(target=_send, args=(here, pickle.dumps(work)), daemon=True)
    sending.start()
    try:
        with there, suppress(OSError), ignoring_interrupts():
            process.start()
        yield Job(work, here)
    finally:
        if process.is_alive():
            process.kill()
            process.join()
        sending.join()
        here.close()


def _send(connection: Connection, message: bytes) -> None:
    with suppress(OSError):
        connection.send_bytes(message)


def _answer(parent: Connection, threshold: int) -> None:
    gc.set_threshold(threshold)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(Exception):
        work = pickle.loads(parent.recv_bytes())
        parent.send(work())


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
