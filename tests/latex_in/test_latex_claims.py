"""`proofcheck claim` takes LaTeX in any argument, and says how it read it."""

import json

import pytest

import proofcheck
from proofcheck.cli.main import main
from proofcheck.latex_in.claims import read_claim
from proofcheck.program.queries import claim_document
from proofcheck.syntax.errors import InputError

HARMONIC = r"\sum_{t=1}^n \frac{1}{t} \le 1 + \ln n"
READ = "sum(1/t for t in 1..n) <= 1 + log(n)"


def test_the_command_says_how_it_read_the_claim(capsys):
    assert main(["claim", HARMONIC, "--given", r"n \ge 1"]) == 0
    first, second, verdict = capsys.readouterr().out.splitlines()[:3]
    assert (first, second) == (f"read `{HARMONIC}` as `{READ}`", r"read `n \ge 1` as `n >= 1`")
    assert verdict.startswith("proved")


def test_the_json_has_a_reading_for_each_argument_in_latex(capsys):
    assert main(["claim", "--json", f"${HARMONIC}$", "--given", "n >= 1"]) == 0
    assert json.loads(capsys.readouterr().out)["read_as"] == [
        {"latex": f"${HARMONIC}$", "text": READ}
    ]


def test_python_gets_the_reading_as_a_notice():
    result = proofcheck.claim("eta^2 <= eta", r"\eta \in [0, 2]")
    assert result.verdict == "refuted"
    assert result.notices[0] == r"read `\eta \in [0, 2]` as `eta in [0, 2]`"


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (["$m^2 \\ge m$", r"m \in \mathbb{Z}"], ["m^2 >= m", "integer m"]),
        (["x^{2} > 0", "$x, y > 0$"], ["x^2 > 0", "x > 0", "y > 0"]),
        ([r"ab > 0 \text{ and } a > 0", r"a, b \in \mathbb{R}_{>0}"],
         ["a*b > 0 and a > 0", "a > 0", "b > 0"]),
        ([r"\sum_i p_i \ge 0", "p[i] >= 0 for i in 1..k"],
         ["sum(p[i] for i in 1..k) >= 0", "p[i] >= 0 for i in 1..k"]),
        ([r"\sum_{t=0}^n r^t \ge 1", "0 < r < 1"], ["sum(r^t for t in 0..n) >= 1", "0 < r < 1"]),
    ],
)  # fmt: skip
def test_a_claim_in_latex_is_the_claim_in_the_proof_language(latex, plain):
    assert read_claim(latex[0], latex[1:])[0].source == claim_document(plain[0], plain[1:]).source


def test_the_proof_language_keeps_its_meaning():
    goal, given = "rate*x_{1,2} <= abs(rate*x[1,2])", ["rate > 0"]
    assert read_claim(goal, given) == (claim_document(goal, given), [])


def test_a_cube_root_is_not_refuted_for_having_no_value():
    with pytest.raises(InputError, match=r"may `x\^3` be negative under its root"):
        proofcheck.claim(r"\sqrt[3]{x^3} = x")
    assert proofcheck.claim(r"\sqrt[3]{x} \le x", "x >= 0").verdict == "refuted"
    assert proofcheck.claim(r"\sqrt[4]{x} \ge 0").verdict == "refuted"


def test_a_refusal_names_its_argument(capsys):
    assert main(["claim", "x > 0", "--given", "n > 0", "--given", r"x \ge 1/2n"]) == 2
    assert "<given 2>: in this LaTeX, this could mean `1/(2*n)`" in capsys.readouterr().err


def test_an_error_in_what_was_written_shows_the_reading():
    with pytest.raises(InputError, match=r"(?s)no function `f`.*as `f\(x\) <= 1`"):
        read_claim(r"f(x) \le 1", [])
