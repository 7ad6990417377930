"""Turns the expressions of one round into operations on a tape of plain floats.

An exponential is kept as its exponent for as long as possible, so that a ratio such as
exp(eta*S[i]) / sum(exp(eta*S[j])) never overflows, however it is spread over the lines.
"""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from typing import assert_never

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.forms import Binder, Quantity, Variable
from proofcheck.program.solutions import NEWTON_STEPS
from proofcheck.program.transforms import unfolded
from proofcheck.program.writing import text_of
from proofcheck.runs.instances.instance import MOST_ENTRIES, Instance
from proofcheck.runs.instances.model import reads_run
from proofcheck.runs.instances.parameters import constant
from proofcheck.runs.instances.ranges import index_range
from proofcheck.runs.numbers import truth
from proofcheck.runs.numbers.entries import Function
from proofcheck.runs.numbers.optima import solution_on_runs, why_not_run
from proofcheck.runs.numbers.tape import Register, Tape
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.operators import BIG_OPERATORS, Operation, Reduction

# A positive probability must not round to 0: an algorithm may divide by it. At this size it is
# never drawn, and it changes no sum that it is part of.
LOWEST_EXPONENT = -300.0
LARGEST_PLAIN_POWER = 4
# Floats hold whole numbers up to about exp of this, and a power such as 2^3 must come out exactly.
_LARGEST_KEPT = 37.0


@dataclass(frozen=True)
class Scaled:
    """`factor * exp(shift)`, or just `factor` when there is no shift."""

    factor: Register
    shift: Register | None = None

    @property
    def parts(self) -> tuple[Register, ...]:
        return (self.factor, self.shift) if self.shift else (self.factor,)


@dataclass(frozen=True)
class NamedAxis:
    name: str
    span: range


Axes = Mapping[Variable, NamedAxis]


