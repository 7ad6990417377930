"""Small derived rules."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from proofcheck import kernel
from proofcheck.certify.shapes import arguments, head_of
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import App, Const, Term, Var, app, lam, op, var
from proofcheck.prover.subterms import left_of, right_of


def apply(theorem: Theorem, *inputs: Term | Theorem) -> Theorem:
    """Give a theorem its values and its premises, in order."""
    for given in inputs:
        if isinstance(given, Theorem):
            theorem = kernel.modus_ponens(theorem, given)
        else:
            theorem = kernel.specialize(theorem, given)
    return theorem


@lru_cache(maxsize=1 << 15)
def specialized(theorem: Theorem, values: tuple[Term, ...]) -> Theorem:
    """Instances share their first values more often than not, so each step is kept."""
    if not values:
        return theorem
    return kernel.specialize(specialized(theorem, values[:-1]), values[-1])


def close(theorem: Theorem, introduced: Sequence[Term]) -> Theorem:
    """Undo introductions, last first: generalise each variable and discharge each statement."""
    for item in reversed(introduced):
        if isinstance(item, Var):
            theorem = kernel.generalize(item, theorem)
        else:
            theorem = kernel.discharge(item, theorem)
    return theorem


def cut(theorem: Theorem, proofs: Iterable[Theorem]) -> Theorem:
    """Replace hypotheses by their proofs, in order."""
    for proof in proofs:
        if proof.statement in theorem.hypotheses:
            theorem = kernel.modus_ponens(kernel.discharge(proof.statement, theorem), proof)
    return theorem


def is_reflexive(equation: Theorem) -> bool:
    return left_of(equation) is right_of(equation)


def chain(first: Theorem, *rest: Theorem) -> Theorem:
    for equation in rest:
        if is_reflexive(first):
            first = equation
        elif not is_reflexive(equation):
            first = kernel.transitive(first, equation)
    return first


def with_arguments(term: Term, equations: Sequence[Theorem | Term]) -> Theorem:
    """The application equals itself with its arguments rewritten."""
    needed = [
        left_of(equation) if isinstance(equation, Theorem) and is_reflexive(equation) else equation
        for equation in equations
    ]
    if any(isinstance(equation, Theorem) for equation in needed):
        return kernel.congruence(head_of(term), *needed)
    return kernel.reflexive(term)


def restate(equation: Theorem, theorem: Theorem) -> Theorem:
    """From p = q and p, infer q."""
    return theorem if is_reflexive(equation) else kernel.convert(equation, theorem)


def restate_back(equation: Theorem, theorem: Theorem) -> Theorem:
    """From p = q and q, infer p."""
    return restate(kernel.symmetric(equation), theorem)


def ring(left: Term, right: Term) -> Theorem:
    return kernel.reflexive(left) if left is right else kernel.polynomial(op("=", left, right))


def applied(equation: Theorem, *args: Term) -> Theorem:
    """From f = g, infer f(args) = g(args)."""
    function = var("~function", left_of(equation).type)
    return kernel.congruence(lam(function, app(function, *args)), equation)


def unfold_head(term: Term) -> Theorem:
    head = head_of(term)
    assert isinstance(head, Const)
    equation = kernel.unfold(head)
    return applied(equation, *arguments(term)) if isinstance(term, App) else equation
