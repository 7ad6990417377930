"""Marks one submission against the instructor's copy of the exercise.

The submission itself is never checked. Its proofs, helper lemmas and answers are put into the
instructor's copy, so that nothing else in it can earn a mark.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from proofcheck.checking.session import Session
from proofcheck.checking.validation import validate
from proofcheck.program.entries import Program
from proofcheck.program.loading import library_programs
from proofcheck.program.memory import deep_recursion
from proofcheck.syntax import limits, tree
from proofcheck.syntax.builder import plain_name
from proofcheck.syntax.documents import parse_document
from proofcheck.syntax.errors import NOWHERE, InputError
from proofcheck.teaching.exercises import Exercise, Task, offered_values
from proofcheck.teaching.grading.citing import check_limits
from proofcheck.teaching.grading.comparing import departures, is_addition, is_answer
from proofcheck.teaching.grading.marking import Marker
from proofcheck.teaching.grading.marks import Fault, Mark, Marked, Offence, Status, rejection
from proofcheck.teaching.setting.blanks import up_to_gaps

# No import is looked for beside a file whose name is in angle brackets.
THEIRS = "<submission>"
MOST_ERRORS = 20
_HEADER = re.compile(r"(?:granted\s+|standing\s+)*(?:lemma|theorem|corollary)\s+([^\W\d][\w']*)")
_LAYOUT = re.compile(r"\s|#|$")


@dataclass(frozen=True)
class Standard:
    """The instructor's copy, with the names that mean something in it and what it withholds."""

    exercise: Exercise
    program: Program
    reserved: frozenset[str]
    withheld: frozenset[str]


def standard_of(exercise: Exercise) -> Standard:
    program = validate(exercise.document)
    check_limits(exercise, program)
    asked = {task.name for task in exercise.tasks}
    for lemma in exercise.document.lemmas:
        if not lemma.granted and lemma.name not in asked:
            message = (
                f"`{lemma.name}` is neither granted nor asked for. "
                "Grade against the blank exercise, and not against a solution."
            )
            raise InputError(message, lemma.position)
    library = {name for each in library_programs() for name in each.by_name}
    withheld = library - program.entries[-1].library.entries.keys()
    reserved = {*program.scope.names, *program.scope.own, *program.by_name}
    return Standard(exercise, program, frozenset(reserved), frozenset(withheld))


def unmarked(exercise: Exercise, file: str, fault: Fault) -> Marked:
    """One fault for the whole file."""
    return Marked(file, tuple(Mark(t.name, t.lemma.step, (fault,)) for t in exercise.tasks))


def mark_file(session: Session, standard: Standard, path: Path) -> Marked:
    try:
        with path.open(encoding="utf-8-sig") as stream:
            source = stream.read(limits.FILE_BYTES + 1)
    except (OSError, UnicodeDecodeError) as error:
        why = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        fault = Fault(Status.UNREADABLE, 0, f"the file cannot be read: {why}.")
        return unmarked(standard.exercise, str(path), fault)
    return mark_text(session, standard, source, str(path))


def mark_text(session: Session, standard: Standard, source: str, file: str = THEIRS) -> Marked:
    exercise = standard.exercise
    if not source.strip():
        return unmarked(exercise, file, Fault(Status.OPEN, 0, "the file is empty."))
    try:
        document, errors = _readable_part(source)
        if not document.items:
            raise InputError("the file has no ```proof block.")
        with deep_recursion():
            program, known = _merged(session, standard, document, errors)
    except InputError as error:
        return unmarked(exercise, file, _unreadable(error))
    offered = offered_values(document)
    marker = Marker(session, exercise, program, known)
    try:
        return Marked(file, tuple(marker.mark(_answered(task, offered)) for task in exercise.tasks))
    finally:
        session.release()


def _unreadable(error: InputError) -> Fault:
    line = error.position.line if error.position.file == THEIRS else 0
    return Fault(Status.UNREADABLE, line, error.message)


def _answered(task: Task, offered: Mapping[str, tree.Directive]) -> Task:
    if task.values is None:
        return task
    answer = offered.get(task.name, tree.Directive("exercise", "", position=NOWHERE))
    return replace(task, values=answer.text, position=answer.position)


def _readable_part(source: str) -> tuple[tree.Document, dict[str, Fault]]:
    """The file without the results that do not parse, so that a slip in one costs no other."""
    lines = re.split(r"\r\n?|\n", source)
    errors: dict[str, Fault] = {}
    for _ in range(MOST_ERRORS):
        try:
            return parse_document("\n".join(lines), THEIRS), errors
        except InputError as error:
            around = _result_around(lines, error.position.line - 1)
            if around is None:
                raise
            name, start, end = around
            errors.setdefault(name, _unreadable(error))
            lines[start:end] = [""] * (end - start)
    return parse_document("\n".join(lines), THEIRS), errors


