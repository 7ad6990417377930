"""A student, and all that they handed in."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from proofcheck.teaching.intake.files import SubmittedFile


@dataclass(frozen=True)
class Student:
    """Someone whom a course `system` knows by an `identifier`, or else a name in a `folder`.

    In the second case the name is a path from that folder, such as `late/s1`. If it ends with
    a file's name, its start may be an `own_folder`, which holds nobody else's work. `aliases` are
    what else the system has called the student, or an earlier submission of theirs.
    """

    name: str
    identifier: str = ""
    system: str = ""
    folder: Path | None = None
    aliases: frozenset[str] = field(default=frozenset(), compare=False)
    own_folder: str = field(default="", compare=False)

    @property
    def place(self) -> str:
        """The path from `folder` at which all is this student's."""
        return self.own_folder or self.name

    @property
    def key(self) -> tuple[str, str]:
        """The same for all of one student's files, even if the name has changed between them."""
        return self.system, self.identifier or self.name

    @property
    def label(self) -> str:
        return f"{self.name} ({self.identifier})" if self.identifier else self.name


@dataclass(frozen=True)
class Submission:
    student: Student
    files: tuple[SubmittedFile, ...]

    @property
    def answers(self) -> list[SubmittedFile]:
        """The files to mark. With no answer, that is the file that is likeliest to be the work."""
        answers = [file for file in self.files if file.is_answer]
        return answers or [min(self.files, key=_unlikeliness)]

    @property
    def attachments(self) -> list[SubmittedFile]:
        answers = self.answers
        return [file for file in self.files if file not in answers and not file.is_empty_folder]

    @property
    def fingerprint(self) -> str:
        """A digest of the answers' texts. Its first letter keeps it text in a spreadsheet."""
        texts = sorted({file.text for file in self.answers})
        return "t" + hashlib.sha256("\0".join(texts).encode()).hexdigest()[:10]


def _unlikeliness(file: SubmittedFile) -> tuple[bool, ...]:
    return file.is_empty_folder, not file.is_document, file.path.suffix.lower() != ".md"
