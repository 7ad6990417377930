"""Improves a near miss, by whatever change lessens the room that the claim has to spare."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from proofcheck.program.transforms import mentioned
from proofcheck.refute.confirming.problem import Cell
from proofcheck.refute.guessing.candidates import Candidate, Guesser
from proofcheck.refute.guessing.trials import Trial, Trials

_SMALLEST_STEP = Fraction(1, 2**36)
_MOST_CELLS = 12
# A gain below this part of the margin is a crawl, and a fresh start does better.
_LEAST_GAIN = 1e-4


class LocalSearch:
    """It stops at a witness, when no change helps, or when `trials` has used `until` steps."""

    def __init__(self, trials: Trials, guesser: Guesser, start: Trial, until: float) -> None:
        self.trials = trials
        self.guesser = guesser
        self.best = start
        self.until = until
        self.steps: dict[Cell, Fraction] = {}

    def run(self) -> Trial:
        # The adversary comes last, since a premise may tie some of its values to the givens.
        families = self.guesser.families
        for name in sorted(families, key=lambda name: name in self.guesser.adversaries):
            for pattern in self.guesser.corners(name):
                self._improves(self.best.candidate.filled(name, pattern))
        idle = 0
        while idle < 4 and not self._is_over():
            before = self.best.margin
            for name in families:
                for _ in range(2):
                    self._improves(self.guesser.repatterned(self.best.candidate, name, reach=2))
            if self.trials.problem.claim.premises:
                self._improves(replace(self.best.candidate, seed=self.best.candidate.seed + 3))
            for cell in self._coordinates():
                if self.trials.domains[cell.name].whole:
                    self._resize(cell)
                else:
                    self._slide(cell)
            idle = 0 if self.best.margin < before * (1 - _LEAST_GAIN) else idle + 1
        return self.best

    def _is_over(self) -> bool:
        return self.best.witness is not None or self.trials.used >= self.until

    def _improves(self, candidate: Candidate) -> bool:
        if self._is_over():
            return False
        trial = self.trials.attempt(candidate, share=0.25)
        if trial.witness is None and trial.margin >= self.best.margin * (1 - 1e-12):
            return False
        self.best = trial
        return True

    def _coordinates(self) -> Iterator[Cell]:
        entries = [cell for cell in self.best.cells if cell.indices]
        self.guesser.random.shuffle(entries)
        scalars = [cell for cell in self.best.cells if not cell.indices]
        yield from sorted(scalars, key=lambda cell: self.trials.domains[cell.name].whole)
        yield from entries[:_MOST_CELLS]

    def _moves(self, cell: Cell, value: Fraction) -> bool:
        candidate = self.best.candidate
        value = self.trials.domains[cell.name].clipped(value)
        return value != candidate.at(cell) and self._improves(candidate.changed({cell: value}))

    def _resize(self, cell: Cell) -> None:
        draw = self.trials.problem.draw
        rounds = draw.parameters[0].bounds if draw else ()
        # Each further round of draws multiplies the work, so rounds are added one at a time.
        if not any(cell.name == each.name for each in mentioned(rounds)):
            while self._moves(cell, 2 * self.best.candidate.at(cell)):
                continue
        for step in (1, -1):
            while self._moves(cell, self.best.candidate.at(cell) + step):
                step *= 1 if rounds else 2

    def _slide(self, cell: Cell) -> None:
        if self._moves(cell, self.guesser.value(cell.name, reach=6)):
            return
        step = self.steps.get(cell, max(abs(self.best.candidate.at(cell)) / 2, Fraction(1, 4)))
        if abs(step) < _SMALLEST_STEP:
            return
        for signed in (step, -step):
            if self._moves(cell, self.best.candidate.at(cell) + signed):
                for _ in range(6):
                    if not self._moves(cell, self.best.candidate.at(cell) + 2 * signed):
                        break
                    signed *= 2
                self.steps[cell] = signed / 2
                return
        self.steps[cell] = step / 4
