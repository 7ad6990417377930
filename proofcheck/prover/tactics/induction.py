"""Induction on an integer from any starting point, upwards or downwards."""

from proofcheck import kernel
from proofcheck.certify.shapes import offset
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import BOOL, INT, Term, Var, app, arrow, forall, lam, num, op, var
from proofcheck.prover.context import Context
from proofcheck.prover.logic import apply, close


def hypothesis(claim: Term, t: Var, start: Term, downward: bool) -> Term:
    """What may be assumed in proving claim(t): past the start, the claim one step earlier."""
    past = op("<", t, start) if downward else op(">", t, start)
    return op("->", past, app(claim, offset(t, 1 if downward else -1)))


def conclude(context: Context, claim: Term, step: Theorem, start: Term, downward: bool) -> Theorem:
    """From ∀t. hypothesis → claim(t), infer ∀t. claim(t)."""
    principle = context.state.once(("induction", downward), lambda: _principle(context, downward))
    return apply(principle, claim, start, step)


def _principle(context: Context, downward: bool) -> Theorem:
    """The kernel's induction is on m, for the claim at every t within m steps of the start."""
    claim, start = var("~claim", arrow(INT, BOOL)), var("~start", INT)
    t, m, zero = var("~t", INT), var("~m", INT), num(0, INT)
    distance = op("-", start, t) if downward else op("-", t, start)
    within = lam(m, forall(t, op("->", op("<=", distance, m), app(claim, t))))
    step = forall(t, op("->", hypothesis(claim, t, start, downward), app(claim, t)))
    here = apply(kernel.assume(step), t)

    def reaches(bound: Term, *facts: Theorem) -> Theorem:
        goal = op("->", op("<=", distance, bound), app(claim, t))
        return kernel.generalize(t, context.entails([here, *facts], goal))

    earlier = apply(kernel.assume(app(within, m)), offset(t, 1 if downward else -1))
    advance = close(reaches(offset(m, 1), earlier), [m, op("<=", zero, m), app(within, m)])
    everywhere = apply(kernel.induction(within), reaches(zero), advance)
    enough = op("if", op("<=", zero, distance), distance, zero)
    bounded = apply(everywhere, enough, context.entails([], op("<=", zero, enough)), t)
    return close(context.entails([bounded], app(claim, t)), [claim, start, step, t])
