"""Everything that an audit found, as plain data."""

from dataclasses import dataclass
from typing import Any

from proofcheck.audit.assumptions import Assumptions
from proofcheck.audit.hypotheses import Dropped
from proofcheck.audit.obligations import KINDS, Script
from proofcheck.audit.opinion import Answer, Opinion
from proofcheck.checking.results import Checked, Verdict, worst


@dataclass(frozen=True)
class Audit:
    """`engines` maps names to versions. Without cvc5, it is not among them and has no opinions."""

    checked: Checked
    engines: dict[str, str]
    assumptions: tuple[Assumptions, ...]
    dropped: tuple[Dropped, ...]
    scripts: tuple[Script, ...]
    opinions: tuple[Opinion, ...]

    @property
    def verdict(self) -> Verdict:
        """That of the check, unless cvc5 contradicts an obligation or cannot read one."""
        faults = {Answer.CONTRADICTED: Verdict.REFUTED, Answer.UNREADABLE: Verdict.UNDECIDED}
        answers = (faults.get(each.answer, Verdict.PROVED) for each in self.opinions)
        return worst([self.checked.verdict, *answers])

    @property
    def notices(self) -> list[tuple[str, str]]:
        """Citations that are not needed, each with the name of its result."""
        return [(result.name, each) for result in self.checked.results for each in result.notices]

    @property
    def unconfirmed(self) -> list[Opinion]:
        return [each for each in self.opinions if each.answer is not Answer.CONFIRMED]

    def total(self, kind: str) -> int:
        return sum(each.kind == kind for each in self.scripts)

    def count(self, kind: str, answer: Answer) -> int:
        return sum(each.script.kind == kind and each.answer is answer for each in self.opinions)

    def to_json(self) -> dict[str, Any]:
        return {
            "passed": self.verdict is Verdict.PROVED,
            "verdict": self.checked.verdict.value,
            "file": self.checked.document.file,
            "engines": self.engines,
            "axioms": list(self.checked.axioms),
            "mean_value": any(each.mean_value for each in self.checked.results),
            "theorems": [each.to_json() for each in self.assumptions],
            "not_proved": [
                each.to_json()
                for each in (*self.checked.results, *self.checked.imported)
                if each.verdict is not Verdict.PROVED
            ],
            "hypotheses": [each.to_json() for each in self.dropped],
            "unneeded_citations": [{"result": name, "notice": text} for name, text in self.notices],
            "obligations": {kind: self.total(kind) for kind in KINDS},
            "second_opinion": self._opinion_json() if "cvc5" in self.engines else None,
        }

    def _opinion_json(self) -> dict[str, Any]:
        counts = {
            kind: {answer.name.lower(): self.count(kind, answer) for answer in Answer}
            for kind in KINDS
        }
        unconfirmed = [
            {
                "answer": each.answer.name.lower(),
                "detail": each.detail,
                "kind": each.script.kind,
                "result": each.script.result,
                "file": each.script.position.file,
                "line": each.script.position.line,
                "script": each.script.text,
            }
            for each in self.unconfirmed
        ]
        return {**counts, "unconfirmed": unconfirmed}
