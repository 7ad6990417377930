"""Core records that would print just like a true statement, but say something else, are refused.

Some cannot be printed at all. Each of the others is asked for a theorem that cannot exist: an
evaluator that knows nothing of the checker finds that demand false.
"""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from types import SimpleNamespace

import pytest
from proof_texts import block
from term_values import TermValues, outcome_of

from proofcheck import kernel
from proofcheck.certify import foundation, records
from proofcheck.certify.certificates import Certifier, printed
from proofcheck.certify.memory import Memory
from proofcheck.certify.operators import apply, changed, unfolded
from proofcheck.certify.shapes import ONE, START, ZERO, W, arguments, function_of, head_of, integer
from proofcheck.kernel import KernelError
from proofcheck.kernel.terms import (
    INT,
    REAL,
    Const,
    app,
    arrow,
    define,
    lam,
    num,
    op,
    substitute,
    var,
)
from proofcheck.program.loading import load
from proofcheck.program.translation.denotations import library_constant
from proofcheck.program.translation.records import result_of
from proofcheck.prover.subterms import exchange

GAME = """given integers n >= 1, k >= 2
given real c
assume 0 <= c <= 1
algorithm U for t in 1..n, i in 1..k:
    adversary x[t,i]
    adversary y[t,i]
    S[0] = 0
    P[t,i] = 1/k
    draw A[t] from P[t]
    draw X[t] from Bernoulli(c)
    S[t] = S[t-1] + X[t]
define total = E[S[n]]
"""
t, i, r = var("t #", INT), var("i #", INT), var("r #", INT)
n, k, c = var("n", INT), var("k", INT), var("c", REAL)


def record(text):
    return result_of(load(block(text)).entries[-1])


def game(statement="total = total"):
    return record(f"{GAME}lemma l: {statement}")


def algorithm_in(result):
    return next(e for e in result.setting.declarations if isinstance(e, records.Algorithm))


def quantity(result, name):
    return next(e.quantity for e in algorithm_in(result).lines if e.quantity.name == name)


def rewritten(value, change):
    """The record with `change` applied to each term, and each record in it rebuilt once."""
    done = {}

    def visit(part):
        if isinstance(part, kernel.terms.Term):
            return change(part)
        if isinstance(part, tuple):
            parts = list(map(visit, part))
            return type(part)(*parts) if isinstance(part, records.Frame) else tuple(parts)
        if not hasattr(part, "__dataclass_fields__"):
            return part
        if id(part) not in done:
            done[id(part)] = replace(part, **{e: visit(getattr(part, e)) for e in vars(part)})
        return done[id(part)]

    return visit(value)


def swapped(result, old, new):
    return rewritten(result, lambda term: exchange(term, old, new))


def with_algorithm(result, **changes):
    old = algorithm_in(result)
    declared = (replace(e, **changes) if e is old else e for e in result.setting.declarations)
    return replace(result, setting=records.Setting(tuple(declared)))


def demanded(result):
    """All that the certifier asks for, from a prover that never fails."""
    asked = []

    class Granting(Certifier):
        def _met(self, demand, offer):
            asked.append(demand)
            return frozenset()

    Granting().certify(result, lambda _: ())
    return asked


# Forgeries that cannot even be printed.


def a_sum_that_is_always_zero():
    true = record("given integer n\nlemma l: sum(1 for i in 1..n) = sum(1 for i in 1..n)")
    real_sum = head_of(arguments(true.conclusion)[0])
    low, high, f = var("a", INT), var("b", INT), var("f", arrow(INT, REAL))
    return swapped(true, real_sum, define(real_sum.name, function_of([low, high, f], ZERO)))


def an_expectation_that_is_always_zero():
    true = game("E[X[1]] = 0")
    mean = head_of(arguments(true.conclusion)[0])
    operands = [
        var(f"v{place}", e.type) for place, e in enumerate(arguments(arguments(true.conclusion)[0]))
    ]
    return swapped(true, mean, define(mean.name, function_of(operands, ZERO)))


def no_outcome_is_possible():
    true = game("X[1] = 2")
    never = lam(W, lam(t, lam(i, ZERO)))
    rounds, actions, _, holds = arguments(true.conclusion)
    return replace(true, conclusion=apply("surely", rounds, actions, never, holds))


def an_expectation_over_no_rounds():
    true = game("E[X[1]] = 0")
    _, *others = arguments(arguments(true.conclusion)[0])
    return replace(true, conclusion=op("=", apply("expect", integer(0), *others), ZERO))


def an_expectation_given_another_past():
    true = game("E[X[1] | 1] = 0")
    *frame, holds = arguments(true.conclusion)
    *mean, _ = arguments(arguments(app(holds, W))[0])
    elsewhere = op("=", apply("expect given", *mean, START), ZERO)
    return replace(true, conclusion=apply("surely", *frame, lam(W, elsewhere)))


