"""What a site publishes, and what is kept out of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from proofcheck.checking.session import Session
from proofcheck.checking.validation import validate
from proofcheck.program.entries import Entry, Program
from proofcheck.program.loading import library_programs
from proofcheck.report.figures.requests import validate_figures
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.documents import (
    ASIDES,
    is_shipped,
    parse_document,
    read_document,
    shipped_names,
)
from proofcheck.syntax.errors import InputError, Position
from proofcheck.teaching.exercises import is_exercise, read_exercise
from proofcheck.teaching.grading.standard import Standard, standard_of
from proofcheck.teaching.grading.submissions import mark_text
from proofcheck.teaching.hints import shipped_model
from proofcheck.teaching.seal import SEALED, is_stale
from proofcheck.teaching.setting.choosing import set_exercise
from proofcheck.teaching.setting.composing import HOW_TO_CHECK, HOW_TO_CHECK_VALUES, Request

_PRACTICE = {
    "give-the-reasons": ("exp3", Request(("2.2", "2.3"), "reasons")),
    "fill-in-the-links": ("exp3", Request(("3.1", "3.2"), "links")),
    "write-a-proof": ("exponential", Request(("exp_second_order",))),
    "find-a-counterexample": ("mistakes/gain-estimates", Request(refute=("weighted_growth",))),
}
_IN_A_BROWSER = "Each line is checked as you type. When you are done, download this file."


@dataclass(frozen=True)
class Proof:
    """`text` is what a student may edit, and `imports` the lecturer's files that it needs."""

    name: str
    group: Literal["proofs", "puzzles", "library"]
    document: tree.Document
    text: str
    imports: dict[str, str]


@dataclass(frozen=True)
class Homework:
    """A student starts from `text`. The `blank` has the hints too, which are given on request."""

    name: str
    standard: Standard
    text: str
    blank: str


def shipped_documents(session: Session) -> list[tree.Document]:
    """Every shipped proof, and a set of exercises for practice."""
    proofs = [read_document(name) for name in sorted(shipped_names(), key=lambda e: e != "exp3")]
    return proofs + [
        parse_document(set_exercise(session, read_document(source), request).blank, f"{name}.md")
        for name, (source, request) in _PRACTICE.items()
    ]


def contents_of(
    session: Session, documents: Sequence[tree.Document]
) -> tuple[list[Proof], list[Homework]]:
    named: dict[str, tree.Document] = {}
    for document in documents:
        # A page's name is in its address, and is what its saved work is found by.
        name = re.sub(r"[^\w-]+", "-", Path(document.file).stem).strip("-").lower() or "proof"
        if named.setdefault(name, document).file != document.file:
            message = f"its page would have the name of that of `{named[name].file}`. Rename one."
            raise InputError(message, Position(document.file))
    proofs = [_proof(session, name, each) for name, each in named.items() if not is_exercise(each)]
    return proofs, [_homework(session, name, e) for name, e in named.items() if is_exercise(e)]


def _proof(session: Session, name: str, document: tree.Document) -> Proof:
    program = validate(document)
    if not program.select():
        session.open(document)  # It refuses this, in the usual words.
    validate_figures(program)
    imports = {Path(each.file).name: _without(each, ASIDES) for each in _private_imports(program)}
    proof = Proof(name, "proofs", document, _without(document, ASIDES), imports)
    if program in library_programs():
        return replace(proof, group="library")
    return replace(proof, group="puzzles") if document.directives("mistake") else proof


def _private_imports(program: Program) -> Iterator[tree.Document]:
    """Those of the files beside it that it imports, and that they import."""
    for imported in program.imports:
        if not is_shipped(imported.document):
            yield imported.document
            yield from _private_imports(imported)


