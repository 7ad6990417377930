"""The laws of 1/x, exp, log and sqrt, as they are used to bring a term to normal form.

Each function here takes one step. Products are split apart under 1/x, log and sqrt, and joined
under exp, so that a monomial holds at most one exponential.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from proofcheck import kernel
from proofcheck.certify.shapes import ONE, ZERO, arguments, head_of, to_real
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import INT, App, Term, num, op, operands, operator_of
from proofcheck.prover.algebra.polynomials import (
    Monomial,
    Polynomial,
    expand,
    monomial_term,
    quotient,
    single_atom,
)
from proofcheck.prover.algebra.side import prove_side_condition, use
from proofcheck.prover.context import Context
from proofcheck.prover.logic import chain, ring
from proofcheck.prover.subterms import as_real, exchange, is_arithmetic, left_of, subterms

FUNCTIONS = {"inv": "inverse", "exp": "exp", "log": "log", "sqrt": "sqrt"}
LARGEST_PRIME = 1_000
LARGEST_POWER = 20
MOST_PEELED = 2
_HALF = Fraction(1, 2)
Step = tuple[str, tuple[Term, ...]]


def simplify_function(context: Context, atom: Term) -> Theorem | None:
    """One law, for an application of one of `FUNCTIONS` to a normal argument."""
    name, (argument,) = FUNCTIONS[operator_of(atom)], arguments(atom)
    is_exp = name == "exp"
    steps = _exponential_steps(argument) if is_exp else _splitting_steps(context, name, argument)
    for law, values in steps:
        if equation := use(context, law, *values):
            same = ring(argument, arguments(left_of(equation))[0])
            return chain(kernel.congruence(head_of(atom), same), equation)
    return None


def _exponential_steps(argument: Term) -> Iterator[Step]:
    polynomial = expand(argument)
    if polynomial.value == 0:
        yield "exp_zero", ()
    for powers, coefficient in polynomial.sorted():
        logarithm = operands(monomial_term(powers), "log")
        if not logarithm or abs(coefficient) > LARGEST_POWER:
            continue
        # What stays in the exponent is less than half of the logarithm, and is not negative.
        for law, share in (
            ("exp_plus_log", 1),
            ("exp_plus_half_log", _HALF),
            ("exp_minus_log", -1),
        ):
            if coefficient >= share > 0 or (share < 0 and coefficient < 0):
                rest = polynomial - Polynomial.single(powers, share)
                yield law, (rest.term(), logarithm[0])
                break


def _splitting_steps(context: Context, name: str, argument: Term) -> Iterator[Step]:
    polynomial = expand(argument)

    if polynomial.value is not None:
        yield from _numeral_steps(name, polynomial.value)
        return
    if (inner := FUNCTIONS.get(operator_of(argument))) and inner != "log":
        # The root of a sum stays in a denominator, where it can still cancel.
        radicand = arguments(argument)[0]
        if (name, inner) != ("inverse", "sqrt") or len(expand(radicand).terms) == 1:
            yield f"{name}_of_{inner}", arguments(argument)
        return
    first = polynomial.sorted()[0][1]
    scale = abs(first)
    if name == "inverse" and _is_turned(context, argument, first):
        scale = -scale
    if scale != 1:
        yield (
            f"{name}_product",
            (num(scale), (polynomial * Polynomial.single((), 1 / scale)).term()),
        )
        return
    for atom, _ in polynomial.common_factor():
        factor = ((atom, 1),)
        rest = Polynomial({quotient(powers, factor): c for powers, c in polynomial.terms.items()})
        if rest.value is None:
            yield f"{name}_product", (monomial_term(factor), rest.term())


def _is_turned(context: Context, divisor: Term, first: Fraction) -> bool:
    """A sum that divides stays positive if its sign is evident, so that log and sqrt can split."""
    is_sum = len(expand(divisor).terms) > 1
    if is_sum and prove_side_condition(context, op("<" if first > 0 else ">", divisor, ZERO)):
        return first > 0
    return first < 0


def _numeral_steps(name: str, value: Fraction) -> Iterator[Step]:
    if value == 1 or (value == 0 and name == "sqrt"):
        yield f"{name}_{'one' if value else 'zero'}", ()
    elif value > 0 and value.numerator == 1:
        yield f"{name}_of_inverse", (num(value.denominator),)
    elif value > 0:
        divisors = (factor for factor in range(2, LARGEST_PRIME) if value.numerator % factor == 0)
        factor = next(divisors, value.numerator)
        if factor != value:
            yield f"{name}_product", (num(factor), num(value / factor))


def simplify_power(context: Context, atom: Term) -> Theorem | None:
    """That of a positive base is an exponential. Any other gives up the factors that it surely has.

    So x^n and x^(n-1) meet wherever n >= 1 is known.
    """
    base, exponent = arguments(atom)
    if found := use(context, "power_of_positive", base, exponent):
        return found
    count = expand(exponent)
    surplus = count.terms.get((), 0)
    if surplus > LARGEST_POWER:
        return None
    if count.value is not None and count.value < 0:
        return use(context, "power_of_inverse", base, exponent)
    step = use(context, "power_step", base, exponent) if surplus > -MOST_PEELED else None
    return step or use(context, "power_zero", base, exponent)


def is_indicator(term: Term) -> bool:
    return operands(term, "if")[1:] == (ONE, ZERO)


def simplify_monomial(context: Context, powers: Monomial) -> Theorem | None:
    """An equation whose left side is a product of some of the monomial's factors."""
    present = dict(powers)
    exponentials = [atom for atom in present if operator_of(atom) == "exp"]
    for atom, exponent in powers:
        name, args = operator_of(atom), arguments(atom)
        found = None
        if name == "inv" and single_atom(args[0]) in present:
            found = use(context, "inverse_cancels", args[0])
        elif name == "exp" and (exponent > 1 or len(exponentials) > 1):
            others = (factor for factor in exponentials if factor is not atom)
            other = atom if exponent > 1 else next(others)
            found = use(context, "exp_add", args[0], arguments(other)[0])
            found = found and kernel.symmetric(found)
        elif name == "sqrt" and exponent > 1:
            found = use(context, "sqrt_square", args[0])

        elif exponent > 1 and name == "if" and not expand(op("+", *args[1:])).terms:
            found = _signed_square(context, atom)
        elif is_indicator(atom) and exponent > 1:
            found = _indicator_square(context, atom)
        elif is_indicator(atom):
            found = _under_equation(context, atom, present)
        if found:
            return found
    return None


