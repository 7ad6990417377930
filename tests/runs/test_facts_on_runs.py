"""True statements are never violated, false ones are caught, and the rest say why not."""

import numpy as np
import proof_texts
import pytest
from sweeps import slow

from proofcheck.runs.judging.quick_check import check_on_runs
from proofcheck.runs.run import record
from proofcheck.runs.simulation import simulate
from proofcheck.syntax.documents import parse_document
from proofcheck.syntax.printer import show

pytestmark = pytest.mark.filterwarnings("error")
EACH = "for t in 1..n, i in 1..k"


def lemma(statement, *context, name="claim"):
    return "\n    ".join((f"lemma {name}:", *context, f"show {statement}", "?"))


def test_every_statement_and_link_of_exp3_holds(exp3):
    facts = check_on_runs(exp3)
    assert list(facts) == ["Exp3", *(each.name for each in exp3.lemmas)]
    assert len(facts.links) > 30
    assert {each.verdict for each in (*facts.values(), *facts.links.values())} == {"holds"}
    assert facts == check_on_runs(exp3)


@pytest.mark.parametrize("name", ["hedge", "experts", slow("mixed"), slow("implicit")])
def test_other_algorithms(block, name):
    assert {fact.verdict for fact in check_on_runs(block(name)).values()} == {"holds"}
    assert not simulate(block(name), eta=1, runs=3, n=1_000, curves=False).facts.violations


def test_a_block_with_two_states_and_ranges_that_vary():
    """The engine makes the states, and the evaluator recomputes each update from them."""
    update = "C[t-1,j,i] + [i < j] * sum(x[t,a] for a in i..A[t]) + sum(1/s for s in 1..t)"
    source = f"""```proof
given integers n >= 50, k >= 2
algorithm Urn for t in 1..n, i in 1..k, j in 1..k:
    adversary x[t,i]
    N[0,i] = 1
    C[0,i,j] = i
    P[t,i] = N[t-1,i] / sum(N[t-1,a] for a in 1..k)
    draw A[t] from P[t]
    N[t,i] = N[t-1,i] + [A[t] = i]
    C[t,i,j] = {update}
{lemma(f"C[t,i,j] = {update} {EACH}, j in 1..k", name="same")}
{lemma(f"C[t,i,j] = C[t,j,i] {EACH}, j in 1..k", name="symmetric")}
default n = 50, k = 3
```"""
    facts = check_on_runs(parse_document(source))
    assert [fact.verdict for fact in facts.values()] == ["holds", "holds", "violated"]


def test_a_file_without_an_algorithm_has_no_facts():
    assert not check_on_runs(parse_document("```proof\nlemma one: 1 = 1\n    ?\n```"))


@pytest.mark.parametrize(
    "setting",
    [
        slow({"eta": 1, "n": 20_000, "k": 2}),
        {"eta": 50, "n": 500},
        {"eta": 50, "n": 300, "adversary": "punish-favourite"},
        {"eta": 50, "n": 6, "k": 2, "exact": True},
        {"eta": 1e-9, "n": 500},
        {"k": 1_000, "n": 2},
        slow({"adversary": [(1, 0)] * 10_000}),
    ],
    ids=lambda setting: str(setting)[:40],
)
def test_extreme_runs_violate_nothing_and_still_check_the_potential(exp3, setting):
    simulation = simulate(exp3, runs=1, curves=False, **setting)
    assert not simulation.facts.violations
    assert np.isfinite(simulation.regret)
    for name in ("weight_positive", "weight_ratio", "pathwise_bound", "unbiased"):
        assert simulation.facts[name].verdict == "holds"
    assert simulation.facts["weight_ratio"].points >= simulation.n


def test_a_false_fact_about_the_potential_is_caught_far_beyond_floats(about_exp3):
    potential = "define W[t] = sum(exp(eta*S[t,j]) for j in 1..k)\n"
    claim = lemma("t > 300 -> W[t] <= 148*W[t-1] for t in 1..n")
    fact = simulate(about_exp3(potential + claim), "gap", n=400, eta=5, runs=1).facts["claim"]
    assert fact.violation.round == 301


