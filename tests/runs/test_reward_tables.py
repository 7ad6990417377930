import datetime
import itertools
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from proofcheck.cli.main import main
from proofcheck.runs.tables import read_table
from proofcheck.syntax.errors import InputError

CLEAN = [[0.5, 0.25], [1, 0], [0.75, 1]]
SAVED = Path(__file__).parents[1] / "data" / "tables"
FOUR_ROUNDS = [[0.2, 0.9], [0.5, 0.1], [1, 0], [0.7, 0.6]]


@pytest.fixture
def read(tmp_path):
    def table(content, **options):
        path = tmp_path / "rewards.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return table


@pytest.mark.parametrize(
    "content",
    [
        "0.5,0.25\n1,0\n0.75,1",
        "a,b\n0.5,0.25\n1,0\n0.75,1\n",
        "\ufeffa,b\r\n0.5,0.25\r\n1,0\r\n0.75,1\r\n",
        "0.5,0.25\r1,0\r0.75,1\r",
        "Rewards, week 3\n\nleft,right\n0.5,0.25\n,\n1,0\n\n0.75,1\n\n",
        "Rewards,,\nround,left,right\n1,0.5,0.25\n2,1,0\n3,0.75,1\n",
        "0,5;0,25\n1;0\n0,75;1\n",
        "sep=;\na;b\n0,5;0,25\n1;0\n0,75;1\n",
        '"0,5","0,25"\n1,0\n"0,75",1\n',
        "arm 1\tarm 2\n0.5\t0.25\n1\t0\n0.75\t1\n",
        "  0.5   0.25\n  1     0\n  0.75  1  \n",
        "arm 1 arm 2\n0,5 0,25\n1 0\n0,75 1\n",
        "0.5, 0.25\n1, 0\n0.75, 1\n",
        "# made by numpy 2\n5.0e-01 2.5e-01\n1.0e+00 0.0e+00\n7.5e-01 1.0e+00\n",
        ",0,1\n0,0.5,0.25\n1,1.0,0.0\n2,0.75,1.0\n",
        "1,2\n0.5,0.25\n1,0\n0.75,1\n",
        "round,0,1\n1,0.5,0.25\n2,1,0\n3,0.75,1\n",
        ",t,a,b\n0,1,0.5,0.25\n1,2,1,0\n2,3,0.75,1\n",
        '"","V1","V2"\n"1",0.5,0.25\n"2",1,0\n"3",0.75,1\n',
        '"V1" "V2"\n"1" 0.5 0.25\n"2" 1 0\n"3" 0.75 1\n',
        "1,0.5,0.25\n2,1,0\n3,0.75,1\n",
        "Mon,0.5,0.25\nTue,1,0\nWed,0.75,1\n",
        "a,b,round\n0.5,0.25,1\n1,0,2\n0.75,1,3\n",
        ",a,b,\n,0.5,0.25,\n,1,0,\n,0.75,1,\n",
        "a,b,remark\n0.5,0.25,\n1,0,checked\n0.75,1,\n",
        "a,b,Notes\n0.5,0.25,\n1,0,rain for 2.5 hours\n0.75,1,best so far\n",
        "t,a,b,Total\n1,0.5,0.25,0.75\n2,1,0,1\n3,0.75,1,1.75\nTotal,2.25,1.25,3.5\n",
        "Day,a,b\nMon,0.5,0.25\nTue,1,0\nWed,0.75,1\nMean,0.75,0.4\nMax,1,1\nSource: us,,\n",
        "a;b;Moyenne\n0,5;0,25;0,375\n1;0;0,5\n0,75;1;0,875\n",
        "Time (s),a,b\n0.02,0.5,0.25\n0.13,1,0\n0.4,0.75,1\n",
        "When,a,b\n1-Jan,0.5,0.25\n2-Jan,1,0\n3-Jan,0.75,1\n",
        "Round 1,0.5,0.25\nRound 2,1,0\nRound 3,0.75,1\n",
        "mean_a,mean_b\n0.5,0.25\n1,0\n0.75,1\n",
        "action 1,action 2\n0.5,0.25\n1,0\n0.75,1\n",
        "eta,0.1\nseed,1\na,b\n0.5,0.25\n1,0\n0.75,1\n",
        "# t a b\n0.0 0.5 0.25\n0.1 1 0\n0.2 0.75 1\n# end of run 1\n",
        "# seed 42\n0.5 0.25\n1 0\n0.75 1\n",
        "Rewards of week 3\nround 1 2\n1 0.5 0.25\n2 1 0\n3 0.75 1\n",
        "#,a,b\n1,0.5,0.25\n2,1,0\n3,0.75,1\n",
        "| a | b |\n|---|---|\n| 0.5 | 0.25 |\n| 1 | 0 |\n| 0.75 | 1 |\n",
        "50%,25%\nTRUE,FALSE\n75%,100%\n",
        "gauche,côté\n0.5,0.25\n1,0\n0.75,1\n".encode("latin-1"),
    ],
)
def test_saved_forms_read_as_the_clean_table(read, content):
    assert read(content).rewards.tolist() == CLEAN


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0.5,0.25\n1,1.5\n", r"row 2, column 2: `1.5` is outside \[0, 1\]"),
        ("10,0\n", r"row 1, column 1: `10` is outside"),
        ("10,0,0\n", r"row 1, column 1: `10` is outside"),
        ("a,b\n\n0.5,-0.1\n", "row 3, column 2"),
        ("0.5,0.25\n,1\n", "row 2, column 1: the cell is empty"),
        ("0.5,0.25\n1,\n0,0\n", "row 2, column 2: the cell is empty"),
        ("0.5,\n1,\n0,0\n", "row 1, column 2: the cell is empty"),
        ("a,b,c\n1,0,\n1,0,\n", "column 3"),
        ("NA,NA\n1,0\n", "row 1, column 1: the value is missing"),
        ("#DIV/0!,0.5\n1,0\n", "row 1, column 1: the value is missing"),
        ("0.5,abc\n1,0\n", "row 1, column 2: `abc` is not a number"),
        ("O.5,0.5\n1,0\n1,0\n", "row 1, column 1: `O.5` is not a number"),
        ("0.5,0.25\n1\n0,0\n", "row 2, column 2: this row has 1 cell, where others have 2"),
        ("0.5,0.25\n1,0\n0,0,1\n", "row 3, column 3: this row has 3 cells"),
        ("0,1\n1,0\n", "--no-header"),
        ("0,1\n0.5,0.25\n", "--no-header"),
        ("0,0.5,0.5\n1,0.5,0.5\n", "column 1 rises evenly from 0.*--no-header"),
        ("0,1,0\n0.1,1,0\n0.2,0,1\n", "column 1 rises evenly from 0.*--columns"),
        ("0%,10%\n0.5,0.25\n", "--no-header"),
        ("Price,0.25,0.5\nMon,1,0\nTue,1,0\n", "--no-header"),
        ("Mon,0.2,0.9,late\nTue,1,0\nWed,1,0\n", "row 1, column 4"),
        ("a,b,c\nyes,1,0\nno,1,0\n", "`yes` is not a number.*--columns"),
        ("a,b,c\n50p,1,0\n20p,1,0\n", "`50p` is not a number"),
        ("a,b,c\nUSD 0.5,1,0\nUSD 0.2,1,0\n", "`USD 0.5` is not a number"),
        ("a,b,best_arm\n1,0,0\n0,1,1\n", r"column 3 \(best_arm\) is an arm.*--columns"),
        ("Anna,Tom,Max\n1,0,0\n0,1,1\n", r"column 3 \(Max\) is an arm.*--columns"),
        ("a,b,\n1,0,0.5\n0,1,0.5\n", "column 3 is an arm.*--columns"),
        ("time,a,b\n(s),(-),(-)\n0.5,1,0\n0.7,0,1\n", "row 1 .* may name a column"),
        ("arm 1 arm 2 mean\n1 0 0.5\n0 1 0.5\n", "row 1 .* may name a column"),
        ("t,A_t,X_t\n1,0,0.5\n2,1,0.5\n", "a log of the arms played"),
        ("t,a,r\n1,0,0.5\n2,1,0.5\n", "a log of the arms played"),
        ("Day,a,b\nMon,1,0\nTue,0,1\n,0.5,0.5\n", "row 4 .* not labelled as a round"),
        ("t,a,b\n1,1,0\n2,0,1\nKeskiarvo,0.5,0.5\n", "row 4 .* not labelled as a round"),
        ("who,a,b\nAnna,1,0\nTom,0,1\nMax,1,1\n", "row 4 .* not labelled as a round"),
        ("who,a,b\nAnna,1,0\nTotal,1,0\nTom,1,1\n", "row 3 .* not labelled as a round"),
        ("a,b,note\n1,0,\n0,1,\n0.5,0.5,mean\n", "row 4 .* not labelled as a round"),
        (",0,1,2\narm_0,1,0,1\narm_1,0,1,0\n", "each arm must be a column"),
        ("# name: x\n1 0\n1 0\n# name: y\n0 1\n", "row 4"),
        ("t,a,b\n2,1,0\n1,1,0\n", "not in rising order"),
        ("0.5\n1\n", "at least 2 arms"),
        ("a,b\n", "no rounds"),
        ("", "no rounds"),
        ("0.5,1\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_the_header_options_settle_an_ambiguous_first_row(read):
    assert read("0,1\n1,0\n", header=True).rewards.tolist() == [[1, 0]]
    assert read("0,1\n1,0\n", header=False).rewards.tolist() == [[0, 1], [1, 0]]
    assert read("a,b\n0,1\n1,0\n").rewards.tolist() == [[0, 1], [1, 0]]
    assert read("a,b\n0,1\n1,0\n", header=True).rewards.tolist() == [[0, 1], [1, 0]]


def test_what_was_read_is_reported(read):
    assert str(read("Week 3\nt,a,b\n1,1,0\n2,1,0\n")) == (
        "2 rounds, 2 arms (columns a, b); header: row 2 (t, a, b); "
        "skipped the title in row 1 (Week 3); "
        "skipped column 1 (t), which numbers or labels the rounds"
    )


def test_losses(read):
    assert read("0.25,1\n", losses=True).rewards.tolist() == [[0.75, 0]]


@pytest.mark.parametrize(
    ("name", "options", "rewards"),
    [
        ("average-row.csv", {}, FOUR_ROUNDS),
        ("mean-row.csv", {}, FOUR_ROUNDS),
        ("commented-header.txt", {}, FOUR_ROUNDS),
        ("octave.txt", {}, FOUR_ROUNDS),
        ("time-column.csv", {}, [[0.2, 0.9, 0.4], [0.5, 0.1, 1], [1, 0, 0.3], [0.7, 0.6, 0]]),
        ("percent-header.csv", {"header": True}, FOUR_ROUNDS),
        ("first-row-zero-one.csv", {"header": False}, [[0, 1], [0.5, 0.5], [1, 0.2]]),
        ("first-row-zero-one.csv", {"header": True}, [[0.5, 0.5], [1, 0.2]]),
        ("currency.csv", {"columns": "b,c"}, FOUR_ROUNDS[:3]),
    ],
)
def test_saved_files_are_read(name, options, rewards):
    assert read_table(SAVED / name, **options).rewards.tolist() == rewards


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("first-row-zero-one.csv", r"row 1 \(0, 1\) could be rewards.*--no-header.*--header"),
        ("percent-header.csv", r"row 1 \(Day, 0%, 10%\) could be rewards.*--header"),
        ("fractions.csv", "row 1, column 1: `1/2` is not a number"),
        ("currency.csv", r"row 2, column 1: `\$0.20` is not a number"),
        ("log-of-pulls.csv", r"column 2 \(arm\) suggests a log"),
    ],
)
def test_saved_files_in_doubt_are_refused(name, message):
    with pytest.raises(InputError, match=message):
        read_table(SAVED / name)


