"""A theorem that is carried between processes is made again by the kernel, and by nothing else."""

import pickle

import pytest
from proof_texts import block

from proofcheck import kernel
from proofcheck.checking.results import Verdict
from proofcheck.checking.session import Session
from proofcheck.kernel.terms import INT, REAL, lam, num, op, var
from proofcheck.prover import transfer
from proofcheck.prover.budget import GaveUp
from proofcheck.prover.proofs import line_prover

X, M = var("x", REAL), var("m", INT)
PROOFS = """
given integer n >= 1
define f(m: integer) = 1 if m <= 0 else 2*f(m - 1)
lemma rising: x < exp(x) - 1 + x^2 for real x > 0 by derivative
lemma tangent: x - x^2/2 <= log(1 + x) for real x >= 0 by derivative
lemma doubling: f(m) >= 1 for integer m >= 0 by induction on m, definition of f
lemma summed: sum(t*(t + 1) - t^2 - t + 1/n for t in 1..n) = 1
lemma root: sqrt(n)^2 = n by axiom_sqrt_square
"""


def rules_below(theorem):
    seen, pending = set(), [theorem]
    while pending:
        if (theorem := pending.pop()) not in seen:
            seen.add(theorem)
            pending += theorem.premises
    return {theorem.rule for theorem in seen}


def test_every_rule_is_carried(session):
    program = session.open(block(PROOFS))
    theorems = [session.attempt(entry).theorem for entry in program.select() if entry.opened]
    same = kernel.polynomial(op("=", op("+", X, X), op("*", num(2), X)))
    theorems += [kernel.extensionality(X, same), kernel.induction(lam(M, op("<=", M, M)))]
    theorems.append(kernel.mean_value(X, op("exp", X), num(0), num(1), strict=True))
    theorems.append(kernel.axiom("floor"))
    again = transfer.unpack(transfer.pack(theorems), session.solver)
    session.release()
    for old, new in zip(theorems, again, strict=True):
        assert new is not old and new.statement is old.statement
        assert new.hypotheses <= old.hypotheses and new.trusts <= old.trusts
    public = {name for name in kernel.__all__ if name.islower()}
    assert set().union(*map(rules_below, theorems)) == public | {"strict_mean_value"}


def test_a_step_that_was_changed_on_the_way_is_refused(session):
    true = kernel.smt(session.solver, [], op("<", num(77), num(78)), "linear", 1_000)
    packed = transfer.pack(true)
    number = pickle.dumps(78, 4)[2:-1]
    assert packed.count(number) == 1
    with pytest.raises(GaveUp):
        transfer.unpack(packed.replace(number, pickle.dumps(76, 4)[2:-1]), session.solver)


def packed_proofs(session, document):
    program = session.open(document)
    packed = {entry.name: session.packed_proof(entry) for entry in program.select()}
    session.release()
    return packed


def test_a_proof_from_elsewhere_is_not_searched_for(session, monkeypatch):
    document = block("given real a > 1\nlemma it: 1/(a - 1) + 1 = a/(a - 1)")
    packed = packed_proofs(session, document)
    search = line_prover.prove_from_reasons

    def only_in_the_library(context, entry, *rest):
        assert entry.name != "it"
        return search(context, entry, *rest)

    monkeypatch.setattr(line_prover, "prove_from_reasons", only_in_the_library)
    other = Session(solver=session.solver, shortcut=lambda entry: packed.get(entry.name))
    result = other.check(document)["it"]
    assert result.verdict is Verdict.PROVED and result.lines[0].closed_by


def test_the_proof_of_another_statement_proves_nothing(session):
    packed = packed_proofs(session, block("given real a\nlemma it: a <= a + 1"))
    other = Session(solver=session.solver, shortcut=lambda entry: packed.get(entry.name))
    with pytest.raises(kernel.KernelError):
        other.check(block("given real a\nlemma it: a + 1 <= a"))


@pytest.mark.parametrize("proof", ["a + 1 <= a", "a <= a + 1 by ?", "a <= a + 1 by auto"])
def test_only_a_proof_that_holds_from_its_own_reasons_is_sent(session, proof):
    assert packed_proofs(session, block(f"given real a\nlemma it: {proof}")) == {"it": None}
