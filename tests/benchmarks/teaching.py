"""Times grading and --watch as a user runs them, and sets every shipped result as an exercise.

python tests/benchmarks/teaching.py grade    100 submissions of steps 2.3 and 3.1, on two workers
python tests/benchmarks/teaching.py watch    from a save to its report, for each step of Exp3
python tests/benchmarks/teaching.py sweep [PROOF...]   each result at each level, blank and solved
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from proofcheck.checking.session import Session
from proofcheck.syntax.documents import parse_document, read_document, shipped_names
from proofcheck.teaching.exercises import LEVELS, read_exercise
from proofcheck.teaching.grading.submissions import mark_text, standard_of
from proofcheck.teaching.setting.choosing import choose, set_exercise
from proofcheck.teaching.setting.composing import Request

COMMAND = [sys.executable, "-m", "proofcheck"]
SAVES = 3
SET = ("2.3", "3.1")
# What a class hands in: how many of each, the change to the model solution, and its verdict.
CLASS = [
    (55, "", "", "complete"),
    (8, "= 1 - (1 - X[t])", "= 1 + (1 - X[t])", "refuted"),
    (8, "= sum(y[t,a]^2 for a in 1..k)  ", "= sum(y[t,a] for a in 1..k)  ", "refuted"),
    (4, "by definition of Yhat", "by algebra", "undecided"),
    (4, "by draw", "by algebra", "undecided"),
    (8, "by tower", "by ?", "open"),
    (5, "by tower", "by towre", "unreadable"),
    (4, "by round_variance", "by auto", "rejected"),
    (4, "k >= 2", "k >= 3", "rejected"),
]


def grade(folder: Path) -> None:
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
    arguments = ["grade", "--against", "hw.md", "in", "--json", "--jobs", "2"]
    start, before, load = time.perf_counter(), os.times(), psutil.getloadavg()[0]
    done = subprocess.run([*COMMAND, *arguments], cwd=folder, capture_output=True, check=False)
    seconds = time.perf_counter() - start
    verdicts = [each["verdict"] for each in json.loads(done.stdout)["submissions"]]
    print(f"{len(verdicts)} submissions in {seconds:.1f} s, from load {load:.1f}")
    # Unlike the time on the clock, this hardly depends on what else the machine is doing.
    print(f"processor time {sum(os.times()[2:4]) - sum(before[2:4]):.1f} s")
    print(dict(Counter(verdicts)))
    assert verdicts == [verdict for *_, verdict in kinds]


def watch(folder: Path) -> None:
    source = read_document("exp3")
    with Session() as session:
        module = session.open(source)
        steps = dict.fromkeys(lemma.step for lemma in source.lemmas)
        composers = {step: choose(session, module, Request([step]))[0] for step in steps}
    path = folder / "hw.md"
    path.write_text(next(iter(composers.values())).text(), encoding="utf-8")
    arguments = [*COMMAND, "check", str(path), "--watch"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, encoding="utf-8") as watcher:
        try:
            _report(watcher)
            _save(watcher, path, path.read_text(encoding="utf-8") + "\n")
            for step, composer in composers.items():
                solved = composer.solution()
                times = [_save(watcher, path, solved + "\n" * each) for each in range(SAVES)]
                assert all("complete, given" in text or "complete." in text for _, text in times)
                first, middle = times[0][0], statistics.median(each for each, _ in times)
                print(f"step {step}: first save {first:.2f} s, median {middle:.2f} s")
                for _, old, new, verdict in CLASS if step in SET else ():
                    if verdict in ("refuted", "undecided") and old in solved:
                        seconds, text = _save(watcher, path, solved.replace(old, new))
                        assert verdict in text
                        print(f"  with a line that is {verdict}: {seconds:.2f} s")
        finally:
            watcher.kill()
    print(f"load {psutil.getloadavg()[0]:.1f}")


def _save(watcher: subprocess.Popen, path: Path, text: str) -> tuple[float, str]:
    path.write_text(text, encoding="utf-8")
    start = time.perf_counter()
    report = _report(watcher)
    return time.perf_counter() - start, report


def _report(watcher: subprocess.Popen) -> str:
    lines = []
    for line in watcher.stdout:
        if "Waiting for a save" in line:
            return "".join(lines)
        lines.append(line)
    raise RuntimeError("the watcher ended")


def sweep(names: list[str]) -> None:
    with Session(explain=False) as session:
        for name in names or [each for each in shipped_names() if "/" not in each]:
            source = read_document(name)
            module = session.open(source)
            chosen = {
                (lemma.name, level): choose(session, module, Request([lemma.name], level))[0]
                for lemma in source.lemmas
                for level in LEVELS
            }
            wrong = []
            for (result, level), composer in chosen.items():
                standard = standard_of(read_exercise(parse_document(composer.text())))
                # The solution is the same text at every level.
                cases = [(composer.text(), "open"), (composer.solution(), "complete")]
                for text, expected in cases[: 2 if level == "proof" else 1]:
                    marked = mark_text(session, standard, text)
                    if marked.status != expected:
                        wrong.append(f"  {result}, {level}: {marked.remarks()}")
            print(f"{name}: {len(source.lemmas)} results, {len(wrong)} wrong", *wrong, sep="\n")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["sweep", *proofs]:
            sweep(proofs)
        case ["grade" | "watch" as name]:
            with tempfile.TemporaryDirectory() as scratch:
                {"grade": grade, "watch": watch}[name](Path(scratch))
        case _:
            sys.exit(__doc__)
