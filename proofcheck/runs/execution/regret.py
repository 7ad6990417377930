"""Measures a file's `regret` from the totals of the runs."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.forms import Process
from proofcheck.program.transforms import unfolded
from proofcheck.runs.execution.engine import Execution
from proofcheck.runs.execution.enumerator import needs_only_means
from proofcheck.runs.execution.totals import Totals, sums_inside_means
from proofcheck.runs.numbers.errors import CannotJudge
from proofcheck.runs.numbers.floats import Array
from proofcheck.runs.numbers.grids import Grid
from proofcheck.syntax.errors import InputError

NUDGE = 1e-4
_ROUNDING, _FALSE_ALARM = 1e-9, 1e-6


def student_margin(runs: int, chance: float) -> float:
    """A number of standard errors that Student's t passes with less than that chance."""
    return math.sqrt((runs - 1) * (chance ** (-2 / (runs - 1)) - 1))


@dataclass(frozen=True)
class Regret:
    """`mean` is the expected value of the file's own `regret`, and `stderr` its standard error.

    `max_e` compares with the arm that is best on average, and `e_max` with the best arm of each
    run. They differ only against an adaptive adversary, and `declared` says which of the two
    `mean` is. `samples` holds each run's own regret, and `weights` the runs' probabilities when
    all outcomes were enumerated. One sampled run has no standard error: it is NaN. There are no
    samples if the sum merged runs that meet in one state.
    """

    mean: float
    stderr: float
    max_e: float
    e_max: float
    declared: str
    samples: Array = field(repr=False, compare=False)
    weights: Array | None = field(repr=False, compare=False)

    def quantiles(self, levels: tuple[float, ...]) -> Array:
        """Of each run's own regret."""
        if not len(self.samples):
            return np.full(len(levels), np.nan)
        return np.quantile(self.samples, levels, weights=self.weights, method="inverted_cdf")

    def is_above(self, level: float) -> bool:
        """Whether the mean exceeds the level by far more than rounding or chance can explain."""
        margin = _ROUNDING * max(abs(level), 1)
        if self.weights is None:
            if len(self.samples) == 1:
                return False
            margin += self.stderr * student_margin(len(self.samples), _FALSE_ALARM)
        return self.mean - level > margin

    def share_above(self, level: float) -> float:
        return float(np.average(self.samples > level, weights=self.weights))


class RegretMeter:
    """`form` is the regret, read off the totals. Of merged runs, only its mean is known."""

    def __init__(self, execution: Execution, regret: fm.Form, is_merged: bool = False) -> None:
        self.totals = totals = Totals(execution)
        self.is_merged = is_merged
        self._position = regret.position
        try:
            self.form = totals.rewritten(sums_inside_means(unfolded(regret)), {})
        except InputError as error:
            message = f"the regret cannot be measured: {error.message}"
            raise InputError(message, self._position) from None
        process = totals.execution.instance.model.algorithm.process
        self._averaged = _best_on_average(self.form, process) if process else self.form
        if is_merged and not needs_only_means(self.form, totals.summed):
            raise InputError(
                "an exact sum over so many rounds needs a regret that is linear in the sums over "
                "the rounds. Sample instead."
            )

    def measure(self, rounds: int, weights: Array | None) -> Regret:
        """The regret after that many rounds, which must be the number played so far."""
        runs = self.totals.execution.runs
        if self.totals.execution.instance.model.algorithm.draw is None:
            weights = np.ones(1)

        def mean(values: Array) -> Array:
            full = np.broadcast_to(values, np.broadcast_shapes(values.shape, (runs,)))
            return np.asarray(np.average(full, axis=-1, weights=weights, keepdims=True))

        values = self._values(self.form, rounds, mean)
        own = self._values(self.form, rounds, lambda samples: samples)
        stderr = 0.0
        if weights is None:
            # Each run's first-order influence on the result, which sees through a maximum.
            nudged = self._values(self.form, rounds, lambda v: mean(v) + NUDGE * (v - mean(v)))
            influence = values + (nudged - values) / NUDGE
            stderr = float(influence.std(ddof=1)) / math.sqrt(runs) if runs > 1 else math.nan
        max_e = mean(self._values(self._averaged, rounds, mean)).item()
        parts = fm.walk(self.form)
        inside = any(_is_extremum(part) and part.averages for part in parts)
        declared = "max E" if inside else "E max"
        if self.is_merged:
            nothing = np.empty(0)
            return Regret(
                mean(values).item(), stderr, math.nan, math.nan, declared, nothing, nothing
            )
        return Regret(mean(values).item(), stderr, max_e, mean(own).item(), declared, own, weights)

    def _values(self, form: fm.Form, rounds: int, average: Callable[[Array], Array]) -> Array:
        execution = self.totals.execution
        try:
            evaluator = execution.instance.evaluator(self.totals.so_far(average), rounds)
            return np.broadcast_to(evaluator.number(form, Grid()).floats(), (execution.runs,))
        except CannotJudge as error:
            raise InputError(f"the regret cannot be measured: {error}.", self._position) from None


def _is_extremum(form: fm.Form) -> bool:
    return isinstance(form, fm.Reduce) and form.reduction in ("max", "min")


def _best_on_average(form: fm.Form, process: Process) -> fm.Form:
    if isinstance(form, fm.Reduce) and _is_extremum(form) and not _is_extremum(form.body):
        if form.filtered and isinstance(body := form.body, fm.If):
            return replace(form, body=replace(body, then=fm.Expectation(body.then, None, process)))
        return replace(form, body=fm.Expectation(form.body, None, process))
    return fm.map_children(form, lambda part: _best_on_average(part, process))
