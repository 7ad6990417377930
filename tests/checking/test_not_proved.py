"""False things are not proved, and each fails at the line or obligation where it should."""

import pytest
from passes import checked_up_to
from proof_texts import block, edited, extended, line_of

from proofcheck.checking.results import Verdict
from proofcheck.prover.tiers import Tier
from proofcheck.syntax.errors import InputError


@pytest.fixture
def only_failure(session):
    def check(document, name, tier=Tier.FULL_REFUTATION):
        result = checked_up_to(tier, session, document, [name])[name]
        assert result.verdict in (Verdict.REFUTED, Verdict.UNDECIDED)
        (failure,) = result.failures
        return failure

    return check


def test_a_variance_bound_of_half_k(only_failure):
    document = edited("exp3", ("<= k for t", "<= k/2 for t"), ("<= k      ", "<= k/2    "))
    failure = only_failure(document, "round_variance")
    assert failure.statement == "sum(y[t,a]^2 for a in 1..k) <= k/2"
    assert failure.counterexample


def test_the_bound_without_its_factor_of_two(only_failure):
    document = edited("exp3", ("sqrt(2*n*k*log(k))", "sqrt(n*k*log(k))"))
    failure = only_failure(document, "adaptive_regret")
    assert failure.statement == "2*sqrt(n*k*log(k)/2) = sqrt(n*k*log(k))"
    assert failure.counterexample


def test_the_exponential_inequality_on_both_sides_of_zero(only_failure, session):
    text = "lemma wide: exp(z) <= 1 + z + z^2/2 for real z by derivative in z from 0, exp_tangent"
    assert session.check(block(text)).failures[0].counterexample.values == {"z": "1"}
    failure = only_failure(block(text), "wide", Tier.FULL_PROOF)
    assert "the sign of the derivative" in failure.message


def test_rewards_up_to_two(only_failure):
    document = edited("exp3", ("0 <= x[t,i] <= 1", "0 <= x[t,i] <= 2"))
    failure = only_failure(document, "estimate_nonnegative")
    assert failure.statement == "Yhat[t,i] >= 0" and failure.counterexample


def test_a_single_arm(only_failure):
    failure = only_failure(edited("exp3", ("k >= 2", "k >= 1")), "tuned_rate_positive")
    assert failure.statement == "log(k) > 0" and failure.counterexample.values["k"] == "1"


def test_no_importance_weight(only_failure):
    document = edited("exp3", ("(1 - X[t]) / P[t,i]", "(1 - X[t])"))
    failure = only_failure(document, "unbiased")
    assert failure.statement.startswith("E[Xhat[t,i] | t-1] = 1 - E[") and failure.counterexample


def test_an_adversary_cannot_move_after_the_draw(session):
    moved = ("    draw A[t] from P[t]\n", "    draw A[t] from P[t]\n    adversary x[t,i]\n")
    with pytest.raises(InputError, match="cannot see this round's action"):
        session.check(edited("exp3", ("    adversary x[t,i]\n", ""), moved))


def test_a_reward_computed_from_its_own_round_s_action(only_failure):
    peeking = ("    X[t]      =", "    x[t,i] = 1 - [A[t] = i]\n    X[t]      =")
    document = edited(
        "exp3", ("    adversary x[t,i]\n", ""), peeking, ("x is fixed", "n >= 1"),
        ("assume rewards: 0 <= x[t,i] <= 1", "assume rewards: 0 <= x[t,i] <= 2"),
    )  # fmt: skip
    failure = only_failure(document, "unbiased")
    assert "by draw" in line_of(document, failure) and failure.counterexample


def test_assuming_that_the_reward_sees_its_own_round_s_action(only_failure):
    text = """
        lemma peeking:
            assume x[t,i] = [A[t] != i] for t in 1..n, i in 1..k
            show X[t] = 0 for t in 1..n
            by definition
    """
    assert only_failure(extended("exp3", text), "peeking").kind == "contradictory"


def test_draw_on_an_integrand_that_depends_on_the_future(only_failure):
    text = """
        lemma early: E[X[t+1] | t-1] = sum(P[t,a]*X[t+1] for a in 1..k) for t in 1..n-1
            by draw
    """
    assert only_failure(extended("exp3", text), "early").counterexample
    failure = only_failure(extended("exp3", text), "early", Tier.FULL_PROOF)
    assert "depend on the future" in failure.message


