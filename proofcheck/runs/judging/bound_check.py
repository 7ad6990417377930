"""Confirms that a measured regret is above the file's `bound`."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.refute.confirming.number_systems import Meter
from proofcheck.refute.confirming.rigorous import Rigorous
from proofcheck.runs.execution.engine import Execution, sampler
from proofcheck.runs.execution.recorder import MOST_RECORDED, record_runs
from proofcheck.runs.execution.regret import Regret, RegretMeter
from proofcheck.runs.execution.replay import Replay
from proofcheck.runs.instances.instance import Instance
from proofcheck.runs.instances.parameters import formulas_behind
from proofcheck.runs.judging.mean_confirmation import (
    Reading,
    allowed_error,
    extremes,
    replay_agrees,
)
from proofcheck.runs.numbers.exact import NO_VALUE, USUAL_BITS, ExactEvaluator, Givens


def is_above_bound(instance: Instance, regret: Regret, runs: int, steps: float) -> bool:
    """By more than chance and rounding can explain. Replays of some runs check the floats."""
    model = instance.model
    assert model.directives.bound and model.directives.regret
    givens = Givens(instance.values, instance.families, formulas_behind(model, instance.values))
    arithmetic = Rigorous(Meter(steps), USUAL_BITS)
    try:
        bound = ExactEvaluator(givens, arithmetic).value(model.directives.bound, {}, ())
        level = arithmetic.estimate(bound)
        level += allowed_error(max(abs(level), abs(regret.mean)))
        if not (regret.is_above(level) and arithmetic.order(bound, Fraction(level)) < 0):
            return False
    except (*NO_VALUE, OverflowError):
        return False
    if instance.rounds * instance.width > MOST_RECORDED:
        return False
    execution = Execution(instance, runs)
    meter = RegretMeter(execution, model.directives.regret)
    for _ in execution.play():
        pass
    own = meter.measure(instance.rounds, None).samples
    totals = (execution.tape[kept.register] for kept in meter.totals.kept.values())
    overall = [own, *(each.reshape(-1, each.shape[-1]).sum(axis=0) for each in totals)]
    for run in sorted(set[int]().union(*map(extremes, overall))):
        replay = Replay(record_runs(instance, 1, sampler(instance, runs, [run])), givens.formulas)
        readings = [(_on_one_run(model.directives.regret), {}, own[run]), *_totals(meter, run)]
        if not replay_agrees(replay, readings, givens, steps):
            return False
    return True


def _on_one_run(form: fm.Form) -> fm.Form:
    if isinstance(form, fm.Expectation):
        return _on_one_run(form.body)
    return fm.map_children(form, _on_one_run)


def _totals(meter: RegretMeter, run: int) -> Iterator[Reading]:
    for label, kept in meter.totals.kept.items():
        values = meter.totals.execution.tape[kept.register]
        for offsets, value in np.ndenumerate(values[..., run % values.shape[-1]]):
            indices = (Fraction(span[at]) for span, at in zip(kept.spans, offsets, strict=True))
            yield kept.form, dict(zip(label.variables, indices, strict=True)), value
