from proofcheck.program.loading import LIBRARY, library_programs
from proofcheck.prover.laws import LAWS


def test_each_law_that_the_automation_knows_is_stated_where_the_table_says():
    programs = dict(zip(LIBRARY, library_programs(), strict=True))
    assert [law for law, file in LAWS.items() if law not in programs[file].by_name] == []
