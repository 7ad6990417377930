"""Keeps a few runs of an execution in full."""

from collections.abc import Sequence

import numpy as np

from proofcheck.program.forms import Quantity, Symbol
from proofcheck.runs.execution.engine import Execution, Sampler
from proofcheck.runs.execution.recorded import Recorded
from proofcheck.runs.execution.tape import Register
from proofcheck.runs.instances.instance import Instance
from proofcheck.runs.numbers import wide
from proofcheck.runs.numbers.entries import Entries
from proofcheck.runs.numbers.floats import Array
from proofcheck.runs.numbers.wide import Wide
from proofcheck.syntax.errors import InputError

# Rounds times entries of the largest quantity, for one run. It keeps the facts within 1 GB.
MOST_RECORDED = 2_000_000
SMALLEST_TRUSTED = 1e-100


class Recorder:
    """`runs` are the places of those that it keeps."""

    def __init__(self, execution: Execution, runs: Sequence[int]) -> None:
        self._execution = execution
        self._runs = np.array(runs)
        self._rows: dict[tuple[Quantity, Register], Array] = {}
        instance, compiler = execution.instance, execution.compiler
        self._kept = [e for e in instance.model.algorithm.quantities if e.role != "computed"]
        for quantity in self._kept:
            count = 1 if quantity in instance.fixed else len(runs)
            value, start = compiler.current[quantity], compiler.previous.get(quantity)
            firsts = (start.factor, start.shift) if start else (None, None)
            for term, first in zip((value.factor, value.shift), firsts, strict=True):
                if term:
                    rows = np.zeros((instance.rounds + 1, *instance.shape(quantity), count))
                    rows[0] = execution.tape[first] if first else 0
                    self._rows[quantity, term] = rows

    def note(self, number: int) -> None:
        tape = self._execution.tape
        for (_, term), rows in self._rows.items():
            values = tape[term]
            rows[number] = values if values.shape[-1] == 1 else values.take(self._runs, axis=-1)

    def finished(self) -> Recorded:
        instance = self._execution.instance
        tables: dict[Symbol, Entries] = {quantity: self._table(quantity) for quantity in self._kept}
        return Recorded(instance, tables, len(self._runs))

    def _table(self, quantity: Quantity) -> Entries:
        instance, value = self._execution.instance, self._execution.compiler.current[quantity]
        spans, rows = instance.index_spans(quantity), self._rows[quantity, value.factor]
        if quantity.role != "state":
            return Entries(Wide(rows[1:]), (range(1, instance.rounds + 1), *spans))
        finite = np.isfinite(rows) & ~((rows != 0) & (np.abs(rows) < SMALLEST_TRUSTED))
        shifts = self._rows[quantity, value.shift] if value.shift else None
        if shifts is not None:
            finite &= np.isfinite(shifts)
        # Once a float has left its range, the state is no longer the one that the file defines.
        trusted = finite.all(axis=tuple(range(1, rows.ndim - 1)), keepdims=True)
        values = wide.unknown_where(~np.logical_and.accumulate(trusted), Wide(rows, shifts))
        return Entries(values, (range(instance.rounds + 1), *spans))


def record_runs(instance: Instance, runs: int) -> Recorded:
    if instance.rounds * instance.width > MOST_RECORDED:
        raise InputError(f"a run with more than {MOST_RECORDED:,} entries is too long to keep.")
    execution = Execution(instance, runs)
    recorder = Recorder(execution, range(runs))
    for number in execution.rounds(Sampler(instance, runs)):
        recorder.note(number)
    return recorder.finished()
