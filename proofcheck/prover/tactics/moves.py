"""The usual moves that give new facts: take logs, swap two sums, single out a term."""

from collections.abc import Iterator, Sequence

from proofcheck.certify.shapes import ZERO, arguments, head_of
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import (
    INT,
    REAL,
    Term,
    app,
    lam,
    op,
    operands,
    operator_of,
)
from proofcheck.program.translation.shapes import Binding, Relation, binding, relation
from proofcheck.prover.algebra.linearity import inner_sums
from proofcheck.prover.algebra.normal import normal, normalised
from proofcheck.prover.algebra.polynomials import Polynomial, expand
from proofcheck.prover.algebra.side import across, prove_side_condition, use
from proofcheck.prover.context import Context
from proofcheck.prover.logic import chain
from proofcheck.prover.subterms import (
    all_subterms,
    atoms,
    comparisons,
    exchange,
    has_conditional,
    index_terms,
    order,
    right_of,
)
from proofcheck.prover.tactics.ranges import as_power, cut_off, realigned, telescoped

MOST_RANGES = 8


def usual_moves(
    context: Context, goal: Term, stated: Term, facts: Sequence[Theorem]
) -> list[Theorem]:
    """The goal is the normal form of `stated`."""
    statements = [goal, *(fact.statement for fact in facts)]
    terms = all_subterms(statements)
    bounds = [bound for term in terms if (bound := binding(term))]
    ranged = [bound for bound in bounds if bound.kind in ("sum", "product")][:MOST_RANGES]
    moves = [
        *_logarithms(context, goal, facts),
        *realigned(context, ranged),
        *(_swapped(context, bound) for bound in ranged),
        *(_as_one_expectation(context, bound) for bound in ranged),
        *_extremes(context, bounds, terms),
        *single_terms(context, [goal]),
        *telescoped(context, stated),
        *(fact for bound in ranged for fact in cut_off(context, bound)),
        *(as_power(context, bound) for bound in ranged),
        *_logs_of_products(context, terms),
        *_unrolled(context, goal),
    ]
    return [normalised(context, move) for move in moves if move]


def _logarithms(context: Context, goal: Term, facts: Sequence[Theorem]) -> Iterator[Theorem | None]:
    """Logarithms of both sides where a side is an exponential, and the reverse."""
    stated = [compared for fact in facts if (compared := relation(fact.statement))]
    wanted = set(atoms(goal))
    for compared in (*comparisons(goal), *stated):
        if compared.left.type is not REAL or _compares_sign(compared):
            continue
        own = {atom for atom in atoms(compared.gap) if atom not in wanted or compared not in stated}
        names = {operator_of(atom) for atom in own}
        sides = _balanced(compared)
        is_logged = compared in stated and any(op("log", term) in wanted for term in sides)
        wants_logs = "exp" in names or is_logged or ("logs" in context.methods and own)
        if wants_logs and any(prove_side_condition(context, op(">", term, ZERO)) for term in sides):
            yield context.law("log_order", *sides)
        if "log" in names:
            yield context.law("exp_order", *sides)


def _balanced(compared: Relation) -> tuple[Term, Term]:
    """Its sides; or for `0 <= a - b`, b and a."""
    terms = expand(compared.gap).sorted()
    if ZERO not in (compared.left, compared.right) or len(terms) != 2:
        return compared.left, compared.right
    (low, below), (high, above) = sorted(terms, key=lambda pair: pair[1])
    return Polynomial.single(low, -below).term(), Polynomial.single(high, above).term()


def _compares_sign(compared: Relation) -> bool:
    """Whether it only says that one monomial is positive or negative."""
    return len(expand(compared.gap).terms) < 2


def _swapped(context: Context, outer: Binding) -> Theorem | None:
    """Σᵢ c(i)·Σⱼ f(i,j) is Σⱼ Σᵢ c(i)·f(i,j)."""
    body = app(outer.function, context.under(outer)[1])
    if outer.kind != "sum" or list(expand(body).terms.values()) != [1]:
        return None
    for nested, family, gathered in inner_sums(context, outer, body):
        if swap := use(context, "sum_swap", *outer.frame, *nested.frame, family):
            inside = across(context, outer, gathered)
            return inside and chain(inside, swap)
    return None


def _as_one_expectation(context: Context, total: Binding) -> Theorem | None:
    """Σᵢ c(i)·Pr(A = i) is E[c(A)], which the normal form sees only once the E is outside."""
    inner, index, _ = context.under(total)
    body = app(total.function, index)
    if total.kind != "sum" or not has_conditional(body):
        return None
    for atom in atoms(body):
        mean = binding(atom)
        if mean and mean.kind == "expect" and not any(index in part.free for part in mean.frame):
            outcome = inner.under(mean)[1]
            family = lam(outcome, lam(index, exchange(body, atom, app(mean.function, outcome))))
            return use(context, "expect_sum", *mean.frame, family, *total.frame)
    return None


def _extremes(
    context: Context, bounds: Sequence[Binding], terms: Sequence[Term]
) -> Iterator[Theorem | None]:
    """A maximum is at least each value in sight."""
    for bound in bounds:
        if bound.kind in ("max", "min"):
            for index in index_terms(terms)[:MOST_RANGES]:
                yield use(context, f"{bound.kind}_bounds", *bound.frame, bound.function, index)


def single_terms(context: Context, statements: Sequence[Term]) -> Iterator[Theorem | None]:
    """A sum of nonnegative terms is at least any of them that stands in the statements too."""
    present = list(dict.fromkeys(atom for statement in statements for atom in atoms(statement)))
    written = (index for atom in present if not binding(atom) for index in arguments(atom)[-1:])
    in_sight = [*index_terms(all_subterms(statements)), *written]
    indices = [index for index in dict.fromkeys(in_sight) if index.type is INT]
    sums = (bound for atom in present if (bound := binding(atom)) and bound.kind == "sum")
    for bound in sums:
        for index in indices[:MOST_RANGES]:
            value = right_of(normal(context, app(bound.function, index)))
            if value is not ZERO and set(atoms(value)) <= set(present):
                yield use(context, "term_below_sum", *bound.frame, bound.function, index)


def _logs_of_products(context: Context, terms: Sequence[Term]) -> Iterator[Theorem | None]:
    for bound in (binding(argument) for term in terms for argument in operands(term, "log")):
        if bound and bound.kind == "product":
            yield use(context, "log_of_product", *bound.frame, bound.function)


def counter(context: Context, term: Term) -> int | None:
    """The place of the argument on which the term recurses, if its definition may be unfolded."""
    definition = context.definition(term) if head_of(term) in context.unfolding else None
    if definition is None or not definition.recursive:
        return None
    base = definition.equations[0]
    whole = len(base.variables) == len(arguments(term))
    return base.variables.index(arguments(base.guards[0])[0]) if whole else None


def _unrolled(context: Context, goal: Term) -> Iterator[Theorem | None]:
    """A recursion's value is its first value plus the sum of its steps."""
    ranges = {bound.frame for bound in map(binding, atoms(goal)) if bound and bound.kind == "sum"}
    for atom in atoms(goal):
        if (place := counter(context, atom)) is not None and atom.type is REAL:
            _, t = context.fresh(INT)
            args = arguments(atom)
            sequence = lam(t, app(head_of(atom), *args[:place], t, *args[place + 1 :]))
            for ends in sorted(ranges, key=lambda ends: [order(end) for end in ends]):
                yield use(context, "telescope", *ends, sequence)
