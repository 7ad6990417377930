"""Reads a number, by the conventions of print. What has two meanings there is refused."""

from __future__ import annotations

import itertools
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from typing import TYPE_CHECKING

from proofcheck.latex_in.counting import Extent, is_evidently_whole, over_reals, usage_of
from proofcheck.latex_in.names import is_index_letter
from proofcheck.latex_in.numerals import one_numeral
from proofcheck.latex_in.tokens import (
    CLOSERS,
    OPENERS,
    RELATIONS,
    Tokens,
    closing,
    find,
    is_name,
    outside,
    split,
)
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import limits
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.printer import show

if TYPE_CHECKING:
    from proofcheck.latex_in.statements import Scope

_BRACKETS = ("(", "[", r"\{")
_BIG = (r"\sum", r"\prod", r"\max", r"\min", r"\argmax", r"\argmin")
_OPERATORS = (*_BIG, r"\log", r"\exp", r"\sqrt", r"\mathbb{E}", r"\Pr", r"\mathbb{1}")
_FENCED = {r"\lvert": "abs", r"\lfloor": "floor", r"\lceil": "ceil"}
_FUNCTION_LETTERS = ("f", "g", "h", "F", "phi", "varphi", "Phi", "psi", "Psi")
_INNER_PRODUCT = r"write an inner product as a sum, as in `\sum_{i=1}^k p_i x_i`."
_ROUNDS = ("t", "T", "s", "tau")


def two_meanings(likely: ex.Expr, other: ex.Expr) -> InputError:
    choice = f"`{show(likely)}`, which is likelier, or `{show(other)}`"
    return InputError(f"this could mean {choice}. Write out the one that you mean.")


def _raised(base: ex.Expr, exponent: ex.Expr) -> ex.Expr:
    match exponent:
        case ex.Number(value) if value.denominator == 1:
            return ex.Power(base, int(value))
        case ex.Negate(ex.Number(value)) if value.denominator == 1:
            return ex.Power(base, -int(value))
    return ex.Raised(base, exponent)


def _last_factor(value: ex.Expr) -> ex.Expr:
    match value:
        case ex.Binary("*" | "/", _, last) | ex.Negate(last):
            return _last_factor(last)
    return value


def _summands(factor: ex.Expr) -> list[ex.Expr]:
    """The names and entries that a factor such as `(p - q)` adds up."""
    match factor:
        case ex.Binary("+" | "-") | ex.Negate():
            return [part for child in ex.children(factor) for part in _summands(child)]
        case ex.Name() | ex.Index():
            return [factor]
    return []


def _counter(tokens: Tokens) -> str:
    """The t of `t`, `t + 1` or `t - 1`."""
    match tokens:
        case [name] | [name, "+" | "-", "1" | "2"] if is_index_letter(name):
            return name
    return ""


