"""`proofcheck claim`"""

import argparse
import json
import sys
from contextlib import closing
from dataclasses import asdict
from typing import Any

from proofcheck.checking import wording
from proofcheck.checking.claim_answers import pasteable, perhaps_whole
from proofcheck.checking.phrases import STATUSES
from proofcheck.checking.results import Result
from proofcheck.cli.options import add_fresh, add_limits, record_for, solver_for
from proofcheck.latex_in.claims import read_claim
from proofcheck.latex_in.counterexamples import refuse_doubtful_counterexample
from proofcheck.program import forms as fm
from proofcheck.program.writing import text_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("goal", metavar="GOAL", help="the statement, or its LaTeX; put -- before a leading minus")
    add("--given", action="append", default=[], metavar="H", help="a hypothesis; may be repeated")
    add("--json", action="store_true", help="print one JSON object")
    add_fresh(parser)
    add_limits(parser)


def run(options: argparse.Namespace) -> int:
    document, readings = read_claim(options.goal, options.given)
    with closing(solver_for(options)) as solver:
        # Imported here, so that bad input is refused at once and Z3 starts up meanwhile.
        from proofcheck.checking.session import Session

        checked = Session(solver=solver, record=record_for(options)).check(document)
    (result,) = checked.results
    refuse_doubtful_counterexample(result, options.given, readings)
    proof = pasteable(document.source, result)
    if options.json:
        read_as = [asdict(each) for each in readings]
        remembered = [each.name for each in checked.imported if each.is_remembered]
        more = {"read_as": read_as, "remembered_imports": remembered}
        print(json.dumps(_as_json(result, proof) | more, indent=2))
    else:
        print(wording.printable("\n".join([*map(str, readings), *_as_text(result, proof)])))
        for note in wording.record_notes(checked.imported):
            print(f"note: {note}", file=sys.stderr)
    return result.verdict.exit_code


def _as_text(result: Result, proof: str | None) -> list[str]:
    lines = [f"{STATUSES[result.status].words}: {result.statement}"]
    lines += [f"  {result.instance_doubt}"] if result.status == "no-instance" else []
    for failure in result.failures:
        if failure.counterexample:
            return [*lines, *wording.counterexample_lines(failure.counterexample), *_doubts(result)]
    for failure in result.failures:
        lines.append(f"  {failure.message}")
        lines += [f"    {each}" for each in failure.given if failure.kind == "contradictory"]
    return [*lines, "", proof] if proof else lines


def _doubts(result: Result) -> list[str]:
    return [
        f'  {name} was read as real. If it is whole, add --given "integer {name}".'
        for name in perhaps_whole(result)
    ]


def _as_json(result: Result, proof: str | None) -> dict[str, Any]:
    variables = {text_of(fm.entry_of(each)): each.sort for each in result.variables}
    answer = {**result.to_json(), "variables": variables, "proof": proof}
    for failure in result.failures:
        if failure.counterexample:
            return answer | failure.counterexample.to_json()
    return answer | {"contradictory": any(f.kind == "contradictory" for f in result.failures)}
