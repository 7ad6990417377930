"""The meaning of expressions, in any arithmetic. `World` adds the meaning of names."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Generic

from proofcheck.refute.confirming.number_systems import Arithmetic, Number, Unknown, satisfies
from proofcheck.refute.confirming.problem import Path
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import NOWHERE, Position

Scope = Mapping[str, Number]


class Undefined(Exception):
    """`expr` has no value. `line` is the line of the algorithm that it belongs to, if any."""

    def __init__(self, expr: ex.Expr, reason: str, line: Position = NOWHERE) -> None:
        super().__init__(reason)
        self.expr = expr
        self.reason = reason
        self.line = line


class Evaluator(ABC, Generic[Number]):
    """`scope` holds the bound variables, and `path` the actions drawn so far."""

    def __init__(self, arithmetic: Arithmetic[Number]) -> None:
        self.arithmetic = arithmetic
        self.meter = arithmetic.meter
        self.zero = arithmetic.constant(0)
        self.one = arithmetic.constant(1)
        self._totals: dict[object, tuple[ex.Big, Number]] = {}

    @abstractmethod
    def named(
        self, use: ex.Name | ex.Index | ex.Call, arguments: tuple[Number, ...], path: Path
    ) -> Number: ...

    @abstractmethod
    def free_names(self, expr: ex.Expr) -> tuple[str, ...]: ...

    @abstractmethod
    def expectation(self, expr: ex.Expectation, scope: Scope[Number], path: Path) -> Number: ...

    @abstractmethod
    def is_known(self, expr: ex.Known | ex.Fixed, scope: Scope[Number], path: Path) -> bool: ...

    def value(self, expr: ex.Expr, scope: Scope[Number], path: Path) -> Number:
        self.meter.spend(1)
        arithmetic = self.arithmetic
        # The commonest forms come first and capture nothing, which halves the search's time.
        match expr:
            case ex.Name():
                return scope[expr.name] if expr.name in scope else self.named(expr, (), path)
            case ex.Binary():
                left = self.value(expr.left, scope, path)
                right = self.value(expr.right, scope, path)
                if expr.operator == "/" and not arithmetic.allows(right, "!="):
                    raise Undefined(expr, "it divides by 0")
                return arithmetic.combine(expr.operator, left, right)
            case ex.Number():
                return arithmetic.constant(expr.value)
            case ex.Index() | ex.Call():
                arguments = tuple([self.value(each, scope, path) for each in expr.arguments])
                if expr.name in scope:
                    raise Unknown
                if isinstance(expr, ex.Call) and expr.name in ex.FUNCTIONS:
                    return self._built_in(expr, arguments)
                return self.named(expr, arguments, path)
            case ex.Big():
                return self._remembered(expr, scope, path)
            case ex.Negate(operand):
                return arithmetic.combine("-", self.zero, self.value(operand, scope, path))
            case ex.Power(base):
                return self._power(expr, self.value(base, scope, path))
            case ex.Indicator(condition):
                return self.one if self.truth(condition, scope, path) else self.zero
            case ex.Conditional(then, condition, otherwise):
                chosen = then if self.truth(condition, scope, path) else otherwise
                return self.value(chosen, scope, path)
            case ex.Expectation():
                return self.expectation(expr, scope, path)
            case ex.Probability(event):
                return self.expectation(ex.Expectation(ex.Indicator(event)), scope, path)
            case ex.Compare() | ex.Logic() | ex.Not() | ex.ForAll() | ex.Known() | ex.Fixed():
                # The value of a defined condition, or of a condition passed to a definition.
                return self.one if self.truth(expr, scope, path) else self.zero
        raise Unknown

    def truth(self, expr: ex.Expr, scope: Scope[Number], path: Path) -> bool:
        self.meter.spend(2)
        match expr:
            case ex.Compare(operands, operators):
                left = self.value(operands[0], scope, path)
                for relation, operand in zip(operators, operands[1:], strict=True):
                    right = self.value(operand, scope, path)
                    if not satisfies(self.arithmetic.order(left, right), relation):
                        return False
                    left = right
                return True
            case ex.Logic(operator, first, second):
                if self.truth(first, scope, path) == (operator == "or"):
                    return operator != "and"
                return self.truth(second, scope, path)
            case ex.Not(operand):
                return not self.truth(operand, scope, path)
            case ex.ForAll(body, binders):
                # No short cut: it has to be defined throughout its range.
                truths = [self.truth(body, each, path) for each in self.over(binders, scope, path)]
                return all(truths)
            case ex.Known() | ex.Fixed():
                return self.is_known(expr, scope, path)
        return self.arithmetic.integer(self.value(expr, scope, path)) == 1

    def span(self, binder: ex.Binder, scope: Scope[Number], path: Path) -> range:
        if binder.low is None or binder.high is None:
            raise Unknown
        low = self.arithmetic.integer(self.value(binder.low, scope, path))
        high = self.arithmetic.integer(self.value(binder.high, scope, path))
        return range(low, high + 1)

    def over(
        self, binders: tuple[ex.Binder, ...], scope: Scope[Number], path: Path
    ) -> Iterator[Scope[Number]]:
        first, rest = binders[0], binders[1:]
        for index in self.span(first, scope, path):
            self.meter.spend(1)
            inner = {**scope, first.name: self.arithmetic.constant(index)}
            if rest:
                yield from self.over(rest, inner, path)
            else:
                yield inner

    def _remembered(self, expr: ex.Big, scope: Scope[Number], path: Path) -> Number:
        """A softmax has the same denominator for every arm, which is worth adding up only once."""
        if not scope:
            return self._big(expr, scope, path)
        # The entry holds the expression, so that no other can come to have its id.
        key = (id(expr), tuple(scope.get(name) for name in self.free_names(expr)), path)
        if key not in self._totals:
            self._totals[key] = expr, self._big(expr, scope, path)
        return self._totals[key][1]

    def _big(self, expr: ex.Big, scope: Scope[Number], path: Path, depth: int = 0) -> Number:
        """One binder at a time, since a max is undefined if any inner range is empty."""
        terms = [
            self.value(expr.body, inner, path)
            if depth == len(expr.binders) - 1
            else self._big(expr, inner, path, depth + 1)
            for inner in self.over((expr.binders[depth],), scope, path)
        ]
        if expr.operator in ("max", "min"):
            if not terms:
                raise Undefined(expr, "its range is empty")
            return self._extreme(expr.operator, terms)
        sign, total = ("+", self.zero) if expr.operator == "sum" else ("*", self.one)
        for term in terms:
            total = self.arithmetic.combine(sign, total, term)
        return total

    def _extreme(self, name: str, terms: list[Number]) -> Number:
        best = terms[0]
        for term in terms[1:]:
            best = self.arithmetic.extreme(name, best, term)
        return best

    def _power(self, expr: ex.Power, base: Number) -> Number:
        if expr.exponent == 0:
            return self.one
        if expr.exponent < 0:
            if not self.arithmetic.allows(base, "!="):
                raise Undefined(expr, "it is a negative power of 0")
            base = self.arithmetic.combine("/", self.one, base)
        return self.arithmetic.power(base, abs(expr.exponent))

    def _built_in(self, call: ex.Call, arguments: tuple[Number, ...]) -> Number:
        arithmetic = self.arithmetic
        if call.name in ("max", "min"):
            return self._extreme(call.name, list(arguments))
        if len(arguments) != 1:
            raise Unknown
        argument = arguments[0]
        if call.name == "abs":
            return arithmetic.extreme("max", argument, arithmetic.combine("-", self.zero, argument))
        if call.name == "log" and not arithmetic.allows(argument, ">"):
            raise Undefined(call, "its argument is not positive")
        if call.name == "sqrt" and not arithmetic.allows(argument, ">="):
            raise Undefined(call, "its argument is negative")
        return arithmetic.function(call.name, argument)
