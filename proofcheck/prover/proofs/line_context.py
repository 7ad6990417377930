"""Sets out the facts that each line may use, and hands the line to the automation."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from proofcheck import kernel
from proofcheck.kernel import Theorem
from proofcheck.kernel.solver import Solver
from proofcheck.kernel.terms import Const, Term, op, operands
from proofcheck.program.entries import Entry, Library, Program
from proofcheck.program.forms import Definition, Quantity
from proofcheck.program.loading import library_programs
from proofcheck.program.reading.reasons import Citation, Reasons
from proofcheck.program.scope import Scope
from proofcheck.program.translation.denotations import (
    defined_constants,
    denotation_of,
    frame_of,
    term_of,
)
from proofcheck.program.translation.shapes import variable_of
from proofcheck.program.translation.statements import statement_term
from proofcheck.prover.algebra.matching import Targets, instances, unknowns
from proofcheck.prover.algebra.rewriting import rewriting
from proofcheck.prover.algebra.side import settle, side
from proofcheck.prover.budget import LINE_WORK, Budget, GaveUp, OutOfWork
from proofcheck.prover.context import Context, ProverState
from proofcheck.prover.facts import Clause, Unfolding, clauses_of
from proofcheck.prover.logic import apply
from proofcheck.prover.proofs.citations import (
    cited_facts,
    fact_term,
    facts_of,
    principle_of,
)
from proofcheck.prover.proofs.invariants import (
    Defined,
    drawn_are_possible,
    invariants,
    with_invariants,
)
from proofcheck.prover.proofs.other_values import Change, at_other_values, changes_of
from proofcheck.prover.proofs.recall import Recall, definitions_key, hypotheses_key
from proofcheck.prover.proofs.unfolding import constant_of, unfolding_of
from proofcheck.prover.stated_laws import Laws, laws_of
from proofcheck.prover.tactics.derivative import Differentiation, Stuck, by_derivative
from proofcheck.prover.tactics.gathering import GoalProver
from proofcheck.prover.tactics.goals import Effort
from proofcheck.prover.tactics.likelihood import reweighted
from proofcheck.prover.tactics.prove import prove_line
from proofcheck.prover.tactics.readings import unfolding_choices
from proofcheck.prover.trace import Trace
from proofcheck.syntax.errors import Position

# What holds of any draw, and is used without being cited.
DISTRIBUTION_LAWS = ("probabilities_nonnegative", "probabilities_total")
_PROCESS_LAWS = (
    *("drawn_has_positive_probability", "possible_earlier", "possible_at_start"),
    *DISTRIBUTION_LAWS,
)


class _Outcome(NamedTuple):
    """One that `is_cut_short` was given less work, since its claim was plainly false."""

    found: Theorem | Exception | None
    work: int
    is_cut_short: bool


class Prover:
    """One solver, and what has been derived with it that many proofs share.

    No line gets more than `most_work`. What many lines share is derived with the usual amount.
    One that `is_incremental` keeps its work from one version of a file to the next. `on_slow` is
    told of a line that does not follow at once, before the longer searches start.
    """

    def __init__(
        self, solver: Solver, most_work: int = LINE_WORK, is_incremental: bool = False
    ) -> None:
        self.is_incremental, self.recall = is_incremental, Recall()
        self.solver, self.seconds, self.most_work = solver, solver.seconds, most_work
        self.on_slow: Callable[[Entry, Position], None] = lambda entry, position: None
        self._foundation = set(library_programs()[-1].defined)
        self._laws = Laws(Library({e.name: e for each in library_programs() for e in each.entries}))
        self._unfoldings: dict[Definition | Quantity, Unfolding] = {}

        self._earlier_work = 0
        self._state = ProverState(solver, Budget(solver.seconds))

    def forget_files(self) -> None:
        """What is remembered saves work, so it goes too: no verdict may depend on earlier files."""
        if not self.is_incremental:
            self.recall = Recall()
        for table in (self._state.integer_answers, self._state.schemas, self._state.enclosures):
            table.clear()
        self._state.unproved.clear()

    def allow(self, work: int = LINE_WORK, is_hopeless: Callable[[], bool] | None = None) -> None:
        """Start a new line's budget."""
        self._earlier_work = self.spent
        self._state.budget = Budget(self.seconds, work, is_hopeless=is_hopeless)

    @property
    def spent(self) -> int:
        """All the work that has been done here."""
        return self._earlier_work + self._state.budget.spent

    @property
    def trace(self) -> Trace:
        """That of the latest search."""
        return self._state.budget.trace

    def recalled(self, key: Hashable, job: Callable[[], Theorem | None]) -> Theorem | None:
        """The job's result, or what it raised, at the same cost in work as the first time."""
        budget = self._state.budget
        before, allowed, is_hopeless = budget.spent, budget.work, budget.is_hopeless
        kept: list[_Outcome] = self.recall.get((key, allowed - before, not is_hopeless), list)
        # The same goal, such as an obligation, may now belong to a claim that is worth the work.
        if not kept or (kept[0].is_cut_short and is_hopeless and not is_hopeless()):
            found: Theorem | Exception | None
            try:
                found = job()
            except (Stuck, GaveUp, OutOfWork) as trouble:
                found = trouble.with_traceback(None)
            kept[:] = [_Outcome(found, budget.spent - before, budget.work < allowed)]
        found, budget.spent = kept[0].found, before + kept[0].work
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
            return self.recall.get((denoted.term, denoted.parameters, denoted.sides), derived)
        if symbol not in self._unfoldings:
            self._unfoldings[symbol] = replace(derived(), foundation=True)
        return self._unfoldings[symbol]

    def without_facts(self, program: Program) -> Context:
        """The whole library and the file's definitions."""
        return self._blank(program, self._laws)

    def _blank(self, program: Program, laws: Laws) -> Context:
        return Context(self._state, laws, partial(self._unfolding, program))

    def _invariants_of(self, defined: Defined, context: Context, scope: Scope) -> list[Clause]:
        facts = tuple(fact_term(each) for each in scope.hypotheses if not each.name)
        key = (invariants, denotation_of(defined).term, definitions_key(scope.file), facts)
        return self.recall.get(key, lambda: list(invariants(context, defined)))

    def file_context(self, entry: Entry, standing: Sequence[Entry]) -> Context:
        """The file's unnamed hypotheses and those results, in a context of the entry's own."""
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
        context = self.recall.get(key, lambda: self._shared(entry, standing, defined))
        return replace(context, evident={}, origin=context)

    def _shared(
        self, entry: Entry, standing: Sequence[Entry], defined: Sequence[Defined]
    ) -> Context:
        self.allow()
        hypotheses = (fact_term(each) for each in entry.outer.hypotheses if not each.name)
        context = self._blank(entry.program, laws_of(entry.library))
        context = context.knowing(map(kernel.assume, hypotheses), cited=True)
        results = (next(facts_of(Citation(each), entry, entry.outer)) for each in standing)
        for each in defined:
            context = context.with_clauses(self._invariants_of(each, context, entry.outer))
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


