"""One recorded run, on which any expression of the file can be evaluated."""

import csv
import io
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter

import numpy as np

from proofcheck.runs.adversaries import AdversaryLike
from proofcheck.runs.execution.enumerated import every_outcome
from proofcheck.runs.execution.instance import Instance
from proofcheck.runs.execution.parameters import NO_VALUES, Values
from proofcheck.runs.execution.recorded import Recorded
from proofcheck.runs.execution.recorder import record_runs
from proofcheck.runs.judging.fact_collector import LARGE_ENUMERATION
from proofcheck.runs.numbers import truth, wide
from proofcheck.runs.numbers.array_evaluator import CannotJudge, Scope, Value
from proofcheck.runs.numbers.wide import Wide
from proofcheck.runs.simulation import Proof, prepare
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.parser import parse_expression
from proofcheck.syntax.printer import show


@dataclass(frozen=True)
class Run:
    """The first run of any simulation with the same seed. Indices are numbered as in the file."""

    recorded: Recorded

    @property
    def instance(self) -> Instance:
        return self.recorded.instance

    @property
    def parameters(self) -> Mapping[str, float]:
        return self.instance.values

    @property
    def actions(self) -> tuple[int, ...]:
        return self.recorded.actions(0)

    def value(self, expression: ex.Expr | str, **at: float) -> float:
        """Such as `run.value("P[t,i]", t=3, i=1)`. It is NaN where undefined.

        A plain expectation is summed over all outcomes, so it needs few rounds and arms.
        """
        return float(self._number(expression, at).floats().item())

    def text(self, expression: ex.Expr | str, **at: float) -> str:
        """As `value`, but as text, which also serves beyond the range of floats."""
        return wide.describe(self._number(expression, at))

    def holds(self, statement: ex.Expr | str, **at: float) -> bool | None:
        """Whether a statement holds up to rounding, or None if rounding hides the answer."""
        verdict = self._evaluate(statement, at)
        if isinstance(verdict, Wide):
            raise InputError("this is a number, not a statement: use `value`.")
        return None if verdict.item() == truth.UNKNOWN else bool(verdict.item() >= truth.TIE)

    def _number(self, expression: ex.Expr | str, at: Values) -> Wide:
        number = self._evaluate(expression, at)
        if not isinstance(number, Wide):
            raise InputError("this is a statement, not a number: use `holds`.")
        return number

    def _evaluate(self, expression: ex.Expr | str, at: Values) -> Value:
        instance = self.instance
        expr = parse_expression(expression) if isinstance(expression, str) else expression
        instance.model.require_known(expr, [*at, *instance.values])
        numbers = {k: wide.integers(v) if v % 1 == 0 else wide.reals(v) for k, v in at.items()}
        small = instance.outcomes * instance.rounds * instance.width <= LARGE_ENUMERATION
        try:
            with np.errstate(all="ignore"):
                evaluator = self.recorded.evaluator()
                try:
                    value = evaluator.value(expr, Scope(numbers))
                    if not (evaluator.doubts and small):
                        return value
                except CannotJudge:
                    if not (small and instance.model.draw):
                        raise
                return self._among_all_outcomes(expr, Scope(numbers))
        except CannotJudge as error:
            raise InputError(f"`{show(expr)}` has no value on this run: {error}.") from None

    @cached_property
    def _outcomes(self) -> Recorded:
        with np.errstate(all="ignore"):
            return every_outcome(self.instance)

    def _among_all_outcomes(self, expr: ex.Expr, scope: Scope) -> Value:
        instance, outcomes = self.instance, self._outcomes
        digits = [action - 1 for action in self.actions]
        own = np.ravel_multi_index(digits, (instance.arms,) * instance.rounds)
        value = outcomes.evaluator().value(expr, scope)
        if isinstance(value, Wide):
            return value.rearranged(lambda entries: np.broadcast_to(entries, outcomes.count)[own])
        return np.asarray(np.broadcast_to(value, outcomes.count)[own])

    def to_csv(self) -> str:
        """A row for each round, after one for the initial state.

        The columns are the algorithm's quantities, and the definitions indexed in the same way.
        """
        instance = self.instance
        with np.errstate(all="ignore"):
            columns = dict(self._columns())
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow([instance.model.round.name, *columns])
        writer.writerows(zip(range(instance.rounds + 1), *columns.values(), strict=True))
        return text.getvalue()

    def _columns(self) -> Iterator[tuple[str, list[str]]]:
        instance, model = self.instance, self.instance.model
        families = dict(model.indices)
        for name, definition in model.definitions.items():
            first, *rest = [parameter.name for parameter in definition.parameters] or [""]
            if definition.indexed and first == model.round.name and set(rest) <= set(model.binders):
                families[name] = tuple(rest)
        rounds = Scope().axis(range(instance.rounds + 1))
        for name, indices in families.items():
            names = (model.round.name, *indices)
            entry = ex.Index(name, tuple(map(ex.Name, names)))
            for place in itertools.product(*(instance.spans[index] for index in indices)):
                at = [wide.integers(rounds), *map(wide.integers, place)]
                numbers = dict(zip(names, at, strict=True))
                try:
                    column = self.recorded.evaluator().value(entry, Scope(numbers, depth=1))
                except CannotJudge:
                    # A definition may speak of more than one run can tell.
                    break
                if isinstance(column, Wide):
                    heading = f"{name}[{','.join(map(str, place))}]" if place else name
                    yield heading, _cells(column, rounds.shape)


def _cells(column: Wide, shape: tuple[int, ...]) -> list[str]:
    column = column.rearranged(lambda entries: np.broadcast_to(entries, shape).ravel())
    cells = [f"{value + 0.0:.12g}" for value in column.floats().tolist()]
    sizes = np.abs(column.floats())
    for row in np.flatnonzero(~((sizes > 1e-300) & (sizes < 1e300) | column.factor.is_zero)):
        number = column.rearranged(itemgetter(row))
        cells[row] = "" if number.is_undefined.item() else wide.describe(number)
    return cells


def record(
    proof: Proof = "exp3",
    adversary: AdversaryLike = "bernoulli",
    *,
    n: int | None = None,
    k: int | None = None,
    eta: float | None = None,
    values: Values = NO_VALUES,
    seed: int = 0,
) -> Run:
    """One run, kept in full. The arguments are those of `simulate`."""
    return run_of(prepare(proof, adversary, seed, values, n=n, k=k, eta=eta))


def run_of(instance: Instance) -> Run:
    with np.errstate(all="ignore"):
        return Run(record_runs(instance, 1))
