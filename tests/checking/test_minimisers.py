"""`exists`, and a minimum over a set, which has a value only where it is shown to be attained."""

import pytest
from proof_texts import block

import proofcheck
from proofcheck.checking.results import Verdict
from proofcheck.program.loading import load
from proofcheck.program.looks import looks_of
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.latex import Latex, plain
from proofcheck.syntax.parser import parse_expression
from proofcheck.syntax.printer import show

GIVENS = """given integer d >= 1
given vectors u, v in R^d
given real r >= 0
"""
# Each true statement, with its reason and a part of its LaTeX.
TRUE = {
    "exists(x^2 = 4 for real x > 0)": ("witness(x = 2)", r"\exists"),
    "exists(x + 2*y = 5 for real x, real y)": ("witness(y = 2, x = 1)", r"\exists"),
    "not exists(x > x for real x)": ("algebra", r"\exists"),
    "exists(v[i] >= v[1] for i in 1..d)": ("algebra", r"\exists\, 1 \le i \le d"),
    "exists(x > r for real x) -> exists(y > r - 1 for real y)": ("algebra", r"(\exists"),
    "max(x*(1 - x) for real x in [0, 1]) = 1/4": ("witness(x = 1/2)", r"\max_{"),
    "project(v, ball(r)) in ball(r)": ("algebra", r"\operatorname{project}"),
    "argmin(⟨p, v⟩ for p in simplex(d))[1] >= 0": ("algebra", r"\right)_{1}"),
    "min(⟨p, v⟩ for p in ball(r)) <= 0": ("witness(p = 0)", r"\min_{p \in"),
    "exists(argmax(exp(x)/(1 + x^2) - log(2 + x) for real x in [0, r]))": ("algebra", "exists"),
}
NOT_ATTAINED = [
    "min(x for x in (0, 1))",
    "argmax(x^2 - 2*x^2 + 2*x for x in [0, 1))",
    "argmin(x^2 for x in [1, 0])",
    "project(v, ball(-1))[1]",
    "project(v, box(1, 0))[1]",
]
NOT_SHOWN = [
    "min(exp(x) for real x)",
    "min(1/x for real x > 0)",
    "min(0 for real x if x < x)",
    "min(log(x) for x in [0, 1])",
    "max(x - floor(x) for x in [0, 1])",
    "min(1 if x = 0 else x for x in [0, 1])",
    "min(⟨p, v⟩ for p in R^d)",
    "project(v, ball(r - 1))[1]",
]


def only_result(session, text):
    return session.check(block(GIVENS + text))["it"]


@pytest.mark.parametrize("statement", TRUE)
def test_a_true_statement_is_proved_and_shown_as_written(session, statement):
    reason, latex = TRUE[statement]
    checked = session.check(block(f"{GIVENS}lemma it: {statement} by {reason}"))
    (result,) = checked.results
    assert result.verdict is Verdict.PROVED
    assert show(result.conclusion) == statement
    assert parse_expression(show(result.conclusion)) == result.conclusion
    assert latex in plain(Latex(looks_of(checked.program).latex).show(result.conclusion))


@pytest.mark.parametrize(
    "statement",
    [
        "‖project(v, ball(r))‖ = r",
        "project(v, simplex(d)) = v",
        "min(⟨p, v⟩ for p in ball(r)) >= -‖v‖",
        "argmin(⟨p, v⟩ - 2*sum(sqrt(p[i]) for i in 1..d) for p in simplex(d))[1] >= 1/d",
        "exists(v[i] > v[1] for i in 1..d)",
    ],
)
def test_a_false_statement_is_refuted_by_the_entries_of_a_vector(session, statement):
    result = only_result(session, f"lemma it: {statement}")
    assert result.verdict is Verdict.REFUTED
    assert "v[1]" in result.failures[0].counterexample.values


@pytest.mark.sampled(every=2)
@pytest.mark.parametrize("term", NOT_ATTAINED)
def test_a_minimum_that_is_not_attained_has_no_value(session, term):
    result = only_result(session, f"lemma it: {term} = {term}")
    assert result.verdict is Verdict.REFUTED
    assert "is defined only if `exists(" in result.failures[0].message


@pytest.mark.slow
@pytest.mark.parametrize("term", NOT_SHOWN)
def test_not_even_an_identity_is_proved_of_one_that_may_not_be(session, term):
    assert only_result(session, f"lemma it: {term} = {term}").verdict is not Verdict.PROVED


@pytest.mark.slow
@pytest.mark.parametrize("value", [0, 1])
def test_nothing_is_claimed_of_which_best_point_is_meant(session, value):
    result = only_result(session, f"lemma it: argmin(0*x for x in [0, 1]) = {value}")
    assert result.verdict is Verdict.UNDECIDED


