"""Formulas for the usual minimisers, by which they are run and counterexamples are confirmed.

A function that is linear or quadratic in each entry is solved on an interval, a box, a ball, a
simplex or the whole space. On a simplex it may have square roots or an entropy for its squares.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from proofcheck.program import forms as fm
from proofcheck.program.forms import ONE, ZERO, Binder, Variable, apply
from proofcheck.program.memoizing import memoize
from proofcheck.program.separable import NotSeparable, Separator, Shape, Terms, negated
from proofcheck.program.transforms import conjuncts, substituted, unfolded
from proofcheck.syntax.operators import BIG_OPERATORS, Reduction

# Enough for floats with up to a million entries.
NEWTON_STEPS = 9
_TWO = fm.numeral(2)


@dataclass(frozen=True)
class Root:
    """The value of `variable`, which is at least 1, at which the decreasing `excess` is 0.

    Starting from 1, each `step` of Newton's method comes nearer to it.
    """

    variable: Variable
    excess: fm.Form
    step: fm.Form


@dataclass(frozen=True)
class Solution:
    """Where it `applies`, there is a best point just if `exists`, and then `value` is right.

    Unless it `is_unique`, the value is only one of those that may be meant. An entry of a vector
    has none unless its index `is_entry`. The value may mention the `root`'s variable.
    """

    value: fm.Form
    applies: fm.Form = fm.TRUE
    exists: fm.Form = fm.TRUE
    is_unique: fm.Form = fm.TRUE
    is_entry: fm.Form = fm.TRUE
    root: Root | None = None

    @property
    def or_no_value(self) -> fm.Form:
        """For runs, which only suggest, and so need not tell the unknown from the undefined.

        Of several best points they take any one.
        """
        conditions = [
            each for each in (self.is_entry, self.applies, self.exists) if each != fm.TRUE
        ]
        lacking = apply("/", ZERO, ZERO)
        return fm.If(fm.both(conditions), self.value, lacking) if conditions else self.value


@memoize
def solution_of(optimum: fm.Optimum) -> Solution | None:
    """Its `value` is the form's own. It is None if there is no formula for it."""
    point = optimum.binder.variable
    inside, objective = unfolded(optimum.inside), unfolded(optimum.objective)
    index = _index_of(point, inside)
    if (index is None) != (point.full_sort == "real"):
        return None
    big = BIG_OPERATORS[optimum.reduction]
    separator, square = Separator(point, index), _without_root(objective)
    try:
        terms = separator.of_total(square)
        best = _solved(separator, negated(terms) if big.step == "max" else terms, inside)
    except NotSeparable:
        return None
    if not big.gives_index:
        value = separator.total_at(terms, best.value)
        value = value if square is objective else apply("sqrt", value)
        return replace(best, value=value, is_unique=fm.TRUE)
    if index is None:
        return best
    at = {index.variable: optimum.entry[0]}
    is_entry = fm.both(substituted(end, at) for end in fm.in_range(index))
    if point.parameters:
        return replace(best, value=substituted(best.value, at), is_entry=is_entry)
    # A vector that has no declared length has some value at any other index, and it is unknown.
    applies = fm.both([best.applies, is_entry])
    return replace(best, value=substituted(best.value, at), applies=applies)


def _index_of(point: Variable, inside: fm.Form) -> Binder | None:
    """A vector has its length from its set, if it was not declared with one."""
    ranged = (part.binder for part in fm.walk(inside) if isinstance(part, fm.Binding))
    found = next((each for each in (*point.parameters, *ranged) if each.bounds), None)
    if found is None or point.full_sort == "real":
        return None
    return Binder(Variable("(entry)", "integer", label="i"), found.bounds)


def _without_root(objective: fm.Form) -> fm.Form:
    """A norm is least where its square is."""
    match objective:
        case fm.Apply("sqrt", (fm.Reduce("sum", _, fm.Power(_, 2)) as square,)):
            return square
    return objective


