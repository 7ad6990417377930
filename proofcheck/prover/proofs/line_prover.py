"""Runs single searches for the lines of one result, each within a budget."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from proofcheck.kernel import Theorem
from proofcheck.kernel.limits import LimitReached
from proofcheck.kernel.terms import Declined, Term
from proofcheck.program.entries import Entry
from proofcheck.program.reading.reasons import Reasons
from proofcheck.program.scope import Scope
from proofcheck.prover.algebra.side import prove_side_condition
from proofcheck.prover.budget import LINE_WORK, Budget, GaveUp, OutOfWork, PastQuota
from proofcheck.prover.context import Context
from proofcheck.prover.proofs.line_context import local_context, prove_from_reasons
from proofcheck.prover.proofs.prover import Prover
from proofcheck.prover.proofs.strengthening import Strengthening
from proofcheck.prover.proofs.version_cache import hypotheses_key, reasons_key
from proofcheck.prover.tactics.derivative import Stuck
from proofcheck.prover.tactics.goals import Effort
from proofcheck.prover.tactics.prove import FULL
from proofcheck.prover.tiers import Deferred
from proofcheck.prover.trace import Trace

# Any other `KernelError` is a fault of the checker, and is never passed off as "undecided".
Trouble = Stuck | GaveUp | OutOfWork | Deferred | LimitReached | Declined | RecursionError
TROUBLES = (Stuck, GaveUp, OutOfWork, LimitReached, Declined, RecursionError)


class Outcome(NamedTuple):
    """What came of a search. With neither part, it came to its end and found nothing."""

    theorem: Theorem | None = None
    trouble: Trouble | None = None


@dataclass(frozen=True)
class LineProver:
    """Proves goals from the facts of `entry`'s file, with that much `work` for each search.

    The facts include the `standing` results, in the forms that the `strengthening` gives them.
    `quota` is what the whole result has left, if it has a limit.
    """

    prover: Prover
    entry: Entry
    standing: Sequence[Entry]
    strengthening: Strengthening
    shared: Context
    file: Context
    quota: Budget | None = None
    work: int = LINE_WORK
    efforts: Sequence[Effort] = FULL

    @classmethod
    def of(
        cls, prover: Prover, entry: Entry, standing: Sequence[Entry], stronger: Iterable[Entry]
    ) -> "LineProver":
        """With the `stronger` lemmas in their stronger forms."""
        strengthening = Strengthening(entry, frozenset(stronger))
        shared = prover.file_context(entry, strengthening.results(standing))
        # With a memo of its own, the work on a result does not depend on the results before it.
        return cls(prover, entry, standing, strengthening, shared, replace(shared, evident={}))

    def limited(self, work: int, efforts: Sequence[Effort] = FULL) -> "LineProver":
        return replace(self, work=work, efforts=efforts)

    def strengthened(self, lemmas: Iterable[Entry], work: int) -> "LineProver":
        fresh = LineProver.of(self.prover, self.entry, self.standing, lemmas)
        return replace(fresh, quota=self.quota, work=work, efforts=self.efforts)

    def context(self, scope: Scope) -> Context:
        return local_context(self.file, self.entry, scope)

    def run(self, search: Callable[[], Theorem | None], trace: Trace | None = None) -> Outcome:
        if self.quota and (limit := self.quota.exceeded()):
            return Outcome(None, PastQuota(f"{limit} for one result"))
        self.prover.allow(min(self.work, self.prover.most_work), trace)
        before = self.prover.spent
        try:
            return Outcome(search())
        except TROUBLES as trouble:
            return Outcome(None, trouble.with_traceback(None))
        finally:
            if self.quota:
                self.quota.spent += self.prover.spent - before

    def attempt(self, scope: Scope, goal: Term, reasons: Reasons) -> Outcome:
        return self.run(lambda: self.prove(scope, goal, reasons))

    def prove(
        self, scope: Scope, goal: Term, reasons: Reasons, obligations: Sequence[Theorem] = ()
    ) -> Theorem | None:
        """A part of a search that is being `run`."""

        def search() -> Theorem | None:
            context, cited = self.context(scope), self.strengthening.reasons(reasons)
            return prove_from_reasons(
                context, self.entry, scope, goal, cited, self.efforts, obligations
            )

        if not self.prover.is_incremental:
            return search()
        shown = tuple(obligation.statement for obligation in obligations)
        return self.prover.cached((self.key(scope, goal, reasons), shown), search)

    def evident(self, scope: Scope, goal: Term) -> Theorem | None:
        """The goal, if the prover for side conditions finds it."""

        def search() -> Theorem | None:
            return prove_side_condition(self.context(scope), goal)

        if not self.prover.is_incremental:
            return self.run(search).theorem
        key = (self.shared, hypotheses_key(scope), goal)
        return self.run(lambda: self.prover.cached(key, search)).theorem

    def key(self, scope: Scope, goal: Term, reasons: Reasons) -> Hashable:
        """It is the same in each version of a file that has this goal, with these facts."""
        cited = reasons_key(self.strengthening.reasons(reasons), self.entry.program)
        return self.shared, hypotheses_key(scope), goal, cited, tuple(self.efforts)
