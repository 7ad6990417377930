"""Coins, tables, several draws, policies and `with`: what is proved, refuted and refused."""

import pytest
from proof_texts import block

from proofcheck.checking.results import Verdict
from proofcheck.program.claims import statement_claim
from proofcheck.program.loading import load
from proofcheck.program.translation.showing import shown_conclusion
from proofcheck.refute.answers import evaluate_at
from proofcheck.refute.search import find_counterexample
from proofcheck.syntax.documents import parse_document
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.printer import show
from proofcheck.teaching.exercises import read_exercise
from proofcheck.teaching.grading.standard import standard_of
from proofcheck.teaching.grading.submissions import mark_text
from proofcheck.teaching.setting.choosing import set_exercise
from proofcheck.teaching.setting.composing import Request

COIN = "draw X[t] from Bernoulli(c)"
BANDIT = "policy P[t,i]; draw A[t] from P[t]; draw X[t] from Bernoulli(mu[A[t]])"


def game(lines, *below):
    """A file whose algorithm has those lines, which are parted by semicolons."""
    givens = ["integers n >= 2, k >= 2", "real c in [0,1]", "reals mu[i] in [0,1] for i in 1..k"]
    algorithm = ["algorithm Z for t in 1..n, i in 1..k:", *lines.split("; ")]
    return block("\n".join([*(f"given {e}" for e in givens), "\n    ".join(algorithm), *below]))


def claim_of(lines, statement):
    return statement_claim(load(game(lines, f"lemma it: {statement}")).by_name["it"])


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (f"draw Y[t] from Bernoulli(X[t]); {COIN}", "`X` has no value yet"),
        (f"Y[t] = X[t]; {COIN}", "`X` has no value yet"),
        (f"{COIN}; draw Y[t] from Bernoulli(X[t+1])", "only at round t"),
        (f"{COIN}; draw Y[t] from Y[t] with chance 1 for r in 1..1", "`Y` has no value yet"),
        (f"{COIN}; policy P[t,i]", "a policy cannot see this round's action"),
        ("policy P[t]", "a policy has a round and one index"),
        ("draw X[t] from r with chance 1/3 for r in 0..2", "counts from 1"),
        ("draw X[t] from r with chance 1/t for r in 1..t", "a size must be a plain expression"),
        ("S[0] = 1; draw X[t] from Bernoulli(mu[S[t-1]]); S[t] = S[t-1] + 1/2", "a real number"),
        ("draw X[t] from Bernoulli((c with c = 1))", "cannot use `with`"),
    ],
)
def test_an_algorithm_that_is_refused(lines, message):
    with pytest.raises(InputError, match=message):
        load(game(lines))


@pytest.mark.parametrize(
    ("below", "message"),
    [
        ("define d = E[X[1] with n = 3]", "`n` is a size"),
        ("define d = E[X[1] with X = 3]", "`X` is not one"),
        ("define d = (X[1] with c = 1)", "is random"),
        ("define d = E[X[1] with c = X[1]]", "is random"),
        ("define d = (c with c = 0, c = 1)", "given two values"),
        ("define d = (mu[1] with mu = 1/2)", r"write `with mu\[i\] = ...`"),
        ("define d = E[X[1] with c = 1]\nassume c < 1", "must come before any `with c`"),
    ],
)
def test_a_with_that_is_refused(below, message):
    with pytest.raises(InputError, match=message):
        load(game(COIN, below))


@pytest.mark.parametrize("value", ["c*r", "M[t]*r"])
def test_what_a_policy_is_paid_cannot_change_behind_its_back(value):
    """It sees the row, so it would act alike in both games, as no real policy need."""
    lines = f"draw A[t] from P[t]; M[t] = c; draw X[t] from {value} with chance 1/2 for r in 1..2"
    with pytest.raises(InputError, match="values of `X` depend"):
        load(game(f"policy P[t,i]; {lines}", "define d = E[A[2] with c = 0]"))
    load(game(f"P[t,i] = 1/k; {lines}", "define d = E[A[2] with c = 0]"))


def test_what_is_proved_of_any_policy(session):
    lemmas = [
        "lemma drawn: P[t,A[t]] > 0 for t in 1..n",
        "lemma coin: E[X[t] | t-1] = sum(P[t,a]*mu[a] for a in 1..k) for t in 1..n by draw",
        "lemma at_once: (c + 2*mu[1] with c = mu[1], mu[i] = c) = mu[1] + 2*c",
    ]
    checked = session.check(game(f"{BANDIT}; Y[t] = X[t]/P[t,A[t]]", *lemmas))
    assert checked.failures == () and checked.verdict is Verdict.PROVED


