"""Drafts that rest on convexity: tangents, chords, and Jensen's inequality."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, permutations

from proofcheck.certify.shapes import ONE, START, ZERO, W, arguments
from proofcheck.kernel.terms import (
    REAL,
    Declined,
    Term,
    Var,
    app,
    lam,
    op,
    operands,
    operator_of,
    substitute,
    var,
)
from proofcheck.program.scope import Scope
from proofcheck.program.translation.shapes import Binding, binding, relation
from proofcheck.prover.algebra.normal import normal
from proofcheck.prover.algebra.polynomials import expand
from proofcheck.prover.algebra.rewriting import rewriting
from proofcheck.prover.algebra.side import prove_side_condition
from proofcheck.prover.auto.calculus import Solve
from proofcheck.prover.auto.drafts import DraftGoal, Proof, by, under
from proofcheck.prover.subterms import exchange, right_of, subterms
from proofcheck.prover.tactics.decompose import unit_weights
from proofcheck.prover.tactics.derivative import derivative

_POINT = var("~point", REAL)
# For each function, its law, and the points at which its value is plain to see.
_CHORDS = {
    "exp": ("exp_convex", (ZERO,)),
    "log": ("log_concave", (ONE,)),
    "sqrt": ("sqrt_concave", (ZERO, ONE)),
}


@dataclass(frozen=True)
class _Total:
    """A sum of the goal, with the side from which it must be bounded."""

    bound: Binding
    index: Var
    sign: str


@dataclass(frozen=True)
class _Shape:
    """A summand, split as `weight` times `value`, where `value` is the curve at `point`."""

    weight: Term
    value: Term
    point: Term
    curve: Term


def by_tangent(task: DraftGoal, solve: Solve) -> Proof | None:
    """Jensen's argument: bound each term by the tangent at the mean, whose total is known."""
    goal = relation(task.goal)
    if goal is None or goal.kind != "<=":
        return None
    scope, index = task.variable("integer", "j", "s", "m")
    for powers, scale in expand(goal.gap).sorted():
        for atom, power in powers:
            if (bound := binding(atom)) and bound.kind == "sum" and power == 1:
                total = _Total(bound, index, ">=" if scale > 0 else "<=")
                for shape in _shapes(task, total):
                    if proof := _tangent(task, scope, total, shape, solve):
                        return proof
    return None


def by_square(task: DraftGoal, solve: Solve) -> Proof | None:
    """The square of a mean is at most the mean of the squares, since a variance is not negative."""
    for mean in _means(task):
        inside, whole = (
            task.show(term) for term in (app(mean.function, W), mean.of(mean.function))
        )
        given = _given(task, mean)
        opening = f"have 0 <= E[({inside} - {whole})^2{given}]"
        claim = f"{whole}^2 <= E[({inside})^2{given}]"
        proof = task.restated(claim).first([[opening, *by("known" if given else "algebra")]])
        if found := task.through(claim, proof, *task.named):
            return found
    return None


def by_tangent_at_mean(task: DraftGoal, solve: Solve) -> Proof | None:
    """As `by_tangent`, for E[f(X)] beside f(E[X])."""
    goal = relation(task.goal)
    if goal is None:
        return None
    for curved, mean in permutations(_means(task), 2):
        value, point = (app(total.function, W) for total in (curved, mean))
        curve, middle = exchange(value, point, _POINT), mean.of(mean.function)
        if curved.frame != mean.frame or W in curve.free:
            continue
        with suppress(Declined):
            level, slope = (
                substitute(term, {_POINT: middle}) for term in (curve, derivative(_POINT, curve))
            )
            line = op("+", level, op("*", task.tidy(slope), op("-", point, middle)))
            sign = ">=" if curved.of(curved.function) in subterms(goal.right) else "<="
            claim, name = f"{task.show(value)} {sign} {task.show(line)}", task.unused("tangent")
            proof = solve(task.part(claim))
            whole, given = task.show(curved.of(curved.function)), _given(task, mean)
            closing = [
                f"{whole} {sign} E[{task.show(line)}{given}] by {name}",
                f"    = {task.show(level)} {by('known' if given else 'algebra', *task.named)[0]}",
            ]
            if proof and task.knowing(claim, name).first([closing]):
                return [*under(f"have {name}: {claim}", proof), *closing]
    return None


def _means(task: DraftGoal) -> list[Binding]:
    totals = filter(None, map(binding, subterms(task.goal)))
    return [total for total in totals if total.kind == "expect"]


def _given(task: DraftGoal, mean: Binding) -> str:
    return "" if mean.outcome is START else f" | {task.show(mean.past)}"


def by_chord(task: DraftGoal, solve: Solve) -> Proof | None:
    """Where one argument of exp, log or sqrt is a mixture of two others, or of one and an end."""
    for name, (law, ends) in _CHORDS.items():
        inputs = [argument for part in subterms(task.goal) for argument in operands(part, name)]
        for middle in inputs:
            others = [point for point in (*inputs, *ends) if point is not middle]
            for x, y in combinations(dict.fromkeys(others), 2):
                rise, run = expand(op("-", middle, y)), expand(op("-", x, y))
                share = rise.divided(run) if run.terms else rise
                if share * run == rise and share.terms:
                    values = map(task.show, (x, y, share.term()))
                    reason = "{}(x = {}, y = {}, p = {})".format(law, *values)
                    if task.works(proof := by(reason, *task.named)):
                        return proof
    return None


