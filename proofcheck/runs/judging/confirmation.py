"""Judges a line rigorously, at one point where floats suspect it. Nothing else finds a violation.

A sampled run is replayed. Among all outcomes, the refuter's own evaluator sums the expectations.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from fractions import Fraction
from functools import partial

from proofcheck.program import forms as fm
from proofcheck.program.forms import Quantity, Variable
from proofcheck.program.transforms import chain_sides, equations, substituted
from proofcheck.program.writing import written
from proofcheck.refute.confirming.evaluator import Bound, ScalarEvaluator, Undefined
from proofcheck.refute.confirming.identities import Real
from proofcheck.refute.confirming.number_systems import Meter, Unknown
from proofcheck.refute.confirming.problem import Actions, Cell, Problem, Unsupported
from proofcheck.refute.confirming.rigorous import Rigorous
from proofcheck.refute.confirming.world import NeedsAction, Valuation, World
from proofcheck.runs.execution.enumerated import Enumerated
from proofcheck.runs.execution.recorded import Recorded
from proofcheck.runs.execution.replay import Replay, RunEvaluator
from proofcheck.runs.instances.model import inputs_of, reads_run
from proofcheck.runs.instances.ranges import always_holds
from proofcheck.runs.judging.mean_confirmation import ConfidentMeans
from proofcheck.runs.judging.sample import Sample
from proofcheck.runs.judging.subjects import JudgedLine, Subject
from proofcheck.runs.numbers import exact, wide
from proofcheck.runs.numbers.entries import Entries
from proofcheck.runs.numbers.exact import USUAL_BITS, ExactEvaluator, Givens, Lenient, OpenEnded
from proofcheck.syntax import expressions as ex

Evaluator = ScalarEvaluator[Real]
Sides = tuple[tuple[ex.Expr, str], ...]
# The replays of one batch of runs, which all lines share.
Replays = dict[Hashable, Replay]


@dataclass(frozen=True)
class Point:
    """A run's place in its batch, and values for the result's sampled givens and the binders."""

    run: int
    givens: Mapping[str, float]
    indices: Mapping[Variable, float]


@dataclass(frozen=True)
class Failure:
    sides: Sides
    is_undefined: bool
    estimated_from: int | None = None


class NoFailure(Enum):
    DISMISSED = auto()
    # It fails if two numbers are equal, and their intervals cannot tell whether they are.
    TIED = auto()
    UNSETTLED = auto()
    # Replays do not agree with the floats that a sampled mean was taken from.
    ROUNDED = auto()


class Confirmation:
    """The lines of one result, on one batch of runs."""

    def __init__(self, subject: Subject, runs: Recorded, replays: Replays, meter: Meter) -> None:
        self._subject, self._runs, self._replays, self.meter = subject, runs, replays, meter
        self._evaluators: dict[Hashable, Evaluator] = {}
        self._assumed: dict[Hashable, bool] = {}

    def at(self, line: JudgedLine, premises: list[fm.Form], point: Point) -> Failure | NoFailure:
        """`premises` may leave out an induction hypothesis, which then need hold only up to ties.

        Raises OutOfSteps if no other point of the line can be settled either.
        """
        try:
            if isinstance(self._runs, Sample):
                return self._judged_on_means(self._runs, line, point)
            return self._judged(line, premises, point)
        except (Unknown, Undefined, Unsupported, RecursionError):
            return NoFailure.UNSETTLED

    def _judged(
        self, line: JudgedLine, premises: list[fm.Form], point: Point
    ) -> Failure | NoFailure:
        """Most suspicions are about an equation that is true, which no interval can prove."""
        on = self._evaluator(point, Lenient)
        failure = self._failure(on, line, list(line.claim.premises), point)
        if failure and isinstance(on.arithmetic, Lenient) and on.arithmetic.has_guessed:
            try:
                on = self._evaluator(point, Rigorous)
                failure = self._failure(on, line, premises, point)
            except Unknown:
                return NoFailure.TIED
        if failure is None:
            return NoFailure.DISMISSED
        return failure if self._meets_assumptions(point) else NoFailure.UNSETTLED

    def _judged_on_means(
        self, sample: Sample, line: JudgedLine, point: Point
    ) -> Failure | NoFailure:
        """It must fail wherever in their confidence bounds the means lie."""
        givens, premises = self._givens(point), list(line.claim.premises)
        means, arithmetic = ConfidentMeans(sample, givens), OpenEnded(self.meter, USUAL_BITS)
        on = RunEvaluator(self._replay(point.run, point), givens, arithmetic)
        on.mean = means.interval
        if not (self._failure(on, line, premises, point) and self._meets_assumptions(point)):
            return NoFailure.UNSETTLED
        if not means.replays_agree(partial(self._replay, point=point), self.meter.limit):
            return NoFailure.ROUNDED
        # What is shown is the estimates, and not their bounds.
        on = RunEvaluator(self._replay(point.run, point), givens, arithmetic)
        on.mean = means.estimate
        failure = self._failure(on, line, premises, point)
        return replace(failure, estimated_from=sample.count) if failure else NoFailure.UNSETTLED

    def _failure(
        self, on: Evaluator, line: JudgedLine, premises: list[fm.Form], point: Point
    ) -> Failure | None:
        """Among all outcomes, the run is followed only as far as the line reads it."""
        scope = {variable: Fraction(value) for variable, value in point.indices.items()}
        ranges = [each for binder in line.claim.binders for each in fm.in_range(binder)]
        runs, path = self._runs, Actions()
        while True:
            try:
                if not all(on.truth(each, scope, path) for each in (*ranges, *premises)):
                    return None
                return _failure_of(line, on, scope, path)
            except NeedsAction:
                if not isinstance(runs, Enumerated) or len(path) == runs.instance.rounds:
                    raise Unknown from None
            process = runs.instance.model.algorithm.process
            assert process
            path, past = runs.path(point.run)[: len(path) + 1], path
            at = Fraction(len(path)), Fraction(path[-1])
            if not on.arithmetic.allows(on.named(fm.Use(process.distribution), at, past), ">"):
                return None

    def _meets_assumptions(self, point: Point) -> bool:
        """On sampled runs, the caller sees to those that differ from one outcome to another."""
        key = tuple(point.givens.values())
        if key not in self._assumed:
            on = self._new_evaluator(point, Rigorous(Meter(self.meter.limit), USUAL_BITS))
            instance = self._runs.instance
            assumed = [
                each
                for each in self._subject.assumptions
                if point.givens or not (reads_run(each) and always_holds(each, instance, {}))
            ]
            self._assumed[key] = False
            if isinstance(on, World):
                self._assumed[key] = all(on.always(e, {}, possible_only=False) for e in assumed)
            else:
                same = (e for e in assumed if not reads_run(e, instance.fixed))
                self._assumed[key] = all(on.truth(each, {}, ()) for each in same)
        return self._assumed[key]

    def _evaluator(self, point: Point, kind: type[Rigorous]) -> Evaluator:
        run = None if isinstance(self._runs, Enumerated) else point.run
        key = (kind, run, *point.givens.values())
        if key not in self._evaluators:
            self._evaluators[key] = self._new_evaluator(point, kind(self.meter, USUAL_BITS))
        return self._evaluators[key]

    def _new_evaluator(self, point: Point, arithmetic: Rigorous) -> Evaluator:
        runs, givens = self._runs, self._givens(point)
        if isinstance(runs, Enumerated):
            problem = Problem(self._subject.lines[0].claim)
            lookup = partial(_free_value, problem, runs, ExactEvaluator(givens, arithmetic))
            fed = runs.instance.model.algorithm.with_role("adversary")
            adaptive = frozenset(each.name for each in fed if each not in runs.instance.fixed)
            return World(problem, Valuation(lookup, adaptive), arithmetic)
        return RunEvaluator(self._replay(point.run, point), givens, arithmetic)

    def _replay(self, run: int, point: Point) -> Replay:
        formulas = self._givens(point).formulas
        played_with = {name: formulas[name] for name in formulas if name not in point.givens}
        key = (run, *played_with.items())
        if key not in self._replays:
            self._replays[key] = Replay(self._runs.of_runs(run, run + 1), played_with)
        return self._replays[key]

    def _givens(self, point: Point) -> Givens:
        """A float meets an assumed equation only up to rounding, so the formula takes its place."""
        values = self._runs.instance.values
        own = values.keys() - point.givens.keys()
        reals = {each.name for each in self._subject.lines[0].claim.givens if each.sort == "real"}
        formulas = {
            name: formula
            for name, formula in equations(self._subject.assumptions).items()
            if name in reals - inputs_of(formula) and not reads_run(formula)
            if name in point.givens or {name, *inputs_of(formula)} <= own
        }
        return Givens({**values, **point.givens}, self._subject.families, formulas)


def _free_value(
    problem: Problem, outcomes: Enumerated, givens: ExactEvaluator, cell: Cell
) -> Fraction | fm.Form:
    """What the enumeration used for a given, or fed to an adversary after that history."""
    symbol = problem.free[cell.name]
    if isinstance(symbol, Quantity):
        return exact.stored(
            outcomes.table(symbol), cell.indices, outcomes.first_after(cell.history)
        )
    value = givens.named(fm.Use(symbol), tuple(map(Fraction, cell.indices)), ())
    if isinstance(value, Fraction):
        return value
    table = givens.givens.families.get(symbol)
    formula = table.formula if isinstance(table, Entries) else givens.givens.formulas[cell.name]
    assert formula
    variables = (binder.variable for binder in symbol.parameters)
    return substituted(formula, dict(zip(variables, map(fm.numeral, cell.indices), strict=True)))


def _failure_of(
    line: JudgedLine, on: Evaluator, scope: Bound[Real], path: Actions
) -> Failure | None:
    def holds(statement: fm.Form) -> bool | None:
        try:
            return on.truth(statement, scope, path)
        except Undefined:
            return None

    def shown(side: fm.Form) -> str:
        try:
            return wide.describe(exact.rounded(on.value(side, scope, path)))
        except Undefined:
            return "undefined"
        except Unknown:
            return "unknown"

    def explanation(stated: fm.Form, evaluated: fm.Form) -> Sides:
        """The sides of the comparison that fails, or else the part of the statement that does."""
        core = stated
        while isinstance(core, fm.ForAll):
            core = core.body
        if isinstance(core, fm.Compare) and core.left is core.right:
            return ((written(core.left), "undefined"),)
        texts, sides = chain_sides(stated), chain_sides(evaluated)
        if texts and len(texts) == len(sides):
            return tuple(dict.fromkeys(zip(map(written, texts), map(shown, sides), strict=True)))
        match stated, evaluated:
            case fm.Logic("and", first, second), fm.Logic("and", left, right):
                return explanation(second, right) if holds(left) else explanation(first, left)
        return ((written(stated), "not true"),)

    if verdict := holds(line.evaluated):
        return None
    return Failure(explanation(line.claim.statement, line.evaluated), is_undefined=verdict is None)
