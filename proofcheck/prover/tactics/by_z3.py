"""Closes a normal goal from normal facts with Z3: linearly, with products, or nonlinearly."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, islice

from proofcheck import kernel
from proofcheck.certify.shapes import ZERO, arguments, offset
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import INT, REAL, Term, num, op, operands, operator_of
from proofcheck.program.translation.shapes import binding, relation
from proofcheck.prover.algebra.normal import normal
from proofcheck.prover.algebra.polynomials import (
    Monomial,
    Polynomial,
    expand,
    monomial_term,
    quotient,
)
from proofcheck.prover.algebra.side import connected, nearby, prove_side_condition
from proofcheck.prover.algebra.signs import order_facts, sign_facts
from proofcheck.prover.context import Context
from proofcheck.prover.logic import cut, ring
from proofcheck.prover.subterms import (
    about_integers,
    all_subterms,
    as_real,
    atoms,
    comparisons,
    left_of,
    right_of,
    subterms,
)
from proofcheck.prover.tactics.enclosures import enclosures

MOST_MULTIPLES = 12
MOST_EXPONENTIALS = 8
HIGHEST_ROOT, MOST_ROOTS = 12, 2


def linear(context: Context, goal: Term, facts: Sequence[Theorem]) -> Theorem | None:
    def ask() -> Theorem | None:
        terms = nearby(goal, facts)
        known = [*facts, *sign_facts(context, terms), *order_facts(context, terms)]
        return context.smt(known + enclosures(context, terms), goal)

    return context.memoized(("linear", goal, *(fact.statement for fact in facts)), ask)


def with_products(
    context: Context, goal: Term, facts: Sequence[Theorem], strays: int
) -> Theorem | None:
    """As `linear`, after multiplying facts by what makes their monomials meet the goal's.

    A product may have `strays` monomials that the goal has not. It may have one fewer if it needs
    the sign of a sum or of another binder, which is costly to find.
    """
    facts = list({fact.statement: fact for fact in facts}.values())
    wanted = dict.fromkeys(
        powers for compared in comparisons(goal) for powers in expand(compared.gap).terms
    )
    ranked = []
    for fact in facts:
        compared = relation(fact.statement)
        if compared is None or compared.kind == "!=":
            continue
        gap = expand(compared.gap)
        if len(gap.terms) < 2:
            continue
        multipliers = Counter(
            multiplier
            for target in wanted
            for powers in gap.terms
            if (multiplier := _multiplier(target, powers))
        )
        for multiplier, hits in multipliers.items():
            misses = len(gap.terms) - hits
            is_costly = compared.kind != "=" and any(binding(atom) for atom, _ in multiplier)
            if not misses or misses + is_costly <= strays:
                ranked.append((misses, -hits, multiplier, fact))
    ranked.sort(key=lambda candidate: candidate[:2])
    found = ((_product(context, *entry[2:]), entry[2:]) for entry in ranked[: 2 * MOST_MULTIPLES])
    products = dict(islice(((claim, how) for claim, how in found if claim), MOST_MULTIPLES))
    # Most of the products are of no use, so each is assumed, and proved only if Z3 needed it.
    theorem = linear(context, goal, [*facts, *map(kernel.assume, products)]) if products else None
    if theorem is None:
        return None
    needed = [claim for claim in products if claim in theorem.hypotheses]
    proofs = [_multiplied(context, claim, *products[claim]) for claim in needed]
    return None if None in proofs else cut(theorem, filter(None, proofs))


def _product(context: Context, multiplier: Monomial, fact: Theorem) -> Term | None:
    """What the fact says when it is multiplied, if the multiplier's sign is evident."""
    compared = relation(fact.statement)
    assert compared is not None
    kind = compared.kind
    if kind != "=":
        factors = ((monomial_term(((atom, 1),)), power) for atom, power in multiplier)
        signs = [(_sign(context, atom), power % 2) for atom, power in factors]
        if any(sign is None and odd for sign, odd in signs):
            return None
        if sum(sign == "<=" and odd for sign, odd in signs) % 2:
            kind = ">="
        elif any(sign != ">" for sign, _ in signs):
            kind = "<="
    product = op("*", monomial_term(multiplier), expand(compared.gap).term())
    return op(kind, ZERO, right_of(normal(context, product)))


def _sign(context: Context, atom: Term) -> str | None:
    if operator_of(atom) == "exp":
        return ">"
    for sign in (">", ">=", "<="):
        if prove_side_condition(context, op(sign, atom, ZERO)):
            return sign
    return None


