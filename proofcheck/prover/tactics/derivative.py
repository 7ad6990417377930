"""`by derivative`: the gap between the sides has the right sign at one point, and grows from it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from proofcheck import kernel
from proofcheck.certify.shapes import ONE, ZERO, arguments
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import (
    REAL,
    Const,
    Declined,
    Term,
    Var,
    app,
    op,
    operands,
    operator_of,
    substitute,
)
from proofcheck.program.translation.shapes import is_number, relation
from proofcheck.prover.algebra.discrete import is_piecewise
from proofcheck.prover.algebra.normal import normal
from proofcheck.prover.algebra.side import prove_side_condition
from proofcheck.prover.context import Context
from proofcheck.prover.logic import apply, close, restate_back
from proofcheck.prover.subterms import (
    as_real,
    atoms,
    comparisons,
    exchange,
    order,
    right_of,
    subterms,
)

GoalProver = Callable[[Context, Term], Theorem | None]


@dataclass(frozen=True)
class Differentiation:
    """What the author said after `derivative`: the variable and the start, or neither."""

    variable: Var | None = None
    start: Term | None = None


class Stuck(Exception):
    """Why the method failed. Its `parts` are words and terms, which together say so."""

    def __init__(self, progress: int, *parts: str | Term) -> None:
        super().__init__()
        self.progress, self.parts = progress, parts


def by_derivative(
    context: Context,
    goal: Term,
    plan: Sequence[Differentiation],
    prover: GoalProver,
    unfolding: tuple[Const, ...] = (),
) -> Theorem:
    """Each further entry of `plan` differentiates again, to find the sign of the derivative."""
    if parts := operands(goal, "and"):
        return context.entails(
            [by_derivative(context, part, plan, prover, unfolding) for part in parts], goal
        )
    compared = relation(goal)
    if compared is None or compared.kind == "!=" or compared.left.type is not REAL:
        raise Stuck(0, "a derivative proves only an equation or inequality between reals")
    if compared.kind == "=":
        both = op("and", op("<=", compared.left, compared.right), op(">=", *arguments(goal)))
        return context.entails([by_derivative(context, both, plan, prover, unfolding)], goal)
    # Definitions are unfolded first, since the kernel differentiates only what it can see.
    gap = (
        normal(replace(context, unfolding=unfolding), compared.gap)
        if unfolding or is_piecewise(goal)
        else kernel.reflexive(compared.gap)
    )
    stuck = Stuck(0, "there is no real variable to differentiate in")
    reals = _variables(right_of(gap) if is_piecewise(goal) else goal)
    variables = [plan[0].variable] if plan[0].variable else reals
    for x in variables:
        starts = [plan[0].start] if plan[0].start else _starts(context, x)
        for start in starts:
            argument = _Argument(right_of(gap), x, start, compared.kind, plan[1:], prover)
            try:
                return context.entails([gap, argument.whole(context)], goal)
            except Stuck as error:
                stuck = error if error.progress > stuck.progress else stuck
    raise stuck


def derivative(x: Var, term: Term) -> Term:
    """The derivative that the kernel's rule would ask about."""
    evidence = kernel.mean_value(x, term, ZERO, ONE).evidence
    assert evidence is not None
    return evidence.goal


def _variables(goal: Term) -> list[Term]:
    """What can be varied: real variables, and then integers and other unknowns, as reals."""
    found, pending = [], list(atoms(goal))
    while pending:
        atom = pending.pop(0)
        if operator_of(atom) in ("inv", "exp", "log", "sqrt"):
            pending += atoms(arguments(atom)[0])
        elif is_number(atom):
            found.append(as_real(atom))
    return sorted(dict.fromkeys(found), key=order)


def _starts(context: Context, x: Term) -> Iterator[Term]:
    """0, 1, and the bounds that the hypotheses put on the variable."""
    stated = [compared for fact in context.ground for compared in comparisons(fact.statement)]
    pairs = [(fact.left, fact.right) for fact in stated if x in (fact.left, fact.right)]
    yield from dict.fromkeys(
        [ZERO, ONE, *(end for ends in pairs for end in ends if x not in subterms(end))]
    )


@dataclass(frozen=True)
class _Argument:
    """The proof by derivative that `gap` has its sign, as `x` moves from `start`."""

    gap: Term
    x: Term
    start: Term
    kind: str
    again: Sequence[Differentiation]
    prover: GoalProver

    def whole(self, context: Context) -> Theorem:
        goal = op(self.kind, ZERO, self.gap)
        initial = exchange(self.gap, self.x, self.start)
        at_start = self.prover(context, op(self.kind, ZERO, initial))
        strict = at_start is None and self.kind == "<"
        if strict and prove_side_condition(context, op("!=", self.x, self.start)):
            at_start = self.prover(context, op("<=", ZERO, initial))
        if at_start is None:
            raise Stuck(1, "it is not shown to hold at ", self.x, " = ", self.start)
        facts = [at_start]
        before, after = op("<=", self.x, self.start), op("<=", self.start, self.x)
        evident = [case for case in (after, before) if prove_side_condition(context, case)]
        sides = evident[:1] or [after, before]
        for where in sides:
            moved = self._monotone(context.assuming(where), where is after, strict)
            facts.append(kernel.discharge(where, moved))
        return context.entails([*facts, *context.ground], goal)

    def _monotone(self, context: Context, rightwards: bool, strict: bool) -> Theorem:
        inner, u = context.fresh(REAL)
        function = exchange(self.gap, self.x, u)
        low, high = (self.start, self.x) if rightwards else (self.x, self.start)
        try:
            rule = kernel.mean_value(
                u, function if rightwards else op("neg", function), low, high, strict
            )
        except Declined as error:
            raise Stuck(2, "there is no derivative in ", self.x, f": {error}") from None
        guards = (op("<=", low, u), op("<=", u, high))
        premise = app(arguments(arguments(rule.statement)[0])[0], u)
        needed = arguments(arguments(premise)[1])[1]
        found = self._conditions(inner.assuming(*guards), needed, u, rightwards)
        return apply(rule, close(found, [u, *guards]))

    def _conditions(self, context: Context, needed: Term, u: Var, rightwards: bool) -> Theorem:
        if parts := operands(needed, "and"):
            smooth = self.prover(context, parts[0])
            if smooth is None:
                need = ("a derivative needs ", substitute(parts[0], {u: self.x}))
                raise Stuck(3, *need, " all the way from ", self.start, " to ", self.x)
            rest = self._conditions(context.knowing([smooth]), parts[1], u, rightwards)
            return context.entails([smooth, rest], needed)
        if parts := operands(needed, "->"):
            found = self._conditions(context.assuming(parts[0]), parts[1], u, rightwards)
            return kernel.discharge(parts[0], found)
        simplified = normal(context, needed)
        slope = right_of(simplified)
        if self.again:
            first, *later = self.again
            start = first.start or self.start
            return restate_back(
                simplified,
                by_derivative(context, slope, [Differentiation(u, start), *later], self.prover),
            )
        if direct := self.prover(context, needed):
            return direct
        need = (
            "the sign of the derivative is not shown: it needs ",
            substitute(slope, {u: self.x}),
        )
        raise Stuck(4, *need, " between ", self.start, " and ", self.x)