def _homework(session: Session, name: str, document: tree.Document) -> Homework:
    if is_stale(document):
        message = (
            "this is not the exercise as it was set, and may hold a solution. Name the blank copy. "
            "If you have edited that, seal it again with `proofcheck exercise FILE -o NEW`."
        )
        raise InputError(message, Position(document.file))
    standard_of(read_exercise(document))  # So that an error names the lecturer's file and line.
    text, blank = (_for_a_browser(_without(document, e)) for e in (ASIDES, ("notes", "answer")))
    standard = standard_of(read_exercise(parse_document(blank, SEALED)))
    for mark in mark_text(session, standard, text).marks:
        if not mark.faults:
            message = f"`{mark.name}` is solved in this file. Name the blank copy."
            raise InputError(message, Position(document.file))
    return Homework(name, standard, text, blank)


def _without(document: tree.Document, kinds: Sequence[str]) -> str:
    """Its text, less those kinds of blocks and the empty line after each."""
    lines = document.source.split("\n")
    for block in reversed(document.blocks):
        if isinstance(block, tree.Aside) and block.kind in kinds:
            is_spaced = lines[block.end_line : block.end_line + 1] == [""]
            del lines[block.position.line - 1 : block.end_line + is_spaced]
    return "\n".join(lines)


def _for_a_browser(text: str) -> str:
    return text.replace(HOW_TO_CHECK, _IN_A_BROWSER).replace(HOW_TO_CHECK_VALUES, _IN_A_BROWSER)


def require_unsolved(proofs: Sequence[Proof], exercises: Sequence[Homework]) -> None:
    """Refuse to publish a lecturer's own proof of a result beside the exercise that asks for it.

    Part of that proof may stand in another exercise, which asks for less of it.
    """
    programs = [validate(each.document) for each in proofs]
    for homework in exercises:
        for task in homework.standard.exercise.tasks:
            asked = homework.standard.program.by_name[task.name]
            for program in programs:
                found = program.by_name.get(task.name) or program.imported.get(task.name)
                if found and found.shape == asked.shape and not _is_public(found):
                    message = (
                        f"this would publish a solution to `{task.name}`, which the exercise "
                        f"`{homework.name}` asks for. Leave it out, or pass --with-solutions."
                    )
                    raise InputError(message, found.position)
            model = shipped_model(asked)
            known = _clues(asked) | (_clues(model) if model else set())
            for other in exercises:
                found = other.standard.program.by_name.get(task.name)
                if found and found.shape == asked.shape and _clues(found) - known:
                    message = (
                        f"the exercise `{other.name}` shows more of the proof of `{task.name}` "
                        f"than `{homework.name}` does. Leave one out, or pass --with-solutions."
                    )
                    raise InputError(message, Position(f"{other.name}.md"))


def _clues(entry: Entry) -> set[ex.Node]:
    """What its proof writes out, beyond the sides of its statement."""
    parts = list(tree.parts_of(_steps(entry)))
    links = (side for e in parts if isinstance(e, tree.Link) for side in e.statement.operands)
    haves = (each.statement for each in parts if isinstance(each, tree.Have))
    reasons = (each for each in parts if isinstance(each, tree.Reason) and each.name != "?")
    written = {each for each in (*links, *haves) if not ex.has_hole(each)}
    return {*written, *reasons}.difference(tree.parts_of(_statement(entry)))


def _statement(entry: Entry) -> ex.Expr | None:
    return entry.source.statement if isinstance(entry.source, tree.Lemma) else None


def _is_public(entry: Entry) -> bool:
    """A variant may keep a shipped result's name and words, and need a proof of its own."""
    if entry.granted or is_shipped(entry.program.document):
        return True
    model = shipped_model(entry)
    return model is not None and _steps(model) == _steps(entry)


def _steps(entry: Entry) -> Sequence[tree.Step]:
    return entry.source.proof if isinstance(entry.source, tree.Lemma) else ()


def practice_only(homework: Homework) -> list[str]:
    """Its results that a shipped file proves. Every site holds those files, as an install does."""
    asked = (homework.standard.program.by_name[e.name] for e in homework.standard.exercise.tasks)
    return [each.name for each in asked if shipped_model(each)]
