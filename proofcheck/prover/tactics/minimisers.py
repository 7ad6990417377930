"""What is known of an `argmin` over a set, once it is shown to exist."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import combinations

from proofcheck import kernel
from proofcheck.certify.foundation import MINIMISERS, VECTOR, has_minimiser, is_minimiser
from proofcheck.certify.shapes import arguments, head_of, local_variable, to_real
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import INT, REAL, Lam, Term, app, lam, op, operands
from proofcheck.program.translation.shapes import constants
from proofcheck.prover.algebra.rewriting import rewriting
from proofcheck.prover.context import Context
from proofcheck.prover.logic import apply, close, unfold_head
from proofcheck.prover.subterms import order, right_of
from proofcheck.prover.tactics.gathering import GoalProver
from proofcheck.prover.tactics.goals import Goal


@lru_cache(maxsize=1 << 14)
def minimisers_in(term: Term) -> tuple[Term, ...]:
    """Those that mention no bound variable. One inside another's set or function is left out."""
    if constants(term).isdisjoint(MINIMISERS.values()):
        return ()
    if head_of(term) in MINIMISERS.values():
        minimiser = app(head_of(term), *arguments(term)[:2])
        return () if minimiser.loose else (minimiser,)
    parts = (term.body,) if isinstance(term, Lam) else arguments(term)
    return tuple(dict.fromkeys(found for part in parts for found in minimisers_in(part)))


def undescribed(context: Context, statements: Iterable[Term]) -> list[Term]:
    found = dict.fromkeys(each for term in statements for each in minimisers_in(term))
    return [minimiser for minimiser in found if minimiser not in context.described]


def behind_definitions(goal: Goal) -> list[Term]:
    return undescribed(goal.context, (goal.normal, *(fact.statement for fact in goal.facts)))


def with_minimisers(goal: Goal) -> Theorem | None:
    informed = describing(goal.context, behind_definitions(goal), goal.normal, goal.prover)
    return goal.prover(rewriting(informed), goal.stated)


def describing(context: Context, minimisers: list[Term], goal: Term, prover: GoalProver) -> Context:
    """Each that exists is in its set, and is no worse than any point there."""
    context = replace(context, described=context.described.union(minimisers))
    wanted = {minimiser: has_minimiser(*arguments(minimiser)) for minimiser in minimisers}
    shown = {minimiser: prover(context.plain(), wanted[minimiser]) for minimiser in wanted}
    facts = [_is_best(context, minimiser, found) for minimiser, found in shown.items() if found]
    in_sight = [*minimisers, *sorted(goal.free, key=order)]
    chosen = [*map(to_real, context.witnesses)]
    ground = tuple(fact for fact in context.ground if fact.statement not in wanted.values())
    informed = replace(context, ground=ground).knowing(facts)
    informed = informed.knowing(_compared(context, facts, in_sight))
    cited = (*_compared(context, facts, chosen), *_equal(context, minimisers, prover))
    return informed.knowing(cited, cited=True)


def _is_best(context: Context, minimiser: Term, existence: Theorem) -> Theorem:
    """If the chosen point were not best, then by the axiom of choice no point would be."""
    unfolding = unfold_head(minimiser)
    chosen = right_of(unfolding)
    inside, objective = arguments(minimiser)
    point = local_variable("p", minimiser.type, minimiser)
    is_best = lam(point, is_minimiser(inside, objective, point))
    as_vector = lam(local_variable("i", INT), point) if point.type is REAL else point
    implied = apply(kernel.axiom("choice"), arguments(chosen)[0], as_vector)
    same = kernel.congruence(is_best, unfolding)
    conclusion = app(is_best, minimiser)
    doubt = op("not", conclusion)
    is_not = context.entails([implied, same, kernel.assume(doubt)], op("not", app(is_best, point)))
    return context.entails([close(is_not, [doubt, point]), existence], conclusion)


def _compared(context: Context, facts: list[Theorem], rivals: list[Term]) -> Iterator[Theorem]:
    for is_best in facts:
        _, general = operands(is_best.statement, "and")
        (predicate,) = arguments(general)
        fact = context.entails([is_best], general)
        yield from (apply(fact, rival) for rival in rivals if rival.type is predicate.type.argument)


def _equal(context: Context, minimisers: list[Term], prover: GoalProver) -> Iterator[Theorem]:
    """Two are equal if their set is the same, and their functions differ only in spelling."""
    for first, second in combinations(minimisers, 2):
        (inside, function), (other_inside, other_function) = arguments(first), arguments(second)
        if inside is other_inside and (
            same := prover(context.plain(), op("=", function, other_function))
        ):
            equal = kernel.congruence(head_of(first), inside, same)
            if first.type is VECTOR:
                index, vector = local_variable("i", INT), local_variable("v", VECTOR)
                equal = close(kernel.congruence(lam(vector, app(vector, index)), equal), [index])
            yield equal
