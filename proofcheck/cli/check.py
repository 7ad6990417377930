"""`proofcheck check`"""

import argparse
import json
from collections.abc import Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Any

from rich.console import Console

from proofcheck.cli.options import add_limits, solver_for
from proofcheck.cli.terminal import Terminal
from proofcheck.results import Checked, Verdict, worst
from proofcheck.syntax import tree
from proofcheck.syntax.documents import read_document

if TYPE_CHECKING:
    from proofcheck.language.session import Session
    from proofcheck.runs.facts import Fact

Facts = Mapping[str, "Fact"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("proofs", nargs="*", metavar="PROOF", help="a file or a shipped proof (default: exp3)")
    add("--step", action="append", default=[], help="only this step or result; may be repeated")
    add("-v", "--verbose", action="store_true", help="show every link")
    add("--no-runs", action="store_true", help="leave out the check on sampled runs")
    add("--json", action="store_true", help="print one JSON object")
    add_limits(parser)


def run(options: argparse.Namespace) -> int:
    with closing(solver_for(options)) as solver:
        documents = [read_document(proof) for proof in options.proofs or ["exp3"]]
        # Imported here, so that bad input is refused at once and Z3 starts up meanwhile.
        from proofcheck.language.session import Session

        return check_documents(Session(solver=solver), documents, options)


def check_documents(
    session: "Session", documents: list[tree.Document], options: argparse.Namespace
) -> int:
    from proofcheck.language.session import select

    console, progress = Console(highlight=False), Console(stderr=True)
    modules = [session.open(document) for document in documents]
    selections = [select(module, options.step) for module in modules]
    found: list[tuple[Checked, Facts]] = []
    for module, entries in zip(modules, selections, strict=True):
        console.quiet = options.json
        progress.quiet = options.json or not (console.is_terminal and progress.is_terminal)
        with progress.status("running the algorithm"):
            facts = {} if options.no_runs else _on_runs(module.document, {e.name for e in entries})
        terminal = Terminal(console, module.document, facts, options.verbose)
        if found:
            terminal.say()
        terminal.opening()
        for number, entry in enumerate(entries, start=1):
            with progress.status(f"checking {entry.name} ({number} of {len(entries)})"):
                result = session.result(entry)
            terminal.result(result)
        found.append((session.collect(module, entries), facts))
        terminal.closing(found[-1][0])
        session.release(module)
    verdict = worst(checked.verdict for checked, _ in found)
    if options.json:
        print(json.dumps(_as_json(verdict, found), indent=2))
    violated = any(fact.violations for _, facts in found for fact in facts.values())
    return Verdict.REFUTED.exit_code if violated else verdict.exit_code


def _on_runs(document: tree.Document, names: set[str]) -> Facts:
    if document.algorithm is None:
        return {}
    from proofcheck.runs.sampled import check_on_runs

    wanted = names | {document.algorithm.name}
    return {name: fact for name, fact in check_on_runs(document).items() if name in wanted}


def _as_json(verdict: Verdict, found: list[tuple[Checked, Facts]]) -> dict[str, Any]:
    results = [
        {**result.to_json(), "runs": fact.to_json() if (fact := facts.get(result.name)) else None}
        for checked, facts in found
        for result in checked.results
    ]
    imported = {(r.file, r.name): r for checked, _ in found for r in checked.imported}
    return {
        "verdict": verdict.value,
        "axioms": sorted({axiom for checked, _ in found for axiom in checked.axioms}),
        "mean_value": any(result["mean_value"] for result in results),
        "results": results,
        "imported": [result.to_json() for result in imported.values()],
    }
