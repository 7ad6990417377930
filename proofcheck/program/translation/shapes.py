"""The shapes that the prover's terms have, and how to recognise them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from proofcheck.certify import foundation
from proofcheck.certify.shapes import OUTCOME
from proofcheck.kernel.terms import (
    BOOL,
    INT,
    REAL,
    App,
    Const,
    Lam,
    Term,
    Type,
    Var,
    app,
    arrow,
    op,
    operands,
    operator_of,
    var,
)
from proofcheck.program.forms import Quantity, Symbol, Variable
from proofcheck.syntax import expressions as ex

TYPES = {"integer": INT, "real": REAL, "truth": BOOL}
_FLIPPED = {">": "<", ">=": "<="}


class _Signature(NamedTuple):
    """How an operator that binds a variable is applied. Its lemmas' names start with `kind`."""

    kind: str
    arity: int
    function_at: int


_BINDERS = {
    foundation.SUM: _Signature("sum", arity=3, function_at=2),
    foundation.PRODUCT: _Signature("product", arity=3, function_at=2),
    foundation.MAX: _Signature("max", arity=3, function_at=2),
    foundation.MIN: _Signature("min", arity=3, function_at=2),
    foundation.EXPECT: _Signature("expect", arity=6, function_at=3),
}


@dataclass(frozen=True)
class Relation:
    """A comparison of numbers, turned so that `kind` is one of = != <= <."""

    kind: str
    left: Term
    right: Term

    @property
    def gap(self) -> Term:
        """What the relation says is zero, nonzero, nonnegative or positive."""
        return op("-", self.right, self.left)


@lru_cache(maxsize=1 << 16)
def relation(term: Term) -> Relation | None:
    name = operator_of(term)
    if name not in ("=", "!=", "<=", "<", ">", ">="):
        return None
    left, right = operands(term, name)
    if not is_number(left):
        return None
    if name in _FLIPPED:
        return Relation(_FLIPPED[name], right, left)
    return Relation(name, left, right)


@dataclass(frozen=True)
class Binding:
    """A sum, product, maximum, minimum or expectation of `function`.

    `frame` is the other arguments: low and high, or for an expectation n, k, p, s and w.
    """

    kind: str
    head: Const
    frame: tuple[Term, ...]
    function: Term

    @property
    def low(self) -> Term:
        return self.frame[0]

    @property
    def high(self) -> Term:
        return self.frame[1]

    @property
    def horizon(self) -> Term:
        """An expectation's number of rounds, n."""
        return self.frame[0]

    @property
    def chances(self) -> Term:
        """An expectation's chance of each action, p."""
        return self.frame[2]

    @property
    def process(self) -> tuple[Term, ...]:
        """An expectation's n, k and p."""
        return self.frame[:3]

    @property
    def past(self) -> Term:
        """The last round that an expectation is conditioned on, s."""
        return self.frame[3]

    @property
    def outcome(self) -> Term:
        """The outcome whose first rounds an expectation is conditioned on, w."""
        return self.frame[4]

    def of(self, function: Term) -> Term:
        place = _BINDERS[self.head].function_at
        return app(self.head, *self.frame[:place], function, *self.frame[place:])


@lru_cache(maxsize=1 << 16)
def binding(term: Term) -> Binding | None:
    if isinstance(term, App) and isinstance(term.head, Const) and term.head in _BINDERS:
        kind, count, place = _BINDERS[term.head]
        if len(term.args) == count:
            frame = term.args[:place] + term.args[place + 1 :]
            return Binding(kind, term.head, frame, term.args[place])
    return None


def is_number(term: Term) -> bool:
    return term.type is REAL or term.type is INT


@lru_cache(maxsize=1 << 16)
def constants(term: Term) -> frozenset[Const]:
    """The defined constants that the term mentions."""
    if isinstance(term, App):
        return constants(term.head).union(*map(constants, term.args))
    if isinstance(term, Lam):
        return constants(term.body)
    return frozenset([term] if isinstance(term, Const) else [])


def type_of(sort: ex.Sort) -> Type:
    if isinstance(sort, str):
        return TYPES[sort]
    return arrow(type_of(sort.argument), type_of(sort.result))


def sort_of(type: Type) -> ex.Sort:
    if type.argument is None or type.result is None:
        return type.name
    return ex.Arrow(sort_of(type.argument), sort_of(type.result))


def variable_of(symbol: Variable | Quantity) -> Var:
    """A random given is a function of the outcome, and an adversary is one of the past."""
    type = type_of(symbol.full_sort)
    if isinstance(symbol, Quantity):
        return var(f"{symbol.name} strategy", arrow(OUTCOME, type))
    return var(symbol.name, arrow(OUTCOME, type) if symbol.random else type)


def parameters_of(symbol: Symbol) -> tuple[Var, ...]:
    return tuple(map(variable_of, symbol.variables))


def ambient_of(givens: Iterable[Variable | Quantity], *terms: Term) -> tuple[Var, ...]:
    """The givens that the terms mention. A constant takes them as its first arguments."""
    used = frozenset[Var]().union(*(term.free for term in terms))
    return tuple(variable for variable in map(variable_of, givens) if variable in used)
