"""Takes each line through the tiers, and defers those that lie beyond this pass."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import partial

from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import Term
from proofcheck.program.claims import claims_of
from proofcheck.program.entries import Entry
from proofcheck.program.reading.reasons import Reasons
from proofcheck.program.scope import Scope
from proofcheck.program.transforms import shape_of
from proofcheck.prover import budget
from proofcheck.prover.proofs.line_prover import LineProver, Outcome
from proofcheck.prover.proofs.prover import Prover
from proofcheck.prover.tiers import Deferred, Schedule, Tier
from proofcheck.prover.trace import Trace
from proofcheck.refute.search import QuickRefutation, refute_quickly
from proofcheck.syntax.errors import Position

QUICK_EFFORT = 0.02


@dataclass(frozen=True)
class Task:
    """A goal, and the `search` that proves it from its reasons.

    It stands `at` some place in the statement or the link that is at `claim_at`.
    """

    scope: Scope
    goal: Term
    reasons: Reasons
    search: Callable[[LineProver], Theorem | None]
    at: Position
    claim_at: Position
    trace: Trace = field(default_factory=Trace)


@dataclass(frozen=True)
class Scheduler:
    """Decides which tiers run on the lines of one entry.

    `on_slow` is told of a line on which a long search begins, and `on_deferred` of each tier that
    is left to a later pass.
    """

    prover: Prover
    entry: Entry
    schedule: Schedule = field(default_factory=Schedule)
    on_slow: Callable[[Position], None] = lambda position: None
    on_deferred: Callable[[Tier], None] = lambda tier: None

    def prove(self, lines: LineProver, task: Task) -> Outcome:
        """The first three tiers. The full proof goes on from the memo that the quick one left."""
        quick = lines.limited(budget.QUICK_WORK, lines.efforts)
        outcome = quick.run(partial(task.search, quick), task.trace)
        if not isinstance(outcome.trouble, budget.OutOfWork):
            return outcome
        key = (lines.key(task.scope, task.goal, task.reasons), lines.work)
        if self.refute_quickly(task.claim_at).is_false:
            return outcome
        if self.defers(Tier.FULL_PROOF, key):
            return Outcome(None, Deferred())
        if not self._is_finished(Tier.FULL_PROOF, key):
            self.on_slow(task.at)
        outcome = lines.run(partial(task.search, lines), task.trace)
        self.finish(Tier.FULL_PROOF, key)
        return outcome

    def refute_quickly(self, claim_at: Position) -> QuickRefutation:
        """A brief search for a counterexample, which spares a long one for a proof of it."""
        claim = claims_of(self.entry).get(claim_at)
        if claim is None:
            return QuickRefutation()
        search = partial(refute_quickly, claim, self.prover.solver, QUICK_EFFORT)
        return self.prover.cache.get((QuickRefutation, self.claim_key(claim_at)), search)

    def up_to(self, last: Tier) -> "Scheduler":
        return replace(self, schedule=replace(self.schedule, last=min(last, self.schedule.last)))

    def includes(self, tier: Tier) -> bool:
        return tier <= self.schedule.last

    def defers(self, tier: Tier, key: Hashable) -> bool:
        """Whether the tier is left to a later pass. Once finished it costs nothing, and is not."""
        if self._is_finished(tier, key) or tier <= self.schedule.stop or not self.includes(tier):
            return False
        self.on_deferred(tier)
        return True

    def finish(self, tier: Tier, key: Hashable) -> None:
        self.prover.cache.put((tier, key), True)

    def _is_finished(self, tier: Tier, key: Hashable) -> bool:
        return self.prover.cache.has((tier, key))

    def claim_key(self, claim_at: Position) -> Hashable:
        """For an incremental prover, the same in each version of a file that has the claim."""
        entry, claim = self.entry, claims_of(self.entry).get(claim_at)
        if claim is None or not self.prover.is_incremental:
            return entry, claim_at
        forms = (*claim.assumptions, claim.closed)
        shapes = (shape_of(form, entry.program.identity) for form in forms)
        return entry.program.shape, entry.shape if entry.opened else None, *shapes
