"""Drafts by induction on the end of a range."""

from functools import reduce

from proofcheck.certify.shapes import ZERO, offset
from proofcheck.kernel.terms import (
    Var,
    app,
    op,
    substitute,
)
from proofcheck.program.forms import Variable
from proofcheck.program.reading.induction import natural_start
from proofcheck.program.translation.denotations import term_of
from proofcheck.program.translation.shapes import Binding, binding, relation
from proofcheck.prover.algebra.side import prove_side_condition
from proofcheck.prover.auto.calculus import Solve, by_simplifying, known_facts
from proofcheck.prover.auto.drafts import DraftGoal, Proof, by, under
from proofcheck.prover.subterms import atoms, exchange, subterms


def by_induction(task: DraftGoal, solve: Solve) -> Proof | None:
    """On an integer that ends a range: take off the last term, and use the shorter statement."""
    goal = relation(task.goal)
    bounds = [bound for part in subterms(task.goal) if (bound := binding(part))]
    ranged = [bound for bound in bounds if bound.kind in ("sum", "product")]
    ends = [atom for bound in ranged for atom in atoms(bound.high) if isinstance(atom, Var)]
    laws = list(dict.fromkeys(f"{bound.kind}_last" for bound in ranged))
    if goal is None:
        return None
    for n in dict.fromkeys(ends):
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
    is_from_start = prove_side_condition(task.context, op(">=", n, start))
    first = task.show(op("=" if is_from_start else "<=", n, start))
    at_start = task.knowing(first)
    base = at_start.first([by(*task.named)]) or by_simplifying(at_start, solve)
    if base is None:
        return None
    opening = [f"induction on {n.name} from {task.show(start)}", *under(f"case {first}:", base)]
    if task.works(proof := [*opening, *under("otherwise:", closing)]):
        return proof
    later = task.knowing(task.show(op(">=", n, offset(start, 1))))
    step = _step(later, n, ranged, solve)
    return step and task.first([[*opening, *under("otherwise:", [*step, *closing])]])


def _step(task: DraftGoal, n: Var, ranged: list[Binding], solve: Solve) -> Proof | None:
    """Lines that give the goal with the last term taken off each sum and product."""
    goal = relation(task.goal)
    assert goal is not None
    earlier, now = substitute(goal.gap, {n: offset(n, -1)}), goal.gap
    # The last term of one sum can hold another.
    for bound in (*ranged, *ranged):
        if n in bound.high.free and n not in bound.function.free:
            low, high = bound.frame
            shorter = app(bound.head, low, substitute(high, {n: offset(n, -1)}), bound.function)
            joined = op("+" if bound.kind == "sum" else "*", shorter, app(bound.function, high))
            now = exchange(now, bound.of(bound.function), joined)
    if goal.kind not in ("<", "<=") or now is goal.gap:
        return None
    # Either the gap does not shrink from n − 1 to n, or at least it does not fall below 0.
    growing = f"0 <= {task.show(task.tidy(op('-', now, earlier)))}"
    is_product = any(bound.kind == "product" for bound in ranged)
    if not is_product and (inner := solve(task.part(growing))):
        return under(f"have {growing}", inner)
    before, after = (task.show(op(goal.kind, ZERO, task.tidy(term))) for term in (earlier, now))
    facts = known_facts(task.restated(after))
    known = (fact for fact in facts if any(map(binding, subterms(fact))))
    signs = list(dict.fromkeys(map(task.show, known)))
    informed = reduce(DraftGoal.knowing, [*signs, before], task)
    inner = solve(informed.part(after))
    opening = [
        *(f"have {sign} {by(*task.named)[0]}" for sign in signs),
        f"have {before} by hypothesis",
    ]
    if inner is None and is_product and (inner := solve(task.part(growing))):
        return under(f"have {growing}", inner)
    return inner and [*opening, *under(f"have {after}", inner)]