def _signed_square(context: Context, atom: Term) -> Theorem | None:
    """abs(x)² is x²."""
    _, value, opposite = map(to_real, arguments(atom))
    either = op("or", op("=", as_real(atom), value), op("=", as_real(atom), op("neg", value)))
    known = context.smt([ring(opposite, op("neg", value))], either)
    return known and use(context, "square_of_either_sign", as_real(atom), value, given=[known])


def _indicator_square(context: Context, atom: Term) -> Theorem | None:
    zero_or_one = context.entails([], op("or", op("=", atom, ZERO), op("=", atom, ONE)))
    return use(context, "zero_or_one_squared", atom, given=[zero_or_one])


def _under_equation(context: Context, indicator: Term, factors: Iterable[Term]) -> Theorem | None:
    """[i = A]·f(A) is [i = A]·f(i)."""
    sides = operands(arguments(indicator)[0], "=")
    if (
        not sides
        or sides[1].type is not INT
        or not isinstance(sides[1], App)
        or is_arithmetic(sides[1])
    ):
        return None
    new, old = sides
    for factor in factors:
        if factor is not indicator and old in subterms(factor) and old not in subterms(new):
            values = [as_real(part) for part in (factor, exchange(factor, old, new))]
            laws = ("product_sign", "product_with_one")
            signs = [context.law(law, indicator, value) for law in laws for value in values]
            goal = op("=", *(op("*", indicator, value) for value in values))
            return context.smt([sign for sign in signs if sign], goal)
    return None


def split_conditional(context: Context, atom: Term) -> Theorem | None:
    """`a if c else b` as [c]·a + (1 − [c])·b."""
    condition, then, otherwise = arguments(atom)
    weight = op("if", condition, ONE, ZERO)
    mixture = context.law("zero_or_one_mixture", weight, then, otherwise)
    if mixture is None:
        return None
    value = op("+", op("*", weight, then), op("*", op("-", ONE, weight), otherwise))
    return context.smt([mixture], op("=", atom, value))
