"""The value of a `with`: its body, on the runs that there would be at the givens' new values."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.forms import Quantity, Symbol, Variable
from proofcheck.program.transforms import dependencies, mentioned
from proofcheck.runs.numbers import truth, wide
from proofcheck.runs.numbers.balls import Array
from proofcheck.runs.numbers.entries import Entries
from proofcheck.runs.numbers.wide import Wide

if TYPE_CHECKING:
    from proofcheck.runs.numbers.array_evaluator import ArrayEvaluator
    from proofcheck.runs.numbers.grids import Grid, Value


def value_under(on: ArrayEvaluator, form: fm.Under, scope: Grid) -> Value:
    result: Value = np.asarray(np.int8(truth.UNKNOWN)) if form.sort == "truth" else wide.UNKNOWN
    for here, pinned, point in _cases(on, form, scope):
        value = _at_one_point(on, form, scope, pinned, point)
        if isinstance(value, Wide) and isinstance(result, Wide):
            result = wide.choose(here, value, result) if here.ndim else value
        elif not isinstance(value, Wide) and not isinstance(result, Wide):
            result = np.where(here, value, result)
    return result


def _cases(
    on: ArrayEvaluator, form: fm.Under, scope: Grid
) -> Iterator[tuple[Array, ArrayEvaluator, Grid]]:
    """Each distinct point of the grid that the new values depend on, and where that point is."""
    variables = sorted(mentioned(form.values), key=lambda each: each.name)
    known = {e: on.variable(e, scope) for e in variables if isinstance(e, Variable)}
    numbers = {each: value for each, value in known.items() if isinstance(value, Wide)}
    shape = np.broadcast_shapes(*(each.shape for each in numbers.values()))
    columns = [np.broadcast_to(each.floats(), shape).ravel() for each in numbers.values()]
    keys = np.stack([np.zeros(shape).ravel(), *columns])
    _, firsts, groups = np.unique(keys, axis=1, return_index=True, return_inverse=True)
    for group, first in enumerate(firsts):
        at = {each: wide.entry(value, shape, first) for each, value in numbers.items()}
        givens = {each.name: value for each, value in at.items() if each not in scope.values}
        pinned = replace(on, parameters={**on.parameters, **givens})
        bound = {each: at[each] for each in at if each in scope.values}
        point = replace(scope, values=bound, depth=0, branch=None)
        yield (groups == group).reshape(shape), pinned, point


def _at_one_point(
    on: ArrayEvaluator, form: fm.Under, scope: Grid, pinned: ArrayEvaluator, point: Grid
) -> Value:
    numbers: dict[str, Wide] = {}
    tables: dict[Symbol, Entries] = {}
    for given, new in zip(form.givens, form.values, strict=True):
        if given.parameters:
            tables[given] = pinned.table(new, point)
        else:
            numbers[given.name] = pinned.number(new, point).rearranged(np.squeeze)
    inside = replace(
        on, parameters={**on.parameters, **numbers}, families={**on.families, **tables}
    )
    reads = (each for part in (form.body, *form.hypotheses) for each in dependencies(part))
    if any(isinstance(each, Quantity) for each in reads):
        inside.outcomes = on.runs().under(numbers, tables)
    allowed = np.atleast_1d(inside.truth(fm.both(form.hypotheses), scope)).min(-1, keepdims=True)
    is_lacking = allowed <= truth.FALSE
    for change in form.changes:
        if change.partial:
            is_lacking = is_lacking | (on.truth(change, scope) == truth.UNDEFINED)
    value = inside.value(form.body, scope)
    on.work = inside.work
    if np.any(unsure := allowed < truth.TIE):
        if isinstance(value, Wide):
            value = wide.choose(unsure, wide.UNKNOWN, value)
        else:
            value = np.where(unsure, np.int8(truth.UNKNOWN), value)
    return truth.undefined_where(is_lacking, value)
