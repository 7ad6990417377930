"""How much the automation may do for one line."""

import time
from dataclasses import dataclass, field

from proofcheck.kernel.solver import LimitReached

# Work is counted, not timed, so that a verdict does not depend on the machine's load.
FIRST_WORK = 3_000
LINE_WORK = 25_000
LINEAR_RLIMIT = 1_000_000
NONLINEAR_RLIMIT = 600_000


class GaveUp(Exception):
    """This way of proving the goal has grown too large. Another may still work."""


class OutOfWork(Exception):
    """The line's budget is spent."""


@dataclass
class Budget:
    """`seconds` is only a backstop."""

    seconds: float
    work: int = LINE_WORK
    spent: int = 0
    started: float = field(default_factory=time.monotonic)
    # How many rewrite rules are being applied inside one another.
    nesting: int = 0

    def spend(self, work: int) -> None:
        self.spent += work
        if self.spent > self.work:
            raise OutOfWork
        if time.monotonic() - self.started > self.seconds:
            raise LimitReached(f"the time limit of {self.seconds:g} s")
