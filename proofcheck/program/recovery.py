"""Finds all the errors of a file, and the part of it whose meaning they cannot change."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from operator import itemgetter

from proofcheck.program.entries import Program
from proofcheck.program.imports import Provider
from proofcheck.program.loading import load_despite_errors
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.errors import InputError, Position, gathered
from proofcheck.syntax.parsing.builder import plain_name
from proofcheck.syntax.parsing.subscripts import as_entries

_WORD = re.compile(r"\d+(?:\.\d+)?|[^\W\d][\w']*")
_RESULTS = ("lemma", "theorem", "corollary")
# A declaration of these kinds matters only to those that name it.
_ONLY_WHERE_NAMED = (*_RESULTS, "define")
# Without one of these kinds, there is no telling which names are missing.
_ANY_NAMES = ("import", None)
# A text with one of these has no meaning in a file that has lost its draws.
_ABOUT_DRAWS = re.compile(r"\b(E|Pr|known|fixed)\b")


@dataclass(frozen=True)
class Reading:
    """A file's `errors`, and a `program` of the results whose meaning no mending can change."""

    program: Program
    errors: tuple[InputError, ...] = ()


def read_program(document: tree.Document, imports: Provider) -> Reading:
    program, failures = load_despite_errors(document, imports)
    if not failures and not document.errors:
        return Reading(program)
    losses = _Losses(program, failures)
    # What is left is read afresh, so that nothing of a lost declaration can linger in it.
    readable = read_program(losses.readable_part(), imports)
    return Reading(readable.program, losses.errors())


def results_above(document: tree.Document, line: int) -> tree.Document:
    """The document up to the last result that ends above the line.

    The declarations after that go too, since their obligations may need a later assumption.
    """
    end = max((lemma.end_line for lemma in document.lemmas if lemma.end_line < line), default=0)
    return document.with_items(lambda item: [item] if 0 < item.position.line <= end else [])


def _names_in(item: tree.Item) -> set[str]:
    """Those that are written in it, and those that it may mean by a subscript, as in `mu_a`."""
    uses = (part for part in tree.parts_of(item) if isinstance(part, ex.Use))
    return tree.words_in((item, *(entry for use in uses for entry in as_entries(use))))


class _Losses:
    """Goes down a file, and follows what each declaration that cannot be read takes with it."""

    def __init__(self, program: Program, failures: Mapping[Position, InputError]) -> None:
        self._document, self._names = program.document, program.scope.names
        self._looks, self._own = program.notations, program.scope.own
        self._obliged = {entry.source.position for entry in program.entries if entry.defines}
        # A declaration's obligations wait for the next result, and may use what is assumed by then.
        # They are overdue if that result is lost.
        self._is_waiting = self._is_overdue = False
        self._errors = [(error.position.line, error) for error in self._document.errors]
        self._kept: set[Position] = set()
        # Of what is left out: its names and steps, other words that it may declare, and its kinds.
        self._lost: set[str] = set()
        self._perhaps_lost: set[str] = set()
        self._keywords: set[str | None] = set()
        # The lines from which the statements below may lack a hypothesis or have another meaning.
        self._changes: list[int] = []
        parts: list[tree.Skipped | tree.Item] = [*self._document.skipped, *self._document.items]
        for part in sorted(parts, key=lambda part: part.position.line):
            if isinstance(part, tree.Skipped):
                self._note_skipped(part)
            else:
                self._note_item(part, failures.get(part.position))

    def errors(self) -> tuple[InputError, ...]:
        """In the file's order. Those of an imported file stand at its `import`."""
        by_line = sorted(self._errors, key=itemgetter(0))
        return gathered(error for _, first in by_line for error in first.errors).errors

    def readable_part(self) -> tree.Document:
        document = self._document.with_items(
            lambda item: [item] if item.position in self._kept else []
        )
        if self._changes:
            document = results_above(document, min(self._changes))
        return document.without_errors()

    def _note_skipped(self, skipped: tree.Skipped) -> None:
        names = {skipped.owner} if skipped.owner else set()
        if skipped.keyword == "define":
            # `define x_t` may declare `x`.
            names |= {name.rpartition("_")[0] for name in names} - {"", *self._own}
        self._lose(skipped.keyword, names, skipped.position)
        if skipped.keyword == "define" or not skipped.owner:
            words = map(plain_name, _WORD.findall(skipped.text))
            self._perhaps_lost.update(word for word in words if word not in self._names)

    def _note_item(self, item: tree.Item, error: InputError | None) -> None:
        skipped = (part.position.line for part in self._document.skipped)
        lacks_lines = any(item.position.line <= line <= item.end_line for line in skipped)
        if error and not lacks_lines and not self._follows_from_losses(item, error):
            self._errors.append((item.position.line, error))
        if not (error or lacks_lines or _names_in(item) & self._lost):
            self._keep(item)
            return
        if isinstance(item, tree.Notation):
            return  # It is of a name that is unknown or lost.
        keyword, names = type(item).__name__.lower(), tree.declared_names(item)
        if isinstance(item, tree.Lemma):
            keyword = "standing" if item.standing else keyword
            if item.step:
                names.add(item.step)
        self._lose(keyword, names, item.position)

    def _keep(self, item: tree.Item) -> None:
        self._kept.add(item.position)
        self._is_waiting |= item.position in self._obliged
        if isinstance(item, tree.Lemma):
            self._is_waiting = self._is_overdue = False
        elif self._is_overdue and not isinstance(
            item, tree.Define | tree.Notation | tree.Directive
        ):
            self._changes.append(item.position.line)

    def _lose(self, keyword: str | None, names: set[str], position: Position) -> None:
        # A name may be typed as its `notation` shows it.
        self._lost |= names | {plain_name(self._looks.get(name, name)) for name in names}
        self._keywords.add(keyword)
        self._is_overdue |= self._is_waiting and keyword in _RESULTS
        # A definition whose name cannot be read may hide any name.
        has_other_meaning = keyword == "define" and (not names or names & self._names.keys())
        if has_other_meaning or keyword not in _ONLY_WHERE_NAMED:
            self._changes.append(position.line)

    def _follows_from_losses(self, item: tree.Item, error: InputError) -> bool:
        if self._keywords.intersection(_ANY_NAMES):
            return not isinstance(item, tree.Import)
        if isinstance(item, tree.Notation):
            return bool(self._document.skipped)
        text = error.position.span.text if error.position.span else ""
        if self._keywords & {"algorithm", "process"} and _ABOUT_DRAWS.search(text):
            return True
        word = _WORD.search(text)
        name = plain_name(word[0]) if word else ""
        return not {name, *name.split("_")}.isdisjoint(self._lost | self._perhaps_lost)
