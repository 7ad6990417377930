"""Marks one submission against the instructor's copy of the exercise."""

from proofcheck.checking.session import Session
from proofcheck.syntax.documents import parse_despite_errors
from proofcheck.syntax.errors import InputError
from proofcheck.teaching.exercises import RESULT_SECONDS, Exercise
from proofcheck.teaching.grading.marking import Marker
from proofcheck.teaching.grading.marks import Fault, Mark, Marked, Status, unreadable
from proofcheck.teaching.grading.standard import Standard
from proofcheck.teaching.intake.files import SubmittedFile

THEIRS = "<submission>"


def unmarked(exercise: Exercise, file: str, fault: Fault) -> Marked:
    """One fault for the whole file."""
    return Marked(file, tuple(Mark(t.name, t.lemma.step, (fault,)) for t in exercise.tasks))


def mark_file(
    session: Session, standard: Standard, file: SubmittedFile, seconds: float = RESULT_SECONDS
) -> Marked:
    if file.problem:
        fault = Fault(Status.UNREADABLE, 0, f"the file cannot be read: {file.problem}.")
        return unmarked(standard.exercise, str(file.path), fault)
    return mark_text(session, standard, file.text, str(file.path), seconds)


def mark_text(
    session: Session,
    standard: Standard,
    source: str,
    file: str = THEIRS,
    seconds: float = RESULT_SECONDS,
) -> Marked:
    exercise = standard.exercise
    if not source.strip():
        return unmarked(exercise, file, Fault(Status.OPEN, 0, "the file is empty."))
    try:
        document = parse_despite_errors(source, THEIRS)
        if not document.items:
            skipped = document.skipped
            raise skipped[0].error if skipped else InputError("the file has no ```proof block.")
        marker = Marker(session, standard, document, seconds)
        return Marked(file, tuple(map(marker.mark, exercise.tasks)))
    except InputError as error:
        return unmarked(exercise, file, unreadable(error, THEIRS))
    finally:
        session.release()
