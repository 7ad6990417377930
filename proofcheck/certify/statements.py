"""Prints a result with all that it mentions, as the lines of a proof file, or refuses it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy

from proofcheck.certify.algorithms import require_frame, require_in_order
from proofcheck.certify.operators import operator_in
from proofcheck.certify.printer import Level, Printer, type_text
from proofcheck.certify.records import (
    Adversary,
    Algorithm,
    Assignment,
    Assumption,
    Declaration,
    Definition,
    DrawArm,
    DrawCoin,
    DrawTable,
    Given,
    Line,
    Process,
    Result,
    Setting,
    Start,
    Symbol,
    variables_of,
)
from proofcheck.certify.scope import on_this_outcome
from proofcheck.certify.shapes import (
    W,
    applications,
    arguments,
    head_of,
    integer,
    is_local,
    offset,
)
from proofcheck.kernel.terms import (
    INT,
    REAL,
    Const,
    KernelError,
    Term,
    Var,
    op,
    operands,
    require,
)

_INDENT = "    "


class Listing:
    """The lines so far. A definition is printed just before the first line that needs it."""

    def __init__(self, setting: Setting) -> None:
        self.lines: tuple[str, ...] = ()
        self.definitions: tuple[Definition, ...] = ()
        self.printer = Printer()
        self._variables: frozenset[Term] = frozenset([W])
        self._has_rounds = False
        for declaration in setting.declarations:
            self._declare(declaration)

    def with_result(self, result: Result) -> Listing:
        """A longer listing, which ends with the result."""
        listing = copy(self)
        listing._state(result)
        return listing

    def _write(self, line: str) -> None:
        self.lines = (*self.lines, line)

    def _using(self, uses: Iterable[Symbol]) -> Printer:
        return self.printer.within(self.printer.scope.using(uses))

    def _state(self, result: Result) -> None:
        for record in (*result.own, result):
            self._define(record.uses)
        self._write(f"theorem {self.printer.naming(result, result.name).name(result)}:")
        for declaration in result.own:
            require(isinstance(declaration, Given | Assumption), "a result cannot declare this")
            self._declare(declaration, _INDENT)
        self._statement(_INDENT, "show", result.conclusion, result.uses)

    def _declare(self, declaration: Declaration, indent: str = "") -> None:
        for variable in variables_of(declaration):
            require(isinstance(variable, Var) and not is_local(variable), "a given is no variable")
            require(variable not in self._variables, "two givens are one variable")
            self._variables |= {variable}
        if isinstance(declaration, Process | Algorithm):
            require(not self._has_rounds, "there is more than one algorithm or process")
            self._has_rounds = True
        match declaration:
            case Given():
                self._write(indent + self._given(declaration))
            case Assumption():
                self._assumption(declaration, indent)
            case Process():
                self._process(declaration)
            case Algorithm():
                self._algorithm(declaration)
        self.printer = self.printer.within(self.printer.scope.declaring([declaration]))

    def _head(self, symbol: Symbol, uses: Sequence[Symbol]) -> tuple[Printer, str, str]:
        """Names it. Gives the printer for its body, its text at its parameters, and the ranges."""
        variables = [each.variable for each in symbol.parameters]
        require(len(set(variables)) == len(variables), "a parameter stands twice")
        require(not any(map(is_local, symbol.term.free)), "a symbol depends on an index")
        self.printer = self.printer.naming(symbol, symbol.name)
        inner, binders = self._using(symbol.uses).binding(symbol.parameters)
        inner = inner.within(inner.scope.using(uses))
        ranges = [text for text, each in zip(binders, symbol.parameters, strict=True) if each.ends]
        if isinstance(symbol, Definition) and not symbol.is_family and variables:
            require(not ranges, "a function's parameter has a range")
            return inner, f"{inner.name(symbol)}({', '.join(binders)})", ""
        require(all(each.type is INT for each in variables), "an index is not an integer")
        return inner, inner.use(symbol, variables), f" for {', '.join(ranges)}" if ranges else ""

    def _given(self, given: Given) -> str:
        self._define(given.uses)
        _, head, ranges = self._head(given, ())
        if isinstance(given.term, Var) and given.entry.type not in (INT, REAL):
            require(not given.parameters, "a family is not of numbers")
            return f"given {head}: {type_text(given.entry.type)}"
        if isinstance(given.term, Var):
            return f"given {given.entry.type.name}{'s' if given.parameters else ''} {head}{ranges}"
        require(_is_random_real(given), "a given is applied to something")
        return f"given random {head}{ranges}"

    def _assumption(self, assumption: Assumption, indent: str) -> None:
        self._define(assumption.uses)
        opening = "assume"
        if assumption.name is not None:
            self.printer = self.printer.naming(assumption, assumption.name)
            opening = f"assume {self.printer.name(assumption)}:"
        self._statement(indent, opening, assumption.statement, assumption.uses)

    def _statement(self, indent: str, opening: str, term: Term, uses: Iterable[Symbol]) -> None:
        """The language leaves unsaid which outcomes a statement is about, so a comment says it."""
        operator, printer = operator_in(term), self._using(uses)
        if operator and operator.kind == "always":
            self._write(f"{indent}# On every outcome:")
            term = on_this_outcome(*arguments(term))
        elif operator and operator.kind == "surely":
            self._write(f"{indent}# On every outcome of positive probability:")
            term = on_this_outcome(*printer.scope.drawn(arguments(term)))
        else:
            require(W not in term.free, "a statement is about no outcome in particular")
        self._write(f"{indent}{opening} {printer.text(term, Level.FOR)}")

    def _process(self, process: Process) -> None:
        chances = process.chances
        self._define(chances.uses)
        _, _, ranges = self._head(chances, ())
        starts = [each.ends[:1] for each in chances.parameters]
        require(_is_random_real(chances) and starts == [(integer(1),)] * 2, "not a process")
        sizes = process.frame.rounds.free | process.frame.actions.free
        require(W not in sizes and not any(map(is_local, sizes)), "a size is not constant")
        self._write("# In each round, any distribution that the earlier draws determine:")
        self._write(f"process {self.printer.name(chances)}{ranges}")

    def _define(self, definitions: Iterable[Definition]) -> None:
        for definition in definitions:
            if definition not in self.definitions:
                self._define(definition.uses)
                self._write(self._definition(definition))
                self.definitions = (*self.definitions, definition)

    def _definition(self, definition: Definition) -> str:
        is_constant = isinstance(head_of(definition.term), Const)
        require(is_constant and not operator_in(definition.term), "a definition is no constant")
        if definition.counter:
            _require_descent(definition, definition.counter)
        inner, head, ranges = self._head(definition, definition.in_sight)
        return f"define {head} = {inner.text(definition.body)}{ranges}"

    def _algorithm(self, algorithm: Algorithm) -> None:
        require_frame(algorithm)
        require_in_order(algorithm)
        self._define(algorithm.uses)
        quantities = list(dict.fromkeys(line.quantity for line in algorithm.lines))
        self.printer = self.printer.naming(algorithm, algorithm.name)
        for quantity in quantities:
            self.printer = self.printer.naming(quantity, quantity.name)
            require(set(quantity.uses) <= set(algorithm.uses), "a range has another definition")
            require(not any(map(is_local, quantity.term.free)), "a symbol depends on an index")
        header, ranges = self._using(algorithm.uses).binding(algorithm.indices)
        self._write(f"algorithm {header.name(algorithm)} for {', '.join(ranges)}:")
        for line in algorithm.lines:
            # A line sees only its own indices.
            hidden = {*(e.variable for e in algorithm.indices)} - line.quantity.entry.free
            names = {thing: name for thing, name in header.names.items() if thing not in hidden}
            taken = self.printer.taken.union(names.values())
            inner = Printer(header.scope.naming(*quantities), names, taken)
            self._write(_INDENT + _line(inner, line))


def _line(printer: Printer, line: Line) -> str:
    t, *indices = (each.variable for each in line.quantity.parameters)
    require(len({t, *indices}) == len(indices) + 1, "an index stands twice")
    target = printer.use(line.quantity, [t, *indices])
    if isinstance(line, DrawArm | DrawCoin | DrawTable):
        require(not indices, "a draw has an index")
    match line:
        case Adversary():
            return f"adversary {target}   # any function of the earlier rounds' draws"
        case Start(quantity, value):
            return f"{printer.use(quantity, [integer(0), *indices])} = {_side(printer, value)}"
        case Assignment(_, value):
            return f"{target} = {_side(printer, value)}"
        case DrawArm(_, source):
            return f"draw {target} from {printer.name(source)}[{printer.name(t)}]"
        case DrawCoin(_, mean):
            return f"draw {target} from Bernoulli({printer.text(mean)})"
        case DrawTable(_, choice, chance, value):
            require(choice.variable is not t, "a table's index is the round")
            inner, (binder,) = printer.binding([choice])
            law = f"{inner.text(value, Level.OR)} with chance {inner.text(chance, Level.OR)}"
            return f"draw {target} from {law} for {binder}"
    raise KernelError("this is no line of an algorithm")


def _side(printer: Printer, value: Term) -> str:
    require(value.type in (INT, REAL), "a quantity is not a number")
    return printer.text(value)


def _is_random_real(given: Given) -> bool:
    return arguments(given.term) == (W,) and given.entry.type is REAL


def _require_descent(definition: Definition, counter: Var) -> None:
    """It is `base if m <= 0 else step`, and only the step uses it, at m - 1."""
    variables = [each.variable for each in definition.parameters]
    parts = operands(definition.body, "if")
    require(counter in variables and parts[:1] == (op("<=", counter, integer(0)),), "no recursion")
    head, place = (
        head_of(definition.term),
        len(arguments(definition.term)) + variables.index(counter),
    )
    require(all(head_of(each) is not head for each in applications(parts[1])), "a base recurs")
    for part in (each for each in applications(parts[2]) if head_of(each) is head):
        require(arguments(part)[place : place + 1] == (offset(counter, -1),), "it may never end")
