"""Given families that are not left to chance: those that are set, and those with a `default`."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from proofcheck.program.forms import Symbol, Variable
from proofcheck.program.transforms import conjuncts
from proofcheck.program.writing import text_of
from proofcheck.runs.instances.families import FamilyFiller
from proofcheck.runs.instances.model import Model, size_name
from proofcheck.runs.numbers import truth
from proofcheck.runs.numbers.array_evaluator import ArrayEvaluator
from proofcheck.runs.numbers.entries import Entries, Families, Function
from proofcheck.runs.numbers.errors import CannotJudge
from proofcheck.runs.numbers.floats import Array
from proofcheck.runs.numbers.grids import Grid
from proofcheck.syntax.errors import InputError

Tables = Mapping[Variable, Array]


def as_table(family: Variable, entries: ArrayLike) -> Array:
    """Fewer axes than indices stand for the last ones: each row of `v[i,r]` is then the same."""
    try:
        table = np.array(entries, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"`{family.name}` must be rows of numbers, all of one length.") from None
    if table.ndim > len(family.parameters):
        raise InputError(f"`{family.name}` has fewer indices than these values.")
    if not np.isfinite(table).all() or (family.sort == "integer" and np.any(table % 1)):
        kind = "whole" if family.sort == "integer" else "finite"
        raise InputError(f"the entries of `{family.name}` must be {kind} numbers.")
    return table


def sizes_of(tables: Tables) -> dict[str, int]:
    """The sizes that the tables' shapes settle."""
    pairs = (
        (size_name(index), size)
        for family, table in tables.items()
        for index, size in zip(reversed(family.parameters), reversed(table.shape), strict=False)
    )
    return {name: size for name, size in pairs if name}


def is_tied(model: Model, family: Variable, tables: Tables) -> bool:
    """Whether the family, or one that shares a hypothesis with it, is among the tables."""
    parts = (part for each in model.assumptions for part in conjuncts(each))
    beside = (each.mentions for each in parts if family in each.mentions)
    return not {family}.union(*beside).isdisjoint(tables)


def set_families(model: Model, filler: FamilyFiller, tables: Tables) -> Families:
    """The tables, and then each default whose own inputs have values by then."""
    functions = model.directives.default_functions.items()
    known: dict[Symbol, Entries | Function | str] = {e: Function(*each) for e, each in functions}
    for family, table in tables.items():
        try:
            known[family] = filler.from_table(family, table)
        except (ValueError, CannotJudge):
            sizes = " by ".join(map(str, table.shape))
            raise InputError(f"{sizes} values do not fit the ranges of `{family.name}`.") from None
    for family, formula in model.directives.default_families.items():
        if family in model.families:
            with suppress(CannotJudge):
                known.setdefault(family, filler.from_formula(family, formula, known))
    on = ArrayEvaluator(filler.parameters, families=known)
    for part in (part for each in model.assumptions for part in conjuncts(each)):
        with suppress(CannotJudge):
            if part.mentions & known.keys() and np.any(on.roughly(part, Grid()) <= truth.FALSE):
                message = f"the file assumes `{text_of(part)}`, and these values do not meet that."
                raise InputError(message, part.position)
    return known
