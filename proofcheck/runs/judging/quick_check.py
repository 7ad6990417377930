"""The quick, seeded check on runs that stands beside each result's proof. It is never a proof."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.claims import assumptions_in
from proofcheck.program.entries import Program
from proofcheck.program.forms import Variable
from proofcheck.program.loading import load
from proofcheck.runs import adversaries
from proofcheck.runs.adversaries import Adversary
from proofcheck.runs.execution.enumerated import every_outcome
from proofcheck.runs.execution.recorder import record_runs
from proofcheck.runs.instances.instance import Instance, instance_of
from proofcheck.runs.instances.model import Model, model_of
from proofcheck.runs.instances.parameters import Values, constant, filled_in
from proofcheck.runs.judging.claim_check import Allowance, judge
from proofcheck.runs.judging.fact_collector import SMALL_ENUMERATION, on_every_outcome
from proofcheck.runs.judging.givens import equations, sample_givens
from proofcheck.runs.judging.run_facts import Fact, Facts, RunVerdict, Violation, combined
from proofcheck.runs.judging.subjects import subjects
from proofcheck.runs.numbers.errors import CannotJudge
from proofcheck.runs.policies import USUAL_POLICIES, shipped_policy
from proofcheck.syntax import tree
from proofcheck.syntax.errors import InputError

SEED = 0
RUNS = 4
# The cells of work that one line may take in one trial, and the largest run that is tried.
ALLOWANCE = Allowance(3_000_000, 3_000_000, replay=3_000_000)
MOST_CELLS = 20_000
MOST_SPECIAL_TRIALS = 3
LONG_GAMES, EXTREME_RATES = (12, 14), (0.001, 10.0)
MOST_LONG_CELLS = 1_000_000
LONG_ALLOWANCE = Allowance(100_000_000, 100_000_000, replay=20_000_000)


@dataclass(frozen=True)
class SmallGame:
    """`rate` replaces the tuned value of the first parameter. `special` are equations to meet."""

    rounds: int | None
    arms: int | None
    adversary: Adversary
    rate: float | None = None
    special: tuple[tuple[str, fm.Form], ...] = ()
    policy: str = USUAL_POLICIES[0]


def check_on_runs(proof: tree.Document | Program) -> Facts:
    """Judge every statement and link on a few small instances, in about a second.

    The short ones are enumerated, so that their expectations are exact. The result is empty for a
    file with no algorithm. Raises InputError only for a wrong directive.
    """
    program = proof if isinstance(proof, Program) else load(proof)
    if program.scope.algorithm is None:
        return Facts()
    model = model_of(program)
    evidence: list[Facts] = []
    refusals = []
    with np.errstate(all="ignore"):
        for trial in _trials(model):
            # The file's own sizes are a last resort, for hypotheses that no small size meets.
            if trial.rounds is None and evidence:
                continue
            try:
                evidence.append(_judged(_instance(model, trial)))
            except InputError as error:
                refusals.append(error.message.rstrip("."))
    return combined(evidence) if evidence else _not_run(program.document, refusals[-1])


def in_long_games(program: Program, name: str) -> tuple[Violation | None, tuple[int, ...]]:
    """Where the statement is false, or else the lengths of the games in which it was seen to hold.

    A bound on expected regret holds in any short game. In these, one arm pays 1 in each round and
    the other 0, and expectations are exact sums over all outcomes.
    """
    model, adversary = model_of(program), replace(adversaries.constant_gap(1), name="one-arm")
    held = set()
    for rounds, rate in product(LONG_GAMES, EXTREME_RATES):
        with suppress(InputError, CannotJudge), np.errstate(all="ignore"):
            instance = _instance(model, SmallGame(rounds, 2, adversary, rate))
            if instance.outcomes * instance.rounds * instance.width > MOST_LONG_CELLS:
                break
            subject = next(each for each in subjects(instance) if each.name == name)
            statement = replace(subject, lines=subject.lines[:1])
            fact = judge((statement,), [every_outcome(instance)], LONG_ALLOWANCE)[name]
            if fact.violation:
                return fact.violation, ()
            if fact.verdict is RunVerdict.HOLDS:
                held.add(instance.rounds)
    return None, tuple(sorted(held))


def _trials(model: Model) -> Iterator[SmallGame]:
    if model.directives.reward:
        yield from _trials_with_laws(model)
        return
    is_given = isinstance(model.directives.payoff, Variable)
    can_adapt = model.algorithm.draw and not is_given
    adaptive = adversaries.punish_favourite() if can_adapt else adversaries.switching()
    yield SmallGame(4, 3, adversaries.uniform())
    yield SmallGame(4, 2, adaptive, policy=USUAL_POLICIES[1])
    yield SmallGame(3, 3, adversaries.uniform(), rate=0.9)
    yield SmallGame(60, 4, adversaries.bernoulli())
    yield SmallGame(40, 3, adaptive, rate=0.5)
    if is_given:
        yield SmallGame(4, 3, adversaries.fitted())
    for special in _special_equations(model)[:MOST_SPECIAL_TRIALS]:
        yield SmallGame(4, 3, adversaries.uniform(), special=special)
    yield SmallGame(None, None, adversaries.uniform())


def _trials_with_laws(model: Model) -> Iterator[SmallGame]:
    """An adversary that flips no coins leaves the laws to be chosen like any other given."""
    coins, any_law = adversaries.bernoulli(), adversaries.uniform()
    # With one draw in a round, a longer game can still be enumerated.
    rounds = 4 if model.drawn_from else 8
    yield SmallGame(rounds, 2, any_law, policy=USUAL_POLICIES[1])
    yield SmallGame(rounds - 1, 3, coins, rate=0.9)
    yield SmallGame(60, 3, coins, policy=USUAL_POLICIES[1])
    for special in _special_equations(model)[:MOST_SPECIAL_TRIALS]:
        yield SmallGame(rounds, 2, coins, special=special)
    yield SmallGame(None, None, coins)


def _special_equations(model: Model) -> list[tuple[tuple[str, fm.Form], ...]]:
    """What results assume about the algorithm's parameters, other than that they are tuned."""
    lemmas = (each for each in model.program.entries if isinstance(each.source, tree.Lemma))
    found = (
        tuple(
            (name, value)
            for name, value in equations(assumptions_in(entry.scope)).items()
            if name in model.needed and value != model.directives.tuned.get(name)
        )
        for entry in lemmas
    )
    return [each for each in dict.fromkeys(found) if each]


