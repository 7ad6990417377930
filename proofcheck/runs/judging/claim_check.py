"""Judges a file's claims on recorded or enumerated runs."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial, reduce

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.forms import Binder, Quantity, Variable
from proofcheck.program.transforms import asserted, chain_links, chain_sides, conjuncts
from proofcheck.program.writing import text_of, written
from proofcheck.refute.confirming.number_systems import Meter
from proofcheck.runs.execution.enumerated import Enumerated
from proofcheck.runs.execution.recorded import Recorded
from proofcheck.runs.execution.replay import SHORT_RUN, Replays
from proofcheck.runs.instances import ranges
from proofcheck.runs.instances.model import inputs_of, reads_run
from proofcheck.runs.judging.givens import INTEGERS, REALS, equations
from proofcheck.runs.judging.run_facts import Fact, Facts, RunVerdict, Violation
from proofcheck.runs.judging.subjects import JudgedLine, Subject
from proofcheck.runs.judging.tally import Tally
from proofcheck.runs.numbers import truth, wide
from proofcheck.runs.numbers.array_evaluator import MOST_CELLS, ArrayEvaluator, compared
from proofcheck.runs.numbers.balls import Array, Ball
from proofcheck.runs.numbers.errors import CannotJudge, NotFixed, TakesTooLong, TooLarge
from proofcheck.runs.numbers.exact import Formulas, sharpened_truth
from proofcheck.runs.numbers.grids import Grid
from proofcheck.runs.numbers.wide import Wide
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import InputError

# Arrays of about this many cells stay in the processor's cache.
PIECE = 300_000
TALLY_WORK = 8
UNCONFIRMED = (
    "it fails in floating point, but no rigorous replay confirmed that, so rounding may be the "
    "cause; try fewer rounds"
)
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
        rounds, replays = runs.instance.rounds, Replays(runs, meter)
        assumed: dict[fm.Form, Array] = {}
        for subject, own in zip(subjects, tallies, strict=True):
            _ClaimCheck(subject, runs, allowance, assumed, replays).run(own)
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
        replays: Replays,
    ) -> None:
        self.subject = subject
        self.runs = runs
        self.allowance = allowance
        self.assumed = assumed
        self.replays = replays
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
            implied = None if tallies[0].has_failed else self.subject.hypothesis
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
        solved = {
            name: formula
            for name, formula in equations(self.subject.assumptions).items()
            if name in self.on.parameters and not self.on.parameters[name].factor.whole
            if not reads_run(formula)
        }
        for assumption in self.subject.assumptions:
            holds = None if self.subject.givens else self.assumed.get(assumption)
            if holds is None:
                holds = reduce(np.minimum, (self._met(e, solved) for e in conjuncts(assumption)))
                self.assumed.update({} if self.subject.givens else {assumption: holds})
            narrowed = np.minimum(self.guard, holds)
            self.guard = np.where(holds >= truth.TIE, narrowed, np.int8(truth.FALSE))
            if np.all(self.guard == truth.FALSE):
                meet = "are not known to" if np.any(holds == truth.UNKNOWN) else "do not"
                raise NotFixed(f"these runs {meet} meet `{text_of(assumption)}`")
        # An equation that was accepted up to rounding must not then be relied on exactly.
        for name, formula in solved.items():
            value = self.on.parameters[name]
            gap = (self.on.number(formula, self.outer) - value).factor
            widened = Wide(Ball(value.factor.middle, np.abs(gap.middle) + gap.radius))
            self.on.parameters = {**self.on.parameters, name: widened}

    def _met(self, assumption: fm.Form, solved: Mapping[str, fm.Form]) -> Array:
        """A tie is not enough to show a violation, unless the simulator made the equation hold."""
        verdicts = sharpened_truth(self.on, assumption, self.outer)
        holds = np.atleast_1d(verdicts).min(axis=-1, keepdims=True)
        links = [link for link, _ in asserted(assumption)]
        is_fed = any(isinstance(e, Quantity) and e.role == "adversary" for e in assumption.free)
        is_fed |= not assumption.free.isdisjoint(self.subject.families)
        is_solved = any(each in solved.values() for link in links for each in fm.children(link))
        is_arranged = (is_fed or is_solved) and any(link.relation == "=" for link in links)
        return np.where(is_arranged & (holds == truth.TIE), np.int8(truth.TRUE), holds)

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
                kind = wide.integers if binder.variable.sort == "integer" else wide.reals
                scope = scope.inside({binder.variable: kind(index)})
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
        statement, links = line.evaluated, chain_links(line.evaluated)
        guard = np.where(piece.inside, self.guard, np.int8(truth.FALSE))
        for premise in premises:
            guard = truth.connect("and", guard, self.on.truth(premise, piece.scope))
        guard = np.where(guard == truth.UNDEFINED, np.int8(truth.UNKNOWN), guard)
        sides = [self._side(side, piece) for side in chain_sides(statement)]
        if links:
            verdicts = reduce(partial(truth.connect, "and"), map(compared, links, sides, sides[1:]))
        else:
            verdicts = self.on.truth(statement, piece.scope)
        if statement is not line.claim.statement:
            # Sides that overlap within a confidence bound have not been seen to agree.
            verdicts = np.where(truth.is_doubtful(verdicts), np.int8(truth.UNKNOWN), verdicts)
            self.on.doubts[:0] = _far_means(links, sides, guard)
        guard, verdicts = np.broadcast_arrays(guard, verdicts)
        # A line that does not use all its binders is cheap to evaluate, but is tallied at them all.
        self.on.work += TALLY_WORK * max(guard.size - (self.on.work - before), 0)
        counted = (guard >= truth.TIE) & (verdicts >= truth.TIE)
        failed = (guard == truth.TRUE) & (verdicts <= truth.FALSE)
        tally.points += int(np.count_nonzero(counted | failed))
        if failed.any():
            tally.has_failed = True
            if unsure := next(self._unconfirmed(), None):
                tally.stopped = (
                    f"it fails here, but `{text_of(unsure)}` may fail on an outcome not run"
                )
            elif not self._has_confirmed_means(line):
                tally.stopped = UNCONFIRMED
            elif self._is_rigorous(line, premises):
                tally.violation = self._violation(line, piece, failed, verdicts)
            else:
                tally.violation = self._replayed_violation(line, premises, failed)
                tally.stopped = None if tally.violation else UNCONFIRMED
            return
        if unknown := int(np.count_nonzero((guard > truth.FALSE_TIE) & (verdicts < truth.TIE))):
            tally.unknown += unknown
            tally.doubt = tally.doubt or next(iter(self.on.doubts), None)
        tally.measure(sides, tuple(each.relation for each in links), counted, self.runs.weights)

    @property
    def _formulas(self) -> Formulas:
        """The assumed equations that the algorithm's parameters meet only up to rounding."""
        fixed = self.runs.instance.values.keys() - self.subject.givens.keys()
        assumed = equations(self.subject.assumptions).items()
        return {name: formula for name, formula in assumed if {name, *inputs_of(formula)} <= fixed}

    def _has_confirmed_means(self, line: JudgedLine) -> bool:
        if line.estimates is None:
            return True
        return line.estimates.are_confirmed(line.evaluated, self._formulas, self.allowance.replay)

    def _is_rigorous(self, line: JudgedLine, premises: list[fm.Form]) -> bool:
        """Whether the line's failure rests on no draw and no state that floats gave."""
        fed = self.runs.instance.model.algorithm.with_role("adversary")
        forms = (line.evaluated, *premises, *self.subject.assumptions)
        ranges = fm.for_all(line.claim.binders, fm.TRUE)
        return self.runs.is_rigorous or not any(reads_run(form, fed) for form in (*forms, ranges))

    def _replayed_violation(
        self, line: JudgedLine, premises: list[fm.Form], failed: Array
    ) -> Violation | None:
        """Judges the line again, on rigorous replays of the runs on which it failed in floats."""
        # Its means have been confirmed already.
        line = replace(line, estimates=None)
        by_run = np.broadcast_to(failed.reshape(-1, failed.shape[-1]).any(axis=0), self.runs.count)
        for run in np.flatnonzero(by_run).tolist():
            for replayed in self.replays.of_run(run, self._formulas):
                check = _ClaimCheck(self.subject, replayed, self.allowance, {}, self.replays)
                check.on.allowance, tally = self.on.allowance, Tally()
                with suppress(*_OBSTACLES):
                    check._assume()
                    check._line(line, premises, tally)
                if tally.violation:
                    return tally.violation
        return None

    def _violation(
        self, line: JudgedLine, piece: _Piece, failed: Array, verdicts: Array
    ) -> Violation:
        instance, model = self.runs.instance, self.runs.instance.model
        # Transposed, the first failure is in the first run, and there at the first binder's least.
        point = np.unravel_index(failed.T.argmax(), failed.T.shape)[::-1]

        def here(number: Wide) -> Wide:
            return number.rearranged(lambda entries: np.broadcast_to(entries, failed.shape)[point])

        named = {**self.subject.givens, **{e.name: v for e, v in piece.scope.values.items()}}
        indices = {name: _plain(here(v)) for name, v in named.items() if isinstance(v, Wide)}

        def index_over(role: Binder | None) -> int | None:
            matching = (b for b in line.claim.binders if role and b.bounds[1:] == role.bounds[1:])
            return next((int(indices[binder.variable.name]) for binder in matching), None)

        self.on.allowance, self.on.piece = math.inf, MOST_CELLS
        sides = self._explanation(line.claim.statement, line.evaluated, piece, here)
        return Violation(
            instance.seed,
            instance.opponent,
            dict(instance.values),
            None if isinstance(self.runs, Enumerated) else self.runs.first + int(point[-1]),
            indices,
            index_over(model.algorithm.round),
            index_over(model.arm),
            sides,
            bool(verdicts[point] == truth.UNDEFINED),
            self.runs.actions(int(point[-1])) if instance.rounds <= SHORT_RUN else (),
            self.runs.rewards(int(point[-1])) if instance.rounds <= SHORT_RUN else (),
            instance.policy.name if instance.policy and instance.learned else None,
        )

    def _explanation(
        self, stated: fm.Form, evaluated: fm.Form, piece: _Piece, here: Callable[[Wide], Wide]
    ) -> tuple[tuple[ex.Expr, str], ...]:
        """The sides of the comparison that fails, or else the part of the statement that does."""
        core = stated
        while isinstance(core, fm.ForAll):
            core = core.body
        if isinstance(core, fm.Compare) and core.left is core.right:
            return ((written(core.left), "undefined"),)
        texts, sides = chain_sides(stated), chain_sides(evaluated)
        if texts and len(texts) == len(sides):
            values = (wide.describe(here(self._side(side, piece))) for side in sides)
            return tuple(dict.fromkeys(zip(map(written, texts), values, strict=True)))
        match stated, evaluated:
            case fm.Logic("and", first, second), fm.Logic("and", left, right):
                verdict = _plain(here(wide.integers(self.on.truth(left, piece.scope))))
                failing = (first, left) if verdict <= truth.FALSE else (second, right)
                return self._explanation(*failing, piece, here)
        return ((written(stated), "not true"),)

    def _unconfirmed(self) -> Iterator[fm.Form]:
        """The assumptions that were seen to hold on these runs, but that speak of all outcomes."""
        instance, claim = self.runs.instance, self.subject.lines[0].claim
        variables = (each for each in claim.givens if isinstance(each, Variable))
        givens = {each: ranges.ANYTHING for each in variables if each.name in self.subject.givens}
        for assumption in () if self.runs.is_complete else claim.assumptions:
            random = reads_run(assumption, instance.fixed)
            if random and not ranges.always_holds(assumption, instance, givens):
                yield assumption