class Terms:
    def __init__(self, tokens: Tokens, scope: Scope) -> None:
        self.tokens, self.place, self.scope = tokens, 0, scope
        self.vocabulary = scope.vocabulary
        self.in_bars = False
        # Each sum or the like that has no bracket around it.
        self.loose: list[ex.Big] = []

    def read(self) -> ex.Expr:
        if find(self.tokens, ("..",)) is not None:
            raise InputError(r"dots are read only in a range. Write a sum with `\sum`.")
        value = self._sum()
        if self._peek():
            raise self._unexpected()
        return value

    def _peek(self, ahead: int = 0) -> str:
        return "".join(self.tokens[self.place + ahead : self.place + ahead + 1])

    def _take(self, *signs: str) -> str:
        token = self._peek() if self._peek() in signs else ""
        self.place += bool(token)
        return token

    def _unexpected(self) -> InputError:
        if not (token := self._peek()):
            return InputError("something is missing beside a sign or in a bracket.")
        return InputError(f"`{token.removeprefix('@') or token}` cannot be read here.")

    def _ahead(self) -> Tokens:
        """What the bracket that comes next holds."""
        return self.tokens[self.place + 1 : closing(self.tokens, self.place)]

    def _enclosed(self) -> Tokens:
        if self._peek() not in OPENERS:
            raise self._unexpected()
        opener, inside = self._peek(), self._ahead()
        self.place += len(inside) + 1
        if not self._take(CLOSERS[OPENERS.index(opener)]):
            raise InputError(f"`{opener}` is closed by `{self._peek()}`.")
        return inside

    def _script(self, sign: str) -> Tokens:
        return self._enclosed() if self._take(sign) else []

    def _sum(self) -> ex.Expr:
        start = len(self.loose)
        total = self._product()
        while sign := self._take("+", "-"):
            before, term = self.loose[start:], self._product()
            free = ex.free_names(term) - self.scope.bound - self.vocabulary.declared
            for big in (e for e in before if any(binder.name in free for binder in e.binders)):
                body = ex.Binary(sign, big.term_and_filter[0], term)
                likely = replace(big, body=body, filtered=False)
                raise two_meanings(likely, ex.Binary(sign, big, term))
            total = ex.Binary(sign, total, term)
        return total

    def _starts_factor(self) -> bool:
        token = self._peek()
        if token == "|":
            return not self.in_bars
        return token[-1:].isdigit() or is_name(token) or token in (*OPENERS, *_OPERATORS, r"\frac")

    def _product(self) -> ex.Expr:
        value = self._signed()
        while (sign := self._take("*", "/")) or self._starts_factor():
            before, after = self.tokens[self.place - 1], self._peek()
            is_bare = not sign and not is_name(after) and self._peek(1) != "^"
            right = self._signed()
            product = ex.Binary(sign or "*", value, right)
            if is_bare and isinstance(right, ex.Number) and before[-1].isalnum():
                raise InputError(rf"`{before} {after}` needs a `\cdot`, or a `_` for an index.")
            if sign != "/":
                self._refuse_inner_product(_last_factor(value), right, has_dot=bool(sign))
            match value, right:
                case ex.Number(), ex.Binary("/", ex.Number(), ex.Number()) if is_bare and (
                    after == r"\frac"
                ):
                    raise two_meanings(product, replace(product, operator="+"))
            if sign == "/" and self._starts_factor():
                rest = self._factor()
                under = ex.Binary("/", value, ex.Binary("*", right, rest))
                raise two_meanings(under, ex.Binary("*", product, rest))
            value = product
        return value

    def _refuse_inner_product(self, left: ex.Expr, right: ex.Expr, has_dot: bool) -> None:
        """With a dot, one factor that is known as a row is enough, if the other looks like it."""
        for first, second in itertools.product(_summands(left), _summands(right)):
            rows = [factor for factor in (first, second) if self._is_row(factor)]
            if has_dot:
                is_doubtful = bool(rows) and type(first) is type(second)
            else:
                is_doubtful = len(rows) == 2 and all(isinstance(row, ex.Index) for row in rows)
            if is_doubtful:
                raise InputError(
                    f"is `{show(ex.Binary('*', left, right))}` an inner product, or a product of "
                    f"two numbers? `{show(rows[0])}` has entries elsewhere. "
                    f"Give a number a letter of its own, and {_INNER_PRODUCT}"
                )

    def _is_row(self, factor: ex.Expr) -> bool:
        """Whether it has fewer indices than it has elsewhere."""
        match factor:
            case ex.Index(name, (_,)):
                return name in self.vocabulary.tables
            case ex.Name(name) if name not in self.scope.bound:
                return name in self.vocabulary.vectors
        return False

    def _signed(self) -> ex.Expr:
        if sign := self._take("+", "-"):
            return ex.Negate(self._signed()) if sign == "-" else self._signed()
        return self._factor()

    def _factor(self) -> ex.Expr:
        value = self._atom()
        while self._take("^"):
            value = _raised(value, self.scope.term(self._enclosed()))
        return value

    def _atom(self) -> ex.Expr:
        token, term = self._peek(), self.scope.term
        if token == "(" and (cut := self._changes_ahead()):
            changed = self._enclosed()
            return self.scope.changed(self.scope.statement(changed[:cut]), changed[cut + 1 :])
        if token in _BRACKETS:
            inside = self.scope.statement(self._enclosed())
            is_event = token == "[" and isinstance(inside, ex.Compare | ex.Logic)
            return ex.Indicator(inside) if is_event else inside
        if token in _FENCED:
            return ex.Call(_FENCED[token], (term(self._enclosed()),))
        if token == r"\begin{cases}":
            return self.scope.cases(self._enclosed())
        if token == r"\langle":
            raise InputError(_INNER_PRODUCT)
        if token in (r"\sup", r"\inf"):
            raise InputError(
                rf"`{token}` cannot be read. Over integers, write `\max` or `\min`. "
                r"Over reals, state the bound `\text{ for all } x \in [a, b]`."
            )
        if not self._starts_factor() and token != "|":
            raise self._unexpected()
        self.place += 1
        if token == r"\mathbb{1}" or (token in ("1", "I") and self._event_follows()):
            self._take("_")
            return ex.Indicator(self.scope.statement(self._bracketed("an indicator")))
        if token == r"\Pr" or (token == "P" and self._event_follows()):
            return self._average(is_probability=True)
        if token in (r"\mathbb{E}", "E"):
            return self._average(is_probability=False)
        if token in _BIG:
            return self._big(token[1:])
        if token in (r"\log", r"\exp"):
            return self._function(token[1:])
        if token == r"\frac":
            return self._fraction()
        if token == r"\sqrt":
            return ex.Call("sqrt", (term(self._enclosed()),))
        if token == "|":
            return self._bars()
        return self._named(token) if is_name(token) else _number(token)

    def _changes_ahead(self) -> int | None:
        """The place of the `with` in `(f with j = 0)`. After a `for`, it starts a condition."""
        inside = self._ahead()
        cut = find(inside, ("@with", "@for"))
        return cut if cut and inside[cut] == "@with" and "=" in inside[cut:] else None

    def _fraction(self) -> ex.Expr:
        top, bottom = self._enclosed(), self._enclosed()
        if top[:1] == bottom[:1] == ["d"] and is_name("".join(bottom[1:2])):
            raise InputError("a derivative cannot be read.")
        return ex.Binary("/", self.scope.term(top), self.scope.term(bottom))

    def _bracketed(self, what: str) -> Tokens:
        if self._peek() not in (*_BRACKETS, "{"):
            raise InputError(f"{what} needs brackets.")
        return self._enclosed()

    def _event_follows(self) -> bool:
        start = self.place + (self._peek() == "_")
        if self._peek(start - self.place) not in (*_BRACKETS, "{"):
            return False
        inside = self.tokens[start + 1 : closing(self.tokens, start)]
        return any(each in (*RELATIONS, r"\in") for each in inside) and not set(inside) & set(_BIG)

    def _bars(self) -> ex.Expr:
        if self._peek() == "|":
            raise InputError(r"a norm cannot be read. For bars in bars, write `\left|`, `\right|`.")
        outer, self.in_bars = self.in_bars, True
        inside = self._sum()
        self.in_bars = outer
        if not self._take("|"):
            raise self._unexpected()
        return ex.Call("abs", (inside,))

    def _average(self, is_probability: bool) -> ex.Expr:
        past, opener = self._script("_"), self._peek()
        changes, past = (past, []) if find(past, ("=",)) else ([], past)
        has_subscript = bool(past)
        if opener in _BRACKETS or is_probability or self.tokens[self.place - 1] == "E":
            inside = self._bracketed("an expectation or a probability")
            bars = [place for place, token in outside(inside) if token == "|"]
            cut = find(inside, (r"\mid",)) or (bars[-1] if len(bars) % 2 else None)
            match inside[cut + 1 :] if cut else None:
                case ["Fcal" | "Hcal" | "F" | "H", "_", "{", *history, "}"] if not past:
                    inside, past = inside[:cut], history
                case [*_]:
                    raise InputError(r"only the past can be given, as in `\mid \mathcal{F}_{t-1}`.")
            body = self.scope.statement(inside)
        else:
            body = self._product()
        given = self.scope.term(past) if past and find(past, (r"\sim", "_")) is None else None
        names = ex.free_names(given) - self.scope.bound - self.vocabulary.integers if given else ()
        if past and not (given and all(name.lower() in (*_ROUNDS, "n") for name in names)):
            raise InputError(r"an expectation is over all draws, or is `\mathbb{E}_{t-1}`.")
        if has_subscript and isinstance(given, ex.Name) and not self.vocabulary.is_typeset:
            _refuse_own_round(given, body)
        average = ex.expectation(ex.Indicator(body) if is_probability else body, given)
        if opener == "(" and not is_probability and (power := self._script("^")):
            exponent = self.scope.term(power)
            likely = ex.Expectation(_raised(body, exponent), given)
            raise two_meanings(likely, _raised(average, exponent))
        return self.scope.changed(average, changes) if changes else average

    def _big(self, operator: str) -> ex.Expr:
        above, below = self._script("^"), self._script("_")
        if not below and operator in ("max", "min") and self._peek() in _BRACKETS:
            values = [self.scope.term(part) for part in split(self._enclosed(), ",")]
            _refuse_split_numerals(values)
            return reduce(lambda first, second: ex.Call(operator, (first, second)), values)
        binders, only, implied = self.scope.ranges(below, above or self._script("^"))
        outer, start = self.scope, len(self.loose)
        self.scope = outer.binding(each.name for each in binders)
        body, self.scope = self._product(), outer
        if operator not in ("sum", "prod"):
            self._require_whole(implied, body)
        big = ex.Big(operator, body, binders)
        match body:
            case ex.Binary(sign, left, ex.Big() as right) if (
                operator != "sum"
                and right in self.loose[start:]
                and ex.free_names(right).isdisjoint(each.name for each in binders)
            ):
                raise two_meanings(ex.Binary(sign, replace(big, body=left), right), big)
        if only:
            neutral = ex.Number(Fraction(operator == "prod"))
            big = ex.Big(operator, ex.Conditional(body, only, neutral), binders, filtered=True)
        self.loose.append(big)
        return big

    def _require_whole(self, spans: list[ex.Binder], body: ex.Expr) -> None:
        """A sum is over integers, but a maximum may be over reals."""
        for span in spans:
            usage = usage_of(span.name, [body])
            if usage.is_index and span in self.vocabulary.ranges.get(span.name, ()):
                continue
            extent = Extent(span.low, span.high)
            if not is_evidently_whole(span.name, extent, usage, self.vocabulary):
                raise over_reals(span.name)

    def _function(self, name: str) -> ex.Expr:
        power, base = self._script("^"), self._script("_") if name == "log" else []
        power = power or self._script("^")
        name = "log2" if base == ["2"] else name
        if self._peek() in _BRACKETS:
            argument = self.scope.term(self._enclosed())
            if self._take("^"):
                exponent = self.scope.term(self._enclosed())
                likely = _raised(ex.Call(name, (argument,)), exponent)
                raise two_meanings(likely, ex.Call(name, (_raised(argument, exponent),)))
        else:
            argument = self._signed()
            if self._peek() == "/" or (self._starts_factor() and self._peek() not in _OPERATORS):
                sign, rest = self._take("/") or "*", self._factor()
                apart = ex.Binary(sign, ex.Call(name, (argument,)), rest)
                whole = ex.Call(name, (ex.Binary(sign, argument, rest),))
                is_whole = isinstance(argument, ex.Number) and argument.value != 2
                raise two_meanings(*(whole, apart) if is_whole or sign == "*" else (apart, whole))
        value: ex.Expr = ex.Call(name, (argument,))
        if base not in ([], ["2"], ["e"]):
            value = ex.Binary("/", value, ex.Call("log", (self.scope.term(base),)))
        if power[:1] in (["-"], ["("], ["*"]):
            raise InputError(f"an inverse or an iterate of `{name}` cannot be read.")
        return _raised(value, self.scope.term(power)) if power else value

    def _named(self, name: str) -> ex.Expr:
        vocabulary = self.vocabulary
        is_known = name in vocabulary.declared or name in self.scope.bound or name == "e"
        indices, powers = list[ex.Expr](), list[Tokens]()
        while sign := self._take("_", "^"):
            script = self._enclosed()
            if sign == "_":
                indices += self._subscripts(name, script)
            elif not is_known and script[:1] == ["("] and _is_round(script[1:-1]):
                indices.insert(0, self.scope.term(script))
            else:
                powers.append(script)
        if name in ("O", "Ocal", "Otilde", "o", "Theta", "Omega") and self._peek() == "(":
            raise InputError("an order of growth cannot be read. Write the bound with a constant.")
        is_applied = self._peek() == "(" and self._is_applied(name, indices, is_known)
        if is_applied:
            indices += map(self.scope.statement, split(self._enclosed(), ","))
        value: ex.Expr = ex.Index(name, tuple(indices)) if indices else ex.Name(name)
        match indices:
            case _ if is_applied and name not in vocabulary.applied - vocabulary.functions:
                value = ex.Call(name, tuple(indices))
            case [ex.Number(number)] if not is_applied and name not in vocabulary.families:
                value = ex.Name(f"{name}_{number}") if number.denominator == 1 else value
            case [] if not is_known and (name == "pi" or name.endswith("cal")):
                raise InputError(rf"`{vocabulary.looks.get(name, name)}` is not read as a number.")
        is_number = is_known or (not indices and (name in vocabulary.alone or len(name) > 3))
        for power in powers:
            exponent = self.scope.term(power)
            if is_applied and power[0] == "-":
                raise InputError(f"an inverse of `{name}` cannot be read.")
            if power == ["T"] and is_name(self._peek()) and len(name) == 1 and not is_known:
                raise InputError(f"is `{name}^T` a transpose? For a power, write `({name})^T`.")
            if not is_number and _counter(power) in _ROUNDS and name != "eta":
                entry, raised = ex.Index(name, (exponent, *indices)), _raised(value, exponent)
                advice = " An index is `x^{(t)}`, and a power is `(x)^t`."
                raise InputError(two_meanings(entry, raised).message + advice)
            value = _raised(value, exponent)
        return value

    def _subscripts(self, name: str, script: Tokens) -> list[ex.Expr]:
        """In `x_{ti}` they are two, if the first is known as an index."""
        indices = [self.scope.term(each) for each in split(script, ",")]
        match indices:
            case [ex.Binary("*", ex.Name(first) as left, right) as product] if (
                "*" not in script and name not in self.vocabulary.declared
            ):
                if first in self.scope.bound or first in (*self.vocabulary.ranges, *"ijt"):
                    return [left, right]
                raise two_meanings(ex.Index(name, (left, right)), ex.Index(name, (product,)))
            case [ex.Binary("*", ex.Binary("*", ex.Name()))] if "*" not in script:
                raise InputError(f"put commas between the subscripts of `{name}`.")
        return indices

    def _is_applied(self, name: str, indices: list[ex.Expr], is_known: bool) -> bool:
        """Whether the bracket after it holds arguments, and not a factor."""
        vocabulary, inside = self.vocabulary, self._ahead()
        is_applied = name in vocabulary.functions or name in vocabulary.applied
        if is_known:
            return name in vocabulary.functions
        if are_plain_arguments(inside) or (is_applied and _counter(inside)):
            if is_applied or name not in _FUNCTION_LETTERS:
                return is_applied
        elif (
            name in vocabulary.applied - vocabulary.functions
            and name not in _FUNCTION_LETTERS
            and not all(is_index_letter(each) for each in inside if is_name(each))
        ):
            # What it takes in brackets is an index, and this is none.
            return False
        elif is_applied and not indices and name not in vocabulary.alone:
            return True
        if is_applied or name in _FUNCTION_LETTERS or (indices and _counter(inside)):
            argument = self.scope.term(inside)
            head = ex.Index(name, tuple(indices)) if indices else ex.Name(name)
            error = two_meanings(
                ex.Call(name, (*indices, argument)), ex.Binary("*", head, argument)
            )
            raise InputError(error.message + r" A product takes `\cdot`.")
        return False


