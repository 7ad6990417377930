import pytest
from proof_texts import extended

from proofcheck.checking.results import Verdict
from proofcheck.checking.session import Session
from proofcheck.kernel import AXIOMS
from proofcheck.program.reading.reasons import AXIOM_TEXTS
from proofcheck.syntax import tree
from proofcheck.syntax.documents import read_document
from proofcheck.syntax.parser import parse_expression
from proofcheck.syntax.printer import show

STEPS = ["1.1", "1.2", "2.1", "2.2", "2.3", "3.1", "3.2", "4.1", "5.1", "6.1"]


@pytest.fixture(scope="module")
def exp3(session):
    return session.check(read_document("exp3"))


def test_all_ten_steps_are_proved(exp3):
    assert exp3.verdict is Verdict.PROVED
    assert sorted({result.step for result in exp3.results}) == STEPS


def test_the_final_theorem_is_the_textbook_s(exp3):
    theorem = exp3["fixed_regret"]
    assert theorem.conclusion == parse_expression(
        "max(sum(x[t,i] for t in 1..n) for i in 1..k) - E[sum(X[t] for t in 1..n)]"
        " <= sqrt(2*n*k*log(k))"
    )
    assert list(map(show, theorem.hypotheses)) == [
        "n >= 1",
        "k >= 2",
        "eta > 0",
        "0 <= x[t,i] <= 1 for t in 1..n, i in 1..k",
        "eta = sqrt(2*log(k)/(n*k))",
        "x is fixed",
    ]
    assert [(each.name, each.sort) for each in theorem.claim.givens[:3]] == [
        ("n", "integer"),
        ("k", "integer"),
        ("eta", "real"),
    ]


def test_the_bound_for_one_arm_holds_for_every_rate_and_adversary(exp3):
    assert not exp3["arm_regret"].own_hypotheses


def test_it_rests_on_five_axioms_and_the_mean_value_rule(exp3):
    theorem = exp3["fixed_regret"]
    assert {*theorem.axioms, "floor", "completeness", "choice"} == set(AXIOMS) == set(AXIOM_TEXTS)
    assert theorem.mean_value and theorem.engines == ("SymPy", "Z3")
    assert not exp3["round_variance"].mean_value


def test_each_step_is_built_from_earlier_ones(exp3):
    needed = {"score_unbiased", "mixture_is_reward", "pathwise_bound", "total_variance"}
    assert needed <= set(exp3["arm_regret"].uses)
    assert {"exp_second_order", "exp_tangent"} <= set(exp3["weight_ratio"].uses)


@pytest.mark.parametrize(
    ("name", "most"),
    [
        *(("exp3", 130), ("hedge", 130), ("exp3-mixed", 130), ("exp4", 130), ("exp3-ix", 200)),
        *(
            ("etc", 110),
            ("ucb", 170),
            ("lower-bound", 170),
            ("ucb1", 130),
            ("thompson", 130),
            ("ftrl", 130),
            ("ogd", 50),
            ("tsallis-inf", 130),
        ),
    ],
)
def test_a_proof_is_no_longer_than_it_should_be(name, most):
    document = read_document(name)
    lines = document.source.split("\n")
    blocks = (each for each in document.blocks if isinstance(each, tree.Formal))
    formal = [line for b in blocks for line in lines[b.position.line : b.end_line - 1]]
    assert 30 < sum(bool(line.strip()) for line in formal) <= most


@pytest.mark.slow
def test_the_verdicts_do_not_depend_on_z3_s_seed():
    with Session(seed=7) as other:
        assert other.check(read_document("exp3")).verdict is Verdict.PROVED


OTHER_PROOFS = {
    "the probability comes out of the mean": """
        lemma again: E[V[t] | t-1] <= k for t in 1..n
            E[V[t] | t-1] = sum(E[P[t,j] * Yhat[t,j]^2 | t-1] for j in 1..k)   by definition of V
                = sum(P[t,j] * E[Yhat[t,j]^2 | t-1] for j in 1..k)             by known
                = sum(P[t,j] * E[[A[t] = j]^2 * y[t,j]^2 / P[t,j]^2 | t-1] for j in 1..k)
                                                                               by definition
                = sum(P[t,j] * y[t,j]^2 / P[t,j]^2 * E[[A[t] = j] | t-1] for j in 1..k)
                                                                               by algebra
                = sum(P[t,j] * y[t,j]^2 / P[t,j]^2 * P[t,j] for j in 1..k)     by draw
                = sum(y[t,j]^2 for j in 1..k)
               <= k                                              by rewards, definition of y
    """,
    "cases, and step 2.2": """
        lemma weighted: P[t,j] * Yhat[t,j] <= 1 for t in 1..n, j in 1..k
            case A[t] = j:
                P[t,j] * Yhat[t,j] = 1 - x[t,j]   by definition
                                  <= 1            by rewards
            otherwise:
                P[t,j] * Yhat[t,j] = 0            by definition of Yhat

        lemma again: E[V[t] | t-1] <= k for t in 1..n
            E[V[t] | t-1] <= E[sum(Yhat[t,j] for j in 1..k) | t-1]
                                         by definition of V, weighted, estimate_nonnegative
                = sum(1 - E[Xhat[t,j] | t-1] for j in 1..k)   by definition of Xhat
                = sum(1 - x[t,j] for j in 1..k)               by 2.2
               <= k                                           by rewards
    """,
    "an integrand that looks back one round": """
        lemma again: E[X[t]*X[t-1] | t-1] = X[t-1]*sum(P[t,a]*x[t,a] for a in 1..k) for t in 2..n
            by draw
    """,
    "an integrand that looks back over all rounds": """
        lemma again:
            let past[t] = exp(sum(X[s] for s in 1..t-1))
            show E[past[t]*X[t] | t-1] = past[t]*sum(P[t,a]*x[t,a] for a in 1..k) for t in 1..n
            by draw
    """,
}


@pytest.mark.sampled(every=2)
@pytest.mark.parametrize("text", OTHER_PROOFS.values(), ids=OTHER_PROOFS)
def test_a_student_s_own_proof_checks(session, text):
    checked = session.check(extended("exp3", text), ["again"])
    assert checked.failures == () and checked.verdict is Verdict.PROVED
