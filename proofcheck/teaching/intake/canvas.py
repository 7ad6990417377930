"""Canvas's download: one folder of files, each named `name_[LATE_]USER_ATTACHMENT_file`.

A name such as `notes_2031_10_15.md` has that form too, so a folder is judged as a whole.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from pathlib import Path

from proofcheck.teaching.intake.names import stem_of
from proofcheck.teaching.intake.students import Student

# What ends the name of a file, a typed answer or a link.
_END = r"_(?:(?P<attachment>[1-9]\d*)_.+|(?:text|link)\.html)"
_NAMED = re.compile(rf"(?P<name>[^\sA-Z]*?)_(?P<late>LATE_)?(?P<user>[1-9]\d*){_END}")
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>anon)_(?P<user>[A-Za-z0-9]{{5}}){_END}")


@dataclass(frozen=True)
class _Entry:
    """A file or a folder with a name of that form."""

    path: Path
    student: Student
    attachment: str | None
    is_late: bool


def student_named(name: str) -> Student | None:
    entry = _entry(Path(name))
    return entry.student if entry else None


def owners(paths: Iterable[Path], files: Set[Path]) -> dict[Path, Student]:
    """Whose each of these paths is, where Canvas named it.

    `files` are those that cannot be a whole class: plain files, and archives with one answer.
    """
    folders = defaultdict[Path, list[Path]](list)
    for path in paths:
        folders[path.parent].append(path)
    entries = {folder: _consistent_entries(inside) for folder, inside in folders.items()}
    entries = {folder: found for folder, found in entries.items() if found}
    known: set[tuple[str, str]] = set()
    for folder, found in entries.items():
        is_alone = len(entries) == 1 and len(found) == len(folders[folder])
        if _is_class(found) or (is_alone and _is_one_student(found, files)):
            known.update(entry.student.key for entry in found)
    return {
        entry.path: entry.student
        for found in entries.values()
        for entry in found
        if entry.student.key in known
    }


def _entry(path: Path) -> _Entry | None:
    found = _ANONYMOUS.fullmatch(path.name) or _NAMED.fullmatch(path.name)
    if not found:
        return None
    student = Student(found["name"], found["user"], "Canvas")
    return _Entry(path, student, found["attachment"], bool(found["late"]))


def _consistent_entries(paths: Iterable[Path]) -> list[_Entry]:
    """In a download, a user's number goes with one name, and an attachment's with one file."""
    entries = list(filter(None, map(_entry, paths)))
    names, files = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for entry in entries:
        names[entry.student.identifier].add(entry.student.name)
        if entry.attachment:
            # An archive may have been unpacked beside itself.
            files[entry.attachment].add(stem_of(entry.path.name))
    return [
        entry
        for entry in entries
        if len(names[entry.student.identifier]) == 1 and len(files[entry.attachment or ""]) <= 1
    ]


def _is_class(entries: Sequence[_Entry]) -> bool:
    """Whether there are two students' names, or a word that only Canvas puts there."""
    has_word = any(entry.is_late or not entry.attachment for entry in entries)
    return has_word or len({entry.student.name for entry in entries}) > 1


def _is_one_student(entries: Sequence[_Entry], files: Set[Path]) -> bool:
    """One name is little to go by. Short numbers may be a date, and a folder may be a class's.

    Answers with other names may be a class's, as `hw_2024_1001_a.md` and `hw_2024_1002_b.md` are.
    """
    answers = (entry for entry in entries if entry.path.suffix.casefold() == ".md")
    if len({_name_as_handed_in(entry) for entry in answers}) > 1:
        return False
    numbers = [(entry.student.identifier, entry.attachment or "") for entry in entries]
    are_long = all(len(number) >= 3 for pair in numbers for number in pair)
    return are_long and any(entry.path in files for entry in entries)


def _name_as_handed_in(entry: _Entry) -> str:
    """Canvas puts `-1` after the name of a file that is handed in again."""
    return re.sub(r"-\d+$", "", entry.path.stem.partition(f"_{entry.attachment}_")[2])
