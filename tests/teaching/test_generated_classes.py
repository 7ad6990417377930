"""Generated downloads of a class: each student has one row, and grading again changes nothing.

A layout that has two readings may be refused instead, if nothing is written and an option helps.
"""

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
from sweeps import slow_except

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
            {"hw_v1.md": BLANK, "hw_v2.md": answer},
            {"hw.md": BLANK, "draft.md": BLANK, "draft2.md": BLANK, "final.md": answer},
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


def files_alone(pupils):
    for one in pupils:
        answers = [text for text in one.files.values() if b"By number" in text]
        start = f"{one.name} {one.number}"
        if answers:
            yield f"{start}_v1.md", BLANK
            yield f"{start}_v2.md", answers[0]
        else:
            yield f"{start}.zip", one.files.get("work.zip") or zipped(one.files)


def sections(pupils):
    for one in pupils:
        section = ("mon", "Section 2", "late")[one.number % 3]
        yield from ((f"{section}/{name}", content) for name, content in files_alone([one]))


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


def answered(grade, *arguments, answers):
    """Grades, and if that is refused, grades again with the options that say what is meant."""
    before = {path: path.read_bytes() for path in Path().rglob("*.*") if path.is_file()}
    code, output = grade(*arguments)
    if code == 2:
        assert "--student " in output or "--same-students" in output, output
        assert before == {path: path.read_bytes() for path in Path().rglob("*.*") if path.is_file()}
        code, output = grade(*arguments, *answers)
    assert code != 2, output


@pytest.mark.parametrize("seed", slow_except(range(8), 0))
@pytest.mark.parametrize(
    "layout",
    [canvas, moodle, moodle_without_folders, gradescope, folders, archives, files_alone, sections],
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


FIRST_NAMES = ["ann", "bo", "cy", "dee", "erin", "fay", "gus", "hal", "ida", "jo", "kim", "lu"]
# What a student's folder may hold. All the answers in one are the same.
IN_A_FOLDER = [
    ["hw.md"],
    ["hw.md", "hw (1).md"],
    ["hw.md", "regret curve.pdf"],
    ["hw.md", "bandits.md"],
    ["{}_v1.md", "{}_v2.md"],
    ["v1/hw.md", "v2/hw.md"],
    ["{} on bandits.md", "{} graphs.pdf"],
    ["hw1.md", "hw2.md", "hw3.md", "hw4.md"],
]


@pytest.mark.sampled(every=10)
@pytest.mark.parametrize("seed", range(40))
def test_a_mixed_class_gets_its_rows_or_a_question(grade, seed):
    chance = random.Random(seed)
    names = chance.sample(FIRST_NAMES, chance.randint(2, len(FIRST_NAMES)))
    places = chance.sample(["", "", "late/", "tue/", "stragglers/"], chance.randint(1, 3))
    files, own_folders = {}, []
    for name in names:
        place = chance.choice(places) + name
        if chance.random() < 0.4:
            paths = [place + chance.choice([".md", ".md", ".pdf"])]
        else:
            paths = [f"{place}/{file.format(name)}" for file in chance.choice(IN_A_FOLDER)]
            own_folders.append(place)
        files |= {path: PDF if path.endswith("pdf") else SOLVED for path in paths}
    write_files("class", files)
    answers = ["--student", *own_folders] if own_folders else []
    if Path("class/stragglers").exists():
        answers += ["--section", "stragglers"]
    for options in ([], [], ["--add"]):
        outputs = ("--csv", "marks.csv", "--feedback", "back", *options)
        answered(grade, "class", *outputs, answers=answers)
        assert len(sheet_rows()) == len(written()) - 1 == len(names), files


@pytest.mark.sampled(every=10)
@pytest.mark.parametrize("seed", range(40))
def test_two_sections_with_namesakes_and_the_same_answers_get_their_rows_or_a_question(grade, seed):
    chance = random.Random(seed)
    folders = chance.choice([("mon", "tue"), ("a", "b"), ("section (1)", "section (2)")])
    file = chance.choice(["{}.md", "{}/hw.md"])
    shared = chance.choice([["s1", "s2", "s3"], ["ann"], ["ann", "bo"]])
    outputs = ("--csv", "marks.csv", "--feedback", "back", *chance.choice([[], ["--add"]]))
    count = 0
    for folder, own in zip(folders, ("cy", "dee"), strict=True):
        names = shared if "s1" in shared else [*shared, own]
        answers = {file.format(name): chance.choice([SOLVED, SOLVED, BLANK]) for name in names}
        write_files(folder, answers)
        count += len(names)
        answered(grade, folder, *outputs, answers=["--new-students"])
    before = written()
    assert len(sheet_rows()) == len(before) - 1 == count
    for folder in folders:
        assert grade(folder, *outputs)[0] != 2 and written() == before
