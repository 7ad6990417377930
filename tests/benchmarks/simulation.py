"""Times the simulator beside river's Exp3, in one process. Needs the `benchmark` extra.

python tests/benchmarks/simulation.py            speed, with and without numba
python tests/benchmarks/simulation.py --seeds    the shipped proofs' facts, on 200 seeds
"""

import math
import sys
import time
from collections import Counter
from collections.abc import Callable

import numba  # noqa: F401  Its import is start-up, and is not to count as compiling.
import numpy as np
from river import bandit

from proofcheck import adversaries
from proofcheck.program.loading import load
from proofcheck.runs.execution import native
from proofcheck.runs.simulation import simulate
from proofcheck.syntax.documents import read_document

ARMS, REPEATS = 10, 3
MANY, ONE = {"n": 10_000, "runs": 1_000}, {"n": 3_000_000, "runs": 1}
GAMES = [
    ("exp3", "bernoulli"),
    ("exp3", "punish-favourite"),
    ("ucb", "bernoulli"),
    ("exp4", "bernoulli"),
    ("exp3-mixed", "uniform"),
]
PROOFS = ["exp3", "exp3-losses", "exp3-mixed", "exp3-ix", "exp4", "ucb", "etc", "lower-bound"]


def seconds(work: Callable[[], object], repeats: int = REPEATS) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def river_seconds_per_round() -> float:
    coins = np.random.default_rng(0).random((50_000, ARMS)) < np.linspace(0.7, 0.3, ARMS)
    table, arms = coins.astype(float).tolist(), list(range(ARMS))

    def play() -> None:
        policy = bandit.Exp3(gamma=0.05, seed=0)
        for rewards in table:
            arm = policy.pull(arms)
            policy.update(arm, rewards[arm])

    return seconds(play) / len(table)


def timed(name: str, adversary: str, repeats: int = REPEATS, facts: bool = False, **sizes) -> float:
    program = load(read_document(name))
    return seconds(
        lambda: simulate(program, adversary, k=ARMS, facts=facts, curves=False, **sizes), repeats
    )


def speed() -> None:
    river = river_seconds_per_round()
    print(f"river: {1 / river:,.0f} rounds a second. The rest is in multiples of that.")

    def ratio(name: str, adversary: str, sizes: dict[str, int], facts: bool = False) -> float:
        return river * sizes["n"] * sizes["runs"] / timed(name, adversary, facts=facts, **sizes)

    native.COMPILING_SECONDS = math.inf
    many, one = (ratio(*GAMES[0], sizes) for sizes in (MANY, {"n": 20_000, "runs": 1}))
    print(f"exp3 without numba: many runs {many:.0f}, one run {one:.2f}")
    native.COMPILING_SECONDS = 0
    for game in GAMES:
        compiling = [timed(*game, repeats=1, n=10, runs=sizes["runs"]) for sizes in (MANY, ONE)]
        many, one = (ratio(*game, sizes) for sizes in (MANY, ONE))
        print(
            f"{' against '.join(game)}: many runs {many:.0f}, one run {one:.0f}; "
            f"compiling {compiling[0]:.1f} s and {compiling[1]:.1f} s"
        )
    print(f"exp3 with facts: many runs {ratio(*GAMES[0], MANY, facts=True):.0f}")


def seeds() -> None:
    """Exp3 gets every seed, and each of the others every tenth."""
    names, verdicts = list(adversaries.built_in()), Counter()
    programs = {name: load(read_document(name)) for name in PROOFS}
    for seed in range(200):
        games = [("exp3", names[seed % len(names)])]
        games += [(name, "bernoulli") for name in PROOFS[1:] if seed % 10 == 0]
        for name, adversary in games:
            facts = simulate(programs[name], adversary, seed=seed, curves=False).facts
            lines = (*facts.values(), *facts.links.values())
            verdicts.update((name, line.verdict.value) for line in lines)
    for (name, verdict), count in sorted(verdicts.items()):
        print(f"{name:12} {verdict:15} {count:,}")


if __name__ == "__main__":
    seeds() if "--seeds" in sys.argv else speed()
