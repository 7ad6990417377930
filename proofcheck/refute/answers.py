"""Evaluates a claim rigorously at values that someone else offers, such as a student."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from proofcheck.program import forms as fm
from proofcheck.program.claims import ResolvedClaim
from proofcheck.program.loading import resolved
from proofcheck.program.reading.resolving import resolve
from proofcheck.program.writing import text_of
from proofcheck.refute.confirming.display import counterexample_at, entry_expression
from proofcheck.refute.confirming.drawn_values import Rounds, Row, Told, history_of, paths_with
from proofcheck.refute.confirming.identities import Real
from proofcheck.refute.confirming.judge import Finding, Truth
from proofcheck.refute.confirming.number_systems import Meter, OutOfSteps, Unknown
from proofcheck.refute.confirming.problem import Cell, Problem, Unsupported
from proofcheck.refute.confirming.rigorous import Rigorous
from proofcheck.refute.confirming.world import Valuation, World
from proofcheck.refute.counterexample import Assignment, Counterexample
from proofcheck.refute.guessing.solved_names import find_formulas
from proofcheck.refute.guessing.trials import PRECISIONS, judge_rigorously
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.claims import Claim
from proofcheck.syntax.errors import InputError, Position, did_you_mean
from proofcheck.syntax.parser import parse_expression
from proofcheck.syntax.parsing.builder import plain_name
from proofcheck.syntax.printer import show

_STEPS = 2_000_000
_WORST_FIRST = (Truth.FALSE, Truth.UNDEFINED, Truth.UNKNOWN, Truth.TRUE, Truth.EXCLUDED)
_INTEGERS = r"-?[0-9]{1,30}(?:,-?[0-9]{1,30})*"
_DRAWN = r"(?:-?[0-9./]{1,250}|row\([0-9]{1,30}\))"
_HISTORY = rf"([\w']+)=({_DRAWN}(?:,{_DRAWN})*)"
_KEY = re.compile(
    rf"([\w']+)(?:\[({_INTEGERS})\](?:after({_HISTORY}(?:and{_HISTORY})*)|otherwise)?)?"
)


@dataclass(frozen=True)
class Evaluation:
    """`counterexample` comes with false and undefined, and `reason` with unknown and excluded."""

    truth: Truth
    counterexample: Counterexample | None = None
    reason: str | None = None


def evaluate_at(claim: Claim | ResolvedClaim, values: Mapping[str, str]) -> Evaluation:
    """`values` are written as in a `Counterexample`. Bad ones raise `InputError`.

    Binders with ranges and actions that are left out take all their values, and a name that a
    hypothesis fixes may be left out too.
    """
    try:
        problem = Problem(resolved(claim))
    except Unsupported:
        return Evaluation(Truth.UNKNOWN, reason="this claim cannot be evaluated")
    entries, chosen, drawn = _sorted_out(problem, values)
    cells: dict[Cell, fm.Form] = {}
    missing: list[Cell] = []

    def lookup(cell: Cell) -> fm.Form:
        for known in (cell, Cell(cell.name, cell.indices)):
            if known in cells:
                return cells[known]
        missing.append(cell)
        raise Unknown

    named = {cell.name for cell, _, _ in entries}
    formulas = {name: each for name, each in find_formulas(problem).items() if name not in named}
    adaptive = frozenset(cell.name for cell, history, _ in entries if history)
    valuation, meter = Valuation(lookup, adaptive, formulas), Meter(_STEPS)
    world = World(problem, valuation, Rigorous(meter, PRECISIONS[0]))
    finding = Finding(Truth.EXCLUDED)
    try:
        # What a round's draws give may depend on values that follow a shorter history.
        for cell, history, value in sorted(entries, key=lambda each: len(each[1])):
            cells |= {cell._replace(history=path): value for path in paths_with(world, history)}
        starts = paths_with(world, drawn)
    except (Unknown, OutOfSteps):
        starts, finding = [], Finding(Truth.UNKNOWN)
    for start in starts:
        world, found = judge_rigorously(
            problem, valuation, meter, chosen=chosen, start=start, thorough=True
        )
        finding = min(found, finding, key=lambda each: _WORST_FIRST.index(each.truth))
        if finding.fails:
            break
    if finding.fails:
        return Evaluation(finding.truth, counterexample_at(world, finding))
    if finding.hypothesis is not None and finding.truth == Truth.EXCLUDED:
        return Evaluation(finding.truth, reason=f"{text_of(finding.hypothesis)} does not hold")
    reasons = {
        Truth.EXCLUDED: "these values are outside the claim's ranges, or cannot happen",
        Truth.UNKNOWN: _lacking(world, missing[0]) if missing else "evaluation cannot settle it",
    }
    return Evaluation(finding.truth, reason=reasons.get(finding.truth))


def _lacking(world: World[Real], cell: Cell) -> str:
    entry = entry_expression(cell)
    after = Assignment(entry, ex.Hole(), history_of(world, cell.history))
    return f"{show(entry)}{after.condition} has no value"


def _sorted_out(
    problem: Problem, values: Mapping[str, str]
) -> tuple[list[tuple[Cell, Rounds, fm.Form]], dict[str, int], Rounds]:
    """The free values with the draws that they follow, the values of binders, and the draws."""
    parts = (each for each in fm.walk(problem.claim.statement) if isinstance(each, fm.ForAll))
    binders = (*problem.claim.binders, *(each.binder for each in parts))
    bound = {binder.variable.name for binder in binders}
    entries, chosen, drawn = [], {}, defaultdict[int, dict[str, Told]](dict)
    for key, text in values.items():
        (cell, history), position = _cell(key), Position(f"<{key}>", 1, 1)
        free = problem.free.get(cell.name)
        if free is not None and len(free.parameters) == len(cell.indices):
            if history and not _may_follow(problem, cell, history):
                message = "only an adversary's or a policy's value follows the earlier draws."
                raise InputError(message, position)
            value = _given_value(text, problem, position)
            if problem.is_whole(cell.name) and not value.free:
                value = fm.numeral(_whole(text, position))
            entries.append((cell, history, value))
        elif cell.name in problem.draw_names and len(cell.indices) == 1:
            drawn[cell.indices[0]][cell.name] = _told(text, position)
        elif cell.name in bound and not cell.indices:
            chosen[cell.name] = _whole(text, position)
        else:
            hint = did_you_mean(cell.name, {*problem.free, *bound} - {cell.name})
            raise InputError(f"the claim has no value `{key}` to choose.{hint}")
    if sorted(drawn) != list(range(1, len(drawn) + 1)):
        raise InputError("give the actions from round 1 on, with no gap.")
    return entries, chosen, [drawn[round_] for round_ in sorted(drawn)]


def _may_follow(problem: Problem, cell: Cell, history: Rounds) -> bool:
    if not all(each.keys() <= set(problem.draw_names) for each in history):
        return False
    if problem.is_adversary(cell.name):
        return len(history) == cell.indices[0] - 1
    return problem.free[cell.name].random


def _cell(key: str) -> tuple[Cell, Rounds]:
    if not (parts := _KEY.fullmatch("".join(key.split()))):
        raise InputError(f"`{key}` is not a name such as `k`, `p[1]` or `x[2,1] after A = 1`.")
    indices = tuple(map(int, parts[2].split(","))) if parts[2] else ()
    rounds = defaultdict[int, dict[str, Told]](dict)
    for name, listed in re.findall(f"{_HISTORY}(?:and|$)", parts[3] or ""):
        for round_, text in enumerate(listed.split(",")):
            rounds[round_][plain_name(name)] = _told(text, Position(f"<{key}>", 1, 1))
    return Cell(plain_name(parts[1]), indices), list(rounds.values())


def _told(text: str, position: Position) -> Told:
    text = "".join(text.split())
    if re.fullmatch(_DRAWN, text):
        with suppress(ValueError, ZeroDivisionError):
            return Row(int(text[4:-1])) if text.startswith("row") else Fraction(text)
    raise InputError("a draw gives a number such as `1/2`, or a table's `row(2)`.", position)


def _given_value(text: str, problem: Problem, position: Position) -> fm.Form:
    value = resolve(problem.claim.scope, parse_expression(text, position))
    if value.sort not in ("integer", "real"):
        raise InputError("this has to be a number.", position)
    return value


def _whole(text: str, position: Position) -> int:
    if not re.fullmatch(r"-?[0-9]{1,30}", text.strip()):
        raise InputError("this has to be a whole number.", position)
    return int(text)
