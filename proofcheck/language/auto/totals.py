"""Drafts for statements about sums of any length: termwise, by induction, and by a tangent."""

from collections.abc import Iterator

from proofcheck.kernel import KernelError
from proofcheck.kernel.terms import INT, REAL, Term, Var, app, lam, op, operator_of, substitute, var
from proofcheck.language.auto.calculus import Solver
from proofcheck.language.auto.drafts import Proof, Task, by, under
from proofcheck.language.plans import natural_start
from proofcheck.language.scope import Scope
from proofcheck.prover.derivative import derivative
from proofcheck.prover.descent import shared_bodies, unit_weights
from proofcheck.prover.formulas import (
    ONE,
    ZERO,
    Binding,
    arguments,
    atoms,
    binding,
    exchange,
    is_arithmetic,
    offset,
    relation,
    right_of,
    subterms,
)
from proofcheck.prover.normal import normal
from proofcheck.prover.polynomials import expand
from proofcheck.prover.rewriting import rewriting
from proofcheck.prover.side import side


def _range(task: Task, bound: Binding, index: Var) -> str:
    return f"{index.name} in {task.show(bound.frame[0])}..{task.show(bound.frame[1])}"


def _tidy(task: Task, term: Term) -> Term:
    return right_of(normal(task.context.plain(), term))


def termwise(task: Task, solve: Solver) -> Proof | None:
    """Gather the goal under one sum, and prove what is then inside as a claim of its own."""
    goal = relation(task.goal)
    if goal is None or goal.kind != "<=":
        return None
    scope, index = task.variable(INT, "j", "s", "m")
    normal_goal = relation(_tidy(task, task.goal))
    assert normal_goal is not None
    for bound, body in shared_bodies(task.context, normal_goal, task.context.ground):
        if bound.kind != "sum":
            continue
        inside = expand(app(body, index)).term()
        claim = f"0 <= {task.show(inside, scope)} for {_range(task, bound, index)}"
        if (inner := solve(task.part(claim))) is not None:
            name = task.unused("termwise")
            total = f"0 <= sum({task.show(inside, scope)} for {_range(task, bound, index)}) by {name}"
            if task.knowing(claim, name).works([total]):
                return [*under(f"have {name}: {claim}", inner), total]
    return None


def by_induction(task: Task, solve: Solver) -> Proof | None:
    """On an integer that ends a range: take off the last term, and use the shorter statement."""
    goal = relation(task.goal)
    bounds = [bound for part in subterms(task.goal) if (bound := binding(part))]
    ranged = [bound for bound in bounds if bound.kind in ("sum", "product")]
    ends = [each for bound in ranged for each in atoms(bound.frame[1]) if isinstance(each, Var)]
    laws = list(dict.fromkeys(f"{bound.kind}_last" for bound in ranged))
    for n in dict.fromkeys(ends) if goal and task.depth == 0 else ():
        start = task.show(natural_start(task.scope, n, downward=False))
        base = solve(task.knowing(f"{n.name} <= {start}").part(task.show(task.goal)))
        if base is None:
            continue
        opening = [f"induction on {n.name} from {start}", *under(f"case {n.name} <= {start}:", base)]
        closing = by(*laws, "hypothesis", *task.named)
        if task.works([*opening, *under("otherwise:", closing)]):
            return [*opening, *under("otherwise:", closing)]
        later = task.knowing(f"{n.name} > {start}")
        for claim in _steps(later, n, ranged):
            if (inner := solve(later.part(claim))) is not None:
                proof = [*opening, *under("otherwise:", [*under(f"have {claim}", inner), *closing])]
                if task.works(proof):
                    return proof
    return None


def _steps(task: Task, n: Var, ranged: list[Binding]) -> Iterator[str]:
    """That the gap does not shrink from n − 1 to n; or, for one product, the step itself."""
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
        yield f"0 <= {task.show(expand(op('-', now, earlier)).term())}"


