"""Proves a goal in each of some cases, or after putting values in."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from proofcheck import kernel
from proofcheck.certify.shapes import ZERO, arguments, offset
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import INT, Term, Var, num, op, operands, operator_of
from proofcheck.program.translation.denotations import library_name
from proofcheck.program.translation.shapes import binding, relation
from proofcheck.prover.algebra.conditions import decided
from proofcheck.prover.algebra.discrete import POWER
from proofcheck.prover.algebra.polynomials import Polynomial, expand, single_atom
from proofcheck.prover.algebra.rewriting import rewriting
from proofcheck.prover.algebra.side import (
    prove_side_condition,
    use,
)
from proofcheck.prover.context import Context, Mode
from proofcheck.prover.subterms import (
    all_subterms,
    atoms,
    comparisons,
    index_terms,
    order,
    subterms,
)
from proofcheck.prover.tactics.gathering import GoalProver
from proofcheck.prover.tactics.moves import counter


def from_both(
    context: Context, goal: Term, parts: Sequence[Term], prover: GoalProver
) -> Theorem | None:
    first = prover(context, parts[0])
    second = first and prover(context, parts[1])
    return context.entails([first, second], goal) if first and second else None


def after_substituting(
    context: Context, goal: Term, facts: Sequence[Theorem], prover: GoalProver
) -> Theorem | None:
    """Where facts give the value of every sum in the goal, what is left is plain algebra.

    A value is also put in where arithmetic cannot reach the sum, as under an exponential.
    """
    totals = set(filter(binding, atoms(goal)))
    buried = {part for part in subterms(goal) if binding(part)} - totals
    equations = [(fact, sides) for fact in facts if (sides := operands(fact.statement, "="))]
    values = {
        left: fact
        for fact, (left, right) in equations
        if left in totals and not any(map(binding, subterms(right)))
    }
    if not totals or len(values) < len(totals):
        values = {
            atom: found for atom in sorted(buried, key=order) if (found := _attained(context, atom))
        }
        values |= {left: fact for fact, (left, _) in equations if left in buried}
    if not values or Mode.SUBSTITUTED in context.modes:
        return None
    informed = context.apart().in_mode(Mode.SUBSTITUTED).knowing(values.values())
    return prover(rewriting(informed), goal)


def at_best_index(context: Context, goal: Term, prover: GoalProver) -> Theorem | None:
    """Puts in the value at the best index for each maximum, in the goal and in the facts alike."""
    values = [found for atom in atoms(goal) if (found := _attained(context, atom))]
    if not values or Mode.SUBSTITUTED in context.modes:
        return None
    return prover(rewriting(context.apart().in_mode(Mode.SUBSTITUTED).knowing(values)), goal)


def _attained(context: Context, term: Term) -> Theorem | None:
    """A maximum or a minimum is the value at its best index."""
    bound = binding(term)
    if bound is None or bound.kind not in ("max", "min"):
        return None
    found = use(context, f"{bound.kind}_attained", *bound.frame, bound.function)
    return found and context.entails([found], arguments(found.statement)[1])


def with_facts(context: Context, facts: Sequence[Theorem]) -> Context:
    """The context with the instances found so far, which a changed goal might not call up."""
    stated = {fact.statement for fact in context.ground}
    new = {f.statement: f for f in facts if f.statement not in stated and relation(f.statement)}
    if not new:
        return context
    ground = (*context.ground, *new.values())
    return context.memoized(("with", *new), lambda: replace(context.apart(), ground=ground))


def by_cases(
    context: Context, goal: Term, facts: Sequence[Theorem], prover: GoalProver
) -> Theorem | None:
    """Split on the first condition that the goal leaves open, or on a fact's alternatives."""
    for condition in open_conditions(context, goal):
        parts = [op("->", case, goal) for case in (condition, op("not", condition))]
        return from_both(with_facts(context, facts), goal, parts, partial(_in_case, prover=prover))
    for condition in _starts(context, goal):
        parts = [op("->", case, goal) for case in (condition, op("not", condition))]
        return from_both(
            with_facts(context, facts).in_mode(Mode.SPLIT_AT_START), goal, parts, prover
        )
    for either in _alternatives(context, goal, facts):
        options = arguments(either.statement)
        if not any(prove_side_condition(context, option) for option in options):
            implications = op("and", *(op("->", option, goal) for option in options))
            found = prover(with_facts(context, facts), implications)
            return found and context.entails([either, found], goal)
    return None


def _in_case(context: Context, implication: Term, prover: GoalProver) -> Theorem | None:
    """Where the case leaves an integer one value, as t − 1 ≤ m does for t > m, that is put in."""
    case, goal = arguments(implication)
    value = _only_value(context.assuming(case), case)
    if value is None:
        return prover(context, implication)
    found = prover(context, op("->", case, op("->", value.statement, goal)))
    return found and context.entails([found, kernel.discharge(case, value)], implication)


def _only_value(context: Context, case: Term) -> Theorem | None:
    """An equation for one of the case's variables, if its inequality can only just hold."""
    (condition,) = operands(case, "not") or (case,)
    compared = relation(condition)
    if compared is None or compared.left.type is not INT or compared.kind not in ("<", "<="):
        return None
    slack = expand(offset(compared.gap, -1) if compared.kind == "<" else compared.gap)
    if condition is not case:
        slack = -slack - Polynomial.single()
    for powers, coefficient in slack.sorted():
        match powers:
            case ((Var() as variable, 1),) if abs(coefficient) == 1:
                value = (expand(variable) - slack * Polynomial.single((), coefficient)).term(INT)
                if variable in value.free:
                    return None
                return prove_side_condition(context, op("=", variable, value))
    return None


def open_conditions(context: Context, goal: Term) -> Iterator[Term]:
    return (test for test in _conditions(context, goal) if not decided(context, test))


def _starts(context: Context, goal: Term) -> Iterator[Term]:
    """Whether a recursion that is cited is at its start. That is asked once, or it has no end."""
    if Mode.SPLIT_AT_START in context.modes:
        return
    for part in subterms(goal):
        if (place := counter(context, part)) is not None:
            condition = op("<=", arguments(part)[place], num(0, INT))
            if not decided(context, condition):
                yield condition


def _alternatives(context: Context, goal: Term, facts: Sequence[Theorem]) -> Iterator[Theorem]:
    """Each `a or b` that bears on the goal, and that an integer under a function is 0 or 1."""
    unknown = set(subterms(goal))
    for fact in facts:
        if operator_of(fact.statement) == "or" and not unknown.isdisjoint(atoms(fact.statement)):
            yield fact
    exponents = (part for atom in atoms(goal) for part in operands(atom, "exp"))
    for index in index_terms(all_subterms(exponents)):
        values = (op("=", index, num(value, INT)) for value in (0, 1))
        if found := prove_side_condition(context, op("or", *values)):
            yield found


def _conditions(context: Context, goal: Term) -> Iterator[Term]:
    """A conditional's, and whether p·(1/p) or p^m has p = 0."""
    for part in subterms(goal):
        yield from operands(part, "if")[:1]
        is_power = library_name(part) == POWER
        if is_power and prove_side_condition(context, op(">=", arguments(part)[0], ZERO)):
            yield op("=", arguments(part)[0], ZERO)

    for compared in comparisons(goal):
        for powers in expand(compared.gap).terms:
            factors = dict(powers)
            for atom in factors:
                divisors = (single_atom(divisor) for divisor in operands(atom, "inv"))
                for divisor in divisors:
                    if divisor and divisor in factors:
                        yield op("=", divisor, num(0, divisor.type))
