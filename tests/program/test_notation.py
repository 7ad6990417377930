"""A lecturer's own notation is read, proved, refuted, run, and shown as it was written."""

import pytest
from proof_texts import block, extended

import proofcheck
from proofcheck.checking.results import Verdict
from proofcheck.program.loading import load
from proofcheck.program.looks import looks_of
from proofcheck.program.translation.duties import duties_of
from proofcheck.program.translation.showing import shown_conclusion
from proofcheck.program.translation.statements import conclusion_term
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.latex import Latex, plain
from proofcheck.syntax.printer import show

GIVENS = """
given integers n >= 1, k >= 2, m >= 0
given reals p_i in [0,1] for i in [k], q in (0,1], x_{t,i} for t in 1..n, i in 1..k
"""
# Each true statement, with a part of its LaTeX.
TRUE = {
    "(1 - q)^n <= 1": "(1 - q)^{n}",
    "2^(n + 1) = 2*2^n and (-1)^m != 0 and 0^m <= 1": "2^{n + 1}",
    "n^(1/3)*n^(2/3) = n and n^0.5 = sqrt(n)": "n^{2/3}",
    "(1 - q)^q >= 0": "(1 - q)^{q}",
    "e^q > 1 and e > 2": "e^{q}",
    "|q| <= 1 and 2n >= 2": r"\lvert q\rvert",
    "log2(k) >= 1": r"\log_2(k)",
    "floor(q) <= q and ceil(n/k) >= n/k": r"\lceil \frac{n}{k}",
    "0 <= n mod k < k": r"n \bmod k",
    "sum(1 for t in 1..2^m) = 2^m": r"\sum_{t=1}^{2^{m}}",
    "argmax(p_i for i in [k]) in [k]": r"\mathrm{argmax}}_{i \in [k]} p_{i}",
    "argmin(0 for i in 1..k) = 1": r"\mathrm{argmin}",
    "max(p_i for i in 1..k if i != 1) in [0, 1]": r"i \ne 1} p_{i}",
    "sum(p[j] for j in 1..k if j != 1) >= 0": r"\sum_{1 \le j \le k:\ j \ne 1}",
    "sum(1{i = 1}*pᵢ for i in [k]) = p_1": r"p_{i} = p_{1}",
    "x_{t,i}^2 >= 0 for t in [n], i in 1..k": "x_{t,i}^{2}",
    "y^q > 0 for real y > 0": r"\text{real }y > 0",
    "min(n, m)*q <= m*q": r"\min(n,",
}
FALSE = {
    "2^n <= n^2 + 1": "is false",
    "floor(q) = 0": "is false",
    "argmax(0 for i in 1..k) = k": "is false",
    "max(p_i for i in 1..k if i != 1) >= p_1": "is false",
    "n mod k > 0": "is false",
    "0^(m - 1) >= 0": "`0^(m - 1)` is defined only if",
    "(q - 1)^q >= 0": "`(q - 1)^q` is defined only if",
    "log2(m) >= 0": "`log2(m)` is defined only if",
    "n mod m >= 0": "`n mod m` is defined only if",
    "sum(0 for t in 1..2^(m - 1)) = 0": "only if `m - 1 >= 0`",
    "min(p_i for i in 1..k if p_i > 0) > 0": "only if some index passes its filter",
}
WEIGHTS = """
given integers n >= 1, k >= 2
algorithm Halves for t in 1..n, i in [k]:
    adversary x_{t,i}
    w[1,i] = 1
    P_{t,i} = w[t,i]/sum(w[t,j] for j in [k])
    draw A_t from P_t
    B_t = argmax(w[t,j] for j in [k])
    w[t+1,i] = w[t,i]*0.5^x[t,i]
"""


@pytest.mark.parametrize("statement", TRUE)
def test_a_true_statement_is_proved_and_shown_as_written(session, statement):
    checked = session.check(block(f"{GIVENS}lemma it: {statement}"))
    (result,) = checked.results
    assert result.verdict is Verdict.PROVED
    assert show(result.conclusion) == statement
    assert TRUE[statement] in plain(Latex(looks_of(checked.program).latex).show(result.conclusion))


@pytest.mark.parametrize("statement", FALSE)
def test_a_false_or_undefined_statement_is_refuted(session, statement):
    (result,) = session.check(block(f"{GIVENS}lemma it: {statement}")).results
    assert result.verdict is Verdict.REFUTED
    assert FALSE[statement] in result.failures[0].message


def test_a_declared_name_keeps_its_meaning(session):
    text = """
        given reals p[i], p_i = 3, e = 1, mod = 2
        define floor(x) = x + 1
        lemma it: floor(0.5) = 1.5 and p_i + e^2 + mod = 6 and ⌊1/2⌋ = 0   by definition
    """
    checked = session.check(block(text))
    assert checked.verdict is Verdict.PROVED
    typeset = Latex(looks_of(checked.program).latex).show(checked.results[0].conclusion)
    assert r"\mathit{floor}(0.5)" in typeset and r"\lfloor" in typeset


@pytest.mark.parametrize(
    ("statement", "advice"),
    [
        ("2nk > 1/nk", "`2*n*k > 1/(n*k)`"),
        ("log k + 1 > 0", "log(k) + 1 > 0`"),
        ("sin(q) > 0", "unknown name `sin`.$"),
        ("log10(k) > 0", r"log(x)/log(10)"),
        ("log log k > log q^2", "log(log(k)) > log(q^2)`"),
        ("1/q k > 0", "missing before it?$"),
        ("y^2 >= y for real y in 0..1", "`y in [0, 1]`"),
        ("q in [k]", "an integer is needed"),
    ],
)
def test_what_is_doubtful_is_refused_with_advice_that_keeps_its_meaning(statement, advice):
    with pytest.raises(InputError) as caught:
        load(block(f"{GIVENS}lemma it: {statement}"))
    assert advice in f"{caught.value.message}$"


