"""Searches for values that break a claim: small cases, solver models, chance, and then descent."""

import contextlib
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from proofcheck.kernel.limits import LimitReached
from proofcheck.kernel.solver import Solver
from proofcheck.program import forms as fm
from proofcheck.program.claims import ResolvedClaim
from proofcheck.program.loading import resolved
from proofcheck.program.transforms import asserted
from proofcheck.refute.confirming.display import counterexample_at
from proofcheck.refute.confirming.problem import Cell, Problem, Unsupported
from proofcheck.refute.counterexample import Counterexample
from proofcheck.refute.guessing.candidates import Candidate, Guesser
from proofcheck.refute.guessing.local_search import LocalSearch
from proofcheck.refute.guessing.models import size_names, solver_model
from proofcheck.refute.guessing.shrink import shrink
from proofcheck.refute.guessing.trials import Trial, Trials, Witness
from proofcheck.syntax.claims import Claim
from proofcheck.syntax.operators import FUNCTIONS

# The work of a search that finds nothing, at effort 1.
STEPS = 1_000_000
_MODEL_COST = 8_000
_MOST_MODELS = 6
_LARGER_SIZE = Fraction(10)
_MOST_EDGES = 3
_ENOUGH_TRIALS = 10


@dataclass(frozen=True)
class SizeTried:
    """Nine trials in ten had at most the `usual` value of a size, and none more than `largest`."""

    name: str
    usual: int
    largest: int


@dataclass(frozen=True)
class Tried:
    """A claim held in that many trials, which is no proof."""

    trials: int
    sizes: tuple[SizeTried, ...]


@dataclass(frozen=True)
class Sampling:
    """What a search found. With too few trials to mean anything, nothing counts as `tried`."""

    counterexample: Counterexample | None = None
    tried: Tried | None = None


@dataclass(frozen=True)
class QuickRefutation:
    """As a `Sampling`, without the work of making the values simple and fit to show."""

    is_false: bool = False
    seems_true: bool = False


def find_counterexample(
    claim: Claim | ResolvedClaim, solver: Solver, *, effort: float = 1.0
) -> Counterexample | None:
    """Confirmed values at which the claim is false or undefined. None says nothing about it."""
    return sample(resolved(claim), solver, effort).counterexample


def sample(claim: ResolvedClaim | None, solver: Solver, effort: float) -> Sampling:
    witness, tried = _searched(claim, solver, effort, simplest=True)
    example = counterexample_at(witness.world, witness.finding) if witness else None
    return Sampling(example, tried)


def refute_quickly(claim: ResolvedClaim, solver: Solver, effort: float) -> QuickRefutation:
    witness, tried = _searched(claim, solver, effort, simplest=False)
    return QuickRefutation(witness is not None, tried is not None)


def find_witness(
    claim: ResolvedClaim | None, solver: Solver, effort: float, simplest: bool = False
) -> Witness | None:
    return _searched(claim, solver, effort, simplest)[0]


def _searched(
    claim: ResolvedClaim | None, solver: Solver, effort: float, simplest: bool
) -> tuple[Witness | None, Tried | None]:
    """A witness, or else what was tried."""
    tried = None
    for search in _searches(claim, solver, effort):
        if witness := search.witness():
            return shrink(witness, search.trials, search.guesser) if simplest else witness, None
        tried = tried or search.tried()
    return None, tried


def _searches(claim: ResolvedClaim | None, solver: Solver, effort: float) -> Iterator["_Search"]:
    try:
        problem = Problem(claim)
    except Unsupported:
        return
    edges = itertools.islice(_irrational_edges(problem), _MOST_EDGES)
    for each, share in [(problem, 1.0), *((edge, 0.03) for edge in edges)]:
        yield _Search(Trials(each, share * effort * STEPS), solver)


def _irrational_edges(problem: Problem) -> Iterator[Problem]:
    """The claim with a hypothesis such as `x <= log(2)` made tight, which no rational can do."""
    claim = problem.claim
    for hypothesis in claim.hypotheses:
        for link, binders in asserted(hypothesis):
            edge = fm.Compare(link.left, "=", link.right)
            is_irrational = any(map(_may_be_irrational, fm.walk(edge)))
            if link.relation in ("<=", ">=") and is_irrational and not binders:
                if hypothesis in claim.premises:
                    yield Problem(replace(claim, premises=(*claim.premises, edge)))
                else:
                    yield Problem(replace(claim, assumptions=(*claim.assumptions, edge)))


def _may_be_irrational(form: fm.Form) -> bool:
    """Or the value that makes it equal to a rational may be."""
    if isinstance(form, fm.Use):
        return bool(form.arguments) and not form.symbol.indexed
    return isinstance(form, fm.Power) or (
        isinstance(form, fm.Apply) and form.operation in FUNCTIONS
    )


