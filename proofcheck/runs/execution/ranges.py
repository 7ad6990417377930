"""Bounds that an expression obeys on every outcome, read off its text.

They rest on two things only: whatever an adversary is fed lies in [0, 1], and so does each entry
of the distribution that is drawn from.
"""

import math
from collections.abc import Mapping

import numpy as np

from proofcheck.runs.execution.instance import Instance
from proofcheck.syntax import expressions as ex

Range = tuple[float, float]
ANYTHING = (-math.inf, math.inf)
UNIT = (0.0, 1.0)


def is_bounded(limits: Range) -> bool:
    return math.isfinite(limits[1] - limits[0])


def range_of(expr: ex.Expr, instance: Instance, bound: Mapping[str, Range]) -> Range:
    def of(part: ex.Expr) -> Range:
        return range_of(part, instance, bound)

    match expr:
        case ex.Number(value):
            return float(value), float(value)
        case ex.Name(name) if name in bound:
            return bound[name]
        case ex.Name(name) if name in instance.values:
            return instance.values[name], instance.values[name]
        case ex.Index(name) if name in instance.model.indices:
            return _quantity(name, instance)
        case ex.Negate(operand):
            return _combined("-", (0, 0), of(operand))
        case ex.Binary(operator, left, right):
            return _combined(operator, of(left), of(right))
        case ex.Power(base, exponent) if exponent > 0:
            ends = _absolute(of(base)) if exponent % 2 == 0 else of(base)
            return _hull(*np.power(np.array(ends, dtype=float), exponent))
        case ex.Call("abs", (argument,)):
            return _absolute(of(argument))
        case ex.Call("exp" | "log" | "sqrt" as name, (argument,)):
            return _hull(*getattr(np, name)(of(argument)))
        case ex.Call("max" | "min" as name, (left, right)):
            return _hull(*map(max if name == "max" else min, of(left), of(right)))
        case ex.Indicator() | ex.Probability():
            return UNIT
        case ex.Conditional(then, _, otherwise):
            return _hull(*of(then), *of(otherwise))
        case ex.Expectation(body):
            return of(body)
        case ex.Big("sum" | "max" | "min" as operator, body, (binder, *rest)):
            inner = {**bound, binder.name: index_range(binder, instance, bound)}
            terms = range_of(ex.Big(operator, body, tuple(rest)) if rest else body, instance, inner)
            low, high = map(of, ex.bounds(binder))
            count = (max(high[0] - low[1] + 1, 0), max(high[1] - low[0] + 1, 0))
            return _combined("*", count, terms) if operator == "sum" else terms
    return ANYTHING


def index_range(binder: ex.Binder, instance: Instance, bound: Mapping[str, Range]) -> Range:
    if binder.low is None or binder.high is None:
        return ANYTHING
    return range_of(binder.low, instance, bound)[0], range_of(binder.high, instance, bound)[1]


def always_holds(statement: ex.Expr, instance: Instance, bound: Mapping[str, Range]) -> bool:
    """Whether these bounds alone show the statement to hold on every outcome."""
    match statement:
        case ex.ForAll(body, binders):
            return always_holds(body, instance, {**bound, **{b.name: ANYTHING for b in binders}})
        case ex.Logic("and", left, right):
            return always_holds(left, instance, bound) and always_holds(right, instance, bound)
        case ex.Compare(operands, operators) if set(operators) in ({"<="}, {">="}):
            ascending = operands if operators[0] == "<=" else operands[::-1]
            sides = [range_of(side, instance, bound) for side in ascending]
            return all(sides[at][1] <= sides[at + 1][0] for at in range(len(operators)))
    return False


def _quantity(name: str, instance: Instance) -> Range:
    model = instance.model
    if name in model.families or (model.draw and name == model.draw.distribution):
        return UNIT
    if name in model.initial:
        return ANYTHING
    if name not in model.equations:
        return 1, instance.arms
    indices = {index: (span.start, span.stop - 1) for index, span in instance.spans.items()}
    return range_of(model.unfolded(model.equations[name].body), instance, indices)


def _combined(operator: str, left: Range, right: Range) -> Range:
    match operator:
        case "+":
            return _hull(left[0] + right[0], left[1] + right[1])
        case "-":
            return _hull(left[0] - right[1], left[1] - right[0])
        case "*":
            return _hull(*(a * b if a and b else 0.0 for a in left for b in right))
    if right[0] <= 0 <= right[1]:
        return ANYTHING
    return _combined("*", left, (1 / right[1], 1 / right[0]))


def _absolute(limits: Range) -> Range:
    return max(limits[0], -limits[1], 0.0), max(-limits[0], limits[1])


def _hull(*ends: float) -> Range:
    return ANYTHING if any(map(math.isnan, ends)) else (float(min(ends)), float(max(ends)))
