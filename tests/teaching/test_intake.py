"""A class as it arrives: folders, archives and attachments."""

import os
from pathlib import Path

import pytest
from class_downloads import PDF, gradescope_metadata, write_files, zipped

from proofcheck import InputError
from proofcheck.teaching.intake.files import read_files
from proofcheck.teaching.intake.folders import Given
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
    files = [
        submission.answers[0] for submission in submissions_in(read_files(names), Given("hw.md"))
    ]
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
    found = submissions_in(read_files([place]), Given("hw.md"))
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
    "copies": (
        ["ann/hw1.md", "gus/hw1.md", "gus/hw1 (1).md", "gus/hw1 (2).md", "gus/hw1 (3).md"],
        {"ann": 1, "gus": 4},
    ),
    "one answer under the exercise's name": (
        ["all/hw.md", "all/bob.pdf", "all/carol.pdf"],
        {"hw": 1, "bob": 1, "carol": 1},
    ),
    "versions without folders": (
        ["erin_v1.md", "erin_v2.md", "erin scan.pdf", "hw.md", "hw_final.md"],
        {"erin": 3, "hw": 1, "hw_final": 1},
    ),
    "numbers in weekdays": (
        ["mon/1.md", "mon/2.md", "tue/1.md"],
        {"mon/1": 1, "mon/2": 1, "tue/1": 1},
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
    "Canvas, a shared attachment": (
        ["a_101_5001_hw.md", "a_101_5002_1.pdf", "b_102_5001_hw.md", "b_102_5002_1.pdf"],
        {"a (101)": 2, "b (102)": 2},
    ),
    "a course's number, and not Canvas": (
        ["cs_101_20231_carol.md", "cs_101_20232_dave.pdf"],
        {"cs_101_20231_carol": 1, "cs_101_20232_dave": 1},
    ),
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
    "Blackboard": (
        [
            *("HW_ann_attempt_2031-10-15-12-00-04.pdf", "HW_ann_attempt_2031-10-15-12-00-04_hw.md"),
            *("HW_bo_attempt_2031-10-15-12-00-06_x.md", "HW_bo_attempt_2031-10-16-09-10-00_y.md"),
        ],
        {"HW_ann": 2, "HW_bo": 2},
    ),
    "Brightspace": (
        [
            "11-88 - Ann Lee - Oct 14, 2031 1159 PM/hw.md",
            "12-88 - Bo Khan - Oct 14, 2031 801 PM/bandits.md",
            "12-88 - Bo Khan - Oct 15, 2031 802 AM/regret.md",
        ],
        {"11-88 - Ann Lee": 1, "12-88 - Bo Khan": 2},
    ),
    "Sakai": (
        [
            f"{student}/{name}"
            for student in ("Lee, Ann(alee)", "Khan, Bo(bkhan)")
            for name in ("Submission attachment(s)/hw.md", "timestamp.pdf")
        ],
        {"Lee, Ann(alee)": 2, "Khan, Bo(bkhan)": 2},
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


def test_an_archive_with_a_name_like_canvas_s_may_hold_a_class():
    assert students(["s1.md", "s2.md"], "cs_101_2031_fall.zip") == {"s1": 1, "s2": 1}


def test_the_paperwork_of_a_class_is_nobody_s_but_a_student_s_own_is_an_attachment():
    paperwork = dict.fromkeys(["index.html", "README.txt", "roster.xlsx", "bo/README.md"], b"Text.")
    write_files("download", paperwork | {"ann.md": ANSWER, "bo/hw.md": ANSWER})
    found = submissions_in(read_files(["download"]), Given("hw.md"))
    assert {one.student.name: len(one.files) for one in found} == {"ann": 1, "bo": 2}


SURROUNDINGS = {
    "nothing": [],
    "files": ["ann.md", "bo.md"],
    "folders": ["ann/hw.md", "bo/hw.md"],
    "sections": ["tue/ann.md", "tue/bo.md"],
}


@pytest.mark.parametrize("beside", SURROUNDINGS)
@pytest.mark.parametrize(
    ("files", "names"),
    [
        (["late/hw.md", "late/dave.md"], ["hw", "dave"]),
        (["late/hw.md", "late/hw (1).md"], ["hw", "hw (1)"]),
        (["late/carol.md", "late/dave.pdf"], ["carol", "dave"]),
        (["Section 2/hw.md", "Section 2/dave.pdf"], ["hw", "dave"]),
        (["mon/carol.md"], ["carol"]),
        (["stragglers/carol.md"], ["carol"]),
        (["erin/erin_v1.md", "erin/erin_v2.md"], ["erin"]),
        (["dan/v1/hw.md", "dan/v2/hw.md"], ["dan"]),
        ([f"fay/{name}.md" for name in ("hw", "draft1", "draft2", "hw_old", "final")], ["fay"]),
        (["gus/hw1.md", "gus/hw1_v2.md", "gus/final.md", "gus/2.pdf"], ["gus"]),
        (["Ann Friday/hw.md", "Ann Friday/scan.pdf"], ["Ann Friday"]),
    ],
    ids=lambda files: files[-1],
)
def test_a_folder_with_telling_names_is_read_alike_wherever_it_is(files, names, beside):
    found = [Path(name).name for name in students([*files, *SURROUNDINGS[beside]])]
    others = ["ann", "bo"] if SURROUNDINGS[beside] else []
    assert sorted(found) == sorted(names + others)


@pytest.mark.parametrize(
    ("files", "beside"),
    [
        (["x/hw.md", "x/hw (1).md"], "nothing"),
        (["x/hw.md", "x/hw (1).md"], "files"),
        (["x/hw.md", "x/dave.pdf"], "sections"),
        (["x/hw.md", "x/dave.md"], "folders"),
        (["x/carol.md", "x/dave.pdf"], "folders"),
        (["x/carol.md", "x/dave.md"], "folders"),
        (["x/hw_1.md", "x/hw_2.md"], "folders"),
        (["x/1.md", "x/2.md"], "folders"),
        (["x/1.md", "x/2.md"], "sections"),
        (["x/hw.md", "x/hw2.md"], "folders"),
        (["x/1/hw.md", "x/2/hw.md"], "folders"),
        (["x/hw_1_final.md", "x/proof_2.md"], "folders"),
    ],
)
@pytest.mark.parametrize("place", ["download", "download.zip"])
def test_an_unclear_folder_is_refused_until_it_is_named(grade, place, files, beside):
    others = SURROUNDINGS[beside]
    write_files(place, {name: PDF if name.endswith("pdf") else ANSWER for name in files + others})
    code, output = grade(place, "--csv", "marks.csv", "--feedback", "back")
    assert code == 2 and "x has " in output and "--section" in output
    assert not Path("marks.csv").exists() and not Path("back").exists()
    for option, name, count in (("--student", "x", 1), ("--section", f"{place}/x", 2)):
        assert f" of {len(others) + count} submissions" in grade(place, option, name)[1]
    assert "no such folder" in grade(place, "--student", "y")[1]


@pytest.mark.parametrize("beside", ["files", "folders"])
@pytest.mark.parametrize("name", ["Thu", "Mon", "Friday_hw"])
@pytest.mark.parametrize("other", ["hw_v2.md", "regret.pdf"])
def test_a_weekday_among_students_may_be_a_student(grade, name, other, beside):
    files = [f"{name}/hw.md", f"{name}/{other}", *SURROUNDINGS[beside]]
    write_files("download", {file: PDF if file.endswith("pdf") else ANSWER for file in files})
    code, output = grade("download", "--csv", "marks.csv")
    assert code == 2 and f"{name} has " in output and not Path("marks.csv").exists()
    assert " of 4 submissions" in grade("download", "--section", name)[1]
    assert " of 3 submissions" in grade("download", "--student", name, "--csv", "marks.csv")[1]
    assert f"{name} has " in grade(f"download/{name}", "--csv", "marks.csv", "--add")[1]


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
    found = submissions_in(read_files(["export.zip"]), Given("hw.md"))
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
        submissions_in(read_files(["export"]), Given("hw.md"))
