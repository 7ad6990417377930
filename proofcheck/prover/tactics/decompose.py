"""Ways to reduce a comparison to comparisons of its parts. Each takes the prover for those."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from proofcheck import kernel
from proofcheck.certify.foundation import EXPECT
from proofcheck.certify.shapes import ONE, ZERO, arguments, head_of, offset
from proofcheck.kernel import Theorem
from proofcheck.kernel.arithmetic import literal_power
from proofcheck.kernel.terms import INT, REAL, App, Term, app, lam, num, op, operator_of, substitute
from proofcheck.program.translation.shapes import (
    Binding,
    Relation,
    binding,
    constants,
    is_number,
    relation,
)
from proofcheck.prover.algebra.matching import Targets, instances
from proofcheck.prover.algebra.normal import normalised
from proofcheck.prover.algebra.polynomials import Polynomial, expand, without
from proofcheck.prover.algebra.side import across, by_definition, prove_side_condition, use
from proofcheck.prover.context import Context
from proofcheck.prover.logic import apply, close, with_arguments
from proofcheck.prover.subterms import (
    atoms,
    comparisons,
    index_terms,
    right_of,
    subterms,
    summands,
    total,
)
from proofcheck.prover.tactics.by_z3 import linear
from proofcheck.prover.tactics.gathering import GoalProver
from proofcheck.prover.tactics.lifting import without_expectations

MOST_PAIRS = 4
_RISING = ("exp", "log", "sqrt")


def by_parts(context: Context, goal: Relation, prover: GoalProver) -> Theorem | None:
    """Both sides have the same form, so compare them part by part."""
    left, right = goal.left, goal.right
    if not isinstance(left, App) or head_of(left) is not head_of(right) or goal.kind == "!=":
        return None
    if len(left.args) != len(arguments(right)):
        return None
    if (first := binding(left)) and (second := binding(right)):
        return _same_binder(context, goal, first, second, prover)
    pairs = list(zip(left.args, arguments(right), strict=True))
    differing = [pair for pair in pairs if pair[0] is not pair[1]]
    name = operator_of(left)
    if goal.kind == "=":
        return _equal_arguments(context, left, pairs, prover)
    statement = op(goal.kind, left, right)
    if name in ("+", "-") and len(differing) == 1:
        lesser, greater = differing[0]
        if name == "-" and differing[0] is pairs[1]:
            lesser, greater = greater, lesser
        part = prover(context, op(goal.kind, lesser, greater))
        return part and context.smt([part], statement)
    if name == "*" and left.type is REAL:
        return _factors(context, goal, pairs, prover)
    if name in _RISING or name == "inv":
        compared = pairs[0][::-1] if name == "inv" else pairs[0]
        if part := prover(context, op(goal.kind, *compared)):
            signs = [prove_side_condition(context, op(">", term, ZERO)) for term in pairs[0]]
            return linear(context, statement, [part, *filter(None, signs), *context.ground])
    return None


def by_magnitudes(context: Context, goal: Relation, prover: GoalProver) -> Theorem | None:
    """a² ≤ b² from |a| ≤ |b|, which is linear: so a projection is seen to shorten a distance."""
    opened = [
        (head_of(term) in context.unfolding and by_definition(context, term))
        or kernel.reflexive(term)
        for term in (goal.left, goal.right)
    ]
    powers = filter(None, (literal_power(right_of(equation)) for equation in opened))
    bases = [base for base, exponent in powers if exponent == 2 and base.type is REAL]
    law = context.law("square_order", *bases) if len(bases) == 2 and goal.kind == "<=" else None
    sizes = law and prover(context, arguments(law.statement)[0])
    if law is None or sizes is None:
        return None
    return context.entails([*opened, apply(law, sizes)], op("<=", goal.left, goal.right))


def paired_summands(context: Context, goal: Relation, prover: GoalProver) -> Iterator[Theorem]:
    """a + b against c + d, as it is written: a against c, and b against d."""
    pairs = list(zip(summands(goal.left), summands(goal.right), strict=False))
    if len(pairs) <= 1 or goal.kind != "<=":
        return
    for first, second in pairs:
        if first is not second and (found := prover(context, op("<=", first, second))):
            yield normalised(context, found)


def _equal_arguments(
    context: Context, left: Term, pairs: list[tuple[Term, Term]], prover: GoalProver
) -> Theorem | None:
    equations: list[Theorem | Term] = []
    for first, second in pairs:
        if first is second:
            equations.append(first)
        elif is_number(first) and (equation := prover(context, op("=", first, second))):
            equations.append(equation)
        else:
            return None
    return with_arguments(left, equations)


def _same_binder(
    context: Context, goal: Relation, first: Binding, second: Binding, prover: GoalProver
) -> Theorem | None:
    if first.frame != second.frame:
        return None
    inner, variable, _ = context.under(first)
    bodies = (app(first.function, variable), app(second.function, variable))
    termwise = prover(inner, op(goal.kind, *bodies))
    return termwise and across(context, first, termwise)


def _factors(
    context: Context, goal: Relation, pairs: list[tuple[Term, Term]], prover: GoalProver
) -> Theorem | None:
    """a·b against c·d: each pair of factors, where the signs allow."""
    (a, c), (b, d) = pairs
    needed = [(b, (a, c)), (c, (b, d))]
    facts = [context.law("product_order", a, b, c, d)]
    for factor, (low, high) in needed:
        if low is not high:
            sign = prove_side_condition(
                context, op(">" if goal.kind == "<" else ">=", factor, ZERO), unfold=True
            )
            part = sign and prover(context, op(goal.kind, low, high))
            if part is None:
                return None
            facts += [sign, part]
    return context.smt([fact for fact in facts if fact], op(goal.kind, goal.left, goal.right))


def paired_atoms(context: Context, goal: Relation, prover: GoalProver) -> Iterator[Theorem]:
    """Comparisons between two like atoms of a normal goal, such as two exponentials."""
    gap = expand(goal.gap)
    rising = {atom for powers, scale in gap.terms.items() for atom, _ in powers if scale > 0}
    opaque = [atom for atom in atoms(goal.gap) if _worth_pairing(atom)]
    alike = [pair for pair in combinations(opaque, 2) if head_of(pair[0]) is head_of(pair[1])]
    for first, second in alike[:MOST_PAIRS]:
        low, high = (second, first) if first in rising else (first, second)
        kind = "=" if goal.kind == "=" else "<="
        if found := by_parts(context, Relation(kind, low, high), prover):
            yield found


def _worth_pairing(atom: Term) -> bool:
    if bound := binding(atom):
        return bound.kind not in ("sum", "expect")
    return operator_of(atom) in (*_RISING, "inv")


def termwise(context: Context, goal: Relation, prover: GoalProver) -> Iterator[Theorem]:
    """Facts got by gathering the whole of a normal goal under one sum or expectation."""
    for bound, body, rest in _totals(context, goal):
        if bound.kind == "expect":
            fits = EXPECT not in constants(rest.term())
            share = rest
        else:
            share = rest.divided(_count(bound))
            fits = share * _count(bound) == rest
        if fits:
            yield from _inside(context, goal, bound, op("+", body, share.term()), prover)


def pathwise(context: Context, goal: Relation, prover: GoalProver) -> Iterator[Theorem]:
    """As `termwise`, for expectations that the normal form has moved inside sums."""
    for bound, gap in without_expectations(context, op(goal.kind, goal.left, goal.right)):
        yield from _inside(context, goal, bound, gap, prover)


def shared_out(
    context: Context, goal: Relation, facts: Sequence[Theorem], prover: GoalProver
) -> Iterator[Theorem]:
    """As `termwise`, with guesses at how to share out among the terms what stands outside."""
    for bound, body, rest in _totals(context, goal):
        if rest.terms:
            for share in _shares(context, bound, rest, facts):
                yield from _inside(context, goal, bound, op("+", body, share), prover)


def shared_bodies(
    context: Context, goal: Relation, facts: Sequence[Theorem]
) -> Iterator[tuple[Binding, Term]]:
    """Functions whose total over a range of the goal is, perhaps, the goal's gap."""
    for bound, body, rest in _totals(context, goal):
        variable = context.under(bound)[1]
        evenly = rest.divided(_count(bound)) if bound.kind == "sum" else rest
        shares = [evenly.term()]
        if evenly * _count(bound) != rest:
            shares = [
                share
                for share in _shares(context, bound, rest, facts)
                if share not in (ZERO, *shares)
            ]
        for share in shares:
            yield bound, lam(variable, op("+", body, share))


