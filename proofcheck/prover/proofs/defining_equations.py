"""Proves the equations that `certify/` demands: those of a definition, and of an algorithm."""

from proofcheck import kernel
from proofcheck.certify import records
from proofcheck.certify.shapes import arguments
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import Term, operands, operator_of
from proofcheck.program.forms import Algorithm
from proofcheck.program.translation.records import algorithm_of
from proofcheck.prover.context import Context
from proofcheck.prover.logic import apply, chain, unfold_head
from proofcheck.prover.proofs.unfolding import constant_of
from proofcheck.prover.subterms import right_of
from proofcheck.prover.tactics.equations import meeting, replaced, written_out


def of_definition(context: Context, definition: records.Definition, goal: Term) -> Theorem:
    if definition.counter is None:
        return unfold_head(definition.entry)
    return context.entails(_cases(context, definition.entry), goal)


def of_algorithm(context: Context, algorithm: Algorithm, goal: Term) -> Theorem:
    """Both sides come to one term, once this round's updates and lines are written out."""
    if operator_of(goal) == "=":
        start, _ = _cases(context, arguments(goal)[0])
        return context.entails([start], goal)
    in_a_round, equation = operands(goal, "->")
    left, right = arguments(equation)
    if left is right:
        return kernel.discharge(in_a_round, kernel.reflexive(left))
    for known in _cases(context, left):
        if known.statement in (goal, equation):
            return known if known.statement is goal else kernel.discharge(in_a_round, known)
    starts = (line for line in algorithm_of(algorithm).lines if isinstance(line, records.Start))
    updates = [_update(context, line.quantity, in_a_round) for line in starts]
    among = [constant_of(quantity) for quantity in algorithm.quantities if quantity.role != "draw"]

    def in_full(side: Term) -> Theorem:
        same = kernel.reflexive(side)
        for update in updates:
            same = chain(same, replaced(right_of(same), update))
        return chain(same, written_out(right_of(same), among))

    return kernel.discharge(in_a_round, meeting(in_full(left), in_full(right)))


def _cases(context: Context, entry: Term) -> list[Theorem]:
    """The equations that the automation has for the constant, at these arguments."""
    unfolding = context.definition(entry)
    if unfolding is None:
        return []
    return [apply(equation.theorem, *arguments(entry)) for equation in unfolding.equations]


def _update(context: Context, state: records.Quantity, in_a_round: Term) -> Theorem:
    """The state after this round, as a function of its indices."""
    _, later = _cases(context, state.entry)
    equation = apply(later, kernel.assume(in_a_round))
    for index in reversed(state.parameters[1:]):
        equation = kernel.extensionality(index.variable, equation)
    return equation
