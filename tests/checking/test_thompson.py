"""The shipped proof about Thompson sampling is about that algorithm, and holds for any prior."""

import pytest
from proof_texts import edited, line_of

from proofcheck import simulate
from proofcheck.prover.tiers import Tier

# The coins of each hypothesis, the prior, the rounds, and the Bayesian regret.
GAMES = {
    # These two regrets come from a separate implementation.
    "two arms": ([[0.75, 0.25], [0.25, 0.75]], [0.5, 0.5], 6, 0.887832010053),
    "three arms": (
        [[0.6, 0.5, 0.4], [0.3, 0.7, 0.5], [0.2, 0.4, 0.9]],
        [0.5, 0.3, 0.2],
        5,
        0.908447114067,
    ),
    # The first pull is wrong half the time, and settles the matter. Under the hypothesis that has
    # no chance, the learner goes on to see rewards that it holds to be impossible.
    "sure coins": ([[1, 0], [0, 1], [0.5, 0.5]], [0.5, 0.5, 0], 3, 0.5),
    # The tie goes to arm 1, which loses 1/2 under the other hypothesis.
    "a tie": ([[0.5, 0.5], [0.25, 0.75]], [0.5, 0.5], 1, 0.125),
}


def exact_regret(coins, prior, n, theta):
    values = {"m": len(prior), "prior": prior, "mu": coins, "theta": theta}
    found = simulate(
        "thompson", n=n, k=len(coins[0]), values=values, exact=True, facts=False, curves=False
    )
    return found.regret


@pytest.mark.parametrize("game", GAMES)
def test_the_prior_s_average_of_the_regrets_is_the_reference_value(game):
    coins, prior, n, expected = GAMES[game]
    average = sum(p * exact_regret(coins, prior, n, h) for h, p in enumerate(prior, 1))
    assert average == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("game", GAMES)
def test_rewards_drawn_as_predicted_give_the_same_regret(game):
    coins, prior, n, expected = GAMES[game]
    assert exact_regret(coins, prior, n, 0) == pytest.approx(expected, abs=1e-9)


@pytest.mark.slow
def test_a_tightened_constant_is_not_proved(session):
    document = edited("thompson", ("n*k*log(k)/2", "n*k*log(k)/2.1"))
    attempt = session.attempt(session.open(document, Tier.FULL_PROOF).by_name["predicted_regret"])
    session.release()
    failed = [
        line_of(document, each.line) for each in attempt.checker.lines if each.theorem is None
    ]
    assert any("have regret^2 <=" in line for line in failed) and not attempt.sound
