"""Supplies each adversary family: from the adversary, from the policy, or else from the seed."""

import numpy as np

from proofcheck.program.forms import Quantity
from proofcheck.runs.adversaries import ARM
from proofcheck.runs.execution.recorded import Recorded
from proofcheck.runs.execution.rounds import Round
from proofcheck.runs.instances.instance import FIRST_STREAM, Instance
from proofcheck.runs.numbers import truth, wide
from proofcheck.runs.numbers.entries import Entries
from proofcheck.runs.numbers.errors import CannotJudge
from proofcheck.runs.numbers.floats import Array
from proofcheck.runs.numbers.grids import Grid
from proofcheck.runs.numbers.tape import Register, Source


class Feeds:
    """Feeds a round when it is made. Once the round is finished, call `observe`."""

    def __init__(self, round_: Round, runs: int) -> None:
        self._round, self._tape, instance = round_, round_.tape, round_.instance
        payoff = instance.model.directives.payoff
        self._rewards: Register | None = None
        self._last_arm = self._tape.state(self._tape.constant(-1))
        self._learner = None
        fed = instance.model.algorithm.with_role("adversary")
        others = [each for each in fed if each not in (payoff, instance.learned)]
        for stream, family in enumerate(others, FIRST_STREAM + 1):
            source = _seeded(instance, family, _axis(instance, family), stream)
            round_.feed({family: feed_register(round_, family, source)})
        if instance.learned and instance.policy:
            own = instance.policy.instance(instance.rounds, instance.arms)
            self._learner = Feeds(Round(own, self._tape, round_.number), runs)
            probabilities = self._learner._round.until_draw()
            assert probabilities
            round_.feed({instance.learned: probabilities})
        # Rewards that are given are settled before the first round, among the instance's families.
        if isinstance(payoff, Quantity):
            self._pay(instance.adversary.rewards(instance.game(runs), self._tape, self._last_arm))

    def _pay(self, rewards: Register) -> None:
        instance, apply = self._round.instance, self._tape.apply
        payoff, (low, high) = instance.model.directives.payoff, instance.payoff_range
        assert isinstance(payoff, Quantity)
        self._rewards = rewards
        if instance.model.directives.losses:
            rewards = apply(np.subtract, low + high, rewards)
        self._round.feed({payoff: rewards})

    def observe(self) -> None:
        """Shows the arm that was played to an adaptive adversary, and to the policy."""
        instance, apply = self._round.instance, self._tape.apply
        model = instance.model
        played = model.directives.played or model.algorithm.draw
        if not (played and (instance.adversary.adaptive or self._learner)):
            return
        first = instance.spans[model.arm.variable].start if model.arm else 1
        # Counted from 0. An arm that has no value is the first.
        arm = apply(np.subtract, self._round.value_of(played), first)
        arm = apply(np.fmin, apply(np.fmax, arm, 0), instance.arms - 1)
        self._tape.update(self._last_arm, arm)
        if self._learner:
            self._learner._learn(arm, self._share_of_best_reward(arm))

    def _share_of_best_reward(self, arm: Register) -> Register:
        """The reward of that arm, on a scale from 0 to 1."""
        instance, apply = self._round.instance, self._tape.apply
        if law := instance.model.directives.reward:
            reward = self._round.value_of(law.quantity)
        elif self._rewards:
            reward = self._tape.lookup(self._rewards, [arm], (range(instance.arms),))
        else:
            return self._tape.constant(0)
        low, high = instance.payoff_range
        share = apply(np.divide, apply(np.subtract, reward, low), high - low)
        return apply(np.minimum, apply(np.maximum, share, 0), 1)

    def _learn(self, arm: Register, share: Register) -> None:
        """A policy learns from the reward of the arm that it played, and from no other."""
        instance, apply = self._round.instance, self._tape.apply
        draw, (low, high) = instance.model.algorithm.draw, instance.payoff_range
        assert draw
        lowest = self._tape.constant(np.full(instance.arms, low), (ARM,))
        self._pay(apply(np.add, lowest, apply(np.multiply, share, high - low)))
        self._round.feed({draw: apply(np.add, arm, 1)})
        self._round.finish()


def feed_register(round_: Round, quantity: Quantity, source: Source) -> Register:
    axes = tuple(index.variable.name for index in quantity.indices)
    return round_.tape.input(source, axes, round_.instance.shape(quantity))


def _seeded(instance: Instance, family: Quantity, axis: int | None, stream: int) -> Source:
    """Values in the family's range, or else a distribution along that axis.

    Each distribution keeps a favourite, so that one expert really is better than another, and has
    some zeros, so that an arm can have probability 0.
    """
    shape, random = instance.shape(family), instance.random(stream)
    low, high = instance.assumed_range(family)

    def values(rounds: range) -> Array:
        noise = random.random((len(rounds), *shape))
        if axis is None:
            return (low + (high - low) * noise)[..., None]
        positions = np.indices(shape)
        favourite = positions[axis] == (positions.sum(axis=0) - positions[axis]) % shape[axis]
        # In place, since a long run spends most of its time here.
        weights = np.maximum(noise, 0.6, out=noise)
        weights += favourite - 0.6
        weights /= np.expand_dims(
            np.moveaxis(weights, axis + 1, -1) @ np.ones(shape[axis]), axis + 1
        )
        return weights[..., None]

    return values


def _axis(instance: Instance, family: Quantity) -> int | None:
    """The first way of filling the family that meets the file's assumptions about it."""
    about = [each for each in instance.model.assumptions if family in each.mentions]
    spans = (range(1, 2), *instance.index_spans(family))
    for axis in (None, *reversed(range(len(family.indices)))):
        table = Entries(wide.plain(_seeded(instance, family, axis, 0)(spans[0])), spans)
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
