"""Statements that floats or a sample make look false, or true, and that must not be called so."""

import json

import numpy as np
import proof_texts
import pytest

from proofcheck import InputError, simulate
from proofcheck.runs.judging.quick_check import check_on_runs

EACH = "for t in 1..n, i in 1..k"
HEADS = "[A[1] = 1]*[A[3] = 1]*[A[5] = 1] = 1"


def uniform(lines, more=""):
    return proof_texts.block(f"""
        given integers n >= 1, k >= 2
        algorithm U for t in 1..n, i in 1..k:
            adversary x[t,i]
            T[0,i] = 0
            P[t,i] = 1/k
            draw A[t] from P[t]
            X[t] = x[t,A[t]]
            T[t,i] = T[t-1,i] + [A[t] = i]
            {more}
        {lines.replace("; ", chr(10) + " " * 8)}
    """)


def fact_of(document, adversary="gap", n=100, **options):
    return simulate(document, adversary, n=n, k=2, curves=False, **options).facts["claim"]


def test_a_probability_that_rounds_to_1_does_not_change_a_mean():
    document = proof_texts.block("""
        given integers n >= 1, k >= 2
        algorithm Hedge for t in 1..n, i in 1..k:
            adversary x[t,i]
            S[0,i] = 0
            P[t,i] = exp(S[t-1,i]) / sum(exp(S[t-1,j]) for j in 1..k)
            draw A[t] from P[t]
            S[t,i] = S[t-1,i] + x[t,i]
        lemma claim: Pr(A[1] = 2 and P[n,1] < 1) = 1/k by ?
    """)
    assert fact_of(document).verdict == "inconclusive"


def test_a_default_function_with_no_value_breaks_nothing():
    lines = "given f: real -> real; default f(z) = sqrt(z)"
    document = uniform(f"{lines}; lemma claim: f(X[t] - 1/2)^2 >= 0 for t in 1..n by algebra")
    assert fact_of(document, "uniform").verdict == "inconclusive"
    assert not check_on_runs(document).violations


def test_rewards_stay_below_an_end_that_floats_round_up():
    document = uniform(
        f"given real G; assume G = 1/10; assume 0 <= x[t,i] <= G {EACH}; default G = 1/10; "
        f"lemma claim: x[t,i] < G + exp(-n) {EACH} by algebra"
    )
    assert fact_of(document).verdict != "violated"


def test_a_hypothesis_that_holds_only_in_floats_is_not_met():
    lines = "assume Z[t] <= 1 for t in 1..n; lemma claim: X[t] < 1 for t in 1..n by ?"
    assert fact_of(uniform(lines, "Z[t] = X[t] + exp(-n)")).verdict != "violated"


def test_an_estimate_inside_a_mean_confirms_nothing():
    mean = f"E[0 if {HEADS} else 0.9*[Pr(T[n,1] = n) = 0]]"
    assert fact_of(uniform(f"lemma claim: {mean} <= 1/2 by ?")).verdict == "inconclusive"


def test_a_rare_loss_keeps_the_regret_below_its_bound():
    document = proof_texts.block("""
        given integer n >= 1
        algorithm Coin for t in 1..n:
            draw X[t] from Bernoulli(1/10^9)
        regret E[sum(1 - 10^9*X[t] for t in 1..n)]
        bound 1
    """)
    simulation = simulate(document, n=50, runs=100, curves=False)
    assert simulation.regret == 50 and not simulation.above_bound


@pytest.mark.parametrize(
    "statement",
    [
        "E[prod(1.5 if A[t] = 1 else 0.5 for t in 1..n)] <= 0.001",
        "E[1/2 + 1000*(T[n,1] - n/2)] <= -10 or k < 0",
    ],
)
def test_a_false_statement_about_a_noisy_mean_does_not_hold(statement):
    assert fact_of(uniform(f"lemma claim: {statement} by ?"), n=300).verdict != "holds"


def test_a_policy_is_known_to_be_a_distribution():
    document = proof_texts.block("""
        given integers n >= 2, k >= 2
        given reals mu[i] in [0,1] for i in 1..k
        algorithm V for t in 1..n, i in 1..k:
            policy P[t,i]
            draw A[t] from P[t]
            draw X[t] from Bernoulli(mu[A[t]])
        lemma claim: E[sum(X[t] for t in 1..n)] <= 10 by ?
    """)
    assert simulate(document, n=100, k=2, curves=False).facts["claim"].verdict == "violated"


def test_weights_that_are_multiplied_up_are_known_to_be_positive():
    document = uniform(
        f"lemma claim: E[sum(w[t,i]/sum(w[t,j] for j in 1..k)*X[t] {EACH})] <= n/10 by ?",
        "w[1,i] = 1\n            w[t+1,i] = w[t,i]*exp([A[t] = i]/n)",
    )
    assert fact_of(document).verdict == "violated"


def test_a_table_must_lie_in_a_range_that_leaves_out_the_usual_one():
    document = uniform(f"assume 2 <= x[t,i] <= 3 {EACH}; losses x; regret sum(X[t] for t in 1..n)")
    assert simulate(document, np.full((4, 2), 2.25), runs=2).regret == pytest.approx(11)
    with pytest.raises(InputError, match="2"):
        simulate(document, np.full((4, 2), 0.5), runs=2)


def test_an_estimate_beyond_floats_is_written_as_json():
    fact = fact_of(uniform("lemma claim: E[T[n,1]] + exp(1000) <= exp(1000) + n by ?"))
    assert json.loads(json.dumps(fact.to_json(), allow_nan=False))["estimate"]["right"] is None
