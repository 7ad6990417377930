"""Times grading as a user runs it, and sets every shipped result as an exercise.

python tests/benchmarks/teaching.py grade    100 submissions of steps 2.3 and 3.1, on two workers
python tests/benchmarks/teaching.py load     the same as it is, and on one core that is kept busy
python tests/benchmarks/teaching.py sweep [PROOF...]   each result at each level, blank and solved
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import product
from pathlib import Path

import psutil

from proofcheck.checking.session import Session
from proofcheck.syntax.documents import parse_document, read_document, shipped_names
from proofcheck.teaching.exercises import LEVELS, read_exercise
from proofcheck.teaching.grading.standard import standard_of
from proofcheck.teaching.grading.submissions import mark_text
from proofcheck.teaching.setting.choosing import set_exercise
from proofcheck.teaching.setting.composing import Request

COMMAND = [sys.executable, "-m", "proofcheck"]
SET = ("2.3", "3.1")
# What a class hands in: how many of each, the change to the model solution, and its verdict.
CLASS = [
    (55, "", "", "complete"),
    (8, "= 1 - (1 - X[t])", "= 1 + (1 - X[t])", "refuted"),
    (8, "= sum(y[t,a]^2 for a in 1..k)  ", "= sum(y[t,a] for a in 1..k)  ", "refuted"),
    (4, "by definition of Yhat", "by algebra", "undecided"),
    (4, "by draw", "by algebra", "undecided"),
    (8, "by tower", "by ?", "open"),
    (3, "by tower", "by towre", "unreadable"),
    (2, "by definition of Xhat", "by definition, draw, tower, rewards", "sketch"),
    (4, "by round_variance", "by auto", "rejected"),
    (4, "k >= 2", "k >= 3", "rejected"),
]


def hand_in(folder: Path) -> list[str]:
    """Writes the exercise and the class, and returns the verdicts that are due."""
    with Session() as session:
        sheet = set_exercise(session, read_document("exp3"), Request(SET))
    (folder / "hw.md").write_text(sheet.blank, encoding="utf-8")
    (folder / "in").mkdir()
    kinds = [kind for count, *kind in CLASS for _ in range(count)]
    random.Random(0).shuffle(kinds)
    for number, (old, new, _) in enumerate(kinds):
        assert old in sheet.solved, old
        text = sheet.solved.replace(old, new)
        (folder / "in" / f"{number:03}.md").write_text(text, encoding="utf-8")
    return [verdict for *_, verdict in kinds]


def graded(folder: Path, jobs: int) -> list[dict]:
    arguments = ["grade", "--against", "hw.md", "in", "--json", "--jobs", str(jobs)]
    start, before, load = time.perf_counter(), os.times(), psutil.getloadavg()[0]
    done = subprocess.run([*COMMAND, *arguments], cwd=folder, capture_output=True, check=False)
    seconds = time.perf_counter() - start
    submissions = json.loads(done.stdout)["submissions"]
    print(f"{len(submissions)} submissions in {seconds:.1f} s, from load {load:.1f}")
    # Unlike the time on the clock, this hardly depends on what else the machine is doing.
    print(f"processor time {sum(os.times()[2:4]) - sum(before[2:4]):.1f} s")
    print(dict(Counter(each["verdict"] for each in submissions)))
    return submissions


def grade(folder: Path) -> None:
    due = hand_in(folder)
    assert [each["verdict"] for each in graded(folder, jobs=2)] == due


def load(folder: Path) -> None:
    """Five workers and three busy loops share one core. Every mark and message must be the same."""
    hand_in(folder)
    idle = graded(folder, jobs=2)
    psutil.Process().cpu_affinity([0])
    loops = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(3)]
    try:
        loaded = graded(folder, jobs=5)
    finally:
        for each in loops:
            each.kill()
    same = sum(first == second for first, second in zip(idle, loaded, strict=True))
    print(f"{same} of {len(idle)} are the same")
    assert same == len(idle)


def sweep(names: list[str]) -> None:
    with Session(explain=False) as session:
        for name in names or [each for each in shipped_names() if "/" not in each]:
            source, wrong = read_document(name), []
            for lemma, level in product(source.lemmas, LEVELS):
                sheet = set_exercise(session, source, Request([lemma.name], level))
                standard = standard_of(read_exercise(parse_document(sheet.blank)))
                for text, expected in ((sheet.blank, "open"), (sheet.solved, "complete")):
                    marked = mark_text(session, standard, text)
                    if marked.status != expected:
                        wrong.append(f"  {lemma.name}, {level}: {marked.remarks()}")
            summary = f"{name}: {len(source.lemmas)} results, {len(wrong)} wrong"
            print(summary, *wrong, sep="\n", flush=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["sweep", *proofs]:
            sweep(proofs)
        case ["grade" | "load" as name]:
            with tempfile.TemporaryDirectory() as scratch:
                {"grade": grade, "load": load}[name](Path(scratch))
        case _:
            sys.exit(__doc__)
