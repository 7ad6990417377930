"""An import reads the file beside the proof, however the proof's path is spelt."""

import shutil
from pathlib import Path

import pytest
from sweeps import slow

from proofcheck import Verdict, read_document
from proofcheck.checking.wording import reading_notes
from proofcheck.program.loading import load
from proofcheck.syntax.documents import SHIPPED, is_shipped

OWN_MARKOV = "```proof\ntheorem markov: 1 = 2\n```\n"


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A folder `lemmas` that is not the installed one."""
    shutil.copytree(SHIPPED, tmp_path / "lemmas")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "lemmas"


def append(path, text):
    path.write_text(path.read_text("utf-8") + text, "utf-8")


@pytest.mark.parametrize("spelling", ["lemmas/etc.md", "./lemmas/etc.md", "{}/etc.md"])
@pytest.mark.parametrize("edited", ["stochastic", slow("concentration")])
def test_an_edited_file_beside_an_unedited_proof_is_read(clone, spelling, edited):
    append(clone / "library" / f"{edited}.md", "\n```proof\nlemma added_here: 1 = 2\n```\n")
    assert "added_here" in load(read_document(spelling.format(clone))).imported


def test_an_unchanged_clone_is_the_shipped_folder(clone):
    assert is_shipped(read_document("lemmas/exp3.md"))
    append(clone / "ucb.md", "\nA remark.\n")
    assert not is_shipped(read_document("lemmas/exp3.md"))
    assert is_shipped(read_document("exp3"))


def test_a_shipped_proof_that_is_named_reads_no_file_of_the_current_folder(clone):
    append(clone / "library" / "stochastic.md", "\n```proof\nlemma added_here: 1 = 2\n```\n")
    assert "added_here" not in load(read_document("etc")).imported


@pytest.mark.parametrize("folder", ["lemmas", "mine"])
@pytest.mark.parametrize("names", ["stochastic, concentration", "concentration, stochastic"])
def test_a_shipped_import_does_not_replace_the_author_s_file(
    session, tmp_path, monkeypatch, folder, names
):
    monkeypatch.chdir(tmp_path)
    Path(folder).mkdir()
    Path(folder, "concentration.md").write_text(OWN_MARKOV, "utf-8")
    text = f"```proof\nimport {names}\nlemma uses: 2 = 1 by markov\n```\n"
    Path(folder, "uses.md").write_text(text, "utf-8")
    checked = session.check(read_document(f"{folder}/uses.md"))
    assert checked["uses"].waiting_for == ("markov",)
    assert checked["markov"].verdict is Verdict.REFUTED


def test_a_copy_of_a_library_file_does_not_rest_on_itself(clone):
    first = load(read_document(clone / "library" / "sums.md")).entries[0]
    assert first.name not in first.library.entries
    Path(clone, "uses.md").write_text("```proof\nimport sums\n```\n", "utf-8")
    assert load(read_document(clone / "uses.md")).imports == []


def test_a_note_names_an_edited_library_file_that_is_not_read(clone):
    assert reading_notes(load(read_document("lemmas/exp3.md"))) == []
    append(clone / "library" / "exponential.md", "\nA remark.\n")
    (note,) = reading_notes(load(read_document("lemmas/exp3.md")))
    assert note.startswith("`exponential.md` beside this file is not read")
