"""Marks as a spreadsheet for the instructor, and as feedback for each student."""

import csv
import io
import os
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from proofcheck.checking.phrases import STATUSES
from proofcheck.checking.wording import printable
from proofcheck.syntax.errors import InputError
from proofcheck.teaching.grading.marks import Mark, Marked, Status

TO_READ = "read"
# Excel holds 32,767 characters in a cell.
_LONGEST_CELL = 30_000


def marks_table(everyone: Sequence[Marked]) -> bytes:
    """A row a file. The byte-order mark makes Excel read it as UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    names = [_as_text(mark.name) for mark in everyone[0].marks]
    writer.writerow(["file", "verdict", "marks", "out of", "to read", *names, "remarks"])
    for marked in everyone:
        totals = (marked.earned, len(marked.marks), marked.to_read)
        remarks = _as_text(" | ".join(marked.remarks()))
        cells = map(_cell, marked.marks)
        writer.writerow([_as_text(marked.file), marked.status, *totals, *cells, remarks])
    return text.getvalue().encode("utf-8-sig")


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


def feedback(marked: Marked) -> str:
    """Each result's verdict, with its first failing line. It holds nothing of anyone else's."""
    lines = [f"{Path(marked.file).name}: {marked.tally}."]
    for mark in marked.marks:
        lines += [
            "",
            f"{f'{mark.step} ' if mark.step else ''}{mark.name}: {STATUSES[mark.shown].words}",
        ]
        shown = mark.deciding[: None if mark.status is Status.REJECTED else 1]
        lines += [f"  {line}" for fault in shown for line in fault.lines()]
        if mark.status.needs_reading:
            lines.append("  The checker could not decide this, so it is left for your instructor.")
    return printable("\n".join(lines)) + "\n"


def feedback_paths(folder: Path, submissions: Sequence[Path]) -> list[Path]:
    """Named by the part of each path that tells it apart: `ab/hw.md` gets `ab-hw.feedback.txt`."""
    absolute = [Path(os.path.abspath(each)) for each in submissions]
    levels = zip(*(each.parent.parts for each in absolute), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    names = ["-".join(each.with_suffix("").parts[max(shared, 1) :]) for each in absolute]
    owners: dict[str, Path] = {}
    for name, submission in zip(names, submissions, strict=True):
        if (other := owners.setdefault(name.casefold(), submission)) != submission:
            raise InputError(
                f"`{other}` and `{submission}` would share a feedback file: rename one."
            )
    return [folder / f"{name}.feedback.txt" for name in names]
