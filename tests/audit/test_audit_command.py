import importlib.util
import json
from dataclasses import replace
from fractions import Fraction

import pytest

from proofcheck.audit.obligations import Script, script_files, scripts_of
from proofcheck.audit.opinion import Answer, opinions
from proofcheck.checking.session import Session
from proofcheck.cli import audit as command
from proofcheck.cli.main import main
from proofcheck.kernel.solver import Solver
from proofcheck.syntax.documents import read_document
from proofcheck.syntax.errors import NOWHERE

SMALL = """given integer n >= 2
given real 0 < x < 5
assume spare: n <= 9
theorem main: x > 1 -> n + x > 3 by spare"""


def script(assertions):
    text = f"(set-logic ALL)(declare-fun a () Int){assertions}(check-sat)\n"
    return Script(text, "linear", "main", NOWHERE)


RIGHT, WRONG = script("(assert (< a a))"), script("(assert (<= a a))")


@pytest.fixture
def audit(proof_file, capsys):
    def run(text, *options):
        code = main(["audit", str(proof_file(text)), *map(str, options)])
        printed = capsys.readouterr()
        return code, json.loads(printed.out) if "--json" in options else printed.out + printed.err

    return run


def test_the_case_just_below_a_bound_is_written_with_a_minus(audit):
    _, said = audit("given integers m >= 1, n >= 2*m\ntheorem enough: n - 2*m >= 0 by algebra")
    assert "n = 2*m - 1" in said


def test_an_audit_says_what_a_theorem_rests_on(audit):
    code, found = audit(SMALL, "--json")
    assert (code, found["passed"], found["verdict"]) == (0, True, "proved")
    assert set(found["engines"]) == {"Z3", "SymPy", "cvc5"}
    (theorem,) = found["theorems"]
    assert theorem["variables"] == "integer n; real x"
    assert theorem["hypotheses"] == ["n >= 2", "0 < x < 5", "n <= 9"]
    assert 2 <= int(theorem["instance"]["n"]) <= 9
    assert 1 < Fraction(theorem["instance"]["x"]) < 5
    needed = [each["hypothesis"] for each in found["hypotheses"] if each["finding"] == "needed"]
    assert needed == ["n >= 2", "x > 1"]
    (citation,) = found["unneeded_citations"]
    assert "`spare`" in citation["notice"]
    assert found["second_opinion"]["linear"]["confirmed"] == found["obligations"]["linear"] > 0


def test_the_terminal_report_has_every_part(audit):
    code, text = audit(SMALL)
    assert code == 0
    for expected in ("instance", "not needed n ≤ 9", "counterexample:", "`spare`", "confirms"):
        assert expected in text
    assert text.endswith("The audit passes.\n")


def test_a_false_or_vacuous_theorem_fails_the_audit(audit):
    assert audit("theorem t: x > 0 for real x")[0] == 1
    code, found = audit("given real 1 < x < 0\ntheorem t: x = 5", "--json")
    assert (code, found["passed"], found["theorems"][0]["instance"]) == (3, False, None)


def test_a_z3_that_proves_a_falsehood_is_caught(audit, monkeypatch):
    honest = Solver.solve

    def solve(solver, text, isolated):
        return "unsat ()" if "77" in text else honest(solver, text, isolated)

    monkeypatch.setattr(Solver, "solve", solve)
    code, found = audit("theorem t: x < 77 for real x", "--json")
    assert (code, found["verdict"], found["passed"]) == (1, "proved", False)
    assert {each["result"] for each in found["second_opinion"]["unconfirmed"]} == {"t"}
    assert "cvc5 contradicts Z3" in audit("theorem t: x < 77 for real x")[1]


def test_an_obligation_that_cvc5_cannot_read_fails_the_audit(audit, monkeypatch):
    monkeypatch.setattr(command, "scripts_of", lambda _: [script("(assert b)")])
    code, text = audit("lemma l: 1 < 2")
    assert code == 3
    assert "cannot read" in text


def test_each_answer_of_cvc5_is_told_apart():
    names = [f"p{number}" for number in range(30)]
    declared = "".join(f"(declare-fun {name} () Int)(assert (< 0 {name} 30))" for name in names)
    slow = script(f"{declared}(assert (distinct {' '.join(names)}))")
    assert [each.answer for each in opinions([slow], seconds=0.2)] == [Answer.TIMED_OUT]
    found = opinions([WRONG, script("(assert b)"), RIGHT], seconds=60)
    expected = [Answer.CONTRADICTED, Answer.UNREADABLE, Answer.CONFIRMED]
    assert [each.answer for each in found] == expected


def test_without_cvc5_the_rest_of_the_audit_runs(audit, monkeypatch):
    find = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda name, *rest: name != "cvc5" and find(name, *rest)
    )
    code, text = audit(SMALL)
    assert code == 0
    assert "pip install cvc5" in text
    assert "without a second opinion" in text


@pytest.mark.slow
def test_cvc5_contradicts_no_obligation_of_exp3(session):
    checked = Session(solver=session.solver).check(read_document("exp3"))
    scripts = scripts_of(checked)
    assert {each.position.file for each in scripts} >= {"lemmas/exp3.md", "lemmas/library/sums.md"}
    answers = [each.answer for each in opinions(scripts, seconds=1)]
    assert set(answers) <= {Answer.CONFIRMED, Answer.TIMED_OUT}
    assert answers.count(Answer.CONFIRMED) > 0.9 * len(scripts)


def test_exported_files_are_what_z3_proves(audit, session, tmp_path):
    folder = tmp_path / "new" / "smt"
    _, found = audit(SMALL, "--json", "--smtlib", folder)
    files = list(folder.glob("*.smt2"))
    assert len(files) == sum(found["obligations"].values()) > 0
    assert {session.solver.run(each.read_text()).strip() for each in files} == {"unsat"}


def test_a_script_s_name_leads_out_of_no_folder():
    names = script_files([RIGHT, replace(WRONG, result="../η'")])
    assert [name.split("-")[1] for name in names][1:] == ["_____"]


def test_a_file_in_place_of_the_folder_is_bad_input(audit, tmp_path):
    code, text = audit(SMALL, "--smtlib", tmp_path / "proof.md")
    assert code == 2
    assert "cannot be a folder" in text
    assert SMALL in (tmp_path / "proof.md").read_text()
