"""Rounding never makes a true statement violated, and the guard against it hides no false one."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import proof_texts
import pytest
from sweeps import slow, slow_except

from proofcheck.cli.main import main
from proofcheck.runs.judging import fact_collector
from proofcheck.runs.judging.quick_check import check_on_runs
from proofcheck.runs.numbers import truth
from proofcheck.runs.numbers.exact import rounded
from proofcheck.runs.simulation import simulate

pytestmark = pytest.mark.filterwarnings("error")
CASES = Path(__file__).parents[1] / "data" / "verdicts"
ROUNDS = "for t in 1..n"


def game(lines, after, chances="1/k", before=""):
    """`c[t]` is exactly t/10, and its floats drift to either side of that."""
    return proof_texts.block(
        "\n".join(
            [
                "given integers n >= 1, k >= 2",
                before,
                "algorithm U for t in 1..n, i in 1..k:",
                "    adversary x[t,i]",
                "    c[0] = 0",
                *(f"    {line}" for line in lines if "[0] =" in line),
                f"    P[t,i] = {chances}",
                "    draw A[t] from P[t]",
                "    c[t] = c[t-1] + 1/10",
                *(f"    {line}" for line in lines if "[0] =" not in line),
                after,
            ]
        )
    )


def verdict(lines, statement, **more):
    document = game(lines, f"lemma claim: {statement} by ?", **more)
    return simulate(document, n=300, k=2, curves=False).facts["claim"].verdict


def test_a_proved_mean_of_indicators_is_not_violated(capsys):
    assert main(["simulate", str(CASES / "violated-but-proved.md"), "-n", "1000", "-k", "2"]) == 0
    assert "Results: 4 hold" in capsys.readouterr().out


# Each is 1 in every round, but often 0 in floats.
ONES = [
    "[c[t] >= t/10]",
    "[c[t] = t/10]",
    "1 if c[t] >= t/10 else 0",
    "max(0, min(1, floor(10*c[t]) - t + 1))",
    "[ceil(10*c[t]) = t]",
    "[floor(10*c[t]) mod 2 = t mod 2]",
    "2 - argmax(c[t] if j = 1 else t/10 for j in 1..2)",
    "max(0, 1 - 10^20*abs(c[t] - t/10))",
]


@pytest.mark.parametrize("one", slow_except(ONES, *ONES[:3]))
def test_a_mean_is_not_violated_by_a_jump(one):
    lines = [f"G[t] = ({one})*[A[t] >= 1]", "N[0] = 0", "N[t] = N[t-1] + G[t]"]
    assert verdict(lines, f"E[sum(G[t] {ROUNDS})] >= 0.99*n") in ("holds", "inconclusive")
    # Under `min` the state is taken as it was played, in plain floats.
    assert verdict(lines, "E[min(N[n], n)] >= 0.99*n") == "inconclusive"


def test_a_mean_is_not_violated_by_a_jump_on_only_some_runs():
    lines = ["G[0] = 0", "G[t] = [A[t] = 1 or c[t] = t/10]"]
    assert verdict(lines, "E[G[n]*G[n-2]] >= 0.9") == "inconclusive"


def test_a_draw_that_only_floats_make_possible_violates_nothing():
    chances = "[i = 1] if c[t-1] >= (t-1)/10 else [i = 2]"
    for statement in (f"A[t] = 1 {ROUNDS}", f"Pr(sum([A[t] = 1] {ROUNDS}) = n) >= 0.9"):
        assert verdict([], statement, chances=chances) == "inconclusive"
    document = game([], f"lemma claim: A[t] = 1 {ROUNDS} by ?", chances)
    assert not check_on_runs(document).violations


# The lines of a state, a true statement about it, and a false one.
STATES = [
    (["N[0] = 10^6", "N[t] = N[t-1] + [c[t] >= t/10]"], "N[n] = 10^6 + n", "N[n] = 0"),
    (["z[0] = 1/3", "z[t] = 10*z[t-1] - 3"], f"z[t] <= 1/2 and z[t] > 0 {ROUNDS}", "z[2] > 1/2"),
    (["S[0] = 0", "S[t] = S[t-1] + (10*c[t-1] - t + 1)*10^9"], "S[n] = 0", "S[n] >= 10^6"),
]


@pytest.mark.sampled(every=3)
@pytest.mark.parametrize(("lines", "true", "false"), STATES)
def test_a_state_that_floats_get_wrong_violates_only_what_is_false(lines, true, false):
    document = game(lines, f"lemma true: {true} by ?\nlemma false: {false} by ?")
    for facts in (simulate(document, n=300, k=2, runs=3).facts, check_on_runs(document)):
        assert [fact.name for fact in facts.violations] == ["false"]


# It is 0 in every round, and large in floats once `c[t]` has drifted.
DRIFT = ["D[0] = 0", "D[t] = 10^20*abs(c[t] - t/10)"]


def test_a_replay_dismisses_what_fails_only_in_floats():
    assert verdict(DRIFT, f"D[t] < 1 {ROUNDS}") == "holds"


def test_dismissed_points_do_not_hide_a_later_violation():
    document = game(DRIFT, f"lemma claim: D[t] + [t = 50] < 1 {ROUNDS} by ?")
    assert simulate(document, n=60, k=2, runs=3).facts["claim"].violation.round == 50
    assert check_on_runs(document)["claim"].violation.round == 50


def test_a_line_that_uses_up_the_replays_does_not_hide_a_violation_of_the_next(monkeypatch):
    monkeypatch.setattr(fact_collector, "REPLAY_STEPS", 20_000)
    document = game(DRIFT, f"lemma true: D[t] < 1 {ROUNDS} by ?\nlemma false: c[1] > 1 by ?")
    facts = simulate(document, n=300, k=2, runs=10).facts
    assert (facts["true"].verdict, facts["false"].verdict) == ("inconclusive", "violated")


@pytest.mark.parametrize(
    "statement",
    [
        "(1 + 1/10^20) - 1 > 0",
        "E[X[2]] + 1/10^20 > E[X[2]]",
        "E[X[t] + 1/10^20 | t-1] != E[X[t] | t-1] for t in 1..2",
    ],
)
def test_a_gap_too_small_for_floats_violates_nothing(about_exp3, statement):
    facts = check_on_runs(about_exp3(f"lemma claim: {statement} by ?"))
    assert facts["claim"].verdict == "holds"


def test_an_assumption_that_only_floats_meet_convicts_nothing(about_exp3):
    claim = "lemma claim:\n    assume eta + 1/10^20 <= eta\n    show 1 = 0\n    ?"
    assert check_on_runs(about_exp3(claim))["claim"].verdict == "inconclusive"


def test_a_total_that_cannot_be_kept_does_not_spoil_the_other_means():
    assert not simulate("exp3-ix", n=20, runs=5, curves=False).facts.violations


def test_a_parameter_is_replayed_at_the_value_that_is_assumed():
    lines = ["N[0] = 10^6", "d[0] = 0", "d[t] = d[t-1] + eta", "N[t] = N[t-1] + [d[t] <= t/10]"]
    claim = "lemma claim:\n    assume eta = 1/10\n    show N[n] = 10^6 + n\n    ?"
    document = game(lines, claim, before="given real eta > 0")
    assert simulate(document, n=300, k=2, eta=0.1, runs=1).facts["claim"].verdict != "violated"


def test_a_false_mean_is_violated_though_the_algorithm_has_jumps():
    lines = ["G[t] = [c[t] >= t/20 and A[t] = 1]"]
    assert verdict(lines, f"E[sum(G[t] {ROUNDS})] >= 0.9*n") == "violated"


@pytest.mark.slow
def test_a_late_violation_is_confirmed_though_the_updates_amplify_rounding(about_exp3):
    document = about_exp3(f"lemma claim: t > 900 -> P[t,1] > 1 {ROUNDS} by ?")
    fact = simulate(document, "uniform", n=1_000, k=3, runs=1).facts["claim"]
    assert fact.violation.round == 901


@pytest.mark.slow
def test_a_late_violation_is_confirmed_with_a_rate_that_is_given_by_a_formula():
    document = proof_texts.block(f"""
        given integers n >= 1, k >= 2
        given reals rate[t] {ROUNDS}
        assume rate[t] = 1/sqrt(t) {ROUNDS}
        algorithm Anytime for t in 1..n, i in 1..k:
            adversary y[t,i]
            L[0,i] = 0
            P[t,i] = exp(-rate[t]*L[t-1,i]) / sum(exp(-rate[t]*L[t-1,j]) for j in 1..k)
            draw A[t] from P[t]
            L[t,i] = L[t-1,i] + [A[t] = i]*y[t,i]/P[t,i]
        lemma claim: L[n,1] < 1 by ?
    """)
    assert simulate(document, "uniform", n=600, k=2, runs=1).facts["claim"].verdict == "violated"


def test_only_a_thorough_run_replays_beyond_the_limit(monkeypatch):
    monkeypatch.setattr(fact_collector, "REPLAY_STEPS", 1_000)
    document = game([], "lemma claim: c[n] < 1 by ?\nregret c[n]\nbound 1")
    for thorough, expected in ((False, "inconclusive"), (True, "violated")):
        result = simulate(document, n=300, k=2, runs=3, thorough=thorough)
        assert (result.facts["claim"].verdict, result.above_bound) == (expected, thorough)


@pytest.mark.parametrize(
    ("regret", "bound", "is_above"),
    [
        (f"E[sum([c[t] < t/10] {ROUNDS})]", "0", False),
        ("[c[n] < n/10]", "0", False),
        ("10^20*abs(c[n] - n/10)", "0", False),
        ("1", "[0.1*3 >= 0.3]", False),
        (f"E[sum([c[t] < t/5] {ROUNDS})]", "n/2", True),
        ("2", "[0.1*3 >= 0.3]", True),
    ],
)
@pytest.mark.parametrize("setting", [slow({"n": 300}), {"n": 12, "exact": True}], ids=str)
def test_only_a_true_regret_is_above_the_bound(regret, bound, is_above, setting):
    document = game([], f"regret {regret}\nbound {bound}")
    assert simulate(document, k=2, facts=False, **setting).above_bound == is_above


def test_the_command_says_that_an_excess_was_not_confirmed(tmp_path, capsys):
    document = game([], f"regret E[sum([c[t] < t/10] {ROUNDS})]\nbound 0")
    (file := tmp_path / "drift.md").write_text(document.source, encoding="utf-8")
    assert main(["simulate", str(file), "-n", "300", "-k", "2", "--no-facts"]) == 0
    assert "no rigorous replay confirmed that" in " ".join(capsys.readouterr().out.split())


def test_a_default_family_with_a_tie_in_its_formula_meets_its_range():
    result = simulate(CASES / "family-to-n-plus-1.md")
    assert [fact.verdict for fact in result.facts.values()] == ["holds", "holds"]


@pytest.mark.parametrize(
    ("formula", "total"),
    [
        ("1 if t <= n/5 else 2", 54),
        ("1 if t/n <= 0.1 else 2", 57),
        ("1 + floor(0.1*t)", 63),
        ("1 if sqrt(t) < 3 else 2", 52),
    ],
)
@pytest.mark.parametrize("source", ["default a[t] = {}", "assume a[t] = ({}) for t in 1..n"])
def test_a_family_is_exact_where_its_formula_jumps(formula, total, source):
    document = proof_texts.block(f"""
        given integer n >= 1
        given integers a[t] {ROUNDS}
        {source.format(formula)}
        algorithm Sum {ROUNDS}:
            L[0] = 0
            L[t] = L[t-1] + a[t]
        regret L[n]
        lemma whole: L[n] = {total} by ?
    """)
    result = simulate(document, n=30)
    assert (result.regret, result.facts["whole"].verdict) == (total, "holds")


def test_a_tuned_whole_number_is_exact_where_its_formula_jumps():
    document = game(["G[t] = m"], "tuned m = ceil(0.1*n)", before="given integer m")
    assert simulate(document, n=30, k=2, runs=1, facts=False).parameters["m"] == 3


@pytest.mark.parametrize("number", [Fraction(1, 3), Fraction(-7, 10**500), Fraction(3**900), 0])
def test_an_exact_number_of_any_size_is_rounded(number):
    number = Fraction(number)
    first, second = rounded(number), rounded(2 * number)
    with np.errstate(all="ignore"):
        assert truth.compare("=", first + first, second) == truth.TRUE
        assert truth.compare("<", abs(first), abs(second)) == truth.certain(number != 0)
