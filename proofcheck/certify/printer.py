"""Prints a core term as plain text in the proof language, or refuses it.

It hides nothing: the only arguments that go unwritten are a symbol's own, and the file's own draw.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction

from proofcheck.certify.operators import Operator, opened, operator_in
from proofcheck.certify.records import Definition, Parameter, Quantity, Symbol
from proofcheck.certify.scope import Scope, entries_of, on_this_outcome
from proofcheck.certify.shapes import ONE, OUTCOME, ZERO, W, arguments, head_of, is_local
from proofcheck.kernel.terms import (
    KernelError,
    Num,
    Term,
    Type,
    Var,
    app,
    operands,
    operator_of,
    require,
)


class Level(IntEnum):
    """How tightly a text holds together. It gets brackets where a higher level is needed."""

    FOR = 0
    IMPLIES = 1
    IF = 2
    OR = 3
    AND = 4
    NOT = 5
    COMPARE = 6
    SUM = 7
    PRODUCT = 8
    SIGN = 9
    POWER = 10
    ATOM = 11


Text = tuple[str, Level]

# For each operation and operator: its text, its level, and the level that each operand needs.
_FORMATS: dict[str, tuple[str, Level, tuple[Level, ...]]] = {
    "->": ("{} -> {}", Level.IMPLIES, (Level.OR, Level.IMPLIES)),
    "if": ("{1} if {0} else {2}", Level.IF, (Level.OR, Level.OR, Level.IF)),
    "or": ("{} or {}", Level.OR, (Level.OR, Level.NOT)),
    "and": ("{} and {}", Level.AND, (Level.AND, Level.NOT)),
    "not": ("not {}", Level.NOT, (Level.ATOM,)),
    **{
        sign: (f"{{}} {sign} {{}}", Level.COMPARE, (Level.SUM, Level.SUM))
        for sign in ("=", "!=", "<", "<=", ">", ">=")
    },
    "+": ("{} + {}", Level.SUM, (Level.SUM, Level.PRODUCT)),
    "-": ("{} - {}", Level.SUM, (Level.SUM, Level.PRODUCT)),
    "*": ("{}*{}", Level.PRODUCT, (Level.PRODUCT, Level.POWER)),
    "/": ("{}/{}", Level.PRODUCT, (Level.PRODUCT, Level.POWER)),
    "inv": ("1/{}", Level.PRODUCT, (Level.POWER,)),
    "neg": ("-{}", Level.SIGN, (Level.POWER,)),
    "mod": ("({} mod {})", Level.ATOM, (Level.ATOM, Level.ATOM)),
    "^": ("{}^{}", Level.POWER, (Level.ATOM, Level.ATOM)),
    "inverse power": ("{}^-{}", Level.POWER, (Level.ATOM, Level.ATOM)),
    "integer power": ("{}^{}", Level.POWER, (Level.ATOM, Level.ATOM)),
    "real power": ("{}^{}", Level.POWER, (Level.ATOM, Level.ATOM)),
    "power of any base": ("{}^{}", Level.POWER, (Level.ATOM, Level.ATOM)),
    "whole power": ("⌊{}^{}⌋", Level.ATOM, (Level.ATOM, Level.ATOM)),
    "floor": ("⌊{}⌋", Level.ATOM, (Level.SUM,)),
    "ceil": ("⌈{}⌉", Level.ATOM, (Level.SUM,)),
    "larger": ("max({}, {})", Level.ATOM, (Level.IF, Level.IF)),
    "smaller": ("min({}, {})", Level.ATOM, (Level.IF, Level.IF)),
    **{
        name: (f"{name}({{}})", Level.ATOM, (Level.IF,))
        for name in ("exp", "log", "log2", "sqrt", "abs")
    },
}
# No name may be a word that is printed in another sense.
_WORDS = {
    *("and", "or", "not", "if", "else", "for", "in", "fun", "with", "by", "mod", "E", "Pr"),
    *("abs", "exp", "log", "log2", "sqrt", "sum", "prod", "max", "min", "argmax", "argmin"),
    *("is", "fixed", "known", "after", "from", "chance", "Bernoulli"),
}


@dataclass(frozen=True)
class Printer:
    """`names` has the text for each symbol and local variable in sight. No two are alike."""

    scope: Scope = field(default_factory=Scope)
    names: Mapping[object, str] = field(default_factory=dict)
    taken: frozenset[str] = frozenset()

    def naming(self, thing: object, wish: str) -> Printer:
        """Other alphabets are spelt out, since their letters can look like these."""
        letters = (e if e.isascii() else unicodedata.name(e, "x").split()[-1] for e in wish)
        found = re.match(r"[A-Za-z_][A-Za-z0-9_]*'*", "".join(letters))
        name = found[0] if found else "x"
        while name in _WORDS or name in self.taken:
            name += "'"
        return Printer(self.scope, {**self.names, thing: name}, self.taken | {name})

    def within(self, scope: Scope) -> Printer:
        return Printer(scope, self.names, self.taken)

    def binding(self, parameters: Iterable[Parameter]) -> tuple[Printer, list[str]]:
        """The printer inside the parameters, and for each its range or its type."""
        inner, binders = self, []
        for parameter in parameters:
            require(is_local(parameter.variable), "a parameter could capture a given")
            variable, ends = parameter.variable, [inner.text(e, Level.SUM) for e in parameter.ends]
            inner = inner.naming(variable, variable.name)
            kind = f" in {ends[0]}..{ends[1]}" if ends else f": {type_text(variable.type)}"
            binders.append(inner.names[variable] + kind)
        return inner, binders

    def name(self, thing: object) -> str:
        require(thing in self.names, "something is used where it is not declared")
        return self.names[thing]

    def text(self, term: Term, needed: Level = Level.IMPLIES) -> str:
        text, level = self._bare(term)
        return text if level >= needed else f"({text})"

    def _bare(self, term: Term) -> Text:
        if self.scope.is_lambda(term):
            variable, body = opened(term)
            inner, (binder,) = self.binding([Parameter(variable)])
            return f"(fun {binder} => {inner.text(body)})", Level.ATOM
        if isinstance(term, Num):
            return _numeral(term.value), Level.ATOM
        if operator := operator_in(term):
            require(len(arguments(term)) == operator.arity, "an operator has too many operands")
            return self._operator(operator, term)
        if use := self.scope.use_in(term):
            return self.use(*use), Level.ATOM
        if isinstance(head := head_of(term), Var):
            return self._applied(self.name(head), "({})", arguments(term)), Level.ATOM
        return self._operation(term)

    def use(self, symbol: Symbol, args: Sequence[Term]) -> str:
        if symbol.parameters and (not isinstance(symbol, Definition) or symbol.is_family):
            require(len(args) == len(symbol.parameters), "a family has too many indices")
            return self._applied(self.name(symbol), "[{}]", args)
        return self._applied(self.name(symbol), "({})", args)

    def _applied(self, name: str, brackets: str, args: Sequence[Term]) -> str:
        separator = "," if brackets == "[{}]" else ", "
        return name + brackets.format(separator.join(map(self.text, args))) if args else name

    def _formatted(self, name: str, args: Sequence[Term]) -> Text:
        require(name in _FORMATS, "the language has no way to write this term")
        if name in ("^", "inverse power"):
            require(isinstance(args[1], Num) and args[1].value >= 0, "an exponent is no numeral")
        template, level, needed = _FORMATS[name]
        return template.format(*map(self.text, args, needed)), level

    def _operation(self, term: Term) -> Text:
        name, args = operator_of(term), arguments(term)
        if name == "real":
            return self._bare(args[0])
        if name == "forall":
            return self._for_all(term)
        if name == "if" and args[1:] == (ONE, ZERO):
            return f"[{self.text(args[0])}]", Level.ATOM
        if name == "*" and args[0] is not ONE and (divisor := operands(args[1], "inv")):
            return self._formatted("/", (args[0], *divisor))
        return self._formatted(name, args)

    def _operator(self, operator: Operator, term: Term) -> Text:
        args = arguments(term)
        match operator.kind:
            case "needing" | "at index":
                return self._bare(args[0])
            case "for":
                return self._for_all(term)
            case "sum" | "prod" | "max" | "min" | "argmax" | "argmin":
                return self._over_range(operator.kind, term), Level.ATOM
            case "max where" | "min where" | "argmax where" | "argmin where":
                return self._over_range(operator.kind.removesuffix(" where"), term), Level.ATOM
            case "max over" | "min over" | "argmax over" | "argmin over":
                return self._over_set(operator.kind.removesuffix(" over"), term), Level.ATOM
            case "expect":
                (function,) = self.scope.drawn(args)
                return f"E[{self.text(on_this_outcome(function))}]", Level.ATOM
            case "expect given":
                function, last_round, outcome = self.scope.drawn(args)
                require(outcome is W, "an expectation is given another outcome's past")
                past = self.text(last_round, Level.SUM)
                return f"E[{self.text(on_this_outcome(function))} | {past}]", Level.ATOM
            case "known":
                function, last_round = self.scope.drawn(args)
                sides = (self.text(e, Level.SUM) for e in (on_this_outcome(function), last_round))
                return " is known after ".join(sides), Level.COMPARE
            case "fixed":
                return f"{self.name(self._fixed_in(term))} is fixed", Level.COMPARE
            case "with":
                return self._change(operator, term), Level.ATOM
        return self._formatted(operator.kind, args)

    def _for_all(self, term: Term) -> Text:
        inner, binders = self, list[str]()
        while operator_of(term) == "forall" or _is_ranged_for(term):
            *ends, function = arguments(term)
            variable, term = opened(function, *ends)
            inner, binder = inner.binding([Parameter(variable, tuple(ends))])
            binders += binder
        return f"{inner.text(term)} for {', '.join(binders)}", Level.FOR

    def _over_range(self, word: str, term: Term) -> str:
        low, high, *filters, function = arguments(term)
        index, body = opened(function, term)
        inner, (binder,) = self.binding([Parameter(index, (low, high))])
        only = "".join(f" if {inner.text(app(passes, index), Level.OR)}" for passes in filters)
        return f"{word}({inner.text(body)} for {binder}{only})"

    def _over_set(self, word: str, term: Term) -> str:
        inside, function, *index = arguments(term)
        point, body = opened(function, term)
        inner, (binder,) = self.binding([Parameter(point)])
        only = inner.text(app(inside, point), Level.OR)
        return self._applied(f"{word}({inner.text(body)} for {binder} if {only})", "[{}]", index)

    def _fixed_in(self, term: Term) -> Quantity:
        for symbol in self.scope.declared:
            if isinstance(symbol, Quantity) and symbol.is_fixed is term:
                return symbol
        raise KernelError("this does not say that a quantity is fixed")

    def _change(self, operator: Operator, term: Term) -> str:
        """A family is changed whole: each entry is given its value, even if that is the old one."""
        function, *values = arguments(term)
        body = self.text(self.scope.inside_change(operator, function))
        inner, changes, ranges = self, [], list[str]()
        for variable, value in zip(operator.givens, values, strict=True):
            require(W not in value.free, "a given's new value is random")
            given = self.scope.given(variable)
            parameters, entry = entries_of(given, value)
            # All the changes share one `for`, so their indices get names that differ.
            inner = Printer(self.scope.using(given.uses), self.names, inner.taken)
            inner, binders = inner.binding(parameters)
            inner = inner.within(self.scope)
            target = inner.use(given, [each.variable for each in parameters])
            changes.append(f"{target} = {inner.text(entry, Level.OR)}")
            ranges += binders
        over = f" for {', '.join(ranges)}" if ranges else ""
        return f"({body} with {', '.join(changes)}{over})"


def _is_ranged_for(term: Term) -> bool:
    operator = operator_in(term)
    return operator is not None and operator.kind == "for"


def type_text(type: Type) -> str:
    if type is OUTCOME:
        return "outcome"
    if type.argument is None or type.result is None:
        return type.name
    argument = type_text(type.argument)
    return f"{f'({argument})' if ' ' in argument else argument} -> {type_text(type.result)}"


def _numeral(value: Fraction) -> str:
    """Exactly: as a decimal if it has one."""
    if value < 0:
        return f"(-{_numeral(-value)})"
    places = value.denominator.bit_length()
    if (value * 10**places).denominator != 1:
        return f"({value.numerator}/{value.denominator})"
    whole, decimals = divmod(int(value * 10**places), 10**places)
    return f"{whole}.{decimals:0{places}}".rstrip("0").removesuffix(".")
