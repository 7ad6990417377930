import doctest
import math

import pytest

from proofcheck.runs import exp3 as module
from proofcheck.runs.exp3 import Exp3


def test_the_example_in_the_docstring():
    results = doctest.testmod(module)
    assert results.attempted and not results.failed


@pytest.mark.parametrize("reward", [1.5, -0.1, math.nan, math.inf, "1", None])
def test_a_bad_reward_changes_nothing(reward):
    learner, twin = Exp3(3, 0.5), Exp3(3, 0.5)
    assert learner.select() == twin.select()
    with pytest.raises(ValueError, match=r"in \[0, 1\]"):
        learner.update(reward)
    learner.update(0.25)
    twin.update(0.25)
    assert learner.probabilities.tolist() == twin.probabilities.tolist()
    assert learner.select() == twin.select()


def test_calls_out_of_turn_change_nothing():
    learner = Exp3(2, 1)
    learner.select()
    with pytest.raises(RuntimeError, match="call update"):
        learner.select()
    learner.update(0)
    with pytest.raises(RuntimeError, match="call select"):
        learner.update(0)
    assert sorted(learner.estimated_losses) == [0, 2]
    assert learner.rounds_played == 1


@pytest.mark.parametrize(
    "arguments",
    [
        {"k": 1, "eta": 1},
        {"k": 2},
        {"k": 2, "eta": 0},
        {"k": 2, "eta": math.nan},
        {"k": 2, "n": 0},
        {"k": 2, "eta": 1, "n": 5},
    ],
)
def test_bad_arguments(arguments):
    with pytest.raises(ValueError):
        Exp3(**arguments)


@pytest.mark.filterwarnings("error")
def test_a_huge_rate_is_stable():
    learner = Exp3(3, 1e300)
    for _ in range(200):
        learner.select()
        learner.update(0.5)
    assert learner.probabilities.sum() == pytest.approx(1)
