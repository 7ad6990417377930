"""Finds the rows that a student already has in a sheet of marks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

from proofcheck.teaching.intake.names import absolute, download_name, stem_of
from proofcheck.teaching.intake.ownership import student_in
from proofcheck.teaching.intake.students import Student, Submission
from proofcheck.teaching.records.rows import flattened

# A folder of students, in a form that is the same for each download of it.
Source = tuple[str, ...]


@dataclass(frozen=True)
class Row:
    """What a row says of whose it is. All but `number` is blank where the sheet does not say."""

    number: int
    name: str
    identifier: str
    file: str
    fingerprint: str

    @cached_property
    def path(self) -> Path:
        """A sheet may have been written on Windows, and be read elsewhere."""
        return Path(self.file.replace("\\", "/"))

    @cached_property
    def location(self) -> Path:
        return absolute(self.path)

    @cached_property
    def student(self) -> Student | None:
        """The student whom Moodle or Canvas would mean by the row's file."""
        return student_in(self.location) if self.file else None

    @cached_property
    def readings(self) -> list[tuple[str, Source]]:
        """Each way to read the row's file as the work of a name in a folder."""
        parts = self.location.parts if self.file else ()
        stems = [stem_of(part) for part in parts]
        return [
            ("/".join(stems[start:end]), _source(parts[:start]))
            for start in range(1, len(parts))
            for end in range(start + 1, len(parts) + 1)
        ]


def rows_by_student(
    rows: Sequence[Row], submissions: Sequence[Submission]
) -> dict[Student, list[Row]]:
    """Only those who have a row are listed. A sheet that was kept by file may give them several."""
    index = defaultdict[tuple[object, ...], list[Row]](list)
    for row in rows:
        for key in _keys_of_row(row):
            index[key].append(row)
    found = {}
    for submission in submissions:
        student = submission.student
        candidates = {row for key in _keys_of(submission) for row in index[key]}
        own = [row for row in candidates if not _is_a_partner_s(row, student)]
        if student.folder:
            own = [row for row in own if _is_own(row, submission, len(submissions))]
        if own:
            found[student] = sorted(own, key=lambda row: row.number)
    taken = {row for own in found.values() for row in own}
    left = [submission for submission in submissions if submission.student not in found]
    return found | _in_renamed_folder([row for row in rows if row not in taken], left)


def _keys_of_row(row: Row) -> Iterator[tuple[object, ...]]:
    if row.student:
        yield "student", row.student.key
    if row.identifier and not (row.student and row.student.identifier == row.identifier):
        yield "identifier", row.identifier
    if row.file:
        yield "file", row.location
        yield from (("entry", part) for part in row.location.parts)
        yield from (("place", *reading) for reading in row.readings)


def _keys_of(submission: Submission) -> Iterator[tuple[object, ...]]:
    student = submission.student
    yield from (("file", Path(flattened(str(file.location)))) for file in submission.files)
    if student.folder:
        yield "place", flattened(student.name), _source(student.folder.parts)
    else:
        yield "student", student.key
        for identifier in (student.identifier, *student.aliases):
            yield "identifier", flattened(identifier)
        yield from (("entry", alias) for alias in student.aliases)


def _is_a_partner_s(row: Row, student: Student) -> bool:
    """The members of a group in Gradescope have one file, and a row each."""
    if not (student.aliases and row.identifier and row.name):
        return False
    identifiers = {flattened(text) for text in (student.identifier, *student.aliases)}
    return row.identifier not in identifiers and row.name != flattened(student.name)


def _is_own(row: Row, submission: Submission, class_size: int) -> bool:
    """Whether a row about a file in the student's place is theirs.

    The folder of one file that is graded alone may be its student's, or else the whole class's.
    """
    stems = {flattened(stem_of(file.location.name)) for file in submission.files}
    if stem_of(row.location.name) in stems:
        return True
    if row.name:
        return absolute(row.name).name == Path(flattened(submission.student.name)).name
    return class_size > 1


def _source(parts: Iterable[str]) -> Source:
    """An archive often holds a folder of its own name, which is lost when it is unpacked."""
    return tuple(name for name, _ in groupby(download_name(flattened(part)) for part in parts))


def _in_renamed_folder(
    rows: Sequence[Row], submissions: Sequence[Submission]
) -> dict[Student, list[Row]]:
    """A folder is an earlier one under another name if most of the names and answers recur.

    One name alone shows nothing: it may be that of another student.
    """
    by_name = {flattened(s.student.name): s for s in submissions if s.student.folder}
    matches = defaultdict[Source, dict[Submission, list[Row]]](dict)
    names = defaultdict[Source, set[str]](set)
    for row in rows:
        for name, source in row.readings:
            names[source].add(name.partition("/")[0])
            if name in by_name:
                matches[source].setdefault(by_name[name], []).append(row)
    recurring = Counter(
        source
        for source, found in matches.items()
        for submission, own in found.items()
        if own[0].fingerprint in ("", submission.fingerprint)
    )
    for source, count in recurring.most_common(1):
        found = matches[source]
        are_most_names = 2 * len(found) > min(len(names[source]), len(by_name))
        if len(found) > 1 and are_most_names and 2 * count >= len(found):
            return {submission.student: own for submission, own in found.items()}
    return {}
