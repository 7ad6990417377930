"""A result whose hypotheses may hold nowhere is never shown as plainly proved."""

from proof_texts import block

from proofcheck import Verdict, read_document
from proofcheck.cli.main import main

# No cube is the sum of two others, but the checker cannot know that.
FERMAT = """```proof
given integers a > 0, b > 0, c > 0
assume a^3 + b^3 = c^3
theorem positive: a + b > 0
```"""


def test_hypotheses_that_the_proof_s_own_lines_contradict(session):
    text = """
    given real z <= 0
    assume exp(z) > 1 + z + z^2/2
    lemma l: 0 = 1
        have exp(z) <= 1 + z + z^2/2 by exp_second_order
    """
    (result,) = session.check(block(text)).results
    assert result.verdict is Verdict.UNDECIDED
    assert [each.kind for each in result.failures] == ["contradictory"]


def test_a_verdict_says_when_no_instance_is_found(tmp_path, capsys):
    (tmp_path / "cubes.md").write_text(FERMAT, encoding="utf-8")
    assert main(["check", str(tmp_path / "cubes.md")]) == 0
    assert "proved, but no instance found: positive" in capsys.readouterr().out


def test_hypotheses_about_functions_have_an_instance(session):
    results = session.check(read_document("expectation")).results
    assert [each.name for each in results if each.lacks_instance] == []
