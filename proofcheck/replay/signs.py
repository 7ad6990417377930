"""Comparisons with zero, and what follows from multiplying them."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from proofcheck.kernel.terms import INT, Term
from proofcheck.program.translation.shapes import relation
from proofcheck.prover.algebra.polynomials import Monomial, Polynomial, expand, monomial, quotient
from proofcheck.prover.subterms import order

MOST_EQUATIONS = 24
_ONE = Polynomial.single()
_OPPOSITES = {"<": "<=", "<=": "<", "=": "!=", "!=": "="}


class Sign(NamedTuple):
    """0 `kind` `gap`. It is the comparison `atom`, or a product, or a sum of those in `uses`.

    A product has a `proof`, with a `{}` for each of `uses`, and then one for each of `factors`.
    """

    kind: str
    gap: Polynomial
    atom: Term | None = None
    proof: str | None = None
    uses: tuple["Sign", ...] = ()
    factors: tuple[Polynomial, ...] = ()

    @property
    def is_whole(self) -> bool:
        compared = relation(self.atom) if self.atom else None
        return compared is not None and compared.left.type is INT


def sign_of(atom: Term, truth: bool) -> Sign | None:
    """Between integers, a < b is a + 1 ≤ b."""
    if (compared := relation(atom)) is None:
        return None
    kind, gap = compared.kind, expand(compared.gap)
    kind, gap = (kind, gap) if truth else (_OPPOSITES[kind], -gap)
    if kind == "<" and compared.left.type is INT:
        return Sign("<=", gap - _ONE, atom)
    return Sign(kind, gap, atom)


def variables_in(signs: Sequence[Sign]) -> list[Term]:
    return sorted({atom for e in signs for powers in e.gap.terms for atom, _ in powers}, key=order)


def products(signs: Sequence[Sign], degree: int) -> Iterator[Sign]:
    """Squares, and the products of up to that many of the inequalities."""
    variables = [expand(each) for each in variables_in(signs)]
    bases = [*variables, *(e.gap for e in signs if len(e.gap.terms) > 1)]
    bases += (c for a, b in combinations([_ONE, *variables], 2) for c in (a - b, a + b))
    squares = [square(each) for each in bases]
    yield from squares
    ordered = [each for each in signs if each.kind in ("<", "<=")]
    # Each with the place of its last factor, so that a product is made once.
    level = list(enumerate(ordered))
    for count in range(2, degree + 1):
        earlier, level = level, []
        for last, sign in earlier:
            for place in range(last, len(ordered)):
                level.append((place, times(sign, ordered[place])))
                yield level[-1][1]
        if count == 2 and degree > 2:
            yield from (times(a, b) for b in squares for a in ordered)


def square(base: Polynomial) -> Sign:
    return Sign("<=", base * base, None, "(square_sign {0})", (), (base,))


def times(first: Sign, second: Sign) -> Sign:
    gap, uses = first.gap * second.gap, (first, second)
    if first.kind == second.kind == "<":
        return Sign("<", gap, None, "(Rmult_lt_0_compat _ _ {0} {1})", uses)
    weak = (f"{{{n}}}" if e.kind == "<=" else f"(Rlt_le _ _ {{{n}}})" for n, e in enumerate(uses))
    return Sign("<=", gap, None, f"(Rmult_le_pos _ _ {' '.join(weak)})", uses)


def multiple(equation: Sign, factor: Polynomial) -> Sign:
    return Sign("=", factor * equation.gap, None, "(times_zero {1} {0})", (equation,), (factor,))


def cancelled(sign: Sign, factor: Sign) -> Sign:
    """The comparison, divided by a positive factor of its gap."""
    rest = sign.gap.divided(factor.gap)
    lemma = {"<": "cancel_lt", "<=": "cancel_le", "=": "cancel_eq"}[sign.kind]
    proof = f"({lemma} {{2}} {{0}} {{1}} ltac:(lra))"
    return Sign(sign.kind, rest, None, proof, (factor, sign), (rest,))


class Equations:
    """Rewrites by the equations among some signs, completed as in Buchberger's algorithm."""

    def __init__(self, signs: Sequence[Sign]) -> None:
        self._rules: list[tuple[Monomial, Sign]] = []
        pending = [each for each in signs if each.kind == "="]
        for equation in islice(pending, MOST_EQUATIONS**2):
            equation = self.reduced(equation)
            if equation.gap.terms and len(self._rules) < MOST_EQUATIONS:
                rule = (max(equation.gap.terms, key=_rank), equation)
                pending += (e for other in self._rules if (e := _overlap(rule, other)))
                self._rules.append(rule)

    def reduced(self, sign: Sign) -> Sign:
        gap, multiples = sign.gap, []
        while step := next(self._steps(gap), None):
            gap += step.gap
            multiples.append(step)
        return Sign(sign.kind, gap, uses=(sign, *multiples)) if multiples else sign

    def _steps(self, gap: Polynomial) -> Iterator[Sign]:
        for powers in sorted(gap.terms, key=_rank, reverse=True) if self._rules else ():
            for lead, equation in self._rules:
                rest = quotient(powers, lead)
                if all(power > 0 for _, power in rest):
                    scale = -gap.terms[powers] / equation.gap.terms[lead]
                    yield multiple(equation, Polynomial.single(rest, scale))


def _rank(powers: Monomial) -> tuple[object, ...]:
    factors = [order(atom) for atom, power in reversed(powers) for _ in range(power)]
    return (len(factors), *factors)


def _overlap(first: tuple[Monomial, Sign], second: tuple[Monomial, Sign]) -> Sign | None:
    """The sum of multiples of two equations in which their leading terms cancel."""
    ours, theirs = dict(first[0]), dict(second[0])
    if ours.keys().isdisjoint(theirs):
        return None
    common = monomial((e, max(ours.get(e, 0), theirs.get(e, 0))) for e in ours | theirs)
    a, b = (
        multiple(
            equation, Polynomial.single(quotient(common, lead), side / equation.gap.terms[lead])
        )
        for side, (lead, equation) in ((1, first), (-1, second))
    )
    return Sign("=", a.gap + b.gap, uses=(a, b))
