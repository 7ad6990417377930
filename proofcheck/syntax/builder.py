"""Builds expression trees from the grammar's rules, and refuses those past a limit."""

import unicodedata
from fractions import Fraction
from typing import Any

from lark import Token, Transformer, v_args

from proofcheck.syntax import expressions as ex
from proofcheck.syntax import limits
from proofcheck.syntax.errors import InputError, Position, did_you_mean
from proofcheck.syntax.operators import BIG_OPERATORS, REDUCTIONS

RESERVED = frozenset({"and", "by", "else", "for", "from", "fun", "if", "in", "is", "not", "or"})
SORTS = ("integer", "real", "truth", "outcome")
SPELLINGS = {
    **{"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!=", "==": "="},
    **{"−": "-", "–": "-", "·": "*", "×": "*", "⋅": "*", "∗": "*", "ln": "log"},
}


def plain_name(text: str) -> str:
    """The name with Greek letters spelled out, so that η and eta are one name."""
    if text.isascii():
        return SPELLINGS.get(text, text)
    return "".join(map(_spell, unicodedata.normalize("NFKC", text)))


def _spell(character: str) -> str:
    match unicodedata.name(character, "").replace("LAMDA", "LAMBDA").split():
        case ["GREEK", "SMALL", "LETTER", letter]:
            return letter.lower()
        case ["GREEK", "CAPITAL", "LETTER", letter]:
            return letter.capitalize()
    return character


def operator(token: Token) -> str:
    return SPELLINGS.get(token, str(token))


def check_size(expr: ex.Expr) -> None:
    """Refuse an expression that is nested too deeply, is too large, or has too high a power."""
    pending = [(expr, 1, 1)]
    nodes = 0
    while pending:
        part, depth, degree = pending.pop()
        nodes += 1
        if isinstance(part, ex.Power):
            degree *= max(abs(part.exponent), 1)
        if isinstance(part, ex.Big | ex.ForAll | ex.Lambda):
            depth += len(part.binders) - 1
        if isinstance(part, ex.Compare):
            depth += len(part.operators) - 1
        if depth > limits.NESTING:
            message = f"this expression is nested more than {limits.NESTING} deep."
            raise InputError(message, expr.position)
        if degree > limits.EXPONENT:
            message = f"exponents may be at most {limits.EXPONENT:,}, and nested ones multiply."
            raise InputError(message, part.position)
        if nodes > limits.EXPRESSION_NODES:
            message = f"written out, this has more than {limits.EXPRESSION_NODES:,} parts."
            raise InputError(message, expr.position)
        pending.extend((child, depth + 1, degree) for child in ex.children(part))


