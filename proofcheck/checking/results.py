"""What a check found, as plain data. Formulas are trees, so that each format can set them."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from proofcheck.certify.certificates import printed
from proofcheck.checking.engine_obligations import EngineCall, engine_calls
from proofcheck.checking.phrases import STATUSES, Phrase, in_words, sorts_in_words
from proofcheck.kernel import Theorem
from proofcheck.program import forms as fm
from proofcheck.program.claims import ResolvedClaim, statement_claim
from proofcheck.program.entries import Entry, Program
from proofcheck.program.forms import Algorithm, Variable
from proofcheck.program.looks import Looks, looks_of
from proofcheck.program.memoizing import memoize
from proofcheck.program.recursion_limit import deep_recursion
from proofcheck.program.scope import Hypothesis, Scope
from proofcheck.program.translation.records import result_of
from proofcheck.program.translation.showing import shown_conclusion, shown_hypothesis
from proofcheck.program.writing import written
from proofcheck.refute.counterexample import Counterexample, example_json
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.errors import Position
from proofcheck.syntax.latex import Latex, plain
from proofcheck.syntax.printer import Printer, show


class TextOutput(Protocol):
    """What IPython passes to `_repr_pretty_`."""

    def text(self, text: str) -> None: ...


class Verdict(StrEnum):
    """What a check concludes about a result or a file."""

    PROVED = "proved"
    BLOCKED = "blocked"
    UNDECIDED = "undecided"
    REFUTED = "refuted"

    @property
    def exit_code(self) -> int:
        return {Verdict.PROVED: 0, Verdict.REFUTED: 1}.get(self, 3)


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=list(Verdict).index, default=Verdict.PROVED)


class UnneededCitation(NamedTuple):
    """A reason that the line of that number cites, though its proof did not use it."""

    line: int
    name: str

    @property
    def words(self) -> str:
        return f"`{self.name}` is cited but not needed."


@dataclass(frozen=True)
class Premise:
    """Something that a line was given: a statement, with any name that it has, or just words."""

    content: ex.Expr | str
    name: str | None = None

    def __str__(self) -> str:
        text = self.content if isinstance(self.content, str) else show(self.content)
        return f"{self.name}: {text}" if self.name else text


@dataclass(frozen=True)
class Failure:
    """Why the line or the part `subject` is not proved.

    `kind` is "unproved", "undefined" (a definedness obligation), "open" (a hole),
    "contradictory" or "limit". `premises` are the facts that the line had, and its
    `missing_reasons` would together close it. A counterexample is `to_statement`, or only to a line
    of its proof. One that `is_provisional` has had only the quick tiers so far.
    """

    kind: str
    position: Position
    subject: ex.Expr
    explanation: Phrase
    premises: tuple[Premise, ...] = ()
    missing_reasons: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    to_statement: bool = False
    is_provisional: bool = False

    @property
    def statement(self) -> str:
        return show(self.subject)

    @property
    def message(self) -> str:
        return in_words(self.explanation)

    @property
    def suggestions(self) -> tuple[str, ...]:
        """The missing reasons as they would be typed, or nothing."""
        return (", ".join(self.missing_reasons),) if self.missing_reasons else ()

    @property
    def given(self) -> tuple[str, ...]:
        return tuple(map(str, self.premises))

    @property
    def verdict(self) -> Verdict:
        return Verdict.REFUTED if self.counterexample else Verdict.UNDECIDED

    @property
    def status(self) -> str:
        return "open" if self.kind == "open" else self.verdict.value

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "verdict": self.verdict.value,
            "line": self.position.line,
            "column": self.position.column,
            "statement": self.statement,
            "message": self.message,
            "given": list(self.given),
            "suggestions": list(self.suggestions),
            **example_json(self.counterexample),
        }


@dataclass(frozen=True)
class LineResult:
    """One checked line of a proof.

    `kind` is "link", "goal" (a `by`, or the end of a proof), "cases" (that they cover
    everything) or "defined". `position` is that of the `Link`, `By` or `Cases`, or else of the
    statement. `found` is the proof that `by auto` found. `closed_by` names the strategies that its
    proof came from, and `tried_in_vain` the others, each with the number of goals that it got.
    """

    kind: str
    position: Position
    statement: ex.Expr
    reasons: tuple[tree.Reason, ...]
    verdict: Verdict
    engines: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()
    failure: Failure | None = None
    found: str | None = None
    closed_by: tuple[str, ...] = field(default=(), compare=False)
    tried_in_vain: tuple[tuple[str, int], ...] = field(default=(), compare=False)
    scope: Scope | None = field(default=None, repr=False, compare=False)
    theorems: tuple[Theorem, ...] = field(default=(), repr=False, compare=False)

    @cached_property
    def obligations(self) -> tuple[EngineCall, ...]:
        """What Z3 and SymPy discharged for it."""
        return engine_calls(self.scope, self.theorems) if self.scope else ()


@dataclass(frozen=True)
class Result:
    """A lemma or theorem, or the definedness of an algorithm or recursion (`kind` "definition").

    `conclusion` and `hypotheses` read back to the kernel's terms. `uses` names the results
    that its theorem was really built from, and `waiting_for` all those below it that are not
    proved. `axioms`, `mean_value` and `engines` include everything below the result. A granted
    result is undecided, and `proved_if_granted` marks what lacks nothing but granted results. The
    `instance_doubt` says that no values were found to meet its hypotheses. `readings` say how a
    claim's LaTeX was read. One that `is_remembered` was proved by an earlier run, and has no lines.
    """

    entry: Entry = field(repr=False, compare=False)
    name: str

    verdict: Verdict
    uses: tuple[str, ...] = ()
    waiting_for: tuple[str, ...] = ()
    axioms: tuple[str, ...] = ()
    mean_value: bool = False
    engines: tuple[str, ...] = ()
    lines: tuple[LineResult, ...] = field(default=(), repr=False)
    failures: tuple[Failure, ...] = ()
    unneeded: tuple[UnneededCitation, ...] = ()
    readings: tuple[str, ...] = ()
    theorems: tuple[Theorem, ...] = field(default=(), repr=False, compare=False)
    proved_if_granted: bool = False
    instance_doubt: str | None = None
    is_remembered: bool = False

    @cached_property
    def obligations(self) -> tuple[EngineCall, ...]:
        """Those of all its lines, and those that join the lines."""
        return engine_calls(self.entry.scope, self.theorems)

    @property
    def notices(self) -> tuple[str, ...]:
        return (*self.readings, *(f"line {cited.line}: {cited.words}" for cited in self.unneeded))

    @property
    def lacks_instance(self) -> bool:
        return self.instance_doubt is not None

    @property
    def conclusion(self) -> ex.Expr | None:
        return _conclusion(self.entry)

    @property
    def hypotheses(self) -> tuple[ex.Expr, ...]:
        return _hypotheses(self.entry)

    @property
    def in_full(self) -> str | None:
        """What `proofcheck statement` prints of it. Only a lemma or a theorem has that."""
        with deep_recursion():
            return printed(result_of(self.entry)) if self.kind != "definition" else None

    @property
    def kind(self) -> str:
        return self.entry.kind

    @property
    def step(self) -> str | None:
        return self.entry.step

    @property
    def position(self) -> Position:
        return self.entry.position

    @property
    def file(self) -> str:
        return self.position.file

    @property
    def line(self) -> int:
        return self.position.line

    @property
    def granted(self) -> bool:
        return self.entry.granted

    @property
    def claim(self) -> ResolvedClaim | None:
        return statement_claim(self.entry) if self.kind != "definition" else None

    @property
    def variables(self) -> tuple[Variable, ...]:
        """What it is stated for, besides the variables of its own `for`."""
        return tuple(given for given in self.entry.scope.givens if isinstance(given, Variable))

    @property
    def own_hypotheses(self) -> tuple[ex.Expr, ...]:
        """Those that are not the file's."""
        return _shown(self.entry, self.entry.scope.since(self.entry.outer))

    @property
    def looks(self) -> Looks:
        return looks_of(self.entry.program)

    def sentence(self, printer: Printer) -> str:
        """The conclusion alone."""
        if self.conclusion:
            text = printer.show(self.conclusion)
            return f"{text}, on all outcomes" if self.entry.strengthens else text
        if isinstance(declared := self.entry.defines, Algorithm):
            return f"every quantity of {declared.name} is defined"
        subject = printer.name(declared.name) if declared else f"the hypothesis on line {self.line}"
        return f"{subject} is defined"

    @property
    def statement(self) -> str:
        given = [*sorts_in_words(self.variables, Printer()), *map(show, self.hypotheses)]
        return self.sentence(Printer()) + (f", given {'; '.join(given)}" if given else "")

    @property
    def status(self) -> str:
        """One of `STATUSES`: the verdict, or what tells a reader more."""
        if self.granted or self.proved_if_granted:
            return "granted" if self.granted else "complete"
        refutes_statement = any(failure.to_statement for failure in self.failures)
        if self.verdict is Verdict.REFUTED and not refutes_statement:
            return "false-line"
        has_hole = any(failure.kind == "open" for failure in self.failures)
        if self.verdict is Verdict.UNDECIDED and has_hole:
            return "open"
        is_doubtful = self.lacks_instance and self.verdict is Verdict.PROVED
        return "no-instance" if is_doubtful else self.verdict.value

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "kind": self.kind,
            "step": self.step,
            "statement": self.statement,
            "verdict": self.verdict.value,
            "lacks_instance": self.lacks_instance,
            "remembered": self.is_remembered,
            "file": self.file,
            "line": self.line,
            "uses": list(self.uses),
            "waiting_for": list(self.waiting_for),
            "granted": self.granted,
            "engines": list(self.engines),
            "axioms": list(self.axioms),
            "mean_value": self.mean_value,
            "failures": [failure.to_json() for failure in self.failures],
            "notices": list(self.notices),
        }

    def _repr_pretty_(self, notebook: TextOutput, is_cycle: bool) -> None:
        """For notebooks that show plain text: the verdict, the statement and any failures."""
        notebook.text(_in_plain_text(self))

    def _repr_latex_(self) -> str | None:
        """For notebooks that show LaTeX: the verdict, the hypotheses and the conclusion."""
        if self.conclusion is None:
            return None
        heading = rf"\textbf{{{STATUSES[self.status].words}}}"
        if given := _given_in_latex(self, self.variables, self.hypotheses):
            heading += r"\text{, given }" + r";\ ".join(given)
        return f"$${heading}$$\n{_display(self)}"

    def _repr_markdown_(self) -> str:
        """For notebooks: the verdict, the statement with its hypotheses, and any failures."""
        return _typeset(self, self.variables, self.hypotheses)


