"""Judges every mutant of the Exp3 proof: python tests/benchmarks/mutation_score.py [STRIDE]"""

import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from mutation import exp3_mutants, judged

from proofcheck.checking.session import Session


def main(stride):
    counts = Counter()
    with Session(suggest=False) as session:
        for mutant in exp3_mutants()[::stride]:
            outcome = judged(session, mutant)
            counts[outcome] += 1
            if outcome in ("PROVED", "only undecided"):
                print(f"{outcome}: {mutant}", flush=True)
    print(dict(counts))
    return 1 if counts["PROVED"] else 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 1))
