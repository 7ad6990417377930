"""Sums over the rounds, kept for every run as it goes, so that no run need be stored."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.forms import Binder, Quantity, Symbol, Variable
from proofcheck.program.transforms import substituted
from proofcheck.program.writing import text_of
from proofcheck.runs.execution.engine import Execution
from proofcheck.runs.execution.tape import Register
from proofcheck.runs.instances.instance import MOST_ENTRIES
from proofcheck.runs.instances.model import reads_run
from proofcheck.runs.numbers import wide
from proofcheck.runs.numbers.array_evaluator import KEPT, NEEDS_OTHER_RUNS, ArrayEvaluator
from proofcheck.runs.numbers.entries import Entries, Families
from proofcheck.runs.numbers.errors import CannotJudge
from proofcheck.runs.numbers.floats import Array
from proofcheck.runs.numbers.grids import Grid
from proofcheck.runs.numbers.wide import Wide
from proofcheck.syntax.errors import InputError

Binders = Mapping[Variable, Binder]


def under_binders(
    form: fm.Form, bound: Binders, change: Callable[[fm.Form, Binders], fm.Form]
) -> fm.Form:
    """Apply `change` to each direct part, telling it which binders are in force there."""
    if isinstance(form, fm.Binding):
        bound = {**bound, form.binder.variable: form.binder}
    return fm.map_children(form, lambda part: change(part, bound))


def mean_outside(form: fm.Form) -> fm.Form:
    """A sum of plain expectations as the expectation of a sum, whose range is not random."""
    if isinstance(form, fm.Reduce) and form.reduction == "sum" and not form.random:
        inner = mean_outside(form.body)
        if isinstance(inner, fm.Expectation) and inner.given is None:
            return replace(inner, body=replace(form, body=inner.body, source=None), source=None)
    return form


def kept_entry(name: str, body: fm.Form, bound: Binders) -> fm.Use:
    """A new variable for the body's values, indexed by its bound variables."""
    indices = (each for index, each in bound.items() if index in body.free)
    return fm.entry_of(Variable(KEPT + name, "real", tuple(indices)))


@dataclass(frozen=True)
class Kept:
    """`form` is the sum of `term` over the rounds if it `is_summed`, and else its last value."""

    form: fm.Form
    term: fm.Form
    is_summed: bool
    spans: tuple[range, ...]


class Totals:
    def __init__(self, execution: Execution) -> None:
        self.execution = execution
        self.kept: dict[Symbol, Kept] = {}
        self._registers: dict[Symbol, Register] = {}

    def rewritten(self, form: fm.Form, bound: Binders) -> fm.Form:
        """The form, reading kept totals and last values in place of the rounds.

        Raises InputError if it needs more of a run than that.
        """
        rounds = self.execution.instance.model.algorithm.round
        if not reads_run(form):
            return form
        match form := mean_outside(form):
            case fm.Reduce("sum", binder, body) if binder.bounds == rounds.bounds:
                this_round = substituted(body, {binder.variable: fm.Use(rounds.variable)})
                return self._keep(form, this_round, bound, summed=True)
            case fm.Use(Quantity() as quantity, (last, *rest)) if last == rounds.bounds[1]:
                this_round = fm.Use(quantity, (fm.Use(rounds.variable), *rest))
                return self._keep(form, this_round, bound, summed=False)
            case fm.Under():
                raise InputError(f"`{text_of(form)}` is about other runs.", form.position)
            case fm.Use() | fm.Fixed():
                message = f"`{text_of(form)}` is neither in a sum over all rounds nor at the last."
                raise InputError(message, form.position)
        return under_binders(form, bound, self.rewritten)

    def _keep(self, form: fm.Form, term: fm.Form, bound: Binders, summed: bool) -> fm.Form:
        entry = kept_entry(f"total{len(self.kept)}", term, bound)
        spans = tuple(map(self.execution.instance.span, entry.symbol.parameters))
        if not 0 < math.prod(map(len, spans)) * self.execution.runs <= MOST_ENTRIES:
            raise InputError(f"`{text_of(term)}` has too many entries, or none.", term.position)
        self._watch(entry.symbol, Kept(form, term, summed, spans))
        return entry

    def _watch(self, label: Symbol, kept: Kept) -> None:
        self._registers[label] = self.execution.watch(kept.term, label.parameters, kept.is_summed)
        self.kept[label] = kept

    def afresh(self, form: fm.Form, runs: int) -> "Totals":
        """Those that the form reads, on a new execution with that many runs."""
        totals = Totals(Execution(self.execution.instance, runs))
        for label, kept in self.kept.items():
            if label in form.free:
                totals._watch(label, kept)
        return totals

    @property
    def summed(self) -> set[Symbol]:
        return {label for label, kept in self.kept.items() if kept.is_summed}

    def values(self, label: Symbol) -> Wide:
        """After the latest round."""
        execution, term = self.execution, self._registers[label]
        is_summed = self.kept[label].is_summed
        values = execution.totals[term.register] if is_summed else execution.tape[term]
        return wide.unknown_where(~np.isfinite(values), Wide(values))

    def so_far(self, average: Callable[[Wide], Wide]) -> "Summary":
        """The totals after the latest round, with that meaning for E."""
        tables = {
            label: Entries(self.values(label), kept.spans) for label, kept in self.kept.items()
        }
        return Summary(tables, self.execution.runs, average)


@dataclass(frozen=True)
class Summary:
    """All the runs, known by their totals alone. `average` gives E its meaning."""

    tables: Mapping[Symbol, Entries]
    count: int
    average: Callable[[Wide], Wide]

    def read(self, on: ArrayEvaluator, symbol: Symbol, arguments: list[Wide], scope: Grid) -> Wide:
        return self.tables[symbol].at(arguments)

    def expect(self, on: ArrayEvaluator, body: fm.Form, given: Wide | None, scope: Grid) -> Wide:
        if given is not None:
            raise CannotJudge("a conditional expectation needs more of a run than its totals")
        return self.average(on.number(body, scope))

    def under(self, numbers: Mapping[str, Wide], families: Families) -> "Summary":
        raise CannotJudge(NEEDS_OTHER_RUNS)

    def across(
        self, on: ArrayEvaluator, claim: fm.Fixed | fm.Known | fm.Always, scope: Grid
    ) -> Array:
        raise CannotJudge("it needs more of a run than its totals")
