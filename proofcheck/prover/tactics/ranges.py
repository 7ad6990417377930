"""Facts got by shifting, splitting or shortening the range of a sum or a product."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from proofcheck import kernel
from proofcheck.certify.shapes import ONE, ZERO, arguments, offset
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import (
    REAL,
    Term,
    Var,
    app,
    lam,
    op,
    operands,
    substitute,
)
from proofcheck.program.translation.shapes import Binding, binding, relation
from proofcheck.prover.algebra.discrete import discrete_facts
from proofcheck.prover.algebra.functions import is_indicator
from proofcheck.prover.algebra.normal import normal
from proofcheck.prover.algebra.polynomials import Polynomial, as_integer, expand
from proofcheck.prover.algebra.side import across, prove_side_condition, use
from proofcheck.prover.context import Context
from proofcheck.prover.subterms import (
    atoms,
    exchange,
    right_of,
    subterms,
)

MOST_PEELED = 3


def realigned(context: Context, bounds: Sequence[Binding]) -> Iterator[Theorem | None]:
    """For two totals of one function, up to a shift: the terms that one has and the other lacks."""
    for first, second in permutations(bounds, 2):
        if first.kind != second.kind:
            continue
        inner, index, _ = context.under(first)
        here = app(first.function, index)
        for shift in (0, 1):
            there = (
                app(second.function, offset(index, -shift))
                if shift
                else app(second.function, index)
            )
            if here.free != there.free or here is not right_of(normal(inner, there)):
                continue
            low, high = (offset(end, -shift) if shift else end for end in first.frame)
            if shift:
                yield use(context, f"{first.kind}_shift", *first.frame, second.function)
            yield from _peeled(context, second, low, high)


def _peeled(context: Context, bound: Binding, low: Term, high: Term) -> Iterator[Theorem | None]:
    """Take terms off the ends of either range until it is the part that the two share."""
    early = expand(op("-", bound.low, low)).value
    late = expand(op("-", high, bound.high)).value
    if early == 0 and late is None:
        yield use(context, f"{bound.kind}_split", low, high, bound.function, bound.high)
    if early is None or late is None or max(abs(early), abs(late)) > MOST_PEELED:
        return
    for (start, end), front, back in (((low, high), early, late), (bound.frame, -early, -late)):
        for _ in range(int(front)):
            yield context.law(f"{bound.kind}_first", start, end, bound.function)
            start = offset(start, 1)
        for _ in range(int(back)):
            yield context.law(f"{bound.kind}_last", start, end, bound.function)
            end = offset(end, -1)


def telescoped(context: Context, stated: Term) -> Iterator[Theorem | None]:
    """A sum that is written with the terms f(t) − f(t−1), or with the two the other way round."""
    for bound in filter(None, map(binding, subterms(stated))):
        inner, index, _ = context.under(bound)
        differences = (operands(part, "-") for part in subterms(app(bound.function, index)))
        if bound.kind != "sum":
            continue
        for pair in filter(None, differences):
            for later, earlier in (pair, pair[::-1]):
                if later.type is REAL and index in later.free & earlier.free:
                    before = substitute(later, {index: offset(index, -1)})
                    if right_of(normal(inner, before)) is right_of(normal(inner, earlier)):
                        yield use(context, "telescope", *bound.frame, lam(index, later))


def as_power(context: Context, bound: Binding) -> Theorem | None:
    variable = context.under(bound)[1]
    factor = app(bound.function, variable)
    if bound.kind != "product" or variable in factor.free:
        return None
    return use(context, "product_constant", *bound.frame, factor)


def cut_off(context: Context, bound: Binding) -> Iterator[Theorem | None]:
    """An indicator that bounds the index, as [t > m] does, only shortens the range."""
    inner, index, _ = context.under(bound)
    body = app(bound.function, index)
    if bound.kind != "sum":
        return
    for atom in filter(is_indicator, atoms(body)):
        if (found := _threshold(arguments(atom)[0], index)) is None:
            continue
        sign, place = found
        plain, rest = op("if", op(sign, index, place), ONE, ZERO), exchange(body, atom, ONE)
        same = prove_side_condition(inner, op("=", atom, plain))
        if same is None or expand(body) != expand(op("*", atom, rest)):
            continue
        termwise = kernel.polynomial(op("=", body, op("*", plain, rest)), [(rest, same)])
        yield across(context, bound, termwise)
        end = "up_to" if sign == "<=" else "from"
        if index in rest.free:
            yield use(context, f"sum_{end}", *bound.frame, lam(index, rest), place)
        else:
            yield context.law(f"count_{end}", *bound.frame, place)
        yield from discrete_facts(context, subterms(place))


def _threshold(condition: Term, index: Var) -> tuple[str, Term] | None:
    """The condition as `index <= place` or `index >= place`, for an integer `place`."""
    compared = relation(condition)
    gap = expand(compared.gap) if compared and compared.kind in ("<", "<=") else Polynomial({})
    slope = gap.terms.get(((index, 1),))
    if compared is None or slope is None:
        return None
    level = (expand(index) - gap * Polynomial.single((), 1 / slope)).term()
    if index in level.free:
        return None
    is_upper, is_strict = slope < 0, compared.kind == "<"
    down, up = op("floor", level), op("neg", op("floor", op("neg", level)))
    place = as_integer(level) or (down if is_upper != is_strict else up)
    return "<=" if is_upper else ">=", offset(place, -1 if is_upper else 1) if is_strict else place
