"""Keeps a few runs of an execution in full."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from operator import itemgetter

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.forms import Quantity, Symbol
from proofcheck.program.transforms import unfolded
from proofcheck.runs.execution.engine import Execution, Sampler
from proofcheck.runs.execution.recorded import Recorded
from proofcheck.runs.execution.tape import Register
from proofcheck.runs.instances.instance import Instance
from proofcheck.runs.numbers import truth, wide
from proofcheck.runs.numbers.balls import ROUNDING, Array, Ball, exact
from proofcheck.runs.numbers.discrete import is_whole
from proofcheck.runs.numbers.entries import Entries
from proofcheck.runs.numbers.errors import CannotJudge
from proofcheck.runs.numbers.grids import Grid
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
        recorded = _with_cancellation(Recorded(instance, tables, len(self._runs)))
        states = instance.model.algorithm.with_role("state")
        if all(is_whole(recorded.tables[state].values) for state in states):
            return replace(recorded, is_rigorous=_draws_are_possible(recorded))
        parts = (
            part for line in instance.model.algorithm.lines for part in fm.walk(unfolded(line))
        )
        return _up_to_doubt(recorded) if any(map(_jumps, parts)) else recorded

    def _table(self, quantity: Quantity) -> Entries:
        instance, value = self._execution.instance, self._execution.compiler.current[quantity]
        spans, rows = instance.index_spans(quantity), self._rows[quantity, value.factor]
        if quantity.role != "state":
            values = Wide(exact(rows[1:], whole=quantity.role == "draw"))
            return Entries(values, (range(1, instance.rounds + 1), *spans))
        finite = np.isfinite(rows) & ~((rows != 0) & (np.abs(rows) < SMALLEST_TRUSTED))
        if value.shift:
            shifts = self._rows[quantity, value.shift]
            finite &= np.isfinite(shifts)
            values = Wide(exact(rows), _drifting(shifts, least=1.0))
        else:
            values = Wide(_drifting(rows, least=0.0))
        # Once a float has left its range, the state is no longer the one that the file defines.
        trusted = finite.all(axis=tuple(range(1, rows.ndim - 1)), keepdims=True)
        values = wide.choose(np.logical_and.accumulate(trusted), values, wide.UNKNOWN)
        return Entries(values, (range(instance.rounds + 1), *spans))


def _draws_are_possible(recorded: Recorded) -> bool:
    """Whether rounding leaves no doubt of it. Floats may draw from the wrong side of a tie."""
    process = recorded.instance.model.algorithm.process
    if process is None or process.action is None:
        return True
    rounds = wide.integers(Grid().axis(range(1, recorded.instance.rounds + 1)))
    try:
        # On a copy, so that the runs do not keep a table that few facts need.
        distribution = replace(recorded, tables=dict(recorded.tables)).table(process.distribution)
    except CannotJudge:
        return False
    chances = distribution.at([rounds, recorded.table(process.action).at([rounds])])
    return bool(np.all(truth.compare(">", chances, wide.ZERO) == truth.TRUE))


def _with_cancellation(recorded: Recorded) -> Recorded:
    """An update's rounding can be far above the state's own size, as in `S + (0.1*3 - 0.3)`.

    So each update is worked out again, with its error, from the floats that it started from.
    """
    instance, tables = recorded.instance, dict(recorded.tables)
    states = instance.model.algorithm.with_role("state")
    floats = {e: _taken_as_exact(table) if e in states else table for e, table in tables.items()}
    counts = _counts(replace(recorded, tables=dict(floats)), states)
    tables |= counts
    replayed = replace(recorded, tables=floats)
    for state in (each for each in states if each not in counts):
        kept = floats[state].values
        errors = np.zeros(kept.shape)
        # A line that is too large for this is too large for any fact about it to be judged.
        with suppress(CannotJudge):
            for span in (range(1), range(1, instance.rounds + 1)):
                rows = slice(span.start, span.stop)
                line = replayed.tabulated(state, span).values
                errors[rows] = _error(kept.rearranged(itemgetter(rows)), line)
        widened = _widened(tables[state].values, np.cumsum(errors, axis=0))
        tables[state] = replace(tables[state], values=widened)
    return replace(recorded, tables=tables)


def _counts(floats: Recorded, states: list[Quantity]) -> dict[Symbol, Entries]:
    """The states, if all are whole numbers that their lines give with no rounding at all."""
    rounds, found = floats.instance.rounds, dict[Symbol, Entries]()
    for state in states:
        kept = floats.tables[state].values
        rows = kept.factor.middle
        if (
            kept.shift
            or np.any(kept.factor.radius)
            or np.any(rows % 1)
            or np.abs(rows).max() > 2**50
        ):
            return {}
        found[state] = replace(floats.tables[state], values=wide.integers(rows))
    floats.tables |= found
    try:
        for state, span in product(states, (range(1), range(1, rounds + 1))):
            kept = found[state].values.rearranged(itemgetter(slice(span.start, span.stop)))
            if np.any(truth.compare("=", kept, floats.tabulated(state, span).values) != truth.TRUE):
                return {}
    except CannotJudge:
        return {}
    return found


def _taken_as_exact(table: Entries) -> Entries:
    values = table.values
    radius = np.where(values.is_known, 0.0, np.inf)
    shift = values.shift and exact(values.shift.middle)
    return replace(table, values=Wide(Ball(values.factor.middle, radius), shift))


def _error(kept: Wide, line: Wide) -> Array:
    """How far the line's value may be from the float: relatively, if that has a shift."""
    gap = ((line / kept).normalised() - wide.ONE if kept.shift else line - kept).as_ball()
    error = np.nan_to_num(np.abs(gap.middle) + gap.radius, nan=0.0, posinf=0.0)
    is_lost = kept.factor.is_zero & ~line.factor.is_zero & (kept.shift is not None)
    return np.where(is_lost, 1.0, error)


