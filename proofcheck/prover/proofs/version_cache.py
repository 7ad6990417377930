"""Keeps what the automation found for each goal, so that an edit costs only what it changes.

A key is made of terms, and so is the same in two versions of a file just if the goal, its facts
and the definitions in it are. What is kept is theorems, so a poor key could never prove anything.
"""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeVar, cast

from proofcheck.program import forms as fm
from proofcheck.program.entries import Program
from proofcheck.program.forms import Variable
from proofcheck.program.memoizing import memoize
from proofcheck.program.reading.reasons import Reasons
from proofcheck.program.scope import Scope, SymbolTable
from proofcheck.program.translation.denotations import denotation_of, term_of
from proofcheck.program.translation.shapes import variable_of
from proofcheck.program.translation.statements import statement_term
from proofcheck.prover.proofs.citations import fact_term
from proofcheck.prover.proofs.unfolding import constant_of

T = TypeVar("T")
# For how many versions of a file something is kept that none of them has needed.
VERSIONS = 8


class VersionCache:
    """A table whose entries last while the versions of a file use them."""

    def __init__(self) -> None:
        self._tables: list[dict[Hashable, Any]] = [{}]

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        table = next((table for table in self._tables if key in table), None)
        value = compute() if table is None else table[key]
        self._tables[0][key] = value
        return cast(T, value)

    def put(self, key: Hashable, value: object) -> None:
        self._tables[0][key] = value

    def has(self, key: Hashable) -> bool:
        """Asking counts as a use."""
        is_stored = any(key in table for table in self._tables)
        if is_stored:
            self.get(key, lambda: None)
        return is_stored

    def age(self) -> None:
        """A version that needed nothing, such as one that cannot be read, does not count."""
        if self._tables[0]:
            self._tables = [{}, *self._tables[:VERSIONS]]


@memoize
def definitions_key(program: SymbolTable) -> Hashable:
    """Two files can define one constant, and write its equations in different terms."""
    denoted = map(denotation_of, program.defined)
    return tuple((meaning.term, meaning.parameters, meaning.sides) for meaning in denoted)


@memoize
def hypotheses_key(scope: Scope) -> Hashable:
    facts = tuple((fact.name, fact.role, fact_term(fact)) for fact in scope.hypotheses)
    return facts, tuple(map(variable_of, scope.givens)), scope.on_all_outcomes, scope.pinned


def reasons_key(reasons: Reasons, program: Program) -> Hashable:
    results = (
        (
            statement_term(use.entry),
            use.entry.program is program,
            *_values_key(use.values, use.free),
        )
        for use in reasons.results
    )
    instances = (
        (fact_term(use.fact), *_values_key(use.values, use.free)) for use in reasons.instances
    )
    derivatives = (
        (reason.variable and variable_of(reason.variable), reason.start and term_of(reason.start))
        for reason in reasons.derivatives
    )
    named = (*map(fact_term, reasons.facts), *map(constant_of, reasons.definitions))
    cited = (tuple(results), tuple(instances), named, reasons.axioms)
    return cited, tuple(derivatives), reasons.methods, tuple(map(term_of, reasons.witnesses))


def _values_key(
    values: Mapping[Variable, fm.Form], free: tuple[Variable, ...]
) -> tuple[Hashable, Hashable]:
    terms = tuple((variable_of(name), term_of(value)) for name, value in values.items())
    return terms, tuple(map(variable_of, free))
