"""Moves a candidate's values until the hypotheses hold, since chance alone seldom meets them."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from random import Random

from proofcheck.program import forms as fm
from proofcheck.program.forms import Variable
from proofcheck.program.transforms import chain_links, substituted
from proofcheck.refute.confirming.evaluator import Bound
from proofcheck.refute.confirming.number_systems import (
    Arithmetic,
    Floats,
    Meter,
    Number,
    Unknown,
    satisfies,
)
from proofcheck.refute.confirming.problem import Actions, Cell, Problem
from proofcheck.refute.confirming.rigorous import Rigorous, bits
from proofcheck.refute.confirming.world import Formula, NeedsAction, Valuation, World
from proofcheck.refute.guessing.candidates import Candidate
from proofcheck.refute.guessing.domains import Domain
from proofcheck.syntax.operators import NEGATIONS

_PASSES = 4
_MOST_BITS = 1_000
_OVERSHOOTS = tuple(map(Fraction, ("1", "1/2", "1/10", "1/1000")))
_Requirement = tuple[fm.Form, str, fm.Form, Bound[float]]


class Repair:
    """One attempt. It raises what evaluation raises if it gets stuck."""

    def __init__(
        self,
        problem: Problem,
        domains: Mapping[str, Domain],
        formulas: Mapping[str, Formula],
        candidate: Candidate,
        meter: Meter,
    ) -> None:
        self.problem = problem
        self.domains = domains
        self.formulas = formulas
        self.candidate = candidate
        self.meter = meter
        self.world = self._world(candidate, Floats(meter))
        self._moved: set[Cell] = set()

    def _world(self, candidate: Candidate, arithmetic: Arithmetic[Number]) -> World[Number]:
        valuation = Valuation(candidate.at, candidate.adaptive, self.formulas)
        return World(self.problem, valuation, arithmetic)

    def succeeds(self) -> bool:
        for _ in range(_PASSES):
            before = self.candidate
            for assumption in self.problem.claim.assumptions:
                self._meet(assumption, (), everywhere=True)
            for premise in self._premises():
                self._meet(premise, (), everywhere=False)
            if self.candidate is before:
                return True
        return False

    def _premises(self) -> Iterator[fm.Form]:
        """Those about a binder with a range are left to the judge, who tries all its values."""
        claim = self.problem.claim
        lowest: dict[Variable, fm.Form] = {}
        for binder in claim.binders:
            if binder.bounds:
                lowest[binder.variable] = substituted(binder.bounds[0], lowest)
        if lowest and self.candidate.seed % 2:
            # A premise on free values may hold for no value of the binders, unless it is made to.
            for premise in claim.premises:
                free = filter(self.problem.is_free, premise.free)
                if chain_links(premise) and any(each.sort == "real" for each in free):
                    self.meter.spend(50)
                    yield substituted(premise, lowest)
        yield from (each for each in claim.premises if each.free.isdisjoint(lowest))

    def _meet(self, hypothesis: fm.Form, path: Actions, everywhere: bool) -> None:
        try:
            for left, relation, right, scope in self._requirements(hypothesis, {}, path):
                world = self.world
                a, b = world.value(left, scope, path), world.value(right, scope, path)
                if not satisfies(world.arithmetic.order(a, b), relation):
                    self._solve(fm.apply("-", left, right), relation, scope, path)
            return
        except NeedsAction:
            self.meter.spend(10)
        actions = self.world.actions(path, possible_only=not everywhere)
        if not everywhere and actions:
            actions = [actions[self.candidate.seed // 2 % len(actions)]]
        for action in actions:
            self._meet(hypothesis, (*path, action), everywhere)

    def _requirements(
        self, form: fm.Form, scope: Bound[float], path: Actions
    ) -> Iterator[_Requirement]:
        """Comparisons that together make the hypothesis true, or as many as can be told."""
        self.meter.spend(2)
        match form:
            case fm.Compare(left, relation, right):
                yield left, relation, right, scope
            case fm.ForAll(binder, body):
                for inner in self.world.over(binder, scope, path):
                    yield from self._requirements(body, inner, path)
            case fm.Logic("and", left, right):
                yield from self._requirements(left, scope, path)
                yield from self._requirements(right, scope, path)
            case fm.Logic(operator, left, right):
                if self.world.truth(left, scope, path) == (operator == "->"):
                    either = operator == "or" and self.candidate.seed % 2
                    yield from self._requirements(left if either else right, scope, path)
            case fm.Not(fm.Compare(left, relation, right)):
                yield left, NEGATIONS[relation], right, scope
            case fm.Fixed(family) if family.name in self.candidate.adaptive:
                raise Unknown

    def _solve(self, gap: fm.Form, relation: str, scope: Bound[float], path: Actions) -> None:
        """Bring the gap to 0 or just past it, by a step of the secant method: exact if linear."""
        start, cells = self._gap(self.candidate, gap, scope, path)
        random = Random(self.candidate.seed + len(self._moved))
        self.meter.spend(30)
        target = Fraction(0)
        if not satisfies(0, relation) or (relation != "=" and random.random() < 0.3):
            target = random.choice(_OVERSHOOTS) * (-1 if "<" in relation else 1)
        for direction in self._directions(cells, random):
            moved = self._along(direction, Fraction(1))
            slope = self._gap(moved, gap, scope, path)[0] - start
            if slope == 0:
                continue
            distance = (target - start) / slope
            if any(self.domains[cell.name].whole for cell in direction):
                distance = Fraction(math.ceil(distance) if distance > 0 else math.floor(distance))
            if bits(distance) > 100 and relation != "=":
                distance = Fraction(f"{float(distance) * 1.001:.4g}")
            moved = self._along(direction, distance)
            values = ((self.domains[cell.name], moved.at(cell)) for cell in direction)
            if all(d.clipped(value) == value and bits(value) < _MOST_BITS for d, value in values):
                self.candidate = moved
                self.world = self._world(moved, Floats(self.meter))
                self._moved.update(direction)
                return
        raise Unknown

    def _directions(self, cells: list[Cell], random: Random) -> Iterator[dict[Cell, Fraction]]:
        """Scaling a whole family keeps its shape and signs, so that comes before single cells."""
        random.shuffle(cells)
        cells.sort(key=self._reluctance)
        for name in dict.fromkeys(cell.name for cell in cells):
            family = {cell: self.candidate.at(cell) for cell in cells if cell.name == name}
            if len(family) > 1 and not self.domains[name].whole:
                yield family
        yield from ({cell: Fraction(1)} for cell in cells[:6])

    def _reluctance(self, cell: Cell) -> tuple[bool, ...]:
        """The first to be moved is what the least else depends on."""
        whole, adversary = self.problem.is_whole(cell.name), self.problem.is_adversary(cell.name)
        return whole, cell in self._moved, not adversary, not cell.indices

    def _along(self, direction: Mapping[Cell, Fraction], distance: Fraction) -> Candidate:
        self.meter.spend(4 * len(direction) + len(self.candidate.cells) // 20)
        at = self.candidate.at
        return self.candidate.changed({c: at(c) + distance * d for c, d in direction.items()})

    def _gap(
        self, candidate: Candidate, gap: fm.Form, scope: Bound[float], path: Actions
    ) -> tuple[Fraction, list[Cell]]:
        """The gap, exactly if it is rational, and the cells that it depends on."""
        self.meter.spend(20)
        world = self._world(candidate, Rigorous(self.meter, 64))
        value = world.value(gap, {name: Fraction(index) for name, index in scope.items()}, path)
        if not isinstance(value, Fraction):
            value = Fraction(world.arithmetic.estimate(value))
        return value, [cell for cell in world.read if cell not in world.derived]
