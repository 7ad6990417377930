"""`proofcheck statement`"""

import argparse

from proofcheck.checking.results import Verdict
from proofcheck.checking.session import Session
from proofcheck.checking.wording import renumbering_notes
from proofcheck.cli.options import add_fresh, add_limits, record_for, solver_for
from proofcheck.program.entries import Entry, Program
from proofcheck.program.recursion_limit import deep_recursion
from proofcheck.syntax import tree
from proofcheck.syntax.documents import read_despite_errors
from proofcheck.syntax.errors import InputError, Position


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "proof",
        nargs="?",
        default="exp3",
        metavar="PROOF",
        help="a file or a shipped proof (default: exp3)",
    )
    add(
        "result", nargs="?", metavar="RESULT", help="a result or a step (default: the last theorem)"
    )
    add_fresh(parser)
    add_limits(parser)


def run(options: argparse.Namespace) -> int:
    document = read_despite_errors(options.proof)
    session = Session(solver=solver_for(options), record=record_for(options), explain=False)
    with session, deep_recursion():
        entries = _chosen(session.open(document), options.result)
        texts = [_described(session, entry) for entry in entries]
        is_proved = all(session.result(each).verdict is Verdict.PROVED for each in entries)
    print("\n\n".join(texts))
    return 0 if is_proved else Verdict.UNDECIDED.exit_code


def _chosen(program: Program, name: str | None) -> list[Entry]:
    selected = program.select([name] if name else [])
    results = [each for each in selected if isinstance(each.source, tree.Lemma)]
    if not results:
        message = f"`{name or selected[0].name}` is no lemma or theorem, so it has no statement."
        raise InputError(message, Position(program.document.file))
    theorems = [each for each in results if each.kind != "lemma"]
    return results if name else (theorems or results)[-1:]


def _described(session: Session, entry: Entry) -> str:
    """The certificate's own text, under a comment that gives the verdict."""
    result = session.result(entry)
    if result.verdict is Verdict.PROVED:
        heading = "# Proved, for all values of the givens that meet the assumptions:"
        lines = [heading, session.offers.certificate(entry).statement]
    else:
        heading = "# NOT PROVED: `proofcheck check` says why. It would say this:"
        lines = [heading, str(result.in_full)]
    if result.lacks_instance:
        lines.append(f"# But {result.instance_doubt}")
    lines += (f"# {note}" for note in renumbering_notes(entry))
    return "\n".join(lines)
