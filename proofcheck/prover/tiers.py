"""The tiers of work on a line, and how many of them a check goes through."""

from dataclasses import dataclass
from enum import IntEnum, auto


class Tier(IntEnum):
    """A line goes through these in order, until one decides it."""

    QUICK_PROOF = auto()
    QUICK_REFUTATION = auto()
    FULL_PROOF = auto()
    FULL_REFUTATION = auto()
    SUGGESTIONS = auto()


class Deferred(Exception):
    """The line needs a tier that this pass leaves to a later one."""


@dataclass(frozen=True)
class Schedule:
    """A final verdict takes the tiers up to the `last`. This pass starts none beyond its `stop`."""

    last: Tier = Tier.SUGGESTIONS
    stop: Tier = Tier.SUGGESTIONS