def _instance(model: Model, trial: SmallGame) -> Instance:
    roles = (model.rounds_name, trial.rounds), (model.arms_name, trial.arms)
    chosen: dict[str, float] = {name: size for name, size in roles if name and size}
    if trial.rate and model.rate_name:
        chosen[model.rate_name] = trial.rate
    for name, value in trial.special:
        values = _completed(model, chosen)
        chosen[name] = constant(value, values)
    policy = shipped_policy(trial.policy) if model.policies else None
    return instance_of(model, _completed(model, chosen), trial.adversary, SEED, policy=policy)


def _completed(model: Model, chosen: Values) -> Values:
    """Values for all that the algorithm needs, even in a file with no `default` or `tuned` line."""
    values = filled_in(model, chosen, complete=False)
    # Sizes first, since a tuned parameter may be waiting for one of them.
    for sort in ("integer", "real"):
        missing = [name for name in model.needed if name not in values]
        sorts = {name: sort for name in missing if model.sort_of(name) == sort}
        samples = sample_givens(values, sorts, model.assumptions, 1)
        found = {name: sample.floats().item() for name, sample in samples.items()}
        values = filled_in(model, values | found, complete=False)
    return values


def _judged(instance: Instance) -> Facts:
    cells = instance.rounds * instance.width
    if cells > MOST_CELLS:
        raise InputError("the file's sizes are too large for a quick check; use `simulate`.")
    if instance.model.algorithm.draw and instance.outcomes * cells <= SMALL_ENUMERATION:
        return on_every_outcome(instance, ALLOWANCE)
    recorded = record_runs(instance, RUNS if instance.model.algorithm.draw else 1)
    return judge(subjects(instance), [recorded], ALLOWANCE)


def _not_run(document: tree.Document, why: str) -> Facts:
    verdict, reason = RunVerdict.NOT_APPLICABLE, f"the algorithm could not be run: {why}"
    return Facts(
        tuple(
            Fact(lemma.name, lemma.step, "statement", lemma.position, "", verdict, reason=reason)
            for lemma in document.lemmas
        )
    )
