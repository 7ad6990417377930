"""Remembers which results of the shipped files were proved. Nothing of a user's is ever kept."""

import json
import sys
from collections.abc import Iterable
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from proofcheck.certify.memory import Memory
from proofcheck.kernel import Theorem
from proofcheck.program.entries import Entry, Program
from proofcheck.program.loading import library_programs
from proofcheck.program.memoizing import memoize
from proofcheck.syntax import tree
from proofcheck.syntax.disk_cache import fingerprint, store, stored
from proofcheck.syntax.documents import (
    display_name,
    parse_shipped,
    shipped_file,
    shipped_names,
)

# All the code that has a say in whether a result is proved.
_CHECKER = ("syntax", "program", "kernel", "certify", "refute", "prover", "checking")
_DEPENDENCIES = ("sympy", "z3-solver", "mpmath", "lark", "markdown-it-py")
_PACKAGE = Path(__file__).parent.parent


class RecordEntry(NamedTuple):
    """A proved result's entry: what it `uses`, by `label`, and the axioms and engines below."""

    uses: list[str]
    trusts: list[str]


def label(entry: Entry) -> str:
    return f"{entry.position.file} {entry.name}"


@memoize
def in_sight(program: Program) -> dict[str, Entry]:
    """By label, all that the file's results can use."""
    imports = (imported.program for imported in program.imported.values())
    files = dict.fromkeys((*library_programs(), *imports, program))
    entries = (entry for file in files for entry in (*file.recursions, *file.entries))
    return {label(entry): entry for entry in entries}


class LibraryRecord:
    """The record of which results of the shipped files were proved.

    The `usual` one is kept on disk. If that is damaged or unwritable, only time is lost. It speaks
    of the shipped files as they were when it was made, whatever is saved over them later. The notes
    only say what need not be proved again: it is the `memory` that vouches for a theorem.
    """

    def __init__(self, text: str | bytes = "{}") -> None:
        self._texts = _shipped_texts()
        self._key: str | None = None
        self._covered: WeakKeyDictionary[Program, bool] = WeakKeyDictionary()
        self._new: dict[str, RecordEntry] = {}
        self._saved = 0
        self._take(text)

    def _take(self, text: str | bytes) -> None:
        self._notes, self._theorems = _parsed(text)
        self.memory = Memory(self._theorems)

    @classmethod
    def usual(cls) -> "LibraryRecord":
        """That of this library, this code and these engines, in the user's cache folder."""
        record = cls()
        if key := _key(record._texts):
            record._key = key
            record._take(stored("proved", key) or "{}")
        return record

    @classmethod
    def from_text(cls, text: str) -> "LibraryRecord":
        """A record that is shipped together with the code that made it."""
        return cls(text)

    def text(self, beside: str | bytes = "{}") -> str:
        """All that it knows, with all that the other record's text does."""
        notes, theorems = _parsed(beside)
        known = {
            "results": notes | self._notes | self._new,
            "theorems": theorems | self._theorems | self.memory.noted,
        }
        return json.dumps({part: held for part, held in known.items() if held}, sort_keys=True)

    def noted(self, entry: Entry) -> RecordEntry | None:
        """What an earlier run showed of it."""
        return self._notes.get(label(entry)) if self._is_about(entry) else None

    def note(
        self, entry: Entry, theorem: Theorem | None, uses: Iterable[Entry], trusts: Iterable[str]
    ) -> None:
        if self._is_about(entry) and label(entry) not in self._notes:
            self._new[label(entry)] = RecordEntry([label(used) for used in uses], sorted(trusts))
            if theorem:
                self.memory.note(theorem)

    def save(self) -> None:
        if self._key and len(self._new) > self._saved:
            self._saved = len(self._new)
            store("proved", self._key, self.text(stored("proved", self._key) or "{}").encode())

    def _is_about(self, entry: Entry) -> bool:
        is_listed = entry.program.by_name.get(entry.name) is entry
        return is_listed and self._covers(entry.program)

    def _covers(self, program: Program) -> bool:
        """Whether it is as it was shipped, and so is all that it rests on."""
        if program not in self._covered:
            document, library = program.document, library_programs()
            if program in library:
                is_covered = all(self._has_text(file.document) for file in library)
            else:
                # The text is not enough: a tree may have been changed after it was parsed.
                is_covered = (
                    self._has_text(document)
                    and all(map(self._covers, (*library, *program.imports)))
                    and document == parse_shipped(document.source, document.file)
                )
            self._covered[program] = is_covered
        return self._covered[program]

    def _has_text(self, document: tree.Document) -> bool:
        return self._texts.get(document.file) == document.source


def _shipped_texts() -> dict[str, str]:
    paths = {display_name(path): path for path in map(shipped_file, shipped_names())}
    # An editor's lock file is a link to nowhere.
    files = ((name, path) for name, path in paths.items() if path.is_file())
    return {name: path.read_text(encoding="utf-8-sig", errors="replace") for name, path in files}


def _key(texts: dict[str, str]) -> str | None:
    """None if a dependency does not tell its version, as one that pip did not install may not."""
    try:
        versions = [version(package) for package in _DEPENDENCIES]
    except PackageNotFoundError:
        return None
    paths = (path for folder in _CHECKER for path in (_PACKAGE / folder).rglob("*"))
    code = sorted(path for path in paths if path.suffix in (".py", ".lark") and path.is_file())
    return fingerprint(sys.version, *versions, json.dumps(texts), *code)


def _parsed(text: str | bytes) -> tuple[dict[str, RecordEntry], dict[str, list[str]]]:
    known = json.loads(text)
    notes = {name: RecordEntry(*fields) for name, fields in known.get("results", {}).items()}
    return notes, known.get("theorems", {})
