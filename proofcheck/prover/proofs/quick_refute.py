"""A brief search for a counterexample, which saves a long search for a proof of something false."""

from proofcheck.kernel.solver import Solver
from proofcheck.language.entries import Entry
from proofcheck.refute.instances import check_definitions
from proofcheck.refute.search import find_counterexample
from proofcheck.syntax import tree
from proofcheck.syntax.claims import lemma_claims
from proofcheck.syntax.errors import Position

EFFORT = 0.05


def plainly_false(entry: Entry, position: Position, solver: Solver) -> bool:
    """Whether the statement or link at the position is soon found to be false or undefined."""
    if isinstance(entry.source, tree.Algorithm):
        return check_definitions(entry.setting, solver, effort=EFFORT) is not None
    if not isinstance(entry.source, tree.Lemma):
        return False
    here = (each for each in lemma_claims(entry.source, entry.setting) if each.position == position)
    return any(find_counterexample(claim, solver, effort=EFFORT) for claim in here)
