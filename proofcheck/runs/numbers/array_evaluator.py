"""Evaluates any expression of a file at many index values and on many runs at once.

The last axis of every array is the run. Each binder adds an axis in front of those in scope, so
that NumPy's broadcasting does the bookkeeping.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from proofcheck.runs.execution.model import ONE, Model
from proofcheck.runs.numbers import truth, wide
from proofcheck.runs.numbers.balls import Array
from proofcheck.runs.numbers.recursion import closed_form, counter_of
from proofcheck.runs.numbers.wide import Wide
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.printer import show

Value = Wide | Array
MOST_CELLS = 6_000_000
MOST_AXES = 28
MOST_CALLS = 30
# What one step costs in Python, in cells of an array.
STEP_WORK = 3_000


class CannotJudge(Exception):
    """The runs cannot give the expression a value. The message says why."""


class NotFixed(CannotJudge):
    """The expression speaks of something that no run determines."""


class TooLarge(CannotJudge):
    def __init__(self, cells: int) -> None:
        super().__init__(f"it needs {cells:,} values at once; try fewer rounds or arms")
        self.cells = cells


class OutOfWork(CannotJudge):
    def __init__(self) -> None:
        super().__init__("it takes too long at this size; try fewer rounds or arms")


@dataclass(frozen=True)
class Branch:
    """Inside `E[f | t-1]` on a recorded run: round t, with each action that it could have had."""

    round: Array
    action: Wide


@dataclass(frozen=True)
class Scope:
    """Bound names. `earlier` holds each recursion under way, at its previous step."""

    values: Mapping[str, Value] = field(default_factory=dict)
    depth: int = 0
    branch: Branch | None = None
    earlier: Mapping[str, Wide] = field(default_factory=dict)
    calls: int = 0

    def axis(self, values: Array | range) -> Array:
        """The values along the axis that the next binder gets."""
        return np.asarray(values, dtype=float).reshape(-1, *(1,) * (self.depth + 1))

    def inside(self, values: Mapping[str, Value]) -> Scope:
        return replace(self, values={**self.values, **values}, depth=self.depth + 1)


class Outcomes(Protocol):
    """The runs on which random quantities get their values."""

    @property
    def count(self) -> int: ...

    def read(self, on: Evaluator, name: str, arguments: list[Wide], scope: Scope) -> Wide: ...

    def expect(self, on: Evaluator, body: ex.Expr, given: Wide | None, scope: Scope) -> Wide: ...

    def independent(self, on: Evaluator, claim: ex.Fixed | ex.Known, scope: Scope) -> Array: ...


@dataclass
class Evaluator:
    """`work` counts the cells computed, up to `allowance`.

    A grid of more than `piece` cells that spans the scope's second axis raises TooLarge, so that
    the caller can split that axis. `doubts` collects the reasons why some values are unknown.
    """

    model: Model
    parameters: Mapping[str, Wide]
    outcomes: Outcomes | None = None
    allowance: float = math.inf
    piece: int = MOST_CELLS
    work: int = 0
    doubts: list[str] = field(default_factory=list)

    def number(self, expr: ex.Expr, scope: Scope) -> Wide:
        value = self.value(expr, scope)
        if not isinstance(value, Wide):
            raise CannotJudge(f"`{show(expr)}` is a statement, where a number is needed")
        return value

    def truth(self, expr: ex.Expr, scope: Scope) -> Array:
        value = self.value(expr, scope)
        if isinstance(value, Wide):
            raise CannotJudge(f"`{show(expr)}` is a number, where a statement is needed")
        return value

    def value(self, expr: ex.Expr, scope: Scope) -> Value:
        if self.work > self.allowance:
            raise OutOfWork
        value = self._value(expr, scope)
        self.work += STEP_WORK + (value.factor.middle if isinstance(value, Wide) else value).size
        return value

    def _value(self, expr: ex.Expr, scope: Scope) -> Value:
        match expr:
            case ex.Number(value):
                return wide.rational(value)
            case ex.Name(name) if name in scope.values:
                return scope.values[name]
            case ex.Name(name) if name in self.parameters:
                return self.parameters[name]
            case ex.Name(name) | ex.Index(name) | ex.Call(name):
                return self._apply(name, ex.children(expr), scope)
            case ex.Negate(operand):
                return -self.number(operand, scope)
            case ex.Binary(operator, left, right):
                return _ARITHMETIC[operator](self.number(left, scope), self.number(right, scope))
            case ex.Power(base, exponent):
                return self.number(base, scope) ** exponent
            case ex.Compare(operands, operators):
                return chain([self.number(each, scope) for each in operands], operators)
            case ex.Not(operand):
                return truth.negation(self.truth(operand, scope))
            case ex.Logic(operator, left, right):
                return truth.connect(operator, self.truth(left, scope), self.truth(right, scope))
            case ex.Indicator(condition):
                return truth.select(self.truth(condition, scope), wide.ONE, wide.ZERO)
            case ex.Conditional():
                return self._conditional(expr, scope)
            case ex.Big():
                return self._big(expr, scope)
            case ex.ForAll():
                return self._for_all(expr, scope)
            case ex.Expectation(body, given):
                past = self.number(given, scope) if given else None
                return self._runs().expect(self, body, past, scope)
            case ex.Probability(event):
                return self._runs().expect(self, ex.Indicator(event), None, scope)
            case ex.Fixed() | ex.Known():
                return self._runs().independent(self, expr, scope)
            case ex.Hole():
                raise NotFixed("it has a `?` that is still to be filled in")
        raise NotFixed("it uses `fun`, which has no value on a run")

    def _runs(self) -> Outcomes:
        if self.outcomes is None:
            raise CannotJudge("it depends on a run")
        return self.outcomes

    def _conditional(self, expr: ex.Conditional, scope: Scope) -> Value:
        condition = self.truth(expr.condition, scope)
        if np.all(condition == truth.TRUE):
            return self.value(expr.then, scope)
        if np.all(condition == truth.FALSE):
            return self.value(expr.otherwise, scope)
        then, otherwise = self.value(expr.then, scope), self.value(expr.otherwise, scope)
        if isinstance(then, Wide) and isinstance(otherwise, Wide):
            return truth.select(condition, then, otherwise)
        first = ex.Logic("->", expr.condition, expr.then)
        second = ex.Logic("or", expr.condition, expr.otherwise)
        return self.truth(ex.Logic("and", first, second), scope)

    def _apply(self, name: str, arguments: tuple[ex.Expr, ...], scope: Scope) -> Value:
        if name in scope.earlier:
            return scope.earlier[name]
        if definition := self.model.definitions.get(name):
            return self._defined(definition, [self.value(each, scope) for each in arguments], scope)
        if name in ex.FUNCTIONS:
            numbers = [self.number(each, scope) for each in arguments]
            return _FUNCTIONS[name](numbers[0] if len(numbers) == 1 else wide.stack(numbers))
        if name in self.model.indices or name.startswith("#"):
            numbers = [self.number(each, scope) for each in arguments]
            return self._runs().read(self, name, numbers, scope)
        raise NotFixed(f"a run gives `{name}` no value")

    def _defined(self, definition: tree.Define, arguments: list[Value], scope: Scope) -> Value:
        if scope.calls > MOST_CALLS:
            raise CannotJudge(f"`{definition.name}` recurses too deeply at this size")
        names = (parameter.name for parameter in definition.parameters)
        values = dict(zip(names, arguments, strict=True))
        inner = replace(scope, values=values, earlier={}, calls=scope.calls + 1)
        if counter := counter_of(definition):
            if closed := closed_form(definition, counter):
                return self.value(closed, inner)
            return self._recursion(definition, counter, inner)
        return self.value(definition.body, inner)

    def _recursion(self, definition: tree.Define, counter: str, scope: Scope) -> Wide:
        """Each step is computed once, from the one before."""
        assert isinstance(definition.body, ex.Conditional)
        wanted = self.integer(ex.Name(counter), scope)
        steps: list[Wide] = []
        for step in range(max(int(wanted.max()), 0) + 1):
            values = {**scope.values, counter: wide.integers(step)}
            earlier = {definition.name: steps[-1]} if steps else {}
            at_step = replace(scope, values=values, earlier=earlier)
            steps.append(self.number(definition.body, at_step))
            if (cells := len(steps) * math.prod(steps[-1].shape)) > MOST_CELLS:
                raise TooLarge(cells)
        found = _pick(wide.stack(steps, dimensions=scope.depth + 1), np.maximum(wanted, 0))
        return wide.choose(wanted <= 0, self.number(definition.body.then, scope), found)

    def integer(self, expr: ex.Expr, scope: Scope) -> Array:
        number = self.number(expr, scope)
        if number.shift or np.any(number.factor.radius != 0) or np.any(number.is_undefined):
            raise CannotJudge(f"`{show(expr)}` is not known to be a whole number")
        return number.factor.middle

    def span(self, binder: ex.Binder, scope: Scope) -> tuple[Array, Array, range]:
        """A binder's two bounds, and a range that is not empty and holds all between them."""
        if binder.low is None or binder.high is None:
            raise CannotJudge(f"`{binder.name}` ranges over infinitely many values")
        low, high = self.integer(binder.low, scope), self.integer(binder.high, scope)
        first = int(low.min())
        if (size := int(high.max()) - first + 1) > MOST_CELLS:
            raise TooLarge(size)
        return low, high, range(first, first + max(size, 1))

    def reserve(self, body: ex.Expr, scope: Scope, *others: Array) -> None:
        """Refuse to evaluate `body` on a grid that is too large."""
        if scope.depth > MOST_AXES:
            raise CannotJudge("its ranges are nested too deeply")
        known = {**self.parameters, **scope.values}
        shapes = [known[name].shape for name in ex.free_names(body) if name in known]
        shapes += [other.shape for other in others]
        if scope.branch:
            shapes += [scope.branch.round.shape, scope.branch.action.shape]
        shape = np.broadcast_shapes((1, 1, self.outcomes.count if self.outcomes else 1), *shapes)
        if (cells := math.prod(shape)) > (self.piece if shape[-3] > 1 else MOST_CELLS):
            raise TooLarge(cells)

    def _big(self, expr: ex.Big, scope: Scope) -> Wide:
        binder, *rest = expr.binders
        body = replace(expr, binders=tuple(rest)) if rest else expr.body
        low, high, span = self.span(binder, scope)
        combine, empty = _BIG[expr.operator]
        branch = scope.branch
        if branch and np.all(high <= branch.round) and self.model.stays_within(body, binder.name):
            # Only the last term can feel the branch, so the others are shared by all branches.
            assert binder.high
            before = replace(binder, high=ex.Binary("-", binder.high, ONE))
            shared = self._big(ex.Big(expr.operator, body, (before,)), replace(scope, branch=None))
            values = {**scope.values, binder.name: wide.integers(high)}
            last = self.number(body, replace(scope, values=values))
            both = combine(wide.stack([shared, last]), False)
            return wide.choose(high > low, both, wide.choose(high == low, last, empty))
        index = scope.axis(span)
        inner = scope.inside({binder.name: wide.integers(index)})
        self.reserve(body, inner, index, low)
        terms = self.number(body, inner)
        shape = np.broadcast_shapes(terms.shape, index.shape, low.shape)
        terms = terms.rearranged(lambda entries: np.broadcast_to(entries, shape))
        if low.size > 1:
            # A term of the range itself does not change a maximum or a minimum.
            neutral = _pick(terms, low - span.start) if empty is wide.UNDEFINED else empty
            terms = wide.choose(index >= low, terms, neutral)
        if high.size > 1:
            result = _pick(combine(terms, True), np.maximum(high - span.start, 0))
        else:
            result = combine(terms, False)
        return wide.choose(high < low, empty, result) if np.any(high < low) else result

    def _for_all(self, expr: ex.ForAll, scope: Scope) -> Array:
        binder, *rest = expr.binders
        body = replace(expr, binders=tuple(rest)) if rest else expr.body
        low, high, span = self.span(binder, scope)
        index = scope.axis(span)
        inner = scope.inside({binder.name: wide.integers(index)})
        self.reserve(body, inner, index, low, high)
        inside = (low <= index) & (index <= high)
        return np.asarray(np.where(inside, self.truth(body, inner), np.int8(truth.TRUE)).min(0))


