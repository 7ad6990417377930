"""`proofcheck grade`"""

import argparse
import json
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path

from rich.progress import MofNCompleteColumn, Progress

from proofcheck.checking.wording import printable
from proofcheck.cli.inputs import with_imports
from proofcheck.cli.options import expanded
from proofcheck.cli.output import Writer, add_force, is_untouched
from proofcheck.cli.showing.consoles import output_console, progress_console
from proofcheck.cli.showing.terminal import Speaker
from proofcheck.cores import usable_cores
from proofcheck.syntax.documents import locate, read_document
from proofcheck.syntax.errors import InputError, Position
from proofcheck.teaching.exercises import RESULT_SECONDS, Exercise, read_exercise
from proofcheck.teaching.grading.marks import Marked, Status
from proofcheck.teaching.intake.files import SubmittedFile, read_files
from proofcheck.teaching.intake.folders import Given
from proofcheck.teaching.intake.names import absolute
from proofcheck.teaching.intake.ownership import submissions_in
from proofcheck.teaching.intake.students import Student, Submission
from proofcheck.teaching.records.feedback import feedback, feedback_paths, is_addressed_to
from proofcheck.teaching.records.grades import Grade, grade_of
from proofcheck.teaching.records.matching import (
    Row,
    apart_from_namesakes,
    rows_by_student,
    rows_left,
)
from proofcheck.teaching.records.sheets import MarksSheet, marks_table
from proofcheck.teaching.seal import is_stale

# Each worker proves the library for itself, so more than this rarely pays.
MOST_JOBS = 8
MOST_NAMED = 10
_STALE = (
    "this exercise was edited after it was sealed, so a student's own check may differ from these "
    "marks. `proofcheck exercise FILE -o NEW` seals it again."
)


def _positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 1_000_000:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from 1 to 999,999")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a submission, or a folder or zip of them")
    add("--against", required=True, metavar="EXERCISE", help="your blank copy of the exercise")
    add("--csv", type=Path, metavar="PATH", help="write the marks as a spreadsheet")
    add("--add", action="store_true", help="append to that sheet, and change nothing in it")
    add("--feedback", type=Path, metavar="FOLDER", help="write a file for each student there")
    add("--json", action="store_true", help="print one JSON object")
    add(
        "--time-limit",
        type=_positive,
        default=RESULT_SECONDS,
        metavar="SECONDS",
        help="stop a result after this much processor time (default: %(default)s)",
    )
    add(
        "--jobs",
        type=_positive,
        default=min(usable_cores(), MOST_JOBS),
        metavar="N",
        help="how many submissions to check at once (default: %(default)s)",
    )
    add_force(parser)
    answers = parser.add_argument_group("answers to what `grade` may ask")
    for option, summary in (("--student", "one student's"), ("--section", "several students'")):
        answers.add_argument(
            option,
            action="extend",
            nargs="+",
            default=[],
            metavar="FOLDER",
            help=f"this folder holds {summary} work",
        )
    either = answers.add_mutually_exclusive_group()
    for option, are_same, summary in (
        ("--same-students", True, "the rows that may be these students' are theirs"),
        ("--new-students", False, "those rows are other students'"),
    ):
        either.add_argument(
            option, dest="are_same", action="store_const", const=are_same, help=summary
        )


