"""What `induction on t` means: where it starts, and what may be assumed one step earlier."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from proofcheck.program import forms as fm
from proofcheck.program.forms import Definition, Process, Quantity, Symbol, Variable
from proofcheck.program.reading.reasons import variable_named
from proofcheck.program.reading.resolving import resolve
from proofcheck.program.scope import Induction, Opened, Scope
from proofcheck.program.transforms import changes_in, mentioned, substituted, unfolded
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.errors import InputError


def _held(opened: Opened, t: Variable, start: fm.Form) -> frozenset[Symbol]:
    """The induction's variable, those that say where it starts, and the statement's functions."""
    sorts = {binder.variable: binder.variable.sort for binder in opened.scope.binders}
    functions = (
        f for f, sort in sorts.items() if isinstance(sort, ex.Arrow) and sort != ex.OUTCOME
    )
    return start.free.union([t], functions)


def _hypothesis(
    outer: Scope, statement: fm.Form, t: Variable, start: fm.Form, downward: bool
) -> fm.Form | None:
    """The statement one step earlier, or None if `t` is out of reach inside a definition."""
    about_t = (fact for fact in outer.hypotheses if t in fact.form.mentions or fact.induction)
    guards = [fact.statement for fact in about_t]
    if None in guards:
        return None
    claim = fm.for_all((), statement, [guard for guard in guards if guard])
    if t in outer.givens:
        try:
            claim = unfolded(claim)
        except InputError:
            return None
        if any(t in _inside(symbol) for symbol in claim.free) or changes_in([claim]):
            return None
    step = fm.apply("+" if downward else "-", fm.Use(t), fm.ONE)
    is_past_start = fm.Compare(fm.Use(t), "<" if downward else ">", start)
    return fm.Logic("->", is_past_start, substituted(claim, {t: step}))


def _inside(symbol: Symbol) -> frozenset[Symbol]:
    """What the symbol's value depends on, besides its arguments."""
    if isinstance(symbol, Quantity):
        named = (used for line in symbol.algorithm.lines for used in line.free)
        read = frozenset(used for used in named if not isinstance(used, Quantity))
        return read.union(*map(_inside, read))
    return symbol.mentions if isinstance(symbol, Definition) else frozenset()


def _holding(statement: fm.Form, held: frozenset[Symbol]) -> fm.Form:
    """The statement with the ranges of those variables as premises, in place of their `for`."""
    match statement:
        case fm.ForAll(binder, body) if binder.variable in held:
            return fm.for_all((), _holding(body, held), fm.in_range(binder))
        case fm.ForAll(_, body) | fm.Always(body):
            return replace(statement, body=_holding(body, held), source=None)
        case fm.Logic("->", premise, conclusion):
            return fm.Logic("->", premise, _holding(conclusion, held))
    return statement


def induction_of(scope: Scope, opened: Opened, proof: Sequence[tree.Step]) -> Induction | None:
    """The induction that a proof opens with, or that its only line, a `by`, names."""
    match proof:
        case (tree.Induction() as step, *_):
            return _induction(scope, opened, step)
        case (tree.By(reasons),):
            for reason in reasons:
                if reason.name == "induction":
                    own = opened.scope.binders[len(scope.binders) :]
                    name = reason.variable or (own[0].variable.label if own else "")
                    step = tree.Induction(name, reason.start, reason.downward)
                    return _induction(scope, opened, replace(step, position=reason.position))
    return None


def _induction(scope: Scope, opened: Opened, step: tree.Induction) -> Induction:
    name, position = step.variable, step.position
    if not name:
        raise InputError("say which integer the induction is on: `induction on n`.", position)
    t = variable_named(opened.scope, name, "integer", position)
    parts = fm.walk(opened.statement)
    draws = (part.process for part in parts if isinstance(part, fm.Expectation | fm.Always))
    if any(process and t in _behind_draws(process) for process in draws):
        raise InputError(
            f"the draws themselves depend on `{name}`, so the statement at {name}-1 is about "
            f"other draws. State it in a `have ... for m in 0..{name}`, and use `induction on m` "
            "there.",
            position,
        )
    start = natural_start(opened.scope, t, step.downward)
    start = resolve(opened.scope, step.start, "integer") if step.start else start
    if t in start.mentions:
        raise InputError(f"the start may not mention `{name}`.", position)
    held = _held(opened, t, start)
    earlier = _hypothesis(scope, _holding(opened.statement, held), t, start, step.downward)
    return Induction(t, start, step.downward, scope, opened, held, earlier)


def _behind_draws(process: Process) -> frozenset[Symbol]:
    return mentioned([process.rounds, process.actions]) | _inside(process.distribution)


def natural_start(scope: Scope, t: Variable, downward: bool) -> fm.Form:
    """The latest bound that the hypotheses put on the variable, on the side where it starts."""
    for hypothesis in reversed(scope.hypotheses):
        for compared in _comparisons(hypothesis.form):
            lower, upper = compared.left, compared.right
            if ">" in compared.relation:
                lower, upper = upper, lower
            near, far = (lower, upper) if downward else (upper, lower)
            is_bound = compared.relation not in ("=", "!=") and far.sort == "integer"
            if is_bound and not compared.as_reals and near == fm.Use(t) and t not in far.mentions:
                is_reached = "=" in compared.relation
                return far if is_reached else fm.apply("-" if downward else "+", far, fm.ONE)
    return fm.ZERO


def _comparisons(form: fm.Form) -> Iterator[fm.Compare]:
    if isinstance(form, fm.Compare):
        yield form
    elif isinstance(form, fm.Logic | fm.Not):
        for child in fm.children(form):
            yield from _comparisons(child)
