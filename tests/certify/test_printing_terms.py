"""Printing a kernel term, and reading the text again, gives the same term."""

import random

import pytest
from printed_statements import difference_on_reading_back
from sweeps import slow

from proofcheck.program.loading import load
from proofcheck.program.reading.resolving import resolve
from proofcheck.program.translation.denotations import term_of
from proofcheck.program.translation.readback import read_back
from proofcheck.syntax.documents import parse_document
from proofcheck.syntax.errors import NOWHERE
from proofcheck.syntax.parser import parse_expression
from proofcheck.syntax.printer import show

# The givens and the action have the names that the printer would choose for bound variables.
FILE = """```proof
given integers n, j
given real u
given real p[i] for i in 1..j
algorithm U for t in 1..n, i in 1..j:
    adversary x[t,i]
    P[t,i] = p[i]
    draw s[t] from P[t]
define y[t,i] = u - x[t,i]
define g(z) = z*n
```"""
FORMS = {
    "I": [
        *("n", "j", "{V}", "{V}", "2", "s[{I}]", "({I} + {I})", "({I} - {I})", "({I}*{I})"),
        *("(-{I})", "max({I}, {I})", "({I} if {B} else {I})"),
    ],
    "R": [
        *("u", "0.5", "p[{I}]", "x[{I},{I}]", "y[{I},{I}]", "g({R})", "({R} + {I})", "[{B}]"),
        *("({R} - {R})", "({R}*{R})", "({R}/{R})", "({I}/{R})", "(-{R})", "({R})^2", "({R})^-3"),
        *("exp({R})", "log({I})", "sqrt({R})", "abs({R})", "min({R}, {R})", "E[{R}]", "Pr({B})"),
        *("({R} if {B} else {R})", "E[{R} | n - 1]", "sum({R} for {V} in {I}..{I})"),
        *("prod({R} for {V} in 1..{I})", "max({R} for i in 1..{I}, j in i..{I})"),
    ],
    "B": [
        *("u > 0", "x is fixed", "{R} <= {R}", "{I} != {I}", "{I} < {I} <= {R}", "{R} = {R} > {I}"),
        *("(not {B})", "({B} and {B})", "({B} or {B})", "({B} -> {B})", "{R} is known after {I}"),
        *("({B} for {V} in {I}..{I})", "({B} for real u)", "({B} for integer {V})"),
    ],
    "V": ["i", "j", "n"],
}


# The prover's terms keep no trace of these, but a statement does.
SHORTHANDS = [
    *("⌈{R}⌉", "({R} mod {I})", "log2({R})", "({R})^({R})", "({R})^({I} + 1)"),
    *("argmax({R} for {V} in 1..{I})", "min({R} for {V} in 1..{I} if {B})"),
    *("(E[{R}] with p[1] = 0.5)", "(E[{R}] with p[b] = b for b in 2..3)"),
]


def text_of(chance, kind, depth, known=FORMS):
    forms = [each for each in known[kind] if depth > 0 or "{" not in each]
    form = chance.choice(forms)
    while "{" in form:
        start = form.index("{")
        form = form[:start] + text_of(chance, form[start + 1], depth - 1, known) + form[start + 3 :]
    return form


@pytest.mark.parametrize("with_names", [False, True])
@pytest.mark.parametrize("count", [60, slow(300)])
def test_a_printed_term_reads_back_as_itself(with_names, count):
    scope = load(parse_document(FILE)).scope
    chance = random.Random(with_names)
    for _ in range(count):
        written = parse_expression(f"{text_of(chance, 'B', 4)} for integer i", NOWHERE)
        form = resolve(scope, written, "truth")
        term = term_of(form)
        printed = show(read_back(scope, term, [form] * with_names))
        assert term_of(resolve(scope, parse_expression(printed, NOWHERE), "truth")) is term, (
            f"{show(written)}\n{printed}"
        )


@pytest.mark.parametrize("count", [50, slow(200)])
def test_a_printed_statement_reads_back_as_itself(count):
    chance, known = random.Random(2), FORMS | {"R": FORMS["R"] + SHORTHANDS}
    lemmas = (f"lemma l{n}: {text_of(chance, 'B', 4, known)} for integer i" for n in range(count))
    program = load(parse_document(FILE.removesuffix("```") + "\n".join(lemmas) + "\n```"))
    faults = map(difference_on_reading_back, program.entries[-count:])
    assert [each for each in faults if each] == []
