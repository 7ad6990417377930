"""Proved rational bounds on exp, log and sqrt of numerals, to about nine digits."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from proofcheck.certify.shapes import arguments
from proofcheck.kernel import Theorem
from proofcheck.kernel.arithmetic import constant
from proofcheck.kernel.terms import Term, num, op, operator_of
from proofcheck.prover.context import Context

SQUARINGS = 48
SCALE = 10**9
LARGEST_EXPONENT = 200


def enclosures(context: Context, terms: Sequence[Term]) -> list[Theorem]:
    found = []
    for term in terms:
        if operator_of(term) in ("exp", "log", "sqrt") and not term.free:
            if term not in context.state.enclosures and (bounds := _enclose(context, term)):
                context.state.enclosures[term] = bounds
            known = context.state.enclosures.get(term)
            # An enclosure rests on laws, which a file of the library may not have reached yet.
            if known and "exp_doubling" in context.library:
                found.append(known)
    return found


def _enclose(context: Context, term: Term) -> Theorem | None:
    value, name = constant(arguments(term)[0]), operator_of(term)
    if value is None or "exp_doubling" not in context.library:
        return None
    if name == "exp" and abs(value) <= LARGEST_EXPONENT:
        facts = list(_squarings(context, value))
        low, high = _around(math.exp(value), relative=True)
    elif name == "log" and value > 0 and abs(estimate := _log(value)) <= LARGEST_EXPONENT:
        low, high = _around(estimate, relative=False)
        facts = [context.law("exp_log", num(value))]
        for end in (low, high):
            facts += [*_squarings(context, end), context.law("exp_order", num(end), term)]
    elif name == "sqrt" and value > 0:
        root = math.isqrt(math.floor(value * SCALE**2))
        low, high = Fraction(root, SCALE), Fraction(root + 1, SCALE)
        facts = [context.law("sqrt_between", num(value), num(low), num(high))]
    else:
        return None
    goal = op("and", op("<=", num(low), term), op("<=", term, num(high)))
    return context.smt([fact for fact in facts if fact], goal)


def _log(value: Fraction) -> float:
    return math.log(value.numerator) - math.log(value.denominator)


def _around(estimate: float, relative: bool) -> tuple[Fraction, Fraction]:
    unit = (
        Fraction(10) ** math.floor(math.log10(estimate)) / SCALE if relative else Fraction(1, SCALE)
    )
    middle = round(Fraction(estimate) / unit)
    return (middle - 2) * unit, (middle + 2) * unit


def _squarings(context: Context, value: Fraction) -> Iterator[Theorem | None]:
    """1 + x ≤ exp(x) ≤ 1/(1 − x) for a tiny x, and then x is doubled until it is the value."""
    squarings = SQUARINGS + 2 * math.ceil(abs(value)).bit_length()
    x = value / 2**squarings
    low, high = 1 + x, 1 / (1 - x)
    yield context.law("exp_tangent", num(x))
    yield context.law("exp_below_inverse", num(x))
    for _ in range(squarings):
        yield context.law("exp_doubling", num(x), num(low), num(high))
        grid = 2 ** (2 * squarings + max(0, -math.floor(2 * _log(low) / math.log(2))))
        x = 2 * x
        low = Fraction(math.floor(low * low * grid), grid)
        high = Fraction(math.ceil(high * high * grid), grid)
