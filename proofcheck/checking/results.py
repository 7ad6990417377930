"""What a check found, as plain data."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from proofcheck.syntax import tree
from proofcheck.syntax.claims import Claim
from proofcheck.syntax.errors import Position
from proofcheck.syntax.expressions import Expr
from proofcheck.syntax.latex import Latex, notation_of, plain


class Verdict(StrEnum):
    PROVED = "proved"
    BLOCKED = "blocked"
    UNDECIDED = "undecided"
    REFUTED = "refuted"

    @property
    def exit_code(self) -> int:
        return {Verdict.PROVED: 0, Verdict.REFUTED: 1}.get(self, 3)


# What a theorem can rest on besides the kernel's logic, in words for a reader.
AXIOM_STATEMENTS = {
    "exp_add": "exp(x + y) = exp(x)·exp(y)",
    "exp_tangent": "1 + x ≤ exp(x)",
    "exp_log": "exp(log(x)) = x for x > 0",
    "sqrt_square": "√x ≥ 0 and (√x)² = x for x ≥ 0",
    "inverse": "x·(1/x) = 1 for x ≠ 0",
}
MEAN_VALUE_RULE = "a smooth function whose derivative is ≥ 0 on an interval does not decrease there"


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=list(Verdict).index, default=Verdict.PROVED)


@dataclass(frozen=True)
class Counterexample:
    """Values at which the hypotheses hold and a claim fails, confirmed rigorously.

    `values` maps `k` or `p[1]` to an exact rational, or to the expression that a hypothesis fixes
    it to. `sides` pairs each side of the false comparison with its value. `undefined` says
    instead which expression has no value there, and why.
    """

    values: dict[str, str]
    sides: tuple[tuple[str, str], ...] = ()
    undefined: str | None = None


@dataclass(frozen=True)
class Obligation:
    """What an engine discharged: an SMT-LIB script for "Z3", an equation for "SymPy".

    `kind` is "linear" or "nonlinear" for Z3, and "identity" or "derivative" for SymPy.
    """

    engine: str
    kind: str
    text: str


@dataclass(frozen=True)
class Failure:
    """Why a line is not proved.

    `kind` is "unproved", "undefined" (a definedness obligation), "open" (a hole),
    "contradictory" or "limit". `given` lists the facts that the line had, and `suggestions` the
    reasons that would close it.
    """

    kind: str
    position: Position
    statement: str
    message: str
    given: tuple[str, ...] = ()
    suggestions: tuple[str, ...] = ()
    counterexample: Counterexample | None = None

    @property
    def verdict(self) -> Verdict:
        return Verdict.REFUTED if self.counterexample else Verdict.UNDECIDED


@dataclass(frozen=True)
class LineResult:
    """One checked line of a proof.

    `kind` is "link", "goal" (a `by`, or the end of a proof), "cases" (that they cover
    everything) or "defined". `position` is that of the `Link`, `By` or `Cases`, or else of the
    statement. `found` is the proof that `by auto` found.
    """

    kind: str
    position: Position
    statement: Expr
    reasons: tuple[tree.Reason, ...]
    verdict: Verdict
    engines: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()
    obligations: tuple[Obligation, ...] = field(default=(), repr=False)
    failure: Failure | None = None
    found: str | None = None


@dataclass(frozen=True)
class Result:
    """A lemma or theorem, or the definedness of an algorithm or recursion (`kind` "definition").

    `statement`, `conclusion` and `hypotheses` are printed back from the kernel's terms. `uses`
    names the results that its theorem was really built from, and `waiting_for` all those below it
    that are not proved. `axioms`, `mean_value` and `engines` include everything below the result.
    A granted result is undecided, and `proved_if_granted` marks what lacks nothing but granted
    results. `obligations` has those of all its lines, and those that join the lines.
    """

    name: str
    kind: str
    step: str | None
    position: Position
    statement: str
    conclusion: Expr | None
    hypotheses: tuple[Expr, ...]
    verdict: Verdict
    # The givens that are integers; the others are real.
    integers: tuple[str, ...] = ()
    # How many of the hypotheses, at their end, are the result's own and not the file's.
    own_hypotheses: int = 0
    uses: tuple[str, ...] = ()
    waiting_for: tuple[str, ...] = ()
    axioms: tuple[str, ...] = ()
    mean_value: bool = False
    engines: tuple[str, ...] = ()
    lines: tuple[LineResult, ...] = field(default=(), repr=False)
    failures: tuple[Failure, ...] = ()
    notices: tuple[str, ...] = ()
    obligations: tuple[Obligation, ...] = field(default=(), repr=False)
    granted: bool = False
    proved_if_granted: bool = False
    source: tree.Item | None = field(default=None, repr=False)
    claim: Claim | None = field(default=None, repr=False)

    @property
    def file(self) -> str:
        return self.position.file

    @property
    def line(self) -> int:
        return self.position.line

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "kind": self.kind,
            "step": self.step,
            "statement": self.statement,
            "verdict": self.verdict.value,
            "file": self.file,
            "line": self.line,
            "uses": list(self.uses),
            "waiting_for": list(self.waiting_for),
            "granted": self.granted,
            "engines": list(self.engines),
            "axioms": list(self.axioms),
            "mean_value": self.mean_value,
            "failures": [_failure_json(failure) for failure in self.failures],
            "notices": list(self.notices),
        }

    def _repr_latex_(self) -> str | None:
        """For notebooks: the conclusion."""
        return f"$${plain(Latex().show(self.conclusion))}$$" if self.conclusion else None

    def _repr_markdown_(self) -> str:
        """For notebooks: the verdict, the statement with its hypotheses, and any failures."""
        return _typeset(self, Latex(), self.hypotheses)


def _typeset(result: Result, latex: Latex, hypotheses: tuple[Expr, ...]) -> str:
    given = _typeset_inline(latex, hypotheses)
    parts = [f"**{result.verdict}** `{result.name}`" + (f", given {given}" if given else "")]
    parts += [f"$${plain(latex.show(result.conclusion))}$$"] if result.conclusion else []
    for failure in result.failures:
        lines = [f"line {failure.position.line}: {failure.message}", failure.statement]
        if failure.counterexample:
            lines += (f"{name} = {value}" for name, value in failure.counterexample.values.items())
        # Indented, so that a notebook shows the file's words as they are.
        parts.append(textwrap.indent("\n".join(lines), "    "))
    return "\n\n".join(parts)


def _typeset_inline(latex: Latex, statements: tuple[Expr, ...]) -> str:
    compact = Latex(latex.notation, compact=True)
    return "; ".join(f"${plain(compact.show(each))}$" for each in statements)


def _failure_json(failure: Failure) -> dict[str, Any]:
    example = failure.counterexample
    return {
        "kind": failure.kind,
        "verdict": failure.verdict.value,
        "line": failure.position.line,
        "column": failure.position.column,
        "statement": failure.statement,
        "message": failure.message,
        "given": list(failure.given),
        "suggestions": list(failure.suggestions),
        "counterexample": example and example.values,
        "sides": example and dict(example.sides),
        "undefined": example and example.undefined,
    }


@dataclass(frozen=True)
class Checked:
    """A checked file: the results that were asked for, and in `imported` all that they rest on."""

    document: tree.Document = field(repr=False)
    results: tuple[Result, ...]
    imported: tuple[Result, ...] = field(default=(), repr=False)

    @property
    def verdict(self) -> Verdict:
        """The worst verdict. A granted result is not a fault, though it blocks what uses it."""
        verdicts = (Verdict.BLOCKED if each.granted else each.verdict for each in self.results)
        return worst(verdicts)

    @property
    def axioms(self) -> tuple[str, ...]:
        return tuple(sorted({axiom for result in self.results for axiom in result.axioms}))

    @property
    def failures(self) -> tuple[Failure, ...]:
        return tuple(
            failure for result in self.results + self.imported for failure in result.failures
        )

    def __getitem__(self, name: str) -> Result:
        for result in self.results + self.imported:
            if result.name == name:
                return result
        raise KeyError(name)

    def _repr_markdown_(self) -> str:
        """For notebooks: each result in the file's notation, with each hypothesis said once."""
        latex, parts, said = Latex(notation_of(self.document)), [], 0
        for result in self.results:
            shared = len(result.hypotheses) - result.own_hypotheses
            if shared > said:
                parts.append(f"Given {_typeset_inline(latex, result.hypotheses[said:shared])}.")
                said = shared
            parts.append(_typeset(result, latex, result.hypotheses[shared:]))
        return "\n\n".join(parts)
