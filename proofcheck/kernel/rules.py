"""The rules of logic, equality and definition. Hypotheses carry over unless a rule says not."""

from functools import lru_cache

from proofcheck.kernel.terms import (
    INT,
    Const,
    Term,
    Var,
    app,
    forall,
    lam,
    num,
    op,
    operands,
    require,
    var,
)
from proofcheck.kernel.theorem import Theorem, derive


def parts(statement: Term, name: str) -> tuple[Term, ...]:
    found = operands(statement, name)
    require(found, f"expected a statement of the form `{name}`")
    return found


def assume(statement: Term) -> Theorem:
    """p ⊢ p"""
    return derive("assume", statement, assuming=statement)


def discharge(hypothesis: Term, theorem: Theorem) -> Theorem:
    """From Γ, p ⊢ q, infer Γ ⊢ p → q."""
    statement = op("->", hypothesis, theorem.statement)
    return derive("discharge", statement, [theorem], [hypothesis], discharging=hypothesis)


def modus_ponens(implication: Theorem, premise: Theorem) -> Theorem:
    """From p → q and p, infer q."""
    condition, conclusion = parts(implication.statement, "->")
    require(condition is premise.statement, "the premise is not the implication's condition")
    return derive("modus_ponens", conclusion, [implication, premise])


def generalize(variable: Var, theorem: Theorem) -> Theorem:
    """From p(x), infer ∀x. p(x), if no hypothesis mentions x."""
    _require_arbitrary(variable, theorem)
    return derive("generalize", forall(variable, theorem.statement), [theorem], [variable])


def specialize(theorem: Theorem, value: Term) -> Theorem:
    """From ∀x. p(x), infer p(value)."""
    (predicate,) = parts(theorem.statement, "forall")
    return derive("specialize", app(predicate, value), [theorem], [value])


def _require_arbitrary(variable: Var, theorem: Theorem) -> None:
    mentioned = any(variable in hypothesis.free for hypothesis in theorem.hypotheses)
    require(not mentioned, "a hypothesis mentions the variable")


@lru_cache(maxsize=1 << 14)
def reflexive(term: Term) -> Theorem:
    """⊢ a = a"""
    return derive("reflexive", op("=", term, term))


def symmetric(equation: Theorem) -> Theorem:
    """From a = b, infer b = a."""
    left, right = parts(equation.statement, "=")
    return derive("symmetric", op("=", right, left), [equation])


def transitive(first: Theorem, second: Theorem) -> Theorem:
    """From a = b and b = c, infer a = c."""
    left, middle = parts(first.statement, "=")
    start, right = parts(second.statement, "=")
    require(middle is start, "the equations do not meet")
    return derive("transitive", op("=", left, right), [first, second])


def congruence(function: Term, *arguments: Theorem | Term) -> Theorem:
    """From a = b, …, infer f(a, …) = f(b, …). A plain term stands for itself on both sides."""
    pairs = [
        parts(each.statement, "=") if isinstance(each, Theorem) else (each, each)
        for each in arguments
    ]
    left = app(function, *[pair[0] for pair in pairs])
    right = app(function, *[pair[1] for pair in pairs])
    premises = [each for each in arguments if isinstance(each, Theorem)]
    return derive("congruence", op("=", left, right), premises, [function, *arguments])


def extensionality(variable: Var, equation: Theorem) -> Theorem:
    """From a(x) = b(x), infer λx. a(x) = λx. b(x), if no hypothesis mentions x."""
    _require_arbitrary(variable, equation)
    left, right = parts(equation.statement, "=")
    statement = op("=", lam(variable, left), lam(variable, right))
    return derive("extensionality", statement, [equation], [variable])


def convert(equation: Theorem, theorem: Theorem) -> Theorem:
    """From p = q and p, infer q."""
    left, right = parts(equation.statement, "=")
    require(left is theorem.statement, "the theorem is not the equation's left side")
    return derive("convert", right, [equation, theorem])


def unfold(constant: Const) -> Theorem:
    """⊢ c = its body"""
    require(isinstance(constant, Const), "not a defined constant")
    return derive("unfold", op("=", constant, constant.body))


def recursion(base: Term, step: Term, count: Term) -> Theorem:
    """⊢ rec(base, step, m) = (base if m ≤ 0 else step(m, rec(base, step, m − 1)))"""
    earlier = op("rec", base, step, op("-", count, num(1, INT)))
    value = op("if", op("<=", count, num(0, INT)), base, app(step, count, earlier))
    return derive(
        "recursion", op("=", op("rec", base, step, count), value), (), [base, step, count]
    )


def induction(predicate: Term) -> Theorem:
    """⊢ p(0) → (∀m. 0 ≤ m → p(m) → p(m+1)) → ∀m. 0 ≤ m → p(m)"""
    m, zero = var("m", INT), num(0, INT)
    while m in predicate.free:
        m = var(m.name + "'", INT)
    natural, here = op("<=", zero, m), app(predicate, m)
    step = forall(m, op("->", natural, op("->", here, app(predicate, op("+", m, num(1, INT))))))
    conclusion = forall(m, op("->", natural, here))
    statement = op("->", app(predicate, zero), op("->", step, conclusion))
    return derive("induction", statement, (), [predicate])
