"""The differential test at length: python tests/benchmarks/differential.py [FILES [FIRST_SEED]]"""

import gc
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "differential"))

from agreement import Disagreement, HurriedSession, compare

from proofcheck.program.memory import OBJECTS_BETWEEN_COLLECTIONS


def main(files=20_000, first_seed=0):
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    counts = Counter()
    with HurriedSession() as session, tempfile.TemporaryDirectory() as folder:
        for seed in range(first_seed, first_seed + files):
            try:
                counts += compare(seed, session, Path(folder))
            except Disagreement as error:
                print(error, end="\n\n", flush=True)
                counts["DISAGREEMENTS"] += 1
            except Exception:
                print(f"seed {seed}: {traceback.format_exc()}", flush=True)
                counts["DISAGREEMENTS"] += 1
    print(f"{files} files, with two lemmas each")
    for what, count in sorted(counts.items()):
        print(f"{count:8} {what}")
    return 1 if counts["DISAGREEMENTS"] else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
