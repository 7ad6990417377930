"""Makes a counterexample as simple as it can be. Each simpler one is confirmed afresh."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import ROUND_DOWN, ROUND_UP, Context
from fractions import Fraction
from functools import partial

from proofcheck.refute.confirming.judge import TIE, Truth
from proofcheck.refute.confirming.problem import Cell
from proofcheck.refute.guessing.candidates import Candidate, Guesser
from proofcheck.refute.guessing.trials import Trials, Witness

_STEPS = 500_000
_FRESH_TABLES = 30
_PLAIN = tuple(map(Fraction, ("0", "1", "-1", "2", "1/2", "-2", "-1/2", "3")))
_DENOMINATORS = (1, 2, 3, 4, 5, 10, 100, 1_000, 10**4, 10**6, 10**9)


def shrink(witness: Witness, trials: Trials, guesser: Guesser) -> Witness:
    return _Shrinker(witness, trials, guesser).run()


class _Shrinker:
    def __init__(self, witness: Witness, trials: Trials, guesser: Guesser) -> None:
        self.best = witness
        self.trials = trials
        self.guesser = guesser
        self.until = trials.used + _STEPS

    def run(self) -> Witness:
        while self._improves(self._smaller):
            continue
        before = None
        while self.best is not before:
            before = self.best
            self._improves(self._plainer_families)
            for cell in sorted(self._cells(self.best), key=self._length_at, reverse=True):
                self._improves(partial(self._simpler, cell))
        return self.best

    def _improves(self, candidates: Callable[[], Iterator[Candidate]]) -> bool:
        # What floats could not see here, they may not see in its simpler neighbours either.
        eager = self.best.finding.margin > -TIE
        for candidate in candidates():
            if self.trials.used >= self.until:
                break
            other = self.trials.attempt(candidate, share=0.25, eager=eager).witness
            if other is not None and self._weight(other) < self._weight(self.best):
                self.best = other
                return True
        return False

    def _cells(self, witness: Witness) -> list[Cell]:
        return [cell for cell in witness.world.read if cell not in witness.world.derived]

    def _length(self, cell: Cell, value: Fraction) -> int:
        """How hard a value is to read. Sizes go by size, and other numbers may end in zeros."""
        if self.trials.domains[cell.name].whole:
            return 2 * abs(value.numerator) + (value < 0)
        parts = (str(abs(value.numerator)), str(value.denominator))
        lengths = (2 * int(part.rstrip("0") or 0) + 6 * len(part) for part in parts)
        return sum(lengths) + (value < 0)

    def _length_at(self, cell: Cell) -> int:
        return self._length(cell, self.best.candidate.at(cell))

    def _weight(self, witness: Witness) -> tuple[bool, int, int]:
        cells = self._cells(witness)
        length = sum(self._length(cell, witness.candidate.at(cell)) for cell in cells)
        return witness.finding.truth == Truth.UNDEFINED, len(witness.world.read), length

    def _smaller(self) -> Iterator[Candidate]:
        """With a fixed adversary or a smaller size, which may call for quite other tables."""
        candidate = self.best.candidate
        if candidate.adaptive:
            yield replace(candidate, adaptive=frozenset())
        sizes = [Cell(name) for name in self.guesser.integers if Cell(name) in self.best.world.read]
        for size in sizes:
            yield from self._simpler(size)
        for size in sizes if self.guesser.families else ():
            smaller = candidate.at(size) - 1
            if 1 <= smaller <= 4 and self.trials.domains[size.name].clipped(smaller) == smaller:
                for _ in range(_FRESH_TABLES):
                    yield self.guesser.refilled(candidate.changed({size: smaller}), reach=1)

    def _plainer_families(self) -> Iterator[Candidate]:
        """With all of a family's entries changed at once, or all those that are equal."""
        candidate, cells = self.best.candidate, self._cells(self.best)
        for name in dict.fromkeys(cell.name for cell in cells if cell.indices):
            family = [cell for cell in cells if cell.name == name]
            alike: dict[Fraction, list[Cell]] = {}
            for cell in family:
                alike.setdefault(candidate.at(cell), []).append(cell)
            for group in (
                family,
                *(each for each in alike.values() if 1 < len(each) < len(family)),
            ):
                for value in self.trials.domains[name].values[:3]:
                    yield candidate.changed(dict.fromkeys(group, value))

    def _simpler(self, cell: Cell) -> Iterator[Candidate]:
        candidate = self.best.candidate
        domain, current = self.trials.domains[cell.name], candidate.at(cell)
        values = [*_PLAIN, *domain.values[:12]]
        if domain.whole:
            sign = 1 if current > 0 else -1
            values += [current - sign * 2**power for power in range(int(current).bit_length())]
        else:
            values += [current.limit_denominator(most) for most in _DENOMINATORS]
            values += _roundings(current)
        length = partial(self._length, cell)
        for value in sorted(dict.fromkeys(values), key=length):
            fits = domain.clipped(value) == value and (value.denominator == 1 or not domain.whole)
            if fits and length(value) < length(current):
                yield candidate.changed({cell: value})


def _roundings(value: Fraction) -> Iterator[Fraction]:
    for digits in (1, 2, 3, 5, 8):
        for rounding in (ROUND_DOWN, ROUND_UP):
            yield Fraction(Context(digits, rounding).divide(value.numerator, value.denominator))
    yield from (Fraction(round(value / 2)), value / 10, value * 10)
