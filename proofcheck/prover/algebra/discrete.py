"""What everyone knows of a floor, of a power with a whole exponent, and of a best index."""

from collections.abc import Iterator, Sequence

from proofcheck.certify.foundation import INTEGER_POWER
from proofcheck.certify.shapes import arguments, offset
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import INT, Term, op, operands, operator_of
from proofcheck.program.reading.draws import FIRST_CHOICE, LAST_CHOICE
from proofcheck.program.translation.denotations import library_name
from proofcheck.program.translation.shapes import constants, relation
from proofcheck.prover.algebra.polynomials import as_integer, expand, real_at_leaves
from proofcheck.prover.context import Context
from proofcheck.prover.logic import ring
from proofcheck.prover.subterms import all_subterms, has_conditional, index_terms

POWER = "integer_power_of"
MOST_RIVALS = 8
_CHOICES = {
    "arg_max": ("argmax_is_best", "argmax_is_first"),
    "arg_min": ("argmin_is_best", "argmin_is_first"),
    "arg_max_where": ("argmax_where_is_best",),
    "arg_min_where": ("argmin_where_is_best",),
}


def is_piecewise(term: Term) -> bool:
    """Whether it has a conditional or a whole power, which its normal form may be rid of."""
    return has_conditional(term) or INTEGER_POWER in constants(term)


def discrete_facts(context: Context, terms: Sequence[Term]) -> list[Theorem]:
    """Facts about each of the terms, which should include their subterms."""
    return [fact for term in terms for fact in _about(context, term, terms) if fact]


def _about(context: Context, term: Term, terms: Sequence[Term]) -> Iterator[Theorem | None]:
    name, args = operator_of(term) or library_name(term), arguments(term)
    if name == "floor":
        yield from _about_floor(context, args[0])
    elif name == "*" and term.type is INT and operator_of(args[1]) == "floor":
        # The product in a remainder, which the law of quotients has as one of reals.
        # Polynomials do not look inside a conditional, such as |k|. Z3 does.
        at_factors = op("*", *(op("real", argument) for argument in args))
        yield ring(op("real", term), real_at_leaves(term) or at_factors)
    elif name == POWER and len(args) == 2:
        laws = ("zero", "of_zero", "nonzero", "nonnegative", "above_one", "within_one")
        yield from (context.law(f"power_{law}", *args) for law in laws)
    elif name in (FIRST_CHOICE, LAST_CHOICE) and len(args) == 2:
        yield from _about_choices(context, *args)
    elif name in _CHOICES and term.type is INT:
        stated = all_subterms(fact.statement for fact in context.ground)
        low, high = args[:2]
        others = (index for index in index_terms([*terms[::-1], *stated]) if index is not term)
        # A filter most often leaves out one index, so one of the first two passes it.
        is_filtered = name.endswith("where") or any(map(has_conditional, args[2:]))
        ends = [low, offset(low, 1), high] if is_filtered else [low]
        for rival in list(dict.fromkeys([*ends, *others]))[:MOST_RIVALS]:
            yield from (context.law(law, *args, rival) for law in _CHOICES[name])


def _about_choices(context: Context, size: Term, joint: Term) -> Iterator[Theorem | None]:
    """Each of two draws is in its range, if their joint choice is in its own."""
    for most in _most(context, joint):
        others = expand(most).divided(expand(size))
        if others * expand(size) == expand(most) and (count := as_integer(others.term())):
            yield context.law("choices_in_range", count, size, joint)
            yield ring(most, op("*", count, size))


def _most(context: Context, choice: Term) -> list[Term]:
    """How many values an action, or the first part of one, can have."""
    stated = (relation(fact.statement) for fact in context.ground)
    ends = [equation.right for equation in stated if equation and equation.left is choice]
    args = arguments(choice)
    if library_name(choice) == FIRST_CHOICE:
        quotients = (expand(end).divided(expand(args[0])).term() for end in _most(context, args[1]))
        return [*ends, *filter(None, map(as_integer, quotients))]
    return [*ends, args[0]] if library_name(choice) == "action_of" else ends


def _about_floor(context: Context, inside: Term) -> Iterator[Theorem | None]:
    yield context.law("floor_bounds", inside)
    (quotient,) = operands(inside, "neg") or (inside,)
    match operands(quotient, "*"):
        case (top, inverse) if divisor := operands(inverse, "inv"):
            law = "floor_of_quotient" if quotient is inside else "ceiling_of_quotient"
            yield context.law(law, top, *divisor)

    if library_name(inside) == POWER and (base := as_integer(arguments(inside)[0])):
        yield context.law("power_is_whole", base, arguments(inside)[1])
