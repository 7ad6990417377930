"""The conventions of print are read, and what has two meanings is refused."""

import pytest

from proofcheck.latex_in.formulas import learn, read_statement, tokenized
from proofcheck.latex_in.names import Vocabulary
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.parser import parse_expression
from proofcheck.syntax.printer import show


def read(latex):
    vocabulary = Vocabulary()
    learn([latex, r"i \in [k]"], vocabulary)
    return show(read_statement(tokenized(latex, vocabulary), vocabulary))


READ = [
    (r"2nk + \eta x_t", "2*n*k + eta*x[t]"),
    (r"\log k + 1", "log(k) + 1"),
    (r"\ln x^2 \log n", "log(x^2)*log(n)"),
    (r"\log_2 n + \log^2 n + \log_b n", "log2(n) + log(n)^2 + log(n)/log(b)"),
    (r"\sum_{t=1}^n a_t b_t + c \le 1", "sum(a[t]*b[t] for t in 1..n) + c <= 1"),
    (r"\sum\limits^{n}_{t=1} (a_t - b_t)", "sum(a[t] - b[t] for t in 1..n)"),
    (r"\sum_{j \ne i} p_j", "sum(p[j] for j in 1..k if j != i)"),
    (r"\prod_{i : p_i > 0} p_i", "prod(p[i] for i in 1..k if p[i] > 0)"),
    (r"\sum_{\substack{j=1 \\ j \neq a}}^m x_j", "sum(x[j] for j in 1..m if j != a)"),
    (r"\sum_{0 \le s < t} x_s", "sum(x[s] for s in 0..t-1)"),
    (r"\sum_{i < m} x_i", "sum(x[i] for i in 1..m-1)"),
    (r"\sum_{i,j=1}^n x_i x_j", "sum(x[i]*x[j] for i in 1..n, j in 1..n)"),
    (r"\max_{i\in[k]} x_i - \min\{a, b, c\}", "max(x[i] for i in 1..k) - min(min(a, b), c)"),
    (r"\operatorname*{arg\,max}_i x_i", "argmax(x[i] for i in 1..k)"),
    (r"\frac12 \left( \dfrac{a}{b} \right)^{-2}", "1/2*(a/b)^-2"),
    (r"\sqrt[3]{x} + \sqrt n", "x^(1/3) + sqrt(n)"),
    (
        r"\mathbb{E}_{t-1}[X_t] = \mathbb E\bigl[X_t \mid \mathcal F_{t-1}\bigr]",
        "E[X[t] | t-1] = E[X[t] | t-1]",
    ),
    (r"\mathbb{E}_{j=0}[X] \le \mathbb{P}_{j=a}(X > 0)", "E[X with j = 0] <= Pr(X > 0 with j = a)"),
    (r"\mathbb{E}_{\mu_i = 1/2,\ j = 0}[X] > 0", "E[X with mu[i] = 1/2, j = 0] > 0"),
    (r"(R + 1 \text{ with } j = a) > 0", "(R + 1 with j = a) > 0"),
    (r"\mathbb{E}_t[X_{t+1} - X_t]", "E[X[t+1] - X[t] | t]"),
    (r"\Pr(|X| \ge c, Y > 0)", "Pr(abs(X) >= c and Y > 0)"),
    (r"\mathbb{1}\{A_t = i\} + \mathbf 1_{\{a<b\}}", "[A[t] = i] + [a < b]"),
    (r"\hat X_{ti} + \tilde\ell_t(i) + w_i^{(t+1)}", "Xhat[t,i] + elltilde[t,i] + w[t+1,i]"),
    (r"\mu^* + x'_t + G_{\max} + L_\text{best} + x_0", "mustar + x'[t] + Gmax + Lbest + x_0"),
    (r"x_0 + x_t", "x[0] + x[t]"),
    (r"n(n+1) + f(x) + f(x+y)", "n*(n + 1) + f(x) + f(x + y)"),
    (r"W_t(i) + W_t(1 - \eta)", "W[t,i] + W[t]*(1 - eta)"),
    (r"p_i (\ell_i)^2", "p[i]*ell[i]^2"),
    (
        r"\lfloor x \rfloor + \left\lceil x \right\rceil + (t \bmod k)",
        "floor(x) + ceil(x) + (t mod k)",
    ),
    (r"\left| |x| - |y| \right|", "abs(abs(x) - abs(y))"),
    (
        r"y = \begin{cases} 1, & \text{if $x > 0$} \\ 0 & \text{otherwise.} \end{cases}",
        "y = (1 if x > 0 else 0)",
    ),
    (r"\begin{cases} a & x > 0 \\ b & x \le 0 \end{cases}", "a if x > 0 else b"),
    (r"\forall x > 0: \log x < x", "log(x) < x for real x > 0"),
    (r"x^2 \le x \text{ for all } 0 \le x \le 1", "0 <= x <= 1 -> x^2 <= x for real x"),
    (r"p_i \ge 0 \quad \forall i", "p[i] >= 0 for i in 1..k"),
    (r"x_t \in (0,1], \qquad t = 1, 2, \dots, n", "0 < x[t] <= 1 for t in 1..n"),
    (r"x_1, \ldots, x_n \geq 0", "x[i] >= 0 for i in 1..n"),
    (r"a, b > 0 \Rightarrow ab > 0", "a > 0 and b > 0 -> a*b > 0"),
    (r"\[ a \overset{(i)}{\leqslant} b. \tag{2}\label{eq:b}\nonumber \]", "a <= b"),
    (r"\begin{align*} a &\le b \\[1ex] &\quad + c \\ &= d, \end{align*}", "a <= b + c = d"),
]

