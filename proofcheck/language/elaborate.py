"""Turns an expression into a kernel term and its definedness obligations.

This file is trusted: it decides what the author's text means. So it simplifies nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce

from proofcheck.kernel.terms import (
    BOOL,
    INT,
    REAL,
    Const,
    Num,
    Term,
    Type,
    Var,
    app,
    forall,
    lam,
    num,
    op,
    operator_of,
    substitute,
)
from proofcheck.language.scope import (
    BUILT_IN,
    NOTATED,
    Need,
    Process,
    Scope,
    Symbol,
    W,
    notated_message,
    variable_type,
)
from proofcheck.prover.subterms import ONE, START, ZERO, arguments, binding, is_number
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import limits
from proofcheck.syntax.errors import InputError, did_you_mean
from proofcheck.syntax.printer import show

_ZERO = ex.Number(Fraction(0))
_KINDS = {INT: "an integer", REAL: "a real number", BOOL: "a statement"}


@dataclass(frozen=True)
class Meaning:
    term: Term
    needs: tuple[Need, ...] = ()


@dataclass(frozen=True)
class Introduction:
    """A variable or a hypothesis, with the obligations of its text."""

    term: Term
    needs: tuple[Need, ...] = ()


def closed(term: Term, introduced: Sequence[Term]) -> Term:
    """The statement for all the variables, under the hypotheses among them."""
    for each in reversed(introduced):
        term = forall(each, term) if isinstance(each, Var) else op("->", each, term)
    return term


def guarded(needs: Sequence[Need], *introduced: Term) -> tuple[Need, ...]:
    return tuple(replace(need, term=closed(need.term, introduced)) for need in needs)


def merged(*groups: Sequence[Need]) -> tuple[Need, ...]:
    found: dict[Term, Need] = {}
    for group in groups:
        for need in group:
            found.setdefault(need.term, need)
    return tuple(found.values())


def to_real(term: Term) -> Term:
    """Integers become reals at the leaves, so that n*k is one term wherever it stands."""
    if term.type is REAL:
        return term
    if isinstance(term, Num):
        return num(term.value)
    name, args = operator_of(term), arguments(term)
    if name in ("+", "-", "*", "neg"):
        return op(name, *map(to_real, args))
    if name == "^":
        return op(name, to_real(args[0]), args[1])
    if name == "if":
        return op(name, args[0], to_real(args[1]), to_real(args[2]))
    return op("real", term)


def elaborate(scope: Scope, expr: ex.Expr, expected: Type | None = None) -> Meaning:
    if isinstance(expr, ex.Name) and expected and expected.argument:
        # A family that is defined everywhere may be passed as a function.
        symbol = lookup(scope, expr.name, expr)
        if symbol.term.type is expected and not symbol.needs:
            return Meaning(symbol.term)
    if isinstance(expr, ex.Lambda):
        meaning = _binding(scope, expr, expected and expected.result)
    else:
        meaning = _elaborate(scope, expr)
    found = meaning.term.type
    if meaning.term.size > 10 * limits.EXPRESSION_NODES or len(meaning.needs) > limits.OBLIGATIONS:
        raise InputError("with its definitions written out, this is too large.", expr.position)
    if expected is None or found is expected:
        return meaning
    if expected is REAL and found is INT:
        return Meaning(to_real(meaning.term), meaning.needs)
    raise InputError(
        f"`{show(expr)}` is {describe(found)}, but {describe(expected)} is needed here.",
        expr.position,
    )


def describe(type: Type) -> str:
    return _KINDS.get(type) or f"a function {type.name}"


def number(scope: Scope, expr: ex.Expr) -> Meaning:
    meaning = elaborate(scope, expr)
    if is_number(meaning.term):
        return meaning
    hint = " Square brackets make it 1 or 0." if meaning.term.type is BOOL else ""
    message = f"`{show(expr)}` is {describe(meaning.term.type)}, but a number is needed here.{hint}"
    raise InputError(message, expr.position)


def alike(first: Term, second: Term) -> tuple[Term, Term]:
    return (first, second) if first.type is second.type else (to_real(first), to_real(second))


def _elaborate(scope: Scope, expr: ex.Expr) -> Meaning:
    match expr:
        case ex.Number(value):
            return Meaning(num(value, INT if value.denominator == 1 else REAL))
        case ex.Call(name) if name in BUILT_IN:
            return _function(scope, expr)
        case ex.Name(name):
            return _use(scope, expr, name, ())
        case ex.Index(name, written) | ex.Call(name, written):
            return _use(scope, expr, name, written)
        case ex.Negate(operand):
            inner = number(scope, operand)
            return Meaning(op("neg", inner.term), inner.needs)
        case ex.Binary("/", left, right):
            top, bottom = elaborate(scope, left, REAL), elaborate(scope, right, REAL)
            need = _sign(expr, right, bottom.term, "!=")
            inverse = op("inv", bottom.term)
            quotient = inverse if top.term is ONE else op("*", top.term, inverse)
            return Meaning(quotient, merged(top.needs, bottom.needs, [need]))
        case ex.Binary(operator, left, right):
            first, second = number(scope, left), number(scope, right)
            term = op(operator, *alike(first.term, second.term))
            return Meaning(term, merged(first.needs, second.needs))
        case ex.Power(base, exponent):
            inner = number(scope, base)
            power = op("^", inner.term, num(abs(exponent), INT))
            if exponent >= 0:
                return Meaning(power, inner.needs)
            need = _sign(expr, base, to_real(inner.term), "!=")
            return Meaning(op("inv", to_real(power)), merged(inner.needs, [need]))
        case ex.Compare(operands, operators):
            pairs = zip(operands, operators, operands[1:], strict=False)
            return reduce(lambda a, b: _logic("and", a, b), (_compare(scope, *e) for e in pairs))
        case ex.Not(operand):
            inner = elaborate(scope, operand, BOOL)
            return Meaning(op("not", inner.term), inner.needs)
        case ex.Logic(operator, left, right):
            return _logic(operator, elaborate(scope, left, BOOL), elaborate(scope, right, BOOL))
        case ex.Indicator(condition):
            inner = elaborate(scope, condition, BOOL)
            return Meaning(op("if", inner.term, ONE, ZERO), inner.needs)
        case ex.Conditional():
            return _conditional(scope, expr)
        case ex.Big():
            return _binding(scope, expr, REAL)
        case ex.ForAll():
            return _binding(scope, expr, BOOL)
        case ex.Expectation(body, given):
            return _expectation(scope, expr, body, given)
        case ex.Probability(event):
            return _expectation(scope, expr, ex.Indicator(event, position=expr.position), None)
        case ex.Known(body, after):
            process = _process(scope, expr)
            inner, past = elaborate(scope, body, REAL), elaborate(scope, after, INT)
            known = scope.library("is_known", expr.position)
            needs = merged(guarded(inner.needs, *scope.any_outcome()), past.needs)
            return Meaning(app(known, process.n, lam(W, inner.term), past.term), needs)
        case ex.Fixed(name):
            if not is_adversary(scope, symbol := lookup(scope, name, expr)):
                raise InputError("only an adversary's family can be called fixed.", expr.position)
            return Meaning(fixed(symbol))
    raise InputError("a `?` may stand only in a proof, or as a whole definition.", expr.position)


def _sign(part: ex.Expr, inner: ex.Expr, term: Term, relation: str) -> Need:
    condition = ex.Compare((inner, _ZERO), (relation,))
    return Need(op(relation, term, ZERO), part, condition, part.position)


def in_range(part: ex.Expr, low: Term, index: Term, high: Term, *texts: ex.Expr) -> Need:
    term = op("and", op("<=", low, index), op("<=", index, high))
    return Need(term, part, ex.Compare(texts, ("<=", "<=")), part.position)


def _compare(scope: Scope, left: ex.Expr, operator: str, right: ex.Expr) -> Meaning:
    first = elaborate(scope, left) if operator == "=" else number(scope, left)
    numeric = is_number(first.term)
    second = number(scope, right) if numeric else elaborate(scope, right, first.term.type)
    return Meaning(op(operator, *alike(first.term, second.term)), merged(first.needs, second.needs))


def _logic(operator: str, left: Meaning, right: Meaning) -> Meaning:
    guard = op("not", left.term) if operator == "or" else left.term
    later = [replace(need, term=op("->", guard, need.term)) for need in right.needs]
    return Meaning(op(operator, left.term, right.term), merged(left.needs, later))


def _conditional(scope: Scope, expr: ex.Conditional) -> Meaning:
    test, then = elaborate(scope, expr.condition, BOOL), elaborate(scope, expr.then)
    if is_number(then.term):
        otherwise = number(scope, expr.otherwise)
    else:
        otherwise = elaborate(scope, expr.otherwise, then.term.type)
    branches = ((test.term, then), (op("not", test.term), otherwise))
    later = [
        replace(need, term=op("->", guard, need.term))
        for guard, branch in branches
        for need in branch.needs
    ]
    term = op("if", test.term, *alike(then.term, otherwise.term))
    return Meaning(term, merged(test.needs, later))


def _function(scope: Scope, expr: ex.Call) -> Meaning:
    match expr.name, expr.arguments:
        case "exp" | "log" | "sqrt", (argument,):
            inner = elaborate(scope, argument, REAL)
            relation = {"log": ">", "sqrt": ">="}.get(expr.name)
            needs = [_sign(expr, argument, inner.term, relation)] if relation else []
            return Meaning(op(expr.name, inner.term), merged(inner.needs, needs))
        case "abs", (argument,):
            inner = number(scope, argument)
            nonnegative = op(">=", inner.term, num(0, inner.term.type))
            return Meaning(op("if", nonnegative, inner.term, op("neg", inner.term)), inner.needs)
        case "max" | "min", (left, right):
            first, second = number(scope, left), number(scope, right)
            pair = alike(first.term, second.term)
            test = op(">=" if expr.name == "max" else "<=", *pair)
            return Meaning(op("if", test, *pair), merged(first.needs, second.needs))
    usage = {
        **{name: f"{name}(f[i] for i in 1..k)" for name in ex.BIG_OPERATORS},
        **{"E": "E[f]", "Pr": "Pr(event)"},
    }.get(expr.name, f"{expr.name}(x)")
    raise InputError(f"`{expr.name}` is written as `{usage}`.", expr.position)


def lookup(scope: Scope, name: str, expr: ex.Expr) -> Symbol:
    if symbol := scope.symbols.get(name):
        if scope.process and name in NOTATED and symbol.origin is scope.vocabulary[name]:
            raise InputError(notated_message(name), expr.position)
        return symbol
    if name in BUILT_IN:
        raise InputError(f"`{name}` is not written like this.", expr.position)
    hint = did_you_mean(name, [*scope.symbols, *BUILT_IN])
    hint = " Euler's number is `exp(1)`." if name == "e" else hint
    raise InputError(f"unknown name `{name}`.{hint}", expr.position)


def _use(scope: Scope, expr: ex.Expr, name: str, written: tuple[ex.Expr, ...]) -> Meaning:
    symbol = lookup(scope, name, expr)
    count = len(symbol.parameters)
    if symbol.indexed and (len(written) != count or isinstance(expr, ex.Call)):
        indices = ",".join(parameter.name.rstrip("'") for parameter in symbol.parameters)
        raise InputError(f"`{name}` is written as `{name}[{indices}]`.", expr.position)
    if symbol.needs and len(written) < count:
        raise InputError(f"`{name}` takes {count} arguments.", expr.position)
    term, values, needs = symbol.term, list[Term](), []
    for argument in written:
        if term.type.argument is None:
            hint = f" For a product, write `{name}*(...)`." if isinstance(expr, ex.Call) else ""
            takes = f"{len(values)} argument(s)" if values else "no arguments"
            raise InputError(f"`{name}` takes {takes}.{hint}", expr.position)
        value = elaborate(scope, argument, term.type.argument)
        term = app(term, value.term)
        values.append(value.term)
        needs.append(value.needs)
    actual = dict(zip(symbol.parameters, values, strict=False))
    texts = {each.name: text for each, text in zip(symbol.parameters, written, strict=False)}
    own = [
        Need(
            substitute(need.term, actual), expr, ex.substitute(need.condition, texts), expr.position
        )
        for need in symbol.needs
    ]
    if (bound := binding(term)) and bound.kind in ("max", "min"):
        # The library's function behind `max(f for i in a..b)`, which is how it will be shown.
        own.append(_nonempty(expr, *bound.frame, texts=written[:2]))
    return Meaning(term, merged(*needs, own))


def _nonempty(part: ex.Expr, *ends: Term, texts: tuple[ex.Expr, ...]) -> Need:
    return Need(op("<=", *ends), part, ex.Compare(texts, ("<=",)), part.position)


def introduce(scope: Scope, binder: ex.Binder) -> tuple[Scope, list[Introduction]]:
    """The scope inside the binder; and its variable, then the two ends of its range, if any."""
    inner, variable = scope.bind(
        binder.name, variable_type(binder.sort, binder.position), binder.position
    )
    if binder.low is None or binder.high is None:
        return inner, [Introduction(variable)]
    low, high = elaborate(scope, binder.low, INT), elaborate(scope, binder.high, INT)
    return inner, [
        Introduction(variable, merged(low.needs, high.needs)),
        Introduction(op("<=", low.term, variable)),
        Introduction(op("<=", variable, high.term)),
    ]


def _binding(scope: Scope, expr: ex.Big | ex.ForAll | ex.Lambda, expected: Type | None) -> Meaning:
    binder, *others = expr.binders
    inner, introductions = introduce(scope, binder)
    introduced = [each.term for each in introductions]
    variable = introduced[0]
    assert isinstance(variable, Var)
    body = elaborate(inner, replace(expr, binders=tuple(others)) if others else expr.body, expected)
    if isinstance(expr, ex.Lambda):
        if len(introduced) > 1:
            raise InputError("a function's parameter has a type, not a range.", binder.position)
        return Meaning(lam(variable, body.term), guarded(body.needs, variable))
    needs = merged(introductions[0].needs, guarded(body.needs, *introduced))
    if isinstance(expr, ex.ForAll):
        return Meaning(closed(body.term, introduced), needs)
    low, high = arguments(introduced[1])[0], arguments(introduced[2])[1]
    if expr.operator in ("max", "min"):
        needs = merged(needs, [_nonempty(expr, low, high, texts=ex.bounds(binder))])
    operator = scope.library(f"{expr.operator}_of", expr.position)
    return Meaning(app(operator, low, high, lam(variable, body.term)), needs)


def _process(scope: Scope, expr: ex.Expr) -> Process:
    if scope.process is None:
        message = "nothing is random here: this needs an `algorithm` with a `draw` above it."
        raise InputError(message, expr.position)
    return scope.process


def _expectation(scope: Scope, expr: ex.Expr, body: ex.Expr, given: ex.Expr | None) -> Meaning:
    process, possible = _process(scope, expr), scope.possible()
    assert possible is not None
    value, past = elaborate(scope, body, REAL), elaborate(scope, given or _ZERO, INT)
    if W in past.term.free:
        raise InputError("the round after `|` may not itself be random.", expr.position)
    within = in_range(
        expr, num(0, INT), past.term, process.n, _ZERO, given or _ZERO, process.rounds
    )
    expect = scope.library("expect", expr.position)
    where = START if given is None else W
    term = app(expect, process.n, process.k, process.p, lam(W, value.term), past.term, where)
    return Meaning(term, merged(past.needs, [within], guarded(value.needs, W, possible)))


def is_adversary(scope: Scope, symbol: Symbol) -> bool:
    return isinstance(symbol.origin, Const) and scope.recipes[symbol.origin].height == 0


def fixed(symbol: Symbol) -> Term:
    """On every outcome, and wherever it is declared, it has the value it has before any draw."""
    value = app(symbol.term, *symbol.parameters)
    same = op("=", value, substitute(value, {W: START}))
    return closed(same, [W, *symbol.parameters, *(need.term for need in symbol.needs)])
