"""When a mean over runs in floats may show a violation.

It must lie beyond a confidence bound. And since a mean has no one point that could be confirmed,
some of its runs are replayed, and must agree with the floats.
"""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial, reduce
from itertools import chain

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.forms import Variable
from proofcheck.program.transforms import unfolded
from proofcheck.refute.confirming.evaluator import Bound
from proofcheck.refute.confirming.identities import Real
from proofcheck.refute.confirming.number_systems import Meter, Unknown
from proofcheck.refute.confirming.rigorous import Rigorous
from proofcheck.runs.execution.engine import Execution
from proofcheck.runs.execution.recorded import Recorded
from proofcheck.runs.execution.replay import Replay, RunEvaluator
from proofcheck.runs.instances import ranges
from proofcheck.runs.instances.parameters import as_numbers
from proofcheck.runs.judging.averaging import has_means, varies
from proofcheck.runs.judging.sample import Sample
from proofcheck.runs.numbers.array_evaluator import ArrayEvaluator
from proofcheck.runs.numbers.exact import NO_VALUE, USUAL_BITS, Givens, between, is_narrow, rounded
from proofcheck.runs.numbers.floats import Array
from proofcheck.runs.numbers.grids import Grid

# The chance that one mean lies outside its bound. A check may look at a million of them.
ERROR_PROBABILITY = 1e-12
_STAKES = np.array([0.99, 0.8, *(0.5**halvings for halvings in range(1, 11))])[:, None]
# How far floats may be from the truth, as a share of a value's size or of 1.
_FLOAT_ERROR = 1e-6
# Where values jump, more than the fewest runs are replayed until that many steps are spent.
_FEWEST_REPLAYS, _MOST_REPLAYS, _MORE_REPLAY_STEPS = 12, 200, 1_000_000

# A form, values for its variables, and what floats made of it on some run.
Reading = tuple[fm.Form, Bound[Real], float]


def allowed_error(size: float) -> float:
    return _FLOAT_ERROR * (abs(size) + 1)


def least_mean(values: Array, low: float) -> float:
    """A lower confidence bound on the mean of independent values that are never below `low`.

    Stake a share of a fortune on each value in turn, at odds that are fair if the mean is m. By
    Markov's inequality, a fortune that grows by much rules out m and all below it. This is the
    betting bound of Waudby-Smith and Ramdas. It needs no upper limit on the values.
    """
    if math.isinf(low):
        return low
    gains = np.maximum(values - low, 0)
    level = math.log(2 * len(_STAKES) / ERROR_PROBABILITY)
    ruled_out, possible = 0.0, float(gains.mean())
    for _ in range(40 if possible else 0):
        middle = (ruled_out + possible) / 2
        if np.log1p(_STAKES * (gains / middle - 1)).sum(axis=1).max() > level:
            ruled_out = middle
        else:
            possible = middle
    return low + ruled_out


class ConfidentMeans:
    """Intervals that hold plain expectations. They rest on the values that were `_read`."""

    def __init__(self, sample: Sample, givens: Givens) -> None:
        self._sample, self._givens = sample, givens
        self._on = ArrayEvaluator(as_numbers(givens.numbers), sample, families=givens.families)
        self._read: list[tuple[fm.Form, Bound[Real], Array]] = []

    def replays_agree(self, replay_of: Callable[[int], Replay], steps: float) -> bool:
        """Rounding that grows smoothly shows most in the least and the largest value.

        But where a value jumps, as an indicator does, rounding can spoil any run. Then many more
        are replayed, so that a fault in a share of them is found.
        """
        if not self._read:
            return True
        totals = np.sum([values for *_, values in self._read], axis=0)
        extremes = [int(totals.argmin()), int(totals.argmax())]
        forms = [form for form, *_ in self._read] + self._sample.instance.model.algorithm.lines
        has_jumps = any(_jumps(part) for form in forms for part in fm.walk(unfolded(form)))
        others = range(min(len(totals), _MOST_REPLAYS) if has_jumps else 0)
        spent = 0
        for done, run in enumerate(dict.fromkeys([*extremes, *others])):
            if done >= _FEWEST_REPLAYS and spent > _MORE_REPLAY_STEPS:
                break
            meter = Meter(steps)
            readings = [(form, at, values[run]) for form, at, values in self._read]
            if not _replay_agrees(replay_of(run), readings, self._givens, meter):
                return False
            spent += meter.used
        return True

    def estimate(self, body: fm.Form, scope: Bound[Real]) -> Real:
        return Fraction(self._sample.values(self._on, body, _grid(scope)).mean())

    def interval(self, body: fm.Form, scope: Bound[Real]) -> Real:
        sample, on, grid = self._sample, self._on, _grid(scope)
        if has_means(body, sample.instance.fixed):
            # Its values rest on another estimate, and so are not independent.
            raise Unknown
        values = np.broadcast_to(sample.values(on, body, grid), sample.count)
        named = (each for each in body.mentions if isinstance(each, Variable))
        known = {e: on.number(fm.Use(e), grid).floats().item() for e in named if e.is_scalar}
        points = {variable: (value, value) for variable, value in known.items()}
        low = high = 0.0
        for term in (terms := sample.terms(body)):
            if varies(term, sample.instance.fixed):
                limits = ranges.range_of(term, sample.instance, points)
            else:
                limits = (sample.values(on, term, grid).item(),) * 2
            low, high = low + limits[0], high + limits[1]
        rounding = allowed_error(np.abs(values).max())
        is_inside = (values >= low - rounding) & (values <= high + rounding)
        if not (is_inside & np.isfinite(values)).all():
            raise Unknown
        self._read.append((reduce(partial(fm.apply, "+"), terms), scope, values))
        return between(least_mean(values, low) - rounding, rounding - least_mean(-values, -high))


def _grid(scope: Bound[Real]) -> Grid:
    return Grid({variable: rounded(value) for variable, value in scope.items()})


def _jumps(form: fm.Form) -> bool:
    """Whether it turns real numbers into a truth or an integer, which rounding may change."""
    return form.sort != "real" and any(each.sort == "real" for each in fm.children(form))


def _replay_agrees(
    replay: Replay, readings: Iterable[Reading], givens: Givens, meter: Meter
) -> bool:
    """Whether it does with the readings, and with the probabilities that floats drew from."""
    on = RunEvaluator(replay, givens, Rigorous(meter, USUAL_BITS))
    if not replay.is_compared:
        readings = chain(_probabilities(replay.run), readings)
    try:
        agrees = all(_is_near(on.value(form, at, ()), value) for form, at, value in readings)
    except NO_VALUE:
        return False
    replay.is_compared |= agrees
    return agrees


def _probabilities(run: Recorded) -> Iterable[Reading]:
    execution = Execution(run.instance, 1, fixed=run.inputs())
    if not ((process := run.instance.model.algorithm.process) and execution.probabilities):
        return
    output = execution.tape.output(execution.probabilities, 1)
    entry, (now, action) = fm.entry_of(process.distribution), process.distribution.variables
    for rounds in execution.play():
        for (row, place, _), chance in np.ndenumerate(execution.outputs[output]):
            yield entry, {now: Fraction(rounds[row]), action: Fraction(place + 1)}, chance


def _is_near(exact: Real, value: float) -> bool:
    error = abs(rounded(exact).floats().item() - value)
    return is_narrow(exact, bits=32) and error <= allowed_error(value)
