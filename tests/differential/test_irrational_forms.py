"""Real powers, `e^x` and `log2`, in each back end, against mpmath."""

from fractions import Fraction
from random import Random

import pytest
from proof_texts import block
from random_pieces import NoValue, Piece, combined
from term_values import PRECISE, TermValues

from proofcheck import record, simulate
from proofcheck.program.claims import statement_claim
from proofcheck.program.loading import load
from proofcheck.program.translation.denotations import term_of
from proofcheck.program.translation.duties import obligations_of
from proofcheck.refute.answers import evaluate_at
from proofcheck.runs.numbers import truth

U = Fraction(3, 8)
ROUNDS, ARMS = 6, 3
HEAD = "given integers n >= 1, k >= 2\ngiven real u > 0\nalgorithm U for t in 1..n, i in 1..k:\n"


def real_power(base, exponent):
    if base < 0 or (base == 0 and exponent <= 0):
        raise NoValue
    return PRECISE.power(base, exponent)


def log2(value):
    if value <= 0:
        raise NoValue
    return PRECISE.log(value, 2)


def number(text):
    value = Fraction(text.replace("u", f"{U}").strip("()"))
    return Piece(text, lambda _: PRECISE.mpf(value.numerator) / value.denominator)


def irrational(chance):
    """Some are far outside the floats, and some have no value."""
    base = number(chance.choice(["u", "u", "2", "(7/3)", "0.01", "0", "(-1/2)"]))
    exponent = number(chance.choice(["u", "(1/3)", "(-5/2)", "(0/2)", "(4001/2)", "(-4001/3)"]))
    power = combined("{}^{}", real_power, base, exponent)
    growth = combined("e^{}", PRECISE.exp, exponent)
    return chance.choice(
        [
            *[power] * 3,
            growth,
            combined("log2({})", log2, chance.choice([base, power, growth])),
            combined("({})^u", lambda x: real_power(x, number("u").at(None)), power),
            combined("({} + {})", lambda a, b: a + b, power, growth),
            combined("({})/{}", lambda a, b: a / b, power, growth),
        ]
    )


def statements(piece):
    """Each with its truth. They pin the value down to nine digits."""
    try:
        value = piece.at(None)
    except NoValue:
        return [(f"{piece.text} >= 0", "undefined")]
    if value == 0:
        return [(f"{piece.text} = 0", "true")]
    side = f"log({'-' * (value < 0)}({piece.text}))"
    units = int(PRECISE.floor(PRECISE.log(abs(value)) * 10**9))
    low, high = (f"({units + step})/10^9" for step in (-1, 2))
    return [(f"{low} < {side} < {high}", "true"), (f"{side} < {low} or {side} > {high}", "false")]


def test_terms_refuter_and_runs_agree_with_mpmath():
    chance = Random(0)
    cases = dict(each for _ in range(60) for each in statements(irrational(chance)))
    lemmas = "".join(f"lemma case{at}: {text} by ?\n" for at, text in enumerate(cases))
    program = load(block(f"{HEAD}    Z[t] = 0\n{lemmas}"))
    run, terms = record(program, n=1, values={"k": 2, "u": float(U)}), TermValues({"u": U}, [], [])
    on_runs = {truth.TRUE: "true", truth.FALSE: "false"}
    on_runs[truth.UNDEFINED] = "undefined"
    assert set(cases.values()) == {"true", "false", "undefined"}
    for at, (text, expected) in enumerate(cases.items()):
        entry = program.by_name[f"case{at}"]
        claim, statement = statement_claim(entry), entry.opened.statement
        is_defined = all(terms.value(each.term) for each in obligations_of(entry.scope, statement))
        found = {
            "terms": str(terms.value(term_of(statement))).lower() if is_defined else "undefined",
            "refuter": evaluate_at(claim, {"n": "1", "k": "2", "u": str(U)}).truth.value,
            "runs": on_runs.get(run.evaluate(claim.statement, {}).item()),
        }
        assert found == dict.fromkeys(found, expected), text


# What a weight is multiplied by in round t, where its arm pays x.
FACTORS = {
    "u^x[t,i]": lambda u, t, x: u**x,
    "u^(x[t,i] + 900t)": lambda u, t, x: u ** (x + 900 * t),
    "e^(x[t,i] + 900t)": lambda u, t, x: PRECISE.exp(x + 900 * t),
    "(2 + x[t,i]/1000)^(1500t)": lambda u, t, x: (2 + x / 1000) ** (1500 * t),
    "(-2 - x[t,i]/1000)^(-1500t)": lambda u, t, x: (2 + x / 1000) ** (-1500 * t),
    "(2 + x[t,i]/1000)^(3001t/2)": lambda u, t, x: (2 + x / 1000) ** (1500.5 * t),
    "((2 + x[t,i]/1000)*e^t)^(1500t)": lambda u, t, x: (
        ((2 + x / 1000) * PRECISE.exp(t)) ** (1500 * t)
    ),
    "(2^(2000t) + x[t,i]*2^(2000t))^u": lambda u, t, x: (2 ** (2000 * t) * (1 + x)) ** u,
    "log2(e^(900t))^x[t,i]": lambda u, t, x: log2(PRECISE.exp(900 * t)) ** x,
    "2^(x[t,i]*log2(3^(900t))/900)": lambda u, t, x: 3 ** (x * t),
    "(1 + 0^x[t,i] + 0^(t-1)*x[t,i])": lambda u, t, x: 1 + (t == 1) * x,
    "(3 + x[t,i]/1000)^1000": lambda u, t, x: (3 + x / 1000) ** 1000,
    "2^floor(2000t + 3x[t,i])": lambda u, t, x: 2 ** PRECISE.floor(2000 * t + 3 * x),
}


@pytest.mark.parametrize("factor", FACTORS)
def test_the_compiled_round_agrees_with_mpmath(factor):
    lines = (
        "adversary x[t,i]",
        "w[1,i] = 1",
        "P[t,i] = w[t,i]/sum(w[t,j] for j in 1..k)",
        "draw A[t] from P[t]",
        f"w[t+1,i] = w[t,i]*{factor}",
    )
    program = load(block(HEAD + "".join(f"    {each}\n" for each in lines)))
    chance, values = Random(1), {"u": float(U)}
    table = [[chance.random() for _ in range(ARMS)] for _ in range(ROUNDS)]
    drawn_from = simulate(program, table, values=values, runs=1, facts=False).curves.first_run
    run, weights = record(program, table, values=values), [PRECISE.mpf(1)] * ARMS
    for t, row in enumerate(table, 1):
        assert drawn_from[t - 1] == pytest.approx([float(w / sum(weights)) for w in weights])
        factors = (FACTORS[factor](number("u").at(None), t, PRECISE.mpf(x)) for x in row)
        weights = [weight * each for weight, each in zip(weights, factors, strict=True)]
        size = float(PRECISE.log(weights[0]))
        assert run.value("log(w[t+1,1])", t=t) == pytest.approx(size, rel=1e-10)
