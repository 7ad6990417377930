"""Whole runs, kept as their actions, states and rewards. All else follows from the file's lines."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np

from proofcheck.runs.execution.instance import Instance
from proofcheck.runs.execution.parameters import as_numbers
from proofcheck.runs.numbers import truth, wide
from proofcheck.runs.numbers.array_evaluator import Branch, CannotJudge, Evaluator, Scope
from proofcheck.runs.numbers.balls import Array
from proofcheck.runs.numbers.wide import Wide
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree

Estimate = Callable[[Evaluator, list[Wide], Scope], Wide]


@dataclass(frozen=True)
class Table:
    """A family's values: an axis for each index, and one for the runs (of size 1 if all agree)."""

    values: Wide
    spans: tuple[range, ...]

    def at(self, arguments: list[Wide]) -> Wide:
        """The entries at those indices. One that is out of range is undefined."""
        runs = self.values.shape[-1]
        offsets, stride = [np.arange(runs)], runs
        outside = unsure = np.asarray(False)
        for argument, span in reversed(list(zip(arguments, self.spans, strict=True))):
            index = argument.factor.middle
            inside = (index >= span.start) & (index < span.stop)
            if not np.all(inside):
                outside = outside | ~inside
            if not argument.factor.whole:
                unsure = unsure | (argument.factor.radius != 0)
            offsets.append(np.where(inside, index - span.start, 0).astype(np.intp) * stride)
            stride *= len(span)
        # Smallest first, so that only the last addition is as large as the result.
        flat = reduce(np.add, sorted(offsets, key=np.size))
        found = self.values.rearranged(lambda entries: entries.reshape(-1).take(flat, mode="clip"))
        if np.any(outside):
            found = wide.choose(outside, wide.UNDEFINED, found)
        return wide.choose(unsure, wide.UNKNOWN, found) if np.any(unsure) else found

    def of_runs(self, runs: slice) -> Table:
        if self.values.shape[-1] == 1:
            return self
        return replace(self, values=self.values.rearranged(lambda all_: all_[..., runs].copy()))


@dataclass
class Recorded:
    """Sampled runs. `first` numbers the first of them, and `estimates` stand in for plain E."""

    instance: Instance
    tables: dict[str, Table]
    count: int = 1
    first: int = 1
    estimates: Mapping[str, Estimate] = field(default_factory=dict)

    @property
    def is_complete(self) -> bool:
        """Whether these runs are all the outcomes that there are."""
        return self.instance.model.draw is None

    @property
    def reached(self) -> Array:
        """The truth, for each run, of its having positive probability."""
        return np.full(self.count, truth.TRUE, dtype=np.int8)

    @property
    def weights(self) -> Array:
        """How much each run counts in an average."""
        return np.ones(self.count)

    def evaluator(self) -> Evaluator:
        model = self.instance.model
        return Evaluator(model, as_numbers(model, self.instance.values), self)

    def of_runs(self, start: int, stop: int) -> Recorded:
        runs = slice(start, min(stop, self.count))
        tables = {name: table.of_runs(runs) for name, table in self.tables.items()}
        return replace(self, tables=tables, count=runs.stop - start, first=self.first + start)

    def table(self, name: str) -> Table:
        if name not in self.tables:
            if name not in self.instance.model.equations:
                raise CannotJudge(f"`{name}` was not recorded")
            line = self.instance.model.equations[name]
            self.tables[name] = self.tabulated(line, range(1, self.instance.rounds + 1))
        return self.tables[name]

    def tabulated(self, line: tree.Assign, rounds: range) -> Table:
        """A line's values in those rounds."""
        names = (self.instance.model.round.name, *line.indices)
        spans = (rounds, *(self.instance.spans[index] for index in line.indices))
        scope = Scope()
        for name, span in zip(names, spans, strict=True):
            scope = scope.inside({name: wide.integers(scope.axis(span))})
        values = self.evaluator().number(line.body, scope)
        shape = np.broadcast_shapes(values.shape, (*map(len, reversed(spans)), 1))
        order = (*reversed(range(len(spans))), len(spans))
        values = values.rearranged(lambda v: np.broadcast_to(v, shape).transpose(order).copy())
        return Table(values, spans)

    def read(self, on: Evaluator, name: str, arguments: list[Wide], scope: Scope) -> Wide:
        if name in self.estimates:
            return self.estimates[name](on, arguments, scope)
        if scope.branch is None or name in self.instance.fixed:
            return self.table(name).at(arguments)
        lead = arguments[0].factor.middle - scope.branch.round
        if name not in self.instance.model.after_draw or np.all(lead < 0):
            value = self.table(name).at(arguments)
        elif np.all(lead == 0):
            value = self._redrawn(on, name, arguments, scope)
        else:
            at_branch = [wide.integers(scope.branch.round), *arguments[1:]]
            redrawn = self._redrawn(on, name, at_branch, scope)
            value = wide.choose(lead == 0, redrawn, self.table(name).at(arguments))
        if np.any(lead > 0):
            on.doubts.append(
                "an expectation looks more than one round ahead, which needs every outcome: "
                "try fewer rounds and arms"
            )
            return wide.choose(lead > 0, wide.UNKNOWN, value)
        return value

    def _redrawn(self, on: Evaluator, name: str, arguments: list[Wide], scope: Scope) -> Wide:
        """A quantity as it would be after each action that the round could have had."""
        model = self.instance.model
        assert scope.branch
        if name not in model.equations:
            return scope.branch.action
        line = model.equations[name]
        values = dict(zip((model.round.name, *line.indices), arguments, strict=True))
        return on.number(line.body, replace(scope, values=values, earlier={}))

    def expect(self, on: Evaluator, body: ex.Expr, given: Wide | None, scope: Scope) -> Wide:
        """E[body | s] is the exact sum over the action of round s+1, at the recorded past."""
        draw, instance = self.instance.model.draw, self.instance
        if draw is None or not on.model.is_random(body, instance.fixed):
            return on.number(body, scope)
        if given is None or scope.branch or not given.factor.whole:
            raise CannotJudge("this expectation needs every outcome: try fewer rounds and arms")
        following = given + wide.ONE
        number = following.factor.middle
        arms = scope.axis(range(1, instance.arms + 1))
        inner = replace(scope.inside({}), branch=Branch(number, wide.integers(arms)))
        on.reserve(body, inner)
        weights = self.table(draw.distribution).at([following, wide.integers(arms)])
        if np.any(finished := number == instance.rounds + 1):
            weights = wide.choose(finished, wide.integers(arms == 1), weights)
        return weighted(weights, on.number(body, inner)).total()

    def independent(self, on: Evaluator, claim: ex.Fixed | ex.Known, scope: Scope) -> Array:
        if isinstance(claim, ex.Fixed) and claim.name in self.instance.fixed:
            return truth.certain(True)
        if isinstance(claim, ex.Known) and not on.model.is_random(claim.body, self.instance.fixed):
            return truth.certain(True)
        on.doubts.append("whether a value depends on a draw shows only when all outcomes are run")
        return np.asarray(np.int8(truth.UNKNOWN))

    def actions(self, run: int) -> tuple[int, ...]:
        """The actions of one of these runs, as the file numbers them."""
        if (draw := self.instance.model.draw) is None:
            return ()
        played = self.tables[draw.name].values.factor.middle
        return tuple(map(int, played[:, run]))


def weighted(weights: Wide, values: Wide) -> Wide:
    """Their product. An outcome of probability 0 counts as 0, even where the value is undefined."""
    impossible = weights.factor.is_zero
    product = weights * values
    return wide.choose(impossible, wide.ZERO, product) if np.any(impossible) else product
