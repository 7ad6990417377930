"""One Rocq definition or lemma, with those that it needs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from proofcheck.kernel.terms import Var
from proofcheck.syntax.errors import Position

Part = Literal[
    "Construction",
    "Definitions",
    "Arithmetic",
    "Obligations",
    "Derivations",
    "Results",
    "Definedness",
    "Assumptions",
]


@dataclass(eq=False)
class Item:
    """`part` says which file it belongs in. `position` is the line that it was first made for."""

    part: Part
    name: str
    text: str
    needs: frozenset["Item"] = frozenset()
    position: Position | None = field(default=None, repr=False)


class Fragment(NamedTuple):
    """A proof term, with the variables that are free in its text and the items that it names."""

    text: str
    variables: frozenset[Var] = frozenset()
    needs: frozenset[Item] = frozenset()


def filled(template: str, *parts: Fragment) -> Fragment:
    """The template has a `{}` for each part."""
    variables = frozenset[Var]().union(*(each.variables for each in parts))
    needs = frozenset[Item]().union(*(each.needs for each in parts))
    return Fragment(template.format(*(each.text for each in parts)), variables, needs)


def applied(head: Fragment | Item | str, *parts: Fragment) -> Fragment:
    if isinstance(head, Item):
        head = Fragment(head.name, needs=frozenset([head]))
    first = Fragment(head) if isinstance(head, str) else head
    return filled("({}" + " {}" * len(parts) + ")", first, *parts) if parts else first


def below(items: Iterable[Item]) -> Iterator[Item]:
    """The items and all that they need."""
    pending = list(items)
    seen = set(pending)
    while pending:
        yield (item := pending.pop())
        pending += item.needs - seen
        seen |= item.needs


class Shelf:
    """The items as they were made, so that each comes after all that it needs."""

    def __init__(self) -> None:
        self.items: list[Item] = []
        self.position: Position | None = None

    def add(self, part: Part, name: str, text: str, needs: Iterable[Item] = ()) -> Item:
        self.items.append(item := Item(part, name, text, frozenset(needs), self.position))
        return item

    def lemma(
        self, part: Part, kind: str, claim: str, script: str, needs: Iterable[Item] = ()
    ) -> Item:
        """`claim` is the binders, a colon and the statement."""
        name = f"{kind}{len(self.items)}"
        return self.add(part, name, f"Lemma {name}{claim}.\nProof. {script} Qed.", needs)
