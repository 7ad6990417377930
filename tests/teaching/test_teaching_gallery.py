"""The shipped mistakes are tests themselves. These show that such a test can fail."""

import pytest
from proof_texts import MISTAKE
from teaching_support import COURSE, edited, sheet_of

from proofcheck.syntax import tree
from proofcheck.syntax.documents import parse_document, read_document, shipped_names
from proofcheck.syntax.errors import InputError
from proofcheck.teaching.gallery import departures, marked_lines

pytest_plugins = ["pytester"]

PEEKING = """\
```proof
given integer n >= 1
algorithm Peek for t in 1..n, i in 1..2:
    x[t,i] = [A[t] = i]
    P[t,i] = 1/2
    draw A[t] from P[t]
lemma bounded: x[t,1] <= 1 for t in 1..n by definition
mistake "x[t,i] ="
```
"""


def departures_of(session, text):
    document = parse_document(text)
    return departures(session, document, marked_lines(document))


def test_a_mistake_passes_only_if_it_is_refuted_at_its_line_alone(session):
    assert departures_of(session, MISTAKE) == []
    elsewhere = departures_of(session, edited(MISTAKE, ('"by algebra"', '"by arithmetic"')))
    assert elsewhere[0] == "line 5 is marked as the mistake, but it holds."
    mended = edited(MISTAKE, ("u >= 0", "0 <= u <= 1"))
    assert departures_of(session, mended) == ["line 4 is marked as the mistake, but it holds."]
    twice = edited(MISTAKE, ("mistake", "lemma other: u < 0\nmistake"))
    assert "is false" in departures_of(session, twice)[0]


def test_a_refused_definition_is_a_mistake_but_a_misspelling_is_not(session):
    assert departures_of(session, PEEKING) == []
    misspelt = edited(MISTAKE, ("by algebra", "by algebra, nothing"))
    assert "unknown name `nothing`" in departures_of(session, misspelt)[0]


@pytest.mark.parametrize("quoted", ['"u + 1"', '"nowhere"', "4"])
def test_a_mark_must_quote_one_line(quoted):
    with pytest.raises(InputError, match="quot"):
        marked_lines(parse_document(edited(MISTAKE, ('"by algebra"', quoted))))


@pytest.mark.parametrize("name", [each for each in shipped_names() if each.startswith("mistakes/")])
def test_each_shipped_mistake_is_marked_and_explained(name):
    document = read_document(name)
    assert marked_lines(document)
    (answer,) = (each for each in document.blocks if isinstance(each, tree.Aside))
    assert answer.kind == "answer"
    assert "Why it tempts" in answer.markdown and "How to mend it" in answer.markdown


def test_pytest_judges_mistakes_and_exercises(pytester, session, monkeypatch):
    monkeypatch.setattr("proofcheck.pytest_items.shared_session", lambda _: session)
    sheet = sheet_of(session, COURSE, prove=["2"])
    mended = edited(MISTAKE, ("u >= 0", "0 <= u <= 1"))
    files = {"wrong": MISTAKE, "mended": mended, "blank": sheet.blank, "solved": sheet.solved}
    pytester.makefile(".proof.md", **files)
    passed, skipped, failed = pytester.inline_run().listoutcomes()
    assert {each.nodeid for each in passed} == {
        "wrong.proof.md::mistake",
        "solved.proof.md::2-product",
    }
    assert (len(skipped), len(failed)) == (0, 2)
