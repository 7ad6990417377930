"""A brief search for a counterexample, which saves a long search for a proof of something false."""

from collections.abc import Hashable

from proofcheck.program.claims import claims_of
from proofcheck.program.entries import Entry
from proofcheck.program.transforms import shape_of
from proofcheck.prover.proofs.line_context import Prover
from proofcheck.refute.search import Glance, glance
from proofcheck.syntax.errors import Position

EFFORT = 0.05


def glance_at(prover: Prover, entry: Entry, position: Position) -> Glance:
    """Of the statement or the link there."""
    claim = claims_of(entry).get(position)
    if claim is None:
        return Glance()
    key = (Glance, claim_key(prover, entry, position))
    return prover.recall.get(key, lambda: glance(claim, prover.solver, EFFORT))


def claim_key(prover: Prover, entry: Entry, position: Position) -> Hashable:
    """For an incremental prover, it is the same in each version of a file that has the claim."""
    claim = claims_of(entry).get(position)
    if claim is None or not prover.is_incremental:
        return entry, position
    said = (shape_of(each, entry.program.identity) for each in (*claim.assumptions, claim.closed))
    return entry.program.shape, entry.shape if entry.opened else None, *said
