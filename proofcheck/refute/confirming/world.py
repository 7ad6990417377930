"""The meaning of names at chosen values: givens, definitions, and the algorithm's runs.

Nothing is computed until it is needed, and that includes actions. Evaluation starts from an empty
path, and whoever catches `NeedsAction` tries again with each action of the next round.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TypeVar

from proofcheck.refute.confirming.evaluator import Evaluator, Scope, Undefined
from proofcheck.refute.confirming.number_systems import Arithmetic, Number, Unknown
from proofcheck.refute.confirming.problem import Cell, Free, Path, Problem
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.errors import NOWHERE

Result = TypeVar("Result")
Use = ex.Name | ex.Index | ex.Call


class NeedsAction(Exception):
    """The value depends on an action beyond the end of the path."""


@dataclass(frozen=True)
class Valuation:
    """The free values. A formula gives those of its name, within its parameters' ranges.

    An adversary's family depends on the past only if it is `adaptive`, or through its formula.
    """

    lookup: Callable[[Cell], Fraction | ex.Expr]
    adaptive: frozenset[str] = frozenset()
    formulas: Mapping[str, tree.Define] = field(default_factory=dict)


class World(Evaluator[Number]):
    def __init__(
        self, problem: Problem, valuation: Valuation, arithmetic: Arithmetic[Number]
    ) -> None:
        super().__init__(arithmetic)
        self.problem = problem
        self.valuation = valuation
        # The free values that were read, and the expressions that gave any of them.
        self.read: dict[Cell, Number] = {}
        self.derived: dict[Cell, ex.Expr] = {}
        self._computed: dict[tuple[str, tuple[Number, ...], Path], Number] = {}
        self._means: dict[object, tuple[ex.Expr, Number]] = {}
        self._distributions: dict[Path, dict[int, Number]] = {}
        self._in_range: dict[tuple[str, tuple[Number, ...]], Scope[Number]] = {}
        self._doubtful_totals: list[Number] = []
        self._all_rounds: range | None = None

    def named(self, use: Use, arguments: tuple[Number, ...], path: Path) -> Number:
        name, problem = use.name, self.problem
        if not arguments and (name, (), ()) in self.read:
            return self.read[Cell(name)]
        self.meter.spend(2)
        if name in problem.quantities:
            return self._quantity(use, arguments, path)
        if name in problem.free:
            return self._free(use, problem.free[name], arguments, path)
        if name in problem.definitions:
            key = (name, arguments, path)
            if key not in self._computed:
                definition = problem.definitions[name]
                scope = self._bind(use, definition.parameters, arguments)
                self._computed[key] = self.value(definition.body, scope, path)
            return self._computed[key]
        if problem.draw is not None and name == problem.draw.name:
            self._bind(use, problem.ranges[:1], arguments)
            return self.arithmetic.constant(_rounds(path, self._round(arguments))[-1])
        raise Unknown

    def free_names(self, expr: ex.Expr) -> tuple[str, ...]:
        return self.problem.free_names(expr)

    def _round(self, arguments: tuple[Number, ...]) -> int:
        if not arguments or self.rounds().start != 1:
            raise Unknown
        return self.arithmetic.integer(arguments[0])

    def rounds(self) -> range:
        if self._all_rounds is None:
            if not self.problem.ranges:
                raise Unknown
            self._all_rounds = self.span(self.problem.ranges[0], {}, ())
        return self._all_rounds

    def _bind(
        self, use: Use, binders: tuple[ex.Binder, ...], arguments: tuple[Number, ...]
    ) -> Scope[Number]:
        """The parameters' values, each checked against its range."""
        if (use.name, arguments) in self._in_range:
            return self._in_range[use.name, arguments]
        if len(binders) != len(arguments):
            raise Unknown
        scope: dict[str, Number] = {}
        for binder, argument in zip(binders, arguments, strict=True):
            if binder.low is not None:
                span = self._settled_span(binder, scope)
                if (index := self.arithmetic.integer(argument)) not in span:
                    reason = f"its index {index} is outside {span.start}..{span.stop - 1}"
                    raise Undefined(use, reason)
            scope[binder.name] = argument
        self._in_range[use.name, arguments] = scope
        return scope

    def _settled_span(self, binder: ex.Binder, scope: Scope[Number]) -> range:
        try:
            return self.span(binder, scope, ())
        except NeedsAction:
            raise Unknown from None

    def _quantity(self, use: Use, arguments: tuple[Number, ...], path: Path) -> Number:
        quantity = self.problem.quantities[use.name]
        round_ = self._round(arguments)
        visible = max(round_ if quantity.after_draw else round_ - 1, 0)
        key = (use.name, arguments, path[:visible])
        if key in self._computed:
            return self._computed[key]
        line = quantity.initial if round_ == 0 and quantity.initial else quantity.update
        binders = self.problem.binders(line.indices)
        if quantity.initial:
            binders = (replace(binders[0], low=numeral(0)), *binders[1:])
        scope = self._bind(use, binders, arguments)
        try:
            self._computed[key] = self._seeing(line.body, scope, path, visible)
        except Undefined as error:
            error.line = line.position if error.line == NOWHERE else error.line
            raise
        return self._computed[key]

    def _seeing(self, body: ex.Expr, scope: Scope[Number], path: Path, visible: int) -> Number:
        """The value of what may depend on the first `visible` actions only."""
        try:
            return self.value(body, scope, path[:visible])
        except NeedsAction:
            if len(path) < visible:
                raise
            raise Unknown from None

    def _free(self, use: Use, free: Free, arguments: tuple[Number, ...], path: Path) -> Number:
        self._bind(use, free.indices, arguments)
        indices = tuple(map(self.arithmetic.integer, arguments))
        history: Path = ()
        if free.adversary and free.name in self.valuation.adaptive and self.problem.draw:
            history = _rounds(path, self._round(arguments) - 1)
        cell = Cell(free.name, indices, history)
        if cell not in self.read:
            self.meter.spend(4)
            source = self._formula(cell, arguments) or self.valuation.lookup(cell)
            if isinstance(source, Fraction):
                value = self.arithmetic.constant(source)
            else:
                try:
                    value = self._seeing(source, {}, history, len(history))
                except Undefined:
                    # The value is at fault, and not the claim.
                    raise Unknown from None
                self.derived[cell] = source
            if free.whole:
                self.arithmetic.integer(value)
            self.read[cell] = value
        return self.read[cell]

    def _formula(self, cell: Cell, arguments: tuple[Number, ...]) -> ex.Expr | None:
        formula = self.valuation.formulas.get(cell.name)
        if formula is None:
            return None
        names = [binder.name for binder in formula.parameters]
        scope = dict(zip(names, arguments, strict=True))
        for binder, index in zip(formula.parameters, cell.indices, strict=True):
            if binder.low is not None and index not in self._settled_span(binder, scope):
                return None
        self.meter.spend(30 * len(names))
        numerals = map(numeral, cell.indices)
        return ex.substitute(formula.body, dict(zip(names, numerals, strict=True)))

    def distribution(self, path: Path) -> dict[int, Number]:
        """The probability of each action in the round after `path`."""
        if path in self._distributions:
            return self._distributions[path]
        draw, arithmetic = self.problem.draw, self.arithmetic
        assert draw is not None
        round_ = arithmetic.constant(len(path) + 1)
        use = ex.Index(draw.distribution, (numeral(len(path) + 1),))
        rounds, arms = self.problem.binders(self.problem.quantities[use.name].update.indices)
        chances = {}
        total = self.zero
        for action in self._settled_span(arms, {rounds.name: round_}):
            chances[action] = self.named(use, (round_, arithmetic.constant(action)), path)
            if not arithmetic.allows(chances[action], ">="):
                reason = f"it is not a distribution, as its entry {action} is negative"
                raise Undefined(use, reason, draw.position)
            total = arithmetic.combine("+", total, chances[action])
        try:
            if arithmetic.order(total, self.one, settle_ties=False) != 0:
                shown = f"{arithmetic.estimate(total):.12g}"
                reason = f"it is not a distribution, as its entries add up to {shown}"
                raise Undefined(use, reason, draw.position)
        except Unknown:
            self._doubtful_totals.append(total)
        self._distributions[path] = chances
        return chances

    def confirm_distributions(self) -> None:
        """Totals that only seemed to be 1 are costly to settle, so that waits until it matters."""
        while self._doubtful_totals:
            if self.arithmetic.order(self._doubtful_totals.pop(), self.one) != 0:
                raise Unknown

    def actions(self, path: Path, *, possible_only: bool = True) -> list[int]:
        chances = self.distribution(path).items()
        return [a for a, p in chances if not possible_only or self.arithmetic.allows(p, ">")]

    def outcomes(
        self, compute: Callable[[Path], Result], path: Path = (), *, possible_only: bool = True
    ) -> Iterator[tuple[Path, Result]]:
        """The result on each continuation of `path`, taken only as far as it matters."""
        try:
            result = compute(path)
        except NeedsAction:
            self.meter.spend(10)
        else:
            yield path, result
            return
        for action in self.actions(path, possible_only=possible_only):
            yield from self.outcomes(compute, (*path, action), possible_only=possible_only)

    def expectation(self, expr: ex.Expectation, scope: Scope[Number], path: Path) -> Number:
        last = self.rounds().stop - 1
        given = 0
        if expr.given is not None:
            given = self.arithmetic.integer(self.value(expr.given, scope, path))
            if not 0 <= given <= last:
                raise Undefined(expr, f"its round {given} is outside 0..{last}")
        # The entry holds the body, so that no other expression can come to have its id.
        key = (id(expr.body), tuple(scope.items()), given, path[:given])
        if key not in self._means:
            self._means[key] = expr.body, self._termwise(expr.body, scope, path[:given], given)
        return self._means[key][1]

    def _termwise(self, body: ex.Expr, scope: Scope[Number], path: Path, given: int) -> Number:
        """A sum's early terms need only short paths, of which there are far fewer."""
        match body:
            case ex.Binary("+" | "-" as sign, left, right):
                first = self._termwise(left, scope, path, given)
                return self.arithmetic.combine(
                    sign, first, self._termwise(right, scope, path, given)
                )
            case ex.Big("sum", term, binders):
                try:
                    scopes = list(self.over(binders, scope, path))
                except NeedsAction:
                    return self._mean(body, scope, path, given)
                total = self.zero
                for inner in scopes:
                    mean = self._termwise(term, inner, path, given)
                    total = self.arithmetic.combine("+", total, mean)
                return total
        return self._mean(body, scope, path, given)

    def _mean(self, body: ex.Expr, scope: Scope[Number], path: Path, given: int) -> Number:
        try:
            return self.value(body, scope, path)
        except NeedsAction:
            if len(path) < given:
                raise
        self.meter.spend(10)
        total = self.zero
        for action, chance in self.distribution(path).items():
            # A chance too small to tell from 0 counts as it is: the product encloses both cases.
            try:
                if chance != self.zero:
                    inner = self._mean(body, scope, (*path, action), given)
                    term = self.arithmetic.combine("*", chance, inner)
                    total = self.arithmetic.combine("+", total, term)
            except Undefined:
                if self.arithmetic.allows(chance, ">"):
                    raise
        return total

    def is_known(self, expr: ex.Known | ex.Fixed, scope: Scope[Number], path: Path) -> bool:
        """True if it holds on all outcomes, and false if it fails on ones that can happen."""
        if isinstance(expr, ex.Fixed):
            free = self.problem.free.get(expr.name)
            if free is None or not free.adversary:
                raise Unknown
            entry = ex.Index(free.name, tuple(ex.Name(each.name) for each in free.indices))
            return free.name not in self.valuation.adaptive or self.truth(
                ex.ForAll(ex.Known(entry, numeral(0)), free.indices), {}, path
            )
        after = self.arithmetic.integer(self.value(expr.round, scope, path))
        if not 0 <= after < self.rounds().stop:
            raise Unknown
        if self._agrees(expr.body, scope, after, (), possible_only=False):
            return True
        if not self._agrees(expr.body, scope, after, _rounds(path, after), possible_only=True):
            return False
        raise Unknown

    def _agrees(
        self, body: ex.Expr, scope: Scope[Number], after: int, start: Path, possible_only: bool
    ) -> bool:
        first: dict[Path, Number] = {}
        values = self.outcomes(
            lambda path: self.value(body, scope, path), start, possible_only=possible_only
        )
        try:
            return all(
                self.arithmetic.order(first.setdefault(path[:after], value), value) == 0
                for path, value in values
            )
        except Undefined:
            # That may be on an outcome that cannot happen.
            raise Unknown from None


def _rounds(path: Path, count: int) -> Path:
    if len(path) < count:
        raise NeedsAction
    return path[:count]


def numeral(value: int) -> ex.Expr:
    number = ex.Number(Fraction(abs(value)))
    return ex.Negate(number) if value < 0 else number
