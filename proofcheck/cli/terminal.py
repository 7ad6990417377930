"""The step-by-step report of a check, in a terminal."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from proofcheck.checking import wording
from proofcheck.checking.results import (
    AXIOM_STATEMENTS,
    MEAN_VALUE_RULE,
    Checked,
    LineResult,
    Result,
    Verdict,
)
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.printer import textbook_printer
from proofcheck.teaching.exercises import Task
from proofcheck.teaching.grading.marks import Fault, Mark, Marked, Status

if TYPE_CHECKING:
    from proofcheck.runs.judging.run_facts import Fact

_MARKS = {
    "proved": ("✓", "green"),
    "complete": ("✓", "green"),
    "refuted": ("✗", "red"),
    "undecided": ("?", "yellow"),
    "open": ("?", "yellow"),
    "blocked": ("…", "yellow"),
    "granted": ("·", "dim"),
    "unreadable": ("?", "yellow"),
    "stopped": ("?", "yellow"),
    "rejected": ("✗", "red"),
}


class Speaker:
    """Prints text that may come from a file, and so is never taken for markup."""

    def __init__(self, console: Console) -> None:
        self.console = console

    def say(self, *parts: str | tuple[str, str], indent: int = 0) -> None:
        styled = ((part, "") if isinstance(part, str) else part for part in parts)
        pieces = ((wording.printable(text), style) for text, style in styled)
        self.console.print(Text.assemble(" " * indent, *pieces), soft_wrap=True)

    def verdict(self, status: str, subject: str, remark: str = "") -> None:
        mark, colour = _MARKS[status]
        self.say((f"{mark} {status:9}", colour), " ", subject, (remark, "dim"), indent=2)


class Terminal(Speaker):
    def __init__(
        self, console: Console, document: tree.Document, facts: Mapping[str, "Fact"], verbose: bool
    ) -> None:
        super().__init__(console)
        self.document, self.facts, self.verbose = document, facts, verbose
        self.printer = textbook_printer(document)
        headings = (each for each in document.blocks if isinstance(each, tree.Heading))
        self.titles = {heading.step: heading.text for heading in headings if heading.step}
        self.step: str | None = None
        self.integers: set[str] = set()
        self.shared: tuple[ex.Expr, ...] = ()

    def opening(self) -> None:
        title, file = self.document.title, self.document.file
        self.say((title or file, "bold"), (f"  ({file})" if title else "", "dim"))

    def result(self, result: Result) -> None:
        notes = [", ".join(result.engines)] if result.verdict is Verdict.PROVED else []
        fact = self._fact(result)
        notes += [f"runs: {'violated' if fact.violations else fact.verdict}"] if fact else []
        self._statement(result, wording.status(result), notes)
        for line in result.lines if self.verbose else ():
            self._line(line, fact)
        self._remarks(result, fact)

    def _statement(self, result: Result, status: str, notes: Sequence[str]) -> None:
        own = self._new_hypotheses(result)
        if result.step != self.step and result.step:
            self.say()
            self.say((f"{result.step}  {self.titles.get(result.step, '')}", "bold"))
        self.step = result.step
        self.verdict(status, result.name, f"  [{'; '.join(notes)}]" if any(notes) else "")
        self.say(self._conclusion(result), indent=6)
        whole = [name for name in result.integers if name not in self.integers]
        if whole and not own:
            self.say(f"for {self._integers(whole)}", indent=6)
        if own:
            self.say(
                f"given {self._integers(whole) + '; ' if whole else ''}{self._listed(own)}",
                indent=6,
            )

    def _fact(self, result: Result) -> "Fact | None":
        algorithm = isinstance(result.source, tree.Algorithm) and result.source.name
        return self.facts.get(algorithm or result.name)

    def _new_hypotheses(self, result: Result) -> tuple[ex.Expr, ...]:
        """Say the file's hypotheses once, where they begin; return the result's own."""
        count = len(result.hypotheses) - result.own_hypotheses
        if new := result.hypotheses[len(self.shared) : count]:
            names = set[str]().union(*map(ex.free_names, new))
            whole = [name for name in result.integers if name in names - self.integers]
            self.say(f"Given {self._integers(whole) + '; ' if whole else ''}{self._listed(new)}.")
            self.integers.update(whole)
            self.shared = result.hypotheses[:count]
        return result.hypotheses[count:]

    def _integers(self, names: Sequence[str]) -> str:
        return f"integer{'s' * (len(names) > 1)} {', '.join(map(self.printer.name, names))}"

    def _listed(self, statements: tuple[ex.Expr, ...]) -> str:
        return "; ".join(map(self.printer.show, statements))

    def _conclusion(self, result: Result) -> str:
        if result.conclusion is None:
            return result.statement.partition(", given ")[0]
        return self.printer.show(result.conclusion)

    def _line(self, line: LineResult, fact: "Fact | None") -> None:
        mark, colour = _MARKS[line.verdict.value]
        text = self.printer.show(line.statement)
        if line.kind == "defined":
            text = "every part of it is defined"
        elif line.kind == "cases":
            text = f"the cases cover everything: {text}"
        reasons = f"  by {self.printer.reasons(line.reasons)}" if line.reasons else ""
        notes = [", ".join(line.engines) or "the kernel alone"] if not line.failure else []
        for link in fact.links if fact else ():
            if link.position == line.position:
                notes.append(
                    f"runs: {link.verdict}" + (f", slack {link.slack}" if link.slack else "")
                )
        remark = f"  [{'; '.join(notes)}]" if notes else ""
        self.say((mark, colour), f" {text}", (reasons, "cyan"), (remark, "dim"), indent=8)

    def _remarks(self, result: Result, fact: "Fact | None") -> None:
        for failure in result.failures:
            first, *rest = wording.failure_lines(failure)
            self.say((first, _MARKS[failure.verdict.value][1]), indent=6)
            for text in rest:
                self.say(text, indent=6)
        if result.verdict is Verdict.BLOCKED:
            self.say((wording.waiting_line(result), "dim"), indent=6)
        for line in result.lines:
            if line.found:
                self.say((f"line {line.position.line}: `auto` found this proof:", "dim"), indent=6)
                for text in line.found.splitlines():
                    self.say(text, indent=10)
        for broken in fact.violations[:1] if fact and result.verdict is not Verdict.REFUTED else ():
            first, *rest = str(broken.violation).splitlines()
            self.say((f"{broken.position}: on a run, this is {first}", "red"), indent=6)
            for text in rest:
                self.say(text, indent=10)
        for notice in result.notices:
            self.say((f"note: {notice}", "dim"), indent=6)

    def closing(self, checked: Checked) -> None:
        faulty = [each for each in checked.imported if each.failures]
        if faulty:
            self.say()
            self.say(("It uses results that are not proved:", "bold"))
        for result in faulty:
            self.say(result.name, indent=2)
            self._remarks(result, None)
        theorems = [each for each in checked.results if each.kind != "definition"]
        theorems = [each for each in theorems if each.kind != "lemma"][-1:]
        for theorem in theorems:
            if theorem.verdict is Verdict.PROVED:
                self._theorem(theorem)
        self.say()
        library = sum(each.file != self.document.file for each in checked.imported)
        beneath = f"; imported results checked beneath them: {library}" if library else ""
        self.say((f"{wording.tally(checked.results)}{beneath}.", "bold"))

    def _theorem(self, theorem: Result) -> None:
        self.say()
        self.say((f"Theorem ({theorem.name}). ", "bold"), "Given" if theorem.hypotheses else "")
        if theorem.integers:
            self.say(self._integers(theorem.integers), indent=4)
        for hypothesis in theorem.hypotheses:
            self.say(self.printer.show(hypothesis), indent=4)
        self.say(
            "the kernel has proved" + (", for all such values:" if theorem.hypotheses else ":")
        )
        self.say((self._conclusion(theorem), "bold"), indent=4)
        more = ", and:" if theorem.axioms or theorem.mean_value else "."
        self.say(f"It trusts {', '.join(('the kernel', *theorem.engines))}{more}")
        for axiom in theorem.axioms:
            self.say(f"axiom  {AXIOM_STATEMENTS[axiom]}", indent=4)
        if theorem.mean_value:
            self.say(f"rule   {MEAN_VALUE_RULE}", indent=4)


class ExerciseTerminal(Terminal):
    """What is done and what is left of an exercise. `suggests` is the session's setting."""

    def __init__(
        self, console: Console, document: tree.Document, verbose: bool, suggests: bool
    ) -> None:
        super().__init__(console, document, {}, verbose)
        self.suggests = suggests

    def opening(self) -> None:
        super().opening()
        granted = [lemma for lemma in self.document.lemmas if lemma.granted]
        if granted:
            self.say(f"Granted, not proved: {', '.join(lemma.name for lemma in granted)}.")
        for lemma in granted if self.verbose else ():
            self.say((f"{lemma.name}: {self.printer.show(lemma.statement)}", "dim"), indent=4)

    def task(self, task: Task, result: Result, mark: Mark, hints: Sequence[str]) -> None:
        is_proof = task.values is None
        self._statement(result, mark.status, [] if is_proof else ["to be refuted"])
        for line in result.lines if self.verbose and is_proof else ():
            self._line(line, None)
        for fault in mark.faults:
            self._fault(fault)
        for text in (
            wording.counterexample_lines(mark.counterexample) if mark.counterexample else ()
        ):
            self.say(text, indent=4)
        if mark.granted and not mark.faults:
            self.say((f"it takes as given: {', '.join(mark.granted)}", "dim"), indent=6)
        for notice in result.notices:
            self.say((f"note: {notice}", "dim"), indent=6)
        for text in (line for hint in hints for line in hint.splitlines()):
            self.say((text, "cyan"), indent=6)

    def helper(self, result: Result) -> None:
        self._statement(result, wording.status(result), ["your own lemma"])
        for line in result.lines if self.verbose else ():
            self._line(line, None)
        for failure in result.failures:
            status = Status.OPEN if failure.kind == "open" else Status(failure.verdict)
            self._fault(Fault(status, failure.position.line, failure.message, failure=failure))

    def _fault(self, fault: Fault) -> None:
        first, *rest = fault.lines()
        self.say((first, _MARKS[fault.status][1]), indent=6)
        for text in rest:
            self.say(text, indent=6)
        if fault.failure and fault.status is Status.UNDECIDED and not self.suggests:
            advice = "try a smaller step, or `--hint lemma` to look for a missing citation."
            self.say(advice, indent=8)

    def summary(self, marked: Marked) -> None:
        self.say()
        rests = not marked.exit_code and any(mark.granted for mark in marked.marks)
        self.say((f"{marked.tally}{', given what was granted' * rests}.", "bold"))
