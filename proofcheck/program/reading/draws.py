"""Makes the draws of a round into one draw of them all, with the product of their chances."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce

from proofcheck.program import forms as fm
from proofcheck.program.forms import (
    Algorithm,
    Binder,
    Definition,
    Drawn,
    Process,
    Quantity,
    Variable,
)
from proofcheck.program.transforms import substituted
from proofcheck.syntax import expressions as ex

FIRST_CHOICE, LAST_CHOICE = "first_choice_of", "last_choice_of"


def coin(quantity: Quantity, mean: fm.Form) -> Drawn:
    side = Variable("side'", "integer", label="r")
    is_heads = fm.Compare(fm.Use(side), "=", fm.numeral(2))
    chance = fm.If(is_heads, mean, fm.apply("-", fm.ONE, mean))
    choice = Binder(side, (fm.ONE, fm.numeral(2)))
    is_chance = fm.both([fm.Compare(fm.ZERO, "<=", mean), fm.Compare(mean, "<=", fm.ONE)])
    return Drawn(quantity, choice, chance, fm.If(is_heads, *fm.INDICATED), is_chance)


def joined(
    algorithm: Algorithm, draws: Sequence[Drawn], library: Mapping[str, Definition]
) -> Process:
    """Puts a hidden draw before the first of these, and has each computed from that."""
    first, rounds = draws[0].quantity, algorithm.round
    sizes = [draw.choice.high for draw in draws]
    joint = Variable("choices'", "integer", label="c")
    choices = Binder(joint, (fm.ONE, reduce(partial(fm.apply, "*"), sizes)))
    hidden = replace(first, position=draws[-1].quantity.position, is_hidden=True)
    action = replace(hidden, name=f"{first.name} choice", sort="integer", role="draw")
    distribution = replace(
        hidden,
        name=f"{first.name} chances",
        sort="real",
        parameters=(rounds, choices),
        after_draw=False,
    )
    later = algorithm.steps[algorithm.steps.index(first) :]
    picked = _choices(draws, fm.Use(joint), library)
    values = {draw.quantity: substituted(draw.value, picked) for draw in draws}
    chances = (_inlined(substituted(draw.chance, picked), later, values) for draw in draws)
    distribution.body = reduce(partial(fm.apply, "*"), chances)
    drawn = _choices(draws, fm.entry_of(action), library)
    # In a message, the hidden draw goes by the author's index, as in `v[A[t],r]`.
    named = {index: replace(form, source=ex.Name(index.label)) for index, form in drawn.items()}
    for draw in draws:
        draw.quantity.body = substituted(draw.value, named)
    for listed in (algorithm.quantities, algorithm.steps):
        listed[listed.index(first) : listed.index(first)] = distribution, action
    made = (replace(draw, picked=drawn[draw.choice.variable]) for draw in draws)
    return Process(distribution, action, tuple(made))


def _choices(
    draws: Sequence[Drawn], joint: fm.Form, library: Mapping[str, Definition]
) -> dict[Variable, fm.Form]:
    """The choice of each draw, from the number of them all. The last draw's varies fastest."""
    found = {}
    for draw in reversed(draws[1:]):
        pair = (draw.choice.high, joint)
        found[draw.choice.variable] = fm.Use(library[LAST_CHOICE], pair)
        joint = fm.Use(library[FIRST_CHOICE], pair)
    return found | {draws[0].choice.variable: joint}


def _inlined(
    form: fm.Form, later: Sequence[Quantity], values: Mapping[Quantity, fm.Form]
) -> fm.Form:
    """The form with all that the round gives from its first draw on written out."""
    form = fm.map_children(form, lambda part: _inlined(part, later, values))
    if not isinstance(form, fm.Use) or not isinstance(form.symbol, Quantity):
        return form
    quantity = form.symbol
    if quantity not in later or form.arguments[0] != fm.Use(quantity.algorithm.round.variable):
        return form
    line = values.get(quantity) or quantity.body
    assert line is not None
    indices = (index.variable for index in quantity.indices)
    body = substituted(line, dict(zip(indices, form.arguments[1:], strict=True)))
    return _inlined(body, later, values)


def is_distribution(choice: Binder, chance: fm.Form, *also: fm.Form) -> fm.Form:
    """That the chances are nonnegative and add up to 1, and that each is `also` as stated."""
    of_each = fm.both([fm.Compare(chance, ">=", fm.ZERO), *also])
    total = fm.Compare(fm.Reduce("sum", choice, chance), "=", fm.ONE)
    return fm.Logic("and", fm.ForAll(choice, of_each), total)
