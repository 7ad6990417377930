"""Shows that two irrational numbers are equal, which no interval can do.

Every number here is known to be defined, so SymPy's cancellations are sound.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from proofcheck.refute.confirming.number_systems import Meter, Unknown

_MOST_TERMS = 200
_HIGHEST_POWER = 12
# SymPy would work out exp(c*log(2)) as a power of 2, however large c is.
_LARGEST_SIZE = 400
_LONGEST_ROOT_BITS = 100
_TERM_COST = 25


@dataclass(frozen=True, eq=False)
class Enclosed:
    """A number inside `interval`, with how it was computed. `size` is about |log2| of it."""

    operation: str
    operands: tuple["Real", ...]
    interval: Any
    size: int


Real = Fraction | Enclosed


def are_equal(left: Real, right: Real, meter: Meter) -> bool:
    """True only if they are. Most ties, such as a softmax's total, need no law of exp or log."""
    for opaque in (True, False):
        quotients = _Quotients(meter, opaque)
        try:
            top, _ = quotients.combine("-", quotients.of(left), quotients.of(right))
        except Unknown:
            continue
        if top == 0:
            return True
    return False


class _Quotients:
    """Numbers as quotients of expanded SymPy sums. If `opaque`, functions' values are symbols."""

    def __init__(self, meter: Meter, opaque: bool) -> None:
        import sympy  # It is slow to load, and most searches never come here.

        self.sympy = sympy
        self.meter = meter
        self.opaque = opaque
        self.known: dict[Enclosed, tuple[Any, Any]] = {}

    def of(self, value: Real) -> tuple[Any, Any]:
        if isinstance(value, Fraction):
            return self.sympy.Rational(value.numerator, value.denominator), self.sympy.S.One
        if value not in self.known:
            self.known[value] = self._converted(value)
        return self.known[value]

    def _converted(self, value: Enclosed) -> tuple[Any, Any]:
        one = self.sympy.S.One
        match value.operation, value.operands:
            case "+" | "-" | "*" | "/" as sign, (left, right):
                return self.combine(sign, self.of(left), self.of(right))
            case "^", (base, Fraction() as exponent) if exponent <= _HIGHEST_POWER:
                result = (one, one)
                for _ in range(int(exponent)):
                    result = self.combine("*", result, self.of(base))
                return result
            case "exp" | "log" | "sqrt" as name, (argument,) if (
                not self.opaque and value.size <= _LARGEST_SIZE
            ):
                return self._applied(name, *self.of(argument)), one
        return self.sympy.Symbol(f"c{len(self.known)}", real=True), one

    def _applied(self, name: str, top: Any, bottom: Any) -> Any:
        argument = top / bottom
        self.meter.spend(_TERM_COST * (10 + 2 * argument.count_ops()))
        # Roots of long rationals, which exp(c*log(2)) is too, would set SymPy factoring.
        longest = max((max(abs(r.p), r.q) for r in argument.atoms(self.sympy.Rational)), default=0)
        takes_root = name == "sqrt" or argument.has(self.sympy.log)
        if takes_root and longest.bit_length() > (_LONGEST_ROOT_BITS if name == "sqrt" else 10):
            raise Unknown
        function = {"exp": self.sympy.exp, "log": self.sympy.log, "sqrt": self.sympy.sqrt}[name]
        result = function(self.sympy.expand_mul(argument))
        return self.sympy.expand_log(result, factor=True) if name == "log" else result

    def combine(self, sign: str, left: tuple[Any, Any], right: tuple[Any, Any]) -> tuple[Any, Any]:
        (a, b), (c, d) = left, right
        if sign == "*":
            return self._times(a, c), self._times(b, d)
        if sign == "/":
            return self._times(a, d), self._times(b, c)
        if b != d:
            a, c, b = self._times(a, d), self._times(c, b), self._times(b, d)
        self.meter.spend(_TERM_COST)
        return (a + c if sign == "+" else a - c), b

    def _times(self, left: Any, right: Any) -> Any:
        if left == 1 or right == 1:
            return left * right
        lefts, rights = self.sympy.Add.make_args(left), self.sympy.Add.make_args(right)
        if len(lefts) * len(rights) > _MOST_TERMS:
            raise Unknown
        self.meter.spend(2 * _TERM_COST * len(lefts) * len(rights))
        product = self.sympy.Add(*(a * b for a in lefts for b in rights))
        numbers = product.atoms(self.sympy.Rational)
        if any(max(abs(each.p), each.q).bit_length() > 10 * _LARGEST_SIZE for each in numbers):
            raise Unknown
        return product
