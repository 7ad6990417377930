"""Whole files: their encodings, their fences, their limits, and text of any kind."""

import sys
from random import Random

import pytest
from sweeps import slow

from proofcheck.program.loading import load, resolved
from proofcheck.program.writing import spelled_out
from proofcheck.syntax import limits, tree
from proofcheck.syntax.claims import document_claims
from proofcheck.syntax.documents import parse_document, read_document
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.printer import show

EXP3 = read_document("exp3")
LEMMA = "lemma a: 1 = 1\n    by algebra\n"


def block(text):
    return f"```proof\n{text}```\n"


def spaced(item):
    """A directive keeps its text as it was typed, indentation included."""
    return (item.keyword, item.text.split()) if isinstance(item, tree.Directive) else item


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n        ", "\n\t\t").replace("\n    ", "\n\t"),
    ],
    ids=["CRLF", "CR", "BOM", "tabs"],
)
def test_other_encodings_read_like_the_clean_file(change, tmp_path):
    path = tmp_path / "proof.md"
    path.write_bytes(change(EXP3.source).encode())
    for document in (read_document(path), parse_document(change(EXP3.source))):
        assert list(map(spaced, document.items)) == list(map(spaced, EXP3.items))
        assert [each.end_line for each in document.items] == [each.end_line for each in EXP3.items]


@pytest.mark.parametrize(
    "opening",
    [
        *("```prof", "```Proof", "``proof", "```", "```python", "'''proof", "```proof lemma"),
        *("    ```proof", "~~~proof", "````proof", "``` proof", "```{proof}", "", "<!--\n```proof"),
        *(
            "```text\nunclosed\n```proof",
            "```notes\nunclosed\n```proof",
            "- ```proof",
            "> ```proof",
        ),
        *("```text\nunclosed\n```prof", "```notes\nunclosed\n```Proof", "```proof\n```proof"),
    ],
)
@pytest.mark.parametrize("lemma", [LEMMA, "standing theorem a :\n    show 1 = 1\n"])
def test_a_mistyped_fence_never_lets_a_lemma_vanish(opening, lemma):
    try:
        document = parse_document(f"{block('lemma b: 2 = 2' + chr(10))}\n{opening}\n{lemma}```\n")
    except InputError as error:
        assert error.position.line >= 4
    else:
        assert [each.name for each in document.lemmas] == ["b", "a"]


@pytest.mark.parametrize("before", ["rewards x,", "bound (1", "assume 1 < 2 \\", "notation S as {"])
def test_an_unfinished_line_never_swallows_a_lemma(before):
    try:
        document = parse_document(block(f"{before}\n{LEMMA}"))
    except InputError as error:
        assert error.position.line == 2
    else:
        assert len(document.lemmas) == 1


def test_a_lemma_may_be_quoted():
    assert parse_document(f"```text\n{LEMMA}```\n").lemmas == ()


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"\xff\xfe\x00", "UTF-8"), (b"x" * (limits.FILE_BYTES + 1), "at most")],
    ids=["binary", "huge"],
)
def test_an_unreadable_file_is_refused(content, words, tmp_path):
    (tmp_path / "proof.md").write_bytes(content)
    with pytest.raises(InputError, match=words):
        read_document(tmp_path / "proof.md")


DOUBLING = "".join(f"    let a{m + 1} = a{m} + a{m}\n" for m in range(60))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"given real a0\nlemma a:\n{DOUBLING}    show a60 = 0\n", "parts"),
        ("lemma a: 1 = 1\n" + "    1 = 1\n" * 2_001, "lines"),
        ("lemma a: 1 = 1\n    1 = 1\n" + ("    " + "=1" * 1_000 + "\n") * 3, "links"),
        ("assume c\n" * 2_001, "declarations"),
        ("lemma a: 1 = 1\n" + "    case 1 = 2: by ?\n" * 600 + "    otherwise: by ?\n", "nested"),
    ],
    ids=["lets", "lines", "links", "declarations", "otherwise"],
)
def test_a_proof_past_a_limit_is_refused(text, words):
    with pytest.raises(InputError, match=words) as caught:
        load(parse_document(block(text)))
    assert caught.value.position.line > 1


def test_a_link_carries_its_cases_and_its_induction_hypothesis():
    text = (
        "given integer n\ngiven reals f[t]\n"
        "lemma a: f[t] = t for t in 0..n\n    induction on t\n    let u = t - 1\n"
        "    case t = 0: by ?\n    otherwise:\n        f[t] = f[u] + 1\n"
    )
    link = resolved(document_claims(parse_document(block(text)))["a"][1])
    assert show(spelled_out(link.statement)) == "f[t] = f[t-1] + 1"
    premises = [show(spelled_out(each)) for each in link.premises]
    assert premises == ["t > 0 -> 0 <= t - 1 -> t - 1 <= n -> f[t-1] = t - 1", "not t = 0"]


PIECES = [
    *"()[]|,:?^*/+-=<>\\#'\"`\t\n η²√≤\x00\x0c\u2028٣",
    *("\n    ", "..", "->", "=>", "1e9", "0", "```", "```proof\n", " for i in 1..k", " by "),
    *("lemma ", "have ", "let ", "show ", "case ", "otherwise:", "induction on t", "given "),
    *("real ", "random ", "assume ", "define ", "draw ", "adversary ", "E[", "Pr(", " is fixed"),
]


@pytest.mark.parametrize("count", [200, slow(1_000)])
def test_any_text_gives_a_document_or_an_input_error(count):
    random = Random(0)
    blocks = [part.split("```")[0] for part in EXP3.source.split("```proof\n")[1:]]
    outcomes = []
    for _ in range(count):
        text = random.choice(blocks)
        for _ in range(random.randrange(1, 4)):
            start = random.randrange(len(text) + 1)
            end = start + random.choice((0, 0, 1, 5, 40))
            text = text[:start] + random.choice(["", *PIECES]) + text[end:]
        try:
            document_claims(parse_document(block(text)))
            outcomes.append(True)
        except InputError as error:
            assert error.position.line >= 1 or "\x00" in text, text
            outcomes.append(False)
    assert 0.05 < sum(outcomes) / count < 0.95


def calls_made(text):
    """Work is counted in calls, which unlike time does not depend on the machine."""
    count = 0

    def counter(*_):
        nonlocal count
        count += 1

    sys.setprofile(counter)
    try:
        document_claims(parse_document(text))
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.parametrize(
    "make",
    [
        lambda size: block(LEMMA) * size,
        lambda size: block("lemma a: 1 = 1\n    1 = 1 by a\n" + "    = 1 by a\n" * size),
        lambda size: block("lemma a: 1 = 1\n" + "    case x = 1: by a\n" * size),
        lambda size: block("given real x > 0\n" * size + LEMMA),
        lambda size: "# 1.1 A step\n\nProse.\n\n" * size,
    ],
    ids=["lemmas", "links", "cases", "givens", "headings"],
)
def test_work_grows_in_proportion_to_the_file(make):
    assert calls_made(make(200)) < 11 * calls_made(make(20))


@pytest.mark.parametrize(
    ("label", "kind"),
    [
        ("notes for me", "notes"),
        ("Hint 2", "hint"),
        ("answer:", "answer"),
        ("{.notes}", "notes"),
        ("hints for step 2", "hint"),
        ("answers 1-3", "answer"),
        ("notes_for_me", "notes"),
        ("note to self", "notes"),
    ],
)
def test_a_private_block_stays_private_whatever_follows_its_name(label, kind):
    (block,) = parse_document(f"```{label}\nsecret\n```\n").blocks
    assert (block.kind, block.markdown) == (kind, "secret\n")
