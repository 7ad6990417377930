"""`proofcheck statement`, and the readable forms that stand beside it."""

from pathlib import Path

import pytest
from printed_statements import difference_on_reading_back
from proof_texts import block
from sweeps import slow_except

from proofcheck import InputError, Session, Verdict
from proofcheck.cli.main import main
from proofcheck.program.loading import load
from proofcheck.program.translation import showing
from proofcheck.prover.budget import GaveUp
from proofcheck.prover.proofs import defining_equations
from proofcheck.syntax import tree
from proofcheck.syntax.documents import read_document, shipped_names
from proofcheck.syntax.printer import show

EXP3 = """\
# Proved, for all values of the givens that meet the assumptions:
given integer n
given integer k
assume n >= 1
assume k >= 2
given real eta
assume eta > 0
algorithm Exp3 for t in 1..n, i in 1..k:
    adversary x[t,i]   # any function of the earlier rounds' draws
    S[0,i] = 0
    P[t,i] = exp(eta*S[t - 1,i])/sum(exp(eta*S[t - 1,j]) for j in 1..k)
    draw A[t] from P[t]
    X[t] = x[t,A[t]]
    Yhat[t,i] = [A[t] = i]*(1 - X[t])/P[t,i]
    Xhat[t,i] = 1 - Yhat[t,i]
    S[t,i] = S[t - 1,i] + Xhat[t,i]
# On every outcome:
assume rewards: 0 <= x[t,i] and x[t,i] <= 1 for t in 1..n, i in 1..k
theorem fixed_regret:
    assume tuning: eta = sqrt(2*log(k)/(n*k))
    assume oblivious: x is fixed
    # On every outcome of positive probability:
    show max(sum(x[t,i] for t in 1..n) for i in 1..k) - E[sum(X[t] for t in 1..n)] <= \
sqrt(2*n*k*log(k))
"""


@pytest.fixture
def statement(tmp_path, capsys):
    def run(text, *arguments, **others):
        for name, each in {"main": text, **others}.items():
            (tmp_path / f"{name}.md").write_text(f"```proof\n{each}\n```\n", encoding="utf-8")
        code = main(["statement", str(tmp_path / "main.md"), *arguments])
        printed = capsys.readouterr()
        return code, (printed.out or printed.err).splitlines()

    return run


def test_by_default_it_is_exp3s_last_theorem(capsys):
    assert main(["statement"]) == 0
    assert capsys.readouterr().out == EXP3


def test_a_result_is_chosen_by_name_and_brings_only_what_it_mentions(statement):
    text = "define a = 1\ndefine b = a + 1\ndefine c = 5\nlemma one: b = 2 by definition\n"
    code, lines = statement(text + "theorem two: c = 5 by definition", "one")
    assert (code, lines[1:]) == (
        0,
        ["define a = 1", "define b = a + 1", "theorem one:", "    show b = 2"],
    )


def test_what_is_not_proved_says_so_first(statement):
    code, lines = statement("lemma l: x > 0 for real x")
    assert (code, lines[0][:12], lines[-1]) == (3, "# NOT PROVED", "    show x > 0 for x: real")


def test_an_unknown_result_is_bad_input(statement):
    code, lines = statement("lemma first: 1 = 1", "frist")
    assert code == 2 and "`first`" in lines[0]


def test_two_definitions_of_one_name_are_told_apart(statement):
    text = "import a\ndefine g = f\ndefine f = 2\nlemma l: g < f by definition"
    _, lines = statement(text, a="define f = 1")
    assert lines[1:] == [
        "define f = 1",
        "define g = f",
        "define f' = 2",
        "theorem l:",
        "    show g < f'",
    ]


def test_letters_that_look_alike_are_told_apart(statement):
    _, lines = statement("given reals a, \N{CYRILLIC SMALL LETTER A}\nlemma l: 1 = 1")
    assert lines[1:3] == ["given real a", "given real A"]


