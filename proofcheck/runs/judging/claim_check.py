"""Judges a file's claims on runs, in floats, and has each failure confirmed."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from itertools import pairwise, product
from typing import cast

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.forms import Binder, Variable
from proofcheck.program.transforms import chain_links, chain_sides
from proofcheck.program.writing import text_of
from proofcheck.refute.confirming.number_systems import Meter, OutOfSteps
from proofcheck.runs.execution.enumerated import Enumerated
from proofcheck.runs.execution.recorded import Recorded
from proofcheck.runs.instances import ranges
from proofcheck.runs.instances.model import reads_run
from proofcheck.runs.judging.confirmation import (
    Confirmation,
    Failure,
    NoFailure,
    Point,
    Replays,
    UnconfirmedMeans,
)
from proofcheck.runs.judging.givens import INTEGERS, REALS
from proofcheck.runs.judging.run_facts import Fact, Facts, RunVerdict, Violation
from proofcheck.runs.judging.subjects import JudgedLine, Subject
from proofcheck.runs.judging.tally import UNCONFIRMED, Tally
from proofcheck.runs.numbers import truth, wide
from proofcheck.runs.numbers.array_evaluator import MOST_CELLS, ArrayEvaluator
from proofcheck.runs.numbers.errors import CannotJudge, NotFixed, TakesTooLong, TooLarge
from proofcheck.runs.numbers.floats import Array
from proofcheck.runs.numbers.grids import Grid, Value
from proofcheck.runs.numbers.wide import Wide
from proofcheck.syntax.errors import InputError

# Arrays of about this many cells stay in the processor's cache.
PIECE = 300_000
TALLY_WORK = 8
# The actions of a run of up to this many rounds are shown.
SHORT_RUN = 20
# The share of the replays' steps that a line gets even if earlier lines have used them all.
_LEAST_SHARE = 0.02
# What evaluation may end in, short of a value. A file's limits still allow a very deep one.
_OBSTACLES = (CannotJudge, RecursionError, InputError)


@dataclass(frozen=True)
class Allowance:
    """The cells of work that one line may take, without an expectation in it and with one.

    `replay` is the steps that rigorous replays may take, to confirm what fails in floats.
    """

    pathwise: float
    expectation: float
    replay: float

    def of(self, line: JudgedLine) -> float:
        averaged = any(isinstance(part, fm.Expectation) for part in fm.walk(line.evaluated))
        return self.expectation if averaged else self.pathwise


def judge(
    subjects: tuple[Subject, ...],
    batches: Iterable[Recorded],
    allowance: Allowance,
    advance: Callable[[], None] = lambda: None,
) -> Facts:
    """`advance` is called once for each batch and subject."""
    tallies = [[Tally() for _ in subject.lines] for subject in subjects]
    rounds, meter = 0, Meter(allowance.replay)
    for runs in batches:
        rounds, replays = runs.instance.rounds, Replays()
        assumed: dict[fm.Form, Array] = {}
        for subject, own in zip(subjects, tallies, strict=True):
            confirmation = Confirmation(subject, runs, replays, meter)
            _ClaimCheck(subject, runs, allowance, assumed, confirmation).run(own)
            advance()
    return Facts(tuple(map(partial(_fact, rounds=rounds), subjects, tallies)))


def unjudged(subjects: tuple[Subject, ...], obstacle: CannotJudge) -> Facts:
    """Every line is inconclusive or not applicable, for one reason."""
    _give_up(tally := Tally(), obstacle)
    return Facts(tuple(_fact(each, [tally] * len(each.lines)) for each in subjects))


def _fact(subject: Subject, tallies: list[Tally], rounds: int = 0) -> Fact:
    facts = []
    for line, tally in zip(subject.lines, tallies, strict=True):
        verdict, reason = tally.verdict()
        slack = tally.slack if verdict is RunVerdict.HOLDS else None
        where = subject.name, subject.step, line.claim.kind, line.claim.position
        facts.append(
            Fact(*where, line.text, verdict, tally.points, slack, reason, tally.violation, rounds)
        )
    return replace(facts[0], links=tuple(facts[1:]))


@dataclass
class _Piece:
    """Some values of a claim's binders. Neighbouring links share a side, so sides are kept."""

    scope: Grid
    inside: Array
    sides: dict[fm.Form, tuple[Wide, list[str]]] = field(default_factory=dict)


