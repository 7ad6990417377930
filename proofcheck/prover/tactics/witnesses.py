"""Proves that something exists by a witness, and takes a witness from a fact that says so."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, permutations, product

from proofcheck import kernel
from proofcheck.certify.foundation import VECTOR
from proofcheck.certify.shapes import ZERO, arguments, to_real
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import (
    INT,
    REAL,
    Term,
    Type,
    Var,
    app,
    lam,
    num,
    op,
    operands,
    substitute,
    var,
)
from proofcheck.prover.algebra.matching import all_matches
from proofcheck.prover.algebra.rewriting import rewriting
from proofcheck.prover.context import Context
from proofcheck.prover.facts import Clause
from proofcheck.prover.logic import apply, close, specialized
from proofcheck.prover.subterms import (
    FALSE,
    all_subterms,
    has_existential,
    is_arithmetic,
    is_existential,
    order,
)
from proofcheck.prover.tactics.gathering import GoalProver, try_premises
from proofcheck.prover.tactics.goals import Goal

# How many values are tried for one unknown.
MOST_WITNESSES = 8
# Of the witnesses that facts gave, how many of the latest are put into a cited fact.
MOST_TAKEN = 4


def _negation(statement: Term) -> Term:
    negated = operands(statement, "not")
    return negated[0] if negated else op("not", statement)


def by_a_like_fact(goal: Goal) -> Theorem | None:
    """A fact for all values, of which the goal is an instance."""
    for clause in goal.context.clauses:
        for matched in all_matches(clause.conclusion, goal.stated):
            if substitute(clause.conclusion, matched) is not goal.stated:
                continue
            options = (
                [matched[unknown]] if unknown in matched else _variables(goal.context, unknown.type)
                for unknown in clause.variables
            )
            for values in islice(product(*options), MOST_WITNESSES):
                instance = specialized(clause.theorem, values)
                found = try_premises(goal.context, clause, instance, goal.prover)
                if found and found.statement is goal.stated:
                    return found
    return None


def _variables(context: Context, type: Type) -> list[Var]:
    """Those that the facts are about. The witnesses that facts gave come first."""
    facts = (*context.ground, *(clause.theorem for clause in context.clauses))
    free = frozenset[Var]().union(*(fact.statement.free for fact in facts))
    return sorted((each for each in free if each.type is type), key=order, reverse=True)


def promises(context: Context) -> list[Theorem | Clause]:
    """The facts that say that one thing exists, perhaps under premises."""
    ground = (fact for fact in context.ground if is_existential(fact.statement))
    guarded = (clause for clause in context.clauses if not clause.variables)
    return [*ground, *(clause for clause in guarded if is_existential(clause.conclusion))]


def without(context: Context, facts: Sequence[Theorem | Clause]) -> Context:
    return replace(
        context,
        ground=tuple(fact for fact in context.ground if fact not in facts),
        clauses=tuple(clause for clause in context.clauses if clause not in facts),
    )


def from_witnesses_of_facts(goal: Goal) -> Theorem | None:
    kept = promises(goal.context)
    rest = without(goal.context, kept)
    facts = (
        try_premises(rest, fact, fact.theorem, goal.prover) if isinstance(fact, Clause) else fact
        for fact in kept
    )
    usable = [fact for fact in facts if fact and is_existential(fact.statement)]
    return _with_witnesses(rest, usable, [], goal) if usable else None


def _with_witnesses(
    context: Context, facts: Sequence[Theorem], taken: Sequence[Term], goal: Goal
) -> Theorem | None:
    """If the goal follows for any witness, then its negation would leave no witness."""
    if not facts:
        informed = context.knowing(_cited_at(context, taken), cited=True)
        return goal.prover(rewriting(informed), goal.stated)
    inner, introduced, (tail,) = context, list[Term](), arguments(facts[0].statement)
    while parts := operands(tail, "forall") or operands(tail, "->"):
        if len(parts) == 1:
            assert parts[0].type.argument is not None
            inner, witness = inner.fresh(parts[0].type.argument)
            introduced.append(witness)
            tail = app(parts[0], witness)
        else:
            inner, tail = inner.assuming(parts[0]), parts[1]
            introduced.append(parts[0])
    property_ = _negation(tail)
    taken = [*taken, *(item for item in introduced if isinstance(item, Var))]
    found = _with_witnesses(inner.assuming(property_), facts[1:], taken, goal)
    if found is None:
        return None
    doubt = op("not", goal.stated)
    lacks_it = context.entails([kernel.discharge(property_, found), kernel.assume(doubt)], tail)
    none_exists = kernel.discharge(doubt, close(lacks_it, introduced))
    return context.entails([none_exists, facts[0]], goal.stated)


def _cited_at(context: Context, witnesses: Sequence[Term]) -> Iterator[Theorem]:
    """An author cannot name a witness, and so cites a fact about whatever has its property."""
    for clause in (clause for clause in context.clauses if clause.cited and clause.variables):
        types = [unknown.type for unknown in clause.variables[: len(witnesses)]]
        orders = permutations(witnesses[-MOST_TAKEN:], len(types))
        for values in (each for each in orders if [value.type for value in each] == types):
            actual = dict(zip(clause.variables, values, strict=False))
            hard = (substitute(guard, actual) for guard in clause.guards if has_existential(guard))
            if all(map(context.stating, hard)):
                yield specialized(clause.theorem, values)


def by_witness(goal: Goal) -> Theorem | None:
    """The author's values if there are any, or else some that are in sight, or a contradiction."""
    (denial,) = arguments(goal.stated)
    context = replace(goal.context, witnesses=())
    refuted = _refuted(context, kernel.assume(denial), goal.context.witnesses, goal.prover)
    if refuted is None and not goal.context.witnesses:
        contradiction = goal.prover(rewriting(context.assuming(denial)), FALSE)
        refuted = [contradiction] if contradiction else None
    if refuted is None:
        return None
    absurd = context.entails(refuted, goal.stated)
    return context.entails([kernel.discharge(denial, absurd)], goal.stated)


