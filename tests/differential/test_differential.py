"""A quick sample of the differential test. `benchmarks/differential.py` runs it at length."""

import re
from collections import Counter

import pytest
from agreement import Disagreement, HurriedSession, compare
from generated_files import generated

from proofcheck.program import claims
from proofcheck.runs.numbers import truth

SAMPLE = 40


@pytest.fixture(scope="module")
def hurried():
    with HurriedSession() as session:
        yield session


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


@pytest.mark.parametrize(
    "seed",
    [
        204008,
        204049,
        205139,
        205614,
        205728,
        208759,
        211516,
        213233,
        401421,
        404176,
        404565,
        420129,
    ],
)
def test_files_on_which_they_once_disagreed(seed, hurried, tmp_path):
    assert any(each.startswith("runs") for each in compare(seed, hurried, tmp_path))


def test_the_sample_has_each_form():
    text = "\n".join(line for seed in range(SAMPLE) for line in generated(seed).lines)
    forms = [
        *(r"floor\(", r"ceil\(", "⌊", "⌈", " mod ", r"argmax\(.* if ", r"argmin\(", r"\(0\)\^\("),
        *(r"\.\.2\^", r"\(2[cdkn(]", r"\(\|", r"1\{", r"q_\d", r"_\{", r" in \(", r"in \[n\]"),
        *("for real y >", r"S\[t\+1,i\] =", r"B\[t\]\]", "given reals x", "adversary x"),
        *("Bernoulli", "with chance", "policy Q", r"draw A.*\n(.*\n){2}.*draw X", "draw C"),
        *(r" A\[t\] = ", "with u = ", r"with q\[", r"E\[.* with "),
    ]
    assert [each for each in forms if not re.search(each, text)] == []


def compare_files_of(kind, session, folder):
    for seed in range(200):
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
    monkeypatch.setitem(truth._ALLOWED, "<", truth._ALLOWED["<="])
    with pytest.raises(Disagreement, match="on a run"):
        compare_files_of("algorithm", hurried, tmp_path)