def _far_means(links: list[fm.Compare], sides: list[Wide], guard: Array) -> Iterator[str]:
    """Where a confidence bound is too wide to decide, a mean far on the wrong side is news."""
    for link, left, right in zip(links, sides, sides[1:], strict=False):
        gap = (left - right if "<" in link.relation else right - left).factor
        is_far = (guard >= truth.TIE) & (gap.middle > gap.radius / 2)
        if link.relation not in ("=", "!=") and np.any(is_far):
            at = np.unravel_index(is_far.argmax(), is_far.shape)
            first, second = (np.broadcast_to(e.floats(), is_far.shape)[at] for e in (left, right))
            yield (
                f"over these runs the left side has the mean {first:.4g}, which is far "
                f"{'above' if first > second else 'below'} the right side's {second:.4g}, so the "
                "statement is probably false; more runs would make that certain"
            )


def _plain(number: Wide) -> float:
    value = float(number.floats().item())
    return int(value) if number.factor.whole else value


def _give_up(tally: Tally, error: Exception) -> None:
    if isinstance(error, NotFixed):
        tally.unmet = str(error)
    elif isinstance(error, TakesTooLong) and tally.points:
        tally.partial = True
    else:
        tally.stopped = str(error) if isinstance(error, CannotJudge) else "it is too large"
