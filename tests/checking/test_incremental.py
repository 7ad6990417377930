"""A session that keeps its work from one version of a file to the next says what a new one says."""

import random
from functools import partial

import pytest
from passes import first_pass
from proof_texts import block

from proofcheck.checking import counterexamples
from proofcheck.checking.library_record import LibraryRecord
from proofcheck.checking.results import Verdict
from proofcheck.checking.session import Session
from proofcheck.prover import budget
from proofcheck.prover.proofs import line_prover
from proofcheck.syntax.documents import read_document
from proofcheck.syntax.errors import InputError

# Each line of the file, and then what an edit may put in its place.
LINES = [
    ["given real a > 0", "given real a >= 0", "given integer a > 0"],
    ["given real b", "given real b <= a"],
    ["assume big: b >= 1", "assume big: b >= -1", "assume b >= 1", "assume big: b > a"],
    ["define f(x) = x + a", "define f(x) = x - a", "define f(x) = a + x", "define f(x) = x + 1/a"],
    [
        "lemma grows: f(x) >= x for real x by definition",
        "lemma grows: f(x) >= x + 1 for real x by definition",
        "lemma grows: f(x) >= x - 1 for real x by definition",
        "lemma grows: f(x) >= x for real x by ?",
        "granted lemma grows: f(x) >= x for real x",
        "standing lemma grows: f(x) >= x for real x by definition",
        "",
    ],
    ["lemma chain: f(b) >= 1", "lemma chain: f(b) >= 2"],
    ["    f(b) >= b by grows", "    f(b) >= b by algebra", "    f(b) >= b by definition"],
    ["         >= 1 by big", "         >= 1 by algebra", "         >= 2 by big"],
    [
        "lemma last: f(b)/a >= 1/a by chain",
        "lemma last: f(b)/a >= 1/a by algebra",
        "lemma last: f(b)/b <= 0 by chain",
    ],
]
ALGORITHM = """
given integers n >= 1, k >= 2
algorithm Uniform for t in 1..n, i in 1..k:
    P[t,i] = 1/k
    Q[t,i] = [i = 1]
    draw A[t] from P[t]
    X[t] = [A[t] = 1]
lemma mean: E[X[t] | t-1] = 1/k for t in 1..n by draw, definition
"""


def said(session, text):
    try:
        checked = session.check(block(text))
    except InputError as error:
        return str(error)
    return [
        (each.name, each.status, each.waiting_for, [(e.message, e.position) for e in each.failures])
        for each in checked.results
    ]


@pytest.fixture(scope="module")
def watching(session):
    return Session(solver=session.solver, record=LibraryRecord.usual(), incremental=True)


@pytest.fixture(autouse=True)
def brief_searches(monkeypatch):
    """Nearly all the time would go to looking for counterexamples to true lines."""
    sample = counterexamples.sample
    monkeypatch.setattr(
        counterexamples, "sample", lambda claim, solver, _: sample(claim, solver, 0.05)
    )


@pytest.mark.slow
def test_a_series_of_edits(watching, session):
    edits = [(place, line) for place, lines in enumerate(LINES) for line in lines[1:]]
    random.Random(0).shuffle(edits)
    right, statuses = [each[0] for each in LINES], set()
    # Each edit is undone after the next one is made.
    for pair in zip([(0, right[0]), *edits], edits, strict=False):
        text = "\n".join((dict(enumerate(right)) | dict(pair)).values())
        fresh = said(session, text)
        assert said(watching, text) == fresh, text
        statuses |= {"error"} if isinstance(fresh, str) else {each[1] for each in fresh}
    assert statuses >= {"proved", "refuted", "undecided", "blocked", "error"}
    assert {each[1] for each in said(watching, "\n".join(right))} == {"proved"}


