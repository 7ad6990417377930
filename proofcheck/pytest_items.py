"""The pytest collector and tests for one proof file."""

import warnings
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import pytest

from proofcheck.checking import wording
from proofcheck.checking.phrases import STATUSES
from proofcheck.checking.results import Verdict
from proofcheck.checking.session import Session
from proofcheck.program.entries import Entry, Program
from proofcheck.pytest_summary import Finding, Kind, Outline
from proofcheck.runs.judging.game_search import broken_in_games
from proofcheck.runs.judging.quick_check import check_on_runs
from proofcheck.runs.judging.run_facts import Facts, RunVerdict
from proofcheck.syntax import tree
from proofcheck.syntax.documents import read_despite_errors
from proofcheck.syntax.errors import InputError
from proofcheck.teaching.exercises import Task, is_exercise
from proofcheck.teaching.gallery import departures, marked_lines
from proofcheck.teaching.grading.marking import Marker
from proofcheck.teaching.grading.standard import standard_within

_SESSION = pytest.StashKey[Session]()


def shared_session(config: pytest.Config) -> Session:
    if _SESSION not in config.stash:
        config.stash[_SESSION] = session = Session()
        config.add_cleanup(session.close)
    return config.stash[_SESSION]


class ProofFile(pytest.File):
    """Collects the tests of a proof, an exercise or a wrong argument."""

    def collect(self) -> list["ProofItem"]:
        try:
            self.document = read_despite_errors(self.path)
            self.tests = list(self._tests())
        except InputError as error:
            raise self.CollectError("\n".join(map(str, error.errors))) from None
        return self.tests

    def _tests(self) -> Iterator["ProofItem"]:
        if not self.document.errors and (marked := marked_lines(self.document)):
            yield FailsWhereMarked.from_parent(self, name="mistake", marked=marked)
        elif is_exercise(self.document):
            yield from self._tasks()
        else:
            yield from self._results(shared_session(self.config).open(self.document))

    def _tasks(self) -> Iterator["ProofItem"]:
        standard = standard_within(self.document)
        marker = Marker(shared_session(self.config), standard, self.document)
        for task in marker.exercise.tasks:
            entry = marker.program.by_name[task.name]
            yield Complete.from_parent(
                self, name=_name(entry), entry=entry, marker=marker, task=task
            )

    def _results(self, program: Program) -> Iterator["ProofItem"]:
        no_runs = self.config.getoption("--proofcheck-no-runs")
        runs = self.document.algorithm is not None and not no_runs
        for entry in program.select():
            name = _name(entry)
            yield Proved.from_parent(self, name=name, entry=entry)
            if runs and isinstance(entry.source, tree.Lemma):
                yield HoldsOnRuns.from_parent(self, name=f"{name}[runs]", entry=entry)

    @cached_property
    def facts(self) -> Facts:
        return check_on_runs(self.document)

    @property
    def shown_name(self) -> str:
        folder = self.config.invocation_params.dir
        if self.path.is_relative_to(folder):
            return self.path.relative_to(folder).as_posix()
        return str(self.path)

    @cached_property
    def outline(self) -> Outline:
        headings = [block for block in self.document.blocks if isinstance(block, tree.Heading)]
        return Outline(
            name=self.shown_name,
            titles={heading.step: heading.text for heading in headings if heading.step},
            result_steps=[test.step for test in self.tests if test.kind == "result"],
        )


def _name(entry: Entry) -> str:
    return f"{entry.step}-{entry.name}" if entry.step else entry.name


class ProofItem(pytest.Item):
    """A test of a proof file, with the summary's words for when it passes and when it fails."""

    kind: ClassVar[Kind]
    if_passed: str
    if_failed: str
    step: str | None = None

    def finding(self, report: pytest.TestReport, place: int) -> Finding:
        assert isinstance(self.parent, ProofFile)
        words = {"passed": self.if_passed, "failed": self.if_failed, "skipped": "skipped"}
        # pytest calls an expected failure a skip.
        outcome = "failed" if report.skipped and hasattr(report, "wasxfail") else report.outcome
        return Finding(
            file=self.parent.outline,
            place=place,
            kind=self.kind,
            step=self.step,
            words=words.get(outcome, self.if_failed),
            passed=report.passed,
        )


class FailsWhereMarked(ProofItem):
    """A wrong argument passes if the checker refutes its marked line, or refuses it there."""

    kind = "mistake"
    if_passed = "a wrong argument, which fails where marked"
    if_failed = "does not fail just where marked"

    def __init__(self, *, marked: range, **rest: Any) -> None:
        super().__init__(**rest)
        self.marked = marked

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.marked.start - 1, self.name

    def runtest(self) -> None:
        assert isinstance(self.parent, ProofFile)
        if found := departures(shared_session(self.config), self.parent.document, self.marked):
            pytest.fail("\n".join(["it does not fail just where it says", *found]), pytrace=False)


class _AboutResult(ProofItem):
    def __init__(self, *, entry: Entry, **rest: Any) -> None:
        super().__init__(**rest)
        self.entry = entry
        self.step = entry.step

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.entry.position.line - 1, f"{self.entry.kind} {self.entry.name}"


class Proved(_AboutResult):
    """A result passes if the kernel proves it, and is skipped if it rests on what is granted."""

    kind = "result"
    if_passed = "proved"
    if_failed = "not proved"

    def runtest(self) -> None:
        result = shared_session(self.config).run(self.entry.program, [self.entry]).results[0]
        if result.granted:
            pytest.skip("granted, not proved")
        if result.proved_if_granted:
            pytest.skip(wording.waiting_line(result))
        if result.verdict is not Verdict.PROVED:
            lines = [line for each in result.failures for line in wording.failure_lines(each)]
            reasons = lines or [wording.waiting_line(result)]
            heading = f"{result.name}: {STATUSES[result.status].words}"
            pytest.fail("\n".join([heading, *reasons]), pytrace=False)
        if result.lacks_instance:
            self.if_passed = STATUSES["no-instance"].counted
            warnings.warn(f"{result.name} is proved, but {result.instance_doubt}", stacklevel=1)


class Complete(_AboutResult):
    """A result of an exercise, which may rest on what the exercise grants."""

    kind = "result"
    if_passed = "complete"
    if_failed = "not complete"

    def __init__(self, *, marker: Marker, task: Task, **rest: Any) -> None:
        super().__init__(**rest)
        self.marker, self.task = marker, task

    def runtest(self) -> None:
        mark = self.marker.mark(self.task)
        if lines := [line for fault in mark.faults for line in fault.lines()]:
            pytest.fail(
                "\n".join([f"{mark.name}: {STATUSES[mark.shown].words}", *lines]), pytrace=False
            )


class HoldsOnRuns(_AboutResult):
    """The statement and its links on sampled runs, which is a test and never a proof."""

    kind = "runs"
    if_passed = "held"
    if_failed = "failed"

    def runtest(self) -> None:
        assert isinstance(self.parent, ProofFile)
        try:
            fact = self.parent.facts[self.entry.name]
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        results = shared_session(self.config).run(self.entry.program, [self.entry]).results
        fact = broken_in_games(results[:1], self.parent.facts).get(fact.name, fact)
        if broken := [f"{each.position}: {each.violation}" for each in fact.violations]:
            pytest.fail("\n".join([f"{fact.name} is violated on a run", *broken]), pytrace=False)
        if fact.verdict is not RunVerdict.HOLDS:
            pytest.skip(f"{fact.verdict}: {fact.reason}")
