"""Supervises the Z3 process. Z3 can ignore its own limits, but it cannot ignore being killed."""

import contextlib
import json
import queue
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import final

import psutil

STEP_SECONDS = 30.0
MEMORY_MEGABYTES = 1_000
_POLL_SECONDS = 0.05


class LimitReached(Exception):
    """A backstop fired. Unlike Z3's `rlimit`, this can depend on the machine's load."""


@final
class Solver:
    """One Z3 process, started again after each kill. It ends with this object or its parent."""

    def __init__(
        self, seed: int = 0, seconds: float = STEP_SECONDS, megabytes: int = MEMORY_MEGABYTES
    ) -> None:
        self.seed = seed
        self.seconds = seconds
        self.megabytes = megabytes
        self._options = (
            "(set-option :produce-unsat-cores true)"
            f"(set-option :smt.random_seed {seed:d})(set-option :nlsat.seed {seed:d})"
        )
        self._start()

    def _start(self) -> None:
        worker = Path(__file__).with_name("z3_worker.py")
        self._process = subprocess.Popen(
            [sys.executable, "-P", str(worker)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="ascii",
        )
        self._answers: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        arguments = (self._process.stdout, self._answers)
        threading.Thread(target=_forward, args=arguments, daemon=True).start()
        self._stop = weakref.finalize(self, _kill, self._process)

    def close(self) -> None:
        self._stop()

    def run(self, script: str) -> str:
        """What Z3 prints for the script; text that starts with `error` if it rejects it."""
        return self._ask(script, isolated=True, core=False)

    def solve(self, script: str, isolated: bool) -> str:
        """As `run`, and an answer of `unsat` is followed by the assertions that it needed.

        An isolated script gets a new Z3 context, so that earlier ones cannot sway its search. The
        others share one, which is much faster for a small problem.
        """
        return self._ask(script, isolated, core=True)

    def _ask(self, script: str, isolated: bool, core: bool) -> str:
        if not self._stop.alive:
            self._start()
        try:
            assert self._process.stdin is not None
            with contextlib.suppress(OSError):  # A dead worker is reported while waiting.
                request = json.dumps([self._options, script, isolated, core])
                print(request, file=self._process.stdin, flush=True)
            return self._wait()
        except BaseException:
            # An answer that is still to come must never be taken for that of the next script.
            self.close()
            raise

    def _wait(self) -> str:
        deadline = time.monotonic() + self.seconds
        while True:
            try:
                line = self._answers.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                if time.monotonic() > deadline:
                    raise LimitReached(f"the time limit of {self.seconds:g} s") from None
                if self._megabytes_used() > self.megabytes:
                    raise LimitReached(f"the memory limit of {self.megabytes:,} MB") from None
                continue
            if line is None:
                raise LimitReached("a crash of the Z3 process")
            return str(json.loads(line))

    def _megabytes_used(self) -> float:
        with contextlib.suppress(psutil.Error):
            return sum(each.memory_info().rss for each in _family(self._process)) / 1e6
        return 0


def _family(process: "subprocess.Popen[str]") -> list[psutil.Process]:
    """On Windows, a virtual environment's python.exe runs the real one as its child."""
    parent = psutil.Process(process.pid)
    return [*parent.children(recursive=True), parent]


def _forward(lines: Iterable[str], answers: "queue.SimpleQueue[str | None]") -> None:
    with contextlib.suppress(ValueError):  # The pipe was closed under the reader.
        for line in lines:
            answers.put(line)
    answers.put(None)


def _kill(process: "subprocess.Popen[str]") -> None:
    with contextlib.suppress(psutil.Error):
        for each in _family(process):
            each.kill()
    process.wait()
    for pipe in (process.stdin, process.stdout):
        with contextlib.suppress(OSError):
            if pipe is not None:
                pipe.close()