def _solved(separator: Separator, terms: Terms, inside: fm.Form) -> Solution:
    """The minimiser's entry at the separator's index."""
    problem = _Problem(separator, terms)
    match [part for part in conjuncts(inside) if part != fm.TRUE]:
        case []:
            return problem.in_space()
        case [fm.Compare(_, "<" | "<="), fm.Compare(_, "<" | "<=")] if separator.index is None:
            return problem.in_interval(inside)
        case [fm.ForAll() as each]:
            return problem.in_box(*problem.ends(separator.at_index(each), ("<=",)))
        case [fm.Compare(fm.Apply("sqrt", (square,)), "<=", radius)]:
            problem.require_total(square, {"x^2": ONE})
            return problem.in_ball(problem.constant(radius))
        case [fm.Compare(fm.Reduce("sum") as square, "<=", bound)]:
            problem.require_total(square, {"x^2": ONE})
            radius = apply("sqrt", apply("abs", problem.constant(bound)))
            return replace(problem.in_ball(radius), exists=fm.Compare(bound, ">=", ZERO))
        case [fm.ForAll() as signs, fm.Compare(total, "=", fm.ONE)]:
            problem.require_total(total, {"x": ONE})
            match separator.at_index(signs):
                case fm.Compare(entry, ">=", fm.ZERO) if separator.is_entry(entry):
                    return problem.in_simplex()
    raise NotSeparable


