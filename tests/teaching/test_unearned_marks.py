"""No mark is given for work that the checker did in the student's place."""

from pathlib import Path

import pytest
from honest_proofs import with_proof
from sweeps import slow
from teaching_support import COURSE, edited, sheet_of, standard_from

from proofcheck import read_document
from proofcheck.teaching.grading.submissions import mark_text

FINITE_RANGE = Path(__file__).parent.parent / "data" / "marking" / "finite-range.md"
NESTED = "lemma w: 1 > 0 and (2^m >= m^2 for m in 1..10)"
SIZED = "given integer n >= 1\ngiven real idle\nlemma w: 2^m >= m^2 for m in 1..n"
FIXED = "given integer n\nassume n = 4\nlemma w: 2^m >= m^2 for m in 1..n"
DRAWN = """\
algorithm Uniform for t in 1..2, i in 1..3:
    P[t,i] = 1/3
    draw A[t] from P[t]
lemma w: A[1] + A[2] != 5"""
SIDES_ONLY = """\
given reals a, b, c
assume first: a <= b
assume second: b <= c
lemma w: a <= b <= c
    a <= b by first
      <= c by second"""


def fenced(lines):
    return f"```proof\n{lines}\n```\n"


def marked(session, blank, text):
    (mark,) = mark_text(session, standard_from(blank), text).marks
    return mark


@pytest.mark.parametrize(
    ("values", "status"), [("nothing", "open"), ("m = 3", "complete"), ("m = 4", "refuted")]
)
def test_a_counterexample_needs_the_value_of_an_index(session, values, status):
    blank = sheet_of(session, FINITE_RANGE.read_text(encoding="utf-8"), refute=["w"]).blank
    mark = marked(session, blank, edited(blank, ("with ?", f"with {values}")))
    assert mark.status == status
    assert not any("3" in fault.message for fault in mark.faults)


@pytest.mark.parametrize(
    ("source", "answers"),
    [
        (NESTED, {"nothing": "open", "m = 3": "complete"}),
        (SIZED, {"n = 9": "sketch", "n = 9, m = 3": "complete"}),
        (FIXED, {"nothing": "open", "m = 3": "complete"}),
        (DRAWN, {"nothing": "open", "A[1] = 2": "sketch", "A[1] = 2, A[ 2 ] = 3": "complete"}),
        ("given real x\nlemma w: x^2 >= x", {"nothing": "open", "x = 1/2": "complete"}),
        ("lemma w: z^2 >= z for real z", {"nothing": "open"}),
        ("given real idle\nlemma w: 2^3 >= 3^2", {"nothing": "complete"}),
        ("lemma w: 2^3 >= 3^2", {"nothing": "complete"}),
    ],
    ids=[
        "inner range",
        "range of a given size",
        "fixed size",
        "draws",
        "given",
        "variable",
        "idle given",
        "no variable",
    ],
)
def test_no_part_of_a_counterexample_is_left_to_a_search(session, source, answers):
    sheet = sheet_of(session, fenced(source), refute=["w"])
    assert marked(session, sheet.blank, sheet.solved).status == "complete"
    for values, status in answers.items():
        text = edited(sheet.blank, ("with ?", f"with {values}"))
        assert marked(session, sheet.blank, text).status == status, values


@pytest.mark.parametrize(
    ("source", "name", "proof"),
    [
        slow(read_document("exp3").source, "round_variance", "by draw, rewards, definition"),
        (COURSE, "product", "by square"),
        (COURSE, "product", "2*a*b <= a^2 + b^2 by square"),
        (fenced(SIDES_ONLY), "w", "by first, second"),
        (fenced(SIDES_ONLY), "w", "have it: a <= b <= c by first, second\nby it"),
    ],
    ids=["variance", "one step", "statement as a link", "no step", "statement as a have"],
)
def test_a_list_of_reasons_is_a_sketch_where_the_model_is_a_chain(session, source, name, proof):
    sheet = sheet_of(session, source, prove=[name])
    assert marked(session, sheet.blank, sheet.solved).status == "complete"
    assert marked(session, sheet.blank, with_proof(sheet.blank, name, proof)).status == "sketch"


def test_a_list_of_reasons_is_enough_where_the_model_is_one(session):
    source = edited(SIDES_ONLY, ("a <= b by first\n      <= c by second", "by first, second"))
    blank = sheet_of(session, fenced(source), prove=["w"]).blank
    assert marked(session, blank, with_proof(blank, "w", "by second, first")).status == "complete"


@pytest.mark.slow
def test_a_lemma_that_supports_the_distribution_is_not_read_off_it(session):
    source = read_document(FINITE_RANGE.parent.parent / "standing" / "chain-of-lemmas.md").source
    sheet = sheet_of(session, source, prove=["total"])
    assert marked(session, sheet.blank, sheet.solved).status == "complete"
    answer = edited(sheet.blank, ("\n    by ?", "\n    by algebra"))
    assert marked(session, sheet.blank, answer).status == "undecided"
