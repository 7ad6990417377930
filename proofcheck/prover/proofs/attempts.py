"""One entry's own proof and obligations, with the results that they use still as hypotheses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from proofcheck.certify.certificates import Offer
from proofcheck.certify.statements import (
    conclusion_term,
    context_of,
    declared_duties,
    duties_of,
    statement_term,
)
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import Term, operands
from proofcheck.program.entries import Entry
from proofcheck.program.reading.proofs import ProofLine, proof_of
from proofcheck.program.reading.reasons import Reasons, named_facts
from proofcheck.program.writing import written
from proofcheck.prover.algebra.outcomes import adapted
from proofcheck.prover.budget import Budget, Haste, Quota
from proofcheck.prover.logic import close, restate_back, unfold_head
from proofcheck.prover.proofs.checker import DutyOutcome, LineOutcome, ProofChecker, Search
from proofcheck.prover.proofs.line_context import Prover
from proofcheck.prover.stated_laws import laws_of
from proofcheck.prover.subterms import order, right_of
from proofcheck.syntax import tree


@dataclass(frozen=True)
class Attempt:
    """`theorem` is the entry's statement, if it has one and every line holds."""

    entry: Entry
    checker: ProofChecker
    theorem: Theorem | None

    @cached_property
    def sound(self) -> bool:
        stated = self.theorem is not None or self.entry.opened is None
        return stated and not self.entry.is_open and self.checker.sound

    @cached_property
    def _by_statement(self) -> dict[Term, Entry]:
        cited = [each.entry for line in self.checker.lines for each in line.line.resolved.results]
        offered = [*self.checker.offered, *self.entry.standing, *cited]
        return {statement_term(each): each for each in offered}

    def results_behind(self, theorem: Theorem) -> list[Entry]:
        """The results whose statements are among the theorem's hypotheses."""
        library = laws_of(self.entry.library)
        closed = sorted((each for each in theorem.hypotheses if not each.free), key=order)
        found = (self._by_statement.get(each) or library.stating(each) for each in closed)
        return [each for each in found if each]

    @property
    def theorems(self) -> list[Theorem]:
        """Those of its lines and their obligations."""
        outcomes: list[LineOutcome | DutyOutcome] = [*self.checker.lines, *self.checker.duties]
        return [each.theorem for each in outcomes if each.theorem]

    @cached_property
    def uses(self) -> tuple[Entry, ...]:
        used = {each for theorem in self.theorems for each in self.results_behind(theorem)}
        ranked = sorted(used, key=lambda each: (each.position.file, each.number))
        return tuple(dict.fromkeys([*self.entry.requires, *ranked]))

    @cached_property
    def offer(self) -> Offer:
        wanted = {each.obligation.term for each in duties_of(self.entry)}
        shown = (*self.checker.target_duties, *(each.theorem for each in self.checker.duties))
        return Offer(self.theorem, [e for e in shown if e and e.statement in wanted], self.uses)


def attempt_entry(
    prover: Prover,
    entry: Entry,
    search: Search | None,
    quota: Quota | None = None,
    haste: Haste | None = None,
) -> Attempt:
    first = _attempt(prover, entry, search, (), quota, haste)
    if first.sound or entry.kind != "definition":
        return first
    # What the automation cannot see of a definition, the author may show in lemmas below it.
    helpers = _helpers(entry)
    second = _attempt(prover, entry, search, helpers, quota, haste) if helpers else first
    return second if second.sound else first


def _helpers(entry: Entry) -> list[Entry]:
    """Later results that do not take for granted what the entry says."""
    later = entry.program.entries[entry.number + 1 :]
    lemmas = [each for each in later if isinstance(each.source, tree.Lemma)]
    if entry.opened:
        return [each for each in lemmas if not each.scope.settled]
    return [each for each in lemmas if isinstance(each.source, tree.Lemma) and each.source.standing]


def _attempt(
    prover: Prover,
    entry: Entry,
    search: Search | None,
    helpers: Sequence[Entry],
    quota: Quota | None,
    haste: Haste | None,
) -> Attempt:
    checker = ProofChecker(prover, entry, prover.file_context(entry, helpers), search, haste)
    checker.offered += helpers
    checker.left = Budget(quota.seconds, quota.work) if quota else None
    theorem = None
    if isinstance(entry.source, tree.Lemma) and not entry.granted:
        theorem = checker.goal(proof_of(entry))
    elif entry.process:
        theorem = _distribution(checker, conclusion_term(entry))
    checker.defined(declared_duties(entry), entry.position)
    checker.left = None
    return Attempt(entry, checker, theorem and close(theorem, context_of(entry)))


def _distribution(checker: ProofChecker, goal: Term) -> Theorem | None:
    """That the draw is from a distribution, and from one that the past determines."""
    entry = checker.entry
    scope = entry.scope
    reasons = named_facts(scope.hypotheses) | Reasons(methods=frozenset(["definition"]))
    opened = unfold_head(goal)

    def job() -> Theorem | None:
        parts = []
        for part in _conjuncts(right_of(opened)):
            found = adapted(checker.file, part) or checker.prove(scope, part, reasons)
            if found is None:
                return None
            parts.append(found)
        return restate_back(opened, checker.file.entails(parts, right_of(opened)))

    assert entry.opened is not None
    at, form = entry.position, entry.opened.target
    line = ProofLine("goal", at, at, written(form), entry, scope, form, (), reasons)
    checker.lines.append(LineOutcome(line, *checker.persisted(job, at, at)))
    return checker.lines[-1].theorem


def _conjuncts(statement: Term) -> list[Term]:
    parts = operands(statement, "and")
    return [each for part in parts for each in _conjuncts(part)] if parts else [statement]
