"""Turns the expressions of one round into operations on a tape of plain floats.

An exponential is kept as its exponent for as long as possible, so that a ratio such as
exp(eta*S[i]) / sum(exp(eta*S[j])) never overflows, however it is spread over the lines.
"""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from proofcheck.runs.execution.instance import MOST_ENTRIES, Instance
from proofcheck.runs.execution.model import ONE
from proofcheck.runs.execution.parameters import constant
from proofcheck.runs.execution.ranges import index_range
from proofcheck.runs.execution.tape import Tape, Term, joined_axes
from proofcheck.runs.numbers.balls import Array
from proofcheck.runs.numbers.truth import RELATIONS
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.printer import show

# A positive probability must not round to 0: an algorithm may divide by it. At this size it is
# never drawn, and it changes no sum that it is part of.
LOWEST_EXPONENT = -300.0


@dataclass(frozen=True)
class Scaled:
    """`factor * exp(shift)`, or just `factor` when there is no shift."""

    factor: Term
    shift: Term | None = None


@dataclass(frozen=True)
class Axis:
    name: str
    span: range


Bound = Mapping[str, Axis]


class Compiler:
    """`current` and `previous` hold the quantities that the round has computed or inherited."""

    def __init__(self, instance: Instance, tape: Tape) -> None:
        self.instance = instance
        self.model = instance.model
        self.tape = tape
        self.round = tape.variable()
        self.current: dict[str, Scaled] = {}
        self.previous: dict[str, Scaled] = {}
        self.one = tape.constant(1.0)
        self.zero = tape.constant(0.0)
        self._serial = itertools.count()
        self._keep_scale = False

    def over(
        self, body: ex.Expr, binders: tuple[ex.Binder, ...], keep_scale: bool = False
    ) -> Scaled:
        """The body as a full array, with an axis for each binder in order.

        `keep_scale` is for a state, in which even a tiny ratio must not lose its size.
        """
        self._keep_scale = keep_scale
        bound = {binder.name: Axis(binder.name, self.instance.span(binder)) for binder in binders}
        value = self.scaled(self.model.unfolded(body), bound)
        axes = tuple(bound.values())
        shift = value.shift and self._filled(value.shift, axes)
        return Scaled(self._filled(value.factor, axes), shift)

    def plain(self, value: Scaled) -> Term:
        if value.shift is None:
            return value.factor
        floored = self.tape.apply(np.maximum, value.shift, self.tape.literal(LOWEST_EXPONENT))
        return self._times(self.tape.apply(np.exp, floored), value.factor)

    def renormalised(self, value: Scaled) -> Scaled:
        """The value with its size moved into the shift, so that products cannot overflow."""
        moved = self.tape.apply(_log_of_binary_exponent, value.factor)
        shift = self.tape.apply(np.add, value.shift or self.zero, moved)
        return Scaled(self.tape.apply(_mantissa, value.factor), shift)

    def term(self, expr: ex.Expr, bound: Bound) -> Term:
        return self.plain(self.scaled(expr, bound))

    def scaled(self, expr: ex.Expr, bound: Bound) -> Scaled:
        apply = self.tape.apply
        match expr:
            case ex.Number(value):
                return Scaled(self.tape.constant(float(value)))
            case ex.Name(name) if name in bound:
                return Scaled(self._positions(bound[name]))
            case ex.Name(name) if name == self.model.round.name:
                return Scaled(self.round)
            case ex.Index(name) if name in self.model.indices:
                return self._read(expr, bound)
            case ex.Negate(operand):
                inner = self.scaled(operand, bound)
                return Scaled(apply(np.negative, inner.factor), inner.shift)
            case ex.Binary(operator, left, right):
                return self._binary(operator, self.scaled(left, bound), self.scaled(right, bound))
            case ex.Power(base, exponent):
                return self._power(self.scaled(base, bound), exponent)
            case ex.Call(name, arguments) if name in ex.FUNCTIONS:
                return self._call(name, [self.scaled(each, bound) for each in arguments])
            case ex.Indicator(condition):
                return Scaled(apply(_as_float, self._condition(condition, bound)))
            case ex.Conditional(then, condition, otherwise):
                first, second = self.scaled(then, bound), self.scaled(otherwise, bound)
                return self._choose(self._condition(condition, bound), first, second)
            case ex.Big():
                return self._big(expr, bound)
        if self.model.is_random(expr) or ex.free_names(expr) & {*bound, self.model.round.name}:
            raise _unsupported(expr)
        return Scaled(self.tape.constant(constant(self.model, expr, self.instance.values)))

    def _positions(self, axis: Axis) -> Term:
        return self.tape.constant(np.array(axis.span, dtype=float), (axis.name,))

    def _covering(self, term: Term, axis: Axis) -> Term:
        if axis.name in term.axes:
            return term
        zeros = self.tape.constant(np.zeros(len(axis.span)), (axis.name,))
        return self.tape.apply(np.add, term, zeros)

    def _filled(self, term: Term, axes: tuple[Axis, ...]) -> Term:
        for axis in axes:
            term = self._covering(term, axis)
        return self.tape.arranged(term, tuple(axis.name for axis in axes))

    def _times(self, left: Term, right: Term) -> Term:
        if self.one in (left, right):
            return left if right == self.one else right
        return self.tape.apply(np.multiply, left, right)

    def _lowered(self, value: Scaled, top: Term) -> Term:
        shift = self.tape.apply(np.subtract, value.shift or self.zero, top)
        return self.plain(Scaled(value.factor, shift))

    def _without_zeros(self, value: Scaled) -> Scaled:
        """The same value, with a shift that sets no scale where the factor is 0."""
        if value.factor == self.one:
            return value
        zero = self.tape.apply(np.equal, value.factor, self.zero)
        shift = self.tape.apply(
            np.where, zero, self.tape.constant(-1e300), value.shift or self.zero
        )
        return Scaled(value.factor, shift)

    def _aligned(self, left: Scaled, right: Scaled) -> tuple[Term, Term, Term | None]:
        if left.shift is None and right.shift is None:
            return left.factor, right.factor, None
        left, right = self._without_zeros(left), self._without_zeros(right)
        top = self.tape.apply(np.maximum, left.shift or self.zero, right.shift or self.zero)
        return self._lowered(left, top), self._lowered(right, top), top

    def _binary(self, operator: str, left: Scaled, right: Scaled) -> Scaled:
        apply = self.tape.apply
        if operator in "+-":
            first, second, top = self._aligned(left, right)
            return Scaled(apply(np.add if operator == "+" else np.subtract, first, second), top)
        if operator == "*":
            shift = left.shift or right.shift
            if left.shift and right.shift:
                shift = apply(np.add, left.shift, right.shift)
            return Scaled(self._times(left.factor, right.factor), shift)
        factor = apply(np.divide, left.factor, right.factor)
        if right.shift is None:
            return Scaled(factor, left.shift)
        ratio = Scaled(factor, apply(np.subtract, left.shift or self.zero, right.shift))
        # In a ratio of two exponentials the large parts have cancelled.
        return Scaled(self.plain(ratio)) if left.shift and not self._keep_scale else ratio

    def _power(self, base: Scaled, exponent: float) -> Scaled:
        times = self.tape.literal(float(exponent))
        shift = base.shift and self.tape.apply(np.multiply, base.shift, times)
        return Scaled(self.tape.apply(pow, base.factor, times), shift)

    def _call(self, name: str, arguments: list[Scaled]) -> Scaled:
        apply, first = self.tape.apply, arguments[0]
        match name:
            case "exp":
                return Scaled(self.one, self.plain(first))
            case "log":
                return Scaled(apply(np.add, apply(np.log, first.factor), first.shift or self.zero))
            case "sqrt":
                return self._power(first, 0.5)
            case "abs":
                return Scaled(apply(np.abs, first.factor), first.shift)
        left, right, top = self._aligned(*arguments)
        return Scaled(apply(_REDUCTIONS[name][0], left, right), top)

    def _choose(self, condition: Term, then: Scaled, otherwise: Scaled) -> Scaled:
        factor = self.tape.apply(np.where, condition, then.factor, otherwise.factor)
        if then.shift is None and otherwise.shift is None:
            return Scaled(factor)
        shifts = then.shift or self.zero, otherwise.shift or self.zero
        return Scaled(factor, self.tape.apply(np.where, condition, *shifts))

    def _condition(self, expr: ex.Expr, bound: Bound) -> Term:
        apply = self.tape.apply
        match expr:
            case ex.Compare((left, right), (operator,)):
                first, second, _ = self._aligned(*(self.scaled(e, bound) for e in (left, right)))
                return apply(RELATIONS[operator], first, second)
            case ex.Compare(operands, operators):
                head = ex.Compare(operands[:2], operators[:1])
                tail = ex.Compare(operands[1:], operators[1:])
                return self._condition(ex.Logic("and", head, tail), bound)
            case ex.Not(operand):
                return apply(np.logical_not, self._condition(operand, bound))
            case ex.Logic("->", left, right):
                return self._condition(ex.Logic("or", ex.Not(left), right), bound)
            case ex.Logic(operator, left, right):
                connect = np.logical_and if operator == "and" else np.logical_or
                return apply(connect, self._condition(left, bound), self._condition(right, bound))
            case ex.ForAll(body, binders):
                every = ex.Big("prod", ex.Indicator(body), binders, position=expr.position)
                return apply(np.equal, self.term(every, bound), self.one)
        raise _unsupported(expr)

    def _big(self, expr: ex.Big, bound: Bound) -> Scaled:
        tape = self.tape
        binder, *rest = expr.binders
        low, high = (self.term(end, bound) for end in ex.bounds(binder))
        spans = {self.model.round.name: self.instance.spans[self.model.round.name]}
        spans |= {name: outer.span for name, outer in bound.items()}
        limits = {name: (float(span[0]), float(span[-1])) for name, span in spans.items()}
        first, last = index_range(binder, self.instance, limits)
        if not last - first < MOST_ENTRIES:
            raise InputError(f"the range of `{binder.name}` is too long to run.", binder.position)
        axis = Axis(f"#{next(self._serial)}", range(int(first), int(max(first, last)) + 1))
        body = replace(expr, binders=tuple(rest)) if rest else expr.body
        value = self.scaled(body, {**bound, binder.name: axis})
        operation, neutral = _REDUCTIONS[expr.operator]
        inside = tape.apply(_between, low, self._positions(axis), high)
        if not (tape.is_constant(inside) and tape[inside].all()):
            value = self._choose(inside, value, Scaled(tape.constant(neutral)))
        if value.shift is None:
            return Scaled(tape.reduce(operation, self._covering(value.factor, axis), axis.name))
        if expr.operator == "sum":
            value = self._without_zeros(value)
        shifts = self._covering(value.shift or self.zero, axis)
        if expr.operator == "prod":
            factors = tape.reduce(operation, self._covering(value.factor, axis), axis.name)
            return Scaled(factors, tape.reduce(np.add, shifts, axis.name))
        top = tape.reduce(np.minimum if expr.operator == "min" else np.maximum, shifts, axis.name)
        terms = self._covering(self._lowered(value, top), axis)
        return Scaled(tape.reduce(operation, terms, axis.name), top)

    def _read(self, expr: ex.Index, bound: Bound) -> Scaled:
        now = ex.Name(self.model.round.name)
        when, *arguments = expr.arguments
        sources = {now: self.current, ex.Binary("-", now, ONE): self.previous}
        if now.name in bound or expr.name not in sources.get(when, {}):
            raise _unsupported(expr)
        stored = sources[when][expr.name]
        spans = [self.instance.spans[name] for name in self.model.indices[expr.name]]
        axes = [bound.get(each.name) if isinstance(each, ex.Name) else None for each in arguments]
        names = tuple(a.name for a, span in zip(axes, spans, strict=True) if a and a.span == span)
        if len(set(names)) == len(arguments):
            shift = stored.shift and Term(stored.shift.register, names)
            return Scaled(Term(stored.factor.register, names), shift)
        places = [self.term(argument, bound) for argument in arguments]
        shift = stored.shift and self._gather(stored.shift, places, spans)
        return Scaled(self._gather(stored.factor, places, spans), shift)

    def _gather(self, table: Term, places: list[Term], spans: list[range]) -> Term:
        axes = joined_axes(*places)
        arranged = (self.tape.arranged(place, axes) for place in places)
        return self.tape.emit(_gather, (table, self.tape.literal(tuple(spans)), *arranged), axes)


