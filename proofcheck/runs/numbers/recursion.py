"""Recognises the recursive definitions that can be evaluated without recursing."""

from proofcheck.program import forms as fm
from proofcheck.program.forms import Binder, Definition, Variable
from proofcheck.program.transforms import substituted


def counts_down(definition: Definition) -> bool:
    """Whether it is a recursion that passes all but its counter on unchanged."""
    if definition.counter is None:
        return False
    parts = list(fm.walk(definition.body))
    uses = {part for part in parts if isinstance(part, fm.Use) and part.symbol is definition}
    # Under a binder there is one more axis than the earlier steps have.
    nested = any(isinstance(part, fm.Binding) and definition in part.free for part in parts)
    return uses == {_earlier(definition, definition.counter)} and not nested


def _earlier(definition: Definition, counter: Variable) -> fm.Form:
    return substituted(fm.entry_of(definition), {counter: fm.apply("-", fm.Use(counter), fm.ONE)})


def closed_form(definition: Definition, counter: Variable) -> fm.Form | None:
    """The recursion as a sum or a product, if each step adds a term or multiplies by one."""
    match definition.body:
        case fm.If(_, base, fm.Apply("+" | "*" as sign, (left, right))):
            earlier, term = (left, right) if definition in left.free else (right, left)
            is_plain = definition not in term.free and counter not in base.free
            if earlier == _earlier(definition, counter) and is_plain:
                steps = Binder(counter, (fm.ONE, fm.Use(counter)))
                return fm.apply(
                    sign, base, fm.Reduce("sum" if sign == "+" else "prod", steps, term)
                )
    return None
