"""The blank exercise that work is marked against."""

from dataclasses import dataclass, replace
from functools import lru_cache

from proofcheck.checking.validation import validate
from proofcheck.program.entries import Program
from proofcheck.program.imports import from_shipped
from proofcheck.program.loading import library_programs
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.documents import parse_document
from proofcheck.syntax.errors import InputError, Position
from proofcheck.teaching.blanks import NO_PROOF
from proofcheck.teaching.exercises import Exercise, format_of, limits_at, read_exercise
from proofcheck.teaching.grading.citing import check_limits
from proofcheck.teaching.seal import SEALED, broken_seal, sealed_copy


@dataclass(frozen=True)
class Standard:
    """The instructor's copy, with the names that mean something in it and what it withholds."""

    exercise: Exercise
    program: Program
    reserved: frozenset[str]
    withheld: frozenset[str]


def standard_of(exercise: Exercise) -> Standard:
    program = validate(exercise.document, from_shipped)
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


@lru_cache(maxsize=1)
def sealed_standard(blank: str) -> Standard:
    """Of the exercise with that text. It is kept, since each edit of the work needs it again."""
    return standard_of(read_exercise(parse_document(blank, SEALED)))


def standard_within(document: tree.Document) -> Standard:
    """The standard for a student's own check, from the file itself."""
    copy = sealed_copy(document)
    if copy is None and format_of(document) > 1:
        raise broken_seal(Position(document.file))
    if copy:
        standard = sealed_standard(copy.source)
    else:
        standard = standard_of(read_exercise(_without_the_work(read_exercise(document))))
    # A limit that the instructor added by hand, after the seal was made, holds too.
    tasks = (
        replace(task, limits=task.limits & limits_at(document, task.lemma.step))
        for task in standard.exercise.tasks
    )
    return replace(standard, exercise=replace(standard.exercise, tasks=tuple(tasks)))


def _without_the_work(exercise: Exercise) -> tree.Document:
    """With no seal, the statements and definitions have to be taken as they are found."""
    asked = {task.name for task in exercise.tasks}

    def blank(item: tree.Item) -> list[tree.Item]:
        if isinstance(item, tree.Lemma) and not item.granted:
            return [replace(item, proof=NO_PROOF)] if item.name in asked else []
        if isinstance(item, tree.Define) and item.name in exercise.unknowns:
            return [replace(item, body=ex.Hole())]
        return [item]

    return exercise.document.with_items(blank).without_errors()
