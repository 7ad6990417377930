"""Turns a form into a core term, and into the plain term that the prover works on."""

from collections.abc import Callable
from typing import assert_never, cast

from proofcheck.certify.operators import Kind, apply, changed, named, unfolded
from proofcheck.certify.records import Frame
from proofcheck.certify.shapes import ONE, W, alike, integer, to_real
from proofcheck.kernel.terms import INT, REAL, Term, Var, app, lam, num, op, require
from proofcheck.program import forms as fm
from proofcheck.program.forms import Process, Quantity, Variable
from proofcheck.program.memoizing import memoize
from proofcheck.program.translation.shapes import variable_of
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import limits
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.operators import Operation

_LARGEST_TERM = 10 * limits.EXPRESSION_NODES


def too_large(form: fm.Form) -> InputError:
    return InputError("with its definitions written out, this is too large.", form.position)


class Translator:
    """Translates forms, given the function that each use of a symbol applies: its `denotation`.

    That mentions `W` if the symbol is random. If it `is_final`, each form's term is memoized.
    """

    def __init__(
        self,
        denotation: Callable[[fm.Use], Term],
        is_fixed: Callable[[Quantity], Term],
        is_final: bool = False,
    ) -> None:
        self.denotation, self.is_fixed = denotation, is_fixed
        self._translated = memoize(self._core) if is_final else self._core

    def core(self, form: fm.Form, sort: ex.Sort | None = None) -> Term:
        """An integer is made real, if `sort` asks for that."""
        term = self._translated(form)
        return to_real(term) if sort == "real" else term

    def term(self, form: fm.Form, sort: ex.Sort | None = None) -> Term:
        term = unfolded(self.core(form, sort))
        if term.size > _LARGEST_TERM:
            raise too_large(form)
        return term

    def frame(self, process: Process) -> Frame:
        chances = self.denotation(fm.Use(process.distribution))
        return Frame(self.core(process.rounds), self.core(process.actions), lam(W, chances))

    def new_values(self, form: fm.Under) -> dict[Var, Term]:
        pairs = zip(form.givens, form.values, strict=True)
        return {variable_of(given): self.core(value, given.full_sort) for given, value in pairs}

    def _core(self, form: fm.Form) -> Term:
        match form:
            case fm.Use():
                return self._use(form)
            case fm.Number(value, whole):
                return num(value, INT if whole else REAL)
            case fm.Apply(operation, operands):
                return _operation(operation, *map(self.core, operands))
            case fm.Power(base, exponent) if exponent >= 0:
                return op("^", self.core(base), integer(exponent))
            case fm.Power(base, exponent):
                return apply("inverse power", self.core(base), integer(-exponent))
            case fm.Shorthand("real power" | "power of any base" as kind, (base, exponent)):
                return apply(kind, self.core(base), self.core(exponent, "real"))
            case fm.Shorthand(kind, operands):
                return apply(kind, *map(self.core, operands))
            case fm.Compare(left, relation, right, as_reals):
                sides = (self.core(side, "real" if as_reals else None) for side in (left, right))
                return op(relation, *alike(*sides))
            case fm.Not(operand):
                return op("not", self.core(operand))
            case fm.Logic(connective, left, right):
                return op(connective, self.core(left), self.core(right))
            case fm.If(condition, then, otherwise):
                return op("if", self.core(condition), *alike(self.core(then), self.core(otherwise)))
            case fm.Reduce() | fm.Optimum() | fm.ForAll() | fm.Lambda():
                return self._binding(form)
            case fm.Expectation(body, given, process):
                mean = (*self.frame(process), lam(W, self.core(body, "real")))
                if given is None:
                    return apply("expect", *mean)
                return apply("expect given", *mean, self.core(given), W)
            case fm.Under(body, _, _, changes):
                values = self.new_values(form)
                result = changed(self.core(body), list(values), list(values.values()))
                # The entry that a change names must exist, which the new value does not show.
                return apply("needing", result, self.core(fm.both(changes)))
            case fm.Known(body, after, process):
                function = lam(W, self.core(body, "real"))
                return apply("known", *self.frame(process), function, self.core(after))
            case fm.Fixed(symbol):
                return self.is_fixed(symbol)
            case fm.Always(body, process):
                holds = lam(W, self.core(body))
                if process:
                    return apply("surely", *self.frame(process), holds)
                return apply("always", holds)
        assert_never(form)

    def _use(self, use: fm.Use) -> Term:
        term = self.denotation(use)
        for argument in use.arguments:
            term = app(term, self.core(argument, "real" if term.type.argument is REAL else None))
        is_bound_vector = isinstance(use.symbol, Variable) and use.symbol.is_bound_vector
        return self._in_range(term, use.symbol, use.arguments) if is_bound_vector else term

    def _in_range(self, entry: Term, vector: fm.Symbol, indices: tuple[fm.Form, ...]) -> Term:
        """No declaration has this vector's range, so the entry itself must demand it."""
        for parameter, index in zip(vector.parameters, indices, strict=False):
            entry = apply(
                "at index", entry, *map(self.core, (parameter.low, index, parameter.high))
            )
        return entry

    def _binding(self, form: fm.Binding) -> Term:
        bound = form.binder.variable
        others = (symbol for symbol in form.free if isinstance(symbol, Variable))
        require(all(other.name != bound.name for other in others), "a variable would be captured")

        def function(body: fm.Form, sort: ex.Sort) -> Term:
            return named(bound.name, lam(variable_of(bound), self.core(body, sort)))

        if isinstance(form, fm.Lambda):
            return function(form.body, form.result)
        if isinstance(form, fm.Optimum):
            inside = lam(variable_of(bound), self.core(form.inside))
            operands = (inside, function(form.objective, "real"), *map(self.core, form.entry))
            best = apply(cast(Kind, f"{form.reduction} over"), *operands)
            return self._in_range(best, bound, form.entry)
        ends = [self.core(end) for end in form.binder.bounds]
        if isinstance(form, fm.ForAll):
            holds = function(form.body, "truth")
            return apply("for", *ends, holds) if ends else op("forall", holds)
        value, only = form.term_and_filter
        if only is None:
            return apply(form.reduction, *ends, function(value, "real"))
        passes = lam(variable_of(bound), self.core(only))
        return apply(cast(Kind, f"{form.reduction} where"), *ends, passes, function(value, "real"))


def _operation(operation: Operation, *terms: Term) -> Term:
    match operation:
        case "+" | "-" | "*" | "neg":
            return op(operation, *alike(*terms))
        case "exp" | "log" | "sqrt" | "floor":
            return op(operation, *map(to_real, terms))
        case "/":
            top, bottom = map(to_real, terms)
            return op("inv", bottom) if top is ONE else op("*", top, op("inv", bottom))
        case "abs":
            return apply("abs", *terms)
        case "max" | "min":
            return apply("larger" if operation == "max" else "smaller", *alike(*terms))
        case "^":
            return apply("integer power", *terms)
        case "whole^":
            return apply("whole power", *terms)
    assert_never(operation)