def _unsupported(expr: ex.Expr) -> InputError:
    message = f"`{show(expr)}` cannot be computed from one round and the state before it."
    return InputError(message, expr.position)


def _gather(table: Array, spans: tuple[range, ...], *places: Array) -> Array:
    """Entries by index. One out of range, which a guard may yet discard, is NaN."""
    runs = np.arange(table.shape[-1]) if table.shape[-1] > 1 else 0
    pairs = list(zip(places, spans, strict=True))
    offsets = [(place - span.start).astype(np.intp) for place, span in pairs]
    if all(span.start <= place.min() and place.max() < span.stop for place, span in pairs):
        return np.asarray(table[(*offsets, runs)])
    inside = np.asarray(True)
    for place, span in pairs:
        inside = inside & _between(span.start, place, span.stop - 1)
    return np.where(inside, table[(*(offset * inside for offset in offsets), runs)], np.nan)


def _between(low: Array | int, value: Array, high: Array | int) -> Array:
    return (low <= value) & (value <= high)


def _as_float(condition: Array) -> Array:
    return condition.astype(float)


def _mantissa(values: Array) -> Array:
    return np.asarray(np.frexp(values)[0])


def _log_of_binary_exponent(values: Array) -> Array:
    return np.asarray(np.frexp(values)[1] * math.log(2))


_REDUCTIONS: dict[str, tuple[np.ufunc, float]] = {
    "sum": (np.add, 0.0),
    "prod": (np.multiply, 1.0),
    "max": (np.maximum, -math.inf),
    "min": (np.minimum, math.inf),
}
