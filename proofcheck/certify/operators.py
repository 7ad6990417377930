"""The operators of the proof language, each a constant that is defined here.

A *core term* has them where the author wrote them, and so can be printed with no guessing.
`unfolded` writes them out, which gives the term that the prover works on.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal
from weakref import WeakKeyDictionary

from proofcheck.certify import foundation
from proofcheck.certify.shapes import (
    START,
    ZERO,
    alike,
    arguments,
    closed,
    function_of,
    head_of,
    in_range,
    integer,
    local_variable,
    to_real,
)
from proofcheck.kernel.terms import (
    INT,
    Const,
    Lam,
    Term,
    Type,
    Var,
    app,
    define,
    lam,
    num,
    op,
    operator_of,
    var,
)

Kind = Literal[
    "abs", "larger", "smaller", "ceil", "mod", "log2",
    "inverse power", "integer power", "whole power", "real power", "power of any base",
    "for", "sum", "prod", "max", "min", "argmax", "argmin",
    "max where", "min where", "argmax where", "argmin where",
    "max over", "min over", "argmax over", "argmin over",
    "always", "surely", "expect", "expect given", "known", "fixed",
    "named", "needing", "at index", "with",
]  # fmt: skip


@dataclass(frozen=True)
class Operator:
    """A "named" function has the `name` of its variable, and a "with" its `givens`."""

    kind: Kind
    arity: int
    name: str = ""
    givens: tuple[Var, ...] = ()


# Only `_constant` adds to it, so nothing else can pass for an operator.
_OPERATORS: WeakKeyDictionary[Term, Operator] = WeakKeyDictionary()


def operator_in(term: Term) -> Operator | None:
    """The operator at the head of the term."""
    return _OPERATORS.get(head_of(term))


def apply(kind: Kind, *args: Term) -> Term:
    return _applied(Operator(kind, len(args)), args)


def named(name: str, function: Term) -> Term:
    """The function, with a name to print for its variable."""
    return _applied(Operator("named", 1, name), [function])


def changed(body: Term, givens: Sequence[Var], values: Sequence[Term]) -> Term:
    """`body with given = value, ...`"""
    operator = Operator("with", 1 + len(givens), givens=tuple(givens))
    return _applied(operator, [function_of(givens, body), *values])


def opened(function: Term, *beside: Term) -> tuple[Var, Term]:
    """A local variable that is free in none of these terms, and the function's value there."""
    operator, name = operator_in(function), "j" if function.type.argument is INT else "z"
    if operator and operator.kind == "named" and len(arguments(function)) == 1:
        name, (function,) = operator.name, arguments(function)
    assert function.type.argument is not None
    variable = local_variable(name, function.type.argument, function, *beside)
    return variable, app(function, variable)


def one_step(term: Term) -> Term:
    """The term with the operator at its head replaced by its definition."""
    head = head_of(term)
    assert isinstance(head, Const)
    return app(head.body, *arguments(term))


@lru_cache(maxsize=1 << 15)
def unfolded(term: Term) -> Term:
    """The equal term that has no operator left in it."""
    if isinstance(term, Lam):
        variable, body = opened(term)
        return lam(variable, unfolded(body))
    if operator_in(term):
        return unfolded(one_step(term))
    args = [unfolded(each) for each in arguments(term)]
    return to_real(args[0]) if operator_of(term) == "real" else app(head_of(term), *args)


def _applied(operator: Operator, args: Sequence[Term]) -> Term:
    return app(_constant(operator, *(each.type for each in args)), *args)


@lru_cache(maxsize=1 << 10)
def _constant(operator: Operator, *types: Type) -> Const:
    parameters = [var(f"operand {place}", type) for place, type in enumerate(types)]
    body = function_of(parameters, _MEANINGS[operator.kind](*parameters))
    details = (operator.kind, operator.arity, operator.name, [e.name for e in operator.givens])
    constant = define(repr(details), body)
    _OPERATORS[constant] = operator
    return constant


def _absolute(x: Term) -> Term:
    return op("if", op(">=", x, num(0, x.type)), x, op("neg", x))


def _quotient(a: Term, b: Term) -> Term:
    return op("*", to_real(a), op("inv", to_real(b)))


