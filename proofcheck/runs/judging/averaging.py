"""Restates a random value as another with the same mean and far less noise.

What a round adds to a total or to a state is replaced by its exact average over that round's draw,
given the rounds before. By the tower rule the mean stays, and a division by a probability cancels.
"""

from collections.abc import Container

from proofcheck.program import forms as fm
from proofcheck.program.forms import Binder, Quantity, Symbol, Variable
from proofcheck.program.transforms import definitions_among, substituted, unfolded
from proofcheck.runs.instances.model import reads_run


def varies(form: fm.Form, fixed: Container[Symbol]) -> bool:
    """Whether it can differ between runs, on which the `fixed` quantities agree."""
    if not (form.random and reads_run(form, fixed)):
        return False
    return isinstance(form, fm.Use) or any(varies(part, fixed) for part in fm.children(form))


def has_means(form: fm.Form, fixed: Container[Symbol]) -> bool:
    """Whether it holds a plain expectation of something that varies."""
    texts = (form, *(definition.body for definition in definitions_among(form.mentions)))
    means = (part for text in texts for part in fm.walk(text) if isinstance(part, fm.Expectation))
    return any(mean.given is None and varies(mean.body, fixed) for mean in means)


def averaged_terms(body: fm.Form, fixed: Container[Symbol], unrolls: bool = True) -> list[fm.Form]:
    """Terms whose total has the mean of the body, which must be unfolded."""

    def terms(part: fm.Form) -> list[fm.Form]:
        return averaged_terms(part, fixed, unrolls)

    match body:
        case _ if not varies(body, fixed):
            return [body]
        case fm.Apply("+", (left, right)):
            return terms(left) + terms(right)
        case fm.Apply("-", (left, right)):
            return terms(left) + terms(fm.apply("neg", right))
        case fm.Apply("neg", (operand,)):
            return [fm.apply("neg", term) for term in terms(operand)]
        case fm.Apply("*", (factor, other)) if not varies(factor, fixed):
            return [fm.apply("*", factor, term) for term in terms(other)]
        case fm.Apply("*" | "/" as sign, (other, factor)) if not varies(factor, fixed):
            return [fm.apply(sign, term, factor) for term in terms(other)]
        case fm.Reduce("sum", binder, inner) if not any(varies(e, fixed) for e in binder.bounds):
            return [fm.Reduce("sum", binder, term) for term in terms(inner)]
        case fm.Use(Quantity(role="state") as state, arguments) if unrolls:
            is_fixed_entry = not any(varies(each, fixed) for each in arguments)
            if is_fixed_entry and (total := _as_total(state, arguments)):
                # An increment may read the state itself, which must not be unrolled again.
                return averaged_terms(total, fixed, unrolls=False)
    return [_over_last_draw(body, fixed)]


def _as_total(state: Quantity, arguments: tuple[fm.Form, ...]) -> fm.Form | None:
    """The entry as its initial value plus its increments, if the state adds up."""
    assert state.body and state.initial
    now, *indices = state.variables
    earlier = fm.Use(state, (fm.shifted(fm.Use(now), -1), *map(fm.Use, indices)))
    if (increment := _without(unfolded(state.body), earlier)) is None:
        return None
    each_round = Variable("(round)", "integer")
    at = dict(zip(indices, arguments[1:], strict=True))
    increment = substituted(increment, {now: fm.Use(each_round), **at})
    increments = fm.Reduce("sum", Binder(each_round, (fm.ONE, arguments[0])), increment)
    initial = substituted(unfolded(state.initial), {now: fm.ZERO, **at})
    # Like the entry, the total has no value outside the state's ranges.
    ranges = fm.both(each for binder in state.parameters for each in fm.in_range(binder))
    inside = substituted(ranges, {now: arguments[0], **at})
    return fm.apply("+", fm.If(inside, initial, fm.apply("/", fm.ONE, fm.ZERO)), increments)


def _without(total: fm.Form, term: fm.Form) -> fm.Form | None:
    """What is left of a sum when that term is taken out, or None if it has no such term."""
    match total:
        case _ if total == term:
            return fm.ZERO
        case fm.Apply("+" | "-" as sign, (left, right)) if rest := _without(left, term):
            return fm.apply(sign, rest, right)
        case fm.Apply("+", (left, right)) if rest := _without(right, term):
            return fm.apply("+", left, rest)
        case fm.If(condition, then, otherwise):
            first, second = _without(then, term), _without(otherwise, term)
            return fm.If(condition, first, second) if first and second else None
    return None


def _over_last_draw(term: fm.Form, fixed: Container[Symbol]) -> fm.Form:
    """`E[term | t-1]`, if the term plainly reads the draw of round t and no later round."""
    if term.averages or definitions_among(term.mentions):
        return term
    uses = (part for part in fm.walk(term) if isinstance(part, fm.Use))
    drawn = (use for use in uses if use.symbol not in fixed and use.arguments)
    reads = [(use.symbol, use.arguments[0]) for use in drawn if isinstance(use.symbol, Quantity)]
    for quantity, last in reads:
        is_last = all(other in (last, fm.shifted(last, -1)) for _, other in reads)
        if is_last and quantity.after_draw and last.free <= term.free and not last.random:
            process = quantity.algorithm.process
            assert process
            before = fm.apply("min", fm.apply("max", fm.shifted(last, -1), fm.ZERO), process.rounds)
            return fm.Expectation(term, before, process)
    return term
