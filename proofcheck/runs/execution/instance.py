"""An algorithm with its sizes, parameters, adversary and seed all chosen."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from proofcheck.runs.adversaries import Adversary
from proofcheck.runs.execution.model import ONE, Model
from proofcheck.runs.execution.parameters import Values, constant, resolve
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import InputError

MOST_ROUNDS = 100_000_000
# The entries of one quantity in one round, over all runs together.
MOST_ENTRIES = 10_000_000


@dataclass(frozen=True)
class Instance:
    model: Model
    values: Mapping[str, float]
    adversary: Adversary
    seed: int

    @cached_property
    def spans(self) -> dict[str, range]:
        """The range of each of the algorithm's indices, the round included."""
        return {name: self.span(binder) for name, binder in self.model.binders.items()}

    def span(self, binder: ex.Binder) -> range:
        ends = [constant(self.model, end, self.values) for end in ex.bounds(binder)]
        if not ends or not all(abs(end) < 2**53 for end in ends):
            raise InputError(f"`{binder.name}` needs a finite range.", binder.position)
        return range(int(ends[0]), int(ends[1]) + 1)

    @property
    def rounds(self) -> int:
        return len(self.spans[self.model.round.name])

    @property
    def arms(self) -> int:
        return len(self.spans[self.model.arm.name]) if self.model.arm else 1

    def shape(self, name: str) -> tuple[int, ...]:
        """The shape of a quantity in one round of one run."""
        return tuple(len(self.spans[index]) for index in self.model.indices[name])

    @property
    def width(self) -> int:
        """The number of entries of the largest quantity, in one round of one run."""
        return max(math.prod(self.shape(name)) for name in self.model.indices)

    @property
    def outcomes(self) -> float:
        """How many sequences of actions there are, or infinity if they are past counting."""
        if self.model.draw is None:
            return 1
        return self.arms**self.rounds if self.rounds * math.log2(self.arms) < 60 else math.inf

    @property
    def fixed(self) -> frozenset[str]:
        """The quantities that are the same on every run."""
        if self.model.draw is None:
            return frozenset(self.model.indices)
        payoff = self.model.payoff
        adaptive = [payoff[0]] if payoff and self.adversary.adaptive else []
        return frozenset(self.model.families).difference(adaptive)

    def random(self, stream: int) -> np.random.Generator:
        """One of the seed's independent streams. Stream 0 is NumPy's own for that seed."""
        return np.random.default_rng([self.seed, stream] if stream else self.seed)


def instance_of(model: Model, chosen: Values, adversary: Adversary, seed: int) -> Instance:
    """Raises InputError for sizes, parameters or an adversary that the file cannot run with."""
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"the seed must be a whole number, 0 or more, not {seed}.")
    if model.round.low != ONE:
        raise InputError("the rounds must start at 1.", model.round.position)
    if adversary.adaptive and model.draw is None:
        raise InputError(
            f"`{adversary.name}` reacts to the actions drawn, and {model.algorithm.name} draws "
            "none. Choose an adversary that is not adaptive."
        )
    chosen = dict(chosen)
    for name, size in zip((model.rounds_name, model.arms_name), adversary.size or (), strict=False):
        if name and chosen.setdefault(name, size) != size:
            raise InputError(f"the table has {name} = {size}, not {chosen[name]}.")
    for name, least, what in ((model.rounds_name, 1, "round"), (model.arms_name, 2, "arms")):
        if name in chosen and chosen[name] < least:
            raise InputError(f"there must be at least {least} {what}, but {name} = {chosen[name]}.")
    instance = Instance(model, resolve(model, chosen), adversary, int(seed))
    _check_sizes(instance)
    return instance


def _check_sizes(instance: Instance) -> None:
    for name, span in instance.spans.items():
        if not span:
            raise InputError(f"the range of `{name}` is empty at these sizes.")
    if instance.model.arm and instance.arms < 2:
        raise InputError("there must be at least 2 arms.")
    if instance.adversary.size not in (None, (instance.rounds, instance.arms)):
        sizes = f"{instance.rounds} rounds and {instance.arms} arms"
        raise InputError(f"the table does not fit the algorithm's {sizes}.")
    if instance.rounds > MOST_ROUNDS:
        raise InputError(f"there may be at most {MOST_ROUNDS:,} rounds.")
    if instance.width > MOST_ENTRIES:
        raise InputError(f"a quantity may have at most {MOST_ENTRIES:,} entries in a round.")
