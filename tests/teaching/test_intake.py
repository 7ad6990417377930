"""A class as it arrives: folders, archives and attachments."""

import io
import os
import zipfile
from pathlib import Path

import pytest

from proofcheck.teaching.grading.intake import handed_in

ANSWER = b"```proof\nlemma one: 1 = 1\n```\n"
PDF = b"%PDF\xff\xfe"


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


CLASS = {
    "s1/hw.md": ANSWER,
    "s1/hw.pdf": PDF,
    "s1/notes.txt": b"Sorry that it is late.",
    "s1/figures/scan.jpg": PDF,
    "s1/.DS_Store": PDF,
    "s2/hw.pdf": PDF,
    "s2/scan.jpg": PDF,
    "s3.md": ANSWER,
    "s3.pdf": PDF,
    "s4.docx": PDF,
    "s5.zip": zipped({"work/hw.txt": ANSWER, "work/a.png": PDF, "__MACOSX/work/hw.txt": ANSWER}),
    "s6.zip": b"PK cut short",
    "s7/blank.md": ANSWER,
    "s7/solved.md": ANSWER.decode().encode("utf-16"),
    "late/s8.pdf": PDF,
    "late/s9.pdf": PDF,
}
ROWS = {
    "s1/hw.md": True,
    "s2/hw.pdf": False,
    "s3.md": True,
    "s4.docx": False,
    "s5.zip/work/hw.txt": True,
    "s6.zip": False,
    "s7/blank.md": True,
    "s7/solved.md": False,
    "late/s8.pdf": False,
    "late/s9.pdf": False,
    "nothing": False,
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in CLASS.items():
        Path("class", name).parent.mkdir(parents=True, exist_ok=True)
        Path("class", name).write_bytes(content)
    Path("class.zip").write_bytes(zipped(CLASS | {"nothing/": b""}))
    Path("class", "nothing").mkdir()


def rows(names, under):
    submissions, _ = handed_in(names, ())
    return {each.path.relative_to(under).as_posix(): each.wrong is None for each in submissions}


def test_each_student_gets_one_row_however_the_class_is_named():
    assert rows(["class"], "class") == ROWS
    assert rows(["class.zip"], "class.zip") == ROWS
    assert rows([str(each) for each in Path("class").iterdir()], "class") == ROWS


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_linked_folder_is_followed_once():
    Path("linked").mkdir()
    Path("linked/s1").symlink_to(Path("class/s1").absolute())
    Path("linked/again").symlink_to(Path("linked").absolute())
    assert rows(["linked"], "linked") == {"s1/hw.md": True}


def test_an_archive_cannot_name_a_place_outside_itself_or_fill_the_memory():
    Path("odd.zip").write_bytes(zipped({"../../up.md": ANSWER, "/big.md": ANSWER * 2_000_000}))
    submissions, _ = handed_in(["odd.zip"], ())
    assert {each.path.as_posix() for each in submissions} == {"odd.zip/up.md", "odd.zip/big.md"}
    assert max(len(each.text) for each in submissions) < 400_000
