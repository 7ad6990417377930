"""`proofcheck check`"""

import argparse
import json
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from rich.console import Console

from proofcheck.checking.results import Checked, Verdict, worst
from proofcheck.cli import sharing
from proofcheck.cli.background import Job, meanwhile
from proofcheck.cli.check_proof import Facts, ProofReport, Samples, Tests, tests_of
from proofcheck.cli.options import add_fresh, add_limits, expanded, record_for, solver_for
from proofcheck.cli.showing.consoles import output_console
from proofcheck.syntax import tree
from proofcheck.syntax.documents import locate, read_despite_errors
from proofcheck.syntax.errors import InputError, Position
from proofcheck.teaching.exercises import GRADES, is_exercise
from proofcheck.teaching.grading.marks import Marked

if TYPE_CHECKING:
    from proofcheck.checking.session import Session
    from proofcheck.program.entries import Entry


@dataclass(frozen=True)
class Found:
    """What one file's check found. An exercise has marks, and `hints` by its results' names.

    `samples` has the tests of the results of other files that it cites.
    """

    checked: Checked
    facts: Facts = field(default_factory=dict)
    samples: Samples = field(default_factory=dict)
    marked: Marked | None = None
    hints: Mapping[str, list[str]] = field(default_factory=dict)

    @property
    def exit_code(self) -> int:
        if self.marked:
            return self.marked.exit_code
        violated = any(fact.violations for fact in self.facts.values())
        violated |= any(each.counterexample for each in self.samples.values())
        return Verdict.REFUTED.exit_code if violated else self.checked.verdict.exit_code


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("proofs", nargs="*", metavar="PROOF", help="a file or a shipped proof (default: exp3)")
    add("--step", action="append", default=[], help="only this step or result; may be repeated")
    add("-v", "--verbose", action="store_true", help="show every link")
    add("--explain", action="store_true", help="show every link, with the strategies tried on it")
    add("--no-runs", action="store_true", help="leave out the tests on sampled runs and points")
    add("--hint", choices=GRADES, help="in an exercise, give hints up to this grade")
    modes = parser.add_mutually_exclusive_group().add_argument
    modes("--json", action="store_true", help="print one JSON object")
    modes("--watch", action="store_true", help="check again at each save, without sampled runs")
    add_fresh(parser)
    add_limits(parser)


def run(options: argparse.Namespace) -> int:
    proofs = expanded(options.proofs) or ["exp3"]
    with closing(solver_for(options)) as solver, ExitStack() as jobs:
        paths = [locate(proof) for proof in proofs]
        documents = [] if options.watch else [read_despite_errors(path) for path in paths]
        early, shortcut = _start_helpers(jobs, documents[:1], options)
        # Imported here, so that bad input is refused at once and Z3 starts up meanwhile.
        from proofcheck.checking.session import Session

        record = record_for(options)
        session = Session(
            solver=solver, record=record, incremental=options.watch, shortcut=shortcut
        )
        console = output_console(quiet=options.json)
        check = partial(check_documents, session, console, options)
        if options.watch:
            from proofcheck.cli.watching import Watcher

            Watcher(console, session, paths, check).run()
        return check(documents, early)


def _start_helpers(
    jobs: ExitStack, documents: list[tree.Document], options: argparse.Namespace
) -> tuple[Job[Tests] | None, Callable[["Entry"], bytes | None]]:
    """The first file's tests on runs, and its proofs. One process does the tests, then proofs."""
    if not documents or documents[0].errors or is_exercise(documents[0]):
        return None, lambda entry: None
    document, count = documents[0], sharing.helper_count(documents[0])
    search = partial(sharing.search_from_the_end, document, options, count=count)
    searches = [partial(search, number) for number in range(count)]
    tests, helpers = None, list[Job[Any]]()
    if document.algorithm and not options.no_runs:
        then = searches.pop() if searches else tuple
        tests = jobs.enter_context(meanwhile(tests_of, document, options.step, then=then))
        helpers.append(tests)
    helpers += (jobs.enter_context(meanwhile(tuple, then=then)) for then in searches)
    return tests, partial(sharing.proof_from, helpers, document)


def check_documents(
    session: "Session",
    console: Console,
    options: argparse.Namespace,
    documents: list[tree.Document],
    early: Job[Tests] | None = None,
) -> int:
    """The tests of the first file may have been started `early`."""
    if options.hint and not any(map(is_exercise, documents)):
        raise InputError(
            "`--hint` is for exercises, and this is none.", Position(documents[0].file)
        )
    programs = [None if is_exercise(each) else session.open(each) for each in documents]
    for opened in filter(None, programs):
        opened.select(options.step)  # An unknown step is refused before any file is checked.
    found: list[Found] = []
    for document, program in zip(documents, programs, strict=True):
        if found:
            console.print()
        try:
            if program:
                started = None if found else early
                found.append(Found(*ProofReport(session, program, console, options, started).run()))
            else:
                from proofcheck.cli.check_exercise import check_exercise

                checked, marked, hints = check_exercise(session, document, console, options)
                found.append(Found(checked, marked=marked, hints=hints))
        finally:
            session.release()
    if options.json:
        print(json.dumps(_as_json(found), indent=2))
    # Something refuted outweighs something undecided.
    return min({each.exit_code for each in found} - {0}, default=0)


def _as_json(found: list[Found]) -> dict[str, Any]:
    results = [
        {
            **result.to_json(),
            "runs": fact.to_json() if (fact := each.facts.get(result.name)) else None,
        }
        for each in found
        for result in each.checked.results
    ]
    imported = {(r.file, r.name): r for each in found for r in each.checked.imported}
    samples = {
        (entry.position.file, entry.name): sampled
        for each in found
        for entry, sampled in each.samples.items()
    }
    return {
        "verdict": worst(each.checked.verdict for each in found).value,
        "axioms": sorted({axiom for each in found for axiom in each.checked.axioms}),
        "mean_value": any(result["mean_value"] for result in results),
        "results": results,
        "imported": [result.to_json() for result in imported.values()],
        "samples": [
            {"name": name, "file": file, **sampled.to_json()}
            for (file, name), sampled in samples.items()
        ],
        "exercises": [{**e.marked.to_json(), "hints": e.hints} for e in found if e.marked],
    }
