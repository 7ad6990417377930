"""A file's results as closed statements, before any proof is looked at."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from proofcheck import kernel
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import BOOL, Term, Var
from proofcheck.language.elaborate import Introduction, Meaning, closed, elaborate, introduce
from proofcheck.language.scope import Need, Scope, W
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.claims import Setting
from proofcheck.syntax.errors import Position


@dataclass(frozen=True)
class Opened:
    """A statement with its outcome, its `for` and its `->` introduced, leaving `target`."""

    introductions: tuple[Introduction, ...]
    target: Meaning
    text: ex.Expr
    scope: Scope

    @property
    def introduced(self) -> list[Term]:
        return [each.term for each in self.introductions]

    @property
    def statement(self) -> Term:
        return closed(self.target.term, self.introduced)


def open_statement(scope: Scope, text: ex.Expr) -> Opened:
    outer = scope
    introductions: list[Introduction] = []
    while True:
        if isinstance(text, ex.ForAll):
            for binder in text.binders:
                scope, new = introduce(scope, binder)
                introductions += new
            text = text.body
        elif isinstance(text, ex.Logic) and text.operator == "->":
            premise = elaborate(scope, text.left, BOOL)
            introductions.append(Introduction(premise.term, premise.needs))
            text = text.right
        else:
            break
    target = elaborate(scope, text, BOOL)
    everything = [Introduction(target.term, target.needs), *introductions]
    terms = [term for each in everything for term in (each.term, *(n.term for n in each.needs))]
    if not outer.pinned and any(W in term.free for term in terms):
        introductions[:0] = map(Introduction, outer.any_outcome())
    for each in introductions:
        scope = scope if isinstance(each.term, Var) else scope.assuming(each.term)
    return Opened(tuple(introductions), target, text, scope)


@dataclass(frozen=True, eq=False)
class Library:
    """The results that every file may cite, and that the automation uses unasked."""

    entries: Mapping[str, Entry] = field(default_factory=dict)

    @cached_property
    def theorems(self) -> dict[str, Theorem]:
        return {name: entry.assumed for name, entry in self.entries.items()}

    @cached_property
    def by_statement(self) -> dict[Term, Entry]:
        return {entry.statement: entry for entry in reversed(list(self.entries.values()))}


@dataclass(eq=False)
class Module:
    """A file, as far as it has been read. `imported` has the results that its imports bring.

    `recursions` are the obligations of its recursive definitions, and of all that it imports.
    """

    document: tree.Document
    scope: Scope
    entries: list[Entry] = field(default_factory=list)
    by_name: dict[str, Entry] = field(default_factory=dict)
    imported: dict[str, Entry] = field(default_factory=dict)
    recursions: list[Entry] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Entry:
    """A result, or the obligations of a declaration (`kind` "definition").

    `outer` is the file's scope there, and `scope` adds the result's own givens and assumptions.
    `premises` pairs each obligation of those with the scope that it is raised in. A declaration's
    entry has `obligations`, and a statement only if it is that the draw is from a distribution.
    """

    name: str
    kind: str
    step: str | None
    position: Position
    source: tree.Item
    module: Module = field(repr=False)
    number: int
    setting: Setting = field(repr=False)
    library: Library = field(repr=False)
    standing: tuple[Entry, ...] = field(repr=False)
    requires: tuple[Entry, ...] = field(repr=False)
    outer: Scope = field(repr=False)
    scope: Scope = field(repr=False)
    opened: Opened | None = field(default=None, repr=False)
    lets: Mapping[str, ex.Expr] = field(default_factory=dict, repr=False)
    premises: tuple[tuple[Scope, Need], ...] = field(default=(), repr=False)
    obligations: tuple[Need, ...] = field(default=(), repr=False)

    @property
    def context(self) -> list[Term]:
        """The givens, and then the hypotheses."""
        return [*self.scope.givens, *(each.term for each in self.scope.hypotheses)]

    @cached_property
    def statement(self) -> Term:
        assert self.opened is not None
        return closed(self.opened.statement, self.context)

    @cached_property
    def assumed(self) -> Theorem:
        """Other proofs take it as a hypothesis, and its own theorem is put in at the end."""
        return kernel.assume(self.statement)

    @property
    def granted(self) -> bool:
        return isinstance(self.source, tree.Lemma) and self.source.granted
