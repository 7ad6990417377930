"""Splits a file at its headings, and picks the parts that `--steps` asks for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from proofcheck.report import content as c
from proofcheck.report.prose import reader_for
from proofcheck.syntax import tree
from proofcheck.syntax.errors import InputError, Position, did_you_mean

Passage = tree.Prose | tree.Aside | tree.Item


@dataclass(frozen=True)
class Part:
    """What stands under one heading. A heading below a step's own belongs to that `step`."""

    heading: tree.Heading | None
    step: str | None
    anchor: str
    entries: tuple[Passage, ...] = ()
    title: c.Line = ()

    @property
    def number(self) -> str:
        return (self.heading and self.heading.step) or ""

    @property
    def lemmas(self) -> tuple[tree.Lemma, ...]:
        return tuple(each for each in self.entries if isinstance(each, tree.Lemma))


def parts_of(document: tree.Document) -> list[Part]:
    """The first part has no heading: it is what follows the file's title."""
    parts, prose = [Part(None, None, "opening")], reader_for(document)
    step, step_level, titled = None, 0, False
    for block in document.blocks:
        if not isinstance(block, tree.Heading):
            entries = block.items if isinstance(block, tree.Formal) else (block,)
            parts[-1] = replace(parts[-1], entries=(*parts[-1].entries, *entries))
        elif block.level == 1 and not (titled or block.step):
            titled = True
        else:
            if block.step or block.level <= step_level:
                step, step_level = block.step, block.level
            is_new = block.step and all(each.step != block.step for each in parts)
            name = ("step", str(block.step)) if is_new else ("section", str(len(parts)))
            parts.append(Part(block, step, c.anchor(*name), title=prose.phrase(block.text)))
    return parts


def opening_length(parts: Sequence[Part]) -> int:
    """How many parts come before the first step or result."""
    return next((place for place, each in enumerate(parts) if each.step or each.lemmas), len(parts))


def chosen_parts(document: tree.Document, steps: Sequence[str]) -> list[Part]:
    """The parts after the opening: all, or those of the given steps, results and headings."""
    parts = parts_of(document)
    body = parts[opening_length(parts) :]
    if not steps:
        return body
    chosen: dict[str, Part] = {}
    for wanted in steps:
        found = list(_matching(body, wanted))
        if not found:
            names = [lemma.name for lemma in document.lemmas]
            names += [p.step or p.heading.text for p in body if p.heading]
            message = f"there is no step, result or heading `{wanted}`."
            raise InputError(message + did_you_mean(wanted, names), Position(document.file))
        for whole, part in found:
            earlier = chosen[part.anchor].entries if part.anchor in chosen else ()
            kept = {id(entry) for entry in (*earlier, *part.entries)}
            entries = tuple(entry for entry in whole.entries if id(entry) in kept)
            chosen[part.anchor] = replace(whole, entries=entries)
    return list(chosen.values())


def _matching(parts: Sequence[Part], wanted: str) -> Iterator[tuple[Part, Part]]:
    """Each part that is meant, with as much of it as is meant."""
    for part in parts:
        if wanted == part.step or (part.heading and wanted.lower() == part.heading.text.lower()):
            yield part, part
        elif any(lemma.name == wanted for lemma in part.lemmas):
            entries = (e for e in part.entries if not isinstance(e, tree.Lemma) or e.name == wanted)
            yield part, replace(part, entries=tuple(entries))
