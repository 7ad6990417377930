"""Homework on Exp3 as students hand it in. The files in `data/marking` are in format 1."""

from pathlib import Path

import pytest
from honest_proofs import PROOFS, with_proof
from sweeps import slow
from teaching_support import edited, sheet_of, standard_from, statuses

from proofcheck import InputError, read_document
from proofcheck.syntax.documents import parse_despite_errors, parse_document
from proofcheck.teaching.grading import marking
from proofcheck.teaching.grading.marking import Marker
from proofcheck.teaching.grading.standard import standard_within
from proofcheck.teaching.grading.submissions import mark_text
from proofcheck.teaching.seal import is_stale, resealed

FILES = Path(__file__).parent.parent / "data" / "marking"
STEPS = ["2.2", "2.3", "3.1"]
CENTRED = """
```proof
define Z[t,i] = 1/2 + [A[t] = i] * (X[t] - 1/2) / P[t,i]
lemma centred: E[Z[t,i] | t-1] = x[t,i] for t in 1..n, i in 1..k
    E[Z[t,i] | t-1] = 1/2 + E[[A[t] = i] * (x[t,i] - 1/2) / P[t,i] | t-1]  by definition
        = 1/2 + sum(P[t,a] * [a = i] * (x[t,i] - 1/2) / P[t,i] for a in 1..k)  by draw
        = x[t,i]  by algebra
```
"""


def text_of(name):
    return (FILES / f"{name}.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def sheet(session):
    return sheet_of(session, read_document("exp3").source, prove=STEPS)


@pytest.fixture(scope="module")
def links(session):
    return sheet_of(session, read_document("exp3").source, prove=["3.1"], level="links")


def graded(session, blank, text):
    return statuses(mark_text(session, standard_from(blank), text))


def own_check(session, text):
    document = parse_despite_errors(text, "hw.md")
    marker = Marker(session, standard_within(document), document)
    return [marker.mark(task).status.value for task in marker.exercise.tasks]


@pytest.mark.sampled(every=4)
@pytest.mark.parametrize(
    "name",
    [
        *("correct", "helper-with-given", "renamed-index", "unused-false-helper", "answers-only"),
        *("typo-in-unused-helper", "remark-in-prose", "name-in-block", "hole-left-after-proof"),
        *("ligature", "zero-width-space"),
    ],
)
def test_correct_work_earns_its_marks(session, name):
    assert graded(session, text_of("blank"), text_of(name)) == ["complete"] * 5


def test_renaming_a_bound_variable_changes_no_definition(session):
    changes = [
        ("sum(exp(eta*S[t-1,j]) for j in 1..k)\n", "sum(exp(eta*S[t-1,m]) for m in 1..k)\n"),
        ("V[t] = sum(P[t,j] * Yhat[t,j]^2 for j", "V[s] = sum(P[s,a] * Yhat[s,a]^2 for a"),
        ("x[t,i] <= 1 for t in 1..n, i", "x[s,j] <= 1 for s in 1..n, j"),
    ]
    assert (
        graded(session, text_of("blank"), edited(text_of("correct"), *changes)) == ["complete"] * 5
    )


@pytest.mark.sampled(every=4)
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("= x[t,A[t]]\n", "= x[t,A[t]]   <- the reward that we see\n"),
        ("n >= 1, k >= 2", "n >= 1, k >= 2, m >= 1"),
        ("n >= 1, k >= 2", "n >= 1\ngiven integer k >= 2"),
        ("define V[t]", "given real x\nlemma square: x^2 >= 0\ndefine V[t]"),
        ("define V[t]", "assume mine: k = 5\ndefine V[t]"),
        ("## 2.3", "```note\nAsk about this.\n```\n\n## 2.3"),
    ],
)
def test_a_slip_in_the_setting_costs_nothing(session, old, new):
    text = edited(text_of("correct"), (old, new))
    assert graded(session, text_of("blank"), text) == ["complete"] * 5


@pytest.mark.slow
def test_format_1_takes_any_proof_but_not_deleted_links(session):
    assert graded(session, text_of("blank"), text_of("reasons-only")).count("complete") == 4
    assert graded(session, text_of("blank-links"), text_of("links-deleted")) == ["sketch"] * 3


