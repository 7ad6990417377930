"""`proofcheck claim`"""

import argparse
import json
from contextlib import closing
from typing import Any

from proofcheck.checking import wording
from proofcheck.checking.results import Result, Verdict
from proofcheck.cli.options import add_limits, solver_for
from proofcheck.syntax.queries import claim_document


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("goal", metavar="GOAL", help="the statement; put -- before one that starts with a minus")
    add("--given", action="append", default=[], metavar="H", help="a hypothesis; may be repeated")
    add("--json", action="store_true", help="print one JSON object")
    add_limits(parser)


def run(options: argparse.Namespace) -> int:
    document = claim_document(options.goal, options.given)
    with closing(solver_for(options)) as solver:
        # Imported here, so that bad input is refused at once and Z3 starts up meanwhile.
        from proofcheck.checking.session import Session

        (result,) = Session(solver=solver).check(document).results
    proof = _pasteable(document.source, result)
    if options.json:
        print(json.dumps(_as_json(result, proof), indent=2))
    else:
        print(wording.printable("\n".join(_as_text(result, proof))))
    return result.verdict.exit_code


def _pasteable(source: str, result: Result) -> str | None:
    """The claim as a proof block, with the proof that was found in place of `by auto`."""
    found = [line.found for line in result.lines if line.found]
    if result.verdict is not Verdict.PROVED or not found:
        return None
    return source.replace("by auto", found[0].replace("\n", "\n    ")).rstrip()


def _as_text(result: Result, proof: str | None) -> list[str]:
    lines = [f"{result.verdict}: {result.statement}"]
    for failure in result.failures:
        if failure.counterexample:
            return lines + wording.counterexample_lines(failure.counterexample)
    for failure in result.failures:
        lines.append(f"  {failure.message}")
        lines += [f"    {each}" for each in failure.given if failure.kind == "contradictory"]
    return [*lines, "", proof] if proof else lines


def _as_json(result: Result, proof: str | None) -> dict[str, Any]:
    answer = {**result.to_json(), "proof": proof}
    for failure in answer["failures"]:
        if failure["counterexample"] is not None:
            keys = ("counterexample", "sides", "undefined")
            return answer | {key: failure[key] for key in keys}
    return answer | {"contradictory": any(f.kind == "contradictory" for f in result.failures)}
