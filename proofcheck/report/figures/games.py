"""Figures from playing the algorithm: its regret, its probabilities, and one run round by round."""

from collections.abc import Iterator

import numpy as np

from proofcheck.report import content as c
from proofcheck.report.figures.requests import MOST_CURVES, Request
from proofcheck.report.folds import values_line
from proofcheck.report.material import EXAMPLE_ARMS, Material
from proofcheck.runs import adversaries
from proofcheck.runs.execution.instance import Instance, instance_of
from proofcheck.runs.run import Run, run_of
from proofcheck.runs.simulation import Simulation, simulate
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.claims import document_claims
from proofcheck.syntax.errors import InputError

SEED = 0
RUNS = 200
USUAL_ADVERSARIES = ("bernoulli", "switching", "lower-bound")
# Rounds times entries, which keeps each figure to seconds.
MOST_CELLS = 200_000
USUAL_STEPS, MOST_STEPS, MOST_ENTRIES = 6, 12, 6


def instance_for(request: Request, adversary: str, seed: int = SEED) -> Instance:
    chosen = adversaries.adversary_from(adversary)
    instance = instance_of(request.model, request.values, chosen, seed)
    if instance.rounds * instance.width > MOST_CELLS:
        raise InputError(f"rounds times arms may be at most {MOST_CELLS:,}. Use `with`.")
    return instance


def setting_line(material: Material, instance: Instance, runs: int) -> c.Line:
    sampling = f"The mean of {runs} runs" if runs > 1 else "One run"
    return (f"{sampling} from seed {SEED}, with ", *values_line(material.latex, instance.values))


def _simulated(request: Request, adversary: str) -> Simulation:
    instance_for(request, adversary)
    document = request.model.document
    return simulate(document, adversary, values=request.values, runs=RUNS, seed=SEED, facts=False)


def regret(material: Material, request: Request) -> c.Figure:
    played = [_simulated(request, name) for name in request.adversaries or USUAL_ADVERSARIES]
    first = played[0]
    assert first.curves is not None
    has_bound = bool(np.isfinite(first.curves.bound).any())
    series = [c.Series(("the bound",), tuple(first.curves.bound.tolist()))] if has_bound else []
    for each in played:
        assert each.curves is not None
        label = each.adversary + (" (adaptive)" if each.instance.adversary.adaptive else "")
        series.append(c.Series((label,), tuple(each.curves.regret.tolist())))
    across = tuple(first.curves.rounds.tolist())
    chart = c.Chart(across, tuple(series), ("round",), ("regret so far",), has_reference=has_bound)
    error = max(each.stderr or 0 for each in played)
    spread = f" The final standard errors are at most {error:.2g}." if error else ""
    method = (*setting_line(material, first.instance, first.runs), f".{spread}")
    return c.Figure(chart, ("The regret against several adversaries.",), method)


def probabilities(material: Material, request: Request) -> c.Figure:
    played = _simulated(request, (*request.adversaries, "bernoulli")[0])
    assert played.curves is not None
    chances = played.curves.probabilities
    if not np.isfinite(chances).all():
        raise InputError("no quantity of the algorithm is a distribution over the arms.")
    shown = sorted(np.argsort(-chances.mean(axis=0), kind="stable")[:MOST_CURVES])
    series = tuple(c.Series((f"arm {arm + 1}",), tuple(chances[:, arm].tolist())) for arm in shown)
    across = tuple(played.curves.rounds.tolist())
    chart = c.Chart(across, series, ("round",), ("probability",), has_reference=False)
    setting = setting_line(material, played.instance, played.runs)
    method = (*setting, ", against ", c.Code(played.adversary), ".")
    return c.Figure(chart, ("The probabilities over time.",), method)


def stepper(material: Material, request: Request) -> c.Figure:
    model = request.model
    sizes = ((model.rounds_name, USUAL_STEPS), (model.arms_name, EXAMPLE_ARMS))
    values = {**{name: size for name, size in sizes if name}, **request.values}
    adversary = adversaries.adversary_from((*request.adversaries, "uniform")[0])
    instance = instance_of(model, values, adversary, SEED)
    if instance.rounds > MOST_STEPS:
        raise InputError(f"a run to step through has at most {MOST_STEPS} rounds.")
    run = run_of(instance)
    quantities = tuple(each for name in request.names for each in _quantities(material, run, name))
    drawn = tuple(action - 1 for action in run.actions)
    picture = c.Stepper(material.latex.name(model.round.name), quantities, drawn)
    method = (*setting_line(material, instance, 1), ", against ", c.Code(adversary.name), ".")
    return c.Figure(picture, ("One run, round by round.",), method)


def _quantities(material: Material, run: Run, name: str) -> Iterator[c.Quantity]:
    model = run.instance.model
    now = model.round.name
    if name in model.indices or name in model.definitions:
        if name in model.indices:
            indices = (now, *model.indices[name])
        else:
            indices = tuple(each.name for each in model.definitions[name].parameters)
        entry = ex.Index(name, tuple(map(ex.Name, indices)))
        yield _quantity(material, run, entry, indices, name)
        return
    claim = document_claims(model.document)[name][0]
    if not isinstance(claim.statement, ex.Compare):
        raise InputError(f"`{name}` is not a comparison, so it has no sides to show.")
    step = material.by_name[name].step
    indices = tuple(binder.name for binder in claim.binders)
    sides = claim.statement.operands
    for side, word in zip(sides, ("left", *["middle"] * (len(sides) - 2), "right"), strict=True):
        remark = f"{word} side of " + (f"step {step}" if step else name)
        yield _quantity(material, run, side, indices, name, remark)


def _quantity(
    material: Material,
    run: Run,
    expr: ex.Expr,
    indices: tuple[str, ...],
    name: str,
    remark: str = "",
) -> c.Quantity:
    instance, model, latex = run.instance, run.instance.model, material.compact
    now = model.round.name
    others = [index for index in indices if index != now]
    if now not in indices or len(others) > 1 or not set(others) <= instance.spans.keys():
        raise InputError(f"`{name}` must be indexed by `{now}`, and by at most one other index.")
    points = [{index: value} for index in others for value in instance.spans[index]]
    if len(points) > MOST_ENTRIES:
        raise InputError(f"`{name}` has more than {MOST_ENTRIES} entries in a round. Use `with`.")
    rounds = tuple(
        tuple(run.value(expr, **{now: number}, **point) for point in points or [{}])
        for number in instance.spans[now]
    )
    entries = tuple(f"{latex.name(index)} = {at[index]}" for at in points for index in at)
    is_drawn_from = model.draw is not None and name == model.draw.distribution
    return c.Quantity(latex.show(expr), entries, rounds, is_drawn_from, remark)
