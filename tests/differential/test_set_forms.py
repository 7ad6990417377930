"""Vectors and minimisers, in each back end, against NumPy and a search that knows no formula."""

import math
from random import Random

import numpy as np
import pytest
from proof_texts import block

from proofcheck import record, simulate
from proofcheck.program.claims import statement_claim
from proofcheck.program.loading import load
from proofcheck.program.solutions import NEWTON_STEPS
from proofcheck.prover.tiers import Tier
from proofcheck.refute.answers import evaluate_at
from proofcheck.runs.numbers import truth

HEAD = """given integers n >= 1, k >= 2
given real r > 0
algorithm U for t in 1..n, i in 1..k:
    adversary g[t,i]
"""
RADIUS = 0.75
# Each function of a point p and a vector g, with the word that makes its best point unique.
FUNCTIONS = {
    "⟨p, g[1]⟩/2 + r": ("min", lambda p, g: p @ g / 2 + RADIUS),
    "sum(⟨g[t], p⟩ for t in 1..n)": ("max", lambda p, g: p @ g),
    "‖p - 2*g[1]‖^2": ("min", lambda p, g: np.sum((p - 2 * g) ** 2)),
    "‖g[1] + p‖": ("min", lambda p, g: np.linalg.norm(g + p)),
    "⟨g[1], p⟩ - r*‖p‖^2": ("max", lambda p, g: p @ g - RADIUS * (p @ p)),
}
ON_SIMPLEX = {
    "3*⟨p, g[1]⟩ - r*sum(sqrt(p[j]) for j in 1..k)": (
        "min",
        lambda p, g: 3 * p @ g - RADIUS * np.sqrt(p).sum(),
    ),
    "sum(p[j]*g[1,j] + (-p[j]*log(p[j]) if p[j] > 0 else 0)/r for j in 1..k)": (
        "max",
        lambda p, g: p @ g - sum(x * math.log(x) for x in p if x > 0) / RADIUS,
    ),
}
# For each set of the plane: the range of the first entry, and that of the second given the first.
SETS = {
    "simplex(k)": ((0, 1), lambda x: (1 - x, 1 - x)),
    "box(-r, 1)": ((-RADIUS, 1), lambda x: (-RADIUS, 1)),
    "ball(r)": ((-RADIUS, RADIUS), lambda x: (-(y := math.sqrt(RADIUS**2 - x * x)), y)),
}
CASES = [(text, region) for text in FUNCTIONS for region in SETS]
CASES += [(text, "simplex(k)") for text in ON_SIMPLEX]


def least_place(convex, low, high):
    while high - low > 1e-8:
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (low, right) if convex(left) < convex(right) else (left, high)
    return (low + high) / 2


def searched(text, region, g):
    """The word, the best point and the value there."""
    (word, function), (ends, section) = (FUNCTIONS | ON_SIMPLEX)[text], SETS[region]

    def cost(x, y):
        return function(np.array([x, y]), g) * (1 if word == "min" else -1)

    def best_above(x):
        return least_place(lambda y: cost(x, y), *section(x))

    x = least_place(lambda x: cost(x, best_above(x)), *ends)
    point = np.array([x, best_above(x)])
    return word, point, function(point, g)


def statements(text, region, g):
    """Each with its truth. They pin the point and the value down to three digits."""
    word, point, value = searched(text, region, g)
    over = f"({text} for p in {region})"
    numbers = {f"arg{word}{over}[{i + 1}]": entry for i, entry in enumerate(point)}
    for side, number in {**numbers, f"{word}{over}": value}.items():
        yield f"abs({side} - ({number:.5f})) < 0.001", "true"
        yield f"abs({side} - ({number:.5f})) > 0.001", "false"


def random_vector(seed):
    return np.array(Random(seed).sample([e / 8 for e in range(-8, 9) if e], 2))


@pytest.mark.sampled(every=4)
@pytest.mark.parametrize(("text", "region"), CASES)
def test_refuter_and_runs_agree_with_a_search(text, region):
    g = random_vector(text + region)
    cases = dict(statements(text, region, g))
    lemmas = "".join(f"lemma case{at}: {case} by ?\n" for at, case in enumerate(cases))
    assumed = "assume -1 <= g[t,i] <= 1 for t in 1..n, i in 1..k\n"
    program = load(block(f"{HEAD}{assumed}{lemmas}"))
    run = record(program, [g], values={"r": RADIUS})
    values = {"n": "1", "k": "2", "r": str(RADIUS), "g[1,1]": str(g[0]), "g[1,2]": str(g[1])}
    on_runs = {truth.TRUE: "true", truth.FALSE: "false"}
    for at, (case, expected) in enumerate(cases.items()):
        claim = statement_claim(program.by_name[f"case{at}"])
        found = {
            "refuter": evaluate_at(claim, values).truth.value,
            "runs": on_runs.get(run.evaluate(claim.statement, {}).item()),
        }
        assert found == dict.fromkeys(found, expected), case


@pytest.mark.sampled(every=4)
@pytest.mark.parametrize(("text", "region"), CASES)
def test_the_played_round_agrees_with_a_search(text, region):
    g = random_vector(region + text)
    word, point, _ = searched(text, region, g)
    line = text.replace("sum(⟨g[t], p⟩ for t in 1..n)", "⟨g[t], p⟩").replace("g[1", "g[t")
    source = f"""{HEAD}    x[0] = 0
    x[t] = arg{word}({line} for p in {region})
assume -1 <= g[t,i] <= 1 for t in 1..n, i in 1..k
regret x[n,1] + 10*x[n,2]"""
    played = simulate(load(block(source)), [g], values={"r": RADIUS}, facts=False, curves=False)
    assert played.regret == pytest.approx(point[0] + 10 * point[1], abs=2e-3)


@pytest.mark.slow
@pytest.mark.parametrize(("text", "region"), CASES)
def test_the_best_point_is_proved_to_exist_and_nothing_false_is_proved_of_it(session, text, region):
    word, point, _ = searched(text, region, g := random_vector(text))
    given = f"assume n = 1 and k = 2 and r = {RADIUS} and g[1,1] = {g[0]} and g[1,2] = {g[1]}\n"
    best = f"arg{word}({text} for p in {region})"
    lemmas = f"lemma exists_: exists({best})\nlemma wrong: {best}[1] > {point[0] + 0.01:.5f}"
    program = session.open(block(HEAD + given + lemmas), Tier.FULL_PROOF)
    is_sound = [session.attempt(program.by_name[name]).sound for name in ("exists_", "wrong")]
    session.release()
    assert is_sound == [True, False]


@pytest.mark.parametrize("count", [2, 10, 1_000, 10**6])
def test_newton_s_method_takes_enough_steps(count):
    """The slowest start has one entry at 0, and all the others near the root of their number."""
    for gap in math.sqrt(count) * np.array([0, 0.1, 0.5, 0.9, 0.99, 0.999, 1, 1.01, 2, 1e6]):
        gaps, weights, multiplier = np.array([0, gap]), np.array([1, count - 1]), 1.0
        for _ in range(NEWTON_STEPS):
            squares, cubes = (weights @ (gaps + multiplier) ** -power for power in (2, 3))
            multiplier += squares * (math.sqrt(squares) - 1) / cubes
        assert weights @ (gaps + multiplier) ** -2 == pytest.approx(1, abs=1e-12)
