"""An exact sum over many rounds, for an algorithm whose runs keep meeting in the same states."""

from collections.abc import Container

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.forms import Symbol
from proofcheck.runs.execution.engine import Execution
from proofcheck.runs.instances.instance import Instance
from proofcheck.runs.numbers.array_evaluator import KEPT
from proofcheck.runs.numbers.balls import Array
from proofcheck.syntax.errors import InputError

# Distinct states times choices: times entries in one round, and summed over the rounds.
MOST_AT_ONCE, MOST_IN_ALL = 2**21, 50_000_000


def can_merge(instance: Instance) -> bool:
    """Rewards from a law make counts, which meet. Nothing but the state may remember the past."""
    fed = instance.model.algorithm.with_role("adversary")
    return instance.model.directives.reward is not None and instance.fixed.issuperset(fed)


class Merger:
    """Plays every choice from each distinct state, and keeps the probability of each.

    Where runs meet, their totals are averaged. That keeps the totals' means, and nothing more.
    """

    dropped = 0.0

    def __init__(self, execution: Execution) -> None:
        self._execution, self._choices = execution, execution.instance.choices
        self._work = 0
        self.weights = np.ones(self._choices)

    def __call__(self, probabilities: Array, cumulative: Array) -> Array:
        rows = np.arange(len(self.weights))
        actions = rows % self._choices
        probabilities = np.broadcast_to(probabilities, (self._choices, len(rows)))
        self.weights = self.weights * probabilities[actions, rows]
        # A choice that cannot be made may leave a line undefined.
        return np.where(self.weights > 0, actions, probabilities.argmax(axis=0))

    def merge(self, number: int) -> None:
        """After a round but the last."""
        execution = self._execution
        if (rounds_left := execution.instance.rounds - number) == 0:
            return
        alive = np.flatnonzero(self.weights > 0)
        keys = np.concatenate([np.zeros((1, execution.runs)), *execution.states()])[:, alive]
        order = np.lexsort(keys)
        is_new = np.concatenate([[True], np.diff(keys[:, order]).any(axis=0)])
        starts, rows = np.flatnonzero(is_new), alive[order]
        self._require_room(len(starts) * self._choices, rounds_left)
        weights = self.weights[rows]
        merged = np.add.reduceat(weights, starts)

        def averaged(totals: Array) -> Array:
            sums = np.add.reduceat(totals[..., rows] * weights, starts, axis=-1)
            return np.repeat(sums / merged, self._choices, axis=-1)

        execution.regroup(np.repeat(rows[starts], self._choices), averaged)
        self.weights = np.repeat(merged, self._choices)

    def _require_room(self, rows: int, rounds_left: int) -> None:
        self._work += rows
        width = self._execution.instance.width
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
