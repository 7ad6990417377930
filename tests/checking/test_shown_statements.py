"""What is shown beside "proved" is what was proved, and is read as its author would read it."""

import pytest
from proof_texts import block

import proofcheck
from proofcheck import InputError, Verdict
from proofcheck.cli.main import main
from proofcheck.program.queries import claim_document
from proofcheck.runs.judging.quick_check import check_on_runs
from proofcheck.syntax.documents import parse_document
from proofcheck.syntax.latex import Latex, plain
from proofcheck.syntax.parser import parse_expression
from proofcheck.syntax.printer import show

DRAW = """given integers n >= 1, k >= 2
algorithm U for t in 1..n, i in 1..k:
    P[t,i] = 1/k
    draw A[t] from P[t]
"""
OWN_EXPECTATION = """given integers m, l
given p: outcome -> integer -> integer -> real
define rounds_ahead(F: outcome -> real, r: integer, w: outcome) =
    F(w) if r <= 0 else sum(p(w, m-r+1, a) * rounds_ahead(F, r-1, put_action(w, m-r+1, a))
                            for a in 1..l)
define expect(F: outcome -> real, s: integer, w: outcome) = rounds_ahead(F, m - s, w)
assume m = 1 and l = 0
lemma wrong: expect((fun w: outcome => 1), 0, (fun integer s => 0)) = 0 by definition
"""


@pytest.fixture
def printed(tmp_path, capsys):
    def run(text, command="check", *options):
        files = {"lib": "define c = 1\ndefine f(z) = z + 1", "main": text}
        for name, lines in files.items():
            (tmp_path / f"{name}.md").write_text(f"```proof\n{lines}\n```\n", encoding="utf-8")
        assert main([command, str(tmp_path / "main.md"), "--no-runs", *map(str, options)]) != 4
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("import lib\ngiven real z\nlemma a: f(1) < f(2) by f\ndefine f = z + 1", "f(1) < f(2)"),
        ("import lib\ndefine d = c\ndefine c = 2\nlemma a: d < c", "`c` has a new meaning"),
        (DRAW + OWN_EXPECTATION, "expect((fun w: outcome => 1), 0,"),
        (
            DRAW
            + "define first(w: outcome) = w(1)\nlemma a: first((fun integer t => A[t])) = A[1]",
            "first((fun integer t => A[t])) = A[1]",
        ),
        (
            "lemma a:\n    let s(m: integer) = sum(i for i in 1..m)\n"
            "    show sum(s(i) for i in 1..2) = 4",
            "i'=1..i",
        ),
        (
            "given integer n >= 1\ngiven real c\ngiven g: integer -> real\nnotation c as j\n"
            "lemma a: sum_of(1, n, g) + c >= c + sum_of(1, n, g)",
            "sum_of(1, n, g) + j",
        ),
        ("given integer n >= 5\ndefine m = n\nlemma a: n >= m for n in 1..3", "n'  is  1"),
        (
            DRAW + "lemma a:\n    assume P[1,A[1]] = 1/k\n    show k > 0\nlemma b: k < 0 by a",
            "a: if on all outcomes P[1,A[1]] = 1/k, then k > 0",
        ),
    ],
)
def test_the_terminal_shows(printed, text, shown):
    assert shown in printed(text)


def test_a_report_says_that_an_imported_name_is_hidden(printed, tmp_path):
    text = "import lib\ndefine d = c\ndefine c = 2\nlemma a: d < c by definition"
    printed(text, "report", "-o", tmp_path / "report.md")
    assert "`c` has a new meaning" in (tmp_path / "report.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("(1 if p > 0 else 2) if q > 0 else 3", "1 if p > 0 else (2 if q > 0 else 3)"),
        ("abs(a*abs(b)*c)", "abs(a)*b*abs(c)"),
    ],
)
def test_different_formulas_look_different(first, second):
    def look(text):
        typeset = plain(Latex({}, compact=True).show(parse_expression(text)))
        return typeset.replace(r"\lvert", "|").replace(r"\rvert", "|").replace(" ", "")

    assert look(first) != look(second)


@pytest.mark.parametrize("text", ["-2*(3/4)", "a*2*(3/4)"])
def test_a_product_is_not_set_as_a_mixed_number(text):
    assert r"2 \cdot \frac" in Latex({}).show(parse_expression(text))


def test_a_raised_numeral_is_an_exponent_and_a_raised_letter_is_refused():
    assert show(parse_expression("x⁴ + x¹⁰*y⁻¹")) == "x^4 + x^10*y^-1"
    assert proofcheck.claim("x⁴ >= 0").verdict is Verdict.PROVED
    with pytest.raises(InputError, match=r"as in `e\^x`"):
        parse_expression("1 + x ≤ eˣ")


def test_a_hypothesis_with_a_loose_index_is_asked_about():
    with pytest.raises(InputError, match="meant for every `i`"):
        claim_document("sum(p_i for i in 1..n) >= 0", ["p_i >= 0"])


def test_a_word_below_a_name_is_no_index():
    source = claim_document("x_max >= 0", ["x_i >= 0 for integer i"]).source
    assert "given real x_max" in source and parse_document(source).lemmas


def test_runs_do_not_take_a_value_for_known_because_no_other_action_is_possible():
    text = DRAW.replace("1/k", "[i = 1]") + "lemma a: not (A[1] is known after 0)"
    assert not check_on_runs(block(text)).violations
