import pytest

from proofcheck.runs.tables import read_table
from proofcheck.syntax.errors import InputError

CLEAN = [[0.5, 0.25], [1, 0], [0.75, 1]]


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
        "0,1\n0.5,0.25\n1.0,0.0\n0.75,1.0\n",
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
        ("0,0.5,0.5\n1,0.5,0.5\n", "column 1 holds 0 and 1"),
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
        "2 rounds, 2 arms; header: row 2 (t, a, b); skipped the title in row 1 (Week 3); "
        "skipped column 1, which numbers or labels the rounds"
    )


def test_losses(read):
    assert read("0.25,1\n", losses=True).rewards.tolist() == [[0.75, 0]]
