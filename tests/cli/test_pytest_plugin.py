"""The order of a pytest run, the tables at its end, and the plugin beside another project."""

import re
import tomllib
from pathlib import Path

import pytest
from proof_texts import COIN, MISTAKE
from sweeps import slow

from proofcheck.cli.main import main

pytest_plugins = ["pytester"]

ROOT = Path(__file__).parent.parent.parent
SQUARES = """\
## 1.1 Squares

```proof
given real x
lemma square: x^2 >= 0
lemma shifted: x^2 + 1 > 0
```

## 1.2 Only prose

## 2.1 Twice

```proof
lemma twice: x + x = 2*x
```
"""
MIXED = """\
```proof
given real x
lemma right: x <= x + 1
lemma wrong: x^2 >= x
granted lemma taken: x^2 >= 0
```
"""
OWN_OPTION = "def pytest_addoption(parser): parser.addoption('--no-runs', action='store_true')"


@pytest.fixture
def project(pytester, session, monkeypatch):
    """A user's folder, whose runs in this process share the proved library."""
    monkeypatch.setattr("proofcheck.pytest_items.shared_session", lambda _: session)
    return pytester


def summary(printed):
    """The cells of each row of the tables."""
    section = re.search(r"(?ms)^=+ proofs =+\n(.*?)^(?:=|\d+ (?:passed|failed))", printed)
    return [re.split(r"  +", line) for line in section[1].splitlines() if line]


def summary_of(project, *arguments):
    return summary(project.runpytest(*arguments).stdout.str())


def test_proofs_run_first_in_the_order_of_their_patterns(project):
    project.makeini("[pytest]\nproof_files = z.proof.md *.proof.md")
    project.makefile(".proof.md", b=MIXED, z=SQUARES)
    project.makepyfile(a_test="def test_b(): pass\ndef test_a(): pass")
    items = project.inline_run("--collect-only").getcall("pytest_collection_finish").session.items
    assert [item.path.name[0] for item in items] == list("zzzbbbaa")
    assert [item.name for item in items[-2:]] == ["test_b", "test_a"]


@pytest.mark.parametrize("workers", ["0", slow("2")])
def test_the_tables_tell_each_outcome_apart(project, workers):
    project.makeini("[pytest]\nproof_files = squares.proof.md *.proof.md")
    project.makefile(".proof.md", squares=SQUARES, mixed=MIXED, coin=COIN, broken="```prof\n```")
    assert summary_of(project, "-n", workers, "--continue-on-collection-errors") == [
        ["Proof", "Results", "On sampled runs"],
        ["squares.proof.md", "3 proved"],
        ["coin.proof.md", "3 proved", "1 held"],
        ["mixed.proof.md", "1 proved, 1 not proved, 1 skipped"],
        ["broken.proof.md", "not proved: it cannot be read"],
        ["Steps of squares.proof.md", "Results"],
        ["1.1", "Squares", "2 proved"],
        ["1.2", "Only prose", "nothing to prove"],
        ["2.1", "Twice", "1 proved"],
        ["A check on sampled runs is a test, and not a proof."],
    ]


@pytest.mark.parametrize("subset", [["-k", "shifted"], ["a.proof.md::1.1-shifted"]])
def test_a_subset_does_not_pass_for_the_whole(project, subset):
    project.makefile(".proof.md", a=SQUARES, b=MIXED)
    assert summary_of(project, *subset) == [
        ["Proof", "Results"],
        ["a.proof.md", "1 proved, 2 not checked"],
        ["Steps of a.proof.md", "Results"],
        ["1.1", "Squares", "1 proved, 1 not checked"],
        ["1.2", "Only prose", "nothing to prove"],
        ["2.1", "Twice", "1 not checked"],
    ]


def test_runs_alone_prove_nothing(project):
    project.makefile(".proof.md", coin=COIN)
    assert summary_of(project, "-k", "[runs]")[1] == ["coin.proof.md", "3 not checked", "1 held"]


def test_a_project_s_marks_do_not_make_a_result_proved(project):
    project.makefile(".proof.md", a=MIXED)
    project.makeconftest(
        "def pytest_itemcollected(item):\n"
        "    item.add_marker('xfail' if item.name == 'wrong' else 'skip')"
    )
    assert summary_of(project)[1] == ["a.proof.md", "2 skipped, 1 not proved"]


