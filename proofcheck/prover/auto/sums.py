"""Drafts for statements about sums of any length: termwise, by induction, and by a tangent."""

from collections.abc import Iterator
from dataclasses import dataclass

from proofcheck.certify.denotations import term_of
from proofcheck.certify.shapes import ONE, ZERO, Binding, arguments, binding, offset, relation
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
from proofcheck.program.reading.induction import natural_start
from proofcheck.program.scope import Scope
from proofcheck.program.symbols import Variable
from proofcheck.prover.algebra.normal import normal
from proofcheck.prover.algebra.polynomials import expand
from proofcheck.prover.algebra.rewriting import rewriting
from proofcheck.prover.algebra.side import side
from proofcheck.prover.auto.calculus import Solve
from proofcheck.prover.auto.drafts import DraftGoal, Proof, by, under
from proofcheck.prover.subterms import as_real, atoms, exchange, right_of, subterms
from proofcheck.prover.tactics.decompose import shared_bodies, unit_weights
from proofcheck.prover.tactics.derivative import derivative

_POINT = var("~point", REAL)


def _range(task: DraftGoal, bound: Binding, index: Var) -> str:
    return f"{index.name} in {task.show(bound.frame[0])}..{task.show(bound.frame[1])}"


def _tidy(task: DraftGoal, term: Term) -> Term:
    return right_of(normal(task.context.plain(), term))


def termwise(task: DraftGoal, solve: Solve) -> Proof | None:
    """Gather the goal under one sum, and prove what is then inside as a claim of its own."""
    goal = relation(task.goal)
    if goal is None or goal.kind != "<=":
        return None
    scope, index = task.variable("integer", "j", "s", "m")
    normal_goal = relation(_tidy(task, task.goal))
    assert normal_goal is not None
    for bound, body in shared_bodies(task.context, normal_goal, task.context.ground):
        # With a sum left inside, the claim would be no simpler than the goal.
        if bound.kind != "sum" or any(map(binding, subterms(body))):
            continue
        inside = expand(app(body, index)).term()
        core = _without_weights(task, bound, inside, index)
        claim = f"0 <= {task.show(core, scope)} for {_range(task, bound, index)}"
        if (inner := solve(task.part(claim))) is not None:
            name = task.unused("termwise")
            total = (
                f"0 <= sum({task.show(inside, scope)} for {_range(task, bound, index)}) by {name}"
            )
            if task.knowing(claim, name).first([[total]]):
                return [*under(f"have {name}: {claim}", inner), total]
    return None


def _without_weights(task: DraftGoal, bound: Binding, inside: Term, index: Var) -> Term:
    """The summand without those of its factors that are evidently not negative."""
    inner, variable, _ = task.context.under(bound)
    polynomial = expand(inside)
    for atom, power in polynomial.common_factor():
        if side(inner, op(">=", as_real(substitute(atom, {index: variable})), ZERO)):
            polynomial = polynomial.divided(expand(atom) ** power)
    return polynomial.term()


def by_induction(task: DraftGoal, solve: Solve) -> Proof | None:
    """On an integer that ends a range: take off the last term, and use the shorter statement."""
    goal = relation(task.goal)
    bounds = [bound for part in subterms(task.goal) if (bound := binding(part))]
    ranged = [bound for bound in bounds if bound.kind in ("sum", "product")]
    ends = [each for bound in ranged for each in atoms(bound.frame[1]) if isinstance(each, Var)]
    laws = list(dict.fromkeys(f"{bound.kind}_last" for bound in ranged))
    for n in dict.fromkeys(ends) if goal else ():
        if proof := _induction(task, n, ranged, by(*laws, "hypothesis", *task.named), solve):
            return proof
    return None