def test_a_policy_sees_the_rewards_and_not_the_means(session):
    first = claim_of(BANDIT, "E[A[1] with mu[i] = 0] = E[A[1] with mu[i] = 1]")
    assert find_counterexample(first, session.solver, effort=0.1) is None
    second = claim_of(BANDIT, "E[A[2] with mu[i] = 0] = E[A[2] with mu[i] = 1]")
    example = find_counterexample(second, session.solver)
    assert any("after A = " in name and " and X = " in name for name in example.values)
    assert evaluate_at(second, example.values).truth == "false"


@pytest.mark.parametrize(
    "statement",
    [
        "E[X[1] with mu[i] = c for i in 1..k] <= 1",
        "E[X[1] with mu[i] = mu[k+1-i] for i in 1..k] <= E[X[1]]",
        "max(E[X[a] with mu[i] = [i = a] for i in 1..k] for a in 1..2) >= 0",
    ],
)
def test_a_with_is_printed_back_as_it_was_written(statement):
    entry = load(game(BANDIT, f"lemma it: {statement}")).by_name["it"]
    assert show(shown_conclusion(entry)) == statement


def test_a_new_value_must_meet_the_hypotheses(session):
    result = session.check(game(COIN, "lemma it: (c with c = 2) = 2"), ["it"])["it"]
    assert result.verdict is Verdict.REFUTED


@pytest.mark.parametrize(
    "lines",
    [
        "draw X[t] from r with chance 1 for r in 1..2; "
        "draw Y[t] from r with chance 1/4 for r in 1..2",
        f"{COIN}; M[t,i] = 1/2; draw Y[t] from Bernoulli(M[t,k+1])",
    ],
)
def test_each_draw_needs_a_distribution_though_their_product_is_one(session, lines):
    checked = session.check(game(lines), ["Z_distribution"])
    assert checked["Z_distribution"].verdict is not Verdict.PROVED


def test_a_bad_draw_is_named_as_the_author_names_it(session):
    program = load(game(f"{COIN}; draw Y[t] from Bernoulli(X[t] + c)"))
    example = find_counterexample(
        statement_claim(program.by_name["Z_distribution"]), session.solver
    )
    assert example.undefined.startswith("Y[1] is undefined: its draw needs `0 <= X[t] + c <= 1`")


@pytest.mark.parametrize(
    ("lines", "statement", "shown"),
    [
        (BANDIT, "X[1] <= X[2]", {"X[1]": "1", "X[2]": "0"}),
        ("draw X[t] from -r/3 with chance 1/2 for r in 1..2", "X[1] > -1/2", {"X[1]": "-2/3"}),
        ("draw X[t] from sqrt(r) with chance 1/2 for r in 1..2", "X[1] = 1", {"X[1]": "row(2)"}),
        (
            "draw X[t] from [r > 1] with chance [r = 3] for r in 1..3",
            "X[1] = 0",
            {"X[1]": "row(3)"},
        ),
    ],
)
def test_the_draws_of_a_counterexample_are_read_back(session, lines, statement, shown):
    claim = claim_of(lines, statement)
    values = find_counterexample(claim, session.solver).values
    assert shown.items() <= values.items()
    assert evaluate_at(claim, values).truth == "false"


def test_an_answer_may_give_some_of_the_draws():
    claim = claim_of("P[t,i] = 1/k; draw A[t] from P[t]; draw X[t] from Bernoulli(c)", "X[1] = 1")
    values = {"n": "2", "k": "2", "c": "1/2", "mu[1]": "0", "mu[2]": "0"}
    draws = [{"A[1]": "2"}, {"X[1]": "0"}, {"X[1]": "1"}, {"X[1]": "1/2"}, {"A[1]": "3"}]
    truths = [evaluate_at(claim, values | each).truth for each in draws]
    assert truths == ["false", "false", "true", "excluded", "excluded"]
    with pytest.raises(InputError, match="a draw gives a number"):
        evaluate_at(claim, values | {"X[1]": "1/0"})


def test_a_policy_s_counterexample_earns_the_mark(session):
    source = game(BANDIT, "lemma it: E[A[2] with mu[i] = 0] = E[A[2] with mu[i] = 1]")
    sheet = set_exercise(session, source, Request(refute=["it"]))
    standard = standard_of(read_exercise(parse_document(sheet.blank, "hw.md")))
    (mark,) = mark_text(session, standard, sheet.solved).marks
    assert " and X = " in sheet.solved and mark.status.value == "complete"


def test_the_square_of_an_integer_s_size_is_no_fault(session):
    lemma = "lemma it: sum(1 for i in 1..abs(m)^2) >= 0"
    assert session.check(block(f"given integer m\n{lemma}")).verdict is Verdict.PROVED
