"""Sums over the rounds, kept for every run as it goes, so that no run need be stored."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from proofcheck.runs.execution.engine import Execution
from proofcheck.runs.execution.instance import MOST_ENTRIES
from proofcheck.runs.execution.recorded import Table
from proofcheck.runs.execution.tape import Term
from proofcheck.runs.numbers.array_evaluator import CannotJudge, Evaluator, Scope
from proofcheck.runs.numbers.balls import ROUNDING, Array, Ball
from proofcheck.runs.numbers.wide import Wide
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.printer import show

Binders = Mapping[str, ex.Binder]


def under_binders(
    expr: ex.Expr, bound: Binders, change: Callable[[ex.Expr, Binders], ex.Expr]
) -> ex.Expr:
    """Apply `change` to each direct part, telling it which binders are in force there."""
    if isinstance(expr, ex.Big | ex.ForAll | ex.Lambda):
        bound = {**bound, **{binder.name: binder for binder in expr.binders}}
    return ex.map_children(expr, lambda part: change(part, bound))


class Totals:
    def __init__(self, execution: Execution) -> None:
        self.execution = execution
        self._kept: dict[str, tuple[Term, bool, tuple[range, ...]]] = {}

    def rewritten(self, expr: ex.Expr, bound: Binders) -> ex.Expr:
        """The expression, reading kept totals and last values in place of the rounds.

        Raises InputError if it needs more of a run than that.
        """
        model = self.execution.instance.model
        if not model.is_random(expr):
            return expr
        match expr:
            case ex.Big("sum", ex.Expectation(body, None), binders):
                return ex.Expectation(self.rewritten(ex.Big("sum", body, binders), bound))
            case ex.Big("sum", body, binders) if rounds := self._over_rounds(binders, bound):
                others = tuple(binder for binder in binders if binder is not rounds)
                body = ex.Big("sum", body, others) if others else body
                return self._keep(body, rounds.name, bound)
            case ex.Index(name, (last, *rest)) if self._is_last(name, last, bound):
                return self._keep(ex.Index(name, (ex.Name("#round"), *rest)), "#round", bound)
            case ex.Name(name) | ex.Index(name) | ex.Call(name) if name not in ex.FUNCTIONS:
                message = f"`{show(expr)}` is neither in a sum over all rounds nor at the last."
                raise InputError(message, expr.position)
        return under_binders(expr, bound, self.rewritten)

    def _over_rounds(self, binders: tuple[ex.Binder, ...], bound: Binders) -> ex.Binder | None:
        ends = ex.bounds(self.execution.instance.model.round)
        if ex.free_names(ends[1]) & {*bound, *(binder.name for binder in binders)}:
            return None
        return next((binder for binder in binders if ex.bounds(binder) == ends), None)

    def _is_last(self, name: str, number: ex.Expr, bound: Binders) -> bool:
        model = self.execution.instance.model
        hidden = ex.free_names(number).intersection(bound)
        return name in model.indices and number == model.round.high and not hidden

    def _keep(self, body: ex.Expr, round_name: str, bound: Binders) -> ex.Expr:
        instance = self.execution.instance
        names = sorted(ex.free_names(body).intersection(bound) - {round_name})
        spans = tuple(instance.span(bound[name]) for name in names)
        if not 0 < math.prod(map(len, spans)) * self.execution.runs <= MOST_ENTRIES:
            raise InputError(f"`{show(body)}` has too many entries, or none.", body.position)
        binders = tuple(replace(bound[name], name=f"#{name}") for name in names)
        renaming = {name: ex.Name(f"#{name}") for name in names}
        renaming[round_name] = ex.Name(instance.model.round.name)
        summed = round_name != "#round"
        term = self.execution.watch(ex.substitute(body, renaming), binders, summed)
        label = f"#total{len(self._kept)}"
        self._kept[label] = (term, summed, spans)
        return ex.Index(label, tuple(map(ex.Name, names)))

    def so_far(self, average: Callable[[Wide], Wide]) -> "Summary":
        """The totals after the latest round, with that meaning for E."""
        execution, rounds = self.execution, self.execution.instance.rounds
        tables = {}
        for label, (term, summed, spans) in self._kept.items():
            values = execution.totals[term.register] if summed else execution.tape[term]
            finite = np.isfinite(values)
            radius = np.where(finite, rounds * ROUNDING * (np.abs(values) + rounds), np.inf)
            tables[label] = Table(Wide(Ball(np.where(finite, values, 0.0), radius)), spans)
        return Summary(tables, execution.runs, average)


@dataclass(frozen=True)
class Summary:
    """All the runs, known by their totals alone. `average` gives E its meaning."""

    tables: Mapping[str, Table]
    count: int
    average: Callable[[Wide], Wide]

    def read(self, on: Evaluator, name: str, arguments: list[Wide], scope: Scope) -> Wide:
        return self.tables[name].at(arguments)

    def expect(self, on: Evaluator, body: ex.Expr, given: Wide | None, scope: Scope) -> Wide:
        if given is not None:
            raise CannotJudge("a conditional expectation needs more of a run than its totals")
        return self.average(on.number(body, scope))

    def independent(self, on: Evaluator, claim: ex.Fixed | ex.Known, scope: Scope) -> Array:
        raise CannotJudge("it needs more of a run than its totals")