PICKED = "best,a,b,mean\nx,0.5,0.25,0.3\ny,1,0,0.5\nz,0.75,1,\nTotal,2.25,1.25,\n"


@pytest.mark.parametrize("columns", ["a,b", "a, 3", "2-3", ["a", "b"], [2, 3]])
def test_columns_are_picked_by_name_or_number(read, columns):
    assert read(PICKED, columns=columns).rewards.tolist() == CLEAN


def test_picked_columns_are_arms_whatever_their_names_and_in_the_order_given(read):
    table = read("t,mean,x\n0.25,1,0\n", columns="mean,t")
    assert table.rewards.tolist() == [[1, 0.25]]
    assert table.skipped == ("column 3 (x), which was not picked",)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("a,means", "Did you mean `mean`"),
        ("0,1", "numbers 1 to 4"),
        ("2-5", "numbers 1 to 4"),
        ("3-2", "numbers 1 to 4"),
        ("", "numbers 1 to 4"),
        ("a,2", "twice"),
        ("a", "at least 2 arms"),
    ],
)
def test_a_bad_choice_of_columns_is_refused(read, columns, message):
    with pytest.raises(InputError, match=message):
        read(PICKED, columns=columns)


@pytest.fixture
def workbook(tmp_path):
    def save(number_format=None, **sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
            for cell in itertools.chain(*sheet.rows) if number_format else ():
                cell.number_format = number_format
        book.save(tmp_path / "rewards.xlsx")
        return tmp_path / "rewards.xlsx"

    return save


def rewrite(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in part for part in parts.values())
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            archive.writestr(name, part.replace(old, new))


def test_a_workbook_is_read_like_text(workbook):
    rounds = [[datetime.date(2024, 1, day), *row, "=1"] for day, row in enumerate(CLEAN, 1)]
    rows = [["Week 3"], [], ["Date", "a", "b", "Total"], *rounds, ["Mean", "=1", "=1"]]
    assert read_table(workbook(about=[["Read me"]], data=rows)).rewards.tolist() == CLEAN


def test_percentages_in_a_workbook(workbook):
    assert read_table(workbook("0%", data=CLEAN)).rewards.tolist() == CLEAN


def test_a_formula_is_read_only_by_its_stored_value(workbook):
    path = workbook(data=[[1, 0, "=1/2"], [1, 0, "=1/2"]])
    with pytest.raises(InputError, match="row 1, column 3: the formula has no stored value"):
        read_table(path)
    rewrite(path, b"</f><v />", b"</f><v>0.5</v>")
    assert read_table(path).rewards.tolist() == [[1, 0, 0.5], [1, 0, 0.5]]


def test_one_of_several_sheets_must_be_named(workbook, read):
    path = workbook(first=FOUR_ROUNDS, second=CLEAN)
    assert read_table(path, sheet="second").rewards.tolist() == CLEAN
    for sheet in (None, "third"):
        with pytest.raises(InputError, match=r"--sheet .*: first, second"):
            read_table(path, sheet=sheet)
    with pytest.raises(InputError, match="this is not one"):
        read("1,0\n", sheet="first")


def test_the_command_takes_a_sheet_and_columns(workbook, capsys):
    path = workbook(first=FOUR_ROUNDS, second=[["a", "b", "best"], [1, 0, 0]])
    options = ["--sheet", "second", "--columns", "a,b", "--runs", "2", "--no-facts"]
    assert main(["simulate", "--rewards", str(path), *options]) == 0
    assert "1 round, 2 arms" in capsys.readouterr().out


def test_a_small_file_that_holds_a_huge_sheet_is_refused(workbook):
    path = workbook(data=[*CLEAN, *[[]] * 1_000, {"XFD": 1}])
    with pytest.raises(InputError, match="at most 5,000,000 cells"):
        read_table(path)
    rewrite(path, b"</workbook>", b" " * 50_000_000 + b"</workbook>")
    with pytest.raises(InputError, match="unpacked"):
        read_table(path)


@pytest.mark.parametrize("kind", [float, np.float32, int, bool])
def test_an_array_is_read(tmp_path, kind):
    np.save(tmp_path / "rewards.npy", np.array([[0, 1], [1, 0]], dtype=kind))
    assert read_table(tmp_path / "rewards.npy").rewards.tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array(CLEAN, dtype=object), "Python objects"),
        (np.zeros(3), r"shape \(3,\)"),
        (np.zeros((2, 2), dtype=complex), "real numbers"),
        (np.array([[1, 0], [np.nan, 0]]), "row 2, column 1: the value is missing"),
        (np.zeros((3_000_000, 2), dtype=bool), "at most 5,000,000 cells"),
    ],
)
def test_a_bad_array_is_refused(tmp_path, array, message):
    np.save(tmp_path / "rewards.npy", array)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "rewards.npy")


@pytest.mark.parametrize("name", ["rewards.npy", "rewards.xlsx"])
def test_a_damaged_file_is_refused(tmp_path, name):
    (tmp_path / name).write_text("1,0\n0,1\n1,0\n")
    with pytest.raises(InputError, match="cannot be read as"):
        read_table(tmp_path / name)
