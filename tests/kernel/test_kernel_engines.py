"""The rules that trust Z3 and SymPy: their side conditions, and the engines' known traps."""

from fractions import Fraction
from types import SimpleNamespace

import pytest
from proof_texts import block

from proofcheck import kernel
from proofcheck.kernel import KernelError, assume
from proofcheck.kernel.smt import MODES, script
from proofcheck.kernel.terms import INT, REAL, app, forall, lam, num, op, operands, var
from proofcheck.program.loading import load
from proofcheck.program.reading.resolving import resolve
from proofcheck.program.translation.denotations import term_of
from proofcheck.syntax.errors import NOWHERE
from proofcheck.syntax.parser import parse_expression

BUDGET = 500_000
x, c, a, b = (var(name, REAL) for name in "xcab")
GIVENS = "given reals x, c, a, b\ngiven integer k\ngiven f: real -> real"
SCOPE = load(block(GIVENS)).scope


def term(text, expected=None):
    """Without its definedness obligations: the kernel must be sound without them."""
    return term_of(resolve(SCOPE, parse_expression(text, NOWHERE), expected), expected)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("premise", "goal"),
    [
        ("x = -4", "sqrt(x) = 0"),
        ("x = 0", "x^-1 = 0"),
        ("x = 0", "1/0 = 0"),
        ("k >= 2", "1/k = 0"),
        ("x = 3", "x*(1/3) = 0.9999999999999999"),
        ("x = 1", "x = 1.00000000000000000001"),
        ("x > 0", "x > 0 and x > 1"),
        ("x > 0", "x >= 1"),
        ("x*x = 2", "x > 0"),
        ("1 = 1", "exp(x) <= 0"),
        ("1 = 1", "exp(x) = log(x)"),
        ("1 = 1", "x^2 = x^3"),
        ("1 = 1", "sum(i*x for i in 1..k) = sum(i*c for i in 1..k)"),
        ("1 = 1", "sum(i for i in 1..k, j in 1..2) = sum(j for i in 1..k, j in 1..2)"),
    ],
)
def test_z3_accepts_none_of_these(session, mode, premise, goal):
    assert kernel.smt(session.solver, [assume(term(premise))], term(goal), mode, BUDGET) is None


@pytest.mark.parametrize("mode", MODES)
def test_an_smt_theorem_keeps_the_premises_that_it_needs(session, mode):
    premises = [assume(term(each)) for each in ("c > 5", "x*(1/3) = 1", "x = a")]
    found = kernel.smt(session.solver, premises, term("a = 3"), mode, BUDGET)
    assert found.hypotheses >= {term("x*(1/3) = 1"), term("x = a")}
    assert found.trusts == {"Z3"}


def test_an_exhausted_budget_proves_nothing(session):
    goal = term("x^4 + c^4 + 2 >= 4*x*c")
    assert kernel.smt(session.solver, [], goal, "real", 1) is None
    assert kernel.smt(session.solver, [], goal, "real", BUDGET).statement is goal


def test_the_smt_rule_takes_only_the_real_solver_a_mode_and_a_statement(session):
    agreeable = SimpleNamespace(solve=lambda *_, **__: "unsat ()")
    with pytest.raises(KernelError, match="not a solver"):
        kernel.smt(agreeable, [], term("1 = 0"), "linear", BUDGET)
    with pytest.raises(KernelError, match="not a solver and a mode"):
        kernel.smt(session.solver, [], term("1 = 1"), "other", BUDGET)
    with pytest.raises(KernelError, match="Sort mismatch"):
        kernel.smt(session.solver, [], x, "linear", BUDGET)


@pytest.mark.parametrize("answer", ["", "unsat\n", "error x\nunsat\n()\n"])
def test_an_error_of_z3_is_a_fault_and_not_an_answer(session, monkeypatch, answer):
    monkeypatch.setattr(session.solver, "solve", lambda *_, **__: answer)
    with pytest.raises(KernelError, match="Z3 gave no answer"):
        kernel.smt(session.solver, [], term("1 = 1"), "linear", BUDGET)


@pytest.mark.parametrize("answer", ["sat\n", "unknown\n"])
def test_only_unsat_with_a_core_is_an_answer(session, monkeypatch, answer):
    monkeypatch.setattr(session.solver, "solve", lambda *_, **__: answer)
    assert kernel.smt(session.solver, [], term("1 = 1"), "linear", BUDGET) is None


@pytest.mark.parametrize("mode", [each for each in MODES if each != "linear"])
def test_a_nonlinear_core_that_is_too_small_drops_no_premise(session, monkeypatch, mode):
    solve = session.solver.solve

    def forgetful(*arguments, **options):
        answer = solve(*arguments, **options)
        return "unsat ()" if answer.startswith("unsat") else answer

    monkeypatch.setattr(session.solver, "solve", forgetful)
    premise = kernel.assume(term("x > 1"))
    theorem = kernel.smt(session.solver, [premise], term("x*x > x"), mode, BUDGET)
    assert theorem.hypotheses == {premise.statement}


@pytest.mark.parametrize("mode", MODES)
def test_z3_sees_no_quantifier_power_division_or_chosen_name(mode):
    odd = op("=", var("odd) (assert false", REAL), x)
    text = script([odd, term("f(y) > 0 for real y")], term("sqrt(x)^3/c = exp(k)"), mode)
    assert not [word for word in ("forall", "^", "/", "sqrt", "exp", "odd") if word in text]


