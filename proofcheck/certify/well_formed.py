"""What a record must be like, if its printed lines are to mean what the language says they mean.

The terms inside it are checked as they are printed.
"""

from collections.abc import Iterable, Sequence

from proofcheck.certify.algorithms import as_table, product_of, tables_of, terms_of
from proofcheck.certify.foundation import ACTION
from proofcheck.certify.operators import operator_in
from proofcheck.certify.records import (
    Adversary,
    Algorithm,
    Assignment,
    Declaration,
    Definition,
    DrawArm,
    Given,
    Line,
    Parameter,
    Process,
    Start,
    Symbol,
    variables_of,
)
from proofcheck.certify.shapes import W, applications, arguments, head_of, integer, is_local, offset
from proofcheck.kernel.terms import INT, REAL, Const, Term, Var, app, op, operands, require

_FIRST = integer(1)


def require_declaration(declaration: Declaration, earlier: Sequence[Declaration]) -> None:
    variables = [variable for each in (*earlier, declaration) for variable in variables_of(each)]
    require(_are_distinct([W, *variables]), "two givens are one variable")
    for variable in variables_of(declaration):
        require(isinstance(variable, Var) and not is_local(variable), "a given is no variable")
    with_rounds = [
        each for each in (*earlier, declaration) if isinstance(each, Process | Algorithm)
    ]
    require(len(with_rounds) <= 1, "there is more than one algorithm or process")
    match declaration:
        case Given():
            _require_given(declaration)
        case Process():
            _require_process(declaration)
        case Algorithm():
            _require_algorithm(declaration)


def require_definition(definition: Definition) -> None:
    _require_constant(definition)
    _require_parameters(definition.parameters, are_indices=definition.is_family)
    if definition.counter:
        _require_descent(definition, definition.counter)


def _are_distinct(things: Sequence[object]) -> bool:
    return len(set(things)) == len(things)


def _require_parameters(parameters: Sequence[Parameter], are_indices: bool) -> None:
    """Indices are integers, and only indices have ranges."""
    require(_are_distinct([each.variable for each in parameters]), "a parameter stands twice")
    for parameter in parameters:
        is_fit = parameter.variable.type is INT if are_indices else not parameter.ends
        require(is_fit, "an index is no integer, or a function's parameter has a range")


def _require_constant(symbol: Symbol) -> None:
    is_constant = isinstance(head_of(symbol.term), Const) and not operator_in(symbol.term)
    require(is_constant, "a definition or a quantity is no constant")
    require(not any(map(is_local, symbol.term.free)), "a constant depends on an index")


def _require_steady(terms: Iterable[Term]) -> None:
    for term in terms:
        is_steady = W not in term.free and not any(map(is_local, term.free))
        require(is_steady, "a size or a frame depends on the outcome, or on an index")


def _require_given(given: Given) -> None:
    _require_parameters(given.parameters, are_indices=True)
    if arguments(given.term):
        require(arguments(given.term) == (W,), "a given is applied to something")
        require(given.entry.type is REAL, "a random given is not real")
    elif given.parameters:
        require(given.entry.type in (INT, REAL), "a family is not of numbers")


def _require_process(process: Process) -> None:
    _require_given(process.chances)
    starts = [each.ends[:1] for each in process.chances.parameters]
    require(starts == [(_FIRST,)] * 2, "rounds and actions count from 1")
    require(W in process.chances.term.free, "the chances of a process are not random")
    _require_steady(process.frame)


def _require_descent(definition: Definition, counter: Var) -> None:
    """It is `base if m <= 0 else step`, and only the step uses it, at m - 1."""
    variables = [each.variable for each in definition.parameters]
    parts = operands(definition.body, "if")
    require(counter in variables, "a recursion's counter is no parameter")
    require(parts[:1] == (op("<=", counter, integer(0)),), "a recursion has no base")
    _, base, step = parts
    itself = head_of(definition.term)
    require(all(head_of(part) is not itself for part in applications(base)), "a base recurs")
    place = len(arguments(definition.term)) + variables.index(counter)
    for part in applications(step):
        if head_of(part) is itself:
            count = arguments(part)[place : place + 1]
            require(count == (offset(counter, -1),), "a recursion may never end")


