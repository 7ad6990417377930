"""What everyone knows about a term from its form: signs, ranges and monotonicity."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations

from proofcheck.certify.shapes import arguments
from proofcheck.kernel import Theorem
from proofcheck.kernel.arithmetic import constant, literal_power
from proofcheck.kernel.terms import INT, REAL, Term, Type, num, op, operator_of, var
from proofcheck.program.translation.denotations import library_name
from proofcheck.prover.algebra.discrete import discrete_facts
from proofcheck.prover.algebra.polynomials import real_at_leaves
from proofcheck.prover.context import Context
from proofcheck.prover.logic import close, ring, specialized
from proofcheck.prover.subterms import right_of

_SIGN_LAWS = {"inv": "inverse_sign", "exp": "exp_sign", "log": "log_sign", "sqrt": "sqrt_sign"}
_ORDER_LAWS = {"inv": "inverse_order", "exp": "exp_order", "log": "log_order", "sqrt": "sqrt_order"}
MOST_COMPARED = 6
MOST_PRODUCTS = 40


def sign_facts(context: Context, terms: Sequence[Term]) -> list[Theorem]:
    """Facts about each of the terms, which should include their subterms."""
    # Z3 splits cases on each product's signs, so only the first, which are the goal's, get them.
    products = [term for term in terms if operator_of(term) in ("*", "^")]
    skipped = set(
        [product for product in products if constant(arguments(product)[0]) is None][MOST_PRODUCTS:]
    )
    wanted = (term for term in terms if arguments(term) and term not in skipped)
    found = [fact for term in wanted for fact in _about(context, term) if fact]
    return found + discrete_facts(context, terms)


def _about(context: Context, term: Term) -> Iterator[Theorem | None]:
    name, args = operator_of(term), arguments(term)
    if constant(term) is not None:
        return
    if name in _SIGN_LAWS:
        yield context.law(_SIGN_LAWS[name], *args)
    elif name == "*" and term.type is REAL and all(constant(part) is None for part in args):
        yield context.law("product_sign", *args)
        if any(operator_of(part) == "if" for part in args):
            yield context.law("product_with_one", *args)
    elif name == "*" and all(constant(part) is None for part in args):
        if product := real_at_leaves(term):
            yield ring(op("real", term), product)
            yield from _about(context, product)
    elif power := literal_power(term):
        yield from _about_power(context, *power)
    elif library_name(term) == "action_of" and len(args) == 3:
        yield context.law("action_in_range", *args)


def _about_power(context: Context, base: Term, exponent: int) -> Iterator[Theorem | None]:
    split = specialized(_power_split(base.type, exponent), (base,))
    yield split
    if exponent > 1:
        yield from _about(context, right_of(split))
    if exponent > 2:
        yield from _about(context, arguments(right_of(split))[0])


@lru_cache(maxsize=1 << 10)
def _power_split(type: Type, exponent: int) -> Theorem:
    """A power as a product of two smaller ones, for any base: so none is multiplied out."""
    base = var("base", type)

    def raised(power: int) -> Term:
        return base if power == 1 else op("^", base, num(power, INT))

    value: Term
    if exponent <= 1:
        value = base if exponent else num(1, type)
    elif exponent % 2:
        value = op("*", raised(exponent - 1), base)
    else:
        value = op("*", raised(exponent // 2), raised(exponent // 2))
    return close(ring(op("^", base, num(exponent, INT)), value), [base])


def order_facts(context: Context, terms: Sequence[Term]) -> list[Theorem]:
    """How each two values of exp, log, sqrt or 1/x compare."""
    facts = []
    for name, law in _ORDER_LAWS.items():
        inputs = [arguments(term)[0] for term in terms if operator_of(term) == name]
        pairs = combinations(inputs[:MOST_COMPARED], 2)
        facts += [context.law(law, *pair) for pair in pairs]
    return [fact for fact in facts if fact]
