"""Plain expectations by sampling: of bounded quantities only, and within a confidence bound.

The sample mean of an importance-weighted estimate can be far from its true mean in nearly every
batch, so a standard error is no guide. A bound that is valid needs the quantity's range.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.forms import Symbol, Variable
from proofcheck.program.writing import text_of
from proofcheck.refute.confirming.identities import Real
from proofcheck.runs.execution.totals import (
    Binders,
    Summary,
    Totals,
    kept_entry,
    mean_outside,
    under_binders,
)
from proofcheck.runs.instances import ranges
from proofcheck.runs.instances.model import reads_run
from proofcheck.runs.instances.parameters import as_numbers
from proofcheck.runs.judging.mean_confirmation import allowed_error, replays_agree
from proofcheck.runs.numbers import wide
from proofcheck.runs.numbers.array_evaluator import ArrayEvaluator
from proofcheck.runs.numbers.errors import CannotJudge
from proofcheck.runs.numbers.exact import Givens, between, rounded
from proofcheck.runs.numbers.floats import Array
from proofcheck.runs.numbers.grids import Grid
from proofcheck.runs.numbers.wide import Wide
from proofcheck.syntax.errors import InputError

# The chance that one expectation lies outside its bound, at any of its indices.
ERROR_PROBABILITY = 1e-6


def confidence_radius(samples: Array, limits: ranges.Range, entries: int = 1) -> Array:
    """How far each of that many means, over the last axis, may be from the true one.

    It is the smaller of Hoeffding's bound and the empirical Bernstein bound of Maurer and Pontil.
    Each side of each gets a quarter of the error probability.
    """
    width, runs = limits[1] - limits[0], samples.shape[-1]
    level = math.log(8 * entries / ERROR_PROBABILITY)
    radius = np.asarray(width * math.sqrt(level / (2 * runs)))
    if runs > 1:
        deviation = samples.std(axis=-1, ddof=1, keepdims=True)
        bernstein = deviation * math.sqrt(2 * level / runs) + 7 * width * level / (3 * (runs - 1))
        radius = np.minimum(radius, bernstein)
    return radius


@dataclass
class Estimate:
    """The mean of `body`, a function of totals. `entries` counts the means that share its risk."""

    symbol: Symbol
    body: fm.Form
    limits: ranges.Range
    summary: Callable[[], Summary]
    entries: int = 1

    def mean(self, on: ArrayEvaluator, arguments: list[Wide], scope: Grid) -> Wide:
        """The sample mean, or an end of its bound if the parameter of its name is 1 or -1."""
        if any(argument.shape[-1:] not in ((), (1,)) for argument in arguments):
            raise CannotJudge("an index inside this expectation depends on the run")
        mean, radius = self._bound(on, arguments, scope)
        on.doubts.append(
            f"the confidence bound from {self.summary().count:,} runs is too wide to tell; "
            "an inequality may yield to more runs"
        )
        end = on.parameters.get(self.symbol.name, wide.ZERO).floats()
        return wide.unknown_where(
            ~np.isfinite(mean), wide.plain(np.clip(mean + end * radius, *self.limits))
        )

    def interval(self, givens: Givens, arguments: tuple[Real, ...]) -> Real:
        """One that holds the true mean."""
        on = ArrayEvaluator(as_numbers(givens.numbers), families=givens.families)
        mean, radius = self._bound(on, list(map(rounded, arguments)), Grid())
        return between((mean - radius).item(), (mean + radius).item())

    def _bound(self, on: ArrayEvaluator, arguments: list[Wide], scope: Grid) -> tuple[Array, Array]:
        summary, variables = self.summary(), (each.variable for each in self.symbol.parameters)
        inner = replace(scope, values=dict(zip(variables, arguments, strict=True)), branch=None)
        evaluator = ArrayEvaluator(on.parameters, summary, families=on.families)
        evaluator.reserve(self.body, inner)
        values = evaluator.number(self.body, inner).floats()
        samples = np.broadcast_to(values, np.broadcast_shapes(values.shape, (summary.count,)))
        self.entries = max(self.entries, samples.size // summary.count)
        rounding = allowed_error(np.abs(samples).max(axis=-1, keepdims=True))
        radius = confidence_radius(samples, self.limits, self.entries) + rounding
        return samples.mean(axis=-1, keepdims=True), radius


class Estimates:
    """Plans the plain expectations before an execution, and gives their values after it."""

    def __init__(self, totals: Totals) -> None:
        self._totals = totals
        self.known: dict[Symbol, Estimate] = {}

    def rewritten(self, form: fm.Form, bound: Binders) -> fm.Form:
        """The expression with each plain E and Pr replaced. Raises CannotJudge if one cannot be."""
        instance = self._totals.execution.instance
        # One bound on a whole sum is much narrower than a bound on each term.
        match mean_outside(form):
            case fm.Expectation(body, None) if reads_run(body, instance.fixed):
                return self._estimate(body, bound)
            case fm.Under():
                return form
        return under_binders(form, bound, self.rewritten)

    def _estimate(self, body: fm.Form, bound: Binders) -> fm.Form:
        instance = self._totals.execution.instance
        indices: dict[Variable, ranges.Range] = {}
        for index, binder in bound.items():
            indices[index] = ranges.index_range(binder, instance, indices)
        limits = ranges.range_of(body, instance, indices)
        if not ranges.is_bounded(limits):
            raise CannotJudge(
                "sampling cannot judge the mean of a quantity with no known bound; "
                "with few rounds and arms it is summed exactly"
            )
        try:
            if body.averages:
                raise InputError(f"`{text_of(body)}` holds another expectation.")
            from_totals = self._totals.rewritten(body, bound)
        except InputError:
            raise CannotJudge(
                "only the mean of a function of totals over all rounds is sampled; "
                "with few rounds and arms any mean is summed exactly"
            ) from None
        entry = kept_entry(f"estimate{len(self.known)}", body, bound)
        self.known[entry.symbol] = Estimate(entry.symbol, from_totals, limits, self._summary)
        return entry

    def _summary(self) -> Summary:
        return self._totals.so_far(lambda samples: samples)

    def are_confirmed(
        self, read: Iterable[tuple[Symbol, tuple[Real, ...]]], givens: Givens, steps: float
    ) -> bool:
        """Whether rigorous replays agree with the floats behind those entries of the estimates."""
        scopes = defaultdict[Symbol, list[dict[Variable, Real]]](list)
        for symbol, arguments in read:
            variables = (each.variable for each in symbol.parameters)
            scopes[symbol].append(dict(zip(variables, arguments, strict=True)))
        runs = self._totals.execution.runs
        return all(
            replays_agree(self._totals, self.known[symbol].body, points, runs, givens, steps)
            for symbol, points in scopes.items()
        )
