"""What a file's theorems rest on, and values that show their hypotheses can all hold."""

import importlib.metadata
from dataclasses import dataclass, replace
from typing import Any

from proofcheck.checking.results import Checked, Result
from proofcheck.checking.validation import deep_recursion
from proofcheck.kernel.solver import Solver
from proofcheck.language.declarations import ONE, ZERO
from proofcheck.refute.instances import find_instance
from proofcheck.refute.search import find_counterexample
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.claims import Claim
from proofcheck.syntax.printer import Printer, show

_DISTRIBUTIONS = {"Z3": "z3-solver", "SymPy": "sympy"}


@dataclass(frozen=True)
class Assumptions:
    """`instance` satisfies the hypotheses and the statement's own premises, if one was found."""

    result: Result
    instance: dict[str, str] | None

    def variables(self, printer: Printer) -> str:
        """With their types, since that a number is whole is a hypothesis too."""
        declared = self.result.claim.setting.variables if self.result.claim else ()
        return ", ".join(_declaration(each, printer) for each in declared)

    def to_json(self) -> dict[str, Any]:
        return {
            **self.result.to_json(),
            "variables": self.variables(Printer()),
            "hypotheses": [show(each) for each in self.result.hypotheses],
            "instance": self.instance,
        }


def _declaration(variable: tree.Variable, printer: Printer) -> str:
    text = printer.binders([ex.Binder(variable.name, sort=variable.sort)])
    indices = ",".join(printer.name(each.name) for each in variable.indices)
    return "random " * variable.random + text + (f"[{indices}]" if indices else "")


def engine_versions() -> dict[str, str]:
    return {name: importlib.metadata.version(each) for name, each in _DISTRIBUTIONS.items()}


def assumptions_of(checked: Checked, solver: Solver) -> list[Assumptions]:
    """For each theorem and corollary; in a file that has none, for each lemma."""
    stated = [each for each in checked.results if each.claim]
    theorems = [each for each in stated if each.kind != "lemma"] or stated
    instances: dict[Claim, dict[str, str] | None] = {}
    found = []
    for result in theorems:
        assert result.claim is not None
        question = _falsehood(result.claim)
        if question not in instances:
            with deep_recursion():
                instances[question] = _instance(question, solver)
        found.append(Assumptions(result, instances[question]))
    return found


def _falsehood(claim: Claim) -> Claim:
    """A counterexample to this is a set of values at which all the claim's hypotheses hold."""
    binders = claim.binders if claim.premises else ()
    return replace(claim, binders=binders, statement=ex.Compare((ZERO, ONE), ("=",)))


def _instance(falsehood: Claim, solver: Solver) -> dict[str, str] | None:
    if not falsehood.premises:
        return find_instance(falsehood.setting, solver)
    example = find_counterexample(falsehood, solver)
    return example.values if example and not example.undefined else None
