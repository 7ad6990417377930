"""Statements about algorithms, the classic mistakes among them."""

import pytest
from refute_support import DISTRIBUTION, EXP3, EXP4, HEDGE, REGRET, TUNED, query, refuted, stated
from sweeps import slow

from proofcheck.refute.answers import evaluate_at
from proofcheck.refute.instances import check_definitions, find_instance
from proofcheck.refute.search import find_counterexample

EACH = "for t in 1..n, i in 1..k"
SOFTMAX = "exp(eta*S[t-1,i]) / sum(exp(eta*S[t-1,j]) for j in 1..k)"
MIXED = EXP3.replace("given real eta > 0", "given reals eta > 0, 0 < gamma < 1")
MISTAKES = {
    "gain estimates": stated(
        EXP3, f"exp(z) <= 1 + z + z^2 {EACH}".replace("z", "(eta*[A[t] = i]*X[t]/P[t,i])")
    ),
    "no importance weight": stated(EXP3, f"E[[A[t] = i]*X[t] | t-1] = x[t,i] {EACH}"),
    "dividing by the weight": stated(
        MIXED.replace(SOFTMAX, f"(1 - gamma)*{SOFTMAX} + gamma/k"),
        f"E[[A[t] = i]*X[t]/({SOFTMAX}) | t-1] = x[t,i] {EACH}",
    ),
    "mixing with gamma*k": query("sum((1 - g)*p[i] + g*k for i in 1..k) = 1", DISTRIBUTION),
    "rewards up to 10": stated(
        EXP3.replace("<= 1 for", "<= 10 for"), f"{REGRET} <= sqrt(2*n*k*log(k))", TUNED
    ),
    "E max for max E": stated(
        EXP3, f"E[max(sum(x[t,i] - X[t] for t in 1..n) for i in 1..k)] <= {REGRET}"
    ),
    "P dropped": stated(EXP3, "E[sum((1 - Yhat[t,j])^2 for j in 1..k) | t-1] <= k for t in 1..n"),
    "a reward that sees its action": stated(
        EXP3, f"E[1 - [A[t] = i]*(1 - [A[t] != i])/P[t,i] | t-1] = E[[A[t] != i] | t-1] {EACH}"
    ),
    "the looser rate": stated(
        EXP3, "log(k)/eta + eta*n*k/2 <= sqrt(2*n*k*log(k))", "assume eta = sqrt(log(k)/(n*k))"
    ),
    "fixed rewards, read outcome by outcome": stated(
        EXP3,
        f"(x[t,i] = r[t,i] {EACH}) -> max(sum(r[t,i] for t in 1..n) for i in 1..k)"
        " - E[sum(X[t] for t in 1..n)] <= sqrt(2*n*k*log(k))",
        "given reals r[t,i]",
        TUNED,
    ),
    "half the bound": stated(EXP3, f"{REGRET} <= sqrt(n*k*log(k)/2)", TUNED),
    "too many arms": stated(EXP3, "Pr(A[t] = 1) >= 1/100 for t in 1..n"),
    "Hedge with no cost of learning": stated(
        HEDGE, f"S[n,1] - sum(P[t,i]*x[t,i] {EACH}) <= log(k)/eta + eta*n/40"
    ),
    "an arm that no expert advises": stated(EXP4, f"E[Yhat[t,i] | t-1] = y[t,i] {EACH}"),
}
LONG_SEARCHES = ("fixed rewards, read outcome by outcome", "half the bound", "too many arms")


@pytest.mark.parametrize("name", [slow(e) if e in LONG_SEARCHES else e for e in MISTAKES])
def test_mistake_is_refuted(name, solver):
    assert refuted(MISTAKES[name], solver).sides


def test_an_adaptive_adversary_is_shown_by_history(solver):
    values = refuted(stated(EXP3, "x is fixed"), solver).values
    assert any(key.startswith("x[2,") and key.endswith(" after A = 1") for key in values)


def test_the_path_is_shown_only_as_far_as_it_matters(solver):
    values = refuted(stated(EXP3, "P[2,1] >= 1/k", "assume n >= 3"), solver).values
    assert values["A[1]"] == "1" and "A[2]" not in values


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("E[[A[n+1] = 1]] = 1", "A[n+1] is undefined: its index 2 is outside 1..1"),
        ("S[-1,1] = 0", "S[-1,1] is undefined: its index -1 is outside 0..1"),
        ("P[0,1] > 0", "P[0,1] is undefined: its index 0 is outside 1..1"),
        ("E[1 | n+1] = 1", "E[1 | n+1] is undefined: its round 2 is outside 0..1"),
    ],
)
def test_rounds_outside_the_range_are_undefined(statement, message, solver):
    assert refuted(stated(EXP3, statement), solver).undefined == message


