"""Whose a file is when no course system says so: its folder's name tells, or else its own.

A folder is either one student's, or it holds several students, as a section's does. Where its own
files leave that open, it is taken to be like those beside it. In doubt it holds several, since a
row too many is seen and a row too few is not.
"""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from proofcheck.teaching.intake.files import SubmittedFile
from proofcheck.teaching.intake.names import download_name, stem_of
from proofcheck.teaching.intake.students import Student

# The answer, an earlier draft and the blank copy.
MOST_VERSIONS = 3
# Names that tell what a file is, and not whose.
_COMMON_NAMES = {
    *("answer", "answers", "assignment", "draft", "exercise", "final", "homework", "hw"),
    *("proof", "proofs", "solution", "solutions", "submission"),
}


class _Holds(Enum):
    """What a folder's own contents show."""

    ONE_STUDENT = auto()
    ONE_WORK = auto()  # It is one student's, but the file's name may be the one that tells whose.
    UNCLEAR = auto()
    SEVERAL = auto()


@dataclass
class _Folder:
    """A folder or an archive. An archive and the folder that it was unpacked to are one."""

    name: str
    files: list[SubmittedFile] = field(default_factory=list)
    folders: dict[str, "_Folder"] = field(default_factory=dict)

    @cached_property
    def all_files(self) -> list[SubmittedFile]:
        return self.files + [file for inner in self.folders.values() for file in inner.all_files]

    @cached_property
    def documents(self) -> set[str]:
        """The stems of the documents that are directly in it."""
        return {_stem(file) for file in self.files if file.is_document}

    @cached_property
    def answers(self) -> frozenset[str]:
        """The stems of the answers that are directly in it."""
        return frozenset(_stem(file) for file in self.files if file.is_answer)

    def walk(self) -> Iterator["_Folder"]:
        yield self
        for inner in self.folders.values():
            yield from inner.walk()


def owners(
    files: Sequence[SubmittedFile], top: Path, exercise: str
) -> dict[SubmittedFile, Student]:
    """`top` is the innermost folder that holds the whole class, and `exercise` the blank's name."""
    tree = _tree(files, top)
    usual = _usual_names(tree) | _COMMON_NAMES | {_plain(exercise)}
    if _holds(tree, usual) is _Holds.ONE_STUDENT and top != Path.cwd():
        return dict.fromkeys(files, Student(tree.name, folder=top.parent))
    return {file: Student("/".join(name), folder=top) for file, name in _names(tree, usual)}


def _stem(file: SubmittedFile) -> str:
    return stem_of(file.location.name)


def _plain(name: str) -> str:
    return download_name(name).lstrip(".").casefold()


def _tree(files: Sequence[SubmittedFile], top: Path) -> _Folder:
    tree = _Folder(stem_of(top.name))
    for file in files:
        folder = tree
        place = file.location if file.is_empty_folder else file.location.parent
        for name in map(stem_of, place.relative_to(top).parts):
            folder = folder.folders.setdefault(name, _Folder(name))
        folder.files.append(file)
    return tree


def _usual_names(tree: _Folder) -> set[str]:
    """The names that say nothing of a student, since each is the only answer in several folders."""
    alone = (folder.answers for folder in tree.walk() if len(folder.answers) == 1)
    counts = Counter(_plain(stem) for answers in alone for stem in answers)
    return {name for name, count in counts.items() if count > 1}


def _names(folder: _Folder, usual: Set[str]) -> Iterator[tuple[SubmittedFile, tuple[str, ...]]]:
    """Each file of a folder of several students, with the path that names its student."""
    for file in folder.files:
        yield file, (_stem(file),)
    students = _students_among(folder, usual)
    for inner in folder.folders.values():
        if inner.name in students:
            yield from ((file, (inner.name,)) for file in inner.all_files)
        else:
            yield from ((file, (inner.name, *name)) for file, name in _names(inner, usual))


def _students_among(parent: _Folder, usual: Set[str]) -> set[str]:
    """The names of the folders directly in `parent` that are one student's each."""
    holds = {name: _holds(folder, usual) for name, folder in parent.folders.items()}
    contents = Counter(map(_contents, parent.folders.values()))
    evident = {
        name
        for name, folder in parent.folders.items()
        if holds[name] in (_Holds.ONE_STUDENT, _Holds.ONE_WORK)
        or (holds[name] is _Holds.UNCLEAR and _contents(folder) and contents[_contents(folder)] > 1)
    }
    against = len(parent.documents) + list(holds.values()).count(_Holds.SEVERAL)

    def is_student(folder: _Folder) -> bool:
        has_answer = any(file.is_answer for file in folder.all_files)
        match holds[folder.name]:
            case _Holds.ONE_STUDENT:
                return True
            case _Holds.SEVERAL:
                return False
            case _Holds.UNCLEAR if parent.documents and not has_answer:
                return False
        return len(evident) - (folder.name in evident) >= max(against, 1)

    return {name for name, folder in parent.folders.items() if is_student(folder)}


def _contents(folder: _Folder) -> frozenset[str]:
    """Two students' folders often have the same names in them, and two sections' seldom do."""
    return folder.answers or frozenset(folder.documents)


def _holds(folder: _Folder, usual: Set[str]) -> _Holds:
    inner = list(folder.folders.values())
    if not folder.documents:
        if len(inner) != 1:
            return _Holds.SEVERAL if inner else _Holds.ONE_STUDENT
        wrapped = _holds(inner[0], usual)
        return _Holds.ONE_WORK if wrapped is _Holds.ONE_STUDENT else wrapped
    own = {*usual, _plain(folder.name)}
    answers = len(folder.answers) + sum(len(f.answers) for sub in inner for f in sub.walk())
    works = len(folder.documents) + sum(any(f.documents for f in sub.walk()) for sub in inner)
    if any(_plain(stem) in own for stem in _contents(folder)):
        if works == 1 or answers == len(folder.answers) == 1:
            return _Holds.ONE_STUDENT
        return _Holds.UNCLEAR if answers <= MOST_VERSIONS else _Holds.SEVERAL
    if answers > 1:
        return _Holds.SEVERAL
    return _Holds.ONE_WORK if works == 1 else _Holds.UNCLEAR