@pytest.mark.slow
def test_a_list_of_reasons_earns_no_mark_unseen(session, sheet):
    marked = mark_text(session, standard_from(sheet.blank), text_of("reasons-only"))
    assert (marked.earned, marked.to_read) == (0, 5)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "proof", "status"), PROOFS)
def test_an_honest_proof_earns_its_mark(session, sheet, name, proof, status):
    marks = mark_text(
        session, standard_from(sheet.blank), with_proof(sheet.blank, name, proof)
    ).marks
    assert next(each.status for each in marks if each.name == name) == status


@pytest.mark.slow
@pytest.mark.parametrize(
    "proof",
    [
        "by definition, draw",
        "E[Xhat[t,i] | t-1] = 1*x[t,i] + 0 by definition, draw\n= x[t,i]",
        "E[Xhat[t,i] | t-1] = E[Xhat[t,i]*2/2 | t-1]\n"
        "= 1 + x[t,i] - 1 by definition, draw\n= x[t,i]",
        "have k^2 > 1\nhave P[t,i] + 1 > 1\nby definition, draw",
        "have it: E[Xhat[t,i] | t-1] = x[t,i] by definition, draw\nby it",
        "E[Xhat[t,i] | t-1] = 1 - E[Yhat[t,i] | t-1] by definition, draw, tower\n"
        "= x[t,i] by definition, draw, rewards",
    ],
    ids=["leap", "padded", "cancelling", "idle lines", "restated", "guessed reasons"],
)
def test_a_sketch_is_left_to_be_read(session, sheet, proof):
    text = with_proof(sheet.blank, "unbiased", proof)
    assert graded(session, sheet.blank, text)[0] == own_check(session, text)[0] == "sketch"


@pytest.mark.slow
@pytest.mark.parametrize(("any_proof", "status"), [(False, "sketch"), (True, "complete")])
def test_the_instructor_can_allow_any_proof(session, any_proof, status):
    source = read_document("exp3").source + CENTRED
    blank = sheet_of(session, source, prove=["centred"], any_proof=any_proof).blank
    assert graded(session, blank, with_proof(blank, "centred", "by definition, draw")) == [status]


def test_the_given_links_stay_and_more_may_be_added(session, links):
    assert graded(session, links.blank, links.solved) == ["complete"] * 2
    longer = edited(links.solved, ("<= k  ", "<= sum(1 for a in 1..k) by rewards\n        = k"))
    assert graded(session, links.blank, longer) == ["complete"] * 2
    assert graded(session, links.blank, text_of("correct")) == ["sketch", "complete"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1..k) <= k for t", "1..k) <= k + 1 for t"),
        ("define y[t,i] = 1 - x[t,i]", "define y[t,i] = x[t,i] - 1"),
        ("given real eta > 0", "given real eta > 0\nassume n = 1"),
        ("exercise prove round_variance\nlemma", "granted lemma other: 1 = 1\nlemma"),
        ("by tower", "by auto"),
    ],
)
def test_a_student_s_own_check_agrees_with_the_grader(session, sheet, old, new):
    text = edited(sheet.solved, (old, new))
    assert own_check(session, text) == graded(session, sheet.blank, text)


@pytest.mark.parametrize("new", ["exercise seal A", slow("# exercise seal ")])
def test_a_changed_seal_is_an_error_for_the_student_and_nothing_to_the_grader(session, sheet, new):
    text = sheet.solved.replace("exercise seal ", new)
    with pytest.raises(InputError, match="missing or changed"):
        own_check(session, text)
    assert graded(session, sheet.blank, text) == ["complete"] * 5


def test_an_edited_exercise_is_sealed_again(sheet):
    changed = parse_document(edited(sheet.blank, ("<= n*k", "<= 2*n*k")))
    assert not is_stale(parse_document(sheet.blank)) and is_stale(changed)
    assert not is_stale(parse_document(resealed(changed)))


@pytest.mark.slow
def test_a_result_that_is_stopped_leaves_the_others_their_marks(session, sheet, monkeypatch):
    monkeypatch.setattr(marking, "RESULT_WORK", 40_000)
    vain = "".join(f"    have exp(eta) + {m} >= eta + sqrt({m})\n" for m in range(2, 400))
    head = "lemma unbiased: E[Xhat[t,i] | t-1] = x[t,i] for t in 1..n, i in 1..k\n"
    text = edited(sheet.solved, (head, head + vain))
    assert graded(session, sheet.blank, text) == ["stopped"] + ["complete"] * 4
