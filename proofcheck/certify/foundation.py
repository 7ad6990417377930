"""What a sum, a product, a maximum, a minimiser, a power and an expectation are.

A statement is printed with no definition of these, so they are built here and not read from a
file. The library's `define` lines must give the very same constants, or its laws are of no use.
"""

from collections.abc import Callable

from proofcheck.certify.shapes import (
    ONE,
    OUTCOME,
    ZERO,
    between,
    closed,
    function_of,
    in_range,
    integer,
    local_variable,
    offset,
    to_real,
)
from proofcheck.kernel.terms import (
    BOOL,
    INT,
    REAL,
    Const,
    Term,
    Type,
    Var,
    app,
    arrow,
    define,
    exists,
    lam,
    op,
    var,
)

a, b, c, i, k, m, n, r, s, t = (var(name, INT) for name in "abcikmnrst")
x, w = var("x", REAL), var("w", OUTCOME)
f, passes = var("f", arrow(INT, REAL)), var("passes", arrow(INT, BOOL))
# A random quantity; and the chance p(w, t, a) of action a in round t.
F, p = var("F", arrow(OUTCOME, REAL)), var("p", arrow(OUTCOME, INT, INT, REAL))
_FIRST, _EARLIER = integer(1), offset(m, -1)


def _definition(name: str, parameters: list[Var], body: Term) -> Const:
    return define(name, function_of(parameters, body))


def _recursion(
    name: str, givens: list[Var], parameters: list[Var], base: Term, step: Callable[[Term], Term]
) -> Const:
    """`base` if m <= 0, and otherwise `step`, which is handed the function itself for m - 1."""
    start = function_of(parameters, base)
    itself = var("itself", start.type)
    advance = function_of([m, itself, *parameters], step(itself))
    return _definition(name, [*givens, *parameters], app(op("rec", start, advance, m), *parameters))


# Sums and products over a..b: the first m terms, starting at a.


def _first_terms(name: str, operator: str, empty: Term) -> Const:
    def step(itself: Term) -> Term:
        return op(operator, app(itself, f, a, _EARLIER), app(f, offset(op("+", a, m), -1)))

    return _recursion(name, [], [f, a, m], empty, step)


_COUNT = offset(op("-", b, a), 1)
SUM = _definition("sum_of", [a, b, f], app(_first_terms("first_terms", "+", ZERO), f, a, _COUNT))
PRODUCT = _definition(
    "prod_of", [a, b, f], app(_first_terms("first_factors", "*", ONE), f, a, _COUNT)
)


# The lowest index in a..b at which f is largest: a + m takes over only if it is strictly better.


def _best_among(itself: Term) -> Term:
    new, best = op("+", a, m), app(itself, f, a, _EARLIER)
    return op("if", op(">", app(f, new), app(f, best)), new, best)


def _best_passing(itself: Term) -> Term:
    new, best = op("+", a, m), app(itself, passes, f, a, _EARLIER)
    is_better = op("->", app(passes, best), op(">", app(f, new), app(f, best)))
    return op("if", op("and", app(passes, new), is_better), new, best)


_BEST_AMONG = _recursion("best_among", [], [f, a, m], a, _best_among)
_BEST_PASSING = _recursion("best_passing", [], [passes, f, a, m], a, _best_passing)
_NEGATED = lam(i, op("neg", app(f, i)))

ARG_MAX = _definition("arg_max", [a, b, f], app(_BEST_AMONG, f, a, op("-", b, a)))
ARG_MIN = _definition("arg_min", [a, b, f], app(ARG_MAX, a, b, _NEGATED))
MAX = _definition("max_of", [a, b, f], app(f, app(ARG_MAX, a, b, f)))
MIN = _definition("min_of", [a, b, f], app(f, app(ARG_MIN, a, b, f)))
ARG_MAX_WHERE = _definition(
    "arg_max_where", [a, b, passes, f], app(_BEST_PASSING, passes, f, a, op("-", b, a))
)
ARG_MIN_WHERE = _definition(
    "arg_min_where", [a, b, passes, f], app(ARG_MAX_WHERE, a, b, passes, _NEGATED)
)

# A point of a set, of numbers or of vectors, at which a function is least, if there is one.

VECTOR = arrow(INT, REAL)


def is_minimiser(inside: Term, objective: Term, point: Term) -> Term:
    other = local_variable("q", point.type, inside, objective, point)
    is_no_better = op("<=", app(objective, point), app(objective, other))
    return op("and", app(inside, point), closed(is_no_better, [other, app(inside, other)]))


