"""Prints trees as text that parses back to the same tree, or in a textbook's characters."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Context, Decimal
from fractions import Fraction

from proofcheck.syntax import expressions as ex
from proofcheck.syntax import limits, tree
from proofcheck.syntax.operators import BIG_OPERATORS, FUNCTIONS, OPERATORS, REDUCTIONS

# How tightly each form binds, loosest first.
STATEMENT, IMPLIES, CHOICE, OR, AND, NOT, COMPARE, SUM, PRODUCT, SIGNED, POWER, ATOM = range(12)
_LEVELS = {"->": IMPLIES, "or": OR, "and": AND, "+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT}
_SYMBOLS = {"<=": "≤", ">=": "≥", "!=": "≠", "->": "→"}
_SYMBOLS |= {name: each.sign for name, each in OPERATORS.items()}
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def level(expr: ex.Expr) -> int:
    match expr:
        case ex.ForAll():
            return STATEMENT
        case ex.Logic(operator) | ex.Binary(operator):
            return _LEVELS[operator]
        case ex.Conditional():
            return CHOICE
        case ex.Not():
            return NOT
        case ex.Compare() | ex.Fixed() | ex.Known():
            return COMPARE
        case ex.Negate():
            return SIGNED
        case ex.Power():
            return POWER
    return ATOM


def numeral(value: Fraction) -> str:
    if value.denominator == 1:
        return f"{Decimal(value.numerator):f}"
    exact = Context(prec=4 * limits.NUMERAL_DIGITS)
    return f"{exact.divide(Decimal(value.numerator), Decimal(value.denominator)):f}"


def greek(name: str) -> str:
    """η for eta; any other name is unchanged."""
    case = "CAPITAL" if name[:1].isupper() else "SMALL"
    try:
        return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('MBDA', 'MDA')}")
    except KeyError:
        return name


def show_sort(sort: ex.Sort) -> str:
    if isinstance(sort, str) or sort == ex.OUTCOME:
        return sort if isinstance(sort, str) else "outcome"
    argument = show_sort(sort.argument)
    return f"{f'({argument})' if ' ' in argument else argument} -> {show_sort(sort.result)}"


@dataclass(frozen=True)
class Printer:
    """`notation` has the looks of a file's names, in a textbook's characters."""

    textbook: bool = False
    notation: Mapping[str, str] = field(default_factory=dict)

    def symbol(self, text: str) -> str:
        return _SYMBOLS.get(text, text) if self.textbook else text

    def name(self, name: str) -> str:
        return self.notation.get(name) or greek(name) if self.textbook else name

    def show(self, expr: ex.Expr, at_least: int = STATEMENT) -> str:
        text = self._bare(expr)
        return text if level(expr) >= at_least else f"({text})"

    def binders(self, binders: Iterable[ex.Binder]) -> str:
        return ", ".join(map(self._binder, binders))

    def _binder(self, binder: ex.Binder) -> str:
        name = self.name(binder.name)
        if binder.low is not None and binder.high is not None:
            return f"{name} in {self._range(binder.low, binder.high)}"
        if binder.sort in ("integer", "real"):
            return f"{binder.sort} {name}"
        return f"{name}: {show_sort(binder.sort)}"

    def _range(self, low: ex.Expr, high: ex.Expr) -> str:
        return f"{self._tight(low, SUM)}..{self._tight(high, SUM)}"

    def _tight(self, expr: ex.Expr, at_least: int = IMPLIES) -> str:
        """Indices and bounds read best without spaces: t-1."""
        return re.sub(r" ([-+−]) ", r"\1", self.show(expr, at_least))

    def _bare(self, expr: ex.Expr) -> str:
        show = self.show
        match expr:
            case ex.Number(value):
                return numeral(value)
            case ex.Name(name):
                return self.name(name)
            case ex.Index(name, arguments):
                return f"{self.name(name)}[{','.join(map(self._tight, arguments))}]"
            case ex.Call(name, arguments):
                listed = ", ".join(show(argument, IMPLIES) for argument in arguments)
                return f"{self.symbol(name) if name in FUNCTIONS else self.name(name)}({listed})"
            case ex.Negate(operand):
                return self.symbol("-") + show(operand, SIGNED)
            case ex.Binary(operator, left, right):
                sign = f" {self.symbol(operator)} " if level(expr) == SUM else self.symbol(operator)
                return show(left, level(expr)) + sign + show(right, level(expr) + 1)
            case ex.Power(base, exponent):
                raised = str(exponent).translate(_SUPERSCRIPTS) if self.textbook else f"^{exponent}"
                # Σ(a)² would read as a sum of squares.
                is_open = self.textbook and isinstance(base, ex.Big)
                return (f"({show(base)})" if is_open else show(base, ATOM)) + raised
            case ex.Compare(operands, operators):
                pairs = zip(operators, operands[1:], strict=True)
                rest = (f" {self.symbol(sign)} {show(operand, SUM)}" for sign, operand in pairs)
                return show(operands[0], SUM) + "".join(rest)
            case ex.Not(operand):
                return f"not {show(operand, NOT)}"
            case ex.Logic("->", left, right):
                return f"{show(left, CHOICE)} {self.symbol('->')} {show(right, IMPLIES)}"
            case ex.Logic(operator, left, right):
                return f"{show(left, level(expr))} {operator} {show(right, level(expr) + 1)}"
            case ex.Indicator(condition):
                return f"[{show(condition, IMPLIES)}]"
            case ex.Conditional(then, condition, otherwise):
                return f"{show(then, OR)} if {show(condition, OR)} else {show(otherwise, CHOICE)}"
            case ex.Big(operator, body, binders):
                return self._big(operator, body, binders)
            case ex.ForAll(body, binders):
                return f"{show(body, IMPLIES)} for {self.binders(binders)}"
            case ex.Lambda(body, binders):
                return f"(fun {self.binders(binders)} => {show(body, IMPLIES)})"
            case ex.Expectation(body, given):
                suffix = "" if given is None else f" | {self._tight(given, SUM)}"
                return f"E[{show(body, IMPLIES)}{suffix}]"
            case ex.Probability(event):
                return f"Pr({show(event, IMPLIES)})"
            case ex.Fixed(name):
                return f"{self.name(name)} is fixed"
            case ex.Known(body, after):
                return f"{show(body, SUM)} is known after {self._tight(after, SUM)}"
            case ex.Hole():
                return "?"
        raise TypeError(f"there is no way to print {expr!r}")

    def _big(self, operator: str, body: ex.Expr, binders: tuple[ex.Binder, ...]) -> str:
        if not self.textbook:
            return f"{operator}({self.show(body, IMPLIES)} for {self.binders(binders)})"
        sign = BIG_OPERATORS[REDUCTIONS[operator]].sign
        signs = "".join(
            f"{sign}{{{self.name(binder.name)}={self._range(*ex.bounds(binder))}}}"
            for binder in binders
        )
        return f"{signs}({self.show(body)})"

    def reasons(self, reasons: Iterable[tree.Reason]) -> str:
        return ", ".join(map(self._reason, reasons))

    def _reason(self, reason: tree.Reason) -> str:
        text = reason.name
        if reason.instance:
            text += f"({', '.join(map(self.definition, reason.instance))})"
        if reason.variable:
            text += f" {'on' if reason.name == 'induction' else 'in'} {self.name(reason.variable)}"
        if reason.start is not None:
            text += f" from {self.show(reason.start, SUM)}"
        return text + " downward" * reason.downward

    def definition(self, define: tree.Define) -> str:
        """`y[t,i] = 1 - x[t,i]`, with its ranges and without its keyword."""
        head = self.name(define.name)
        if define.parameters and define.indexed:
            head += f"[{','.join(self.name(each.name) for each in define.parameters)}]"
        elif define.parameters:
            head += f"({', '.join(map(self._parameter, define.parameters))})"
        ranges = self.binders(each for each in define.parameters if each.low is not None)
        return f"{head} = {self.show(define.body, IMPLIES)}" + (f" for {ranges}" if ranges else "")

    def _parameter(self, binder: ex.Binder) -> str:
        name = self.name(binder.name)
        return name if binder.sort == "real" else f"{name}: {show_sort(binder.sort)}"


def show(expr: ex.Expr) -> str:
    """The expression in the proof language."""
    return Printer().show(expr)
