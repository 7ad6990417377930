"""Whether a mean over runs in floats can be trusted to show a violation.

A mean has no one point that could be confirmed. So the runs with the least and the largest totals
are replayed rigorously, and their totals and their probabilities must agree with the floats.
"""

from fractions import Fraction
from itertools import product

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.forms import Symbol
from proofcheck.refute.confirming.number_systems import Meter, OutOfSteps
from proofcheck.runs.execution.engine import Sampler
from proofcheck.runs.execution.recorder import MOST_RECORDED, Recorder
from proofcheck.runs.execution.replay import Replay
from proofcheck.runs.execution.totals import Totals
from proofcheck.runs.instances.instance import Instance
from proofcheck.runs.numbers.balls import Array
from proofcheck.runs.numbers.exact import NO_VALUE, Formulas, as_wide

# How far a probability in floats may be from the true one.
_TOLERANCE = 1e-6


def replays_agree(
    totals: Totals, form: fm.Form, runs: int, formulas: Formulas, steps: float
) -> bool:
    """Whether they do on the totals that the form reads. Each replay may take that many steps."""
    instance = totals.execution.instance
    if instance.rounds * instance.width > MOST_RECORDED:
        return False
    chosen = _extreme_runs(totals.afresh(form, runs))
    totals = totals.afresh(form, runs)
    execution, probabilities = totals.execution, list[Array]()
    recorder = Recorder(execution, chosen)
    for number in execution.rounds(Sampler(instance, runs)):
        recorder.note(number)
        if (latest := execution.probabilities) is not None:
            probabilities.append(np.broadcast_to(latest, (len(latest), runs))[:, chosen])
    recorded = recorder.finished()
    for place, run in enumerate(chosen):
        replay = Replay(recorded.of_runs(place, place + 1), formulas, Meter(steps))
        try:
            if not (
                _probabilities_agree(replay, instance, [row[:, place] for row in probabilities])
                and replay.reaches(instance.rounds)
                and all(_total_agrees(replay, totals, label, run) for label in totals.kept)
            ):
                return False
        except (*NO_VALUE, OutOfSteps):
            return False
    return True


def _extreme_runs(totals: Totals) -> list[int]:
    """Plays the runs. If rounding spoils only some of them, it is these that bias a mean."""
    execution = totals.execution
    for _ in execution.rounds(Sampler(execution.instance, execution.runs)):
        pass
    chosen = set[int]()
    for label in totals.kept:
        values = totals.values(label).factor.middle
        by_run = values.reshape(-1, values.shape[-1]).sum(axis=0)
        chosen |= {int(by_run.argmin()), int(by_run.argmax())}
    return sorted(chosen) or [0]


def _probabilities_agree(replay: Replay, instance: Instance, rounds: list[Array]) -> bool:
    if (process := instance.model.algorithm.process) is None:
        return True
    for number, floats in enumerate(rounds, start=1):
        if not replay.reaches(number):
            return False
        on, use = replay.evaluator(), fm.Use(process.distribution)
        actions = range(1, len(floats) + 1)
        exact = as_wide([on.named(use, (Fraction(number), Fraction(a)), ()) for a in actions])
        if not np.all(np.abs(exact.floats() - floats) <= _TOLERANCE):
            return False
    return True


def _total_agrees(replay: Replay, totals: Totals, label: Symbol, run: int) -> bool:
    """Whether it lies within the error that the floats allow themselves."""
    floats, runs = totals.values(label).factor, totals.execution.runs
    floats = floats.rearranged(
        lambda v: np.broadcast_to(v, (*v.shape[:-1], runs))[..., run].ravel()
    )
    on, kept = replay.evaluator(), totals.kept[label]
    variables = [binder.variable for binder in label.parameters]
    scopes = (dict(zip(variables, map(Fraction, at), strict=True)) for at in product(*kept.spans))
    exact = as_wide([on.value(kept.form, scope, ()) for scope in scopes]).as_ball()
    return bool(np.all(np.abs(exact.middle - floats.middle) + exact.radius <= floats.radius))