class _Search:
    def __init__(self, trials: Trials, solver: Solver) -> None:
        self.trials = trials
        self.solver = solver
        self.guesser = Guesser(trials.problem, trials.domains, set(trials.formulas))
        self.near_misses: dict[object, Trial] = {}
        self.costly_sizes: list[list[int]] = []

    @property
    def has_choices(self) -> bool:
        return bool(self.guesser.scalars or self.guesser.families)

    def tried(self) -> Tried | None:
        held = self.trials.held
        if len(held) < (_ENOUGH_TRIALS if self.has_choices else 1):
            return None
        sizes = []
        for name in filter(size_names(self.trials.problem).__contains__, self.guesser.integers):
            values = sorted(int(candidate.at(Cell(name))) for candidate in held)
            sizes.append(SizeTried(name, values[math.ceil(0.9 * len(values)) - 1], values[-1]))
        return Tried(len(held), tuple(sizes))

    def witness(self) -> Witness | None:
        return next((trial.witness for trial in self._run() if trial.witness), None)

    def _run(self) -> Iterator[Trial]:
        guesser = self.guesser
        if not self.has_choices:
            yield self.trials.attempt(guesser.plainest, share=1, eager=True)
            return
        yield from self._sample(guesser.in_order(), 0.2)
        yield from self._models()
        yield from self._sample(self._at_random(), 0.2)
        yield from self._sample(guesser.stretched(), 0.1)
        yield from self._descents()
        yield from self._sample(self._at_random(), 1)

    def _at_random(self) -> Iterator[Candidate]:
        guesser = self.guesser
        for count, reach in enumerate(itertools.cycle((1.5, 3, 6, 15, 2))):
            yield guesser.at_random(reach, adaptive=count % 3 == 2 and bool(guesser.adversaries))

    def _sample(self, candidates: Iterator[Candidate], share: float) -> Iterator[Trial]:
        trials = self.trials
        until = min(trials.used + share * trials.budget, trials.budget)
        for candidate in candidates:
            sizes = [int(candidate.at(Cell(name))) for name in self.guesser.integers]
            trials.used += 20 + 20 * len(self.guesser.families)
            if not any(_at_least(sizes, costly) for costly in self.costly_sizes):
                trial = trials.attempt(candidate)
                if trial.too_costly and not candidate.adaptive and any(size > 3 for size in sizes):
                    self.costly_sizes.append(sizes)
                self._remember(trial, sizes)
                yield trial
            if trials.used >= until:
                return

    def _remember(self, trial: Trial, sizes: list[int]) -> None:
        """Keep the nearest miss of each region, so that descents start from different places."""
        scalars = (float(trial.candidate.at(Cell(name))) for name in self.guesser.scalars)
        scales = tuple((value > 0, min(max(math.frexp(value)[1], -4), 4)) for value in scalars)
        region = (scales, tuple(sizes), trial.candidate.adaptive)
        known = self.near_misses.get(region)
        if trial.margin < (known.margin if known else math.inf):
            self.near_misses[region] = trial

    def _models(self) -> Iterator[Trial]:
        trials, guesser = self.trials, self.guesser
        sizes = [name for name in guesser.integers if name in size_names(trials.problem)]
        count = min(_MOST_MODELS, int(0.2 * trials.budget / _MODEL_COST))
        candidates = list(itertools.islice(guesser.combinations(sizes), count))
        if count == _MOST_MODELS and sizes:
            larger = {Cell(name): trials.domains[name].clipped(_LARGER_SIZE) for name in sizes}
            candidates.append(guesser.plainest.changed(larger))
        with contextlib.suppress(LimitReached):
            for candidate in candidates:
                trials.used += _MODEL_COST
                if model := solver_model(trials.problem, candidate, self.solver):
                    yield trials.attempt(model, eager=True)

    def _descents(self) -> Iterator[Trial]:
        trials = self.trials
        starts = sorted(self.near_misses.values(), key=lambda trial: trial.margin)
        for count in itertools.count():
            is_costly = self.guesser.families or (self.guesser.integers and count == 0)
            share = 0.25 if is_costly else 0.04
            if not starts or trials.used >= trials.budget:
                return
            # The nearest misses often crowd round a point of equality, and lead nowhere else.
            place = self.guesser.random.randrange(len(starts)) if count % 2 else 0
            if count == 1:
                adaptive = (at for at, trial in enumerate(starts) if trial.candidate.adaptive)
                place = next(adaptive, place)
            start = starts.pop(place)
            until = min(trials.used + share * trials.budget, trials.budget)
            yield LocalSearch(trials, self.guesser, start, until).run()


def _at_least(sizes: list[int], others: list[int]) -> bool:
    return all(size >= other for size, other in zip(sizes, others, strict=True))
