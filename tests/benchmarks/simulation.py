"""Times the simulator against river's Exp3, in one process. Needs the `benchmark` extra.

python tests/benchmarks/simulation.py            speed, and how it scales
python tests/benchmarks/simulation.py --memory   also the peak memory of a million rounds
"""

import subprocess
import sys
import time
from collections.abc import Callable

import numpy as np
import psutil
from river import bandit

from proofcheck.runs.simulation import simulate
from proofcheck.syntax.documents import read_document

ROUNDS, ARMS, RUNS = 10_000, 10, 1_000
RIVER_RUNS = 5
REPEATS = 3


def seconds(work: Callable[[], object]) -> float:
    """The least processor time of a few repeats, which other programs disturb little."""
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def river_seconds_per_round() -> float:
    coins = np.random.default_rng(0).random((ROUNDS, ARMS)) < np.linspace(0.7, 0.3, ARMS)
    table, arms = coins.astype(float).tolist(), list(range(ARMS))

    def play() -> None:
        for seed in range(RIVER_RUNS):
            policy = bandit.Exp3(gamma=0.05, seed=seed)
            for rewards in table:
                arm = policy.pull(arms)
                policy.update(arm, rewards[arm])

    return seconds(play) / (RIVER_RUNS * ROUNDS)


def peak_megabytes() -> float:
    command = ["-m", "proofcheck", "simulate", "-n", "1000000", "-k", str(ARMS), "--no-facts"]
    process = psutil.Popen([sys.executable, *command], stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        try:
            peak = max(peak, process.memory_info().rss)
        except psutil.NoSuchProcess:
            break
        time.sleep(0.05)
    if process.wait():
        raise SystemExit("the long simulation failed")
    return peak / 1e6


def main() -> None:
    document = read_document("exp3")

    def timed(n: int = ROUNDS, k: int = ARMS, runs: int = RUNS, facts: bool = False) -> float:
        return seconds(lambda: simulate(document, n=n, k=k, runs=runs, facts=facts, curves=False))

    river, plain = river_seconds_per_round(), timed()
    ours = plain / (ROUNDS * RUNS)
    print(f"river       {1 / river:12,.0f} rounds/s")
    print(f"no facts    {1 / ours:12,.0f} rounds/s: {river / ours:.1f} times river ({plain:.2f} s)")
    checked = simulate(document, n=ROUNDS, k=ARMS, runs=RUNS, curves=False)
    lines = [*checked.facts.values(), *checked.facts.links.values()]
    partial = sum(line.verdict == "holds" and line.reason is not None for line in lines)
    print(
        f"with facts  {timed(facts=True) / plain:.1f} times as long, on {checked.checked_runs} "
        f"whole runs ({partial} lines checked only in part)"
    )
    print(f"twice n     {timed(n=2 * ROUNDS) / plain:.2f} times as long")
    print(f"twice k     {timed(k=2 * ARMS) / plain:.2f} times as long")
    print(f"twice runs  {timed(runs=2 * RUNS) / plain:.2f} times as long")
    if "--memory" in sys.argv:
        print(f"n = 1,000,000: at most {peak_megabytes():.0f} MB")


if __name__ == "__main__":
    main()
