"""Decides the condition of an indicator or an `if`, where the facts in force settle it.

Most are open, as `A[t] = i` is, and each comes up in hundreds of contexts. So the usual open ones
are recognised without Z3.
"""

from proofcheck.certify.shapes import arguments, head_of
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import INT, Term, op, operands, operator_of
from proofcheck.program.translation.shapes import relation
from proofcheck.prover.algebra.side import facts_near, outer_context, prove_side_condition
from proofcheck.prover.algebra.signs import sign_facts
from proofcheck.prover.context import Context
from proofcheck.prover.subterms import subterms


def decided(context: Context, condition: Term) -> Theorem | None:
    """The condition or its negation, if either is evident."""

    def decide() -> Theorem | None:
        if outer := outer_context(context, condition):
            return decided(outer, condition)
        if _is_open(context, condition):
            return None
        holds = prove_side_condition(context, condition)
        return holds or prove_side_condition(context, op("not", condition))

    return context.memoized(("decided", condition), decide)


def _is_open(context: Context, condition: Term) -> bool:
    if _is_named(condition):
        return not _facts_about(context, condition, condition)
    compared = relation(condition)
    if compared is None or compared.kind not in ("=", "!=") or compared.left.type is not INT:
        return False
    sides = (compared.left, compared.right)
    return any(_may_equal(context, condition, *pair) for pair in (sides, sides[::-1]))


def _may_equal(context: Context, condition: Term, choice: Term, value: Term) -> bool:
    """Whether all that is known of the choice is a range, with the value and more in it."""
    if not _is_named(choice) or head_of(choice) in map(head_of, subterms(value)):
        return False
    bounds = [relation(fact) for fact in _facts_about(context, condition, choice)]
    lows = [bound.left for bound in bounds if bound and bound.right is choice]
    highs = [bound.right for bound in bounds if bound and bound.left is choice]
    for bound in bounds:
        if bound is None or bound.kind != "<=":
            return False
        # Another entry of its family may be this very one, so it must have the same range.
        is_low = bound.left in lows and head_of(bound.right) is head_of(choice)
        is_high = bound.right in highs and head_of(bound.left) is head_of(choice)
        if not is_low and not is_high:
            return False
    inside = [*((low, value) for low in lows), *((value, high) for high in highs)]
    if not all(prove_side_condition(context, op("<=", *pair)) for pair in inside):
        return False
    has_one_value = (op("<=", high, low) for low in lows for high in highs)
    return not any(prove_side_condition(context, claim) for claim in has_one_value)


def _is_named(term: Term) -> bool:
    """Whether it is an entry of a family or a use of a definition."""
    return bool(arguments(term)) and not operator_of(term)


def _facts_about(context: Context, condition: Term, subject: Term) -> list[Term]:
    """The conclusions of those that speak of it, or another entry of its family."""
    facts = [*facts_near(context, [condition]), *sign_facts(context, subterms(subject))]
    parts = (part for fact in facts for part in _conclusions(fact.statement))
    return [part for part in parts if head_of(subject) in map(head_of, subterms(part))]


def _conclusions(statement: Term) -> list[Term]:
    if parts := operands(statement, "->"):
        return [op("not", parts[0]), *_conclusions(parts[1])]
    if parts := operands(statement, "and"):
        return [*_conclusions(parts[0]), *_conclusions(parts[1])]
    return [statement]
