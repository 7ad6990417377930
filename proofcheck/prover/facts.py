"""What the automation knows: facts taken apart into clauses, and the equations of definitions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from proofcheck import kernel
from proofcheck.certify.shapes import OUTCOME, head_of
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import INT, Const, Term, Var, operands, var
from proofcheck.program.translation.denotations import library_name
from proofcheck.prover.logic import apply, close, unfold_head

Entails = Callable[[list[Theorem], Term], Theorem]


@dataclass(frozen=True, eq=False)
class Clause:
    """A fact, taken apart for matching.

    `theorem` states ∀variables. guards → conclusion, and the conclusion is no conjunction.
    """

    variables: tuple[Var, ...]
    guards: tuple[Term, ...]
    conclusion: Term
    theorem: Theorem
    cited: bool = False
    # For a definition's equation: it is of use only where its left side stands.
    defines: bool = False
    # For what is known unasked: it is of use only where its largest part stands.
    is_narrow: bool = False

    @cached_property
    def only_indices(self) -> bool:
        """Whether it speaks of particular quantities, as opposed to all numbers or functions."""
        return all(variable.type is INT or variable.type is OUTCOME for variable in self.variables)


@dataclass(frozen=True)
class Rule:
    """A clause whose conclusion is `pattern = ...`, for rewriting the atoms that match."""

    clause: Clause
    pattern: Term


@dataclass(frozen=True, eq=False)
class Unfolding:
    """What may be used of a defined constant.

    Its first `ambient` arguments are givens, which the author does not write. Each equation has
    a variable for every argument. `unchanged`, for an algorithm's quantity, says which actions it
    does not depend on. `height` is greater than that of every definition that it mentions. A
    definition of the library's `foundation` unfolds only when it is cited by name. The equations
    have the updates of some states `written_out`, where the author named those states.
    """

    constant: Const
    ambient: int
    height: int
    equations: tuple[Clause, ...]
    recursive: bool = False
    foundation: bool = False
    unchanged: Clause | None = None
    written_out: tuple[Const, ...] = ()


def clauses_of(
    theorem: Theorem, entails: Entails, cited: bool = False, unfolding: Sequence[Const] = ()
) -> Iterator[Clause]:
    """The theorem's clauses. A defined property gives those of its body too, if it may unfold."""

    def split(
        current: Theorem, names: tuple[Var, ...], guards: tuple[Term, ...]
    ) -> Iterator[Clause]:
        statement = current.statement
        if predicate := operands(statement, "forall"):
            assert predicate[0].type.argument is not None
            variable = var(f"?{len(names):02}", predicate[0].type.argument)
            yield from split(apply(current, variable), (*names, variable), guards)
        elif parts := operands(statement, "->"):
            yield from split(apply(current, kernel.assume(parts[0])), names, (*guards, parts[0]))
        elif parts := operands(statement, "and"):
            for part in parts:
                yield from split(entails([current], part), names, guards)
        else:
            yield Clause(names, guards, statement, close(current, names + guards), cited)
            if library_name(statement) == "is_known" or head_of(statement) in unfolding:
                yield from split(kernel.convert(unfold_head(statement), current), names, guards)

    return split(theorem, (), ())
