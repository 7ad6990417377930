"""Gathers what the facts need from an execution, and judges them after it."""

import itertools
import math
from collections.abc import Callable

from proofcheck.runs.execution.enumerated import every_outcome
from proofcheck.runs.execution.recorder import MOST_RECORDED, Recorder
from proofcheck.runs.execution.totals import Totals
from proofcheck.runs.instances.instance import Instance
from proofcheck.runs.judging.claim_check import PIECE, Allowance, judge, unjudged
from proofcheck.runs.judging.estimates import Estimates
from proofcheck.runs.judging.run_facts import Facts, combined
from proofcheck.runs.judging.subjects import subjects, with_estimates
from proofcheck.runs.numbers.errors import CannotJudge

# Told the name of a stage, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]

CHECKED_RUNS = 10
# Fewer runs are checked when rounds times entries times runs would pass this.
CHECKED_CELLS = 2_000_000
# Outcomes times rounds times entries, up to which the facts are judged on every outcome.
SMALL_ENUMERATION = 40_000
LARGE_ENUMERATION = 500_000
# The cells of work that one line may take: a fixed part, and a part for each checked round.
FIXED_WORK = 20_000_000
WORK_PER_ROUND = 3_000
# A pathwise line gets this for each entry of a round, if that is more, so that it sees every arm.
WORK_PER_ENTRY = 100
# The steps that rigorous replays may take to confirm a violation.
REPLAY_STEPS = 20_000_000


def silent(stage: str, done: int, total: int) -> None:
    """Shows no progress."""


class FactCollector:
    def __init__(self, totals: Totals, thorough: bool, exact: bool) -> None:
        execution = totals.execution
        self._instance = instance = execution.instance
        self._subjects = subjects(instance)
        self._cells = cells = instance.rounds * instance.width
        small = instance.outcomes * cells <= (LARGE_ENUMERATION if exact else SMALL_ENUMERATION)
        self.checked_outcomes = (
            int(instance.outcomes) if small and instance.model.algorithm.draw else 0
        )
        self.checked_runs = min(execution.runs, CHECKED_RUNS, max(CHECKED_CELLS // cells, 1))
        if cells > MOST_RECORDED:
            self.checked_runs = 0
        rounds = instance.rounds * self.checked_runs
        fixed = math.inf if thorough else FIXED_WORK * (5 if exact else 1)
        self._allowance = Allowance(
            fixed + rounds * max(WORK_PER_ROUND, WORK_PER_ENTRY * instance.width),
            fixed + rounds * WORK_PER_ROUND,
            math.inf if thorough else REPLAY_STEPS,
        )
        self._recorder = (
            Recorder(execution, range(self.checked_runs)) if self.checked_runs else None
        )
        self._estimates = Estimates(totals)
        self._sampled = tuple(with_estimates(each, self._estimates) for each in self._subjects)

    def note(self, number: int) -> None:
        if self._recorder:
            self._recorder.note(number)

    def facts(self, progress: Progress) -> Facts:
        if not self._recorder:
            reason = f"a run with more than {MOST_RECORDED:,} entries is too long to keep"
            return unjudged(self._subjects, CannotJudge(reason))
        recorded = self._recorder.finished()
        recorded.estimates = {e: each.mean for e, each in self._estimates.known.items()}
        size = max(PIECE // (self._cells * max(self._instance.choices, self._instance.arms)), 1)
        starts = range(0, recorded.count, size)
        batches = (recorded.of_runs(start, start + size) for start in starts)
        steps, total = itertools.count(1), len(starts) * len(self._sampled)
        sampled = judge(
            self._sampled, batches, self._allowance, lambda: progress("facts", next(steps), total)
        )
        if not self.checked_outcomes:
            return sampled
        return combined([on_every_outcome(self._instance, self._allowance), sampled])


def on_every_outcome(instance: Instance, allowance: Allowance) -> Facts:
    """The facts of a small instance of an algorithm with a draw, with exact expectations."""
    try:
        return judge(subjects(instance), [every_outcome(instance)], allowance)
    except CannotJudge as error:
        return unjudged(subjects(instance), error)
