"""A brief search for a counterexample, which saves a long search for a proof of something false."""

from proofcheck.kernel.solver import Solver
from proofcheck.program.claims import claims_of
from proofcheck.program.entries import Entry
from proofcheck.refute.search import Glance, glance
from proofcheck.syntax.errors import Position

EFFORT = 0.05


class Glances:
    """Of one result's statement and links, each by its position."""

    def __init__(self, entry: Entry, solver: Solver) -> None:
        self._entry, self._solver = entry, solver
        self._taken: dict[Position, Glance] = {}

    def at(self, position: Position) -> Glance:
        if position not in self._taken:
            claim = claims_of(self._entry).get(position)
            self._taken[position] = glance(claim, self._solver, EFFORT) if claim else Glance()
        return self._taken[position]
