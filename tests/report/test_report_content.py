import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from report_samples import SMALL

from proofcheck.checking.session import Session
from proofcheck.report import content as c
from proofcheck.report.material import gather
from proofcheck.report.outline import Choices, outline
from proofcheck.report.writing import FORMATS, report_text
from proofcheck.syntax.documents import parse_document
from proofcheck.syntax.errors import InputError

WHOLE = [kind for kind in FORMATS if kind != "fragment"]


def all_of(kind, material, **choices):
    report = outline(material, Choices(sampled=False, **choices))
    return [each for each in c.walk(report) if isinstance(each, kind)]


def edges(material, **choices):
    (graph,) = all_of(c.Graph, material, **choices)
    return {(graph.nodes[a].number, graph.nodes[b].number) for a, b in graph.edges}


def test_the_committed_report_is_current(written):
    committed = Path(__file__).parents[2] / "notes" / "exp3.md"
    advice = "run `proofcheck report exp3 -o notes/exp3.md --force`"
    assert committed.read_text(encoding="utf-8") == written("exp3", "markdown"), advice


def test_the_map_follows_what_was_used(material):
    assert edges(material("small")) == {("1.1", "1.2"), ("1.2", "2.1")}
    into_regret = {source for source, target in edges(material("exp3")) if target == "5.1"}
    assert into_regret == {"2.2", "2.3", "3.1", "4.1"}


@pytest.mark.parametrize("portable", [False, True])
def test_a_needless_citation_draws_no_arrow(session, portable):
    source = SMALL.replace("g(a + 1) > 0\n    by larger", "a > 0\n    by larger")
    source = source[: source.index("figure")] + "```\n"
    found = gather(parse_document(source), session, audit=False)
    assert edges(found, portable=portable) == {("1.1", "1.2")}


def test_every_cited_result_can_be_looked_up(material):
    for name in ("exp3", "puzzle"):
        report = outline(material(name), Choices(sampled=False))
        links = {each.anchor for each in c.walk(report) if isinstance(each, c.Link)}
        assert "result-exp_second_order" in links <= c.anchors_in(report)


@pytest.mark.parametrize("kind", FORMATS)
def test_students_get_no_notes(written, kind):
    assert "SECRET" not in written("small", kind)


@pytest.mark.parametrize("kind", WHOLE)
def test_the_lecturer_gets_them_on_request(written, kind):
    found = re.findall(r"SECRET-(\w+)", written("small", kind, notes=True))
    assert found == ["NOTE", "HINT", "ANSWER"]


@pytest.mark.parametrize("kind", FORMATS)
def test_steps_are_picked_and_ordered(written, kind):
    text = written("exp3", kind, steps=("5.1", "2.3")).replace("\\", "")
    proved = re.findall(r"(?:Theorem|Lemma)\W+(?:strong\W+code\W|textsf\W)?([a-z]\w+)", text)
    assert [e for e in proved if e in ("arm_regret", "mixture_is_reward")][-2:] == [
        "arm_regret",
        "mixture_is_reward",
    ]
    assert "loss_weights" not in proved


def test_a_step_recalls_the_definitions_that_it_needs(material):
    anchors = [each.anchor for each in all_of(c.Paragraph, material("exp3"), steps=("3.1", "2.1"))]
    defined = [each for each in anchors if each.startswith("definition")]
    assert defined == ["definition-y", "definition-V", "definition-W"]


def test_a_result_or_a_heading_can_be_picked(material):
    boxes = all_of(c.Box, material("exp3"), steps=("total_variance", "running it"))
    assert [each.anchor for each in boxes if each.kind == "result"] == ["result-total_variance"]


def test_an_unknown_step_is_refused(material):
    with pytest.raises(InputError, match="Did you mean `larger`"):
        report_text(material("small"), steps=["largre"])


def test_a_failing_file_shows_its_link_and_counterexample(material, written):
    found = material("failing")
    assert found.exit_code == 1
    assert [row.fault for row in all_of(c.Row, found)] == ["refuted", ""]
    (graph,) = all_of(c.Graph, found)
    assert [node.status for node in graph.nodes] == ["false-line", "blocked"]
    for kind in WHOLE:
        assert "Counterexample" in written("failing", kind)
        assert "This file is not proved" in written("failing", kind)


@pytest.mark.parametrize("kind", WHOLE)
def test_a_puzzle_keeps_its_answer_for_the_end(written, kind):
    text = written("puzzle", kind).partition("</style>")[2] or written("puzzle", kind)
    question, _, answer = text.rpartition("Find the error")[2].partition("The answer")
    assert "exp_second_order" in question.replace("\\", "")
    for secret in ("refuted", "Counterexample", "THE-CURE"):
        assert secret not in question
        assert secret in answer


def test_the_audit_says_why_each_hypothesis_is_needed(material):
    (fold,) = (
        each
        for each in all_of(c.Fold, material("small"), details=True)
        if each.summary == ("Why is this needed?",)
    )
    positive, large = (
        "".join(e for e in c.walk(i) if isinstance(e, str)) for i in fold.blocks[0].items
    )
    assert "larger" in positive
    assert "Counterexample" in positive
    assert "It is not needed" in large


def test_values_on_a_run_have_their_slack(material):
    (box,) = (
        each
        for each in all_of(c.Box, material("exp3"), details=True, steps=("weight_ratio",))
        if each.anchor == "result-weight_ratio"
    )
    (table,) = (each for each in c.walk(box) if isinstance(each, c.Table))
    whole, *links = (float(row[-1][0]) for row in table.rows)
    assert [slack > 0 for slack in links] == [False, False, True, False, True, False]
    assert whole == pytest.approx(sum(links), rel=0.01)


def test_obligations_are_folded_under_the_result():
    with Session() as session:
        text = report_text(gather(parse_document(SMALL), session, audit=False))
    assert "<strong>Z3</strong>: <math" in text and "<strong>SymPy</strong>: <math" in text
    assert "declare-fun" not in text


def test_markdown_keeps_an_authors_text_as_text(written):
    tokens = MarkdownIt("commonmark").enable("table").parse(written("hostile", "markdown"))
    inline = [child for token in tokens for child in token.children or ()]
    tags = [each.content for each in (*tokens, *inline) if each.type.startswith("html")]
    assert all(re.fullmatch(r'(<a name="[\w.-]+">|</a>|\s)+', each) for each in tags)
    links = [each.attrs["href"] for each in inline if each.type == "link_open"]
    assert all(each.startswith(("#", "https://example.invalid/")) for each in links)
    assert "image" not in [each.type for each in inline]
    assert any(
        "<script>alert(2)</script>" in each.content for each in inline if each.type == "text"
    )
    formulas = re.findall(r"(?<!\\)\$`(.*?)`\$", written("hostile", "markdown"))
    formulas += [each.content for each in tokens if each.info in ("math", "mermaid")]
    assert formulas
    assert not [each for each in formulas if re.search(r"\\input|\\href|\\def|<script", each)]
