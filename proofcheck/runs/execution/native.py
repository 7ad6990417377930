"""Plays a tape as a loop that numba has compiled, with the runs shared among the cores."""

import logging
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from typing import Any

import numpy as np

from proofcheck.cores import usable_cores
from proofcheck.runs.execution.loop_source import LoopSource
from proofcheck.runs.numbers.floats import Array
from proofcheck.runs.numbers.tape import Tape

# The choice rests on these estimates and not on a clock, so that a command always does the same.
COMPILING_SECONDS = 2.5
_STEP_SECONDS = 2e-6
_ENTRY_SECONDS = 1e-9
# Runs are played side by side if there are enough of them, and their entries fit in the cache.
_LANES, _FEWEST_FOR_LANES, _MOST_IN_LANES = 4, 16, 10_000

# Takes some rounds, the arrays for their outputs, and the rounds that it will be asked for next.
Player = Callable[[range, list[Array], range], None]
_compiled: dict[str, Callable[..., None]] = {}


def player_for(tape: Tape, rounds: int, runs: int) -> Player:
    """The compiled loop if it saves more time than compiling takes, and otherwise NumPy."""
    entries = sum(math.prod(tape.shape(step.result)) for step in tape.steps)
    seconds = rounds * (len(tape.steps) * _STEP_SECONDS + entries * runs * _ENTRY_SECONDS)
    repays = seconds > COMPILING_SECONDS
    if tape.calls_python or not (repays or _compiled):
        return tape.play
    if find_spec("numba") is None:
        _say_how_to_get_numba()
        return tape.play
    source = LoopSource(
        tape, _LANES if runs >= _FEWEST_FOR_LANES and entries < _MOST_IN_LANES else 1
    )
    if source.text not in _compiled and not repays:
        return tape.play
    return _CompiledTape(tape, source, runs).play


@cache
def _say_how_to_get_numba() -> None:
    logging.getLogger("proofcheck").warning(
        'A run this long is much faster with the extra `fast`: pip install ".[fast]"'
    )


def _loop(text: str) -> Callable[..., None]:
    if text not in _compiled:
        import numba

        names: dict[str, Any] = {"np": np}
        exec(text, names)
        _compiled[text] = numba.njit(nogil=True, error_model="numpy")(names["play"])
    return _compiled[text]


class _CompiledTape:
    """The tape's states become views of the array that the loop updates.

    While the threads play one block, the inputs of the following one are drawn.
    """

    def __init__(self, tape: Tape, source: LoopSource, runs: int) -> None:
        self._tape, self._loop = tape, _loop(source.text)
        memory = np.zeros(source.size)
        for number in tape.constants.intersection(source.offsets):
            entries = tape.values[number].ravel()
            memory[source.offsets[number] :][: len(entries)] = entries
        starts = [tape.values[state].reshape(-1, 1) for state in tape.updates]
        groups = math.ceil(runs / source.lanes)
        self._states = np.repeat(np.concatenate(starts), groups * source.lanes, axis=1)
        parts = np.split(self._states, np.cumsum([len(start) for start in starts]))
        for state, part in zip(tape.updates, parts, strict=False):
            tape.values[state] = part.reshape(*tape.shape(state), -1)[..., :runs]
        threads = min(usable_cores(), groups)
        ends = [groups * thread // threads * source.lanes for thread in range(threads + 1)]
        self._shares = [(memory.copy(), share) for share in pairwise(ends)]
        self._threads, self._drawn = ThreadPoolExecutor(threads), list[Array]()

    def play(self, rounds: range, outputs: list[Array], following: range) -> None:
        inputs = self._drawn or self._draw(rounds)
        arrays = [rows.reshape(len(rounds), -1, rows.shape[-1]) for rows in (*inputs, *outputs)]
        playing = [
            self._threads.submit(self._loop, memory, self._states, *runs, len(rounds), *arrays)
            for memory, runs in self._shares
        ]
        self._drawn = self._draw(following)
        for share in playing:
            share.result()

    def _draw(self, rounds: range) -> list[Array]:
        return [np.ascontiguousarray(source(rounds)) for source in self._tape.inputs.values()]
