"""What the lines of an algorithm claim of the constants that stand for its quantities.

How those constants were built does not matter. If the lines are in order, their equations leave
each quantity only one possible value on each outcome, and the joint law leaves only one process.
"""

from collections.abc import Iterator
from functools import reduce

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
    applications,
    arguments,
    between,
    head_of,
    integer,
    is_local,
    local_variable,
    offset,
    to_real,
)
from proofcheck.kernel.terms import INT, Term, app, arrow, lam, op, require, substitute, var

_FIRST = integer(1)


def as_table(algorithm: Algorithm, line: Line) -> DrawTable | None:
    """Any draw is one from a table: of the arms, or of the two sides of a coin."""
    choice = local_variable("choice", var("table", arrow(INT, INT)))
    t = algorithm.indices[0].variable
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
        yield op("->", in_a_round, op("=", joint, reduce(_times, chances)))


def _times(left: Term, right: Term) -> Term:
    return op("*", left, right)


def terms_of(line: Line) -> tuple[Term, ...]:
    match line:
        case Start(value=value) | Assignment(value=value):
            return (value,)
        case DrawCoin(mean=mean):
            return (mean,)
        case DrawTable(chance=chance, value=value):
            return chance, value
    return ()


def require_in_order(algorithm: Algorithm) -> None:
    """Each quantity is given its value once, from what has a value by then."""
    t = algorithm.indices[0].variable
    require(all(line.quantity.parameters for line in algorithm.lines), "a quantity has no round")
    states = [line.quantity for line in algorithm.lines if isinstance(line, Start)]
    assigned = [line.quantity for line in algorithm.lines if not isinstance(line, Start)]
    updated = [line.quantity for line in algorithm.lines if isinstance(line, Assignment)]
    require(len({*states}) == len(states) and len({*assigned}) == len(assigned), "a second value")
    require({*states} <= {*updated}, "a state is never updated")
    readable: list[Term] = []
    for line in algorithm.lines:
        quantity = line.quantity
        _require_indices(algorithm, quantity, integer(0 if quantity in states else 1))
        for term in terms_of(line):
            _require_readable(algorithm, term, [] if isinstance(line, Start) else readable)
        if isinstance(line, DrawArm):
            _require_readable(algorithm, app(line.source.term, t), readable)
            require(len(line.source.parameters) == 2, "a distribution has one index")
        if isinstance(line, Start):
            require(t not in line.value.free, "a start mentions the round")
        readable.append(app(quantity.term, offset(t, -1) if isinstance(line, Start) else t))


def _require_indices(algorithm: Algorithm, quantity: Quantity, first_round: Term) -> None:
    rounds, (own_rounds, *indices) = algorithm.indices[0], quantity.parameters
    is_usual = own_rounds == Parameter(rounds.variable, (first_round, rounds.ends[1]))
    require(is_usual and {*indices} <= {*algorithm.indices[1:]}, "a quantity has other ranges")


def _require_readable(algorithm: Algorithm, term: Term, readable: list[Term]) -> None:
    """A line sees the outcome only through quantities, and those only at a readable round."""
    quantities = {head_of(line.quantity.term) for line in algorithm.lines} - {ACTION}
    for part in applications(term):
        head, args = head_of(part), arguments(part)
        if head in quantities or W in args:
            prefixes = (arguments(each) for each in readable if head_of(each) is head)
            is_ready = any(args[: len(prefix)] == prefix for prefix in prefixes)
            require(is_ready, "a line reads what has no value yet")


def require_frame(algorithm: Algorithm) -> None:
    """The rounds and each draw count from 1, and there is one action for each way to draw."""
    choices = [table.choice for table in tables_of(algorithm)]
    rounds, frame = algorithm.indices[0], algorithm.frame
    require(all(each.ends[0] is _FIRST for each in (rounds, *choices)), "it must count from 1")
    for end in (end for each in (*algorithm.indices, *choices) for end in each.ends):
        require(W not in end.free and not any(map(is_local, end.free)), "a size is not constant")
    require(bool(choices) == bool(frame), "there is a frame just if there is a draw")
    if frame:
        actions = reduce(_times, (each.ends[1] for each in choices))
        require(
            (frame.rounds, frame.actions) == (rounds.ends[1], actions), "a frame's sizes differ"
        )
        is_steady = W not in frame.chances.free and not any(map(is_local, frame.chances.free))
        require(is_steady, "the chances mention an outcome or an index")
