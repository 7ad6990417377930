"""Proves one goal from the facts of a context: in each reading, with ever more effort."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

from proofcheck import kernel
from proofcheck.certify.shapes import arguments, head_of
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import Const, Term, app, op, operator_of
from proofcheck.program.translation.denotations import library_name
from proofcheck.program.translation.shapes import constants
from proofcheck.prover.algebra.outcomes import known
from proofcheck.prover.algebra.rewriting import rewriting
from proofcheck.prover.algebra.side import (
    is_plain_definition,
)
from proofcheck.prover.budget import GaveUp
from proofcheck.prover.context import Context, Mode
from proofcheck.prover.logic import restate_back, unfold_head
from proofcheck.prover.subterms import (
    is_existential,
    right_of,
)
from proofcheck.prover.tactics.cases import from_both
from proofcheck.prover.tactics.goals import Effort, Goal
from proofcheck.prover.tactics.minimisers import describing, undescribed
from proofcheck.prover.tactics.readings import (
    abbreviations,
    readings,
    unfolding_choices,
    with_updates,
)
from proofcheck.prover.tactics.strategies import QUICK, STRATEGIES, STRUCTURAL, part_by_part

# Each effort is tried in every reading of a line before the next.
_GUESSING = Effort(structural=True, guesses=1, behind=True)
_BRIEF = Effort(structural=True, nonlinear=True, is_brief=True)
_NONLINEAR = Effort(structural=True, nonlinear=True, behind=True)
LIGHT = (QUICK, STRUCTURAL, _GUESSING)
DIRECT = (QUICK, STRUCTURAL, _NONLINEAR)
FULL = (QUICK, STRUCTURAL, _BRIEF, _GUESSING, _NONLINEAR, replace(_NONLINEAR, guesses=2))


def prove_line(
    context: Context,
    goal: Term,
    cited: Sequence[Theorem] = (),
    definitions: Sequence[Const] = (),
    any_definition: bool = False,
    efforts: Sequence[Effort] = FULL,
) -> Theorem | None:
    """The goal, from the context, the cited facts and the named definitions, or any of them."""
    context = rewriting(_with_minimisers(context, goal, cited))
    choices = (
        unfolding_choices(context, goal, definitions) if any_definition else [tuple(definitions)]
    )
    if cited and not any_definition:
        choices += abbreviations(context, goal, cited, definitions)
    choices += with_updates(context, definitions)
    has_definitions = any(is_plain_definition(context, constant) for constant in constants(goal))
    for effort in efforts:
        looks_behind = has_definitions and effort.behind
        # A brief effort is only a shortcut, and must leave the later ones all their room.
        with context.state.budget.side_trial() if effort.is_brief else nullcontext():
            for reading in readings(context, goal, cited, choices):
                chosen = reading.in_mode(Mode.BEHIND_DEFINITIONS) if looks_behind else reading
                if found := prove(chosen, goal, effort):
                    return found
    return None


def _with_minimisers(context: Context, goal: Term, cited: Sequence[Theorem]) -> Context:
    """Those that the line itself names are described once, for all its readings and efforts."""
    if not (minimisers := undescribed(context, [goal])):
        return context

    def existence(described: Context, statement: Term) -> Theorem | None:
        return prove_line(described, statement, cited, efforts=DIRECT)

    return describing(context, minimisers, goal, existence)


def prove(context: Context, goal: Term, effort: Effort) -> Theorem | None:
    def attempt() -> Theorem | None:
        try:
            return _prove(context, goal, effort)
        except GaveUp:
            return None

    # Each theorem is kept with the strategies that it came from, for the trace of a later use.
    proved: dict[Term, tuple[Theorem, list[str]]] = context.memoized("proved", dict)
    closed = context.state.budget.trace.closed
    if goal in proved:
        theorem, strategies = proved[goal]
        closed += strategies
        return theorem
    start = len(closed)
    found = context.memoized(("prove", goal, effort), attempt)
    if found:
        proved[goal] = found, closed[start:]
    return found or (proved[goal][0] if goal in proved else None)


def _prove(context: Context, goal: Term, effort: Effort) -> Theorem | None:
    context.spend()
    if fact := context.stating(goal):
        return fact
    name, parts = operator_of(goal), arguments(goal)
    if name == "forall":
        assert parts[0].type.argument is not None
        inner, variable = context.fresh(parts[0].type.argument)
        found = prove(inner, app(parts[0], variable), effort)
        return found and kernel.generalize(variable, found)
    if name == "->":
        found = prove(rewriting(context.assuming(parts[0])), parts[1], effort)
        return found and kernel.discharge(parts[0], found)
    if name == "and":
        return from_both(context, goal, parts, partial(prove, effort=effort))
    if name == "not" and is_existential(parts[0]):
        found = prove(context, arguments(parts[0])[0], effort)
        return found and context.entails([found], goal)
    if library_name(goal) == "is_known" and (found := known(context, *parts)):
        return found
    if head_of(goal) in context.unfolding or library_name(goal) == "is_known":
        equation = unfold_head(goal)
        found = prove(context, right_of(equation), effort)
        return found and restate_back(equation, found)
    return _by_strategies(context, goal, effort) or _composite(context, goal, effort)


def _composite(context: Context, goal: Term, effort: Effort) -> Theorem | None:
    """Two functions agree at each point; `a or b` follows from b wherever a fails."""
    name, parts = operator_of(goal), arguments(goal)
    if name == "=" and (type := parts[0].type.argument):
        inner, variable = context.fresh(type)
        found = prove(inner, op("=", *(app(function, variable) for function in parts)), effort)
        return found and kernel.extensionality(variable, found)
    alternatives = []
    if name == "or":
        alternatives = [op("->", op("not", a), b) for a, b in (parts, parts[::-1])]
    elif name == "!=":
        alternatives = [op(">", *parts), op("<", *parts)]
    if not effort.structural:
        return None
    for alternative in alternatives:
        if found := prove(context, alternative, effort):
            return context.entails([found], goal)
    return None


def _by_strategies(context: Context, stated: Term, effort: Effort) -> Theorem | None:
    goal, trace = Goal(context, stated, effort, prove), context.state.budget.trace
    for strategy in STRATEGIES:
        try:
            is_apt = strategy.is_affordable(effort) and strategy.fits(goal)
        except GaveUp:
            # The goal is too large to have a normal form, but its parts may not be.
            return part_by_part(goal)
        if is_apt and (found := trace.tried(strategy.name, partial(strategy.prove, goal))):
            return found
    return None