def _induction(
    task: DraftGoal, n: Var, ranged: list[Binding], closing: Proof, solve: Solve
) -> Proof | None:
    variable = task.scope.names.get(n.name)
    if not isinstance(variable, Variable):
        return None
    start = term_of(natural_start(task.scope, variable, downward=False))
    first = task.show(op("=" if side(task.context, op(">=", n, start)) else "<=", n, start))
    base = task.knowing(first).first([by(*task.named)])
    if base is None:
        return None
    opening = [f"induction on {n.name} from {task.show(start)}", *under(f"case {first}:", base)]
    if task.works(proof := [*opening, *under("otherwise:", closing)]):
        return proof
    later = task.knowing(task.show(op(">=", n, offset(start, 1))))
    for claim in _steps(later, n, ranged):
        if inner := solve(later.part(claim)):
            step = [*under(f"have {claim}", inner), *closing]
            return task.first([[*opening, *under("otherwise:", step)]])
    return None


def _steps(task: DraftGoal, n: Var, ranged: list[Binding]) -> Iterator[str]:
    """That the gap does not shrink from n − 1 to n."""
    goal = relation(task.goal)
    assert goal is not None
    earlier = substitute(goal.gap, {n: offset(n, -1)})
    now = goal.gap
    for bound in ranged:
        if n in bound.frame[1].free and n not in bound.function.free:
            low, high = bound.frame
            shorter = app(bound.head, low, substitute(high, {n: offset(n, -1)}), bound.function)
            joined = op("+" if bound.kind == "sum" else "*", shorter, app(bound.function, high))
            now = exchange(now, bound.of(bound.function), joined)
    if goal.kind in ("<", "<=") and now is not goal.gap:
        yield f"0 <= {task.show(_tidy(task, op('-', now, earlier)))}"


@dataclass(frozen=True)
class _Total:
    """A sum of the goal, with the side from which it must be bounded."""

    bound: Binding
    index: Var
    sign: str


@dataclass(frozen=True)
class _Shape:
    """A summand as `weight` times `value`, where `value` is the curve at `point`."""

    weight: Term
    value: Term
    point: Term
    curve: Term


def by_tangent(task: DraftGoal, solve: Solve) -> Proof | None:
    """Jensen's argument: bound each term by the tangent at the mean, whose sum is known."""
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


def _shapes(task: DraftGoal, total: _Total) -> Iterator[_Shape]:
    bound, index = total.bound, total.index
    summand = app(bound.function, index)
    weights = [app(each, index) for each in unit_weights(task.context, bound, task.context.ground)]
    for weight in (*weights, ONE):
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
    for kept, other in (args, args[::-1]) if name == "*" else ():
        if rest := _without_factor(other, factor):
            return kept if rest is ONE else op("*", kept, rest)
    return None


def _has_known_mean(task: DraftGoal, total: _Total, moment: Term) -> bool:
    """Whether its total stands in the goal or a fact, and accounts for the goal's other sums."""

    def sums(term: Term) -> set[Term]:
        return set(filter(binding, subterms(_tidy(task, term))))

    own, mean = (sums(total.bound.of(f)) for f in (total.bound.function, lam(total.index, moment)))
    stated = set[Term]().union(*(sums(fact.statement) for fact in task.context.ground))
    others = sums(task.goal) - own
    return mean != own and mean <= stated | others and others <= mean | stated


def _tangent(
    task: DraftGoal, scope: Scope, total: _Total, shape: _Shape, solve: Solve
) -> Proof | None:
    bound, index, context = total.bound, total.index, rewriting(task.context)
    moment, mass = (
        right_of(normal(context, bound.of(lam(index, each))))
        for each in (op("*", shape.weight, shape.point), shape.weight)
    )
    mean = right_of(normal(context, op("*", moment, op("inv", mass))))
    try:
        slope = substitute(derivative(_POINT, shape.curve), {_POINT: mean})
    except Declined:
        return None
    divisors = (each for part in subterms(slope) for each in operands(part, "inv"))
    if not all(side(context, op("!=", each, ZERO)) for each in divisors):
        return None
    level = _tidy(task, substitute(shape.curve, {_POINT: mean}))
    line = op("+", level, op("*", _tidy(task, slope), op("-", shape.point, mean)))
    over = _range(task, bound, index)
    claim = f"{task.show(shape.value, scope)} {total.sign} {task.show(line, scope)} for {over}"
    proof = solve(task.part(claim))
    if proof is None:
        return None
    name = task.unused("tangent")
    bodies = (app(bound.function, index), op("*", shape.weight, line))
    left, right = (f"sum({task.show(each, scope)} for {over})" for each in bodies)
    link = f"{left} {total.sign} {right} {by(name, *task.named)[0]}"
    closing = task.knowing(claim, name).first([[link, *by(*task.named)][: 1 + bool(task.named)]])
    return closing and [*under(f"have {name}: {claim}", proof), *closing]


