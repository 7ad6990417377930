"""What the lines of an algorithm claim of the constants that stand for its quantities.

How those constants were built does not matter. Since the lines are in order, their equations leave
each quantity only one possible value on each outcome, and the joint law leaves only one process.
"""

from collections.abc import Iterable, Iterator
from functools import partial, reduce

from proofcheck.certify.foundation import ACTION, FIRST_CHOICE, LAST_CHOICE, PAST
from proofcheck.certify.operators import apply, named, unfolded
from proofcheck.certify.records import (
    Adversary,
    Algorithm,
    Assignment,
    DrawArm,
    DrawCoin,
    DrawTable,
    Line,
    Parameter,
    Quantity,
    Start,
)
from proofcheck.certify.shapes import (
    ONE,
    START,
    ZERO,
    W,
    between,
    integer,
    local_variable,
    offset,
    to_real,
)
from proofcheck.kernel.terms import INT, Term, app, lam, op, substitute

_FIRST = integer(1)


def as_table(algorithm: Algorithm, line: Line) -> DrawTable | None:
    """Any draw is one from a table: of the arms, or of the two sides of a coin."""
    t = algorithm.indices[0].variable
    choice = local_variable("choice", INT, t, *terms_of(line))
    match line:
        case DrawArm(quantity, source):
            arms = Parameter(choice, source.parameters[1].ends)
            return DrawTable(quantity, arms, to_real(app(source.term, t, choice)), choice)
        case DrawCoin(quantity, mean):
            sides, is_heads = Parameter(choice, (_FIRST, integer(2))), op("=", choice, integer(2))
            chance = op("if", is_heads, mean, op("-", ONE, mean))
            return DrawTable(quantity, sides, chance, op("if", is_heads, ONE, ZERO))
    return line if isinstance(line, DrawTable) else None


def draws_of(algorithm: Algorithm) -> list[Line]:
    return [line for line in algorithm.lines if as_table(algorithm, line)]


def tables_of(algorithm: Algorithm) -> list[DrawTable]:
    return [table for line in algorithm.lines if (table := as_table(algorithm, line))]


def is_distribution(algorithm: Algorithm, line: Line) -> Term:
    """The core statement that a draw's chances are a distribution, in each round on any outcome."""
    table, rounds = as_table(algorithm, line), algorithm.indices[0]
    assert table is not None
    if isinstance(line, DrawCoin):
        holds = between(ZERO, line.mean, ONE)
    else:
        nonnegative = apply("for", *_over(table.choice, op(">=", table.chance, ZERO)))
        holds = op(
            "and", nonnegative, op("=", apply("sum", *_over(table.choice, table.chance)), ONE)
        )
    return apply("always", lam(W, apply("for", *_over(rounds, holds))))


def _over(index: Parameter, body: Term) -> tuple[Term, ...]:
    return *index.ends, named(index.variable.name.split()[0], lam(index.variable, body))


def picks_of(algorithm: Algorithm) -> dict[Quantity, Term]:
    """The choice that each draw makes: a digit of the round's one action, the last draw's last."""
    if algorithm.frame is None:
        return {}
    first, *others = tables_of(algorithm)
    action = app(ACTION, unfolded(algorithm.frame.actions), W, algorithm.indices[0].variable)
    picks = {}
    for table in reversed(others):
        size = unfolded(table.choice.ends[1])
        picks[table.quantity] = app(LAST_CHOICE, size, action)
        action = app(FIRST_CHOICE, size, action)
    return picks | {first.quantity: action}


def equations_of(algorithm: Algorithm) -> Iterator[Term]:
    """Each is to hold for all values of its variables, with no hypothesis."""
    t, picks = algorithm.indices[0].variable, picks_of(algorithm)
    in_a_round, chances = op(">", t, integer(0)), list[Term]()
    for line in algorithm.lines:
        quantity = line.quantity
        if isinstance(line, Start):
            yield op("=", substitute(quantity.entry, {t: integer(0)}), unfolded(line.value))
            continue
        if table := as_table(algorithm, line):
            picked = {table.choice.variable: picks[quantity]}
            value = substitute(unfolded(table.value), picked)
            chances.append(substitute(unfolded(table.chance), picked))
        elif isinstance(line, Adversary):
            past = app(PAST, W if algorithm.frame else START, offset(t, -1))
            value = app(line.strategy, past, *(each.variable for each in quantity.parameters))
        else:
            assert isinstance(line, Assignment)
            value = unfolded(line.value)
        yield op("->", in_a_round, op("=", quantity.entry, value))
    if algorithm.frame:
        # The chance of all a round's draws together is the product of their own.
        action = app(ACTION, unfolded(algorithm.frame.actions), W, t)
        joint = app(unfolded(algorithm.frame.chances), W, t, action)
        yield op("->", in_a_round, op("=", joint, product_of(chances)))


def product_of(factors: Iterable[Term]) -> Term:
    return reduce(partial(op, "*"), factors)


def terms_of(line: Line) -> tuple[Term, ...]:
    match line:
        case Start(value=value) | Assignment(value=value):
            return (value,)
        case DrawCoin(mean=mean):
            return (mean,)
        case DrawTable(chance=chance, value=value):
            return chance, value
    return ()
