"""Marks as a spreadsheet for the instructor, and as feedback for each student."""

import csv
import io
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path

from proofcheck.checking.phrases import STATUSES
from proofcheck.checking.wording import printable
from proofcheck.syntax.errors import InputError, Position
from proofcheck.teaching.grading.marks import Mark, Marked, Status

TO_READ = "read"
# Excel holds 32,767 characters in a cell.
_LONGEST_CELL = 30_000


def marks_table(everyone: Sequence[Marked]) -> bytes:
    """A row a file. The byte-order mark makes Excel read it as UTF-8."""
    names = [mark.name for mark in everyone[0].marks]
    return _as_csv([_header(names), *map(_row, everyone)], ",").encode("utf-8-sig")


def _header(results: Sequence[str]) -> list[str]:
    return ["file", "verdict", "marks", "out of", "to read", *map(_as_text, results), "remarks"]


def _row(marked: Marked) -> list[int | str]:
    totals = (marked.earned, len(marked.marks), marked.to_read)
    remarks = _as_text(" | ".join(marked.remarks()))
    return [_as_text(marked.file), marked.status, *totals, *map(_cell, marked.marks), remarks]


def _as_csv(rows: Iterable[Sequence[object]], delimiter: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


class MarksSheet:
    """An earlier table of marks, perhaps with columns added or moved in a spreadsheet since."""

    def __init__(self, path: Path, results: Sequence[str]) -> None:
        where, self._ours = Position(str(path)), _header(results)
        try:
            self._text = path.read_text(encoding="utf-8-sig")
            # A spreadsheet saves with semicolons where a comma is the decimal sign.
            self._delimiter = max(",;\t", key=self._text.partition("\n")[0].count)
            rows = list(csv.reader(io.StringIO(self._text), delimiter=self._delimiter))
        except (OSError, UnicodeDecodeError, csv.Error):
            raise InputError(
                "this cannot be read as CSV. Save it as CSV in UTF-8.", where
            ) from None
        self._header, *self._rows = rows or [[]]
        for name in ("file", *self._ours[5:-1]):
            if name not in self._header:
                message = f"this is no sheet of marks for this exercise: it has no column `{name}`."
                raise InputError(message, where)

    def _files(self) -> list[str]:
        column = self._header.index("file")
        return [_key(row[column]) if column < len(row) else "" for row in self._rows]

    def has(self, file: str) -> bool:
        return _key(_as_text(file)) in self._files()

    def addition(self, everyone: Iterable[Marked]) -> bytes:
        """What to append for the files that have no row yet."""
        new = (each for each in everyone if not self.has(each.file))
        cells = (list(zip(self._ours, _row(each), strict=True)) for each in new)
        rows = ([_taken(row, name) for name in self._header] for row in cells)
        start = "" if self._text.endswith("\n") else "\r\n"
        return (start + _as_csv(rows, self._delimiter)).encode()

    def with_others(self, everyone: Sequence[Marked]) -> tuple[bytes, int]:
        """The table of an untouched sheet's other rows and these, and how many those are."""
        again = {_key(_as_text(each.file)) for each in everyone}
        others = [e for e, file in zip(self._rows, self._files(), strict=True) if file not in again]
        table = _as_csv([self._header, *others, *map(_row, everyone)], ",")
        return table.encode("utf-8-sig"), len(others)

    @property
    def has_our_columns(self) -> bool:
        return self._header == self._ours


def _key(cell: str) -> str:
    """Equal for two ways of naming one file."""
    return os.path.abspath(cell.lstrip("'"))


def _taken(cells: list[tuple[str, int | str]], name: str) -> int | str:
    """The first cell that is left under that name, since a result may be named like a column."""
    place = next((number for number, (each, _) in enumerate(cells) if each == name), None)
    return "" if place is None else cells.pop(place)[1]


def _cell(mark: Mark) -> int | str:
    return TO_READ if mark.status.needs_reading else int(mark.status is Status.COMPLETE)


def _as_text(text: str) -> str:
    """A spreadsheet reads a cell that starts with a sign or a digit as a formula, number or date.

    Where it splits cells at semicolons, what follows one would start a cell too.
    """
    flat = printable(text).replace("\n", " ").replace(";", ",")[:_LONGEST_CELL]
    is_word = flat[:1].isalpha() or flat[:1] in ("", "_", "/")
    is_file = (flat[:1].isalnum() or flat.startswith("..")) and flat.lower().endswith(".md")
    return flat if is_word or is_file else f"'{flat}"


def addressee(submission: Path) -> str:
    """With its folder, since many students give their files one name."""
    return printable("/".join(Path(os.path.abspath(submission)).parts[-2:]))


def feedback(marked: Marked) -> str:
    """Each result's verdict, with its first failing line. It holds nothing of anyone else's."""
    lines = [f"{addressee(Path(marked.file))}: {marked.tally}."]
    for mark in marked.marks:
        lines += [
            "",
            f"{f'{mark.step} ' if mark.step else ''}{mark.name}: {STATUSES[mark.shown].words}",
        ]
        shown = mark.deciding[: None if mark.status is Status.REJECTED else 1]
        lines += [f"  {line}" for fault in shown for line in fault.lines()]
        if mark.status.needs_reading:
            lines.append("  The checker gives no mark for this, so it is left for your instructor.")
    return printable("\n".join(lines)) + "\n"


def feedback_paths(folder: Path, submissions: Sequence[Path], blank: Path) -> list[Path]:
    """Named by the part of each path that tells it apart: `ab/hw.md` gets `ab-hw.feedback.txt`."""
    absolute = [Path(os.path.abspath(each)) for each in submissions]
    levels = zip(*(each.parent.parts for each in absolute), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    # A file that still has the exercise's own name is known by its folder, even if it is alone.
    is_here = absolute[0].parent == Path.cwd()
    shared -= len(absolute) == 1 and absolute[0].stem == blank.stem and not is_here
    tails = [each.parts[max(shared, 1) :] for each in absolute]
    names = ["-".join((*each[:-1], Path(each[-1]).stem)) for each in tails]
    counts = Counter(name.casefold() for name in names)
    # Two that would share a file are told apart by their suffixes, and then by their places.
    names = [
        "-".join(tail) if counts[e.casefold()] > 1 else e
        for e, tail in zip(names, tails, strict=True)
    ]
    counts = Counter(name.casefold() for name in names)
    numbered = (f"{e}-{n}" if counts[e.casefold()] > 1 else e for n, e in enumerate(names, 1))
    return [folder / f"{name}.feedback.txt" for name in numbered]
