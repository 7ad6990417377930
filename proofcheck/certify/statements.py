"""Prints a result with all that it mentions, as the lines of a proof file, or refuses it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy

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
)
from proofcheck.certify.scope import on_this_outcome
from proofcheck.certify.shapes import (
    W,
    arguments,
    integer,
)
from proofcheck.certify.well_formed import require_declaration, require_definition
from proofcheck.kernel.terms import (
    INT,
    REAL,
    KernelError,
    Term,
    require,
)

_INDENT = "    "


class Listing:
    """The lines so far. A definition is printed just before the first line that needs it."""

    def __init__(self, setting: Setting) -> None:
        self.lines: tuple[str, ...] = ()
        self.definitions: tuple[Definition, ...] = ()
        self.printer = Printer()
        self._declared: tuple[Declaration, ...] = ()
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
        require_declaration(declaration, self._declared)
        self._declared = (*self._declared, declaration)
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
        self.printer = self.printer.naming(symbol, symbol.name)
        inner, binders = self._using(symbol.uses).binding(symbol.parameters)
        inner = inner.within(inner.scope.using(uses))
        ranges = [text for text, each in zip(binders, symbol.parameters, strict=True) if each.ends]
        if isinstance(symbol, Definition) and not symbol.is_family and variables:
            return inner, f"{inner.name(symbol)}({', '.join(binders)})", ""
        return inner, inner.use(symbol, variables), f" for {', '.join(ranges)}" if ranges else ""

    def _given(self, given: Given) -> str:
        self._define(given.uses)
        _, head, ranges = self._head(given, ())
        sort = given.entry.type
        if arguments(given.term):
            return f"given random {head}{ranges}"
        if sort in (INT, REAL):
            return f"given {sort.name}{'s' if given.parameters else ''} {head}{ranges}"
        return f"given {head}: {type_text(sort)}"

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
        self._write("# In each round, any distribution that the earlier draws determine:")
        self._write(f"process {self.printer.name(chances)}{ranges}")

    def _define(self, definitions: Iterable[Definition]) -> None:
        for definition in definitions:
            if definition not in self.definitions:
                self._define(definition.uses)
                self._write(self._definition(definition))
                self.definitions = (*self.definitions, definition)

    def _definition(self, definition: Definition) -> str:
        require_definition(definition)
        inner, head, ranges = self._head(definition, definition.in_sight)
        return f"define {head} = {inner.text(definition.body)}{ranges}"

    def _algorithm(self, algorithm: Algorithm) -> None:
        self._define(algorithm.uses)
        quantities = list(dict.fromkeys(line.quantity for line in algorithm.lines))
        self.printer = self.printer.naming(algorithm, algorithm.name)
        for quantity in quantities:
            self.printer = self.printer.naming(quantity, quantity.name)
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
    target = printer.use(line.quantity, [t, *indices])
    match line:
        case Adversary():
            return f"adversary {target}   # any function of the earlier rounds' draws"
        case Start(quantity, value):
            return f"{printer.use(quantity, [integer(0), *indices])} = {printer.text(value)}"
        case Assignment(_, value):
            return f"{target} = {printer.text(value)}"
        case DrawArm(_, source):
            return f"draw {target} from {printer.name(source)}[{printer.name(t)}]"
        case DrawCoin(_, mean):
            return f"draw {target} from Bernoulli({printer.text(mean)})"
        case DrawTable(_, choice, chance, value):
            inner, (binder,) = printer.binding([choice])
            law = f"{inner.text(value, Level.OR)} with chance {inner.text(chance, Level.OR)}"
            return f"draw {target} from {law} for {binder}"
    raise KernelError("this is no line of an algorithm")
