"""Families that are `given`, and not played by an `adversary` line, on runs."""

import pytest
from proof_texts import block, edited

from proofcheck.cli.main import main
from proofcheck.runs.judging.quick_check import check_on_runs
from proofcheck.runs.run import record
from proofcheck.runs.simulation import simulate
from proofcheck.syntax.errors import InputError

REWARDS = "given reals x[t,i] for t in 1..n, i in 1..k"
UNIFORM = """\
algorithm Uniform for t in 1..n, i in 1..k:
    P[t,i] = 1/k
    draw A[t] from P[t]
    X[t] = {}"""
TABLE = [(1, 0), (0.5, 0.25), (0, 1)]


def uniform(givens, paid, *rest):
    sizes = "given integers n >= 1, k >= 2"
    return block("\n".join([sizes, givens, UNIFORM.format(paid), *rest, "default n = 6, k = 3"]))


def verdicts(document):
    return {name: fact.verdict for name, fact in check_on_runs(document).items()}


@pytest.mark.parametrize("given", [REWARDS, "given reals x[t,i]"])
def test_given_rewards_are_checked_on_runs(given):
    true = "lemma true: E[X[t] | t-1] = sum(x[t,i] for i in 1..k)/k for t in 1..n by ?"
    false = "lemma false: E[X[t] | t-1] = x[t,1] for t in 1..n by ?"
    found = verdicts(uniform(given, "x[t,A[t]]", true, false))
    assert found == {"Uniform": "holds", "true": "holds", "false": "violated"}


@pytest.mark.sampled(every=3)
@pytest.mark.parametrize("adversary", ["bernoulli", "uniform", "switching"])
def test_exp3_plays_the_same_on_given_rewards_as_on_an_adversary(adversary):
    own = "given real eta > 0"
    lines = (
        "    S[0,i] = 0",
        "    P[t,i] = exp(eta*S[t-1,i])/sum(exp(eta*S[t-1,j]) for j in 1..k)",
    )
    rest = ("    draw A[t] from P[t]", "    X[t] = x[t,A[t]]")
    update = "    S[t,i] = S[t-1,i] + 1 - [A[t] = i]*(1 - X[t])/P[t,i]"
    regret = "regret max(E[sum(x[t,i] - X[t] for t in 1..n)] for i in 1..k)"
    head = ("given integers n >= 1, k >= 2", own, REWARDS, "algorithm G for t in 1..n, i in 1..k:")
    given = block("\n".join([*head, *lines, *rest, update, regret]))
    first, second = (
        simulate(each, adversary, n=40, k=3, eta=0.2, runs=20, facts=False)
        for each in (given, "exp3")
    )
    assert first.regret == pytest.approx(second.regret)


@pytest.mark.parametrize(("line", "paid"), [("rewards x", 0.25), ("losses x", 0.75)])
def test_a_table_fills_the_given_that_is_named(line, paid):
    document = uniform(f"{REWARDS.replace('x', 'y')}\n{REWARDS}", "x[t,A[t]]", line)
    run = record(document, TABLE)
    assert run.value("x[2,2]") == paid != run.value("y[2,2]")
    assert "x[1],x[2]" in run.to_csv()


def test_given_rewards_say_how_many_arms_there_are_where_nothing_is_drawn():
    document = block(f"""
        given integers n >= 1, k >= 2
        {REWARDS}
        algorithm Leader for t in 1..n, i in 1..k:
            S[0,i] = 0
            B[t] = argmax(S[t-1,j] for j in 1..k)
            S[t,i] = S[t-1,i] + x[t,i]
        regret max(S[n,i] for i in 1..k) - sum(x[t,B[t]] for t in 1..n)
    """)
    result = simulate(document, [(0, 1), (1, 0), (0, 1)])
    assert (result.k, result.regret) == (2, 2)


def test_an_adaptive_adversary_never_fills_a_given():
    fixed = "lemma fixed: E[x[n,1]] = x[n,1] by ?"
    document = uniform(REWARDS, "x[t,A[t]]", fixed)
    assert verdicts(document)["fixed"] == "holds"
    with pytest.raises(InputError, match="`x` is given, and so is fixed"):
        simulate(document, "punish-favourite")


def test_a_given_stays_fixed_beside_an_adaptive_adversary():
    before = (
        "given real eta > 0",
        "given real eta > 0\ngiven reals g[t,i] for t in 1..n, i in 1..k",
    )
    after = ("rewards x", "lemma fixed: E[g[n,1]] = g[n,1] by ?\nrewards x")
    facts = simulate(edited("exp3", before, after), "copy-first", n=3, k=2, runs=3).facts
    assert facts["fixed"].verdict == "holds"


