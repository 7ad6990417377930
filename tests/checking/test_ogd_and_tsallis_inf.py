"""The two shipped proofs with a minimiser run to the reference values, and need their constants."""

import math

import pytest
from proof_texts import block, edited
from reference_tables import SIX

from proofcheck import record, simulate
from proofcheck.prover.tiers import Tier

GRADIENTS = [(1, 0), (0, -1), (-0.6, 0.8), (1, 0), (0.8, 0.6), (1, 0)]


@pytest.mark.parametrize(
    ("rewards", "regret"),
    [([(1, 0)] * 6, 1.588316796500), ([(1, 0)] * 12, 2.366157098656), (SIX, 0.381206914247)],
)
def test_the_regret_of_tsallis_inf(rewards, regret):
    played = simulate("tsallis-inf", rewards, exact=True, facts=False, curves=False)
    assert played.regret == pytest.approx(regret, abs=1e-9)


def test_the_minimiser_of_tsallis_inf():
    text = """given integers n >= 1, k >= 2
algorithm U for t in 1..n, i in 1..k:
    L[t,i] = i*(i - 1)/2
    P[t] = argmin(⟨p, L[t]⟩/2 - 2*sum(sqrt(p[j]) for j in 1..k) for p in simplex(k))
    draw A[t] from P[t]"""
    run = record(block(text), n=1, values={"k": 3})
    chances = [run.value("P[1,i]", i=i) for i in (1, 2, 3)]
    assert chances == pytest.approx([0.572866560599, 0.301493462286, 0.125639977116], abs=1e-9)


def test_the_regret_of_gradient_descent():
    values = {"G": 1, "eta": 1 / math.sqrt(6)}
    rewards = [[-entry for entry in row] for row in GRADIENTS]
    played = simulate("ogd", rewards, values=values, facts=False, curves=False)
    assert played.regret == pytest.approx(2.326756860299, abs=1e-9)


def test_a_shipped_adversary_keeps_to_a_bound_on_the_norm():
    run = record("ogd", "switching", n=8, values={"d": 4, "G": 3})
    assert run.value("‖g[1]‖") == pytest.approx(3) and run.value("‖g[1]‖") <= 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("proof", "old", "new", "name"),
    [
        ("ogd", "D*G*sqrt(n)", "0.99*D*G*sqrt(n)", "ogd_regret"),
        ("ogd", "eta*n*G^2/2", "eta*n*G^2/3", "linear_regret"),
        ("tsallis-inf", "2*sqrt(2*n*k)", "2*sqrt(1.9*n*k)", "tsallis_inf_regret"),
        ("tsallis-inf", "<= eta*V[t]", "<= eta*V[t]/2", "stable"),
    ],
)
def test_a_tightened_constant_is_not_proved(session, proof, old, new, name):
    program = session.open(edited(proof, (old, new)), Tier.FULL_PROOF)
    attempt = session.attempt(program.by_name[name])
    session.release()
    assert not attempt.sound
