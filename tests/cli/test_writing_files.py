"""No command loses a file of the user's, and none takes a failed write for a verdict."""

import csv
import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
from sweeps import slow

from proofcheck.cli import grade, output
from proofcheck.cli.inputs import with_imports
from proofcheck.cli.main import main
from proofcheck.runs.plots import simulation_figure
from proofcheck.runs.simulation import simulate
from proofcheck.syntax.documents import parse_document
from proofcheck.teaching.exercises import read_exercise
from proofcheck.teaching.grading.standard import standard_of
from proofcheck.teaching.grading.submissions import mark_file

PROOF = "```proof\ngiven real x > 1\nlemma above: x > 0\n```\n"
BLANK = PROOF.replace("lemma", "exercise format 1\nexercise prove above\nlemma")
SIMULATE = "simulate -n 5 --runs 2 --no-facts"
GRADE = "grade --against blank.md s1.md"
WRITING = {
    "report proof.md -o lecture.tex": "lecture.tex",
    "report proof.md --no-audit -o page.html": "page.html",
    f"{SIMULATE} --trace run.csv": "run.csv",
    f"{SIMULATE} --plot paper.pdf": "paper.pdf",
    f"{GRADE} --csv marks.csv": "marks.csv",
    f"{GRADE} --feedback back": "back/s1.feedback.txt",
    "new mine.md": "mine.md",
    "exercise proof.md above -o hw.md": "hw.md",
    "exercise proof.md above -o hw.md --solution model.md": "model.md",
    "audit proof.md --smtlib back": "back/1-above-linear.smt2",
}
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs modes, pipes and devices")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, session):
    monkeypatch.chdir(tmp_path)
    for name in ("blank", "s1", "s2"):
        Path(f"{name}.md").write_text(BLANK, encoding="utf-8")
    Path("proof.md").write_text(PROOF, encoding="utf-8")
    Path("back").mkdir()
    standard = standard_of(read_exercise(parse_document(BLANK)))

    def in_this_process(exercise, files, options):
        return [mark_file(session, standard, file) for file in files]

    monkeypatch.setattr(grade, "_marked", in_this_process)


def run(command):
    return main(command.split())


def rows(delimiter=","):
    lines = Path("marks.csv").read_text(encoding="utf-8-sig").splitlines()
    return list(csv.reader(lines, delimiter=delimiter))


@pytest.mark.parametrize(("command", "name"), WRITING.items())
def test_only_a_file_that_is_as_proofcheck_wrote_it_is_replaced(command, name, capsys):
    path = Path(name)
    path.write_bytes(b"an evening's work")
    assert run(command) == 2 and "--force" in capsys.readouterr().err
    assert path.read_bytes() == b"an evening's work"
    assert run(f"{command} --force") == 0 and run(command) == 0
    path.write_bytes(changed := path.read_bytes() + b"a remark")
    assert run(command) == 2 and path.read_bytes() == changed


@on_posix
def test_a_file_keeps_its_mode_and_a_read_only_one_is_left_alone(capsys):
    command, path = f"{GRADE} --csv marks.csv", Path("marks.csv")
    run(command)
    path.chmod(0o600)
    assert run(command) == 0 and path.stat().st_mode & 0o777 == 0o600
    path.chmod(0o400)
    assert run(command) == 2 and "read-only" in capsys.readouterr().err


@pytest.mark.parametrize("delimiter", ",;")
def test_a_late_submission_is_added_and_what_was_entered_stays(delimiter):
    entered = "name,file,above,verdict\r\nfirst,s1.md,0.5,read by hand".replace(",", delimiter)
    Path("marks.csv").write_text(entered, encoding="utf-8", newline="")
    assert run(f"{GRADE} s2.md --csv marks.csv --add") == 0
    assert rows(delimiter)[1:] == [
        ["first", "s1.md", "0.5", "read by hand"],
        ["", "s2.md", "1", "complete"],
    ]
    assert run(f"{GRADE} --csv marks.csv") == 2


def test_an_untouched_sheet_keeps_the_rows_of_other_files():
    run(f"{GRADE} --csv marks.csv")
    run("grade --against blank.md s2.md --csv marks.csv")
    run(f"{GRADE} --csv marks.csv")
    assert [row[2] for row in rows()] == ["file", "s1.md", "s2.md"]


