"""Drafts for sums of any length: termwise, by logarithms, and by comparing sums."""

from dataclasses import replace
from itertools import permutations

from proofcheck.certify.shapes import ONE, ZERO, arguments
from proofcheck.kernel.terms import (
    Term,
    Var,
    app,
    lam,
    op,
    operands,
    operator_of,
    substitute,
)
from proofcheck.program.translation.shapes import Binding, binding, relation
from proofcheck.prover.algebra.polynomials import expand
from proofcheck.prover.algebra.side import prove_side_condition
from proofcheck.prover.auto.calculus import Solve
from proofcheck.prover.auto.drafts import DraftGoal, Proof, by, under
from proofcheck.prover.subterms import as_real, atoms, exchange, subterms
from proofcheck.prover.tactics.decompose import shared_bodies
from proofcheck.prover.tactics.prove import LIGHT

MOST_COMPARED = 3


def termwise(task: DraftGoal, solve: Solve) -> Proof | None:
    """Gather the goal under one sum, and prove what is then inside as a claim of its own."""
    goal = relation(task.goal)
    if goal is None or goal.kind != "<=":
        return None
    scope, index = task.variable("integer", "j", "s", "m")
    normal_goal = relation(task.tidy(task.goal))
    assert normal_goal is not None
    for bound, body in shared_bodies(task.context, normal_goal, task.context.ground):
        # With a sum left inside, the claim would be no simpler than the goal.
        if bound.kind != "sum" or any(map(binding, subterms(body))):
            continue
        inside = expand(app(body, index)).term()
        core = _without_weights(task, bound, inside, index)
        claim = f"0 <= {task.show(core, scope)} for {task.span(bound, index)}"
        if (inner := solve(task.part(claim))) is not None:
            name = task.unused("termwise")
            total = f"0 <= sum({task.show(inside, scope)} for {task.span(bound, index)}) by {name}"
            if task.knowing(claim, name).first([[total]]):
                return [*under(f"have {name}: {claim}", inner), total]
    return None


def _without_weights(task: DraftGoal, bound: Binding, inside: Term, index: Var) -> Term:
    """The summand without those of its factors that are evidently not negative."""
    inner, variable, _ = task.context.under(bound)
    polynomial = expand(inside)
    for atom, power in polynomial.common_factor():
        factor = as_real(substitute(atom, {index: variable}))
        if prove_side_condition(inner, op(">=", factor, ZERO)):
            polynomial = polynomial.divided(expand(atom) ** power)
    return polynomial.term()


def by_each(task: DraftGoal, solve: Solve) -> Proof | None:
    """A maximum is small if each of its values is."""
    goal = relation(task.goal)
    if goal is None or goal.kind not in ("<", "<="):
        return None
    scope, index = task.variable("integer", "j", "s", "m")
    for powers, scale in expand(goal.gap).sorted():
        for atom, _ in powers:
            if (bound := binding(atom)) and bound.kind == ("max" if scale < 0 else "min"):
                at_index = exchange(task.goal, atom, app(bound.function, index))
                claim = f"{task.show(at_index, scope)} for {task.span(bound, index)}"
                return task.through(claim, solve(task.restated(claim)))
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
            other = task.tidy(
                op("*", (factor * expand(atom) - gap).term(), op("inv", factor.term()))
            )
            below = bool(prove_side_condition(task.context, op("<", factor.term(), ZERO)))
            claims = [(op("<=" if below else ">=", inside, op("exp", other)), "logs")]
            if below and not any(operator_of(atom) == "log" for atom in atoms(other)):
                claims.insert(0, (op("<=", inside, op("+", ONE, other)), "log_tangent"))
            for claim, reason in claims:
                text = task.show(claim)
                if proof := task.through(text, solve(task.restated(text)), reason):
                    return proof
    return None


def by_cauchy_schwarz(task: DraftGoal, solve: Solve) -> Proof | None:
    """Read a summand as a product, perhaps with 1, and bound the sum by those of the squares."""
    scope, index = task.variable("integer", "j", "s", "m")
    for bound in filter(None, map(binding, atoms(task.goal))):
        if bound.kind != "sum":
            continue
        summand = app(bound.function, index)
        for pair in filter(None, [(ONE, summand), operands(summand, "*")]):
            f, g = (f"[{index.name}] = {task.show(term, scope)}" for term in pair)
            low, high = map(task.show, bound.frame)
            proof = by(f"cauchy_schwarz(a = {low}, b = {high}, f{f}, g{g})", *task.named)
            if task.works(proof):
                return proof
    return None


def by_summing_logs(task: DraftGoal, solve: Solve) -> Proof | None:
    """Where the logarithm of a product stands in the goal, put the sum of the logarithms."""
    goal, inner = task.goal, task.variable("integer", "j", "s", "m")[1]
    for part in subterms(goal):
        bound = binding(arguments(part)[0]) if operator_of(part) == "log" else None
        if bound and bound.kind == "product":
            logs = lam(inner, op("log", app(bound.function, inner)))
            goal = exchange(goal, part, app(task.context.constant("sum_of"), *bound.frame, logs))
    claim = task.show(goal)
    return None if goal is task.goal else task.through(claim, solve(task.restated(claim)))


def by_log_of_product(task: DraftGoal, solve: Solve) -> Proof | None:
    """Compare the logarithms of the sides, where one is a product of positive factors."""
    goal = relation(task.goal)
    if goal is None or goal.kind != "<=":
        return None
    scope, index = task.variable("integer", "j", "s", "m")
    logs, links = [], []
    for term in (goal.left, goal.right):
        bound = binding(term)
        if bound and bound.kind == "product":
            if not prove_side_condition(task.context, op(">", term, ZERO)):
                return None
            summand = task.show(op("log", app(bound.function, index)), scope)
            logs.append(f"sum({summand} for {task.span(bound, index)})")
            links.append(f"log({task.show(term)}) = {logs[-1]} by log_of_product")
        else:
            logs.append(task.show((operands(term, "exp") or [op("log", term)])[0]))
    claim = " <= ".join(logs)
    proof = solve(task.restated(claim)) if links else None
    closing = proof and task.knowing(claim).first([[*links, *by("logs")]])
    return [*under(f"have {claim}", proof), *closing] if proof and closing else None


def by_comparing_sums(task: DraftGoal, solve: Solve) -> Proof | None:
    """Say how the goal's sums compare with each other, and then treat them as numbers."""
    sums = [
        part for part in subterms(task.goal) if (bound := binding(part)) and bound.kind == "sum"
    ]
    guesses = [op("<=", *pair) for pair in permutations(sums[:MOST_COMPARED], 2)]
    guesses += (op("<=", ZERO, total) for total in sums[:MOST_COMPARED])
    reasons, opening = by(*task.named), list[str]()
    for claim in map(task.show, guesses):
        if task.restated(claim).works(reasons, LIGHT[:2]):
            opening += under(f"have {claim}", reasons)
            task = task.knowing(claim)
    proof = solve(replace(task, depth=1)) if opening else None
    return proof and [*opening, *proof]
