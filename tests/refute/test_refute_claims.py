"""Claims with no algorithm: the false ones are refuted, and the true ones never."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from refute_support import DISTRIBUTION, query, refuted, stated

from proofcheck.refute.search import find_counterexample

LINES = (Path(__file__).parents[1] / "data" / "claims.jsonl").read_text("utf-8").splitlines()


@pytest.mark.sampled(every=3)
@pytest.mark.parametrize("entry", [*map(json.loads, LINES)], ids=lambda entry: entry["id"])
def test_listed_claim(entry, solver):
    claim = query(entry["goal"], entry["given"])
    if entry["true"]:
        assert find_counterexample(claim, solver, effort=0.05) is None
    else:
        refuted(claim, solver)


@pytest.mark.parametrize(
    ("goal", "givens", "values"),
    [
        ("exp(z) <= 1 + z + z^2/2", [], {"z": "1"}),
        ("sum(1/i for i in 1..k) <= 3", ["k >= 1"], {"k": "11"}),
        ("sum(1/i^2 for i in 1..k) <= 1.64", [], {"k": "203"}),
        ("sum(1 for i in 1..k) = k", [], {"k": "-1"}),
        ("x^2 - 14.6*x + 53.29 > 0", [], {"x": "73/10"}),
        ("1/(7*x - 3) != 0", [], {"x": "3/7"}),
        ("(1/(7*x - 3) if x < 0 else 1/(5*x - 7)) != 0", [], {"x": "7/5"}),
        ("x*y <= 0.2499", ["x + y = 1"], {"x": "1/2", "y": "1/2"}),
        ("x > 1.5", ["x^2 = 2", "x > 0"], {"x": "sqrt(2)"}),
        ("exp(x) < 2", ["x <= log(2)"], {"x": "log(2)"}),
        ("exp(x) > exp(1)*x", [], {"x": "1"}),
        ("u^2 > u for real u", [], {"u": "0"}),
        ("i < 7 for i in 1..k", [], {"k": "7", "i": "7"}),
        (
            "log(k)/eta + eta*n*k/2 > sqrt(2*n*k*log(k))",
            ["n >= 1", "k >= 2", "eta = sqrt(2*log(k)/(n*k))"],
            {"n": "1", "k": "2", "eta": "sqrt(2*log(k)/(n*k))"},
        ),
    ],
)
def test_the_simplest_values_are_given(goal, givens, values, solver):
    assert refuted(query(goal, givens), solver).values == values


@pytest.mark.sampled(every=3)
@pytest.mark.parametrize(
    ("goal", "givens"),
    [
        ("log(x) <= x^2/100 + 1.45", ["x > 0"]),
        ("log(1 - p + p*exp(x)) <= p*x + x^2/8.01", ["0 <= p <= 1"]),
        ("p*log(p/q) + (1-p)*log((1-p)/(1-q)) >= 2.01*(p-q)^2", ["0 < p < 1", "0 < q < 1"]),
        ("exp(x/(1 + l)) <= 1 + x", ["0 <= x <= 3*l"]),
        ("log(x) <= 100", ["x > 0"]),
        ("eta <= gamma", ["k >= 2", "eta = 2*gamma = sqrt(2*log(k + 1)/k)"]),
        ("sum(p[i]^2 for i in 1..k) >= 1/5", DISTRIBUTION),
        ("-sum(p[i]*log(p[i]) for i in 1..k) < log(k)", [*DISTRIBUTION, "k >= 2"]),
        ("p[1] < p[2]", [*DISTRIBUTION, "k >= 3", "sum(i*p[i] for i in 1..k) = 2"]),
        ("w[n] <= 100", ["n >= 0", "w[0] = 1", "w[t] = 2*w[t-1] for t in 1..n"]),
        ("p[1] < 0.9", ["k >= 2", "p[i] = exp(s[i])/sum(exp(s[j]) for j in 1..k) for i in 1..k"]),
        ("x[i] != x[j]", ["i != j", "i + j = 37"]),
        ("max(a, b) < abs(a) + b", ["a > 0 or b > 0"]),
    ],
)
def test_harder_false_claim(goal, givens, solver):
    assert refuted(query(goal, givens), solver).sides


@pytest.mark.sampled(every=3)
@pytest.mark.parametrize(
    ("goal", "givens"),
    [
        ("sqrt(2)*sqrt(3) = sqrt(6)", []),
        ("[exp(x)*exp(y) = exp(x + y)] = 1", []),
        ("x + 1/10^40 > x", []),
        ("exp(-x^2) > 0", []),
        ("log(1 + exp(-x^2)) > 0", []),
        ("x = 2", ["x > 1", "x < 0"]),
        ("x != 0", ["1/x = 1/x"]),
        ("0 = 1", ["sqrt(2)^2 > 2"]),
        ("x != 0 -> x/x = 1", []),
        ("x = 0 or x/x = 1", []),
        ("not 0 < x < log(x)", []),
        ("x >= 0", ["x >= u - u^2 for real u"]),
        # These have to end.
        ("exp(exp(exp(exp(exp(x))))) > 0", []),
        ("sum(i for i in 1..10^50) > 0", []),
        ("i > 0 for i in 1..10^90", []),
        ("(1 - x)^1000 >= 1 - 1000*x", ["0 < x < 1"]),
        ("prod(prod(x^1000 for i in 1..k) for j in 1..k) >= 0", []),
        ("not exp(10^30*log(2)) < exp(10^30*log(4)/2)", []),
    ],
)
def test_what_is_not_false_is_not_refuted(goal, givens, solver):
    assert find_counterexample(query(goal, givens), solver, effort=0.06) is None


def test_definitions_may_recurse_and_take_arguments(solver):
    setting = "define f[m] = 1 if m <= 0 else m*f[m-1]\ndefine g(z) = z^2 + 100"
    assert refuted(stated(setting, "f[m] < g(m) for integer m"), solver).values == {"m": "6"}
    assert find_counterexample(stated(setting, "f[100000] < 0"), solver) is None


def test_no_value_is_chosen_for_a_function(solver):
    assert find_counterexample(stated("given f: real -> real", "f(0) > 0"), solver) is None


def test_a_random_given_may_be_a_constant(solver):
    assert refuted(stated("given random Z", "Z > 0"), solver).values == {"Z": "0"}


def test_a_bound_name_does_not_capture_a_premise(solver):
    claim = stated("define c = 0", "c > 0 -> (c < 0 for c in 1..2)")
    assert find_counterexample(claim, solver) is None


def test_sides_are_shown_with_enough_digits_to_differ(solver):
    found = refuted(query("exp(z) <= 1 + z + z^2/2", ["z <= 1/1000000"]), solver)
    (_, left), (_, right) = found.sides
    assert left.startswith("≈ 1.000001000000500000") and right == "≈ 1.0000010000005"


def test_a_counterexample_names_the_part_that_has_no_value(solver):
    found = find_counterexample(query("1/eta > 0", ["eta >= 0"]), solver)
    assert (found.values, found.undefined) == ({"eta": "0"}, "1/eta is undefined: it divides by 0")


@pytest.mark.slow
def test_the_hash_seed_changes_nothing():
    script = (
        "from refute_support import *\nfrom proofcheck.kernel.solver import Solver\n"
        "goal = 'sum(p[i]*a[i]*b[i] for i in 1..k) >= sum(p[i]*a[i] for i in 1..k)*b[1] - c^2'\n"
        "print(refuted(query(goal, DISTRIBUTION), Solver()).values)"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script],
            cwd=Path(__file__).parent,
            env={**os.environ, "PYTHONHASHSEED": seed},
        )
        for seed in ("1", "2")
    }
    assert len(outputs) == 1
