"""Which declaration a core term names. The printer and the obligations both ask here."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from proofcheck.certify.operators import Operator, opened, unfolded
from proofcheck.certify.records import (
    Algorithm,
    Assumption,
    Declaration,
    Frame,
    Given,
    Parameter,
    Process,
    Symbol,
    hypotheses_of,
)
from proofcheck.certify.shapes import W, arguments, head_of
from proofcheck.kernel.terms import Term, Var, app, operator_of, require, substitute


@dataclass(frozen=True)
class Scope:
    """`declared` are the givens and quantities, and `defined` the definitions that may be named.

    `hypotheses` are the file's, unfolded.
    """

    declared: tuple[Symbol, ...] = ()
    defined: tuple[Symbol, ...] = ()
    frame: Frame | None = None
    hypotheses: tuple[Term, ...] = ()

    def declaring(self, declarations: Iterable[Declaration]) -> Scope:
        scope = self
        for declaration in declarations:
            scope = replace(scope, hypotheses=(*scope.hypotheses, *hypotheses_of(declaration)))
            match declaration:
                case Given():
                    scope = scope.naming(declaration)
                case Process(chances):
                    scope = replace(scope.naming(chances), frame=declaration.frame)
                case Algorithm(lines=lines, frame=frame):
                    scope = replace(scope.naming(*(line.quantity for line in lines)), frame=frame)
                case Assumption():
                    pass
        return scope

    def naming(self, *symbols: Symbol) -> Scope:
        return replace(self, declared=(*self.declared, *symbols))

    def using(self, definitions: Iterable[Symbol]) -> Scope:
        return replace(self, defined=tuple(definitions))

    def use_in(self, term: Term) -> tuple[Symbol, tuple[Term, ...]] | None:
        """The symbol that the term applies, and the arguments that are written after its name.

        The other arguments must be the symbol's own: the givens themselves, and this outcome.
        """
        head, args = head_of(term), arguments(term)
        for symbol in (*self.defined, *self.declared):
            if head_of(symbol.term) is head:
                unwritten = arguments(symbol.term)
                written = args[len(unwritten) :]
                if args[: len(unwritten)] == unwritten and W not in written:
                    return symbol, written
        return None

    def is_lambda(self, term: Term) -> bool:
        """Whether the term is a function that can be written only as `fun x => ...`."""
        if term.type.argument is None or operator_of(term) == "if":
            return False
        if use := self.use_in(term):
            symbol, written = use
            return len(written) < len(symbol.parameters)
        return not isinstance(head_of(term), Var)

    def given(self, variable: Var) -> Symbol:
        return next(each for each in self.declared if each.term is variable)

    def drawn(self, operands: tuple[Term, ...]) -> tuple[Term, ...]:
        """The operands that follow the frame, which must be that of the file's own draw."""
        require(operands[:3] == self.frame, "this is not about the draw that is declared")
        return operands[3:]

    def inside_change(self, operator: Operator, function: Term) -> Term:
        """The body of a `with`. It changes no strategy and no range, and sees no old value."""
        givens = {each.term for each in self.declared if isinstance(each, Given)}
        changed = set(operator.givens)
        require(len(changed) == len(operator.givens), "a given is changed twice")
        require(changed <= givens, "`with` changes what is not a given")
        require(function.free.isdisjoint([W, *changed]), "`with` does not reach all of its body")
        body = app(function, *operator.givens)
        reached = changed | unfolded(body).free
        for family in (each for each in self.declared if head_of(each.term) in reached):
            ends = (unfolded(end) for each in family.parameters for end in each.ends)
            require(all(changed.isdisjoint(end.free) for end in ends), "`with` changes a size")
        return body


def on_this_outcome(function: Term) -> Term:
    """The body of a function of the outcome. It may speak of no other outcome than its own."""
    require(W not in function.free, "two outcomes would be written alike")
    return app(function, W)


def entries_of(family: Symbol, value: Term) -> tuple[list[Parameter], Term]:
    """New indices with the family's ranges, and the entry there of a function that replaces it."""
    parameters: list[Parameter] = []
    indices: dict[Var, Term] = {}
    for parameter in family.parameters:
        ends = tuple(substitute(end, indices) for end in parameter.ends)
        index, value = opened(value, *indices.values())
        parameters.append(Parameter(index, ends))
        indices[parameter.variable] = index
    return parameters, value
