"""Plays every outcome with its probability, so that a mean over the runs is an exact sum."""

from collections.abc import Container

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.forms import Symbol
from proofcheck.program.transforms import unfolded
from proofcheck.runs.execution.engine import Execution
from proofcheck.runs.instances import ranges
from proofcheck.runs.instances.instance import Instance
from proofcheck.runs.numbers.array_evaluator import KEPT
from proofcheck.runs.numbers.floats import Array
from proofcheck.runs.numbers.tape import Register, Tape
from proofcheck.syntax.errors import InputError

# Outcomes times entries, up to which each outcome gets a run of its own.
MOST_ENUMERATED = 2**21
# The weight below which such a run is dropped, since its estimates would overflow.
NEGLIGIBLE = 1e-30
# Distinct states times choices: times entries in one round, and summed over the rounds.
MOST_AT_ONCE, MOST_IN_ALL = 2**21, 50_000_000


def _can_merge(instance: Instance) -> bool:
    """Rewards from a law make counts, which meet. Nothing but the state may remember the past."""
    fed = instance.model.algorithm.with_role("adversary")
    return instance.model.directives.reward is not None and instance.fixed.issuperset(fed)


class Enumerator:
    """Chooses the actions of its `execution`, and keeps each run's probability in `weights`.

    Run r plays the digits of r in base k. If that takes too many runs, it `merges`: after each
    round, the runs in one state become one, which then branches on every choice. Their totals are
    averaged, which keeps the totals' means and nothing more.
    """

    def __init__(self, instance: Instance) -> None:
        most = MOST_ENUMERATED // instance.width
        self.merges = instance.outcomes > most
        if self.merges and not _can_merge(instance):
            raise InputError(
                f"an exact sum over all {instance.choices}^{instance.rounds} outcomes would not "
                f"finish: at most {most:,} are allowed here. Sample instead."
            )
        runs = instance.choices if self.merges else int(instance.outcomes)
        self.weights = np.ones(runs)
        self._choices = instance.choices
        # How many neighbouring runs have played alike so far.
        self._alike = runs
        self._dropped, self._work = 0.0, 0
        self.execution = Execution(instance, runs, self._choose)

    def _choose(self, tape: Tape, probabilities: Register, cumulative: Register) -> Register:
        return tape.call(self._actions, probabilities, like=tape.constant(1))

    def _actions(self, probabilities: Array) -> Array:
        self._alike //= self._choices
        runs = np.arange(len(self.weights))
        actions = runs // self._alike % self._choices
        probabilities = np.broadcast_to(probabilities, (self._choices, len(runs)))
        weights = self.weights * probabilities[actions, runs]
        is_kept = weights > (0 if self.merges else NEGLIGIBLE)
        self._dropped += float(weights[~is_kept].sum()) / self._alike
        self.weights = np.where(is_kept, weights, 0.0)
        # A dropped run plays likely arms, since an impossible one may leave a line undefined.
        return np.where(is_kept, actions, probabilities.argmax(axis=0)) + 1.0

    def end_round(self, rounds: range) -> None:
        """To be called once everything else has read the round."""
        rounds_left = self.execution.instance.rounds - rounds[-1]
        if rounds_left == 0:
            self._require_little_dropped()
        elif self.merges:
            self._merge(rounds_left)

    def _require_little_dropped(self) -> None:
        """Dropping unlikely outcomes is harmless only for a regret that is bounded."""
        instance = self.execution.instance
        regret = instance.model.directives.regret
        if self._dropped and regret:
            low, high = ranges.range_of(unfolded(regret), instance, {})
            if not self._dropped * (high - low) < 1e-12:
                raise InputError(
                    "the exact value is out of reach: some outcomes are too unlikely for floats, "
                    "and the regret has no known bound on them.",
                    regret.position,
                )

    def _merge(self, rounds_left: int) -> None:
        execution = self.execution
        alive = np.flatnonzero(self.weights > 0)
        tape, runs = execution.tape, execution.runs
        states = [each for each in execution.round.states if tape[each].shape[-1] == runs]
        entries = (tape[state].reshape(-1, runs) for state in states)
        keys = np.concatenate([np.zeros((1, runs)), *entries])[:, alive]
        order = np.lexsort(keys)
        is_new = np.concatenate([[True], np.diff(keys[:, order]).any(axis=0)])
        starts, rows = np.flatnonzero(is_new), alive[order]
        self._require_room(len(starts) * self._choices, rounds_left)
        weights = self.weights[rows]
        merged = np.add.reduceat(weights, starts)
        for state in states:
            tape[state] = tape[state][..., np.repeat(rows[starts], self._choices)]
        for total in execution.totals:
            if tape[total].shape[-1] == runs:
                sums = np.add.reduceat(tape[total][..., rows] * weights, starts, axis=-1)
                tape[total] = np.repeat(sums / merged, self._choices, axis=-1)
        execution.runs = len(starts) * self._choices
        self.weights, self._alike = np.repeat(merged, self._choices), self._choices

    def _require_room(self, rows: int, rounds_left: int) -> None:
        self._work += rows
        width = self.execution.instance.width
        if rows * width > MOST_AT_ONCE or self._work + rows * rounds_left > MOST_IN_ALL:
            raise InputError(
                "an exact sum would not finish: the runs reach too many different states. "
                "Sample instead."
            )


def needs_only_means(form: fm.Form, totals: Container[Symbol]) -> bool:
    """Whether the form's mean follows from the means of the totals, given the last state."""

    def varies(part: fm.Form) -> bool:
        if isinstance(part, fm.Use) and part.symbol.name.startswith(KEPT):
            return True
        return not isinstance(part, fm.Expectation) and any(map(varies, fm.children(part)))

    parts = fm.children(form)
    if not any(each in totals for each in form.free):
        return True
    match form:
        case fm.Apply("*", (left, right)) if varies(left) and varies(right):
            return False
        case fm.Apply("/", (_, divisor)) if varies(divisor):
            return False
        case fm.Apply("+" | "-" | "neg" | "*" | "/") | fm.Expectation() | fm.Reduce("sum"):
            pass
        case _ if any(map(varies, parts)):
            return False
    return all(needs_only_means(each, totals) for each in parts)
