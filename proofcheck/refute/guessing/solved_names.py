"""Finds the names that equations among the hypotheses fix, such as a tuned rate.

This is only a guess at good values: the equations are still confirmed with the other hypotheses.
"""

from collections.abc import Iterator

from proofcheck.program import forms as fm
from proofcheck.program.forms import Binder, Quantity, Symbol
from proofcheck.program.transforms import asserted
from proofcheck.refute.confirming.problem import Problem
from proofcheck.refute.confirming.world import Formula
from proofcheck.syntax.operators import Operation

_INVERSES: dict[Operation, Operation] = {"+": "-", "-": "+", "*": "/", "/": "*"}
_INVERSES |= {"exp": "log", "log": "exp", "neg": "neg"}


def find_formulas(problem: Problem) -> dict[str, Formula]:
    formulas: dict[str, Formula] = {}
    claim = problem.claim
    # A premise on these speaks of one index or one outcome, and a formula would speak of all.
    varying: set[Symbol] = {binder.variable for binder in claim.binders if binder.bounds}
    varying |= {each for each in claim.givens if isinstance(each, Quantity) and problem.draw}
    general = [premise for premise in claim.premises if not premise.free & varying]
    for hypothesis in (*claim.assumptions, *general):
        for link, binders in asserted(hypothesis):
            options = [
                (free, formula)
                for free, formula in (
                    _solutions(problem, link, binders) if link.relation == "=" else ()
                )
                if free.name not in formulas and _is_usable(free, formula, formulas)
            ]
            if options:
                # An integer that is given by a formula would seldom come out whole.
                free, formula = min(options, key=lambda each: each[0].sort == "integer")
                formulas[free.name] = formula
    return formulas


def _solutions(
    problem: Problem, equation: fm.Compare, binders: tuple[Binder, ...]
) -> Iterator[tuple[Symbol, Formula]]:
    ranges: dict[fm.Form, Binder] = {fm.Use(binder.variable): binder for binder in binders}
    plain = [(equation.left, equation.right), (equation.right, equation.left)]
    solved = [pair for side, other in plain for pair in _isolated(side, other)]
    for subject, body in plain + solved:
        if not isinstance(subject, fm.Use) or not problem.is_free(subject.symbol):
            continue
        is_general = len(subject.arguments) == len(ranges) and set(subject.arguments) == set(ranges)
        if is_general and (subject.sort != "integer" or (subject, body) in plain):
            yield subject.symbol, Formula(tuple(ranges[each] for each in subject.arguments), body)


def _isolated(side: fm.Form, other: fm.Form) -> Iterator[tuple[fm.Form, fm.Form]]:
    """`side = other`, solved for each part of `side` by undoing what stands above it."""
    steps: list[tuple[fm.Form, fm.Form]] = []
    match side:
        case fm.Apply(sign, (left, right)) if sign in _INVERSES:
            inverse = _INVERSES[sign]
            second = fm.apply(inverse, other, left) if sign in "+*" else fm.apply(sign, left, other)
            steps = [(left, fm.apply(inverse, other, right)), (right, second)]
        case fm.Apply(name, (argument,)) if name in _INVERSES:
            steps = [(argument, fm.apply(_INVERSES[name], other))]
        case fm.Apply("sqrt", (argument,)):
            steps = [(argument, fm.Power(other, 2))]
        case fm.Shorthand():
            steps = [(side.meaning, other)]
        case fm.Power(base, 2):
            steps = [(base, fm.apply("sqrt", other))]
    for part, value in steps:
        yield part, value
        yield from _isolated(part, value)


def _is_usable(free: Symbol, formula: Formula, formulas: dict[str, Formula]) -> bool:
    """Whether it leads to no circle, and keeps a given clear of the algorithm."""
    pending, seen = [formula], set[Symbol]()
    while pending:
        current = pending.pop()
        new = fm.for_all(current.parameters, current.body).mentions - seen
        pending += (formulas[each.name] for each in new if each.name in formulas)
        seen |= new
    if free in seen:
        # A family may be given by a recurrence.
        parts = list(fm.walk(formula.body))
        own = tuple(fm.Use(binder.variable) for binder in formula.parameters)
        earlier = [e.arguments != own for e in parts if isinstance(e, fm.Use) and e.symbol is free]
        if not earlier or not all(earlier) or any(isinstance(e, fm.Reduce) for e in parts):
            return False
    return isinstance(free, Quantity) or not any(isinstance(each, Quantity) for each in seen)