def a_quantity_on_another_outcome():
    true = game("E[X[1]] = 0")
    *frame, _ = arguments(arguments(true.conclusion)[0])
    elsewhere = lam(W, app(substitute(quantity(true, "X").term, {W: START}), integer(1)))
    return replace(true, conclusion=op("=", apply("expect", *frame, elsewhere), ZERO))


def two_adversaries_with_one_strategy():
    true = game("x[1,1] = y[1,1]")
    first, second = algorithm_in(true).lines[:2]
    return rewritten(true, lambda term: substitute(term, {second.strategy: first.strategy}))


def two_givens_that_are_one():
    true = record("given reals a, b\nlemma l: a = b")
    return rewritten(true, lambda term: substitute(term, {var("b", REAL): var("a", REAL)}))


def a_hypothesis_on_the_strategy():
    true = game("x[1,1] = 0")
    strategy = algorithm_in(true).lines[0].strategy
    is_zero = op("=", app(strategy, START, integer(1), integer(1)), ZERO)
    return replace(true, own=(records.Assumption(None, is_zero),))


def a_change_that_misses_the_game():
    true = game("(total with c = 1) = total")
    total = true.uses[0].term
    change = head_of(changed(total, [c], [ONE]))
    return replace(true, conclusion=op("=", app(change, lam(var("z", REAL), total), ONE), total))


def a_change_of_the_strategy():
    true = game("(E[x[1,1]] with c = 1) = 0")
    strategy = algorithm_in(true).lines[0].strategy
    mean = arguments(game("E[x[1,1]] = 0").conclusion)[0]
    idle = lam(W, lam(t, lam(i, ZERO)))
    return replace(true, conclusion=op("=", changed(mean, [c, strategy], [ONE, idle]), ZERO))


def a_definition_at_another_given():
    true = record("given real a\ndefine d = a\nlemma l: d = 1")
    return replace(true, conclusion=substitute(true.conclusion, {var("a", REAL): ONE}))


def a_parameter_that_captures_a_given():
    true = record("given real a\ndefine d = a\ndefine f(z) = d\nlemma l: f(1) = 1")
    return rewritten(true, lambda term: substitute(term, {var("z #", REAL): var("a", REAL)}))


def a_recursion_that_never_ends():
    true = record("define f(m: integer) = 0 if m <= 0 else f(m-1)\nlemma l: f(1) = 0")
    m = var("m #", INT)
    return swapped(true, op("-", m, integer(1)), m)


def a_round_that_reads_the_next():
    return swapped(game(), op("-", t, integer(1)), op("+", t, integer(1)))


def a_draw_before_its_distribution():
    true = game()
    x, y, start, chances, draw, *rest = algorithm_in(true).lines
    return with_algorithm(true, lines=(x, y, start, draw, chances, *rest))


def an_adversary_that_is_fixed_at_one_entry():
    true = record(f"{GAME}lemma l:\n    assume x is fixed\n    show 1 = 1")
    return replace(true, own=(records.Assumption(None, apply("fixed", op("=", ONE, ZERO))),))


def a_frame_with_too_few_actions():
    true = game()
    return with_algorithm(true, frame=algorithm_in(true).frame._replace(actions=k))


def an_adversary_of_integers():
    rounds, strategy = records.Parameter(t, (integer(1), integer(1))), var("s", arrow(INT, INT))
    x = records.Quantity("x", app(define("x", lam(strategy, strategy)), strategy), (rounds,))
    algorithm = records.Algorithm("U", (rounds,), (records.Adversary(x, strategy),))
    claim = op("!=", op("real", app(x.term, integer(1))), num(Fraction(1, 2)))
    return records.Result("l", records.Setting((algorithm,)), (), claim)


def an_index_with_two_ranges():
    true = game()
    narrower = records.Parameter(i, (integer(1), integer(1)))
    return with_algorithm(true, indices=(*algorithm_in(true).indices, narrower))


def a_quantity_that_hides_an_operand():
    true = record("algorithm U for t in 1..1:\n    Y[t] = floor(t)\nlemma l: 1 = 1")
    hidden = op("*", integer(0), op("floor", op("inv", ZERO)))
    plus = replace(quantity(true, "Y"), term=lam(t, op("+", hidden, t)))
    return with_algorithm(true, lines=(records.Assignment(plus, t),))


def a_change_of_a_familys_range():
    true = record("given integer k\ngiven reals p[i] for i in 1..k\nlemma l: p[k] = p[k]")
    entry, _ = arguments(true.conclusion)
    return replace(true, conclusion=op("=", changed(entry, [k], [op("+", k, k)]), entry))


