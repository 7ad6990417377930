"""A straight-line list of NumPy operations, which is replayed once a round.

An operation on constants is done at once, and one that is asked for twice is done once. Axes are
named, so `exp(S[i])` and `exp(S[j])` are the same operation under two names.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from proofcheck.runs.numbers.floats import Array

ArrayFunction = Callable[..., Any]


@dataclass(frozen=True)
class Register:
    """A register, whose array has the named axes and then one for the runs."""

    register: int
    axes: tuple[str, ...] = ()


class Tape:
    def __init__(self) -> None:
        self.registers: list[Any] = []
        self.steps: list[tuple[int, ArrayFunction, tuple[int, ...]]] = []
        self._constants: set[int] = set()
        self._known: dict[Hashable, int] = {}

    def __getitem__(self, term: Register) -> Array:
        value: Array = self.registers[term.register]
        return value

    def __setitem__(self, term: Register, value: Array) -> None:
        self.registers[term.register] = value

    def variable(self, axes: tuple[str, ...] = ()) -> Register:
        """A register that the caller fills."""
        self.registers.append(None)
        return Register(len(self.registers) - 1, axes)

    def literal(self, value: Hashable) -> Register:
        """A constant that is passed to an operation as it is."""
        # By text, since 1, 1.0 and True are equal as keys.
        key = repr(value)
        if key not in self._known:
            self._known[key] = len(self.registers)
            self._constants.add(len(self.registers))
            self.registers.append(value)
        return Register(self._known[key])

    def constant(self, values: ArrayLike, axes: tuple[str, ...] = ()) -> Register:
        array = np.asarray(values)
        flat = self.literal(tuple(array.ravel().tolist()))
        kind, shape = self.literal(array.dtype.str), self.literal((*array.shape, 1))
        return self.emit(_filled, (flat, kind, shape), axes)

    def table(self, key: Hashable, make: Callable[[], Array]) -> Register:
        """A constant that may be large, and so is known by its key and not by its entries."""
        if key not in self._known:
            self._known[key] = len(self.registers)
            self._constants.add(len(self.registers))
            self.registers.append(make())
        return Register(self._known[key])

    def is_constant(self, term: Register) -> bool:
        return term.register in self._constants

    def emit(
        self, operation: ArrayFunction, operands: tuple[Register, ...], axes: tuple[str, ...]
    ) -> Register:
        inputs = tuple(operand.register for operand in operands)
        if (operation, inputs) not in self._known:
            result = self.variable()
            self._known[operation, inputs] = result.register
            if self._constants.issuperset(inputs):
                self[result] = operation(*(self.registers[each] for each in inputs))
                self._constants.add(result.register)
            else:
                self.steps.append((result.register, operation, inputs))
        return Register(self._known[operation, inputs], axes)

    def apply(self, operation: ArrayFunction, *operands: Register) -> Register:
        """An operation entry by entry, with the operands' axes matched by name."""
        axes = joined_axes(*operands)
        return self.emit(operation, tuple(self.arranged(each, axes) for each in operands), axes)

    def arranged(self, term: Register, axes: tuple[str, ...]) -> Register:
        """The term, laid out to broadcast against an array with those axes."""
        if axes[len(axes) - len(term.axes) :] == term.axes:
            return term
        order = (*(term.axes.index(axis) for axis in axes if axis in term.axes), len(term.axes))
        spread = tuple(axis in term.axes for axis in axes)
        return self.emit(_arrange, (term, self.literal(order), self.literal(spread)), axes)

    def reduce(self, operation: np.ufunc, term: Register, axis: str) -> Register:
        rest = tuple(other for other in term.axes if other != axis)
        return self.emit(operation.reduce, (term, self.literal(term.axes.index(axis))), rest)

    def play(self, steps: list[tuple[int, ArrayFunction, tuple[int, ...]]]) -> None:
        registers = self.registers
        for result, operation, inputs in steps:
            registers[result] = operation(*[registers[each] for each in inputs])


def joined_axes(*terms: Register) -> tuple[str, ...]:
    axes: tuple[str, ...] = ()
    for term in sorted(terms, key=lambda each: -len(each.axes)):
        axes = (*(axis for axis in term.axes if axis not in axes), *axes)
    return axes


def _filled(entries: tuple[float, ...], kind: str, shape: tuple[int, ...]) -> Array:
    return np.array(entries, dtype=kind).reshape(shape)


def _arrange(array: Array, order: tuple[int, ...], spread: tuple[bool, ...]) -> Array:
    return array.transpose(order)[tuple(slice(None) if kept else None for kept in spread)]
