import ast
from pathlib import Path

import pytest

from proofcheck import prover
from proofcheck.program.loading import LIBRARY, library_programs
from proofcheck.program.translation.statements import statement_term
from proofcheck.prover.laws import LAWS, is_law


def test_no_two_results_of_the_library_say_the_same():
    """A theorem names the laws that it uses only by their statements."""
    results = [each for program in library_programs() for each in program.entries if each.opened]
    assert len(set(map(statement_term, results))) == len(results)


def test_each_law_that_the_automation_knows_is_stated_where_the_table_says():
    programs = dict(zip(LIBRARY, library_programs(), strict=True))
    assert [law for law, file in LAWS.items() if law not in programs[file].by_name] == []


def test_each_law_that_the_source_asks_for_by_name_is_known():
    """A name that is put together as the prover runs is checked then, by `is_law`."""
    asked = []
    for path in Path(prover.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            called = isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2]
            if called in ("law", "stated", "use"):
                name = node.args[called == "use"]
                asked += [name.value] if isinstance(name, ast.Constant) else []
    assert len(asked) > 30
    assert [name for name in asked if name not in LAWS] == []


def test_a_mistyped_law_is_an_error_but_a_total_may_lack_one():
    assert is_law("sum_strict") and not is_law("max_strict") and not is_law("sqrt_of_sqrt")
    with pytest.raises(LookupError, match="sum_strikt"):
        is_law("sum_strikt")
