"""Finds out why some comparisons cannot all hold, in steps that `lra` or `lia` can take.

Z3 only advises here: it picks the comparisons and the products that matter.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from itertools import chain, combinations, islice, product
from typing import NamedTuple

from proofcheck import kernel
from proofcheck.certify.shapes import ZERO
from proofcheck.kernel.solver import Solver
from proofcheck.kernel.terms import INT, REAL, Term, Var, num, op, var
from proofcheck.program.translation.shapes import relation
from proofcheck.prover.algebra.polynomials import Monomial, Polynomial, expand
from proofcheck.prover.budget import LINEAR_RLIMIT, NONLINEAR_RLIMIT, GaveUp
from proofcheck.prover.subterms import FALSE
from proofcheck.replay.cases import Case
from proofcheck.replay.elimination import Elimination
from proofcheck.replay.signs import Equations, Sign, products, sign_of, variables_in

MOST_PRODUCTS = 2_500
WORK_AT_ONCE = 80_000
MOST_WORK = 1_000_000
MOST_STEPS = 300
MOST_COMPARISONS = 60
MOST_INTEGERS = 8
HIGHEST_DEGREE = 10


def needed(
    solver: Solver, premises: Sequence[Term], goal: Term, mode: str, work: int = 20 * LINEAR_RLIMIT
) -> list[Term] | None:
    """The premises from which the goal follows, if it does."""
    assumed = [kernel.assume(each) for each in premises]
    theorem = kernel.smt(solver, assumed, goal, mode, work)
    return theorem and [each for each in premises if each in theorem.hypotheses]


class Reason(NamedTuple):
    """The part of the case that is impossible, and the products that show it."""

    case: Case
    products: tuple[Sign, ...] = ()


class UnknownSign(Exception):
    """An elimination can go on only in cases, one for each sign of the polynomial."""

    def __init__(self, polynomial: Polynomial) -> None:
        self.polynomial = polynomial


class Adviser:
    """It serves one obligation, and gives up after a counted amount of work."""

    def __init__(self, solver: Solver) -> None:
        self._solver, self._work = solver, 0
        self._monomials: dict[Monomial, Var] = {}
        self._steps = 0

    def plain_reason(self, case: Case) -> Reason | None:
        """Why the case is impossible, if no product is needed to see it."""
        signs = _signs(case)
        core = self._core(signs) or self._whole(signs)
        return _reason(case, core) if core else None

    def reasons(self, case: Case) -> list[Reason] | list[Term]:
        """For a case with no plain reason: one for each of its parts, or what to split it on."""
        signs = _signs(case)
        if gaps := self._gaps(signs):
            return gaps
        if all(sum(power for _, power in each) <= 1 for sign in signs for each in sign.gap.terms):
            return []
        if new := [each for each in _orders(signs) if each not in case]:
            return new[:1]
        if core := self._by_products(signs, 2):
            return [_reason(case, core)]
        essential = self._essential(signs)
        with suppress(GaveUp):
            return self._by_elimination(case, essential, signs)
        attempts = ((essential, 3), (essential, 4), (essential, HIGHEST_DEGREE), (signs, 4))
        for some, degree in attempts:
            if core := self._by_products(some, degree):
                return [_reason(case, core)]
        unsigned = (op("<", num(0, each.type), each) for each in variables_in(essential))
        return [each for each in unsigned if each not in case and self._is_open(signs, each)][:1]

    def _by_elimination(self, case: Case, signs: list[Sign], known: list[Sign]) -> list[Reason]:
        """`signs` are what is left to refute. They are among the `known`, which only grow."""
        if core := self._core(known):
            return [_reason(case, core)]
        self._steps += 1
        if self._steps > MOST_STEPS or len(signs) > MOST_COMPARISONS:
            raise GaveUp("the elimination has grown too large")
        signs = self._essential(signs)
        elimination = Elimination(signs, partial(self._decided, known))
        try:
            guesses = filter(self._is_impossible, elimination.guesses())
            simpler = elimination.exact() or next(guesses, None)
            hints = [] if simpler else elimination.hints()
        except UnknownSign as unknown:
            return self._by_each_sign(case, signs, known, unknown.polynomial.term())
        if simpler:
            return self._by_elimination(case, simpler, [*known, *simpler])
        for degree in (2, 4, HIGHEST_DEGREE):
            if core := self._by_products([*signs, *hints], degree):
                return [_reason(case, core)]
        raise GaveUp("no variable can be eliminated")

    def _by_each_sign(
        self, case: Case, signs: list[Sign], known: list[Sign], term: Term
    ) -> list[Reason]:
        reasons = []
        for atom in (op("<", ZERO, term), op("<", term, ZERO), op("=", ZERO, term)):
            if atom not in case:
                new = _signs({atom: True})
                found = self._by_elimination({**case, atom: True}, signs + new, known + new)
                if not any(atom in reason.case for reason in found):
                    return found
                reasons += found
        return reasons

    def _decided(self, known: list[Sign], polynomial: Polynomial) -> Sign:
        """Its sign, if that follows linearly."""
        for claim, denial in (
            (Sign("<", polynomial), Sign("<=", -polynomial)),
            (Sign("<", -polynomial), Sign("<=", polynomial)),
            (Sign("=", polynomial), Sign("!=", polynomial)),
        ):
            if core := self._core([*known, denial]):
                return claim._replace(uses=tuple(sign for sign in core if sign is not denial))
        raise UnknownSign(polynomial)

    def _by_products(self, signs: list[Sign], degree: int) -> list[Sign] | None:
        found, limit = list(signs), self._work + WORK_AT_ONCE
        # A product that grows too large ends the search for more.
        with suppress(GaveUp):
            equations = Equations(signs)
            telling = [e for e in signs if e.kind == "=" or equations.reduced(e).gap.terms]
            for each in chain(signs, islice(products(telling, degree), MOST_PRODUCTS)):
                found.append(reduced := equations.reduced(each))
                self._work += len(each.gap.terms) * (1 + len(reduced.uses))
                if self._work > limit:
                    break
        if self._work > MOST_WORK:
            raise GaveUp("no products were found that settle it")
        return self._core(found)

    def _essential(self, signs: list[Sign]) -> list[Sign]:
        """As few as are still impossible over the reals; all, if Z3 does not see that they are."""
        distinct = {_comparison(sign): sign for sign in signs if sign.kind != "!="}
        # The largest are tried first, so that the simplest stay.
        kept = sorted(distinct.values(), key=_size, reverse=True)
        if self._is_impossible(kept):
            for sign in list(kept):
                fewer = [other for other in kept if other is not sign]
                kept = fewer if self._is_impossible(fewer) else kept
        return kept

    def _is_impossible(self, signs: list[Sign]) -> bool:
        # As one formula, since with premises Z3 would be asked again about those that it needed.
        together = reduce(partial(op, "and"), map(_comparison, signs), op("not", FALSE))
        return needed(self._solver, [], op("not", together), "real", NONLINEAR_RLIMIT) is not None

    def _is_open(self, signs: list[Sign], atom: Term) -> bool:
        sides = (sign_of(atom, truth) for truth in (True, False))
        return not any(self._core([*signs, each]) for each in sides if each)

    def _linear(self, gap: Polynomial) -> Term:
        """With a real variable for each monomial."""
        names = self._monomials
        parts = (
            (names.setdefault(e, var(f"m{len(names)}", REAL)) if e else None, c)
            for e, c in gap.sorted()
        )
        return Polynomial({((name, 1),) if name else (): scale for name, scale in parts}).term()

    def _statement(self, sign: Sign) -> Term:
        if sign.kind == "!=" and sign.is_whole:
            return self._apart(sign.gap, -1, 1)
        return op(sign.kind, ZERO, self._linear(sign.gap))

    def _apart(self, gap: Polynomial, low: int, high: int) -> Term:
        value = self._linear(gap)
        return op("or", op("<=", value, num(low)), op("<=", num(high), value))

    def _core(self, signs: list[Sign]) -> list[Sign] | None:
        stated = {self._statement(each): each for each in reversed(signs)}
        core = needed(self._solver, list(stated)[::-1], FALSE, "linear")
        return (core and [stated[each] for each in core]) or None

    def _whole(self, signs: list[Sign]) -> list[Sign] | None:
        whole = {op(e.kind, num(0, INT), e.gap.term(INT)): e for e in signs if e.is_whole}
        core = needed(self._solver, list(whole), FALSE, "linear") if whole else None
        return [whole[each] for each in core] if core else None

    def _gaps(self, signs: list[Sign]) -> list[Term]:
        """Where reals and integers meet, it can matter that nothing is between two integers."""
        gaps = {self._apart(form, at, at + 1): (form, at) for form, at in _thresholds(signs)}
        stated = [self._statement(each) for each in signs]
        core = needed(self._solver, [*stated, *gaps], FALSE, "linear") if gaps else None
        picked = (gaps[each] for each in core or () if each in gaps)
        return [op("<=", form.term(INT), num(at, INT)) for form, at in picked]


def _signs(case: Case) -> list[Sign]:
    return [sign for atom, truth in case.items() if (sign := sign_of(atom, truth))]


def _orders(signs: Sequence[Sign]) -> Iterator[Term]:
    """For each `a != b`, the comparisons a < b and b < a."""
    for sign in signs:
        if sign.kind == "!=" and sign.atom and (sides := relation(sign.atom)):
            yield from (op("<", sides.left, sides.right), op("<", sides.right, sides.left))


def _comparison(sign: Sign) -> Term:
    return op(sign.kind, ZERO, sign.gap.term())


def _size(sign: Sign) -> int:
    return sum(power for powers in sign.gap.terms for _, power in powers)


def _reason(case: Case, core: list[Sign]) -> Reason:
    beneath: dict[int, Sign] = {}

    def add(sign: Sign) -> None:
        if id(sign) not in beneath:
            for used in sign.uses:
                add(used)
            beneath[id(sign)] = sign

    for sign in core:
        add(sign)
    atoms = {sign.atom for sign in beneath.values()}
    made = tuple(sign for sign in beneath.values() if sign.proof)
    return Reason({atom: truth for atom, truth in case.items() if atom in atoms}, made)


def _thresholds(signs: Sequence[Sign]) -> Iterator[tuple[Polynomial, int]]:
    mixed = [each for each in signs if not each.is_whole]
    integers = [expand(each) for each in variables_in(mixed) if each.type is INT][:MOST_INTEGERS]
    forms = [*integers, *(c for a, b in combinations(integers, 2) for c in (a - b, a + b))]
    yield from product(forms, range(-3, 3))
    for sign in mixed:
        terms = sign.gap.terms
        whole = {e: c for e, c in terms.items() if e and all(atom.type is INT for atom, _ in e)}
        if whole:
            scale = Fraction(math.lcm(*(each.denominator for each in whole.values())))
            scale /= math.gcd(*(int(each * scale) for each in whole.values()))
            level = math.floor(-terms.get((), 0) * scale)
            form = Polynomial(whole) * Polynomial.single((), scale)
            yield from ((form, level + step) for step in (-2, -1, 0, 1))