def are_plain_arguments(inside: Tokens) -> bool:
    """Whether they are several, or one symbol: nobody puts such a factor in brackets."""
    top = [token for _, token in outside(inside) if token not in ("_", "^", "{", "}")]
    return "," in top or len(top) == 1


def _refuse_split_numerals(values: list[ex.Expr]) -> None:
    """Nobody lists two numerals and more under one `max`, unless the two are one, as 1,500 is."""
    for first, second in itertools.pairwise(values):
        if len(values) > 2 and isinstance(first, ex.Number) and isinstance(second, ex.Number):
            raise one_numeral(show(first), show(second))


def _refuse_own_round(given: ex.Name, body: ex.Expr) -> None:
    """Books differ on whether the t under an expectation is the last round given, or the next."""
    entries = (part for part in ex.walk(body) if isinstance(part, ex.Index))
    rounds = {index for entry in entries for index in entry.arguments}
    is_ahead = any(isinstance(index, ex.Binary) and index.operator == "+" for index in rounds)
    if not is_ahead:
        name = given.name
        choices = rf"`\mid \mathcal{{F}}_{{{name}}}` or `\mid \mathcal{{F}}_{{{name}-1}}`"
        raise InputError(f"is round {name} itself given in this expectation? Write {choices}.")


def _is_round(tokens: Tokens) -> bool:
    return bool(_counter(tokens)) or tokens in (["0"], ["1"])


def _number(token: str) -> ex.Number:
    if len(token) > limits.NUMERAL_DIGITS or not token.replace(".", "").isdecimal():
        raise InputError(f"`{token[:20]}` cannot be read as a numeral.")
    return ex.Number(Fraction(token))
