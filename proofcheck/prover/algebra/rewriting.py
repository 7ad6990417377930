"""Turns equations among the facts into rules for the normal form."""

from dataclasses import replace

from proofcheck import kernel
from proofcheck.certify.shapes import arguments, head_of
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import REAL, Term, op, operator_of, substitute, var
from proofcheck.program.translation.shapes import relation
from proofcheck.prover.algebra.matching import match, unknowns
from proofcheck.prover.algebra.normal import normalised
from proofcheck.prover.algebra.polynomials import Polynomial, expand, single_atom
from proofcheck.prover.context import Context
from proofcheck.prover.facts import Clause, Rule
from proofcheck.prover.logic import apply, close
from proofcheck.prover.subterms import is_quantified, left_of, subterms


def rewriting(context: Context) -> Context:
    """The context with its recent equations as rewrite rules, where they can serve as such."""

    def extended() -> Context:
        result = replace(context, recent=())
        for clause in sorted(context.recent, key=lambda rule: len(rule.variables)):
            if rule := _rule(result, clause):
                result = replace(result, rules=(*result.rules, rule))
        return result

    if not any(operator_of(clause.conclusion) == "=" for clause in context.recent):
        return context
    return context.memoized("rewriting", extended)


def _rule(context: Context, clause: Clause) -> Rule | None:
    compared = relation(clause.conclusion)
    if not compared or compared.kind != "=" or not clause.only_indices:
        return None
    if any(map(is_quantified, clause.guards)):
        return None
    variables = []
    for unknown in clause.variables:
        context, variable = context.fresh(unknown.type)
        variables.append(variable)
    equation = apply(clause.theorem, *variables)
    guards = []
    for _ in clause.guards:
        guards.append(arguments(equation.statement)[0])
        equation = apply(equation, kernel.assume(guards[-1]))
    equation = normalised(context.assuming(*guards), equation)
    for turned in (equation, kernel.symmetric(equation)):
        solved = _solved_for_atom(turned)
        if solved and left_of(solved).free >= set(variables):
            theorem = close(solved, [*variables, *guards])
            general = _reopened(theorem, clause)
            if _terminates(*arguments(general.conclusion)):
                return Rule(general, arguments(general.conclusion)[0])
    return None


def _solved_for_atom(equation: Theorem) -> Theorem | None:
    left, right = arguments(equation.statement)
    atom = single_atom(left)
    if atom is None or atom.type is not left.type or atom in subterms(right):
        return None
    if atom is left:
        return equation
    if atom.type is not REAL:
        return None
    (scale,) = expand(left).terms.values()
    inverse = Polynomial.single((), 1 / scale)
    solved = op("=", atom, (expand(right) * inverse).term())
    return kernel.polynomial(solved, [(inverse.term(), equation)])


def _reopened(theorem: Theorem, like: Clause) -> Clause:
    statement = apply(theorem, *like.variables).statement
    guards = []
    for _ in like.guards:
        guard, statement = arguments(statement)
        guards.append(guard)
    return Clause(like.variables, tuple(guards), statement, theorem, like.cited)


def _terminates(pattern: Term, replacement: Term) -> bool:
    """Whether the rule would leave its own result alone."""
    similar = (part for part in subterms(replacement) if head_of(part) is head_of(pattern))
    for part in similar:
        renamed = _frozen(part)
        for values in match(pattern, renamed, {}):
            if substitute(replacement, values) is not _frozen(replacement):
                return False
    return True


def _frozen(term: Term) -> Term:
    """The term with ordinary variables for its unknowns."""
    fixed = {unknown: var(f"!{unknown.name}", unknown.type) for unknown in unknowns(term)}
    return substitute(term, fixed)
