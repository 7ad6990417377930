"""Small proof files for the tests of reports."""

from pathlib import Path

from proofcheck.syntax.documents import shipped_names

SMALL = r"""# Squares

## 1.1 A definition

```proof
given reals a > 0, b >= 5
define g(z) = z^2

lemma square_nonnegative: g(b) >= 0
    by definition of g
```

```notes
SECRET-NOTE
```

```hint
SECRET-HINT
```

```answer
SECRET-ANSWER
```

## 1.2 A chain

```proof
# SECRET-COMMENT
theorem larger: g(a + 1) > 1
    g(a + 1) = a^2 + 2*a + 1   by definition of g
             > 1               by algebra
```

## 2.1 A use

```proof
theorem still_larger: g(a + 1) > 0
    by larger

figure curves g(z), 2*z - 1 for z in -1..3 where z >= 1 "A tangent."
```
"""

FAILING = """# A slip

## 1.1 The slip

```proof
given real x > 0

lemma slip: exp(x) <= 1 + x + x^2
    exp(x) <= 1 + x + x^2/2   by exp_second_order
           <= 1 + x + x^2     by algebra
```

## 2.1 What rests on it

```proof
lemma later: exp(x) <= 2 + x + x^2
    by slip
```
"""

PUZZLE = FAILING + '\n```proof\nmistake "by exp_second_order"\n```\n\n```answer\nTHE-CURE\n```\n'

HOSTILE = r"""# Title <script>alert(1)</script> \input{heading}

<script>alert(2)</script> and <img src=x onerror=alert(3)> and \input{prose} and 100% #1 a_b ^^5c.

[one](javascript:alert(4)) [two](JaVaScRiPt:alert(5)) <javascript:alert(6)>
[three](data:text/html,x)
![picture](https://example.invalid/picture.png) [fine](https://example.invalid/a_b#c%20d)

$\input{maths}$ $^^5cinput{carets}$ $\href{javascript:alert(7)}{x}$ $\text{<script>}$ $a}\input{b}{$
$\def\x{1}\x$ $\csname input\endcsname{name}$ $x^2^3$ $\frac{1}$ $\left( x$ $a & b$ $α ≤ 1$ 漢 é

$$\end{document}$$

| a | `b \| c` |
| - | - |
| [x] | $|x|$ |

1. [label] one
   - two

```text
</pre><script>alert(8)</script>
\end{verbatim}\input{listing}
```

## 1.1 </title><script>alert(9)</script> "] --> click

```proof
given reals u > 0, v > 0, w > 0
notation u as \input{notation}
notation v as </math><script>alert(10)</script>
notation w as x^2^3
lemma first: u + v + w > 0
figure curves z for z in 0..1 "<script>alert(11)</script> \input{caption}"
```

## 1.2 Another

```proof
lemma second: u + v + w >= 0
    by first
```
"""

# With no draw, other names for the sizes, and a bound that loses in two known places.
COUNTING = """# Counting

```proof
given integers T >= 1, K >= 2

algorithm Count for s in 1..T, a in 1..K:
    adversary r[s,a]
    p[s,a] = 1/K

assume bounded: 0 <= r[s,a] <= 1 for s in 1..T, a in 1..K

lemma one_round: r[s,1]^2 <= 1 for s in 1..T
    r[s,1]^2 <= r[s,1]   by bounded
             <= 1        by bounded

theorem all_rounds: 3*sum(r[s,1]^2 for s in 1..T) <= 3*T
    3*sum(r[s,1]^2 for s in 1..T) <= 3*T   by one_round

default T = 20, K = 2
figure gap all_rounds against uniform
figure run r, p, one_round with T = 3
figure probabilities
```
"""

# With a rate that Python writes with an exponent.
SLOW = """# Slow

```proof
given integers n >= 1, k >= 2
given real eta > 0

algorithm Slow for t in 1..n, i in 1..k:
    adversary x[t,i]
    Shat[0,i] = 0
    Shat[t,i] = Shat[t-1,i] + eta*x[t,i]

assume rewards: 0 <= x[t,i] <= 1 for t in 1..n, i in 1..k

lemma grows: Shat[t,i] - Shat[t-1,i] <= eta for t in 1..n, i in 1..k
    Shat[t,i] - Shat[t-1,i] = eta*x[t,i]   by definition of Shat
                           <= eta          by rewards

figure run Shat with eta = 0.00005
```
"""

# A case inside a claim, with a chain that is too long for one slide.
_LINKS = "".join(f"\n{' ' * 14}<= u + {step}/3" for step in range(2, 15))
_LATER_LINKS = "".join(f"\n      <= abs(u) + 5 + {step}/5" for step in range(1, 6))
NESTED = f"""# Nested

```proof
given real u

lemma outer: u <= abs(u) + 6
    have inner: u <= abs(u) + 5
        case u >= 0:
            u <= u + 1/3{_LINKS}
              <= abs(u) + 5
        otherwise: by algebra
    u <= abs(u) + 5   by inner{_LATER_LINKS}
```
"""

# The lines that cite these are true, and so say nothing about them.
IMPORTED = """```proof
granted lemma wishful: exp(z) <= 1 + z + z^2/2 for real z
lemma slipped: x^2 >= 0 for real x
    x^2 >= 1
        >= 0
```
"""
IMPORTING = """```proof
import imported
given real u > 0
lemma first: exp(-u) <= 1 - u + u^2/2
    by wishful(z = -u)
lemma second: u^2 >= 0
    by slipped(x = u)
```
"""

# Changes to Exp3, and one of its hypotheses with the result that assumes it.
UNWEIGHTED = ("(1 - X[t]) / P[t,i]", "(1 - X[t])")
FALSE_LINK = ("<= k         ", "<= k - 1     ")
FALSE_THEOREM = ("t in 1..n)] <= n*k\n", "t in 1..n)] <= n*k - 1/2\n")
TUNING = ("eta = sqrt(2*log(k)/(n*k))", "fixed_regret")

SAMPLES = {
    "slow": SLOW,
    "nested": NESTED,
    "small": SMALL,
    "failing": FAILING,
    "puzzle": PUZZLE,
    "hostile": HOSTILE,
    "counting": COUNTING,
}
SAMPLES["notes"] = (Path(__file__).parent.parent / "data" / "latex-in-prose.md").read_text("utf-8")
DECKS = [
    *("exp3", "exp3-losses", "exp3-mixed", "exp3-ix", "exp4", "hedge"),
    *("etc", "ucb", "ucb1", "thompson", "ftrl", "ogd", "tsallis-inf", "lower-bound"),
    *(name for name in shipped_names() if name.startswith("mistakes/")),
]
