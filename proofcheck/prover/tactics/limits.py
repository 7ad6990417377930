"""Shows that a function of a sequence converges, and so that a minimum over a set is attained.

Each goal is matched with a law of the library, whose premises are then goals in their turn.
"""

from collections.abc import Iterable

from proofcheck import kernel
from proofcheck.certify.shapes import arguments, head_of
from proofcheck.kernel import Theorem
from proofcheck.kernel.arithmetic import literal_power
from proofcheck.kernel.terms import INT, Term, app, num, op, operands
from proofcheck.prover.algebra.conditions import decided
from proofcheck.prover.algebra.matching import all_matches
from proofcheck.prover.algebra.side import is_plain_definition
from proofcheck.prover.context import Context
from proofcheck.prover.facts import clauses_of
from proofcheck.prover.laws import EXTREME_VALUE_LAWS, LIMIT_LAWS
from proofcheck.prover.logic import apply, restate_back, ring, specialized, unfold_head
from proofcheck.prover.subterms import right_of
from proofcheck.prover.tactics.goals import Goal
from proofcheck.prover.tactics.witnesses import by_a_like_fact


def by_limit_laws(goal: Goal) -> Theorem | None:
    """For the goal `converges(sequence, limit)`, where the two are built alike."""
    if found := by_a_like_fact(goal) or _by_laws(goal, LIMIT_LAWS):
        return found
    sequence, limit = arguments(goal.stated)
    inner, n = goal.context.fresh(INT)
    term, end = _simpler(inner, app(sequence, n)), _simpler(inner, limit)
    if not (term and end):
        return None
    equation = kernel.congruence(head_of(goal.stated), kernel.extensionality(n, term), end)
    found = goal.prover(goal.context, right_of(equation))
    return found and restate_back(equation, found)


def _simpler(context: Context, term: Term) -> Theorem | None:
    """A power as a product, a definition written out, or the branch that is known to be taken."""
    if (parts := operands(term, "if")) and (fact := decided(context, parts[0])):
        branch = parts[1] if fact.statement is parts[0] else parts[2]
        return context.entails([fact], op("=", term, branch))
    if power := literal_power(term):
        base, exponent = power
        if exponent < 2:
            return ring(term, base if exponent else num(1))
        lower = op("^", base, num(exponent - 1, INT)) if exponent > 2 else base
        return ring(term, op("*", lower, base))
    return unfold_head(term) if is_plain_definition(context, term) else None


def by_extreme_value_laws(goal: Goal) -> Theorem | None:
    return _by_laws(goal, EXTREME_VALUE_LAWS)


def _by_laws(goal: Goal, names: Iterable[str]) -> Theorem | None:
    context = goal.context
    for law in filter(None, map(context.stated, names)):
        (clause,) = clauses_of(law, context.entails)
        for values in all_matches(clause.conclusion, goal.stated):
            if any(variable not in values for variable in clause.variables):
                continue
            instance = specialized(clause.theorem, tuple(values[e] for e in clause.variables))
            if _conclusion(instance.statement) is goal.stated and (
                found := _detached(goal, instance)
            ):
                return found
    return None


def _conclusion(statement: Term) -> Term:
    parts = operands(statement, "->")
    return _conclusion(parts[1]) if parts else statement


def _detached(goal: Goal, instance: Theorem) -> Theorem | None:
    while parts := operands(instance.statement, "->"):
        if (premise := goal.prover(goal.context, parts[0])) is None:
            return None
        instance = apply(instance, premise)
    return instance
