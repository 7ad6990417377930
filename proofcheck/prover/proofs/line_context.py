"""Sets out the facts that each line may use, and hands the line to the automation."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from proofcheck import kernel
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import Term, op, operands
from proofcheck.program.entries import Entry
from proofcheck.program.forms import Quantity
from proofcheck.program.reading.reasons import Reasons
from proofcheck.program.scope import Scope
from proofcheck.program.translation.denotations import (
    term_of,
)
from proofcheck.program.translation.shapes import variable_of
from proofcheck.prover.algebra.matching import Targets, instances, unknowns
from proofcheck.prover.algebra.side import discharge_premises, prove_side_condition
from proofcheck.prover.context import Context
from proofcheck.prover.logic import apply
from proofcheck.prover.proofs.citations import (
    cited_facts,
    fact_term,
    principle_of,
)
from proofcheck.prover.proofs.unfolding import constant_of
from proofcheck.prover.tactics.derivative import Differentiation, by_derivative
from proofcheck.prover.tactics.gathering import GoalProver
from proofcheck.prover.tactics.goals import Effort
from proofcheck.prover.tactics.likelihood import reweighted
from proofcheck.prover.tactics.prove import prove_line
from proofcheck.prover.tactics.readings import unfolding_choices
from proofcheck.prover.tactics.witnesses import promises, without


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
        discharge_premises(context, apply(clause.theorem, *values))
        for clause in informed.clauses[len(context.clauses) :]
        if not unknowns(clause.conclusion)
        for values in instances(clause, Targets([]), guess=True)[:1]
    ]
    informed = informed.knowing(filter(None, outside))
    # That a minimiser exists can still be looked up, but it is no reason to take a witness.
    return without(informed, [fact for fact in promises(informed) if fact not in promises(context)])


def induction_cases(context: Context, reasons: Reasons) -> tuple[Term, ...]:
    """That it is at its start, and that it is past it, if the line cites an induction at both."""
    for plan in (principle_of(fact.induction) for fact in reasons.facts if fact.induction):
        past = operands(plan.hypothesis, "->")[0]
        at_start = op("=", plan.variable, plan.start)
        if not any(prove_side_condition(context, case) for case in (past, op("not", past))):
            covers = prove_side_condition(context, op("or", at_start, past))
            return at_start if covers else op("not", past), past
    return ()


def _in_each(
    context: Context, cases: Sequence[Term], goal: Term, prove: GoalProver
) -> Theorem | None:
    facts = [prove_side_condition(context, op("or", *cases))]
    for case in cases:
        found = prove(context.assuming(case), goal)
        if found is None:
            return None
        facts.append(kernel.discharge(case, found))
    return context.entails([fact for fact in facts if fact], goal)


def prove_from_reasons(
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
        facts = tuple((fact.statement, fact.hypotheses) for fact in obligations)
        inform = partial(_with_obligations, context.apart(), obligations)
        context = context.memoized(("obligations", facts), inform)
    unfolding = tuple(map(constant_of, reasons.definitions))
    chances = scope.process.distribution if scope.process else None
    if "draw" in reasons.methods and isinstance(chances, Quantity) and chances.is_hidden:
        unfolding += (constant_of(chances),)
    for method in sorted(reasons.methods & {"draw", "tower", "known", "logs"}):
        context = context.using(method)
    if reasons.witnesses:
        context = replace(context, witnesses=tuple(map(term_of, reasons.witnesses)))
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
        lines = (
            constant_of(symbol) for symbol in drawn if isinstance(symbol, Quantity) and symbol.body
        )
        fact = reweighted(context, goal, partial(prove, definitions=(*unfolding, *lines)))
        return prove(context, goal, cited=[fact, *cited])
    if not reasons.derivatives:
        cases = induction_cases(context, reasons)
        return _in_each(context, cases, goal, prove) if cases else prove(context, goal)
    if "definition" in reasons.methods:
        unfolding = unfolding_choices(context, goal, unfolding)[-1]
    plan = [
        Differentiation(
            variable_of(reason.variable) if reason.variable else None,
            term_of(reason.start, "real") if reason.start else None,
        )
        for reason in reasons.derivatives
    ]
    return by_derivative(context, goal, plan, prove, unfolding)
