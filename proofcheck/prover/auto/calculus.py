"""Drafts for an inequality between numbers: derivatives, critical points and logarithms."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import islice

from proofcheck.certify.shapes import ONE, ZERO, arguments
from proofcheck.kernel.terms import REAL, Declined, Term, Var, num, op, operands, operator_of, var
from proofcheck.program.translation.shapes import Relation, binding, relation
from proofcheck.prover.algebra.discrete import is_piecewise
from proofcheck.prover.algebra.normal import normal
from proofcheck.prover.algebra.polynomials import Polynomial, expand, quotient
from proofcheck.prover.algebra.rewriting import rewriting
from proofcheck.prover.algebra.side import prove_side_condition, use
from proofcheck.prover.auto import samples
from proofcheck.prover.auto.drafts import DraftGoal, Proof, by, under
from proofcheck.prover.auto.samples import Point
from proofcheck.prover.subterms import (
    as_real,
    atoms,
    comparisons,
    exchange,
    index_terms,
    right_of,
    subterms,
)
from proofcheck.prover.tactics.cases import open_conditions
from proofcheck.prover.tactics.decompose import multiplied_through
from proofcheck.prover.tactics.derivative import derivative
from proofcheck.syntax.operators import NEGATIONS

Solve = Callable[[DraftGoal], Proof | None]
TANGENTS = {
    "exp": ["exp_tangent", "exp_below_tangent"],
    "log": ["log_tangent", "log_above_inverse"],
}
_U = var("~slope", REAL)
_ROUND = [num(Fraction(top, bottom)) for bottom in (1, 2, 3, 4) for top in (1, -1, 2, 3)]
_STOPS = (0.02, 0.2, 0.4, 0.6, 0.8, 0.98)


class Curve:
    """The gap between the goal's sides, as a function of one of its unknowns."""

    def __init__(self, task: DraftGoal, goal: Relation, x: Term, points: list[Point]) -> None:
        self.task, self.goal, self.x, self.points = task, goal, as_real(x), points
        self.gap = exchange(goal.gap, self.x, _U)
        self.slope = derivative(_U, self.gap)

    def critical_points(self) -> list[Term]:
        return [self.tidy(root) for root in _roots(self.tidy(self.slope))]

    def slopes(self) -> list[Term]:
        """The slope without the denominators that seem positive, and then as it is."""
        whole = self.tidy(self.slope)
        slope = expand(whole)
        for atom in atoms(slope.term()):
            here = exchange(atom, _U, self.x)
            positive = all(samples.value(here, point) > 0 for point in self.points)
            if operator_of(atom) == "inv" and _U in atom.free and positive:
                degree = max(dict(powers).get(atom, 0) for powers in slope.terms)
                slope, _ = multiplied_through(slope, atom, degree)
        both = list(dict.fromkeys([self.tidy(slope.term()), whole]))
        # Multiplying by an exponential in a denominator leaves one that no derivative removes.
        inverses = (atom for atom in atoms(whole) if operator_of(atom) == "inv")
        tangled = any(operator_of(part) == "exp" for term in inverses for part in subterms(term))
        return both[::-1] if tangled else both

    def tidy(self, term: Term) -> Term:
        """The normal form, given what is known of the unknown."""
        simplified = right_of(normal(self.task.context.plain(), exchange(term, _U, self.x)))
        return exchange(simplified, self.x, _U)

    def starts(self) -> Iterator[Term]:
        """Places from which the gap seems to be nonnegative and to grow towards every sample."""
        facts = self.task.context.ground
        stated = (compared for fact in facts for compared in comparisons(fact.statement))
        ends = [as_real(end) for compared in stated for end in (compared.left, compared.right)]
        others = map(as_real, samples.unknowns(self.goal.gap))
        for start in dict.fromkeys([ZERO, ONE, *self.critical_points(), *ends, *others, *_ROUND]):
            if self.x not in subterms(start) and all(self._grows(start, p) for p in self.points):
                yield start

    def _grows(self, start: Term, point: Point) -> bool:
        here, there = samples.value(start, point), samples.value(self.x, point)
        at_start = {**point, _U: here}
        if math.isnan(samples.value(self.slope, at_start) + samples.value(self.gap, at_start)):
            return False
        rising = self.slope if there >= here else op("neg", self.slope)
        between = ({**point, _U: here + stop * (there - here)} for stop in _STOPS)
        falls = any(samples.is_negative(rising, point) for point in between)
        return not falls and not samples.is_negative(self.gap, at_start)

    def splits(self, place: Term) -> bool:
        signs = {samples.value(self.x, p) > samples.value(place, p) for p in self.points}
        return len(signs) == 2


