"""Keeps the first few runs of an execution in full."""

import numpy as np

from proofcheck.runs.execution.engine import Execution, Sampler
from proofcheck.runs.execution.instance import Instance
from proofcheck.runs.execution.recorded import Recorded, Table
from proofcheck.runs.execution.tape import Term
from proofcheck.runs.numbers import wide
from proofcheck.runs.numbers.balls import ROUNDING, Array, Ball, exact
from proofcheck.runs.numbers.wide import Wide
from proofcheck.syntax.errors import InputError

# Rounds times entries of the largest quantity, for one run. It keeps the facts within 1 GB.
MOST_RECORDED = 2_000_000
SMALLEST_TRUSTED = 1e-100


class Recorder:
    def __init__(self, execution: Execution, runs: int) -> None:
        self._execution = execution
        self._runs = runs
        self._rows: dict[Term, Array] = {}
        instance, compiler = execution.instance, execution.compiler
        model = instance.model
        self._names = [*model.families, *model.initial, *([model.draw.name] if model.draw else [])]
        for name in self._names:
            count = 1 if name in instance.fixed else runs
            value, start = compiler.current[name], compiler.previous.get(name)
            firsts = (start.factor, start.shift) if start else (None, None)
            for term, first in zip((value.factor, value.shift), firsts, strict=True):
                if term:
                    rows = np.zeros((instance.rounds + 1, *instance.shape(name), count))
                    rows[0] = execution.tape[first] if first else 0
                    self._rows[Term(term.register, (name,))] = rows

    def note(self, number: int) -> None:
        tape = self._execution.tape
        for term, rows in self._rows.items():
            rows[number] = tape[term][..., : self._runs]

    def finished(self) -> Recorded:
        tables = {name: self._table(name) for name in self._names}
        return Recorded(self._execution.instance, tables, self._runs)

    def _table(self, name: str) -> Table:
        instance, value = self._execution.instance, self._execution.compiler.current[name]
        spans = tuple(instance.spans[index] for index in instance.model.indices[name])
        rows = self._rows[Term(value.factor.register, (name,))]
        if name not in instance.model.initial:
            values = Wide(exact(rows[1:], whole=name not in instance.model.families))
            return Table(values, (range(1, instance.rounds + 1), *spans))
        finite = np.isfinite(rows) & ~((rows != 0) & (np.abs(rows) < SMALLEST_TRUSTED))
        if value.shift:
            shifts = self._rows[Term(value.shift.register, (name,))]
            finite &= np.isfinite(shifts)
            values = Wide(exact(rows), _drifting(shifts, least=1.0))
        else:
            values = Wide(_drifting(rows, least=0.0))
        # Once a float has left its range, the state is no longer the one that the file defines.
        trusted = finite.all(axis=tuple(range(1, rows.ndim - 1)), keepdims=True)
        values = wide.choose(np.logical_and.accumulate(trusted), values, wide.UNKNOWN)
        return Table(values, (range(instance.rounds + 1), *spans))


def record_runs(instance: Instance, runs: int) -> Recorded:
    if instance.rounds * instance.width > MOST_RECORDED:
        raise InputError(f"a run with more than {MOST_RECORDED:,} entries is too long to keep.")
    execution = Execution(instance, runs)
    recorder = Recorder(execution, runs)
    for number in execution.rounds(Sampler(instance, runs)):
        recorder.note(number)
    return recorder.finished()


def _drifting(rows: Array, least: float) -> Ball:
    """A state, with an allowance for the rounding of every update so far.

    The errors are added up but not amplified: the facts hold for any actions, and so for the
    slightly different states that rounding leads to.
    """
    return Ball(rows, 2 * ROUNDING * np.cumsum(np.abs(rows) + least, axis=0))
