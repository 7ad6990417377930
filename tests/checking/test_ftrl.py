"""The shipped proof about the regularised leader is about Exp3, and its constants are needed."""

import pytest
from proof_texts import edited

from proofcheck import simulate
from proofcheck.prover.tiers import Tier


def test_its_algorithm_has_the_regret_of_exp3():
    rewards = [[1, 0, 0.5], [0.25, 1, 0], [1, 0.5, 0.75], [0, 1, 1]]
    regrets = [
        simulate(name, rewards, exact=True, facts=False, curves=False).regret
        for name in ("ftrl", "exp3")
    ]
    assert regrets[0] == pytest.approx(regrets[1], abs=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("sqrt(2*n*k*log(k))", "sqrt(1.9*n*k*log(k))", "exp3_regret"),
        ("(F(u) - F(p[1]))/eta", "(F(u) - F(p[1]))/(2*eta)", "regularised_leader"),
    ],
)
def test_a_tightened_constant_is_not_proved(session, old, new, name):
    program = session.open(edited("ftrl", (old, new)), Tier.FULL_PROOF)
    attempt = session.attempt(program.by_name[name])
    session.release()
    assert not attempt.sound
