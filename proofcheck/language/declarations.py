"""The meaning of `given`, `process`, `assume` and `define`. Trusted, like elaborate.py."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce

from proofcheck.kernel.terms import (
    BOOL,
    INT,
    REAL,
    Const,
    Term,
    Type,
    Var,
    app,
    arrow,
    define,
    lam,
    num,
    op,
    substitute,
)
from proofcheck.language.elaborate import (
    Meaning,
    closed,
    elaborate,
    guarded,
    in_range,
    introduce,
    merged,
)
from proofcheck.language.scope import Need, Process, Recipe, Scope, Symbol, W, variable_type
from proofcheck.prover.context import Context
from proofcheck.prover.facts import Definition
from proofcheck.prover.subterms import OUTCOME, arguments, constants
from proofcheck.prover.tactics import equations
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.errors import InputError, Position

ZERO, ONE = ex.Number(Fraction(0)), ex.Number(Fraction(1))


def function(parameters: Sequence[Var], body: Term) -> Term:
    return reduce(lambda inner, parameter: lam(parameter, inner), reversed(parameters), body)


def parameters_of(
    scope: Scope, binders: Iterable[ex.Binder]
) -> tuple[Scope, tuple[Var, ...], tuple[Need, ...]]:
    """The scope with the parameters in it, and what each use of them needs: to be in range."""
    parameters: list[Var] = []
    needs: list[Need] = []
    for binder in binders:
        scope, (first, *ends) = introduce(scope, binder)
        assert isinstance(first.term, Var)
        parameters.append(first.term)
        needs += first.needs
        if ends:
            name = ex.Name(first.term.name, position=binder.position)
            low, high = arguments(ends[0].term)[0], arguments(ends[1].term)[1]
            bounds = ex.bounds(binder)
            needs.append(in_range(name, low, first.term, high, bounds[0], name, bounds[1]))
    return scope, tuple(parameters), tuple(needs)


def declare(scope: Scope, declared: tree.Variable) -> Scope:
    scope = scope.claim_name(declared.name, declared.position)
    # The variable is named first, so that no parameter can take its name.
    result = variable_type(declared.sort, declared.position)
    types = [OUTCOME] * declared.random + [INT] * len(declared.indices)
    scope, variable = scope.variable(declared.name, arrow(*types, result))
    _, parameters, needs = parameters_of(scope, declared.indices)
    term = app(variable, W) if declared.random else variable
    symbol = Symbol(declared.name, term, parameters, needs, bool(parameters), variable)
    return replace(scope.with_symbol(symbol), givens=(*scope.givens, variable))


def on_all_outcomes(scope: Scope, statement: ex.Expr) -> Meaning:
    meaning = elaborate(scope, statement, BOOL)
    # A law about any process asks no more than a result about an algorithm can supply.
    generic = scope.process is not None and scope.process.action is None
    outcome = scope.any_outcome() if generic else (W,)
    term = closed(meaning.term, outcome) if W in meaning.term.free else meaning.term
    needs = [guarded([n], *outcome)[0] if W in n.term.free else n for n in meaning.needs]
    return Meaning(term, tuple(needs))


def declare_process(scope: Scope, item: tree.Process) -> Scope:
    if scope.process or [binder.low for binder in item.binders] != [ONE, ONE]:
        message = "a file may have one process, written `process P for t in 1..n, i in 1..k`."
        raise InputError(message, item.position)
    rounds, actions = (ex.bounds(binder)[1] for binder in item.binders)
    n, k = (size_of(scope, each) for each in (rounds, actions))
    declared = tree.Variable(item.name, "real", item.binders, True, position=item.position)
    scope = declare(scope, declared)
    process = Process(n, k, scope.givens[-1], rounds)
    is_process = app(scope.library("is_process", item.position), n, k, process.p)
    return replace(scope.with_process(process, item.position), settled=True).assuming(is_process)


def size_of(scope: Scope, size: ex.Expr) -> Term:
    meaning = elaborate(scope, size, INT)
    if meaning.needs or W in meaning.term.free:
        raise InputError("a size must be a plain expression in the givens.", size.position)
    return meaning.term


def ambient_of(scope: Scope, terms: Iterable[Term]) -> tuple[Var, ...]:
    """The givens that the terms mention. A constant takes them as its first arguments."""
    mentioned = frozenset[Var]().union(*(term.free for term in terms))
    return tuple(given for given in scope.givens if given in mentioned)


def height_above(scope: Scope, body: Term) -> int:
    return 1 + max((scope.recipes[each].height for each in constants(body)), default=0)


def add_definition(scope: Scope, item: tree.Define) -> tuple[Scope, tuple[Need, ...]]:
    """The scope with the name defined, and what must be shown once if it is a recursion.

    Any other definition is checked where it is used, as if it were written out there.
    """
    scope = scope.claim_name(item.name, item.position)
    if isinstance(item.body, ex.Hole):
        return _unknown(scope, item), ()
    inner, parameters, ranges = parameters_of(scope, item.parameters)
    if item.name in ex.free_names(item.body) - {binder.name for binder in item.parameters}:
        return _recursion(scope, inner, item, parameters, ranges)
    body = elaborate(inner, item.body)
    constant, leading = _constant(scope, item, parameters, body.term)
    variables = (*leading, *parameters)

    def derive(context: Context) -> Definition:
        equation = equations.explicit_equation(context, constant, variables)
        return Definition(constant, recipe.ambient, recipe.height, (equation,))

    recipe = _recipe(scope, item, constant, leading, derive)
    needs = merged(ranges, body.needs)
    symbol = Symbol(item.name, app(constant, *leading), parameters, needs, recipe.indexed, constant)
    return scope.with_symbol(symbol).with_recipes(recipe), ()


def _unknown(scope: Scope, item: tree.Define) -> Scope:
    """`define best = ?`: until it is filled in, the name is a given of which nothing is known."""
    sort: ex.Sort = "real"
    for parameter in reversed(item.parameters if not item.indexed else ()):
        sort = ex.Arrow(parameter.sort, sort)
    indices = item.parameters if item.indexed else ()
    unclaimed = replace(scope, own=scope.own - {item.name})
    return declare(unclaimed, tree.Variable(item.name, sort, indices, position=item.position))


def _constant(
    scope: Scope, item: tree.Define, parameters: Sequence[Var], body: Term, *needs: Need
) -> tuple[Const, tuple[Var, ...]]:
    """A recursion also takes the givens that its `needs` mention: it has no value without them."""
    terms = [body, *(need.term for need in needs)]
    leading = ambient_of(scope, terms) + ((W,) if any(W in each.free for each in terms) else ())
    constant = define(item.name, function((*leading, *parameters), body))
    if scope.vocabulary.get(item.name) is not constant:
        require_not_in_library(scope, item.name, item.position)
    return constant, leading


def require_not_in_library(scope: Scope, name: str, position: Position) -> None:
    """The library's constants are recognised by name, where terms are shown."""
    if name in scope.vocabulary:
        raise InputError(f"`{name}` belongs to the library; choose another name.", position)


