"""A quick sample of the differential test. `benchmarks/differential.py` runs it at length."""

import re
from collections import Counter
from pathlib import Path

import pytest
from agreement import Disagreement, HurriedSession, compare
from generated_files import generated
from stored_files import compare_stored

from proofcheck.program import claims
from proofcheck.program.reading import changes
from proofcheck.program.scope import Scope
from proofcheck.runs.numbers import truth

SAMPLE = 46
STORED = Path(__file__).parent.parent / "data" / "disagreements"


@pytest.fixture(scope="module")
def hurried():
    with HurriedSession() as session:
        yield session


@pytest.mark.slow
def test_terms_refuter_runs_and_verdicts_agree_with_what_the_file_means(hurried, tmp_path):
    counts = sum((compare(seed, hurried, tmp_path) for seed in range(SAMPLE)), Counter())
    assert not [each for each in counts if each.startswith("refused")]
    for judge in ("terms", "refuter", "runs"):
        assert counts[f"{judge}: true"] >= 10 and counts[f"{judge}: false"] >= 10
    for confirmed in (
        "proved",
        "counterexamples confirmed",
        "violations confirmed",
        "exact regrets",
    ):
        assert counts[confirmed] >= 5


@pytest.mark.parametrize("kind", ["plain", "process", "algorithm", "laws"])
def test_they_agree_on_the_first_file_of_each_kind(hurried, tmp_path, kind):
    seed = next(seed for seed in range(SAMPLE) if generated(seed).kind == kind)
    counts = compare(seed, hurried, tmp_path)
    assert counts["terms: true"] + counts["terms: false"] > 0


@pytest.mark.sampled(every=6)
@pytest.mark.parametrize("folder", sorted(STORED.iterdir()), ids=lambda folder: folder.name)
def test_files_on_which_they_once_disagreed(folder, hurried):
    assert compare_stored(folder, hurried) >= 2


def test_the_sample_has_each_form():
    text = "\n".join(line for seed in range(SAMPLE) for line in generated(seed).lines)
    forms = [
        *(r"floor\(", r"ceil\(", "⌊", "⌈", " mod ", r"argmax\(.* if ", r"argmin\(", r"\(0\)\^\("),
        *(r"\.\.2\^", r"\(2[cdkn(]", r"\(\|", r"1\{", r"q_\d", r"_\{", r" in \(", r"in \[n\]"),
        *("for real y >", r"S\[t\+1,i\] =", r"B\[t\]\]", "given reals x", "adversary x"),
        *("Bernoulli", "with chance", "policy Q", r"draw A.*\n(.*\n){2}.*draw X", "draw C"),
        *(r" A\[t\] = ", "with u = ", r"with q\[", r"E\[.* with "),
        *(r"with q\[\d\]", r"with q\[k\]", r"with q.* for . in 2", r"q\[.\] = .*, q\[.\] = "),
        *(r"draw A.*\n(.*\n){2}.*draw X.*R\[t-1\]", r"by definition\nstanding"),
    ]
    assert [each for each in forms if not re.search(each, text)] == []


def compare_files_of(kind, session, folder, first=0):
    """A `first` seed that shows the fault only saves time: the search goes on from there."""
    for seed in range(first, first + 200):
        if generated(seed).kind == kind:
            compare(seed, session, folder)


def test_it_finds_a_refuter_that_ignores_the_process(hurried, tmp_path, monkeypatch):
    def only_assumed(scope):
        forms = (each.form for each in scope.hypotheses if each.role == "assumed")
        return tuple(each.body if isinstance(each, claims.fm.Always) else each for each in forms)

    monkeypatch.setattr(claims, "assumptions_in", only_assumed)
    with pytest.raises(Disagreement, match="refuted"):
        compare_files_of("process", hurried, tmp_path)


def test_it_finds_runs_that_let_a_tie_meet_a_strict_comparison(hurried, tmp_path, monkeypatch):
    monkeypatch.setitem(truth.RELATIONS, "<", truth.RELATIONS["<="])
    with pytest.raises(Disagreement, match="on a run"):
        compare_files_of("algorithm", hurried, tmp_path, first=148)


def test_it_finds_lemmas_that_speak_of_impossible_outcomes(hurried, tmp_path, monkeypatch):
    monkeypatch.setattr(Scope, "outcomes", None)
    with pytest.raises(Disagreement, match="is true; its term is not"):
        compare_files_of("algorithm", hurried, tmp_path)


@pytest.mark.slow
def test_it_finds_a_change_to_one_entry_that_reaches_all(hurried, tmp_path, monkeypatch):
    monkeypatch.setattr(changes, "_conditions", lambda *_: [])
    with pytest.raises(Disagreement):
        compare_files_of("plain", hurried, tmp_path)