REFUSED = [
    (r"1/2n", "`1/(2*n)`, which is likelier, or `1/2*n`"),
    (r"\log 2n", "`log(2*n)`, which is likelier"),
    (r"\ln N / T", "`log(N)/T`, which is likelier"),
    (r"\log 1/\delta", "`log(1/delta)`, which is likelier"),
    (r"\log(x)^2", "`log(x)^2`, which is likelier"),
    (r"\mathbb{E}(X - m)^2", "`E[(X - m)^2]`, which is likelier"),
    (r"\sum_{t=1}^n a_t + b_t", "`sum(a[t] + b[t] for t in 1..n)`, which is likelier"),
    (r"\max_i a_i \max_i b_i", "*max(b[i] for i in 1..k)`, which is likelier"),
    (r"w_i^t", "`w[t,i]`, which is likelier"),
    (r"g(x + y)", "`g(x + y)`, which is likelier"),
    (r"0 < x, y < 1", "`0 < x < 1 and 0 < y < 1`, which is likelier"),
    (r"2\frac{1}{2}", "`2 + 1/2`"),
    (r"x^10", "needs braces"),
    (r"{a + b}^2", "braces are not printed"),
    (r"e^x > 1, x > 0", "claimed, or assumed"),
    (r"n \in \mathbb{N}", "whether this set has 0"),
    (r"\sum_t x_t", "the range of `t` is not known"),
    (r"\sum_{i \ne j} x_i x_j", "over pairs"),
    (r"\sum_{t=1}^\infty x_t", r"`\infty` cannot be read"),
    (r"\mathbb{E}_{i \sim p}[x_i]", "over all draws"),
    (r"\mathbb{E}_{j = 0, j = 1}[X]", "one value"),
    (r"\mathbb{E}_{j + 1 = 0}[X]", "one value"),
    (r"\mathbb{E}_t[X_t]", "is round t itself given"),
    (r"\mathbb{E}[X \mid Y]", "only the past"),
    (r"\begin{cases} a & x > 0 \\ b & x < 0 \end{cases}", "otherwise"),
    (r"Regret \le 1", r"\mathrm{Regret}"),
    (r"R = O(\sqrt T)", "order of growth"),
    (r"p_t \cdot \ell_t = \sum_i p_t(i) \ell_{t,i}", "an inner product"),
    (r"W = w_1 + \dots + w_n", "dots are read only in a range"),
    (r"x < 1e-3", "one numeral"),
    (r"x < 1,000", "one numeral"),
    (r"\frac{d}{dx} f", "a derivative"),
    (r"x^T A x", "a transpose"),
    (r"\frac{x_{t)}}{2}", "cannot be read"),
    (r"||x||", "a norm"),
    (r"|\mathcal{A}|", "not read as a number"),
    (r"\mathbf{p} \cdot \mathbf{x}", "vector"),
    (r"x \le 1 \text{ with high probability}", "`with` cannot be read"),
    (r"\frac{a}{b", "do not pair up"),
    (r"a} + b", "do not pair up"),
    (r"(a + b]", "is closed by"),
    ("(" * 2000 + "x" + ")" * 2000, "nested too deeply"),
    ("x+" * 3000, "at most 5,000 characters"),
]


@pytest.mark.parametrize(("latex", "meant"), READ)
def test_what_has_one_meaning_is_read(latex, meant):
    assert parse_expression(read(latex)) == parse_expression(meant)


@pytest.mark.parametrize(("latex", "message"), REFUSED, ids=lambda text: text[:30])
def test_the_rest_is_refused_with_the_reason(latex, message):
    with pytest.raises(InputError) as raised:
        read(latex)
    assert message in raised.value.message


def test_an_index_with_two_ranges_has_no_known_range():
    with pytest.raises(InputError, match="the range of `i` is not known"):
        read(r"\sum_{i=1}^m x_i \le \sum_i y_i")