def _count(bound: Binding) -> Polynomial:
    return expand(offset(op("-", bound.high, bound.low), 1))


def _inside(
    context: Context, goal: Relation, bound: Binding, body: Term, prover: GoalProver
) -> Iterator[Theorem]:
    inner, _, _ = context.under(bound)
    for kind in {"=": ["="], "<=": ["<="], "<": ["<", "<="]}.get(goal.kind, []):
        found = prover(inner, op(kind, ZERO, body))
        if whole := found and across(context, bound, found):
            yield normalised(context, whole)


def _totals(context: Context, goal: Relation) -> Iterator[tuple[Binding, Term, Polynomial]]:
    gap = expand(goal.gap)
    found = (binding(atom) for atom in atoms(gap.term()))
    frames = {(bound.kind, bound.frame): bound for bound in found if bound}
    for bound in frames.values():
        if bound.kind == "expect" or (bound.kind == "sum" and _count(bound).terms):
            yield (bound, *_gathered(gap, bound, context.under(bound)[1]))


def _gathered(gap: Polynomial, bound: Binding, variable: Term) -> tuple[Term, Polynomial]:
    """The body of one total that stands for all those like `bound`, and what is left outside."""
    summands, rest = [], {}
    for powers, scale in gap.sorted():
        totals = ((atom, binding(atom)) for atom, power in reversed(powers) if power == 1)
        like = [(a, b) for a, b in totals if b and (b.kind, b.frame) == (bound.kind, bound.frame)]
        if like:
            atom, chosen = like[0]
            factor = Polynomial.single(without(powers, atom), scale)
            summands.append(op("*", factor.term(), app(chosen.function, variable)))
        else:
            rest[powers] = scale
    return total(summands), Polynomial(rest)


