"""Plain expectations by sampling: of bounded quantities only, and within a confidence bound.

The sample mean of an importance-weighted estimate can be far from its true mean in nearly every
batch, so a standard error is no guide. A bound that is valid needs the quantity's range.
"""

import math
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.forms import Symbol, Variable
from proofcheck.program.writing import text_of
from proofcheck.runs.execution.recorded import Estimate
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
from proofcheck.runs.judging.mean_confirmation import replays_agree
from proofcheck.runs.numbers import wide
from proofcheck.runs.numbers.array_evaluator import ArrayEvaluator
from proofcheck.runs.numbers.balls import Ball
from proofcheck.runs.numbers.errors import CannotJudge
from proofcheck.runs.numbers.exact import Formulas
from proofcheck.runs.numbers.grids import Grid
from proofcheck.runs.numbers.wide import Wide
from proofcheck.syntax.errors import InputError

# The chance that one expectation lies outside its bound, at any of its indices.
ERROR_PROBABILITY = 1e-6


def confident_mean(samples: Wide, limits: ranges.Range, runs: int) -> Wide:
    """A ball that holds the true mean: the narrower of Hoeffding's and empirical Bernstein's.

    The latter is in Maurer and Pontil's form. Each side of each gets a quarter of the error
    probability.
    """
    shape = np.broadcast_shapes(samples.shape, (runs,))
    values = np.broadcast_to(samples.floats(), shape)
    rounding = np.broadcast_to(samples.factor.radius * np.exp(samples.exponent.middle), shape)
    width, entries = limits[1] - limits[0], values.size // runs
    level = math.log(8 * entries / ERROR_PROBABILITY)
    radius = np.asarray(width * math.sqrt(level / (2 * runs)))
    if runs > 1:
        deviation = values.std(axis=-1, ddof=1, keepdims=True)
        deviation = deviation + np.sqrt((rounding**2).sum(axis=-1, keepdims=True) / (runs - 1))
        bernstein = deviation * math.sqrt(2 * level / runs) + 7 * width * level / (3 * (runs - 1))
        radius = np.minimum(radius, bernstein)
    mean = values.mean(axis=-1, keepdims=True)
    ball = Wide(Ball(mean, radius + rounding.mean(axis=-1, keepdims=True)))
    return wide.choose(np.isfinite(mean), ball, wide.UNKNOWN)


class Estimates:
    """Plans the plain expectations before an execution, and gives their values after it."""

    def __init__(self, totals: Totals) -> None:
        self._totals = totals
        self.known: dict[Symbol, Estimate] = {}
        self._bodies: dict[Symbol, fm.Form] = {}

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
        variables = [each.variable for each in entry.symbol.parameters]
        self.known[entry.symbol] = partial(self._value, from_totals, variables, limits)
        self._bodies[entry.symbol] = from_totals
        return entry

    def are_confirmed(self, form: fm.Form, formulas: Formulas, steps: float) -> bool:
        """Whether rigorous replays agree with the floats behind each estimate in the form."""
        runs = self._totals.execution.runs
        bodies = (body for symbol, body in self._bodies.items() if symbol in form.free)
        return all(replays_agree(self._totals, body, runs, formulas, steps) for body in bodies)

    @cached_property
    def _summary(self) -> Summary:
        return self._totals.so_far(lambda samples: samples)

    def _value(
        self,
        body: fm.Form,
        variables: list[Variable],
        limits: ranges.Range,
        on: ArrayEvaluator,
        arguments: list[Wide],
        scope: Grid,
    ) -> Wide:
        summary = self._summary
        inner = replace(scope, values=dict(zip(variables, arguments, strict=True)), branch=None)
        if any(argument.shape[-1:] not in ((), (1,)) for argument in arguments):
            raise CannotJudge("an index inside this expectation depends on the run")
        evaluator = ArrayEvaluator(on.parameters, summary, families=on.families)
        evaluator.reserve(body, inner)
        on.doubts.append(
            f"the confidence bound from {summary.count:,} runs is too wide to tell; "
            "an inequality may yield to more runs"
        )
        return confident_mean(evaluator.number(body, inner), limits, summary.count)
