"""Moodle's download: `Full Name_ID_assignsubmission_PLUGIN` starts each folder's or file's name."""

import re
from collections.abc import Iterable
from pathlib import Path

from proofcheck.teaching.intake.students import Student

# A group is named as a student is, but the default group has no number.
_NAME = re.compile(r"(?P<name>.*?)(?:_(?P<number>\d+))?_assignsubmission_[a-z]+.*", re.DOTALL)


def student_named(name: str) -> Student | None:
    found = _NAME.fullmatch(name)
    return Student(found["name"], found["number"] or "", "Moodle") if found else None


def owners(paths: Iterable[Path]) -> dict[Path, Student]:
    """Whose each of these files and folders is, where its name says so."""
    return {path: student for path in paths if (student := student_named(path.name))}
