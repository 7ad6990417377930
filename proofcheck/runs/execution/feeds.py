"""Supplies each adversary family: from the adversary, from the policy, or else from the seed."""

from collections.abc import Iterator

import numpy as np

from proofcheck.program.forms import Quantity
from proofcheck.runs.execution.recorded import Recorded
from proofcheck.runs.instances.instance import FIRST_STREAM, Instance
from proofcheck.runs.numbers import truth, wide
from proofcheck.runs.numbers.entries import Entries
from proofcheck.runs.numbers.errors import CannotJudge
from proofcheck.runs.numbers.floats import Array
from proofcheck.runs.numbers.grids import Grid

# The arm that each run played in a round, from 0, and its reward if that was drawn from a law.
Played = tuple[Array, Array | None]


class Feeds:
    def __init__(self, instance: Instance, runs: int) -> None:
        model = instance.model
        payoff, self._holds_losses = model.directives.payoff, model.directives.losses
        # Rewards that are given are settled before the first round, among the instance's families.
        self._payoff = payoff if isinstance(payoff, Quantity) else None
        self._play = instance.play(runs)
        self._learned, self._runs = instance.learned, runs
        self._learning = instance.policy.play(instance.game(runs)) if instance.policy else None
        self._rewards = np.zeros((instance.arms, 1))
        fed = model.algorithm.with_role("adversary")
        others = [each for each in fed if each not in (self._payoff, self._learned)]
        self._others = {
            family: _rounds(
                instance.shape(family), _axis(instance, family), instance.random(stream)
            )
            for stream, family in enumerate(others, FIRST_STREAM + 1)
        }

    def next_round(self, last: Played | None) -> dict[Quantity, Array]:
        """Each family's values, with the runs as the last axis."""
        values = {family: next(rounds) for family, rounds in self._others.items()}
        if self._learned and self._learning:
            values[self._learned] = (
                self._learning.send(self._seen(last)) if last else next(self._learning)
            )
        if self._payoff:
            self._rewards = self._play.send(last[0]) if last else next(self._play)
            values[self._payoff] = self.as_payoff(self._rewards)
        return values

    def as_payoff(self, rewards: Array) -> Array:
        return 1 - rewards if self._holds_losses else rewards

    def _seen(self, last: Played) -> tuple[Array, Array]:
        """A policy learns from the reward of the arm that it played, and from no other."""
        arms, rewards = np.broadcast_to(last[0], self._runs), last[1]
        if rewards is None:
            table = np.broadcast_to(self._rewards, (len(self._rewards), self._runs))
            rewards = table[arms, np.arange(self._runs)]
        return arms, np.clip(np.broadcast_to(rewards, self._runs), 0, 1)


def arm_places(arms: Array, instance: Instance) -> Array:
    """Arms as the file numbers them, counted from 0. One that has no value is the first."""
    first = instance.spans[instance.model.arm.variable].start if instance.model.arm else 1
    return np.asarray(np.clip(np.nan_to_num(arms - first), 0, instance.arms - 1).astype(np.intp))


def _rounds(
    shape: tuple[int, ...], axis: int | None, random: np.random.Generator
) -> Iterator[Array]:
    """Values in [0, 1] that add up to 1 along `axis`, if there is one.

    Each distribution keeps a favourite, so that one expert really is better than another, and has
    some zeros, so that an arm can have probability 0.
    """
    if axis is None:
        while True:
            yield random.random((*shape, 1))
    positions = np.indices(shape)
    favourite = positions[axis] == (positions.sum(axis=0) - positions[axis]) % shape[axis]
    while True:
        weights = favourite + np.maximum(random.random(shape) - 0.6, 0)
        yield (weights / weights.sum(axis=axis, keepdims=True))[..., None]


def _axis(instance: Instance, family: Quantity) -> int | None:
    """The first way of filling the family that meets the file's assumptions about it."""
    model = instance.model
    about = [each for each in model.assumptions if family in each.mentions]
    shape = instance.shape(family)
    spans = (range(1, 2), *instance.index_spans(family))
    for axis in (None, *reversed(range(len(shape)))):
        table = Entries(wide.plain(next(_rounds(shape, axis, instance.random(0)))[None]), spans)
        evaluator = instance.evaluator(Recorded(instance, {family: table}), rounds=1)
        broken = False
        for assumption in about:
            try:
                broken |= bool(np.any(evaluator.roughly(assumption, Grid()) == truth.FALSE))
            except CannotJudge:
                # It involves more than this family, and is judged on the runs themselves.
                continue
        if not broken:
            return axis
    return None
