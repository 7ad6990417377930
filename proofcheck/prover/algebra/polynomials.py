"""Polynomials whose indeterminates are terms. The kernel checks whatever is computed here."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce

from proofcheck.certify.shapes import arguments, to_real
from proofcheck.kernel.arithmetic import RING_OPERATIONS, constant, literal_power
from proofcheck.kernel.terms import INT, REAL, Term, Type, num, op, operator_of
from proofcheck.prover.budget import GaveUp
from proofcheck.prover.subterms import as_real, order

Monomial = tuple[tuple[Term, int], ...]
MOST_PRODUCTS = 20_000
MOST_TERMS = 400


def monomial(powers: Iterable[tuple[Term, int]]) -> Monomial:
    """The product of the powers. A negative exponent takes factors away."""
    merged: dict[Term, int] = {}
    for atom, exponent in powers:
        merged[atom] = merged.get(atom, 0) + exponent
    return tuple((atom, merged[atom]) for atom in sorted(merged, key=order) if merged[atom])


def quotient(product: Monomial, divisor: Monomial) -> Monomial:
    return monomial((*product, *((atom, -exponent) for atom, exponent in divisor)))


def without(powers: Monomial, atom: Term) -> Monomial:
    return tuple(factor for factor in powers if factor[0] is not atom)


def monomial_term(powers: Monomial, type: Type = REAL) -> Term:
    factors = []
    for atom, exponent in powers:
        base = as_real(atom) if type is REAL else atom
        factors.append(base if exponent == 1 else op("^", base, num(exponent, INT)))
    return reduce(lambda left, right: op("*", left, right), factors) if factors else num(1, type)


@dataclass(frozen=True)
class Polynomial:
    """A polynomial in atoms.

    No coefficient is zero. An integer atom stands for itself or for its real value.
    """

    terms: dict[Monomial, Fraction]

    @staticmethod
    def sum(terms: Iterable[tuple[Monomial, Fraction]]) -> Polynomial:
        merged: dict[Monomial, Fraction] = {}
        for powers, coefficient in terms:
            merged[powers] = merged[powers] + coefficient if powers in merged else coefficient
        if len(merged) > MOST_TERMS:
            raise GaveUp("multiplied out, it has too many terms")
        return Polynomial({powers: value for powers, value in merged.items() if value})

    @staticmethod
    def single(powers: Monomial = (), coefficient: Fraction | int = 1) -> Polynomial:
        return Polynomial({powers: Fraction(coefficient)} if coefficient else {})

    def __add__(self, other: Polynomial) -> Polynomial:
        return Polynomial.sum((*self.terms.items(), *other.terms.items()))

    def __pos__(self) -> Polynomial:
        return self

    def __neg__(self) -> Polynomial:
        return Polynomial({powers: -value for powers, value in self.terms.items()})

    def __sub__(self, other: Polynomial) -> Polynomial:
        return self + -other

    def __mul__(self, other: Polynomial) -> Polynomial:
        if len(self.terms) * len(other.terms) > MOST_PRODUCTS:
            raise GaveUp("multiplied out, it has too many terms")
        return Polynomial.sum(
            (monomial(first + second) if first and second else first or second, left * right)
            for first, left in self.terms.items()
            for second, right in other.terms.items()
        )

    def __pow__(self, exponent: int) -> Polynomial:
        if exponent <= 1:
            return self if exponent else Polynomial.single()
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    @property
    def value(self) -> Fraction | None:
        """The number that it is, if it is one."""
        return None if any(self.terms) else self.terms.get((), Fraction(0))

    def sorted(self) -> list[tuple[Monomial, Fraction]]:
        """Its terms, from the lowest degree up."""

        def key(entry: tuple[Monomial, Fraction]) -> tuple[object, ...]:
            degree = sum(exponent for _, exponent in entry[0])
            return (degree, *((order(atom), exponent) for atom, exponent in entry[0]))

        return sorted(self.terms.items(), key=key)

    def common_factor(self) -> Monomial:
        tables = [dict(powers) for powers in self.terms]
        first = tables[0] if tables else {}
        return monomial((atom, min(table.get(atom, 0) for table in tables)) for atom in first)

    def divided(self, divisor: Polynomial) -> Polynomial:
        """The quotient of a division with remainder."""
        lead, scale = divisor.sorted()[-1]
        result, rest = Polynomial({}), self
        for _ in range(MOST_TERMS):
            steps = ((quotient(powers, lead), value) for powers, value in rest.sorted()[::-1])
            step = next((step for step in steps if all(power > 0 for _, power in step[0])), None)
            if step is None:
                break
            part = Polynomial.single(step[0], step[1] / scale)
            result, rest = result + part, rest - part * divisor
        return result

    def term(self, type: Type = REAL) -> Term:
        summands = []
        for powers, coefficient in self.sorted():
            product = monomial_term(powers, type)
            if coefficient != 1:
                scale = num(coefficient, type)
                product = op("*", scale, product) if powers else scale
            summands.append(product)
        return reduce(lambda left, right: op("+", left, right), summands or [num(0, type)])


@lru_cache(maxsize=1 << 15)
def expand(term: Term) -> Polynomial:
    if (value := constant(term)) is not None:
        return Polynomial.single((), value)
    if power := literal_power(term):
        return expand(power[0]) ** power[1]
    if operation := RING_OPERATIONS.get(operator_of(term)):
        result: Polynomial = operation(*map(expand, arguments(term)))
        return result
    return Polynomial.single(((term, 1),))


def single_atom(term: Term) -> Term | None:
    """The atom that the term is a constant multiple of."""
    match list(expand(term).terms):
        case [((atom, 1),)]:
            return atom
    return None


def real_at_leaves(term: Term) -> Term | None:
    """The integer term as the same polynomial in reals. With an `if` in it, it would be another."""
    return to_real(term) if expand(op("real", term)) == expand(to_real(term)) else None


def as_integer(term: Term) -> Term | None:
    """The term as an integer, if it is made of integers."""
    polynomial = expand(term)
    is_whole = all(
        scale.denominator == 1 and all(atom.type is INT for atom, _ in powers)
        for powers, scale in polynomial.terms.items()
    )
    return polynomial.term(INT) if is_whole else None
