"""`proofcheck grade`"""

import argparse
import glob
import json
import os
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from proofcheck.cli.output import require_writable, write_whole
from proofcheck.cli.terminal import Speaker
from proofcheck.syntax.documents import locate, read_document
from proofcheck.syntax.errors import InputError, Position
from proofcheck.teaching.exercises import Exercise, read_exercise
from proofcheck.teaching.grading.marks import Marked, Status
from proofcheck.teaching.grading.records import feedback, feedback_paths, marks_table

SECONDS = 60
# Each worker proves the library for itself, so more than this rarely pays.
MOST_JOBS = 8


def _positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 1_000_000:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from 1 to 999,999")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a submission, or a folder of them")
    add("--against", required=True, metavar="EXERCISE", help="your blank copy of the exercise")
    add("--csv", type=Path, metavar="PATH", help="write the marks as a spreadsheet")
    add("--feedback", type=Path, metavar="FOLDER", help="write a file for each student there")
    add("--json", action="store_true", help="print one JSON object")
    add(
        "--time-limit",
        type=_positive,
        default=SECONDS,
        metavar="SECONDS",
        help="stop a submission after this long, and leave it to be read (default: %(default)s)",
    )
    add(
        "--jobs",
        type=_positive,
        default=min(os.cpu_count() or 1, MOST_JOBS),
        metavar="N",
        help="how many submissions to check at once (default: %(default)s)",
    )


def run(options: argparse.Namespace) -> int:
    exercise = read_exercise(read_document(options.against))
    paths = _submissions(options.files)
    letters = feedback_paths(options.feedback, paths) if options.feedback else []
    _require_outputs(options, letters, [locate(options.against), *paths])
    everyone = _graded(exercise, paths, options)
    if options.csv:
        write_whole(options.csv, marks_table(everyone))
    for path, marked in zip(letters, everyone, strict=False):
        write_whole(path, feedback(marked).encode())
    if options.json:
        submissions = [marked.to_json() for marked in everyone]
        print(
            json.dumps({"exercise": exercise.document.file, "submissions": submissions}, indent=2)
        )
    else:
        _show(everyone)
    codes = {marked.exit_code for marked in everyone}
    return min(codes - {0}, default=0)


def _submissions(names: Sequence[str]) -> list[Path]:
    """Each file once. Patterns are expanded here too, since no shell on Windows does it."""
    found: dict[str, Path] = {}
    for name in names:
        matches = [name] if os.path.lexists(name) else sorted(glob.glob(name))
        files = [file for match in matches for file in _files_in(Path(match))]
        if not files:
            raise InputError("there is no such file, or no file in this folder.", Position(name))
        for file in files:
            found.setdefault(os.path.abspath(file), file)
    return list(found.values())


def _files_in(path: Path) -> list[Path]:
    """Whatever was handed in gets a row: only hidden files and feedback are passed over."""
    if not os.path.isdir(path):
        return [path]
    return [
        each
        for each in sorted(path.rglob("*"))
        if not each.is_dir() and not each.name.endswith(".feedback.txt")
        if not any(part.startswith(".") for part in each.relative_to(path).parts)
    ]


def _require_outputs(options: argparse.Namespace, letters: list[Path], inputs: list[Path]) -> None:
    if options.csv:
        if options.csv.suffix.lower() != ".csv":
            raise InputError("the marks are CSV: end the name in .csv.", Position(str(options.csv)))
        require_writable(options.csv, inputs)
    if options.feedback:
        try:
            options.feedback.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            message = f"this cannot be a folder: {error.strerror}."
            raise InputError(message, Position(str(options.feedback))) from None
    for letter in letters:
        require_writable(letter, inputs)


def _graded(exercise: Exercise, paths: list[Path], options: argparse.Namespace) -> list[Marked]:
    # Imported here, so that bad input is refused at once.
    from proofcheck.teaching.grading.submissions import standard_of
    from proofcheck.teaching.grading.workers import grade

    standard_of(exercise)
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        ready = grade(exercise, paths, jobs=options.jobs, seconds=options.time_limit)
        by_file = {each.file: each for each in bar.track(ready, len(paths), description="grading")}
    return [by_file[str(path)] for path in paths]


def _show(everyone: Sequence[Marked]) -> None:
    speaker = Speaker(Console(highlight=False))
    for marked in everyone:
        speaker.verdict(marked.shown, f"{marked.earned}/{len(marked.marks)}  {marked.file}")
        for remark in marked.remarks():
            speaker.say((remark, "dim"), indent=6)
    complete = sum(each.status is Status.COMPLETE for each in everyone)
    to_read = [each.file for each in everyone if each.to_read]
    speaker.say()
    speaker.say((f"{complete} of {len(everyone)} submissions are complete.", "bold"))
    if to_read:
        speaker.say(("Read these yourself: ", "bold"), ", ".join(to_read))