def _result_around(lines: Sequence[str], index: int) -> tuple[str, int, int] | None:
    """The name and the lines of the result that a line belongs to, or follows unindented."""
    if not 0 <= index < len(lines) or lines[index].startswith(("```", "~~~")):
        return None
    outer = [number for number, line in enumerate(lines) if not _LAYOUT.match(line)]
    starts = [n for n in outer if n < index or (n == index and _HEADER.match(lines[n]))]
    header = _HEADER.match(lines[starts[-1]]) if starts else None
    if header is None:
        return None
    ends = [number for number in outer if number > index]
    if index in outer and index != starts[-1]:
        # A proof that was not indented goes on to the next result.
        ends = [number for number in ends if _is_boundary(lines[number])]
    return plain_name(header[1]), starts[-1], min(ends, default=len(lines))


def _is_boundary(line: str) -> bool:
    return bool(_HEADER.match(line)) or line.startswith(("```", "~~~", "exercise"))


def _merged(
    session: Session, standard: Standard, document: tree.Document, errors: Mapping[str, Fault]
) -> tuple[Program, dict[str, list[Fault]]]:
    """The instructor's copy with the student's work in it, and the faults found on the way."""
    exercise, theirs = standard.exercise, list(up_to_gaps(document).items)
    known: dict[str, list[Fault]] = defaultdict(list)
    for departure in departures(exercise, standard.program, standard.reserved, theirs):
        for task in exercise.tasks:
            if task.name in departure.costs:
                known[task.name].append(departure.fault)
    broken = dict(errors)
    for task in exercise.tasks:
        if faults := _absence(task, document.lemmas, errors):
            known[task.name] += faults
    for _ in range(MOST_ERRORS):
        items = _interleaved(standard, theirs, {name for name in known if known[name]})
        try:
            return session.open(replace(document, blocks=(tree.Formal(items),))), known
        except InputError as error:
            culprit = _item_at(theirs, error)
            if not isinstance(culprit, tree.Lemma | tree.Define):
                raise
            fault = _cause(standard, document, error, broken)
            broken[culprit.name] = fault
            theirs = [item for item in theirs if item is not culprit]
            for task in exercise.tasks:
                if culprit.name in (
                    task.name,
                    *exercise.unknowns_in(standard.program.by_name[task.name]),
                ):
                    known[task.name].append(fault)
    raise InputError(f"the file has more than {MOST_ERRORS} errors.")


def _absence(task: Task, lemmas: Sequence[tree.Lemma], errors: Mapping[str, Fault]) -> list[Fault]:
    """Why the file does not hold just one proof of the result."""
    copies = [lemma for lemma in lemmas if lemma.name == task.name]
    if task.name in errors:
        return [errors[task.name]]
    if not copies:
        return [Fault(Status.OPEN, 0, f"the file has no result `{task.name}`.")]
    message = f"`{task.name}` is stated twice."
    return [Fault(Status.UNREADABLE, copy.position.line, message) for copy in copies[1:2]]


def _item_at(items: Sequence[tree.Item], error: InputError) -> tree.Item | None:
    place = error.position
    inside = (item for item in items if item.position.line <= place.line <= item.end_line)
    return next(inside, None) if place.file == THEIRS else None


def _cause(
    standard: Standard, document: tree.Document, error: InputError, broken: Mapping[str, Fault]
) -> Fault:
    """A name may be unknown only because its own lemma was set aside, or is withheld."""
    line = document.source.split("\n")[error.position.line - 1]
    word = re.match(r"[\w']*", line[max(error.position.column - 1, 0) :])
    name = plain_name(word[0]) if word else ""
    if name in broken:
        return broken[name]
    if name in standard.withheld:
        return rejection(
            Offence.CITATION, error.position, f"`{name}` is withheld in this exercise."
        )
    return _unreadable(error)


def _interleaved(
    standard: Standard, theirs: Sequence[tree.Item], lost: set[str]
) -> tuple[tree.Item, ...]:
    """The instructor's items in their order. A result that is `lost` keeps just its statement."""
    exercise = standard.exercise
    proofs = {item.name: item for item in theirs if isinstance(item, tree.Lemma)}
    to_prove = {task.name for task in exercise.tasks if task.values is None} - lost
    additions = _additions(standard, theirs)
    items: list[tree.Item] = []
    for original in exercise.document.items:
        if isinstance(original, tree.Lemma) and not original.granted:
            items += additions[original.name]
            if original.name in to_prove:
                lemma = proofs[original.name]
                items.append(replace(lemma, standing=original.standing, step=original.step))
            else:
                items.append(replace(original, proof=(), granted=True))
        else:
            answers = (item for item in theirs if is_answer(exercise, original, item))
            items.append(next(answers, original))
    return tuple(items)


def _additions(standard: Standard, theirs: Sequence[tree.Item]) -> dict[str, list[tree.Item]]:
    """The student's own lemmas and definitions, by the first result that they stand above."""
    order = {task.name: number for number, task in enumerate(standard.exercise.tasks)}
    additions: dict[str, list[tree.Item]] = defaultdict(list)
    above: str | None = None
    for item in reversed(theirs):
        if isinstance(item, tree.Lemma) and item.name in order:
            above = min(above or item.name, item.name, key=order.__getitem__)
        elif above and is_addition(item, standard.reserved):
            additions[above].insert(0, item)
    return additions
