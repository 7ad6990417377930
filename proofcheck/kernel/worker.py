"""Supervises a solver's process. Z3 can ignore its own limits, but not being killed."""

import contextlib
import json
import os
import subprocess
import sys
import threading
import time
import weakref
from dataclasses import dataclass
from pathlib import Path

import psutil

from proofcheck.kernel.limits import PATIENCE, LimitReached

_POLL_SECONDS = 0.05
# Each new context of Z3 takes some megabytes. Unless told otherwise, Linux's C library hands them
# back when the context ends, and fetching them again takes five times as long as a question does.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}


@dataclass
class _Watch:
    """The limits on the request under way, if any, and the one that it has broken."""

    started: float | None = None
    seconds: float = 0
    megabytes: int = 0
    broken: str | None = None


class Worker:
    """A script that answers each line of JSON with one. It is started again after each kill.

    The script is given this process's number, and must not outlive it. A request carries a
    number that its answer repeats, so that no answer can be taken for that of another request.
    """

    def __init__(self, name: str, script: Path) -> None:
        self._name, self._script = name, script
        self._turn = threading.Lock()
        self._start()

    def _start(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", str(self._script), str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="ascii",
            env=_KEEP_MEMORY | dict(os.environ),
        )
        # Answers are read directly, since handing each over from a thread costs more than Z3 does.
        self._watch = _Watch()
        threading.Thread(target=_supervise, args=(self._process, self._watch), daemon=True).start()
        self._stop = weakref.finalize(self, _close, self._process)

    def close(self) -> None:
        self._stop()

    def ask(self, request: object, seconds: float, megabytes: int) -> str:
        with self._turn:
            return self._exchange(request, seconds, megabytes)

    def _exchange(self, request: object, seconds: float, megabytes: int) -> str:
        # Drawn at random, since a forked copy of this process shares the pipe and any counter.
        number = os.urandom(8).hex()
        if not self._stop.alive or self._watch.broken or self._process.poll() is not None:
            self.close()
            self._start()
        watch, process = self._watch, self._process
        assert process.stdin is not None and process.stdout is not None
        watch.seconds, watch.megabytes = seconds, megabytes
        watch.started = time.monotonic()
        try:
            with contextlib.suppress(OSError):  # A dead worker gives no answer, which is reported.
                process.stdin.write(json.dumps([number, request]) + "\n")
                process.stdin.flush()
            line = process.stdout.readline()
            # A worker that dies as it answers leaves half a line.
            if not line.endswith("\n"):
                raise LimitReached(watch.broken or f"a crash of the {self._name} process")
            answered, answer = json.loads(line)
            if answered != number:
                raise LimitReached(f"an answer of {self._name} to another question")
            return str(answer)
        except BaseException:
            # An answer that is still to come must never be taken for that of the next script.
            self.close()
            raise
        finally:
            watch.started = None


def _family(process: "subprocess.Popen[str]") -> list[psutil.Process]:
    """On Windows, a virtual environment's python.exe runs the real one as its child."""
    parent = psutil.Process(process.pid)
    return [*parent.children(recursive=True), parent]


def _supervise(process: "subprocess.Popen[str]", watch: _Watch) -> None:
    timed, used_before = None, 0.0
    while process.returncode is None and watch.broken is None:
        seen = watch.started
        time.sleep(_POLL_SECONDS)
        if seen is None or watch.started != seen:
            continue
        used, megabytes = _usage(process)
        if timed != seen:
            timed, used_before = seen, used
        if max(used - used_before, (time.monotonic() - seen) / PATIENCE) > watch.seconds:
            watch.broken = f"the time limit of {watch.seconds:g} s"
        elif megabytes > watch.megabytes:
            watch.broken = f"the memory limit of {watch.megabytes:,} MB"
    _kill(process)


def _usage(process: "subprocess.Popen[str]") -> tuple[float, float]:
    """The processor seconds so far, and the megabytes now."""
    with contextlib.suppress(psutil.Error):
        family = _family(process)
        seconds = sum(sum(each.cpu_times()[:2]) for each in family)
        return seconds, sum(each.memory_info().rss for each in family) / 1e6
    return 0, 0


def _kill(process: "subprocess.Popen[str]") -> None:
    # Once the process has been waited for, its number may be another's.
    family = []
    with contextlib.suppress(psutil.Error):
        family = _family(process) if process.returncode is None else []
    for each in family:
        with contextlib.suppress(psutil.Error):
            each.kill()
    process.kill()


def _close(process: "subprocess.Popen[str]") -> None:
    _kill(process)
    process.wait()
    for pipe in (process.stdin, process.stdout):
        with contextlib.suppress(OSError):
            if pipe is not None:
                pipe.close()
