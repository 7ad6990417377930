"""What may be given another value by `with`, and which hypotheses that value must meet."""

from collections.abc import Iterator, Sequence

from proofcheck.program import forms as fm
from proofcheck.program.forms import Binder, Quantity, Symbol, Variable
from proofcheck.program.scope import Scope
from proofcheck.program.transforms import changes_in, definitions_among, dependencies, mentioned
from proofcheck.syntax.errors import InputError, Position


def changeable(scope: Scope, name: str, position: Position) -> Variable:
    """A size stays as it is, so that each family has the same entries under both values."""
    given = scope.lookup(name, position)
    if not isinstance(given, Variable) or given not in scope.givens or given.is_open:
        raise InputError(f"`with` changes a given, and `{name}` is not one.", position)
    if given.random:
        raise InputError(f"`{name}` is random, so `with` cannot change it.", position)
    if given in mentioned(end for binder in _ranges(scope) for end in binder.bounds):
        raise InputError(f"`{name}` is a size, so `with` cannot change it.", position)
    if not (scope.process and scope.algorithm and scope.algorithm.with_role("adversary")):
        return given
    for drawn in scope.process.draws:
        if given in _inputs(drawn.quantity):
            message = (
                f"`with` cannot change `{name}`, on which the values of `{drawn.quantity.name}` "
                "depend: a policy or an adversary sees only which row is drawn, and would not "
                "notice. Keep the values, and change their chances."
            )
            raise InputError(message, position)
    return given


def _inputs(quantity: Quantity) -> set[Symbol]:
    """All that its value depends on, once it is known which row each draw has picked."""
    found, pending = set[Symbol](), [quantity]
    while pending:
        new = mentioned(pending.pop().lines) - found
        found |= new
        pending += (symbol for symbol in new if isinstance(symbol, Quantity))
    return found


def _ranges(scope: Scope) -> Iterator[Binder]:
    for given in scope.givens:
        yield from given.parameters
    if scope.algorithm:
        yield from scope.algorithm.ranges
    if scope.process:
        yield from scope.process.distribution.parameters


def hypotheses_on(scope: Scope, givens: Sequence[Variable]) -> tuple[fm.Form, ...]:
    """The algorithm and the definitions were shown to have values only under these."""
    shared = (fact.form for fact in scope.hypotheses if fact.role == "assumed" and not fact.is_own)
    return tuple(form for form in shared if not dependencies(form).isdisjoint(givens))


def require_unchanged(scope: Scope, hypothesis: fm.Form, position: Position) -> None:
    """A `with` answers only for the hypotheses above it, so none on its givens may come later."""
    bodies = (definition.body for definition in definitions_among(scope.file.defined))
    above = changes_in([*bodies, *(fact.form for fact in scope.hypotheses), hypothesis])
    for given in (given for under in above for given in under.givens):
        if given in dependencies(hypothesis):
            message = (
                f"what the file assumes of `{given.name}` must come before any `with {given.name}`."
                " A result may assume more of it."
            )
            raise InputError(message, position)
