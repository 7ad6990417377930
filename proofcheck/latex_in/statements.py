"""Reads comparisons, logic, ranges and quantifiers."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce

from proofcheck.latex_in.names import SIZES, Vocabulary, conjuncts, is_index_letter, whole_names
from proofcheck.latex_in.terms import Terms, two_meanings
from proofcheck.latex_in.tokens import GAPS, RELATIONS, Tokens, closing, find, outside, split
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.operators import NEGATIONS
from proofcheck.syntax.parsing.binders import is_range
from proofcheck.syntax.printer import show, subject_of

VERBS = (*RELATIONS, r"\in", r"\colon", "@is")
_SORTS = {r"\mathbb{R}": "real", r"\mathbb{Z}": "integer", "truth": "truth"}
_JOINERS = (*VERBS, *GAPS, "+", "-", "*", "/", ",", ":", ".", "..", r"\implies", r"\iff")
_ONE = ex.Number(Fraction(1))


@dataclass(frozen=True)
class Sorted(ex.Expr):
    """That a name is an integer, say. It is a declaration, and no statement."""

    subject: ex.Expr
    sort: ex.Sort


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
    ranges = [e for e in parts[1:] if e[1:2] in (["="], [r"\in"]) and e[0] in parts[0][1:]]
    if ranges and ranges == parts[1:] and all(".." in e or e[2:3] == ["["] for e in ranges):
        is_indexed = all(is_index_letter(each[0]) for each in ranges) and "_" in parts[0]
        if is_indexed and find(parts[0], VERBS):
            return parts[0], tokens[len(parts[0]) + 1 :]
    return tokens, []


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
            return self._for_all(rest, entries)
        if tokens[:1] == ["@if"] and (place := find(tokens, ("@then",))):
            tokens = [*tokens[1:place], r"\implies", *tokens[place + 1 :]]
        if place := find(tokens, (r"\implies",)):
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
        entries = self._entries(tokens)
        subjects = (e.subject if isinstance(e, Sorted) else subject_of(e) for e in entries)
        inner = self.binding(each.name for each in subjects if isinstance(each, ex.Name))
        statement = inner.statement(body)
        binders, conditions = self._binders(entries, statement)
        for condition in reversed(conditions):
            statement = ex.Logic("->", condition, statement)
        return ex.ForAll(statement, binders)

    def _binders(
        self, entries: list[ex.Expr], body: ex.Expr
    ) -> tuple[tuple[ex.Binder, ...], list[ex.Expr]]:
        binders, conditions = dict[str, ex.Binder](), list[ex.Expr]()
        integers = whole_names(body) | self.vocabulary.integers
        for entry in entries:
            subject = entry.subject if isinstance(entry, Sorted) else subject_of(entry)
            if not isinstance(subject, ex.Name) or subject.name in binders:
                conditions.append(entry)
                continue
            name, span = subject.name, range_binder(entry)
            counts = span and is_index_letter(name) and ex.free_names(entry) & SIZES - {name}
            if span and (is_range(entry) or name in integers or counts):
                binders[name] = span
                continue
            sort: ex.Sort = "integer" if name in integers else "real"
            binders[name] = ex.Binder(name, sort=entry.sort if isinstance(entry, Sorted) else sort)
            if entry == subject or (isinstance(entry, ex.Compare) and entry.operators == ("!=",)):
                binders[name] = self.vocabulary.range_of(name) or binders[name]
            conditions += [entry] if isinstance(entry, ex.Compare) else []
        if not binders:
            raise InputError(r"`for` needs a name, as in `\forall t \in [n]`.")
        return tuple(binders.values()), conditions

    def ranges(self, below: Tokens, above: Tokens) -> tuple[tuple[ex.Binder, ...], ex.Expr | None]:
        """Those under a sum or the like, and the condition that its terms must meet."""
        binders, conditions = dict[str, ex.Binder](), list[ex.Expr]()
        has_ends = not above
        for entry in self._entries(below):
            span = range_binder(entry)
            match entry:
                case ex.Compare((ex.Name(name), low), ("=",)) if above and all(
                    each.low == low for each in binders.values()
                ):
                    binders[name], has_ends = ex.Binder(name, low, self.term(above)), True
                case ex.Name(name):
                    binders[name] = self._known_range(name)
                case _ if span and span.name not in binders:
                    binders[span.name] = span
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
        if not has_ends or not binders:
            raise InputError(r"a sum or the like needs a finite range, as in `\sum_{t=1}^n`.")
        return tuple(binders.values()), joined("and", conditions) if conditions else None

    def _known_range(self, name: str, peer: str = "") -> ex.Binder:
        if found := self.vocabulary.range_of(name if name in self.vocabulary.ranges else peer):
            return replace(found, name=name)
        raise InputError(rf"the range of `{name}` is not known. Write it, as in `{name} \in [k]`.")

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
