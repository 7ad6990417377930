"""A class as it arrives: folders, archives and attachments."""

import os
from pathlib import Path

import pytest
from class_downloads import PDF, gradescope_metadata, write_files, zipped

from proofcheck import InputError
from proofcheck.teaching.intake.files import read_files
from proofcheck.teaching.intake.ownership import submissions_in

ANSWER = b"```proof\nlemma one: 1 = 1\n```\n"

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
    files = [submission.answers[0] for submission in submissions_in(read_files(names), "hw.md")]
    return {file.path.relative_to(under).as_posix(): file.problem is None for file in files}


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
    submissions = read_files(["odd.zip"])
    assert {each.path.as_posix() for each in submissions} == {"odd.zip/up.md", "odd.zip/big.md"}
    assert max(len(each.text) for each in submissions) < 400_000


def students(files, place="download.zip"):
    """Each student's label, with the number of their files."""
    write_files(place, {name: PDF if name.endswith("pdf") else ANSWER for name in files})
    found = submissions_in(read_files([place]), "hw.md")
    return {submission.student.label: len(submission.files) for submission in found}


LAYOUTS = {
    "a name with a leading full stop": (
        [". Name_3_assignsubmission_file_/hw.md", "B_4_assignsubmission_file_/.hw.md"],
        {". Name (3)": 1, "B (4)": 1},
    ),
    "a class whose names only look like Canvas's": (
        ["hw_2024_1001_a.md", "hw_2024_1002_b.md"],
        {"hw_2024_1001_a": 1, "hw_2024_1002_b": 1},
    ),
    "a hidden file": ([".hw.md", "s1.md", ".s2/hw.md"], {".hw": 1, "s1": 1, ".s2": 1}),
    "one answer in three folders": (
        ["all/s1/hw.md", "all/s2/hw.pdf", "all/s3/scan.pdf"],
        {"s1": 1, "s2": 1, "s3": 1},
    ),
    "one answer in three files": (
        ["all/s1.md", "all/s2.pdf", "all/s3.pdf"],
        {"s1": 1, "s2": 1, "s3": 1},
    ),
    "one answer in a section": (
        ["a/s1.md", "a/s2.pdf", "b/s3.md", "b/s4.md"],
        {"a/s1": 1, "a/s2": 1, "b/s3": 1, "b/s4": 1},
    ),
    "namesakes in sections": (
        ["a/s1.md", "a/s2.md", "b/s1.md", "b/s2.md"],
        {"a/s1": 1, "a/s2": 1, "b/s1": 1, "b/s2": 1},
    ),
    "folders in sections": (
        ["a/s1/hw.md", "a/s2/1.jpg", "b/s1/hw.md"],
        {"a/s1": 1, "a/s2": 1, "b/s1": 1},
    ),
    "attachments": (
        [f"{student}/{name}" for student in "ab" for name in ("mine.md", "1.pdf", "2.pdf")],
        {"a": 3, "b": 3},
    ),
    "drafts": (
        ["a/hw.md", "a/draft.md", "b/hw.md", "b/old/hw.md", "c/hw.md"],
        {"a": 2, "b": 2, "c": 1},
    ),
    "drafts with common names": (
        ["a/hw.md", "b/draft.md", "b/final.md"],
        {"a": 1, "b": 2},
    ),
    "one student's folder": (["a/proof.md", "a/scan.pdf"], {"a": 2}),
    "files saved from messages": (["hw.md", "hw (1).md"], {"hw": 1, "hw (1)": 1}),
    "full stops in names": (["a.one.md", "a.two.md", "a.two.md.bak"], {"a.one": 1, "a.two": 2}),
    "litter": (
        ["s1/hw.md", "s1/._hw.md", "s1/.git/a.md", "__MACOSX/s1/hw.md", "s2/.DS_Store"],
        {"s1": 1, "s2": 1},
    ),
    "Canvas": (
        [
            *("a_101_5001_hw.md", "a_101_5002_hw.pdf", "a_102_text.html"),
            *("b_c_LATE_103_5003_hw_1_2_x.md", "_104_link.html", "d_105_5004_d.feedback.txt"),
        ],
        {"a (101)": 2, "a (102)": 1, "b_c (103)": 1, " (104)": 1, "d (105)": 1},
    ),
    "Canvas, one student": (["a_101_5001_hw.md", "a_101_5002_hw.pdf"], {"a (101)": 2}),
    "Canvas, anonymous": (
        ["anon_aB3dE_51_hw.md", "anon_aB3dE_52_x.pdf", "LATE_anon_12345_53_hw.md"],
        {"anon (aB3dE)": 2, "anon (12345)": 1},
    ),
    "dates, and not Canvas": (
        ["a_2031_10_15.md", "b_2031_10_16.md", "hw_1_1001_c.md"],
        {"a_2031_10_15": 1, "b_2031_10_16": 1, "hw_1_1001_c": 1},
    ),
    "a course's folder, and not Canvas": (
        ["cs_101_2031_fall/s1.md", "cs_101_2031_fall/s2.md"],
        {"s1": 1, "s2": 1},
    ),
    "students' own numbers, and not Canvas": (
        ["s1/hw_101_2031_a.md", "s2/hw_101_2031_a.md"],
        {"s1": 1, "s2": 1},
    ),
    "Moodle": (
        [
            *("A_3_assignsubmission_file/hw.md", "A_3_assignsubmission_onlinetext/onlinetext.html"),
            *("A_4_assignsubmission_file_hw.md", "A_4_assignsubmission_file_hw.pdf"),
            "Default group_assignsubmission_file/B_3_assignsubmission_file/hw.md",
        ],
        {"A (3)": 2, "A (4)": 2, "Default group": 1},
    ),
}


