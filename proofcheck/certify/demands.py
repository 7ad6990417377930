"""The theorems that a record needs, if what is printed of it is to be true and to have a value."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from proofcheck.certify.algorithms import (
    as_table,
    draws_of,
    equations_of,
    is_distribution,
    picks_of,
    tables_of,
)
from proofcheck.certify.obligations import (
    Definedness,
    Obligation,
    Obligations,
    any_outcome,
    at,
    guarded,
    needing,
    on_any_outcome,
)
from proofcheck.certify.operators import operator_in, unfolded
from proofcheck.certify.records import (
    Algorithm,
    Assignment,
    Assumption,
    Declaration,
    Definition,
    Given,
    Parameter,
    Process,
    Result,
    Setting,
    Start,
    Symbol,
    hypotheses_of,
)
from proofcheck.certify.scope import on_this_outcome
from proofcheck.certify.shapes import arguments
from proofcheck.kernel.terms import Term, op


@dataclass(frozen=True)
class Demand:
    """A theorem of `goal` is needed, with no other hypotheses than those `allowed`.

    It may be an equation that something `defines`, which is of help to whoever has to prove it.
    """

    goal: Term
    allowed: frozenset[Term] = frozenset()
    defines: Definition | Algorithm | None = None


def of_setting(setting: Setting, definedness: Definedness) -> Iterator[Demand]:
    """Each hypothesis has a value under those before it, and the algorithm is as it is printed."""
    yield from _of_hypotheses(setting.declarations, (), definedness)
    allowed = frozenset(definedness.scope.hypotheses)
    for chances in (each.chances for each in setting.declarations if isinstance(each, Process)):
        sizes = _of_ranges(chances.parameters, chances.uses, definedness)
        yield from (Demand(each.term, allowed) for each in sizes)
    for algorithm in (each for each in setting.declarations if isinstance(each, Algorithm)):
        yield from (Demand(each, defines=algorithm) for each in equations_of(algorithm))
        obligations = (*of_lines(algorithm, definedness), *of_draws(algorithm, definedness))
        yield from (Demand(each.term, allowed) for each in obligations)
        if algorithm.frame:
            yield Demand(algorithm.frame.is_process, allowed)


def of_definition(definition: Definition, definedness: Definedness) -> Iterator[Demand]:
    yield Demand(op("=", definition.entry, unfolded(definition.body)), defines=definition)
    allowed = frozenset(definedness.scope.hypotheses)
    yield from (Demand(each.term, allowed) for each in of_recursion(definition, definedness))


def of_result(result: Result, definedness: Definedness) -> Iterator[Demand]:
    yield Demand(result.statement)
    shared = definedness.scope.hypotheses
    yield from _of_hypotheses(result.own, shared, definedness, own_givens(result))
    allowed = frozenset(shared).union(*map(hypotheses_of, result.own))
    obligations = of_statement(result.conclusion, result.uses, own_givens(result), definedness)
    yield from (Demand(each.term, allowed) for each in obligations)


def own_givens(result: Result) -> list[Symbol]:
    return [each for each in result.own if isinstance(each, Given)]


def _of_hypotheses(
    declarations: Iterable[Declaration],
    earlier: Iterable[Term],
    definedness: Definedness,
    own: Sequence[Symbol] = (),
) -> Iterator[Demand]:
    allowed = frozenset(earlier)
    for declaration in declarations:
        if isinstance(declaration, Assumption):
            obligations = definedness.of(declaration.statement, declaration.uses, own)
            yield from (Demand(each.term, allowed) for each in obligations)
        allowed = allowed.union(hypotheses_of(declaration))


def of_statement(
    statement: Term, uses: Sequence[Symbol], own: Sequence[Symbol], definedness: Definedness
) -> Obligations:
    """If it is about outcomes, so is each of its obligations. Some outcome is always possible."""
    operator = operator_in(statement)
    if operator is None or operator.kind not in ("always", "surely"):
        return definedness.of(statement, uses, own)
    frame = definedness.scope.frame if operator.kind == "surely" else None
    inside = definedness.of(on_this_outcome(arguments(statement)[-1]), uses, own)
    return guarded(inside, *any_outcome(frame))


def of_recursion(definition: Definition, definedness: Definedness) -> Obligations:
    """It has a value at all its arguments. Any other definition is seen to where it is used."""
    if definition.counter is None:
        return ()
    inside = definedness.of(definition.body, definition.in_sight)
    return on_any_outcome(_for_all(definition.parameters, inside), definedness.scope.frame)


def of_lines(algorithm: Algorithm, definedness: Definedness) -> Obligations:
    """Each line has a value in each round, on each possible outcome."""
    rounds, picks = algorithm.indices[0], picks_of(algorithm)
    found: list[Obligation] = []
    for line in algorithm.lines:
        indices = line.quantity.parameters[1:]
        if table := as_table(algorithm, line):
            # A table needs all its chances, but only the value that is picked.
            found += _for_all([rounds, table.choice], definedness.of(table.chance, algorithm.uses))
            picked = {table.choice.variable: picks[line.quantity]}
            found += _for_all([rounds], at(picked, definedness.of(table.value, algorithm.uses)))
        elif isinstance(line, Start):
            found += _for_all(indices, definedness.of(line.value, algorithm.uses))
        elif isinstance(line, Assignment):
            found += _for_all([rounds, *indices], definedness.of(line.value, algorithm.uses))
    choices = [table.choice for table in tables_of(algorithm)]
    found += _of_ranges([*algorithm.indices, *choices], algorithm.uses, definedness)
    return on_any_outcome(found, algorithm.frame)


def _of_ranges(
    indices: Iterable[Parameter], uses: Sequence[Symbol], definedness: Definedness
) -> list[Obligation]:
    ends = (end for index in indices for end in index.ends)
    return [obligation for end in ends for obligation in definedness.of(end, uses)]


def of_draws(algorithm: Algorithm, definedness: Definedness) -> Obligations:
    """A product of several draws' chances could be a distribution though they are not."""
    draws = draws_of(algorithm)
    if len(draws) < 2:
        return ()
    found: list[Obligation] = []
    for line in draws:
        statement = is_distribution(algorithm, line)
        found += definedness.of(statement, algorithm.uses)
        found.append(needing(line.quantity.entry, statement))
    return tuple(found)


def _for_all(parameters: Sequence[Parameter], obligations: Iterable[Obligation]) -> Obligations:
    return guarded(obligations, *(term for each in parameters for term in each.introduced))