def _widened(values: Wide, error: Array) -> Wide:
    if values.shift is None:
        return Wide(Ball(values.factor.middle, np.maximum(values.factor.radius, error)))
    shift = Ball(values.shift.middle, np.maximum(values.shift.radius, 2 * error))
    return wide.choose(error < 0.5, Wide(values.factor, shift), wide.UNKNOWN)


def _jumps(form: fm.Form) -> bool:
    """Whether it turns real numbers into a truth or an integer, which rounding may change."""
    return form.sort != "real" and any(each.sort == "real" for each in fm.children(form))


def _up_to_doubt(recorded: Recorded) -> Recorded:
    """Floats may have taken the wrong side of a tie, and from then on a state is not known."""
    algorithm, rounds = recorded.instance.model.algorithm, recorded.instance.rounds
    states, agrees = algorithm.with_role("state"), np.ones((rounds + 1, recorded.count), dtype=bool)
    tables = dict(recorded.tables)
    for state, span in product(states, (range(1), range(1, rounds + 1))):
        rows = slice(span.start, span.stop)
        kept = recorded.tables[state].values.rearranged(itemgetter(rows))
        same = truth.compare("=", kept, recorded.tabulated(state, span).values) >= truth.TIE
        agrees[rows] &= same.all(axis=tuple(range(1, same.ndim - 1)))
    for state in states:
        so_far = np.expand_dims(
            np.logical_and.accumulate(agrees), tuple(range(1, len(state.parameters)))
        )
        values = wide.choose(so_far, tables[state].values, wide.UNKNOWN)
        tables[state] = replace(tables[state], values=values)
    return replace(recorded, tables=tables)


def record_runs(instance: Instance, runs: int) -> Recorded:
    if instance.rounds * instance.width > MOST_RECORDED:
        raise InputError(f"a run with more than {MOST_RECORDED:,} entries is too long to keep.")
    execution = Execution(instance, runs)
    recorder = Recorder(execution, range(runs))
    for number in execution.rounds(Sampler(instance, runs)):
        recorder.note(number)
    return recorder.finished()


def _drifting(rows: Array, least: float) -> Ball:
    """A state, with an allowance for the rounding of every update so far.

    The errors are added up but not amplified, so it is no bound: what fails on such states is
    only suspected, until a replay confirms it.
    """
    return Ball(rows, 2 * ROUNDING * np.cumsum(np.abs(rows) + least, axis=0))
