"""Seeded random tests of the kernel against an evaluation that shares no code with it."""

import random
from fractions import Fraction

import pytest
from kernel_models import FAMILY, INTEGERS, REALS, Terms, random_model, value
from mpmath import iv

from proofcheck import kernel
from proofcheck.kernel import KernelError, assume
from proofcheck.kernel.smt import MODES
from proofcheck.kernel.terms import INT, REAL, App, Num, app, lam, num, op, substitute

x, y, z = REALS


def test_substitution_never_captures():
    chance = random.Random(1)
    terms = Terms(chance)
    for _ in range(600):
        term, model = terms.real(4), random_model(chance)
        values = {each: terms.of(each.type, 2) for each in chance.sample([*REALS, *INTEGERS], 3)}
        values[FAMILY] = lam(chance.choice(INTEGERS), terms.real(2))
        changed = model | {name: value(each, model) for name, each in values.items()}
        assert value(substitute(term, values), model) == value(term, changed)


def test_applying_a_function_is_substituting():
    chance = random.Random(2)
    terms = Terms(chance)
    for _ in range(400):
        term, first, second = terms.real(4), *chance.sample([*REALS, *INTEGERS], 2)
        values = {each: terms.of(each.type, 2) for each in (first, second)}
        function = lam(first, lam(second, term))
        assert app(function, *values.values()) is substitute(term, values)
        assert app(app(function, first), second) is term


@pytest.mark.parametrize("mode", MODES)
def test_what_the_smt_rule_accepts_is_true(session, mode):
    chance = random.Random(mode)
    terms, witnessed = Terms(chance), 0
    for _ in range(120):
        left, right = chance.sample(REALS, 2)
        facts = [terms.statement(chance.randrange(3)) for _ in range(3)] + [op("=", left, right)]
        near = substitute(facts[0], {left: chance.choice([right, right, terms.real(1)])})
        goal = chance.choice([terms.statement(1), near, op("or", near, terms.statement(2))])
        theorem = kernel.smt(session.solver, list(map(assume, facts)), goal, mode, 50_000)
        if theorem is None:
            continue
        # Only the premises that the theorem kept are made to hold, which tests Z3's cores too.
        models = [random_model(chance) for _ in range(60)]
        models = [m for m in models if all(value(each, m) for each in theorem.hypotheses)]
        assert all(value(goal, model) for model in models)
        witnessed += bool(models and theorem.hypotheses)
    assert witnessed > 25


def test_what_the_polynomial_rule_accepts_is_true():
    chance = random.Random(3)
    terms, accepted, refused = Terms(chance), 0, 0
    for _ in range(500):
        a, b, c = (terms.real(2) for _ in range(3))
        other = chance.choice([a, a, b, terms.real(1), op("inv", op("inv", a))])
        left = op("*", op("+", a, b), op("-", c, a))
        right = op("-", op("*", op("+", b, other), c), op("*", a, op("+", b, a)))
        combination = chance.choice([[], [(c, assume(op("=", a, other)))]])
        try:
            theorem = kernel.polynomial(op("=", left, right), combination)
        except KernelError:
            refused += 1
            continue
        accepted += 1
        for model in (random_model(chance) for _ in range(8)):
            holds = all(value(each, model) for each in theorem.hypotheses)
            assert not holds or value(theorem.statement, model)
    assert accepted > 100 and refused > 50


def smooth(chance, depth, functions):
    if depth == 0:
        return chance.choice([x, x, x, y, op("real", INTEGERS[0]), num(Fraction(-3, 2))])
    inner = smooth(chance, depth - 1, functions)
    match name := chance.choice(["+", "-", "*", "*", "^", "neg", *functions]):
        case "+" | "-" | "*":
            return op(name, inner, smooth(chance, depth - 1, functions))
        case "^":
            return op(name, inner, num(chance.randrange(4), INT))
    return op(name, inner)


def dual(term, point):
    """The term's value and derivative in x, by the rules of calculus, in `point`'s numbers."""
    if isinstance(term, Num):
        one = point[x] ** 0
        return one * term.value.numerator / term.value.denominator, 0
    if not isinstance(term, App):
        return point[term], int(term is x)
    (u, du), *rest = (dual(each, point) for each in term.args)
    v, dv = rest[0] if rest else (None, None)
    match term.head.name:
        case "+":
            return u + v, du + dv
        case "-":
            return u - v, du - dv
        case "*":
            return u * v, du * v + u * dv
        case "^":
            power = int(term.args[1].value)
            return u**power, power * u ** max(power - 1, 0) * du
        case "neg":
            return -u, -du
        case "real":
            return u, du
        case "exp":
            return iv.exp(u), iv.exp(u) * du
        case "inv" if u > 0 or u < 0:
            return 1 / u, -du / u**2
        case "log" if u > 0:
            return iv.log(u), du / u
        case "sqrt" if u > 0:
            return iv.sqrt(u), du / (2 * iv.sqrt(u))
    raise ZeroDivisionError


def slope_of(theorem):
    """The derivative in the theorem's own statement."""
    part = app(theorem.statement.args[0].args[0], x)
    while part.head.name != ">=":
        part = part.args[1]
    return part.args[0]


@pytest.mark.parametrize("functions", [("inv",), ("inv", "exp", "log", "sqrt")])
def test_the_mean_value_rule_asks_about_the_true_derivative(functions):
    """In exact fractions for rational functions, and otherwise in rigorous intervals."""
    chance, compared = random.Random(len(functions)), 0
    number = Fraction if functions == ("inv",) else iv.mpf
    for _ in range(300):
        term = smooth(chance, 3, functions)
        slope = slope_of(kernel.mean_value(x, term, y, z))
        point = {each: number(chance.randint(-6, 9)) / 4 for each in (x, y)}
        point[INTEGERS[0]] = number(chance.randint(1, 3))
        try:
            expected = dual(term, point)[1]
        except ZeroDivisionError:
            continue
        gap = dual(slope, point)[0] - expected
        assert gap == 0 if number is Fraction else 0 in gap
        compared += bool(x in term.free)
    assert compared > 100


@pytest.mark.parametrize("strict", [False, True])
def test_what_the_mean_value_rule_concludes_is_true(strict):
    """Every pole is a point of the grid, and the slope can change its sign only at one."""
    chance, premises_held = random.Random(4), 0
    for _ in range(300):
        shifted = op("-", x, num(chance.randint(-2, 2)))
        power = op("^", shifted, num(chance.randint(0, 3), INT))
        term = op("*", y, chance.choice([power, op("inv", power)]))
        low, high = (chance.randint(-3, 3) for _ in range(2))
        theorem = kernel.mean_value(x, term, num(low, REAL), num(high, REAL), strict)
        premise, conclusion = theorem.statement.args
        model = random_model(chance)
        holds_at = value(premise.args[0], model)
        if all(holds_at(Fraction(step, 2)) for step in range(-8, 9)):
            assert value(conclusion, model)
            premises_held += low < high
    assert premises_held > 15