def _refuted(
    context: Context, denial: Theorem, given: Sequence[Term], prover: GoalProver
) -> list[Theorem] | None:
    """An instance of the denial, and a theorem that contradicts it."""
    if predicate := operands(denial.statement, "forall"):
        for value in _values(context, predicate[0], given[:1]):
            if found := _refuted(context, apply(denial, value), given[1:], prover):
                return found
        return None
    if implication := operands(denial.statement, "->"):
        premise = prover(context, implication[0])
        return premise and _refuted(context, apply(denial, premise), given, prover)
    # What is left of the author's values is for an `exists` inside this one.
    inner = replace(context, witnesses=tuple(given)) if given else context
    opposite = prover(inner, _negation(denial.statement))
    return opposite and [denial, opposite]


def _values(context: Context, predicate: Term, given: Sequence[Term]) -> Iterable[Term]:
    type = predicate.type.argument
    assert type is not None
    found = given or [*_like_facts(context, predicate, type), *_in_sight(context, predicate, type)]
    converted = (to_real(value) if type is REAL else value for value in found)
    return islice(dict.fromkeys(e for e in converted if e.type is type), MOST_WITNESSES)


def _like_facts(context: Context, predicate: Term, type: Type) -> Iterator[Term]:
    """Values at which a part of the statement looks like a fact."""
    unknown = var("?witness", type)
    parts = [part for part in all_subterms([app(predicate, unknown)]) if unknown in part.free]
    for part in sorted(parts, key=lambda part: -part.size):
        for fact in reversed(context.ground):
            yield from (e[unknown] for e in all_matches(part, fact.statement) if unknown in e)


def _in_sight(context: Context, predicate: Term, type: Type) -> Iterator[Term]:
    """The witnesses that facts gave, the statement's own parts, 0 and 1, and other variables."""
    variables = _variables(context, type)
    yield from (variable for variable in variables if variable.name.startswith("~"))
    own = (part for part in all_subterms([predicate]) if part.type is type)
    yield from sorted((part for part in own if not is_arithmetic(part)), key=lambda e: e.size)
    if type in (INT, REAL):
        yield from (num(0, type), num(1, type))
    if type is VECTOR:
        yield lam(var("index", INT), ZERO)
    yield from variables
