"""A fault in reading a file is refused, or else shows in the printed statement."""

from pathlib import Path

import pytest
from planted_faults import FAULTS, outcome_of

import proofcheck


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        ("a dropped hypothesis", "refused"),
        ("a shifted range", "shown"),
        ("a captured name", "refused"),
        ("a skipped obligation", "refused"),
        ("a narrowed adversary", "refused"),
        ("a round that sees the future", "refused"),
        ("a `with` that changes every entry", "shown"),
    ],
)
def test_a_planted_fault(name, outcome):
    assert outcome_of(name) == outcome


def test_each_fault_still_has_its_place():
    package = Path(proofcheck.__file__).parent
    texts = {e.module: (package / f"{e.module}.py").read_text("utf-8") for e in FAULTS.values()}
    assert [name for name, fault in FAULTS.items() if fault.old not in texts[fault.module]] == []
