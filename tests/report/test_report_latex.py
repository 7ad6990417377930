import pytest

from proofcheck.report.changes import changed_parts
from proofcheck.report.mathml import can_typeset, mathml, width, wrapped
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.claims import document_claims
from proofcheck.syntax.documents import read_document, shipped_names
from proofcheck.syntax.latex import Latex, plain
from proofcheck.syntax.parser import parse_expression
from proofcheck.syntax.printer import show


def latex(text, **settings):
    return plain(Latex(**settings).show(parse_expression(text))).replace(" ", "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(a + b)/(c*d)", r"\frac{a+b}{cd}"),
        ("a - (b - c)", "a-(b-c)"),
        ("(a - b) - c", "a-b-c"),
        ("a*(-b)", "a(-b)"),
        ("a + -b*c", "a+(-bc)"),
        ("-(a + b)", "-(a+b)"),
        ("-(a + b)/c", r"-\frac{a+b}{c}"),
        ("(-a)^2", "(-a)^{2}"),
        ("(a^2)^3", "(a^{2})^{3}"),
        ("exp(a)^2", "(e^{a})^{2}"),
        ("sum(a for i in 1..k)^2", r"\left(\sum_{i=1}^{k}a\right)^{2}"),
        ("(a/b)^2", r"\left(\frac{a}{b}\right)^{2}"),
        ("2*3", r"2\cdot3"),
        ("2*(1/3)", r"2\cdot\frac{1}{3}"),
        ("eta*log(k)", r"\eta\logk"),
        ("log(k)*eta", r"\log(k)\eta"),
        ("(2*log(k))*eta", r"2\log(k)\eta"),
        ("Yhat[t,A[t]]^2", r"\hat{Y}_{t,A_{t}}^{2}"),
        ("x'^2", "{x'}^{2}"),
        ("sum(a*p[i] for i in 1..k)", r"\sum_{i=1}^{k}ap_{i}"),
        ("sum(a + p[i] for i in 1..k)", r"\sum_{i=1}^{k}(a+p_{i})"),
        ("sum(p[i] for i in 1..k)*a", r"\biggl(\sum_{i=1}^{k}p_{i}\biggr)a"),
        ("b*sum(p[i] for i in 1..k)*a", r"b\biggl(\sum_{i=1}^{k}p_{i}\biggr)a"),
        ("E[[A[t] = i] | t-1]", r"\mathbb{E}_{t-1}[\mathbf{1}\{A_{t}=i\}]"),
        ("(a < b -> c < d) -> a < d", r"(a<b\impliesc<d)\impliesa<d"),
    ],
)
def test_brackets_stand_just_where_they_are_needed(text, expected):
    assert latex(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("a/(b*c)", "a/(bc)"), ("a/b*c", "(a/b)c"), ("a*(1/b)", "a(1/b)"), ("a/(b/c)", "a/(b/c)")],
)
def test_a_slash_keeps_its_meaning(text, expected):
    assert latex(text, compact=True) == expected


def test_an_authors_formula_can_be_measured():
    formula = r"\begin{cases} \sin x\,~\text{ a } & \binom{a}{b} \\ \overbrace{x}^{y}\! \end{cases}"
    assert can_typeset(formula)
    assert 3 < width(formula) < 12


def test_a_hole_is_typeset():
    assert "?" in mathml(Latex().show(parse_expression("a + ?")))


def test_a_notation_with_a_subscript_can_take_an_index():
    assert latex("G[t]", notation={"G": r"G_{\max}"}) == r"{G_{\max}}_{t}"


@pytest.mark.sampled(every=4)
@pytest.mark.parametrize("name", shipped_names())
def test_every_shipped_line_is_typeset(name):
    for claims in document_claims(read_document(name)).values():
        for claim in claims:
            parts = ex.children(claim.statement)
            marked = changed_parts(*parts) if claim.kind == "link" else ()
            formula = Latex(marked=marked).show(claim.statement)
            assert can_typeset(plain(formula)), formula
            assert ('class="changed"' in mathml(formula)) == bool(marked)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a + b*c", "a + b*d", ["d"]),
        ("c*sum(p[i]*exp(z) for i in 1..k)", "c*sum(p[i]*(1 + z) for i in 1..k)", ["1 + z"]),
        ("a + 1", "a - 1 + 1", ["1"]),
        ("E[V[t]] + a", "E[E[V[t] | t-1]] + a", ["E[V[t] | t-1]"]),
        ("a + b", "c*d", []),
    ],
)
def test_the_changed_part_is_found(old, new, expected):
    assert list(map(show, changed_parts(parse_expression(old), parse_expression(new)))) == expected


@pytest.mark.parametrize(
    "text",
    [
        *(r"\input{a}", r"^^5cinput", r"\def\a{b}", r"\href{a}{b}", r"\begin{document}", "a}{"),
        *("a$b", "a%", "a & b", r"a \\ b", "x^2^3", r"\frac{1}", r"\text{a_b}", "a\\", "a`b"),
    ],
)
def test_unsafe_or_broken_mathematics_is_refused(text):
    assert not can_typeset(text)


def test_a_long_formula_is_broken_to_fit():
    formula = Latex().show(parse_expression("exp(" + " + ".join(["a*b[i]/c"] * 20) + ")"))
    lines = wrapped(formula, 20)
    assert len(lines) > 2
    assert all(width(line) <= 20 for line in lines)
    assert " ".join(lines) == plain(formula)


def test_results_are_typeset_in_notebooks(material):
    checked = material("exp3").checked
    assert checked["total_variance"]._repr_latex_().endswith(r"\biggr] \le n k$$")
    assert r"$$\mathbb{E}[\hat{S}_{n,i}] =" in checked._repr_markdown_()
    assert checked._repr_markdown_().count(r"k \ge 2") == 1
    failing = material("failing").checked["slip"]._repr_markdown_()
    assert failing.startswith("**a line of the proof is false** `slip`, given $x \\in ")
    assert "\n    x = " in failing
