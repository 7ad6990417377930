"""Drops each hypothesis in turn, and finds the first line that breaks without it."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from proofcheck.audit.weakening import Hypothesis, hypotheses_in
from proofcheck.language.entries import Entry, Module
from proofcheck.language.session import Session
from proofcheck.language.validation import deep_recursion
from proofcheck.refute.search import find_counterexample
from proofcheck.results import Counterexample, Failure, Result, Verdict
from proofcheck.syntax import tree
from proofcheck.syntax.printer import show


class Finding(StrEnum):
    # Without it, a line or a statement has a confirmed counterexample.
    NEEDED = "needed"
    # Without it, a line is no longer proved, but nothing is shown to be false.
    USED = "used"
    NOT_NEEDED = "not needed"
    # Nothing new breaks, but not all that it is assumed for is proved.
    UNTESTED = "untested"


@dataclass(frozen=True)
class Break:
    """The first line that fails without a hypothesis, and the result that it belongs to.

    `counterexample` is to that line or, if `to_statement`, to the result's statement.
    """

    result: Result
    failure: Failure
    counterexample: Counterexample | None
    to_statement: bool = False


@dataclass(frozen=True)
class Dropped:
    hypothesis: Hypothesis
    finding: Finding
    breaks: Break | None = None

    def to_json(self) -> dict[str, Any]:
        hypothesis = self.hypothesis
        return {
            "hypothesis": show(hypothesis.statement),
            "name": hypothesis.name,
            "of": hypothesis.owner,
            "line": hypothesis.position.line,
            "finding": self.finding.value,
            "breaks": self.breaks and _break_json(self.breaks),
        }


def _break_json(found: Break) -> dict[str, Any]:
    example = found.counterexample
    return {
        "result": found.result.name,
        "step": found.result.step,
        "line": found.failure.position.line,
        "statement": found.failure.statement,
        "message": found.failure.message,
        "counterexample": example and example.values,
        "counterexample_to": example and ("result" if found.to_statement else "line"),
        "sides": example and dict(example.sides),
        "undefined": example and example.undefined,
    }


def dropped_hypotheses(document: tree.Document, session: Session) -> list[Dropped]:
    """What happens without each hypothesis, in the file's order.

    Counterexamples to single lines come from the session, so it should `explain`.
    """
    return list(each_dropped(document, session))


def each_dropped(document: tree.Document, session: Session) -> Iterator[Dropped]:
    """As `dropped_hypotheses`, one at a time."""
    original = session.open(document)
    # The original is checked only where something breaks, and then only once.
    faulty: dict[str, bool] = {}

    def failed_before(name: str) -> bool:
        if name not in faulty:
            entry = original.by_name.get(name)
            faulty[name] = entry is not None and bool(session.result(entry, root=False).failures)
        return faulty[name]

    for hypothesis in hypotheses_in(document):
        module = session.open(hypothesis.without)
        verdicts, found = set(), None
        for entry in _assuming(module, hypothesis):
            result = session.result(entry, root=False)
            verdicts.add(result.verdict)
            if result.failures and not failed_before(entry.name):
                found = _first_break(result, session)
                break
        session.release(module)
        yield Dropped(hypothesis, _finding(found, verdicts), found)


def _assuming(module: Module, hypothesis: Hypothesis) -> list[Entry]:
    if hypothesis.owner:
        return [module.by_name[hypothesis.owner]]
    # An algorithm's obligations may use the hypotheses that follow it, so position is no guide.
    declared = (each for each in module.document.items if each.position <= hypothesis.position)
    earlier = {item.name for item in declared if isinstance(item, tree.Lemma)}
    return [entry for entry in module.entries if entry.name not in earlier]


def _first_break(result: Result, session: Session) -> Break:
    failure = result.failures[0]
    if failure.counterexample or result.claim is None:
        return Break(result, failure, failure.counterexample)
    with deep_recursion():
        example = find_counterexample(result.claim, session.solver)
    return Break(result, failure, example, to_statement=example is not None)


def _finding(found: Break | None, verdicts: set[Verdict]) -> Finding:
    if found:
        return Finding.NEEDED if found.counterexample else Finding.USED
    return Finding.NOT_NEEDED if verdicts <= {Verdict.PROVED} else Finding.UNTESTED
