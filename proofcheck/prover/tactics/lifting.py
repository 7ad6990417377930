"""Facts about single terms and outcomes, summed over a range or taken in expectation."""

from collections.abc import Iterator

from proofcheck import kernel
from proofcheck.certify.shapes import ONE, OUTCOME, ZERO, arguments, head_of
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import INT, REAL, Term, app, lam, op, operands, var
from proofcheck.program.translation.shapes import Binding, binding, relation
from proofcheck.prover.algebra.functions import is_indicator
from proofcheck.prover.algebra.matching import Targets, instances
from proofcheck.prover.algebra.side import across, prove_side_condition
from proofcheck.prover.context import Context
from proofcheck.prover.logic import specialized
from proofcheck.prover.subterms import (
    all_subterms,
    as_real,
    atoms,
    comparisons,
    is_arithmetic,
    is_extreme,
)
from proofcheck.prover.tactics.gathering import GoalProver, try_premises


def lifted(context: Context, goal: Term, prover: GoalProver, depth: int = 2) -> Iterator[Theorem]:
    """Cited facts, summed over the ranges of the goal's sums, and in expectation."""
    for term in all_subterms([goal]):
        bound = binding(term)
        if bound is None or bound.kind not in ("sum", "product", "expect"):
            continue
        inner, variable, _ = context.under(bound)
        body = app(bound.function, variable)
        termwise = list(_cited_instances(inner, body, prover))
        if bound.kind != "product":
            termwise += [*_filtered(inner, body, prover), *_about_extremes(inner, body)]
            if is_indicator(body):
                termwise.append(inner.entails([], op("<=", body, ONE)))
        if depth > 1:
            termwise += lifted(inner, body, prover, depth - 1)
        yield from _totals(context, bound, termwise)
    for bound, pathwise in without_expectations(context, goal):
        inner, _, _ = context.under(bound)
        yield from _totals(context, bound, list(_cited_instances(inner, pathwise, prover)))


def _totals(context: Context, bound: Binding, termwise: list[Theorem]) -> Iterator[Theorem]:
    inner, variable, _ = context.under(bound)
    for fact in termwise:
        compared = relation(fact.statement)
        if compared and compared.kind != "!=" and variable in fact.statement.free:
            kind = "=" if compared.kind == "=" else "<="
            turned = inner.entails([fact], op(kind, compared.left, compared.right))
            if compared.left.type is REAL and (whole := across(context, bound, turned)):
                yield whole


def _cited_instances(context: Context, body: Term, prover: GoalProver) -> Iterator[Theorem]:
    for clause in context.clauses:
        if clause.cited:
            # A fact about just the outcome has nothing else to match.
            guess = all(variable.type is OUTCOME for variable in clause.variables)
            for values in instances(clause, Targets([body]), guess):
                if found := try_premises(
                    context, clause, specialized(clause.theorem, values), prover
                ):
                    yield found


def _filtered(context: Context, body: Term, prover: GoalProver) -> Iterator[Theorem]:
    """Under a filter or beside an indicator, a fact is needed only for the terms that count."""
    for atom in atoms(body):
        if (parts := operands(atom, "if")) and parts[2] is ZERO and not is_extreme(atom):
            condition = parts[0]
            for fact in _cited_instances(context.assuming(condition), body, prover):
                compared = relation(fact.statement)
                if compared and compared.kind != "!=" and compared.left.type is REAL:
                    sides = (
                        op("if", condition, term, ZERO) for term in (compared.left, compared.right)
                    )
                    goal = op("=" if compared.kind == "=" else "<=", *sides)
                    yield context.entails([kernel.discharge(condition, fact)], goal)


def _about_extremes(context: Context, body: Term) -> Iterator[Theorem]:
    """How max(a, b), min(a, b) or abs(a) compares with what it is made of."""
    for atom in filter(is_extreme, atoms(body)):
        value, first, second = map(as_real, (atom, *arguments(atom)[1:]))
        guesses = [op(sign, value, limit) for limit in (first, second) for sign in ("<=", ">=")]
        guesses.append(op("<=", value, op("+", first, second)))
        if parts := operands(first, "-"):
            guesses.append(op("<=", value, op("+", *parts)))
        yield from filter(None, (prove_side_condition(context, guess) for guess in guesses))


def without_expectations(context: Context, goal: Term) -> Iterator[tuple[Binding, Term]]:
    """A normal goal has each E inside its sums. This is what it then says of one outcome."""
    hidden = (mean for atom in atoms(goal) if binding(atom) for mean in _expectations(atom, 0)[1:])
    for bound in {mean.frame: mean for mean in hidden if mean}.values():
        if not any(leaf.name.startswith("~index") for end in bound.frame for leaf in end.free):
            outcome = context.under(bound)[1]
            for compared in comparisons(goal):
                yield bound, _at_outcome(compared.gap, bound, outcome, 0)


def _expectations(term: Term, depth: int) -> list[Binding | None]:
    """Those that stand in the term under nothing but sums and arithmetic; None for each sum."""
    if is_arithmetic(term):
        return [mean for part in arguments(term) for mean in _expectations(part, depth)]
    bound = binding(term)
    if bound and bound.kind == "sum":
        return [None, *_expectations(app(bound.function, var(f"~index{depth}", INT)), depth + 1)]
    return [bound] if bound and bound.kind == "expect" else []


def _at_outcome(term: Term, like: Binding, outcome: Term, depth: int) -> Term:
    if is_arithmetic(term) and arguments(term):
        return app(
            head_of(term), *(_at_outcome(part, like, outcome, depth) for part in arguments(term))
        )
    bound = binding(term)
    if bound and bound.kind == "sum":
        index = var(f"~index{depth}", INT)
        return bound.of(
            lam(index, _at_outcome(app(bound.function, index), like, outcome, depth + 1))
        )
    is_alike = bound and (bound.kind, bound.frame) == (like.kind, like.frame)
    return app(bound.function, outcome) if bound and is_alike else term
