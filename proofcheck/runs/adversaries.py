"""Ways of choosing the rewards. Here, as everywhere in Python code, arms count from 0."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from proofcheck.runs.numbers.floats import Array
from proofcheck.syntax.errors import InputError, did_you_mean

# Yields a round's rewards, with a row per arm and a column per run (or one column for all runs).
# Only then is it sent that round's actions, so it cannot see them in time to use them.
Play = Generator[Array, Array, None]
# Yields a round's probabilities, laid out likewise, and is sent each run's arm and reward.
Learning = Generator[Array, tuple[Array, Array], None]


@dataclass(frozen=True)
class Game:
    rounds: int
    arms: int
    runs: int
    random: np.random.Generator


@dataclass(frozen=True)
class Adversary:
    """One that is not `adaptive` pays the same table on every run: the seed fixes it in advance.

    `size` is the number of rounds and arms, if the adversary settles them. One that `is_fitted`
    leaves rewards that are given to be chosen like any other given family, to meet the hypotheses.
    One that flips coins has their `means`, and `arms` if those were listed.
    """

    name: str
    play: Callable[[Game], Play]
    adaptive: bool = False
    size: tuple[int, int] | None = None
    is_fitted: bool = False
    means: Callable[[Game], Array] | None = None
    arms: int | None = None


@dataclass(frozen=True)
class Policy:
    name: str
    play: Callable[[Game], Learning]


# What each built-in one pays, for a reader of a report.
PAYS = {
    "bernoulli": "coin flips, with means from 0.7 on the first arm down to 0.3 on the last",
    "gap": "1 on the first arm and 0.5 on the others",
    "one-arm": "1 on the first arm and 0 on the other",
    "switching": "only arm 1 for a quarter of the rounds, and then only arm 2",
    "lower-bound": "fair coins, with arm 1 slightly better",
    "rotating": "0 on each arm in turn and 1 on the others",
    "uniform": "numbers drawn evenly between 0 and 1",
    "fitted": "numbers between 0 and 1 that are chosen to meet the hypotheses",
    "punish-favourite": "0 on the arm played most so far and 1 on the others",
    "copy-first": "every arm in round 1, and then only the arm played there",
}


def _oblivious(name: str, row: Callable[[Game, int], Array]) -> Adversary:
    def play(game: Game) -> Play:
        for elapsed in range(game.rounds):
            yield row(game, elapsed)[:, None]

    return Adversary(name, play)


def _coins(name: str, means_for: Callable[[Game], Array]) -> Adversary:
    def play(game: Game) -> Play:
        means = means_for(game)[:, None]
        while True:
            yield (game.random.random(means.shape) < means).astype(float)

    return Adversary(name, play, means=means_for)


def _one_better(arms: int, best: int, low: float, high: float) -> Array:
    row = np.full(arms, low)
    row[best] = high
    return row


def bernoulli(means: ArrayLike | None = None) -> Adversary:
    """Coin flips, by default with means evenly spaced from 0.7 down to 0.3."""
    if means is None:
        return _coins("bernoulli", lambda game: np.linspace(0.7, 0.3, game.arms))
    row = _checked_row(means, len(np.atleast_1d(np.array(means, dtype=object))), "the means")
    coins = _coins("bernoulli", lambda game: _checked_row(means, game.arms, "the means"))
    return replace(coins, arms=len(row))


def constant_gap(gap: float = 0.5) -> Adversary:
    """The first arm always pays 1, and the others 1 - gap."""
    if not 0 <= gap <= 1:
        raise InputError(f"the gap must lie in [0, 1], not {gap}.")
    return _oblivious("gap", lambda game, _: _one_better(game.arms, 0, 1 - gap, 1))


def switching(share: float = 0.25) -> Adversary:
    """Only the first arm pays for that share of the rounds, and only the second after it."""
    if not 0 <= share <= 1:
        raise InputError(f"the share must lie in [0, 1], not {share}.")

    def row(game: Game, elapsed: int) -> Array:
        return _one_better(game.arms, int(elapsed >= share * game.rounds), 0.0, 1.0)

    return _oblivious("switching", row)


def lower_bound() -> Adversary:
    """Fair coins, and one better by sqrt(k/n): too little to find, enough to matter."""

    def means(game: Game) -> Array:
        gap = min(math.sqrt(game.arms / game.rounds), 0.5)
        return _one_better(game.arms, 0, 0.5, 0.5 + gap)

    return _coins("lower-bound", means)


def rotating() -> Adversary:
    """Pays 0 on each arm in turn. UCB, which draws nothing, plays just that arm in every round."""
    return _oblivious("rotating", lambda game, t: _one_better(game.arms, t % game.arms, 1.0, 0.0))


def uniform() -> Adversary:
    """Rewards drawn evenly from [0, 1]."""
    return _oblivious("uniform", lambda game, _: game.random.random(game.arms))


def fitted() -> Adversary:
    return Adversary("fitted", uniform().play, is_fitted=True)


def punish_favourite() -> Adversary:
    """Pays 0 on the arm played most so far (the first, of several), and 1 on the others."""

    def play(game: Game) -> Play:
        plays = np.zeros((game.arms, game.runs))
        arms = np.arange(game.arms)[:, None]
        while True:
            actions = yield (arms != plays.argmax(axis=0)).astype(float)
            plays += arms == actions

    return Adversary("punish-favourite", play, adaptive=True)


def copy_first() -> Adversary:
    """Pays every arm in round 1, and then only the arm played there: E max is far above max E."""

    def play(game: Game) -> Play:
        first = yield np.ones((game.arms, 1))
        rewards = (np.arange(game.arms)[:, None] == first).astype(float)
        while True:
            yield rewards

    return Adversary("copy-first", play, adaptive=True)


def from_table(rewards: ArrayLike, name: str = "table") -> Adversary:
    """Fixed rewards: a row per round, a column per arm."""
    try:
        table = np.array(rewards, dtype=float)
    except (TypeError, ValueError):
        raise InputError("the rewards must be rows of numbers, all of one length.") from None
    if table.ndim != 2:
        raise InputError("the rewards must have a row per round and a column per arm.")
    if len(outside := np.argwhere(~((table >= 0) & (table <= 1)))):
        row, column = outside[0]
        raise InputError(f"rewards[{row}][{column}] is {table[row, column]}, outside [0, 1].")
    rows = _oblivious(name, lambda _, elapsed: table[elapsed])
    return Adversary(name, rows.play, size=(table.shape[0], table.shape[1]))


class History(Sequence[int]):
    """The arms played so far, oldest first. It reads like a tuple, but is not copied each round."""

    def __init__(self, actions: Array) -> None:
        self._actions = actions

    def __len__(self) -> int:
        return len(self._actions)

    @overload
    def __getitem__(self, index: int) -> int: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[int, ...]: ...
    def __getitem__(self, index: int | slice) -> int | tuple[int, ...]:
        found = self._actions[index]
        return tuple(found.tolist()) if isinstance(index, slice) else int(found)

    def __iter__(self) -> Iterator[int]:
        return iter(self[:])

    def __repr__(self) -> str:
        return repr(self[:])


def from_function(function: Callable[[History], ArrayLike]) -> Adversary:
    """`function(history)` returns the next round's reward for each arm.

    It is called once for each distinct history, so runs that share a past share their rewards.
    """

    def play(game: Game) -> Play:
        played = np.zeros((game.rounds, game.runs), dtype=np.int32)
        past = np.zeros(game.runs, dtype=np.int64)
        for elapsed in range(game.rounds):
            _, examples, past = np.unique(past, return_index=True, return_inverse=True)
            what = f"the function's rewards for round {elapsed + 1}"
            answers = (function(History(played[:elapsed, run])) for run in examples)
            rows = np.array([_checked_row(answer, game.arms, what) for answer in answers])
            played[elapsed] = yield np.ascontiguousarray(rows[past].T)
            past = past * game.arms + played[elapsed]

    return Adversary(getattr(function, "__name__", "function"), play, adaptive=True)


def _checked_row(values: ArrayLike, arms: int, what: str) -> Array:
    message = f"{what} must be {arms} numbers in [0, 1], one for each arm, not"
    try:
        row = np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{message} {values!r}.") from None
    if row.shape != (arms,) or not (row.min() >= 0 and row.max() <= 1):
        raise InputError(f"{message} {values!r}.")
    return row


def built_in() -> dict[str, Adversary]:
    oblivious = (bernoulli(), constant_gap(), switching(), lower_bound(), rotating(), uniform())
    return {each.name: each for each in (*oblivious, punish_favourite(), copy_first())}


AdversaryLike = Adversary | str | Callable[[History], ArrayLike] | ArrayLike


def adversary_from(source: AdversaryLike) -> Adversary:
    """An adversary, from itself, its name, a function of the history, or a table."""
    if isinstance(source, Adversary):
        return source
    if isinstance(source, str):
        known = built_in()
        if source not in known:
            hint = did_you_mean(source, known) or f" Choose from {', '.join(known)}."
            raise InputError(f"there is no adversary `{source}`.{hint}")
        return known[source]
    return from_function(source) if callable(source) else from_table(source)
