"""`proofcheck exercise`"""

import argparse
import sys
from contextlib import closing
from pathlib import Path

from rich.console import Console

from proofcheck.checking.wording import printable
from proofcheck.cli.options import add_limits, solver_for
from proofcheck.syntax.documents import parse_document, read_document
from proofcheck.syntax.errors import InputError, Position
from proofcheck.teaching.exercises import GRADES, LEVELS, listed, read_exercise
from proofcheck.teaching.files import create, require_new


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("proof", metavar="PROOF", help="a file or a shipped proof, such as exp3")
    add("steps", nargs="*", metavar="STEP", help="a step's number or a result's name, to prove")
    add("-o", "--output", type=Path, required=True, metavar="FILE", help="a new file to write")
    add(
        "--level",
        choices=LEVELS,
        default="proof",
        help="what to leave open: the reasons, some links, or the whole proof (the default)",
    )
    for option, summary in {
        "--refute": "ask for a counterexample to these false results",
        "--find": "ask for the values of these definitions",
        "--allow": "only these results may be cited",
        "--forbid": "these results or methods may not be cited",
    }.items():
        add(option, action="extend", type=listed, metavar="NAME,...", help=summary)
    add("--hints", choices=GRADES, help="write hints up to this grade into the file")
    add("--solution", type=Path, metavar="FILE", help="also write the exercise with its proofs")
    add_limits(parser)


def run(options: argparse.Namespace) -> int:
    for path in filter(None, (options.output, options.solution)):
        require_new(path)
    if options.solution and options.solution.resolve() == options.output.resolve():
        raise InputError("the solution needs a file of its own.", Position(str(options.solution)))
    source = read_document(options.proof)
    progress = Console(stderr=True)
    progress.quiet = not progress.is_terminal
    with closing(solver_for(options)) as solver, progress.status("checking that it can be done"):
        # Imported here, so that bad input is refused at once and Z3 starts up meanwhile.
        from proofcheck.checking.session import Session
        from proofcheck.teaching.setting.choosing import set_exercise
        from proofcheck.teaching.setting.composing import Request

        request = Request(
            prove=options.steps,
            level=options.level,
            refute=options.refute or (),
            find=options.find or (),
            allow=options.allow,
            forbid=options.forbid or (),
            hints=options.hints,
        )
        sheet = set_exercise(Session(solver=solver, explain=False), source, request)
    create(options.output, sheet.blank)
    asked = ", ".join(task.name for task in read_exercise(parse_document(sheet.blank)).tasks)
    print(printable(f"Wrote {options.output}, which asks for {asked}."))
    print(
        printable(
            f"Keep a blank copy, to grade against. Students run: proofcheck check {options.output}"
        )
    )
    if options.solution:
        create(options.solution, sheet.solved)
        print(printable(f"Wrote {options.solution}, which has the proofs. Do not hand it out."))
    for warning in sheet.warnings:
        print(printable(f"warning: {warning}"), file=sys.stderr)
    return 0
