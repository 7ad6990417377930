"""The shipped proof of UCB1 needs its constants, and its algorithm is the one that it describes."""

import math

import pytest
from proof_texts import edited, line_of

from proofcheck.prover.tiers import Tier
from proofcheck.runs.simulation import simulate

# Each constant is tightened throughout the theorem, so that just one line can object.
TIGHTENED = {
    "logarithm": [("32*sigma^2*log(n)/Delta[i] ", "31*sigma^2*log(n)/Delta[i] ")],
    "gaps": [("4*sum(Delta", "3.9*sum(Delta"), ("4*Delta[i]", "3.9*Delta[i]")],
}
# Rewards in [-1, 2] are 3/2-subgaussian, whatever their chances.
SIGMA = 1.5
VALUES = [[-1, 0.3, 2], [-0.9, 0.1, 1.7], [-0.6, 0.8, 1.1]]
CHANCES = [[0.2, 0.3, 0.5], [0.6, 0.3, 0.1], [0.25, 0.5, 0.25]]


@pytest.mark.slow
@pytest.mark.parametrize("term", TIGHTENED)
def test_a_tightened_constant_is_not_proved(session, term):
    document = edited("ucb1", *TIGHTENED[term])
    attempt = session.attempt(session.open(document, Tier.FULL_PROOF).by_name["regret_bound"])
    session.release()
    (failed,) = (each.line for each in attempt.checker.lines if each.theorem is None)
    assert "by few_pulls" in line_of(document, failed) and not attempt.sound


def regret_of_ucb1(n, laws):
    """Each law is a list of (value, chance)."""
    means = [sum(value * chance for value, chance in law) for law in laws]

    def still_to_lose(t, history):
        def index(arm):
            paid = [value for pulled, value in history if pulled == arm]
            return sum(paid) / len(paid) + SIGMA * math.sqrt(8 * math.log(t) / len(paid))

        if t > n:
            return 0
        arm = t - 1 if t <= len(laws) else max(range(len(laws)), key=index)
        later = (p * still_to_lose(t + 1, [*history, (arm, x)]) for x, p in laws[arm])
        return max(means) - means[arm] + sum(later)

    return still_to_lose(1, [])


@pytest.mark.parametrize(("n", "k"), [(8, 2), (7, 3), (2, 3)])
def test_the_exact_regret_is_that_of_an_independent_implementation(n, k):
    values = {"sigma": SIGMA, "v": VALUES[:k], "q": CHANCES[:k]}
    found = simulate("ucb1", n=n, k=k, values=values, exact=True, facts=False, curves=False)
    laws = [list(zip(VALUES[arm], CHANCES[arm], strict=True)) for arm in range(k)]
    assert found.regret == pytest.approx(regret_of_ucb1(n, laws), abs=1e-12)