def test_notation_lets_and_a_lead_are_not_shown(statement):
    text = """algorithm U for t in 1..3:
    w[1] = 1
    w[t+1] = 2*w[t]
notation w as v
lemma l:
    let first = w[1]
    show first = 1 by definition of w"""
    _, lines = statement(text)
    assert lines.pop() == "# The file's w[t] is w[t - 1] here: a state starts at round 0."
    assert lines[2:] == ["    w[0] = 1", "    w[t] = 2*w[t - 1]", "theorem l:", "    show w[0] = 1"]


def read_back_faults(document):
    lemmas = (each for each in load(document).entries if isinstance(each.source, tree.Lemma))
    return [fault for each in lemmas if (fault := difference_on_reading_back(each))]


@pytest.mark.parametrize("name", slow_except(shipped_names(), "exp3", "lower-bound", "sums"))
def test_each_shipped_result_reads_back_to_its_term(name):
    assert read_back_faults(read_document(name)) == []


@pytest.mark.slow
def test_each_stored_result_reads_back_to_its_term():
    count = 0
    for path in sorted((Path(__file__).parent.parent / "data").rglob("*.md")):
        try:
            faults = read_back_faults(read_document(path))
        except InputError:
            continue
        count += 1
        assert faults == [], path
    assert count > 100


def test_a_readable_form_that_says_something_else_gives_way_to_the_plain_one(session, monkeypatch):
    text = "given real x in [0,1]\nlemma l: 2x <= 2"
    honest = session.check(block(text))["l"]
    assert [*map(show, honest.hypotheses), show(honest.conclusion)] == ["x in [0, 1]", "2x <= 2"]
    wrong = block("lemma other: 1 <= 2").lemmas[0].statement
    monkeypatch.setattr(showing, "in_full", lambda _: wrong)
    faulty = session.check(block(text))["l"]
    shown = [*map(show, faulty.hypotheses), show(faulty.conclusion)]
    assert shown == ["0 <= x and x <= 1", "2*x <= 2"]


def test_an_equation_that_is_too_much_work_leaves_the_result_undecided(session, monkeypatch):
    def give_up(*_):
        raise GaveUp("it is too large for Z3")

    monkeypatch.setattr(defining_equations, "of_definition", give_up)
    result = Session(solver=session.solver).check(block("define a = 1\nlemma l: a = a"))["l"]
    assert result.verdict is Verdict.UNDECIDED
    assert "too large for Z3" in result.failures[0].message


def test_a_draw_may_be_from_whole_chances(session):
    text = """algorithm U for t in 1..2, i in 1..2:
    P[t,i] = floor(i/2)
    draw A[t] from P[t]
lemma l: E[1] = 1"""
    assert session.check(block(text)).verdict is Verdict.PROVED


@pytest.mark.parametrize("name", ["t", "choice", "j", "index"])
def test_the_round_may_have_any_name(session, name):
    text = f"""algorithm U for {name} in 1..3, i in 1..2:
    P[{name},i] = 1/2
    draw A[{name}] from P[{name}]
    draw X[{name}] from Bernoulli(1/{name})
lemma l: X[1] <= 1"""
    assert session.check(block(text)).verdict is Verdict.PROVED


@pytest.mark.parametrize("draw", ["", "    draw A[t] from P[t]\n"])
def test_a_policy_is_certified_with_one_draw_or_none(session, draw):
    text = (
        "given integers n >= 1, k >= 2\nalgorithm U for t in 1..n, i in 1..k:\n    policy P[t,i]\n"
    )
    assert session.check(block(f"{text}{draw}lemma l: P[1,1] >= 0")).verdict is Verdict.PROVED


@pytest.mark.parametrize(
    "later",
    [
        "algorithm U for t in 1..2, i in 1..j:\n    policy P[t,i]",
        "process P for t in 1..2, i in 1..j",
    ],
)
def test_a_given_that_a_with_changes_cannot_become_a_size(later):
    text = f"given integer j >= 1\ndefine d = (j with j = 2)\n{later}\nlemma l: d = d"
    with pytest.raises(InputError, match="must come before any `with j`"):
        load(block(text))
