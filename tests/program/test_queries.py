"""The document that stands for the arguments of `proofcheck claim`."""

import pytest

from proofcheck.program.loading import resolved
from proofcheck.program.queries import claim_document
from proofcheck.syntax.claims import document_claims
from proofcheck.syntax.documents import parse_document
from proofcheck.syntax.errors import InputError


@pytest.mark.parametrize(
    ("goal", "givens", "declared"),
    [
        ("1 = 1", [], ""),
        ("log(k)/η > 0", ["k >= 2"], "real k/0, real eta/0"),
        ("p[i] <= sum(p[i] for i in 1..k)", [], "integer i/0, integer k/0, real p/1"),
        (
            "x[t,A[t-d]] > c for t in 1..n",
            [],
            "integer n/0, integer A/1, integer d/0, real x/2, real c/0",
        ),
        ("i > sum(p[i] for i in 1..2)", [], "real i/0, real p/1"),
        ("u^2 >= c for real u", [], "real c/0"),
        ("e > 2", ["e = exp(1)"], "real e/0"),
    ],
)
def test_declarations_are_inferred(goal, givens, declared):
    document = claim_document(goal, givens)
    variables = resolved(document_claims(document)["claim"][0]).givens
    assert ", ".join(f"{v.sort} {v.name}/{len(v.parameters)}" for v in variables) == declared
    assert parse_document(document.source).blocks == document.blocks


@pytest.mark.parametrize(
    ("goal", "givens", "place", "words"),
    [
        ("x + * 2", [], "<goal>:1:5", "unexpected"),
        ("", [], "<goal>:1:1", "ends too early"),
        ("x > 0", ["x > 1", "x $ 2"], "<given 2>:1:3", "no meaning"),
        ("p > 0", ["p[1] > 0"], "<goal>:1:1", "number of indices"),
        ("1 < sqtr(x)", [], "<goal>:1:5", "Did you mean `sqrt`?"),
        ("n(n + 1) > 0", [], "<goal>:1:1", "for a product"),
        ("log(e) < 0", ["0 < e < 1"], "<given 1>:1:1", "Euler's number"),
        ("1 = 1\n```\nlemma", [], "<goal>:2:1", "no meaning"),
    ],
)
def test_errors_point_into_the_argument(goal, givens, place, words):
    with pytest.raises(InputError) as caught:
        claim_document(goal, givens)
    assert str(caught.value.position) == place
    assert words in caught.value.message