def test_a_series_of_edits_that_are_first_checked_quickly(watching, session, monkeypatch):
    monkeypatch.setattr(budget, "QUICK_WORK", 10)
    edits = [(place, line) for place, lines in enumerate(LINES) for line in lines[1:]]
    kinds = set()
    for place, line in random.Random(1).sample(edits, 12):
        text = "\n".join(line if n == place else each[0] for n, each in enumerate(LINES))
        early, deferred = first_pass(watching, partial(said, watching, text))
        fresh = said(session, text)
        assert (said(watching, text) if deferred else early) == fresh, text
        for first, last in zip(early, fresh, strict=True) if early != fresh else ():
            assert first[1] in (last[1], "undecided", "blocked"), text
        kinds.add((bool(deferred), early == fresh))
    assert kinds >= {(False, True), (True, False)}


def test_edits_of_an_algorithm(watching, session):
    changes = [
        ("", ""),
        ("from P", "from Q"),
        ("[A[t] = 1]", "[A[t] = 0]"),
        ("] = 1/k\n", "] = 1\n"),
    ]
    for old, new in [*changes, changes[0]]:
        assert old in ALGORITHM
        text = ALGORITHM.replace(old, new)
        fresh = said(session, text)
        assert said(watching, text) == fresh, text
        assert (fresh[-1][1] == "proved") is (old == new)


@pytest.mark.sampled(every=4)
@pytest.mark.parametrize("reason", ["algebra", "auto"])
@pytest.mark.parametrize("tables", ["PQ", "QP"])
def test_what_was_found_under_one_draw_is_not_kept_for_another(session, reason, tables):
    watching = Session(solver=session.solver, record=LibraryRecord.usual(), incremental=True)
    for table in tables:
        text = ALGORITHM.replace("draw, definition", reason).replace("from P", f"from {table}")
        assert said(watching, text) == said(session, text)


def test_what_was_found_of_one_definition_is_not_kept_for_its_namesake(session, tmp_path):
    watching, path = (
        Session(solver=session.solver, record=LibraryRecord.usual(), incremental=True),
        tmp_path / "it.md",
    )
    (tmp_path / "beside.md").write_text("```proof\ndefine f(x) = x\n```")
    lines = ["lemma it: f(y) = 2*y for real y by auto", "define f(x) = 2*x"]
    for order, verdict in ((lines, Verdict.REFUTED), (lines[::-1], Verdict.PROVED)):
        path.write_text("\n".join(["```proof", "import beside", *order, "```"]))
        assert watching.check(read_document(str(path))).verdict is verdict


def test_only_the_edited_line_is_proved_again(watching, monkeypatch):
    text = "\n".join(each[0] for each in LINES)
    watching.check(block(text))
    attempt, tried = line_prover.prove_from_reasons, []

    def counted(context, entry, *rest):
        tried.append(entry.name)
        return attempt(context, entry, *rest)

    monkeypatch.setattr(line_prover, "prove_from_reasons", counted)
    edited = "# Every line moves.\n" + text.replace("f(b)/a >= 1/a", "f(b)/a >= 1/a - 5")
    assert watching.check(block(edited)).verdict is Verdict.PROVED
    assert tried == ["last"]


def test_work_that_was_given_up_for_a_false_line_is_done_once_it_is_true(watching, monkeypatch):
    monkeypatch.setattr(budget, "QUICK_WORK", 0)
    text = "given real a\nassume big: a > 1\nlemma small: 1/a {} 1 by big"
    assert watching.check(block(text.format(">"))).verdict is Verdict.REFUTED
    assert watching.check(block(text.format("<"))).verdict is Verdict.PROVED


def test_a_contradiction_goes_with_the_false_lemma_that_gave_it(watching):
    # This can hold, but no search finds such a number.
    text = "given real a\n{}\nlemma same:\n    assume exp(a) + a = 2\n    show a = a"
    before = said(watching, text.format("standing lemma false: exp(a) + a <= 1"))
    assert [each[1] for each in before] == ["refuted", "undecided"]
    assert said(watching, text.format("")) == [("same", "no-instance", (), [])]
