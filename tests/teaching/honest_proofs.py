"""Correct answers to steps 2.2, 2.3 and 3.1 of Exp3, short and long, with what each earns.

The two that are undecided are beyond the automation, and would be left to be read in any exercise.
"""

import re
from textwrap import dedent, indent


def with_proof(blank, name, proof):
    """Lines above a `---` in the proof are the student's own lemmas."""
    own, _, lines = dedent(proof).strip().rpartition("---\n")
    open_result = re.compile(rf"^(lemma {name}:.*\n)    by \?", re.MULTILINE)
    assert open_result.search(blank)
    return open_result.sub(lambda found: own + found[1] + indent(lines, "    "), blank)


def proof(name, text, status="complete"):
    return name, text, status


PROOFS = [
    proof(
        "unbiased",
        """
        E[Xhat[t,i] | t-1] = E[1 - [A[t] = i]*(1 - x[t,i])/P[t,i] | t-1] by definition
            = x[t,i] by draw
        """,
    ),
    proof(
        "unbiased",
        """
        have loss: E[Yhat[t,i] | t-1] = 1 - x[t,i] by definition, draw
        E[Xhat[t,i] | t-1] = 1 - E[Yhat[t,i] | t-1] by definition of Xhat
            = x[t,i] by loss
        """,
    ),
    proof(
        "unbiased",
        """
        E[Xhat[t,i] | t-1] = E[1 - Yhat[t,i] | t-1] by definition of Xhat
            = E[1 - [A[t] = i]*(1 - X[t])/P[t,i] | t-1] by definition of Yhat
            = E[1 - [A[t] = i]*(1 - x[t,A[t]])/P[t,i] | t-1] by definition of X
            = sum(P[t,a]*(1 - [a = i]*(1 - x[t,a])/P[t,i]) for a in 1..k) by draw
            = sum(P[t,a] for a in 1..k) - P[t,i]*(1 - x[t,i])/P[t,i] by linearity
            = 1 - (1 - x[t,i]) by probability_total, probability_positive
            = x[t,i]
        """,
    ),
    proof(
        "unbiased",
        """
        lemma chance: E[[A[t] = i] | t-1] = P[t,i] for t in 1..n, i in 1..k by draw
        ---
        E[Xhat[t,i] | t-1] = E[1 - [A[t] = i]*(1 - x[t,i])/P[t,i] | t-1] by definition
            = 1 - (1 - x[t,i])/P[t,i]*E[[A[t] = i] | t-1] by known
            = x[t,i] by chance
        """,
    ),
    proof(
        "unbiased",
        """
        E[Xhat[t,i] | t-1]
            = sum(P[t,a]*(1 - [a = i]*(1 - x[t,a])/P[t,i]) for a in 1..k) by definition, draw
            = x[t,i]
        """,
    ),
    proof(
        "score_unbiased",
        """
        E[S[n,i]] = E[sum(Xhat[t,i] for t in 1..n)] by score_from_losses, definition of Xhat
            = E[sum(x[t,i] for t in 1..n)] by tower, unbiased
        """,
    ),
    proof(
        "score_unbiased",
        """
        have total: S[t,i] = sum(Xhat[s,i] for s in 1..t) for t in 0..n
            by induction on t, definition of S
        E[S[n,i]] = sum(E[Xhat[t,i]] for t in 1..n) by total
            = sum(E[E[Xhat[t,i] | t-1]] for t in 1..n) by tower
            = E[sum(x[t,i] for t in 1..n)] by unbiased
        """,
    ),
    proof(
        "score_unbiased",
        """
        lemma each_round: E[Yhat[t,i]] = 1 - E[x[t,i]] for t in 1..n, i in 1..k
            E[Yhat[t,i]] = 1 - E[Xhat[t,i]] by definition of Xhat
                = 1 - E[E[Xhat[t,i] | t-1]] by tower
                = 1 - E[x[t,i]] by unbiased
        ---
        E[S[n,i]] = n - sum(E[Yhat[t,i]] for t in 1..n) by score_from_losses
            = n - sum(1 - E[x[t,i]] for t in 1..n) by each_round
            = E[sum(x[t,i] for t in 1..n)]
        """,
    ),
    proof(
        "score_unbiased",
        """
        E[S[n,i]] = E[n - sum(Yhat[s,i] for s in 1..n)] by 1.2
            = E[sum(Xhat[s,i] for s in 1..n)] by definition of Xhat
            = E[sum(E[Xhat[s,i] | s-1] for s in 1..n)] by tower
            = E[sum(x[s,i] for s in 1..n)] by unbiased
        """,
    ),
    proof(
        "mixture_is_reward",
        """
        sum(P[t,j]*Xhat[t,j] for j in 1..k) = 1 - sum(P[t,j]*Yhat[t,j] for j in 1..k) by Xhat
            = X[t] by definition of Yhat
        """,
    ),
    proof(
        "mixture_is_reward",
        """
        have term: P[t,j]*Xhat[t,j] = P[t,j] - [A[t] = j]*(1 - X[t]) for j in 1..k by definition
        by term
        """,
    ),
    proof(
        "mixture_is_reward",
        """
        sum(P[t,j]*Xhat[t,j] for j in 1..k)
            = sum(P[t,j]*(1 - [A[t] = j]*(1 - X[t])/P[t,j]) for j in 1..k) by Xhat, Yhat
            = X[t] by algebra, probability_total
        """,
    ),
    proof(
        "mixture_is_reward",
        """
        have loss: sum(P[t,j]*Yhat[t,j] for j in 1..k) = 1 - X[t]
            sum(P[t,j]*Yhat[t,j] for j in 1..k) = sum([A[t] = j]*(1 - X[t]) for j in 1..k) by Yhat
                = 1 - X[t]
        by loss, definition of Xhat
        """,
    ),
    proof(
        "mixture_is_reward",
        """
        sum(P[t,j]*Xhat[t,j] for j in 1..k) = 1 - (1 - X[t]) by definition of Xhat, Yhat
            = X[t]
        """,
    ),
    proof(
        "round_variance",
        """
        E[V[t] | t-1] = E[y[t,A[t]]^2/P[t,A[t]] | t-1] by definition
            = sum(y[t,a]^2 for a in 1..k) by draw
            <= k by rewards
        """,
    ),
    proof(
        "round_variance",
        """
        have small: y[t,a]^2 <= 1 for a in 1..k by rewards, definition of y
        have value: V[t] = y[t,A[t]]^2/P[t,A[t]] by definition
        E[V[t] | t-1] = sum(y[t,a]^2 for a in 1..k) by value, draw
            <= k by small
        """,
        "undecided",
    ),
    proof(
        "round_variance",
        """
        E[V[t] | t-1] = sum(P[t,j]*E[Yhat[t,j]^2 | t-1] for j in 1..k) by definition of V, known
            = sum(P[t,j]*E[[A[t] = j]*y[t,j]^2/P[t,j]^2 | t-1] for j in 1..k) by definition
            = sum(y[t,j]^2 for j in 1..k) by draw
            <= sum(1 for j in 1..k) by rewards, definition of y
            = k
        """,
    ),
    proof(
        "round_variance",
        """
        lemma square: 0 <= u <= 1 -> u^2 <= 1 for real u
        ---
        have y[t,a]^2 <= 1 for a in 1..k by square, rewards, definition of y
        E[V[t] | t-1] = sum(P[t,a]*y[t,a]^2/P[t,a] for a in 1..k) by definition, draw
            = sum(y[t,a]^2 for a in 1..k)
            <= k
        """,
    ),
    proof("total_variance", "by tower, round_variance", "undecided"),
    proof(
        "total_variance",
        """
        have each: E[V[t]] <= k for t in 1..n
            E[V[t]] = E[E[V[t] | t-1]] by tower
                <= k by round_variance
        by each, summing
        """,
    ),
    proof(
        "total_variance",
        """
        E[sum(V[t] for t in 1..n)] = E[sum(E[V[t] | t-1] for t in 1..n)] by tower, linearity
            = E[sum(y[t,a]^2 for t in 1..n, a in 1..k)] by round_variance
            <= n*k by rewards, definition of y
        """,
    ),
    proof(
        "total_variance",
        """
        lemma up_to: E[sum(V[t] for t in 1..m)] <= m*k for m in 0..n
            induction on m
            case m = 0: by algebra
            otherwise:
                E[sum(V[t] for t in 1..m)] = E[sum(V[t] for t in 1..m-1)] + E[V[m]] by sum_last
                    <= (m - 1)*k + E[E[V[m] | m-1]] by hypothesis, tower
                    <= m*k by round_variance
        ---
        by up_to
        """,
    ),
]
