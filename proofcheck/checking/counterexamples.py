"""Searches for counterexamples to the lines that are not proved, where that is worth its time."""

from collections.abc import Callable
from functools import partial
from itertools import takewhile

from proofcheck.kernel.limits import LimitReached
from proofcheck.program.claims import ResolvedClaim, claims_of
from proofcheck.program.entries import Entry
from proofcheck.program.reading.proofs import ProofLine
from proofcheck.prover.proofs.checker import LineOutcome, ProofChecker
from proofcheck.prover.proofs.scheduler import Scheduler
from proofcheck.prover.proofs.suggestions import ReasonSearch
from proofcheck.prover.tiers import Tier
from proofcheck.refute.counterexample import Counterexample
from proofcheck.refute.search import Sampling, sample
from proofcheck.syntax.errors import Position


class CounterexampleSearch:
    """Searches for counterexamples to the lines of one result, with that `effort`.

    `holds` says whether another result may be relied on: a line that soon follows from such results
    needs no long search.
    """

    def __init__(
        self,
        checker: ProofChecker,
        scheduler: Scheduler,
        effort: float,
        holds: Callable[[Entry], bool],
    ) -> None:
        self._checker, self._scheduler, self._holds = checker, scheduler, holds
        self._effort = effort if scheduler.includes(Tier.FULL_REFUTATION) else 0
        self._entry, self._prover = checker.entry, scheduler.prover
        self._samplings: dict[Position, Sampling] = {}
        self._true_lines: set[ProofLine] = set()

    def counterexample(self, position: Position) -> Counterexample | None:
        """To the statement or the link there."""
        claim = claims_of(self._entry).get(position)
        if claim and self._effort and position not in self._samplings:
            self._samplings[position] = self._sampled(claim, position)
        return self._samplings.get(position, Sampling()).counterexample

    def _sampled(self, claim: ResolvedClaim, position: Position) -> Sampling:
        """A search in vain is long, and is not repeated. A counterexample is always found anew."""
        key = (Sampling, self._scheduler.claim_key(position), self._effort)
        search = partial(sample, claim, self._prover.solver, self._effort)
        found = self._prover.cache.get(key, search) if self._prover.cache.has(key) else search()
        if not found.counterexample:
            self._prover.cache.put(key, found)
        return found

    def sampling_of(self, outcome: LineOutcome, reasons: ReasonSearch) -> Sampling | None:
        line = outcome.line
        if line.kind == "cases" or line.claim_at not in claims_of(self._entry) or not self._effort:
            return None
        self._scheduler.on_slow(line.position)
        if self._follows_otherwise(outcome, reasons):
            self._true_lines.add(line)
            return None
        self.counterexample(line.claim_at)
        return self._samplings[line.claim_at]

    def _follows_otherwise(self, outcome: LineOutcome, reasons: ReasonSearch) -> bool:
        line = outcome.line
        if isinstance(outcome.trouble, LimitReached) or not self._is_on_firm_ground(line):
            return False
        if not self._scheduler.refute_quickly(line.claim_at).seems_true:
            return False
        cited = (citation.entry for citation in (line.resolved | reasons.briefly()).results)
        relied_on = (*cited, *self._entry.standing, *self._entry.requires)
        return bool(reasons.found) and all(map(self._holds, relied_on))

    def _is_on_firm_ground(self, line: ProofLine) -> bool:
        """Whether a proof of the line would show its claim.

        Not so if it is one case of that, or if something above it is in doubt.
        """
        checker = self._checker
        lines = (outcome.line for outcome in checker.lines)
        if any(other is not line and other.claim_at == line.claim_at for other in lines):
            return False
        above = takewhile(lambda outcome: outcome.line is not line, checker.lines)
        are_true = all(outcome.theorem or outcome.line in self._true_lines for outcome in above)
        return are_true and all(outcome.theorem for outcome in checker.duties)