@pytest.mark.parametrize("place", ["download", "download.zip"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_file_goes_to_its_student(layout, place):
    files, expected = LAYOUTS[layout]
    assert students(files, place) == expected


def test_an_archive_with_a_name_like_canvas_s_is_a_student_s_unless_it_holds_a_class():
    assert students(["work/hw.md", "work/1.pdf"], "a_101_5001_work.zip") == {"a (101)": 2}
    assert students(["s1.md", "s2.md"], "cs_101_2031_fall.zip") == {"s1": 1, "s2": 1}


def test_gradescope_s_list_names_each_submitter_and_is_nobody_s_work():
    first = {1: [("A", "007", "a@example.org"), ("B", None, "b@example.org")]}
    second = {2: [("C", "0", "c@example.org")], 3: [("C", "0", "d@example.org")]}
    metadata = gradescope_metadata(first) + b"...\n" + gradescope_metadata(second)
    files = {
        "submission_metadata.yml": metadata + b"# " + b"long " * 100_000,
        "submission_1/hw.md": ANSWER,
        "submission_2/submission_metadata.yml": b"[a student's own",
        "by hand/hw.md": ANSWER,
    }
    write_files("export.zip", files)
    found = submissions_in(read_files(["export.zip"]), "hw.md")
    assert {one.student.label: one.answers[0].path.name for one in found} == {
        "A (007)": "hw.md",
        "B (b@example.org)": "hw.md",
        "C (c@example.org)": "submission_metadata.yml",
        "C (d@example.org)": "submission_3",
        "by hand": "hw.md",
    }


@pytest.mark.parametrize(
    "text", [b"", b"[", b"- a", b"a: b", b"\xff", b"a: {':submitters': [{':name': [1]}]}"]
)
def test_a_damaged_list_of_submitters_is_refused(text):
    write_files("export", {"submission_metadata.yml": text, "submission_1/hw.md": ANSWER})
    with pytest.raises(InputError, match="Export the class again"):
        submissions_in(read_files(["export"]), "hw.md")
