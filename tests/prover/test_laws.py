from proofcheck.program.loading import LIBRARY, library_programs
from proofcheck.program.translation.statements import statement_term
from proofcheck.prover.laws import LAWS


def test_no_two_results_of_the_library_say_the_same():
    """A theorem names the laws that it uses only by their statements."""
    results = [each for program in library_programs() for each in program.entries if each.opened]
    assert len(set(map(statement_term, results))) == len(results)


def test_each_law_that_the_automation_knows_is_stated_where_the_table_says():
    programs = dict(zip(LIBRARY, library_programs(), strict=True))
    assert [law for law, file in LAWS.items() if law not in programs[file].by_name] == []
