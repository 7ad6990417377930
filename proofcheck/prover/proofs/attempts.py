"""One entry's own proof and obligations, with the results that they use still as hypotheses."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import takewhile

from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import Term
from proofcheck.program.claims import claim_on_all_outcomes, claims_of
from proofcheck.program.entries import Entry, on_all_outcomes
from proofcheck.program.forms import Quantity
from proofcheck.program.reading.proofs import cited_by, proof_of
from proofcheck.program.transforms import mentioned
from proofcheck.program.translation.duties import declared_duties
from proofcheck.program.translation.statements import (
    context_of,
    statement_term,
)
from proofcheck.prover.budget import Budget, Quota
from proofcheck.prover.logic import close
from proofcheck.prover.proofs.checker import (
    DutyOutcome,
    LineOutcome,
    ProofChecker,
    Search,
    Transcript,
)
from proofcheck.prover.proofs.distribution import prove_distribution
from proofcheck.prover.proofs.line_prover import LineProver
from proofcheck.prover.proofs.prover import DISTRIBUTION_LAWS
from proofcheck.prover.proofs.scheduler import QUICK_EFFORT, Scheduler
from proofcheck.prover.proofs.strengthening import can_be_strengthened
from proofcheck.prover.stated_laws import laws_of
from proofcheck.prover.subterms import order
from proofcheck.refute.search import refute_quickly
from proofcheck.syntax import tree


@dataclass(frozen=True)
class Attempt:
    """The prover's work on an entry. `theorem` is its statement, if every line holds.

    `unhelpful` are the lemmas that could not help to show that the draw is from a distribution.
    """

    entry: Entry
    checker: ProofChecker
    theorem: Theorem | None
    unhelpful: tuple[Entry, ...] = ()

    @cached_property
    def sound(self) -> bool:
        stated = self.theorem is not None or self.entry.opened is None
        return stated and not self.entry.is_open and self.checker.sound

    @cached_property
    def _by_statement(self) -> dict[Term, Entry]:
        cited = [use.entry for line in self.checker.lines for use in line.line.resolved.results]
        offered = [*self.checker.offered, *self.entry.standing, *cited]
        offered += self.checker.line_prover.strengthening.results(offered)
        return {statement_term(result): result for result in offered}

    def results_behind(self, theorem: Theorem) -> list[Entry]:
        """The results whose statements are among the theorem's hypotheses."""
        library = laws_of(self.entry.library)
        closed = sorted((term for term in theorem.hypotheses if not term.free), key=order)
        found = (self._by_statement.get(term) or library.stating(term) for term in closed)
        return [result for result in found if result]

    @property
    def theorems(self) -> list[Theorem]:
        """Those of its lines and their obligations."""
        outcomes: list[LineOutcome | DutyOutcome] = [*self.checker.lines, *self.checker.duties]
        return [outcome.theorem for outcome in outcomes if outcome.theorem]

    @property
    def transcript(self) -> Transcript | None:
        """Only of a proof that holds from its own reasons, which is all that a transcript tells."""
        checker = self.checker
        is_searched = any(
            done.line.resolved.methods & {"auto", "convexity"} for done in checker.lines
        )
        if not self.sound or is_searched or any(used.strengthens for used in checker.offered):
            return None
        lines = [(done.theorem, done.trace) for done in checker.lines]
        duties = [(done.theorem, done.hard) for done in checker.duties]
        return Transcript(lines, duties, [used.name for used in self.uses])

    @cached_property
    def uses(self) -> tuple[Entry, ...]:
        used = {result for theorem in self.theorems for result in self.results_behind(theorem)}
        ranked = sorted(used, key=lambda result: (result.position.file, result.number))
        if self.entry.strengthens and not self.checker.lines and not self.entry.granted:
            ranked.append(self.entry.strengthens)
        return tuple(dict.fromkeys([*self.entry.requires, *ranked]))

    @cached_property
    def duty_theorems(self) -> dict[Term, list[Theorem]]:
        """The theorems of its obligations, by their statements."""
        found: dict[Term, list[Theorem]] = {}
        duties = (outcome.theorem for outcome in self.checker.duties)
        for theorem in (*self.checker.target_duties, *duties):
            if theorem:
                found.setdefault(theorem.statement, []).append(theorem)
        return found


