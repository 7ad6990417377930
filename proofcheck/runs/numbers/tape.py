"""One round, as a straight-line list of array operations. It holds all of a round's logic.

A step applies a NumPy ufunc, `np.where`, or one of the four operations below. An operation on
constants is done at once, and one that is asked for twice is done once. Axes are named, so
`exp(S[i])` and `exp(S[j])` are the same operation under two names.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from proofcheck.runs.numbers.floats import Array

Operation = Callable[..., Array]
# Gives an input's values in some rounds, with a row for each. It is asked for the rounds in order.
Source = Callable[[range], Array]


@dataclass(frozen=True)
class Register:
    """A register, whose array has the named axes and then one for the runs."""

    number: int
    axes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Step:
    result: int
    operation: Operation
    operands: tuple[int, ...]


@dataclass(frozen=True)
class Reduction:
    join: np.ufunc
    axis: int

    def __call__(self, terms: Array) -> Array:
        return np.asarray(self.join.reduce(terms, self.axis))


@dataclass(frozen=True)
class RunningTotal:
    """The partial sums of an array with one named axis."""

    def __call__(self, terms: Array) -> Array:
        if 20 * len(terms) > terms.shape[-1]:
            return terms.cumsum(axis=0)
        # NumPy's own running sum down a few long rows is several times slower.
        totals = terms.copy()
        for earlier, row in pairwise(totals):
            row += earlier
        return totals


@dataclass(frozen=True)
class Arrangement:
    """For each axis of the result, the operand's axis that it is, or None for a new one."""

    origins: tuple[int | None, ...]

    def __call__(self, array: Array) -> Array:
        order = [origin for origin in self.origins if origin is not None]
        spread = tuple(None if origin is None else slice(None) for origin in self.origins)
        return array.transpose(*order, len(order))[spread]


@dataclass(frozen=True)
class Lookup:
    """Entries by index. One that is out of range, which a guard may yet discard, is NaN."""

    spans: tuple[range, ...]

    def __call__(self, table: Array, *places: Array) -> Array:
        runs = np.arange(table.shape[-1]) if table.shape[-1] > 1 else 0
        inside, offsets = np.asarray(True), []
        for place, span in zip(places, self.spans, strict=True):
            inside = inside & (span.start <= place) & (place < span.stop)
            offsets.append((place - span.start).astype(np.intp))
        if inside.all():
            return np.asarray(table[(*offsets, runs)])
        return np.where(inside, table[(*(offset * inside for offset in offsets), runs)], np.nan)


