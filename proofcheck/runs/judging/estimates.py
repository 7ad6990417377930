"""Plain expectations by sampling: of bounded quantities only, and within a confidence bound.

The sample mean of an importance-weighted estimate can be far from its true mean in nearly every
batch, so a standard error is no guide. A bound that is valid needs the quantity's range.
"""

import math
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from proofcheck.runs.execution import ranges
from proofcheck.runs.execution.recorded import Estimate
from proofcheck.runs.execution.totals import Binders, Summary, Totals, under_binders
from proofcheck.runs.numbers import wide
from proofcheck.runs.numbers.array_evaluator import CannotJudge, Evaluator, Scope
from proofcheck.runs.numbers.balls import Ball
from proofcheck.runs.numbers.wide import Wide
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.printer import show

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
        self.known: dict[str, Estimate] = {}

    def rewritten(self, expr: ex.Expr, bound: Binders) -> ex.Expr:
        """The expression with each plain E and Pr replaced. Raises CannotJudge if one cannot be."""
        instance = self._totals.execution.instance
        match expr:
            case ex.Probability(event):
                return self.rewritten(ex.Expectation(ex.Indicator(event)), bound)
            case ex.Big("sum", ex.Expectation(body, None), binders):
                # One bound on the whole sum is much narrower than a bound on each term.
                return self.rewritten(ex.Expectation(ex.Big("sum", body, binders)), bound)
            case ex.Expectation(body, None) if instance.model.is_random(body, instance.fixed):
                return self._estimate(body, bound)
        return under_binders(expr, bound, self.rewritten)

    def _estimate(self, body: ex.Expr, bound: Binders) -> ex.Expr:
        instance = self._totals.execution.instance
        indices: dict[str, ranges.Range] = {}
        for name, binder in bound.items():
            indices[name] = ranges.index_range(binder, instance, indices)
        limits = ranges.range_of(body, instance, indices)
        if not ranges.is_bounded(limits):
            raise CannotJudge(
                "sampling cannot judge the mean of a quantity with no known bound; "
                "with few rounds and arms it is summed exactly"
            )
        try:
            if any(isinstance(part, ex.Expectation | ex.Probability) for part in ex.walk(body)):
                raise InputError(f"`{show(body)}` holds another expectation.")
            from_totals = self._totals.rewritten(body, bound)
        except InputError:
            raise CannotJudge(
                "only the mean of a function of totals over all rounds is sampled; "
                "with few rounds and arms any mean is summed exactly"
            ) from None
        names = sorted(ex.free_names(body).intersection(bound))
        label = f"#estimate{len(self.known)}"
        self.known[label] = partial(self._value, from_totals, names, limits)
        return ex.Index(label, tuple(map(ex.Name, names)))

    @cached_property
    def _summary(self) -> Summary:
        return self._totals.so_far(lambda samples: samples)

    def _value(
        self,
        body: ex.Expr,
        names: list[str],
        limits: ranges.Range,
        on: Evaluator,
        arguments: list[Wide],
        scope: Scope,
    ) -> Wide:
        summary = self._summary
        inner = replace(scope, values=dict(zip(names, arguments, strict=True)), branch=None)
        if on.model.draw and any(argument.shape[-1:] not in ((), (1,)) for argument in arguments):
            raise CannotJudge("an index inside this expectation depends on the run")
        evaluator = Evaluator(on.model, on.parameters, summary)
        evaluator.reserve(body, inner)
        on.doubts.append(
            f"the confidence bound from {summary.count:,} runs is too wide to tell; "
            "an inequality may yield to more runs"
        )
        return confident_mean(evaluator.number(body, inner), limits, summary.count)
