"""What must hold for each part of a core term to have a value.

In the logic every term has one: 1/0 is some number. These obligations keep that out of results.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from proofcheck.certify.foundation import IS_POSSIBLE, has_minimiser
from proofcheck.certify.operators import (
    Operator,
    apply,
    changed,
    negated,
    one_step,
    opened,
    operator_in,
    unfolded,
)
from proofcheck.certify.records import Definition, Frame, Symbol
from proofcheck.certify.scope import Scope, entries_of, on_this_outcome
from proofcheck.certify.shapes import (
    ZERO,
    W,
    arguments,
    between,
    closed,
    head_of,
    in_range,
    integer,
    to_real,
)
from proofcheck.kernel.terms import (
    Const,
    Declined,
    Term,
    Var,
    app,
    lam,
    op,
    operator_of,
    require,
    substitute,
)

# Of one expression, with those of the definitions that it uses.
MOST_OBLIGATIONS = 1_000
_DOMAINS = {"inv": "!=", "log": ">", "sqrt": ">="}


@dataclass(frozen=True)
class Obligation:
    """The core term `part` has a value only if the core term `condition` holds.

    `term` is what is to be proved: the condition, under the binders and guards around the part.
    """

    term: Term
    part: Term
    condition: Term


Obligations = tuple[Obligation, ...]


def needing(part: Term, condition: Term) -> Obligation:
    return Obligation(unfolded(condition), part, condition)


def guarded(obligations: Iterable[Obligation], *introduced: Term) -> Obligations:
    return tuple(replace(each, term=closed(each.term, introduced)) for each in obligations)


def at(values: Mapping[Var, Term], obligations: Iterable[Obligation]) -> Obligations:
    return tuple(replace(each, term=substitute(each.term, values)) for each in obligations)


def any_outcome(frame: Frame | None) -> tuple[Term, ...]:
    """The outcome and, if there is a frame, the hypothesis that it has positive probability."""
    if frame is None:
        return (W,)
    return W, unfolded(app(IS_POSSIBLE, frame.actions, frame.chances, frame.rounds, W))


def on_any_outcome(obligations: Iterable[Obligation], frame: Frame | None) -> Obligations:
    """Each that speaks of the present outcome is made to speak of any."""
    outcome = any_outcome(frame)
    return tuple(guarded([e], *outcome)[0] if W in e.term.free else e for e in obligations)


class Definedness:
    """Lists the obligations of terms in one file's scope, and keeps those of its symbols."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self._of_symbols: dict[Symbol, Obligations] = {}

    def of(self, term: Term, uses: Iterable[Symbol], own: Sequence[Symbol] = ()) -> Obligations:
        """`own` are the givens that a result adds to the file's."""
        return _Walk(self, self.scope.naming(*own).using(uses), own).of(term)

    def of_use(self, symbol: Symbol, own: Sequence[Symbol]) -> Obligations:
        """Each index must be in its range. A recursion's body is seen to once, and not here."""
        if symbol not in self._of_symbols:
            found: list[Obligation] = []
            for parameter in (each for each in symbol.parameters if each.ends):
                low, high = parameter.ends
                found += self.of(low, symbol.uses, own) + self.of(high, symbol.uses, own)
                found.append(needing(symbol.entry, between(low, parameter.variable, high)))
            if isinstance(symbol, Definition) and symbol.counter is None:
                found += self.of(symbol.body, symbol.uses)
            self._of_symbols[symbol] = tuple(found)
        return self._of_symbols[symbol]


