"""The reasons after `by`, in words, each linked to what it cites."""

from collections.abc import Iterable
from itertools import groupby

from proofcheck.checking.results import AXIOM_STATEMENTS, Result
from proofcheck.report import content as c
from proofcheck.report.material import Material
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree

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


def reasons_line(
    material: Material, reasons: Iterable[tree.Reason], local: frozenset[str] = frozenset()
) -> c.Line:
    """`local` are the names of the result's own hypotheses and intermediate facts."""
    symbols = _symbols(material.document)
    phrases: list[c.Line] = []
    separator = ", "
    for unfolds, group in groupby(reasons, lambda each: each.name in symbols.keys() - local):
        if unfolds:
            links = (
                (c.Link((c.Math(material.latex.name(each.name)),), symbols[each.name]),)
                for each in group
            )
            phrases.append(("definition of ", *c.joined(links)))
        else:
            # After "definition of X", a comma would make the next reason a definition too.
            separator = "; " if phrases else separator
            phrases += (_reason(material, each, local) for each in group)
    return ("by ", *c.joined(phrases, separator)) if phrases else ()


def _symbols(document: tree.Document) -> dict[str, str]:
    """The place that defines each name."""
    lines = document.algorithm.lines if document.algorithm else ()
    defined = (item.name for item in document.items if isinstance(item, tree.Define))
    places = {name: c.anchor("definition", name) for name in defined}
    return places | {line.name: ALGORITHM for line in lines}


def _reason(material: Material, reason: tree.Reason, local: frozenset[str]) -> c.Line:
    name, latex = reason.name, material.compact
    assumed = (each.name for each in material.document.items if isinstance(each, tree.Assume))
    if name in local:
        return (c.Code(name),)
    if name in assumed:
        return (c.Link((c.Code(name),), c.anchor("hypothesis", name)),)
    if name in material.by_name:
        telling = [each for each in reason.instance if not _is_trivial(each)]
        values = c.joined((c.Math(latex.definition(each)),) for each in telling)
        link = result_link(material, material.by_name[name])
        return (*link, " at ", *values) if values else link
    if name in ("derivative", "induction"):
        words = ("the derivative", " in ") if name == "derivative" else ("induction", " on ")
        variable = (words[1], c.Math(latex.name(reason.variable))) if reason.variable else ()
        start = (" from ", c.Math(latex.show(reason.start))) if reason.start else ()
        return (words[0], *variable, *start)
    if name[0].isdigit():
        return (c.Link((f"step {name}",), c.anchor("step", name)),)
    if name.startswith("axiom_") and name.removeprefix("axiom_") in AXIOM_STATEMENTS:
        return (c.Link(("the axiom ", c.Code(name.removeprefix("axiom_"))), "trusted"),)
    return (c.Code(name),) if "_" in name else (_WORDS.get(name, name),)


def _is_trivial(binding: tree.Define) -> bool:
    """Such as `x = x`, which guides the checker and tells a reader nothing."""
    indices = tuple(ex.Name(each.name) for each in binding.parameters)
    return binding.body in (ex.Name(binding.name), ex.Index(binding.name, indices))
