"""python tests/benchmarks/checking.py [cold] [others] [scaling] [seeds] [claims] [replay]"""

import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

import proofcheck

COMMAND = [sys.executable, "-m", "proofcheck"]
DATA = Path(__file__).parent.parent / "data"
PROOFS = [
    "exp3-losses",
    "hedge",
    "exp3-mixed",
    "exp4",
    "exp3-ix",
    "etc",
    "ucb",
    "lower-bound",
    "ucb1",
    "thompson",
    "ftrl",
    "ogd",
    "tsallis-inf",
]
SEEDED = """
import sys
from proofcheck import Session
from proofcheck.syntax.documents import read_document
checked = Session(seed=int(sys.argv[1])).check(read_document(sys.argv[2]))
print([(result.name, result.verdict.value) for result in checked.results])
sys.exit(checked.verdict.exit_code)
"""


def timed(command, code=0):
    start = time.perf_counter()
    finished = subprocess.run(command, capture_output=True)
    assert finished.returncode == code, (command, finished.stdout[-400:], finished.stderr[-400:])
    return time.perf_counter() - start


def peak_megabytes(command):
    """Of the process and its Z3 together."""
    process, peak = psutil.Popen(command, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        except psutil.Error:
            pass
        time.sleep(0.05)
    return peak / 1e6


def cold():
    """Each command starts afresh. The first round fills the cache folder, and is not counted."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        commands = {
            "import sympy, z3": [sys.executable, "-c", "import sympy, z3"],
            "claim": [*COMMAND, "claim", "1 + x <= exp(x)"],
            "check": [*COMMAND, "check"],
            "check --no-runs": [*COMMAND, "check", "--no-runs"],
            "check ucb": [*COMMAND, "check", "ucb"],
            "check --fresh": [*COMMAND, "check", "--fresh"],
            "report": [*COMMAND, "report", "-o", str(Path(folder) / "exp3.html")],
        }
        _, *rounds = ({name: timed(each) for name, each in commands.items()} for _ in range(4))
    medians = {name: statistics.median(each[name] for each in rounds) for name in commands}
    for name, seconds in medians.items():
        print(f"{name:20} {seconds:5.2f} s  {seconds / medians['import sympy, z3']:5.1f}x")
    print(f"peak memory of check --fresh: {peak_megabytes(commands['check --fresh']):.0f} MB")


def others():
    for name in PROOFS:
        print(f"check {name} --fresh: {timed([*COMMAND, 'check', name, '--fresh']):.1f} s")


def replay():
    with tempfile.TemporaryDirectory() as folder:
        print(f"replay exp3: {timed([*COMMAND, 'replay', 'exp3', '-o', folder]):.0f} s")


def scaling():
    def lemma(number):
        reason = f"step{number - 1}" if number else "exp_tangent"
        return f"lemma step{number}: x - {number} <= exp(x)\n    by {reason}\n"

    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        for count in (150, 1500):
            path = Path(folder) / f"many{count}.md"
            path.write_text(f"```proof\ngiven real x\n{''.join(map(lemma, range(count)))}```\n")
            seconds.append(timed([*COMMAND, "check", str(path)]))
            print(f"{count} lemmas: {seconds[-1]:.1f} s")
    print(f"ten times the lemmas take {seconds[1] / seconds[0]:.1f} times as long")


def seeds():
    verdicts = set()
    for seed in range(20):
        environment = {**os.environ, "PYTHONHASHSEED": str(seed + 1)}
        command = [sys.executable, "-c", SEEDED, str(seed), "exp3"]
        verdicts.add(
            subprocess.run(command, capture_output=True, env=environment, check=True).stdout
        )
    print(f"20 pairs of a Z3 seed and a hash seed: all proved, {len(verdicts)} list of verdicts")


def claims():
    for name in ("claims.jsonl", "more_claims.jsonl"):
        seconds = {}
        for claim in map(json.loads, (DATA / name).read_text().splitlines()):
            givens = [f"--given={each}" for each in claim["given"]]
            command = [*COMMAND, "claim", *givens, "--", claim["goal"]]
            seconds[claim["id"]] = timed(command, 0 if claim["true"] else 1)
        slowest, median = max(seconds, key=seconds.get), statistics.median(seconds.values())
        print(f"{name}: {len(seconds)} settled, median {median:.1f} s,", end=" ")
        print(f"slowest {seconds[slowest]:.1f} s ({slowest})")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (cold, others, scaling, seeds, claims, replay)}
    # As `pip install` does, since an editable install may have no bytecode.
    compileall.compile_dir(Path(proofcheck.__file__).parent, quiet=1)
    for part in sys.argv[1:] or parts:
        parts[part]()
