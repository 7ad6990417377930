"""How `claim` reads names, and the order of its hypotheses."""

from itertools import permutations

import pytest

import proofcheck
from proofcheck import InputError, Verdict
from proofcheck.cli.main import main
from proofcheck.program.queries import claim_document

TUNING = ["eta = sqrt(2*log(k)/(n*k))", "k >= 2", "n >= 1"]


@pytest.mark.parametrize("entry", ["x_i", "xᵢ", "x[i]"])
def test_a_subscript_that_is_a_bound_index_is_an_index(entry, capsys):
    assert main(["claim", f"max({entry} for i in 1..K) <= sum({entry} for i in 1..K)/K"]) == 1
    assert "given integer K; reals x[i]" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("goal", "givens", "words"),
    [
        ("nk > 0", ["n > 0", "k > 0"], r"is `nk` meant as `n\*k`"),
        ("pi > 3", [], "`pi` is no constant here"),
        ("π > 3", [], "`pi` is no constant here"),
        ("x < inf", [], "`inf`"),
        ("max(xi for i in 1..K) <= sum(xi for i in 1..K)/K", [], "`xi`"),
    ],
)
def test_a_name_that_looks_like_something_else_is_not_silently_a_variable(goal, givens, words):
    with pytest.raises(InputError, match=words):
        claim_document(goal, givens)


def test_the_order_of_hypotheses_changes_nothing():
    goal = "log(k)/eta + eta*n*k/2 = sqrt(2*n*k*log(k))"
    assert len({claim_document(goal, each).source for each in permutations(TUNING)}) == 1
    assert proofcheck.claim(goal, TUNING).verdict is Verdict.PROVED
