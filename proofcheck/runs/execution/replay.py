"""Plays one recorded run again along its draws, in arithmetic that is never wrong.

Floats may take the wrong side of a tie, and an update may amplify their rounding. A replay shows
what the file's lines really give, as far as its work allows and its draws are really possible.
"""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import cast

from proofcheck.program import forms as fm
from proofcheck.program.forms import Process, Quantity, Symbol
from proofcheck.refute.confirming.evaluator import Bound, Undefined
from proofcheck.refute.confirming.identities import Enclosed, Real
from proofcheck.refute.confirming.number_systems import Meter, Unknown
from proofcheck.refute.confirming.problem import Actions
from proofcheck.refute.confirming.rigorous import Rigorous
from proofcheck.runs.execution.recorded import Recorded
from proofcheck.runs.instances.model import reads_run
from proofcheck.runs.numbers.exact import (
    USUAL_BITS,
    ExactEvaluator,
    Formulas,
    Givens,
    Lenient,
    is_narrow,
)

# An update can lose a few bits in each round, so a long replay may have to start again with more.
_MOST_BITS = 64 * USUAL_BITS
_STATE_BITS = 60


class Replay:
    """Up to round `played`, each draw was possible, and `states` has the states and chances."""

    def __init__(self, run: Recorded, formulas: Formulas) -> None:
        self.run = run
        self._givens = Givens(run.instance.values, run.instance.families, formulas)
        self._bits, self._is_stuck = USUAL_BITS, False
        self.played = -1
        # Whether its probabilities have been found to be those that floats drew from.
        self.is_compared = False
        self.states: dict[tuple[Symbol, tuple[Real, ...]], Real] = {}

    def play_to(self, number: int, meter: Meter) -> None:
        """Raises Unknown if that round cannot be reached."""
        while self.played < number:
            if self._is_stuck:
                raise Unknown
            try:
                self._play_round(meter)
            except (ImpossibleDraw, Undefined):
                self._is_stuck = True
            except Unknown:
                if self._bits < _MOST_BITS:
                    self._bits, self.played = 4 * self._bits, -1
                else:
                    self._is_stuck = True

    def _play_round(self, meter: Meter) -> None:
        instance, now = self.run.instance, Fraction(self.played + 1)
        algorithm = instance.model.algorithm
        on = RunEvaluator(self, self._givens, Rigorous(meter, self._bits))
        kept = algorithm.with_role("state")
        if now and algorithm.process and algorithm.draw:
            on.named(fm.Use(algorithm.draw), (now,), ())
            kept.append(cast(Quantity, algorithm.process.distribution))
        detached: dict[Real, Real] = {}
        for state in kept:
            for indices in product(*instance.index_spans(state)):
                arguments = (now, *map(Fraction, indices))
                value = on.named(fm.Use(state), arguments, ())
                if not is_narrow(value, _STATE_BITS):
                    raise Unknown
                self.states[state, arguments] = detached.setdefault(value, _detached(value))
        self.played += 1


def _detached(value: Real) -> Real:
    """Without how it was computed, which would keep every step of the run in memory."""
    if isinstance(value, Enclosed) and value.operands:
        return replace(value, operation="kept", operands=())
    return value


class ImpossibleDraw(Unknown):
    """Only rounding gave the recorded action a positive probability."""


class RunEvaluator(ExactEvaluator):
    """Evaluates a form on a replay, which it plays as far as the form reads.

    A path is empty on the run itself. Inside `E[f | t-1]` it is the round t and an action for it.
    `mean` gives the value of a plain expectation, which one run cannot.
    """

    def __init__(self, replay: Replay, givens: Givens, arithmetic: Rigorous) -> None:
        super().__init__(givens, arithmetic)
        self._replay, self._instance = replay, replay.run.instance
        self.mean: Callable[[fm.Form, Bound[Real]], Real] | None = None

    def entry(self, symbol: Symbol, arguments: tuple[Real, ...], path: Actions) -> Real:
        if not isinstance(symbol, Quantity):
            return super().entry(symbol, arguments, path)
        if symbol.role == "adversary" and symbol in self._instance.fixed:
            return self.looked_up(symbol, self._replay.run.table(symbol), arguments)
        scope, number = self.scope_of(symbol, arguments), self.arithmetic.integer(arguments[0])
        if path and number > path[0]:
            raise Unknown
        if path and (number < path[0] or not symbol.after_draw):
            return self.named(fm.Use(symbol), arguments, ())
        self._replay.play_to(number - 1, self.meter)
        if symbol.role == "draw":
            return Fraction(path[1]) if path else self._drawn(symbol, arguments)
        if (
            not path
            and number <= self._replay.played
            and (symbol, arguments) in self._replay.states
        ):
            return self._replay.states[symbol, arguments]
        if line := symbol.body if number else symbol.initial:
            return self.value(line, scope, path)
        return self.looked_up(symbol, self._replay.run.table(symbol), arguments)

    def _drawn(self, draw: Quantity, arguments: tuple[Real, ...]) -> Real:
        action, process = (
            self.looked_up(draw, self._replay.run.table(draw), arguments),
            draw.algorithm.process,
        )
        assert process
        if not self.arithmetic.allows(self._chance(process, arguments[0], action), ">"):
            raise ImpossibleDraw
        return action

    def _chance(self, process: Process, number: Real, action: Real) -> Real:
        return self.named(fm.Use(process.distribution), (number, action), ())

    def expectation(self, form: fm.Expectation, scope: Bound[Real], path: Actions) -> Real:
        """E[body | s] is the sum over the action of round s+1, at the recorded past."""
        instance, arithmetic = self._instance, self.arithmetic
        past = arithmetic.integer(self.value(form.given, scope, path)) if form.given else 0
        if not 0 <= past <= instance.rounds:
            raise Undefined(form, "its round is out of range")
        process = instance.model.algorithm.process
        if process is None or not reads_run(form.body, instance.fixed):
            return self.value(form.body, scope, path)
        if self.mean and form.given is None and form.body.random:
            return self.mean(form.body, scope)
        if path:
            raise Unknown
        if past == instance.rounds:
            return self.value(form.body, scope, ())
        total = self.zero
        for action in range(1, instance.choices + 1):
            chance = self._chance(process, Fraction(past + 1), Fraction(action))
            if arithmetic.allows(chance, "!="):
                value = self.value(form.body, scope, (past + 1, action))
                total = arithmetic.combine("+", total, arithmetic.combine("*", chance, value))
        return total

    def across_outcomes(
        self, form: fm.Known | fm.Fixed | fm.Always, scope: Bound[Real], path: Actions
    ) -> bool:
        """One run can show that something fails on some outcome, and only suggest that it holds."""
        if isinstance(form, fm.Always) and not self.truth(form.body, scope, path):
            return False
        if not reads_run(form if isinstance(form, fm.Fixed) else form.body, self._instance.fixed):
            return True
        if not (isinstance(form, fm.Always) and isinstance(self.arithmetic, Lenient)):
            raise Unknown
        self.arithmetic.has_guessed = True
        return True
