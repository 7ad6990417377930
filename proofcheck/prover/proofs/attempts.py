"""One entry's own proof and obligations, with the results that they use still as hypotheses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import Term, operands
from proofcheck.language.declarations import ONE, ZERO
from proofcheck.language.entries import Entry
from proofcheck.language.plans import Line, plan_entry
from proofcheck.prover.algebra.outcomes import adapted
from proofcheck.prover.logic import close, restate_back, unfold_head
from proofcheck.prover.proofs.checker import LineOutcome, ProofChecker, Search
from proofcheck.prover.proofs.citations import Place, Reasons
from proofcheck.prover.proofs.line_context import Prover
from proofcheck.prover.subterms import order, right_of
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree


@dataclass(frozen=True)
class Attempt:
    """`theorem` is the entry's statement, if it has one and every line holds."""

    entry: Entry
    checker: ProofChecker
    theorem: Theorem | None

    @cached_property
    def sound(self) -> bool:
        is_open = isinstance(self.entry.source, tree.Define) and ex.has_hole(self.entry.source.body)
        stated = self.theorem is not None or self.entry.opened is None
        return stated and not is_open and self.checker.sound

    @cached_property
    def _by_statement(self) -> dict[Term, Entry]:
        cited = [each.entry for line in self.checker.lines for each in line.line.resolved.results]
        offered = [*self.checker.offered, *self.entry.standing, *cited]
        return {each.statement: each for each in offered}

    def results_behind(self, theorem: Theorem) -> list[Entry]:
        """The results whose statements are among the theorem's hypotheses."""
        library = self.entry.library.by_statement
        closed = sorted((each for each in theorem.hypotheses if not each.free), key=order)
        found = (self._by_statement.get(each) or library.get(each) for each in closed)
        return [each for each in found if each]

    @cached_property
    def uses(self) -> tuple[Entry, ...]:
        theorems = (each.theorem for each in self.checker.lines)
        used = [
            e for each in (*theorems, *self.obligations) if each for e in self.results_behind(each)
        ]
        ranked = sorted(set(used), key=lambda each: (each.position.file, each.number))
        return tuple(dict.fromkeys([*self.entry.requires, *ranked]))

    @property
    def obligations(self) -> Iterator[Theorem | None]:
        return (each.theorem for each in self.checker.needs)


def attempt_entry(prover: Prover, entry: Entry, search: Search | None) -> Attempt:
    first = _attempt(prover, entry, search, ())
    if first.sound or entry.kind != "definition":
        return first
    # What the automation cannot see of a definition, the author may show in lemmas below it.
    helpers = _helpers(entry)
    second = _attempt(prover, entry, search, helpers) if helpers else first
    return second if second.sound else first


def _helpers(entry: Entry) -> list[Entry]:
    """Later results that do not take for granted what the entry says."""
    later = entry.module.entries[entry.number + 1 :]
    lemmas = [each for each in later if isinstance(each.source, tree.Lemma)]
    if entry.opened:
        return [each for each in lemmas if not each.scope.settled]
    return [each for each in lemmas if isinstance(each.source, tree.Lemma) and each.source.standing]


def _attempt(
    prover: Prover, entry: Entry, search: Search | None, helpers: Sequence[Entry]
) -> Attempt:
    checker = ProofChecker(prover, entry, prover.file_context(entry, helpers), search)
    checker.offered += helpers
    theorem = None
    if isinstance(entry.source, tree.Lemma) and not entry.granted:
        theorem = checker.goal(plan_entry(entry))
    elif entry.kind == "definition" and entry.opened:
        theorem = _distribution(checker, entry.opened.target.term)
    for scope, need in entry.premises:
        checker.defined(scope, [need], entry.position)
    checker.defined(entry.scope, entry.obligations, entry.position)
    return Attempt(entry, checker, theorem and close(theorem, entry.context))


def _distribution(checker: ProofChecker, goal: Term) -> Theorem | None:
    """That the draw is from a distribution, and from one that the past determines."""
    entry = checker.entry
    scope = entry.scope
    named = tuple(each.term for each in scope.hypotheses if each.name)
    reasons = Reasons(facts=named, methods=frozenset(["definition"]))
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
    place = Place(entry, scope, {}, distribution_text(entry))
    line = Line(
        "goal", entry.position, entry.position, place.text, place, entry.opened.target, (), reasons
    )
    checker.lines.append(LineOutcome(line, *checker.persisted(job, entry.position)))
    return checker.lines[-1].theorem


def _conjuncts(statement: Term) -> list[Term]:
    parts = operands(statement, "and")
    return [each for part in parts for each in _conjuncts(part)] if parts else [statement]


def distribution_text(entry: Entry) -> ex.Expr:
    """`(P[t,i] >= 0 for i in 1..k) and sum(P[t,i] for i in 1..k) = 1 for t in 1..n`"""
    algorithm = entry.source
    assert isinstance(algorithm, tree.Algorithm)
    name = next(line.distribution for line in algorithm.lines if isinstance(line, tree.Draw))
    line = next(e for e in algorithm.lines if e.name == name and not isinstance(e, tree.Draw))
    rounds = algorithm.binders[0]
    actions = next(binder for binder in algorithm.binders if binder.name == line.indices[0])
    value = ex.Index(name, (ex.Name(rounds.name), ex.Name(actions.name)))
    nonnegative = ex.ForAll(ex.Compare((value, ZERO), (">=",)), (actions,))
    total = ex.Compare((ex.Big("sum", value, (actions,)), ONE), ("=",))
    return ex.ForAll(ex.Logic("and", nonnegative, total), (rounds,))