def a_setting_that_can_change_once_it_is_certified():
    return replace(game(), setting=records.Setting([]))


@pytest.mark.parametrize(
    ("forgery", "reason"),
    [
        (a_sum_that_is_always_zero, "no way to write"),
        (an_expectation_that_is_always_zero, "no way to write"),
        (no_outcome_is_possible, "not about the draw"),
        (an_expectation_over_no_rounds, "not about the draw"),
        (an_expectation_given_another_past, "another outcome's past"),
        (a_quantity_on_another_outcome, "no way to write"),
        (two_adversaries_with_one_strategy, "two givens are one"),
        (two_givens_that_are_one, "two givens are one"),
        (a_hypothesis_on_the_strategy, "not declared"),
        (a_change_that_misses_the_game, "does not reach"),
        (a_change_of_the_strategy, "not a given"),
        (a_definition_at_another_given, "no way to write"),
        (a_parameter_that_captures_a_given, "capture"),
        (a_recursion_that_never_ends, "never end"),
        (a_round_that_reads_the_next, "no value yet"),
        (a_draw_before_its_distribution, "no value yet"),
        (an_adversary_that_is_fixed_at_one_entry, "is fixed"),
        (a_frame_with_too_few_actions, "sizes differ"),
        (an_adversary_of_integers, "not real"),
        (an_index_with_two_ranges, "stands twice"),
        (a_quantity_that_hides_an_operand, "no constant"),
        (a_change_of_a_familys_range, "changes a size"),
        (a_setting_that_can_change_once_it_is_certified, "can change"),
    ],
    ids=lambda each: getattr(each, "__name__", ""),
)
def test_a_forgery_is_refused_whatever_theorems_it_has(forgery, reason):
    with pytest.raises(KernelError, match=reason):
        demanded(forgery())


# Forgeries that are printed letter for letter as the honest record is.


def holds(term):
    """In a game of two rounds and two arms, at each value of the variables that are left free."""
    outcomes = [outcome_of(path) for path in product(range(1, 5), repeat=2)]
    givens = {"n": 2, "k": 2, "c": Fraction(1, 3)}
    givens["x strategy"] = givens["y strategy"] = lambda past: lambda t: lambda i: 1 + past(1)
    free = sorted((each for each in term.free if each.name not in givens), key=lambda e: e.name)
    for values in product(*(outcomes if each is W else range(3) for each in free)):
        point = givens | {each.name: value for each, value in zip(free, values, strict=True)}
        if not TermValues(point, outcomes, []).value(term):
            return False
    return True


def with_body(result, symbol, body):
    """The record with another constant, of the same name and type, for the symbol."""
    constant = head_of(symbol.term)
    forged = define(constant.name, function_of(arguments(symbol.entry), body))
    return swapped(result, constant, forged)


def an_adversary_that_pays_nothing():
    true = game("x[1,1] = 0")
    return true, with_body(true, quantity(true, "x"), ZERO)


def an_adversary_that_cannot_see_the_past():
    true = game("x[2,1] = E[x[2,1]]")
    line = algorithm_in(true).lines[0]
    return true, with_body(true, line.quantity, app(line.strategy, START, t, i))


def an_adversary_that_sees_this_round():
    true = game("x[1,1] > 1")
    line = algorithm_in(true).lines[0]
    return true, with_body(true, line.quantity, app(line.strategy, W, t, i))


def a_draw_that_is_always_the_first_arm():
    true = game("A[1] = 1")
    return true, with_body(true, quantity(true, "A"), integer(1))


def a_state_that_starts_elsewhere():
    true = game("S[0] = 1")
    state = quantity(true, "S")
    return true, with_body(
        true, state, op("+", app(head_of(state.term).body, *arguments(state.entry)), ONE)
    )


def a_state_that_is_never_updated():
    true = game("S[n] = 0")
    return true, with_body(true, quantity(true, "S"), ZERO)


def a_definition_with_another_body():
    true = game("total = 0")
    return true, with_body(true, true.uses[0], ZERO)


def a_recursion_with_another_step():
    true = record("define f(m: integer) = 0 if m <= 0 else f(m-1) + 1\nlemma l: f(1) = 0")
    return true, with_body(true, true.uses[0], integer(0))


def with_joint_chances(result, chance):
    """`chance` is of the action r, which is 1 or 3 for tails."""
    chances = algorithm_in(result).frame.chances
    joint = app(chances, W)
    forged = define("chances", function_of([*arguments(joint), t, r], chance))
    return swapped(result, head_of(joint), forged)


def a_joint_law_that_is_not_the_product():
    true = game("E[X[1]] = 0")
    return true, with_joint_chances(true, op("if", op("=", r, integer(1)), ONE, ZERO))


