"""Reads comparisons, logic, ranges and quantifiers."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from proofcheck.latex_in.counting import (
    integer_or_real,
    is_evidently_real,
    is_evidently_whole,
    over_reals,
)
from proofcheck.latex_in.names import SIZES, Vocabulary, conjuncts, is_index_letter, whole_names
from proofcheck.latex_in.numerals import one_numeral
from proofcheck.latex_in.terms import Terms, two_meanings
from proofcheck.latex_in.tokens import GAPS, RELATIONS, VERBS, Tokens, closing, find, outside, split
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.operators import NEGATIONS
from proofcheck.syntax.parsing.binders import is_range
from proofcheck.syntax.printer import show, subject_of

_SORTS = {r"\mathbb{R}": "real", r"\mathbb{Z}": "integer", "truth": "truth"}
_JOINERS = (*VERBS, *GAPS, "+", "-", "*", "/", ",", ":", ".", "..", r"\implies", r"\iff")
_ONE = ex.Number(Fraction(1))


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


def _ends(entry: ex.Expr) -> tuple[ex.Expr | None, ex.Expr | None]:
    """The lower and the upper end, if the entry puts its name between two."""
    match entry:
        case ex.Compare((first, _, last), (sign, _)):
            return (first, last) if "<" in sign else (last, first)
    return None, None


def undeclaring(expr: ex.Expr) -> ex.Expr:
    if any(isinstance(part, Sorted) for part in ex.walk(expr)):
        raise InputError("a set of numbers is read only in a hypothesis, or after `for all`.")
    return expr


def tidied(tokens: Tokens) -> Tokens:
    """With no punctuation at its ends. A gap between two formulas is a comma."""
    kept: Tokens = []
    in_cases = 0
    for token, after in zip(tokens, [*tokens[1:], ","], strict=False):
        in_cases += (token == r"\begin{cases}") - (token == r"\end{cases}")
        if token not in GAPS or (in_cases and token != r"\quad"):
            kept.append("," if token == ";" else token)
        elif kept and not any(e in _JOINERS or e[0] == "@" for e in (kept[-1], after)):
            kept.append(",")
    while kept[-1:] in ([","], ["."]):
        kept.pop()
    return kept[kept[:1] == [","] :]


def joined(word: str, parts: Iterable[ex.Expr]) -> ex.Expr:
    return reduce(lambda left, right: ex.Logic(word, left, right), parts)


def quantifier_of(tokens: Tokens) -> tuple[Tokens, Tokens]:
    """The body, and what follows `for`, which is nothing if there is no quantifier."""
    place, parts = find(tokens, ("@for",)), split(tokens, ",")
    if place == 0:
        commas = [place for place, token in outside(tokens) if token == ","]
        if not (end := find(tokens, (":", r"\colon")) or max(commas, default=0)):
            raise InputError(r"put a `:` after the range of a `\forall` that comes first.")
        return tokens[end + 1 :], tokens[1:end]
    if place:
        return tokens[:place], tokens[place + 1 :]
    # As in `x_t > 0, t = 1, ..., n`.
    body, indices = parts[0], [_ranged_name(part) for part in parts[1:]]
    are_indices = all(is_index_letter(index) and index in body[1:] for index in indices)
    if indices and are_indices and "_" in body and find(body, VERBS):
        return body, tokens[len(body) + 1 :]
    return tokens, []


def _ranged_name(tokens: Tokens) -> str:
    r"""The t of `t = 1, \dots, n`, `t \in [n]` or `1 \le t \le n`."""
    match tokens:
        case [name, "=" | r"\in", *rest] if ".." in rest:
            return name
        case [name, r"\in", "[", *rest] if "," not in rest:
            return name
        case ["0" | "1", "<" | "<=", name, "<" | "<=", end, *_] if end in SIZES:
            return name
    return ""


def range_binder(entry: ex.Expr) -> ex.Binder | None:
    """The integers of `i in [k]` or `1 <= i < k`."""
    match entry:
        case ex.Compare((low, ex.Name(name), high), ("<" | "<=" as above, "<" | "<=" as below)) if (
            entry.spelling != "interval"
        ):
            low = ex.Binary("+", low, _ONE) if above == "<" else low
            return ex.Binder(name, low, ex.Binary("-", high, _ONE) if below == "<" else high)
    return None


@dataclass(frozen=True)
class Scope:
    """`bound` has the names that a sum or a quantifier around the tokens introduces."""

    vocabulary: Vocabulary
    bound: frozenset[str] = frozenset()

    def binding(self, names: Iterable[str]) -> Scope:
        return replace(self, bound=self.bound.union(names))

    def term(self, tokens: Tokens) -> ex.Expr:
        if place := find(tokens, ("@if",)):
            if end := find(tokens, ("@else",)):
                condition, otherwise = self.statement(tokens[place + 1 : end]), tokens[end + 1 :]
                return ex.Conditional(self.term(tokens[:place]), condition, self.term(otherwise))
            raise InputError("an `if` needs an `else`.")
        if place := find(tokens, (r"\bmod",)):
            if find(tokens[1:], ("+", "-")) is not None:
                raise InputError(r"a sum beside `\bmod` needs brackets.")
            return ex.Remainder(self.term(tokens[:place]), self.term(tokens[place + 1 :]))
        return Terms(tokens, self).read()

    def changed(self, body: ex.Expr, tokens: Tokens) -> ex.With:
        """The body at the values that the tokens give, as in `j = 0, mu_i = 1/2`."""
        changes: dict[ex.Expr, ex.Expr] = {}
        for change in split(tidied(tokens), ","):
            match [self.term(side) for side in split(change, ("=",))]:
                case [ex.Name() | ex.Index() as target, value] if target not in changes:
                    changes[target] = ex.Compare((target, value), ("=",))
                case _:
                    raise InputError(r"give each name one value, as in `\mathbb{E}_{j = 0}`.")
        return ex.With(body, tuple(changes.values()))

    def statement(self, tokens: Tokens) -> ex.Expr:
        """Or a term, since a bracket may hold either."""
        return undeclaring(self.hypothesis(tokens))

    def hypothesis(self, tokens: Tokens) -> ex.Expr:
        """A statement whose conjuncts may be declarations."""
        tokens = tidied(tokens)
        if place := find(tokens, (r"\mapsto",)):
            binders = self._binders(conjuncts(self.hypothesis(tokens[:place])), ex.Hole())[0]
            body = self.binding(each.name for each in binders).statement(tokens[place + 1 :])
            return ex.Lambda(body, binders)
        rest, entries = quantifier_of(tokens)
        if entries or rest != tokens:
            has_colon = find(tokens, (":", r"\colon")) is not None
            if tokens[0] == "@for" and not has_colon and not self._only_binds(entries):
                raise InputError(r"where does the range of its `\forall` end? Put a `:` there.")
            return self._for_all(rest, entries)
        if tokens[:1] == ["@if"] and (place := find(tokens, ("@then",))):
            tokens = [*tokens[1:place], r"\implies", *tokens[place + 1 :]]
        if place := find(tokens, (r"\implies",)):
            if find(tokens[place + 1 :], (r"\implies",)) and not self._is_typeset:
                advice = r"Join hypotheses with `\text{ and }`, or give one implication at a time."
                raise InputError(f"is its middle part claimed, or assumed? {advice}")
            return joined("->", map(self.statement, (tokens[:place], tokens[place + 1 :])))
        if place := find(tokens, ("@if",)):
            if find(tokens[:place], VERBS) is None:
                return self.term(tokens)
            return joined("->", map(self.statement, (tokens[place + 1 :], tokens[:place])))
        for word in ("or", "and"):
            if len(parts := split(tokens, (f"@{word}",))) > 1:
                return joined(word, map(self.hypothesis, parts))
        if tokens[:1] == ["@not"]:
            return ex.Not(self.statement(tokens[1:]))
        return joined("and", self._listed(split(tokens, ",")))

    def _listed(self, parts: list[Tokens]) -> list[ex.Expr]:
        """In `a, b > 0`, the end of one part belongs to those before it too."""
        _refuse_split_numerals(parts)
        found: list[ex.Expr] = []
        ending: Tokens = []
        for part in reversed(parts):
            verb = find(part, VERBS)
            ending = ending if verb is None else part[verb:]
            found.insert(0, self._clause(part + ending if verb is None else part))
        for first, second in itertools.pairwise(found):
            match first, second:
                case (
                    ex.Compare((ex.Number() | ex.Negate() as low, one), ("<" | "<=" as above,)),
                    ex.Compare((other, high), ("<" | "<=" as below,)),
                ) if all(isinstance(each, ex.Name | ex.Index) for each in (one, other)):
                    both = (ex.Compare((low, each, high), (above, below)) for each in (one, other))
                    raise two_meanings(joined("and", both), joined("and", (first, second)))
        return found

    def _clause(self, tokens: Tokens) -> ex.Expr:
        if tokens[:1] in (["@real"], ["@integer"]):
            entry = self._clause(tokens[1:])
            declared = Sorted(subject_of(entry), tokens[0][1:])
            return ex.Logic("and", declared, entry) if isinstance(entry, ex.Compare) else declared
        if (place := find(tokens, VERBS)) is None:
            return self.term(tokens)
        left, verb, right = tokens[:place], tokens[place], tokens[place + 1 :]
        if (dots := find(left, ("..",))) and find(left, ("+", "-", "*")) is None:
            return self._each_entry(left[:dots], left[dots + 1 :], tokens[place:])
        match verb, right:
            case "@is", ["@fixed"] | ["@fixed", "@in", "@advance"] if len(left) == 1:
                return ex.Fixed(left[0])
            case "@is", ["@known", "@after", "@round", *when]:
                return ex.Known(self.term(left), self.term(when))
            case r"\colon", _:
                return Sorted(self.term(left), _sort(right))
            case r"\in", _:
                return self._membership(self.term(left), right)
            case "=", _ if (dots := find(right, ("..",))) and right[dots - 1] not in "+-*":
                return self._membership(self.term(left), [r"\{", *right, r"\}"])
        signs = tuple(token for _, token in outside(tokens) if token in RELATIONS)
        return ex.Compare(tuple(map(self.term, split(tokens, RELATIONS))), signs)

    def _each_entry(self, first: Tokens, last: Tokens, ending: Tokens) -> ex.Expr:
        """`x_1, ..., x_n > 0`"""
        name = ex.fresh_name("i", [*first, *last, *ending])
        if first[:3] == last[:3] and first[1:2] == ["_"] and first[-1] == last[-1] == "}":
            binder = ex.Binder(name, self.term(first[3:-1]), self.term(last[3:-1]))
            return ex.ForAll(self._clause([*first[:3], name, "}", *ending]), (binder,))
        raise InputError(r"dots are read as in `t = 1, \dots, n` and `x_1, \dots, x_n > 0`.")

    def _membership(self, subject: ex.Expr, tokens: Tokens) -> ex.Expr:
        match tokens:
            case [r"\mathbb{R}" | r"\mathbb{Z}" as name]:
                return Sorted(subject, _SORTS[name])
            case [r"\mathbb{R}" | r"\mathbb{Z}" as name, "_", "{", ">" | ">=" as sign, end, "}"]:
                bound = ex.Compare((subject, self.term([end])), (sign,))
                return ex.Logic("and", Sorted(subject, _SORTS[name]), bound)
            case [r"\mathbb{N}"] | [r"\mathbb{R}" | r"\mathbb{Z}", _, "{", "+", "}"]:
                likely = r"\mathbb{R}_{>0}" if "R" in tokens[0] else r"\mathbb{Z}_{\ge 1}"
                raise InputError(f"books differ on whether this set has 0. Write, say, `{likely}`.")
            case [("[" | "(" | r"\{") as opener, *inside, closer] if (
                closing(tokens, 0) == len(tokens) - 1
            ):
                parts, ends = split(inside, ","), split(inside, ("..",))
                if len(parts) == 1 and (len(ends) == 2 or (opener, closer) == ("[", "]")):
                    low, high = [_ONE, *map(self.term, ends)][-2:]
                    return ex.Compare((low, subject, high), ("<=", "<="), spelling="range")
                if opener == r"\{":
                    return joined(
                        "or", (ex.Compare((subject, self.term(e)), ("=",)) for e in parts)
                    )
                if len(parts) == 2:
                    signs = tuple("<=" if each in "[]" else "<" for each in (opener, closer))
                    if parts[1] in ([r"\infty"], ["+", r"\infty"]):
                        return ex.Compare((self.term(parts[0]), subject), signs[:1])
                    sides = (self.term(parts[0]), subject, self.term(parts[1]))
                    return ex.Compare(sides, signs, spelling="interval")
        raise InputError(r"after `\in` comes a range, as `[k]`, or an interval, as `[0,1]`.")

    def _entries(self, tokens: Tokens) -> list[ex.Expr]:
        signs = ("@for", ":", r"\mid", "@such", "@with")
        parts = [tidied(each[each[:1] == ["@that"] :]) for each in split(tokens, signs)]
        parts = [each[: -1 if each[-1] == "@and" else None] for each in parts if each]
        return [entry for each in parts for entry in conjuncts(self.hypothesis(each))]

    def _for_all(self, body: Tokens, tokens: Tokens) -> ex.Expr:
        if len(pieces := split(tokens, ("@for",))) > 1 and not all(
            map(self._only_binds, pieces[:-1])
        ):
            raise InputError("which part is each `for` about? Give one claim at a time.")
        entries = self._entries(tokens)
        names = {subject.name for subject in map(_subject, entries) if isinstance(subject, ex.Name)}
        statement = self.binding(names).statement(body)
        match statement:
            case ex.Logic("->", premise, conclusion) if names & ex.free_names(premise):
                # As in "A if B for all i", which says that B holds for all i.
                is_after_if = bool(find(body, ("@if",)))
                is_in_conclusion = bool(names & ex.free_names(conclusion))
                on_premise = ex.Logic("->", self._quantified(premise, entries), conclusion)
                if is_after_if and not is_in_conclusion:
                    return on_premise
                if is_after_if or not (is_in_conclusion or self._is_typeset):
                    raise two_meanings(on_premise, self._quantified(statement, entries))
        return self._quantified(statement, entries)

    @property
    def _is_typeset(self) -> bool:
        """Whether the formula comes from a proof file, so that its signs bind as they do there."""
        return bool(self.vocabulary.declared)

    def _only_binds(self, tokens: Tokens) -> bool:
        """Whether each entry introduces a name, so that none of them could be a claim."""
        entries = self._entries(tokens)
        subjects = [_subject(entry) for entry in entries if not isinstance(entry, Sorted)]
        are_names = all(isinstance(subject, ex.Name) for subject in subjects)
        return are_names and len(set(subjects)) == len(subjects)

    def _quantified(self, statement: ex.Expr, entries: list[ex.Expr]) -> ex.Expr:
        binders, conditions = self._binders(entries, statement)
        for condition in reversed(conditions):
            statement = ex.Logic("->", condition, statement)
        return ex.ForAll(statement, binders)

    def _binders(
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
                    binder = self._binder(subject.name, entry, subject.name in whole_names(body))
                binders[subject.name] = binder
                if isinstance(entry, ex.Compare) and binder != range_binder(entry):
                    conditions.append(entry)
            elif not (isinstance(entry, Sorted) and isinstance(subject, ex.Name)):
                conditions.append(entry)
        if not binders:
            raise InputError(r"`for` needs a name, as in `\forall t \in [n]`.")
        return tuple(binders.values()), conditions

    def _binder(self, name: str, entry: ex.Expr, is_index: bool) -> ex.Binder:
        """The range or the sort of a name that the entry introduces without a sort."""
        span = range_binder(entry)
        if span and is_range(entry):
            return span
        low, high = _ends(entry)
        has_no_ends = not isinstance(entry, ex.Compare) or entry.operators == ("!=",)
        if has_no_ends and (known := self.vocabulary.range_of(name)):
            if is_index:
                return known
            span, low, high = known, known.low, known.high
        if is_evidently_whole(name, low, high, is_index, self.vocabulary):
            return span or ex.Binder(name, sort="integer")
        if is_evidently_real(name, high, is_index, entry.spelling == "interval"):
            return ex.Binder(name, sort="real")
        raise integer_or_real(name)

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
                    binders[name], has_ends = ex.Binder(name, low, self.term(above)), True
                    written_out.add(name)
                case ex.Name(name):
                    binders[name] = self._known_range(name)
                case _ if span and span.name not in binders:
                    binders[span.name] = span
                    written_out.update([span.name] if is_range(entry) else [])
                case ex.Compare((ex.Name("i"), ex.Name("j"))) if not binders and (
                    "j" not in self.bound
                ):
                    raise InputError("is this over `i`, or over pairs? Give each index a range.")
                case ex.Compare((ex.Name(name), high), ("<" | "<=" as sign,)) if not binders:
                    high = ex.Binary("-", high, _ONE) if sign == "<" else high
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
        known = {*self.bound, *self.vocabulary.declared}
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

    def cases(self, tokens: Tokens) -> ex.Expr:
        rows = [split(row, "&") for row in split(tokens, ("\\\\",)) if row]
        values = [self.term(tidied(row[0])) for row in rows]
        cells = [tidied([token for cell in row[1:] for token in cell]) for row in rows]
        tests = [each[each[:1] in (["@if"], ["@for"]) :] for each in cells]
        if len(rows) < 2 or not all(tests):
            raise InputError("each of the cases needs a value, an `&` and a condition.")
        conditions = [self.statement(each) for each in tests[:-1]]
        if tests[-1] not in (["@else"], ["otherwise"]):
            last = self.statement(tests[-1])
            if len(rows) > 2 or not _are_opposite(conditions[0], last):
                raise InputError(rf"write `\text{{otherwise}}` if `{show(last)}` is all the rest.")
        value = values.pop()
        for then, condition in reversed(list(zip(values, conditions, strict=True))):
            value = ex.Conditional(then, condition, value)
        return value


def _refuse_split_numerals(parts: list[Tokens]) -> None:
    """A comma between digits may be part of a numeral, unless both sides of it are statements."""
    for first, second in itertools.pairwise(parts):
        ends = "".join(first[-1:]), "".join(second[:1])
        are_statements = all(find(part, VERBS) is not None for part in (first, second))
        if all(end[:1].isdigit() for end in ends) and not (are_statements or ".." in parts[-1]):
            raise one_numeral(*ends)


def _are_opposite(first: ex.Expr, second: ex.Expr) -> bool:
    match first:
        case ex.Compare(sides, (sign,)):
            return second == ex.Compare(sides, (NEGATIONS[sign],))
    return False


def _sort(tokens: Tokens) -> ex.Sort:
    if place := find(tokens, (r"\to",)):
        return ex.Arrow(_sort(tokens[:place]), _sort(tokens[place + 1 :]))
    match tokens:
        case ["(", *inside, ")"]:
            return _sort(inside)
        case [name] if name in (*_SORTS, "outcome"):
            return _SORTS.get(name, ex.OUTCOME)
    raise InputError(r"a type is made of `\mathbb{R}`, `\mathbb{Z}` and `\to`.")