def run(options: argparse.Namespace) -> int:
    exercise, blank = read_exercise(read_document(options.against)), locate(options.against)
    names = expanded(options.files)
    files = read_files(names, filter(None, [blank, options.csv, options.feedback]))
    # A pattern such as `*.md` names the blank copy too, and that is nobody's work.
    files = [file for file in files if file.location != absolute(blank)] or files
    work = [file.path for file in files if not file.is_feedback]
    writer = Writer(options.force, [*with_imports([blank]), *map(Path, names), *work])
    sheet = _earlier_sheet(options, exercise, writer)
    submissions, earlier = _students(options, files, blank, sheet.rows if sheet else [])
    letters = _feedback_files(options, submissions, earlier, writer) if options.feedback else {}
    # The members of a group share their files.
    answers = dict.fromkeys(file for submission in submissions for file in submission.answers)
    by_file = {marked.file: marked for marked in _marked(exercise, list(answers), options)}
    grades = [grade_of(submission, by_file) for submission in submissions]
    notes = [_STALE] if is_stale(exercise.document) else []
    try:
        if sheet:
            notes += _update_sheet(options, writer, sheet, grades, earlier)
        elif options.csv:
            writer.write(options.csv, marks_table(grades))
        for grade in grades:
            if path := letters.get(grade.student):
                writer.write(path, feedback(grade.student, grade.marked), makes_folder=True)
    finally:
        if options.json:
            print(json.dumps(_as_json(exercise, grades), indent=2))
        else:
            _show(grades)
        for note in notes:
            print(printable(f"note: {note}"), file=sys.stderr)
    codes = {grade.marked.exit_code for grade in grades}
    return min(codes - {0}, default=0)


def _students(
    options: argparse.Namespace, files: Sequence[SubmittedFile], blank: Path, rows: Sequence[Row]
) -> tuple[list[Submission], dict[Student, list[Row]]]:
    """Who handed in what, and the rows that they have already. Refuses what is ambiguous."""
    given = Given(
        blank.name,
        students=expanded(options.student),
        sections=expanded(options.section),
        earlier_names={Path(row.name).name for row in rows},
        earlier_files=[row.location for row in rows if row.file],
    )
    found = submissions_in(files, given)
    matches = rows_by_student(rows, found, options.are_same)
    others = rows_left(rows, matches)
    submissions, earlier = [], {}
    for submission in found:
        named = apart_from_namesakes(submission, others)
        submissions.append(named)
        if own := matches.get(submission):
            earlier[named.student] = own
            if named.student.folder and not options.add:
                _require_replaceable(own, named.student, options)
    return submissions, earlier


def _require_replaceable(
    rows: Sequence[Row], student: Student, options: argparse.Namespace
) -> None:
    """A name that was taken from a path must not cost the sheet an identifier, or a student."""
    if rows[0].identifier:
        message = (
            f"the sheet has this as the work of {rows[0].name}, but these files do not say whose "
            "it is. Grade the whole download."
        )
        raise InputError(message, Position(rows[0].file))
    names = [row.name for row in rows if row.name]
    if len(names) > 1 and not options.are_same:
        raise InputError(
            f"the sheet has rows for {', '.join(names)}, but `{student.name}` looks like one "
            f"student's. Name it after --section, or pass --same-students to make them one row."
        )


def _earlier_sheet(
    options: argparse.Namespace, exercise: Exercise, writer: Writer
) -> MarksSheet | None:
    """The sheet whose rows are to be kept, if there is one. Refuses what cannot be written."""
    path, results = options.csv, [task.name for task in exercise.tasks]
    if path is None:
        if options.add:
            raise InputError("--add appends to a sheet: name it with --csv.")
        return None
    if path.suffix.lower() != ".csv":
        raise InputError("the marks are CSV: end the name in .csv.", Position(str(path)))
    if not os.path.exists(path) or (options.force and not options.add):
        writer.require(path)
        return None
    writer.require_changeable(path)
    if options.add:
        return MarksSheet(path, results)
    if not is_untouched(path):
        message = (
            "this exists already, and may hold someone's work. Pass --add to append the students "
            "that it has no row for, or --force to replace it."
        )
        raise InputError(message, Position(str(path)))
    with suppress(InputError):
        if (sheet := MarksSheet(path, results)).has_our_columns:
            return sheet
    message = "this holds something other than this exercise's marks. Pass --force to replace it."
    raise InputError(message, Position(str(path)))


