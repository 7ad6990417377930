"""Lets the algorithm of one file be the `policy` of another."""

from functools import cache

from proofcheck.program.forms import Quantity
from proofcheck.program.loading import load
from proofcheck.runs import adversaries
from proofcheck.runs.adversarial import against_adversary
from proofcheck.runs.instances.instance import Instance, Policy, instance_of
from proofcheck.runs.instances.model import Model, model_of
from proofcheck.runs.instances.parameters import filled_in
from proofcheck.syntax.documents import read_document, shipped_file
from proofcheck.syntax.errors import InputError

# The shipped proofs on whose algorithms a result about any policy is tested.
USUAL_POLICIES = ("exp3", "ucb")


@cache
def shipped_policy(name: str) -> Policy:
    return policy_of(model_of(load(read_document(shipped_file(name)))))


def policy_of(model: Model) -> Policy:
    """It is told the numbers of rounds and arms, and each arm that is played with its reward."""
    learner = against_adversary(model, with_draw=True) if model.directives.reward else model
    payoff, process = learner.directives.payoff, learner.algorithm.process
    if process is None or process.draws or not isinstance(payoff, Quantity) or learner.policies:
        raise InputError(
            f"{model.algorithm.name} cannot be a policy: that takes an algorithm that chooses one "
            "arm by its own rule, and learns from that arm's reward."
        )

    def instance(rounds: int, arms: int) -> Instance:
        sizes = {model.rounds_name: rounds, model.arms_name: arms}
        values = filled_in(model, {name: size for name, size in sizes.items() if name})
        own = {name: values[name] for name in learner.directives.parameters if name in values}
        found = instance_of(learner, own, adversaries.constant_gap(0), seed=0)
        if (found.rounds, found.arms) != (rounds, arms):
            raise InputError(f"{model.algorithm.name} cannot be run at these sizes.")
        return found

    return Policy(model.algorithm.name, instance)
