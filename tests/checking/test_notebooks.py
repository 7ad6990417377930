"""Whichever representation a notebook picks, a statement is never shown without its verdict."""

from types import SimpleNamespace

import proof_texts
import pytest

import proofcheck


def representations(shown):
    """Each that IPython would find on it."""
    texts = [repr(shown)]
    for name in dir(shown):
        if name == "_repr_pretty_":
            shown._repr_pretty_(SimpleNamespace(text=texts.append), False)
        elif name.startswith("_repr_"):
            texts.append(getattr(shown, name)())
    return texts


@pytest.mark.parametrize(
    ("goal", "verdict", "other"),
    [("x^2 >= x", "refuted", "proved"), ("x^2 >= 0", "proved", "refuted")],
)
def test_a_claim_has_its_verdict_in_each_representation(goal, verdict, other):
    plain, *others = representations(proofcheck.claim(goal))
    assert f"'{verdict}'" in plain and len(others) == 3
    assert all(verdict in text and other not in text.split() for text in others)


def test_a_proved_claim_keeps_its_hypotheses_in_latex():
    latex = proofcheck.claim("x^2 >= x", "x >= 1")._repr_latex_()
    assert latex.startswith(r"$$\textbf{proved}\text{, given }") and r"x \ge 1$$" in latex


def test_a_file_has_each_verdict_in_each_representation():
    source = proof_texts.block("lemma wrong: 2 < 1\nlemma fine: 1 < 2")
    checked = proofcheck.check_text(source.source)
    for text in representations(checked):
        assert "refuted" in text and "proved" in text


def test_a_simulation_shows_what_is_violated():
    lines = """
        given integer n >= 1
        algorithm Count for t in 1..n:
            c[0] = 0
            c[t] = c[t-1] + 1
        lemma fine: c[n] = n by ?
        lemma wrong: c[n] = 0 by ?
    """
    (text,) = representations(proofcheck.simulate(proof_texts.block(lines), n=3))
    assert "violated=('wrong',)" in text
