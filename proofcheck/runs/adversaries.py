"""Ways of choosing the rewards. Here, as everywhere in Python code, arms count from 0."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from proofcheck.runs.numbers.floats import Array
from proofcheck.runs.numbers.tape import Register, Tape
from proofcheck.syntax.errors import InputError, did_you_mean

# The name of the axis of the arms, on a tape.
ARM = "#arm"
Range = tuple[float, float]
UNIT = (0.0, 1.0)


@dataclass(frozen=True)
class Game:
    """The rewards lie in `scale`."""

    rounds: int
    arms: int
    runs: int
    random: np.random.Generator
    scale: Range = UNIT


@dataclass(frozen=True)
class Adversary:
    """One with a `table` pays the same on every run: the seed fixes it in advance.

    One that `reacts` is given the arm of the round before, or -1, and so cannot see this round's.
    `size` is the number of rounds and arms, if the adversary settles them. One that `is_fitted`
    leaves rewards that are given to be chosen like any other given family, to meet the hypotheses.
    One that `is_scaled` stretches its rewards from [0, 1] to the range that the file assumes.
    One that flips coins has their `means`, and `arms` if those were listed.
    """

    name: str
    table: Callable[[Game, range], Array] | None = None
    reacts: Callable[[Game, Tape, Register], Register] | None = None
    size: tuple[int, int] | None = None
    is_fitted: bool = False
    is_scaled: bool = True
    means: Callable[[Game], Array] | None = None
    arms: int | None = None

    @property
    def adaptive(self) -> bool:
        return self.reacts is not None

    def rewards(self, game: Game, tape: Tape, last_arm: Register) -> Register:
        if self.reacts:
            return self.reacts(game, tape, last_arm)
        table = self.table
        assert table
        return tape.input(lambda rounds: table(game, rounds)[..., None], (ARM,), (game.arms,))


# What each built-in one pays, for a reader of a report.
PAYS = {
    "bernoulli": "coin flips, with means from 0.7 on the first arm down to 0.3 on the last",
    "gap": "1 on the first arm and 0.5 on the others",
    "widest-gap": "1 on the first arm and 0 on the others",
    "switching": "only arm 1 for a quarter of the rounds, and then only arm 2",
    "lower-bound": "fair coins, with arm 1 slightly better",
    "rotating": "0 on each arm in turn and 1 on the others",
    "uniform": "numbers drawn evenly between 0 and 1",
    "fitted": "numbers between 0 and 1 that are chosen to meet the hypotheses",
    "punish-favourite": "0 on the arm played most so far and 1 on the others",
    "copy-first": "every arm in round 1, and then only the arm played there",
}


def _oblivious(name: str, shares: Callable[[Game, Array], Array]) -> Adversary:
    """`shares` takes a column with the rounds that have elapsed, and gives rewards from 0 to 1."""

    def table(game: Game, rounds: range) -> Array:
        low, high = game.scale
        elapsed = np.arange(rounds.start - 1, rounds.stop - 1)[:, None]
        rewards = np.empty((len(rounds), game.arms))
        rewards[:] = shares(game, elapsed)
        return rewards if game.scale == UNIT else np.minimum(low + (high - low) * rewards, high)

    return Adversary(name, table)


def _noise(game: Game, elapsed: Array) -> Array:
    return game.random.random((len(elapsed), game.arms))


def _coins(name: str, means: Callable[[Game], Array]) -> Adversary:
    coins = _oblivious(name, lambda game, elapsed: _noise(game, elapsed) < means(game))
    return replace(coins, means=means)


def _one_better(arms: int, best: Array | int, low: float, high: float) -> Array:
    return np.where(np.arange(arms) == best, high, low)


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

    def rows(game: Game, elapsed: Array) -> Array:
        return _one_better(game.arms, elapsed >= share * game.rounds, 0.0, 1.0)

    return _oblivious("switching", rows)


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
    return _oblivious("uniform", _noise)


def fitted() -> Adversary:
    return Adversary("fitted", uniform().table, is_fitted=True)


def punish_favourite() -> Adversary:
    """Pays 0 on the arm played most so far (the first, of several), and 1 on the others."""

    def reacts(game: Game, tape: Tape, last_arm: Register) -> Register:
        arms, (low, high) = tape.constant(range(game.arms), (ARM,)), game.scale
        earlier = tape.state(tape.constant(np.zeros(game.arms), (ARM,)))
        plays = tape.apply(np.add, earlier, tape.apply(np.equal, arms, last_arm))
        tape.update(earlier, plays)
        is_most = tape.apply(np.equal, plays, tape.reduce(np.maximum, plays, ARM))
        is_favourite = tape.apply(np.equal, arms, tape.first_place(is_most, arms))
        return tape.apply(np.where, is_favourite, low, high)

    return Adversary("punish-favourite", reacts=reacts)


def copy_first() -> Adversary:
    """Pays every arm in round 1, and then only the arm played there: E max is far above max E."""

    def reacts(game: Game, tape: Tape, last_arm: Register) -> Register:
        arms, (low, high) = tape.constant(range(game.arms), (ARM,)), game.scale
        known = tape.state(tape.constant(-1))
        first = tape.apply(np.where, tape.apply(np.less, known, 0), last_arm, known)
        tape.update(known, first)
        is_first = tape.apply(np.equal, arms, first)
        is_paid = tape.apply(np.logical_or, is_first, tape.apply(np.less, first, 0))
        return tape.apply(np.where, is_paid, high, low)

    return Adversary("copy-first", reacts=reacts)


def from_table(rewards: ArrayLike, name: str = "table") -> Adversary:
    """Fixed rewards: a row per round, a column per arm."""
    try:
        table = np.array(rewards, dtype=float)
    except (TypeError, ValueError):
        raise InputError("the rewards must be rows of numbers, all of one length.") from None
    if table.ndim != 2:
        raise InputError("the rewards must have a row per round and a column per arm.")

    def rows(game: Game, rounds: range) -> Array:
        part, (low, high) = table[rounds.start - 1 : rounds.stop - 1], game.scale
        if len(outside := np.argwhere(~((part >= low) & (part <= high)))):
            row, column = outside[0][0] + rounds.start - 1, outside[0][1]
            where = f"rewards[{row}][{column}]"
            raise InputError(f"{where} is {table[row, column]}, outside {shown(game.scale)}.")
        return part

    return Adversary(name, rows, size=(table.shape[0], table.shape[1]), is_scaled=False)


def shown(limits: Range) -> str:
    return "[{:g}, {:g}]".format(*limits)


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

    def reacts(game: Game, tape: Tape, last_arm: Register) -> Register:
        played = np.zeros((game.rounds, game.runs), dtype=np.int32)
        # Runs with the same history have the same number here.
        past, elapsed = np.zeros(game.runs, dtype=np.int64), 0

        def rewards(arms: Array) -> Array:
            nonlocal past, elapsed
            if elapsed:
                played[elapsed - 1] = arms
                past = past * game.arms + played[elapsed - 1]
            _, examples, past = np.unique(past, return_index=True, return_inverse=True)
            answers = [function(History(played[:elapsed, run])) for run in examples]
            elapsed += 1
            what = f"the function's rewards for round {elapsed}"
            rows = np.array([_checked_row(each, game.arms, what, game.scale) for each in answers])
            return np.ascontiguousarray(rows[past].T)

        return tape.call(rewards, last_arm, like=tape.constant(np.zeros(game.arms), (ARM,)))

    return Adversary(getattr(function, "__name__", "function"), reacts=reacts, is_scaled=False)


def _checked_row(values: ArrayLike, arms: int, what: str, limits: Range = UNIT) -> Array:
    message = f"{what} must be {arms} numbers in {shown(limits)}, one for each arm, not"
    try:
        row = np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{message} {values!r}.") from None
    if row.shape != (arms,) or not (row.min() >= limits[0] and row.max() <= limits[1]):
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
