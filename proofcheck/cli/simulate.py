"""`proofcheck simulate`: run a proof file's algorithm, and check its statements on the runs."""

import argparse
import json
import math
import sys
import textwrap
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import rich.progress
from numpy.typing import ArrayLike

from proofcheck.cli.inputs import with_imports
from proofcheck.cli.options import expanded
from proofcheck.cli.output import Writer, add_force
from proofcheck.cli.showing.consoles import progress_console
from proofcheck.runs import adversaries
from proofcheck.runs.instances.assumed_ranges import allowed_range, assumed_range
from proofcheck.runs.instances.instance import Instance
from proofcheck.runs.instances.model import Model
from proofcheck.runs.instances.parameters import (
    as_numbers,
    filled_in,
    listed,
)
from proofcheck.runs.judging.judge import Progress, silent
from proofcheck.runs.judging.run_facts import Fact, RunVerdict
from proofcheck.runs.run import run_of
from proofcheck.runs.simulation import Simulation, prepare, read_model, simulation_of
from proofcheck.runs.tables import RewardTable, read_table
from proofcheck.syntax.errors import InputError, Position
from proofcheck.syntax.parsing.builder import plain_name

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
METHOD = (
    "Each run follows its own draws, but a round counts with the exact average of what it could "
    "have added, given the rounds before. That leaves the expectation as it is, and removes most "
    "of the noise. The standard error is that of the difference between the two sides. "
    "The regret at the top is the plain average of all runs, and so differs a little."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("proofs", nargs="*", metavar="PROOF", help="a file or shipped name; several are compared")
    source = parser.add_mutually_exclusive_group()
    names = ", ".join(adversaries.built_in())
    source.add_argument("--adversary", metavar="NAME", help=f"one of {names} (default: the first)")
    source.add_argument(
        "--rewards", metavar="FILE", type=Path, help="a row a round, a column an arm"
    )
    source.add_argument("--means", type=_row, metavar="LIST", help="coins, such as 0.6,0.5")
    add("--policy", metavar="PROOF", help="the algorithm that fills a `policy` (default: exp3)")
    add("--losses", action="store_true", help="the table holds losses")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the table has a header")
    add("--columns", metavar="LIST", help="the table's arms, by name or number: a,b or 2-5")
    add("--sheet", metavar="NAME", help="the sheet of an .xlsx table")
    add("-n", type=_whole, help="the number of rounds (default: the file's)")
    add("-k", type=_whole, help="the number of arms (default: the file's)")
    add("--eta", type=_real, metavar="X", help="the rate (default: tuned)")
    add(
        "--set",
        type=_setting,
        action="append",
        metavar="NAME=VALUE",
        help="a given; a family as 1,2;3,4",
    )
    add("--runs", type=_whole, metavar="R", help="default: 1,000, or fewer if they are long")
    add("--seed", type=_whole, default=0, metavar="S", help="default: 0")
    add("--exact", action="store_true", help="sum over all outcomes instead of sampling")
    add("--no-facts", action="store_true", help="measure the regret only")
    add("--thorough", action="store_true", help="put no limit on the time that a fact may take")
    add("--links", action="store_true", help="show each link of each proof, with its slack")
    add("--plot", type=Path, metavar="FILE", help="draw a .png, .svg or .pdf")
    add("--trace", type=Path, metavar="FILE", help="write the first run as CSV")
    add("--json", action="store_true", help="print one JSON object")
    add_force(parser)


def _real(text: str) -> float:
    try:
        numerator, _, denominator = text.partition("/")
        return float(numerator) / float(denominator or 1)
    except (ValueError, ZeroDivisionError):
        raise argparse.ArgumentTypeError(f"`{text}` is not a number") from None


def _whole(text: str) -> int:
    value = _real(text)
    if not math.isfinite(value) or Fraction(value).denominator != 1:
        raise argparse.ArgumentTypeError(f"`{text}` is not a whole number")
    return int(text) if text.isdecimal() else int(value)


def _row(text: str) -> list[float]:
    return [_real(each) for each in text.split(",")]


def _setting(text: str) -> tuple[str, ArrayLike]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write NAME=VALUE, not `{text}`")
    name = plain_name(name.strip())
    if ";" in value:
        return name, [_row(each) for each in value.split(";")]
    return name, _row(value) if "," in value else _real(value)


def run(options: argparse.Namespace) -> int:
    proofs = expanded(options.proofs) or ["exp3"]
    read = with_imports(filter(None, [*proofs, options.policy]))
    writer = Writer(options.force, [*read, *filter(None, [options.rewards])])
    _check_options(options, proofs)
    for path in filter(None, (options.plot, options.trace)):
        writer.require(path)
    models = [read_model(proof) for proof in proofs]
    table = options.rewards and read_table(
        options.rewards,
        options.header,
        options.losses,
        options.columns,
        options.sheet,
        _table_range(models[0], options),
    )
    adversary = adversaries.adversary_from(options.adversary or "bernoulli")
    if options.means:
        adversary = adversaries.bernoulli(options.means)
    if table:
        adversary = adversaries.from_table(table.rewards, str(options.rewards))
    simulations, trace = _simulations(models, adversary, options)
    if options.json:
        print(json.dumps(_json(simulations, table), indent=2, allow_nan=False))
    else:
        print("\n".join(_text(simulations, table, options.links, options.losses)))
    if trace is not None:
        writer.write(options.trace, trace)
    if options.plot:
        writer.write(options.plot, _plot(simulations, options.plot))
    for path in filter(None, (options.trace, options.plot)):
        print(f"Wrote {path}", file=sys.stderr if options.json else sys.stdout)
    return int(any(each.facts.violations or each.above_bound for each in simulations))


def _table_range(model: Model, options: argparse.Namespace) -> adversaries.Range:
    """What the file lets its rewards be, at the parameters that are known before the table is."""
    if (payoff := model.directives.payoff) is None:
        return adversaries.UNIT
    settings = (pair for pair in options.set or () if pair[0] in model.directives.parameters)
    chosen = {name: value for name, value in settings if isinstance(value, float)}
    numbers = as_numbers(filled_in(model, chosen, complete=False))
    return allowed_range(assumed_range(payoff, model.assumptions, numbers, is_per_entry=True))


def _check_options(options: argparse.Namespace, proofs: list[str]) -> None:
    if not options.rewards and (options.losses or options.header is not None):
        raise InputError(
            "--losses, --header and --no-header describe a table: pass --rewards FILE."
        )
    if not options.rewards and (options.columns or options.sheet):
        raise InputError("--columns and --sheet describe a table: pass --rewards FILE.")
    if options.plot and options.plot.suffix.lower() not in PLOT_SUFFIXES:
        raise InputError("a plot must end in .png, .svg or .pdf.", Position(str(options.plot)))
    if options.trace and len(proofs) > 1:
        raise InputError("--trace writes a run of one algorithm: name a single proof.")
    if options.trace and options.trace.suffix.lower() in (
        ".md",
        ".xlsx",
        ".xls",
        ".ods",
        ".npy",
        *PLOT_SUFFIXES,
    ):
        raise InputError("a trace is CSV: end its name in .csv.", Position(str(options.trace)))


def _simulations(
    models: list[Model], adversary: adversaries.Adversary, options: argparse.Namespace
) -> tuple[list[Simulation], str | None]:
    instances = list(_instances(models, adversary, options))
    trace = run_of(instances[0]).to_csv() if options.trace else None
    simulations = []
    for instance in instances:
        with _progress_bar() as progress:
            simulation = simulation_of(
                instance,
                options.runs,
                options.exact,
                facts=not options.no_facts,
                thorough=options.thorough,
                curves=options.plot is not None,
                progress=progress,
            )
        simulations.append(simulation)
    return simulations, trace


def _instances(
    models: list[Model], adversary: adversaries.Adversary, options: argparse.Namespace
) -> Iterator[Instance]:
    """All at the sizes of the first, so that they face the same rewards.

    An option goes to each file that has a use for it. If none has, the first says so.
    """
    settings = dict(options.set or ())
    known = [{*e.directives.parameters, *(family.name for family in e.families)} for e in models]
    unknown = settings.keys() - set[str]().union(*known)
    has_rate, has_policy = any(e.rate_name for e in models), any(e.policies for e in models)
    sizes = {"n": options.n, "k": options.k}
    for model, names in zip(models, known, strict=True):
        values = {name: value for name, value in settings.items() if name in names | unknown}
        eta = options.eta if model.rate_name or not has_rate else None
        policy = options.policy if model.policies or not has_policy else None
        instance = prepare(model.program, adversary, options.seed, values, policy, eta=eta, **sizes)
        sizes = {"n": instance.rounds, "k": instance.arms}
        yield instance


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    console = progress_console()
    if not console.is_terminal:
        yield silent
        return
    with rich.progress.Progress(console=console, transient=True, refresh_per_second=5) as bar:
        tasks: dict[str, rich.progress.TaskID] = {}

        def show(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bar.add_task(stage)
            bar.update(tasks[stage], completed=done, total=total)

        yield show


def _plot(simulations: list[Simulation], path: Path) -> bytes:
    # Importing matplotlib takes longer than most simulations.
    from proofcheck.runs import plots

    if len(simulations) == 1:
        figure = plots.simulation_figure(simulations[0])
    else:
        figure = plots.comparison_figure(simulations)
    return plots.rendered(figure, path.suffix.lower().removeprefix("."))


def _json(simulations: list[Simulation], table: RewardTable | None) -> dict[str, object]:
    read = {}
    if table:
        read["table"] = {"header": table.header, "arms": table.arms, "skipped": table.skipped}
    if len(simulations) == 1:
        return simulations[0].to_json() | read
    return {"simulations": [simulation.to_json() for simulation in simulations], **read}


def _text(
    simulations: list[Simulation], table: RewardTable | None, links: bool, are_losses: bool
) -> Iterator[str]:
    if table:
        yield f"Read {table}."
        if any(each.instance.model.directives.losses for each in simulations) and not are_losses:
            yield "They were taken as rewards. If they are the losses, pass --losses."
    for place, simulation in enumerate(simulations):
        if place:
            yield ""
        yield from _summary(simulation)
        if simulation.facts:
            yield from _facts(simulation, links)


def _summary(simulation: Simulation) -> Iterator[str]:
    instance, regret = simulation.instance, simulation.measured
    runs = f"{simulation.runs:,} run{'s' * (simulation.runs > 1)}"
    if simulation.exact:
        count = f"{simulation.runs:,} " * (simulation.runs == instance.outcomes)
        runs = f"all {count}outcomes" if instance.model.algorithm.draw else "nothing is drawn"
    policy = f", with the policy {simulation.policy}," if simulation.policy else ""
    yield (
        f"{simulation.algorithm}{policy} against {simulation.adversary}: "
        f"{listed(simulation.parameters)}; {runs}, seed {instance.seed}"
    )
    if instance.is_rewritten:
        yield "  The adversary replaces the file's law of rewards, so its theorems do not apply."
        yield "  The regret is against the best single arm."
    if regret is None:
        yield "  The file has no `regret` line, so none was measured."
    elif simulation.exact:
        yield f"  regret  {regret.mean:.12g} (exact)"
    elif math.isnan(regret.stderr):
        yield f"  regret  {regret.mean:.6g} (of one run)"
    else:
        yield f"  regret  {regret.mean:.6g} ± {regret.stderr:.2g} (one standard error)"
    if simulation.bound is not None:
        yield f"  bound   {simulation.bound:.6g}"
    if simulation.above_bound:
        yield "  The regret is far above the file's bound, which therefore does not hold here."
    elif simulation.seems_above_bound:
        yield (
            "  The regret is far above the file's bound on these runs, but no rigorous replay "
            "confirmed that, so rounding or rare outcomes may be the cause. Try fewer rounds."
        )
    if regret and len(regret.samples) > 1:
        median, high, highest = regret.quantiles((0.5, 0.95, 0.99))
        line = f"  by run  median {median:.4g}, 95% up to {high:.4g}, 99% up to {highest:.4g}"
        above = simulation.bound is not None and regret.share_above(simulation.bound)
        yield line + (f"; {100 * above:.3g}% of runs above the bound" if above else "")
    if regret and instance.adversary.adaptive and not instance.is_rewritten:
        yield f"  max E   {regret.max_e:.6g} (against the arm that is best on average)"
        yield f"  E max   {regret.e_max:.6g} (against the best arm of each run)"
        if regret.declared == "max E":
            yield "  The adversary is adaptive: the theorem bounds max E, and not E max."
        else:
            yield "  The theorem speaks of each run's own regret, whose mean is E max."


def _facts(simulation: Simulation, links: bool) -> Iterator[str]:
    facts = list(simulation.facts.values())
    width = max(len(fact.name) for fact in facts)
    reasons: dict[str, int] = {}

    def row(step: str, name: str, fact: Fact) -> str:
        note = fact.reason and f"[{reasons.setdefault(fact.reason, len(reasons) + 1)}]"
        remarks = " ".join(filter(None, (str(fact.slack or ""), note)))
        return f"  {step:<5}{name:<{max(width, 11)}}  {fact.verdict:<14}  {remarks}".rstrip()

    count = simulation.checked_runs
    yield ""
    every = f" and all {simulation.checked_outcomes:,} outcomes" * bool(simulation.checked_outcomes)
    yield f"Facts, on {count} whole run{'s' * (count != 1)}{every} (evidence, not proof):"
    yield f"  {'step':<5}{'result':<{max(width, 11)}}  {'verdict':<14}  least slack"
    for fact in facts:
        yield row(fact.step or "", fact.name, fact)
        for link in fact.links:
            if links or link.verdict is RunVerdict.VIOLATED:
                yield row("", f"  line {link.position.line}", link)
    for reason, number in reasons.items():
        yield textwrap.fill(reason, 96, initial_indent=f"  [{number}] ", subsequent_indent=" " * 6)
    yield from _estimates(facts, links, width)
    for fact in simulation.facts.violations:
        step = f"step {fact.step}, " if fact.step else ""
        yield f"\n{fact.position}: violated ({step}{fact.name})\n    {fact.statement}"
        yield textwrap.indent(str(fact.violation), "    ")
    yield ""
    yield _counts("Results", facts)
    if lines := list(simulation.facts.links.values()):
        yield _counts("Links", lines) + ("" if links else " (--links shows each)")


def _estimates(facts: list[Fact], links: bool, width: int) -> Iterator[str]:
    rows = []
    for fact in facts:
        lines = [(f"  line {link.position.line}", link) for link in fact.links if links]
        for name, each in [(fact.name, fact), *lines]:
            if each.estimate:
                rows.append(f"  {fact.step or '':<5}{name:<{max(width, 11)}}  {each.estimate}")
    if rows:
        yield "\nExpectations are estimated from more runs. Where each comes closest to failing:"
        yield from rows
        yield textwrap.fill(METHOD, 96, initial_indent="  ", subsequent_indent="  ")


def _counts(what: str, facts: list[Fact]) -> str:
    counts = Counter(fact.verdict for fact in facts)
    words = {RunVerdict.HOLDS: "hold"}
    parts = (
        f"{counts[each]} {words.get(each, each)}" for each in reversed(RunVerdict) if counts[each]
    )
    return f"{what}: {', '.join(parts)}"
