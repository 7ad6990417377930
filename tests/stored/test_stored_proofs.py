"""What a released version rightly proved stays proved, and so does each draft and case."""

import pytest
from stored_lines import DATA, proof_files, proved_in, recorded

from proofcheck import Session, read_document

RECORD = recorded()


@pytest.fixture(scope="module")
def unexplaining():
    with Session(explain=False) as session:
        yield session


@pytest.mark.slow
@pytest.mark.parametrize("name", RECORD)
def test_no_line_is_lost(unexplaining, name):
    assert set(RECORD[name]) - proved_in(name, unexplaining) == set()


def test_each_file_is_in_the_record():
    assert proof_files() == sorted(RECORD)


@pytest.mark.slow
def test_a_case_that_pins_an_integer_to_one_value(session):
    assert session.check(read_document(DATA / "verdicts" / "once-proved.md")).verdict == "proved"
