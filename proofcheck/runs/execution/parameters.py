"""Values for a file's sizes and parameters, and the expressions that depend on them alone."""

import math
from collections.abc import Mapping
from types import MappingProxyType

import numpy as np

from proofcheck.runs.execution.model import Model, model_of
from proofcheck.runs.numbers import truth, wide
from proofcheck.runs.numbers.array_evaluator import CannotJudge, Evaluator, Scope
from proofcheck.runs.numbers.wide import Wide
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.errors import InputError, did_you_mean
from proofcheck.syntax.parser import parse_expression
from proofcheck.syntax.printer import show

Values = Mapping[str, float]
NO_VALUES: Values = MappingProxyType({})
LARGEST_PARAMETER = 1e100


def as_numbers(model: Model, values: Values) -> dict[str, Wide]:
    return {
        name: wide.integers(value) if model.scalars.get(name) == "integer" else wide.reals(value)
        for name, value in values.items()
    }


def constant(model: Model, expr: ex.Expr, values: Values) -> float:
    """The value of an expression that no run affects, or NaN where it has none."""
    try:
        with np.errstate(all="ignore"):
            number = Evaluator(model, as_numbers(model, values)).number(expr, Scope())
            return float(number.floats().item())
    except CannotJudge as error:
        raise InputError(f"`{show(expr)}` has no value here: {error}.", expr.position) from None


def resolve(model: Model, chosen: Values, complete: bool = True) -> dict[str, float]:
    """The chosen values, and then the file's tuned and default ones for the rest.

    Raises InputError if they break one of the file's hypotheses, or if `complete` is set and the
    algorithm still lacks one.
    """
    known = [*model.scalars, *model.defaults, *model.tuned]
    values: dict[str, float] = {}
    for name, value in chosen.items():
        if name not in known:
            raise InputError(f"the file has no parameter `{name}`.{did_you_mean(name, known)}")
        values[name] = _checked(model, name, value)
    _require_hypotheses(model, values)
    formulas = {**model.defaults, **model.tuned}
    while ready := [
        name
        for name, formula in formulas.items()
        if name not in values and _inputs(model, formula) <= values.keys()
    ]:
        for name in ready:
            value = constant(model, formulas[name], values)
            if math.isnan(value):
                message = f"`{name} = {show(formulas[name])}` has no value at {listed(values)}."
                raise InputError(message, formulas[name].position)
            values[name] = _checked(model, name, value)
        _require_hypotheses(model, values)
    if complete and (missing := [name for name in model.needed if name not in values]):
        if missing[0] not in model.scalars:
            raise InputError(f"the algorithm uses `{missing[0]}`, and only a number can be set.")
        raise InputError(
            f"the algorithm needs a value for `{missing[0]}`. Pass `--set {missing[0]}=VALUE`, "
            "or give the file a `default` or `tuned` line for it."
        )
    return {name: values[name] for name in dict.fromkeys(known) if name in values}


def _inputs(model: Model, expr: ex.Expr) -> set[str]:
    return model.mentioned([expr]) - model.definitions.keys()


def _checked(model: Model, name: str, value: float) -> float:
    if not abs(value) <= LARGEST_PARAMETER:
        raise InputError(f"`{name}` must be a number of size at most {LARGEST_PARAMETER:g}.")
    if model.scalars.get(name) != "integer":
        return float(value)
    if value != int(value):
        raise InputError(f"`{name}` must be a whole number, not {value}.")
    return int(value)


def _require_hypotheses(model: Model, values: Values) -> None:
    evaluator = Evaluator(model, as_numbers(model, values))
    for assumption in model.setting.assumptions:
        names = _inputs(model, assumption)
        if not names <= values.keys():
            continue
        try:
            with np.errstate(all="ignore"):
                broken = np.any(evaluator.truth(assumption, Scope()) <= truth.FALSE)
        except CannotJudge:
            # The facts that rest on it will say that it could not be judged.
            continue
        if broken:
            here = listed({name: values[name] for name in sorted(names)})
            message = f"the file assumes `{show(assumption)}`, but here {here}."
            raise InputError(message, assumption.position)


def listed(values: Values) -> str:
    """Such as `n = 1000, eta = 0.0253727`."""
    shown = {name: f"{v}" if isinstance(v, int) else f"{v:.6g}" for name, v in values.items()}
    return ", ".join(f"{name} = {text}" for name, text in shown.items())


def evaluate(
    document: tree.Document, expression: ex.Expr | str, values: Values = NO_VALUES
) -> float:
    """An expression that no run affects, such as the bound, at the given parameter values.

    Parameters that `values` leaves out are tuned or default. The result is NaN where undefined.
    """
    model = model_of(document)
    expr = parse_expression(expression) if isinstance(expression, str) else expression
    model.require_known(expr, [*model.defaults, *values])
    own = {name: v for name, v in values.items() if name in (*model.scalars, *model.defaults)}
    return constant(model, expr, {**values, **resolve(model, own, complete=False)})


def bound_at(model: Model, values: Values) -> float | None:
    """The file's `bound`, if it has one and the values cover it."""
    if model.bound is None or not _inputs(model, model.bound) <= values.keys():
        return None
    return constant(model, model.bound, values)
