"""Replays a file: exports it, has Rocq compile it, and gives each result its outcome."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from proofcheck.certify.foundation import MINIMISERS
from proofcheck.checking.results import Result
from proofcheck.checking.session import Session
from proofcheck.program.recursion_limit import deep_recursion
from proofcheck.replay.compiling import CHOICE_AXIOM, STANDARD_AXIOMS, Compiler, Refusal
from proofcheck.replay.export import Exported, Exporter
from proofcheck.replay.items import Item, below
from proofcheck.replay.project import INDEPENDENT, RocqFile, laid_out
from proofcheck.syntax import tree
from proofcheck.syntax.documents import SHIPPED, is_shipped
from proofcheck.syntax.errors import Position

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Export:
    """`asked` are the files' own results, and `beneath` all that those rest on.

    `independent` is the folder of a statement in plain Rocq, which a shipped proof may have.
    """

    asked: tuple[Exported, ...]
    beneath: tuple[Exported, ...]
    items: tuple[Item, ...]
    independent: Path | None
    uses_choice: bool

    @property
    def allowed_axioms(self) -> frozenset[str]:
        return STANDARD_AXIOMS | {CHOICE_AXIOM} if self.uses_choice else STANDARD_AXIOMS

    @property
    def files(self) -> list[RocqFile]:
        return laid_out(self.items, (), self.independent)


@dataclass(frozen=True)
class Outcome:
    """`position` is the line whose step Rocq refused, and `reason` what Rocq said of it."""

    result: Result
    status: str
    granted: tuple[str, ...] = ()
    position: Position | None = None
    reason: str | None = None

    def to_json(self) -> dict[str, Any]:
        place = self.position
        return {
            "name": self.result.name,
            "file": self.result.file,
            "line": self.result.line,
            "outcome": self.status,
            "granted": list(self.granted),
            "refused_at": place and {"file": place.file, "line": place.line},
            "reason": self.reason,
        }


@dataclass(frozen=True)
class Replay:
    """`files` are those that Rocq accepted, without whatever it refused.

    `assumptions` are all that the replayed results assume, and `independent` says whether the
    independent statement was derived, if there is one.
    """

    outcomes: tuple[Outcome, ...]
    beneath: tuple[Outcome, ...]
    files: Sequence[RocqFile] = field(repr=False)
    assumptions: tuple[str, ...] = ()
    independent: bool | None = None

    @property
    def is_complete(self) -> bool:
        is_replayed = all(each.status == "replayed" for each in (*self.outcomes, *self.beneath))
        return is_replayed and self.independent is not False


def export(
    documents: Sequence[tree.Document], session: Session, progress: Progress = lambda _: None
) -> Export:
    """The session must have no record, since a remembered result has no derivation."""
    folder = SHIPPED / "rocq" / Path(documents[0].file).stem
    # Another file's names could hide those that the derivation uses.
    is_alone = len(documents) == 1 and is_shipped(documents[0])
    independent = folder if is_alone and folder.is_dir() else None
    with deep_recursion():
        programs = [session.open(each) for each in documents]
        try:
            progress("checking the proof")
            checked = [session.run(each, each.select()) for each in programs]
            asked = {result.entry: result for each in checked for result in each.results}
            beneath = {
                e.entry: e for each in checked for e in each.imported if e.entry not in asked
            }
            # In this order, so that the first file's names stay as they are.
            results = [e for each in checked for e in (*each.results, *each.imported)]
            exporter = Exporter(results, session, lambda name: progress(f"writing {name}"))
            first, then = (tuple(map(exporter.exported, each)) for each in (beneath, asked))
        finally:
            session.release()

    is_cited = any("choice" in result.axioms for result in results)
    uses_choice = is_cited or any(
        each in exporter.definitions.names for each in MINIMISERS.values()
    )
    return Export(then, first, tuple(exporter.shelf.items), independent, uses_choice)


def not_compiled(exported: Export) -> Replay:
    found = Replay(*_outcomes(exported, {}, "Rocq was not run."), exported.files)
    return replace(found, independent=False) if exported.independent else found


def replay(exported: Export, rocq: list[str], progress: Progress = lambda _: None) -> Replay:
    """Rocq stops at its first error, so what it refuses is left out, and it is asked again."""
    refused: dict[Item, Refusal] = {}
    independent = exported.independent
    with tempfile.TemporaryDirectory(prefix="proofcheck-") as folder:
        compiler = Compiler(rocq, Path(folder), lambda name: progress(f"Rocq is checking {name}"))
        while True:
            files = laid_out(exported.items, _resting_on(refused, exported.items), independent)
            refusals = compiler.refusals(files)
            blamed = {e.file.item_at(e.line): e for e in refusals if e.file.name not in INDEPENDENT}
            if not refusals or None in blamed:
                break
            refused |= {item: refusal for item, refusal in blamed.items() if item}
            independent = independent if blamed else None
        assumptions = compiler.assumptions()
    fault = (
        f"Rocq stopped in {blamed[None].file.name}.v: {blamed[None].message}" if refusals else None
    )
    listed = {axiom.rpartition(".")[2] for axiom in assumptions or ()}
    if not fault and (assumptions is None or not listed <= exported.allowed_axioms):
        fault = f"Rocq lists more than its standard axioms: {', '.join(assumptions or ['?'])}"
    derived = bool(independent and not fault) if exported.independent else None
    return Replay(*_outcomes(exported, refused, fault), files, tuple(assumptions or ()), derived)


def _outcomes(
    exported: Export, refused: dict[Item, Refusal], fault: str | None
) -> tuple[tuple[Outcome, ...], tuple[Outcome, ...]]:
    outcome = partial(_outcome, refused=refused, fault=fault)
    return tuple(map(outcome, exported.asked)), tuple(map(outcome, exported.beneath))


def _resting_on(refused: dict[Item, Refusal], items: Sequence[Item]) -> set[Item]:
    found = set(refused)
    for item in items:
        found |= set() if item.needs.isdisjoint(found) else {item}
    return found


def _outcome(exported: Exported, refused: dict[Item, Refusal], fault: str | None) -> Outcome:
    result = exported.result
    if exported.whole is None:
        return Outcome(result, "granted" if result.granted else "not proved")
    outcome = Outcome(result, "not replayed", tuple(e.name for e in exported.granted), reason=fault)
    beneath = set(below([exported.whole])) if refused else set()
    if first := next((each for each in refused if each in beneath), None):
        return replace(outcome, position=first.position, reason=refused[first].message)
    return outcome if fault else replace(outcome, status="replayed")
