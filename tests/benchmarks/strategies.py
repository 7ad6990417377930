"""What each strategy earns on the stored proof files: python tests/benchmarks/strategies.py"""

import gc
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "stored"))

from stored_lines import DATA, proof_files

from proofcheck import InputError, Session, read_document
from proofcheck.program.recursion_limit import OBJECTS_BETWEEN_COLLECTIONS
from proofcheck.prover.tactics.strategies import STRATEGIES
from proofcheck.syntax.printer import show


def main():
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    lines = {}
    with Session(explain=False) as session:
        for name in proof_files():
            try:
                results = session.check(read_document(DATA / name)).results
            except InputError:
                continue
            # Most lines stand in several releases.
            lines |= {(each.name, show(e.statement)): e for each in results for e in each.lines}
    closed, in_vain = Counter(), Counter()
    for line in lines.values():
        closed.update(line.closed_by)
        in_vain.update(dict(line.tried_in_vain))
    print(f"{len(lines)} lines\n{'in proofs':>10} {'in vain':>8}")
    for strategy in STRATEGIES:
        print(f"{closed[strategy.name]:10} {in_vain[strategy.name]:8}  {strategy.name}")
    return lines


if __name__ == "__main__":
    main()