def _multiplied(
    context: Context, claim: Term, multiplier: Monomial, fact: Theorem
) -> Theorem | None:
    compared, factor = relation(fact.statement), monomial_term(multiplier)
    assert compared is not None
    gap = expand(compared.gap).term()
    product = normal(context, op("*", factor, gap))
    premises = [fact, product, ring(as_real(compared.gap), gap)]
    premises += sign_facts(context, [*subterms(factor), left_of(product)])
    if compared.kind != "=":
        for atom, _ in multiplier:
            base = monomial_term(((atom, 1),))
            sign = _sign(context, base)
            if sign and (known := prove_side_condition(context, op(sign, base, ZERO))):
                premises.append(known)
    return context.smt(premises, claim)


def _multiplier(target: Monomial, powers: Monomial) -> Monomial:
    """What turns the monomial into the target, dividing by at most two atoms; or nothing."""
    factors, divisions = [], 0
    for atom, exponent in quotient(target, powers):
        if exponent > 0:
            factors.append((atom, exponent))
        elif operator_of(atom) == "inv" and len(expand(arguments(atom)[0]).terms) == 1:
            factors.append((arguments(atom)[0], -exponent))
        else:
            divisions += operator_of(atom) != "exp"
            factors.append((op("inv", monomial_term(((atom, 1),))), -exponent))
    shares = (
        not powers
        or divisions < len(powers)
        or any(operator_of(atom) == "inv" for atom, _ in target)
    )
    return tuple(factors) if divisions <= 2 and shares else ()


def nonlinear(
    context: Context, goal: Term, facts: Sequence[Theorem], is_brief: bool
) -> Theorem | None:
    useful = connected(goal, facts) + [fact for fact in facts if about_integers(fact.statement)]
    useful += [fact for fact in facts if _mixes_integers(fact.statement)]
    useful += _whole_steps(context, facts)
    statements = [goal, *(fact.statement for fact in useful)]
    terms = all_subterms(atom for statement in statements for atom in atoms(statement))
    named = [term for term in terms if operator_of(term) not in ("*", "^")]
    useful += sign_facts(context, named) + order_facts(context, named) + enclosures(context, named)
    useful += [fact for fact in _equations(context, named) if fact]

    def ask() -> Theorem | None:
        found = context.state.smt(useful, goal, "real", is_brief)
        return found if found or is_brief else context.smt(useful, goal, "nonlinear")

    return context.memoized(
        ("nonlinear", is_brief, goal, *(fact.statement for fact in useful)), ask
    )


def _whole_steps(context: Context, facts: Sequence[Theorem]) -> list[Theorem]:
    """Between integers, a < b is a + 1 ≤ b. Z3's real arithmetic does not know that."""
    stated = (compared for fact in facts for compared in comparisons(fact.statement))
    pairs = [
        (fact.left, fact.right) for fact in stated if fact.left.type is INT and fact.kind != "<="
    ]
    steps = (op("<=", offset(a, 1), b) for pair in pairs for a, b in (pair, pair[::-1]))
    proved = (prove_side_condition(context, step) for step in dict.fromkeys(steps))
    return list(filter(None, proved))


def _mixes_integers(statement: Term) -> bool:
    """A comparison of reals in which every atom is an integer, such as n*k/2 >= 1."""
    return all(atom.type is not REAL for atom in atoms(statement))


def _equations(context: Context, terms: Sequence[Term]) -> Iterator[Theorem | None]:
    """The algebraic relations that the atoms satisfy."""
    for term in terms:
        if law := {"inv": "inverse_cancels", "sqrt": "sqrt_square"}.get(operator_of(term)):
            yield context.law(law, *arguments(term))
    inputs = [argument for term in terms for argument in operands(term, "exp")][:MOST_EXPONENTIALS]
    if len(inputs) <= MOST_ROOTS:
        for exponent in inputs:
            # A root of a higher order, such as n^(1/3), is the number that has that power.
            degree = math.lcm(*(scale.denominator for scale in expand(exponent).terms.values()))
            is_root = 1 < degree <= HIGHEST_ROOT
            if is_root and all(operator_of(atom) == "log" for atom in atoms(exponent)):
                yield normal(context, op("^", op("exp", exponent), num(degree, INT)))
    present = [Polynomial({}), *map(expand, inputs)]
    for first, second in combinations_with_replacement(inputs, 2):
        if expand(first) + expand(second) in present:
            yield normal(context, op("*", op("exp", first), op("exp", second)))