def curves(task: DraftGoal) -> list[Curve]:
    goal = relation(task.goal)
    if goal is None or goal.kind not in ("<", "<=") or goal.left.type is not REAL:
        return []
    points = samples.points(task.goal, known_facts(task))
    found = []
    if not points:
        return []
    for x in reversed(samples.unknowns(task.goal)):
        try:
            found.append(Curve(task, goal, x, points))
        except Declined:
            continue
    return found


def known_facts(task: DraftGoal) -> list[Term]:
    """The facts in sight, with what is evident of the goal's unknowns."""
    facts = [fact.statement for fact in task.context.ground]
    totals = [binding(atom) for fact in facts for atom in atoms(fact)]
    for bound in (total for total in totals if total and total.kind == "sum"):
        for index in index_terms(subterms(task.goal)):
            if one := use(task.context, "term_below_sum", *bound.frame, bound.function, index):
                facts.append(one.statement)
    for unknown in samples.unknowns(task.goal):
        if not isinstance(unknown, Var) and unknown.type is REAL:
            guesses = [(">", ZERO), (">=", ZERO), ("<=", ZERO), (">=", ONE), ("<=", ONE)]
            guesses += [(">=", num(-1))]
            bounds = (op(kind, unknown, end) for kind, end in guesses)
            facts += [bound for bound in bounds if prove_side_condition(task.context, bound)]
    return facts


def by_derivative(
    task: DraftGoal, curve: Curve, start: Term, slope: Term, solve: Solve
) -> Proof | None:
    """Show the sign of the derivative on each side of the start, and conclude."""
    variable = f" in {task.show(curve.x)}" if isinstance(curve.x, Var) else ""
    method = f"derivative{variable} from {task.show(start)}"
    scope, u = task.variable("real", "u", "v", "w")
    slope = exchange(slope, _U, u)
    x, a = task.show(curve.x), task.show(start)
    strict = curve.goal.kind == "<" and not prove_side_condition(
        task.context, op(">", exchange(curve.gap, _U, start), ZERO)
    )
    less = "<" if strict else "<="
    proof: Proof = []
    names, reasons, bare = [], [], task
    for low, high, away in ((a, x, ">"), (x, a, "<")):
        if prove_side_condition(task.context, op("<=" if away == ">" else ">=", curve.x, start)):
            continue
        sign = away if strict else f"{away}="
        between = f"{low} {less} {u.name} {less} {high}"
        claim = f"{between} -> {task.show(slope, scope)} {sign} 0 for real {u.name}"
        inner = solve(bare.part(claim))
        if inner is None:
            return None
        reasons.append(inner[0].removeprefix("by ") if len(inner) == 1 else None)
        names.append(task.unused("rising" if away == ">" else "falling"))
        proof += under(f"have {names[-1]}: {claim}", inner)
        task = task.knowing(claim, names[-1])
    if None not in reasons:
        cited = [
            name
            for reason in reasons
            if reason and reason != "algebra"
            for name in reason.split(", ")
        ]
        if not any(" " in name for name in cited) and bare.works(
            short := by(method, *dict.fromkeys(cited))
        ):
            return short
    extras: tuple[list[str], ...] = (
        [],
        bare.named,
        [name for names in TANGENTS.values() for name in names],
    )
    closing = task.first(by(method, *names, *more) for more in extras)
    return closing and proof + closing


