"""Normal forms of sums and expectations: one monomial under each, and constants outside."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from proofcheck import kernel
from proofcheck.certify.shapes import ONE, ZERO, arguments, offset
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import (
    INT,
    Term,
    Var,
    app,
    lam,
    op,
    operands,
)
from proofcheck.program.translation.shapes import Binding, binding, relation
from proofcheck.prover.algebra.functions import is_indicator
from proofcheck.prover.algebra.outcomes import known, one_round, over_pairs, rounds_in
from proofcheck.prover.algebra.polynomials import (
    Monomial,
    Polynomial,
    expand,
    monomial,
    monomial_term,
    without,
)
from proofcheck.prover.algebra.side import across, use
from proofcheck.prover.context import Context
from proofcheck.prover.logic import chain, is_reflexive, ring, with_arguments
from proofcheck.prover.subterms import right_of

Conversion = Callable[[Context, Term], Theorem]
LONGEST_WRITTEN_OUT = 150


def normal_binder(
    context: Context, bound: Binding, normal: Conversion, rewrite: Conversion
) -> Theorem:
    return _Normaliser(context, normal, rewrite).whole(bound)


@dataclass(frozen=True)
class _Normaliser:
    """Brings a sum, a product, an extreme or an expectation to normal form."""

    context: Context
    normal: Conversion
    rewrite: Conversion

    def onward(self, equation: Theorem) -> Theorem:
        return chain(equation, self.normal(self.context, right_of(equation)))

    def whole(self, bound: Binding) -> Theorem:
        context, term = self.context, bound.of(bound.function)
        if step := self._outer_step(bound):
            return self.onward(step)
        if f"{bound.kind}_congruent" not in context.library:
            return self.rewrite(context, term)
        inner, variable, _ = context.under(bound)
        body = self.normal(inner, app(bound.function, variable))
        if bound.kind == "product" and (exponent := operands(right_of(body), "exp")):
            joined = use(
                context, "product_of_exponentials", *bound.frame, lam(variable, exponent[0])
            )
            if joined and (inside := self._inside(bound, body)):
                return chain(inside, self.onward(joined))
        if f"{bound.kind}_linear" not in context.library:
            inside = self._inside(bound, body)
            return (
                chain(inside, self.rewrite(context, right_of(inside)))
                if inside
                else self._same(bound)
            )
        groups = self._grouped(bound, expand(right_of(body)), variable)
        if list(groups.values()) == [Polynomial.single()]:
            inside = self._inside(bound, body)
            return (
                chain(inside, self._basic(bound, next(iter(groups))))
                if inside
                else self._same(bound)
            )
        arranged: Term = ZERO
        for powers, coefficient in reversed(groups.items()):
            arranged = op("+", op("*", coefficient.term(), monomial_term(powers)), arranged)
        same = self._equal(inner, right_of(body), arranged)
        inside = same and self._inside(bound, chain(body, same))
        split = inside and self._split(bound, list(groups), arranged)
        return chain(inside, split) if inside and split else self._same(bound)

    def _same(self, bound: Binding) -> Theorem:
        return kernel.reflexive(bound.of(bound.function))

    def _inside(self, bound: Binding, body: Theorem) -> Theorem | None:
        return self._same(bound) if is_reflexive(body) else across(self.context, bound, body)

    def _equal(self, inner: Context, first: Term, second: Term) -> Theorem | None:
        """Two arrangements of one polynomial, which may split an exponential differently."""
        if expand(first) == expand(second):
            return ring(first, second)
        joined = self.normal(inner, second)
        return kernel.symmetric(joined) if right_of(joined) is first else None

    def _outer_step(self, bound: Binding) -> Theorem | None:
        """What needs no look inside: a short range, or the laws that the line asks for."""
        context = self.context
        if bound.kind == "expect":
            if "tower" in context.methods and (step := self._tower(bound)):
                return step
            return one_round(context, bound) if "draw" in context.methods else None
        if bound.kind == "sum" and (pairs := over_pairs(context, bound)):
            return pairs
        low, high = bound.frame
        length = expand(op("-", high, low)).value
        if length is not None and 0 <= length < LONGEST_WRITTEN_OUT:
            single = use(context, f"{bound.kind}_single", low, high, bound.function)
            return single or use(context, f"{bound.kind}_last", low, high, bound.function)
        return use(context, f"{bound.kind}_empty", low, high, bound.function)

    def _tower(self, bound: Binding) -> Theorem | None:
        _, variable, _ = self.context.under(bound)
        nested = binding(app(bound.function, variable))
        if nested is None or nested.kind != "expect" or nested.outcome is not variable:
            return None
        if nested.process != bound.process or variable in nested.function.free:
            return None
        if variable in nested.past.free:
            return None
        return use(self.context, "expect_tower", *bound.frame, nested.function, nested.past)

    def _grouped(
        self, bound: Binding, polynomial: Polynomial, variable: Var
    ) -> dict[Monomial, Polynomial]:
        """For each monomial that must stay inside, its coefficient."""
        groups: dict[Monomial, Polynomial] = {}
        for powers, coefficient in polynomial.sorted():
            stays = partial(self._stays, bound, variable)
            parts = [(part, power) for atom, power in powers for part in _parted(atom, stays)]
            inside = monomial(part for part in parts if stays(part[0]))
            outside = monomial(part for part in parts if not stays(part[0]))
            groups[inside] = groups.get(inside, Polynomial({})) + Polynomial.single(
                outside, coefficient
            )
        return groups

    def _stays(self, bound: Binding, variable: Var, atom: Term) -> bool:
        if variable not in atom.free:
            return False
        return not self._takes_out_known(bound) or not known(
            self.context, bound.horizon, lam(variable, monomial_term(((atom, 1),))), bound.past
        )

    def _takes_out_known(self, bound: Binding) -> bool:
        conditional = bound.kind == "expect" and bool(bound.outcome.free)
        return conditional and "known" in self.context.methods

    def _split(self, bound: Binding, monomials: list[Monomial], arranged: Term) -> Theorem | None:
        """The total of `c₁·m₁ + (c₂·m₂ + …)`, one summand at a time."""
        context = self.context
        _, variable, _ = context.under(bound)
        if not monomials:
            return use(context, f"{bound.kind}_zero", *bound.frame)
        product, rest = arguments(arranged)
        coefficient, first = arguments(product)
        functions = (lam(variable, first), lam(variable, rest))
        if variable in coefficient.free:
            factor = lam(variable, coefficient)
            is_known = known(context, bound.horizon, factor, bound.past)
            given = [is_known] if is_known else []
            step = use(
                context, "expect_known_factor", *bound.frame, factor, *functions, given=given
            )
        else:
            step = use(context, f"{bound.kind}_linear", *bound.frame, coefficient, *functions)
        remaining = step and self._split(bound, monomials[1:], rest)
        if step is None or remaining is None:
            return None
        scaled = arguments(right_of(step))[0]
        factors = [self.normal(context, arguments(scaled)[0]), self._basic(bound, monomials[0])]
        return chain(
            step, with_arguments(right_of(step), [with_arguments(scaled, factors), remaining])
        )

    def _basic(self, bound: Binding, powers: Monomial) -> Theorem:
        """The total of one monomial, all of whose factors depend on the variable."""
        _, variable, _ = self.context.under(bound)
        bound = replace(bound, function=lam(variable, monomial_term(powers)))

        def basic() -> Theorem:
            if not powers:
                step = use(self.context, f"{bound.kind}_constant", *bound.frame, ONE)
            elif bound.kind == "sum":
                step = self._collapse(bound, powers, variable)
            else:
                step = (
                    self._outer_step(bound)
                    or self._swap(bound, powers)
                    or self._tower_with_factor(bound, powers, variable)
                    or self._last_draw(bound, variable)
                )
            return (
                self.onward(step) if step else self.rewrite(self.context, bound.of(bound.function))
            )

        return self.context.memoized(("basic", bound), basic)

    def _tower_with_factor(self, bound: Binding, powers: Monomial, outcome: Var) -> Theorem | None:
        """E[c·E[f | r]] is E[c·f], if c is known after round r."""
        context = self.context
        if "tower" not in context.methods:
            return None
        for atom, power in powers:
            nested = binding(atom)
            if power > 1 or not nested or nested.kind != "expect" or nested.outcome is not outcome:
                continue
            if outcome in nested.function.free | nested.past.free:
                continue
            rest = monomial_term(without(powers, atom))
            product = lam(outcome, op("*", rest, app(nested.function, outcome)))
            apart = self.normal(context.under(bound)[0].using("known"), nested.of(product))
            step = use(context, "expect_tower", *bound.frame, product, nested.past)
            if step and right_of(apart) is monomial_term(powers):
                inside = self._inside(bound, kernel.symmetric(apart))
                return inside and chain(inside, step)
        return None

    def _last_draw(self, bound: Binding, outcome: Var) -> Theorem | None:
        """`tower, draw`: condition on all but the last round that matters, and sum over that."""
        context = self.context
        if not {"tower", "draw"} <= context.methods:
            return None
        inner, _, _ = context.under(bound)
        n, k, p = bound.process
        for t in rounds_in(context, app(bound.function, outcome), outcome):
            past = offset(t, -1)
            if known(context, n, bound.function, past):
                continue
            summed = one_round(inner, replace(bound, frame=(n, k, p, past, outcome)))
            step = summed and use(context, "expect_tower", *bound.frame, bound.function, past)
            inside = summed and step and self._inside(bound, summed)
            if step and inside:
                return chain(kernel.symmetric(step), inside)
        return None

    def _collapse(self, bound: Binding, powers: Monomial, variable: Var) -> Theorem | None:
        """Σⱼ [j = a]·f(j) is f(a)."""
        context = self.context
        inner, _, _ = context.under(bound)
        for atom, _ in powers:
            compared = relation(arguments(atom)[0]) if is_indicator(atom) else None
            if compared is None or compared.kind != "=" or compared.left.type is not INT:
                continue
            gap = expand(compared.gap)
            slope = gap.terms.get(((variable, 1),))
            if slope not in (1, -1):
                continue
            place = (expand(variable) - gap * Polynomial.single((), slope or 1)).term(INT)
            if variable in place.free:
                continue
            rest = monomial_term(without(powers, atom))
            picked = op("if", op("=", variable, place), ONE, ZERO)
            step = use(context, "sum_indicator", *bound.frame, lam(variable, rest), place)
            if step:
                turned = inner.entails([], op("=", atom, picked))
                goal = op("=", monomial_term(powers), op("*", picked, rest))
                inside = self._inside(bound, kernel.polynomial(goal, [(rest, turned)]))
                return inside and chain(inside, step)
        return None

    def _swap(self, bound: Binding, powers: Monomial) -> Theorem | None:
        """E[c·Σⱼ f(j)] is Σⱼ E[c·f(j)]."""
        for nested, family, gathered in inner_sums(self.context, bound, monomial_term(powers)):
            if step := use(self.context, "expect_sum", *bound.frame, family, *nested.frame):
                inside = self._inside(bound, gathered)
                return inside and chain(inside, step)
        return None


def inner_sums(
    context: Context, outer: Binding, body: Term
) -> Iterator[tuple[Binding, Term, Theorem]]:
    """Ways to write a monomial c·Σⱼ f(j) under `outer` as Σⱼ c·f(j), ready for swapping the two.

    Each gives the inner sum, c·f(j) as a function of both variables, and the equation.
    """
    inner, variable, _ = context.under(outer)
    (powers,) = expand(body).terms
    for atom, power in powers:
        nested = binding(atom)
        if nested is None or nested.kind != "sum" or power > 1:
            continue
        if any(variable in end.free for end in nested.frame):
            continue
        _, index, _ = inner.under(nested)
        rest = monomial_term(without(powers, atom))
        if scaled := use(inner, "sum_scaled", *nested.frame, rest, nested.function):
            family = lam(variable, lam(index, op("*", rest, app(nested.function, index))))
            yield nested, family, chain(ring(body, op("*", rest, atom)), kernel.symmetric(scaled))


def _parted(atom: Term, varies: Callable[[Term], bool]) -> list[Term]:
    """exp(a + b(j)) as its two factors; any other atom as it is."""
    if exponent := operands(atom, "exp"):
        polynomial = expand(exponent[0])
        varying = Polynomial(
            {
                powers: coefficient
                for powers, coefficient in polynomial.terms.items()
                if any(varies(atom) for atom, _ in powers)
            }
        )
        if varying.terms and varying != polynomial:
            return [op("exp", (polynomial - varying).term()), op("exp", varying.term())]
    return [atom]