class Tape:
    """`values` holds each register's array, which has its right shape from the start.

    A state is a register that takes the value of its entry in `updates` when a round ends.
    Each of the `outputs` is a register that is kept in every round, for that many of the runs.
    """

    def __init__(self) -> None:
        self.values: list[Array] = []
        self.steps: list[Step] = []
        self.inputs: dict[int, Source] = {}
        self.updates: dict[int, int] = {}
        self.outputs: list[tuple[int, int]] = []
        self.calls_python = False
        self.constants: set[int] = set()
        self._known: dict[Hashable, int] = {}

    def __getitem__(self, register: Register) -> Array:
        return self.values[register.number]

    def __setitem__(self, register: Register, value: Array) -> None:
        self.values[register.number] = value

    def shape(self, number: int) -> tuple[int, ...]:
        """That of a register's value on one run."""
        return self.values[number].shape[:-1]

    def _add(self, value: Array, axes: tuple[str, ...]) -> Register:
        self.values.append(value)
        return Register(len(self.values) - 1, axes)

    def constant(self, values: ArrayLike, axes: tuple[str, ...] = ()) -> Register:
        array = np.asarray(values, dtype=float)[..., None]
        return Register(self.table((array.shape, array.tobytes()), array).number, axes)

    def table(self, key: Hashable, array: Array) -> Register:
        """A constant that may be large, and so is known by its key and not by its entries."""
        if key not in self._known:
            self._known[key] = self._add(array, ()).number
            self.constants.add(self._known[key])
        return Register(self._known[key])

    def state(self, start: Register) -> Register:
        """It is to be given an `update`."""
        return self._add(self[start], start.axes)

    def update(self, state: Register, value: Register) -> None:
        self.updates[state.number] = value.number

    def input(self, source: Source, axes: tuple[str, ...], shape: tuple[int, ...]) -> Register:
        register = self._add(np.zeros((*shape, 1)), axes)
        self.inputs[register.number] = source
        return register

    def output(self, register: Register, runs: int) -> int:
        """Returns its place among the outputs."""
        self.outputs.append((register.number, runs))
        return len(self.outputs) - 1

    def call(self, function: Operation, operand: Register, like: Register) -> Register:
        """A step that Python takes, whose result is laid out `like` that. It cannot be compiled."""
        result = self._add(self[like], like.axes)
        self.steps.append(Step(result.number, function, (operand.number,)))
        self.calls_python = True
        return result

    def emit(
        self, operation: Operation, operands: tuple[Register, ...], axes: tuple[str, ...]
    ) -> Register:
        numbers = tuple(operand.number for operand in operands)
        if (operation, numbers) not in self._known:
            result = self._add(operation(*(self[operand] for operand in operands)), ()).number
            self._known[operation, numbers] = result
            if self.constants.issuperset(numbers):
                self.constants.add(result)
            else:
                self.steps.append(Step(result, operation, numbers))
        return Register(self._known[operation, numbers], axes)

    def apply(self, operation: Operation, *operands: Register | float) -> Register:
        """An operation entry by entry, with the operands' axes matched by name."""
        registers = [e if isinstance(e, Register) else self.constant(e) for e in operands]
        axes = _joined_axes(registers)
        return self.emit(operation, tuple(self.arranged(each, axes) for each in registers), axes)

    def arranged(self, register: Register, axes: tuple[str, ...]) -> Register:
        """The register, laid out to broadcast against an array with those axes."""
        own = register.axes
        if axes[len(axes) - len(own) :] == own:
            return register
        origins = tuple(own.index(axis) if axis in own else None for axis in axes)
        return self.emit(Arrangement(origins), (register,), axes)

    def reduce(self, join: np.ufunc, terms: Register, axis: str) -> Register:
        rest = tuple(other for other in terms.axes if other != axis)
        return self.emit(Reduction(join, terms.axes.index(axis)), (terms,), rest)

    def first_place(self, passes: Register, places: Register) -> Register:
        """The least of the `places`, which have one axis, at which the condition holds."""
        return self.reduce(np.minimum, self.apply(np.where, passes, places, np.inf), places.axes[0])

    def lookup(self, table: Register, places: list[Register], spans: tuple[range, ...]) -> Register:
        axes = _joined_axes(places)
        return self.emit(Lookup(spans), (table, *(self.arranged(e, axes) for e in places)), axes)

    def play(self, rounds: range, outputs: list[Array], following: range) -> None:
        """Plays those rounds with NumPy, on all runs at once, and fills in their outputs."""
        values = self.values
        inputs = [(number, source(rounds)) for number, source in self.inputs.items()]
        for row in range(len(rounds)):
            for number, rows in inputs:
                values[number] = rows[row]
            for step in self.steps:
                values[step.result] = step.operation(*[values[each] for each in step.operands])
            for (number, runs), rows in zip(self.outputs, outputs, strict=True):
                rows[row] = values[number][..., :runs]
            for state, value in [(state, values[new]) for state, new in self.updates.items()]:
                values[state] = value


def _joined_axes(registers: list[Register]) -> tuple[str, ...]:
    axes: tuple[str, ...] = ()
    for register in sorted(registers, key=lambda each: -len(each.axes)):
        axes = (*(axis for axis in register.axes if axis not in axes), *axes)
    return axes
