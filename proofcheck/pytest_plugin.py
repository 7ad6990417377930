"""Makes each result of a proof file a pytest test, runs those first, and sums them up.

pytest loads this in every project, so it imports nothing heavy, opens no file unasked, and takes no
option name that another plugin might want.
"""

from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from proofcheck.pytest_summary import summary_lines

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter

    from proofcheck.pytest_items import ProofFile

_NO_RUNS = "--proofcheck-no-runs"
_SHORT_NO_RUNS = "--no-runs"
# Set on each collector of ours, so that the hooks know it without importing its class.
_PROOF_FILE: "pytest.StashKey[ProofFile]" = pytest.StashKey()
_PLACE = pytest.StashKey[int]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini(
        "proof_files",
        "glob patterns of the Markdown files that hold proofs, in the order in which they run",
        type="args",
        default=["*.proof.md"],
    )
    parser.getgroup("proofcheck").addoption(
        _NO_RUNS,
        action="store_true",
        help=f"do not check proof files on sampled runs (or {_SHORT_NO_RUNS}, if that is free)",
    )


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(
    parser: pytest.Parser, args: list[str]
) -> Generator[None, object, object]:
    """Reads `--no-runs` as ours if no one else has it.

    It is never registered, since a conftest that is loaded later could then not add its own.
    """
    loaded = yield
    if _SHORT_NO_RUNS in args:
        _, unknown = parser.parse_known_and_unknown_args(args)
        if _SHORT_NO_RUNS in unknown:
            args[:] = [_NO_RUNS if argument == _SHORT_NO_RUNS else argument for argument in args]
    return loaded


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".md":
        return None
    listed = any(file_path.match(pattern) for pattern in parent.config.getini("proof_files"))
    if not listed and not (parent.session.isinitpath(file_path) and _has_proof_block(file_path)):
        return None
    from proofcheck.pytest_items import ProofFile

    file = ProofFile.from_parent(parent, path=file_path)
    file.stash[_PROOF_FILE] = file
    return file


def _has_proof_block(path: Path) -> bool:
    """A file named on the command line may be meant for another plugin."""
    text = path.read_bytes().lower()
    return any(mark in text for mark in (b"```proof", b"~~~proof", b"``` proof", b"\nlemma "))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    report = yield
    if report.failed and _PROOF_FILE in collector.stash:
        vars(report)["proofcheck_unreadable"] = collector.stash[_PROOF_FILE].shown_name
    return report


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Puts the proofs first, in the order of their patterns. Other tests keep their order."""
    patterns = config.getini("proof_files")

    def rank(item: pytest.Item) -> int:
        matches = (index for index, pattern in enumerate(patterns) if item.path.match(pattern))
        return next(matches, len(patterns))

    proofs = sorted(filter(_is_of_proof_file, items), key=rank)
    items[:] = [*proofs, *(item for item in items if not _is_of_proof_file(item))]
    for place, item in enumerate(proofs):
        item.stash[_PLACE] = place


def _is_of_proof_file(item: pytest.Item) -> bool:
    return item.parent is not None and _PROOF_FILE in item.parent.stash


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    is_decisive = report.when == "call" or (report.when == "setup" and not report.passed)
    if is_decisive and _PLACE in item.stash:
        from proofcheck.pytest_items import ProofItem

        assert isinstance(item, ProofItem)
        vars(report)["proofcheck_finding"] = item.finding(report, item.stash[_PLACE])
    return report


def pytest_terminal_summary(terminalreporter: "TerminalReporter") -> None:
    reports = [report for group in terminalreporter.stats.values() for report in group]
    findings = [r.proofcheck_finding for r in reports if hasattr(r, "proofcheck_finding")]
    unreadable = [r.proofcheck_unreadable for r in reports if hasattr(r, "proofcheck_unreadable")]
    if findings or unreadable:
        terminalreporter.section("proofs")
        for line in summary_lines(findings, unreadable):
            terminalreporter.line(line)
