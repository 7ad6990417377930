"""Tries candidates: cheaply in floating point, and then rigorously if they look promising."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction

from proofcheck.interruptions import stop_if_unwanted
from proofcheck.refute.confirming.evaluator import Undefined
from proofcheck.refute.confirming.identities import Real
from proofcheck.refute.confirming.judge import CANNOT_TELL, TIE, Finding, Judge, Truth
from proofcheck.refute.confirming.number_systems import Meter, OutOfSteps
from proofcheck.refute.confirming.problem import Actions, Cell, Problem
from proofcheck.refute.confirming.rigorous import Rigorous
from proofcheck.refute.confirming.world import Valuation, World
from proofcheck.refute.guessing.candidates import Candidate
from proofcheck.refute.guessing.domains import find_domains
from proofcheck.refute.guessing.repair import Repair
from proofcheck.refute.guessing.solved_names import find_formulas

PRECISIONS = (192, 768, 3072)
# A confirmation may exceed what is left of the budget: a good guess is not to be wasted.
CONFIRMATION_STEPS = 1_000_000
_TRIAL_COST = 40


@dataclass(frozen=True)
class Witness:
    """A candidate at which the claim fails, with the rigorous evaluation that showed it."""

    candidate: Candidate
    world: World[Real]
    finding: Finding


@dataclass(frozen=True)
class Trial:
    """`candidate` has been made to meet the hypotheses, and `cells` are the values that count."""

    candidate: Candidate
    margin: float = math.inf
    cells: tuple[Cell, ...] = ()
    witness: Witness | None = None
    too_costly: bool = False


def judge_rigorously(
    problem: Problem,
    valuation: Valuation,
    meter: Meter,
    precisions: tuple[int, ...] = PRECISIONS,
    chosen: Mapping[str, int] | None = None,
    start: Actions = (),
    thorough: bool = False,
) -> tuple[World[Real], Finding]:
    for precision in precisions:
        world = World(problem, valuation, Rigorous(meter, precision))
        try:
            finding = Judge(world, chosen, start, thorough).verdict()
        except OutOfSteps:
            return world, Finding(Truth.UNKNOWN)
        if finding.truth != Truth.UNKNOWN:
            break
    return world, finding


class Trials:
    """Counts all work against one budget."""

    def __init__(self, problem: Problem, budget: float) -> None:
        self.problem = problem
        self.budget = budget
        self.formulas = find_formulas(problem)
        self.domains = find_domains(problem)
        self.used = 0
        # The trials that met the hypotheses, and seemed to bear the claim out.
        self.held: list[Candidate] = []
        # Floats cannot see a tiny gap, so ties are looked at too. But every trial of a true
        # equation is a tie, and so each kind of doubt has only a share of the budget.
        self._allowances = {
            "tie": 0.2 * budget,
            "failed tie": 0.2 * budget,
            "undefined": 0.2 * budget,
            "overflow": budget / 20,
        }
        self._confirmed: set[tuple[tuple[Cell, Fraction], ...]] = set()

    @contextmanager
    def metered(self, limit: float) -> Iterator[Meter]:
        meter = Meter(limit)
        try:
            yield meter
        finally:
            self.used += min(meter.used, math.ceil(limit))

    def attempt(self, candidate: Candidate, share: float = 0.05, eager: bool = False) -> Trial:
        """`share` is the part of the budget that it may take. If `eager`, no doubt is skipped."""
        stop_if_unwanted()
        self.used += _TRIAL_COST + 4 * len(candidate.patterns)
        with self.metered(max(share * self.budget, 3_000)) as meter:
            try:
                repair = Repair(self.problem, self.domains, self.formulas, candidate, meter)
                if not repair.succeeds():
                    return Trial(candidate)
                candidate, world = repair.candidate, repair.world
                finding = Judge(world).verdict()
            except OutOfSteps:
                return Trial(candidate, too_costly=True)
            except OverflowError:
                return Trial(candidate, witness=self._doubt("overflow", candidate, (), eager))
            except (*CANNOT_TELL, Undefined):
                return Trial(candidate)
        cells = tuple(cell for cell in world.read if cell not in world.derived)
        witness = None
        if finding.truth == Truth.TRUE:
            self.held.append(candidate)
        if finding.truth == Truth.UNDEFINED:
            witness = self._doubt("undefined", candidate, cells, eager)
        elif finding.fails and finding.margin < -TIE:
            witness = self._confirm(candidate, PRECISIONS, CONFIRMATION_STEPS)
        elif finding.fails:
            witness = self._doubt("failed tie", candidate, cells, eager)
        elif finding.tied or finding.truth == Truth.UNKNOWN:
            witness = self._doubt("tie" if finding.tied else "overflow", candidate, cells, eager)
        return Trial(candidate, math.inf if finding.fails else finding.margin, cells, witness)

    def _doubt(
        self, kind: str, candidate: Candidate, cells: tuple[Cell, ...], eager: bool
    ) -> Witness | None:
        allowance = self._allowances[kind]
        if eager:
            return self._confirm(candidate, PRECISIONS, CONFIRMATION_STEPS)
        if allowance <= 0:
            return None
        self.used += 2 * len(cells)
        key = tuple((cell, candidate.at(cell)) for cell in cells)
        if cells and key in self._confirmed:
            return None
        self._confirmed.add(key)
        before = self.used
        precisions = PRECISIONS if len(self._confirmed) <= 3 else PRECISIONS[1:2]
        witness = self._confirm(candidate, precisions, max(allowance / 2, 5_000))
        self._allowances[kind] -= self.used - before
        return witness

    def _confirm(
        self, candidate: Candidate, precisions: tuple[int, ...], limit: float
    ) -> Witness | None:
        valuation = Valuation(candidate.at, candidate.adaptive, self.formulas)
        with self.metered(limit) as meter:
            world, finding = judge_rigorously(self.problem, valuation, meter, precisions)
        return Witness(candidate, world, finding) if finding.fails else None