@pytest.mark.sampled(every=3)
@pytest.mark.parametrize(
    ("givens", "paid", "true"),
    [
        ("given reals g[t] for t in 1..n", "g[t]", "X[n] = g[n]"),
        ("given reals g[t]", "g[t+1]", "X[n] = g[n+1]"),
        ("given reals g[t] in [0.2,0.3] for t in 1..n", "g[t]", "X[n] <= 0.3"),
        ("given reals g[t] >= 1 for t in 0..n", "g[t-1]", "X[1] >= 1"),
        ("given integers a[t] in 1..k for t in 1..n", "P[t,a[t]]", "X[1] = 1/k"),
        ("given reals g[t,s] for t in 1..n, s in 1..t", "g[t,t]", "X[1] = g[1,1]"),
        ("given reals g[t] for t in 1..n\nassume g[s] = 3/s for s in 1..n", "g[t]", "n*X[n] = 3"),
        (
            "given reals g[t] for t in 1..n\nassume g[t] < g[t-1] for t in 2..n",
            "g[t]",
            "X[n] <= X[1]",
        ),
        (
            "given reals q[i] > 0 for i in 1..k\nassume sum(q[i] for i in 1..k) = 1",
            "q[A[t]]",
            "E[X[1]] = 1/k",
        ),
        (
            f"{REWARDS}\nassume sum(x[t,i] for i in 1..k) = 1 for t in 1..n",
            "x[t,A[t]]",
            "E[X[1]] = 1/k",
        ),
        (
            f"{REWARDS}\nassume 0 < x[t,i] < 0.1 for t in 1..n, i in 1..k",
            "x[t,A[t]]",
            "X[1] < 0.1",
        ),
        (
            "given reals gap[i] >= 0, mu[i] for i in 1..k\n"
            "assume gap[i] = mu[1] - mu[i] for i in 1..k",
            "mu[A[t]]",
            "X[1] <= mu[1]",
        ),
        ("given reals g[t] for t in 1..n\nassume g[t] = 1/(t-1) for t in 2..n", "g[t]", "X[2] = 1"),
        ("given real b\ngiven reals g[t] <= b for t in 1..n", "g[t]", "X[1] <= b"),
        ("given integer m >= 2\ngiven reals g[j] for j in 1..m", "1", "X[1]*g[m] = g[m]"),
    ],
)
def test_values_meet_the_hypotheses(givens, paid, true):
    lemmas = (f"lemma true: {true} by ?", "lemma false: X[1] = 7 by ?")
    found = verdicts(uniform(givens, paid, *lemmas))
    assert found == {"Uniform": "holds", "true": "holds", "false": "violated"}


def test_a_family_has_no_value_outside_its_range():
    given = "given reals g[t,s] for t in 1..n, s in 1..t"
    fact = check_on_runs(uniform(given, "1", "lemma a: n >= 2 -> g[1,2] <= 1 by ?"))["a"]
    assert fact.violation.undefined


def test_a_result_may_have_a_family_of_its_own():
    own = ("given integer m >= 2", "given reals q[j] > 0 for j in 1..m")
    lines = (*own, "assume sum(q[j] for j in 1..m) = 1", "show {}", "by ?")
    lemma = "lemma {}:\n" + "\n".join(f"    {each}" for each in lines)
    lemmas = (lemma.format("true", "q[m] < 1"), lemma.format("false", "q[1] = q[m]"))
    found = verdicts(uniform("", "1", *lemmas))
    assert (found["true"], found["false"]) == ("holds", "violated")


def test_the_regret_and_the_bound_may_use_a_given_family():
    lines = ("regret sum(mu[1] - X[t] for t in 1..n)", "bound n*mu[1]")
    document = uniform("given reals mu[i] for i in 1..k", "mu[A[t]]", *lines)
    result, run = simulate(document, exact=True), record(document)
    assert result.regret == pytest.approx(run.value("n*(mu[1] - sum(mu[i] for i in 1..k)/k)"))
    assert result.bound == pytest.approx(6 * run.value("mu[1]"))


def test_a_mean_of_given_rewards_is_bounded_by_sampling():
    lemma = "lemma a: E[sum(X[t] for t in 1..n)] <= n/10 by ?"
    facts = simulate(uniform(REWARDS, "x[t,A[t]]", lemma), n=50).facts
    assert facts["a"].verdict == "violated"


def test_given_rewards_that_would_not_fit_in_memory_are_refused():
    with pytest.raises(InputError, match="at most 6,000,000 entries"):
        simulate(uniform(REWARDS, "x[t,A[t]]"), n=10_000_000)


@pytest.mark.parametrize("paid", ["g[t]", "1"])
def test_check_says_why_no_run_applies(paid, tmp_path, capsys):
    lemma = "lemma a: g[1] > 2\n    g[1] > 5 by algebra\n    > 2 by algebra"
    document = uniform("given reals g[t] > 5 for t in 1..n", paid, lemma)
    (file := tmp_path / "large.md").write_text(document.source, encoding="utf-8")
    assert main(["check", "--verbose", str(file)]) == 0
    lines = [each for each in capsys.readouterr().out.splitlines() if "not applicable" in each]
    assert lines
    assert all("no values were found for `g` that meet `g[t] > 5" in e for e in lines)
