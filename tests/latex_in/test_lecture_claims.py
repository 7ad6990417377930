"""Claims as lecture notes have them. None gets the wrong verdict, though some get a question."""

import pytest

import proofcheck
from proofcheck.syntax.errors import InputError

# A claim that is true as its author means it, and then its hypotheses.
TRUE = [
    [r"\log(1+x) \ge x - x^2 \quad \text{for all } x \ge -1/2"],
    [r"1 - x \le e^{-x} \le 1 - x/2, \qquad 0 \le x \le 1"],
    [r"\sum_{s=1}^t \frac{1}{\sqrt{s}} \le 2\sqrt{t} \quad \text{for } t = 1, 2, \dots, T"],
    [r"\frac{1}{t(t+1)} \le \frac{1}{2} \quad \text{for every } t \ge 1"],
    [r"t^2 \ge t \quad \text{for all } t \ge 0", r"x_t \ge 0 \text{ for all } t \in [T]"],
    [r"\sqrt{ab} \le \frac{a+b}{2} \quad \text{for all } a, b \ge 0"],
    [r"\eta T + \frac{\ln K}{\eta} \ge 0 \text{ for } \eta > 0 \text{ and } K, T \ge 1"],
    [r"p(1-p) \le \frac14 \text{ for } p \in (0,1), \text{ with equality if } p = \frac12"],
    [r"x^2 \le x \text{ whenever } x \ge 0 \text{ and } x \le 1"],
    [
        r"\Delta_i \ge 0 \text{ for all } i \ne 1, \text{ where } \Delta_i = \mu_1 - \mu_i",
        r"\mu_i \le \mu_1 \text{ for all } i \in [K]",
    ],
    [r"\frac{\gamma}{K} \le 1 \quad (0 < \gamma \le 1,\ K \ge 2)"],
    [r"\forall \delta \in (0,1): \log(1/\delta) > 0"],
    [r"xy \le 1 \text{ for } 0 \le x, y \le 1"],
]
FALSE = [
    [r"\forall \lambda \ge 0: \psi_\lambda^2 + \lambda^2 \ge \lambda"],
    [r"\forall \delta > 0: C_\delta \ge 0 \implies C_\delta + \delta \ge 1"],
    [r"\forall s > 0: M_s^2 + s \ge 1"],
    [r"B_\eta^2 + \eta \ge 1 \quad (\eta > 0)"],
    [r"R_\alpha^2 + \alpha \ge 1", r"\alpha > 0"],
    [r"\forall \alpha \in [1, 2]: D_\alpha^2 + (\alpha - 1)(\alpha - 2) \ge 0"],
    [r"f(t)^2 + t \ge 1 \text{ for all } t > 0"],
    [r"\log x \le x - 1 \text{ for } x > 0, \text{ and } \log x \ge x"],
    [r"x^2 \ge x \text{ if } x \ge 1; \quad x^2 \le 0"],
    [r"e^x \ge 1 \text{ when } x \ge 0 \text{ and } e^x \le x"],
    [r"\text{if } x \ge 1 \text{ then } x^2 \ge x, \text{ and } x^3 \ge 2x"],
    [r"p_t \cdot \ell_t \le \ell_t", r"0 \le p_t \le 1", r"\ell_{t,i} \ge 0, \ell_t \ge 0"],
]


def answer(arguments):
    try:
        return proofcheck.claim(arguments[0], arguments[1:]).verdict
    except InputError as error:
        return error.message


@pytest.mark.sampled(every=3)
@pytest.mark.parametrize("arguments", TRUE, ids=lambda arguments: arguments[0])
def test_a_true_claim_is_not_refuted(arguments):
    assert answer(arguments) != "refuted"


@pytest.mark.parametrize("arguments", FALSE, ids=lambda arguments: arguments[0])
def test_a_false_claim_is_not_proved(arguments):
    assert answer(arguments) != "proved"
