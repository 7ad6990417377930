"""The values worth trying for each name: simple ones, boundaries, and the text's constants."""

import math
from dataclasses import dataclass
from fractions import Fraction

from proofcheck.program import forms as fm
from proofcheck.program.transforms import asserted
from proofcheck.refute.confirming.evaluator import Undefined
from proofcheck.refute.confirming.judge import CANNOT_TELL
from proofcheck.refute.confirming.number_systems import Meter, OutOfSteps
from proofcheck.refute.confirming.problem import Problem
from proofcheck.refute.confirming.rigorous import Rigorous, bits
from proofcheck.refute.confirming.world import NeedsAction, Valuation, World

FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}
_SIMPLE = tuple(map(Fraction, ("1", "0", "1/2", "-1", "2", "-1/2", "1/10", "-2", "3", "1/4")))
_FURTHER = tuple(map(Fraction, ("3/4", "10", "3/2", "1/100", "5", "9/10", "100", "1/1000", "30")))
_EXTREME = tuple(Fraction(10) ** power for power in (3, -6, 6, -12, 12, -30, 30))
_SMALL_STEPS = (0, 1, 2, 3, 4, 5)
_LARGE_STEPS = (6, 7, 8, 9, 10, 11, 15, 19, 31, 49, 99, 299, 999, 9_999, 10**6, 10**12)
_MOST_CONSTANTS = 12


@dataclass(frozen=True)
class Domain:
    """`values` are in the order in which to try them. Bounds are those that are constants."""

    whole: bool
    values: tuple[Fraction, ...]
    low: Fraction | None = None
    high: Fraction | None = None

    def clipped(self, value: Fraction) -> Fraction:
        if self.low is not None:
            value = max(value, self.low)
        return value if self.high is None else min(value, self.high)


def find_domains(problem: Problem) -> dict[str, Domain]:
    constants = _constants(problem)
    limits: dict[str, list[tuple[str, Fraction]]] = {name: [] for name in problem.free}
    for hypothesis in problem.claim.hypotheses:
        for link, binders in asserted(hypothesis):
            indices = {fm.Use(binder.variable) for binder in binders}
            flipped = fm.Compare(link.right, FLIPPED[link.relation], link.left)
            for each in (link, flipped):
                # A free name, or every entry of a family within some ranges.
                side = each.left
                if isinstance(side, fm.Use) and problem.is_free(side.symbol):
                    value = (
                        _value(each.right, problem) if indices.issuperset(side.arguments) else None
                    )
                    limits[side.symbol.name] += [] if value is None else [(each.relation, value)]
    return {name: _domain(problem.is_whole(name), limits[name], constants) for name in limits}


def _value(form: fm.Form, problem: Problem) -> Fraction | None:
    """A constant's value, or a close rational if it is irrational."""
    if form.free:
        return None
    arithmetic = Rigorous(Meter(500), 64)
    try:
        value = World(problem, Valuation(lambda _: Fraction(0)), arithmetic).value(form, {}, ())
        if isinstance(value, Fraction):
            return value if bits(value) < 800 else None
        return Fraction(f"{arithmetic.estimate(value):.9g}")
    except (*CANNOT_TELL, Undefined, OutOfSteps, NeedsAction, ValueError):
        return None


def _constants(problem: Problem) -> list[Fraction]:
    found: dict[Fraction, None] = {}
    pending = list(problem.expressions())[::-1]
    while pending and len(found) < _MOST_CONSTANTS:
        form = pending.pop()
        # Only a part with a numeral at its left end is tried, to keep this quick on long text.
        first = form
        while isinstance(first, fm.Apply | fm.Power):
            first = fm.children(first)[0]
        if isinstance(first, fm.Number) and (value := _value(form, problem)):
            found[abs(value)] = None
        else:
            pending.extend(reversed(fm.children(form)))
    return list(found)


def _domain(whole: bool, limits: list[tuple[str, Fraction]], constants: list[Fraction]) -> Domain:
    lows = [(value, sign == ">") for sign, value in limits if sign in (">", ">=")]
    highs = [(value, sign == "<") for sign, value in limits if sign in ("<", "<=")]
    if whole:
        lows = [(Fraction(math.floor(v) + 1 if o else math.ceil(v)), False) for v, o in lows]
        highs = [(Fraction(math.ceil(v) - 1 if o else math.floor(v)), False) for v, o in highs]
    low = max((value for value, _ in lows), default=None)
    high = min((value for value, _ in highs), default=None)
    excluded = {value for value, is_open in lows + highs if is_open}
    values = (_integers if whole else _reals)(low, high, constants)
    domain = Domain(whole, (), low, high)
    allowed = [each for each in values if each not in excluded and domain.clipped(each) == each]
    return Domain(whole, tuple(dict.fromkeys(allowed or values[:1])), low, high)


def _integers(
    low: Fraction | None, high: Fraction | None, constants: list[Fraction]
) -> list[Fraction]:
    start = Domain(True, (), low, high).clipped(Fraction(1))
    near = [start + step for step in (0, 1, -1, 2, -2, *_SMALL_STEPS, -3)]
    ends = [end for end in (low, high) if end is not None]
    named = [Fraction(math.floor(each) + step) for each in constants for step in (0, 1, -1)]
    far = [start + step for step in _LARGE_STEPS] + [start - step for step in (4, 5, 11, 101)]
    return near + ends + far[:6] + named + far + [-each for each in named]


def _reals(
    low: Fraction | None, high: Fraction | None, constants: list[Fraction]
) -> list[Fraction]:
    ends = [end for end in (low, high) if end is not None]
    values = [*_SIMPLE[:2], *ends, *_SIMPLE]
    if low is not None and high is not None:
        values += [low + (high - low) * Fraction(eighths, 8) for eighths in (4, 2, 6, 1, 7, 3, 5)]
    values += [sign * each for each in (*constants, *_FURTHER) for sign in (1, -1)]
    steps = (_SIMPLE[0], _SIMPLE[6], _FURTHER[7], *_EXTREME[1::2])
    values += [end + sign * step for step in steps for end in ends for sign in (1, -1)]
    values += [sign / each for each in constants for sign in (1, -1)]
    values += [sign * each for each in _EXTREME for sign in (1, -1)]
    return values + [end * factor for end in ends for factor in (2, 10, Fraction(1, 2))]
