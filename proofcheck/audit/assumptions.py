"""What a file's theorems rest on, and values that show their hypotheses can all hold."""

import importlib.metadata
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from proofcheck.checking.phrases import sorts_in_words
from proofcheck.checking.results import Checked, Result
from proofcheck.kernel.solver import Solver
from proofcheck.program.claims import ResolvedClaim
from proofcheck.program.recursion_limit import deep_recursion
from proofcheck.refute.instances import find_instance
from proofcheck.refute.search import find_counterexample
from proofcheck.syntax.printer import Printer, show

_DISTRIBUTIONS = {"Z3": "z3-solver", "SymPy": "sympy"}


@dataclass(frozen=True)
class Assumptions:
    """`instance` satisfies the hypotheses and the statement's own premises, if one was found."""

    result: Result
    instance: dict[str, str] | None

    def variables(self, printer: Printer) -> str:
        return "; ".join(sorts_in_words(self.result.variables, printer))

    def to_json(self) -> dict[str, Any]:
        return {
            **self.result.to_json(),
            "variables": self.variables(Printer()),
            "hypotheses": [show(each) for each in self.result.hypotheses],
            "instance": self.instance,
        }


def engine_versions() -> dict[str, str]:
    return {name: importlib.metadata.version(each) for name, each in _DISTRIBUTIONS.items()}


def assumptions_of(checked: Checked, solver: Solver) -> list[Assumptions]:
    """For each theorem and corollary; in a file that has none, for each lemma."""
    stated = [each for each in checked.results if each.claim]
    theorems = [each for each in stated if each.kind != "lemma"] or stated
    instances: dict[Hashable, dict[str, str] | None] = {}
    found = []
    for result in theorems:
        assert result.claim is not None
        claim = result.claim
        question = (claim.givens, claim.hypotheses)
        if question not in instances:
            with deep_recursion():
                instances[question] = _instance(claim, solver)
        found.append(Assumptions(result, instances[question]))
    return found


def _instance(claim: ResolvedClaim, solver: Solver) -> dict[str, str] | None:
    if not claim.premises:
        return find_instance(claim, solver)
    example = find_counterexample(claim.denied(), solver)
    return example.values if example else None
