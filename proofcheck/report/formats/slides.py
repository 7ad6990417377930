"""The report as a deck of slides."""

from collections.abc import Iterator
from typing import TypeGuard

from proofcheck.report import content as c
from proofcheck.report.formats.html import blocks_html, heading_html, whole_file
from proofcheck.report.formats.html_text import HtmlText, tag
from proofcheck.report.formats.pagination import slides_of


def deck(report: c.Report) -> str:
    text = HtmlText(c.anchors_in(report))
    has_notes = any(map(_is_note, c.walk(report)))
    keys = "→ or a clicker goes on, ← goes back, ↓ skips to the next slide, F fills the screen"
    keys += ", N shows the notes." if has_notes else "."
    opening = (
        tag("h1", text.line(report.title))
        + tag("p", text.line(report.subtitle), class_="subtitle")
        + tag("p", keys, class_="keys scripted")
    )
    slides = [tag("section", tag("div", opening, class_="body"), class_="slide opening")]
    for section in report.sections:
        slides += _slides(text, section, report.title)
    footer = tag("div", class_="progress scripted", aria_live="polite")
    return whole_file(report.title, tag("main", "\n".join(slides) + footer), "slides")


def _is_note(content: object) -> TypeGuard[c.Box]:
    return isinstance(content, c.Box) and content.kind == "notes"


def _with_one_note(blocks: c.Blocks) -> c.Blocks:
    """Notes float over the slide, where several would hide one another."""
    notes = tuple(inner for block in blocks if _is_note(block) for inner in block.blocks)
    others = tuple(block for block in blocks if not _is_note(block))
    return (*others, c.Box("notes", notes)) if notes else others


def _slides(text: HtmlText, section: c.Section, title: c.Line) -> Iterator[str]:
    usual = heading_html(text, section) or text.line(title)
    for place, blocks in enumerate(slides_of(section.blocks)):
        has_theorem = any(isinstance(each, c.Box) and each.kind == "headline" for each in blocks)
        heading = tag("h2", "The theorem" if has_theorem else usual)
        body = tag("div", blocks_html(text, _with_one_note(blocks)), class_="body")
        yield tag("section", heading + body, class_="slide", id="" if place else section.anchor)