def test_wrong_arguments_share_a_row_and_are_not_called_proved(project):
    mended = MISTAKE.replace("u >= 0", "u in [0,1]")
    project.makefile(".proof.md", a=MISTAKE, b=MISTAKE, mended=mended)
    assert summary_of(project)[1:] == [
        ["2 wrong arguments", "each fails where marked"],
        ["mended.proof.md", "does not fail just where marked"],
    ]


def test_an_exercise_is_complete_and_not_called_proved(project):
    project.makefile(".md", course=SQUARES)
    outputs = ["-o", "blank.proof.md", "--solution", "solved.proof.md"]
    assert main(["exercise", "course.md", "twice", *outputs]) == 0
    assert summary_of(project)[1:3] == [
        ["blank.proof.md", "1 not complete"],
        ["solved.proof.md", "1 complete"],
    ]


def test_nothing_is_printed_without_a_proof(project):
    project.makepyfile("def test_other(): pass")
    project.runpytest().stdout.no_fnmatch_line("*= proofs =*")
    project.makefile(".proof.md", a=SQUARES)
    project.runpytest("-k", "test_other").stdout.no_fnmatch_line("*= proofs =*")


@pytest.mark.parametrize("options", ["--proofcheck-no-runs", "--no-runs", slow("--no-runs -n 1")])
def test_runs_can_be_left_out(project, options):
    project.makefile(".proof.md", coin=COIN)
    assert summary_of(project, *options.split())[1:] == [["coin.proof.md", "3 proved"]]


@pytest.mark.parametrize("owner", ["conftest", "plugin"])
def test_another_project_keeps_its_own_no_runs(project, owner):
    project.makefile(".proof.md", coin=COIN)
    project.makepyfile(**{owner: OWN_OPTION})
    project.makepyfile("def test_own(pytestconfig): assert pytestconfig.option.no_runs")
    project.syspathinsert()
    result = project.runpytest("--no-runs", *(["-p", "plugin"] if owner == "plugin" else []))
    assert result.ret == 0
    assert summary(result.stdout.str())[1] == ["coin.proof.md", "3 proved", "1 held"]


def test_a_conftest_that_is_loaded_late_may_add_no_runs(project):
    project.makepyfile(**{"deep/conftest": OWN_OPTION, "deep/test_it": "def test_it(): pass"})
    project.runpytest().assert_outcomes(passed=1)


@pytest.fixture
def in_repository(project, monkeypatch):
    monkeypatch.chdir(ROOT)
    return lambda *arguments: project.runpytest("-p", "no:cacheprovider", *arguments).stdout.str()


def test_the_quick_way_starts_no_workers_and_shows_the_ten_steps(in_repository):
    printed = in_repository("lemmas/exp3.md", "-k", "tuned_rate_positive", "--no-runs")
    steps = [row[0] for row in summary(printed)[3:]]
    assert steps == ["1.1", "1.2", "2.1", "2.2", "2.3", "3.1", "3.2", "4.1", "5.1", "6.1"]
    assert "workers" not in printed


def test_exp3_runs_before_the_other_shipped_proofs(in_repository):
    printed = in_repository(
        "lemmas/library/arithmetic.md", "lemmas/exp3.md", "--collect-only", "-q"
    )
    assert printed.startswith("lemmas/exp3.md::")


def test_a_missing_browser_fails_where_one_is_required(project):
    project.makeconftest((ROOT / "tests" / "conftest.py").read_text(encoding="utf-8"))
    project.makeini("[pytest]\nmarkers = browser")
    tests = project.makepyfile(
        """
        import pytest

        @pytest.fixture
        def browser():
            pytest.importorskip("a_driver_that_is_missing")

        def test_page(browser): pass

        @pytest.mark.browser
        def test_of_the_other_browser(): pytest.skip()
        """
    )
    project.runpytest(tests).assert_outcomes(skipped=2)
    project.runpytest(tests, "--require-browsers").assert_outcomes(errors=1, skipped=1)


def test_only_the_browser_extra_has_drivers_and_ci_requires_them():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    assert not re.search("playwright|marionette", " ".join(extras["test"]))
    lines = (ROOT / ".ci" / "run").read_text(encoding="utf-8").splitlines()
    commands = [line for line in lines if "-m browser" in line]
    assert commands and all("--require-browsers" in command for command in commands)
