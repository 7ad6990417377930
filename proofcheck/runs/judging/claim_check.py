"""Judges a file's claims on recorded or enumerated runs."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from proofcheck.runs.execution import ranges
from proofcheck.runs.execution.enumerated import Enumerated
from proofcheck.runs.execution.recorded import Recorded
from proofcheck.runs.judging.givens import INTEGERS, REALS, equations
from proofcheck.runs.judging.run_facts import Fact, Facts, RunVerdict, Violation
from proofcheck.runs.judging.subjects import ZERO, Line, Subject
from proofcheck.runs.judging.tally import Tally
from proofcheck.runs.numbers import array_evaluator as ev
from proofcheck.runs.numbers import truth, wide
from proofcheck.runs.numbers.array_evaluator import CannotJudge, Evaluator, Scope
from proofcheck.runs.numbers.balls import Array, Ball
from proofcheck.runs.numbers.wide import Wide
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.printer import show

# Arrays of about this many cells stay in the processor's cache.
PIECE = 300_000
SHORT_RUN = 20
# What evaluation may end in, short of a value. A file's limits still allow a very deep one.
_OBSTACLES = (CannotJudge, RecursionError, InputError)


@dataclass(frozen=True)
class Allowance:
    """The cells of work that one line may take, without an expectation in it and with one."""

    pathwise: float
    expectation: float

    def of(self, line: Line) -> float:
        averages = ex.Expectation | ex.Probability
        averaged = any(isinstance(part, averages) for part in ex.walk(line.claim.statement))
        return self.expectation if averaged else self.pathwise


def judge(
    subjects: tuple[Subject, ...],
    batches: Iterable[Recorded],
    allowance: Allowance,
    advance: Callable[[], None] = lambda: None,
) -> Facts:
    """`advance` is called once for each batch and subject."""
    tallies = [[Tally() for _ in subject.lines] for subject in subjects]
    for runs in batches:
        assumed: dict[ex.Expr, Array] = {}
        for subject, own in zip(subjects, tallies, strict=True):
            _ClaimCheck(subject, runs, allowance, assumed).run(own)
            advance()
    return Facts(tuple(map(_fact, subjects, tallies)))


def unjudged(subjects: tuple[Subject, ...], reason: str) -> Facts:
    """Every line is inconclusive, for one reason."""
    return Facts(
        tuple(_fact(each, [Tally(stopped=reason) for _ in each.lines]) for each in subjects)
    )


def _fact(subject: Subject, tallies: list[Tally]) -> Fact:
    facts = []
    for line, tally in zip(subject.lines, tallies, strict=True):
        verdict, reason = tally.verdict()
        slack = tally.slack if verdict is RunVerdict.HOLDS else None
        where = subject.name, subject.step, line.claim.kind, line.claim.position
        facts.append(Fact(*where, line.text, verdict, tally.points, slack, reason, tally.violation))
    return replace(facts[0], links=tuple(facts[1:]))


@dataclass
class _Piece:
    """Some values of a claim's binders. Neighbouring links share a side, so sides are kept."""

    scope: Scope
    inside: Array
    sides: dict[ex.Expr, tuple[Wide, list[str]]] = field(default_factory=dict)


