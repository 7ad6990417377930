"""Building terms and taking them apart."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Any

from proofcheck.kernel import Theorem
from proofcheck.kernel.arithmetic import RING_OPERATIONS, constant, literal_power
from proofcheck.kernel.terms import (
    INT,
    REAL,
    App,
    Bound,
    Const,
    Lam,
    Num,
    Op,
    Term,
    Var,
    app,
    arrow,
    lam,
    num,
    op,
    operands,
    operator_of,
    var,
)

OUTCOME = arrow(INT, INT)
ZERO, ONE = num(0), num(1)
FALSE = op("!=", ZERO, ZERO)
# The outcome at which a plain expectation is taken, before any action is drawn.
START = lam(var("s", INT), num(0, INT))
CONNECTIVES = ("and", "or", "not", "->")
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


@lru_cache(maxsize=1 << 16)
def is_arithmetic(term: Term) -> bool:
    """Whether the term's outermost form is one that polynomials understand."""
    if operator_of(term) in RING_OPERATIONS or literal_power(term):
        return True
    return constant(term) is not None


def head_of(term: Term) -> Term:
    return term.head if isinstance(term, App) else term


def arguments(term: Term) -> tuple[Term, ...]:
    return term.args if isinstance(term, App) else ()


def constant_name(term: Term) -> str:
    head = head_of(term)
    return head.name if isinstance(head, Const) else ""


def left_of(equation: Theorem) -> Term:
    return arguments(equation.statement)[0]


def right_of(equation: Theorem) -> Term:
    return arguments(equation.statement)[1]


def offset(term: Term, amount: int) -> Term:
    return op("+" if amount > 0 else "-", term, num(abs(amount), term.type))


def as_real(term: Term) -> Term:
    return op("real", term) if term.type is INT else term


def total(terms: Iterable[Term]) -> Term:
    listed = list(terms)
    return reduce(lambda left, right: op("+", left, right), listed) if listed else ZERO


@lru_cache(maxsize=1 << 16)
def order(term: Term) -> tuple[Any, ...]:
    """A key that sorts terms the same way in every run."""
    match term:
        case Num(value):
            return (0, value)
        case Var(name):
            return (1, name)
        case Bound(index):
            return (2, index)
        case Op(name) | Const(name):
            return (3, name)
        case App(head, args):
            return (4, order(head), *map(order, args))
    assert isinstance(term, Lam)
    return (5, order(term.body))


@lru_cache(maxsize=1 << 16)
def subterms(term: Term) -> tuple[Term, ...]:
    """The subterms that mention no bound variable, each once, innermost first."""
    found: dict[Term, None] = {}
    for part in (term.body,) if isinstance(term, Lam) else arguments(term):
        found.update(dict.fromkeys(subterms(part)))
    return (*found, term) if not term.loose else tuple(found)


def all_subterms(terms: Iterable[Term]) -> list[Term]:
    return list(dict.fromkeys(part for term in terms for part in subterms(term)))


@lru_cache(maxsize=1 << 16)
def constants(term: Term) -> frozenset[Const]:
    """The defined constants that the term mentions."""
    if isinstance(term, App):
        return constants(term.head).union(*map(constants, term.args))
    if isinstance(term, Lam):
        return constants(term.body)
    return frozenset([term] if isinstance(term, Const) else [])


@lru_cache(maxsize=1 << 16)
def atoms(term: Term) -> tuple[Term, ...]:
    """The maximal subterms of a number or a formula that are neither arithmetic nor logic."""
    if constant(term) is not None:
        return ()
    if is_arithmetic(term) or operator_of(term) in CONNECTIVES or relation(term):
        return tuple(dict.fromkeys(atom for part in arguments(term) for atom in atoms(part)))
    return (term,)


def comparisons(formula: Term) -> Iterator[Relation]:
    if found := relation(formula):
        yield found
    elif operator_of(formula) in CONNECTIVES:
        for part in arguments(formula):
            yield from comparisons(part)


@lru_cache(maxsize=1 << 16)
def is_quantified(formula: Term) -> bool:
    name = operator_of(formula)
    return name == "forall" or (name in CONNECTIVES and any(map(is_quantified, arguments(formula))))


@lru_cache(maxsize=1 << 16)
def about_integers(formula: Term) -> bool:
    """Whether the formula only compares integers."""
    if operator_of(formula) in CONNECTIVES:
        return all(map(about_integers, arguments(formula)))
    found = relation(formula)
    return found is not None and found.left.type is INT


def exchange(term: Term, old: Term, new: Term) -> Term:
    """The term with `new` wherever `old` stands, as a whole or as a function that is applied."""
    done: dict[Term, Term] = {old: new}

    def visit(part: Term, depth: int) -> Term:
        if part not in done:
            head, args = head_of(part), arguments(part)
            count = len(arguments(old))
            if args and head is head_of(old) and args[:count] == arguments(old):
                done[part] = app(new, *(visit(each, depth) for each in args[count:]))
            elif args:
                done[part] = app(head, *(visit(each, depth) for each in args))
            elif isinstance(part, Lam) and part.type.argument:
                variable = var(f"~bound{depth}", part.type.argument)
                done[part] = lam(variable, visit(app(part, variable), depth + 1))
            else:
                done[part] = part
        return done[part]

    return visit(term, 0)