def _remainder(a: Term, b: Term) -> Term:
    multiple = op("*", *alike(b, op("floor", _quotient(a, b))))
    return op("-", *alike(a, multiple))


def _real_power(x: Term, y: Term) -> Term:
    """exp(y log x), and 0^y = 0 for y > 0."""
    vanishes = op("and", op("=", x, num(0, x.type)), op(">", y, ZERO))
    return op("if", vanishes, ZERO, op("exp", op("*", y, op("log", to_real(x)))))


def _power_of_any_base(x: Term, y: Term) -> Term:
    """As a real power; but where y is whole, x need not be positive."""
    whole = op("floor", y)
    is_product = op("and", op("<=", x, num(0, x.type)), op("=", to_real(whole), y))
    return op("if", is_product, apply("integer power", x, whole), _real_power(x, y))


def _for(low: Term, high: Term, holds: Term) -> Term:
    index = var("index", INT)
    return closed(app(holds, index), in_range(index, low, high))


def _surely(n: Term, k: Term, p: Term, holds: Term) -> Term:
    """On every outcome that has positive probability."""
    w = foundation.w
    return closed(app(holds, w), [w, app(foundation.IS_POSSIBLE, k, p, n, w)])


def _call(constant: Const) -> Callable[..., Term]:
    return lambda *args: app(constant, *args)


def _value_at(best: Const) -> Callable[..., Term]:
    return lambda low, high, passes, f: app(f, app(best, low, high, passes, f))


def negated(function: Term) -> Term:
    variable, value = opened(function)
    return lam(variable, op("neg", value))


def _argmin(inside: Term, f: Term, *index: Term) -> Term:
    """A vector is always taken at an index."""
    assert inside.type.argument is not None
    return app(foundation.MINIMISERS[inside.type.argument], inside, f, *index)


_MEANINGS: dict[Kind, Callable[..., Term]] = {
    "abs": _absolute,
    "larger": lambda a, b: op("if", op(">=", a, b), a, b),
    "smaller": lambda a, b: op("if", op("<=", a, b), a, b),
    "ceil": lambda x: op("neg", op("floor", to_real(op("neg", x)))),
    "mod": _remainder,
    "log2": lambda x: _quotient(op("log", to_real(x)), op("log", num(2))),
    "inverse power": lambda x, m: op("inv", to_real(op("^", x, m))),
    "integer power": lambda x, m: app(foundation.INTEGER_POWER, to_real(x), m),
    "whole power": lambda x, m: op("floor", app(foundation.INTEGER_POWER, to_real(x), m)),
    "real power": _real_power,
    "power of any base": _power_of_any_base,
    "for": _for,
    "sum": _call(foundation.SUM),
    "prod": _call(foundation.PRODUCT),
    "max": _call(foundation.MAX),
    "min": _call(foundation.MIN),
    "argmax": _call(foundation.ARG_MAX),
    "argmin": _call(foundation.ARG_MIN),
    "max where": _value_at(foundation.ARG_MAX_WHERE),
    "min where": _value_at(foundation.ARG_MIN_WHERE),
    "argmax where": _call(foundation.ARG_MAX_WHERE),
    "argmin where": _call(foundation.ARG_MIN_WHERE),
    "max over": lambda inside, f: app(f, _argmin(inside, negated(f))),
    "min over": lambda inside, f: app(f, _argmin(inside, f)),
    "argmax over": lambda inside, f, *index: _argmin(inside, negated(f), *index),
    "argmin over": _argmin,
    "always": lambda holds: op("forall", holds),
    "surely": _surely,
    "expect": lambda n, k, p, f: app(foundation.EXPECT, n, k, p, f, integer(0), START),
    "expect given": _call(foundation.EXPECT),
    "known": lambda n, k, p, f, s: app(foundation.IS_KNOWN, n, f, s),
    "fixed": lambda statement: statement,
    "named": lambda function: function,
    # Just the value. The second operand, which is never printed, must have one as well.
    "needing": lambda value, also: value,
    # Just the entry. Its index must lie between the ends, which are never printed.
    "at index": lambda entry, low, index, high: entry,
    "with": app,
}
