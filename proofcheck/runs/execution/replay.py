"""Plays one recorded run again along its draws, in arithmetic that is never wrong.

Floats may take the wrong side of a tie, and an update may amplify their rounding. A replay shows
what the file's lines really give, as far as its work allows and its draws are really possible.
"""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
from mpmath import libmp

from proofcheck.program import forms as fm
from proofcheck.program.forms import Quantity, Symbol
from proofcheck.refute.confirming.evaluator import Undefined
from proofcheck.refute.confirming.identities import Enclosed, Real
from proofcheck.refute.confirming.number_systems import Meter, OutOfSteps, Unknown
from proofcheck.refute.confirming.rigorous import Rigorous
from proofcheck.runs.execution.recorded import Recorded
from proofcheck.runs.numbers import wide
from proofcheck.runs.numbers.entries import Entries
from proofcheck.runs.numbers.exact import USUAL_BITS, ExactEvaluator, Formulas, as_wide

# A run of up to this many rounds is replayed, and shown, as a whole.
SHORT_RUN = 20
# An update can lose a few bits in each round, so a long replay may have to start again with more.
_MOST_BITS = 64 * USUAL_BITS
_WIDEST = libmp.from_man_exp(1, -60)


class _RunEvaluator(ExactEvaluator):
    """Also gives the algorithm's quantities their values."""

    def __init__(self, run: Recorded, arithmetic: Rigorous, formulas: Formulas) -> None:
        givens = run.evaluator()
        super().__init__(givens.parameters, givens.families, arithmetic, formulas)
        self._run = run
        self._detached: dict[Enclosed, Enclosed] = {}

    def entry(self, symbol: Symbol, arguments: tuple[Real, ...]) -> Real:
        if not isinstance(symbol, Quantity):
            return super().entry(symbol, arguments)
        if symbol.body is None:
            return self.looked_up(symbol, self._run.table(symbol), arguments)
        line = symbol.initial if symbol.initial and arguments[0] == 0 else symbol.body
        value = self.line(symbol, line, arguments)
        if isinstance(value, Fraction):
            return value
        # Without how it was computed, which would keep every step of the run in memory.
        return self._detached.setdefault(value, replace(value, operation="kept", operands=()))


class Replay:
    """The states are known up to round `played`, and the draws are possible up to round `drawn`."""

    def __init__(self, run: Recorded, formulas: Formulas, meter: Meter) -> None:
        self._run, self._formulas, self._meter = run, formulas, meter
        self._algorithm = run.instance.model.algorithm
        self._is_stuck = False
        self._start(USUAL_BITS)

    def _start(self, bits: int) -> None:
        self._bits, self.played, self.drawn = bits, -1, 0
        self._known: dict[tuple[Symbol, tuple[Real, ...]], Real] = {}

    def reaches(self, rounds: int) -> bool:
        """Plays on to that round, if it can."""
        while self.played < rounds and not self._is_stuck:
            try:
                self._play(self.played + 1)
            except Unknown:
                self._is_stuck = self._bits >= _MOST_BITS
                if not self._is_stuck:
                    self._start(4 * self._bits)
            except (Undefined, OutOfSteps, RecursionError):
                self._is_stuck = True
        return self.played >= rounds

    def _play(self, number: int) -> None:
        on, process = self.evaluator(), self._algorithm.process
        if number and process and process.action:
            now = fm.numeral(number)
            chance = fm.Use(process.distribution, (now, fm.Use(process.action, (now,))))
            if not on.truth(fm.Compare(chance, ">", fm.ZERO), {}, ()):
                self._is_stuck = True
                return
        self.drawn = number
        for state in self._algorithm.with_role("state"):
            for arguments in self._entries(state, range(number, number + 1)):
                if _is_wide(on.named(fm.Use(state), arguments, ())):
                    raise Unknown
        self.played = number

    def evaluator(self) -> ExactEvaluator:
        """An evaluator for the rounds played. It shares only whole entries with earlier ones."""
        on = _RunEvaluator(self._run, Rigorous(self._meter, self._bits), self._formulas)
        on.known = self._known
        return on

    def _entries(self, quantity: Quantity, rounds: range) -> Iterator[tuple[Real, ...]]:
        indices = product(rounds, *self._run.instance.index_spans(quantity))
        return (tuple(map(Fraction, entry)) for entry in indices)

    def recorded(self) -> Recorded:
        """The run as far as it has been played. Later draws and states are unknown."""
        tables = dict[Symbol, Entries]()
        for quantity in self._algorithm.quantities:
            if quantity.role == "adversary":
                tables[quantity] = self._run.table(quantity)
            elif quantity.role == "draw":
                table = self._run.table(quantity)
                tables[quantity] = _up_to(self.drawn, table, table.values)
            elif quantity.role == "state":
                tables[quantity] = self._states(quantity)
        return replace(self._run, tables=tables, is_rigorous=True)

    def _states(self, state: Quantity) -> Entries:
        table, instance = self._run.table(state), self._run.instance
        if self.played < 0:
            return _up_to(self.played, table, table.values)
        entries = self._entries(state, range(self.played + 1))
        values = as_wide([self._known[state, arguments] for arguments in entries])
        rows = np.minimum(np.arange(instance.rounds + 1), self.played)
        full = values.rearranged(lambda flat: flat.reshape(-1, *instance.shape(state), 1)[rows])
        return _up_to(self.played, table, full)


class Replays:
    """The replays of some recorded runs, which share one allowance of work."""

    def __init__(self, runs: Recorded, meter: Meter) -> None:
        self._runs, self._meter = runs, meter
        self._started: dict[Hashable, Replay] = {}

    def of_run(self, run: int, formulas: Formulas) -> Iterator[Recorded]:
        """Longer and longer parts of that run, since most violations show early."""
        key = run, *formulas.items()
        if key not in self._started:
            self._started[key] = Replay(self._runs.of_runs(run, run + 1), formulas, self._meter)
        replay, last = self._started[key], self._runs.instance.rounds
        rounds = last if last <= SHORT_RUN else 1
        while replay.reaches(rounds) and replay.played < last:
            yield replay.recorded()
            rounds = min(4 * replay.played, last)
        yield replay.recorded()


def _up_to(last: int, table: Entries, values: wide.Wide) -> Entries:
    """The table with those values up to that round, and with unknown ones after it."""
    rounds = table.spans[0]
    if last < rounds[-1]:
        is_known = (np.array(rounds) <= last).reshape(-1, *(1,) * len(table.spans))
        values = wide.choose(is_known, values, wide.UNKNOWN)
    return replace(table, values=values)


def _is_wide(number: Real) -> bool:
    """Whether its interval is too wide for a float, relative to its size or to 1."""
    if isinstance(number, Fraction):
        return False
    low, high = number.interval
    size = libmp.mpf_add(libmp.mpf_abs(low), libmp.fone, 53)
    return bool(libmp.mpf_gt(libmp.mpf_sub(high, low, 53), libmp.mpf_mul(size, _WIDEST)))
