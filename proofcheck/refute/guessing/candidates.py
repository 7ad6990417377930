"""Guesses at a counterexample. A guess gives every cell a value, whatever the sizes are."""

import itertools
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from random import Random

from proofcheck.refute.confirming.problem import Cell, Problem
from proofcheck.refute.guessing.domains import Domain

FIXED_SHAPES = ("constant", "first", "scattered", "alternating", "scattered", "rising", "early")
ADAPTIVE_SHAPES = ("constant", "follows", "loyal", "scattered")
_STRETCHED_SIZES = tuple(map(Fraction, (6, 12, 32, 128, 1_024)))


@dataclass(frozen=True)
class Pattern:
    """A way to fill a family of any size from a few values."""

    shape: str
    values: tuple[Fraction, ...]
    seed: int = 0

    def at(self, cell: Cell) -> Fraction:
        first, second = self.values[0], self.values[-1]
        last = cell.indices[-1] if cell.indices else 1
        match self.shape:
            case "first":
                return first if last == 1 else second
            case "early":
                return first if cell.indices[0] <= 1 else second
            case "alternating":
                return second if sum(cell.indices) % 2 else first
            case "rising":
                return second + (first - second) / max(sum(cell.indices) - len(cell.indices) + 1, 1)
            case "follows":
                return first if cell.history[-1:] in ((), (last,)) else second
            case "loyal":
                return first if cell.history[:1] in ((), (last,)) else second
            case "scattered":
                # Python's own hash differs between platforms.
                mixed = zlib.crc32(repr((self.seed, cell.indices, cell.history)).encode())
                return self.values[(mixed * 2654435761 >> 16) % len(self.values)]
        return first


@dataclass(frozen=True)
class Candidate:
    """`cells` override `patterns`. `seed` settles the choices that meeting the hypotheses needs."""

    patterns: Mapping[str, Pattern]
    cells: Mapping[Cell, Fraction] = field(default_factory=dict)
    adaptive: frozenset[str] = frozenset()
    seed: int = 0

    def at(self, cell: Cell) -> Fraction:
        value = self.cells.get(cell)
        if value is None and cell.history:
            value = self.cells.get(Cell(cell.name, cell.indices))
        return self.patterns[cell.name].at(cell) if value is None else value

    def changed(self, cells: Mapping[Cell, Fraction]) -> "Candidate":
        return replace(self, cells={**self.cells, **cells})

    def filled(self, name: str, pattern: Pattern) -> "Candidate":
        cells = {cell: value for cell, value in self.cells.items() if cell.name != name}
        return replace(self, patterns={**self.patterns, name: pattern}, cells=cells)


class Guesser:
    def __init__(self, problem: Problem, domains: dict[str, Domain], fixed: set[str]) -> None:
        self.problem = problem
        self.domains = domains
        self.random = Random(0)
        self.scalars = [
            name for name, free in problem.free.items() if not free.parameters and name not in fixed
        ]
        self.families = [name for name, free in problem.free.items() if free.parameters]
        self.integers = [name for name in self.scalars if domains[name].whole]
        adversaries = filter(problem.is_adversary, problem.free)
        self.adversaries = frozenset(adversaries if problem.draw else ())
        self.plainest = Candidate(
            {name: Pattern("constant", domain.values[:1]) for name, domain in domains.items()}
        )

    def combinations(self, names: list[str]) -> Iterator[Candidate]:
        """Every choice of these scalars' listed values, those early in their lists first."""
        lists = [self.domains[name].values for name in names]
        for total in range(sum(map(len, lists)) - len(lists) + 1):
            for values in _with_total(lists, total):
                yield self.plainest.changed(dict(zip(map(Cell, names), values, strict=True)))

    def in_order(self) -> Iterator[Candidate]:
        for candidate in self.combinations(self.scalars):
            yield candidate
            for _ in range(2 if self.families else 0):
                yield self.refilled(candidate, reach=2)
            if self.adversaries:
                yield self.refilled(replace(candidate, adaptive=self.adversaries), reach=1)

    def stretched(self) -> Iterator[Candidate]:
        """One integer at a time made large, which is affordable while the others stay small."""
        for size in _STRETCHED_SIZES:
            for name in self.integers:
                candidate = self.plainest.changed({Cell(name): self.domains[name].clipped(size)})
                yield candidate
                yield self.refilled(candidate, reach=1)

    def at_random(self, reach: float, adaptive: bool = False) -> Candidate:
        """`reach` is about how far down its list each value is taken from."""
        cells = {Cell(name): self.value(name, reach) for name in self.scalars}
        candidate = self.plainest.changed(cells)
        if adaptive:
            candidate = replace(candidate, adaptive=self.adversaries)
        return self.refilled(candidate, reach)

    def refilled(self, candidate: Candidate, reach: float) -> Candidate:
        for name in self.families:
            candidate = self.repatterned(candidate, name, reach)
        return replace(candidate, seed=self.random.getrandbits(16))

    def repatterned(self, candidate: Candidate, name: str, reach: float) -> Candidate:
        shape = self.random.choice(ADAPTIVE_SHAPES if name in candidate.adaptive else FIXED_SHAPES)
        values = [self.value(name, reach) for _ in range(4 if shape == "scattered" else 2)]
        while len(self.domains[name].values) > 1 and values[0] == values[-1]:
            values[-1] = self.value(name, reach + 1)
        if self.domains[name].whole and shape == "rising":
            shape = "first"
        return candidate.filled(name, Pattern(shape, tuple(values), self.random.getrandbits(16)))

    def corners(self, name: str) -> Iterator[Pattern]:
        """The tables at which a bound is most often tight: all alike, or one entry apart."""
        for pair in itertools.permutations(self.domains[name].values[:2]):
            yield from (Pattern("constant", pair), Pattern("first", pair))

    def value(self, name: str, reach: float) -> Fraction:
        domain = self.domains[name]
        if domain.whole:
            # Sizes cost work, and those of an algorithm cost exponentially.
            reach = min(reach, 1 if self.problem.draw else 3)
        place = 0
        while self.random.random() * (reach + 1) < reach:
            place += 1
        value = domain.values[place % len(domain.values)]
        if reach > 4 and self.random.random() < 0.4:
            other = self.random.choice(domain.values[:20])
            value += (other - value) * Fraction(self.random.randrange(1, 64), 64)
        return value


def _with_total(lists: list[tuple[Fraction, ...]], total: int) -> Iterator[tuple[Fraction, ...]]:
    """One value from each list, at places that add up to `total`."""
    for raised in itertools.combinations_with_replacement(range(len(lists)), total):
        places = [raised.count(position) for position in range(len(lists))]
        yield tuple(
            values[place % len(values)] for values, place in zip(lists, places, strict=True)
        )