def _recipe(
    scope: Scope,
    item: tree.Define,
    constant: Const,
    leading: tuple[Var, ...],
    derive: Callable[[Context], Definition],
) -> Recipe:
    random, indexed = W in leading, item.indexed and bool(item.parameters)
    height = height_above(scope, constant.body)
    return Recipe(constant, len(leading) - random, random, indexed, height, derive)


def _recursion(
    scope: Scope,
    inner: Scope,
    item: tree.Define,
    parameters: tuple[Var, ...],
    ranges: tuple[Need, ...],
) -> tuple[Scope, tuple[Need, ...]]:
    base_text, place, step_text = _recursive_form(item)
    count = parameters[place]
    base = elaborate(inner, base_text)
    result = base.term.type
    itself, step = _step(
        inner, item, parameters, ranges, step_text, None if result is INT else result
    )
    base = elaborate(inner, base_text, step.term.type)
    # Each parameter stays a parameter of the recursion's value, so that the step may change it.
    advance = function((count, itself, *parameters), step.term)
    body = app(op("rec", function(parameters, base.term), advance, count), *parameters)
    constant, leading = _constant(scope, item, parameters, body, *base.needs, *step.needs)
    term = app(constant, *leading)

    def derive(context: Context) -> Definition:
        written = substitute(step.term, {itself: term})
        variables = (*leading, *parameters)
        clauses = equations.recursive_equations(context, constant, variables, count, written)
        return Definition(constant, recipe.ambient, recipe.height, tuple(clauses), recursive=True)

    recipe = _recipe(scope, item, constant, leading, derive)
    symbol = Symbol(item.name, term, parameters, ranges, recipe.indexed, constant)
    stops = op("<=", count, num(0, INT))
    branches = merged(guarded(base.needs, stops), guarded(step.needs, op("not", stops)))
    actual = [replace(need, term=substitute(need.term, {itself: term})) for need in branches]
    needs = guarded(actual, *parameters, *(need.term for need in ranges))
    return scope.with_symbol(symbol).with_recipes(recipe), needs


