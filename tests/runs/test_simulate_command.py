import csv
import json
import math
import os
import subprocess
import sys
from pathlib import Path

import pytest

from proofcheck.cli.main import main
from proofcheck.program.loading import load
from proofcheck.runs.instances.model import model_of
from proofcheck.runs.instances.parameters import bound_at
from proofcheck.runs.run import record
from proofcheck.runs.simulation import simulate
from proofcheck.syntax.errors import InputError

IMPLICIT = str(Path(__file__).parent / "blocks" / "implicit.md")
HEDGE = str(Path(__file__).parent / "blocks" / "hedge.md")
SMALL = ("-n", "30", "-k", "3", "--runs", "20")


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("two.csv").write_text("a,b\n1,0\n1,0\n")

    def run(*arguments):
        code = main(["simulate", *arguments])
        printed = capsys.readouterr()
        return code, printed.out + printed.err

    return run


def test_json_for_an_exact_table(command):
    code, printed = command("--rewards", "two.csv", "--exact", "--json")
    result = json.loads(printed)
    assert (code, result["n"], result["k"], result["stderr"]) == (0, 2, 2, 0)
    assert result["regret"] == pytest.approx(0.867759100298, abs=1e-9)
    assert result["eta"] == pytest.approx(math.sqrt(math.log(2) / 2))
    assert result["bound"] == pytest.approx(math.sqrt(8 * math.log(2)))
    assert {fact["verdict"] for fact in result["facts"]} == {"holds"}
    assert {"name": "unbiased", "step": "2.2"}.items() <= result["facts"][7].items()


def test_the_bound_is_for_the_rate_in_use(command):
    result = json.loads(command(*SMALL, "--eta", "1/2", "--json")[1])
    assert result["bound"] == pytest.approx(2 * math.log(3) + 22.5)
    assert result["facts"][-1]["verdict"] == "not applicable"


def test_the_seed_settles_the_output(command):
    assert command(*SMALL, "--seed", "5") == command(*SMALL, "--seed", "5")
    first, second = (command(*SMALL, "--seed", seed, "--no-facts", "--json")[1] for seed in "56")
    assert json.loads(first)["regret"] != json.loads(second)["regret"]


def test_options_map_by_role(command):
    printed = command(IMPLICIT, *SMALL, "--eta", "0.2", "--set", "δ=0.1", "--no-facts", "--json")[1]
    expected = {"T": 30, "K": 3, "eta": 0.2, "gamma": 0.1, "delta": 0.1}
    assert json.loads(printed)["parameters"] == expected


def test_an_adaptive_adversary_gets_both_regrets(command):
    printed = command("--adversary", "copy-first", "-n", "2", "-k", "2", "--exact")[1]
    assert "max E   0 " in printed
    assert "E max   0.5 " in printed
    assert "the theorem bounds max E" in printed


def test_a_violation_exits_with_1(command, exp3):
    Path("broken.md").write_text(exp3.source.replace(" / P[t,i]\n", "\n", 1), encoding="utf-8")
    code, printed = command("broken.md", *SMALL, "--adversary", "gap")
    assert code == 1
    assert "violated (step 2.2, unbiased)" in printed
    assert "false at t = 1, i = 2 (seed 0" in printed


def test_a_misspelt_name_in_the_block_is_bad_input(command, exp3):
    Path("typo.md").write_text(exp3.source.replace("1 - Yhat", "1 - Yhta", 1), encoding="utf-8")
    code, printed = command("typo.md")
    assert code == 2
    assert "`Yhta`" in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("-k", "1"), "at least 2 arms"),
        (("-n", "0"), "at least 1 round"),
        (("--eta", "0"), "must be positive"),
        (("--eta", "nan"), "must be positive"),
        (("--eta", "inf"), "must be a number"),
        (("--set", "eta=-1"), "assumes `eta > 0`"),
        (("--set", "etta=1"), "Did you mean `eta`"),
        (("--set", "n=2.5"), "whole number"),
        (("-n", "40", "--exact"), "would not finish"),
        (("-n", "1e12"), "at most 100,000,000 rounds"),
        (("-k", "1e12"), "at most 6,000,000 entries"),
        (("--runs", "1e9"), "at most 2,000,000 runs"),
        (("--runs", "0"), "at least 1"),
        (("--seed", "-1"), "0 or more"),
        (("--adversary", "bernouli"), "Did you mean `bernoulli`"),
        (("--rewards", "two.csv", "-n", "3"), "the table has n = 2"),
        (("--rewards", "absent.csv"), "cannot be read"),
        (("--losses",), "pass --rewards"),
        (("--plot", "plot.txt"), ".png"),
        (("--plot", "absent/plot.png"), "no folder"),
        (("--rewards", "two.csv", "--trace", "./two.csv"), "one of the inputs"),
        ((HEDGE, "--adversary", "copy-first"), "draws none"),
    ],
)
def test_bad_input(command, arguments, message):
    code, printed = command(*arguments)
    assert code == 2
    assert message in printed
    assert Path("two.csv").read_text() == "a,b\n1,0\n1,0\n"


