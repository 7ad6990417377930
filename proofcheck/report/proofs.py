"""A result as a book prints it: its statement, and then its proof."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from proofcheck.checking.results import LineResult, Result, Verdict
from proofcheck.program.reading.proofs import cited_by, proof_lines
from proofcheck.report import content as c
from proofcheck.report.changes import changed_parts
from proofcheck.report.declarations import given_sentence
from proofcheck.report.failures import counterexample, failure_box, violation_box, why_needed
from proofcheck.report.material import Material, latex_for
from proofcheck.report.reasons import method_line, reasons_line, result_link
from proofcheck.syntax import tree
from proofcheck.syntax.errors import Position
from proofcheck.syntax.latex import RELATIONS, Latex
from proofcheck.syntax.printer import SUM, Printer


def statement_box(
    material: Material, result: Result, *, verdict: bool = True, in_full: bool = False
) -> c.Box:
    """With `in_full`, the hypotheses of its file are stated as well as its own."""
    kind = "Well defined" if result.kind == "definition" else result.kind.capitalize()
    name = () if result.kind == "definition" else (" ", c.Code(result.name))
    status = (" ", c.Status(result.status)) if verdict else ()
    blocks: list[c.Block] = [c.Paragraph((c.strong(kind), *name, *status))]
    latex = material.latex if material.is_own(result) else latex_for(result.entry.program)
    if hypotheses := _hypotheses(replace(latex, compact=True), result, in_full):
        blocks.append(c.Paragraph((*hypotheses, " Then")))
    if result.conclusion is None:
        sentence = result.sentence(Printer())
        blocks.append(c.Paragraph((f"{sentence[0].upper()}{sentence[1:]}.",)))
    else:
        blocks.append(c.Display(latex.show(result.conclusion)))
    if verdict and result.status == "no-instance":
        blocks.append(c.Paragraph((f"But {result.instance_doubt}",)))
    return c.Box("statement", tuple(blocks))


def _hypotheses(latex: Latex, result: Result, in_full: bool) -> c.Line:
    entry = result.entry
    variables = [each for each in result.variables if in_full or each not in entry.outer.givens]
    # Their conditions are stated with the other hypotheses, as the kernel has them.
    kinds = groupby(variables, lambda each: (each.sort, each.random))
    sentences = [given_sentence(latex, list(alike), ()) for _, alike in kinds]
    first = 0 if in_full else len(entry.outer.hypotheses)
    assumed: list[c.Line] = []
    for hypothesis, text in list(zip(entry.scope.hypotheses, result.hypotheses, strict=True))[
        first:
    ]:
        label = (" (", c.Code(hypothesis.name), ")") if hypothesis.name and not in_full else ()
        assumed.append((c.Math(latex.show(text)), *label))
    if assumed:
        separator = "; " if len(assumed) > 2 else ", "
        sentences.append(("Assume ", *c.joined(assumed, separator, f"{separator}and "), "."))
    return c.joined(sentences, " ")


def result_box(material: Material, result: Result, *, verdicts: bool, details: bool) -> c.Box:
    """Without `verdicts`, nothing shows which lines hold. `details` adds the folds."""
    blocks: list[c.Block] = [statement_box(material, result, verdict=verdicts)]
    writer = ProofWriter(material, result, verdicts)
    source = result.entry.source
    if isinstance(source, tree.Lemma):
        blocks += writer.proof(source)
    if verdicts:
        blocks += _troubles(material, result, writer.numbers)
    if verdicts and details:
        # They need NumPy, and a browser typesets proofs without it.
        from proofcheck.report.folds import exact_statement, how_checked, on_a_run

        blocks += exact_statement(result)
        if isinstance(source, tree.Lemma):
            blocks += why_needed(material, {each.position for each in (source, *source.context)})
        blocks += on_a_run(material, result, writer.numbers)
        blocks += how_checked(material, result, writer.numbers)
    return c.Box("result", tuple(blocks), c.anchor("result", result.name))


def cited_box(material: Material, result: Result, *, verdicts: bool, details: bool) -> c.Box:
    """A result that is cited here and proved elsewhere. `details` adds its proof, folded."""
    is_own, source = material.is_own(result), result.entry.source
    statement = statement_box(material, result, verdict=verdicts, in_full=not is_own)
    heading, *rest = statement.blocks
    assert isinstance(heading, c.Paragraph) and isinstance(source, tree.Lemma)
    origin = f"step {result.step}" if is_own and result.step else file_name(result.file)
    parts = (*heading.parts[:3], f" (from {origin})", *heading.parts[3:])
    blocks: list[c.Block] = [replace(statement, blocks=(c.Paragraph(parts), *rest))]
    theirs = material if is_own else replace(material, notation=result.entry.program)
    if not is_own:
        blocks += _its_definitions(theirs, result)
    if verdicts:
        blocks += (failure_box(theirs, each, None) for each in result.failures)
        blocks += _own_test(theirs, result)
    if details:
        if citations := _citations(material, result):
            blocks.append(c.Paragraph(citations))
        proof = tuple(ProofWriter(theirs, result, verdicts).proof(source))
        blocks.append(c.Fold(("Its proof",), proof))
    return c.Box("cited", tuple(blocks))


def _its_definitions(material: Material, cited: Result) -> Iterator[c.Block]:
    """Those of its own file that its statement names, which the reader has not seen."""
    named = {each.position for form in cited.entry.stated for each in form.free}
    for item in cited.entry.program.document.items:
        if isinstance(item, tree.Define) and item.position in named:
            formula = c.Math(material.latex.definition(item), large=True)
            yield c.Paragraph(("Here ", formula, "."))


def _own_test(material: Material, cited: Result) -> c.Blocks:
    """What its statement came to at sampled values of its own givens."""
    sampled = material.samples.get(cited.entry)
    if sampled is None:
        return ()
    if sampled.counterexample:
        heading = c.Paragraph((c.strong("Violated in a test:"), f" {sampled.fault}."))
        return (c.Box("failure", (heading, *counterexample(material, sampled.counterexample))),)
    if sampled.reason:
        words = f"It was not tested on its own, since {sampled.reason}."
    elif cited.verdict is Verdict.REFUTED:
        words = f"Tested on its own: {sampled.summary(is_refuted=True)}."
    else:
        words = f"Tested on its own, it {sampled.summary()}. That is a test, not a proof."
    return (c.Paragraph((words,)),)


def _citations(material: Material, cited: Result) -> c.Line:
    """The way back to each result that cites it."""
    users = (each for each in material.checked.results if cited.entry in cited_by(each.entry))
    links = c.joined((result_link(material, each) for each in users), last=" and ")
    return ("Cited in ", *links, ".") if links else ()


def file_name(file: str) -> str:
    """A report is handed out, so it does not tell where its source was kept."""
    return file.replace("\\", "/").rpartition("/")[2]


def _troubles(
    material: Material, result: Result, numbers: dict[Position, int]
) -> Iterator[c.Block]:
    lines = {id(line.failure): numbers.get(line.position) for line in reversed(result.lines)}
    for failure in result.failures:
        number = lines.get(id(failure))
        # Of a line that is marked as open, there is no more to say.
        if not (number and failure.kind == "open"):
            yield failure_box(material, failure, number)
    fact = material.fact(result)
    if fact and fact.violations and result.verdict is not Verdict.REFUTED:
        yield violation_box(material, fact.violations[0], numbers.get(fact.violations[0].position))
    if result.verdict is Verdict.BLOCKED:
        waiting = (material.by_name[name] for name in result.waiting_for)
        links = c.joined(result_link(material, each) for each in waiting)
        yield c.Paragraph(
            ("Its lines follow from what it uses, but that is not proved: ", *links, ".")
        )


@dataclass
class ProofWriter:
    """`numbers` gets the number of each line that is set as a calculation."""

    material: Material
    result: Result
    verdicts: bool
    numbers: dict[Position, int] = field(default_factory=dict)

    def proof(self, lemma: tree.Lemma) -> Iterator[c.Block]:
        lets = tuple(each for each in lemma.context if isinstance(each, tree.Define))
        if lemma.granted:
            yield c.Paragraph(("This is granted, without proof.",))
        elif not lemma.proof:
            yield c.Paragraph(("No further reason is given.",))
        else:
            yield from self._steps((*lets, *lemma.proof), "result")

    def _steps(self, steps: tuple[tree.Step, ...], goal: str = "claim") -> Iterator[c.Block]:
        """`goal` is the word for what they prove."""
        for place, step in enumerate(steps):
            match step:
                case tree.Define() if not (place and isinstance(steps[place - 1], tree.Define)):
                    yield self._abbreviations(steps[place:])
                case tree.Induction(variable, start, downward):
                    reason = tree.Reason("induction", (), variable, start, downward)
                    yield c.Paragraph(
                        ("We argue ", "by ", *method_line(self.material.compact, reason), ".")
                    )
                case tree.Chain(links):
                    left = self.material.latex.show(links[0].left, SUM)
                    yield c.Calculation(left, tuple(map(self._link, links)))
                case tree.Have():
                    yield from self._have(step)
                case tree.Cases(cases):
                    for case in cases:
                        yield from self._case(case, goal)
                case tree.By():
                    opening = f"The {goal} follows " if place else "This holds "
                    yield from self._closing((opening,), step)

    def _abbreviations(self, steps: tuple[tree.Step, ...]) -> c.Paragraph:
        """The `let` lines that the steps start with, in one sentence."""
        formulas: list[c.Line] = []
        for step in steps:
            if not isinstance(step, tree.Define):
                break
            formulas.append((c.Math(self.material.latex.definition(step), large=True),))
        return c.Paragraph(("Write ", *c.joined(formulas, last=" and "), "."), leads=True)

    def _reasons(self, step: tree.By | tree.Link) -> c.Line:
        line = proof_lines(self.result.entry).get(step.position)
        # Below a `?` that stands for a whole statement, nothing has been read yet.
        typed = ("by ", c.Code(Printer().reasons(step.reasons))) if step.reasons else ()
        return reasons_line(self.material, line, step.reasons) if line else typed

    def _lines_at(self, position: Position) -> list[LineResult]:
        return [line for line in self.result.lines if line.position == position]

    def _fault(self, position: Position) -> str:
        failures = [line.failure for line in self._lines_at(position) if line.failure]
        if not (self.verdicts and failures):
            return ""
        return failures[0].status

    def _row(self, latex: str, reason: c.Line, stated: Position, checked: Position) -> c.Row:
        number = max(self.numbers.values(), default=0) + 1
        self.numbers[stated] = self.numbers[checked] = number
        return c.Row(latex, reason, number, self._fault(checked))

    def _link(self, link: tree.Link) -> c.Row:
        # In a puzzle, a mark on one line and not on another would be a clue.
        marked = changed_parts(link.left, link.right) if self.verdicts else None
        latex = replace(self.material.latex, marked=marked) if marked else self.material.latex
        formula = f"{RELATIONS[link.operator]} {latex.show(link.right, SUM)}"
        return self._row(formula, self._reasons(link), link.position, link.position)

    def _have(self, have: tree.Have) -> Iterator[c.Block]:
        formula = self.material.latex.show(have.statement)
        name: c.Line = (c.Code(have.name),) if have.name else ()
        match have.proof:
            case () | (tree.By(),):
                by = have.proof[0] if have.proof else None
                reason = self._reasons(by) if isinstance(by, tree.By) else ()
                label = ("call this “", *name, "”") if name else ()
                words = c.joined(filter(None, (reason, label)), "; ")
                row = self._row(formula, words, have.position, (by or have).position)
                yield c.Calculation("", (row,))
            case _:
                title = c.joined(filter(None, ((c.Emphasis(("Claim",)),), name)), " ")
                yield c.Paragraph((*title, ": ", c.Math(formula, large=True), "."), leads=True)
                yield c.Box("indent", tuple(self._steps(have.proof)))

    def _case(self, case: tree.Case, goal: str) -> Iterator[c.Block]:
        heading: c.Line = (c.Emphasis(("Otherwise",)), ": ")
        if case.condition:
            condition = c.Math(self.material.compact.show(case.condition))
            heading = (c.Emphasis(("Case",)), " ", condition, ": ")
        match case.proof:
            case (tree.By() as by,):
                yield from self._closing(heading, by)
            case _:
                yield c.Paragraph(heading, leads=True)
                yield c.Box("indent", tuple(self._steps(case.proof, goal)))

    def _closing(self, opening: c.Line, by: tree.By) -> Iterator[c.Block]:
        fault = self._fault(by.position)
        status = (" ", c.Status(fault)) if fault else ()
        yield c.Paragraph((*opening, *self._reasons(by), ".", *status))
        yield from (c.Listing(line.found) for line in self._lines_at(by.position) if line.found)
