"""Facts about norms and functions of vectors, which the normal form of their sums hides."""

from collections.abc import Iterable, Iterator
from functools import partial, reduce
from itertools import combinations, islice, product

from proofcheck import kernel
from proofcheck.certify.foundation import VECTOR
from proofcheck.certify.shapes import ZERO, arguments, head_of
from proofcheck.kernel import Theorem
from proofcheck.kernel.arithmetic import literal_power
from proofcheck.kernel.terms import (
    INT,
    Lam,
    Term,
    Var,
    app,
    num,
    op,
    operands,
    operator_of,
)
from proofcheck.program.translation.shapes import Binding, binding, relation
from proofcheck.prover.algebra.normal import normalised
from proofcheck.prover.algebra.side import prove_side_condition, use
from proofcheck.prover.subterms import all_subterms, atoms, subterms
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


def sums_of_squares(goal: Goal) -> list[Binding]:
    """Those that stand in it or in a fact, if it is about an entry."""
    if not _indices(goal):
        return []
    totals = (bound for term in all_subterms(as_stated(goal)) if (bound := binding(term)))
    return [bound for bound in totals if bound.kind == "sum" and _adds_squares(bound.function)]


def _adds_squares(function: Term) -> bool:
    power = literal_power(function.body) if isinstance(function, Lam) else None
    return power is not None and power[1] == 2


def _indices(goal: Goal) -> list[Term]:
    entries = (atom for atom in atoms(goal.normal) if not binding(atom))
    last = (index for entry in entries for index in arguments(entry)[-1:])
    return [index for index in dict.fromkeys(last) if index.type is INT]


def entry_facts(goal: Goal) -> Iterator[Theorem]:
    """A sum of squares is at least each of them."""
    context = goal.context
    for bound, index in islice(product(sums_of_squares(goal), _indices(goal)), MOST_PAIRS):
        if fact := use(context, "term_below_sum", *bound.frame, bound.function, index):
            yield normalised(context, fact)


def _square(term: Term) -> Term:
    return op("^", term, num(2, INT))


def _factors(term: Term) -> list[Term]:
    parts = operands(term, "*")
    return [factor for part in parts for factor in _factors(part)] if parts else [term]


def compares_norms(goal: Goal) -> bool:
    """Whether each side is a product with a norm among its factors."""
    compared = relation(goal.stated)
    if compared is None or compared.kind == "!=":
        return False
    roots = ([e for e in _factors(side) if operands(e, "sqrt")] for side in arguments(goal.stated))
    return all(map(squared_norms, roots))


def by_squares(goal: Goal) -> Theorem | None:
    """Two sides that are not negative compare as their squares do, and those have no roots."""
    context, facts, squares = goal.context, [], []
    for side in arguments(goal.stated):
        squared = []
        for factor in _factors(side):
            if radicand := operands(factor, "sqrt"):
                facts.append(use(context, "sqrt_square", *radicand))
            facts.append(prove_side_condition(context, op(">=", factor, ZERO)))
            squared.append(radicand[0] if radicand else _square(factor))
        squares.append(reduce(partial(op, "*"), squared))
    if all(facts) and (found := goal.prover(context, op(operator_of(goal.stated), *squares))):
        return context.smt([found, *filter(None, facts)], goal.stated, "real")
    return None


def passed_vectors(statements: Iterable[Term]) -> list[Term]:
    """Those that a given function is applied to."""
    uses = (term for term in all_subterms(statements) if isinstance(head_of(term), Var))
    passed = (each for use in uses for each in arguments(use) if isinstance(each, Lam))
    return [each for each in dict.fromkeys(passed) if each.type is VECTOR]


def equal_vectors(goal: Goal) -> Iterator[Theorem]:
    """Equations between them, each shown entry by entry."""
    inner, index = goal.context.fresh(INT)
    vectors = passed_vectors([goal.normal, *(fact.statement for fact in goal.facts)])
    for first, second in islice(combinations(vectors, 2), MOST_PAIRS):
        if entries := goal.prover(inner, op("=", app(first, index), app(second, index))):
            yield kernel.extensionality(index, entries)
