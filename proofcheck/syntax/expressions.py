"""Expression trees, as the author wrote them. Positions play no part in equality."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from proofcheck.syntax.errors import NOWHERE, Position

FUNCTIONS = ("exp", "log", "sqrt", "abs", "max", "min")
BIG_OPERATORS = ("sum", "prod", "max", "min")


@dataclass(frozen=True)
class Node:
    position: Position = field(default=NOWHERE, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True)
class Expr(Node):
    """Any expression, numeric or logical."""


@dataclass(frozen=True)
class Arrow:
    """A function type. The base types are "integer", "real", "truth" and "outcome"."""

    argument: Sort
    result: Sort


Sort = str | Arrow


@dataclass(frozen=True)
class Binder(Node):
    """`i in low..high`, or with no bounds `real u`, `integer m` and `w: outcome`."""

    name: str
    low: Expr | None = None
    high: Expr | None = None
    sort: Sort = "integer"


@dataclass(frozen=True)
class Number(Expr):
    """A numeral, never negative: a whole number or a finite decimal."""

    value: Fraction


@dataclass(frozen=True)
class Name(Expr):
    name: str


@dataclass(frozen=True)
class Index(Expr):
    """`x[t,i]`"""

    name: str
    arguments: tuple[Expr, ...]


@dataclass(frozen=True)
class Call(Expr):
    """`exp(x)`, `max(a, b)`, or a function that the file defines."""

    name: str
    arguments: tuple[Expr, ...]


@dataclass(frozen=True)
class Negate(Expr):
    operand: Expr


@dataclass(frozen=True)
class Binary(Expr):
    """The operator is one of + - * /."""

    operator: str
    left: Expr
    right: Expr


@dataclass(frozen=True)
class Power(Expr):
    """x^0 is 1 for every x. A negative exponent needs a nonzero base."""

    base: Expr
    exponent: int


@dataclass(frozen=True)
class Compare(Expr):
    """A chain such as `0 <= x < 1`. The operators are = != < <= > >=."""

    operands: tuple[Expr, ...]
    operators: tuple[str, ...]


@dataclass(frozen=True)
class Not(Expr):
    operand: Expr


@dataclass(frozen=True)
class Logic(Expr):
    """`and`, `or` or `->`. The left side guards the right side's definedness."""

    operator: str
    left: Expr
    right: Expr


@dataclass(frozen=True)
class Indicator(Expr):
    condition: Expr


@dataclass(frozen=True)
class Conditional(Expr):
    then: Expr
    condition: Expr
    otherwise: Expr


@dataclass(frozen=True)
class Big(Expr):
    """`sum`, `prod`, `max` or `min` over ranges; the first binder is the outermost."""

    operator: str
    body: Expr
    binders: tuple[Binder, ...]


@dataclass(frozen=True)
class ForAll(Expr):
    body: Expr
    binders: tuple[Binder, ...]


@dataclass(frozen=True)
class Lambda(Expr):
    """`(fun s: integer => body)`, of the foundation layer."""

    body: Expr
    binders: tuple[Binder, ...]


@dataclass(frozen=True)
class Expectation(Expr):
    """`E[body]`, or `E[body | given]`: given the actions of rounds 1 to `given`."""

    body: Expr
    given: Expr | None = None


@dataclass(frozen=True)
class Probability(Expr):
    event: Expr


@dataclass(frozen=True)
class Fixed(Expr):
    """`x is fixed`: the adversary's family has the same values on every outcome."""

    name: str


@dataclass(frozen=True)
class Known(Expr):
    """`body is known after s`: no action of a round after s changes its value."""

    body: Expr
    round: Expr


@dataclass(frozen=True)
class Hole(Expr):
    """`?`, for a student to fill in."""