@memoize
def _conclusion(entry: Entry) -> ex.Expr | None:
    with deep_recursion():
        return shown_conclusion(entry) if entry.opened else None


@memoize
def _hypotheses(entry: Entry) -> tuple[ex.Expr, ...]:
    return _shown(entry, entry.scope.hypotheses)


def _shown(entry: Entry, hypotheses: Iterable[Hypothesis]) -> tuple[ex.Expr, ...]:
    with deep_recursion():
        return tuple(shown_hypothesis(hypothesis, entry) for hypothesis in hypotheses)


def _typeset(result: Result, variables: Sequence[Variable], hypotheses: Sequence[ex.Expr]) -> str:
    given = _typeset_given(result, variables, hypotheses)
    heading = f"**{STATUSES[result.status].words}** `{result.name}`"
    parts = [heading + (f", given {given}" if given else ""), _display(result)]
    return "\n\n".join(filter(None, [*parts, *map(_indented, result.failures)]))


def _in_plain_text(result: Result) -> str:
    heading = f"{STATUSES[result.status].words} {result.name}: {result.statement}"
    return "\n".join([heading, *map(_indented, result.failures)])


def _indented(failure: Failure) -> str:
    """Indented, so that Markdown too shows the file's words as they are."""
    lines = [f"line {failure.position.line}: {failure.message}", failure.statement]
    if failure.counterexample:
        lines += (f"{name} = {value}" for name, value in failure.counterexample.values.items())
    return textwrap.indent("\n".join(lines), "    ")


