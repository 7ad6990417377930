"""Drafts that use the tangent of the logarithm at a well-chosen scale."""

from collections.abc import Iterator
from fractions import Fraction

import sympy

from proofcheck.certify.shapes import ONE, ZERO, arguments
from proofcheck.kernel.terms import Term, num, op, operator_of
from proofcheck.program.translation.shapes import relation
from proofcheck.prover.algebra.polynomials import Polynomial, expand
from proofcheck.prover.algebra.side import prove_side_condition
from proofcheck.prover.auto.calculus import Solve
from proofcheck.prover.auto.drafts import DraftGoal, Proof, by, under
from proofcheck.prover.subterms import atoms, total

SCALES = (2, 1, 4)
MOST_MEANS = 4


def by_linear_bound(task: DraftGoal, solve: Solve) -> Proof | None:
    """Between x and a·log x: log x is at most its tangent at 2a, whose slope is small enough."""
    for x, factor in dict.fromkeys(_against_logarithm(task)):
        for scale in SCALES:
            point = task.tidy(op("*", num(scale), factor))
            ratio = op("*", x, op("inv", point))
            line = op("-", op("+", op("log", point), ratio), ONE)
            claim = task.show(op("<=", *(op("*", factor, term) for term in (op("log", x), line))))
            proof = by(f"log_tangent(x = {task.show(ratio)})", *task.named)
            if not task.restated(claim).works(proof):
                break
            for more in ((), ("log_tangent",)):
                if task.knowing(claim).works(closing := by(*more, *task.named)):
                    return [*under(f"have {claim}", proof), *closing]
    return None


def _against_logarithm(task: DraftGoal) -> Iterator[tuple[Term, Term]]:
    """Each x and a such that the goal or a hypothesis weighs x against a·log x."""
    for statement in (task.goal, *(fact.statement for fact in task.context.ground)):
        compared = relation(statement)
        gap = expand(task.tidy(compared.gap) if compared else ZERO)
        for atom in atoms(gap.term()):
            x = arguments(atom)[0] if operator_of(atom) == "log" else ZERO
            if len(expand(x).terms) == 1 and expand(x).value is None:
                weight, slope = gap.divided(expand(atom)).term(), gap.divided(expand(x)).term()
                factor = task.tidy(op("*", op("neg", weight), op("inv", slope)))
                if slope is not ZERO and prove_side_condition(task.context, op(">", factor, ZERO)):
                    yield x, factor


def by_means(task: DraftGoal, solve: Solve) -> Proof | None:
    """AM–GM, as it tunes a rate: a product of powers of some terms is at most their sum."""
    goal = relation(task.goal)
    gap = expand(task.tidy(goal.gap)) if goal and goal.kind == "<=" else Polynomial({})
    above = [Polynomial.single(powers, c).term() for powers, c in gap.sorted() if c > 0]
    below = [Polynomial.single(powers, -c).term() for powers, c in gap.sorted() if c < 0]
    if len(below) != 1 or not 2 <= len(above) <= MOST_MEANS:
        return None
    terms = (*above, *below)
    if not all(prove_side_condition(task.context, op(">", term, ZERO)) for term in terms):
        return None
    ratios = [task.tidy(op("*", term, op("inv", below[0]))) for term in above]
    weights = _balancing([expand(task.tidy(op("log", ratio))) for ratio in ratios])
    if weights is None:
        return None
    points = (
        op("*", num(1 / weight), ratio) for weight, ratio in zip(weights, ratios, strict=True)
    )
    reasons = [f"log_tangent(x = {task.show(task.tidy(point))})" for point in points]
    claim = task.show(op("<=", ONE, total(ratios)))
    return task.through(claim, task.restated(claim).first([by(*reasons, *task.named)]), *task.named)


def _balancing(logarithms: list[Polynomial]) -> list[Fraction] | None:
    """Positive weights that add up to 1, under which the logarithms add up to a constant."""
    varying = dict.fromkeys(
        powers for log in logarithms for powers in log.terms if any(a.free for a, _ in powers)
    )
    rows = [[logarithm.terms.get(powers, 0) for logarithm in logarithms] for powers in varying]
    solutions = sympy.Matrix(rows).nullspace() if rows else []
    if len(solutions) != 1 or sum(solutions[0]) == 0:
        return None
    weights = [Fraction(str(weight)) for weight in solutions[0] / sum(solutions[0])]
    return weights if min(weights) > 0 else None
