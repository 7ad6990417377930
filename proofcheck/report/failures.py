"""What went wrong with a line, and what goes wrong without a hypothesis."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from proofcheck.checking.phrases import Phrase, Typed
from proofcheck.checking.results import Failure, Premise
from proofcheck.refute.counterexample import Assignment, Counterexample, Side, fraction_expression
from proofcheck.report import content as c
from proofcheck.report.material import Material
from proofcheck.report.reasons import result_link
from proofcheck.runs.judging.run_facts import Fact, Violation
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import Position
from proofcheck.syntax.latex import Latex

# What needs NumPy is imported where it is used: a browser typesets failures without it.
if TYPE_CHECKING:
    from proofcheck.audit.breaks import Break
    from proofcheck.audit.hypotheses import Dropped


def failure_box(
    material: Material, failure: Failure, number: int | None, in_place: bool = False
) -> c.Box:
    """`number` is that of the line in its calculation. A box `in_place` is right under its line."""
    latex, places = material.compact, [f"({number})"] if number else []
    # A class that is shown a puzzle has no file to look into.
    places += [] if material.is_puzzle else [f"{failure.position.line} of the file"]
    where = f" Line {', at line '.join(places)}: " if places else " Here "
    heading = (
        c.Status(failure.status),
        ": " if in_place else where,
        *typeset(latex, failure.explanation),
    )
    blocks: list[c.Block] = [c.Paragraph(heading)]
    if not (number or (in_place and failure.kind == "unproved")):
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


def violation_box(material: Material, fact: Fact, number: int | None) -> c.Box:
    """`number` is that of the line in its calculation."""
    assert fact.violation is not None
    line = "The statement" if fact.kind == "statement" else "A line of the proof"
    falsity = "has no value" if fact.violation.undefined else "is false"
    words = f" {f'Line ({number})' if number else line} {falsity} "
    game, *sides = violation_blocks(material, fact.violation)
    return c.Box(
        "failure", (c.Paragraph((c.strong("Violated on a run."), words, *game.parts)), *sides)
    )


def violation_blocks(material: Material, violation: Violation) -> tuple[c.Paragraph, ...]:
    """The end of a sentence that says where, and then the sides."""
    from proofcheck.report.folds import values_line
    from proofcheck.runs.adversaries import PAYS

    latex, opponent = material.compact, violation.adversary
    setting = values_line(latex, {**violation.parameters, **violation.indices})
    is_paid = opponent in PAYS
    facts = [f"the adversary {material.payment(opponent)}" if is_paid else material.means(opponent)]
    if violation.policy:
        facts.append(f"the policy is {violation.policy}")
    if violation.actions:
        arms = ", ".join(map(str, violation.actions))
        facts.append(f"the arms {arms} are {'drawn' if is_paid else 'played'}")
    if violation.rewards:
        facts.append(f"the rewards are {', '.join(map(c.number_text, violation.rewards))}")
    told = c.joined(((each,) for each in facts if each), last=", and ")
    game = ("at ", *setting, *((", where ", *told) if told else ()), ".")
    sides = [
        (c.Math(latex.show(side)), " is ", c.Math(c.number_latex(value)))
        for side, value in violation.telling_sides
    ]
    then = (c.Paragraph(("Then ", *c.joined(sides, last=", and "), ".")),) if sides else ()
    method = (c.Paragraph((violation.method,)),) if violation.estimated_from else ()
    return (c.Paragraph(game), *then, *method)


def _then(lines: Sequence[c.Line]) -> c.Blocks:
    return (c.Paragraph(("Then ", *c.joined(lines, last=", and "), ".")),) if lines else ()


def counterexample(material: Material, example: Counterexample) -> Iterator[c.Block]:
    latex = material.compact
    if values := c.joined(_assignment(latex, each) for each in example.assignments):
        yield c.Paragraph((c.strong("Counterexample:"), " ", *values, "."))
    yield from _then([_side(latex, each) for each in example.compared if not each.is_numeral])
    if example.no_value:
        yield from _then([typeset(latex, (example.no_value.part, example.no_value.predicate))])


def _assignment(latex: Latex, assignment: Assignment) -> c.Line:
    value = c.Math(latex.show(ex.Compare((assignment.subject, assignment.value), ("=",))))
    draws = (
        (c.Math(f"{latex.entry(name, [ex.Number(Fraction(t))])} = {latex.show(drawn)}"),)
        for name, values in assignment.history
        for t, drawn in enumerate(values, start=1)
    )
    if assignment.history:
        return (value, " after ", *c.joined(draws, " and "))
    return (value, assignment.condition) if assignment.condition else (value,)


def _side(latex: Latex, side: Side) -> c.Line:
    if isinstance(side.value, str):
        return (
            *typeset(latex, (side.expression, " is about ")),
            c.Math(c.number_latex(side.value)),
        )
    return typeset(latex, (side.expression, " is ", fraction_expression(side.value)))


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


def _without(material: Material, dropped: "Dropped") -> Iterator[c.Block]:
    from proofcheck.audit.hypotheses import Necessity

    opening = ("Without ", c.Math(material.compact.show(dropped.hypothesis.statement)))
    if dropped.breaks is None:
        outcome = {
            Necessity.NOT_NEEDED: ", every line is still proved. It is not needed.",
            Necessity.UNTESTED: ", nothing new fails, but not all that assumes it is proved.",
        }
        yield c.Paragraph((*opening, outcome[dropped.finding]))
        return
    broken, example = dropped.breaks, dropped.breaks.counterexample
    if broken.result.kind == "definition":
        why = typeset(material.compact, broken.failure.explanation)
        yield c.Paragraph((*opening, ", not every quantity is shown to have a value: ", *why))
    else:
        yield from _broken_result(material, opening, broken)
    if example:
        yield from counterexample(material, example)
    elif not broken.on_runs:
        yield c.Paragraph((f"{broken.searched.capitalize()}.",))


def _broken_result(material: Material, opening: c.Line, broken: "Break") -> Iterator[c.Block]:
    result, example = broken.result, broken.counterexample
    link = result_link(material, material.by_name[result.name])
    if broken.on_runs:
        game, *sides = violation_blocks(material, replace(broken.on_runs, actions=(), rewards=()))
        yield c.Paragraph((*opening, ", ", *link, " is false ", *game.parts))
        yield from sides
    elif example and (broken.to_statement or broken.failure.to_statement) and result.conclusion:
        falsity = " has no value:" if example.no_value else " is false:"
        yield c.Paragraph((*opening, ", ", *link, falsity))
        yield c.Display(material.latex.show(result.conclusion))
    else:
        fate = "is false" if example else "is no longer proved"
        yield c.Paragraph((*opening, ", this line of ", *link, f" {fate}:"))
        yield c.Display(material.latex.show(broken.failure.subject))
