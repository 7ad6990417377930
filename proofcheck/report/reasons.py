"""The reasons after `by`, in words, each linked to what it cites."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from proofcheck.checking.results import Result
from proofcheck.program.forms import Definition, Quantity
from proofcheck.program.reading.proofs import ProofLine
from proofcheck.program.reading.reasons import Reasons
from proofcheck.report import content as c
from proofcheck.report.material import Material, latex_for
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.latex import Latex

ALGORITHM = "algorithm"
_WORDS = {
    "definition": "definition",
    "draw": "averaging over the draw",
    "tower": "the tower rule",
    "known": "taking out what is known",
    "logs": "taking logarithms",
    "expectations": "taking expectations",
    "hypothesis": "the induction hypothesis",
    "auto": "a search",
    "?": "?",
}


def result_link(material: Material, result: Result, with_step: bool = True) -> c.Line:
    step = f" ({result.step})" if with_step and result.step and material.is_own(result) else ""
    return (c.Link((c.Code(result.name), step), c.anchor("result", result.name)),)


def reasons_line(material: Material, line: ProofLine, reasons: Iterable[tree.Reason]) -> c.Line:
    """Those reasons of the line, each set as what it stands for there."""
    phrases: list[c.Line] = []
    separator = ", "
    meanings = ((each, line.citing([each])) for each in reasons)
    for unfolds, group in groupby(meanings, lambda each: bool(each[1].definitions)):
        if unfolds:
            links = (_definition_link(material, each.definitions[0]) for _, each in group)
            phrases.append(("definition of ", *c.joined(links)))
        else:
            # After "definition of X", a comma would make the next reason a definition too.
            separator = "; " if phrases else separator
            phrases += (_reason(material, line, *each) for each in group)
    return ("by ", *c.joined(phrases, separator)) if phrases else ()


def _definition_link(material: Material, symbol: Definition | Quantity) -> c.Line:
    place = ALGORITHM if isinstance(symbol, Quantity) else c.anchor("definition", symbol.name)
    return (c.Link((c.Math(material.latex.name(symbol.name)),), place),)


def method_line(latex: Latex, reason: tree.Reason) -> c.Line:
    """`derivative` or `induction`, with what the author says of it."""
    words = ("the derivative", " in ") if reason.name == "derivative" else ("induction", " on ")
    variable = (words[1], c.Math(latex.name(reason.variable))) if reason.variable else ()
    start = (" from ", c.Math(latex.show(reason.start))) if reason.start else ()
    return (words[0], *variable, *start)


def _reason(material: Material, line: ProofLine, reason: tree.Reason, meaning: Reasons) -> c.Line:
    name, latex = reason.name, material.compact
    if meaning.derivatives or "induction" in meaning.methods:
        return method_line(latex, reason)
    if meaning.facts and not meaning.facts[0].induction:
        is_of_file = meaning.facts[0] in line.entry.outer.hypotheses
        return (
            c.Link((c.Code(name),), c.anchor("hypothesis", name)) if is_of_file else c.Code(name),
        )
    if meaning.results and name[0].isdigit():
        return (c.Link((f"step {name}",), c.anchor("step", name)),)
    if meaning.results:
        telling = [each for each in reason.instance if not _is_trivial(each)]
        cited = latex_for(meaning.results[0].entry.program)
        values = c.joined((_instance(latex, cited, each),) for each in telling)
        result = material.by_name.get(name)
        link = result_link(material, result) if result else (c.Code(name),)
        return (*link, " at ", *values) if values else link
    if meaning.axioms:
        return (c.Link(("the axiom ", c.Code(meaning.axioms[0])), "trusted"),)
    return (c.Code(name),) if "_" in name else (_WORDS.get(name, name),)


def _instance(latex: Latex, cited: Latex, binding: tree.Define) -> c.Math:
    """The name that gets a value is the cited file's, and so has that file's look."""
    stand_in = f"cited {binding.name}"
    both = replace(latex, notation={**latex.notation, stand_in: cited.name(binding.name)})
    return c.Math(both.definition(replace(binding, name=stand_in)))


def _is_trivial(binding: tree.Define) -> bool:
    """Such as `x = x`, which guides the checker and tells a reader nothing."""
    indices = tuple(ex.Name(each.name) for each in binding.parameters)
    return binding.body in (ex.Name(binding.name), ex.Index(binding.name, indices))
