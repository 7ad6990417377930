"""Times --watch in a terminal, from a save to its report.

python tests/benchmarks/watching.py [PROOF]

Each step of the proof, by default Exp3, is set as an exercise and its solution is saved. Then each
of its lines loses its reasons in turn, and each of its links gets a wrong side.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import psutil

from proofcheck.checking.session import Session
from proofcheck.syntax.documents import read_document
from proofcheck.teaching.setting.choosing import set_exercise
from proofcheck.teaching.setting.composing import Request

TYPING_SECONDS = 1
TERMINAL = {**os.environ, "FORCE_COLOR": "1", "NO_COLOR": "1", "TERM": "xterm"}
VERDICTS = ("error:", "is false", "undecided")
# What is replaced, and by what.
EDITS = [(r"(?<=  )by (?!algebra|square\b).*", "by algebra"), (r"(?m)^ +<?= ", r"\g<0>-1 + ")]


class Report(NamedTuple):
    seconds: float
    verdict: str


def reports(watcher):
    """The first and the last report on a save. They are one unless a tier was deferred."""
    start, text, found = time.perf_counter(), "", []
    for line in watcher.stdout:
        text += line
        if "Checked briefly in" in line or "Waiting for a save" in line:
            verdict = next((e for e in VERDICTS if e in text), "right")
            found.append(Report(time.perf_counter() - start, verdict))
            text = ""
        if "Waiting for a save" in line:
            return found[0], found[-1]
    raise RuntimeError("the watcher ended")


def versions(solved):
    yield "a whole step", solved
    for pattern, replacement in EDITS:
        for found in re.finditer(pattern, solved):
            edited = solved[: found.start()] + found.expand(replacement) + solved[found.end() :]
            yield "one line", edited


def measured(path, sheets):
    """The reports, by what was saved and by the verdict that it got in the end."""
    path.write_text(sheets[0].blank, encoding="utf-8")
    arguments = [sys.executable, "-m", "proofcheck", "check", str(path), "--watch"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    found = defaultdict(list)
    with subprocess.Popen(arguments, env=TERMINAL, **pipes) as watcher:
        try:
            reports(watcher)
            # The library is proved after the first report, unless it is remembered.
            path.write_text(sheets[0].blank + "\n", encoding="utf-8")
            reports(watcher)
            for kind, text in (each for sheet in sheets for each in versions(sheet.solved)):
                time.sleep(TYPING_SECONDS)
                path.write_text(text, encoding="utf-8")
                first, last = reports(watcher)
                found[kind, last.verdict].append((first, last))
        finally:
            watcher.kill()
    return found


def spread(found):
    seconds = [each.seconds for each in found]
    return f"median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s"


def main(proof="exp3"):
    source = read_document(proof)
    with Session() as session:
        steps = dict.fromkeys(lemma.step for lemma in source.lemmas)
        sheets = [set_exercise(session, source, Request([step])) for step in steps]
    with tempfile.TemporaryDirectory() as folder:
        found = measured(Path(folder) / "hw.md", sheets)
    for (kind, verdict), pairs in sorted(found.items()):
        firsts, lasts = zip(*pairs, strict=True)
        late = sum(each.seconds > 0.5 for each in firsts)
        changed = sum(each.verdict != verdict for each in firsts)
        print(f"{kind}, {verdict}: {len(pairs)} saves")
        print(f"  first report: {spread(firsts)}; {late} after 0.5 s; {changed} changed later")
        print(f"  last report:  {spread(lasts)}")
    print(f"load {psutil.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
