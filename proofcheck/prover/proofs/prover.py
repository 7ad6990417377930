"""The solver, the budget and the caches that all proofs share, and the facts of each file."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

from proofcheck import kernel
from proofcheck.kernel import Theorem
from proofcheck.kernel.solver import Solver
from proofcheck.kernel.terms import Const, operands
from proofcheck.program.entries import Entry, Library, Program
from proofcheck.program.forms import Definition, Quantity
from proofcheck.program.loading import library_programs
from proofcheck.program.reading.reasons import Citation
from proofcheck.program.scope import Scope
from proofcheck.program.translation.denotations import (
    defined_constants,
    denotation_of,
    frame_of,
)
from proofcheck.program.translation.statements import statement_term
from proofcheck.prover.algebra.rewriting import rewriting
from proofcheck.prover.budget import LINE_WORK, Budget, GaveUp, OutOfWork
from proofcheck.prover.context import Context
from proofcheck.prover.facts import Clause, Unfolding, clauses_of
from proofcheck.prover.logic import apply
from proofcheck.prover.proofs.citations import (
    fact_term,
    facts_of,
)
from proofcheck.prover.proofs.invariants import (
    Defined,
    drawn_are_possible,
    invariants,
    with_invariants,
)
from proofcheck.prover.proofs.other_values import Change, at_other_values, changes_of
from proofcheck.prover.proofs.unfolding import constant_of, unfolding_of
from proofcheck.prover.proofs.version_cache import VersionCache, definitions_key, hypotheses_key
from proofcheck.prover.state import ProverState
from proofcheck.prover.stated_laws import Laws, laws_of
from proofcheck.prover.tactics.derivative import Stuck
from proofcheck.prover.trace import Trace

# What holds of any draw, and is used without being cited.
DISTRIBUTION_LAWS = ("probabilities_nonnegative", "probabilities_total")
_PROCESS_LAWS = (
    *("drawn_has_positive_probability", "possible_earlier", "possible_at_start"),
    *DISTRIBUTION_LAWS,
)


class Prover:
    """One solver, and what has been derived with it that many proofs share.

    No line gets more than `most_work`. What many lines share is derived with the usual amount.
    One that `is_incremental` keeps its work from one version of a file to the next.
    """

    def __init__(
        self, solver: Solver, most_work: int = LINE_WORK, is_incremental: bool = False
    ) -> None:
        self.is_incremental, self.cache = is_incremental, VersionCache()
        self.solver, self.seconds, self.most_work = solver, solver.seconds, most_work
        self._foundation = set(library_programs()[-1].defined)
        laws = {law.name: law for program in library_programs() for law in program.entries}
        self._laws = Laws(Library(laws))
        self._unfoldings: dict[Definition | Quantity, Unfolding] = {}

        self._earlier_work = 0
        self._state = ProverState(solver, Budget(solver.seconds))

    def forget_files(self) -> None:
        """Clears the caches: no verdict may depend on earlier files."""
        if not self.is_incremental:
            self.cache = VersionCache()
        self._state.clear()

    def allow(self, work: int = LINE_WORK, trace: Trace | None = None) -> None:
        """Start a new search's budget."""
        self._earlier_work = self.spent
        self._state.budget = Budget(self.seconds, work, trace=trace or Trace())

    @property
    def spent(self) -> int:
        """All the work that has been done here."""
        budget = self._state.budget
        return self._earlier_work + budget.spent + budget.uncharged

    def cached(self, key: Hashable, search: Callable[[], Theorem | None]) -> Theorem | None:
        """The search's result, or what it raised, at the same cost in work as the first time."""
        budget = self._state.budget
        before = budget.spent

        def outcome() -> tuple[Theorem | Exception | None, int]:
            try:
                return search(), budget.spent - before
            except (Stuck, GaveUp, OutOfWork) as trouble:
                return trouble.with_traceback(None), budget.spent - before

        found, work = self.cache.get((key, budget.work - before), outcome)
        budget.spent = before + work
        if isinstance(found, Exception):
            raise found.with_traceback(None)
        return found

    def _unfolding(self, program: Program, constant: Const) -> Unfolding | None:
        symbol = defined_constants(program).get(constant)
        if symbol is None:
            return None

        def derived() -> Unfolding:
            # What a line may do must not depend on whether it is the first to need this.
            budget, self._state.budget = self._state.budget, Budget(self.seconds)
            try:
                return unfolding_of(symbol, self.without_facts(program))
            finally:
                self._state.budget = budget

        if symbol not in self._foundation:
            denoted = denotation_of(symbol)
            return self.cache.get((denoted.term, denoted.parameters, denoted.sides), derived)
        if symbol not in self._unfoldings:
            self._unfoldings[symbol] = replace(derived(), foundation=True)
        return self._unfoldings[symbol]

    def without_facts(self, program: Program) -> Context:
        """The whole library and the file's definitions."""
        return self._blank(program, self._laws)

    def _blank(self, program: Program, laws: Laws) -> Context:
        return Context(self._state, laws, partial(self._unfolding, program))

    def _invariants_of(self, defined: Defined, context: Context, scope: Scope) -> list[Clause]:
        facts = tuple(fact_term(fact) for fact in scope.hypotheses if not fact.name)
        key = (invariants, denotation_of(defined).term, definitions_key(scope.file), facts)
        return self.cache.get(key, lambda: list(invariants(context, defined)))

    def file_context(self, entry: Entry, standing: Sequence[Entry]) -> Context:
        """The file's unnamed hypotheses and those results. Many entries share such a context."""
        defined = with_invariants(entry.outer)
        key = (
            definitions_key(entry.program),
            laws_of(entry.library).key,
            hypotheses_key(entry.outer),
            entry.scope.on_all_outcomes,
            tuple(map(statement_term, standing)),
            tuple(map(constant_of, defined)),
            changes_of(entry),
        )
        return self.cache.get(key, lambda: self._shared(entry, standing, defined))

    def _shared(
        self, entry: Entry, standing: Sequence[Entry], defined: Sequence[Defined]
    ) -> Context:
        self.allow()
        hypotheses = (fact_term(fact) for fact in entry.outer.hypotheses if not fact.name)
        context = self._blank(entry.program, laws_of(entry.library))
        context = context.knowing(map(kernel.assume, hypotheses), cited=True)
        results = (next(facts_of(Citation(lemma), entry, entry.outer)) for lemma in standing)
        for symbol in defined:
            context = context.with_clauses(self._invariants_of(symbol, context, entry.outer))
        context = context.knowing(results)
        context = context.knowing(_process_facts(context, entry.scope))
        context = context.knowing(drawn_are_possible(context, entry.scope))
        self.allow()
        context = rewriting(_at_other_values(context, changes_of(entry)))
        quantified = takewhile(lambda rule: rule.clause.variables, context.rules)
        return replace(context, standing_rules=len(list(quantified)))


def _process_facts(context: Context, scope: Scope) -> list[Theorem]:
    process = scope.outcomes
    if process is None:
        return []
    # An algorithm's quantities come with their own laws on what they depend on.
    names = _PROCESS_LAWS if process.action else (*_PROCESS_LAWS, "probabilities_adapted")
    laws = (context.law(name, *frame_of(process)) for name in names)
    stated = {fact.statement: fact for fact in context.ground}
    pairs = ((law, stated.get(operands(law.statement, "->")[0])) for law in laws if law)
    return [apply(law, premise) for law, premise in pairs if premise]


def _at_other_values(context: Context, changes: Sequence[Change]) -> Context:
    new = [
        replace(clause, is_narrow=old.is_narrow)
        for old in context.recent
        for fact in at_other_values(context, changes, [old.theorem])
        for clause in clauses_of(fact, context.entails, old.cited)
    ]
    return context.with_clauses(new)