def local_context(file: Context, entry: Entry, scope: Scope) -> Context:
    context = file
    for hypothesis in scope.since(entry.outer):
        if not hypothesis.name:
            context = context.assuming(fact_term(hypothesis))
    return context


def _with_obligations(context: Context, obligations: Sequence[Theorem]) -> Context:
    """One that arose under a sum, but does not mention its index, holds outside it too."""
    informed = context.knowing(obligations)
    outside = [
        settle(context, apply(clause.theorem, *values))
        for clause in informed.clauses[len(context.clauses) :]
        if not unknowns(clause.conclusion)
        for values in instances(clause, Targets([]), guess=True)[:1]
    ]
    return informed.knowing(filter(None, outside))


def induction_cases(context: Context, reasons: Reasons) -> tuple[Term, ...]:
    """That it is at its start, and that it is past it, if the line cites an induction at both."""
    for plan in (principle_of(each.induction) for each in reasons.facts if each.induction):
        past = operands(plan.hypothesis, "->")[0]
        at_start = op("=", plan.variable, plan.start)
        if not side(context, past) and not side(context, op("not", past)):
            return at_start if side(context, op("or", at_start, past)) else op("not", past), past
    return ()


def _in_each(
    context: Context, cases: Sequence[Term], goal: Term, prove: GoalProver
) -> Theorem | None:
    facts = [side(context, op("or", *cases))]
    for case in cases:
        found = prove(context.assuming(case), goal)
        if found is None:
            return None
        facts.append(kernel.discharge(case, found))
    return context.entails([each for each in facts if each], goal)


def attempt(
    context: Context,
    entry: Entry,
    scope: Scope,
    goal: Term,
    reasons: Reasons,
    efforts: Sequence[Effort],
    obligations: Sequence[Theorem],
) -> Theorem | None:
    """The goal from the reasons, and from those of its own obligations that took some work.

    `by derivative` and `by likelihood` raise `Stuck` to say which part fails.
    """
    if obligations:
        context = _with_obligations(context.apart(), obligations)
    unfolding = tuple(map(constant_of, reasons.definitions))
    chances = scope.process.distribution if scope.process else None
    if "draw" in reasons.methods and isinstance(chances, Quantity) and chances.is_hidden:
        unfolding += (constant_of(chances),)
    for method in sorted(reasons.methods & {"draw", "tower", "known", "logs"}):
        context = context.using(method)
    cited = cited_facts(context, reasons, entry, scope)
    prove = partial(
        prove_line,
        cited=cited,
        definitions=unfolding,
        any_definition="definition" in reasons.methods,
        efforts=efforts,
    )
    if "likelihood" in reasons.methods and scope.process:
        drawn = (scope.process.distribution, *scope.process.named_draws)
        lines = (constant_of(e) for e in drawn if isinstance(e, Quantity) and e.body)
        fact = reweighted(context, goal, partial(prove, definitions=(*unfolding, *lines)))
        return prove(context, goal, cited=[fact, *cited])
    if not reasons.derivatives:
        cases = induction_cases(context, reasons)
        return _in_each(context, cases, goal, prove) if cases else prove(context, goal)
    if "definition" in reasons.methods:
        unfolding = unfolding_choices(context, goal, unfolding)[-1]
    plan = [
        Differentiation(
            variable_of(each.variable) if each.variable else None,
            term_of(each.start, "real") if each.start else None,
        )
        for each in reasons.derivatives
    ]
    return by_derivative(context, goal, plan, prove, unfolding)
