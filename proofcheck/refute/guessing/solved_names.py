"""Finds the names that equations among the hypotheses fix, such as a tuned rate.

This is only a guess at good values: the equations are still confirmed with the other hypotheses.
"""

from collections.abc import Iterator

from proofcheck.refute.confirming.problem import Free, Problem, comparisons
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree

_INVERSES = {"+": "-", "-": "+", "*": "/", "/": "*", "exp": "log", "log": "exp"}


def find_formulas(problem: Problem) -> dict[str, tree.Define]:
    formulas: dict[str, tree.Define] = {}
    claim = problem.claim
    # A premise on these speaks of one index or one outcome, and a formula would speak of all.
    varying = {binder.name for binder in claim.binders if binder.low is not None}
    varying |= {name for name, free in problem.free.items() if free.adversary and problem.draw}
    general = [premise for premise in claim.premises if not ex.free_names(premise) & varying]
    for hypothesis in (*claim.setting.assumptions, *general):
        for left, relation, right, binders in comparisons(hypothesis):
            if relation != "=":
                continue
            options = [
                formula
                for formula in _solutions(problem, left, right, binders)
                if formula.name not in formulas and _is_usable(formula, problem, formulas)
            ]
            # An integer that is given by a formula would seldom come out whole.
            options.sort(key=lambda formula: problem.free[formula.name].whole)
            if options:
                formulas[options[0].name] = options[0]
    return formulas


def _solutions(
    problem: Problem, left: ex.Expr, right: ex.Expr, binders: tuple[ex.Binder, ...]
) -> Iterator[tree.Define]:
    by_name = {binder.name: binder for binder in binders}
    plain = [(left, right), (right, left)]
    solved = [pair for side, other in plain for pair in _isolated(side, other)]
    for subject, body in plain + solved:
        if not isinstance(subject, ex.Name | ex.Index) or subject.name in by_name:
            continue
        free: Free | None = problem.free.get(subject.name)
        arguments = subject.arguments if isinstance(subject, ex.Index) else ()
        names = [each.name if isinstance(each, ex.Name) else "" for each in arguments]
        if free is None or sorted(names) != sorted(by_name):
            continue
        if not free.whole or (subject, body) in plain:
            yield tree.Define(free.name, tuple(by_name[name] for name in names), body)


def _isolated(side: ex.Expr, other: ex.Expr) -> Iterator[tuple[ex.Expr, ex.Expr]]:
    """`side = other`, solved for each part of `side` by undoing what stands above it."""
    steps: list[tuple[ex.Expr, ex.Expr]] = []
    match side:
        case ex.Binary(sign, left, right):
            inverse = _INVERSES[sign]
            commutes = sign in "+*"
            second = ex.Binary(inverse, other, left) if commutes else ex.Binary(sign, left, other)
            steps = [(left, ex.Binary(inverse, other, right)), (right, second)]
        case ex.Negate(operand):
            steps = [(operand, ex.Negate(other))]
        case ex.Call("exp" | "log" as name, (argument,)):
            steps = [(argument, ex.Call(_INVERSES[name], (other,)))]
        case ex.Call("sqrt", (argument,)):
            steps = [(argument, ex.Power(other, 2))]
        case ex.Power(base, 2):
            steps = [(base, ex.Call("sqrt", (other,)))]
    for part, value in steps:
        yield part, value
        yield from _isolated(part, value)


def _is_usable(formula: tree.Define, problem: Problem, formulas: dict[str, tree.Define]) -> bool:
    """Whether it leads to no circle, and keeps a given clear of the algorithm."""
    definitions = {**problem.definitions, **formulas}
    pending = _mentioned(formula)
    seen = set()
    while pending:
        name = pending.pop()
        if name not in seen and name in definitions:
            pending |= _mentioned(definitions[name])
        seen.add(name)
    if formula.name in seen:
        # A family may be given by a recurrence.
        uses = (each for each in ex.walk(formula.body) if isinstance(each, ex.Index))
        own = tuple(ex.Name(binder.name) for binder in formula.parameters)
        earlier = [each.arguments != own for each in uses if each.name == formula.name]
        has_sum = any(isinstance(each, ex.Big) for each in ex.walk(formula.body))
        if not earlier or not all(earlier) or has_sum:
            return False
    givens = {name for name, free in problem.free.items() if not free.adversary}
    return problem.free[formula.name].adversary or seen <= givens | set(definitions)


def _mentioned(definition: tree.Define) -> set[str]:
    return ex.free_names(ex.Lambda(definition.body, definition.parameters))