def _shares(
    context: Context, bound: Binding, rest: Polynomial, facts: Sequence[Theorem]
) -> Iterator[Term]:
    yield ZERO
    if bound.kind == "expect":
        return
    count = _count(bound)
    evenly = rest.divided(count)
    for weight in unit_weights(context, bound, facts):
        yield op("*", rest.term(), app(weight, context.under(bound)[1]))
    if evenly * count != rest:
        if evenly.terms:
            yield evenly.term()
        if prove_side_condition(context, op(">", count.term(), ZERO)):
            yield op("*", rest.term(), op("inv", count.term()))


def unit_weights(context: Context, bound: Binding, facts: Sequence[Theorem]) -> Iterator[Term]:
    """Functions that are known to sum to 1 over the range."""
    clauses = [rule.clause for rule in context.rules if arguments(rule.clause.conclusion)[1] is ONE]
    targets = Targets([bound.of(bound.function)])
    stated = [fact.statement for fact in facts] + [
        substitute(clause.conclusion, dict(zip(clause.variables, values, strict=True)))
        for clause in clauses
        for values in instances(clause, targets, guess=True)
    ]
    for statement in dict.fromkeys(stated):
        compared = relation(statement)
        weights = compared and compared.right is ONE and binding(compared.left)
        if weights and (weights.kind, weights.frame) == (bound.kind, bound.frame):
            yield weights.function


def shifted_extremes(context: Context, goal: Relation, prover: GoalProver) -> Iterator[Theorem]:
    """For a normal equation max f = max g + c, that it holds since f = g + c at each index."""
    gap = expand(goal.gap)
    match [bound for atom in atoms(goal.gap) if (bound := extreme(atom))]:
        case [first, second] if (first.kind, first.frame) == (second.kind, second.frame):
            difference = expand(op("-", first.of(first.function), second.of(second.function)))
        case _:
            return
    scale = gap.terms.get(((first.of(first.function), 1),))
    if scale is None:
        return
    shift = (difference - gap * Polynomial.single((), 1 / scale)).term()
    if any(map(extreme, atoms(shift))):
        return
    inner, index, introduced = context.under(first)
    shifted = op("+", app(second.function, index), shift)
    if found := prover(inner, op("=", app(first.function, index), shifted)):
        values = (*first.frame, first.function, second.function, shift)
        law = use(context, f"{first.kind}_shifted", *values, given=[close(found, introduced)])
        if law:
            yield normalised(context, law)


