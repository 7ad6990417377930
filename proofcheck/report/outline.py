"""Puts a report together, in the order of the file or of the chosen steps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from proofcheck.checking import wording
from proofcheck.checking.results import Verdict
from proofcheck.checking.wording import hiding_note
from proofcheck.report import content as c
from proofcheck.report import overview
from proofcheck.report.declarations import declaration, is_measure, measures_paragraph, notation_key
from proofcheck.report.failures import why_needed
from proofcheck.report.figures.drawing import figure
from proofcheck.report.material import Material
from proofcheck.report.parts import Part, Passage, chosen_parts, opening_length, parts_of
from proofcheck.report.proofs import result_box
from proofcheck.report.prose import phrase, prose
from proofcheck.syntax import tree

_ASIDE_TITLES = {"notes": "Lecturer’s note", "hint": "Hint", "answer": "Answer"}
_Declaration = tree.Given | tree.Assume | tree.Define | tree.Process | tree.Algorithm


@dataclass(frozen=True)
class Choices:
    """What a report includes.

    `notes` adds the lecturer's notes, hints and answers, and `details` the folds beneath each
    result. `sampled` allows figures that need many runs. `portable` leaves out whatever Z3 might
    find differently on another machine. `terse` leaves out what would not be said in a lecture.
    """

    steps: tuple[str, ...] = ()
    notes: bool = False
    details: bool = False
    sampled: bool = True
    portable: bool = False
    terse: bool = False


def outline(material: Material, choices: Choices) -> c.Report:
    document, puzzle = material.document, material.is_puzzle
    parts = parts_of(document)
    writer = _Writer(material, choices)
    sections = writer.opening(parts[: opening_length(parts)])
    if not puzzle:
        sections += overview.map_section(
            material, parts, only_cited=choices.portable, details=choices.details
        )
    sections += map(writer.section, chosen_parts(document, choices.steps))
    if not puzzle:
        sections[0] = replace(sections[0], blocks=overview.faults(material) + sections[0].blocks)
    if not choices.terse:
        sections += overview.quoted_section(material, sections)
    sections += [writer.answer()] if puzzle else overview.trust_section(material)
    name = overview.file_name(document.file)
    kept = tuple(each for each in sections if each.title or each.blocks)
    return c.Report(phrase(document.title) or (name,), _subtitle(material, choices, name), kept)


def _subtitle(material: Material, choices: Choices, name: str) -> c.Line:
    copy = " Lecturer’s copy." if choices.notes else ""
    if material.is_puzzle:
        return (f"Find the error.{copy}",)
    results = material.checked.results
    status = c.Status(overview.worst_status(results))
    tally = f" ({wording.tally(results)}).{copy}"
    return (status, " · Checked by proofcheck from ", c.Code(name), tally)


@dataclass
class _Writer:
    """`stated` keeps the declarations that the reader has met so far."""

    material: Material
    choices: Choices
    stated: list[tree.Item] = field(default_factory=list)

    def opening(self, parts: Sequence[Part]) -> list[c.Section]:
        """The theorem is stated as soon as the algorithm and its hypotheses are."""
        entries = [entry for part in parts for entry in part.entries]
        declared = [entry for entry in entries if isinstance(entry, _Declaration)]
        has_headline = any(isinstance(each, tree.Algorithm) for each in declared)
        last = declared[-1] if has_headline else None
        return [self.section(part, last) for part in parts] or [c.Section((), ())]

    def section(self, part: Part, before_theorem: tree.Item | None = None) -> c.Section:
        blocks = list(self._recalled(part))
        entries = part.entries
        if self.choices.terse and _only_directs(part):
            entries = tuple(each for each in entries if not isinstance(each, tree.Prose))
        measures = [each for each in entries if is_measure(each)]
        for entry in entries:
            if measures and entry is measures[0] and not self.choices.terse:
                blocks.append(measures_paragraph(self.material, measures))
            blocks += self._entry(entry)
            if entry is before_theorem:
                blocks += notation_key(self.material)
                if not self.material.is_puzzle:
                    blocks += overview.headline(self.material, self.stated)
        level = min(max(part.heading.level, 2), 3) if part.heading else 2
        anchor = part.anchor if part.heading or part.lemmas else ""
        return c.Section(part.title, tuple(blocks), anchor, part.number, level)

    def answer(self) -> c.Section:
        """The failing results again, now with their verdicts, and then the author's answer."""
        material = self.material
        failing = [each for each in material.checked.results if each.failures]
        boxes = (result_box(material, each, verdicts=True, details=False) for each in failing)
        blocks: list[c.Block] = [replace(box, anchor="") for box in boxes]
        if not failing:
            blocks.append(c.Paragraph(("The checker finds no error in this file’s own lines.",)))
        for block in material.document.blocks:
            if isinstance(block, tree.Aside) and block.kind == "answer":
                blocks += prose(block.markdown)
        return c.Section(("The answer",), (c.Fold(("Show the error",), tuple(blocks)),), "answer")

    def _recalled(self, part: Part) -> Iterator[c.Block]:
        """What the part relies on, from parts that are left out or that come later."""
        if not part.lemmas:
            return
        results = [self.material.by_name[lemma.name] for lemma in part.lemmas]
        forms = [form for result in results for form in overview.forms_of(result)]
        needed = overview.definitions_for(self.material, forms)
        for item in self.material.document.items:
            is_earlier = item.position < part.entries[0].position
            is_needed = item in needed or not isinstance(item, tree.Define)
            if is_earlier and is_needed and isinstance(item, _Declaration):
                yield from self._entry(item)

    def _entry(self, entry: Passage) -> Iterator[c.Block]:
        material, choices = self.material, self.choices
        for item, hidden in material.checked.program.hidings:
            if item is entry:
                yield from prose(hiding_note(hidden))
        match entry:
            case tree.Prose(markdown):
                yield from prose(markdown)
            case tree.Aside(kind, markdown):
                if choices.notes and not (kind == "answer" and material.is_puzzle):
                    title = c.Paragraph((c.strong(_ASIDE_TITLES[kind]),))
                    yield c.Box("notes", (title, *prose(markdown)))
            case tree.Lemma():
                yield from self._results(entry)
            case tree.Directive("figure"):
                yield figure(material, entry, choices.sampled)
            case _ if isinstance(entry, _Declaration) and not any(
                entry is each for each in self.stated
            ):
                self.stated.append(entry)
                yield from declaration(material, entry)
                if choices.details:
                    yield from why_needed(material, {entry.position})

    def _results(self, lemma: tree.Lemma) -> Iterator[c.Block]:
        """A declaration's definedness is shown before the first result that follows it."""
        material, lemmas = self.material, self.material.document.lemmas
        for result in material.checked.results:
            later = (each for each in lemmas if each.position >= result.position)
            if next(later, lemmas[-1]) is not lemma:
                continue
            is_routine = result.kind == "definition" and result.verdict is Verdict.PROVED
            if result.kind == "definition" and material.is_puzzle:
                continue
            if not (is_routine and self.choices.terse):
                yield result_box(
                    material, result, verdicts=not material.is_puzzle, details=self.choices.details
                )


def _only_directs(part: Part) -> bool:
    """Whether its formal lines are all directives, some of them for the simulator."""
    items = [each for each in part.entries if not isinstance(each, tree.Prose | tree.Aside)]
    return all(isinstance(each, tree.Directive) for each in items) and any(map(is_measure, items))