@pytest.mark.parametrize(
    ("old", "new", "first_step", "name"),
    [
        ("(1 - X[t]) / P[t,i]", "(1 - X[t])", "2.2", "unbiased"),
        slow("S[t-1,i] + Xhat[t,i]", "S[t-1,i] - Xhat[t,i]", "1.2", "score_from_losses"),
        slow("Xhat[t,i] = 1 - Yhat", "Xhat[t,i] = 1 + Yhat", "1.2", "score_from_losses"),
        slow("(1 - X[t]) / P[t,i]", "(X[t] - 1) / P[t,i]", "2.2", "unbiased"),
    ],
)
def test_a_broken_block_is_caught_at_the_right_step(exp3, changed, old, new, first_step, name):
    broken = changed(exp3, old, new)
    for facts in (check_on_runs(broken), simulate(broken, n=100, runs=5, curves=False).facts):
        first = facts.violations[0]
        assert (first.step, first.name, first.kind) == (first_step, name, "statement")


def shown_sides(violation):
    return tuple((show(side), value) for side, value in violation.sides)


def test_a_violation_says_where_and_by_how_much(exp3, changed):
    broken = changed(exp3, "(1 - X[t]) / P[t,i]", "(1 - X[t])")
    violation = simulate(broken, [(1, 0)] * 50, seed=7, runs=2).facts["unbiased"].violation
    assert (violation.seed, violation.run, violation.round, violation.arm) == (7, 1, 1, 2)
    assert shown_sides(violation) == (("E[Xhat[t,i] | t-1]", "0.5"), ("x[t,i]", "0"))


def test_a_false_link_is_caught_though_its_statement_holds(exp3, changed):
    wrong = "= t - 2 - sum(Yhat[s,i] for s in 1..t-1)"
    broken = changed(exp3, "= t - 1 - sum(Yhat[s,i] for s in 1..t-1)", wrong)
    for facts in (check_on_runs(broken), simulate(broken, n=50, runs=2, curves=False).facts):
        assert facts["score_from_losses"].verdict == "holds"
        found = [(each.name, each.kind) for each in facts.violations]
        assert found == [("score_from_losses", "link")] * 2


def test_a_with_about_givens_alone_is_judged_on_sampled_runs(about_exp3):
    facts = simulate(about_exp3(lemma("(2*eta with eta = 3) < X[n]")), runs=2).facts
    assert shown_sides(facts["claim"].violation)[0][1] == "6"


def test_probabilities_that_do_not_add_up_are_caught(block, changed):
    broken = changed(block("mixed"), "+ gamma/k\n", "+ gamma*k\n")
    facts = simulate(broken, n=50, k=2, eta=0.1, runs=2).facts
    assert shown_sides(facts["Mixed"].violation)[0] == ("sum(P[t,i] for i in 1..k)", "1.3")


def test_dividing_by_a_probability_of_zero_is_caught(block, changed):
    guarded = "(1 - X[t])/P[t,i] if A[t] = i else 0"
    broken = changed(block("experts"), guarded, "[A[t] = i] * (1 - X[t])/P[t,i]")
    assert shown_sides(check_on_runs(broken)["Exp4"].violation) == (("Yhat[t,i]", "undefined"),)


