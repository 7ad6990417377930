"""Sample values for the numbers that a result takes as given and that a run does not fix."""

from collections.abc import Mapping, Sequence

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.forms import Variable
from proofcheck.program.transforms import conjuncts
from proofcheck.runs.instances.model import inputs_of
from proofcheck.runs.instances.parameters import Values, as_numbers
from proofcheck.runs.numbers import truth, wide
from proofcheck.runs.numbers.array_evaluator import ArrayEvaluator
from proofcheck.runs.numbers.entries import NO_FAMILIES, Families
from proofcheck.runs.numbers.errors import CannotJudge
from proofcheck.runs.numbers.floats import Array
from proofcheck.runs.numbers.grids import Grid
from proofcheck.runs.numbers.wide import Wide
from proofcheck.syntax import expressions as ex

REALS = (0.5, 0.05, 0.9, 1.0, 0.0, 3.0, -0.25, -2.0)
INTEGERS = (1, 2, 3, 0, 5, -1)
CANDIDATES = 2_000
# The first candidates are made of those simple values, and the rest serve only if none of them do.
SIMPLE = 1_000


def equations(assumptions: Sequence[fm.Form]) -> dict[str, fm.Form]:
    """The assumptions of the form `name = expression`."""
    found: dict[str, fm.Form] = {}
    for part in (each for assumption in assumptions for each in conjuncts(assumption)):
        match part:
            case fm.Compare(fm.Use(Variable(name), ()), "=", value) | fm.Compare(
                value, "=", fm.Use(Variable(name), ())
            ):
                found.setdefault(name, value)
    return found


def sample_givens(
    values: Values,
    sorts: Mapping[str, ex.Sort],
    assumptions: Sequence[fm.Form],
    most: int,
    families: Families = NO_FAMILIES,
) -> dict[str, Wide]:
    """Up to `most` joint values, along a scope's first axis, that meet the assumptions.

    If none is found the values are arbitrary, and the caller sees an assumption fail.
    """
    if not sorts:
        return {}
    random, scope = np.random.default_rng(0), Grid()
    known = as_numbers(values)
    columns = {name: _candidates(sort, values, random) for name, sort in sorts.items()}

    def numbers(rows: Array | slice) -> dict[str, Wide]:
        return {name: wide.plain(scope.axis(columns[name][rows])) for name in sorts}

    def on_candidates(form: fm.Form) -> Wide | Array | None:
        try:
            evaluator = ArrayEvaluator(known | numbers(slice(None)), families=families)
            return evaluator.value(form, scope.inside({}))
        except CannotJudge:
            # It needs a run, and is judged there.
            return None

    for name, formula in equations(assumptions).items():
        if name in sorts and isinstance(solved := on_candidates(formula), Wide):
            column = np.broadcast_to(solved.floats().ravel(), CANDIDATES)
            # An integer stays whole, even if the equation then fails.
            columns[name] = np.round(column) if sorts[name] == "integer" else column
    suitable = np.ones(CANDIDATES, dtype=bool)
    for assumption in assumptions:
        if inputs_of(assumption) & sorts.keys():
            verdicts = on_candidates(assumption)
            suitable &= verdicts.ravel() == truth.TRUE if isinstance(verdicts, np.ndarray) else True
    if suitable[:SIMPLE].any():
        suitable[SIMPLE:] = False
    rows = np.flatnonzero(suitable) if suitable.any() else np.arange(1)
    _, firsts = np.unique(np.stack(list(columns.values()))[:, rows], axis=1, return_index=True)
    return numbers(rows[np.sort(firsts)[:most]])


def _candidates(sort: ex.Sort, values: Values, random: np.random.Generator) -> Array:
    if sort == "integer":
        sizes = [value for value in values.values() if isinstance(value, int)]
        simple = random.choice([*INTEGERS, *sizes, *(size // 2 for size in sizes)], SIMPLE)
        return np.concatenate([simple, np.round(10 ** random.uniform(0, 3, CANDIDATES - SIMPLE))])
    spread = np.round(10 ** random.uniform(-4, 3, CANDIDATES - SIMPLE), 5)
    return np.concatenate([random.choice(REALS, SIMPLE), spread])
