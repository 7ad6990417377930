"""What went wrong with a line, and what goes wrong without a hypothesis."""

from collections.abc import Iterator

from proofcheck.audit.hypotheses import Dropped, Finding
from proofcheck.checking.results import Counterexample, Failure
from proofcheck.report import content as c
from proofcheck.report.material import Material
from proofcheck.report.prose import message
from proofcheck.report.reasons import result_link
from proofcheck.runs.judging.run_facts import Fact
from proofcheck.syntax.errors import InputError, Position
from proofcheck.syntax.latex import Latex
from proofcheck.syntax.parser import parse_expression


def failure_box(material: Material, failure: Failure, number: int | None) -> c.Box:
    """`number` is that of the line in its calculation."""
    status = c.Status("open" if failure.kind == "open" else failure.verdict.value)
    where = f"Line {failure.position.line} of the file"
    where = f"Line ({number}), at line {failure.position.line} of the file" if number else where
    blocks: list[c.Block] = [c.Paragraph((status, f" {where}: ", *message(failure.message)))]
    if not number:
        blocks.append(_displayed(material.latex, failure.statement))
    if failure.counterexample:
        blocks += counterexample(material, failure.counterexample)
    elif failure.given:
        heading = "They are:" if failure.kind == "contradictory" else "It was given:"
        facts = c.joined((_fact(material.compact, each) for each in failure.given), "; ")
        blocks.append(c.Paragraph((heading, " ", *facts, ".")))
    if failure.suggestions:
        options = c.joined(((c.Code(each),) for each in failure.suggestions), " or ")
        blocks.append(c.Paragraph(("It follows if you also cite ", *options, ".")))
    return c.Box("failure", tuple(blocks))


def violation_box(fact: Fact) -> c.Box:
    first, *rest = str(fact.violation).splitlines()
    words = (c.strong("Violated on a run."), f" Line {fact.position.line} is {first}.")
    return c.Box("failure", (c.Paragraph(words), *([c.Listing("\n".join(rest))] if rest else [])))


def counterexample(material: Material, example: Counterexample) -> Iterator[c.Block]:
    latex = material.compact
    values = c.joined(_value(latex, name, value) for name, value in example.values.items())
    if values:
        yield c.Paragraph((c.strong("Counterexample:"), " ", *values, "."))
    sides = [
        (*_typeset(latex, side), " is ", *_typeset(latex, value))
        for side, value in example.sides
        if side != value
    ]
    if sides:
        yield c.Paragraph(("Then ", *c.joined(sides, last=", and "), "."))
    if example.undefined:
        part, verb, why = example.undefined.rstrip(".").partition(" is undefined")
        yield c.Paragraph(("Then ", *_typeset(latex, part), verb, *message(why), "."))


def _fact(latex: Latex, text: str) -> c.Line:
    name, colon, statement = text.partition(": ")
    if colon and name.isidentifier():
        return (*_typeset(latex, statement), " (", c.Code(name), ")")
    return _typeset(latex, text)


def _value(latex: Latex, name: str, value: str) -> c.Line:
    """The search names an adaptive value as `x[2,1] after A = 1`."""
    entry, _, history = name.partition(" after ")
    equation = _typeset(latex, f"{entry} = {value}")
    return (*equation, f" after {history}") if history else equation


def _typeset(latex: Latex, text: str) -> c.Line:
    """The checker's text as mathematics, if it is an expression."""
    if text.startswith("≈ "):
        return ("about ", text.removeprefix("≈ ").replace("-", "−"))
    try:
        return (c.Math(latex.show(parse_expression(text))),)
    except InputError:
        return message(text)


def _displayed(latex: Latex, text: str) -> c.Block:
    match _typeset(latex, text):
        case (c.Math(formula),):
            return c.Display(formula)
        case words:
            return c.Paragraph(words)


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
            Finding.NOT_NEEDED: ", every line is still proved. It is not needed.",
            Finding.UNTESTED: ", nothing new fails, but not all that assumes it is proved.",
        }
        yield c.Paragraph((*opening, outcome[dropped.finding]))
        return
    broken = dropped.breaks
    link = result_link(material, broken.result)
    yield c.Paragraph((*opening, ", the first line to fail is in ", *link, ":"))
    yield _displayed(material.latex, broken.failure.statement)
    if broken.counterexample is None:
        yield c.Paragraph(("No counterexample was found, so another proof may do without it.",))
        return
    if broken.to_statement:
        yield c.Paragraph(("The result itself is then false.",))
    yield from counterexample(material, broken.counterexample)
