"""What a session tells its listener as a check goes on. Every way in shows these in its own way."""

from collections.abc import Callable
from dataclasses import dataclass

from proofcheck.checking.results import Checked, Result
from proofcheck.program.entries import Entry
from proofcheck.prover.tiers import Tier
from proofcheck.syntax.errors import Position


@dataclass(frozen=True)
class ResultStarted:
    """The start of an entry's check. It is that `number` of the `count` that were asked for."""

    entry: Entry
    number: int
    count: int


@dataclass(frozen=True)
class LineIsSlow:
    """The start of a longer search, on a line that the quick proof has left open."""

    position: Position


@dataclass(frozen=True)
class ResultFound:
    """The verdict on one of the results that were asked for."""

    result: Result


@dataclass(frozen=True)
class FileChecked:
    """The verdicts on all results. `deferred` is the first tier that is left to a later pass."""

    checked: Checked
    deferred: Tier | None


@dataclass(frozen=True)
class PassEnded:
    """The end of a pass. Another follows, unless nothing was `deferred`."""

    deferred: Tier | None


Event = ResultStarted | LineIsSlow | ResultFound | FileChecked | PassEnded
Listener = Callable[[Event], None]


def ignore(event: Event) -> None:
    """The listener for a caller that only wants the end result."""
