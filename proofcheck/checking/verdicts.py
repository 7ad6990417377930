"""Gives each result its verdict. Only what `certify/` accepts is proved."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from proofcheck.checking.dependencies import Dependencies
from proofcheck.checking.explain import Explainer
from proofcheck.checking.findings import ENGINES, findings
from proofcheck.checking.library_record import LibraryRecord
from proofcheck.checking.offers import Offers
from proofcheck.checking.phrases import NO_INSTANCE, NOT_AN_EVENT, Phrase, no_larger_instance
from proofcheck.checking.results import Failure, Premise, Result, Verdict, worst
from proofcheck.kernel import AXIOMS
from proofcheck.program.claims import assumed_of_the_draws
from proofcheck.program.entries import Entry
from proofcheck.program.translation.showing import shown_hypothesis
from proofcheck.prover.proofs.contradictions import Vacuity
from proofcheck.prover.proofs.line_prover import TROUBLES


@dataclass(frozen=True)
class Judge:
    """Turns attempts into results. `result_of` gives any other entry's result.

    What is proved is noted in the `record`. `is_given` says whether a result that is granted was
    proved elsewhere, as those of an exercise were when it was set. Any other grant may be false.
    """

    dependencies: Dependencies
    offers: Offers
    record: LibraryRecord | None
    result_of: Callable[[Entry], Result]
    is_given: Callable[[Entry], bool]

    def result(self, entry: Entry) -> Result:
        if noted := self.dependencies.noted(entry):
            uses = tuple(used.name for used in self.dependencies.uses(entry))
            remembered = Result(entry, entry.name, Verdict.PROVED, uses, is_remembered=True)
            return _proved(remembered, frozenset(noted.trusts))
        attempt = self.dependencies.attempt(entry)
        explainer = Explainer(attempt, holds=self._holds)
        result = findings(explainer)
        if faulty := self.dependencies.faulty(entry):
            return self._unproved(result, faulty)
        try:
            trusts = self._trusts(entry)
        except TROUBLES as trouble:
            return replace(result, failures=(explainer.of_equations(trouble),))
        if self.record:
            self.record.note(entry, self.offers.theorem(entry), attempt.uses, trusts)
        return _proved(result, trusts)

    def _holds(self, entry: Entry) -> bool:
        return all(map(self.is_given, self.dependencies.faulty(entry)))

    def _trusts(self, entry: Entry) -> frozenset[str]:
        """The axioms and engines below it and all that it uses, each of which is certified."""
        found: set[str] = set()
        for used in self.dependencies.closure([entry]):
            noted = self.dependencies.noted(used)
            found.update(noted.trusts if noted else self.offers.certify(used))
        return frozenset(found)

    def _unproved(self, result: Result, faulty: list[Entry]) -> Result:
        entry, failures = result.entry, result.failures
        waiting = [used for used in faulty if used is not entry]
        draws = (self.result_of(used) for used in waiting if used.process)
        if entry.defines and any(draw.verdict is Verdict.REFUTED for draw in draws):
            # The lines of an algorithm lean on its draw, and are not blamed for a fault of that.
            failures = tuple(failure for failure in failures if failure.counterexample)
        own = worst([Verdict.UNDECIDED, *(failure.verdict for failure in failures)])
        is_blocked = entry not in faulty or entry.strengthens or (result.failures and not failures)
        return replace(
            result,
            verdict=Verdict.BLOCKED if is_blocked else own,
            failures=failures,
            waiting_for=tuple(dict.fromkeys(used.name for used in waiting)),
            proved_if_granted=all(used.granted for used in faulty) and not entry.granted,
        )


def _proved(result: Result, trusts: frozenset[str]) -> Result:
    return replace(
        result,
        verdict=Verdict.PROVED,
        axioms=tuple(sorted(trusts.intersection(AXIOMS))),
        engines=tuple(engine for engine in ENGINES if engine in trusts),
        mean_value="mean_value" in trusts,
    )


def with_vacuity(result: Result, vacuity: Vacuity) -> Result:
    """The result, once it is known that its hypotheses may hold nowhere."""
    if vacuity.cap:
        size, value = vacuity.cap
        return replace(result, instance_doubt=no_larger_instance(size.name, value))
    at_fault = [vacuity.event] if vacuity.event else vacuity.clash
    if not at_fault:
        return replace(result, instance_doubt=NO_INSTANCE)
    assert result.claim is not None and result.conclusion is not None
    scope = result.claim.scope
    words: Phrase = ("the hypotheses are contradictory, so anything would follow from them.",)
    if vacuity.event:
        words = ("some outcome breaks a hypothesis, and no values were found at which none does.",)
    if set(at_fault).intersection(assumed_of_the_draws(scope)):
        words += (" ", *NOT_AN_EVENT)
    premises = tuple(Premise(shown_hypothesis(hypothesis)) for hypothesis in at_fault)
    failure = Failure("contradictory", result.position, result.conclusion, words, premises)
    undecided = replace(result, verdict=Verdict.UNDECIDED, proved_if_granted=False)
    return replace(undecided, failures=(failure,), instance_doubt=NO_INSTANCE)
