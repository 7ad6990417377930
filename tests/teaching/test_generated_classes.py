"""Generated downloads of a class: each student has one row, and grading again changes nothing."""

import json
import random
from dataclasses import dataclass
from pathlib import Path

import pytest
from class_downloads import (
    BLANK,
    FIRST_ONLY,
    PDF,
    SOLVED,
    gradescope_metadata,
    sheet_rows,
    write_files,
    zipped,
)

NAMES = ["Same Name", "Same Name", "same name", ". Dot", "Zoë Ørn", "=1+1", "O'A-B", "王 一", "7"]
LITTER = [".DS_Store", "Thumbs.db", "._hw.md", "__MACOSX/._hw.md", ".git/HEAD"]


@dataclass(frozen=True)
class Pupil:
    """A generated student. `marks` is what their `files` are worth."""

    name: str
    number: int
    files: dict[str, bytes]
    marks: int


def pupil(chance, number):
    answer, marks = chance.choice([(SOLVED, 2), (FIRST_ONLY, 1), (BLANK, 0)])
    answer += f"\nBy number {number}.\n".encode()
    files = chance.choice(
        [
            {"hw.md": answer},
            {"hw.md": answer, "hw.pdf": PDF},
            {"hw.md": answer, "scan.pdf": PDF, "notes.txt": b"Sorry.", "plot.png": PDF},
            {"hw.md": answer, "hw (1).md": BLANK},
            {".hw.md": answer},
            {"my proof.txt": answer},
            {"work.zip": zipped({"work/hw.md": answer, "work/a.png": PDF})},
            {"hw.pdf": PDF},
            {"page.jpg": PDF, "overleaf.jpg": PDF},
        ]
    )
    has_answer = set(files.values()) != {PDF}
    return Pupil(chance.choice(NAMES), number, files, marks if has_answer else 0)


def canvas(pupils):
    for one in pupils:
        name = "".join(filter(str.isalnum, one.name.lower())) + "_LATE" * (one.number % 3 == 0)
        for place, (file, content) in enumerate(one.files.items()):
            yield f"{name}_{one.number}_{one.number}{place}_{file}", content


def moodle(pupils, separator="_/"):
    for one in pupils:
        start = f"{one.name}_{one.number}_assignsubmission"
        for file, content in one.files.items():
            yield f"{start}_file{separator}{file}", content
        if one.number % 2:
            yield f"{start}_onlinetext{separator}onlinetext.html", b"<p>Attached.</p>"


def moodle_without_folders(pupils):
    return moodle(pupils, "_")


def gradescope(pupils):
    people = {one.number: [(one.name, f"0{one.number}", f"{one.number}@e.org")] for one in pupils}
    yield "submission_metadata.yml", gradescope_metadata(people)
    for one in pupils:
        for file, content in one.files.items():
            yield f"submission_{one.number}/{file}", content


def folders(pupils):
    for one in pupils:
        for file, content in one.files.items():
            yield f"{one.name} {one.number}/{file}", content


def archives(pupils):
    for one in pupils:
        yield f"{one.name} {one.number}.zip", one.files.get("work.zip") or zipped(one.files)


def download(chance, place, layout, pupils):
    """Writes it, and returns the paths of the students' files, but for those inside archives."""
    wrapper = chance.choice(["", "export/"])
    files = {wrapper + name: content for name, content in layout(pupils)}
    places = sorted({Path(name).parent for name in files})
    litter = {(chance.choice(places) / name).as_posix(): PDF for name in chance.sample(LITTER, 2)}
    write_files(place, files | litter)
    return {str(Path(place, name)) for name in files if not name.endswith((".zip", ".yml"))}


def written():
    return {path: path.read_bytes() for path in (Path("marks.csv"), *Path("back").iterdir())}


def marks_by_number(pupils):
    """For each student, the marks in the rows about a file whose name has their number."""
    rows = sheet_rows()
    return {
        one.number: [int(row["marks"]) for row in rows if str(one.number) in row["file"]]
        for one in pupils
    }


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize(
    "layout", [canvas, moodle, moodle_without_folders, gradescope, folders, archives]
)
def test_there_is_a_row_for_each_student_and_grading_twice_changes_nothing(grade, layout, seed):
    chance = random.Random(f"{layout.__name__} {seed}")
    numbers = chance.sample(range(100_003, 999_999, 1009), chance.randint(4, 12))
    pupils = [pupil(chance, number) for number in numbers]
    on_time = chance.sample(pupils, chance.randint(3, len(pupils)))
    first = chance.choice(["submissions", "submissions.zip"])
    second = chance.choice(["submissions (1).zip", "submissions (2)", "again.zip"])
    outputs = ("--csv", "marks.csv", "--feedback", "back")

    files = download(chance, first, layout, on_time)
    listed = json.loads(grade(first, *outputs, "--json")[1])["submissions"]
    assert len(sheet_rows()) == len(listed) == len(written()) - 1 == len(on_time)
    seen = {
        file for one in listed for file in (one["file"], *one["other_answers"], *one["attachments"])
    }
    assert files <= seen and not any(Path(file).name in LITTER for file in seen)

    before = written()
    for options in (outputs, (*outputs, "--add")):
        assert grade(first, *options)[0] != 2 and written() == before

    download(chance, second, layout, pupils)
    for _ in range(2):
        grade(second, *outputs, "--add")
        assert len(sheet_rows()) == len(written()) - 1 == len(pupils)
        assert marks_by_number(pupils) == {one.number: [one.marks] for one in pupils}
    assert Path("marks.csv").read_bytes().startswith(before[Path("marks.csv")])
