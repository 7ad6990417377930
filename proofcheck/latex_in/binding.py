"""Reads what introduces names: a quantifier, and the range under a sum or the like."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

from proofcheck.latex_in.counting import (
    Extent,
    Usage,
    extent_of,
    integer_or_real,
    is_evidently_real,
    is_evidently_whole,
    over_reals,
    usage_of,
)
from proofcheck.latex_in.names import conjuncts
from proofcheck.latex_in.punctuation import tidied
from proofcheck.latex_in.terms import two_meanings
from proofcheck.latex_in.tokens import Tokens, find, split
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.parsing.binders import is_range
from proofcheck.syntax.printer import show, subject_of

if TYPE_CHECKING:
    from proofcheck.latex_in.statements import Scope

ONE = ex.Number(Fraction(1))


@dataclass(frozen=True)
class Sorted(ex.Expr):
    """That a name is an integer, say. It is a declaration, and no statement."""

    subject: ex.Expr
    sort: ex.Sort


class Ranges(NamedTuple):
    r"""The binders of a sum or the like, and the condition that its terms must meet.

    The `implied` binders are not written as integers, as `i \in [k]` and `i = 1, \dots, k` are.
    """

    binders: tuple[ex.Binder, ...]
    only: ex.Expr | None
    implied: list[ex.Binder]


def _subject(entry: ex.Expr) -> ex.Expr:
    return entry.subject if isinstance(entry, Sorted) else subject_of(entry)


def undeclaring(expr: ex.Expr) -> ex.Expr:
    if any(isinstance(part, Sorted) for part in ex.walk(expr)):
        raise InputError("a set of numbers is read only in a hypothesis, or after `for all`.")
    return expr


def joined(word: str, parts: Iterable[ex.Expr]) -> ex.Expr:
    return reduce(lambda left, right: ex.Logic(word, left, right), parts)


def range_binder(entry: ex.Expr) -> ex.Binder | None:
    """The integers of `i in [k]` or `1 <= i < k`."""
    match entry:
        case ex.Compare((low, ex.Name(name), high), ("<" | "<=" as above, "<" | "<=" as below)) if (
            entry.spelling != "interval"
        ):
            low = ex.Binary("+", low, ONE) if above == "<" else low
            return ex.Binder(name, low, ex.Binary("-", high, ONE) if below == "<" else high)
    return None


class Binding:
    """Reads the entries that introduce names, in one scope."""

    def __init__(self, scope: Scope) -> None:
        self.scope, self.vocabulary = scope, scope.vocabulary

    def _entries(self, tokens: Tokens) -> list[ex.Expr]:
        signs = ("@for", ":", r"\mid", "@such", "@with")
        parts = [tidied(each[each[:1] == ["@that"] :]) for each in split(tokens, signs)]
        parts = [each[: -1 if each[-1] == "@and" else None] for each in parts if each]
        return [entry for each in parts for entry in conjuncts(self.scope.hypothesis(each))]

    def for_all(self, body: Tokens, tokens: Tokens, comes_first: bool) -> ex.Expr:
        """A quantifier that `comes_first` covers a condition at the end of its body too."""
        if len(pieces := split(tokens, ("@for",))) > 1 and not all(
            map(self.only_binds, pieces[:-1])
        ):
            raise InputError("which part is each `for` about? Give one claim at a time.")
        entries = self._entries(tokens)
        names = {subject.name for subject in map(_subject, entries) if isinstance(subject, ex.Name)}
        statement = self.scope.binding(names).statement(body)
        match statement:
            case ex.Logic("->", premise, conclusion) if names & ex.free_names(premise):
                # As in "A if B for all i", which says that B holds for all i.
                is_after_if = not comes_first and bool(find(body, ("@if",)))
                is_in_conclusion = bool(names & ex.free_names(conclusion))
                on_premise = ex.Logic("->", self._quantified(premise, entries), conclusion)
                if is_after_if and not is_in_conclusion:
                    return on_premise
                if is_after_if or not (is_in_conclusion or self.vocabulary.is_typeset):
                    raise two_meanings(on_premise, self._quantified(statement, entries))
        return self._quantified(statement, entries)

    def only_binds(self, tokens: Tokens) -> bool:
        """Whether each entry introduces a name, so that none of them could be a claim."""
        entries = self._entries(tokens)
        subjects = [_subject(entry) for entry in entries if not isinstance(entry, Sorted)]
        are_names = all(isinstance(subject, ex.Name) for subject in subjects)
        return are_names and len(set(subjects)) == len(subjects)

    def _quantified(self, statement: ex.Expr, entries: list[ex.Expr]) -> ex.Expr:
        binders, conditions = self.binders(entries, statement)
        for condition in reversed(conditions):
            statement = ex.Logic("->", condition, statement)
        return ex.ForAll(statement, binders)

    def binders(
        self, entries: list[ex.Expr], body: ex.Expr
    ) -> tuple[tuple[ex.Binder, ...], list[ex.Expr]]:
        binders, conditions = dict[str, ex.Binder](), list[ex.Expr]()
        sorts = {entry.subject: entry.sort for entry in entries if isinstance(entry, Sorted)}
        for entry in entries:
            subject = _subject(entry)
            if isinstance(subject, ex.Name) and subject.name not in binders:
                if subject in sorts:
                    binder = ex.Binder(subject.name, sort=sorts[subject])
                else:
                    binder = self._binder(subject.name, entry, usage_of(subject.name, [body]))
                binders[subject.name] = binder
                if isinstance(entry, ex.Compare) and binder != range_binder(entry):
                    conditions.append(entry)
            elif not (isinstance(entry, Sorted) and isinstance(subject, ex.Name)):
                conditions.append(entry)
        if not binders:
            raise InputError(r"`for` needs a name, as in `\forall t \in [n]`.")
        return tuple(binders.values()), conditions

    def _binder(self, name: str, entry: ex.Expr, usage: Usage) -> ex.Binder:
        """The range or the sort of a name that the entry introduces without a sort."""
        span = range_binder(entry)
        if span and is_range(entry):
            return span
        extent = extent_of(entry)
        has_no_ends = not isinstance(entry, ex.Compare) or entry.operators == ("!=",)
        if has_no_ends and (known := self.vocabulary.range_of(name)):
            if usage.is_index:
                return known
            span, extent = known, Extent(known.low, known.high)
        if is_evidently_whole(name, extent, usage, self.vocabulary):
            return span or ex.Binder(name, sort="integer")
        if is_evidently_real(name, extent, usage, self.vocabulary):
            return ex.Binder(name, sort="real")
        raise integer_or_real(name, usage.is_index)

    def ranges(self, below: Tokens, above: Tokens) -> Ranges:
        """Those under a sum or the like."""
        binders, conditions = dict[str, ex.Binder](), list[ex.Expr]()
        has_ends, written_out = not above, set[str]()
        for entry in self._entries(below):
            span = range_binder(entry)
            match entry:
                case ex.Compare((ex.Name(name), low), ("=",)) if above and all(
                    each.low == low for each in binders.values()
                ):
                    binders[name], has_ends = ex.Binder(name, low, self.scope.term(above)), True
                    written_out.add(name)
                case ex.Name(name):
                    binders[name] = self._known_range(name)
                case _ if span and span.name not in binders:
                    binders[span.name] = span
                    written_out.update([span.name] if is_range(entry) else [])
                case ex.Compare((ex.Name("i"), ex.Name("j"))) if not binders and (
                    "j" not in self.scope.bound
                ):
                    raise InputError("is this over `i`, or over pairs? Give each index a range.")
                case ex.Compare((ex.Name(name), high), ("<" | "<=" as sign,)) if not binders:
                    high = ex.Binary("-", high, ONE) if sign == "<" else high
                    binders[name] = replace(self._known_range(name), high=high)
                case ex.Compare((ex.Name(name), other), (sign,)) if not binders:
                    peer = other.name if isinstance(other, ex.Name) and sign == "!=" else name
                    binders[name] = self._known_range(name, peer)
                    conditions.append(entry)
                case _:
                    conditions.append(undeclaring(entry))
        self._refuse_further_names(conditions, binders)
        if not has_ends or not binders:
            raise InputError(r"a sum or the like needs a finite range, as in `\sum_{t=1}^n`.")
        implied = [binder for name, binder in binders.items() if name not in written_out]
        only = joined("and", conditions) if conditions else None
        return Ranges(tuple(binders.values()), only, implied)

    def _refuse_further_names(self, conditions: list[ex.Expr], indices: Iterable[str]) -> None:
        r"""A condition on none of the indices, such as `p \in [0,1]`, may be one more range."""
        known = {*self.scope.bound, *self.vocabulary.declared}
        for condition in conditions:
            subject = subject_of(condition)
            is_new = isinstance(subject, ex.Name) and subject.name not in known
            if is_new and ex.free_names(condition).isdisjoint(indices):
                raise over_reals(show(subject))

    def _known_range(self, name: str, peer: str = "") -> ex.Binder:
        if found := self.vocabulary.range_of(name if name in self.vocabulary.ranges else peer):
            return replace(found, name=name)
        advice = rf"If it runs over integers, write it, as in `{name} \in [k]`."
        raise InputError(f"the range of `{name}` is not known. {advice}")
