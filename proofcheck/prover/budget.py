"""How much the automation may do for one line."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from proofcheck.interruptions import stop_if_unwanted
from proofcheck.kernel.limits import LimitReached
from proofcheck.prover.trace import Trace

# Work is counted, not timed, so that a verdict does not depend on the machine's load.
QUICK_WORK = 1_000
TRIAL_WORK = 3_000
LINE_WORK = 28_000
FAILURE_WORK = 2_000
LINEAR_RLIMIT = 1_000_000
NONLINEAR_RLIMIT = 600_000


class GaveUp(Exception):
    """Raised when one way of proving the goal has grown too large. Another may still work."""


class OutOfWork(Exception):
    """Raised when the line's budget is spent."""


class PastQuota(LimitReached):
    """Raised for a line that is not tried, since those above took all that the result may."""


@dataclass(frozen=True)
class Quota:
    """What all the lines of one result may take together. `seconds` is again only a backstop."""

    work: int
    seconds: float


@dataclass
class Budget:
    """The work that one search may do. `seconds` is only a backstop, and is processor time."""

    seconds: float
    work: int = LINE_WORK
    spent: int = 0
    started: float = field(default_factory=time.thread_time)
    # How many rewrite rules are being applied inside one another.
    nesting: int = 0
    trace: Trace = field(default_factory=Trace)
    # The work of side trials, which is not `spent`.
    uncharged: int = 0

    @contextmanager
    def side_trial(self) -> Iterator[None]:
        """The block takes none of the line's work. All such blocks may do an eighth as much."""
        work, spent = self.work, self.spent
        self.work = spent + work // 8 - self.uncharged
        try:
            with suppress(OutOfWork):
                yield
        finally:
            self.uncharged += self.spent - spent
            self.work, self.spent = work, spent

    def exceeded(self) -> str | None:
        """The limit that it is past, if any."""
        if time.thread_time() - self.started > self.seconds:
            return f"the time limit of {self.seconds:g} s"
        return "the limit on work" if self.spent > self.work else None

    def spend(self, work: int) -> None:
        self.spent += work
        if self.spent > self.work:
            raise OutOfWork
        # Reading the processor's clock takes longer than most steps do.
        if self.spent % 64 < work:
            stop_if_unwanted()
            if limit := self.exceeded():
                raise LimitReached(limit)