@pytest.mark.parametrize(
    "text",
    [
        "lemma it: e > 0 and (exp(1) > 0 for real e)",
        "define floor(z) = z\nlemma it: floor(q) = q and ⌊q⌋ <= q and |floor(q)| >= |⌊q⌋|",
        "lemma it: floor(2^(m - 1)) >= 0 and (m >= 1 -> sum(0 for i in 1..2^(m - 1)) = 0)",
        "lemma it: p_1 >= 0 and (p[1] >= 0 for real p_1)",
        "lemma it:\n    let e = 1\n    show e^q = 1 and log2(e) = 0",
    ],
)
def test_a_statement_as_it_is_shown_means_what_was_proved(text):
    entry = load(block(GIVENS + text)).by_name["it"]
    pasted = f"{GIVENS}{text}\nlemma again: {show(shown_conclusion(entry))}"
    again = load(block(pasted))
    assert conclusion_term(again.by_name["again"]) is conclusion_term(again.by_name["it"])
    assert len(duties_of(again.by_name["again"])) <= len(duties_of(again.by_name["it"]))


def test_a_later_given_does_not_capture_euler_s_number(session):
    text = "given real x\nassume x = e\ngiven real e\nlemma it: x = exp(1)"
    (result,) = session.check(block(text)).results
    assert [show(each) for each in result.hypotheses] == ["x = exp(1)"]


def test_a_name_with_an_underscore_beside_a_family_is_still_a_name(session):
    text = "given integer n\ngiven reals L_t >= 0, x[t] for t in 1..n\nlemma it: L_t >= 0"
    assert session.check(block(text)).verdict is Verdict.PROVED


def test_a_state_may_be_written_one_round_ahead(session):
    text = f"""{WEIGHTS}
lemma start: w[1,i] = 1 for i in 1..k by definition of w
lemma step: w[t+1,i] = w[t,i]*0.5^x[t,i] for t in 1..n, i in 1..k by definition of w
lemma leader: w[t,B_t] >= w[t,i] > 0 for t in 1..n, i in 1..k by definition of B
lemma late: w[2,i] = 1 for i in 1..k
lemma early: w[t,i] > 0 for t in 0..n, i in 1..k
"""
    checked = session.check(block(text))
    assert [each.verdict for each in checked.results] == [Verdict.PROVED] * 5 + [
        Verdict.REFUTED
    ] * 2
    assert show(checked["step"].conclusion).startswith("w[t+1,i] = w[t,i]*0.5^x[t,i]")
    assert "only if `1 <= t <= n + 1`" in checked["early"].failures[0].message


def test_such_a_state_has_the_author_s_rounds_on_a_run():
    run = proofcheck.record(block(WEIGHTS), "uniform", n=3, k=2)
    assert run.value("w[1,2]") == pytest.approx(1)
    assert run.value("w[4,2]") == pytest.approx(0.5 ** run.value("sum(x[t,2] for t in 1..3)"))


def test_the_two_ways_to_count_rounds_cannot_be_mixed():
    with pytest.raises(InputError, match=r"updated as `w\[t\+1\]`"):
        load(block(WEIGHTS.replace("w[t+1,i] = w[t,i]", "w[t,i] = w[t-1,i]")))


@pytest.mark.slow
def test_each_statement_of_exp3_can_be_pasted_back_as_the_terminal_prints_it(session):
    checked = session.check(extended("exp3", "lemma last: 0 = 0"))
    printer = looks_of(checked.program).printer
    lemmas = [each for each in checked.results if each.conclusion and not each.entry.process]
    own = [each for each in lemmas if not each.entry.source.context]
    texts = [printer.show(each.conclusion) for each in own]
    assert "Ŝ" in "".join(texts) and "Σ{" in "".join(texts)
    pasted = "\n".join(f"lemma pasted{number}: {text}" for number, text in enumerate(texts))
    again = load(extended("exp3", pasted))
    for number, result in enumerate(own):
        assert again.by_name[f"pasted{number}"].shape == result.entry.shape


@pytest.mark.sampled(every=3)
@pytest.mark.parametrize(
    ("goal", "given", "verdict"),
    [
        ("2^n >= n + 1", ["integer n >= 0"], Verdict.PROVED),
        ("2^n >= n + 1", ["n >= 0"], Verdict.REFUTED),
        ("m*x >= x", ["integer m > 0, x > 0"], Verdict.PROVED),
        ("x >= 1", ["integer m > 0, x > 0"], Verdict.REFUTED),
        ("i >= 1", ["i in [k]"], Verdict.PROVED),
        ("x^(2^m) != 0", ["integer m >= 1", "x < 0"], Verdict.PROVED),
        (
            "max(x[i] - x[j] for i in 1..k, j in 1..k if i != j) >= x[1] - x[2]",
            ["k >= 2"],
            Verdict.PROVED,
        ),
        ("log(x) >= 1", ["e <= x"], Verdict.PROVED),
        ("log(e) = 1", [], Verdict.PROVED),
        ("e < 1", ["real 0 < e < 1"], Verdict.PROVED),
    ],
)
def test_a_claim_takes_the_sorts_that_it_is_given(goal, given, verdict):
    assert proofcheck.claim(goal, given).verdict is verdict
