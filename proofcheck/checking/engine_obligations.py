"""What Z3 and SymPy were trusted for in a theorem, as text."""

from collections.abc import Iterable, Iterator

from proofcheck.certify.readback import read_back
from proofcheck.checking.results import EngineCall
from proofcheck.kernel import Theorem
from proofcheck.kernel.smt import script
from proofcheck.kernel.theorem import Evidence
from proofcheck.program.scope import Scope
from proofcheck.syntax.printer import show


def engine_calls(scope: Scope, theorems: Iterable[Theorem | None]) -> tuple[EngineCall, ...]:
    """Each distinct obligation below the theorems, the last to be used first."""
    evidence = dict.fromkeys(_evidence([each for each in theorems if each]))
    return tuple(dict.fromkeys(_as_text(scope, each) for each in evidence))


def _evidence(pending: list[Theorem]) -> Iterator[Evidence]:
    seen = set()
    while pending:
        theorem = pending.pop()
        if theorem not in seen:
            seen.add(theorem)
            pending += theorem.premises
            if theorem.evidence:
                yield theorem.evidence


def _as_text(scope: Scope, evidence: Evidence) -> EngineCall:
    if evidence.engine == "Z3":
        problem = script(evidence.premises, evidence.goal, evidence.kind)
        kind = "linear" if evidence.kind == "linear" else "nonlinear"
        return EngineCall("Z3", kind, f"(set-logic ALL)\n{problem}\n(check-sat)\n")
    texts = [show(read_back(scope, term)) for term in (*evidence.premises, evidence.goal)]
    if evidence.kind == "derivative":
        return EngineCall("SymPy", "derivative", "d/d{} ({}) = {}".format(*texts))
    return EngineCall("SymPy", "identity", texts[0])
