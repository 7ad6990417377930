"""Tests a cited result of another file at sampled values of its own givens. It is never a proof.

Such a result speaks of numbers, families and random variables to which no run gives a value.
"""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from proofcheck.program import forms as fm
from proofcheck.program.claims import statement_claim
from proofcheck.program.entries import Entry
from proofcheck.program.reading.proofs import cited_by
from proofcheck.program.recursion_limit import deep_recursion
from proofcheck.refute.confirming.display import counterexample_at
from proofcheck.refute.confirming.judge import Judge, Truth
from proofcheck.refute.confirming.number_systems import Floats, OutOfSteps
from proofcheck.refute.confirming.problem import Cell, Problem, Unsupported
from proofcheck.refute.confirming.world import Valuation, World
from proofcheck.refute.counterexample import Counterexample, example_json
from proofcheck.refute.guessing.candidates import Candidate, Guesser
from proofcheck.refute.guessing.shrink import shrink
from proofcheck.refute.guessing.trials import Trials
from proofcheck.runs.judging.run_facts import RunVerdict

# The test ends when the statement has held at this many points, or else when its work is spent.
POINTS = 50
MOST_CANDIDATES = 600
STEPS = 150_000
# How far down its list each value is taken from. Simple values and boundaries come first.
_REACHES = (1.5, 5, 3, 15)
# The numbers of rounds, and of actions.
_GAME_SIZES = ((1, 1, 2), (2, 2, 3))

_Point = frozenset[tuple[Cell, Fraction]]


@dataclass(frozen=True)
class Sampled:
    """`points` counts the different sets of values that met the hypotheses and the statement.

    Those were judged in floating point, and a `counterexample` is confirmed rigorously.
    """

    verdict: RunVerdict
    points: int = 0
    reason: str | None = None
    counterexample: Counterexample | None = None

    @property
    def where(self) -> str:
        return f"at {self.points} sampled point{'s' * (self.points > 1)}"

    @property
    def fault(self) -> str:
        """What is wrong at the counterexample."""
        is_undefined = self.counterexample and self.counterexample.no_value
        return f"the statement {'has no value' if is_undefined else 'is false'} at a sampled point"

    def summary(self, is_refuted: bool = False) -> str:
        """What the checker has refuted is not said to hold."""
        if self.verdict is RunVerdict.HOLDS:
            return f"{'the error does not show' if is_refuted else 'holds'} {self.where}"
        return f"none, since {self.reason}" if self.reason else self.verdict

    def to_json(self) -> dict[str, Any]:
        found = {"verdict": self.verdict.value, "points": self.points, "reason": self.reason}
        return found | example_json(self.counterexample)


def cited_elsewhere(users: Iterable[Entry]) -> list[Entry]:
    """The results of other files that their proofs cite."""
    cited = (each for user in users for each in cited_by(user) if each.program is not user.program)
    return list(dict.fromkeys(cited))


def check_cited(users: Iterable[Entry]) -> dict[Entry, Sampled]:
    return {each: check_on_samples(each) for each in cited_elsewhere(users)}


def check_on_samples(entry: Entry) -> Sampled:
    """Judge the statement alone, whatever its proof says, and at the same points each time."""
    with deep_recursion():
        try:
            trials = Trials(Problem(statement_claim(entry)), STEPS)
        except Unsupported:
            reason = "functions, outcomes and statements cannot be sampled"
            return Sampled(RunVerdict.NOT_APPLICABLE, reason=reason)
        return _sampled(trials)


def _sampled(trials: Trials) -> Sampled:
    guesser = Guesser(trials.problem, trials.domains, set(trials.formulas))
    points: set[_Point] = set()
    for candidate in itertools.islice(_candidates(guesser), MOST_CANDIDATES):
        trial = trials.attempt(candidate)
        if trial.witness:
            simplest = shrink(trial.witness, trials, guesser)
            example = counterexample_at(simplest.world, simplest.finding)
            return Sampled(RunVerdict.VIOLATED, len(points), counterexample=example)
        if not trial.too_costly and (point := _point_held(trials, trial.candidate)) is not None:
            points.add(point)
        if len(points) == POINTS or trials.used >= trials.budget:
            break
    if not points:
        reason = "it could be judged at none of the points tried"
        return Sampled(RunVerdict.INCONCLUSIVE, reason=reason)
    return Sampled(RunVerdict.HOLDS, len(points))


def _candidates(guesser: Guesser) -> Iterator[Candidate]:
    """Each random given depends on the draws in half of them, since a hypothesis may forbid it."""
    random = [name for name, free in guesser.problem.free.items() if free.random]
    for reach in itertools.cycle(_REACHES):
        varying = frozenset(name for name in random if guesser.random.random() < 0.5)
        candidate = guesser.refilled(replace(guesser.at_random(reach), adaptive=varying), reach)
        for name in (each for each in random if each in varying and each in guesser.scalars):
            candidate = guesser.repatterned(candidate, name, reach)
        yield candidate.changed(_small_game(guesser))


def _small_game(guesser: Guesser) -> dict[Cell, Fraction]:
    """Rounds and actions enough for something to be random, and few enough to sum over."""
    process = guesser.problem.claim.scope.process
    sizes = zip((process.rounds, process.actions), _GAME_SIZES, strict=True) if process else ()
    return {
        Cell(name): guesser.domains[name].clipped(Fraction(guesser.random.choice(choices)))
        for size, choices in sizes
        for name in guesser.integers
        if size == fm.Use(guesser.problem.free[name])
    }


def _point_held(trials: Trials, candidate: Candidate) -> _Point | None:
    """The values that were read, if at them every hypothesis holds and so does the statement."""
    valuation = Valuation(candidate.at, candidate.adaptive, trials.formulas)
    with trials.metered(trials.budget / 20) as meter:
        world = World(trials.problem, valuation, Floats(meter))
        try:
            finding = Judge(world, thorough=True).verdict()
        except OutOfSteps:
            return None
    chosen = (cell for cell in world.read if cell not in world.derived)
    return frozenset((e, candidate.at(e)) for e in chosen) if finding.truth is Truth.TRUE else None