def by_weights(task: DraftGoal, solve: Solve) -> Proof | None:
    """Jensen's inequality for a root or a square, where the mean may be 0 and has no tangent."""
    scope, index = task.variable("integer", "j", "s", "m")
    sums = [bound for bound in map(binding, subterms(task.goal)) if bound and bound.kind == "sum"]
    for bound in sums:
        for weight in unit_weights(task.context, bound, task.context.ground):
            value = _without_factor(app(bound.function, index), app(weight, index)) or ONE
            (x,) = operands(value, "sqrt") or (value,)
            law = "jensen_square" if x is value else "jensen_sqrt"
            low, high = map(task.show, bound.frame)
            p, x_text = (
                f"[{index.name}] = {task.show(term, scope)}" for term in (app(weight, index), x)
            )
            proof = by(f"{law}(a = {low}, b = {high}, p{p}, x{x_text})", *task.named)
            if task.works(proof):
                return proof
    return None


def _shapes(task: DraftGoal, total: _Total) -> Iterator[_Shape]:
    bound, index = total.bound, total.index
    summand = app(bound.function, index)
    families = unit_weights(task.context, bound, task.context.ground)
    weights = [app(family, index) for family in families]
    # A cited result may show that the first factor's total is 1, where no fact in force does.
    entries = (e for e in operands(summand, "*")[:1] if index in e.free and not operator_of(e))
    for weight in dict.fromkeys([*weights, ONE, *entries]):
        # Dividing by the weight only strikes it out: it may be zero.
        value = _without_factor(summand, weight) or ONE
        for part in subterms(value)[:-1]:
            if index not in part.free or part.type is not REAL:
                continue
            for point, inside in ((part, _POINT), (op("inv", part), op("inv", _POINT))):
                curve = exchange(value, part, inside)
                if index not in curve.free and _has_known_mean(task, total, op("*", weight, point)):
                    yield _Shape(weight, value, point, curve)


def _without_factor(product: Term, factor: Term) -> Term | None:
    if factor is ONE:
        return product
    name, args = operator_of(product), arguments(product)
    if product is factor:
        return ONE
    if name == "neg" and (rest := _without_factor(args[0], factor)):
        return op("neg", rest)
    if name != "*":
        return None
    for kept, other in (args, args[::-1]):
        if rest := _without_factor(other, factor):
            return kept if rest is ONE else op("*", kept, rest)
    return None


def _has_known_mean(task: DraftGoal, total: _Total, moment: Term) -> bool:
    """Whether its total stands in the goal or a fact, and accounts for the goal's other sums."""

    def sums(term: Term) -> set[Term]:
        return set(filter(binding, subterms(task.tidy(term))))

    own, mean = (sums(total.bound.of(f)) for f in (total.bound.function, lam(total.index, moment)))
    stated = set[Term]().union(*(sums(fact.statement) for fact in task.context.ground))
    others = sums(task.goal) - own
    return mean != own and mean <= stated | others and others <= mean | stated


def _tangent_laws(task: DraftGoal, scope: Scope, shape: _Shape, mean: Term) -> list[Proof]:
    """The library's tangent at the very point, which a normal form may have taken apart."""
    if shape.curve is op("log", _POINT):
        return [by(f"log_tangent(x = {task.show(op('*', shape.point, op('inv', mean)), scope)})")]
    if shape.curve is op("exp", _POINT):
        return [by(f"exp_tangent(x = {task.show(op('-', shape.point, mean), scope)})")]
    return []


def _tangent(
    task: DraftGoal, scope: Scope, total: _Total, shape: _Shape, solve: Solve
) -> Proof | None:
    bound, index, context = total.bound, total.index, rewriting(task.context)
    moment, mass = (
        right_of(normal(context, bound.of(lam(index, body))))
        for body in (op("*", shape.weight, shape.point), shape.weight)
    )
    mean = right_of(normal(context, op("*", moment, op("inv", mass))))
    try:
        slope = substitute(derivative(_POINT, shape.curve), {_POINT: mean})
    except Declined:
        return None
    divisors = (divisor for part in subterms(slope) for divisor in operands(part, "inv"))
    if not all(prove_side_condition(context, op("!=", divisor, ZERO)) for divisor in divisors):
        return None
    level = task.tidy(substitute(shape.curve, {_POINT: mean}))
    line = op("+", level, op("*", task.tidy(slope), op("-", shape.point, mean)))
    over = task.span(bound, index)
    claim = f"{task.show(shape.value, scope)} {total.sign} {task.show(line, scope)} for {over}"
    part = task.part(claim)
    proof = part.first(_tangent_laws(task, scope, shape, mean)) or solve(part)
    if proof is None:
        return None
    name = task.unused("tangent")
    bodies = (app(bound.function, index), op("*", shape.weight, line))
    left, right = (f"sum({task.show(body, scope)} for {over})" for body in bodies)
    link = f"{left} {total.sign} {right} {by(name, *task.named)[0]}"
    closing = task.knowing(claim, name).first([[link, *by(*task.named)][: 1 + bool(task.named)]])
    return closing and [*under(f"have {name}: {claim}", proof), *closing]
