"""The report as a deck, with a slide for each section. Its script cuts those that are too long."""

from proofcheck.report import content as c
from proofcheck.report.formats.html import blocks_html, heading_html, whole_file
from proofcheck.report.formats.html_text import HtmlText, tag


def deck(report: c.Report) -> str:
    text = HtmlText(c.anchors_in(report))
    has_notes = any(isinstance(part, c.Box) and part.kind == "notes" for part in c.walk(report))
    keys = "→ or a clicker goes on, ← goes back, ↓ skips to the next slide, F fills the screen"
    keys += ", N shows the notes." if has_notes else "."
    opening = (
        tag("h1", text.line(report.title))
        + tag("p", text.line(report.subtitle), class_="subtitle")
        + tag("p", keys, class_="keys scripted")
    )
    slides = [tag("section", tag("div", opening, class_="body"), class_="slide opening")]
    slides += (_slide(text, section, report.title) for section in report.sections if section.blocks)
    footer = tag("div", class_="progress scripted", aria_live="polite")
    body = tag("main", "\n".join(slides) + footer)
    return whole_file(report.title, body, "slides.css", "pagination.js", "slides.js")


def _slide(text: HtmlText, section: c.Section, title: c.Line) -> str:
    blocks: list[c.Block] = []
    for block in section.blocks:
        blocks += block.blocks if isinstance(block, c.Fold) else [block]
    heading = tag("h2", heading_html(text, section) or text.line(title))
    body = tag("div", blocks_html(text, tuple(blocks)), class_="body")
    return tag("section", heading + body, class_="slide", id=section.anchor)
