"""Searches for counterexamples to the lines that are not proved, where that is worth its time."""

from collections.abc import Callable, Hashable
from itertools import takewhile

from proofcheck.kernel.limits import LimitReached
from proofcheck.program.claims import ResolvedClaim, claims_of
from proofcheck.program.entries import Entry
from proofcheck.program.reading.proofs import ProofLine
from proofcheck.prover.budget import PutOff
from proofcheck.prover.proofs.checker import LineOutcome, ProofChecker, Trouble
from proofcheck.prover.proofs.quick_refute import claim_key
from proofcheck.prover.proofs.suggestions import ReasonSearch
from proofcheck.refute.counterexample import Counterexample
from proofcheck.refute.search import Sampling, sample
from proofcheck.syntax.errors import Position


class Doubts:
    """Of one result. At an `effort` of 0 there is no search.

    `holds` says whether another result may be relied on: a line that soon follows from such results
    needs no long search.
    """

    def __init__(
        self, checker: ProofChecker, effort: float, holds: Callable[[Entry], bool]
    ) -> None:
        self._checker, self._effort, self._holds = checker, effort, holds
        self._entry, self._prover = checker.entry, checker.prover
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
        in_vain = list[Sampling]()
        if self._prover.is_incremental:
            in_vain = self._prover.recall.get((Sampling, self._key(position)), list)
        found = in_vain[0] if in_vain else sample(claim, self._prover.solver, self._effort)
        in_vain[:] = () if found.counterexample else [found]
        return found

    def _key(self, position: Position) -> Hashable:
        return claim_key(self._prover, self._entry, position)

    def sampling_of(self, outcome: LineOutcome, reasons: ReasonSearch) -> Sampling | None:
        line = outcome.line
        if line.kind == "cases" or line.claim_at not in claims_of(self._entry) or not self._effort:
            return None
        self._prover.on_slow(self._entry, line.position)
        if self._follows_otherwise(outcome, reasons):
            self._true_lines.add(line)
            return None
        self.counterexample(line.claim_at)
        return self._samplings[line.claim_at]

    def _follows_otherwise(self, outcome: LineOutcome, reasons: ReasonSearch) -> bool:
        line = outcome.line
        if isinstance(outcome.trouble, LimitReached) or not self._is_on_firm_ground(line):
            return False
        if not self._checker.glance(line.claim_at).seems_true:
            return False
        cited = (each.entry for each in (line.resolved | reasons.briefly()).results)
        relied_on = (*cited, *self._entry.standing, *self._entry.requires)
        return bool(reasons.found) and all(map(self._holds, relied_on))

    def _is_on_firm_ground(self, line: ProofLine) -> bool:
        """Whether a proof of the line would show its claim.

        Not so if it is one case of that, or if something above it is in doubt.
        """
        checker = self._checker
        if any(e.line is not line and e.line.claim_at == line.claim_at for e in checker.lines):
            return False
        above = takewhile(lambda each: each.line is not line, checker.lines)
        are_true = all(each.theorem or each.line in self._true_lines for each in above)
        return are_true and all(each.theorem for each in checker.duties)

    def try_to_put_off(self, position: Position, means: Hashable, trouble: Trouble | None) -> bool:
        """In haste, leave a failure of the claim there to a later check, and say whether it was.

        It is not if the claim is plainly false, or if its failure by those `means` is settled.
        """
        if isinstance(trouble, PutOff):
            return True
        haste = self._checker.haste
        if haste is None or means in self._settled(position):
            return False
        if self._checker.glance(position).is_false:
            return False
        haste.has_put_off = True
        return True

    def settle(self, position: Position, means: Hashable) -> None:
        """Note that the searches on this failure are done, and will cost no time again."""
        self._settled(position).add(means)

    def _settled(self, position: Position) -> set[Hashable]:
        return self._prover.recall.get((Doubts, self._key(position)), set)
