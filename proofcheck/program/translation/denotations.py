"""The term that each symbol stands for. A definition is a constant that holds its own body."""

from functools import cache
from typing import assert_never

from proofcheck.certify import records
from proofcheck.certify.obligations import any_outcome
from proofcheck.certify.operators import unfolded
from proofcheck.certify.shapes import W, function_of, head_of
from proofcheck.kernel.terms import Const, Term, Var, app, define, op, substitute, var
from proofcheck.program import forms as fm
from proofcheck.program.forms import Algorithm, Definition, Process, Quantity, Symbol, Variable
from proofcheck.program.loading import library_programs
from proofcheck.program.memoizing import memoize
from proofcheck.program.scope import SymbolTable
from proofcheck.program.translation.rounds import Denotation, RoundCompiler
from proofcheck.program.translation.shapes import ambient_of, parameters_of, type_of, variable_of
from proofcheck.program.translation.translator import Translator
from proofcheck.syntax import expressions as ex


@memoize
def denotation_of(symbol: Symbol) -> Denotation:
    match symbol:
        case Variable():
            variable = variable_of(symbol)
            term = app(variable, W) if symbol.random else variable
            return Denotation(term, parameters_of(symbol))
        case Definition() if symbol.counter:
            return _recursion(symbol, variable_of(symbol.counter))
        case Definition():
            return Denotation(_constant(symbol, term_of(symbol.body)), parameters_of(symbol))
        case Quantity():
            return _compiled(symbol.algorithm)[symbol]
    assert_never(symbol)


def _is_fixed(quantity: Quantity) -> Term:
    ends = (tuple(map(TRANSLATOR.core, binder.bounds)) for binder in quantity.parameters)
    parameters = tuple(map(records.Parameter, parameters_of(quantity), ends))
    return records.Quantity(quantity.name, denotation_of(quantity).term, parameters).is_fixed


TRANSLATOR = Translator(lambda use: denotation_of(use.symbol).term, _is_fixed, is_final=True)


def term_of(form: fm.Form, sort: ex.Sort | None = None) -> Term:
    return TRANSLATOR.term(form, sort)


@memoize
def frame_of(process: Process) -> records.Frame:
    """Its rounds, actions and chances, as plain terms."""
    return records.Frame(*map(unfolded, TRANSLATOR.frame(process)))


def is_possible(process: Process) -> Term:
    _, has_positive_chance = any_outcome(frame_of(process))
    return has_positive_chance


@cache
def library_constant(name: str) -> Const:
    constant = head_of(denotation_of(library_programs()[-1].vocabulary[name]).term)
    assert isinstance(constant, Const)
    return constant


def library_name(term: Term) -> str:
    """The name of the library's own constant at the head of the term, or the empty string."""
    head = head_of(term)
    if not isinstance(head, Const) or head.name not in library_programs()[-1].vocabulary:
        return ""
    return head.name if head is library_constant(head.name) else ""


@memoize
def _compiled(algorithm: Algorithm) -> dict[Quantity, Denotation]:
    return RoundCompiler(algorithm, TRANSLATOR, library_constant("state_of")).compiled()


@memoize
def defined_constants(file: SymbolTable) -> dict[Const, Definition | Quantity]:
    """What each constant in the file's terms was declared as. The draw is `action_of`, not one."""
    constants = {}
    for symbol in file.defined:
        is_draw = isinstance(symbol, Quantity) and symbol.role == "draw"
        if not is_draw and isinstance(head := head_of(denotation_of(symbol).term), Const):
            constants[head] = symbol
    return constants


def _constant(definition: Definition, body: Term) -> Term:
    """The constant, applied to the givens that the body mentions, and to `W` if it does."""
    leading = ambient_of(definition.givens, body) + ((W,) if W in body.free else ())
    function = function_of((*leading, *parameters_of(definition)), body)
    return app(define(definition.name, function), *leading)


def _recursion(definition: Definition, count: Var) -> Denotation:
    """It is read with a variable for itself, which the kernel's recursion then binds."""
    parameters, itself = parameters_of(definition), var("~itself", type_of(definition.full_sort))

    def denotation(use: fm.Use) -> Term:
        return itself if use.symbol is definition else TRANSLATOR.denotation(use)

    inner = Translator(denotation, _is_fixed)
    assert isinstance(definition.body, fm.If)
    base = inner.term(definition.body.then, definition.sort)
    step = inner.term(definition.body.otherwise, definition.sort)
    # Each parameter stays a parameter of the recursion's value, so that the step may change it.
    advance = function_of((count, itself, *parameters), step)
    body = app(op("rec", function_of(parameters, base), advance, count), *parameters)
    term = _constant(definition, body)
    return Denotation(term, parameters, (substitute(step, {itself: term}),))
