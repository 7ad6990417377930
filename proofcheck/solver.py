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


class Worker:
    """A script that answers each line of JSON with one. It is started again after each kill.

    The script must end when its standard input does, so that it never outlives its parent.
    """

    def __init__(self, name: str, script: Path) -> None:
        self._name, self._script = name, script
        self._start()

    def _start(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", str(self._script)],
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

    def ask(self, request: object, seconds: float, megabytes: int) -> str:
        if not self._stop.alive:
            self._start()
        try:
            assert self._process.stdin is not None
            with contextlib.suppress(OSError):  # A dead worker is reported while waiting.
                print(json.dumps(request), file=self._process.stdin, flush=True)
            return self._wait(seconds, megabytes)
        except BaseException:
            # An answer that is still to come must never be taken for that of the next script.
            self.close()
            raise

    def _wait(self, seconds: float, megabytes: int) -> str:
        deadline = time.monotonic() + seconds
        while True:
            try:
                line = self._answers.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                if time.monotonic() > deadline:
                    raise LimitReached(f"the time limit of {seconds:g} s") from None
                if self._megabytes_used() > megabytes:
                    raise LimitReached(f"the memory limit of {megabytes:,} MB") from None
                continue
            # A worker that dies as it answers leaves half a line.
            if line is None or not line.endswith("\n"):
                raise LimitReached(f"a crash of the {self._name} process")
            return str(json.loads(line))

    def _megabytes_used(self) -> float:
        with contextlib.suppress(psutil.Error):
            return sum(each.memory_info().rss for each in _family(self._process)) / 1e6
        return 0


@final
class Solver:
    """One Z3 process. It ends with this object or its parent."""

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
        self._worker = Worker("Z3", Path(__file__).with_name("z3_worker.py"))

    def close(self) -> None:
        self._worker.close()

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
        request = [self._options, script, isolated, core]
        return self._worker.ask(request, self.seconds, self.megabytes)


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
    family = []
    with contextlib.suppress(psutil.Error):
        family = _family(process)
    for each in family:
        with contextlib.suppress(psutil.Error):
            each.kill()
    process.kill()
    process.wait()
    for pipe in (process.stdin, process.stdout):
        with contextlib.suppress(OSError):
            if pipe is not None:
                pipe.close()
