"""`by likelihood`: a mean under one law is a weighted mean under another."""

from collections.abc import Iterator
from itertools import permutations

from proofcheck.certify.shapes import OUTCOME
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import Term, app, lam, operands
from proofcheck.program.translation.shapes import Binding, binding, relation
from proofcheck.prover.algebra.outcomes import adapted
from proofcheck.prover.algebra.side import (
    by_definition,
    discharge_premises,
    is_plain_definition,
    prove_side_condition,
)
from proofcheck.prover.context import Context
from proofcheck.prover.logic import apply, specialized
from proofcheck.prover.subterms import atoms, right_of, subterms
from proofcheck.prover.tactics.derivative import Stuck
from proofcheck.prover.tactics.gathering import GoalProver


def reweighted(context: Context, goal: Term, prove_round: GoalProver) -> Theorem:
    """For two expectations in the goal: the first is the second law's mean of f·Π ratio."""
    compared, law = relation(goal), context.stated("likelihood_ratio")
    means = [binding(atom) for atom in atoms(compared.gap)] if compared else []
    plain = [mean for mean in means if mean and mean.kind == "expect" and not mean.outcome.free]
    stuck = Stuck(
        0,
        "it needs an expectation under each of two values of a given, one of them weighted by a "
        "product over all the rounds",
    )
    for first, second in permutations(plain, 2):
        if law is None or first.chances is second.chances:
            continue
        inner, outcome = context.fresh(OUTCOME)
        for product in _products(inner, app(second.function, outcome)):
            values = (first.chances, lam(outcome, product.function), first.function)
            try:
                general = specialized(law, (*second.process, *values))
                fact = apply(_with_premises(context, general, prove_round), first.outcome)
                return discharge_premises(context, fact) or fact
            except Stuck as error:
                stuck = error
    raise stuck


def _products(context: Context, term: Term) -> Iterator[Binding]:
    for part in subterms(term):
        if (bound := binding(part)) and bound.kind == "product":
            yield bound
        elif is_plain_definition(context, part) and (equation := by_definition(context, part)):
            yield from _products(context, right_of(equation))


def _with_premises(context: Context, theorem: Theorem, prove_round: GoalProver) -> Theorem:
    steps: tuple[tuple[GoalProver, str], ...] = (
        (prove_side_condition, "the draws are not shown to be from distributions"),
        (prove_side_condition, "the draws are not shown to be from distributions"),
        (adapted, "a round's factor is not shown to be known after that round"),
        (
            prove_round,
            "a round's factor is not shown to be the ratio of the two chances of what is drawn in "
            "it. Cite the definitions that the chances and the factor use",
        ),
    )
    for prove, complaint in steps:
        shown = prove(context, operands(theorem.statement, "->")[0])
        if shown is None:
            raise Stuck(1, complaint)
        theorem = apply(theorem, shown)
    return theorem
