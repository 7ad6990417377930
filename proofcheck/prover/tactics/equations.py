"""Derives, from the kernel's definitions, the equations that the author wrote."""

from collections.abc import Sequence
from dataclasses import replace

from proofcheck import kernel
from proofcheck.certify.shapes import arguments, head_of
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import INT, Const, Lam, Term, Var, app, lam, num, op, substitute, var
from proofcheck.program.translation.denotations import library_name
from proofcheck.program.translation.shapes import constants
from proofcheck.prover.algebra.side import by_definition, use
from proofcheck.prover.context import Context
from proofcheck.prover.facts import Clause, clauses_of
from proofcheck.prover.logic import applied, chain, close, unfold_head
from proofcheck.prover.subterms import exchange, left_of, order, right_of


def as_clause(context: Context, theorem: Theorem, introduced: Sequence[Term]) -> Clause:
    return replace(next(clauses_of(close(theorem, introduced), context.entails)), defines=True)


def replaced(term: Term, equation: Theorem) -> Theorem:
    """The term equals itself with the equation's right side for its left, under binders too."""
    old = left_of(equation)
    hole = var("~hole", old.type)
    return kernel.congruence(lam(hole, exchange(term, old, hole)), equation)


def written_out(term: Term, among: Sequence[Const]) -> Theorem:
    """The term equals itself with all those constants written out."""
    equation = kernel.reflexive(term)
    while present := constants(right_of(equation)).intersection(among):
        constant = min(present, key=order)
        equation = chain(equation, replaced(right_of(equation), kernel.unfold(constant)))
    return equation


def meeting(left: Theorem, right: Theorem) -> Theorem:
    """From a = c and b = c, infer a = b."""
    return kernel.transitive(left, kernel.symmetric(right))


def explicit_equation(context: Context, constant: Const, variables: Sequence[Var]) -> Clause:
    return as_clause(context, unfold_head(app(constant, *variables)), variables)


def recursive_equations(
    context: Context, constant: Const, variables: Sequence[Var], count: Var, step: Term
) -> list[Clause]:
    """The base and the step of `constant = λ…. rec(base, step, count)(…)`."""
    opened = unfold_head(app(constant, *variables))
    base, advance, _, *rest = arguments(right_of(opened))
    recursion = kernel.recursion(base, advance, count)
    condition, *values = arguments(right_of(recursion))
    clauses = []
    for guard, value in zip((condition, op(">", count, num(0, INT))), values, strict=True):
        picked = context.entails(
            [recursion, kernel.assume(guard)], op("=", left_of(recursion), value)
        )
        equation = chain(opened, applied(picked, *rest))
        if value is not base:
            equation = meeting(equation, written_out(step, [constant]))
        clauses.append(as_clause(context, equation, [*variables, guard]))
    return clauses


def state_equation(
    context: Context, left: Term, right: Term, guard: Term, among: Sequence[Const]
) -> Theorem:
    """`S[0,i] = …` or `S[t,i] = …`, under the guard that says which."""
    inner = context.assuming(guard)
    opened = unfold_head(left)
    *state, tag, i, j = arguments(right_of(opened))
    recursion = by_definition(inner, app(context.constant("state_of"), *state))
    assert recursion is not None
    equation = chain(opened, applied(recursion, tag, i, j))
    equation = chain(equation, unfold_head(right_of(equation)))
    wanted = written_out(right, among)
    return meeting(
        chain(equation, context.entails([], op("=", right_of(equation), right_of(wanted)))), wanted
    )


def unchanged_equation(
    context: Context, quantity: Term, w: Var, r: Var, a: Var, guard: Term
) -> Theorem:
    """A quantity of an algorithm has the same value after the action of round r is changed."""
    inner = context.assuming(guard)
    changed = app(context.constant("put_action"), w, r, a)
    equation = unfold_head(substitute(quantity, {w: changed}))
    for part in _dependences(right_of(equation), changed):
        args = arguments(part)
        place = args.index(changed)
        law = {"past_of": "past", "action_of": "action", "state_of": "state"}[library_name(part)]
        step = use(inner, f"{law}_unchanged", *args[:place], w, r, a, args[place + 1])
        assert step is not None
        equation = chain(equation, replaced(right_of(equation), step))
    return meeting(equation, unfold_head(quantity))


def _dependences(term: Term, changed: Term) -> list[Term]:
    """The past, the action and the state: the only ways in which a line sees the outcome."""
    found: dict[Term, None] = {}
    pending, seen = [term], set()
    while pending:
        part = pending.pop()
        if part in seen:
            continue
        seen.add(part)
        args = arguments(part)
        if changed in args:
            found[app(head_of(part), *args[: args.index(changed) + 2])] = None
        pending += [part.body] if isinstance(part, Lam) else args
    return list(found)