def by_tangent(task: Task, solve: Solver) -> Proof | None:
    """Jensen's argument: bound each term by the tangent at the mean, whose sum is known."""
    goal = relation(task.goal)
    if goal is None or goal.kind != "<=":
        return None
    scope, index = task.variable(INT, "j", "s", "m")
    for bound, sign in _signed_sums(goal.gap):
        summand = app(bound.function, index)
        for weight, point, shape in _shapes(task, scope, bound, summand, index):
            if proof := _tangent(task, scope, bound, sign, index, weight, point, shape, solve):
                return proof
    return None


def _signed_sums(gap: Term) -> Iterator[tuple[Binding, str]]:
    """Each sum, with the side from which it must be bounded."""
    for powers, scale in expand(gap).sorted():
        for atom, power in powers:
            if (bound := binding(atom)) and bound.kind == "sum" and power == 1:
                yield bound, ">=" if scale > 0 else "<="


def _shapes(
    task: Task, scope: Scope, bound: Binding, summand: Term, index: Var
) -> Iterator[tuple[Term, Term, Term]]:
    """Ways to read the summand as weight·F(point), with F not linear."""
    u = var("~point", REAL)
    weights = [app(each, index) for each in unit_weights(task.context, bound, task.context.ground)]
    varying = [each for each in subterms(summand) if index in each.free and each.type is REAL]
    seen = set()
    for weight in (*weights, ONE):
        # Dividing by the weight only strikes it out: it may be zero.
        rest = _without_factor(summand, weight)
        for part in varying if rest else ():
            assert rest is not None
            turned = op("inv", part)
            for point, inside in ((part, u), (turned, op("inv", u))):
                shape = exchange(rest, part, inside)
                curved = any(u in atom.free and atom is not u for atom in atoms(shape)) or any(
                    dict(powers).get(u, 0) > 1 for powers in expand(shape).terms
                )
                known = _has_known_mean(task, bound, index, op("*", weight, point))
                if index not in shape.free and curved and known and (weight, point) not in seen:
                    seen.add((weight, point))
                    yield weight, point, lam(u, shape)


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


def _has_known_mean(task: Task, bound: Binding, index: Var, moment: Term) -> bool:
    """Whether the sums that its total comes to all stand in the goal or a fact."""
    statements = [task.goal, *(fact.statement for fact in task.context.ground)]
    present = {part for each in statements for part in subterms(_tidy(task, each))}
    total = _tidy(task, bound.of(lam(index, moment)))
    return all(atom in present for atom in atoms(total) if binding(atom))


def _tangent(
    task: Task, scope: Scope, bound: Binding, sign: str, index: Var, weight: Term, point: Term, shape: Term, solve: Solver
) -> Proof | None:
    context = rewriting(task.context)
    totals = [right_of(normal(context, bound.of(lam(index, each)))) for each in (op("*", weight, point), weight)]
    mean = right_of(normal(context, op("*", totals[0], op("inv", totals[1]))))
    outer, u = Task(task.checker, scope, task.text, task.purse).variable(REAL, "u", "v")
    try:
        slope = substitute(derivative(u, app(shape, u)), {u: mean})
    except KernelError:
        return None
    line = lam(u, op("+", app(shape, mean), op("*", _tidy(task, slope), op("-", u, mean))))
    inner, variable, _ = task.context.under(bound)
    at = substitute(point, {index: variable})
    domain = next((f"{u.name} {kind} 0 -> " for kind in (">", ">=") if side(inner, op(kind, at, ZERO))), "")
    claim = f"{domain}{task.show(app(shape, u), outer)} {sign} {task.show(app(line, u), outer)} for real {u.name}"
    proof = solve(task.part(claim))
    if proof is None:
        return None
    name, over = task.unused("tangent"), _range(task, bound, index)
    bounded = app(line, point) if weight is ONE else op("*", weight, app(line, point))
    sums = [f"sum({task.show(each, scope)} for {over})" for each in (app(bound.function, index), bounded)]
    rest = [f"{sums[0]} {sign} {sums[1]} {by(name, *task.named)[0]}"]
    closing = task.knowing(claim, name).first([rest, [*rest, *by(*task.named)]])
    return closing and [*under(f"have {name}: {claim}", proof), *closing]