def by_each(task: DraftGoal, solve: Solve) -> Proof | None:
    """A maximum is small if each of its values is."""
    goal = relation(task.goal)
    if goal is None or goal.kind not in ("<", "<="):
        return None
    scope, index = task.variable("integer", "j", "s", "m")
    for powers, scale in expand(goal.gap).sorted():
        for atom, _ in powers:
            if (bound := binding(atom)) and bound.kind == ("max" if scale < 0 else "min"):
                each = exchange(task.goal, atom, app(bound.function, index))
                claim = f"{task.show(each, scope)} for {_range(task, bound, index)}"
                return _through(task, claim, solve(task.restated(claim)))
    return None


def by_exponentiating(task: DraftGoal, solve: Solve) -> Proof | None:
    """For the logarithm of a sum: compare the sum with an exponential, or use log x ≤ x − 1."""
    goal = relation(task.goal)
    if goal is None or goal.kind != "<=":
        return None
    gap = expand(goal.gap)
    for atom in atoms(goal.gap):
        if operator_of(atom) == "log" and any(map(binding, subterms(atom))):
            factor, (inside,) = gap.divided(expand(atom)), arguments(atom)
            other = _tidy(
                task, op("*", (factor * expand(atom) - gap).term(), op("inv", factor.term()))
            )
            below = bool(side(task.context, op("<", factor.term(), ZERO)))
            claims = [(op("<=" if below else ">=", inside, op("exp", other)), "logs")]
            if below and not any(operator_of(each) == "log" for each in atoms(other)):
                claims.insert(0, (op("<=", inside, op("+", ONE, other)), "log_tangent"))
            for claim, reason in claims:
                text = task.show(claim)
                if proof := _through(task, text, solve(task.restated(text)), reason):
                    return proof
    return None


def by_cauchy_schwarz(task: DraftGoal, solve: Solve) -> Proof | None:
    """Read a summand as a product, perhaps with 1, and bound the sum by those of the squares."""
    scope, index = task.variable("integer", "j", "s", "m")
    for bound in filter(None, map(binding, atoms(task.goal))):
        summand = app(bound.function, index)
        for pair in filter(None, [(ONE, summand), operands(summand, "*")]):
            f, g = (f"[{index.name}] = {task.show(each, scope)}" for each in pair)
            low, high = map(task.show, bound.frame[:2])
            proof = by(f"cauchy_schwarz(a = {low}, b = {high}, f{f}, g{g})", *task.named)
            if bound.kind == "sum" and task.works(proof):
                return proof
    return None


def by_log_of_product(task: DraftGoal, solve: Solve) -> Proof | None:
    """Compare the logarithms of the sides, where one is a product of positive factors."""
    goal = relation(task.goal)
    if goal is None or goal.kind != "<=":
        return None
    scope, index = task.variable("integer", "j", "s", "m")
    logs, links = [], []
    for each in (goal.left, goal.right):
        bound = binding(each)
        if bound and bound.kind == "product":
            summand = task.show(op("log", app(bound.function, index)), scope)
            logs.append(f"sum({summand} for {_range(task, bound, index)})")
            links.append(f"log({task.show(each)}) = {logs[-1]} by log_of_product")
        else:
            logs.append(task.show((operands(each, "exp") or [op("log", each)])[0]))
    claim = " <= ".join(logs)
    proof = solve(task.restated(claim)) if links else None
    closing = proof and task.knowing(claim).first([[*links, *by("logs")]])
    return [*under(f"have {claim}", proof), *closing] if proof and closing else None


def _through(task: DraftGoal, claim: str, proof: Proof | None, *reasons: str) -> Proof | None:
    """The proof of a claim, and then the goal from it."""
    if proof is None or not task.knowing(claim).first([by(*reasons)]):
        return None
    return [*under(f"have {claim}", proof), *by(*reasons)]
