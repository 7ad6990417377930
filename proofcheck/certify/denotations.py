"""The term that each symbol stands for. A definition is a constant that holds its own body."""

from collections.abc import Sequence
from dataclasses import replace
from typing import assert_never

from proofcheck.certify.rounds import Compiled, compile_algorithm
from proofcheck.certify.shapes import W, declared_name, function_of, head_of, type_of, variable_of
from proofcheck.certify.translator import (
    Denotation,
    Obligation,
    Translator,
    ambient_of,
    guarded,
    merged,
)
from proofcheck.kernel.terms import INT, Const, Term, Var, app, num, op, substitute, var
from proofcheck.program import forms as fm
from proofcheck.program.entries import Program
from proofcheck.program.memory import remembered
from proofcheck.program.symbols import Algorithm, Definition, Quantity, Symbol, Variable
from proofcheck.syntax import expressions as ex


@remembered
def denotation_of(symbol: Symbol) -> Denotation:
    match symbol:
        case Variable():
            variable = variable_of(symbol)
            term = app(variable, W) if symbol.random else variable
            return Denotation(term, *TRANSLATOR.parameters(symbol))
        case Definition():
            return _recursion(symbol)[0] if symbol.counter else _explicit(symbol)
        case Quantity():
            return _compiled(symbol.algorithm).denotations[symbol]
    assert_never(symbol)


TRANSLATOR = Translator(lambda use: denotation_of(use.symbol), is_final=True)


def term_of(form: fm.Form, sort: ex.Sort | None = None) -> Term:
    return TRANSLATOR.term(form, sort)


def obligations_of_declared(declared: Symbol | Algorithm) -> tuple[Obligation, ...]:
    """What must be shown once, for all its uses. Any other is checked where it is used."""
    if isinstance(declared, Algorithm):
        return _compiled(declared).obligations
    return _recursion(declared)[1] if isinstance(declared, Definition) and declared.counter else ()


@remembered
def _compiled(algorithm: Algorithm) -> Compiled:
    return compile_algorithm(algorithm, TRANSLATOR)


@remembered
def defined_constants(program: Program) -> dict[Const, Definition | Quantity]:
    """What each constant in the file's terms was declared as. The draw is `action_of`, not one."""
    symbols = (e for e in program.defined if not (isinstance(e, Quantity) and e.role == "draw"))
    heads = ((head_of(denotation_of(each).term), each) for each in symbols)
    return {
        head: symbol
        for head, symbol in heads
        if isinstance(head, Const) and declared_name(head) == symbol.name
    }


def _explicit(definition: Definition) -> Denotation:
    parameters, ranges = TRANSLATOR.parameters(definition)
    body = TRANSLATOR.meaning(definition.body)
    term = _constant(definition, parameters, body.term)
    return Denotation(term, parameters, merged(ranges, body.obligations))


def _constant(definition: Definition, parameters: Sequence[Var], body: Term, *others: Term) -> Term:
    """The constant, applied to the givens that the body and the other terms mention."""
    terms = (body, *others)
    leading = ambient_of(definition.givens, terms) + (W,) * any(W in each.free for each in terms)
    constant = TRANSLATOR.constant(definition, function_of((*leading, *parameters), body))
    return app(constant, *leading)


@remembered
def _recursion(definition: Definition) -> tuple[Denotation, tuple[Obligation, ...]]:
    """It is read with a variable for itself, which the kernel's recursion then binds."""
    assert isinstance(definition.body, fm.If) and definition.counter is not None
    parameters, ranges = TRANSLATOR.parameters(definition)
    count, itself = variable_of(definition.counter), var("~itself", type_of(definition.full_sort))
    own = Denotation(itself, parameters, ranges)
    inner = Translator(lambda use: own if use.symbol is definition else denotation_of(use.symbol))
    base, step = (inner.meaning(e, definition.sort) for e in fm.children(definition.body)[1:])
    # Each parameter stays a parameter of the recursion's value, so that the step may change it.
    advance = function_of((count, itself, *parameters), step.term)
    body = app(op("rec", function_of(parameters, base.term), advance, count), *parameters)
    stops = op("<=", count, num(0, INT))
    branches = merged(guarded(base.obligations, stops), guarded(step.obligations, op("not", stops)))
    # It also takes the givens that its obligations mention: it has no value without them.
    term = _constant(definition, parameters, body, *(each.term for each in branches))
    actual = [replace(each, term=substitute(each.term, {itself: term})) for each in branches]
    denoted = Denotation(term, parameters, ranges, (substitute(step.term, {itself: term}),))
    return denoted, guarded(actual, *parameters, *(each.term for each in ranges))