@dataclass(frozen=True)
class Attempter:
    """Attempts the scheduler's entry. `attempt_of` gives the attempt on any other."""

    scheduler: Scheduler
    search: Search | None
    attempt_of: Callable[[Entry], Attempt]
    quota: Quota | None = None
    transcript: Transcript | None = None

    def attempt(self) -> Attempt:
        entry = self.scheduler.entry
        if entry.strengthens:
            return self._stronger_form(entry, entry.strengthens)
        if self.transcript:
            # A law is known by its statement only once it has been asked for.
            for name in self.transcript.uses:
                laws_of(entry.library).get(name)
        first = self._attempt(entry)
        if self.quota and _begs_the_question(first):
            # An exercise that asks to show the chances to be a distribution does not grant that.
            return self._attempt(entry, knows_distribution=False)
        if first.sound or entry.kind != "definition":
            return first
        # What the automation cannot see of a definition, the author may show in lemmas below it.
        unhelpful: list[Entry] = []
        for helpers in self._proved_ones_first(entry):
            stronger = list(filter(self.holds_on_all, helpers)) if entry.process else []
            if (helped := self._attempt(entry, helpers, stronger)).sound:
                return helped
            unhelpful += (helper for helper in helpers if entry.process and helper not in stronger)
        return replace(first, unhelpful=tuple(dict.fromkeys(unhelpful)))

    def _proved_ones_first(self, entry: Entry) -> Iterator[list[Entry]]:
        """The sets of helpers. A distribution waits only for a lemma that it needs."""
        with_faults = []
        for helpers in _helpers(entry):
            proved = [
                helper for helper in helpers if not entry.process or self.attempt_of(helper).sound
            ]
            if proved:
                yield proved
            if proved != helpers:
                with_faults.append(helpers)
        yield from with_faults

    def holds_on_all(self, lemma: Entry) -> bool:
        """Whether the lemma's stronger form is proved, or else would only wait for the lemma."""
        stronger = on_all_outcomes(lemma)
        if lemma.granted:
            claim = claim_on_all_outcomes(stronger)
            solver = self.scheduler.prover.solver
            return not (claim and refute_quickly(claim, solver, QUICK_EFFORT).is_false)
        return not self.attempt_of(lemma).sound or self.attempt_of(stronger).sound

    def _stronger_form(self, entry: Entry, lemma: Entry) -> Attempt:
        if lemma.granted or not self.attempt_of(lemma).sound:
            # Its proof is the lemma's own, whose faults are told once.
            return Attempt(entry, self._checker(entry, (), ()), None)
        # `by auto` may have used results that the proof does not cite.
        used = (result.strengthens or result for result in self.attempt_of(lemma).uses)
        given = dict.fromkeys((*entry.standing, *cited_by(entry), *used))
        lemmas = (result for result in given if can_be_strengthened(result, entry))
        return self._attempt(entry, (), list(filter(self.holds_on_all, lemmas)))

    def _checker(
        self, entry: Entry, standing: Sequence[Entry], stronger: Sequence[Entry]
    ) -> ProofChecker:
        lines = LineProver.of(self.scheduler.prover, entry, standing, stronger)
        checker = ProofChecker(lines, self.scheduler, self.holds_on_all, self.search)
        checker.transcript = self.transcript
        checker.is_trial = entry.strengthens is not None
        checker.offered += lines.strengthening.results((*standing, *stronger))
        return checker

    def _attempt(
        self,
        entry: Entry,
        helpers: Sequence[Entry] = (),
        stronger: Sequence[Entry] = (),
        knows_distribution: bool = True,
    ) -> Attempt:
        standing = [lemma for lemma in entry.standing if knows_distribution or not lemma.process]
        checker = self._checker(entry, (*helpers, *standing), stronger)
        unlimited = checker.line_prover
        if self.quota:
            quota = Budget(self.quota.seconds, self.quota.work)
            checker.line_prover = replace(unlimited, quota=quota)
        theorem = None
        if isinstance(entry.source, tree.Lemma) and not entry.granted:
            theorem = checker.goal(proof_of(entry))
        checker.defined(declared_duties(entry), entry.position)
        if entry.process:
            theorem = prove_distribution(checker, entry.process)
        # Explaining a failure is not charged to the quota.
        checker.line_prover, checker.transcript = unlimited, None
        return Attempt(entry, checker, theorem and close(theorem, context_of(entry)))


def _begs_the_question(attempt: Attempt) -> bool:
    """Whether a lemma that stands there to support the distribution was read off that."""
    entry = attempt.entry
    if not any(result.name in DISTRIBUTION_LAWS for result in attempt.uses):
        return False
    distributions = (result for result in entry.standing if result.process)
    return _is_standing(entry) and any(entry in _helpers(other)[0] for other in distributions)


def _is_standing(entry: Entry) -> bool:
    return isinstance(entry.source, tree.Lemma) and entry.source.standing


def _helpers(entry: Entry) -> list[list[Entry]]:
    """The sets of later lemmas to try, in turn."""
    later = entry.program.entries[entry.number + 1 :]
    lemmas = [result for result in later if isinstance(result.source, tree.Lemma)]
    standing = list(filter(_is_standing, lemmas))
    if not entry.process:
        return [standing]
    is_usable = partial(can_be_strengthened, user=entry)
    leading = list(takewhile(lambda lemma: is_usable(lemma) and _is_before_the_draw(lemma), lemmas))
    standing = list(filter(is_usable, standing))
    return [leading] if set(standing) <= set(leading) else [leading, standing]


def _is_before_the_draw(lemma: Entry) -> bool:
    """Whether it and its proof speak only of states, and of what a round has before it draws."""
    claims = claims_of(lemma).values()
    forms = [form for claim in claims for form in (*claim.premises, claim.statement)]
    quantities = (symbol for symbol in mentioned(forms) if isinstance(symbol, Quantity))
    is_drawn = any(quantity.after_draw and quantity.role != "state" for quantity in quantities)
    return not is_drawn and not any(form.averages for form in forms)
