"""What went wrong with a line, and what goes wrong without a hypothesis."""

from collections.abc import Iterator, Sequence

from proofcheck.audit.hypotheses import Dropped, Necessity
from proofcheck.checking.phrases import Phrase, Typed
from proofcheck.checking.results import Failure, Premise
from proofcheck.refute.counterexample import Counterexample, Side, fraction_expression
from proofcheck.report import content as c
from proofcheck.report.material import Material
from proofcheck.report.reasons import result_link
from proofcheck.runs.judging.run_facts import Fact
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import Position
from proofcheck.syntax.latex import Latex


def failure_box(material: Material, failure: Failure, number: int | None) -> c.Box:
    """`number` is that of the line in its calculation."""
    latex, where = material.compact, f"Line {failure.position.line} of the file"
    where = f"Line ({number}), at line {failure.position.line} of the file" if number else where
    heading = (c.Status(failure.status), f" {where}: ", *typeset(latex, failure.explanation))
    blocks: list[c.Block] = [c.Paragraph(heading)]
    if not number:
        blocks.append(c.Display(material.latex.show(failure.subject)))
    if failure.counterexample:
        blocks += counterexample(material, failure.counterexample)
    elif failure.premises:
        opening = "They are: " if failure.kind == "contradictory" else "It was given: "
        facts = c.joined((_premise(latex, each) for each in failure.premises), "; ")
        blocks.append(c.Paragraph((opening, *facts, ".")))
    if failure.suggestions:
        options = c.joined(((c.Code(each),) for each in failure.suggestions), " or ")
        blocks.append(c.Paragraph(("It follows if you also cite ", *options, ".")))
    return c.Box("failure", tuple(blocks))


def typeset(latex: Latex, phrase: Phrase) -> c.Line:
    def part(content: str | Typed | ex.Expr) -> c.Inline:
        if isinstance(content, ex.Expr):
            return c.Math(latex.show(content))
        return content if isinstance(content, str) else c.Code(content.text)

    return tuple(part(each) for each in phrase if each)


def violation_box(material: Material, fact: Fact) -> c.Box:
    assert fact.violation is not None
    where = f" Line {fact.position.line} is {fact.violation.summary}."
    sides = [(side, f" is {value}") for side, value in fact.violation.telling_sides]
    heading = c.Paragraph((c.strong("Violated on a run."), where))
    return c.Box("failure", (heading, *_then(material.compact, sides)))


def _then(latex: Latex, phrases: Sequence[Phrase]) -> c.Blocks:
    lines = c.joined((typeset(latex, each) for each in phrases), last=", and ")
    return (c.Paragraph(("Then ", *lines, ".")),) if lines else ()


def counterexample(material: Material, example: Counterexample) -> Iterator[c.Block]:
    latex = material.compact
    values = c.joined(
        typeset(latex, (ex.Compare((each.subject, each.value), ("=",)), each.condition))
        for each in example.assignments
    )
    if values:
        yield c.Paragraph((c.strong("Counterexample:"), " ", *values, "."))
    yield from _then(latex, [_side(each) for each in example.compared if not each.is_numeral])
    if example.no_value:
        yield from _then(latex, [(example.no_value.part, example.no_value.predicate)])


def _side(side: Side) -> Phrase:
    if isinstance(side.value, str):
        return (side.expression, f" is about {side.value.replace('-', '−')}")
    return (side.expression, " is ", fraction_expression(side.value))


def _premise(latex: Latex, premise: Premise) -> c.Line:
    name: Phrase = (" (", Typed(premise.name), ")") if premise.name else ()
    return typeset(latex, (premise.content, *name))


def why_needed(material: Material, positions: set[Position]) -> c.Blocks:
    """What the audit found for the hypotheses at those places."""
    found = [each for each in material.dropped if each.hypothesis.position in positions]
    if not found:
        return ()
    items = c.Items(tuple(tuple(_without(material, each)) for each in found))
    return (c.Fold(("Why is this needed?",), (items,)),)


def _without(material: Material, dropped: Dropped) -> Iterator[c.Block]:
    opening = ("Without ", c.Math(material.compact.show(dropped.hypothesis.statement)))
    if dropped.breaks is None:
        outcome = {
            Necessity.NOT_NEEDED: ", every line is still proved. It is not needed.",
            Necessity.UNTESTED: ", nothing new fails, but not all that assumes it is proved.",
        }
        yield c.Paragraph((*opening, outcome[dropped.finding]))
        return
    broken = dropped.breaks
    link = result_link(material, broken.result)
    yield c.Paragraph((*opening, ", the first line to fail is in ", *link, ":"))
    yield c.Display(material.latex.show(broken.failure.subject))
    if broken.counterexample is None:
        yield c.Paragraph(("No counterexample was found, so another proof may do without it.",))
        return
    if broken.to_statement:
        yield c.Paragraph(("The result itself is then false.",))
    yield from counterexample(material, broken.counterexample)
