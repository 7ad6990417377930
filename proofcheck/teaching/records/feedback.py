"""The file of feedback for each student."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from proofcheck.checking.phrases import STATUSES
from proofcheck.checking.wording import printable
from proofcheck.teaching.grading.marks import Marked, Status
from proofcheck.teaching.intake.names import absolute, ends_with
from proofcheck.teaching.intake.students import Student, Submission
from proofcheck.teaching.records.rows import flattened

_NOT_IN_A_NAME = re.compile(r'[<>:"/\\|?*]')
_LONGEST_NAME_BYTES = 200
_OPENING = re.compile(r"(?P<addressee>.*): \d+ of \d+ complete")


def feedback(student: Student, marked: Marked) -> str:
    """Each result's verdict, with its first failing line. It holds nothing of anyone else's."""
    lines = [f"{flattened(_addressee(student, marked))}: {marked.tally}."]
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


def _addressee(student: Student, marked: Marked) -> str:
    """A name from a path may recur in another section, so the folders that lead to it are shown."""
    if not student.folder:
        return student.label
    start = student.folder.parent
    if start.is_relative_to(Path.cwd()):
        start = Path.cwd()
    return Path(os.path.relpath(absolute(marked.file), start)).as_posix()


def is_addressed_to(text: str, submission: Submission, earlier: Iterable[Path]) -> bool:
    """Whether that feedback is on one of the student's files, or on one of their `earlier` ones."""
    opening, student = _OPENING.match(text), submission.student
    if not opening:
        return False
    addressee = flattened(opening["addressee"])
    if not student.folder:
        return addressee == flattened(student.label)
    file = Path(addressee)
    own = (*(own.location for own in submission.files), *earlier, student.folder / student.name)
    endings = [path for path in (file, *file.parents) if len(path.parts) > 1] or [file]
    paths = [Path(flattened(str(path))) for path in own]
    return any(ends_with(path, ending) for path in paths for ending in endings)


def feedback_paths(folder: Path, students: Sequence[Student]) -> list[Path]:
    """Each is named after its student. Two that a disk would not tell apart get a digest too."""
    names = [_file_name(student) for student in students]
    counts = Counter(name.casefold() for name in names)
    paths = []
    for student, name in zip(students, names, strict=True):
        digest = hashlib.sha256(repr(student.key).encode()).hexdigest()[:6]
        distinct = name if counts[name.casefold()] == 1 else f"{name}-{digest}"
        paths.append(folder / f"{distinct}.feedback.txt")
    return paths


def _file_name(student: Student) -> str:
    name = student.name.encode(errors="replace")[: _LONGEST_NAME_BYTES // 2].decode(errors="ignore")
    whole = "-".join(filter(None, (name.lstrip(". "), student.identifier))) or "unnamed"
    safe = _NOT_IN_A_NAME.sub("-", flattened(whole))
    return safe.encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore")