class Compiler:
    """`current` and `previous` hold the quantities that the round has computed or inherited.

    `number` is the register that holds the round's number.
    """

    def __init__(self, instance: Instance, tape: Tape, number: Register) -> None:
        self.instance = instance
        self.now = instance.model.algorithm.round.variable
        self.tape = tape
        self.number = number
        self.current: dict[Quantity, Scaled] = {}
        self.previous: dict[Quantity, Scaled] = {}
        self.one = tape.constant(1.0)
        self.zero = tape.constant(0.0)
        self._serial = itertools.count()
        self._keep_scale = False
        self._roots: dict[Variable, Register] = {}

    def over(self, body: fm.Form, binders: tuple[Binder, ...], keep_scale: bool = False) -> Scaled:
        """The body as a full array, with an axis for each binder in order.

        `keep_scale` is for a state, in which even a tiny ratio must not lose its size.
        """
        self._keep_scale = keep_scale
        bound = {e.variable: NamedAxis(e.variable.name, self.instance.span(e)) for e in binders}
        value = self.scaled(unfolded(body), bound)
        axes = tuple(bound.values())
        shift = value.shift and self._filled(value.shift, axes)
        return Scaled(self._filled(value.factor, axes), shift)

    def plain(self, value: Scaled) -> Register:
        if value.shift is None:
            return value.factor
        floored = self.tape.apply(np.maximum, value.shift, LOWEST_EXPONENT)
        return self._times(self.tape.apply(np.exp, floored), value.factor)

    def renormalised(self, value: Scaled) -> Scaled:
        """The value with its size moved into the shift, so that products cannot overflow."""
        apply = self.tape.apply
        # A power of 2, by which dividing is exact.
        exponent = apply(np.floor, apply(np.log2, self._size_or_one(value.factor)))
        shift = apply(np.add, value.shift or self.zero, apply(np.multiply, exponent, math.log(2)))
        return Scaled(apply(np.divide, value.factor, apply(np.exp2, exponent)), shift)

    def _size_or_one(self, term: Register) -> Register:
        apply = self.tape.apply
        return apply(np.add, apply(np.abs, term), apply(np.equal, term, 0))

    def term(self, form: fm.Form, bound: Axes) -> Register:
        return self.plain(self.scaled(form, bound))

    def scaled(self, form: fm.Form, bound: Axes) -> Scaled:
        match form:
            case fm.Number(value):
                return Scaled(self.tape.constant(float(value)))
            case fm.Use(Variable() as variable, ()) if variable in bound:
                return Scaled(self._positions(bound[variable]))
            case fm.Use(Variable() as variable, ()) if variable in self._roots:
                return Scaled(self._roots[variable])
            case fm.Use(self.now):
                return Scaled(self.number)
            case fm.Use(Quantity() as quantity):
                return self._read(form, quantity, bound)
            case fm.Use(family) if family in self.instance.families:
                return self._given(form, bound)
            case fm.Apply(operation, operands):
                return self._operation(operation, [self.scaled(each, bound) for each in operands])
            case fm.Shorthand():
                return self.scaled(form.meaning, bound)
            case fm.Power(base, exponent):
                return self._power(self.scaled(base, bound), exponent)
            case fm.If(condition) if (form.then, form.otherwise) == fm.INDICATED:
                return Scaled(self.tape.apply(np.multiply, self._condition(condition, bound), 1))
            case fm.If(condition, then, otherwise):
                first, second = self.scaled(then, bound), self.scaled(otherwise, bound)
                return self._choose(self._condition(condition, bound), first, second)
            case fm.Reduce():
                return self._reduced(form, bound)
            case fm.Optimum():
                return self._optimum(form, bound)
        # Whatever else is the same in every round is left to the evaluator.
        if reads_run(form) or form.free & {*bound, self.now}:
            raise _unsupported(form)
        instance = self.instance
        fixed = constant(form, instance.values, instance.families)
        return Scaled(self.tape.constant(fixed))

    def _optimum(self, form: fm.Optimum, bound: Axes) -> Scaled:
        solution = solution_on_runs(form, self.instance.families)
        if solution is None:
            raise InputError(f"{why_not_run(form)}.", form.position)
        if root := solution.root:
            self._roots[root.variable] = self.one
            for _ in range(NEWTON_STEPS):
                self._roots[root.variable] = self.term(root.step, bound)
        return self.scaled(solution.or_no_value, bound)

    def _positions(self, axis: NamedAxis) -> Register:
        return self.tape.constant(np.array(axis.span, dtype=float), (axis.name,))

    def _covering(self, term: Register, axis: NamedAxis) -> Register:
        if axis.name in term.axes:
            return term
        zeros = self.tape.constant(np.zeros(len(axis.span)), (axis.name,))
        return self.tape.apply(np.add, term, zeros)

    def _filled(self, term: Register, axes: tuple[NamedAxis, ...]) -> Register:
        for axis in axes:
            term = self._covering(term, axis)
        return self.tape.arranged(term, tuple(axis.name for axis in axes))

    def _times(self, left: Register, right: Register) -> Register:
        if self.one in (left, right):
            return left if right == self.one else right
        return self.tape.apply(np.multiply, left, right)

    def _lowered(self, value: Scaled, top: Register) -> Register:
        shift = self.tape.apply(np.subtract, value.shift or self.zero, top)
        return self.plain(Scaled(value.factor, shift))

    def _without_zeros(self, value: Scaled) -> Scaled:
        """The same value, with a shift that sets no scale where the factor is 0."""
        if value.factor == self.one:
            return value
        zero = self.tape.apply(np.equal, value.factor, self.zero)
        shift = self.tape.apply(np.where, zero, -1e300, value.shift or self.zero)
        return Scaled(value.factor, shift)

    def _aligned(self, left: Scaled, right: Scaled) -> tuple[Register, Register, Register | None]:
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

    def _power(self, base: Scaled, exponent: int) -> Scaled:
        if not 0 < abs(exponent) <= LARGEST_PLAIN_POWER:
            return self._large_power(base, self.tape.constant(exponent))
        factor = reduce(self._times, [base.factor] * abs(exponent))
        if exponent < 0:
            factor = self.tape.apply(np.divide, 1, factor)
        return Scaled(factor, base.shift and self.tape.apply(np.multiply, base.shift, exponent))

    def _large_power(self, base: Scaled, times: Register) -> Scaled:
        """A weight such as beta^loss soon leaves the floats, and then its size is kept apart."""
        apply = self.tape.apply
        size = apply(np.multiply, times, apply(np.log, self._size_or_one(base.factor)))
        is_small = apply(np.less, apply(np.abs, size), _LARGEST_KEPT)
        kept = apply(np.where, is_small, base.factor, apply(np.sign, base.factor))
        shift = apply(np.where, is_small, 0, size)
        if base.shift:
            shift = apply(np.add, shift, apply(np.multiply, base.shift, times))
        return Scaled(apply(np.power, kept, times), shift)

    def _floor(self, term: Register) -> Register:
        """What is within rounding of a whole number, as log2(8) is, is taken for that number."""
        apply = self.tape.apply
        rounding = apply(np.multiply, apply(np.spacing, apply(np.abs, term)), 4)
        return apply(np.floor, apply(np.add, term, rounding))

    def _operation(self, operation: Operation, operands: list[Scaled]) -> Scaled:
        apply, first = self.tape.apply, operands[0]
        match operation:
            case "+" | "-" | "*" | "/":
                return self._binary(operation, *operands)
            case "neg" | "abs":
                return Scaled(
                    apply(np.abs if operation == "abs" else np.negative, first.factor), first.shift
                )
            case "exp":
                return Scaled(self.one, self.plain(first))
            case "log":
                return Scaled(apply(np.add, apply(np.log, first.factor), first.shift or self.zero))
            case "floor":
                return Scaled(self._floor(self.plain(first)))
            case "^" | "whole^":
                return self._large_power(first, self.plain(operands[1]))
            case "sqrt":
                shift = first.shift and apply(np.multiply, first.shift, 0.5)
                return Scaled(apply(np.sqrt, first.factor), shift)
            case "max" | "min":
                left, right, top = self._aligned(*operands)
                return Scaled(apply(_combining(operation)[0], left, right), top)
        assert_never(operation)

    def _choose(self, condition: Register, then: Scaled, otherwise: Scaled) -> Scaled:
        factor = self.tape.apply(np.where, condition, then.factor, otherwise.factor)
        if then.shift is None and otherwise.shift is None:
            return Scaled(factor)
        shifts = then.shift or self.zero, otherwise.shift or self.zero
        return Scaled(factor, self.tape.apply(np.where, condition, *shifts))

    def _condition(self, form: fm.Form, bound: Axes) -> Register:
        apply = self.tape.apply
        match form:
            case fm.Compare(left, relation, right):
                first, second, _ = self._aligned(*(self.scaled(e, bound) for e in (left, right)))
                return apply(truth.RELATIONS[relation], first, second)
            case fm.Not(operand):
                return apply(np.logical_not, self._condition(operand, bound))
            case fm.Logic("->", left, right):
                return self._condition(fm.Logic("or", fm.Not(left), right), bound)
            case fm.Logic(connective, left, right):
                connect = np.logical_and if connective == "and" else np.logical_or
                return apply(connect, self._condition(left, bound), self._condition(right, bound))
            case fm.ForAll(binder, body):
                every = fm.Reduce("prod", binder, fm.If(body, *fm.INDICATED))
                return apply(np.equal, self.term(every, bound), self.one)
        raise _unsupported(form)

    def _reduced(self, form: fm.Reduce, bound: Axes) -> Scaled:
        tape, binder, variable = self.tape, form.binder, form.binder.variable
        low, high = (self.term(end, bound) for end in binder.bounds)
        spans = {self.now: self.instance.spans[self.now]}
        spans |= {name: outer.span for name, outer in bound.items()}
        limits = {name: (float(span[0]), float(span[-1])) for name, span in spans.items()}
        first, last = index_range(binder, self.instance, limits)
        if not last - first < MOST_ENTRIES:
            raise InputError(
                f"the range of `{variable.name}` is too long to run.", variable.position
            )
        axis = NamedAxis(f"#{next(self._serial)}", range(int(first), int(max(first, last)) + 1))
        value = self.scaled(form.body, {**bound, variable: axis})
        operation, neutral = _combining(form.reduction)
        places = self._positions(axis)
        above, below = (
            tape.apply(np.less_equal, low, places),
            tape.apply(np.less_equal, places, high),
        )
        inside = tape.apply(np.logical_and, above, below)
        if only := form.term_and_filter[1]:
            passes = self._condition(only, {**bound, variable: axis})
            inside = tape.apply(np.logical_and, inside, passes)
        if not (inside.number in tape.constants and tape[inside].all()):
            value = self._choose(inside, value, Scaled(tape.constant(neutral)))
        if BIG_OPERATORS[form.reduction].gives_index:
            return Scaled(self._first_best(value, operation, inside, axis))
        if value.shift is None:
            return Scaled(tape.reduce(operation, self._covering(value.factor, axis), axis.name))
        if form.reduction == "sum":
            value = self._without_zeros(value)
        shifts = self._covering(value.shift or self.zero, axis)
        if form.reduction == "prod":
            factors = tape.reduce(operation, self._covering(value.factor, axis), axis.name)
            return Scaled(factors, tape.reduce(np.add, shifts, axis.name))
        top = tape.reduce(np.fmin if form.reduction == "min" else np.fmax, shifts, axis.name)
        terms = self._covering(self._lowered(value, top), axis)
        return Scaled(tape.reduce(operation, terms, axis.name), top)

    def _first_best(
        self, value: Scaled, operation: np.ufunc, inside: Register, axis: NamedAxis
    ) -> Register:
        tape, terms = self.tape, value.factor
        if value.shift:
            top = tape.reduce(operation, self._covering(value.shift, axis), axis.name)
            terms = self._lowered(value, top)
        terms = self._covering(terms, axis)
        is_best = tape.apply(np.equal, terms, tape.reduce(operation, terms, axis.name))
        return tape.first_place(tape.apply(np.logical_and, is_best, inside), self._positions(axis))

    def _read(self, use: fm.Use, quantity: Quantity, bound: Axes) -> Scaled:
        now = fm.Use(self.now)
        when, *arguments = use.arguments
        source = {now: self.current, fm.apply("-", now, fm.ONE): self.previous}.get(when, {})
        if quantity not in source:
            raise _unsupported(use)
        stored, spans = source[quantity], self.instance.index_spans(quantity)
        by_use: dict[fm.Form, NamedAxis] = {fm.Use(index): axis for index, axis in bound.items()}
        axes = [by_use.get(each) for each in arguments]
        names = tuple(a.name for a, span in zip(axes, spans, strict=True) if a and a.span == span)
        if len(set(names)) == len(arguments):
            return Scaled(*(Register(part.number, names) for part in stored.parts))
        places = [self.term(argument, bound) for argument in arguments]
        return Scaled(*(self.tape.lookup(part, places, spans) for part in stored.parts))

    def _given(self, use: fm.Use, bound: Axes) -> Scaled:
        tape, table = self.tape, self.instance.families[use.symbol]
        if isinstance(table, str):
            raise InputError(f"{table}.", use.position)
        if isinstance(table, Function):
            return self.scaled(unfolded(table.at(use.arguments)), bound)
        places = [self.term(argument, bound) for argument in use.arguments]
        for place in table.endless:
            raised = tape.apply(np.maximum, places[place], table.spans[place][0])
            places[place] = tape.apply(np.minimum, raised, table.spans[place][-1])
        return Scaled(tape.lookup(tape.table(use.symbol, table.floats), places, table.spans))


def _unsupported(form: fm.Form) -> InputError:
    message = f"`{text_of(form)}` cannot be computed from one round and the state before it."
    return InputError(message, form.position)


def _combining(reduction: Reduction) -> tuple[np.ufunc, float]:
    """How two terms are joined, and a term that changes nothing."""
    match reduction:
        case "sum":
            return np.add, 0.0
        case "prod":
            return np.multiply, 1.0
        case "max" | "argmax":
            return np.maximum, -math.inf
        case "min" | "argmin":
            return np.minimum, math.inf
    assert_never(reduction)