class _ClaimCheck:
    """One result, on one batch of runs. `assumed` keeps the truth of the file's assumptions."""

    def __init__(
        self,
        subject: Subject,
        runs: Recorded,
        allowance: Allowance,
        assumed: dict[fm.Form, Array],
        confirmation: Confirmation,
    ) -> None:
        self.subject = subject
        self.runs = runs
        self.allowance = allowance
        self.assumed = assumed
        self.confirmation = confirmation
        self.on: ArrayEvaluator = runs.evaluator()
        self.on.parameters = {**self.on.parameters, **subject.givens}
        self.on.families = subject.families
        self.outer = Grid().inside({})
        shapes = (given.shape for given in subject.givens.values())
        self.guard = np.broadcast_to(runs.reached, np.broadcast_shapes((runs.count,), *shapes))
        self.splits: dict[tuple[Binder, ...], int] = {}
        self.pieces: dict[tuple[tuple[Binder, ...], int, int], _Piece] = {}

    def run(self, tallies: list[Tally]) -> None:
        if all(tally.is_settled for tally in tallies):
            return
        try:
            self.on.allowance = self.allowance.pathwise
            self._assume()
        except _OBSTACLES as error:
            for tally in tallies:
                _give_up(tally, error)
            return
        for line, tally in zip(self.subject.lines, tallies, strict=True):
            if line.obstacle:
                tally.stopped = line.obstacle
            if tally.is_settled:
                continue
            # The induction hypothesis follows from the statement, unless that is itself false.
            has_failed = tallies[0].violation or tallies[0].is_suspected
            implied = None if has_failed else self.subject.hypothesis
            self.on.work, self.on.allowance = tally.work, self.allowance.of(line)
            try:
                self._line(line, [each for each in line.claim.premises if each != implied], tally)
            except _OBSTACLES as error:
                _give_up(tally, error)
            tally.work = self.on.work

    def _assume(self) -> None:
        """Restrict the guard to the sampled givens at which every assumption holds."""
        if self.subject.unfixed:
            raise NotFixed(f"a run gives `{self.subject.unfixed[0]}` no value")
        for assumption in self.subject.assumptions:
            holds = None if self.subject.givens else self.assumed.get(assumption)
            if holds is None:
                verdicts = self.on.roughly(assumption, self.outer)
                holds = np.atleast_1d(verdicts).min(axis=-1, keepdims=True)
                self.assumed.update({} if self.subject.givens else {assumption: holds})
            self.guard = np.where(holds == truth.TRUE, self.guard, truth.FALSE)
            if np.all(self.guard == truth.FALSE):
                meet = "are not known to" if np.any(holds == truth.UNKNOWN) else "do not"
                raise NotFixed(f"these runs {meet} meet `{text_of(assumption)}`")

    def _line(self, line: JudgedLine, premises: list[fm.Form], tally: Tally) -> None:
        """Judge the line in pieces, splitting its first binder's range until they are small."""
        binders = line.claim.binders
        size = len(self._values(binders[0], self.outer)[0]) if binders else 1
        done = 0
        while done < (parts := self.splits.get(binders, 1)):
            self.on.piece = PIECE if parts < size and not done else MOST_CELLS
            # Shuffled, so that a check that stops early has seen late rounds as well as early ones.
            part = int(np.random.default_rng(0).permutation(parts)[done]) if parts > 1 else 0
            try:
                self._judge(line, premises, self._piece(binders, parts, part), tally)
                done += 1
            except TooLarge as error:
                if self.on.piece != PIECE:
                    raise
                self.splits[binders] = min(size, parts * math.ceil(error.cells / PIECE))
            if tally.is_settled:
                return

    def _values(self, binder: Binder, scope: Grid) -> tuple[Array, Array]:
        """A binder's values along a new axis, and which of them lie in its range."""
        variable = binder.variable
        if binder.bounds:
            low, high, span = self.on.span(binder, scope)
            index = scope.axis(span)
            return index, (low <= index) & (index <= high)
        if not variable.is_numeric:
            raise NotFixed(f"a run gives `{variable.name}` no value")
        index = scope.axis(np.array(INTEGERS if variable.sort == "integer" else REALS))
        return index, np.ones(index.shape, dtype=bool)

    def _piece(self, binders: tuple[Binder, ...], parts: int, part: int) -> _Piece:
        if (binders, parts, part) not in self.pieces:
            scope, inside = self.outer, np.asarray(True)
            for binder in binders:
                index, within = self._values(binder, scope)
                if scope is self.outer:
                    index, within = index[part::parts], within[part::parts]
                scope = scope.inside({binder.variable: wide.plain(index)})
                self.on.reserve(fm.Use(binder.variable), scope, inside, within)
                inside = inside & within
            self.pieces[binders, parts, part] = _Piece(scope, inside)
        return self.pieces[binders, parts, part]

    def _side(self, form: fm.Form, piece: _Piece) -> Wide:
        if form not in piece.sides:
            before = len(self.on.doubts)
            piece.sides[form] = (self.on.number(form, piece.scope), self.on.doubts[before:])
        value, doubts = piece.sides[form]
        self.on.doubts.extend(doubts)
        return value

    def _judge(
        self, line: JudgedLine, premises: list[fm.Form], piece: _Piece, tally: Tally
    ) -> None:
        self.on.doubts.clear()
        before = self.on.work
        guard = np.where(piece.inside, self.guard, truth.FALSE)
        for premise in premises:
            holds = self.on.truth(premise, piece.scope)
            guard = np.where(holds == truth.FALSE, holds, truth.connect("and", guard, holds))
        guard = np.where(guard == truth.UNDEFINED, truth.UNKNOWN, guard)
        sides = [self._side(side, piece) for side in chain_sides(line.evaluated)]
        verdicts = self._verdicts(line.evaluated, sides, piece)
        if line.estimates:
            verdicts = self._within_bounds(line, sides, piece, guard, verdicts)
        guard, verdicts = np.broadcast_arrays(guard, verdicts)
        # A line that does not use all its binders is cheap to evaluate, but is tallied at them all.
        self.on.work += TALLY_WORK * max(guard.size - (self.on.work - before), 0)
        counted = (guard == truth.TRUE) & (verdicts == truth.TRUE)
        suspected = (guard == truth.TRUE) & (verdicts <= truth.FALSE)
        tally.points += int(np.count_nonzero(counted | suspected))
        if unknown := int(
            np.count_nonzero((guard >= truth.UNKNOWN) & (verdicts != truth.TRUE) & ~suspected)
        ):
            tally.unknown += unknown
            tally.doubt = tally.doubt or next(iter(self.on.doubts), None)
        if suspected.any():
            self._confirm(line, premises, self._points(line, piece, suspected), tally)
        relations = tuple(each.relation for each in chain_links(line.evaluated))
        tally.measure(sides, relations, counted, self.runs.weights)

    def _verdicts(self, statement: fm.Form, sides: list[Wide], piece: _Piece) -> Array:
        if not sides:
            return self.on.roughly(statement, piece.scope)
        links = map(truth.compare_roughly, chain_links(statement), sides, sides[1:])
        return reduce(partial(truth.connect, "and"), links)

    def _within_bounds(
        self, line: JudgedLine, sides: list[Wide], piece: _Piece, guard: Array, verdicts: Array
    ) -> Array:
        """The verdicts at the sample means, but unknown where their bounds allow others."""
        assert line.estimates
        statement, parameters = line.evaluated, self.on.parameters
        names = [each.name for each in line.estimates.known if each in statement.free]
        gaps = [(left - right).floats() for left, right in pairwise(sides)]
        radii = [np.zeros(1) for _ in gaps]
        for ends in product((-wide.ONE, wide.ONE), repeat=len(names)):
            self.on.parameters = {**parameters, **dict(zip(names, ends, strict=True))}
            try:
                moved = [self.on.number(side, piece.scope) for side in chain_sides(statement)]
                is_same = self._verdicts(statement, moved, piece) == verdicts
            finally:
                self.on.parameters = parameters
            for place, (left, right) in enumerate(pairwise(moved)):
                gap = (left - right).floats()
                radii[place] = np.maximum(radii[place], np.abs(gap - gaps[place]))
                # An equation fails at both ends of a bound that holds its solution.
                is_same = is_same & ~(gap * gaps[place] < 0)
            verdicts = np.where(is_same, verdicts, truth.UNKNOWN)
        self.on.doubts[:0] = _far_means(chain_links(statement), sides, radii, guard)
        return verdicts

    def _points(self, line: JudgedLine, piece: _Piece, suspected: Array) -> Iterator[Point]:
        """Those of the first run first, and there in the order of the binders' values."""

        def value(number: Value, place: tuple[int, ...]) -> float:
            return float(np.broadcast_to(cast(Wide, number).floats(), suspected.shape)[place])

        if not fm.for_all(line.claim.binders, line.evaluated, line.claim.premises).random:
            # It is the same on every run, so the first that suspects it stands for all.
            suspected = suspected & (suspected.cumsum(axis=-1) == 1)
        for turned in np.argwhere(suspected.T):
            place = tuple(turned[::-1])
            givens = {name: value(each, place) for name, each in self.subject.givens.items()}
            indices = {index: value(each, place) for index, each in piece.scope.values.items()}
            yield Point(int(place[-1]), givens, indices)

    def _confirm(
        self, line: JudgedLine, premises: list[fm.Form], points: Iterator[Point], tally: Tally
    ) -> None:
        """Goes through the suspected points, until one of them is a violation."""
        meter = self.confirmation.meter
        meter.limit = max(meter.limit, meter.used + _LEAST_SHARE * self.allowance.replay)
        try:
            for point in points:
                match self.confirmation.at(line, premises, point):
                    case NoFailure.TIED:
                        tally.points, tally.unknown = tally.points - 1, tally.unknown + 1
                    case NoFailure.UNSETTLED:
                        tally.is_suspected = True
                    case Failure() as failure:
                        self._convict(line, point, failure, tally)
                        return
        except (OutOfSteps, UnconfirmedMeans):
            tally.is_suspected, tally.stopped = True, UNCONFIRMED

    def _convict(self, line: JudgedLine, point: Point, failure: Failure, tally: Tally) -> None:
        if unsure := next(self._unconfirmed(), None):
            tally.is_suspected = True
            tally.stopped = f"it fails here, but `{text_of(unsure)}` may fail on an outcome not run"
            return
        instance, model = self.runs.instance, self.runs.instance.model
        values = {**point.givens, **{e.name: value for e, value in point.indices.items()}}
        whole = {e.name for e in (*line.claim.givens, *point.indices) if e.sort == "integer"}
        indices = {name: int(v) if name in whole else v for name, v in values.items()}

        def index_over(role: Binder | None) -> int | None:
            matching = (b for b in line.claim.binders if role and b.bounds[1:] == role.bounds[1:])
            return next((int(indices[binder.variable.name]) for binder in matching), None)

        tally.violation = Violation(
            instance.seed,
            instance.opponent,
            dict(instance.values),
            None if isinstance(self.runs, Enumerated) else self.runs.first + point.run,
            indices,
            index_over(model.algorithm.round),
            index_over(model.arm),
            failure.sides,
            failure.is_undefined,
            self.runs.actions(point.run) if instance.rounds <= SHORT_RUN else (),
            self.runs.rewards(point.run) if instance.rounds <= SHORT_RUN else (),
            instance.policy.name if instance.policy and instance.learned else None,
        )

    def _unconfirmed(self) -> Iterator[fm.Form]:
        """The assumptions that were seen to hold on these runs, but that speak of all outcomes."""
        instance, claim = self.runs.instance, self.subject.lines[0].claim
        variables = (each for each in claim.givens if isinstance(each, Variable))
        givens = {each: ranges.ANYTHING for each in variables if each.name in self.subject.givens}
        for assumption in () if self.runs.is_complete else claim.assumptions:
            random = reads_run(assumption, instance.fixed)
            if random and not ranges.always_holds(assumption, instance, givens):
                yield assumption


def _far_means(
    links: list[fm.Compare], sides: list[Wide], radii: list[Array], guard: Array
) -> Iterator[str]:
    """Where a confidence bound is too wide to decide, a mean far on the wrong side is news."""
    for link, left, right, radius in zip(links, sides, sides[1:], radii, strict=False):
        gap = (left - right if "<" in link.relation else right - left).floats()
        is_far = (guard == truth.TRUE) & (gap > radius / 2)
        if link.relation not in ("=", "!=") and np.any(is_far):
            at = np.unravel_index(is_far.argmax(), is_far.shape)
            first, second = (np.broadcast_to(e.floats(), is_far.shape)[at] for e in (left, right))
            yield (
                f"over these runs the left side has the mean {first:.4g}, which is far "
                f"{'above' if first > second else 'below'} the right side's {second:.4g}, so the "
                "statement is probably false; more runs would make that certain"
            )


def _give_up(tally: Tally, error: Exception) -> None:
    if isinstance(error, NotFixed):
        tally.unmet = str(error)
    elif isinstance(error, TakesTooLong) and tally.points:
        tally.partial = True
    else:
        tally.stopped = str(error) if isinstance(error, CannotJudge) else "it is too large"