@v_args(inline=True)
class ExpressionBuilder(Transformer[Token, Any]):
    """`origin` is where the text starts. Its later lines keep their indentation."""

    def __init__(self, origin: Position) -> None:
        super().__init__(visit_tokens=False)
        self.origin = origin

    def at(self, line: int | None, column: int | None) -> Position:
        line, column = line or 1, column or 1
        if line == 1:
            column += self.origin.column - 1
        return Position(self.origin.file, self.origin.line + line - 1, column)

    def place(self, token: Token) -> Position:
        return self.at(token.line, token.column)

    def name(self, token: Token) -> ex.Name:
        if token in RESERVED:
            raise InputError(f"something is missing before `{token}`.", self.place(token))
        return ex.Name(plain_name(str(token)), position=self.place(token))

    def number(self, token: Token) -> ex.Number:
        digits, _, scale = token.lower().partition("e")
        if len(scale) > 4 or len(digits) + abs(int(scale or 0)) > limits.NUMERAL_DIGITS:
            message = f"a numeral may have at most {limits.NUMERAL_DIGITS} digits."
            raise InputError(message, self.place(token))
        return ex.Number(Fraction(str(token)), position=self.place(token))

    def hole(self, token: Token) -> ex.Hole:
        return ex.Hole(position=self.place(token))

    def expressions(self, *parts: ex.Expr) -> tuple[ex.Expr, ...]:
        return parts

    def index(
        self, name: ex.Name, arguments: tuple[ex.Expr, ...], given: ex.Expr | None
    ) -> ex.Expr:
        if name.name == "E" and len(arguments) == 1:
            return ex.Expectation(arguments[0], given, position=name.position)
        if given is not None:
            raise InputError("`|` belongs in an expectation, as in `E[f | t-1]`.", given.position)
        return ex.Index(name.name, arguments, position=name.position)

    def call(self, name: ex.Name, arguments: tuple[ex.Expr, ...]) -> ex.Expr:
        if name.name == "Pr" and len(arguments) == 1:
            return ex.Probability(arguments[0], position=name.position)
        return ex.Call(name.name, arguments, position=name.position)

    def conditioned(self, name: ex.Name, events: tuple[ex.Expr, ...], given: ex.Expr) -> ex.Expr:
        if name.name != "Pr" or len(events) > 1:
            raise InputError("`|` belongs in `E[f | t-1]` or `Pr(event | t-1)`.", given.position)
        indicator = ex.Indicator(events[0], position=events[0].position)
        return ex.Expectation(indicator, given, position=name.position)

    def root(self, token: Token, argument: ex.Expr) -> ex.Call:
        return ex.Call("sqrt", (argument,), position=self.place(token))

    def big(
        self, name: ex.Name, body: ex.Expr, binders: tuple[ex.Binder, ...], only: ex.Expr | None
    ) -> ex.Big:
        if name.name not in REDUCTIONS:
            hint = did_you_mean(name.name, REDUCTIONS)
            raise InputError(f"only sum, prod, max and min run over a range.{hint}", name.position)
        for binder in binders:
            if binder.low is None:
                raise InputError(f"`{binder.name}` needs a range, such as 1..k.", binder.position)
        if only is not None:
            if (empty := BIG_OPERATORS[REDUCTIONS[name.name]].empty) is None:
                raise InputError("only sum and prod can leave terms out.", only.position)
            neutral = ex.Number(Fraction(empty), position=only.position)
            body = ex.Conditional(body, only, neutral, position=body.position)
        return ex.Big(name.name, body, binders, position=name.position)

    def indicator(self, bracket: Token, condition: ex.Expr) -> ex.Indicator:
        return ex.Indicator(condition, position=self.place(bracket))

    def raised(self, base: ex.Expr, exponent: ex.Expr) -> ex.Power:
        match exponent:
            case ex.Number(value) if value.denominator == 1:
                return ex.Power(base, int(value), position=base.position)
            case ex.Negate(ex.Number(value)) if value.denominator == 1:
                return ex.Power(base, -int(value), position=base.position)
        if base == ex.Name("e"):
            raise InputError("write a power of e as `exp(x)`.", base.position)
        raise InputError(
            "an exponent must be a whole number written out. "
            "For other powers use `exp(y*log(x))` or `sqrt(x)`.",
            exponent.position,
        )

    def superscript(self, base: ex.Expr, digits: Token) -> ex.Power:
        exponent = int(unicodedata.normalize("NFKC", digits).replace("−", "-"))
        return ex.Power(base, exponent, position=base.position)

    def negate(self, sign: Token, operand: ex.Expr) -> ex.Negate:
        return ex.Negate(operand, position=self.place(sign))

    def binary(self, left: ex.Expr, sign: Token, right: ex.Expr) -> ex.Binary:
        return ex.Binary(operator(sign), left, right, position=left.position)

    def compare(self, *parts: Any) -> ex.Compare:
        operators = tuple(map(operator, parts[1::2]))
        return ex.Compare(parts[::2], operators, position=parts[0].position)

    def fixed(self, subject: ex.Expr) -> ex.Fixed:
        if not isinstance(subject, ex.Name):
            raise InputError("write the name alone, as in `x is fixed`.", subject.position)
        return ex.Fixed(subject.name, position=subject.position)

    def known(self, body: ex.Expr, after: ex.Expr) -> ex.Known:
        return ex.Known(body, after, position=body.position)

    def not_(self, word: Token, operand: ex.Expr) -> ex.Not:
        return ex.Not(operand, position=self.place(word))

    def and_(self, left: ex.Expr, right: ex.Expr) -> ex.Logic:
        return ex.Logic("and", left, right, position=left.position)

    def or_(self, left: ex.Expr, right: ex.Expr) -> ex.Logic:
        return ex.Logic("or", left, right, position=left.position)

    def implies(self, left: ex.Expr, right: ex.Expr) -> ex.Logic:
        return ex.Logic("->", left, right, position=left.position)

    def conditional(self, then: ex.Expr, condition: ex.Expr, otherwise: ex.Expr) -> ex.Conditional:
        return ex.Conditional(then, condition, otherwise, position=then.position)

    def for_all(self, body: ex.Expr, binders: tuple[ex.Binder, ...]) -> ex.ForAll:
        return ex.ForAll(body, binders, position=body.position)

    def lambda_(self, binders: tuple[ex.Binder, ...], body: ex.Expr) -> ex.Lambda:
        return ex.Lambda(body, binders, position=binders[0].position)

    def binders(self, *binders: ex.Binder) -> tuple[ex.Binder, ...]:
        return distinct(binders)

    def range(self, name: ex.Name, low: ex.Expr, high: ex.Expr) -> ex.Binder:
        return ex.Binder(name.name, low, high, position=name.position)

    def sorted(self, word: Token, name: ex.Name) -> ex.Binder:
        if word == "random":
            raise InputError("only a `given` can be random.", self.place(word))
        return ex.Binder(name.name, sort=word.removesuffix("s"), position=name.position)

    def typed(self, name: ex.Name, sort: ex.Sort) -> ex.Binder:
        return ex.Binder(name.name, sort=sort, position=name.position)

    def named_sort(self, name: ex.Name) -> ex.Sort:
        if name.name not in SORTS:
            hint = did_you_mean(name.name, SORTS)
            raise InputError(f"there is no type `{name.name}`.{hint}", name.position)
        return ex.OUTCOME if name.name == "outcome" else name.name

    def arrow(self, argument: ex.Sort, result: ex.Sort) -> ex.Arrow:
        return ex.Arrow(argument, result)


def distinct(binders: tuple[ex.Binder, ...]) -> tuple[ex.Binder, ...]:
    seen = set()
    for binder in binders:
        if binder.name in seen:
            raise InputError(f"`{binder.name}` is listed twice.", binder.position)
        seen.add(binder.name)
    return binders
