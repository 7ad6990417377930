"""Values for a file's sizes and parameters, and the expressions that depend on them alone."""

import math
from collections.abc import Mapping
from types import MappingProxyType

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.writing import text_of
from proofcheck.runs.instances.model import Model, inputs_of
from proofcheck.runs.numbers import truth, wide
from proofcheck.runs.numbers.array_evaluator import ArrayEvaluator
from proofcheck.runs.numbers.entries import NO_FAMILIES, Families
from proofcheck.runs.numbers.errors import CannotJudge
from proofcheck.runs.numbers.exact import Formulas
from proofcheck.runs.numbers.grids import Grid
from proofcheck.runs.numbers.wide import Wide
from proofcheck.syntax.errors import InputError, did_you_mean

Values = Mapping[str, float]
NO_VALUES: Values = MappingProxyType({})
LARGEST_PARAMETER = 1e100


def as_numbers(values: Values) -> dict[str, Wide]:
    return {name: wide.plain(value) for name, value in values.items()}


def constant(form: fm.Form, values: Values, families: Families = NO_FAMILIES) -> float:
    """The value of an expression that no run affects, or NaN where it has none."""
    try:
        with np.errstate(all="ignore"):
            evaluator = ArrayEvaluator(as_numbers(values), families=families)
            return float(evaluator.number(form, Grid()).floats().item())
    except CannotJudge as error:
        raise InputError(f"`{text_of(form)}` has no value here: {error}.", form.position) from None


def filled_in(model: Model, chosen: Values, complete: bool = True) -> dict[str, float]:
    """The chosen values, and then the file's tuned and default ones for the rest.

    Raises InputError if they break one of the file's hypotheses, or if `complete` is set and the
    algorithm still lacks one.
    """
    directives = model.directives
    known = list(directives.parameters)
    values: dict[str, float] = {}
    for name, value in chosen.items():
        if name not in known:
            raise InputError(f"the file has no parameter `{name}`.{did_you_mean(name, known)}")
        values[name] = _checked(model, name, value)
    _require_hypotheses(model, values)
    formulas = {**directives.defaults, **directives.tuned}
    while ready := [
        name
        for name, formula in formulas.items()
        if name not in values and inputs_of(formula) <= values.keys()
    ]:
        for name in ready:
            value = constant(formulas[name], values)
            if math.isnan(value):
                message = f"`{name} = {text_of(formulas[name])}` has no value at {listed(values)}."
                raise InputError(message, formulas[name].position)
            values[name] = _checked(model, name, value)
        _require_hypotheses(model, values)
    if complete and (missing := [name for name in model.needed if name not in values]):
        if missing[0] not in known:
            raise InputError(
                f"the algorithm uses `{missing[0]}`, which cannot be set. A function gets its "
                f"values from a line such as `default {missing[0]}(z) = z^2`."
            )
        # A tuned parameter may be missing only because a size is.
        unset = [name for name in missing if name not in formulas] or missing
        example = ", ".join(f"{name} = ..." for name in unset)
        raise InputError(
            f"the algorithm needs a value for {' and '.join(f'`{name}`' for name in unset)}. Pass "
            f"`--set {unset[0]}=VALUE`, or give the file a line `default {example}`."
        )
    return {name: values[name] for name in known if name in values}


def formulas_behind(model: Model, values: Values) -> Formulas:
    """The `default` and `tuned` formulas that gave their parameters these values."""
    formulas = {**model.directives.defaults, **model.directives.tuned}
    return {
        name: formula
        for name, formula in formulas.items()
        if inputs_of(formula) <= values.keys() and constant(formula, values) == values.get(name)
    }


def _checked(model: Model, name: str, value: float) -> float:
    if not abs(value) <= LARGEST_PARAMETER:
        raise InputError(f"`{name}` must be a number of size at most {LARGEST_PARAMETER:g}.")
    if model.sort_of(name) != "integer":
        return float(value)
    if value != int(value):
        raise InputError(f"`{name}` must be a whole number, not {value}.")
    return int(value)


def _require_hypotheses(model: Model, values: Values) -> None:
    evaluator = ArrayEvaluator(as_numbers(values))
    for assumption in model.assumptions:
        names = inputs_of(assumption)
        if not names <= values.keys():
            continue
        try:
            with np.errstate(all="ignore"):
                broken = np.any(evaluator.truth(assumption, Grid()) <= truth.FALSE)
        except CannotJudge:
            # The facts that rest on it will say that it could not be judged.
            continue
        if broken:
            here = listed({name: values[name] for name in sorted(names)})
            message = f"the file assumes `{text_of(assumption)}`, but here {here}."
            raise InputError(message, assumption.position)


def listed(values: Values) -> str:
    """Such as `n = 1000, eta = 0.0253727`."""
    shown = {name: f"{v}" if isinstance(v, int) else f"{v:.6g}" for name, v in values.items()}
    return ", ".join(f"{name} = {text}" for name, text in shown.items())


def bound_at(model: Model, values: Values, families: Families = NO_FAMILIES) -> float | None:
    """The file's `bound`, if it has one and the values cover it."""
    bound = model.directives.bound
    tables = (family.name for family, table in families.items() if not isinstance(table, str))
    if bound is None or not inputs_of(bound) <= {*values, *tables}:
        return None
    return constant(bound, values, families)