class _ClaimCheck:
    """One result, on one batch of runs. `assumed` keeps the truth of the file's assumptions."""

    def __init__(
        self, subject: Subject, runs: Recorded, allowance: Allowance, assumed: dict[ex.Expr, Array]
    ) -> None:
        self.subject = subject
        self.runs = runs
        self.allowance = allowance
        self.assumed = assumed
        self.on: Evaluator = runs.evaluator()
        self.on.parameters = {**self.on.parameters, **subject.givens}
        self.outer = Scope().inside({})
        shapes = (given.shape for given in subject.givens.values())
        self.guard = np.broadcast_to(runs.reached, np.broadcast_shapes((runs.count,), *shapes))
        self.splits: dict[tuple[ex.Binder, ...], int] = {}
        self.pieces: dict[tuple[tuple[ex.Binder, ...], int, int], _Piece] = {}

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
            implied = None if tallies[0].violation else self.subject.hypothesis
            self.on.work, self.on.allowance = tally.work, self.allowance.of(line)
            try:
                self._line(line, [each for each in line.claim.premises if each != implied], tally)
            except _OBSTACLES as error:
                _give_up(tally, error)
            tally.work = self.on.work

    def _assume(self) -> None:
        """Restrict the guard to the sampled givens at which every assumption holds."""
        if self.subject.unfixed:
            raise ev.NotFixed(f"a run gives `{self.subject.unfixed[0]}` no value")
        for assumption in self.subject.assumptions:
            if assumption not in self.assumed or self.subject.givens:
                verdicts = self.on.truth(assumption, self.outer)
                verdicts = truth.connect("->", self.runs.reached, verdicts)
                holds = verdicts.min(axis=-1, keepdims=True)
                if not self.subject.givens:
                    self.assumed[assumption] = holds
            else:
                holds = self.assumed[assumption]
            self.guard = np.where(holds >= truth.TIE, self.guard, np.int8(truth.FALSE))
            if np.all(self.guard == truth.FALSE):
                meet = "are not known to" if np.any(holds == truth.UNKNOWN) else "do not"
                raise ev.NotFixed(f"these runs {meet} meet `{show(assumption)}`")
        # An equation that was accepted up to rounding must not then be relied on exactly.
        for name, formula in equations(self.subject.assumptions).items():
            value = self.on.parameters.get(name)
            if value and not value.factor.whole and not self.on.model.is_random(formula):
                gap = (self.on.number(formula, self.outer) - value).factor
                widened = Wide(Ball(value.factor.middle, np.abs(gap.middle) + gap.radius))
                self.on.parameters = {**self.on.parameters, name: widened}

    def _line(self, line: Line, premises: list[ex.Expr], tally: Tally) -> None:
        """Judge the line in pieces, splitting its first binder's range until they are small."""
        binders = line.claim.binders
        size = len(self._values(binders[0], self.outer)[0]) if binders else 1
        done = 0
        while done < (parts := self.splits.get(binders, 1)):
            self.on.piece = PIECE if parts < size and not done else ev.MOST_CELLS
            # Shuffled, so that a check that stops early has seen late rounds as well as early ones.
            part = int(np.random.default_rng(0).permutation(parts)[done]) if parts > 1 else 0
            try:
                self._judge(line, premises, self._piece(binders, parts, part), tally)
                done += 1
            except ev.TooLarge as error:
                if self.on.piece != PIECE:
                    raise
                self.splits[binders] = min(size, parts * math.ceil(error.cells / PIECE))
            if tally.is_settled:
                return

    def _values(self, binder: ex.Binder, scope: Scope) -> tuple[Array, Array]:
        """A binder's values along a new axis, and which of them lie in its range."""
        if binder.low is not None:
            low, high, span = self.on.span(binder, scope)
            index = scope.axis(span)
            return index, (low <= index) & (index <= high)
        if binder.sort not in ("integer", "real"):
            raise ev.NotFixed(f"a run gives `{binder.name}` no value")
        index = scope.axis(np.array(INTEGERS if binder.sort == "integer" else REALS))
        return index, np.ones(index.shape, dtype=bool)

    def _piece(self, binders: tuple[ex.Binder, ...], parts: int, part: int) -> _Piece:
        if (binders, parts, part) not in self.pieces:
            scope, inside = self.outer, np.asarray(True)
            for binder in binders:
                index, within = self._values(binder, scope)
                if scope is self.outer:
                    index, within = index[part::parts], within[part::parts]
                kind = wide.integers if binder.sort == "integer" else wide.reals
                scope = scope.inside({binder.name: kind(index)})
                self.on.reserve(ex.Name(binder.name), scope, inside, within)
                inside = inside & within
            self.pieces[binders, parts, part] = _Piece(scope, inside)
        return self.pieces[binders, parts, part]

    def _side(self, expr: ex.Expr, piece: _Piece) -> Wide:
        if expr not in piece.sides:
            before = len(self.on.doubts)
            piece.sides[expr] = (self.on.number(expr, piece.scope), self.on.doubts[before:])
        value, doubts = piece.sides[expr]
        self.on.doubts.extend(doubts)
        return value

    def _judge(self, line: Line, premises: list[ex.Expr], piece: _Piece, tally: Tally) -> None:
        self.on.doubts.clear()
        statement = line.claim.statement
        guard = np.where(piece.inside, self.guard, np.int8(truth.FALSE))
        for premise in premises:
            guard = truth.connect("and", guard, self.on.truth(premise, piece.scope))
        guard = np.where(guard == truth.UNDEFINED, np.int8(truth.UNKNOWN), guard)
        if isinstance(statement, ex.Compare):
            sides = [self._side(side, piece) for side in statement.operands]
            verdicts = ev.chain(sides, statement.operators)
        else:
            sides, verdicts = [], self.on.truth(statement, piece.scope)
        if line.claim is not line.written:
            # Sides that overlap within a confidence bound have not been seen to agree.
            verdicts = np.where(verdicts == truth.TIE, np.int8(truth.UNKNOWN), verdicts)
        guard, verdicts = np.broadcast_arrays(guard, verdicts)
        counted = (guard >= truth.TIE) & (verdicts >= truth.TIE)
        failed = (guard == truth.TRUE) & (verdicts <= truth.FALSE)
        tally.points += int(np.count_nonzero(counted | failed))
        if failed.any():
            self._report(line, piece, failed, verdicts, tally)
            return
        if unknown := int(np.count_nonzero((guard > truth.FALSE) & (verdicts < truth.TIE))):
            tally.unknown += unknown
            tally.doubt = tally.doubt or next(iter(self.on.doubts), None)
        if isinstance(statement, ex.Compare):
            tally.measure(sides, statement.operators, counted, self.runs.weights)

    def _report(
        self, line: Line, piece: _Piece, failed: Array, verdicts: Array, tally: Tally
    ) -> None:
        instance, model = self.runs.instance, self.on.model
        if unsure := next(self._unconfirmed(), None):
            tally.stopped = f"it fails here, but `{show(unsure)}` may fail on an outcome not run"
            return
        # Transposed, the first failure is in the first run, and there at the first binder's least.
        point = np.unravel_index(failed.T.argmax(), failed.T.shape)[::-1]

        def here(number: Wide) -> Wide:
            return number.rearranged(lambda entries: np.broadcast_to(entries, failed.shape)[point])

        named = {**self.subject.givens, **piece.scope.values}
        indices = {name: _plain(here(v)) for name, v in named.items() if isinstance(v, Wide)}

        def index_over(role: ex.Binder | None) -> int | None:
            matching = (b for b in line.claim.binders if role and b.high == role.high)
            return next((int(indices[binder.name]) for binder in matching), None)

        self.on.allowance, self.on.piece = math.inf, ev.MOST_CELLS
        sides = self._explanation(line.written.statement, line.claim.statement, piece, here)
        tally.violation = Violation(
            instance.seed,
            instance.adversary.name,
            dict(instance.values),
            None if isinstance(self.runs, Enumerated) else self.runs.first + int(point[-1]),
            indices,
            index_over(model.round),
            index_over(model.arm),
            sides,
            bool(verdicts[point] == truth.UNDEFINED),
            self.runs.actions(int(point[-1])) if instance.rounds <= SHORT_RUN else (),
        )

    def _explanation(
        self, written: ex.Expr, statement: ex.Expr, piece: _Piece, here: Callable[[Wide], Wide]
    ) -> tuple[tuple[str, str], ...]:
        """The sides of the comparison that fails, or else the part of the statement that does."""
        match written, statement:
            case ex.ForAll(ex.Compare((ex.Binary("*", zero, value), _))), _ if zero is ZERO:
                return ((show(value), "undefined"),)
            case ex.Compare((ex.Binary("*", zero, value), _)), _ if zero is ZERO:
                return ((show(value), "undefined"),)
            case ex.Compare(texts), ex.Compare(sides):
                values = (wide.describe(here(self._side(side, piece))) for side in sides)
                return tuple(dict.fromkeys(zip(map(show, texts), values, strict=True)))
            case ex.Logic("and", first, second), ex.Logic("and", left, right):
                verdict = _plain(here(wide.integers(self.on.truth(left, piece.scope))))
                failing = (first, left) if verdict <= truth.FALSE else (second, right)
                return self._explanation(*failing, piece, here)
        return ((show(written), "not true"),)

    def _unconfirmed(self) -> Iterator[ex.Expr]:
        """The assumptions that were seen to hold on these runs, but that speak of all outcomes."""
        instance = self.runs.instance
        givens = dict.fromkeys(self.subject.givens, ranges.ANYTHING)
        for assumption in () if self.runs.is_complete else self.subject.assumptions:
            random = instance.model.is_random(assumption, instance.fixed)
            if random and not ranges.always_holds(assumption, instance, givens):
                yield assumption


def _plain(number: Wide) -> float:
    value = float(number.floats().item())
    return int(value) if number.factor.whole else value


def _give_up(tally: Tally, error: Exception) -> None:
    if isinstance(error, ev.NotFixed):
        tally.unmet = str(error)
    elif isinstance(error, ev.OutOfWork) and tally.points:
        tally.partial = True
    else:
        tally.stopped = str(error) if isinstance(error, CannotJudge) else "it is too large"
