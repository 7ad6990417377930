"""Executes an algorithm block round by round, on all runs at once."""

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import cast

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.forms import Binder, Quantity
from proofcheck.runs.execution.compiler import Compiler, Scaled, is_multiplicative
from proofcheck.runs.execution.feeds import Feeds, Played, arm_places
from proofcheck.runs.execution.tape import Register, Tape
from proofcheck.runs.instances.instance import MOST_ENTRIES, Instance
from proofcheck.runs.numbers.floats import Array
from proofcheck.syntax.errors import InputError

# Takes the round's probabilities and their running totals; returns each run's choice, from 0.
Chooser = Callable[[Array, Array], Array]
TOTAL_TOLERANCE = 1e-6


class Execution:
    """`fault` describes the first round whose draw was not from a distribution."""

    def __init__(self, instance: Instance, runs: int) -> None:
        if runs * instance.width > MOST_ENTRIES:
            most = MOST_ENTRIES // instance.width
            raise InputError(f"at these sizes there may be at most {most:,} runs.")
        self.instance = instance
        self.runs = runs
        self.fault: str | None = None
        self.tape = Tape()
        self.compiler = Compiler(instance, self.tape)
        self.totals: dict[int, Array] = {}
        self._before_draw = 0
        self._distribution: Register | None = None
        for state in instance.model.algorithm.with_role("state"):
            self._start(state)
        for quantity in instance.model.algorithm.steps:
            self._compile(quantity)
        self._carried = [
            (old, new)
            for state, earlier in self.compiler.previous.items()
            for old, new in zip(_parts(earlier), _parts(self.compiler.current[state]), strict=True)
        ]
        played, reward = instance.model.directives.played, instance.model.directives.reward
        is_computed = played is not None and played.role == "computed"
        self._arm = (
            self.compiler.plain(self.compiler.current[played]) if played and is_computed else None
        )
        self._reward = reward and self.compiler.plain(self.compiler.current[reward.quantity])

    def _compile(self, quantity: Quantity) -> None:
        compiler, tape, process = self.compiler, self.tape, quantity.algorithm.process
        if quantity.body:
            compiler.current[quantity] = self._line(quantity, quantity.body)
            return
        if process and quantity is process.action:
            self._distribution = compiler.plain(
                compiler.current[cast(Quantity, process.distribution)]
            )
            self._before_draw = len(tape.steps)
        axes = tuple(index.variable.name for index in quantity.indices)
        compiler.current[quantity] = Scaled(tape.variable(axes))

    def _line(self, quantity: Quantity, body: fm.Form) -> Scaled:
        if quantity.role != "state":
            return self.compiler.over(body, quantity.indices)
        if is_multiplicative(quantity):
            return self.compiler.renormalised(self.compiler.over(body, quantity.indices, True))
        return Scaled(self.compiler.plain(self.compiler.over(body, quantity.indices)))

    def _start(self, state: Quantity) -> None:
        """Give a state registers of its own, which hold its initial value."""
        assert state.initial is not None
        tape, value = self.tape, self._line(state, state.initial)

        def copied(term: Register) -> Register:

            register = tape.variable(term.axes)
            tape[register] = tape[term]
            return register

        self.compiler.previous[state] = Scaled(
            copied(value.factor), value.shift and copied(value.shift)
        )

    def watch(self, body: fm.Form, binders: tuple[Binder, ...], summed: bool) -> Register:
        """Compute one more quantity in each round, and with `summed` keep its total."""
        term = self.compiler.plain(self.compiler.over(body, binders))
        if summed:
            self.totals.setdefault(term.register, np.zeros(1))
        return term

    @property
    def probabilities(self) -> Array | None:
        return self.tape[self._distribution] if self._distribution else None

    def rounds(self, choose: Chooser) -> Iterator[int]:
        """Plays a round and yields its number, until the last."""
        draw, feeds = self.instance.model.algorithm.draw, Feeds(self.instance, self.runs)
        last = None
        for number in range(1, self.instance.rounds + 1):
            self.begin(number, feeds.next_round(last))
            actions = None
            if draw and (probabilities := self.probabilities) is not None:
                actions = choose(probabilities, self._cumulative(probabilities, draw, number))
            self.finish(actions)
            last = None if actions is None else self._played(actions)
            yield number
            self.carry()

    def begin(self, number: int, fed: Mapping[Quantity, Array]) -> None:
        """Plays a round as far as its draw."""
        self.tape[self.compiler.round] = np.array([float(number)])
        self.feed(fed)
        self.tape.play(self.tape.steps[: self._before_draw])

    def feed(self, fed: Mapping[Quantity, Array]) -> None:
        for family, values in fed.items():
            self.tape[self.compiler.current[family].factor] = values

    def finish(self, actions: Array | None) -> None:
        """Plays the rest of the round. The actions count from 0."""
        tape, draw = self.tape, self.instance.model.algorithm.draw
        if draw and actions is not None:
            tape[self.compiler.current[draw].factor] = actions + 1.0
        tape.play(tape.steps[self._before_draw :])
        for register, total in self.totals.items():
            self.totals[register] = total + tape.registers[register]

    def carry(self) -> None:
        """Makes this round's states those that the next one starts from."""
        for old, values in [(old, self.tape[new]) for old, new in self._carried]:
            self.tape[old] = values

    def _played(self, actions: Array) -> Played:
        if self._arm is None:
            return actions, None
        arms = arm_places(self.tape[self._arm], self.instance)
        return arms, self.tape[self._reward] if self._reward else None

    def states(self) -> list[Array]:
        """The entries of the states after this round, with a column for each run."""
        values = (self.tape[new] for _, new in self._carried)
        return [each.reshape(-1, self.runs) for each in values if each.shape[-1] == self.runs]

    def regroup(self, runs: Array, combined: Callable[[Array], Array]) -> None:
        """After a round: go on from the states of those runs, with totals that are `combined`."""
        states = {new: self.tape[new] for _, new in self._carried}
        for new, values in states.items():
            self.tape[new] = values[..., runs] if values.shape[-1] == self.runs else values
        for register, total in self.totals.items():
            self.totals[register] = combined(total) if total.shape[-1] == self.runs else total
        self.runs = len(runs)

    def _cumulative(self, probabilities: Array, draw: Quantity, number: int) -> Array:
        arms, runs = probabilities.shape
        if 20 * arms > runs:
            cumulative = probabilities.cumsum(axis=0)
        else:
            # NumPy's own running sum down a few long rows is several times slower.
            cumulative = probabilities.copy()
            for earlier, row in pairwise(cumulative):
                row += earlier
        error, least = np.abs(cumulative[-1] - 1).max(), probabilities.min()
        if not (error < TOTAL_TOLERANCE and least >= -TOTAL_TOLERANCE):
            assert draw.algorithm.process is not None
            name = f"`{draw.algorithm.process.distribution.name}[{number}]`"
            name = f"what round {number} draws from" if draw.is_hidden else name
            if not (np.isfinite(error) and cumulative[-1].min() > 0):
                message = f"nothing can be drawn from {name}: it is undefined, zero or too large."
                raise InputError(message, draw.position)
            total = cumulative[-1][np.abs(cumulative[-1] - 1).argmax()]
            self.fault = self.fault or (
                f"{name} is not a distribution: its total is {total:.6g}, "
                f"and its least entry {least:.6g}."
            )
        return np.asarray(cumulative)


def _parts(value: Scaled) -> tuple[Register, ...]:
    return (value.factor, value.shift) if value.shift else (value.factor,)


class Sampler:
    """Draws by inverting the running totals. The first run is the same however many there are."""

    def __init__(self, instance: Instance, runs: int) -> None:
        self._first, self._others = instance.random(0), instance.random(1)
        self._uniforms = np.empty(runs)

    def __call__(self, probabilities: Array, cumulative: Array) -> Array:
        self._uniforms[0] = self._first.random()
        self._others.random(out=self._uniforms[1:])
        # Above 0 and at most the total, so that an arm of probability 0 is never drawn.
        level = (1 - self._uniforms) * cumulative[-1]
        # Counting is several times faster in the smallest type that can hold the count.
        below = (cumulative < level).view(np.uint8)
        return np.asarray(below.sum(axis=0, dtype=np.min_scalar_type(len(below))), dtype=np.intp)
