"""Judges every mutant: python tests/benchmarks/mutation_score.py [exp3|FORMS [STRIDE]]

FORMS is short-forms or set-forms.
"""

import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from mutation import SHORT_FORMS, exp3_mutants, judged, short_form_mutants

from proofcheck.checking.session import Session


def main(proof="exp3", stride="1"):
    file = SHORT_FORMS.with_name(f"{proof}.md")
    mutants = exp3_mutants() if proof == "exp3" else short_form_mutants(file=file)
    counts = Counter()
    with Session() as session:
        for mutant in mutants[:: int(stride)]:
            outcome = judged(session, mutant, searches_all=proof != "exp3")
            counts[outcome] += 1
            if outcome in ("PROVED", "only undecided"):
                print(f"{outcome}: {mutant}", flush=True)
    print(dict(counts))
    return 1 if counts["PROVED"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
