"""The executed block against values from a separate implementation, and against the plain class."""

import math

import numpy as np
import pytest
from reference_tables import SIX
from sweeps import slow

from proofcheck.runs import adversaries
from proofcheck.runs.exp3 import Exp3
from proofcheck.runs.run import record
from proofcheck.runs.simulation import simulate

QUICK = {"facts": False, "curves": False}


@pytest.mark.parametrize(
    ("rewards", "eta", "regret"),
    [
        ([(1, 0)] * 2, None, 0.867759100298),
        ([(1, 0)] * 6, None, 1.991603080845),
        ([(1, 0)] * 14, None, 3.504072726755),
        (SIX, None, 0.363801992956),
        (SIX, 1, 0.400249515562),
    ],
)
def test_exact_regret(exp3, rewards, eta, regret):
    simulation = simulate(exp3, rewards, eta=eta, exact=True, **QUICK)
    assert simulation.regret == pytest.approx(regret, abs=1e-9)
    assert simulation.stderr == 0


@pytest.mark.parametrize(
    ("adversary", "n", "runs", "regret", "error"),
    [("gap", 1_000, 4_000, 27.726, 0.002), slow("switching", 10_000, 1_000, -362, 11)],
)
def test_sampled_regret(exp3, adversary, n, runs, regret, error):
    simulation = simulate(exp3, adversary, n=n, k=2, runs=runs, **QUICK)
    assert abs(simulation.regret - regret) < 3 * math.hypot(error, simulation.stderr)
    assert simulation.stderr < abs(regret) / 5


def test_the_standard_error_is_that_of_the_best_arms_regret(exp3):
    measured = simulate(exp3, "gap", n=50, k=3, runs=400, **QUICK).measured
    assert measured.stderr == pytest.approx(measured.samples.std(ddof=1) / 20)


def test_max_e_and_e_max_differ_against_an_adaptive_adversary(exp3):
    measured = simulate(exp3, "copy-first", n=2, k=2, exact=True, **QUICK).measured
    assert (measured.mean, measured.max_e, measured.e_max) == pytest.approx((0, 0, 0.5))
    assert measured.declared == "max E"


@pytest.mark.sampled(every=2)
# Exp3 amplifies a difference in rounding, the faster the larger eta is, so those runs are short.
@pytest.mark.parametrize(
    ("n", "k", "eta", "seed"),
    [(2_000, 2, 0.02, 0), (2_000, 5, 0.018, 1), (40, 3, 1, 2), (20, 4, 50, 3)],
)
def test_the_class_and_the_block_agree_draw_for_draw(exp3, n, k, eta, seed):
    rewards = np.random.default_rng(seed).random((n, k))
    run = record(exp3, rewards, eta=eta, seed=seed)
    learner = Exp3(k, eta, seed=seed)
    for t, (row, action) in enumerate(zip(rewards, run.actions, strict=True), 1):
        if t % (n // 10) == 0:
            block = [run.value("P[t,i]", t=t, i=arm + 1) for arm in range(k)]
            assert learner.probabilities == pytest.approx(block, abs=1e-6)
        assert learner.select() + 1 == action
        learner.update(row[action - 1])


def test_the_class_and_the_block_agree_against_a_function_of_the_past(exp3):
    def avoid_last(history):
        return [0.1 if history and arm == history[-1] else 0.8 for arm in range(3)]

    learner, played = Exp3(3, n=100, seed=4), []
    for _ in range(100):
        rewards = avoid_last(played)
        played.append(learner.select())
        learner.update(rewards[played[-1]])
    assert record(exp3, avoid_last, n=100, k=3, seed=4).actions == tuple(a + 1 for a in played)


def test_a_function_sees_each_earlier_history_once_and_nothing_else(exp3):
    seen = []

    def spy(history):
        seen.append(tuple(history))
        return [1, 0]

    simulation = simulate(exp3, spy, n=3, k=2, exact=True, **QUICK)
    assert seen == [(), (0,), (1,), (0, 0), (0, 1), (1, 0), (1, 1)]
    assert simulation.regret == pytest.approx(simulate(exp3, [(1, 0)] * 3, exact=True).regret)


def test_hedge_matches_a_direct_computation(block):
    rewards = np.random.default_rng(0).random((50, 4))
    weights = np.exp(0.3 * (rewards.cumsum(axis=0) - rewards))
    chances = weights / weights.sum(axis=1, keepdims=True)
    simulation = simulate(block("hedge"), rewards, eta=0.3)
    assert simulation.regret == pytest.approx(rewards.sum(0).max() - (chances * rewards).sum())
    assert simulation.curves.probabilities == pytest.approx(chances)


@pytest.mark.parametrize(
    "update",
    [
        "S[t-1,i] * exp(eta*x[t,i])",
        "exp(log(S[t-1,i]) + eta*x[t,i])",
        "S[t-1,i] * exp(eta*x[t,i]) / sum(S[t-1,j] * exp(eta*x[t,j]) for j in 1..k)",
        "S[t-1,i] * (1 + (exp(eta) - 1)*x[t,i])",
    ],
)
def test_weights_that_are_multiplied_never_overflow_or_lose_an_arm(block, changed, update):
    """The second arm falls behind by a factor of exp(2000), and must come back on time."""
    scores = block("hedge")
    weights = changed(scores, "S[0,i] = 0", "S[0,i] = 1")
    weights = changed(weights, "S[t-1,i] + x[t,i]", update)
    softmax = "exp(eta*S[t-1,i]) / sum(exp(eta*S[t-1,j]) for j in 1..k)"
    weights = changed(weights, softmax, "S[t-1,i] / sum(S[t-1,j] for j in 1..k)")
    first, second = (
        simulate(each, adversaries.switching(0.4), n=500, k=2, eta=10, **QUICK).regret
        for each in (scores, weights)
    )
    assert first == pytest.approx(second, abs=1e-6)


def test_a_file_of_losses_is_fed_one_minus_the_rewards(block):
    run = record(block("implicit"), [(1, 0.25), (0.5, 0)])
    assert [run.value("y[1,i]", i=arm) for arm in (1, 2)] == [0, 0.75]
    assert run.parameters["gamma"] == run.parameters["eta"] / 2


@pytest.mark.parametrize("name", ["mixed", "experts", "implicit"])
def test_enumeration_and_sampling_agree_on_other_algorithms(block, name):
    exact = simulate(block(name), "uniform", n=5, k=3, exact=True, **QUICK)
    sampled = simulate(block(name), "uniform", n=5, k=3, runs=20_000, **QUICK)
    assert abs(exact.regret - sampled.regret) < 4 * sampled.stderr < 0.05


def test_curves_end_at_the_result_and_pass_through_shorter_games(exp3):
    whole = simulate(exp3, SIX, eta=1, exact=True, facts=False)
    half = simulate(exp3, SIX[:3], eta=1, exact=True, facts=False)
    assert whole.curves.regret[[2, 5]] == pytest.approx([half.regret, whole.regret])
    assert whole.curves.bound[[2, 5]] == pytest.approx([math.log(3) + 4.5, math.log(3) + 9])
    assert whole.curves.probabilities.sum(axis=1) == pytest.approx(1)