@pytest.mark.sampled(every=2)
@pytest.mark.parametrize(
    "statement",
    [
        "exists(p[0] = 7 for p in simplex(2)) by witness(p[i] = 7 if i = 0 else 1/2)",
        "exp(p[0]) >= 1 + p[0] for p in simplex(d) by exp_tangent(x = p[0])",
        "project(v, ball(1))[d+1] = project(v, ball(1))[d+1]",
    ],
)
def test_an_entry_outside_a_bound_vector_s_range_has_no_value(session, statement):
    result = only_result(session, f"lemma it: {statement}")
    assert result.verdict is not Verdict.PROVED
    assert "is defined only if `1 <= " in result.failures[0].message


@pytest.mark.slow
def test_a_coefficient_need_have_no_value_if_there_are_no_entries(session):
    text = "given integer m >= 0\nlemma it: min(sum(p[i]^2/m for i in 1..m) for p in R^m) = 0"
    assert only_result(session, text).verdict is not Verdict.REFUTED


def test_a_let_may_be_the_projection_of_its_argument(session):
    text = "lemma it:\n    let near(q: vector) = project(q, ball(r))\n    show near(v) in ball(r)"
    assert only_result(session, text).verdict is Verdict.PROVED


def test_a_run_takes_the_lowest_of_several_best_arms():
    text = """given integers n >= 1, k >= 2
algorithm U for t in 1..n, i in 1..k:
    adversary y[t,i]
    P[t] = argmin(⟨p, y[t]⟩ for p in simplex(k))
    draw A[t] from P[t]
losses y"""
    assert proofcheck.record(block(text), [[0, 1, 1]]).value("A[1]") == 2


def test_existence_may_be_a_visible_hypothesis(session):
    result = only_result(
        session,
        """given K: vector -> truth
given F: vector -> real
assume exists(argmin(F(p) for p in R^d if p in K))
lemma it: u in K -> F(argmin(F(p) for p in R^d if p in K)) <= F(u)""",
    )
    assert result.verdict is Verdict.PROVED
    assert "exists(argmin(F(p) for p in R^d if p in K))" in map(show, result.hypotheses)
    assert "choice" in result.axioms and "completeness" not in result.axioms


@pytest.mark.slow
def test_assuming_a_minimiser_that_cannot_exist_is_no_plain_proof(session):
    text = "assume exists(argmin(x for x in (0, 1)))\nlemma it: min(x for x in (0, 1)) > 0"
    result = only_result(session, text)
    assert result.status != "proved"


def test_a_witness_is_named_by_a_fact_about_whatever_has_its_property(session):
    text = """given f: real -> real
assume some: exists(f(x) > r for real x)
lemma it: exists(f(y + 1) > 0 for real y)
    have any: f(x) > r -> exists(f(y + 1) > 0 for real y) for real x   by witness(y = x - 1)
    by any, some"""
    assert only_result(session, text).verdict is Verdict.PROVED


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("project(v, ball(1)) >= 0", "compared only by `=`"),
        ("exp(project(v, ball(1))) > 0", "is a vector"),
        ("project(r, ball(1)) = v", "`r` is not a vector"),
        ("project(v) = v", r"written as `project\(v, ball"),
        ("project(v, simplex(d + 1)) = v", "the lengths do not match"),
        ("argmin(⟨p, p⟩ for p in ball(1)) = v", "the length of `p` is not known"),
        ("min(x*y for x in [0,1], y in [0,1]) = 0", "one number or one vector"),
        ("min(x for x in [0,1])[1] = 0", "has no entries"),
        ("exists(r)", "`exists` is written as"),
        ("sum(x for x in [0,1]) = 0", "needs a range"),
        ("v[i] > 0 for i in d", "after `in`"),
        ("exists(x > 0 for real x) by witness(y = 1)", "no variable `y`"),
        ("exists(r > 100 for r in [0, r])", "stands in its own range"),
        ("‖p‖^2*v = p[1]^2*v for p in ball(1)", "the length of `p` is not known"),
        ("(⟨p, v⟩ = 0 for p in R^d) -> ‖p‖ = 0 for p in ball(1)", "the length of `p` is not known"),
        ("r > 0 by witness", "gives a value"),
    ],
)
def test_what_has_no_meaning_is_refused(statement, message):
    with pytest.raises(InputError, match=message):
        load(block(f"{GIVENS}lemma it: {statement}"))


def test_a_minimiser_with_no_formula_is_not_run_and_the_message_says_so():
    text = """given integers n >= 1, k >= 2
algorithm U for t in 1..n, i in 1..k:
    adversary y[t,i]
    P[t] = argmin(sum(p[j]^4 + p[j]*y[t,j] for j in 1..k) for p in simplex(k))
    draw A[t] from P[t]"""
    with pytest.raises(InputError, match="there is no formula for `argmin"):
        proofcheck.simulate(block(text), n=5, k=2)