def _require_algorithm(algorithm: Algorithm) -> None:
    """Each quantity is given its value once, from what has a value by then."""
    _require_parameters(algorithm.indices, are_indices=True)
    states = [line.quantity for line in algorithm.lines if isinstance(line, Start)]
    assigned = [line.quantity for line in algorithm.lines if not isinstance(line, Start)]
    updated = [line.quantity for line in algorithm.lines if isinstance(line, Assignment)]
    require(_are_distinct(states) and _are_distinct(assigned), "a quantity has two values")
    require(set(states) <= set(updated), "a state is never updated")
    t = algorithm.indices[0].variable
    readable: list[Term] = []
    for line in algorithm.lines:
        _require_target(algorithm, line, is_state=line.quantity in states)
        if isinstance(line, Start):
            require(t not in line.value.free, "a start mentions the round")
            _require_readable(algorithm, line.value, [])
            readable.append(app(line.quantity.term, offset(t, -1)))
        else:
            for term in terms_of(as_table(algorithm, line) or line):
                _require_readable(algorithm, term, readable)
            readable.append(app(line.quantity.term, t))
    _require_frame(algorithm)


def _require_target(algorithm: Algorithm, line: Line, is_state: bool) -> None:
    """The line's quantity is a number, with the algorithm's own round and ranges."""
    quantity, rounds = line.quantity, algorithm.indices[0]
    _require_constant(quantity)
    _require_parameters(quantity.parameters, are_indices=True)
    own_rounds, *indices = quantity.parameters
    first_round = integer(0) if is_state else _FIRST
    require(own_rounds == Parameter(rounds.variable, (first_round, rounds.ends[1])), "other rounds")
    require(set(indices) <= set(algorithm.indices[1:]), "a quantity has other ranges")
    require(set(quantity.uses) <= set(algorithm.uses), "a range has another definition")
    sorts = (REAL,) if isinstance(line, Adversary) else (INT, REAL)
    require(quantity.entry.type in sorts, "a quantity is no number, or an adversary is not real")
    if isinstance(line, DrawArm):
        require(len(line.source.parameters) == 2, "a distribution has one index")
    if table := as_table(algorithm, line):
        require(not indices, "a draw has an index")
        _require_parameters([rounds, table.choice], are_indices=True)


def _require_readable(algorithm: Algorithm, term: Term, readable: list[Term]) -> None:
    """A line sees the outcome only through quantities, and those only at a readable round."""
    quantities = {head_of(line.quantity.term) for line in algorithm.lines} - {ACTION}
    for part in applications(term):
        head, args = head_of(part), arguments(part)
        if head in quantities or W in args or (head is W and args):
            prefixes = (arguments(each) for each in readable if head_of(each) is head)
            is_ready = any(args[: len(prefix)] == prefix for prefix in prefixes)
            require(is_ready, "a line reads what has no value yet")


def _require_frame(algorithm: Algorithm) -> None:
    """The rounds and each draw count from 1, and there is one action for each way to draw."""
    choices = [table.choice for table in tables_of(algorithm)]
    rounds, frame = algorithm.indices[0], algorithm.frame
    require(all(each.ends[0] is _FIRST for each in (rounds, *choices)), "it must count from 1")
    _require_steady(end for each in (*algorithm.indices, *choices) for end in each.ends)
    require(bool(choices) == bool(frame), "there is a frame just if there is a draw")
    if frame:
        _require_steady(frame)
        require(frame.rounds is rounds.ends[1], "a frame's sizes differ")
        require(frame.actions is product_of(e.ends[1] for e in choices), "a frame's sizes differ")
