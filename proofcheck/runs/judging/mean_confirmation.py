"""Whether a mean over runs in floats can be trusted to show a violation.

A mean has no one point that could be confirmed. So the runs with the least and the largest values
are replayed rigorously, and their values, totals and probabilities must agree with the floats.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.forms import Symbol
from proofcheck.refute.confirming.evaluator import Bound
from proofcheck.refute.confirming.identities import Real
from proofcheck.refute.confirming.number_systems import Meter
from proofcheck.refute.confirming.rigorous import Rigorous
from proofcheck.runs.execution.engine import Sampler
from proofcheck.runs.execution.recorder import MOST_RECORDED, Recorder
from proofcheck.runs.execution.replay import Replay, RunEvaluator
from proofcheck.runs.execution.totals import Totals
from proofcheck.runs.instances.parameters import as_numbers
from proofcheck.runs.numbers.array_evaluator import ArrayEvaluator
from proofcheck.runs.numbers.exact import NO_VALUE, USUAL_BITS, Givens, is_narrow, rounded
from proofcheck.runs.numbers.floats import Array
from proofcheck.runs.numbers.grids import Grid

# How far a probability in floats may be from the true one.
_CHANCE_ERROR = 1e-6
_RELATIVE_ERROR = 1e-8
_EXACT_BITS = 32

# A form, and values for its variables.
_Reading = tuple[fm.Form, Bound[Real]]


def allowed_error(values: Array | float) -> Array:
    """How far a run's value in floats may be from the true one."""
    return np.asarray(_RELATIVE_ERROR * (np.abs(values) + 1))


def replays_agree(
    totals: Totals,
    form: fm.Form,
    scopes: Sequence[Bound[Real]],
    runs: int,
    givens: Givens,
    steps: float,
) -> bool:
    """Whether they do on a form that reads totals. Each replay may take that many steps."""
    instance = totals.execution.instance
    if instance.rounds * instance.width > MOST_RECORDED:
        return False
    totals = totals.afresh(form, runs)
    readings = [(_on_one_run(form), scope) for scope in scopes] + _each_total(totals)
    floats = _played(totals, readings, givens)
    # If rounding spoils only some of the runs, it is the extreme ones that bias a mean.
    overall = floats[: len(scopes)].sum(axis=0), floats[len(scopes) :].sum(axis=0)
    chosen = sorted({int(pick(each)) for each in overall for pick in (np.argmin, np.argmax)})
    execution, probabilities = totals.afresh(form, runs).execution, list[Array]()
    recorder = Recorder(execution, chosen)
    for number in execution.rounds(Sampler(instance, runs)):
        recorder.note(number)
        if (latest := execution.probabilities) is not None:
            probabilities.append(np.broadcast_to(latest, (len(latest), runs))[:, chosen])
    recorded = recorder.finished()
    formulas = {name: e for name, e in givens.formulas.items() if name in instance.values}
    for place, run in enumerate(chosen):
        replay = Replay(recorded.of_runs(place, place + 1), formulas)
        on = RunEvaluator(replay, givens, Rigorous(Meter(steps), USUAL_BITS))
        on.kept = {label: partial(_exact_total, on, totals, label) for label in totals.kept}
        try:
            if not _probabilities_agree(replay, on, [row[:, place] for row in probabilities]):
                return False
            for (part, scope), value in zip(readings, floats[:, run], strict=True):
                if not _is_near(on.value(part, scope, ()), value, allowed_error(value).item()):
                    return False
        except NO_VALUE:
            return False
    return True


def _on_one_run(form: fm.Form) -> fm.Form:
    if isinstance(form, fm.Expectation):
        return _on_one_run(form.body)
    return fm.map_children(form, _on_one_run)


def _each_total(totals: Totals) -> list[_Reading]:
    return [
        (fm.Use(label, tuple(map(fm.numeral, indices))), {})
        for label, kept in totals.kept.items()
        for indices in product(*kept.spans)
    ]


def _played(totals: Totals, readings: list[_Reading], givens: Givens) -> Array:
    """Plays the runs in floats. The result has a row for each reading and a column for each run."""
    execution = totals.execution
    for _ in execution.rounds(Sampler(execution.instance, execution.runs)):
        pass
    summary = replace(totals.so_far(lambda samples: samples), count=1)
    on = ArrayEvaluator(as_numbers(givens.numbers), summary, families=givens.families)
    grids = ((form, Grid({e: rounded(scope[e]) for e in scope})) for form, scope in readings)
    return np.array([np.broadcast_to(on.number(*each).floats(), execution.runs) for each in grids])


def _exact_total(
    on: RunEvaluator, totals: Totals, label: Symbol, arguments: tuple[Real, ...]
) -> Real:
    return on.value(totals.kept[label].form, on.scope_of(label, arguments), ())


def _probabilities_agree(replay: Replay, on: RunEvaluator, rounds: list[Array]) -> bool:
    if (process := replay.run.instance.model.algorithm.process) is None:
        return True
    for number, chances in enumerate(rounds, start=1):
        for action, chance in enumerate(chances, start=1):
            exact = on.named(fm.Use(process.distribution), (Fraction(number), Fraction(action)), ())
            if not _is_near(exact, chance, _CHANCE_ERROR):
                return False
    return True


def _is_near(exact: Real, value: float, error: float) -> bool:
    return is_narrow(exact, _EXACT_BITS) and abs(rounded(exact).floats().item() - value) <= error
