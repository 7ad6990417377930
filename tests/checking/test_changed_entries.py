"""`with mu[a] = 1` changes what a reader takes it to change, and a statement is shown whole."""

from pathlib import Path

import pytest
from proof_texts import block

from proofcheck import InputError, Verdict, read_document
from proofcheck.program.loading import load
from proofcheck.program.queries import claim_document
from proofcheck.runs.judging.quick_check import check_on_runs
from proofcheck.syntax.printer import show

FILES = Path(__file__).parent.parent / "data" / "verdicts"
SETTING = """
given integers n >= 1, k >= 2, 1 <= g <= k
given real p
given reals mu[i] in [0,1] for i in 1..k
given reals nu[i] in [0,1] for i in 1..k
given reals x[t,i] for t in 1..n, i in 1..k
algorithm Any for t in 1..n, i in 1..k:
    policy P[t,i]
    draw A[t] from P[t]
    draw X[t] from Bernoulli(mu[A[t]])
define S = sum(mu[i] for i in 1..k)
"""


def lemma(statement, setting=SETTING):
    return block(f"{setting}lemma it: {statement} by definition, draw")


def test_an_index_in_sight_changes_one_entry(session):
    checked = session.check(read_document(FILES / "with-entry.md"))
    assert checked["one_good_arm"].status == "refuted"
    assert checked["others_stay"].status == "proved"
    assert session.check(read_document(FILES / "with-entry-sum.md"))["l"].status == "refuted"


TRUE = [
    "(S with mu[a] = 0) = S - mu[a] for a in 1..k",
    "(S with mu[g] = 0) = S - mu[g]",
    "(S with mu[k] = 0) = S - mu[k]",
    "(S with mu_1 = 0) = S - mu[1]",
    "(S with mu[i] = 0) = 0",
    "(S with mu[g] = 0 for g in 1..k) = 0",
    "(mu[1] + mu[2] with mu[i] = 0 for i in 2..k) = mu[1]",
    "(mu[1] - mu[2] with mu[1] = mu[2], mu[2] = mu[1]) = mu[2] - mu[1]",
    "(mu[1] + mu[2] with mu[i] = 1/2, mu[1] = 1) = 3/2",
    "(x[1,1] + x[1,2] with x[t,1] = t) = 1 + x[1,2]",
    "(x[1,1] + x[1,2] with x[t,t] = 5 for t in 1..1) = 5 + x[1,2]",
    "(S with mu = nu) = sum(nu[i] for i in 1..k)",
    "sum((mu[1] with mu[a] = 0) for a in 1..k) = (k - 1)*mu[1]",
    "E[X[1] with mu[a] = 1] >= Pr(A[1] = a with mu[a] = 1) for a in 1..k",
]
FALSE = [
    "(S with mu[g] = 0) = 0",
    "(mu[2] with mu[1] = 0) = 0",
    "(mu[2] with mu = (fun i in 1..1 => 0)) = 0",
    "(x[1,2] with x[t,1] = 0) = 0",
    "(1 with mu[k+1] = 0) = 1",
    "(1 with mu[i] = 0 for i in 0..k) = 1",
    "(1 with mu[1] = 2) = 1",
    "(1 with mu[1] = 1/(g - g)) = 1",
]


@pytest.fixture(scope="module")
def verdicts(session):
    """Of the checker and of the runs, on one file in which no lemma cites another."""
    names = {text: f"it{number}" for number, text in enumerate(TRUE + FALSE)}
    lemmas = (f"lemma {name}: {text} by definition, draw" for text, name in names.items())
    document = block(SETTING + "\n".join(lemmas))
    checked, facts = session.check(document), check_on_runs(document)
    return {text: (checked[name].status, facts[name].verdict) for text, name in names.items()}


@pytest.mark.parametrize("statement", TRUE)
def test_what_is_true_as_it_is_read(verdicts, statement):
    assert verdicts[statement] == ("proved", "holds")


@pytest.mark.parametrize("statement", FALSE)
def test_what_is_false_or_undefined_as_it_is_read(verdicts, statement):
    assert verdicts[statement] == ("refuted", "violated")


@pytest.mark.parametrize(
    ("statement", "is_proved"),
    [
        ("(f(1) with f(p) = 0) = 0", False),
        ("(f(p) + f(p + 1) with f(p) = 0) = f(p + 1)", True),
        ("(f(1) with f(z) = z) = 1", True),
        ("(f(1) with f(p: real) = p) = 1", True),
    ],
)
def test_a_given_function_is_changed_alike(session, statement, is_proved):
    checked = session.check(lemma(statement, "given real p\ngiven f: real -> real\n"))
    assert (checked["it"].verdict is Verdict.PROVED) == is_proved


@pytest.mark.parametrize(
    ("goal", "status"),
    [
        ("(sum(m[i] for i in 1..k) with m[j] = 0) = 0", "proved"),
        ("(m[a] + m[a+1] with m[a] = 0) = m[a+1]", "proved"),
        ("(m[a] + m[a+1] with m[a] = 0) = 0", "refuted"),
    ],
)
def test_in_a_claim_an_index_is_in_sight_if_the_rest_names_it(session, goal, status):
    assert session.check(claim_document(goal, [])).results[0].status == status


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("(S with mu[1] = 0, mu[1] = 1) = 0", "is given two values"),
        ("(S with mu[1] = 0, mu[i] = 1) = 0", "is given two values"),
        ("(S with p = 0, p = 1) = 0", "is given two values"),
        ("(S with mu[p] = 0) = 0", "an integer is needed"),
        ("(S with mu[A[1]] = 0) = 0", "is random"),
        ("(S with mu[1,2] = 0) = 0", r"write `with mu\[i\] = "),
        ("(S with mu[g+1] = 0 for g in 1..k-1) = 0", "only after `g` has stood as an index"),
        ("(S with mu[1] = 0 for a in 1..k) = 0", "this `for` belongs to the `with`"),
    ],
)
def test_a_change_with_no_clear_meaning_is_refused(statement, words):
    with pytest.raises(InputError, match=words):
        load(lemma(statement))


@pytest.mark.sampled(every=3)
@pytest.mark.parametrize(
    ("statement", "shown"),
    [
        ("(p with p = 1) = 1", None),
        ("(2*p + 1 with p = 1) = 3 + 0*(p with p = 2)", None),
        ("max(3 for i in 1..3 if i < k) = 3", None),
        ("min(p for i in 1..3 if i < k) <= p", None),
        ("(S with mu[g] = 0) <= S", None),
        ("(S with mu[i] = 0) = 0", "(S with mu[i] = 0 for i in 1..k) = 0"),
        ("(1 with x[t,1] = 0, p = 2) = 1", "(1 with x[t,1] = 0, p = 2 for t in 1..n) = 1"),
    ],
)
def test_the_whole_statement_is_shown(session, statement, shown):
    conclusion = show(session.check(lemma(statement), ["it"])["it"].conclusion)
    assert conclusion == (shown or statement)
    assert show(session.check(lemma(conclusion), ["it"])["it"].conclusion) == conclusion


def test_a_refuted_filter_is_shown(session):
    (result,) = session.check(read_document(FILES / "shown-filter.md")).results
    assert result.status == "refuted"
    assert show(result.conclusion) == "max(3 for i in 1..3 if i < g) = 3"


def test_a_let_is_written_out_beside_a_with(session):
    text = f"{SETTING}lemma it:\n    let v = p + 1\n    show (v with p = 1) = 2"
    assert show(session.check(block(text))["it"].conclusion) == "(p + 1 with p = 1) = 2"
