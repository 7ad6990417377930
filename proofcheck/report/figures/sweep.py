"""The regret of whole games against one of the givens, beside the bounds on it."""

from dataclasses import replace

import numpy as np

from proofcheck.program.writing import written
from proofcheck.report import content as c
from proofcheck.report.figures.games import adversary_line, errors_text, setting_line, simulated
from proofcheck.report.figures.requests import FigureRequest, instance_for
from proofcheck.report.material import Material
from proofcheck.runs.instances.instance import Instance
from proofcheck.runs.instances.parameters import constant
from proofcheck.syntax.errors import InputError

POINTS = 10


def sweep(material: Material, request: FigureRequest) -> c.Figure:
    """Each point is a game of its own, since the laws and the tuning may depend on the given."""
    assert request.span is not None
    variable, low, high = request.span
    # Closer together at the low end, where a regret changes fastest.
    points = low + (high - low) * np.linspace(0, 1, POINTS) ** 2
    across = np.unique(points.round() if variable.sort == "integer" else points).tolist()
    requests = [replace(request, values={**request.values, variable.name: at}) for at in across]
    games = [instance_for(each) for each in requests]
    series, played = _bounds(material, request, games), []
    has_bound = bool(series)
    for place in range(max(len(request.policies), 1)):
        policies = request.policies[place:]
        row = [simulated(instance_for(replace(e, policies=policies)), False) for e in requests]
        label = f"the regret of {row[0].policy or row[0].algorithm}"
        series.append(c.Series((label,), tuple(float(each.regret or 0) for each in row)))
        played += row
    name = c.Math(material.latex.name(variable.label))
    chart = c.Chart(tuple(across), tuple(series), (name,), ("regret",), has_reference=has_bound)
    first = games[0]
    shared = {e: v for e, v in first.values.items() if all(g.values[e] == v for g in games)}
    is_paid_alike = all(each.opponent == first.opponent for each in games)
    method = (
        *setting_line(material, replace(first, values=shared, policy=None), played[0].runs),
        *(f", at each of {len(across)} values of ", name, f".{errors_text(played)} "),
        *(adversary_line(material, first) if is_paid_alike else ()),
    )
    return c.Figure(chart, ("The regret at the end of the game, against ", name, "."), method)


def _bounds(material: Material, request: FigureRequest, games: list[Instance]) -> list[c.Series]:
    """The formulas of the `figure` line, or else the file's `bound`."""
    model, series = request.model, []
    for form in request.formulas or filter(None, [model.directives.bound]):
        heights = np.array([constant(form, each.values, each.families) for each in games])
        if not np.any(drawn := np.abs(heights) < 1e100):
            raise InputError("one of its curves has no value anywhere in the range.")
        label = c.Math(material.compact.show(written(form))) if request.formulas else "the bound"
        series.append(c.Series((label,), tuple(np.where(drawn, heights, np.nan).tolist())))
    return series
