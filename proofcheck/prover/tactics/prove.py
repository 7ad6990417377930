"""Proves one goal from the facts of a context: the order in which the methods are tried."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import tee

from proofcheck import kernel
from proofcheck.certify.shapes import ZERO, arguments, head_of
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import Const, Term, app, op, operator_of
from proofcheck.program.translation.denotations import library_name
from proofcheck.program.translation.shapes import Relation, binding, constants, relation
from proofcheck.prover.algebra.discrete import is_piecewise
from proofcheck.prover.algebra.normal import normal, normalised
from proofcheck.prover.algebra.outcomes import known
from proofcheck.prover.algebra.polynomials import expand
from proofcheck.prover.algebra.rewriting import rewriting
from proofcheck.prover.algebra.side import (
    BEHIND,
    binder_signs,
    definition_signs,
    is_plain_definition,
    nearby,
    side,
)
from proofcheck.prover.budget import GaveUp
from proofcheck.prover.context import Context
from proofcheck.prover.logic import restate_back, unfold_head
from proofcheck.prover.subterms import (
    atoms,
    right_of,
    subterms,
)
from proofcheck.prover.tactics import decompose
from proofcheck.prover.tactics.by_z3 import linear, nonlinear, with_products
from proofcheck.prover.tactics.cases import after_substituting, by_cases, from_both, with_facts
from proofcheck.prover.tactics.gathering import GoalProver, gather
from proofcheck.prover.tactics.lifting import lifted
from proofcheck.prover.tactics.moves import usual_moves
from proofcheck.prover.tactics.readings import abbreviations, readings, unfolding_choices


@dataclass(frozen=True)
class Effort:
    """With none of these, a goal is settled by normal forms and linear arithmetic alone.

    `structural` allows going under binders, multiplying facts and splitting cases. `guesses` is
    how many steps in a row may be taken that can well lead from a true goal to a false one.
    With `behind`, the sign of a defined name is read off its definition, cited or not.
    """

    structural: bool = False
    guesses: int = 0
    nonlinear: bool = False
    behind: bool = False


# Each effort is tried in every reading of a line before the next.
_NONLINEAR = Effort(True, nonlinear=True, behind=True)
LIGHT = (Effort(), Effort(True), Effort(True, guesses=1, behind=True))
DIRECT = (Effort(), Effort(True), _NONLINEAR)
FULL = (*LIGHT, _NONLINEAR, replace(_NONLINEAR, guesses=2))


def prove_line(
    context: Context,
    goal: Term,
    cited: Sequence[Theorem] = (),
    definitions: Sequence[Const] = (),
    any_definition: bool = False,
    efforts: Sequence[Effort] = FULL,
) -> Theorem | None:
    """The goal, from the context, the cited facts and the named definitions, or any of them."""
    context = rewriting(context)
    choices = (
        unfolding_choices(context, goal, definitions) if any_definition else [tuple(definitions)]
    )
    if cited and not any_definition:
        choices += abbreviations(context, goal, cited, definitions)
    copies = tee(readings(context, goal, cited, choices), len(efforts))
    has_definitions = any(is_plain_definition(context, each) for each in constants(goal))
    for effort, ways in zip(efforts, copies, strict=True):
        looks_behind = has_definitions and effort.behind
        for reading in ways:
            if found := prove(reading.using(BEHIND) if looks_behind else reading, goal, effort):
                return found
    return None


def prove(context: Context, goal: Term, effort: Effort) -> Theorem | None:
    def attempt() -> Theorem | None:
        try:
            return _prove(context, goal, effort)
        except GaveUp:
            return None

    proved: dict[Term, Theorem] = context.remember("proved", dict)
    if goal not in proved and (found := context.remember(("prove", goal, effort), attempt)):
        proved[goal] = found
    return proved.get(goal)


def _prove(context: Context, goal: Term, effort: Effort) -> Theorem | None:
    context.spend()
    for fact in context.ground:
        if fact.statement is goal:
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
    if library_name(goal) == "is_known" and (found := known(context, *parts)):
        return found
    if head_of(goal) in context.unfolding or library_name(goal) == "is_known":
        equation = unfold_head(goal)
        found = prove(context, right_of(equation), effort)
        return found and restate_back(equation, found)
    return _basic(context, goal, effort) or _composite(context, goal, effort)


def _composite(context: Context, goal: Term, effort: Effort) -> Theorem | None:
    """Two functions agree at each point; `a or b` follows from b wherever a fails."""
    name, parts = operator_of(goal), arguments(goal)
    if name == "=" and (type := parts[0].type.argument):
        inner, variable = context.fresh(type)
        found = prove(inner, op("=", *(app(each, variable) for each in parts)), effort)
        return found and kernel.extensionality(variable, found)
    alternatives = []
    if name == "or":
        alternatives = [op("->", op("not", a), b) for a, b in (parts, parts[::-1])]
    elif name == "!=":
        alternatives = [op(">", *parts), op("<", *parts)]
    for alternative in alternatives if effort.structural else ():
        if found := prove(context, alternative, effort):
            return context.entails([found], goal)
    return None


def _basic(context: Context, goal: Term, effort: Effort) -> Theorem | None:
    compared = relation(goal)
    if _may_be_evident(goal) and (found := side(context, goal, unfold=True)):
        return found
    prover = partial(prove, effort=effort)
    try:
        equation = normal(context, goal)
    except GaveUp:
        return _by_parts(context, goal, prover)
    target = right_of(equation)
    sides = relation(target)
    if sides and sides.kind == "=" and sides.left is sides.right:
        return restate_back(equation, kernel.reflexive(sides.left))
    # Two totals over one range are most often compared term by term, which is also the cheapest.
    if compared and binding(compared.left) and (direct := _by_parts(context, goal, prover)):
        return direct
    facts = gather(context, [goal, target], prover)
    found = linear(context, target, facts)
    if found is None and effort.structural:
        if direct := _by_parts(context, goal, prover):
            return direct
        found = _normal_goal(context, target, goal, facts, effort)
    return found and restate_back(equation, found)


def _may_be_evident(goal: Term) -> bool:
    """The quick prover knows of a sum only its sign, and of an equation very little."""
    compared = relation(goal)
    if compared is None:
        return True
    about_sign = ZERO in (compared.left, compared.right)
    return compared.kind != "=" and (about_sign or not any(map(binding, subterms(goal))))


def _by_parts(context: Context, goal: Term, prover: GoalProver) -> Theorem | None:
    compared = relation(goal)
    found = compared and decompose.by_parts(context, compared, prover)
    found = found or (compared and decompose.by_magnitudes(context, compared, prover))
    return context.entails([found], goal) if found else None


def _normal_goal(
    context: Context, goal: Term, stated: Term, facts: list[Theorem], effort: Effort
) -> Theorem | None:
    """Gather facts until arithmetic closes the goal, which is the normal form of `stated`."""
    prover = partial(prove, effort=effort)
    strays = 6 if effort.guesses or effort.nonlinear else 1
    if found := with_products(context, goal, facts, strays):
        return found
    for group in _further_facts(context, goal, stated, facts, effort):
        if new := list(group):
            facts += new
            if found := linear(context, goal, facts) or with_products(context, goal, facts, strays):
                return found
    if found := by_cases(context, goal, facts, prover):
        return found
    if effort.nonlinear and (found := nonlinear(context, goal, facts)):
        return found
    compared = relation(goal)
    kinds = {bound.kind for atom in atoms(goal) if (bound := binding(atom))}
    if compared and compared.kind == "=" and (kinds & {"max", "min"} or (kinds and effort.guesses)):
        sides = (compared.left, compared.right)
        return from_both(context, goal, [op("<=", *sides), op("<=", *sides[::-1])], prover)
    return None


def _further_facts(
    context: Context, goal: Term, stated: Term, facts: list[Theorem], effort: Effort
) -> Iterator[Iterable[Theorem]]:
    prover = partial(prove, effort=effort)
    guesser = partial(prove, effort=replace(effort, guesses=effort.guesses - 1))
    compared = relation(goal)
    yield filter(None, [after_substituting(context, goal, facts, prover)])
    if compared and _is_between_two_atoms(compared):
        yield decompose.paired_atoms(context, compared, prover)
    if compared and compared.kind == "=":
        yield decompose.shifted_extremes(context, compared, prover)
    if compared:
        yield from ([fact] for fact in decompose.termwise(context, compared, prover))
    # With a maximum on each side, one of them must go before anything else can help.
    is_between_extremes = compared and sum(1 for e in atoms(goal) if decompose.extreme(e)) > 1
    if compared and is_between_extremes and compared.kind in ("<", "<="):
        yield decompose.without_extreme(context, compared, prover)
    if compared and (effort.guesses or not is_between_extremes):
        yield from ([fact] for fact in decompose.pathwise(context, compared, prover))
    yield (normalised(context, fact) for fact in lifted(context, goal, prover))
    if stated is not goal and is_piecewise(stated):
        yield (normalised(context, fact) for fact in lifted(context, stated, prover))
    if compared and not is_between_extremes and compared.kind in ("<", "<="):
        yield decompose.without_extreme(context, compared, prover)
    signs = binder_signs(context, nearby(goal, facts), unfold=True)
    signs += definition_signs(context, nearby(goal, facts))
    yield [*signs, *usual_moves(context, goal, stated, facts)]
    if compared and any(operator_of(atom) == "inv" for atom in atoms(goal)):
        informed = with_facts(context, facts)
        yield decompose.without_denominator(informed, compared, prover, effort.nonlinear)
    if compared and effort.guesses:
        yield decompose.paired_atoms(context, compared, guesser)
        yield decompose.paired_summands(context, relation(stated) or compared, guesser)
        yield from (
            [fact] for fact in decompose.shared_out(context, compared, list(facts), guesser)
        )


def _is_between_two_atoms(goal: Relation) -> bool:
    """Then comparing the two by their parts is no guess."""
    terms = expand(goal.gap).terms
    return len(terms) == 2 and sum(terms.values()) == 0 and all(len(each) == 1 for each in terms)