@pytest.mark.parametrize(
    ("directive", "message"),
    [
        ("regret sum(Xx[t] for t in 1..n)", "unknown name `Xx`"),
        ("regret sum(x[t] for t in 1..n)", "`x` is written as"),
        ("regret X[1]", "cannot be measured"),
        ("bound X[n]", "not on a run"),
        ("rewards X", "names an adversary family"),
        ("tuned etta = 1", "Did you mean `eta`"),
        ("default n < 5", "NAME = VALUE"),
        ("bound 1\nbound 2", "already has"),
    ],
)
def test_bad_directives(about_exp3, directive, message):
    with pytest.raises(InputError, match=message) as refusal:
        simulate(about_exp3("", directives=directive), n=5, k=2, eta=1)
    assert refusal.value.position.line > 10


@pytest.mark.parametrize("rewards", [[0, 2], [0.5], [math.nan, 0], "ab", None])
def test_a_function_must_return_rewards(exp3, rewards):
    with pytest.raises(InputError, match=r"round 1 must be 2 numbers in \[0, 1\]"):
        simulate(exp3, lambda history: rewards, n=3, k=2)


def test_the_trace_can_be_followed_by_hand(command):
    command(
        "--rewards",
        "two.csv",
        "--eta",
        "1",
        "--seed",
        "2",
        "--no-facts",
        "--trace",
        "run.csv",
        "--force",
    )
    start, first, second = csv.DictReader(Path("run.csv").read_text().splitlines())
    assert (start["S[1]"], start["W"], start["A"]) == ("0", "2", "")
    columns = ("P[1]", "A", "X", "Yhat[2]", "S[1]", "S[2]", "V")
    assert [first[column] for column in columns] == ["0.5", "2", "0", "2", "1", "-1", "2"]
    assert float(second["P[2]"]) == pytest.approx(1 / (1 + math.e**2))


def test_a_failed_write_leaves_the_earlier_file(command, monkeypatch):
    def full(*paths):
        raise OSError(28, "No space left on device")

    Path("run.csv").write_text("earlier")
    monkeypatch.setattr(os, "replace", full)
    code, printed = command(*SMALL, "--no-facts", "--trace", "run.csv", "--force")
    assert (code, Path("run.csv").read_text()) == (2, "earlier")
    assert "No space left" in printed
    assert sorted(os.listdir()) == ["run.csv", "two.csv"]


def test_a_plot(command):
    command(*SMALL, "--no-facts", "--plot", "one.svg")
    assert "Probabilities in run 1" in Path("one.svg").read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_plot_of_several_files_is_the_same_each_time(command):
    for name in ("first.svg", "second.svg"):
        command("exp3", IMPLICIT, HEDGE, *SMALL, "--no-facts", "--plot", name)
    assert "Exp3IX" in Path("first.svg").read_text(encoding="utf-8")
    assert Path("first.svg").read_bytes() == Path("second.svg").read_bytes()


def test_the_quick_check_does_not_import_matplotlib():
    code = "import sys, proofcheck.runs.judging.quick_check; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_recorded_run_evaluates_any_expression(exp3):
    run = record(exp3, [(1, 0)] * 2, seed=2)
    assert run.value("E[sum(x[t,1] - X[t] for t in 1..n)]") == pytest.approx(0.867759100298)
    assert run.value("E[X[2] | 1]") == pytest.approx(run.value("P[2,1]"))
    assert run.value("E[X[2] | 0]") == pytest.approx(2 - 0.5 - 0.867759100298)
    assert run.holds("V[t] >= 0", t=1) is True
    assert run.holds("A[1] = 1") is False
    assert math.isnan(run.value("P[0,1]"))
    assert math.isnan(run.value("Pr(A[n+1] = 1 | n)"))
    assert record(exp3, [(1, 1)] * 1_000, eta=10).text("W[n]/k") == "8.80682e+4342"
    with pytest.raises(InputError, match="unknown name `t`"):
        run.value("X[t]")


def test_the_bound_at_other_parameters(exp3):
    assert bound_at(model_of(load(exp3)), {"n": 8, "k": 2, "eta": 0.5}) == pytest.approx(
        2 * math.log(2) + 4
    )
    assert bound_at(model_of(load(exp3)), {"n": 8}) is None
