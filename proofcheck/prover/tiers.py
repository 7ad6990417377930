"""The tiers of work on a line, and how many of them a check goes through."""

from dataclasses import dataclass
from enum import IntEnum, auto


class Tier(IntEnum):
    """A stage of the work on a line, which goes through them in order until one decides it."""

    QUICK_PROOF = auto()
    QUICK_REFUTATION = auto()
    FULL_PROOF = auto()
    FULL_REFUTATION = auto()
    SUGGESTIONS = auto()


class Deferred(Exception):
    """Raised when the line needs a tier that this pass leaves to a later one."""


@dataclass(frozen=True)
class Schedule:
    """The tiers to run: up to the `last` for a final verdict, and up to `stop` in this pass."""

    last: Tier = Tier.SUGGESTIONS
    stop: Tier = Tier.SUGGESTIONS