def _display(result: Result) -> str:
    if result.conclusion is None:
        return ""
    return f"$${plain(Latex(result.looks.latex).show(result.conclusion))}$$"


def _typeset_given(
    result: Result, variables: Sequence[Variable], hypotheses: Sequence[ex.Expr]
) -> str:
    return "; ".join(f"${latex}$" for latex in _given_in_latex(result, variables, hypotheses))


def _given_in_latex(
    result: Result, variables: Sequence[Variable], hypotheses: Sequence[ex.Expr]
) -> list[str]:
    compact = Latex(result.looks.latex, compact=True)
    sorts = (compact.membership(written(fm.entry_of(given)), given.sort) for given in variables)
    return [plain(formula) for formula in (*sorts, *map(compact.show, hypotheses))]


class Setup(NamedTuple):
    """The givens and hypotheses that a result is stated under."""

    variables: Sequence[Variable]
    hypotheses: Sequence[ex.Expr]


@dataclass
class Narrator:
    """Says each of a file's givens and hypotheses once, with the first result that has it."""

    variables: int = 0
    hypotheses: int = 0

    def setups(self, result: Result) -> tuple[Setup, Setup]:
        """What the file has given since the results before, and what is the result's own."""
        outer = result.entry.outer
        shared = sum(isinstance(given, Variable) for given in outer.givens)
        hypotheses = _shown(result.entry, outer.hypotheses[self.hypotheses :])
        new = Setup(result.variables[self.variables : shared], hypotheses)
        self.variables += len(new.variables)
        self.hypotheses += len(new.hypotheses)
        return new, Setup(result.variables[shared:], result.own_hypotheses)


@dataclass(frozen=True)
class Checked:
    """A checked file: the results that were asked for, and in `imported` all that they rest on."""

    program: Program = field(repr=False, compare=False)
    results: tuple[Result, ...]
    imported: tuple[Result, ...] = field(default=(), repr=False)

    @property
    def document(self) -> tree.Document:
        return self.program.document

    @property
    def verdict(self) -> Verdict:
        """The worst verdict. A granted result is not a fault, though it blocks what uses it."""
        verdicts = (
            Verdict.BLOCKED if result.granted else result.verdict for result in self.results
        )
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

    def _repr_pretty_(self, notebook: TextOutput, is_cycle: bool) -> None:
        """For notebooks that show plain text: each result, with its verdict."""
        notebook.text("\n".join(map(_in_plain_text, self.results)))

    def _repr_markdown_(self) -> str:
        """For notebooks: each result in the file's notation, with each hypothesis said once."""
        parts, narrator = [], Narrator()
        for result in self.results:
            shared, own = narrator.setups(result)
            if any(shared):
                parts.append(f"Given {_typeset_given(result, *shared)}.")
            parts.append(_typeset(result, *own))
        return "\n\n".join(parts)