def a_game_that_ignores_the_given_that_is_changed():
    true = game("(E[X[1]] with c = 1) = E[X[1]]")
    return true, with_joint_chances(true, num(Fraction(1, 4)))


@pytest.mark.parametrize(
    "forgery",
    [
        an_adversary_that_pays_nothing,
        an_adversary_that_cannot_see_the_past,
        an_adversary_that_sees_this_round,
        a_draw_that_is_always_the_first_arm,
        a_state_that_starts_elsewhere,
        a_state_that_is_never_updated,
        a_definition_with_another_body,
        a_recursion_with_another_step,
        a_joint_law_that_is_not_the_product,
        a_game_that_ignores_the_given_that_is_changed,
    ],
)
def test_a_forgery_that_prints_alike_is_asked_for_what_is_false(forgery):
    true, forged = forgery()
    assert printed(forged) == printed(true)
    assert holds(unfolded(forged.conclusion)) and not holds(unfolded(true.conclusion))
    assert not all(holds(each.goal) for each in demanded(forged) if each.defines)


def test_an_honest_record_is_asked_for_nothing_false():
    result = game("(total with c = 1) = n")
    assert all(holds(each.goal) for each in demanded(result) if each.goal is not result.statement)


@pytest.mark.parametrize(
    "text",
    [
        GAME.replace("1/k", "0") + "lemma no_outcome_is_possible: X[1] = 2",
        GAME.replace("1/k", "2/k").replace("Bernoulli(c)", "r with chance 1/4 for r in 1..2")
        + "lemma only_the_product_is_a_distribution: 1 = 1",
        GAME + "lemma the_other_game_has_no_distribution: (E[X[1]] with c = 2) = 2",
        GAME + "lemma an_index_is_out_of_range: 0*x[0,1] = 0",
        GAME + "lemma a_hypothesis_has_no_value:\n    assume 1/(c - c) = 1/(c - c)\n    show 1 = 1",
        GAME.replace("S[0] = 0", "S[0] = log(-c)") + "lemma a_line_has_no_value: 1 = 1",
        "define f(m: integer) = 1/0 if m <= 0 else f(m-1)\nlemma no_base: 0*f(0) = 0",
    ],
    ids=lambda text: text.rpartition("lemma ")[2].partition(":")[0],
)
def test_what_is_true_only_in_the_logic_is_asked_for_what_is_false(text):
    result = record(text)
    others = [each for each in demanded(result) if each.goal is not result.statement]
    assert holds(unfolded(result.conclusion))
    assert not all(holds(each.goal) for each in others)


# Theorems that are not quite what was demanded.


@pytest.fixture
def honest(session):
    entry = session.open(block(f"{GAME}lemma l: S[0] = 0 by definition of S")).entries[-1]
    yield result_of(entry), partial(session.offers.theorems_for, entry)
    session.release()


def test_the_honest_offer_is_accepted(honest):
    assert Certifier().certify(*honest).statement == printed(honest[0])


@pytest.mark.parametrize("is_spoilt", [lambda d: d.defines, lambda d: d.allowed, lambda d: True])
def test_a_theorem_that_assumes_its_goal_is_refused(honest, is_spoilt):
    result, offer = honest
    with pytest.raises(KernelError, match="no theorem"):
        Certifier().certify(result, lambda d: [kernel.assume(d.goal)] if is_spoilt(d) else offer(d))


def test_an_equation_may_not_rest_on_the_files_hypotheses(honest):
    result, offer = honest
    hypothesis = op(">=", n, integer(1))

    def guarded(demand):
        for theorem in offer(demand):
            weaker = kernel.modus_ponens(
                kernel.discharge(hypothesis, theorem), kernel.assume(hypothesis)
            )
            yield weaker if demand.defines else theorem

    with pytest.raises(KernelError, match="no theorem"):
        Certifier().certify(result, guarded)


def test_only_the_kernels_theorems_count(honest):
    def lookalike(demand):
        return [SimpleNamespace(statement=demand.goal, hypotheses=frozenset(), trusts=frozenset())]

    with pytest.raises(KernelError, match="not a theorem"):
        Certifier().certify(honest[0], lookalike)


def test_only_the_very_term_that_was_proved_is_remembered():
    first, one, two = Memory(), define("d", ONE), define("d", num(2))
    first.note(kernel.unfold(one))
    first.note(kernel.assume(op("=", two, ONE)))
    later = Memory(first.noted)
    assert later.trusts(kernel.assume(op("=", one, ONE)), frozenset()) == frozenset()
    assert later.trusts(kernel.assume(op("=", two, ONE)), frozenset()) is None


def test_the_library_defines_the_very_constants_that_are_built_here():
    built = [each for each in vars(foundation).values() if isinstance(each, Const)]
    assert len(built) > 15
    assert all(library_constant(each.name) is each for each in built)
