"""Taking terms apart, for the automation."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, reduce
from typing import Any

from proofcheck.certify.shapes import ZERO, arguments, head_of, to_real
from proofcheck.kernel import Theorem
from proofcheck.kernel.arithmetic import RING_OPERATIONS, constant, literal_power
from proofcheck.kernel.terms import (
    INT,
    App,
    Bound,
    Const,
    Lam,
    Num,
    Op,
    Term,
    Var,
    app,
    lam,
    op,
    operands,
    operator_of,
    var,
)
from proofcheck.program.translation.shapes import Relation, is_number, relation

FALSE = op("!=", ZERO, ZERO)
CONNECTIVES = ("and", "or", "not", "->")


@lru_cache(maxsize=1 << 16)
def is_arithmetic(term: Term) -> bool:
    """Whether the term's outermost form is one that polynomials understand."""
    if operator_of(term) in RING_OPERATIONS or literal_power(term):
        return True
    return constant(term) is not None


def left_of(equation: Theorem) -> Term:
    return arguments(equation.statement)[0]


def right_of(equation: Theorem) -> Term:
    return arguments(equation.statement)[1]


def as_real(term: Term) -> Term:
    return op("real", term) if term.type is INT else term


def summands(term: Term) -> list[Term]:
    parts = operands(term, "+")
    return [*summands(parts[0]), parts[1]] if parts else [term]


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
    parts = (term.body,) if isinstance(term, Lam) else arguments(term)
    for part in parts:
        found.update(dict.fromkeys(subterms(part)))
    return (*found, term) if not term.loose else tuple(found)


def all_subterms(terms: Iterable[Term]) -> list[Term]:
    return list(dict.fromkeys(part for term in terms for part in subterms(term)))


@lru_cache(maxsize=1 << 16)
def atoms(term: Term) -> tuple[Term, ...]:
    """The maximal subterms of a number or a formula that are neither arithmetic nor logic."""
    if constant(term) is not None:
        return ()
    if is_arithmetic(term) or operator_of(term) in CONNECTIVES or relation(term):
        return tuple(dict.fromkeys(atom for part in arguments(term) for atom in atoms(part)))
    return (term,)


def is_extreme(term: Term) -> bool:
    """Whether it is a conditional of the shape that max(a, b), min(a, b) and abs(a) have."""
    parts = operands(term, "if")
    compared = relation(parts[0]) if parts else None
    if compared is None or compared.kind not in ("<", "<="):
        return False
    sides, (_, then, otherwise) = {to_real(compared.left), to_real(compared.right)}, parts
    values = {to_real(then), to_real(otherwise)} if is_number(then) else set()
    is_absolute = ZERO in sides and ZERO not in values and sides - {ZERO} < values
    return bool(values) and (sides == values or is_absolute)


@lru_cache(maxsize=1 << 14)
def has_conditional(term: Term) -> bool:
    """Whether one stands anywhere in it, even under a binder."""
    parts = (term.body,) if isinstance(term, Lam) else arguments(term)
    return operator_of(term) == "if" or any(map(has_conditional, parts))


def index_terms(terms: Iterable[Term]) -> list[Term]:
    return [term for term in terms if term.type is INT and not is_arithmetic(term)]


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


def is_existential(statement: Term) -> bool:
    """`exists x: p` is the term `not (for all x: not p)`. Any other negated `for` counts too."""
    return any(operands(denied, "forall") for denied in operands(statement, "not"))


@lru_cache(maxsize=1 << 16)
def has_existential(formula: Term) -> bool:
    if isinstance(formula, Lam):
        return has_existential(formula.body)
    is_logical = operator_of(formula) in (*CONNECTIVES, "forall")
    return is_existential(formula) or (is_logical and any(map(has_existential, arguments(formula))))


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
                done[part] = app(new, *(visit(part, depth) for part in args[count:]))
            elif args:
                done[part] = app(head, *(visit(part, depth) for part in args))
            elif isinstance(part, Lam) and part.type.argument:
                variable = var(f"~bound{depth}", part.type.argument)
                done[part] = lam(variable, visit(app(part, variable), depth + 1))
            else:
                done[part] = part
        return done[part]

    return visit(term, 0)