@pytest.mark.parametrize(
    "equation",
    [
        *("x/x = 1", "exp(log(x)) = x", "sqrt(x)^2 = x", "sqrt(x^2) = x", "x*c/c = x"),
        *("0*(1/0) = 1", "x = 1.00000000000000000001*x", "f(x) = f(c)", "abs(x) = x"),
    ],
)
def test_sympy_cancels_nothing_that_has_a_condition(equation):
    with pytest.raises(KernelError, match="not a polynomial identity"):
        kernel.polynomial(term(equation))


def test_a_polynomial_theorem_keeps_the_equations_that_it_combines():
    equation = assume(term("x = c"))
    found = kernel.polynomial(term("x^2 = c^2"), [(term("x + c"), equation)])
    assert (found.hypotheses, found.trusts) == (equation.hypotheses, {"SymPy"})
    with pytest.raises(KernelError, match="not a polynomial identity"):
        kernel.polynomial(term("x^2 = c^2"), [(x, equation)])


@pytest.mark.parametrize("text", ["(x+a+b+c)^1000", "(x+a+1)^50 * (b+c+1)^50"])
def test_sympy_is_not_given_what_it_cannot_finish(text):
    with pytest.raises(KernelError, match="too large"):
        kernel.polynomial(op("=", term(text), num(0)))


def test_a_tower_of_powers_is_not_worked_out():
    tower = num(9)
    for _ in range(3):
        tower = op("^", tower, num(1000, INT))
    with pytest.raises(KernelError, match="too large"):
        script([], op(">", tower, num(0)), "linear")


def conditions(theorem):
    """What a mean-value theorem asks at each point of the interval, the slope's sign last."""
    (predicate,) = operands(operands(theorem.statement, "->")[0], "forall")
    low, rest = operands(app(predicate, x), "->")
    high, asked = operands(rest, "->")
    assert (low, high) == (op("<=", a, x), op("<=", x, b))
    found = []
    while parts := operands(asked, "and"):
        found.append(parts[0])
        asked = parts[1]
    return [*found, asked]


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    ("function", "needed"),
    [
        ("-1/x", ["x != 0"]),
        ("log(x)", ["x > 0"]),
        ("sqrt(x)", ["x > 0"]),
        ("0*log(x) + x/x", ["x > 0", "x != 0"]),
        ("exp(log(1/x))^0", ["x != 0", "1/x > 0"]),
        ("x/c + log(c)", []),
    ],
)
def test_the_mean_value_rule_asks_for_smoothness_on_the_closed_interval(function, needed, strict):
    theorem = kernel.mean_value(x, term(function), a, b, strict)
    assert conditions(theorem)[:-1] == [term(each) for each in needed]
    assert theorem.trusts == {"SymPy", "mean_value"}


def test_the_mean_value_rule_concludes_no_more_than_it_asks():
    for strict, less in ((False, "<="), (True, "<")):
        theorem = kernel.mean_value(x, term("exp(x)"), a, b, strict)
        assert operands(theorem.statement, "->")[1] is term(f"a {less} b -> exp(a) {less} exp(b)")
        rising = conditions(theorem)[-1]
        if strict:
            inside, rising = operands(rising, "->")
            assert inside is term("a < x < b")
        slope, zero = operands(rising, ">" if strict else ">=")
        assert zero is num(0)
        assert kernel.polynomial(op("=", slope, term("exp(x)")))


def test_a_derivative_does_not_cancel_a_constant_that_may_be_zero():
    (rising,) = conditions(kernel.mean_value(x, term("x*c/c - x"), a, b))
    assert kernel.polynomial(op("=", operands(rising, ">=")[0], term("c/c - 1")))


@pytest.mark.parametrize(
    "function", ["abs(x)", "[x > 0]", "f(x)", "max(x, 0)", "sum(x for i in 1..k)", "1 + f(exp(x))"]
)
def test_the_mean_value_rule_refuses_what_may_have_no_derivative(function):
    with pytest.raises(KernelError, match="no derivative"):
        kernel.mean_value(x, term(function, "real"), a, b)


def test_the_mean_value_rule_needs_a_real_variable_and_fixed_ends():
    k = var("k", INT)
    for arguments, message in [
        ((k, op("real", k), a, b), "only a real function"),
        ((x, k, a, b), "only a real function"),
        ((x, x, op("-", x, num(1)), b), "ends mention"),
        ((x, x, a, op("*", num(Fraction(1, 2)), x)), "ends mention"),
        ((x, op("^", x, k), a, b), "no derivative"),
        ((x, op("^", x, num(-1, INT)), a, b), "no derivative"),
    ]:
        with pytest.raises(KernelError, match=message):
            kernel.mean_value(*arguments)


def test_equal_parts_under_a_binder_make_equal_terms(session):
    inside = [forall(a, op("<", a, each)) for each in (x, c)]
    premises = [assume(term("x = c"))]
    assert kernel.smt(session.solver, premises, op("=", *inside), "linear", BUDGET)
    assert not kernel.smt(session.solver, [], op("=", lam(a, x), lam(a, c)), "linear", BUDGET)