def chain(sides: list[Wide], operators: tuple[str, ...]) -> Array:
    """The truth of `a <= b < c`."""
    result = truth.compare(operators[0], sides[0], sides[1])
    for operator, left, right in zip(operators[1:], sides[1:], sides[2:], strict=False):
        result = truth.connect("and", result, truth.compare(operator, left, right))
    return result


def _pick(rows: Wide, offsets: Array) -> Wide:
    """For each entry, its value in the row at that offset."""
    shape = (1,) * (len(rows.shape) - offsets.ndim) + offsets.shape
    where = offsets.astype(np.intp).reshape(shape)
    return rows.rearranged(lambda entries: np.take_along_axis(entries, where, axis=0)[0])


_ARITHMETIC = {"+": Wide.__add__, "-": Wide.__sub__, "*": Wide.__mul__, "/": Wide.__truediv__}
_FUNCTIONS: dict[str, Callable[[Wide], Wide]] = {
    "exp": Wide.exp,
    "log": Wide.log,
    "sqrt": Wide.sqrt,
    "abs": Wide.__abs__,
    "max": Wide.largest,
    "min": Wide.smallest,
}
_BIG = {
    "sum": (Wide.total, wide.ZERO),
    "prod": (Wide.product, wide.ONE),
    "max": (Wide.largest, wide.UNDEFINED),
    "min": (Wide.smallest, wide.UNDEFINED),
}