CLAIMS = {
    f"E[Yhat[t,i] | t-1] = 1 - x[t,i] {EACH}": "holds",
    f"E[Yhat[t,i] | t] = Yhat[t,i] {EACH}": "holds",
    f"E[Yhat[t,i] | t-1] = Yhat[t,i] {EACH}": "violated",
    "E[X[t]*X[t-1] | t-1] = X[t-1] * E[X[t] | t-1] for t in 2..n": "holds",
    "E[E[X[t] | t-1] | t-2] = E[X[t] | t-2] for t in 2..n": "holds",
    "E[X[t] | t-2] = E[X[t] | t-1] for t in 2..n": "violated",
    "E[sum(X[s] for s in 1..t) | t-1] = sum(X[s] for s in 1..t-1) + E[X[t] | t-1] for t in 1..n": (
        "holds"
    ),
    "E[max(X[s] for s in 1..t) | t-1] >= E[X[t] | t-1] for t in 1..n": "holds",
    "Pr(A[1] = i) = 1/k for i in 1..k": "holds",
    "Pr(A[2] = i) = 1/k for i in 1..k": "violated",
    "sum(X[s] for s in t+1..n) + sum(X[s] for s in 1..t) = sum(X[s] for s in 1..n) for t in 0..n": (
        "holds"
    ),
    "min(X[s] for s in t..n) <= X[t] <= max(X[s] for s in 1..t) for t in 1..n": "holds",
    "prod(P[s,A[s]] for s in 1..t) <= P[t,A[t]] for t in 1..n": "holds",
    "S[s,1] - s >= S[t,1] - t for t in 0..n, s in 0..t": "holds",
    "S[s,1] - s >= S[t,1] - t for t in 0..n, s in 0..n": "violated",
    "t > 1 -> X[t-1] <= 1 for t in 1..n": "holds",
    "X[t-1] <= 1 for t in 1..n": "violated",
    f"Yhat[t,i] = 0 or 1/Yhat[t,i] > 0 {EACH}": "holds",
    f"Yhat[t,i]/Yhat[t,i] = 1 {EACH}": "violated",
    f"P[t,i] < 1 {EACH}": "holds",
    "abs(X[t] - 1/2) <= max(X[t], 1 - X[t]) for t in 1..n": "holds",
    "P[t,1] is known after t-1 for t in 1..n": "holds",
    "X[t] is known after t-1 for t in 1..n": "violated",
    "z <= 0 -> exp(z) <= 1 + z + z^2/2 for real z": "holds",
    "exp(z) <= 1 + z + z^2/2 for real z": "violated",
    "t = 1 or sum(1 for s in 1..2^(t - 2)) = 2^(t - 2) for t in 1..3": "holds",
    "sum(1 for s in 1..2^(t - 2)) >= 0 for t in 1..3": "violated",
    "X[t] > 2 -> 1 = 0 for t in 1..n": "not applicable",
    "(fun s: integer => s) = (fun s: integer => s)": "not applicable",
    "F[t] >= 1 and G(t, 2) >= 2 and H[t] <= t for t in 0..n": "holds",
    "F[t] <= 1.5 for t in 0..n": "violated",
    "E[H[t] | t-1] = H[t-1] + E[X[t] | t-1] for t in 1..n": "holds",
    "E[F[t] | t-1] = 1 + F[t-1] * E[X[t] | t-1] / 2 for t in 1..n": "holds",
}
RECURSIONS = """
define F[t] = 1 if t <= 0 else 1 + F[t-1]*X[t]/2
define G(m: integer, z) = z if m <= 0 else G(m-1, z + 1)
define H[t] = 0 if t <= 0 else H[t-1] + X[t]
"""


@pytest.fixture(scope="module")
def claims(about_exp3):
    lemmas = (lemma(statement, name=f"claim{at}") for at, statement in enumerate(CLAIMS))
    document = about_exp3(RECURSIONS + "\n".join(lemmas))
    return check_on_runs(document), simulate(document, "uniform", eta=0.3, runs=3).facts


@pytest.mark.parametrize(("at", "statement"), list(enumerate(CLAIMS)))
def test_verdicts(claims, at, statement):
    quick, sampled = (facts[f"claim{at}"] for facts in claims)
    assert quick.verdict == CLAIMS[statement]
    needs_all_outcomes = any(part in statement for part in ("t-2", "Pr(", "known"))
    assert sampled.verdict == ("inconclusive" if needs_all_outcomes else CLAIMS[statement])
    assert sampled.reason or sampled.verdict in ("holds", "violated")


@pytest.mark.sampled(every=2)
@pytest.mark.parametrize(
    ("statement", "context", "verdict"),
    [
        ("log(1/delta) > 0", ["given real 0 < delta < 1"], "holds"),
        ("delta < 0.6", ["given real 0 < delta < 1"], "violated"),
        ("c < 0.002", ["given real 0.001 < c < 0.002"], "holds"),
        ("X[s] <= 1", ["given integer 1 <= s <= n"], "holds"),
        ("c/eta = 2", ["given real c", "assume c = 2*eta"], "holds"),
        ("eta*n = 1", ["assume eta = 1/n"], "holds"),
        ("eta*n = 2", ["assume eta = 1/n"], "violated"),
        ("p[1] >= p[2]", ["given real p[i] for i in 1..k"], "violated"),
        ("f(1) >= 0", ["given f: real -> real"], "not applicable"),
        ("1 = 0", ["assume n < 0"], "not applicable"),
        ("E[x[n,1]] = x[n,1]", ["assume x is fixed"], "holds"),
        ("E[x[n,1]] = x[n,1]", [], "violated"),
    ],
)
def test_givens_and_assumptions(about_exp3, statement, context, verdict):
    assert check_on_runs(about_exp3(lemma(statement, *context)))["claim"].verdict == verdict


def test_a_given_is_not_mistaken_for_a_later_quantity_of_the_same_name(about_exp3):
    before = lemma("X[1] = 5", "given real X[i]", "assume X[i] = 5 for i in 1..2")
    assert check_on_runs(about_exp3("", before=before))["claim"].verdict == "holds"


