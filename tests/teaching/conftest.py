from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from class_downloads import BLANK
from teaching_support import standard_from

from proofcheck.cli.main import main
from proofcheck.teaching.grading.submissions import mark_file
from proofcheck.teaching.intake.files import SubmittedFile


@pytest.fixture(scope="session")
def marks_for(session):
    """The marks that a text earns in the small exercise. Each text is checked once."""
    standard = standard_from(BLANK.decode())

    @cache
    def marked(text, problem):
        return mark_file(session, standard, SubmittedFile(Path(), text, problem))

    return marked


@pytest.fixture
def grade(tmp_path, monkeypatch, capsys, marks_for):
    """Runs `grade` on the small exercise, without workers. Returns the exit code and the output."""

    def in_this_process(exercise, files, options):
        return [replace(marks_for(file.text, file.problem), file=str(file.path)) for file in files]

    monkeypatch.setattr("proofcheck.cli.grade._marked", in_this_process)
    monkeypatch.chdir(tmp_path)
    blank = tmp_path / "hw.md"
    blank.write_bytes(BLANK)

    def run(*arguments):
        code = main(["grade", "--against", str(blank), *arguments])
        printed = capsys.readouterr()
        return code, printed.out + printed.err

    return run
