"""Runs whose rewards are drawn from a law: reference values, options, and policies."""

import json
import math
import shlex

import numpy as np
import pytest
from proof_texts import block as proof
from sweeps import slow

from proofcheck.cli.main import main
from proofcheck.runs import adversaries
from proofcheck.runs.run import record
from proofcheck.runs.simulation import read_model, simulate
from proofcheck.syntax.errors import InputError

QUICK = {"facts": False, "curves": False}
TABLES = {"v": [0, 0.5, 1], "q": [[0.2, 0.3, 0.5], [0.5, 0.5, 0]]}


@pytest.fixture(scope="module")
def shipped():
    return {name: read_model(name).program for name in ("etc", "ucb", "lower-bound", "exp3")}


@pytest.mark.parametrize(
    ("name", "values", "means", "regret"),
    [
        ("ucb", {"n": 8}, (0.75, 0.25), 1.443328857422),
        ("ucb", {"n": 9}, (0.25, 0.5, 0.75), 1.986007690430),
        ("etc", {"n": 8, "m": 2}, (0.75, 0.25), 1.1015625),
        ("etc", {"n": 8, "m": 2}, (0.25, 0.75), 1.5234375),
        slow("etc", {"n": 1000, "m": 100}, (0.6, 0.5), 15.366288969733),
    ],
)
def test_exact_regret(shipped, name, values, means, regret):
    found = simulate(
        shipped[name], adversaries.bernoulli(means), values=values, exact=True, **QUICK
    )
    assert found.regret == pytest.approx(regret, abs=1e-9)


@pytest.mark.parametrize(
    ("means", "n", "runs", "regret", "error"),
    [
        slow((0.6, 0.5), 10_000, 300, 134.9, 0.4),
        ((0.7, 0.6, 0.5, 0.4, 0.3), 1000, 1000, 106.71, 0.06),
    ],
)
def test_sampled_regret(shipped, means, n, runs, regret, error):
    found = simulate(shipped["ucb"], adversaries.bernoulli(means), n=n, runs=runs, **QUICK)
    assert abs(found.regret - regret) < 3 * math.hypot(error, found.stderr)
    assert found.stderr < regret / 25


@pytest.mark.parametrize("name", ["ucb", "etc"])
def test_merging_runs_leaves_the_exact_sum_as_it_is(shipped, name, monkeypatch):
    whole = simulate(shipped[name], n=7, values=TABLES, exact=True, **QUICK)
    monkeypatch.setattr("proofcheck.runs.execution.enumerator.MOST_ENUMERATED", 10)
    merged = simulate(shipped[name], n=7, values=TABLES, exact=True, **QUICK)
    assert merged.runs < whole.runs == 3**7
    assert merged.regret == pytest.approx(whole.regret, abs=1e-12)


def test_a_regret_that_is_not_linear_is_not_merged():
    text = """
        given integer n >= 1
        algorithm Flips for t in 1..n:
            draw X[t] from Bernoulli(1/2)
        regret E[sum(X[t] for t in 1..n)^2]
    """
    assert simulate(proof(text), n=4, exact=True, **QUICK).regret == 5
    with pytest.raises(InputError, match="linear in the sums"):
        simulate(proof(text), n=40, exact=True, **QUICK)


def test_the_means_and_the_bound_follow_from_tables_that_are_set(shipped):
    found = simulate(shipped["ucb"], n=6, values=TABLES, runs=2, **QUICK)
    assert found.adversary == "arms with means 0.65, 0.25"
    assert found.bound == pytest.approx(3 * 0.4 + 16 * math.log(6) / 0.4)


def test_the_usual_coins_give_way_to_a_hypothesis_but_chosen_ones_do_not():
    text = """
        given integers n >= 1, k >= 2
        given reals mu[i] in (0, 1/4] for i in 1..k
        algorithm First for t in 1..n, i in 1..k:
            A[t] = 1
            draw X[t] from Bernoulli(mu[A[t]])
    """
    assert 0 < record(proof(text), n=2, k=2).value("mu[1]") <= 1 / 4
    with pytest.raises(InputError, match="do not meet"):
        simulate(proof(text), adversaries.bernoulli([0.6, 0.5]), n=2)


@pytest.mark.parametrize(("policy", "name"), [("exp3", "Exp3"), ("ucb", "UCB")])
def test_the_lower_bound_holds_on_runs_of_a_shipped_policy(shipped, policy, name):
    found = simulate(shipped["lower-bound"], n=3, k=2, policy=shipped[policy], exact=True)
    assert found.policy == name and not found.facts.violations
    assert found.facts["lower_bound"].verdict == "holds"


def test_a_policy_plays_as_it_does_in_its_own_file(shipped):
    inside = simulate(shipped["lower-bound"], n=7, k=2, policy=shipped["ucb"], exact=True, **QUICK)
    coins = adversaries.bernoulli([1 / 2 + math.sqrt(2 / 7) / 4, 1 / 2])
    alone = simulate(shipped["ucb"], coins, n=7, exact=True, **QUICK)
    assert inside.regret == pytest.approx(alone.regret, abs=1e-12)


def test_an_adversary_replaces_the_law(shipped):
    rewards = np.array([[0.0, 1.0]] * 5)
    found = simulate(shipped["etc"], rewards, values={"m": 2}, **QUICK)
    assert (found.regret, found.bound, found.instance.is_rewritten) == (2, None, True)


def test_rotating_defeats_ucb_and_not_exp3(capsys):
    arguments = "simulate exp3 ucb --adversary rotating -n 300 --runs 50 --no-facts --json"
    assert main(arguments.split()) == 0
    exp3, ucb = json.loads(capsys.readouterr().out)["simulations"]
    assert exp3["regret"] < exp3["bound"] < ucb["regret"] / 3


def test_means_set_the_coins_of_each_file(capsys):
    arguments = "simulate exp3 etc --means 1,0 -n 6 --set m=2 --exact --no-facts --json"
    assert main(arguments.split()) == 0
    exp3, etc = json.loads(capsys.readouterr().out)["simulations"]
    assert (exp3["regret"], etc["regret"]) == pytest.approx((1.991603080845, 2), abs=1e-9)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ucb --means 0.6,1.5", "2 numbers in [0, 1]"),
        ("ucb --means 0.6,0.5 -k 3", "there are 2 means, but k = 3"),
        ("ucb --means 0.6,0.5 --set mu=0.1,0.2", "the means are given twice"),
        ("ucb --set 'v=0,1;0'", "all of one length"),
        ("ucb --set mu=0.1,0.2 -k 3", "2 values do not fit the ranges of `mu`"),
        ("ucb --set 'q=0.2,0.8;0.5,0.6'", "these values do not meet that"),
        ("ucb --set n=1,2", "it takes one number"),
        ("ucb --policy exp3", "has no `policy` line"),
        ("lower-bound --policy hedge", "Hedge cannot be a policy"),
        slow("ucb --means 0.6,0.5 -n 10000 --exact", "too many different states"),
    ],
)
def test_bad_options_are_explained(capsys, arguments, message):
    assert main(["simulate", "--no-facts", *shlex.split(arguments)]) == 2
    assert message in " ".join(capsys.readouterr().err.split())
