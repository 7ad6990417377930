"""Pictures of simulations. Importing this module imports matplotlib, so the others do not."""

import io
import itertools
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from proofcheck.runs.execution.curves import Curves
from proofcheck.runs.instances.parameters import listed
from proofcheck.runs.numbers.floats import Array
from proofcheck.runs.simulation import Simulation
from proofcheck.syntax.errors import InputError

# Okabe and Ito's colours, each with its own dashes, so that colour is never the only cue.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 3)))
# Leaving out the date makes the same picture the same bytes.
_METADATA: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


class _NotebookFigure(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook shows a plain figure as a picture only once pyplot has been used there."""
        return rendered(self, "png")


def simulation_figure(simulation: Simulation) -> Figure:
    """The regret with its spread against the bound, and the probabilities over time."""
    curves = _curves(simulation)
    one_of_many = simulation.runs > 1 and not simulation.exact
    figure = _NotebookFigure(figsize=(15 if one_of_many else 11, 5), layout="constrained")
    regret, *chances = figure.subplots(1, 3 if one_of_many else 2)
    if simulation.runs > 1 and np.isfinite(curves.quantiles).any():
        low, lower, median, upper, high = curves.quantiles.T
        band: dict[str, Any] = {"color": COLOURS[0], "linewidth": 0}
        regret.fill_between(curves.rounds, low, high, alpha=0.15, label="90% of runs", **band)
        regret.fill_between(curves.rounds, lower, upper, alpha=0.3, label="50% of runs", **band)
        regret.plot(curves.rounds, median, color=COLOURS[0], linestyle=":", label="median run")
    label = "expected regret" if simulation.runs > 1 else "regret"
    if simulation.instance.adversary.adaptive and simulation.measured:
        label += f" ({simulation.measured.declared})"
    regret.plot(curves.rounds, curves.regret, color=COLOURS[0], linewidth=2, label=label)
    if np.isfinite(curves.bound).any():
        regret.plot(curves.rounds, curves.bound, color="black", linestyle="--", label="bound")
    _finish(regret, "Regret", "round", "regret so far")
    what = "Shares of the pulls" if curves.are_shares else "Probabilities"
    title = f"{what}, mean over runs" if simulation.runs > 1 else what
    _probabilities(chances[0], curves, curves.probabilities, title)
    if one_of_many:
        _probabilities(chances[1], curves, curves.first_run, f"{what} in run 1")
    runs = "exact" if simulation.exact else f"{simulation.runs:,} runs"
    heading = f"{simulation.algorithm} against {simulation.adversary}"
    figure.suptitle(f"{heading}: {listed(simulation.parameters)}, {runs}", parse_math=False)
    return figure


def _probabilities(axes: Axes, curves: Curves, chances: Array, title: str) -> None:
    # The same arms in each panel: those played most.
    ranked = np.argsort(-curves.probabilities.mean(axis=0), kind="stable")
    shown, others = sorted(ranked[: len(COLOURS)]), ranked[len(COLOURS) :]
    for arm, colour, dashes in zip(shown, COLOURS, DASHES, strict=False):
        label = f"arm {arm + 1}"
        axes.plot(curves.rounds, chances[:, arm], color=colour, linestyle=dashes, label=label)
    if len(others):
        together, label = chances[:, others].sum(axis=1), f"the other {len(others):,} together"
        axes.plot(curves.rounds, together, color="grey", linewidth=1, label=label)
    axes.set_ylim(-0.02, 1.02)
    _finish(axes, title, "round", "share so far" if curves.are_shares else "probability")


def comparison_figure(simulations: Sequence[Simulation]) -> Figure:
    """Several algorithms against one adversary: mean regret, its distribution, and its tail."""
    figure = _NotebookFigure(figsize=(15, 5), layout="constrained")
    over_time, spread, tail = figure.subplots(1, 3)
    measured = [(each, each.measured) for each in simulations if each.measured]
    if not measured:
        raise InputError("none of these files has a `regret` line, so there is nothing to compare.")
    edges = _bin_edges(np.concatenate([[each.mean, *each.samples] for _, each in measured]))
    names = [simulation.algorithm for simulation, _ in measured]
    styles = itertools.cycle(zip(COLOURS, DASHES, strict=True))
    for (simulation, regret), (colour, dashes) in zip(measured, styles, strict=False):
        name = simulation.algorithm
        if names.count(name) > 1:
            name += f" ({simulation.instance.model.program.document.file})".replace("$", r"\$")
        style: dict[str, Any] = {"color": colour, "linestyle": dashes, "linewidth": 1.8}
        style["label"] = name
        curves = _curves(simulation)
        over_time.plot(curves.rounds, curves.regret, **style)
        low, high = curves.quantiles[:, 0], curves.quantiles[:, -1]
        over_time.fill_between(curves.rounds, low, high, color=colour, alpha=0.12, linewidth=0)
        if len(regret.samples) <= 1:
            spread.axvline(regret.mean, **style)
            tail.axvline(regret.mean, **style)
            continue
        weights = np.ones(simulation.runs) if regret.weights is None else regret.weights
        weights = weights / weights.sum()
        spread.stairs(np.histogram(regret.samples, edges, weights=weights)[0], edges, **style)
        order = np.argsort(regret.samples)
        at_least = np.cumsum(weights[order][::-1])[::-1]
        tail.step(regret.samples[order], np.maximum(at_least, 1e-9), where="pre", **style)
    tail.set_yscale("log")
    _finish(over_time, "Expected regret, and 90% of runs", "round", "regret so far")
    _finish(spread, "Distribution of the final regret", "regret of a run", "share of runs")
    _finish(tail, "Tail of the final regret", "r", "share of runs with regret ≥ r")
    # One legend serves all three, and has the whole width for long names.
    for axes in figure.axes:
        if legend := axes.get_legend():
            legend.remove()
    entries = over_time.get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=3, frameon=False)
    first = simulations[0]
    title = f"Against {first.adversary}: {first.n:,} rounds, {first.k:,} arms"
    figure.suptitle(title, parse_math=False)
    return figure


def _bin_edges(samples: Array) -> Array:
    """A regret is often a whole number, and bins of another width would then look jagged."""
    edges = np.histogram_bin_edges(samples[np.isfinite(samples)], bins=40)
    if (width := np.round(edges[1] - edges[0])) < 1:
        return edges
    return np.asarray(np.arange(np.floor(edges[0]) - 0.5, edges[-1] + width, width))


def _curves(simulation: Simulation) -> Curves:
    if simulation.curves is None:
        raise InputError("this simulation kept no curves: run it with `curves=True`.")
    return simulation.curves


def _finish(axes: Axes, title: str, across: str, up: str) -> None:
    axes.set(title=title, xlabel=across, ylabel=up)
    if across == "round":
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=3, frameon=False)


def rendered(figure: Figure, kind: str) -> bytes:
    """The figure as "png", "svg" or "pdf"."""
    buffer = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "proofcheck"}):
        figure.savefig(buffer, format=kind, dpi=130, metadata=_METADATA.get(kind))
    return buffer.getvalue()