@dataclass(frozen=True)
class _Problem:
    """To minimise a function with these terms."""

    separator: Separator
    terms: Terms

    @property
    def slope(self) -> fm.Form:
        return self.terms.get("x", ZERO)

    @property
    def curved(self) -> set[Shape]:
        return {*self.terms} - {"1", "x"}

    @property
    def index(self) -> Binder:
        assert self.separator.index is not None
        return self.separator.index

    def constant(self, form: fm.Form) -> fm.Form:
        if self.separator.point in form.free:
            raise NotSeparable
        return form

    def require_total(self, form: fm.Form, terms: Terms) -> None:
        if self.separator.index is None or self.separator.of_total(form) != terms:
            raise NotSeparable

    def ends(self, chain: fm.Form, signs: tuple[str, ...]) -> tuple[fm.Form, fm.Form]:
        match chain:
            case fm.Logic("and", fm.Compare(low, above, entry), fm.Compare(same, below, high)):
                if entry == same and self.separator.is_entry(entry) and {above, below} <= {*signs}:
                    return self.constant(low), self.constant(high)
        raise NotSeparable

    def _over(self, reduction: Reduction, form: fm.Form) -> fm.Form:
        return self._rebound(form, lambda index, body: fm.Reduce(reduction, index, body))

    def _each(self, statement: fm.Form) -> fm.Form:
        return self._rebound(statement, fm.ForAll) if self.separator.index else statement

    def _rebound(self, form: fm.Form, bind: Callable[[Binder, fm.Form], fm.Form]) -> fm.Form:
        """It gets an index of its own, since the result may stand beside an entry."""
        own = replace(self.index.variable)
        body = substituted(form, {self.index.variable: fm.Use(own)})
        return bind(Binder(own, self.index.bounds), body)

    def _varies(self, form: fm.Form) -> bool:
        return self.separator.index is not None and self.index.variable in form.free

    def _length(self, entry: fm.Form) -> fm.Form:
        return apply("sqrt", self._over("sum", fm.Power(entry, 2)))

    def in_space(self, is_round: bool = False) -> Solution:
        """If it `is_round`, the function must grow alike in all directions from that point."""
        if self.curved != {"x^2"} or (is_round and self._varies(self.terms["x^2"])):
            raise NotSeparable
        weight = self.terms["x^2"]
        centre = apply("/", apply("neg", self.slope), apply("*", _TWO, weight))
        return Solution(centre, applies=self._each(fm.Compare(weight, ">", ZERO)))

    def in_box(self, low: fm.Form, high: fm.Form) -> Solution:
        exists = self._each(fm.Compare(low, "<=", high))
        if not self.curved:
            end = fm.If(fm.Compare(self.slope, ">", ZERO), low, high)
            is_unique = self._each(fm.Compare(self.slope, "!=", ZERO))
            return Solution(end, exists=exists, is_unique=is_unique)
        free = self.in_space()
        return replace(free, value=apply("min", apply("max", free.value, low), high), exists=exists)

    def in_interval(self, inside: fm.Form) -> Solution:
        """The only best point of the closed interval may be an end that is left out."""
        closed = self.in_box(*self.ends(inside, ("<", "<=")))
        if all(isinstance(e, fm.Compare) and e.relation == "<=" for e in conjuncts(inside)):
            return closed
        exists = substituted(inside, {self.separator.point: closed.value})
        return replace(closed, applies=fm.both([closed.applies, closed.is_unique]), exists=exists)

    def in_ball(self, radius: fm.Form) -> Solution:
        exists = fm.Compare(radius, ">=", ZERO)
        if not self.curved:
            length = self._length(self.slope)
            is_unique = fm.Compare(length, ">", ZERO)
            edge = apply("neg", apply("/", apply("*", radius, self.slope), length))
            return Solution(fm.If(is_unique, edge, ZERO), exists=exists, is_unique=is_unique)
        free = self.in_space(is_round=True)
        farther = apply("max", radius, self._length(free.value))
        nearest = apply("/", apply("*", radius, free.value), farther)
        value = fm.If(fm.Compare(radius, ">", ZERO), nearest, ZERO)
        return replace(free, value=value, exists=exists)

    def in_simplex(self) -> Solution:
        if not self.curved:
            best = self._corner()
        elif self.curved == {"x^2"}:
            best = self._projected(self.in_space(is_round=True))
        elif self.curved == {"entropy"} and not self._varies(self.terms["entropy"]):
            best = self._exponential_weights(self.terms["entropy"])
        elif self.curved == {"sqrt x"} and not self._varies(self.terms["sqrt x"]):
            best = self._inverse_squares(apply("neg", self.terms["sqrt x"]))
        else:
            raise NotSeparable
        return replace(best, exists=fm.Compare(self.index.low, "<=", self.index.high))

    def _corner(self) -> Solution:
        is_first = fm.Compare(fm.Use(self.index.variable), "=", self._over("argmin", self.slope))
        is_least = fm.Compare(self.slope, "=", self._over("min", self.slope))
        is_unique = fm.Compare(self._over("sum", fm.If(is_least, *fm.INDICATED)), "<=", ONE)
        return Solution(fm.If(is_first, *fm.INDICATED), is_unique=is_unique)

    def _projected(self, free: Solution) -> Solution:
        """All entries go down alike, as far as 0. The amount is the most that a top group needs."""
        other = Binder(replace(self.index.variable), self.index.bounds)
        rival = substituted(free.value, {self.index.variable: fm.Use(other.variable)})
        is_above = fm.Compare(rival, ">=", free.value)
        total = fm.Reduce("sum", other, fm.If(is_above, rival, ZERO))
        count = fm.Reduce("sum", other, fm.If(is_above, *fm.INDICATED))
        amount = self._over("max", apply("/", apply("-", total, ONE), count))
        return replace(free, value=apply("max", apply("-", free.value, amount), ZERO))

    def _in_proportion(self, weight: fm.Form) -> fm.Form:
        return apply("/", weight, self._over("sum", weight))

    def _exponential_weights(self, scale: fm.Form) -> Solution:
        weight = apply("exp", apply("neg", apply("/", self.slope, scale)))
        return Solution(self._in_proportion(weight), applies=fm.Compare(scale, ">", ZERO))

    def _inverse_squares(self, scale: fm.Form) -> Solution:
        """Each entry is 1/(gap + λ)², for the Lagrange multiplier λ that makes their total 1."""
        multiplier = Variable("(multiplier)", "real", label="lambda")
        above_least = apply("-", self.slope, self._over("min", self.slope))
        gap = apply("/", apply("*", _TWO, above_least), scale)
        root = apply("/", ONE, apply("+", gap, fm.Use(multiplier)))
        squares, cubes = (self._over("sum", fm.Power(root, power)) for power in (2, 3))
        # Newton's method is applied to 1/√total, which is concave in λ and nearly straight.
        rise = apply("*", squares, apply("-", apply("sqrt", squares), ONE))
        step = apply("+", fm.Use(multiplier), apply("/", rise, cubes))
        return Solution(
            self._in_proportion(fm.Power(root, 2)),
            applies=fm.Compare(scale, ">", ZERO),
            root=Root(multiplier, apply("-", squares, ONE), step),
        )
