"""Simplifies comparisons that cannot all hold, by cancelling factors and eliminating variables.

This is Fourier-Motzkin elimination with polynomials for coefficients, whose signs it asks for.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import reduce

import sympy

from proofcheck.kernel.terms import Term
from proofcheck.prover.algebra.polynomials import Polynomial, expand, monomial, without
from proofcheck.replay.signs import Sign, cancelled, multiple, square, times, variables_in

PRECISION = sympy.Rational(1, 10_000)


class Elimination:
    """One step. `decide` gives 0 < f, 0 < -f or 0 = f, for an f that has no factors."""

    def __init__(self, signs: Sequence[Sign], decide: Callable[[Polynomial], Sign]) -> None:
        self._signs, self._decide = signs, decide
        self._variables = sorted(variables_in(signs), key=self._difficulty)
        # A step is exact only together with the signs that it asked for.
        self._decided: list[Sign] = []

    def exact(self) -> list[Sign] | None:
        """Simpler comparisons that are as impossible, if a factor or a linear variable can go."""
        simpler = [self._without_factors(sign) for sign in self._signs]
        if any(new is not old for new, old in zip(simpler, self._signs, strict=True)):
            return [*self._decided, *simpler]
        for x in self._variables:
            if self._equations_for(x) or self._highest_degree(x) == 1:
                return self._lowered(x)
        return None

    def guesses(self) -> Iterator[list[Sign]]:
        """Comparisons of a lower degree in one variable. They follow, but may be possible."""
        return map(self._lowered, self._variables)

    def hints(self) -> list[Sign]:
        """What to multiply by if no variable can go: their signs, and squares at turning points."""
        found = [self._decide(expand(x)) for x in self._variables]
        for sign in self._signs:
            if len(variables := variables_in([sign])) == 1:
                x = variables[0]
                points = (Polynomial.single((), point) for point in _turning_points(sign.gap, x))
                found += (square(expand(x) - point) for point in points)
        return found

    def _highest_degree(self, x: Term) -> int:
        return max(_degree(sign.gap, x) for sign in self._signs)

    def _linear_in(self, x: Term) -> list[Sign]:
        return [sign for sign in self._signs if _degree(sign.gap, x) == 1]

    def _equations_for(self, x: Term) -> list[Sign]:
        return [sign for sign in self._linear_in(x) if sign.kind == "="]

    def _difficulty(self, x: Term) -> tuple[bool, int, int]:
        coefficients = (_leading(sign.gap, x) for sign in self._signs if _degree(sign.gap, x))
        size = sum(len(coefficient.terms) for coefficient in coefficients)
        return not self._equations_for(x), self._highest_degree(x), size

    def _sign(self, polynomial: Polynomial) -> Sign:
        """That it is positive, that its opposite is, or that it is 0."""
        parts = [self._decide(factor) for factor in _factors(polynomial)]
        self._decided += parts
        for part in parts:
            if part.kind == "=":
                return multiple(part, polynomial.divided(part.gap))
        product = reduce(times, parts) if parts else Sign("<", Polynomial.single())
        is_positive = product.gap.sorted()[-1][1] * polynomial.sorted()[-1][1] > 0
        return Sign("<", polynomial if is_positive else -polynomial, uses=(product,))

    def _without_factors(self, sign: Sign) -> Sign:
        """The comparison of its largest factor alone."""
        factors = _factors(sign.gap)
        if len(factors) < 2:
            return sign
        largest = max(factors, key=lambda factor: len(factor.terms))
        rest = self._sign(sign.gap.divided(largest))
        if rest.kind == "=":
            return _plus(sign, multiple(rest, -largest))
        return cancelled(sign, rest)

    def _lowered(self, x: Term) -> list[Sign]:
        """Solves an equation for x, or else puts its bounds into what has its highest power."""
        equations = sorted(self._equations_for(x), key=lambda sign: len(sign.gap.terms))
        bounds = equations[:1] or self._linear_in(x)
        for bound in bounds:
            slope = self._sign(_leading(bound.gap, x))
            if slope.kind == "=":
                others = (sign for sign in self._signs if sign is not bound)
                return [*self._decided, *others, _plus(bound, multiple(slope, -expand(x)))]
        degree = 1 if equations else self._highest_degree(x)
        kept = [sign for sign in self._signs if _degree(sign.gap, x) < degree]
        going = [sign for sign in self._signs if _degree(sign.gap, x) >= degree]
        if not equations:
            going = [half for sign in going for half in _inequalities(sign)]
        for sign in going:
            for bound in bounds:
                if bound is not sign:
                    kept += self._at_bound(sign, bound, x)
            if degree == 2:
                kept += self._at_peak(sign, x)
        return [*self._decided, *kept]

    def _at_bound(self, sign: Sign, bound: Sign, x: Term) -> Iterator[Sign]:
        """The comparison where x just meets the bound, unless going there could break it."""
        coefficient = _leading(bound.gap, x)
        slope, factor = self._sign(coefficient), Polynomial({})
        # Division without fractions: it ends when sign.gap + factor * bound.gap is free of x.
        while degree := _degree(rest := sign.gap + factor * bound.gap, x):
            step = _leading(rest, x) * expand(x) ** (degree - 1)
            factor = factor * slope.gap + (-step if slope.gap == coefficient else step)
            sign = multiple(sign, slope.gap) if sign.kind == "=" else times(slope, sign)
        if bound.kind == "=":
            yield _plus(sign, multiple(bound, factor))
        elif (direction := self._sign(factor)).kind == "=":
            yield _plus(sign, multiple(direction, bound.gap))
        elif direction.gap == factor:
            yield _plus(sign, times(direction, bound))

    def _at_peak(self, sign: Sign, x: Term) -> Iterator[Sign]:
        """If a*x^2 + b*x + c has a largest value, the same comparison of b^2 - 4*a*c."""
        a = _leading(sign.gap, x)
        bend = self._sign(a)
        if bend.kind == "=":
            yield _plus(sign, multiple(bend, -(expand(x) ** 2)))
        elif bend.gap != a:
            half_b = _coefficient(sign.gap, x, 1) * Polynomial.single((), Fraction(1, 2))
            yield _plus(times(bend, sign), square(a * expand(x) + half_b))


def _plus(first: Sign, second: Sign) -> Sign:
    kind = min(first.kind, second.kind, key=("<", "<=", "=").index)
    return Sign(kind, first.gap + second.gap, uses=(first, second))


def _inequalities(sign: Sign) -> list[Sign]:
    if sign.kind != "=":
        return [sign]
    return [Sign("<=", gap, uses=(sign,)) for gap in (sign.gap, -sign.gap)]


def _degree(polynomial: Polynomial, x: Term) -> int:
    return max((dict(powers).get(x, 0) for powers in polynomial.terms), default=0)


def _coefficient(polynomial: Polynomial, x: Term, degree: int) -> Polynomial:
    return Polynomial.sum(
        (without(powers, x), scale)
        for powers, scale in polynomial.terms.items()
        if dict(powers).get(x, 0) == degree
    )


def _leading(polynomial: Polynomial, x: Term) -> Polynomial:
    return _coefficient(polynomial, x, _degree(polynomial, x))


def _turning_points(polynomial: Polynomial, x: Term) -> list[Fraction]:
    """Roughly where the slope of a polynomial in x alone is 0."""
    terms = {(dict(powers).get(x, 0),): scale for powers, scale in polynomial.terms.items()}
    slope = sympy.Poly(terms, sympy.Symbol("x")).diff()
    return [Fraction(str(low)) for (low, _), _ in slope.intervals(eps=PRECISION)]


def _factors(polynomial: Polynomial) -> list[Polynomial]:
    """Each as often as it divides the polynomial, and none that is a number."""
    variables = variables_in([Sign("=", polynomial)])
    if not variables:
        return []
    ring, *_ = sympy.ring(f"x:{len(variables)}", sympy.QQ)
    terms = {
        tuple(dict(powers).get(x, 0) for x in variables): scale
        for powers, scale in polynomial.terms.items()
    }
    found = []
    for factor, count in ring(terms).factor_list()[1]:
        converted = Polynomial.sum(
            (monomial(zip(variables, powers, strict=True)), Fraction(str(scale)))
            for powers, scale in factor.terms()
        )
        found += [converted] * count
    return found
