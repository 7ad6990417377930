"""Real numbers that are whole by the way they are made, and so may stand for an integer."""

from collections.abc import Iterable
from dataclasses import replace

from proofcheck.program import forms as fm
from proofcheck.program.forms import Symbol
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.printer import show

_KEEPING_WHOLE = ("+", "-", "*", "neg", "abs", "max", "min")


def is_count(form: fm.Form) -> bool:
    """Whether it is made of integers and indicators by adding, multiplying and choosing.

    A state whose update is not read yet is judged by its start alone.
    """
    pending, seen = [form], set[Symbol]()
    while pending:
        match part := pending.pop():
            case _ if part.sort == "integer":
                continue
            case fm.Number(value) if value.denominator == 1:
                continue
            case fm.Apply(operation, operands) if operation in _KEEPING_WHOLE:
                pending += operands
            case fm.If(_, then, otherwise):
                pending += (then, otherwise)
            case fm.Reduce(_, _, body) | fm.Shorthand(meaning=body):
                pending.append(body)
            case fm.Use(symbol) if symbol.lines:
                if symbol not in seen:
                    pending += symbol.lines
                seen.add(symbol)
            case _:
                return False
    return True


def require_counts(lines: Iterable[fm.Form]) -> None:
    """Once an algorithm is read to its end: that what it took for an integer is one."""
    for part in (part for line in lines for part in fm.walk(line)):
        match part:
            case fm.Apply("floor", (inside,)) if part.shorthand and part.shorthand is inside.source:
                if not is_count(inside):
                    kinds = "is a real number, but an integer is needed here."
                    raise InputError(f"`{show(part.shorthand)}` {kinds}", part.position)


def where_whole(form: fm.Form) -> fm.Form:
    """The form as an integer, as far as it can be. `2^m` then has a value only if m >= 0."""
    if form.sort != "real":
        return form
    is_remainder = isinstance(form, fm.Shorthand) and form.kind == "mod"
    if is_remainder or isinstance(form, fm.Apply | fm.Power):
        inside = replace(fm.map_children(form, where_whole), source=form.source)
        match inside:
            case fm.Apply("^", (base, _)) if base.sort == "integer":
                return replace(inside, operation="whole^", shorthand=form.source)
        return inside
    if not is_count(form):
        return form
    rounded = fm.apply("floor", form)
    return replace(rounded, source=form.source, shorthand=form.source, position=form.position)
