"""Points to a line of a file, for asking about it from Python. `program/` says what it means."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.errors import Position


@dataclass(frozen=True)
class Setting:
    """What the file declares and assumes for the named result, the result's own lines included."""

    document: tree.Document = field(repr=False)
    result: str


@dataclass(frozen=True)
class Claim:
    """A statement as it is written at `position`. `kind` is "statement", "have" or "link"."""

    setting: Setting
    statement: ex.Expr
    kind: str
    position: Position


def document_claims(document: tree.Document) -> dict[str, list[Claim]]:
    """For each result, its statement and then each `have` and link, in the file's order."""
    return {lemma.name: list(_claims(document, lemma)) for lemma in document.lemmas}


def _claims(document: tree.Document, lemma: tree.Lemma) -> Iterator[Claim]:
    setting = Setting(document, lemma.name)
    yield Claim(setting, lemma.statement, "statement", lemma.position)
    for line in stated_lines(lemma.proof):
        yield Claim(setting, line.statement, type(line).__name__.lower(), line.position)


def stated_lines(proof: Sequence[tree.Step]) -> Iterator[tree.Have | tree.Link]:
    for step in proof:
        match step:
            case tree.Chain(links):
                yield from links
            case tree.Have():
                yield step
                yield from stated_lines(step.proof)
            case tree.Cases(cases):
                yield from (line for case in cases for line in stated_lines(case.proof))
