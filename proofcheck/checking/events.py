"""What a session tells its listener as a check goes on. Every way in shows these in its own way."""

from collections.abc import Callable
from dataclasses import dataclass

from proofcheck.checking.results import Checked, Result
from proofcheck.program.entries import Entry
from proofcheck.prover.tiers import Tier
from proofcheck.syntax.errors import Position


@dataclass(frozen=True)
class ResultStarted:
    """The entry is being checked. It is that `number` of the `count` that were asked for."""

    entry: Entry
    number: int
    count: int


@dataclass(frozen=True)
class LineIsSlow:
    """The quick proof has left this line open, and a longer search begins."""

    position: Position


@dataclass(frozen=True)
class ResultFound:
    """One of the results that were asked for has its verdict."""

    result: Result


@dataclass(frozen=True)
class FileChecked:
    """All of them have. `deferred` is the first tier that this pass has left to a later one."""

    checked: Checked
    deferred: Tier | None


@dataclass(frozen=True)
class PassEnded:
    """Another pass follows, unless nothing was `deferred`."""

    deferred: Tier | None


Event = ResultStarted | LineIsSlow | ResultFound | FileChecked | PassEnded
Listener = Callable[[Event], None]


def ignore(event: Event) -> None:
    """The listener for a caller that only wants the end result."""
