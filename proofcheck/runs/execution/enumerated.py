"""Every sequence of actions at once, on which each expectation is an exact finite sum.

Run r plays the digits of r in base k, so the runs that share a past are neighbours.
"""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.forms import Quantity
from proofcheck.runs.execution.engine import Execution
from proofcheck.runs.execution.recorded import Recorded, weighted
from proofcheck.runs.execution.recorder import recording_of
from proofcheck.runs.instances.instance import Instance
from proofcheck.runs.numbers import truth, wide
from proofcheck.runs.numbers.array_evaluator import ArrayEvaluator
from proofcheck.runs.numbers.entries import Entries, Families
from proofcheck.runs.numbers.floats import Array
from proofcheck.runs.numbers.grids import Grid
from proofcheck.runs.numbers.wide import Wide


class Enumerated(Recorded):
    def under(self, numbers: Mapping[str, Wide], families: Families) -> "Enumerated":
        """What was fed stays: a strategy is the same function of the past at any values."""
        values = (
            *numbers.values(),
            *(e.values for e in families.values() if isinstance(e, Entries)),
        )
        key = (*numbers, *families, *(each.floats().tobytes() for each in values))
        if key not in self._others:
            changed = {name: number.floats().item() for name, number in numbers.items()}
            instance = self.instance
            settled = {**instance.families, **families}
            other = replace(instance, values={**instance.values, **changed}, settled=settled)
            self._others[key] = _played(other, self.inputs())
        return self._others[key]

    @cached_property
    def _others(self) -> dict[Hashable, "Enumerated"]:
        return {}

    @property
    def is_complete(self) -> bool:
        return True

    def path(self, run: int) -> tuple[int, ...]:
        """The actions of that run, counted from 1."""
        digits = np.unravel_index(run, (self.instance.choices,) * self.instance.rounds)
        return tuple(int(digit) + 1 for digit in digits)

    def first_after(self, history: tuple[int, ...]) -> int:
        """The first run that starts with those actions."""
        choices, rounds = self.instance.choices, self.instance.rounds
        places = (choices ** (rounds - number) for number in range(1, rounds + 1))
        return int(
            sum((action - 1) * place for action, place in zip(history, places, strict=False))
        )

    @cached_property
    def _chances(self) -> list[Wide]:
        """For each round, the probability of the action that each run plays in it."""
        process = self.instance.model.algorithm.process
        assert process and process.action
        rounds = [wide.plain(number) for number in range(1, self.instance.rounds + 1)]
        distribution, actions = self.table(process.distribution), self.table(process.action)
        return [distribution.at([number, actions.at([number])]) for number in rounds]

    @property
    def reached(self) -> Array:
        return self._reached

    @property
    def weights(self) -> Array:
        return np.nan_to_num(self._futures.at([wide.ZERO]).floats())

    @cached_property
    def _reached(self) -> Array:
        reached = super().reached
        for chance in self._chances:
            is_possible = truth.compare(">", chance, wide.ZERO)
            reached = truth.connect("and", reached, is_possible)
            reached = np.where(
                (reached == truth.UNKNOWN) & (is_possible == truth.FALSE), truth.FALSE, reached
            )
        # A run that gets as far as an undefined draw is real, and shows the fault.
        return np.where(reached == truth.UNDEFINED, truth.TRUE, reached)

    @cached_property
    def _futures(self) -> Entries:
        """For each s, the probability of each run's actions after round s, given those before."""
        futures = [wide.plain(np.ones(self.count))]
        for chance in reversed(self._chances):
            later = weighted(chance, futures[-1])
            futures.append(wide.choose(futures[-1].is_zero, wide.ZERO, later))
        return Entries(wide.stack(futures[::-1]), (range(self.instance.rounds + 1),))

    def expect(self, on: ArrayEvaluator, body: fm.Form, given: Wide | None, scope: Grid) -> Wide:
        given = given or wide.ZERO
        terms = weighted(self._futures.at([given]), on.number(body, scope))
        result = given.replaced(np.asarray(np.nan))
        for past in range(self.instance.rounds + 1):
            if np.any(here := given.floats() == past):
                result = wide.choose(here, self._by_past(terms, past), result)
        return result

    def _by_past(self, terms: Wide, past: int) -> Wide:
        """For each run, the total over the runs that agree with it up to round `past`."""
        pasts = self.instance.choices**past
        size = self.count // pasts
        split = terms.rearranged(
            lambda v: np.moveaxis(v.reshape(*v.shape[:-1], pasts, size), -1, 0)
        )
        totals = split.total()
        return totals.rearranged(lambda v: np.repeat(v, size, axis=-1)) if past else totals

    def across(
        self, on: ArrayEvaluator, claim: fm.Fixed | fm.Known | fm.Always, scope: Grid
    ) -> Array:
        if isinstance(claim, fm.Always):
            return super().across(on, claim, scope)
        if isinstance(claim, fm.Fixed):
            values = self.table(claim.symbol).values
            return np.asarray(self._agreement(values, np.asarray(0.0)).min())
        value = on.value(claim.body, scope)
        values = value if isinstance(value, Wide) else truth.select(value, wide.ONE, wide.ZERO)
        agreement = self._agreement(values, on.integer(claim.round, scope))
        return np.asarray(agreement.min(axis=-1, keepdims=True))

    def _agreement(self, values: Wide, past: Array) -> Array:
        """Whether each run has the value of the first one that shares its first rounds."""
        rounds = self.instance.rounds
        size = self.instance.choices ** (rounds - np.clip(past, 0, rounds).astype(np.intp))
        shape = np.broadcast_shapes(values.shape, size.shape, (self.count,))
        leaders = np.broadcast_to(np.arange(self.count) // size * size, shape)
        leading = values.rearranged(
            lambda entries: np.take_along_axis(np.broadcast_to(entries, shape), leaders, axis=-1)
        )
        both = np.minimum(self.reached, self.reached[leaders])
        agreement = truth.compare("=", values, leading)
        # It speaks of all outcomes, but only a possible one may count against it.
        unsettled = (agreement != truth.TRUE) & (both != truth.TRUE)
        return np.where(unsettled, truth.UNKNOWN, agreement)


def every_outcome(instance: Instance) -> Enumerated:
    """Plays all sequences of actions, for an algorithm with a draw."""
    draw, rounds, count = instance.model.algorithm.draw, instance.rounds, int(instance.outcomes)
    assert draw
    places = instance.choices ** np.arange(rounds - 1, -1, -1)
    actions = np.arange(count) // places[:, None] % instance.choices
    return _played(instance, {draw: actions + 1.0})


def _played(instance: Instance, fixed: Mapping[Quantity, Array]) -> Enumerated:
    recorded = recording_of(Execution(instance, int(instance.outcomes), fixed=fixed))
    return Enumerated(instance, recorded.tables, recorded.count)
