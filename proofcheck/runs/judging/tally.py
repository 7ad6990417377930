"""The evidence on one claim, gathered a piece at a time."""

import math
from dataclasses import dataclass, field

import numpy as np

from proofcheck.runs.judging.run_facts import Estimate, RunVerdict, Slack, Violation
from proofcheck.runs.numbers.errors import CannotJudge, NotFixed, TakesTooLong
from proofcheck.runs.numbers.floats import Array
from proofcheck.runs.numbers.wide import Wide

# A larger difference says less than the ratio does.
_LARGEST_DIFFERENCE = 1e12
# A claim still holds, with a note, when rounding hides no more of its points than this.
_HIDDEN_SHARE = 0.01
UNCONFIRMED = (
    "it fails in floating point, but no rigorous replay confirmed that, so rounding may be the "
    "cause; try fewer rounds"
)


@dataclass
class Margins:
    least: float = math.inf
    total: float = 0.0
    weight: float = 0.0

    def add(self, margins: Array, counted: Array, weights: Array) -> None:
        # Where a statement holds, a margin below 0 is rounding.
        values = np.maximum(margins, 0.0)
        self.least = float(np.min(np.where(counted, values, np.inf), initial=self.least))
        weights = counted * weights
        self.total += float(np.where(weights > 0, values * weights, 0.0).sum())
        self.weight += float(weights.sum())

    def slack(self, logarithmic: bool) -> Slack | None:
        mean = self.total / self.weight if self.weight else math.nan
        return None if math.isnan(mean) else Slack(self.least, mean, logarithmic)


@dataclass
class Tally:
    """`unmet` says why the claim does not apply, `doubt` why some points could not be judged,
    and `stopped` why some were not tried. It `is_suspected` if it fails in floats at a point that
    no replay could settle. `estimate` is at the point where means come closest to failing, by
    `excess`.
    """

    points: int = 0
    unknown: int = 0
    work: int = 0
    unmet: str | None = None
    doubt: str | None = None
    stopped: str | None = None
    partial: bool = False
    is_suspected: bool = False
    violation: Violation | None = None
    estimate: Estimate | None = None
    is_close: bool = False
    excess: float = -math.inf
    needs_more_runs: bool = True
    differences: Margins = field(default_factory=Margins)
    log_ratios: Margins = field(default_factory=Margins)

    @property
    def is_settled(self) -> bool:
        return bool(self.violation or self.unmet or self.stopped or self.partial)

    def give_up(self, error: Exception) -> None:
        if isinstance(error, NotFixed):
            self.unmet = str(error)
        elif isinstance(error, TakesTooLong) and self.points:
            self.partial = True
        else:
            self.stopped = str(error) if isinstance(error, CannotJudge) else "it is too large"

    @property
    def seems_false(self) -> bool:
        """Whether it fails for some other reason than rounding may explain."""
        return self.is_suspected and not self.violation and self.stopped not in (None, UNCONFIRMED)

    def undecided_on(self, runs: int, has_failed: bool, is_final: bool) -> None:
        """Notes that a sample of that many runs left a point open."""
        self.needs_more_runs = not (is_final or self.stopped)
        if has_failed:
            self.stopped = self.stopped or (
                f"the estimates from {runs:,} runs break it, but outcomes too rare to be seen "
                "could make up the difference; with 8 rounds of 2 arms, all outcomes are summed"
            )
        elif not self.doubt:
            self.stopped = f"after {runs:,} runs, the sides are too close for their error to tell"

    def measure(
        self, sides: list[Wide], operators: tuple[str, ...], counted: Array, weights: Array
    ) -> None:
        """Note the slack at the counted points. `weights` are the runs' probabilities."""
        pairs = [
            (left, right) if operator in ("<", "<=") else (right, left)
            for operator, left, right in zip(operators, sides, sides[1:], strict=False)
            if operator not in ("=", "!=")
        ]
        if not pairs and "=" in operators:
            self.differences = Margins(0.0, 0.0, 1)
        for lower, upper in pairs:
            self.differences.add(_difference(lower, upper), counted, weights)
            self.log_ratios.add(_logarithm(upper) - _logarithm(lower), counted, weights)

    @property
    def slack(self) -> Slack | None:
        plain = self.differences.slack(logarithmic=False)
        if plain and plain.mean < _LARGEST_DIFFERENCE:
            return plain
        options = (self.log_ratios.slack(logarithmic=True), plain)
        return next((each for each in options if each and math.isfinite(each.least)), None)

    def verdict(self) -> tuple[RunVerdict, str | None]:
        """The verdict, and the reason for it."""
        if self.violation:
            return RunVerdict.VIOLATED, None
        if self.unmet:
            return RunVerdict.NOT_APPLICABLE, self.unmet
        if self.is_suspected:
            return RunVerdict.INCONCLUSIVE, self.stopped or UNCONFIRMED
        hidden = f"rounding hides the answer at {self.unknown:,} of {self.points + self.unknown:,}"
        hidden += " points"
        if self.stopped or self.doubt or self.unknown > _HIDDEN_SHARE * self.points:
            return RunVerdict.INCONCLUSIVE, self.stopped or self.doubt or hidden
        if not self.points:
            return RunVerdict.NOT_APPLICABLE, "no round or arm of these runs meets its premises"
        notes = ["checked at a sample of its points, to save time"] * self.partial
        notes += ["its sides agree only within their standard error"] * self.is_close
        notes += [hidden] * bool(self.unknown)
        return RunVerdict.HOLDS, "; ".join(notes) or None


def _difference(lower: Wide, upper: Wide) -> Array:
    return np.asarray(upper.floats() - lower.floats())


def _logarithm(number: Wide) -> Array:
    return np.asarray(np.log(number.factor) + number.exponent)
