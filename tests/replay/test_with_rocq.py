"""Rocq accepts what is true, and refuses what the kernel was fooled into."""

import json
import shlex
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from proof_texts import block

from proofcheck.certify import demands
from proofcheck.certify.demands import Demand
from proofcheck.checking.results import Verdict
from proofcheck.checking.session import Session
from proofcheck.cli.main import main
from proofcheck.kernel import symbolic
from proofcheck.kernel.solver import Solver
from proofcheck.kernel.terms import num
from proofcheck.program.queries import claim_document
from proofcheck.prover.proofs.attempts import Attempt
from proofcheck.replay.compiling import Compiler, find_rocq
from proofcheck.replay.replaying import export, replay
from proofcheck.syntax.documents import read_document, shipped_names

pytestmark = pytest.mark.rocq
DATA = Path(__file__).parent.parent / "data"


def replayed(*documents):
    return replay(export(documents, Session()), find_rocq())


def refused(found):
    outcomes = (*found.outcomes, *found.beneath)
    return [each.to_json() for each in outcomes if each.status != "replayed"]


def assert_fooled_only_the_kernel(found, line):
    (outcome,) = found.outcomes
    assert outcome.result.verdict is Verdict.PROVED
    assert outcome.status == "not replayed" and outcome.position.line == line
    assert not found.is_complete


def test_exp3_replays_and_gives_the_independent_statement():
    found = replayed(read_document("exp3"))
    assert refused(found) == []
    assert found.independent and found.is_complete


def test_every_shipped_proof_replays():
    found = replayed(*map(read_document, (name for name in shipped_names() if "/" not in name)))
    assert refused(found) == []
    assert found.is_complete


def test_every_true_claim_replays():
    lines = [line for each in DATA.glob("*.jsonl") for line in each.read_text("utf-8").splitlines()]
    claims = [each for each in map(json.loads, lines) if each["true"]]
    found = replayed(*(claim_document(each["goal"], each["given"]) for each in claims))
    assert refused(found) == []
    assert len(found.outcomes) == len(claims) > 0


def test_a_solver_that_lies_is_found_out(monkeypatch):
    monkeypatch.setattr(Solver, "solve", lambda *_, **__: "unsat\n()")
    assert_fooled_only_the_kernel(replayed(block("lemma a: x + 1 <= y for real x, real y")), 2)


def test_a_broken_kernel_rule_is_found_out(monkeypatch):
    monkeypatch.setattr(symbolic, "_derivative", lambda *_: num(0))
    text = """
        given real x >= 0
        lemma a: exp(x) <= 1 + x
            exp(x) <= 1 + x   by derivative in x from 0
    """
    assert_fooled_only_the_kernel(replayed(block(text)), 4)


def test_an_obligation_that_was_skipped_is_found_out(monkeypatch):
    monkeypatch.setattr(demands, "of_result", lambda result, _: [Demand(result.statement)])
    monkeypatch.setattr(Attempt, "duty_theorems", {})
    assert_fooled_only_the_kernel(replayed(block("lemma a: x > 0 -> 1/x = 1/x for real x")), 2)


def test_a_tightened_constant_is_refused(tmp_path):
    files = export([block("lemma a: 2*x - 7 <= x^2 for real x")], Session()).files
    compiler = Compiler(find_rocq(), tmp_path, lambda _: None)
    assert compiler.refusals(files) == []
    tightened = [
        replace(each, text=each.text.replace("- 7", "- 0")) if each.name == "Results" else each
        for each in files
    ]
    assert [each.file.name for each in compiler.refusals(tightened)] == ["Results"]


def test_the_folder_builds_by_itself_whatever_the_names(tmp_path, capsys):
    text = """# *) Admitted. (* "

```proof
given integer Qed > 0
given real forall >= 0, real η > 0
define Admitted(Prop) = Prop^2 + forall
define IZR = Qed*η
lemma False: Admitted(IZR) >= 0
    Admitted(IZR) = (Qed*η)^2 + forall   by definition
                 >= 0
```"""
    proof, folder = tmp_path / "a *). b.md", tmp_path / "out"
    proof.write_text(text, encoding="utf-8")
    assert main(["replay", str(proof), "-o", str(folder)]) == 0
    assert "1 replayed" in capsys.readouterr().out
    subprocess.run(["coq_makefile", "-f", "_CoqProject", "-o", "Makefile"], cwd=folder, check=True)
    built = subprocess.run(["make"], cwd=folder, check=True, capture_output=True, text=True)
    assert "Axioms:" in built.stdout


def test_a_false_result_is_no_pass(tmp_path, capsys):
    proof = tmp_path / "two.md"
    lemmas = "lemma a: x^2 >= 0 for real x\nlemma b: x^2 >= x for real x"
    proof.write_text(f"```proof\n{lemmas}\n```", encoding="utf-8")
    assert main(["replay", str(proof), "-o", str(tmp_path / "out"), "--json"]) == 1
    results = json.loads(capsys.readouterr().out)["results"]
    assert [each["outcome"] for each in results] == ["replayed", "not proved"]


def test_lemmas_that_are_taken_in_their_stronger_form_replay():
    found = replayed(read_document(DATA / "standing" / "chain-of-lemmas.md"))
    assert refused(found) == []
    assert any(each.result.entry.strengthens for each in found.beneath)


@pytest.mark.parametrize("proof", sorted((DATA / "algebra").glob("*.md")), ids=lambda p: p.stem)
def test_nonlinear_algebra_replays(proof):
    found = replayed(read_document(proof))
    assert refused(found) == []
    assert found.is_complete


def test_rocq_compile_is_used_where_there_is_no_coqc(tmp_path, monkeypatch):
    wrapper = tmp_path / "rocq"
    script = (
        f'#!/bin/sh\n[ "$1" = compile ] || exit 1\nshift\nexec {shlex.join(find_rocq())} "$@"\n'
    )
    wrapper.write_text(script, encoding="utf-8")
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_rocq() == [str(wrapper), "compile"]
    assert replayed(block("lemma a: 2*x - 7 <= x^2 for real x")).is_complete
