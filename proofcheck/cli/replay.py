"""`proofcheck replay`: have Rocq check the kernel's derivations again."""

import argparse
import json
import sys
import textwrap
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from proofcheck.checking import wording
from proofcheck.checking.results import Verdict, worst
from proofcheck.cli.inputs import with_imports
from proofcheck.cli.options import add_limits, expanded, solver_for
from proofcheck.cli.output import Writer, add_force, is_untouched
from proofcheck.cli.showing.consoles import progress_console
from proofcheck.syntax.documents import locate, read_despite_errors

if TYPE_CHECKING:
    from proofcheck.replay.replaying import Outcome, Replay

NO_ROCQ = (
    "Rocq was not found, so nothing was replayed. On Debian or Ubuntu, install it with "
    "`sudo apt install coq`. Elsewhere, install Rocq and put `rocq` or `coqc` on the PATH."
)
_MARKS = {"replayed": "✓", "not replayed": "✗", "not proved": "?", "granted": "·"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("proofs", nargs="*", metavar="PROOF", help="a file or a shipped proof (default: exp3)")
    add("-o", "--output", type=Path, metavar="DIR", help="for the Rocq files (default: NAME-rocq)")
    add("--json", action="store_true", help="print one JSON object")
    add_force(parser)
    add_limits(parser)


def run(options: argparse.Namespace) -> int:
    from proofcheck.checking.session import Session
    from proofcheck.replay.compiling import find_rocq
    from proofcheck.replay.project import contents
    from proofcheck.replay.replaying import export, not_compiled, replay

    sources = [locate(each) for each in expanded(options.proofs) or ["exp3"]]
    documents = [read_despite_errors(each) for each in sources]
    folder = options.output or Path(f"{sources[0].stem}-rocq")
    writer, rocq = Writer(options.force, with_imports(sources)), find_rocq()
    writer.require(folder / "Results.v", makes_folder=True)
    with closing(solver_for(options)) as solver, progress_console().status("starting") as status:
        exported = export(documents, Session(solver=solver), status.update)
        for name in contents(exported.files):
            writer.require(folder / name, makes_folder=True)
        found = replay(exported, rocq, status.update) if rocq else not_compiled(exported)
    texts = contents(found.files)
    for name, text in texts.items():
        writer.write(folder / name, text, makes_folder=True)
    for earlier in folder.glob("*.v"):
        if earlier.name not in texts and is_untouched(earlier):
            earlier.unlink()
    if options.json:
        print(json.dumps(_as_json(found, folder, bool(rocq)), indent=2))
    else:
        lines = [*(_as_text(found) if rocq else ()), f"Wrote {folder}"]
        print(wording.printable("\n".join(lines)))
    if rocq is None:
        print(NO_ROCQ, file=sys.stderr)
    if found.is_complete:
        return 0
    return worst([Verdict.UNDECIDED, *(each.result.verdict for each in found.outcomes)]).exit_code


def _as_text(found: "Replay") -> Iterator[str]:
    own, beneath, file = found.outcomes, found.beneath, None
    told: set[str | None] = set()
    for outcome in (*own, *(each for each in beneath if each.status != "replayed")):
        if outcome.result.file != file:
            yield (file := outcome.result.file)
        yield f"  {_MARKS[outcome.status]} {outcome.status:<12}  {outcome.result.name}"
        if outcome.granted:
            yield f"      with what is granted as a hypothesis: {', '.join(outcome.granted)}"
        if outcome.position:
            yield f"      {outcome.position}: Rocq refused a step of this line."
        if outcome.reason and outcome.reason not in told:
            told.add(outcome.reason)
            yield f"      {textwrap.shorten(outcome.reason, 300)}"
        if outcome.status == "not proved":
            yield "      `proofcheck check` does not prove it, so there is no derivation."
    if found.independent is not None:
        words = "is derived" if found.independent else "could not be derived"
        yield f"\nThe independent statement in Statement.v {words} from these results."
    if found.assumptions and any(each.status == "replayed" for each in found.outcomes):
        yield "\nRocq says that nothing replayed assumes more than these axioms of its library:"
        yield from (f"    {each}" for each in found.assumptions)
    yield f"\n{_tally(own)}" + (f"; beneath them, {_tally(beneath)}." if beneath else ".")


def _tally(outcomes: tuple["Outcome", ...]) -> str:
    counts = Counter(each.status for each in outcomes)
    return ", ".join(f"{counts[status]} {status}" for status in _MARKS if counts[status])


def _as_json(found: "Replay", folder: Path, has_rocq: bool) -> dict[str, Any]:
    return {
        "replayed": found.is_complete,
        "rocq": has_rocq,
        "folder": str(folder),
        "results": [each.to_json() for each in found.outcomes],
        "imported": [each.to_json() for each in found.beneath],
        "assumptions": list(found.assumptions),
        "independent_statement": found.independent,
    }