def test_a_file_without_directives_is_still_checked(about_exp3):
    facts = check_on_runs(about_exp3(lemma(f"Yhat[t,i] <= 1 {EACH}"), directives=""))
    assert facts["claim"].verdict == "violated"


def test_an_assumption_seen_only_on_sampled_runs_cannot_convict(about_exp3):
    """On the unlikely outcomes the assumption fails, so the lemma is vacuously true."""
    document = about_exp3(lemma("1 = 0", "assume sum([A[t] = 1] for t in 1..n) > 0"))
    assert simulate(document, runs=3).facts["claim"].verdict == "inconclusive"


def test_slack_is_the_least_and_the_mean_margin(about_exp3):
    document = about_exp3(lemma(f"x[t,i] <= 2 {EACH}"))
    slack = simulate(document, [(1, 0.5)] * 20, runs=2).facts["claim"].slack
    assert (slack.least, slack.mean) == (1, 1.25)


@pytest.mark.slow
def test_a_claim_too_costly_for_every_point_says_so(about_exp3):
    document = about_exp3(lemma(f"E[Yhat[t,i] | t-1] <= 1 {EACH}"))
    setting = {"n": 100, "k": 300, "runs": 1, "curves": False}
    fact = simulate(document, **setting).facts["claim"]
    assert (fact.verdict, fact.points < 30_000) == ("holds", True)
    assert "a sample of its points" in fact.reason
    fact = simulate(document, thorough=True, **setting).facts["claim"]
    assert (fact.verdict, fact.points, fact.reason) == ("holds", 30_000, None)


@pytest.mark.parametrize("power", ["2^floor(log2(t))", "2^(floor(log2(t)) + 5)/2^5"])
def test_a_whole_power_in_a_round_is_exact(power):
    lines = f"""
        given integer n >= 1
        algorithm Doubling for t in 1..n:
            restart[t] = [t = {power}]
        regret sum(restart[t] for t in 1..n)
    """
    assert simulate(proof_texts.block(lines), n=1024, facts=False).regret == 11


@pytest.mark.parametrize(
    ("start", "update", "statement"),
    [
        ("0.1*3 - 0.3", "S[t-1] + 0", "S[n] = 0"),
        ("0", "S[t-1] + (0.1*3 - 0.3)", "S[n] = 0"),
        ("0", "S[t-1] + ((1000 + x[t,1]/3) - 1000 - x[t,1]/3)", "S[n] = 0"),
        ("1", "S[t-1]*(0.1*3 - 0.3)", "S[n] = 0"),
        ("1", "S[t-1]*((1 + 1/10^20) - 1)", "S[n] > 0"),
        ("1", "S[t-1]*((10^6 + 1/3) - 10^6)", "S[n] = (1/3)^n"),
    ],
)
def test_cancellation_in_an_update_violates_nothing_true(start, update, statement):
    lines = f"""
        given integers n >= 1, k >= 2
        algorithm U for t in 1..n, i in 1..k:
            adversary x[t,i]
            S[0] = {start}
            S[t] = {update}
        lemma true: {statement} by ?
    """
    facts = simulate(proof_texts.block(lines), "uniform", n=5, k=2).facts
    assert facts["true"].verdict == "holds"


@pytest.mark.parametrize("exponent", ["0", "(n - n)"])
def test_a_power_0_of_what_has_no_value_has_none(exp3, exponent):
    run = record(exp3, n=2, k=2)
    assert run.holds(f"(1/(0.1*3 - 0.3))^{exponent} = 1") is False
    assert run.holds(f"(0.1*3 - 0.3)^{exponent} = 1")


def test_an_entry_out_of_range_is_undefined_even_if_another_index_is_unknown(exp3):
    run, index = record(exp3, n=2, k=2), "argmax(exp(exp(1000*j)) for j in 1..k)"
    assert (run.text(f"x[2,{index}]"), run.text(f"x[3,{index}]")) == ("unknown", "undefined")


def test_what_rests_on_a_condition_that_has_no_value_does_not_hold(exp3):
    run = record(exp3, [[0, 1], [1, 0]], seed=0)
    assert run.holds("[1/(eta/3*3 - eta) > 0] <= 1") is False
    assert run.holds("1/(eta/3*3 - eta) > 0 -> 1 = 1") is False
    assert run.holds("not (1/(eta/3*3 - eta) > 0 and 1 = 2)") is False
    assert run.holds("[eta/3*3 >= eta] <= 2")
