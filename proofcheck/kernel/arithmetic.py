"""What both engines take as arithmetic. Every other subterm is an unknown to them."""

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from proofcheck.kernel.terms import App, Declined, Num, Term, operator_of, require

MOST_BITS = 400_000
RING_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "neg": operator.neg,
    "real": operator.pos,
}


def literal_power(term: Term) -> tuple[Term, int] | None:
    """The base and exponent of a power whose exponent is a numeral, 0 or more. x^0 is 1."""
    if isinstance(term, App) and operator_of(term) == "^":
        base, exponent = term.args
        if isinstance(exponent, Num) and exponent.value >= 0:
            return base, int(exponent.value)
    return None


@lru_cache(maxsize=1 << 16)
def constant(term: Term) -> Fraction | None:
    """The exact value of a term made of numerals. 1/0 has none."""
    if isinstance(term, Num):
        return term.value
    name = operator_of(term)
    if term.free or not isinstance(term, App):
        return None
    if power := literal_power(term):
        base = constant(power[0])
        bits = max(map(int.bit_length, base.as_integer_ratio())) if base else 0
        require(bits * power[1] <= MOST_BITS, "a number is too large to work out", Declined)
        return None if base is None else base ** power[1]
    if name == "inv":
        divisor = constant(term.args[0])
        return 1 / divisor if divisor else None
    if name in RING_OPERATIONS and None not in (values := [constant(arg) for arg in term.args]):
        return Fraction(RING_OPERATIONS[name](*values))
    return None
