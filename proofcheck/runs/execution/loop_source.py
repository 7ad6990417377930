"""Writes a tape as the source of a plain loop over runs, rounds and entries, for numba.

The source holds only NumPy's names and whole numbers. No text of a file ever reaches it.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import numpy as np

from proofcheck.runs.numbers.tape import (
    Arrangement,
    Lookup,
    Reduction,
    RunningTotal,
    Step,
    Tape,
)

Index = tuple[str, ...]


class LoopSource:
    """`text` defines `play(memory, states, first_run, last_run, rounds, *inputs, *outputs)`.

    It plays `lanes` runs side by side, so that the processor need not wait for any one. `memory`
    holds registers at their `offsets`: each constant once, and any other once for each lane.
    It starts with the states and their updates. `states` has a column for each run.
    """

    def __init__(self, tape: Tape, lanes: int) -> None:
        self._tape, self.lanes = tape, lanes
        self._lines: list[str] = []
        self._depth = 0
        self._inlined = _used_in_one_place(tape)
        self.offsets: dict[int, int] = {}
        self.size = 0
        for state in tape.updates:
            self._reserve(state)
        self._updates, self.size = self.size, 2 * self.size
        arrays = [f"input{number}" for number in tape.inputs]
        arrays += [f"output{place}" for place in range(len(tape.outputs))]
        parameters = ", ".join(["memory, states, first_run, last_run, rounds", *arrays])
        with self._block(f"def play({parameters})"):
            self._write_runs()
        self.text = "\n".join(self._lines)

    def _write_runs(self) -> None:
        state = self._memory(0, "entry")
        with self._block(f"for run in range(first_run, last_run, {self.lanes})"):
            self._line("lane = 0")
            self._for_each_state(f"{state} = states[entry, run + lane]")
            with self._block("for row in range(rounds)"):
                self._write_round()
                self._for_each_state(f"{state} = {self._memory(self._updates, 'entry')}")
            self._for_each_state(f"states[entry, run + lane] = {state}")

    def _write_round(self) -> None:
        tape = self._tape
        for step in tape.steps:
            if step.result not in self._inlined:
                self._write_step(step)
        for place, (number, _) in enumerate(tape.outputs):
            shape, output = tape.shape(number), f"output{place}"
            with self._loops(shape) as index, self._block(f"if run + lane < {output}.shape[2]"):
                value = self._value(number, index)
                self._line(f"{output}[row, {_flat(index, shape)}, run + lane] = {value}")
        for state, update in tape.updates.items():
            shape, start = tape.shape(state), self._updates + self.offsets[state]
            with self._loops(shape) as index:
                value = self._value(update, index)
                self._line(f"{self._memory(start, _flat(index, shape))} = {value}")

    def _write_step(self, step: Step) -> None:
        result, terms, shape = step.result, step.operands[0], self._tape.shape(step.result)
        match step.operation:
            case RunningTotal():
                with self._loops(shape) as index:
                    term, before = self._value(terms, index), self._value(result, ("(i0 - 1)",))
                    self._line(f"{self._value(result, index)} = {term} + ({before} if i0 else 0.0)")
            case Reduction(join, axis):
                with self._loops(self._tape.shape(terms)) as index:
                    term = self._value(terms, index)
                    total = self._value(result, (*index[:axis], *index[axis + 1 :]))
                    joined = f"np.{join.__name__}({total}, {term})"
                    self._line(f"{total} = {joined} if {index[axis]} else {term}")
            case _:
                with self._loops(shape) as index:
                    value = self._expression(step, index)
                    self._line(f"{self._value(result, index)} = {value}")

    def _expression(self, step: Step, index: Index) -> str:
        first, *rest = step.operands
        match step.operation:
            case Arrangement(origins):
                own = range(len(self._tape.shape(first)))
                return self._value(first, tuple(index[origins.index(axis)] for axis in own))
            case Lookup(spans):
                pairs = list(zip([self._value(each, index) for each in rest], spans, strict=True))
                inside = " and ".join(f"{span.start} <= {at} < {span.stop}" for at, span in pairs)
                offsets = tuple(f"(int({at}) - {span.start})" for at, span in pairs)
                return f"{self._value(first, offsets)} if {inside} else np.nan"
        operands = [self._value(each, index) for each in step.operands]
        if step.operation is np.where:
            return "{1} if {0} else {2}".format(*operands)
        return f"np.{cast(np.ufunc, step.operation).__name__}({', '.join(operands)})"

    def _value(self, number: int, index: Index) -> str:
        """A register's entry, at an index that is broadcast against it."""
        shape = self._tape.shape(number)
        index = index[len(index) - len(shape) :]
        if number in self._tape.inputs:
            column = f"min(run + lane, input{number}.shape[2] - 1)"
            return f"input{number}[row, {_flat(index, shape)}, {column}]"
        if number in self._inlined:
            self._line(f"value{number} = {self._expression(self._inlined[number], index)}")
            return f"value{number}"
        if number not in self.offsets:
            self._reserve(number)
        if number in self._tape.constants:
            return f"memory[{self.offsets[number]} + {_flat(index, shape)}]"
        return self._memory(self.offsets[number], _flat(index, shape))

    def _memory(self, offset: int, entry: str) -> str:
        return f"memory[{offset} + ({entry}) * {self.lanes} + lane]"

    def _reserve(self, number: int) -> None:
        self.offsets[number] = self.size
        copies = 1 if number in self._tape.constants else self.lanes
        self.size += copies * math.prod(self._tape.shape(number))

    def _for_each_state(self, line: str) -> None:
        with self._block(f"for entry in range({self._updates // self.lanes})"), self._loops(()):
            self._line(line)

    def _line(self, text: str) -> None:
        self._lines.append("    " * self._depth + text)

    @contextmanager
    def _block(self, *headers: str) -> Iterator[None]:
        for header in headers:
            self._line(f"{header}:")
            self._depth += 1
        yield
        self._depth -= len(headers)

    @contextmanager
    def _loops(self, shape: tuple[int, ...]) -> Iterator[Index]:
        loops = [f"for i{axis} in range({size})" for axis, size in enumerate(shape)]
        with self._block(*loops, *[f"for lane in range({self.lanes})"] * (self.lanes > 1)):
            yield tuple(f"i{axis}" for axis in range(len(shape)))


def _flat(index: Index, shape: tuple[int, ...]) -> str:
    axes = (axis for axis, size in enumerate(shape) if size > 1)
    return " + ".join(f"{index[axis]} * {math.prod(shape[axis + 1 :])}" for axis in axes) or "0"


def _used_in_one_place(tape: Tape) -> dict[int, Step]:
    """The steps that are worked out where they are used. Fewer loops compile and run faster."""
    # For each register, the number of entries over which each of its users loops.
    loops = defaultdict[int, list[int]](list)
    for number in (*tape.updates.values(), *(number for number, _ in tape.outputs)):
        loops[number].append(math.prod(tape.shape(number)))
    for step in tape.steps:
        looped = step.operands[0] if isinstance(step.operation, Reduction) else step.result
        for operand in step.operands:
            loops[operand].append(math.prod(tape.shape(looped)))
        if isinstance(step.operation, Lookup):
            # A table is read at any index, and so has to be stored.
            loops[step.operands[0]].append(0)
    return {
        step.result: step
        for step in tape.steps
        if not isinstance(step.operation, Reduction | RunningTotal)
        and loops[step.result] in ([], [math.prod(tape.shape(step.result))])
    }
