"""What was shown for any value of a given holds at the values that a `with` gives it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from proofcheck import kernel
from proofcheck.certify.operators import unfolded
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import Term, Var, operands, substitute, var
from proofcheck.program.claims import claims_of
from proofcheck.program.entries import Entry
from proofcheck.program.memoizing import memoize
from proofcheck.program.transforms import changes_in
from proofcheck.program.translation.denotations import TRANSLATOR
from proofcheck.program.translation.shapes import variable_of
from proofcheck.prover.algebra.side import prove_side_condition
from proofcheck.prover.context import Context
from proofcheck.prover.logic import apply, close
from proofcheck.prover.subterms import order


@dataclass(frozen=True)
class Change:
    """The values that a `with` gives to some givens.

    The `values` may mention the `indices`, for all of which the facts are then stated.
    """

    givens: tuple[Var, ...]
    values: tuple[Term, ...]
    indices: tuple[Var, ...]


@memoize
def changes_of(entry: Entry) -> tuple[Change, ...]:
    fixed = set(map(variable_of, entry.outer.givens))
    found = []
    for form in changes_in(claim.closed for claim in claims_of(entry).values()):
        new = {given: unfolded(value) for given, value in TRANSLATOR.new_values(form).items()}
        free = sorted({index for value in new.values() for index in value.free} - fixed, key=order)
        indices = {leaf: var(f"~index{number}", leaf.type) for number, leaf in enumerate(free)}
        values = tuple(substitute(value, indices) for value in new.values())
        found.append(Change(tuple(new), values, tuple(indices.values())))
    return tuple(dict.fromkeys(found))


def at_other_values(
    context: Context, changes: Sequence[Change], facts: Iterable[Theorem]
) -> Iterator[Theorem]:
    if not changes:
        return
    for fact in facts:
        for change in changes:
            is_shown = fact.statement not in fact.hypotheses
            if is_shown and not fact.statement.free.isdisjoint(change.givens):
                yield _changed(context, change, fact)


def _changed(context: Context, change: Change, fact: Theorem) -> Theorem:
    """The hypotheses on the givens become premises, unless they are evident at the new values."""
    about = sorted(
        (term for term in fact.hypotheses if not term.free.isdisjoint(change.givens)), key=order
    )
    theorem = apply(close(fact, [*change.givens, *about]), *change.values)
    kept: list[Term] = [*change.indices]
    for _ in about:
        premise = operands(theorem.statement, "->")[0]
        shown = prove_side_condition(context, premise)
        kept += () if shown else [premise]
        theorem = apply(theorem, shown or kernel.assume(premise))
    return close(theorem, kept)
