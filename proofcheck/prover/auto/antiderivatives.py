"""Drafts that compare a sum with an antiderivative of its terms, and so make it telescope."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from proofcheck.certify.shapes import ONE, arguments, offset, to_real
from proofcheck.kernel.terms import (
    INT,
    REAL,
    Declined,
    Term,
    Var,
    app,
    lam,
    num,
    op,
    operator_of,
    substitute,
)
from proofcheck.program.translation.shapes import Binding, binding, relation
from proofcheck.prover.algebra.normal import normal
from proofcheck.prover.algebra.polynomials import Polynomial, expand
from proofcheck.prover.algebra.side import prove_side_condition
from proofcheck.prover.auto import samples
from proofcheck.prover.auto.calculus import Solve, known_facts
from proofcheck.prover.auto.drafts import DraftGoal, Proof, by, under
from proofcheck.prover.context import Context
from proofcheck.prover.subterms import atoms, exchange, right_of, subterms, total
from proofcheck.prover.tactics.derivative import derivative
from proofcheck.prover.tactics.prove import LIGHT

# How many first terms may be added up as they are, where the comparison is too coarse for them.
HEADS = (0, 1, 2, 5, 12)
HIGHEST_DEGREE = 6
# Terms are brought to normal form as they are far out in the range, where they are well behaved.
_FAR = 1_000
_CURVED = ("inv", "log", "sqrt")


def by_antiderivative(task: DraftGoal, solve: Solve) -> Proof | None:
    goal = relation(task.goal)
    if goal is None or goal.kind == "!=":
        return None
    for atom in atoms(goal.gap):
        bound = binding(atom)
        if bound is None or bound.kind != "sum":
            continue
        slope = expand(goal.gap).divided(expand(atom)).term()
        is_below = prove_side_condition(task.context, op("<=", slope, num(0)))
        sign = "=" if goal.kind == "=" else "<=" if is_below else ">="
        with suppress(Declined):
            for primitive, is_exact in _primitives(task, bound):
                if not is_exact and sign == "=":
                    continue
                comparison = _Comparison(task, bound, primitive, "=" if is_exact else sign)
                if proof := comparison.proof(solve):
                    return proof
    return None


def _primitives(task: DraftGoal, bound: Binding) -> Iterator[tuple[Term, bool]]:
    """Functions G of a real variable such that G(t) − G(t−1) is the term at t, or is near it."""
    inner, index, _ = task.context.plain().under(bound)
    context, u = inner.fresh(REAL)
    context = context.assuming(op(">=", u, num(_FAR)))
    summand = exchange(_tidy(inner, app(bound.function, index)), op("real", index), u)
    if index in summand.free or any(map(binding, subterms(summand))):
        return
    summand = _tidy(context, summand)
    if exact := _antidifference(summand, u):
        yield lam(u, exact), True
    parts = [Polynomial.single(*monomial).term() for monomial in expand(summand).sorted()]
    integrals = [_integral(context, part, u) for part in parts]
    if None not in integrals:
        whole = _tidy(context, total(filter(None, integrals)))
        for shift in (0, 1, Fraction(1, 2)):
            yield lam(u, substitute(whole, {u: op("+", u, num(shift))}) if shift else whole), False


def _tidy(context: Context, term: Term) -> Term:
    return right_of(normal(context, term))


def _antidifference(summand: Term, u: Var) -> Term | None:
    """For a polynomial in u, whose highest term is taken off again and again."""
    if any(atom is not u and u in atom.free for atom in atoms(summand)):
        return None
    rest, found = expand(summand), Polynomial({})
    for degree in reversed(range(HIGHEST_DEGREE + 1)):
        top = Polynomial(
            {powers: c for powers, c in rest.terms.items() if dict(powers).get(u, 0) == degree}
        )
        part = top * Polynomial.single(((u, 1),), Fraction(1, degree + 1))
        found += part
        rest -= part - expand(substitute(part.term(), {u: offset(u, -1)}))
    return None if rest.terms else found.term()


def _integral(context: Context, monomial: Term, u: Var) -> Term | None:
    """A guess whose derivative turns out to be a constant multiple of the monomial."""
    inner = (arguments(part)[0] for part in subterms(monomial) if operator_of(part) in _CURVED)
    lines = [argument for argument in inner if [a for a in atoms(argument) if u in a.free] == [u]]
    guesses = [monomial]
    for line in dict.fromkeys([*lines, u]):
        product = op("*", monomial, line)
        logarithm = op("log", line)
        guesses += [product, op("*", product, logarithm)]
        guesses += [op("*", product, op("-", ONE, op("inv", logarithm)))]
    for guess in (_cancelled(context, guess) for guess in guesses):
        slope = _cancelled(context, op("*", derivative(u, guess), op("inv", monomial)))
        if u not in slope.free and expand(slope).terms:
            return op("*", guess, op("inv", slope))
    return None


def _cancelled(context: Context, term: Term) -> Term:
    """The normal form, with (a + b)·1/(a + b) taken for 1 as well."""
    tidied = _tidy(context, term)
    for inverse in (atom for atom in atoms(tidied) if operator_of(atom) == "inv"):
        whole, unit = expand(tidied), expand(op("*", inverse, arguments(inverse)[0]))
        while len(unit.terms) > 1 and (quotient := whole.divided(unit)).terms:
            whole -= quotient * (unit - Polynomial.single())
        tidied = whole.term()
    return tidied


@dataclass(frozen=True)
class _Comparison:
    """A comparison of a sum with an antiderivative.

    Each term compares by `sign` with the rise of `primitive` over the step before it.
    """

    task: DraftGoal
    bound: Binding
    primitive: Term
    sign: str

    def at(self, index: Term) -> Term:
        return app(self.primitive, to_real(index))

    def proof(self, solve: Solve) -> Proof | None:
        low, high = self.bound.frame
        heads = (0,) if self.sign == "=" else HEADS
        for head in heads:
            start = expand(offset(low, head)).term(INT)
            if self._seems_true(start):
                is_long = op(">=", high, expand(offset(start, -1)).term(INT))
                if prove_side_condition(self.task.context, is_long):
                    return self._when_long(self.task, start, solve)
                return self._by_length(is_long, start, solve)
        return None

    def _rest(self, start: Term) -> Term:
        """The goal, with the terms from `start` on replaced by what they are compared with."""
        low, high = self.bound.frame
        count = int(expand(op("-", start, low)).value or 0)
        first = [app(self.bound.function, expand(offset(low, k)).term(INT)) for k in range(count)]
        tail = op("-", self.at(high), self.at(expand(offset(start, -1)).term(INT)))
        value = self.task.tidy(total([*first, tail]))
        return exchange(self.task.goal, self.bound.of(self.bound.function), value)

    def _step(self, index: Term) -> Term:
        rise = op("-", self.at(index), self.at(offset(index, -1)))
        return op(self.sign, app(self.bound.function, index), rise)

    def _seems_true(self, start: Term) -> bool:
        facts = [*known_facts(self.task), op(">=", self.bound.high, offset(start, -1))]
        steps = (self._step(offset(start, shift)) for shift in (0, 1, 7))
        return all(samples.seems_true(claim, facts) for claim in (*steps, self._rest(start)))

    def _by_length(self, is_long: Term, start: Term, solve: Solve) -> Proof | None:
        task, (low, high) = self.task, self.bound.frame
        proof: Proof = []
        shorter = range(int(expand(op("-", start, low)).value or 0) - 1)
        ends = [op("=", high, expand(offset(low, length)).term(INT)) for length in shorter]
        for condition in map(task.show, (op("<", high, low), *ends)):
            inner = task.knowing(condition).first([by(*task.named)])
            if inner is None:
                return None
            proof += under(f"case {condition}:", inner)
        long = self._when_long(task.knowing(task.show(is_long)), start, solve)
        return long and [*proof, *under("otherwise:", long)]

    def _by_mean_value(self, task: DraftGoal, index: Var) -> Proof | None:
        """Over one step, a monotone function stays on one side of its value at the index."""
        if self.sign == "=" or not any(
            operator_of(part) in ("exp", "sqrt") for part in subterms(task.goal)
        ):
            return None
        scope, v = task.variable("real", "v", "w", "u")
        here, name = to_real(index), task.unused("between")
        term, before = app(self.bound.function, index), op("-", here, ONE)
        for start, end in ((here, before), (before, here)):
            low, high = (v, here) if start is here else (before, v)
            rise = op("-", app(self.primitive, high), app(self.primitive, low))
            claim = task.show(op(self.sign, op("*", term, op("-", high, low)), rise), scope)
            within = f"{index.name} - 1 <= {v.name} <= {index.name}"
            proof = [
                f"have {name}: {within} -> {claim} for real {v.name}",
                f"    by derivative in {v.name} from {task.show(start)}",
                *by(f"{name}({v.name} = {task.show(end)})"),
            ]
            if task.works(proof, LIGHT):
                return proof
        return None

    def _when_long(self, task: DraftGoal, start: Term, solve: Solve) -> Proof | None:
        scope, index = task.variable("integer", "j", "s", "m")
        low, high = self.bound.frame
        tail = replace(self.bound, frame=(start, high))
        over, step = task.span(tail, index), self._step(index)
        termwise, rest = f"{task.show(step, scope)} for {over}", task.show(self._rest(start))
        for_each = self._by_mean_value(task.part(termwise), index) or solve(task.part(termwise))
        for_rest = for_each and solve(task.part(rest))
        if for_each is None or for_rest is None:
            return None
        name = task.unused("each_term")
        term, rise = (f"sum({task.show(part, scope)} for {over})" for part in arguments(step))
        ends = task.show(task.tidy(op("-", self.at(high), self.at(offset(start, -1)))))
        closing = [f"{term} {self.sign} {rise} by {name}", f"    = {ends} by telescope"]
        if start is not low:
            values = map(task.show, (low, high, expand(offset(start, -1)).term(INT)))
            closing += by("sum_split(a = {}, b = {}, m = {})".format(*values))
        proof = [*under(f"have {name}: {termwise}", for_each), *under(f"have {rest}", for_rest)]
        checked = task.knowing(termwise, name).knowing(rest).first([closing])
        return checked and [*proof, *checked]