@pytest.mark.parametrize(
    ("text", "line"),
    [("lemma a: 1 = 0 by a", 2), ("lemma a: 1 = 0 by b\nlemma b: 1 = 0 by a", 2)],
)
def test_a_circular_citation(session, text, line):
    with pytest.raises(InputError, match="circular") as caught:
        session.check(block(text))
    assert (caught.value.position.line, caught.value.position.column) == (line, 19)


@pytest.mark.parametrize(
    "body", ["f[m] + 1", "0 if m <= 0 else f[m+1] + 1", "0 if m = 0 else f[m-1]"]
)
def test_a_definition_that_does_not_terminate(session, body):
    with pytest.raises(InputError, match="never end") as caught:
        session.check(block(f"define f[m] = {body}\nlemma a: f[1] = f[1]"))
    assert caught.value.position.line == 2


def test_a_mean_value_step_across_a_pole(only_failure):
    document = block("lemma pole: x >= 1 -> 1/x <= -1 for real x by derivative in x from -1")
    assert only_failure(document, "pole").counterexample


@pytest.mark.slow
def test_a_pole_is_named_when_the_statement_is_true(only_failure):
    statement = "x >= 1 -> exp(1/x) + log(x^2) + x >= exp(-1) - 1 for real x"
    document = block(f"lemma pole: {statement} by derivative in x from -1")
    assert "needs `x != 0` all the way from `-1`" in only_failure(document, "pole").message


def test_zero_over_zero(only_failure):
    failure = only_failure(block("lemma zero: 0/0 = 0"), "zero")
    assert (failure.kind, failure.statement) == ("undefined", "0/0")


def test_a_statement_about_the_round_after_the_last(only_failure):
    failure = only_failure(extended("exp3", "lemma late: E[[A[n+1] = 1]] <= 1"), "late")
    assert (failure.kind, failure.statement) == ("undefined", "A[n+1]")


@pytest.mark.slow
def test_the_fixed_rewards_bound_read_outcome_by_outcome(session):
    text = """
        theorem pointwise:
            given reals r[t,i]
            assume eta = sqrt(2*log(k)/(n*k))
            let best = max(sum(r[t,i] for t in 1..n) for i in 1..k)
            show (x[t,i] = r[t,i] for t in 1..n, i in 1..k)
                -> best - E[sum(X[t] for t in 1..n)] <= sqrt(2*n*k*log(k))
            best - E[sum(X[t] for t in 1..n)]
                 = max(E[sum(x[t,i] - X[t] for t in 1..n)] for i in 1..k)   by linearity
                <= sqrt(2*n*k*log(k))                                       by adaptive_regret
    """
    document = extended("exp3", text)
    (failure,) = checked_up_to(Tier.FULL_PROOF, session, document, ["pointwise"]).failures
    assert failure.statement.startswith("best - E[sum(X[t] for t in 1..n)] = max(")


TIGHTENED = [
    ("hedge", "one_round", "eta^2/8", "eta^2/9", "by hoeffding"),
    ("exp3-mixed", "one_round", "(exp(1) - 2)", "(exp(1) - 2.25)", "exp_up_to_one"),
    ("exp4", "round_variance", "<= k  ", "<= k - 1  ", "by algebra"),
    ("exp3-ix", "regret_bound", "sqrt(8*n*k", "sqrt(7*n*k", "by tuning"),
]


@pytest.mark.slow
@pytest.mark.parametrize(("proof", "name", "old", "new", "reason"), TIGHTENED)
def test_a_tightened_constant(session, proof, name, old, new, reason):
    document = edited(proof, (old, new))
    result = checked_up_to(Tier.FULL_REFUTATION, session, document, [name])[name]
    assert result.verdict in (Verdict.REFUTED, Verdict.UNDECIDED)
    (link,) = [line for line in result.lines if line.failure and line.kind == "link"]
    assert reason.removeprefix("by ") in [each.name for each in link.reasons]


@pytest.mark.parametrize(
    "hypotheses",
    [
        ["x > 1", "x < 0"],
        ["x^2 < 0"],
        ["exp(x) <= 0"],
        ["k >= 1", "p[i] < 0 for i in 1..k", "sum(p[i] for i in 1..k) = 1"],
    ],
)
def test_contradictory_hypotheses_are_reported(only_failure, hypotheses):
    assumed = "".join(f"    assume {each}\n" for each in hypotheses)
    text = f"lemma empty:\n    given integer k\n    given reals x, p[i]\n{assumed}    show x <= x"
    assert only_failure(block(text), "empty").kind == "contradictory"
