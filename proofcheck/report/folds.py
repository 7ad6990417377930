"""What is folded beneath a result: its exact statement, a run, and what the engines did."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice

from proofcheck.checking.engine_obligations import EngineCall
from proofcheck.checking.results import LineResult, Result, Verdict
from proofcheck.checking.wording import renumbering_notes
from proofcheck.program import forms as fm
from proofcheck.program.claims import ResolvedClaim, claims_of
from proofcheck.program.forms import Binder, Variable
from proofcheck.program.transforms import chain_links, chain_sides, changes_in, unfolded
from proofcheck.report import content as c
from proofcheck.report.material import Material
from proofcheck.report.reasons import result_link
from proofcheck.runs.judging.run_facts import Fact, RunVerdict
from proofcheck.runs.run import Run
from proofcheck.syntax.errors import InputError, Position
from proofcheck.syntax.latex import RELATIONS, Latex

Numbers = Mapping[Position, int]
Point = dict[Variable, float]
# The obligations shown for one result, which keeps a page small.
MOST_SHOWN = 40
MOST_POINTS = 50
ROUNDING = 1e-9
EXAMPLE_RUN = "example-run"
_RUN_LINK = c.Link(("the example run",), EXAMPLE_RUN)
# By whether it is conditional.
_EXPECTATIONS = {
    False: "An expectation is no value of this one run: it is the exact average over all the runs "
    "of its game.",
    True: "A conditional expectation keeps this run’s earlier draws, and averages over the rest.",
}
_OTHER_GAMES = "Where a given is changed, the average is over the runs of that other game."


class _HiddenByRounding(Exception):
    """A value on the run is not known well enough to be shown."""


def values_line(latex: Latex, values: Mapping[str, float], digits: int = 4) -> c.Line:
    return c.joined(
        (c.Math(f"{latex.name(name)} = {c.number_latex(c.number_text(value, digits))}"),)
        for name, value in values.items()
    )


def exact_statement(result: Result) -> c.Blocks:
    """For a theorem or a corollary that is proved."""
    text = result.in_full if result.kind != "lemma" and result.verdict is Verdict.PROVED else None
    if text is None:
        return ()
    words = "This text is printed from the kernel’s theorem, and is all that is vouched for."
    words = " ".join([words, *renumbering_notes(result.entry)])
    return (c.Fold(("Exactly what was proved",), (c.Paragraph((words,)), c.Listing(text))),)


def on_a_run(material: Material, result: Result, numbers: Numbers) -> c.Blocks:
    """Where a run breaks a line, the box above shows that run, and no other is of interest."""
    fact = material.fact(result)
    if fact is None or fact.violations:
        return ()
    if result.verdict is Verdict.REFUTED:
        words = "The few small games that were played do not meet the counterexample above."
        return (c.Fold(("On a run: the error does not show",), (c.Paragraph((words,)),)),)
    blocks: list[c.Block] = []
    if material.run and fact.verdict is not RunVerdict.NOT_APPLICABLE:
        claims = list(claims_of(result.entry).values())
        blocks += _values(material, material.run, claims, numbers)
    algorithm = material.checked.program.scope.algorithm
    policies = " Only shipped algorithms were tried as the policy."
    blocks.append(
        c.Paragraph((_sampled(fact) + policies * bool(algorithm and algorithm.policies),))
    )
    return (c.Fold((f"On a run: {fact.summary}",), tuple(blocks)),)


def _sampled(fact: Fact) -> str:
    if fact.verdict is RunVerdict.HOLDS:
        return (
            f"The statement holds at all {fact.points:,} points tried in a few games. "
            "That is a test, not a proof."
        )
    return f"In a few games the statement is {fact.verdict}" + (
        f": {fact.reason}." if fact.reason else "."
    )


def _values(
    material: Material, run: Run, claims: list[ResolvedClaim], numbers: Numbers
) -> Iterator[c.Block]:
    """On rare outcomes a weight can be too extreme for floats, but not in a shorter game."""
    for game in (run, *material.shorter_runs):
        with suppress(_HiddenByRounding):
            yield from _table(material, game, claims, numbers)
            return
    yield c.Paragraph(("On ", _RUN_LINK, ", rounding hides the values of its lines."))


def _table(
    material: Material, run: Run, claims: list[ResolvedClaim], numbers: Numbers
) -> Iterator[c.Block]:
    point, is_shortened = _point(run, claims[0]), run is not material.run
    if point is None and is_shortened:
        raise _HiddenByRounding
    if point is None:
        return
    rows = list(_rows(run, claims[0], point, "statement"))
    for claim in claims[1:]:
        if claim.position in numbers:
            rows += _rows(run, claim, point, f"({numbers[claim.position]})")
    if not rows:
        return
    indices = values_line(material.latex, {each.name: value for each, value in point.items()})
    where: c.Line = ("On ", _RUN_LINK)
    if is_shortened:
        length = values_line(
            material.latex, {str(run.instance.model.rounds_name): run.instance.rounds}
        )
        where = (
            "Rounding hides these values in the game of ",
            _RUN_LINK,
            ". With ",
            *length,
            " instead",
        )
    yield c.Paragraph((*where, *((", at ", *indices) if point else ()), ":"))
    yield c.Table((("Line",), ("Left",), (), ("Right",), ("Slack",)), tuple(rows))
    statements = [unfolded(each.statement) for each in claims]
    parts = (part for each in statements for part in fm.walk(each))
    kinds = {bool(each.given) for each in parts if isinstance(each, fm.Expectation)}
    notes = [_EXPECTATIONS[each] for each in sorted(kinds)]
    notes += [_OTHER_GAMES] if changes_in(statements) else []
    if notes:
        yield c.Paragraph((" ".join(notes),))


def _point(run: Run, claim: ResolvedClaim) -> Point | None:
    """Values for the statement's indices at which its hypotheses hold on the run.

    The last round is tried first, and in it the arm that was drawn, where most is going on.
    """
    try:
        spans = [_tried(run, binder) for binder in claim.binders]
        if not run.meets(claim.assumptions, {}):
            return None
        for values in itertools.islice(itertools.product(*spans), MOST_POINTS):
            point: Point = {
                b.variable: value for b, value in zip(claim.binders, values, strict=True)
            }
            if run.meets(claim.premises, point):
                return point
    except InputError:
        # It speaks of something that the run does not fix.
        return None
    return None


def _tried(run: Run, binder: Binder) -> list[int]:
    values, arm = list(reversed(run.instance.span(binder))), run.instance.model.arm
    if arm and run.actions and binder.bounds == arm.bounds:
        values.sort(key=lambda value: value != run.actions[-1])
    return values


def _rows(run: Run, claim: ResolvedClaim, point: Point, label: str) -> list[tuple[c.Line, ...]]:
    relations = [each.relation for each in chain_links(claim.statement)]
    try:
        if not run.meets(claim.premises, point):
            return []
        sides = [_number(run, each, point) for each in chain_sides(claim.statement)]
    except InputError:
        return []
    rows: list[tuple[c.Line, ...]] = []
    for (left, right), sign in zip(itertools.pairwise(sides), relations, strict=True):
        slack = left - right if ">" in sign else right - left
        slack = 0 if abs(slack) <= ROUNDING * max(abs(left), abs(right), 1) else slack
        shown = [(c.number_text(value, 6),) for value in (left, right)]
        rows.append(
            ((label,), shown[0], (c.Math(RELATIONS[sign]),), shown[1], (c.number_text(slack, 3),))
        )
    return rows


def _number(run: Run, form: fm.Form, point: Point) -> float:
    number = run.number(form, point)
    if math.isnan(number):
        raise _HiddenByRounding
    return number


def how_checked(material: Material, result: Result, numbers: Numbers) -> c.Blocks:
    blocks: list[c.Block] = []
    used = [material.by_name[name] for name in result.uses if name in material.by_name]
    own = [each for each in used if material.is_own(each) and each.kind != "definition"]
    if own:
        links = c.joined(result_link(material, each) for each in own)
        blocks.append(c.Paragraph(("It was built from ", *links, ".")))
    if library := [each for each in used if not material.is_own(each)]:
        names = c.joined((c.Code(each.name),) for each in library)
        blocks.append(c.Paragraph(("From other files it uses ", *names, ".")))
    blocks += (c.Paragraph((f"Note: {notice.replace('`', '')}",)) for notice in result.notices)
    room = MOST_SHOWN
    for line in (each for each in result.lines if each.obligations):
        stated = (_stated(material, call) for call in line.obligations if call.statements)
        shown = list(islice(stated, room))
        room -= len(shown)
        inside: c.Blocks = (c.Items(tuple(shown)),) if shown else ()
        if others := len(line.obligations) - len(shown):
            words = f"Not shown: {others}."
            inside += (c.Paragraph((words,)),)
        blocks.append(c.Fold((f"{_label(line, numbers)}: {_counted(line.obligations)}",), inside))
    engines = " and ".join(result.engines) or "the kernel"
    return (c.Fold((f"What {engines} checked",), tuple(blocks)),) if blocks else ()


def _stated(material: Material, call: EngineCall) -> c.Blocks:
    *premises, goal = (c.Math(material.compact.show(part)) for part in call.statements)
    engine = (c.strong(call.engine), ": ")
    if call.kind == "derivative":
        words = ("the derivative in ", premises[0], " of ", premises[1], " is ", goal, ".")
        return (c.Paragraph((*engine, *words)),)
    if not premises:
        return (c.Paragraph((*engine, goal, ".")),)
    facts = c.Items(tuple((c.Paragraph((each,)),) for each in premises))
    return (c.Paragraph((*engine, goal, " follows from:")), facts)


def _label(line: LineResult, numbers: Numbers) -> str:
    at = line.position
    labels = {"defined": "Every part is defined", "cases": "The cases cover everything"}
    return labels.get(line.kind, f"Line ({numbers[at]})" if at in numbers else "The conclusion")


def _counted(obligations: Iterable[EngineCall]) -> str:
    counts = Counter(each.engine for each in obligations)
    return ", ".join(f"{count} for {engine}" for engine, count in sorted(counts.items()))