def extreme(atom: Term) -> Binding | None:
    bound = binding(atom)
    return bound if bound and bound.kind in ("max", "min") else None


def without_extreme(context: Context, goal: Relation, prover: GoalProver) -> Iterator[Theorem]:
    """Facts that settle a normal goal, got by putting a value in place of a maximum or minimum.

    Where the maximum must be small, every value is; where it must be large, one value is enough.
    """
    gap = expand(goal.gap)
    extremes = [
        (bound, (scale < 0) == (bound.kind == "max"), atom)
        for powers, scale in gap.sorted()
        for atom, _ in powers
        if (bound := extreme(atom))
    ]
    if not extremes:
        return
    bound, every, atom = max(extremes, key=lambda pair: pair[1])
    slope = gap.divided(expand(atom))
    others = gap - slope * expand(atom)

    def claim(value: Term) -> Term:
        return op(goal.kind, ZERO, op("+", others.term(), op("*", slope.term(), value)))

    if every:
        inner, index, introduced = context.under(bound)
        found = prover(inner, claim(app(bound.function, index)))
        attained = use(context, f"{bound.kind}_attained", *bound.frame, bound.function)
        if found and attained:
            place = next(comparisons(attained.statement)).right
            instance = apply(close(found, introduced), place)
            yield normalised(context, context.entails([attained, instance], claim(atom)))
        return
    for place in (*index_terms(subterms(goal.gap))[::-1], *bound.frame):
        below = use(context, f"{bound.kind}_bounds", *bound.frame, bound.function, place)
        if below and (found := prover(context, claim(app(bound.function, place)))):
            yield normalised(context, below)
            yield normalised(context, found)


def without_denominator(
    context: Context, goal: Relation, prover: GoalProver, any_kind: bool
) -> Iterator[Theorem]:
    """Facts that settle a normal goal, got by multiplying through by one of its denominators."""
    gap = expand(goal.gap)
    inverses = [atom for atom in atoms(gap.term()) if operator_of(atom) == "inv"]
    inverses = [atom for atom in inverses if any_kind or len(expand(arguments(atom)[0]).terms) > 1]
    if not inverses:
        return
    inverse = max(inverses, key=lambda inverse: inverse.size)
    (denominator,) = arguments(inverse)
    positive = prove_side_condition(context, op(">", denominator, ZERO))
    nonzero = positive or prove_side_condition(context, op("!=", denominator, ZERO))
    if nonzero is None:
        nonzero = positive = prover(context, op(">", denominator, ZERO))
    if nonzero is None:
        return
    given = [context.entails([nonzero], op("!=", denominator, ZERO))]
    cancels = use(context, "inverse_cancels", denominator, given=given)
    degree = max(dict(powers).get(inverse, 0) for powers in gap.terms)
    degree += degree % 2 if positive is None and goal.kind in ("<", "<=") else 0
    cleared, correction = multiplied_through(gap, inverse, degree)
    if cancels and (found := prover(context, op(goal.kind, ZERO, cleared.term()))):
        multiple = op("*", op("^", denominator, num(degree, INT)), gap.term())
        yield kernel.polynomial(op("=", multiple, cleared.term()), [(correction.term(), cancels)])
        yield from (found, nonzero)


def multiplied_through(
    gap: Polynomial, inverse: Term, degree: int
) -> tuple[Polynomial, Polynomial]:
    """gap·d^degree without the atom 1/d, and the multiple of d·(1/d) − 1 that was dropped."""
    base = expand(arguments(inverse)[0])
    unit = base * expand(inverse)
    cleared = correction = Polynomial({})
    for powers, scale in gap.terms.items():
        count = dict(powers).get(inverse, 0)
        others = without(powers, inverse)
        part = Polynomial.single(others, scale) * base ** (degree - count)
        cleared += part
        for power in range(count):
            correction += part * unit**power
    return cleared, correction
