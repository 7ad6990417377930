"""What a part needs for a value is said in the author's notation, and at the part itself."""

import pytest
from proof_texts import block

FAMILY = "given integer k >= 2\ngiven reals x, p[i] in [0,1] for i in 1..k\n"
COINS = """given real c
algorithm U for t in 1..2:
    draw X[t] from Bernoulli(1/2)
    draw Y[t] from Bernoulli(c)
"""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lemma l: sum(1/(t mod 2) for t in 1..4) > 0", "only if `t mod 2 != 0`"),
        (
            f"{FAMILY}define cap = p[⌈x⌉]\nlemma l: cap = cap",
            "`cap` is defined only if `1 <= ⌈x⌉ <= k`",
        ),
        (
            f"{FAMILY}lemma l: 1/max(p[j] for j in 1..k if j > 1) > 0",
            "`max(p[j] for j in 1..k if j > 1) != 0`",
        ),
        (
            f"{FAMILY}lemma l: (p[1] with p[1] = x) = x",
            "`(p[i] in [0, 1] for i in 1..k with p[1] = x)`",
        ),
        (
            f"{COINS}lemma l: 1 = 1",
            "`Y[t]` is defined only if `0 <= c <= 1 for t in 1..2`, which can fail",
        ),
    ],
    ids=["remainder", "ceiling in a definition", "filter", "with", "one of two draws"],
)
def test_the_message(session, text, message):
    messages = [failure.message for failure in session.check(block(text)).failures]
    assert any(message in each for each in messages), messages
