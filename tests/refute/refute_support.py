"""Claims for the search's tests, made from text."""

from proofcheck.program.queries import claim_document
from proofcheck.refute.answers import evaluate_at
from proofcheck.refute.search import find_counterexample
from proofcheck.syntax.claims import document_claims
from proofcheck.syntax.documents import parse_document

DISTRIBUTION = ["k >= 1", "p[i] > 0 for i in 1..k", "sum(p[i] for i in 1..k) = 1"]
TUNED = "assume eta = sqrt(2*log(k)/(n*k))"
REGRET = "max(E[sum(x[t,i] - X[t] for t in 1..n)] for i in 1..k)"
EXP3 = """
given integers n >= 1, k >= 2
given real eta > 0
algorithm Exp3 for t in 1..n, i in 1..k:
    adversary x[t,i]
    S[0,i] = 0
    P[t,i] = exp(eta*S[t-1,i]) / sum(exp(eta*S[t-1,j]) for j in 1..k)
    draw A[t] from P[t]
    X[t] = x[t,A[t]]
    Yhat[t,i] = [A[t] = i] * (1 - X[t]) / P[t,i]
    S[t,i] = S[t-1,i] + 1 - Yhat[t,i]
assume rewards: 0 <= x[t,i] <= 1 for t in 1..n, i in 1..k
"""
EXP4 = """
given integers n >= 1, k >= 2, M >= 2
given real eta > 0
algorithm Exp4 for t in 1..n, i in 1..k, m in 1..M:
    adversary y[t,i], advice[t,m,i]
    L[0,m] = 0
    Q[t,m] = exp(-eta*L[t-1,m]) / sum(exp(-eta*L[t-1,l]) for l in 1..M)
    P[t,i] = sum(Q[t,l]*advice[t,l,i] for l in 1..M)
    draw A[t] from P[t]
    Yhat[t,i] = y[t,i]/P[t,i] if A[t] = i else 0
    L[t,m] = L[t-1,m] + sum(advice[t,m,j]*Yhat[t,j] for j in 1..k)
assume 0 <= y[t,i] <= 1 for t in 1..n, i in 1..k
assume advice[t,m,i] >= 0 for t in 1..n, m in 1..M, i in 1..k
assume sum(advice[t,m,i] for i in 1..k) = 1 for t in 1..n, m in 1..M
"""
HEDGE = """
given integers n >= 1, k >= 2
given real eta > 0
algorithm Hedge for t in 1..n, i in 1..k:
    adversary x[t,i]
    S[0,i] = 0
    P[t,i] = exp(eta*S[t-1,i]) / sum(exp(eta*S[t-1,j]) for j in 1..k)
    S[t,i] = S[t-1,i] + x[t,i]
assume 0 <= x[t,i] <= 1 for t in 1..n, i in 1..k
"""


def query(goal, givens=()):
    return document_claims(claim_document(goal, givens))["claim"][0]


def stated(setting, statement, *context):
    lines = "".join(f"    {line}\n" for line in (*context, f"show {statement}"))
    document = parse_document(f"```proof\n{setting}\nlemma it:\n{lines}```\n")
    return document_claims(document)["it"][0]


def refuted(claim, solver):
    """The counterexample, once its printed values have been seen to break the claim again."""
    found = find_counterexample(claim, solver)
    assert found is not None
    assert evaluate_at(claim, found.values).truth == ("undefined" if found.undefined else "false")
    return found
