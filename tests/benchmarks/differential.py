"""The differential test at length: python tests/benchmarks/differential.py [FILES [FIRST_SEED]]

Each file on which they disagree is stored in `disagreements/`, in the current folder. Once the
fault is mended, move it to `tests/data/disagreements/`, under a name that says what it shows.
"""

import gc
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
sys.path.insert(0, str(Path(__file__).parent.parent / "differential"))

from agreement import Disagreement, HurriedSession, compare
from generated_files import generated
from stored_files import store

from proofcheck.program.recursion_limit import OBJECTS_BETWEEN_COLLECTIONS


def main(files=20_000, first_seed=0):
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    counts = Counter()
    with HurriedSession() as session, tempfile.TemporaryDirectory() as folder:
        for seed in range(first_seed, first_seed + files):
            file = generated(seed)
            try:
                counts += compare(seed, session, Path(folder), file)
            except Exception as error:
                is_foreseen = isinstance(error, Disagreement)
                print(
                    error if is_foreseen else f"seed {seed}: {traceback.format_exc()}", flush=True
                )
                counts["DISAGREEMENTS"] += 1
                store(file, seed, Path("disagreements", str(seed)))
    print(f"{files} files")
    for what, count in sorted(counts.items()):
        print(f"{count:8} {what}")
    return 1 if counts["DISAGREEMENTS"] else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
