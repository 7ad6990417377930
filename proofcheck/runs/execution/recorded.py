"""Whole runs, kept as their actions, states and rewards. All else follows from the file's lines."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.forms import Quantity, Symbol
from proofcheck.runs.instances.instance import Instance
from proofcheck.runs.instances.model import reads_run
from proofcheck.runs.numbers import truth, wide
from proofcheck.runs.numbers.array_evaluator import ArrayEvaluator
from proofcheck.runs.numbers.entries import Entries, Families
from proofcheck.runs.numbers.errors import CannotJudge
from proofcheck.runs.numbers.floats import Array
from proofcheck.runs.numbers.grids import Branch, Grid
from proofcheck.runs.numbers.wide import Wide


@dataclass
class Recorded:
    """Sampled runs. `first` numbers the first of them."""

    instance: Instance
    tables: dict[Symbol, Entries]
    count: int = 1
    first: int = 1

    @property
    def is_complete(self) -> bool:
        """Whether these runs are all the outcomes that there are."""
        return self.instance.model.algorithm.draw is None

    @property
    def reached(self) -> Array:
        """The truth, for each run, of its having positive probability."""
        return np.full(self.count, truth.TRUE, dtype=np.int8)

    @property
    def weights(self) -> Array:
        """How much each run counts in an average."""
        return np.ones(self.count)

    def count_for(self, form: fm.Form) -> int:
        """How many values it has along the axis of the runs."""
        return self.count if reads_run(form, self.instance.fixed) else 1

    def evaluator(self) -> ArrayEvaluator:
        return self.instance.evaluator(self)

    def inputs(self) -> dict[Quantity, Array]:
        """The draws, and what the adversary's families were fed. They settle all the rest."""
        quantities = self.instance.model.algorithm.quantities
        return {each: self.table(each).floats for each in quantities if not each.body}

    def under(self, numbers: Mapping[str, Wide], families: Families) -> Recorded:
        raise CannotJudge(
            "a `with` is about other runs, and is judged only where all outcomes are run: "
            "try fewer rounds and arms"
        )

    def of_runs(self, start: int, stop: int) -> Recorded:
        runs = slice(start, min(stop, self.count))
        tables = {symbol: table.of_runs(runs) for symbol, table in self.tables.items()}
        return Recorded(self.instance, tables, runs.stop - start, self.first + start)

    def table(self, quantity: Symbol) -> Entries:
        if quantity not in self.tables:
            if not isinstance(quantity, Quantity) or quantity.role != "computed":
                raise CannotJudge(f"`{quantity.name}` was not recorded")
            self.tables[quantity] = self._tabulated(quantity)
        return self.tables[quantity]

    def _tabulated(self, quantity: Quantity) -> Entries:
        assert quantity.body
        rounds = range(1, self.instance.rounds + 1)
        spans, scope = (rounds, *self.instance.index_spans(quantity)), Grid()
        for index, span in zip(quantity.parameters, spans, strict=True):
            scope = scope.inside({index.variable: wide.plain(scope.axis(span))})
        values = self.evaluator().number(quantity.body, scope)
        shape = np.broadcast_shapes(values.shape, (*map(len, reversed(spans)), 1))
        order = (*reversed(range(len(spans))), len(spans))
        values = values.rearranged(lambda v: np.broadcast_to(v, shape).transpose(order).copy())
        return Entries(values, spans)

    def read(self, on: ArrayEvaluator, symbol: Symbol, arguments: list[Wide], scope: Grid) -> Wide:
        assert isinstance(symbol, Quantity)
        if scope.branch is None or symbol in self.instance.fixed:
            return self.table(symbol).at(arguments)
        lead = arguments[0].floats() - scope.branch.round
        if not symbol.after_draw or np.all(lead < 0):
            value = self.table(symbol).at(arguments)
        elif np.all(lead == 0):
            value = self._redrawn(on, symbol, arguments, scope)
        else:
            at_branch = [wide.plain(scope.branch.round), *arguments[1:]]
            redrawn = self._redrawn(on, symbol, at_branch, scope)
            value = wide.choose(lead == 0, redrawn, self.table(symbol).at(arguments))
        if np.any(lead > 0):
            on.doubts.append(
                "an expectation looks more than one round ahead, which needs every outcome: "
                "try fewer rounds and arms"
            )
            return wide.unknown_where(lead > 0, value)
        return value

    def _redrawn(
        self, on: ArrayEvaluator, quantity: Quantity, arguments: list[Wide], scope: Grid
    ) -> Wide:
        """A quantity as it would be after each action that the round could have had."""
        assert scope.branch

        values = dict(zip((each.variable for each in quantity.parameters), arguments, strict=True))
        redrawn = scope.branch.action
        if quantity.body:
            redrawn = on.number(quantity.body, replace(scope, values=values, earlier={}))
        # The recorded entry has no value outside its ranges, and then neither has this one.
        ranges = fm.both(each for index in quantity.parameters for each in fm.in_range(index))
        return truth.select(
            on.truth(ranges, replace(scope, values=values)), redrawn, wide.UNDEFINED
        )

    def expect(self, on: ArrayEvaluator, body: fm.Form, given: Wide | None, scope: Grid) -> Wide:
        """E[body | s] is the exact sum over the action of round s+1, at the recorded past."""
        process, instance = self.instance.model.algorithm.process, self.instance
        if process is None or not (body.random and reads_run(body, instance.fixed)):
            value, past = on.number(body, scope), (given or wide.ZERO).floats()
            return wide.choose((past >= 0) & (past <= instance.rounds), value, wide.UNDEFINED)
        if given is None or scope.branch or given.is_unknown.any():
            raise CannotJudge("this expectation needs every outcome: try fewer rounds and arms")
        following = given + wide.ONE
        number = following.floats()
        arms = scope.axis(range(1, instance.choices + 1))
        inner = replace(scope.inside({}), branch=Branch(number, wide.plain(arms)))
        on.reserve(body, inner)
        weights = self.table(process.distribution).at([following, wide.plain(arms)])
        if np.any(finished := number == instance.rounds + 1):
            weights = wide.choose(finished, wide.plain(arms == 1), weights)
        return weighted(weights, on.number(body, inner)).total()

    def across(
        self, on: ArrayEvaluator, claim: fm.Fixed | fm.Known | fm.Always, scope: Grid
    ) -> Array:
        if isinstance(claim, fm.Always):
            verdicts = on.roughly(claim.body, scope)
            if claim.process is not None:
                verdicts = truth.connect("->", self.reached, verdicts)
            return np.asarray(np.atleast_1d(verdicts).min(axis=-1, keepdims=True))
        if not reads_run(claim if isinstance(claim, fm.Fixed) else claim.body, self.instance.fixed):
            return truth.certain(True)
        if isinstance(claim, fm.Fixed) and np.ptp(self.table(claim.symbol).floats, axis=-1).any():
            return truth.certain(False)
        on.doubts.append("whether a value depends on a draw shows only when all outcomes are run")
        return np.asarray(truth.UNKNOWN)

    def compare_means(self, link: fm.Compare, left: Wide, right: Wide) -> Array | None:
        """The verdicts, if the sides are estimates whose errors must be allowed for."""
        return None

    def actions(self, run: int) -> tuple[int, ...]:
        """The arms that one of these runs drew, as the file numbers them, or 0 for no value."""
        model = self.instance.model
        played = model.directives.played if model.algorithm.draw else None
        return tuple(int(np.nan_to_num(each)) for each in self.of_run(played, run))

    def rewards(self, run: int) -> tuple[float, ...]:
        """Those that it drew from a law."""
        reward = self.instance.model.directives.reward
        return self.of_run(reward.quantity if reward else None, run)

    def of_run(self, quantity: Quantity | None, run: int) -> tuple[float, ...]:
        if quantity is None:
            return ()
        values = self.table(quantity).floats
        return tuple(np.broadcast_to(values, (len(values), self.count))[:, run].tolist())


def weighted(weights: Wide, values: Wide) -> Wide:
    """Their product. An outcome of probability 0 counts as 0, even where the value is undefined."""
    impossible = weights.is_zero
    product = weights * values
    return wide.choose(impossible, wide.ZERO, product) if np.any(impossible) else product