def _feedback_files(
    options: argparse.Namespace,
    submissions: Sequence[Submission],
    earlier: Mapping[Student, Sequence[Row]],
    writer: Writer,
) -> dict[Student, Path]:
    """Where to write whose feedback. Refuses what cannot be written."""
    paths = feedback_paths(options.feedback, [submission.student for submission in submissions])
    letters = {}
    for submission, path in zip(submissions, paths, strict=True):
        rows = earlier.get(submission.student, ())
        # A row that stays as it is keeps the feedback that goes with it.
        if options.add and rows and os.path.exists(path):
            continue
        writer.require(path, makes_folder=True)
        if not options.force and path.exists():
            text = path.read_text(encoding="utf-8", errors="replace")
            if not is_addressed_to(text, submission, (row.location for row in rows)):
                message = (
                    "this is the feedback on another file. Choose another folder, or pass --force "
                    "to replace it."
                )
                raise InputError(message, Position(str(path)))
        letters[submission.student] = path
    return letters


def _update_sheet(
    options: argparse.Namespace,
    writer: Writer,
    sheet: MarksSheet,
    grades: Sequence[Grade],
    earlier: Mapping[Student, Sequence[Row]],
) -> list[str]:
    """Returns what the user should be told."""
    path, notes = options.csv, []
    new = [grade for grade in grades if grade.student not in earlier]
    if options.add:
        writer.extend(path, sheet.addition(new))
        kept = [grade for grade in grades if grade.student in earlier]
        outdated = [grade for grade in kept if sheet.is_outdated(earlier[grade.student], grade)]
        if kept:
            notes.append(f"{path} keeps its rows for {_some(kept)} as they were.")
        if outdated:
            notes.append(f"the rows of these do not match their work now: {_labels(outdated)}.")
        if new and sheet.missing_totals:
            missing = " or ".join(f"`{name}`" for name in sheet.missing_totals)
            notes.append(f"{path} has no column {missing}, so fill that in for {_labels(new)}.")
    else:
        writer.write(path, sheet.updated(grades, earlier))
        if others := len(sheet.others(earlier)):
            notes.append(f"{path} keeps its other rows ({others}). --force would start afresh.")
    return notes


def _as_json(exercise: Exercise, grades: Sequence[Grade]) -> dict[str, object]:
    attachments = dict.fromkeys(file for grade in grades for file in grade.attachments)
    return {
        "exercise": exercise.document.file,
        "submissions": [grade.to_json() for grade in grades],
        "attachments": list(attachments),
    }


def _labels(grades: Sequence[Grade]) -> str:
    return ", ".join(grade.student.label for grade in grades)


def _some(grades: Sequence[Grade]) -> str:
    more = f" and {len(grades) - MOST_NAMED} more" if len(grades) > MOST_NAMED else ""
    return _labels(grades[:MOST_NAMED]) + more


def _marked(
    exercise: Exercise, files: Sequence[SubmittedFile], options: argparse.Namespace
) -> list[Marked]:
    # Imported here, so that bad input is refused at once.
    from proofcheck.teaching.grading.standard import standard_of
    from proofcheck.teaching.grading.workers import grade

    standard_of(exercise)
    console = progress_console()
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with (
        Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar,
        closing(grade(exercise, files, jobs=options.jobs, seconds=options.time_limit)) as ready,
    ):
        return list(bar.track(ready, len(files), description="grading"))


def _show(grades: Sequence[Grade]) -> None:
    speaker = Speaker(output_console())
    for grade in grades:
        marked = grade.marked
        speaker.verdict(marked.shown, f"{marked.earned}/{len(marked.marks)}  {_whose(grade)}")
        for remark in grade.remarks():
            speaker.say((remark, "dim"), indent=6)
        if grade.attachments:
            speaker.say((f"attachments: {', '.join(grade.attachments)}", "dim"), indent=6)
    complete = sum(grade.marked.status is Status.COMPLETE for grade in grades)
    to_read = [grade.marked.file for grade in grades if grade.marked.to_read]
    speaker.say()
    speaker.say((f"{complete} of {len(grades)} submissions are complete.", "bold"))
    if to_read:
        speaker.say(("Read these yourself: ", "bold"), ", ".join(to_read))


def _whose(grade: Grade) -> str:
    """A name that was taken from a file or its folder is in the file's path already."""
    student, file = grade.student, grade.marked.file
    return file if student.folder else f"{student.label}  {file}"