def _step(
    scope: Scope,
    item: tree.Define,
    parameters: tuple[Var, ...],
    ranges: tuple[Need, ...],
    text: ex.Expr,
    result: Type | None,
) -> tuple[Var, Meaning]:
    """The step, with a variable for the recursion itself. With no `result`, the least that fits."""
    types = (parameter.type for parameter in parameters)
    inner, itself = scope.variable(item.name, arrow(*types, result or INT))
    symbol = Symbol(item.name, itself, parameters, ranges, item.indexed, itself)
    step = elaborate(inner.with_symbol(symbol), text, result)
    if step.term.type is not (result or INT):
        return _step(scope, item, parameters, ranges, text, REAL)
    return itself, step


def _recursive_form(item: tree.Define) -> tuple[ex.Expr, int, ex.Expr]:
    """The base, the place of the counter, and the step; if each recursive use is one step down."""
    names = [binder.name if binder.sort == "integer" else "" for binder in item.parameters]
    match item.body:
        case ex.Conditional(base, ex.Compare((ex.Name(count), ex.Number(0)), ("<=",)), step) if (
            count in names and item.name not in ex.free_names(base)
        ):
            _require_descent(item.name, step, count, names.index(count))
            return base, names.index(count), step
    raise InputError(
        f"`{item.name}` is defined in terms of itself, and might never end. A recursion is "
        f"written `base if m <= 0 else step`, where the step uses `{item.name}` at m-1.",
        item.position,
    )


def _hidden(part: ex.Big | ex.ForAll | ex.Lambda, *names: str) -> list[ex.Expr]:
    """The parts in which a binder gives one of the names another meaning."""
    for place, binder in enumerate(part.binders, start=1):
        if binder.name in names:
            return [part.body, *(end for each in part.binders[place:] for end in ex.bounds(each))]
    return []


def _require_descent(name: str, step: ex.Expr, count: str, place: int) -> None:
    earlier = ex.Binary("-", ex.Name(count), ONE)
    for part in ex.walk(step):
        match part:
            case ex.Index(used, written) | ex.Call(used, written) if used == name:
                fine = written[place : place + 1] == (earlier,)
            case ex.Big() | ex.ForAll() | ex.Lambda():
                fine = not any(name in ex.free_names(each) for each in _hidden(part, count, name))
            case ex.Expectation() | ex.Probability() | ex.Known():
                fine = name not in ex.free_names(part)
            case _:
                fine = part != ex.Name(name)
        if not fine:
            raise InputError(
                f"this recursion might never end: `{name}` may be used only at {count}-1, "
                "and not inside an expectation.",
                part.position,
            )
