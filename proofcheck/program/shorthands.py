"""What `x^y`, `e`, `log2`, `ceil` and `mod` stand for, to the refuter and on runs."""

from dataclasses import replace
from typing import assert_never

from proofcheck.program import forms as fm
from proofcheck.program.whole_numbers import where_whole


def real_power(base: fm.Form, exponent: fm.Form) -> fm.Form:
    """An exponent such as a count can be whole, and where it is the base may be anything."""
    may_be_whole = where_whole(exponent).sort == "integer"
    return _shorthand("power of any base" if may_be_whole else "real power", base, exponent)


def unreserved(name: str, *arguments: fm.Form) -> fm.Form | None:
    match name, len(arguments):
        case "e", 0:
            return fm.apply("exp", fm.ONE)
        case "floor", 1:
            return fm.apply("floor", *arguments)
        case ("ceil" | "log2" as kind, 1) | ("mod" as kind, 2):
            return _shorthand(kind, *arguments)
    return None


def _shorthand(kind: fm.Sugar, *operands: fm.Form) -> fm.Form:
    return fm.Shorthand(kind, operands, _lowered)


def _lowered(form: fm.Shorthand) -> fm.Form:
    """Its meaning, with each part that the author did not write marked as a part of its text."""

    def marked(part: fm.Form) -> fm.Form:
        if any(part is operand for operand in form.operands):
            return part
        inside = fm.map_children(part, marked)
        return replace(inside, shorthand=form.shorthand, position=form.position)

    return marked(_meaning(form.kind, form.operands[0], form.operands[-1]))


def _meaning(kind: fm.Sugar, x: fm.Form, y: fm.Form) -> fm.Form:
    match kind:
        case "ceil":
            return fm.apply("neg", fm.apply("floor", fm.apply("neg", x)))
        case "log2":
            return fm.apply("/", fm.apply("log", x), fm.apply("log", fm.numeral(2)))
        case "mod":
            return fm.apply("-", x, fm.apply("*", y, fm.apply("floor", fm.apply("/", x, y))))
        case "real power":
            vanishes = fm.both([fm.Compare(x, "=", fm.ZERO), fm.Compare(y, ">", fm.ZERO)])
            return fm.If(vanishes, fm.ZERO, fm.apply("exp", fm.apply("*", y, fm.apply("log", x))))
        case "power of any base":
            whole = fm.apply("floor", y)
            is_product = fm.both([fm.Compare(x, "<=", fm.ZERO), fm.Compare(whole, "=", y)])
            return fm.If(is_product, fm.apply("^", x, whole), _meaning("real power", x, y))
    assert_never(kind)
