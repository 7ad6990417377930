"""Facts about norms and functions of vectors, which the normal form of their sums hides."""

from collections.abc import Iterable, Iterator
from itertools import combinations, islice

from proofcheck import kernel
from proofcheck.certify.shapes import ZERO, arguments, head_of
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import INT, REAL, Lam, Term, Var, app, arrow, op, operands
from proofcheck.program.translation.shapes import binding
from proofcheck.prover.algebra.normal import normalised
from proofcheck.prover.algebra.side import prove_side_condition
from proofcheck.prover.subterms import all_subterms, subterms
from proofcheck.prover.tactics.goals import Goal

MOST_PAIRS = 10


def squared_norms(statements: Iterable[Term]) -> list[Term]:
    """What stands under a root, if it has a sum."""
    radicands = (each for term in all_subterms(statements) for each in operands(term, "sqrt"))
    return [each for each in radicands if any(map(binding, subterms(each)))]


def as_stated(goal: Goal) -> list[Term]:
    return [goal.stated, *(fact.statement for fact in goal.context.ground)]


def norm_facts(goal: Goal) -> Iterator[Theorem]:
    """A sum of squares is not negative, and is the square of its root."""
    context = goal.context
    for square in squared_norms(as_stated(goal)):
        if sign := prove_side_condition(context, op(">=", square, ZERO)):
            yield normalised(context, sign)
    for square in squared_norms([fact.statement for fact in goal.facts]):
        if law := context.law("sqrt_square", square):
            yield law


def passed_vectors(statements: Iterable[Term]) -> list[Term]:
    """Those that a given function is applied to."""
    uses = (term for term in all_subterms(statements) if isinstance(head_of(term), Var))
    passed = (each for use in uses for each in arguments(use) if isinstance(each, Lam))
    return [each for each in dict.fromkeys(passed) if each.type is arrow(INT, REAL)]


def equal_vectors(goal: Goal) -> Iterator[Theorem]:
    """Equations between them, each shown entry by entry."""
    inner, index = goal.context.fresh(INT)
    vectors = passed_vectors([goal.normal, *(fact.statement for fact in goal.facts)])
    for first, second in islice(combinations(vectors, 2), MOST_PAIRS):
        if entries := goal.prover(inner, op("=", app(first, index), app(second, index))):
            yield kernel.extensionality(index, entries)
