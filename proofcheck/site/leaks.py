"""Refuses a site on which one thing gives away the solution to another."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from proofcheck.checking.session import Session
from proofcheck.checking.validation import validate
from proofcheck.program.entries import Program
from proofcheck.program.recursion_limit import deep_recursion
from proofcheck.site.contents import Homework, Proof, programs_behind
from proofcheck.site.privacy.answers import AnswerSearch
from proofcheck.site.privacy.solutions import Question
from proofcheck.syntax.documents import is_shipped
from proofcheck.syntax.errors import InputError, Position

_OVERRIDE = "or pass --with-solutions."


def require_unsolved(
    session: Session, proofs: Sequence[Proof], exercises: Sequence[Homework]
) -> None:
    """What is taken from the shipped proofs is public. Anything else is the lecturer's own."""
    with deep_recursion():
        private = [program for program in _programs(proofs) if not is_shipped(program.document)]
        for homework in exercises:
            others = [other for other in exercises if other is not homework]
            for task in homework.standard.exercise.tasks:
                question = Question(homework.standard, task)
                _require_no_solution(session, homework, question, private)
                _require_no_easier_twin(homework, question, others)
            _require_no_answer(session, homework, private, others)


def public_tasks(session: Session, homework: Homework, proofs: Sequence[Proof]) -> list[str]:
    """The results of an exercise that a shipped file settles, and the values that one shows."""
    standard = homework.standard
    with deep_recursion():
        names = [
            task.name for task in standard.exercise.tasks if Question(standard, task).is_public
        ]
        for unknown in standard.exercise.unknowns:
            search = AnswerSearch(session, standard, unknown)
            answers = (answer for page in _programs(proofs) for answer in search.answers_in(page))
            if any(answer.is_shipped for answer in answers):
                names.append(unknown)
    return names


def _programs(proofs: Sequence[Proof]) -> Iterator[Program]:
    for proof in proofs:
        yield from programs_behind(validate(proof.document))


def _require_no_solution(
    session: Session, homework: Homework, question: Question, private: Sequence[Program]
) -> None:
    for program in private:
        for entry in question.solutions_in(session, program):
            message = (
                f"`{entry.name}` would publish a solution to `{question.task.name}`, which the "
                f"exercise `{homework.name}` asks for. Leave this file out, {_OVERRIDE}"
            )
            raise InputError(message, entry.position)


def _require_no_easier_twin(
    homework: Homework, question: Question, others: Sequence[Homework]
) -> None:
    name = question.task.name
    for other in others:
        if question.is_easier_in(other.standard):
            gift = f"shows more of the proof of `{name}` than `{homework.name}` does"
        elif question.has_more_hints_in(other.standard):
            gift = f"has hints for `{name}` that `{homework.name}` does not give"
        else:
            continue
        message = f"the exercise `{other.name}` {gift}. Leave one out, {_OVERRIDE}"
        raise InputError(message, Position(other.file))


def _require_no_answer(
    session: Session, homework: Homework, private: Sequence[Program], others: Sequence[Homework]
) -> None:
    files = [(program.document.file, program) for program in private]
    files += [(other.file, other.standard.program) for other in others]
    for unknown in homework.standard.exercise.unknowns:
        search = AnswerSearch(session, homework.standard, unknown)
        for file, program in files:
            for answer in search.answers_in(program):
                if not answer.is_shipped:
                    message = (
                        f"this would publish the value of `{unknown}`, which the exercise "
                        f"`{homework.name}` asks for. Leave this file out, {_OVERRIDE}"
                    )
                    raise InputError(message, replace(answer.form.position, file=file))