def map_children(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """The expression with `change` applied to each direct part, bounds of ranges included."""
    match expr:
        case Index() | Call():
            return replace(expr, arguments=tuple(map(change, expr.arguments)))
        case Negate() | Not():
            return replace(expr, operand=change(expr.operand))
        case Binary() | Logic():
            return replace(expr, left=change(expr.left), right=change(expr.right))
        case Power():
            return replace(expr, base=change(expr.base))
        case Compare():
            return replace(expr, operands=tuple(map(change, expr.operands)))
        case Indicator():
            return replace(expr, condition=change(expr.condition))
        case Conditional(then, condition, otherwise):
            return replace(
                expr, then=change(then), condition=change(condition), otherwise=change(otherwise)
            )
        case Big() | ForAll() | Lambda():
            body = change(expr.body)
            binders = tuple(map_bounds(binder, change) for binder in expr.binders)
            return replace(expr, body=body, binders=binders)
        case Expectation(body, given):
            return replace(expr, body=change(body), given=given and change(given))
        case Probability():
            return replace(expr, event=change(expr.event))
        case Known():
            return replace(expr, body=change(expr.body), round=change(expr.round))
    return expr


def map_bounds(binder: Binder, change: Callable[[Expr], Expr]) -> Binder:
    if binder.low is None or binder.high is None:
        return binder
    return replace(binder, low=change(binder.low), high=change(binder.high))


def children(expr: Expr) -> tuple[Expr, ...]:
    match expr:
        case Index(_, parts) | Call(_, parts) | Compare(parts):
            return parts
        case Negate(part) | Not(part) | Power(part) | Indicator(part) | Probability(part):
            return (part,)
        case Binary(_, left, right) | Logic(_, left, right) | Known(left, right):
            return (left, right)
        case Conditional(then, condition, otherwise):
            return (then, condition, otherwise)
        case Big(_, body, binders) | ForAll(body, binders) | Lambda(body, binders):
            return (body, *(bound for binder in binders for bound in bounds(binder)))
        case Expectation(body, given):
            return (body,) if given is None else (body, given)
    return ()


def bounds(binder: Binder) -> tuple[Expr, ...]:
    return () if binder.low is None or binder.high is None else (binder.low, binder.high)


def walk(expr: Expr) -> Iterator[Expr]:
    """The expression and everything inside it, outermost first."""
    pending = [expr]
    while pending:
        current = pending.pop()
        yield current
        pending.extend(reversed(children(current)))


def has_hole(expr: Expr) -> bool:
    return any(isinstance(part, Hole) for part in walk(expr))


def free_names(expr: Expr) -> set[str]:
    """The variables, families and functions that the expression mentions and does not bind."""
    if isinstance(expr, Big | ForAll | Lambda):
        names = free_names(expr.body)
        for binder in reversed(expr.binders):
            names.discard(binder.name)
            names.update(*map(free_names, bounds(binder)))
        return names
    names = set[str]().union(*map(free_names, children(expr)))
    if isinstance(expr, Name | Index | Call | Fixed) and expr.name not in FUNCTIONS:
        names.add(expr.name)
    return names


def substitute(expr: Expr, values: Mapping[str, Expr]) -> Expr:
    """Put values for free names, renaming binders to avoid capture.

    A value that is a `Lambda` stands for a family or function, and is applied where it is used.
    """
    if not values:
        return expr
    match expr:
        case Name(name) if name in values:
            return values[name]
        case Fixed(name) if isinstance(renamed := values.get(name), Name):
            return replace(expr, name=renamed.name)
        case Index(name, arguments) | Call(name, arguments) if name in values:
            arguments = tuple(substitute(argument, values) for argument in arguments)
            match values[name]:
                case Name(other):
                    return replace(expr, name=other, arguments=arguments)
                case Lambda(body, binders) if len(binders) == len(arguments):
                    names = (binder.name for binder in binders)
                    return substitute(body, dict(zip(names, arguments, strict=True)))
            return replace(expr, arguments=arguments)
        case Big() | ForAll() | Lambda():
            return _substitute_under_binders(expr, values)
    return map_children(expr, lambda child: substitute(child, values))


def _substitute_under_binders(expr: Big | ForAll | Lambda, values: Mapping[str, Expr]) -> Expr:
    mentioned = free_names(expr)
    inner = {name: value for name, value in values.items() if name in mentioned}
    binders = []
    for original in expr.binders:
        binder = map_bounds(original, lambda bound: substitute(bound, inner))
        inner.pop(binder.name, None)
        incoming = set[str]().union(*map(free_names, inner.values()))
        if binder.name in incoming:
            taken = incoming | mentioned | {other.name for other in expr.binders}
            binder = replace(binder, name=fresh_name(binder.name, taken))
            inner[original.name] = Name(binder.name)
        binders.append(binder)
    return replace(expr, body=substitute(expr.body, inner), binders=tuple(binders))


def fresh_name(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "'"
    return name
