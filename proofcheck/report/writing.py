"""From a proof file to the text of its report, in any format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from proofcheck.program.recursion_limit import deep_recursion
from proofcheck.report import content as c
from proofcheck.report.formats.markdown import markdown
from proofcheck.report.formats.page import page
from proofcheck.report.formats.slides import deck
from proofcheck.report.formats.tex import document, fragment
from proofcheck.report.material import Material
from proofcheck.report.outline import Choices, outline


@dataclass(frozen=True)
class Format:
    write: Callable[[c.Report], str]
    choices: Choices


FORMATS = {
    "page": Format(page, Choices(details=True, marks=True)),
    "slides": Format(deck, Choices(terse=True, marks=True)),
    "markdown": Format(markdown, Choices(sampled=False, portable=True)),
    "tex": Format(document, Choices()),
    "fragment": Format(fragment, Choices(sampled=False)),
}


def report_text(
    material: Material,
    kind: str = "page",
    *,
    steps: Sequence[str] = (),
    notes: bool = False,
    sampled: bool = True,
) -> str:
    """`kind` is one of `FORMATS`. Without `sampled`, figures that need many runs are left out."""
    chosen = FORMATS[kind]
    sampled = sampled and chosen.choices.sampled
    choices = replace(chosen.choices, steps=tuple(steps), notes=notes, sampled=sampled)
    with deep_recursion():
        return chosen.write(outline(material, choices))