def has_minimiser(inside: Term, objective: Term) -> Term:
    assert inside.type.argument is not None
    point = local_variable("p", inside.type.argument, inside, objective)
    return exists(point, is_minimiser(inside, objective, point))


def _minimiser(name: str, type: Type, point_of: Callable[[Term], Term]) -> Const:
    inside, objective = var("K", arrow(type, BOOL)), var("F", arrow(type, REAL))
    vector = var("v", VECTOR)
    chosen = op("choice", lam(vector, is_minimiser(inside, objective, point_of(vector))))
    return _definition(name, [inside, objective], point_of(chosen))


MINIMISERS = {
    VECTOR: _minimiser("minimiser", VECTOR, lambda vector: vector),
    # A number is chosen as the first entry of a vector.
    REAL: _minimiser("real_minimiser", REAL, lambda vector: app(vector, _FIRST)),
}

# x to an integer power.

_REPEATED = _recursion(
    "repeated_factor", [], [x, m], ONE, lambda itself: op("*", x, app(itself, x, _EARLIER))
)
_OF_INVERSE = op("if", op("=", x, ZERO), ZERO, app(_REPEATED, op("inv", x), op("neg", m)))
INTEGER_POWER = _definition(
    "integer_power_of", [x, m], op("if", op(">=", m, integer(0)), app(_REPEATED, x, m), _OF_INVERSE)
)

# Outcomes: the action of round t, which is in 1..k; rounds 1..t alone; round r's action changed.

ACTION = _definition(
    "action_of", [k, w, t], op("if", between(_FIRST, app(w, t), k), app(w, t), _FIRST)
)
PAST = _definition("past_of", [w, t, s], op("if", between(_FIRST, s, t), app(w, s), integer(0)))
PUT = _definition("put_action", [w, r, a, s], op("if", op("=", s, r), a, app(w, s)))

# A number c in 1..l*m stands for a pair: a first choice in 1..l, and a last one in 1..m.

_ROW = op("floor", op("*", to_real(offset(c, -1)), op("inv", to_real(m))))
FIRST_CHOICE = _definition(
    "first_choice_of", [m, c], op("if", op(">=", m, _FIRST), offset(_ROW, 1), _FIRST)
)
LAST_CHOICE = _definition(
    "last_choice_of", [m, c], op("-", c, op("*", m, offset(app(FIRST_CHOICE, m, c), -1)))
)

# In each of n rounds, p is a distribution on 1..k that no later action changes.

_ROUNDS, _ACTIONS = in_range(t, _FIRST, n), in_range(a, _FIRST, k)
_NONNEGATIVE = closed(op(">=", app(p, w, t, a), ZERO), [w, *_ROUNDS, *_ACTIONS])
_TOTAL = closed(op("=", app(SUM, _FIRST, k, app(p, w, t)), ONE), [w, *_ROUNDS])
_ADAPTED = closed(
    op("=", app(p, app(PUT, w, r, b), t, a), app(p, w, t, a)),
    [w, *_ROUNDS, *in_range(r, t, n), b, *_ACTIONS],
)
IS_PROCESS = _definition(
    "is_process", [n, k, p], op("and", op("and", _NONNEGATIVE, _TOTAL), _ADAPTED)
)

# Each action of rounds 1..s had a positive chance.

_HAD_A_CHANCE = op(">", app(p, w, t, app(ACTION, k, w, t)), ZERO)
IS_POSSIBLE = _definition(
    "is_possible", [k, p, s, w], closed(_HAD_A_CHANCE, in_range(t, _FIRST, s))
)

# No action after round s changes F.

_UNCHANGED = op("=", app(F, app(PUT, w, r, a)), app(F, w))
IS_KNOWN = _definition(
    "is_known", [n, F, s], closed(_UNCHANGED, [w, *in_range(r, offset(s, 1), n), a])
)


# The mean of F given rounds 1..s: a weighted sum over the actions of each of the last m rounds.


def _rounds_ahead(itself: Term) -> Term:
    next_round = offset(op("-", n, m), 1)
    later = app(itself, F, _EARLIER, app(PUT, w, next_round, a))
    return app(SUM, _FIRST, k, lam(a, op("*", app(p, w, next_round, a), later)))


_AHEAD = _recursion("rounds_ahead", [n, k, p], [F, m, w], app(F, w), _rounds_ahead)
EXPECT = _definition("expect", [n, k, p, F, s, w], app(_AHEAD, n, k, p, F, op("-", n, s), w))
