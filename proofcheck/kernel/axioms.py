"""The eight axioms. Six are true of the real functions, however they are extended to all of ℝ.

The other two say that ℝ is complete, and that `choice` picks a member of a set that has one.
"""

from types import MappingProxyType

from proofcheck.kernel.terms import BOOL, INT, REAL, Term, app, arrow, exists, forall, num, op, var
from proofcheck.kernel.theorem import Theorem, derive

_x, _y = var("x", REAL), var("y", REAL)
_zero, _one, _root = num(0), num(1), op("sqrt", _x)


def _when(relation: str, conclusion: Term) -> Term:
    return forall(_x, op("->", op(relation, _x, _zero), conclusion))


def _completeness() -> Term:
    numbers = var("S", arrow(REAL, BOOL))
    bound, least = var("b", REAL), var("r", REAL)

    def is_bound(number: Term) -> Term:
        return forall(_y, op("->", app(numbers, _y), op("<=", _y, number)))

    is_least = forall(bound, op("->", is_bound(bound), op("<=", least, bound)))
    has_supremum = exists(least, op("and", is_bound(least), is_least))
    statement = op("->", app(numbers, _x), op("->", is_bound(bound), has_supremum))
    return forall(numbers, forall(_x, forall(bound, statement)))


def _choice() -> Term:
    member = var("v", arrow(INT, REAL))
    vectors = var("S", arrow(member.type, BOOL))
    statement = op("->", app(vectors, member), app(vectors, op("choice", vectors)))
    return forall(vectors, forall(member, statement))


_below = op("real", op("floor", _x))
_product = op("*", op("exp", _x), op("exp", _y))

AXIOMS = MappingProxyType(
    {
        "exp_add": forall(_x, forall(_y, op("=", op("exp", op("+", _x, _y)), _product))),
        "exp_tangent": forall(_x, op("<=", op("+", _one, _x), op("exp", _x))),
        "exp_log": _when(">", op("=", op("exp", op("log", _x)), _x)),
        "sqrt_square": _when(
            ">=", op("and", op(">=", _root, _zero), op("=", op("^", _root, num(2, INT)), _x))
        ),
        "inverse": _when("!=", op("=", op("*", _x, op("inv", _x)), _one)),
        "floor": forall(_x, op("and", op("<=", _below, _x), op("<", _x, op("+", _below, _one)))),
        "completeness": _completeness(),
        "choice": _choice(),
    }
)


def axiom(name: str) -> Theorem:
    return derive("axiom", AXIOMS[name], trusting=[name])
