"""A small random algorithm that draws from coins and tables, with the meaning of each quantity.

An action here is a tuple, with the row that each of the round's draws picks.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from generated_algorithms import arms, within
from random_pieces import Name

# What fills the `policy` line on runs. `GeneratedLaws.policy` is its meaning.
POLICY = """```proof
given integers n >= 1, k >= 2
algorithm Follow for t in 1..n, i in 1..k:
    adversary x[t,i]
    L[0] = 0
    P[t,i] = ([i = 1]*(1 + L[t-1]) + [i = 2]*(3 - L[t-1]))/4
    draw A[t] from P[t]
    L[t] = A[t]*[x[t,A[t]] > 0]
```
"""


@dataclass(frozen=True)
class Draw:
    """`size` is a number or "k". `chance` and `value` take a point, a round and a row."""

    name: str
    source: str
    size: object
    chance: Callable
    value: Callable = lambda point, t, row: row


def coin(name, text, mean):
    def chance(point, t, row):
        return mean(point, t) if row == 2 else 1 - mean(point, t)

    return Draw(name, f"Bernoulli({text})", 2, chance, lambda point, t, row: row - 1)


def _q(point, i):
    return point.values[f"q[{i}]"]


class GeneratedLaws:
    """Its lines have values for any u > 0, and any q in [0, 1].

    If it `has_urn`, some chances come from the state R, whose range takes a standing lemma.
    """

    def __init__(self, chance, point):
        self.way = chance.choice(["policy", "policy", "drawn", "computed", "computed"])
        self.rule_text, self.rule = chance.choice(self._rules())
        self.has_urn = chance.random() < 0.4
        self.draws = [self._arm_draw()] * (self.way != "computed")
        self.draws.append(chance.choice([chance.choice(self._coins()), self._table(chance)]))
        if self.has_urn and (self.way != "drawn" or chance.random() < 0.5):
            self.draws[-1] = chance.choice(self._urn_draws())
        if (self.way == "computed" or point.values["n"] == 1) and chance.random() < 0.5:
            self.draws.append(coin("C", "1/(1 + X[t]^2)", self._after_reward))
        self.names = [each.name for each in self.draws]

    def _rules(self):
        return [
            ("B[t]", self.leader),
            ("((t - 1) mod k) + 1", lambda p, t: (t - 1) % p.values["k"] + 1),
            ("k if t = 1 else B[t]", lambda p, t: p.values["k"] if t == 1 else self.leader(p, t)),
            ("1 + [u > 1]", lambda p, t: 1 + (p.values["u"] > 1)),
        ]

    def _arm_draw(self):
        def leaning(point, t, i):
            return Fraction(1 + (i == self.leader(point, t)), point.values["k"] + 1)

        def mixed(point, t, i):
            share = self.urn(point, t - 1)
            return share * (i == 1) + (1 - share) / point.values["k"]

        computed = mixed if self.has_urn else leaning
        return Draw("A", "Q[t]", "k", self.policy if self.way == "policy" else computed)

    def _urn_draws(self):
        def by_row(point, t, row):
            return self.urn(point, t - 1) if row == 1 else 1 - self.urn(point, t - 1)

        rows = "r - 1 with chance (R[t-1] if r = 1 else 1 - R[t-1]) for r in 1..2"
        return [
            coin("X", "R[t-1]", lambda p, t: self.urn(p, t - 1)),
            coin("X", "R[t-1]*q[A[t]]", lambda p, t: self.urn(p, t - 1) * _q(p, self.arm(p, t))),
            Draw("X", rows, 2, by_row, lambda p, t, row: row - 1),
        ]

    def urn(self, point, t):
        t, _ = within(point, t, first=0)
        if t == 0:
            return Fraction(1, 2)
        return (self.urn(point, t - 1) + (self.drawn("X", point, t) > 0)) / 2

    @property
    def standing(self):
        """The lines of each lemma that shows the draws to be from distributions."""
        inside = "standing lemma inside: 0 <= R[t] <= 1 for t in 0..n by induction on t, R"
        return [[inside]] if self.has_urn else []

    def _after_reward(self, point, t):
        return Fraction(1) / (1 + self.drawn("X", point, t) ** 2)

    def _coins(self):
        means = {
            "q[A[t]]": lambda p, t: _q(p, self.arm(p, t)),
            "M[t]": self.share,
            "[A[t] = 1]": lambda p, t: int(self.arm(p, t) == 1),
            "1/(1 + T[t,1])": lambda p, t: Fraction(1, 1 + self.pulls(p, t, 1)),
            "1/(1 + T[t-1,A[t]])": lambda p, t: Fraction(
                1, 1 + self.pulls(p, t - 1, self.arm(p, t))
            ),
        }
        return [coin("X", text, mean) for text, mean in means.items()]

    def _table(self, chance):
        def by_arm(point, t, row):
            return _q(point, self.arm(point, t)) if row == 1 else 1 - _q(point, self.arm(point, t))

        def tilted(point, t, row):
            return (1 + (row == 1) * point.values["u"]) / (point.values["k"] + point.values["u"])

        chances = [
            ("(q[A[t]] if r = 1 else 1 - q[A[t]])", 2, by_arm),
            ("(1 + [r = 1]*u)/(k + u)", "k", tilted),
            ("[r = A[t]]", "k", lambda p, t, row: int(row == self.arm(p, t))),
        ]
        values = [
            ("r/2 - 1/2", lambda p, t, row: Fraction(row - 1, 2)),
            ("t - r*A[t]", lambda p, t, row: t - row * self.arm(p, t)),
            ("[r <= A[t]]", lambda p, t, row: int(row <= self.arm(p, t))),
            # Beside a policy, no `with` may change the values.
            *[("u*r", lambda p, t, row: p.values["u"] * row)] * (self.way != "policy"),
        ]
        (text, size, weight), (paid, value) = chance.choice(chances), chance.choice(values)
        return Draw("X", f"{paid} with chance {text} for r in 1..{size}", size, weight, value)

    def actions(self, point):
        """In the order in which a kernel term numbers them."""
        sizes = (point.values.get(each.size, each.size) for each in self.draws)
        return list(product(*(range(1, size + 1) for size in sizes)))

    def chances(self, point, t, action):
        pairs = zip(self.draws, action, strict=True)
        return math.prod(draw.chance(point, t, row) for draw, row in pairs)

    def drawn(self, name, point, t):
        place, (t, _) = self.names.index(name), within(point, t)
        return self.draws[place].value(point, t, point.path[t - 1][place])

    def arm(self, point, t):
        t, _ = within(point, t)
        return self.rule(point, t) if self.way == "computed" else self.drawn("A", point, t)

    def policy(self, point, t, i):
        """A counterexample's own values take the place of the rule."""
        if (chosen := point.values.get(f"Q[{t},{i}]")) is not None:
            return chosen
        last = t > 1 and self.arm(point, t - 1) * (self.drawn("X", point, t - 1) > 0)
        return Fraction({1: 1 + last, 2: 3 - last}.get(i, 0), 4)

    def share(self, point, t):
        return point.values["u"] / (point.values["u"] + self.arm(point, t))

    def pulls(self, point, t, i):
        t, i = within(point, t, i, first=0)
        return sum(self.arm(point, s) == i for s in range(1, t + 1))

    def score(self, point, t, i):
        t, i = within(point, t, i, first=0)
        paid = (s for s in range(1, t + 1) if self.arm(point, s) == i)
        return sum(self.drawn(self.names[-1], point, s) for s in paid)

    def leader(self, point, t):
        scores = [self.score(point, within(point, t)[0] - 1, i) for i in arms(point)]
        return scores.index(max(scores)) + 1

    @property
    def lines(self):
        draws = [f"draw {each.name}[t] from {each.source}" for each in self.draws]
        mixed, leaning = "R[t-1]*[i = 1] + (1 - R[t-1])/k", "(1 + [i = B[t]])/(k + 1)"
        choosing = {
            "policy": ["policy Q[t,i]", draws[0]],
            "drawn": [f"Q[t,i] = {mixed if self.has_urn else leaning}", draws[0]],
            "computed": [f"A[t] = {self.rule_text}"],
        }
        lines = [
            *["R[0] = 1/2"] * self.has_urn,
            *("S[0,i] = 0", "T[0,i] = 0", "B[t] = argmax(S[t-1,j] for j in 1..k)"),
            *choosing[self.way],
            *("T[t,i] = T[t-1,i] + [A[t] = i]", "M[t] = u/(u + A[t])"),
            *draws[self.names.index("X") :],
            f"S[t,i] = S[t-1,i] + [A[t] = i]*{self.names[-1]}[t]",
            *["R[t] = (R[t-1] + [X[t] > 0])/2"] * self.has_urn,
        ]
        return [
            "algorithm U for t in 1..n, i in 1..k:",
            *(f"    {line}" for line in lines),
            "regret E[sum(X[t] for t in 1..n) + S[n,1]]",
        ]

    def regret(self, point):
        """That of one outcome."""
        n = point.values["n"]
        return sum(self.drawn("X", point, t + 1) for t in range(n)) + self.score(point, n, 1)

    @property
    def quantities(self):
        found = {
            "S": Name(self.score, takes="II"),
            "T": Name(self.pulls, takes="II"),
            "B": Name(self.leader, "integer", "I"),
            "A": Name(self.arm, "integer", "I"),
            "M": Name(self.share, takes="I"),
        }
        for name in self.names[self.names.index("X") :]:
            found[name] = Name(lambda point, t, name=name: self.drawn(name, point, t), takes="I")
        if self.has_urn:
            found["R"] = Name(self.urn, takes="I")
        if self.way != "computed":
            chance = self.draws[0].chance
            found["Q"] = Name(lambda p, t, i: chance(p, *within(p, t, i)), takes="II")
        return found
