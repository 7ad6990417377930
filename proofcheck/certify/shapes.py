"""The shapes that the terms of a statement have, and how to recognise them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce

from proofcheck.kernel.terms import (
    BOOL,
    INT,
    REAL,
    App,
    Const,
    Lam,
    Num,
    Term,
    Type,
    Var,
    app,
    arrow,
    forall,
    lam,
    num,
    op,
    operands,
    operator_of,
    var,
)
from proofcheck.program.symbols import OUTCOME_VARIABLE, Quantity, Variable
from proofcheck.syntax import expressions as ex

OUTCOME = arrow(INT, INT)
ZERO, ONE = num(0), num(1)
# The outcome that an author never writes.
W = var(OUTCOME_VARIABLE.name, OUTCOME)
TYPES = {"integer": INT, "real": REAL, "truth": BOOL}
# The outcome at which a plain expectation is taken, before any action is drawn.
START = lam(var("s", INT), num(0, INT))
# Ends the name of a constant that a file declares under a name that the library has too.
OWN = " own"
_FLIPPED = {">": "<", ">=": "<="}
# The library's operators that bind a variable: the prefix of their lemmas' names, how many
# arguments they take, and which of them is the function.
_BINDERS = {
    "sum_of": ("sum", 3, 2),
    "prod_of": ("product", 3, 2),
    "max_of": ("max", 3, 2),
    "min_of": ("min", 3, 2),
    "expect": ("expect", 6, 3),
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
    return (
        Relation(_FLIPPED[name], right, left) if name in _FLIPPED else Relation(name, left, right)
    )


@dataclass(frozen=True)
class Binding:
    """A sum, product, maximum, minimum or expectation of `function`.

    `frame` is the other arguments: low and high, or for an expectation n, k, p, s and w.
    """

    kind: str
    head: Const
    frame: tuple[Term, ...]
    function: Term

    def of(self, function: Term) -> Term:
        place = _BINDERS[self.head.name][2]
        return app(self.head, *self.frame[:place], function, *self.frame[place:])


@lru_cache(maxsize=1 << 16)
def binding(term: Term) -> Binding | None:
    if isinstance(term, App) and isinstance(term.head, Const) and term.head.name in _BINDERS:
        kind, count, place = _BINDERS[term.head.name]
        if len(term.args) == count:
            frame = term.args[:place] + term.args[place + 1 :]
            return Binding(kind, term.head, frame, term.args[place])
    return None


def is_number(term: Term) -> bool:
    return term.type is REAL or term.type is INT


def head_of(term: Term) -> Term:
    return term.head if isinstance(term, App) else term


def arguments(term: Term) -> tuple[Term, ...]:
    return term.args if isinstance(term, App) else ()


def constant_name(term: Term) -> str:
    head = head_of(term)
    return head.name if isinstance(head, Const) else ""


def offset(term: Term, amount: int) -> Term:
    return op("+" if amount > 0 else "-", term, num(abs(amount), term.type))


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


def declared_name(constant: Const) -> str:
    return constant.name.removesuffix(OWN)


def function_of(parameters: Sequence[Var], body: Term) -> Term:
    return reduce(lambda inner, parameter: lam(parameter, inner), reversed(parameters), body)


def closed(term: Term, introduced: Sequence[Term]) -> Term:
    """The statement for all the variables, under the hypotheses among them."""
    for each in reversed(introduced):
        term = forall(each, term) if isinstance(each, Var) else op("->", each, term)
    return term


def to_real(term: Term) -> Term:
    """Integers become reals at the leaves, so that n*k is one term wherever it stands."""
    if term.type is not INT:
        return term
    if isinstance(term, Num):
        return num(term.value)
    name, args = operator_of(term), arguments(term)
    if name in ("+", "-", "*", "neg"):
        return op(name, *map(to_real, args))
    if name == "^":
        return op(name, to_real(args[0]), args[1])
    if name == "if":
        return op(name, args[0], to_real(args[1]), to_real(args[2]))
    return op("real", term)