@pytest.mark.sampled(every=3)
@pytest.mark.parametrize(
    "claim",
    [
        stated(EXP4, "P[t,A[t]] > 0 for t in 1..n"),
        stated(EXP4, f"E[Yhat[t,i] | t-1] <= y[t,i] {EACH}"),
        stated(EXP4, "E[1/P[t,A[t]]] <= k for t in 1..n"),
        stated(HEDGE, f"S[n,1] - sum(P[t,i]*x[t,i] {EACH}) <= log(k)/eta + eta*n/8"),
        stated(EXP3, f"E[x[t,i]] = x[t,i] {EACH}", "assume x is fixed"),
        stated(EXP3, f"P[t,i] is known after t-1 {EACH}"),
        stated(EXP3, "0 = 1", "assume A[1] = 1"),
        # An assumption has to hold on outcomes of probability 0 too.
        stated(EXP4, "0 = 1", "assume A[1] = 1"),
        stated(EXP3.replace("/ P[t,i]", "/ 0"), "P[1,1] = 1/k"),
    ],
)
def test_true_statement_is_not_refuted(claim, solver):
    assert find_counterexample(claim, solver, effort=0.1) is None


@pytest.mark.parametrize(("n", "regret"), [(2, "0.867759100298"), (6, "1.991603080845")])
def test_regret_agrees_with_a_separate_implementation(n, regret):
    claim = stated(EXP3, f"abs({REGRET} - {regret}) > 1/10^12", TUNED)
    table = {f"x[{t},{i}]": str(2 - i) for t in range(1, n + 1) for i in (1, 2)}
    assert evaluate_at(claim, {"n": str(n), "k": "2", **table}).truth == "false"


@pytest.mark.parametrize(
    ("old", "new", "line", "reason"),
    [
        (SOFTMAX, f"(1 - eta)*{SOFTMAX} + eta*k", "draw", "add up to 4"),
        (SOFTMAX, "2*[i = 1] - 1/k", "draw", "negative"),
        ("(1 - X[t]) / P[t,i]", "1/X[t]", "Yhat[t,i] =", "divides by 0"),
        ("S[0,i] = 0", "S[0,i] = log(i - 1)", "S[0,i]", "not positive"),
        ("x[t,A[t]]", "x[t,A[t]+1]", "X[t] =", "outside 1..2"),
    ],
)
def test_a_faulty_line_of_an_algorithm_is_found(old, new, line, reason, solver):
    text = EXP3.replace(old, new)
    fault = check_definitions(stated(text, "0 = 0").setting, solver)
    assert text.split("\n")[fault.position.line - 2].strip().startswith(line)
    assert reason in fault.counterexample.undefined


@pytest.mark.parametrize("text", [EXP3, EXP4, HEDGE, ""], ids=["exp3", "exp4", "hedge", "none"])
def test_a_sound_algorithm_has_no_fault(text, solver):
    assert check_definitions(stated(text, "0 = 0").setting, solver, effort=0.1) is None


@pytest.mark.parametrize("text", [EXP3, EXP4], ids=["exp3", "exp4"])
def test_an_instance_meets_the_hypotheses_and_is_not_degenerate(text, solver):
    claim = stated(text, "n >= 2", TUNED)
    values = find_instance(claim.setting, solver)
    assert values["eta"] == "sqrt(2*log(k)/(n*k))"
    assert len({value for key, value in values.items() if key[0] in "xy"}) > 1
    assert evaluate_at(claim, values).truth == "true"


def test_an_instance_is_degenerate_only_where_it_has_to_be(solver):
    setting = stated("given integers n <= 0, k\ngiven real c >= 0", "0 = 0").setting
    assert find_instance(setting, solver) == {"n": "0", "k": "2", "c": "1"}


@pytest.mark.slow
def test_contradictory_hypotheses_have_no_instance(solver):
    assert find_instance(query("x = x", ["x > 1", "x < 0"]).setting, solver) is None
