"""Finds the first line of a result that fails, and values at which it is false."""

from dataclasses import dataclass, replace

from proofcheck.checking.explain import Explainer
from proofcheck.checking.findings import findings
from proofcheck.checking.results import Counterexample, Failure, Result, Verdict
from proofcheck.kernel.solver import Solver
from proofcheck.language.entries import Entry
from proofcheck.prover.budget import LINE_WORK
from proofcheck.prover.proofs.attempts import Attempt, attempt_entry
from proofcheck.prover.proofs.line_context import Prover
from proofcheck.refute.instances import check_definitions
from proofcheck.refute.search import find_counterexample
from proofcheck.syntax import tree
from proofcheck.syntax.claims import Claim, lemma_claims

# A false line takes the automation's whole budget, and a true one seldom takes more than this.
QUICK_WORK = 4_000
# An audit makes many searches, and most counterexamples are found early in one.
SEARCH_EFFORT = 0.3


@dataclass(frozen=True)
class Break:
    """The first line that fails without a hypothesis, and the result that it belongs to.

    `counterexample` is to that line or, if `to_statement`, to the result's statement.
    """

    result: Result
    failure: Failure
    counterexample: Counterexample | None
    to_statement: bool = False


class _HurriedProver(Prover):
    def allow(self, work: int | None = None) -> None:
        """Only lines ask for an amount. What many of them share is derived with the usual one."""
        super().allow(LINE_WORK if work is None else min(work, QUICK_WORK))


class BreakFinder:
    """A line that is refuted need not be tried in full, so a hurried attempt comes first."""

    def __init__(self, solver: Solver) -> None:
        self._solver = solver
        self._prover = _HurriedProver(solver)
        self._examples: dict[Claim, Counterexample | None] = {}

    def glance(self, entry: Entry) -> Attempt:
        return attempt_entry(self._prover, entry, None)

    def refuted(self, attempt: Attempt) -> Break | None:
        """The attempt's first failure, if it has a counterexample."""
        result = findings(Explainer(attempt, thorough=False, suggest=False), keep_obligations=False)
        return self._at_first_failure(attempt, result) if result.failures else None

    def first_break(self, attempt: Attempt, result: Result) -> Break:
        """The first failure of a full check, with a counterexample to it or to the statement."""
        if found := self._at_first_failure(attempt, result):
            return found
        example = self._search(result.claim) if result.claim else None
        return Break(result, result.failures[0], example, to_statement=example is not None)

    def _at_first_failure(self, attempt: Attempt, result: Result) -> Break | None:
        entry, failure, example = attempt.entry, result.failures[0], None
        if isinstance(entry.source, tree.Algorithm):
            fault = check_definitions(entry.setting, self._solver, effort=SEARCH_EFFORT)
            example = fault.counterexample if fault else None
        elif claim := _claim_of(attempt, failure):
            example = self._search(claim)
        if example is None or (failure.kind == "undefined" and not example.undefined):
            return None
        message = "this is undefined for some values." if example.undefined else "this is false."
        failure = replace(failure, message=message, counterexample=example)
        result = replace(result, verdict=Verdict.REFUTED, failures=(failure,))
        return Break(result, failure, example)

    def _search(self, claim: Claim) -> Counterexample | None:
        if claim not in self._examples:
            self._examples[claim] = find_counterexample(claim, self._solver, effort=SEARCH_EFFORT)
        return self._examples[claim]


def _claim_of(attempt: Attempt, failure: Failure) -> Claim | None:
    """The link, `have` or statement that the failing line is to establish."""
    entry, checker = attempt.entry, attempt.checker
    if not isinstance(entry.source, tree.Lemma):
        return None
    if failure.kind == "undefined":
        needs = (each for each in checker.needs if not each.theorem)
        places = [each.claim_at for each in needs if each.need.position == failure.position]
    else:
        lines = (each.line for each in checker.lines if each.line.kind != "cases")
        places = [each.claim_at for each in lines if each.position == failure.position]
    claims = lemma_claims(entry.source, entry.setting)
    return next((each for each in claims if each.position in places), None)