class _Walk:
    """Goes through one term, from left to right. The left of a connective guards its right."""

    def __init__(self, definedness: Definedness, scope: Scope, own: Sequence[Symbol]) -> None:
        self._definedness, self._scope, self._own = definedness, scope, own
        self._done: dict[Term, Obligations] = {}

    def of(self, term: Term) -> Obligations:
        if term not in self._done:
            distinct: dict[Term, Obligation] = {}
            for obligation in self._found_in(term):
                distinct.setdefault(obligation.term, obligation)
            require(len(distinct) <= MOST_OBLIGATIONS, "there are too many obligations", Declined)
            self._done[term] = tuple(distinct.values())
        return self._done[term]

    def _of_each(self, terms: Iterable[Term]) -> Iterator[Obligation]:
        for term in terms:
            yield from self.of(term)

    def _provided(self, guard: Term, term: Term) -> Iterator[Obligation]:
        for obligation in self.of(term):
            yield replace(obligation, term=op("->", unfolded(guard), obligation.term))

    def _found_in(self, term: Term) -> Iterator[Obligation]:
        name, args, operator = operator_of(term), arguments(term), operator_in(term)
        if self._scope.is_lambda(term):
            variable, body = opened(term)
            yield from guarded(self.of(body), variable)
        elif operator:
            require(len(args) == operator.arity, "an operator has the wrong number of operands")
            yield from self._of_operator(operator, term)
        elif use := self._scope.use_in(term):
            yield from self._of_use(term, *use)
        elif name in ("and", "or", "->"):
            yield from self.of(args[0])
            yield from self._provided(op("not", args[0]) if name == "or" else args[0], args[1])
        elif name == "if":
            yield from self.of(args[0])
            yield from self._provided(args[0], args[1])
            yield from self._provided(op("not", args[0]), args[2])
        else:
            require(not isinstance(head_of(term), Const), "a constant is not declared")
            yield from self._of_each(args)
            if name in _DOMAINS:
                yield needing(term, op(_DOMAINS[name], args[0], ZERO))

    def _of_use(self, term: Term, symbol: Symbol, args: Sequence[Term]) -> Iterator[Obligation]:
        yield from self._of_each(args)
        values = dict(zip((each.variable for each in symbol.parameters), args, strict=False))
        plain = {variable: unfolded(value) for variable, value in values.items()}
        for each in self._definedness.of_use(symbol, self._own):
            yield Obligation(substitute(each.term, plain), term, substitute(each.condition, values))

    def _of_operator(self, operator: Operator, term: Term) -> Iterator[Obligation]:
        args = arguments(term)
        match operator.kind:
            case "abs" | "larger" | "smaller":
                yield from self._of_each(args)
            case "needing":
                yield from self._of_each(reversed(args))
            case "at index":
                yield from self._of_each(args)
                yield needing(term, between(*args[1:]))
            case "ceil" | "mod" | "log2" | "real power" | "power of any base":
                yield from self.of(one_step(term))
            case "inverse power" | "integer power" | "whole power":
                yield from self._of_each(args)
                yield needing(term, _domain_of_power(operator, *args))
            case "always":
                yield from on_any_outcome(self.of(on_this_outcome(args[0])), None)
            case "surely":
                (holds,) = self._scope.drawn(args)
                yield from on_any_outcome(self.of(on_this_outcome(holds)), self._scope.frame)
            case "expect" | "expect given" | "known":
                yield from self._of_mean(operator, term)
            case "with":
                yield from self._of_change(operator, term)
            case "max over" | "min over" | "argmax over" | "argmin over":
                yield from self._over_set(operator, term)
            case "fixed":
                pass
            case _:
                yield from self._over_range(operator, term)

    def _over_range(self, operator: Operator, term: Term) -> Iterator[Obligation]:
        low, high, *filters, function = arguments(term)
        yield from self._of_each((low, high))
        # Both functions are opened at one variable, which is free in neither.
        index, value = opened(function, term)
        inside = self.of(value)
        for passes in filters:
            inside = (*self.of(app(passes, index)), *self._provided(app(passes, index), value))
        yield from guarded(inside, *in_range(index, unfolded(low), unfolded(high)))
        is_nonempty = op("<=", low, high)
        if filters:
            # The best index is in the range, so if it passes the filter then some index does.
            is_max = operator.kind in ("max where", "argmax where")
            best = apply("argmax where" if is_max else "argmin where", *arguments(term))
            yield needing(term, op("and", is_nonempty, app(filters[0], best)))
        elif operator.kind not in ("for", "sum", "prod"):
            yield needing(term, is_nonempty)

    def _over_set(self, operator: Operator, term: Term) -> Iterator[Obligation]:
        """The function has a value throughout the set, and reaches its best there."""
        inside, function, *index = arguments(term)
        yield from self._of_each(index)
        point, value = opened(function, term)
        is_inside = app(inside, point)
        yield from guarded((*self.of(is_inside), *self._provided(is_inside, value)), point)
        is_max = operator.kind in ("max over", "argmax over")
        objective = lam(point, value)
        yield needing(term, has_minimiser(inside, negated(objective) if is_max else objective))

    def _of_mean(self, operator: Operator, term: Term) -> Iterator[Obligation]:
        function, *rest = self._scope.drawn(arguments(term))
        last_round = rest[0] if rest else integer(0)
        yield from self.of(last_round)
        if operator.kind != "known":
            yield needing(term, between(integer(0), last_round, arguments(term)[0]))
        yield from guarded(self.of(on_this_outcome(function)), *any_outcome(self._scope.frame))

    def _of_change(self, operator: Operator, term: Term) -> Iterator[Obligation]:
        """All that is shown of the file rests on its hypotheses, so they must still hold."""
        function, *values = arguments(term)
        body = self._scope.inside_change(operator, function)
        for given, value in zip(operator.givens, values, strict=True):
            yield from self._of_entries(self._scope.given(given), value)
        new = dict(zip(operator.givens, map(unfolded, values), strict=True))
        for hypothesis in self._scope.hypotheses:
            if not hypothesis.free.isdisjoint(new):
                yield needing(term, changed(hypothesis, operator.givens, values))
        yield from at(new, self.of(body))

    def _of_entries(self, given: Symbol, value: Term) -> Obligations:
        """A family's new value must be defined wherever the family is."""
        parameters, entry = entries_of(given, value)
        return guarded(self.of(entry), *(term for each in parameters for term in each.introduced))


def _domain_of_power(operator: Operator, base: Term, exponent: Term) -> Term:
    is_natural, is_nonzero = op(">=", exponent, integer(0)), op("!=", to_real(base), ZERO)
    if operator.kind == "integer power":
        return op("or", is_natural, is_nonzero)
    return is_natural if operator.kind == "whole power" else is_nonzero