def by_cases(task: DraftGoal, curve: Curve, place: Term, solve: Solve) -> Proof | None:
    proof: Proof = []
    for sign in ("<=", ">="):
        condition = f"{task.show(curve.x)} {sign} {task.show(place)}"
        inner = solve(task.knowing(condition).part(task.show(task.goal)))
        if inner is None:
            return None
        proof += under(f"case {condition}:", inner)
    return proof


def by_simplifying(task: DraftGoal, solve: Solve) -> Proof | None:
    """Write powers as exponentials, and put in what hypotheses say that names are."""
    plain, simple = task.tidy(task.goal), right_of(normal(rewriting(task.context), task.goal))
    is_tangled = is_piecewise(task.goal) and not is_piecewise(simple)
    if not is_tangled and simple is plain:
        return None
    claim = task.show(simple)
    restated = task.restated(claim)
    if task.tidy(restated.goal) is not task.tidy(simple) or restated.goal is task.goal:
        return None
    return task.through(claim, solve(restated), *task.named)


def by_conditions(task: DraftGoal, solve: Solve) -> Proof | None:
    """Split on what decides an `abs`, a `max` or a conditional, or on whether a base is 0."""
    for condition in islice(open_conditions(task.context, task.tidy(task.goal)), 1):
        proof: Proof = []
        for case in map(task.show, (condition, _negated(condition))):
            if (inner := solve(task.knowing(case).restated(task.show(task.goal)))) is None:
                return None
            proof += under(f"case {case}:", inner)
        return proof
    return None


def _negated(condition: Term) -> Term:
    name = operator_of(condition)
    return op(NEGATIONS[name], *arguments(condition)) if name in NEGATIONS else op("not", condition)


def by_logarithms(task: DraftGoal, solve: Solve) -> Proof | None:
    """Where a side is the exponential of something that is not linear, compare the logarithms."""
    goal = relation(task.goal)
    if goal is None or goal.kind not in ("<", "<="):
        return None
    sides = (goal.left, goal.right)
    factors = (atom for term in sides if len(expand(term).terms) == 1 for atom in atoms(term))
    exponents = [expand(exponent) for factor in factors for exponent in operands(factor, "exp")]
    if not any(
        sum(power for _, power in powers) > 1 for exponent in exponents for powers in exponent.terms
    ):
        return None
    if not all(prove_side_condition(task.context, op(">", term, ZERO)) for term in sides):
        return None
    logs = [(operands(term, "exp") or [task.tidy(op("log", term))])[0] for term in sides]
    claim = task.show(op(goal.kind, *logs))
    inner = solve(task.restated(claim))
    if inner is None or not task.knowing(claim).works(by("logs")):
        return None
    return [*under(f"have {claim}", inner), *by("logs")]


def _roots(slope: Term) -> Iterator[Term]:
    """Where a normal term vanishes, if it is linear in the one atom that holds the variable."""
    polynomial = expand(slope)
    common = polynomial.common_factor()
    terms = {quotient(powers, common): scale for powers, scale in polynomial.terms.items()}
    varying = {(atom, power) for powers in terms for atom, power in powers if _U in atom.free}
    if len(varying) != 1:
        return
    ((atom, power),) = varying
    rest = Polynomial({powers: c for powers, c in terms.items() if atom not in dict(powers)})
    factor = Polynomial(
        {
            quotient(powers, ((atom, power),)): c
            for powers, c in terms.items()
            if atom in dict(powers)
        }
    )
    if not rest.terms or power > 2:
        return
    level = op("*", (-rest).term(), op("inv", factor.term()))
    level = op("sqrt", level) if power == 2 else level
    if atom is _U:
        yield level
        return
    undone = {"exp": op("log", level), "log": op("exp", level), "inv": op("inv", level)}
    undone["sqrt"] = op("*", level, level)
    if operator_of(atom) in undone:
        difference = op("-", arguments(atom)[0], undone[operator_of(atom)])
        if expand(difference).value is None:
            yield from _roots(expand(difference).term())
