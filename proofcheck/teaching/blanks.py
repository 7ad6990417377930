"""Gaps in proofs: takes out what the student is to put in, and checks no further than a gap."""

from dataclasses import replace

from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree

Proof = tuple[tree.Step, ...]
_OPEN = (tree.Reason("?"),)
NO_PROOF: Proof = (tree.By(_OPEN),)


def blanked(proof: Proof, level: str) -> Proof:
    """There is always something left open. A proof with no link to leave out loses its reasons."""
    if level == "proof":
        return NO_PROOF
    if level == "links" and (fewer := tuple(map(_without_links, proof))) != proof:
        return fewer
    return _without_reasons(proof)


def _without_reasons(proof: Proof) -> Proof:
    steps = tuple(map(_step_without_reasons, proof))
    is_asked = any(not isinstance(step, tree.Define | tree.Induction) for step in steps)
    return steps if is_asked else (*steps, *NO_PROOF)


def _step_without_reasons(step: tree.Step) -> tree.Step:
    match step:
        case tree.By():
            return replace(step, reasons=_OPEN)
        case tree.Chain(links):
            return replace(step, links=tuple(replace(link, reasons=_OPEN) for link in links))
        case tree.Have():
            return replace(step, proof=_without_reasons(step.proof))
        case tree.Cases(cases):
            blank = (replace(case, proof=_without_reasons(case.proof)) for case in cases)
            return replace(step, cases=tuple(blank))
    return step


def _without_links(step: tree.Step) -> tree.Step:
    match step:
        case tree.Chain(links):
            return replace(step, links=_with_gaps(links))
        case tree.Have():
            return replace(step, proof=tuple(map(_without_links, step.proof)))
        case tree.Cases(cases):
            blank = (replace(each, proof=tuple(map(_without_links, each.proof))) for each in cases)
            return replace(step, cases=tuple(blank))
    return step


def _with_gaps(links: tuple[tree.Link, ...]) -> tuple[tree.Link, ...]:
    """Every other expression between the ends goes, so that each gap has a line on either side."""
    gapped = list(links)
    for number in range(0, len(links) - 1, 2):
        before, after = links[number], links[number + 1]
        gapped[number] = replace(before, right=ex.Hole(), reasons=_bare(before.reasons))
        gapped[number + 1] = replace(after, left=ex.Hole(), reasons=_bare(after.reasons))
    return tuple(gapped)


def _bare(reasons: tuple[tree.Reason, ...]) -> tuple[tree.Reason, ...]:
    """The values of an instance may spell out the missing expression, or need its indices."""
    cited = (reason for reason in reasons if reason.name != "witness" or not reason.instance)
    return tuple(replace(reason, instance=()) for reason in cited)


def up_to_gaps(document: tree.Document) -> tree.Document:
    """The file with each proof cut short after a missing expression.

    The lines below one lack what it would establish, so they would be blamed for nothing.
    """

    def shortened(item: tree.Item) -> list[tree.Item]:
        return [
            replace(item, proof=_up_to_gap(item.proof)) if isinstance(item, tree.Lemma) else item
        ]

    return document.with_items(shortened)


def _up_to_gap(proof: Proof) -> Proof:
    steps: list[tree.Step] = []
    for step in proof:
        match step:
            case tree.Chain(links) if any(ex.has_hole(each.statement) for each in links):
                return (*steps, step)
            case tree.Have(_, statement) if ex.has_hole(statement):
                return (*steps, step)
            case tree.Have():
                step = replace(step, proof=_up_to_gap(step.proof))
            case tree.Cases(cases):
                shorter = (replace(case, proof=_up_to_gap(case.proof)) for case in cases)
                step = replace(step, cases=tuple(shorter))
        steps.append(step)
    return tuple(steps)
