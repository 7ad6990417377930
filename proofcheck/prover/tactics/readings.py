"""The ways in which a line's reasons can be put to use, the likeliest first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from proofcheck.certify.foundation import ACTION
from proofcheck.certify.shapes import START, ZERO, arguments, head_of
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import BOOL, Const, Lam, Term
from proofcheck.program.translation.denotations import library_name
from proofcheck.program.translation.shapes import constants, relation
from proofcheck.prover.algebra.rewriting import rewriting
from proofcheck.prover.algebra.side import definition_clauses
from proofcheck.prover.budget import GaveUp
from proofcheck.prover.context import Context

Choice = tuple[Const, ...]


def readings(
    context: Context, goal: Term, cited: Sequence[Theorem], choices: Sequence[Choice]
) -> Iterator[Context]:
    """Equations as rewrite rules, for each choice of definitions; then as plain facts."""
    facts = tuple((fact.statement, fact.hypotheses) for fact in cited)
    pairs = []
    for unfolding in choices:
        read = partial(_with_rules, context, cited, unfolding)
        pairs.append(context.memoized(("reading", facts, unfolding), read))
        yield pairs[-1][1]
    informed, ruled = pairs[0]
    if _has_conditional_expectation(goal):
        yield ruled.using("known")
    # If none of its rules has rewritten anything, the first reading has been the last one too.
    own_rules = ruled.rules[context.standing_rules :]
    if informed.unfolding or not context.state.used_rules.isdisjoint(own_rules):
        yield informed.memoized("as facts", partial(_as_facts, informed))


def _with_rules(
    context: Context, cited: Sequence[Theorem], unfolding: Choice
) -> tuple[Context, Context]:
    """The context with the cited facts; and that with its equations as rules."""
    informed = context
    if cited or unfolding:
        properties = [fact for fact in context.ground if head_of(fact.statement) in unfolding]
        informed = replace(context, unfolding=unfolding).knowing([*cited, *properties], True)
        informed = informed.apart() if properties else informed
    try:
        return informed, rewriting(informed)
    except GaveUp:
        return informed, replace(informed, recent=())


def _as_facts(informed: Context) -> Context:
    equations = (replace(clause, cited=True) for clause in definition_clauses(informed))
    return replace(
        informed.apart() if informed.unfolding else informed,
        clauses=(*informed.clauses, *equations),
        unfolding=tuple(filter(_is_property, informed.unfolding)),
        recent=(),
        rules=informed.rules[: informed.standing_rules],
    )


def _has_conditional_expectation(term: Term) -> bool:
    if isinstance(term, Lam):
        return _has_conditional_expectation(term.body)
    if library_name(term) == "expect" and arguments(term)[-1] is not START:
        return True
    return any(map(_has_conditional_expectation, arguments(term)))


def _is_property(constant: Const) -> bool:
    type = constant.type
    while type.result is not None:
        type = type.result
    return type is BOOL


def unfolding_choices(context: Context, goal: Term, named: Sequence[Const]) -> list[Choice]:
    """What a bare `definition` may mean. The last choice is every definition within reach.

    The first unfolds what stands on one side only. The others take ever more, from the latest
    definition back, since a later one is written in terms of the earlier.
    """
    ranked = sorted(_reachable(context, goal), key=lambda constant: _rank(context, constant))
    growing = [ranked[:count] for count in range(1, len(ranked) + 1)]
    # A recursion drags in a whole earlier round, so it is first left folded.
    plain = [[name for name in choice if not _is_recursive(context, name)] for choice in growing]
    choices = (_one_sided(context, goal), *plain, *growing)
    distinct = {frozenset(choice): (*named, *choice) for choice in choices if choice}
    return list(distinct.values()) or [tuple(named)]


def abbreviations(
    context: Context, goal: Term, cited: Sequence[Theorem], named: Sequence[Const]
) -> list[Choice]:
    """A fact about x is one about y = 1 − x too: unfold what is made only of what is cited."""
    spoken_of = set[Const]().union(*(constants(fact.statement) for fact in cited))
    in_sight = constants(goal).union(*(_body(context, constant) or () for constant in named))
    found = []
    for constant in sorted(in_sight - spoken_of - set(named), key=lambda constant: constant.name):
        parts = {used for used in _body(context, constant) or () if used is not ACTION}
        if parts and parts <= spoken_of and not _is_recursive(context, constant):
            found.append(constant)
    return [(*named, *found)] if found else []


def with_updates(context: Context, named: Sequence[Const]) -> list[Choice]:
    """A line that reads S[t] below its update has that update in it, so S[t] must unfold too."""
    definitions = filter(None, map(context.definition, named))
    states = (state for definition in definitions for state in definition.written_out)
    choice = tuple(dict.fromkeys([*named, *states]))
    return [choice] if len(choice) > len(set(named)) else []


def _body(context: Context, constant: Const) -> set[Const] | None:
    """What the constant's definition mentions, if it is one of the author's that can unfold."""
    definition = context.definition(constant)
    if definition is None or definition.foundation or not definition.equations:
        return None
    values = (arguments(clause.conclusion)[1] for clause in definition.equations)
    return set[Const]().union(*map(constants, values))


def _rank(context: Context, constant: Const) -> tuple[int, str]:
    definition = context.definition(constant)
    return (-definition.height if definition else 0, constant.name)


def _is_recursive(context: Context, constant: Const) -> bool:
    definition = context.definition(constant)
    return definition is not None and definition.recursive


def _reachable(context: Context, goal: Term) -> set[Const]:
    found: set[Const] = set()
    pending = set(constants(goal))
    while pending:
        constant = pending.pop()
        if constant not in found and (body := _body(context, constant)) is not None:
            found.add(constant)
            pending |= body
    return found


def _one_sided(context: Context, goal: Term) -> list[Const]:
    compared = relation(goal)
    sides = (compared.left, compared.right) if compared else (goal, ZERO)
    left, right = (set(constants(term)) for term in sides)
    chosen: list[Const] = []
    while differing := [
        constant
        for constant in left ^ right
        if constant not in chosen
        and _body(context, constant) is not None
        and not _is_recursive(context, constant)
    ]:
        constant = min(differing, key=lambda constant: _rank(context, constant))
        chosen.append(constant)
        holder = left if constant in left else right
        holder.remove(constant)
        holder |= _body(context, constant) or set()
    return chosen
