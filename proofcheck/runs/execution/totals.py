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
from proofcheck.runs.execution.recorded import Recorded
from proofcheck.runs.instances.instance import MOST_ENTRIES
from proofcheck.runs.instances.model import reads_run
from proofcheck.runs.numbers import wide
from proofcheck.runs.numbers.array_evaluator import KEPT, ArrayEvaluator
from proofcheck.runs.numbers.entries import Entries
from proofcheck.runs.numbers.errors import CannotJudge
from proofcheck.runs.numbers.floats import Array
from proofcheck.runs.numbers.grids import Grid
from proofcheck.runs.numbers.optima import solution_on_runs
from proofcheck.runs.numbers.tape import Register
from proofcheck.runs.numbers.wide import Wide
from proofcheck.syntax.errors import InputError

Binders = Mapping[Variable, Binder]


def sums_inside_means(form: fm.Form) -> fm.Form:
    """With each sum of plain expectations as the expectation of a sum, which has one error."""
    match form := fm.map_children(form, sums_inside_means):
        case fm.Reduce("sum", _, fm.Expectation(body, None) as mean) if not form.random:
            return replace(mean, body=replace(form, body=body, source=None), source=None)
    return form


@dataclass(frozen=True)
class Kept:
    """A sum over the rounds or a last value, as a state of the tape."""

    register: Register
    spans: tuple[range, ...]


class Totals:
    def __init__(self, execution: Execution) -> None:
        self.execution = execution
        self.kept: dict[Symbol, Kept] = {}

    def rewritten(self, form: fm.Form, bound: Binders) -> fm.Form:
        """The form, reading kept totals and last values in place of the rounds.

        Raises InputError if it needs more of a run than that.
        """
        rounds = self.execution.instance.model.algorithm.round
        match form:
            case _ if not reads_run(form):
                return form
            case fm.Reduce("sum", binder, body) if binder.bounds == rounds.bounds:
                this_round = substituted(body, {binder.variable: fm.Use(rounds.variable)})
                return self._keep(this_round, bound, summed=True)
            case fm.Use(Quantity() as quantity, (last, *rest)) if last == rounds.bounds[1]:
                this_round = fm.Use(quantity, (fm.Use(rounds.variable), *rest))
                return self._keep(this_round, bound, summed=False)
            case fm.Optimum():
                solution = solution_on_runs(form, self.execution.instance.families)
                if solution is None or solution.root:
                    raise InputError(f"`{text_of(form)}` has no formula in totals.", form.position)
                return self.rewritten(solution.or_no_value, bound)
            case fm.Under():
                raise InputError(f"`{text_of(form)}` is about other runs.", form.position)
            case fm.Use() | fm.Fixed():
                message = f"`{text_of(form)}` is neither in a sum over all rounds nor at the last."
                raise InputError(message, form.position)
        if isinstance(form, fm.Binding):
            bound = {**bound, form.binder.variable: form.binder}
        return fm.map_children(form, lambda part: self.rewritten(part, bound))

    def _keep(self, term: fm.Form, bound: Binders, summed: bool) -> fm.Form:
        indices = tuple(binder for index, binder in bound.items() if index in term.free)
        spans = tuple(map(self.execution.instance.span, indices))
        if not 0 < math.prod(map(len, spans)) * self.execution.runs <= MOST_ENTRIES:
            raise InputError(f"`{text_of(term)}` has too many entries, or none.", term.position)
        label = Variable(f"{KEPT}total{len(self.kept)}", "real", indices)
        self.kept[label] = Kept(self.execution.watch(term, indices, summed), spans)
        return fm.entry_of(label)

    @property
    def summed(self) -> set[Symbol]:
        return {
            label for label, kept in self.kept.items() if kept.register in self.execution.totals
        }

    def so_far(self, average: Callable[[Array], Array]) -> "Summary":
        """The totals after the latest round, with that meaning for E."""
        tables: dict[Symbol, Entries] = {}
        for label, kept in self.kept.items():
            values = self.execution.tape[kept.register]
            tables[label] = Entries(
                wide.unknown_where(~np.isfinite(values), Wide(values)), kept.spans
            )
        return Summary(self.execution.instance, tables, self.execution.runs, average=average)


@dataclass(kw_only=True)
class Summary(Recorded):
    """All the runs, known by their totals alone. `average` gives E its meaning."""

    average: Callable[[Array], Array]

    def read(self, on: ArrayEvaluator, symbol: Symbol, arguments: list[Wide], scope: Grid) -> Wide:
        return self.tables[symbol].at(arguments)

    def expect(self, on: ArrayEvaluator, body: fm.Form, given: Wide | None, scope: Grid) -> Wide:
        if given is not None:
            raise CannotJudge("a conditional expectation needs more of a run than its totals")
        return wide.plain(self.average(on.number(body, scope).floats()))

    def across(
        self, on: ArrayEvaluator, claim: fm.Fixed | fm.Known | fm.Always, scope: Grid
    ) -> Array:
        raise CannotJudge("it needs more of a run than its totals")
