"""Finds the first line of a result that fails, and values at which it is false."""

from dataclasses import dataclass, replace

from proofcheck.checking.explain import Explainer
from proofcheck.checking.findings import findings
from proofcheck.checking.results import Failure, Result, Verdict
from proofcheck.kernel.solver import Solver
from proofcheck.program.entries import Entry
from proofcheck.prover.budget import LINE_WORK
from proofcheck.prover.proofs.attempts import Attempt, attempt_entry
from proofcheck.prover.proofs.line_context import Prover
from proofcheck.refute.counterexample import Counterexample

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
        self._prover = _HurriedProver(solver)

    def glance(self, entry: Entry) -> Attempt:
        return attempt_entry(self._prover, entry, None)

    def refuted(self, attempt: Attempt) -> Break | None:
        """The attempt's first failure, if it has a counterexample."""
        result = findings(Explainer(attempt, effort=0, suggest=False), keep_obligations=False)
        return _at_first_failure(_explainer(attempt), result) if result.failures else None

    def first_break(self, attempt: Attempt, result: Result) -> Break:
        """The first failure of a full check, with a counterexample to it or to the statement."""
        explainer = _explainer(attempt)
        if found := _at_first_failure(explainer, result):
            return found
        example = explainer.counterexample(result.position)
        return Break(result, result.failures[0], example, to_statement=example is not None)


def _explainer(attempt: Attempt) -> Explainer:
    return Explainer(attempt, SEARCH_EFFORT, suggest=False)


def _at_first_failure(explainer: Explainer, result: Result) -> Break | None:
    first, checker = result.failures[0], explainer.attempt.checker
    if first.kind == "undefined":
        duties = (e for e in checker.duties if e.duty.obligation.part.position == first.position)
        failures = map(explainer.of_duty, (each for each in duties if not each.theorem))
    else:
        failures = map(
            explainer.of_line, (e for e in checker.lines if e.line.position == first.position)
        )
    failure = next(failures, first)
    if failure.counterexample is None:
        return None
    failure = replace(failure, position=first.position)
    refuted = replace(result, verdict=Verdict.REFUTED, failures=(failure,))
    return Break(refuted, failure, failure.counterexample)
