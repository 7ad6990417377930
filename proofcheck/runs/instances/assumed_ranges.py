"""The range in which a file's hypotheses put the entries of a family, such as its rewards."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.forms import Quantity, Symbol
from proofcheck.program.transforms import asserted
from proofcheck.runs.adversaries import UNIT, Range
from proofcheck.runs.numbers.array_evaluator import ArrayEvaluator
from proofcheck.runs.numbers.errors import CannotJudge
from proofcheck.runs.numbers.grids import Grid
from proofcheck.runs.numbers.wide import Wide

# The float of an end such as 0.1 may lie outside the range, so it is moved in by this share.
_MARGIN = 1e-13


@np.errstate(all="ignore")
def assumed_range(
    family: Symbol,
    assumptions: Sequence[fm.Form],
    numbers: Mapping[str, Wide],
    is_per_entry: bool = False,
) -> Range:
    """An end that they leave open is that of [0, 1], or if need be 1 beyond the other end.

    Under a bound on the norm of each row, all entries of a row may be at an end together. If the
    range `is_per_entry`, it is the wider one that a single entry can reach.
    """

    def end(form: fm.Form, inward: int) -> float:
        value: float = ArrayEvaluator(numbers).number(form, Grid()).floats().item()
        return value if is_exact(form) else value + inward * _MARGIN * max(abs(value), 1)

    low, high = -math.inf, math.inf
    for link, binders in (pair for each in assumptions for pair in asserted(each)):
        indices = {fm.Use(binder.variable) for binder in binders}
        with suppress(CannotJudge):
            match link:
                case fm.Compare(lower, "<=", upper) | fm.Compare(upper, ">=", lower):
                    if _is_every_entry(upper, family, indices):
                        low = max(low, end(lower, inward=1))
                    elif _is_every_entry(_inside_abs(lower), family, indices):
                        high = min(high, end(upper, inward=-1))
                        low = low if isinstance(lower, fm.Use) else max(low, -end(upper, inward=-1))
                    elif (row := _row_in_norm(lower)) and _is_every_entry(
                        row[0], family, indices | {fm.Use(row[1].variable)}
                    ):
                        size = upper if is_per_entry else fm.apply("/", upper, _norm_of_ones(lower))
                        low, high = max(low, -end(size, inward=-1)), min(high, end(size, inward=-1))
    if math.isinf(low):
        low = 0.0 if high > 0 else high - 1
    if math.isinf(high):
        high = 1.0 if low < 1 else low + 1
    return (low, high) if low < high else UNIT


def allowed_range(assumed: Range) -> Range:
    """What a table or a function may pay. A range inside [0, 1] does not narrow that."""
    low, high = (round(end, 12 - math.ceil(math.log10(max(abs(end), 1)))) for end in assumed)
    return UNIT if low >= 0 and high <= 1 else (min(low, assumed[0]), max(high, assumed[1]))


def is_exact(form: fm.Form) -> bool:
    """Whether no rounding goes into its float."""
    match form:
        case fm.Number(value):
            return float(value) == value
        case fm.Apply("neg" | "abs", (operand,)):
            return is_exact(operand)
        case fm.Use(Quantity(role="adversary" | "draw")):
            return True
    return False


def _row_in_norm(form: fm.Form) -> tuple[fm.Form, fm.Binder] | None:
    """The entry and the index of the vector whose norm it is."""
    match form:
        case fm.Apply("sqrt", (fm.Reduce("sum", index, fm.Power(entry, 2)),)):
            return entry, index
        case fm.Reduce("sum" | "max", index, fm.Apply("abs", (entry,)), False):
            return entry, index
    return None


def _norm_of_ones(norm: fm.Form) -> fm.Form:
    return (
        fm.ONE
        if isinstance(norm, fm.Use) and norm.arguments
        else fm.map_children(norm, _norm_of_ones)
    )


def _inside_abs(form: fm.Form) -> fm.Form:
    return form.arguments[0] if isinstance(form, fm.Apply) and form.operation == "abs" else form


def _is_every_entry(form: fm.Form, family: Symbol, indices: set[fm.Use]) -> bool:
    if not (isinstance(form, fm.Use) and form.symbol is family):
        return False
    return len(indices.intersection(form.arguments)) == len(family.parameters)
