"""Puts scripts to Z3: in a process that can be killed, or in a browser, in this one."""

import sys
import threading
from pathlib import Path
from typing import Any, Protocol, final

from proofcheck.kernel.limits import MEMORY_MEGABYTES, STEP_SECONDS

_MOST_ANSWERS = 20_000


class Observer(Protocol):
    """Is told of each question that goes to Z3. It has no way to give or change an answer."""

    def before_question(self, question: str) -> None:
        """May raise `LimitReached`, and Z3 is then not asked."""

    def after_question(self) -> None: ...


class _InThisProcess:
    """A browser has no processes. Its page sets the limits, by ending this and starting anew."""

    def __init__(self) -> None:
        from proofcheck.kernel.z3_worker import Engine

        self._engine, self._turn = Engine(), threading.Lock()

    def close(self) -> None:
        pass

    def ask(self, request: list[Any], seconds: float, megabytes: int) -> str:
        with self._turn:
            return self._engine.answer(*request)


@final
class Solver:
    """One Z3 process. It ends with this object or its parent."""

    def __init__(
        self,
        seed: int = 0,
        seconds: float = STEP_SECONDS,
        megabytes: int = MEMORY_MEGABYTES,
        observer: Observer | None = None,
    ) -> None:
        self.seed = seed
        self.seconds = seconds
        self.megabytes = megabytes
        self._observer = observer
        self._options = (
            "(set-option :produce-unsat-cores true)"
            f"(set-option :smt.random_seed {seed:d})(set-option :nlsat.seed {seed:d})"
        )
        self._answers: dict[tuple[str, bool, bool], str] = {}
        if sys.platform == "emscripten":
            self._worker = _InThisProcess()
        else:
            from proofcheck.kernel.worker import Worker  # It needs psutil, which a browser lacks.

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
        """A question that comes again gets the same answer, without the wait."""
        key = (script, isolated, core)
        if (answer := self._answers.get(key)) is None:
            answer = self._ask_z3([self._options, *key])
            if len(self._answers) >= _MOST_ANSWERS:
                self._answers.clear()
            self._answers[key] = answer
        return answer

    def _ask_z3(self, request: list[Any]) -> str:
        if self._observer:
            self._observer.before_question(repr(request))
        try:
            return self._worker.ask(request, self.seconds, self.megabytes)
        finally:
            if self._observer:
                self._observer.after_question()
