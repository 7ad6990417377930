"""The shipped proofs about random rewards are tight where they say so, and hide nothing."""

import pytest
from proof_texts import edited, line_of
from sweeps import slow_except

from proofcheck.program.claims import statement_claim
from proofcheck.program.loading import load
from proofcheck.prover.tiers import Tier
from proofcheck.refute.answers import evaluate_at
from proofcheck.refute.search import find_counterexample

# Each constant is tightened throughout its result, so that just one line can object.
TIGHTENED = {
    "etc": ("regret_bound", "<= m*sum(Delta", "<= (m - 1/2)*sum(Delta", "by each_arm"),
    "ucb": ("regret_bound", "8*sqrt(n*k*log(n))", "7.9*sqrt(n*k*log(n))", "= 7.9*sqrt"),
    "lower-bound": ("lower_bound", "n)/20", "n)/19", "definition of epsilon"),
}


@pytest.mark.parametrize("name", slow_except(TIGHTENED, "etc"))
def test_a_tightened_constant_is_not_proved(session, name):
    result, old, new, reason = TIGHTENED[name]
    document = edited(name, (old, new))
    attempt = session.attempt(session.open(document, Tier.FULL_PROOF).by_name[result])
    session.release()
    (failed,) = (each.line for each in attempt.checker.lines if each.theorem is None)
    assert reason in line_of(document, failed) and not attempt.sound


def test_the_lower_bound_is_false_for_a_policy_that_knows_the_better_arm(session):
    document = edited("lower-bound", ("policy P[t,i]", "P[t,i] = [i = max(j, 1)]"))
    claim = statement_claim(load(document).by_name["lower_bound"])
    example = find_counterexample(claim, session.solver)
    assert example.compared[0].value == 0
    assert evaluate_at(claim, example.values).truth == "false"
