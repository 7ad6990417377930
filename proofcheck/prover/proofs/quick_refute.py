"""A brief search for a counterexample, which saves a long search for a proof of something false."""

from proofcheck.kernel.solver import Solver
from proofcheck.program.claims import claims_of
from proofcheck.program.entries import Entry
from proofcheck.refute.search import find_witness
from proofcheck.syntax.errors import Position

EFFORT = 0.05


def plainly_false(entry: Entry, position: Position, solver: Solver) -> bool:
    """Whether the statement or link at the position is soon found to be false or undefined."""
    claim = claims_of(entry).get(position)
    return bool(claim and find_witness(claim, solver, EFFORT))
