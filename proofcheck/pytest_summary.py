"""The tables at the end of a pytest run: each proof file, and the steps of the first.

Under pytest-xdist the process that prints them has collected nothing, so each test's report carries
all that they need.
"""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypedDict

_TITLE_WIDTH = 52
_RUNS_HEADING = "On sampled runs"
_RUNS_NOTE = "A check on sampled runs is a test, and not a proof."

Kind = Literal["result", "runs", "mistake"]


class Outline(TypedDict):
    """A proof file: the title of each step, and the step of each result, selected or not."""

    name: str
    titles: dict[str, str]
    result_steps: list[str | None]


class Finding(TypedDict):
    """What one test found, in the types that pytest-xdist can send. `place` is its turn to run."""

    file: Outline
    place: int
    kind: Kind
    step: str | None
    words: str
    passed: bool


@dataclass
class _File:
    """The findings about one proof file."""

    outline: Outline
    findings: list[Finding] = field(default_factory=list)

    @property
    def is_mistake(self) -> bool:
        return self.findings[0]["kind"] == "mistake"


def summary_lines(findings: Iterable[Finding], unreadable: Iterable[str]) -> Iterator[str]:
    """`unreadable` names the proof files that could not be collected."""
    files = _by_file(findings)
    proofs = [file for file in files if not file.is_mistake]
    mistakes = [file for file in files if file.is_mistake]

    rows = [_file_row(file) for file in proofs]
    rows += _mistake_rows(mistakes)
    rows += [(name, "not proved: it cannot be read", "") for name in sorted(set(unreadable))]
    yield from _table("Proof", rows)

    if first := next((file for file in proofs if file.outline["titles"]), None):
        yield ""
        yield from _table(f"Steps of {first.outline['name']}", list(_step_rows(first)))
    if any(runs for _, _, runs in rows):
        yield ""
        yield _RUNS_NOTE


def _by_file(findings: Iterable[Finding]) -> list[_File]:
    """In the order of the run. A test that ran twice counts once, and a pass hides no failure."""
    by_place: dict[int, Finding] = {}
    for finding in findings:
        if finding["place"] not in by_place or not finding["passed"]:
            by_place[finding["place"]] = finding
    files: dict[str, _File] = {}
    for _, finding in sorted(by_place.items()):
        outline = finding["file"]
        files.setdefault(outline["name"], _File(outline)).findings.append(finding)
    return list(files.values())


_Row = tuple[str, str, str]


def _file_row(file: _File) -> _Row:
    return _row(file.outline["name"], file.findings, len(file.outline["result_steps"]))


def _step_rows(file: _File) -> Iterator[_Row]:
    for step, title in file.outline["titles"].items():
        label = f"{step}  {textwrap.shorten(title, _TITLE_WIDTH, placeholder='...')}"
        findings = [finding for finding in file.findings if finding["step"] == step]
        yield _row(label, findings, file.outline["result_steps"].count(step))


def _mistake_rows(files: Sequence[_File]) -> Iterator[_Row]:
    """Those that fail where they are marked share a row, if there are several."""
    as_marked = [file for file in files if file.findings[0]["passed"]]
    if len(as_marked) > 1:
        yield f"{len(as_marked)} wrong arguments", "each fails where marked", ""
        files = [file for file in files if not file.findings[0]["passed"]]
    for file in files:
        yield file.outline["name"], file.findings[0]["words"], ""


def _row(label: str, findings: Sequence[Finding], result_count: int) -> _Row:
    results = [finding["words"] for finding in findings if finding["kind"] == "result"]
    results += ["not checked"] * (result_count - len(results))
    runs = [finding["words"] for finding in findings if finding["kind"] == "runs"]
    return label, _counted(results) or "nothing to prove", _counted(runs)


def _counted(outcomes: Iterable[str]) -> str:
    """Such as `16 proved, 2 not proved`."""
    return ", ".join(f"{count} {words}" for words, count in Counter(outcomes).items())


def _table(heading: str, rows: Sequence[_Row]) -> Iterator[str]:
    has_runs = any(runs for _, _, runs in rows)
    rows = [(heading, "Results", _RUNS_HEADING if has_runs else ""), *rows]
    label_width = max(len(label) for label, _, _ in rows)
    results_width = max(len(results) for _, results, _ in rows)
    for label, results, runs in rows:
        yield f"{label:{label_width}}  {results:{results_width}}  {runs}".rstrip()
