"""What expressions mean, seen through evaluation at given values."""

import pytest
from refute_support import EXP3, EXP4, query, stated

from proofcheck.refute.answers import evaluate_at
from proofcheck.syntax.errors import InputError

TRUTHS = {
    "true": [
        "1/2 = 0.5 and 0^0 = 1 and 2^-2 = 1/4",
        "sum(1/0 for i in 1..0) = 0 and prod(1/0 for i in 3..1) = 1",
        "(1 if 0 = 0 else 1/0) = 1",
        "[0 = 1 -> 1/0 = 1] = 1",
        "sqrt(0) = 0 and abs(-2) = max(1, 2) and min(1, 2) = 1",
        "exp(log(3)) = 3 and log(6) = log(2) + log(3) and sqrt(8) = 2*sqrt(2)",
        "exp(-exp(1000)) < 1/10^100",
        "exp(1/10^200) > 1 + 1/10^200",
    ],
    "false": ["1 < 0 < 1/0", "0 = 1 and 1/0 = 1", "exp(1)*exp(2) < exp(3)", "0.1 + 0.2 != 0.3"],
    "undefined": [
        "0/0 = 0",
        "0*log(0) = 0",
        "0^-1 = 0",
        "(1/0)^0 = 1",
        "sqrt(-1)^2 = -1",
        "[0 = 1]*(1/0) = 0",
        "1/(sqrt(2)^2 - 2) = 0",
        "max(i for i in 1..0) = 0",
        "min(j for i in 1..2, j in 2..i) = 2",
        "not (1/(2 - i) < 0 for i in 1..2)",
    ],
    "unknown": [
        "exp(exp(exp(100))) > 0",
        "1/exp(-exp(1000)) > 0",
        "sqrt(3 + 2*sqrt(2)) <= 1 + sqrt(2)",
    ],
}


@pytest.mark.parametrize(
    ("goal", "truth"), [(goal, truth) for truth, goals in TRUTHS.items() for goal in goals]
)
def test_meaning(goal, truth):
    assert evaluate_at(query(goal), {}).truth == truth


def test_values_that_break_a_hypothesis_are_no_counterexample():
    result = evaluate_at(query("exp(z) <= 1 + z + z^2/2", ["z <= 0"]), {"z": "1"})
    assert (result.truth, result.reason) == ("excluded", "z <= 0 does not hold")


def test_a_missing_value_is_named():
    result = evaluate_at(query("p[1] < p[2]"), {"p[1]": "0"})
    assert (result.truth, result.reason) == ("unknown", "p[2] has no value")


def test_an_undefined_value_is_no_counterexample():
    assert evaluate_at(query("x = x"), {"x": "1/0"}).truth == "unknown"


def test_binders_and_actions_may_be_chosen_or_left_out():
    claim = stated(EXP3, "X[1] >= x[1,i] for i in 1..k")
    values = {"n": "1", "k": "2", "η": "1", "x[1,1]": "1", "x[1, 2]": "0"}
    choices = [{}, {"i": "2"}, {"A[1]": "1"}, {"A[1]": "3"}, {"i": "3"}]
    truths = [evaluate_at(claim, values | choice).truth for choice in choices]
    assert truths == ["false", "true", "true", "excluded", "excluded"]


def test_an_outcome_of_probability_zero_is_no_counterexample():
    advice = {f"advice[1,{m},{i}]": str(2 - i) for m in (1, 2) for i in (1, 2)}
    values = {"n": "1", "k": "2", "M": "2", "eta": "1", "y[1,1]": "0", "y[1,2]": "0", **advice}
    assert evaluate_at(stated(EXP4, "A[1] = 1"), values | {"A[1]": "2"}).truth == "excluded"


@pytest.mark.parametrize(
    "values",
    [
        {"etta": "1"},
        {"k": "1/2"},
        {"eta": "1 +"},
        {"eta": "1 < 2"},
        {"eta": "c"},
        {"x[1]": "0"},
        {"x[": "0"},
        {"A[2]": "1"},
        {"x[1,1] after A = 1": "0"},
    ],
)
def test_bad_values_are_refused(values):
    with pytest.raises(InputError):
        evaluate_at(stated(EXP3, "X[1] > 0"), values)


def test_a_statement_whose_premise_has_no_value_is_not_called_true():
    claim = query("1/(i - 2) < 0 -> x > 0 for i in 1..2")
    assert evaluate_at(claim, {"x": "1"}).truth == "unknown"
