"""Single numbers in exact arithmetic, for the few places where rounding hides what matters."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from operator import itemgetter
from types import MappingProxyType

import numpy as np
from mpmath import libmp

from proofcheck.program import forms as fm
from proofcheck.program.forms import Definition, Symbol, Variable
from proofcheck.refute.confirming.evaluator import Bound, ScalarEvaluator, Undefined
from proofcheck.refute.confirming.identities import Enclosed, Real
from proofcheck.refute.confirming.number_systems import Meter, OutOfSteps, Unknown
from proofcheck.refute.confirming.problem import Actions
from proofcheck.refute.confirming.rigorous import Rigorous
from proofcheck.runs.numbers import truth, wide
from proofcheck.runs.numbers.array_evaluator import ArrayEvaluator
from proofcheck.runs.numbers.balls import LARGEST_WHOLE, ROUNDING, Array, Ball
from proofcheck.runs.numbers.entries import Entries, Families
from proofcheck.runs.numbers.grids import Grid
from proofcheck.runs.numbers.wide import Wide

# The formulas of which some parameters are the nearest floats.
Formulas = Mapping[str, fm.Form]
NO_FORMULAS: Formulas = MappingProxyType({})
NO_VALUE = (Unknown, Undefined, RecursionError)
USUAL_BITS = 256
# A number whose binary exponent is larger than this is given a shift.
_PLAIN_BITS = 100
# A larger error than this comes from a jump, and not from rounding alone.
_SHARP = 1e-9
_SHARPENING_STEPS = 5_000_000


class ExactEvaluator(ScalarEvaluator[Real]):
    """Evaluates a form over the givens. `known` holds the entries that have been worked out."""

    def __init__(
        self,
        parameters: Mapping[str, Wide],
        families: Families,
        arithmetic: Rigorous,
        formulas: Formulas = NO_FORMULAS,
    ) -> None:
        super().__init__(arithmetic)
        self.parameters, self.families, self.formulas = parameters, families, dict(formulas)
        self.known: dict[tuple[Symbol, tuple[Real, ...]], Real] = {}

    def named(self, use: fm.Use, arguments: tuple[Real, ...], path: Actions) -> Real:
        key = use.symbol, arguments
        if (value := self.known.get(key)) is None:
            value = self.known[key] = self.entry(*key)
        return value

    def entry(self, symbol: Symbol, arguments: tuple[Real, ...]) -> Real:
        if isinstance(symbol, Definition):
            return self.line(symbol, symbol.body, arguments)
        if isinstance(table := self.families.get(symbol), Entries):
            return self.looked_up(symbol, table, arguments)
        if not isinstance(symbol, Variable) or arguments or symbol.name not in self.parameters:
            raise Unknown
        # Taken out, so that two equations cannot define each other.
        if formula := self.formulas.pop(symbol.name, None):
            return self.value(formula, {}, ())
        return as_real(self.parameters[symbol.name])

    def line(self, symbol: Symbol, body: fm.Form, arguments: tuple[Real, ...]) -> Real:
        """The body's value at those arguments, which must be in the symbol's ranges."""
        if len(arguments) != len(symbol.parameters):
            raise Unknown
        scope: dict[Variable, Real] = {}
        for binder, argument in zip(symbol.parameters, arguments, strict=True):
            if binder.bounds and self.arithmetic.integer(argument) not in self.span(
                binder, scope, ()
            ):
                raise Undefined(fm.entry_of(symbol), "an index is out of range")
            scope[binder.variable] = argument
        return self.value(body, scope, ())

    def looked_up(self, symbol: Symbol, table: Entries, arguments: tuple[Real, ...]) -> Real:
        """An entry of a table with one run, or of the formula that the table was rounded from."""
        self.meter.spend(20)
        offsets = []
        for place, (argument, span) in enumerate(zip(arguments, table.spans, strict=True)):
            index = self.arithmetic.integer(argument)
            if place in table.endless:
                index = min(max(index, span[0]), span[-1])
            if index not in span:
                raise Undefined(fm.entry_of(symbol), "an index is out of range")
            offsets.append(index - span.start)
        stored = table.values.rearranged(itemgetter(tuple(offsets)))
        if table.formula and np.any(stored.factor.radius):
            indices = (span[offset] for span, offset in zip(table.spans, offsets, strict=True))
            return self.line(symbol, table.formula, tuple(map(Fraction, indices)))
        return as_real(stored)

    def expectation(self, form: fm.Expectation, scope: Bound[Real], path: Actions) -> Real:
        raise Unknown

    def under(self, form: fm.Under, scope: Bound[Real]) -> Real:
        raise Unknown

    def across_outcomes(
        self, form: fm.Known | fm.Fixed | fm.Always, scope: Bound[Real], path: Actions
    ) -> bool:
        raise Unknown


def sharpened(on: ArrayEvaluator, form: fm.Form, scope: Grid) -> Wide:
    """The values of a form over the givens, exact where rounding hides a jump, as in `t <= n/5`."""
    values = on.number(form, scope)
    is_blurred = ~wide.if_known(values, _SHARP).is_known & ~values.is_undefined
    if not np.any(is_blurred):
        return values
    bound = {name: value for name, value in scope.values.items() if isinstance(value, Wide)}
    shape = np.broadcast_shapes(values.shape, *(value.shape for value in bound.values()))
    exact = _exact(on)
    found: dict[int, Real] = {}
    with suppress(OutOfSteps):
        for place in np.flatnonzero(np.broadcast_to(is_blurred, shape)).tolist():
            with suppress(*NO_VALUE):
                point = {name: as_real(wide.entry(bound[name], shape, place)) for name in bound}
                found[place] = exact.value(form, point, ())
    if not found:
        return values
    rows = np.full(shape, -1)
    rows.flat[list(found)] = range(len(found))
    sharp = as_wide(list(found.values())).rearranged(lambda entries: entries[rows])
    joined = wide.choose(rows >= 0, sharp, values)
    is_whole = form.sort == "integer" and not joined.shift and not np.any(joined.factor.radius)
    return wide.integers(joined.factor.middle) if is_whole else joined


def sharpened_truth(on: ArrayEvaluator, hypothesis: fm.Form, scope: Grid) -> Array:
    """The truth of a hypothesis, worked out exactly if it is about givens and rounding hides it."""
    verdicts = on.truth(hypothesis, scope)
    if np.any(verdicts == truth.UNKNOWN):
        with suppress(*NO_VALUE, OutOfSteps):
            return truth.certain(_exact(on).truth(hypothesis, {}, ()))
    return verdicts


def _exact(on: ArrayEvaluator) -> ExactEvaluator:
    arithmetic = Rigorous(Meter(_SHARPENING_STEPS), USUAL_BITS)
    return ExactEvaluator(on.parameters, on.families, arithmetic)


def as_real(number: Wide) -> Real:
    """Raises Unknown unless it is one number that has a value."""
    if math.prod(number.shape) != 1 or number.is_undefined.item() or not number.is_known.item():
        raise Unknown
    factor = _enclosed(number.factor)
    if number.shift is None:
        return factor
    arithmetic = Rigorous(Meter(math.inf), USUAL_BITS)
    return arithmetic.combine("*", factor, arithmetic.function("exp", _enclosed(number.shift)))


def _enclosed(ball: Ball) -> Real:
    middle, radius = ball.middle.item(), ball.radius.item()
    if not math.isfinite(middle + radius):
        raise Unknown
    if not radius:
        return Fraction(middle)
    ends = math.nextafter(middle - radius, -math.inf), math.nextafter(middle + radius, math.inf)
    size = max(abs(math.frexp(end)[1]) for end in ends)
    return Enclosed("rounded", (), tuple(map(libmp.from_float, ends)), size)


def as_wide(numbers: Sequence[Real]) -> Wide:
    """Balls that hold them, along one axis."""
    middles, radii, exponents = np.array([_as_floats(number) for number in numbers]).T
    if np.any(exponents):
        shifts = exponents * math.log(2)
        return Wide(Ball(middles, radii), Ball(shifts, ROUNDING * np.abs(shifts)))
    if np.any(radii) or np.any(middles % 1) or np.any(np.abs(middles) >= LARGEST_WHOLE):
        return Wide(Ball(middles, radii))
    return wide.integers(middles)


def _as_floats(number: Real) -> tuple[float, float, int]:
    """A middle and a radius, both to be multiplied by 2 to the third number."""
    if isinstance(number, Enclosed):
        ends = number.interval
    else:
        roundings = libmp.round_floor, libmp.round_ceiling
        ends = [libmp.from_rational(*number.as_integer_ratio(), 53, way) for way in roundings]
    sizes = [exponent + length for _, mantissa, exponent, length in ends if mantissa]
    exponent = max(sizes, default=0)
    exponent = exponent if abs(exponent) > _PLAIN_BITS else 0
    low, high = (float(libmp.to_float(libmp.mpf_shift(end, -exponent))) for end in ends)
    if ends[0] == ends[1] and isinstance(number, Fraction):
        return low, 0.0, exponent
    return (low + high) / 2, (high - low) / 2 + ROUNDING * max(abs(low), abs(high)), exponent
