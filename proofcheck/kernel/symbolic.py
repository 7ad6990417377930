"""The two rules that trust SymPy.

Both use only its polynomials over the rationals, with every other subterm as an indeterminate.
SymPy's general expressions cancel x/x and exp(log x) as they are built, so none is ever made.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache, reduce
from math import comb, prod
from typing import Any

from proofcheck.kernel.arithmetic import RING_OPERATIONS, constant, literal_power
from proofcheck.kernel.rules import parts
from proofcheck.kernel.terms import (
    INT,
    REAL,
    App,
    Declined,
    Term,
    Var,
    forall,
    num,
    op,
    operator_of,
    require,
    substitute,
)
from proofcheck.kernel.theorem import Evidence, Theorem, derive

# SymPy cannot be interrupted, so it is not given more than it can expand in a few seconds.
MOST_TERMS, MOST_PRODUCTS = 10_000, 1_000_000
_TOO_LARGE = "a polynomial is too large to expand"


def polynomial(goal: Term, combination: Sequence[tuple[Term, Theorem]] = ()) -> Theorem:
    """From equations aᵢ = bᵢ, infer l = r, if l − r = Σ mᵢ·(aᵢ − bᵢ) as polynomials."""
    left, right = parts(goal, "=")
    for multiplier, equation in combination:
        right = op("+", right, op("*", multiplier, op("-", *parts(equation.statement, "="))))
    difference, _ = _expand(op("-", left, right))
    require(not difference, "not a polynomial identity")
    evidence = Evidence("SymPy", "identity", (), op("=", left, right))
    premises = [equation for _, equation in combination]
    return derive("polynomial", goal, premises, trusting=["SymPy"], evidence=evidence)


def mean_value(x: Var, term: Term, low: Term, high: Term, strict: bool = False) -> Theorem:
    """⊢ (∀x. a ≤ x → x ≤ b → f is smooth at x ∧ f′(x) ≥ 0) → a ≤ b → f(a) ≤ f(b)

    The strict form asks for f′(x) > 0 wherever a < x < b, and has < in its last two places.
    """
    require(x.type is REAL and term.type is REAL, "only a real function has a derivative")
    require(x not in low.free | high.free, "the interval's ends mention the variable")
    smooth = _smoothness(x, term)
    slope = _derivative(x, term)
    inside = op("and", op("<", low, x), op("<", x, high))
    rising = op("->", inside, op(">", slope, num(0))) if strict else op(">=", slope, num(0))
    needed = reduce(lambda rest, condition: op("and", condition, rest), reversed(smooth), rising)
    premise = forall(x, op("->", op("<=", low, x), op("->", op("<=", x, high), needed)))
    less = "<" if strict else "<="
    ends = op(less, substitute(term, {x: low}), substitute(term, {x: high}))
    statement = op("->", premise, op("->", op(less, low, high), ends))
    evidence = Evidence("SymPy", "derivative", (x, term), slope)
    rule, values = "strict_mean_value" if strict else "mean_value", (x, term, low, high)
    return derive(rule, statement, (), values, trusting=["SymPy", "mean_value"], evidence=evidence)


def _smoothness(x: Var, term: Term) -> list[Term]:
    """Conditions under which the term is differentiable in x, read off the term itself."""
    if term is x or x not in term.free:
        return []
    name = operator_of(term)
    allowed = name in ("+", "-", "*", "neg", "inv", "exp", "log", "sqrt") or literal_power(term)
    if not isinstance(term, App) or not allowed:
        raise Declined("the variable stands under something that may have no derivative")
    conditions = [condition for arg in term.args for condition in _smoothness(x, arg)]
    if name in ("inv", "log", "sqrt"):
        conditions.append(op("!=" if name == "inv" else ">", term.args[0], num(0)))
    return conditions


def _derivative(x: Var, term: Term) -> Term:
    """SymPy differentiates the polynomial in each indeterminate, and the chain rule joins them."""
    expanded, atoms = _expand(term)
    total: Term = num(0)
    for atom, generator in zip(atoms, expanded.ring.gens, strict=False):
        if x not in atom.free:
            continue
        partial = _to_term(expanded.diff(generator), atoms)
        if isinstance(atom, App):
            inner = atom.args[0]
            outer = {
                "exp": atom,
                "log": op("inv", inner),
                "inv": op("neg", op("*", atom, atom)),
                "sqrt": op("*", num(Fraction(1, 2)), op("inv", atom)),
            }[operator_of(atom)]
            partial = op("*", partial, op("*", outer, _derivative(x, inner)))
        total = op("+", total, partial)
    return total


@cache
def _ring(size: int) -> Any:
    # Imported here, since SymPy is slow to load, and reading or running a file does not need it.
    from sympy.polys.domains import QQ
    from sympy.polys.rings import PolyRing

    return PolyRing([f"a{index}" for index in range(size)], QQ)


def _ring_parts(term: Term) -> Sequence[Term]:
    if power := literal_power(term):
        return power[:1]
    return term.args if isinstance(term, App) and operator_of(term) in RING_OPERATIONS else ()


def _expand(term: Term) -> tuple[Any, list[Term]]:
    """The term as a polynomial, and the subterms that its indeterminates stand for."""
    order: dict[Term, Sequence[Term]] = {}

    def visit(part: Term) -> None:
        if part not in order:
            inner = _ring_parts(part) if constant(part) is None else ()
            for each in inner:
                visit(each)
            order[part] = inner

    visit(term)
    atoms = [part for part, inner in order.items() if not inner and constant(part) is None]
    # Rings are slow to make, so sizes are rounded up and shared.
    ring = _ring(max(4, 1 << len(atoms).bit_length()))
    values = dict(zip(atoms, ring.gens, strict=False))
    for part, inner in order.items():
        if (value := constant(part)) is not None:
            values[part] = ring.ground_new(ring.domain(value.numerator, value.denominator))
        elif power := literal_power(part):
            base, exponent = values[power[0]], power[1]
            require(
                comb(max(len(base) - 1, 0) + exponent, exponent) <= MOST_TERMS, _TOO_LARGE, Declined
            )
            values[part] = base**exponent if exponent else ring.one
        elif inner:
            name, known = operator_of(part), [values[each] for each in inner]
            require(name != "*" or prod(map(len, known)) <= MOST_PRODUCTS, _TOO_LARGE, Declined)
            values[part] = RING_OPERATIONS[name](*known)
    return values[term], atoms


def _to_term(expanded: Any, atoms: list[Term]) -> Term:
    total: Term = num(0)
    for exponents, coefficient in expanded.terms():
        product: Term = num(Fraction(int(coefficient.numerator), int(coefficient.denominator)))
        for atom, exponent in zip(atoms, exponents, strict=False):
            if exponent:
                base = op("real", atom) if atom.type is INT else atom
                product = op("*", product, op("^", base, num(exponent, INT)))
        total = op("+", total, product)
    return total