def test_neither_another_exercise_s_marks_nor_another_student_s_feedback_is_replaced():
    Path("late").mkdir()
    Path("late/s1.md").write_text(BLANK, encoding="utf-8")
    Path("other.md").write_text(BLANK.replace("above", "other"), encoding="utf-8")
    assert run(f"{GRADE} --csv marks.csv --feedback back") == 0
    assert run("grade --against other.md s1.md --csv marks.csv") == 2
    assert run("grade --against blank.md late/s1.md --feedback back") == 2


def test_the_marks_are_shown_even_if_they_cannot_be_written(monkeypatch, capsys):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(output.os, "replace", full)
    assert run(f"{GRADE} --csv marks.csv") == 2
    printed = capsys.readouterr()
    assert "1/1  s1.md" in printed.out and "No space left" in printed.err
    assert not Path("marks.csv").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("options", [[], slow(["--json"])])
def test_a_closed_pipe_and_a_full_disk_are_no_verdict(options):
    def ending(stream):
        command = [sys.executable, "-m", "proofcheck", "check", "proof.md", *options]
        done = subprocess.run(command, stdout=stream, stderr=subprocess.PIPE, check=False)
        assert b"Traceback" not in done.stderr
        return done.returncode

    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as closed, open("/dev/full", "wb") as full:
        assert (ending(closed), ending(full)) == (141, 2)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@pytest.mark.parametrize("suffix", ["html", "md", "tex"])
def test_a_file_whose_name_is_not_utf_8_is_reported(suffix):
    name = os.fsdecode(b"caf\xe9.md")
    Path(name).write_text(PROOF, encoding="utf-8")
    assert main(["report", name, "--no-audit", "-o", f"out.{suffix}"]) == 0
    assert "above" in Path(f"out.{suffix}").read_text(encoding="utf-8")


def test_a_pattern_is_expanded_where_the_shell_does_not(capsys):
    assert run("check s*.md") == 0
    assert capsys.readouterr().out.count("1 of 1 complete") == 2


def test_too_many_arms_are_refused_before_anything_is_run(monkeypatch, capsys):
    monkeypatch.delattr("proofcheck.runs.simulation.Execution")
    assert run("simulate -n 2 -k 10000000") == 2
    assert "at most 6,000,000 entries" in capsys.readouterr().err


def test_a_figure_is_a_picture_in_a_notebook():
    figure = simulation_figure(simulate(n=5, runs=2, facts=False))
    assert figure._repr_png_().startswith(b"\x89PNG")


def importing(name, imported):
    Path(f"{name}.md").write_text(
        f"```proof\nimport {imported}\nlemma {name}_one: 1 = 1\n```\n", encoding="utf-8"
    )


@on_posix
@pytest.mark.parametrize(
    "command",
    [
        "exercise uses.md uses_one -o lib.md",
        "exercise uses.md uses_one -o proof.md",
        "exercise uses.md uses_one -o hw.md --solution back/../lib.md",
        "exercise back/../uses.md uses_one -o link.md",
        "new proof.md --from uses.md",
        "report uses.md -o link.html",
        "simulate uses.md --trace link.csv",
        "simulate --policy uses.md --plot link.svg",
        "replay uses.md -o back",
        "replay uses.md -o missing/../back",
        "audit uses.md --smtlib back",
    ],
)
def test_an_imported_file_is_an_input_at_any_depth_and_by_any_name(command, capsys):
    importing("uses", "lib")
    importing("lib", "proof")
    with open("uses.md", "a", encoding="utf-8") as file:
        file.write(PROOF.replace("above", "positive"))
    run("audit uses.md --smtlib scripts" if command.startswith("audit") else "check uses.md")
    scripts = [f"back/{path.name}" for path in Path("scripts").glob("*.smt2")]
    for name in ("link.md", "link.html", "link.csv", "link.svg", "back/Results.v", *scripts):
        Path(name).symlink_to(Path("proof.md").absolute())
    before = {path: path.read_bytes() for path in Path().glob("*.md")}
    assert run(f"{command} --force") == 2
    assert "will not be overwritten" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().glob("*.md")} == before


def test_shipped_imports_and_the_library_are_inputs_and_a_circle_of_imports_ends():
    importing("uses", "lib")
    importing("lib", "uses, etc")
    names = {path.stem for path in with_imports(["uses.md"])}
    assert names >= {"uses", "lib", "etc", "stochastic", "sums"} and "hedge" not in names
