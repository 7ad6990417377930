"""A cited result of another file is tested on its own, and the test can fail."""

import json

import pytest
from proof_texts import block, edited
from sweeps import slow

from proofcheck import read_document
from proofcheck.cli.main import main
from proofcheck.program.loading import load
from proofcheck.runs.judging.sample_check import POINTS, check_cited, check_on_samples

TOOLS = """```proof
granted lemma wishful: exp(z) <= 1 + z + z^2/2 for real z
lemma hasty: x^2 >= x for real x
    ?
granted lemma modest: x^2 >= 0 for real x
```
"""


def sampled(text):
    return check_on_samples(load(block(text)).by_name["claim"])


@pytest.fixture
def citing(tmp_path, monkeypatch):
    """Writes a file whose one result cites that one of `TOOLS`."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tools.md").write_text(TOOLS, encoding="utf-8")

    def written(name):
        statement = {
            "wishful": "exp(-u) <= 1 - u + u^2/2\n    by wishful(z = -u)",
            "hasty": "(u + 1)^2 >= u + 1\n    by hasty(x = u + 1)",
            "modest": "u^2 >= 0\n    by modest(x = u)",
        }[name]
        text = f"```proof\nimport tools\ngiven real u > 0\nlemma use: {statement}\n```\n"
        (tmp_path / "use.md").write_text(text, encoding="utf-8")
        return "use.md"

    return written


@pytest.mark.parametrize(
    "name", ["exp3", *map(slow, ["exp3-losses", "exp3-mixed", "exp3-ix", "exp4", "hedge"])]
)
def test_all_that_a_shipped_proof_cites_holds_at_many_points(name):
    program = load(read_document(name))
    samples = check_cited(program.entries)
    assert samples and all(entry.program is not program for entry in samples)
    assert {each.verdict for each in samples.values()} == {"holds"}
    assert all(POINTS / 2 <= each.points <= POINTS for each in samples.values())
    assert samples == check_cited(program.entries)


@pytest.mark.sampled(every=3)
@pytest.mark.parametrize(
    ("file", "name", "old", "new"),
    [
        ("exponential", "exp_second_order", "z <= 0", "z <= 1/10"),
        ("exponential", "exp_second_order", "z^2/2", "z^2/2.1"),
        ("sums", "term_below_sum", ">= 0", ">= -1"),
        ("products", "telescoping_product", "f[b]/f[a-1]", "f[b]/f[a]"),
        ("weights", "weights_on_losses", "log(k)/eta", "0"),
        ("concentration", "exponential_tail", ") <= delta\n", ") <= delta/2\n"),
    ],
)
def test_a_library_theorem_that_is_made_false_is_violated(file, name, old, new):
    found = check_on_samples(load(edited(file, (old, new))).by_name[name])
    assert found.verdict == "violated" and found.counterexample.sides


@pytest.mark.parametrize(
    ("given", "false", "true"),
    [
        ("Z", "E[Z^2] <= E[Z]^2", "E[Z^2] >= E[Z]^2"),
        ("Z[t]", "E[Z[1]^2] <= E[Z[1]]^2", "E[Z[1]^2] >= E[Z[1]]^2"),
        ("Z[t] for t in 1..n", "E[Z[n] | n-1] = Z[n]", "E[E[Z[n] | n-1]] = E[Z[n]]"),
    ],
)
def test_a_random_given_depends_on_the_draws(given, false, true):
    setting = "given integers n >= 1, k >= 1\nprocess P for t in 1..n, i in 1..k\n"
    setting += f"given random {given}\ngranted lemma claim: "
    assert any("after A = " in each for each in sampled(setting + false).counterexample.values)
    assert sampled(setting + true).verdict == "holds"


def test_only_different_points_that_meet_the_hypotheses_are_counted():
    assert sampled("granted lemma claim: 1 <= m <= 3 -> m^2 <= 9 for integer m").points == 3
    assert sampled("granted lemma claim: exp(0) = 1").summary() == "holds at 1 sampled point"
    empty = sampled("granted lemma claim: x^2 < 0 -> x = 7 for real x")
    assert (empty.verdict, empty.points) == ("inconclusive", 0)


def test_what_cannot_be_sampled_is_not_said_to_hold():
    found = check_on_samples(load(read_document("expectation")).by_name["expect_tower"])
    assert found.verdict == "not applicable" and "cannot be sampled" in found.summary()


def test_a_statement_with_no_value_is_not_called_false():
    assert "has no value" in sampled("granted lemma claim: x/x = 1 for real x").fault


@pytest.mark.parametrize(("name", "values"), [("wishful", "z = 1"), ("hasty", "x = 1/2")])
def test_a_false_import_fails_though_the_line_that_cites_it_is_true(citing, capsys, name, values):
    assert main(["check", citing(name)]) == 1
    said = capsys.readouterr().out
    assert f"{name}  [from tools.md; test: violated]" in said
    assert f"counterexample: {values}\n" in said
    assert main(["check", "use.md", "--no-runs"]) == 3
    assert "test:" not in capsys.readouterr().out


def test_a_test_that_holds_proves_nothing(citing, capsys):
    assert main(["check", citing("modest")]) == 3
    assert "granted   modest  [from tools.md; test: holds at 50" in capsys.readouterr().out


def test_the_json_has_each_test(citing, capsys):
    main(["check", citing("wishful"), "--json"])
    (found,) = json.loads(capsys.readouterr().out)["samples"]
    assert (found["name"], found["verdict"]) == ("wishful", "violated")
    assert found["counterexample"] == {"z": "1"}


def test_a_report_fails_as_the_check_does(citing, capsys, tmp_path):
    assert main(["report", citing("wishful"), "-o", "out.md"]) == 1
    assert "tools.md:2:1: the statement is false at a sampled point." in capsys.readouterr().err
    assert "Violated in a test" in (tmp_path / "out.md").read_text("utf-8")
    assert main(["report", "use.md", "-o", "out.md", "--no-runs"]) == 3
    assert "test:" not in (tmp_path / "out.md").read_text("utf-8")
