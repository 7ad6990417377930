"""Small random proof files, with what each lemma comes to at any values."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import product
from random import Random

from random_pieces import RELATIONS, Name, NoValue, Piece, Point, Writer, compared, constant

QUARTERS = [Fraction(each, 4) for each in (0, 1, 2, 4, 4)]
REALS = [Fraction(each, 2) for each in (1, 2, 2, 3, 4)]


@dataclass(frozen=True)
class Lemma:
    """`own` are the names of its own givens."""

    name: str
    own: tuple
    assumptions: tuple
    statement: Piece

    def truth(self, point):
        """One of "true", "false", "undefined" and "excluded", as the manual defines them."""
        try:
            if not all(each(point) for each in self.assumptions):
                return "excluded"
        except NoValue:
            return "excluded"
        try:
            return "true" if self.statement.at(point) else "false"
        except NoValue:
            return "undefined"


@dataclass
class GeneratedFile:
    """`kind` is "plain", "process" or "algorithm". `point` has a value for all that is free."""

    kind: str
    point: Point
    imported: list = field(default_factory=list)
    lines: list = field(default_factory=list)
    lemmas: list = field(default_factory=list)
    chances: Callable | None = None

    def write(self, folder):
        for name, lines in (("lib", self.imported), ("main", self.lines)):
            text = "\n".join(["```proof", *lines, "```", ""])
            (folder / f"{name}.md").write_text(text, encoding="utf-8")
        return folder / "main.md"

    def outcomes(self, point):
        """All of them, with their probabilities."""
        if self.kind == "plain":
            return [(point, 1)]
        return list(replace(point, chances=self.chances).continuations(0))


def generated(seed):
    chance = Random(seed)
    kind = chance.choice(["plain", "process", "algorithm", "algorithm"])
    n, k = chance.choice([(1, 2), (2, 2), (2, 2), (2, 3), (1, 3)])
    values = {"n": n, "k": k, **{name: chance.choice(REALS) for name in "ucd"}}
    for t, i in product(range(1, n + 1), range(1, k + 1)):
        values |= {f"x[{t},{i}]": chance.choice(QUARTERS), f"P[{t},{i}]": Fraction(1, k)}
    return _Author(chance, GeneratedFile(kind, Point(values))).finished()


def _within(point, t, i=1, first=1):
    if not (first <= t <= point.values["n"] and 1 <= i <= point.values["k"]):
        raise NoValue
    return int(t), int(i)


def _table(name):
    return lambda point, t, i: point.values["{}[{},{}]".format(name, *_within(point, t, i))]


def _given(name, sort="real"):
    return Name(lambda point: point.values[name], sort)


class _Author:
    def __init__(self, chance, file):
        self.chance, self.file = chance, file
        self.writer = Writer(chance)
        self.assumptions = []

    def finished(self):
        chance, file = self.chance, self.file
        for name in "cdf":
            self._define(name, file.imported)
        # A process is left to imply that there is an arm.
        arms = "k" if file.kind == "process" else "k >= 2"
        file.lines += ["import lib", f"given integers n >= 1, {arms}", "given real u > 0"]
        least = 1 if file.kind == "process" else 2
        self.assumptions += [lambda p: p.values["n"] >= 1 and p.values["k"] >= least]
        self.assumptions += [lambda p: p.values["u"] > 0]
        for name, sort in (("n", "integer"), ("k", "integer"), ("u", "real")):
            self.writer = self.writer.naming(name, _given(name, sort))
        if file.kind == "process":
            self._process()
        elif file.kind == "algorithm":
            self._algorithm()
        file.point = replace(file.point, chances=file.chances)
        # The first may be defined in terms of an imported name that the second then hides.
        for number, name in enumerate((chance.choice("gm"), chance.choice("cdfh"))):
            self._define(name, file.lines)
            self._lemma(f"result{number}")
        return file

    def _define(self, name, lines):
        # In its own body the name would be a recursion, and not the imported one.
        others = {each: meaning for each, meaning in self.writer.names.items() if each != name}
        writer, depth = replace(self.writer, names=others), self.chance.choice([1, 1, 2])
        if name in "cd":
            body = writer.real(depth)
            head, meaning = name, Name(body.at)
        else:
            is_family = name == "m"
            parameter = self.chance.choice(["z", "c"])
            inner, key = writer.binding(parameter, "integer" if is_family else "real")
            body = inner.real(depth)
            head = f"{name}[{parameter}]" if is_family else f"{name}({parameter})"
            meaning = Name(lambda p, z: body.at(p.binding(key, z)), takes="I" if is_family else "R")
        lines.append(f"define {head} = {body.text}")
        self.writer = self.writer.naming(name, meaning)

    def _process(self):
        self.file.lines.append("process P for t in 1..n, i in 1..k")
        self.file.chances = chances = _table("P")
        self.writer = replace(self.writer.naming("P", Name(chances, takes="II")), averages=True)

        def is_distribution(point):
            arms = range(1, point.values["k"] + 1)
            rows = [[chances(point, t + 1, i) for i in arms] for t in range(point.values["n"])]
            return all(sum(row) == 1 and min(row) >= 0 for row in rows)

        self.assumptions.append(is_distribution)

    def _algorithm(self):
        chance, reward = self.chance, _table("x")
        start = chance.choice([0, 1])
        gain_text, gain = chance.choice(
            [
                ("x[t,i]", lambda p, t, i: reward(p, t, i)),
                ("[A[t] = i]*X[t]", lambda p, t, i: (action(p, t) == i) * received(p, t)),
                ("u - X[t]", lambda p, t, i: p.values["u"] - received(p, t)),
            ]
        )
        weights = "(1 + S[t-1,i]^2)/sum(1 + S[t-1,j]^2 for j in 1..k)"
        rule_text, rule = chance.choice(
            [
                ("1/k", lambda p, t, i: Fraction(1, p.values["k"])),
                ("[i = 1]", lambda p, t, i: int(i == 1)),
                (weights, lambda p, t, i: weight(p, t, i) / total_weight(p, t)),
            ]
        )

        def action(point, t):
            return point.path[_within(point, t)[0] - 1]

        def received(point, t):
            return reward(point, t, action(point, t))

        def score(point, t, i):
            t, i = _within(point, t, i, first=0)
            return start + sum(gain(point, s, i) for s in range(1, t + 1))

        def weight(point, t, i):
            return Fraction(1 + score(point, t - 1, i) ** 2)

        def total_weight(point, t):
            return sum(weight(point, t, j + 1) for j in range(point.values["k"]))

        self.file.chances = lambda point, t, i: rule(point, *_within(point, t, i))
        self.file.lines += [
            "algorithm U for t in 1..n, i in 1..k:",
            "    adversary x[t,i]",
            f"    S[0,i] = {start}",
            f"    P[t,i] = {rule_text}",
            "    draw A[t] from P[t]",
            "    X[t] = x[t,A[t]]",
            f"    S[t,i] = S[t-1,i] + {gain_text}",
        ]
        quantities = {
            "x": Name(reward, takes="II"),
            "S": Name(score, takes="II"),
            "P": Name(self.file.chances, takes="II"),
            "A": Name(action, "integer", "I"),
            "X": Name(received, takes="I"),
        }
        self.writer = Writer(chance, self.writer.names | quantities, averages=True)

    def _lemma(self, name):
        chance, writer, lines = self.chance, self.writer, [f"lemma {name}:"]
        assumptions, own = list(self.assumptions), ()
        hideable = [
            each for each in "cd" if not any(f"define {each} " in e for e in self.file.lines)
        ]
        if hideable and chance.random() < 0.3:
            own = (chance.choice(hideable),)
            lines.append(f"    given real {own[0]}")
            writer = writer.naming(own[0], _given(own[0]))
        if chance.random() < 0.3:
            abbreviated = writer.real(1)
            lines.append(f"    let v = {abbreviated.text}")
            writer = writer.naming("v", Name(abbreviated.at))
        if chance.random() < 0.3:
            assumed = self._tie(writer, 1)
            lines.append(f"    assume {assumed.text}")
            assumptions.append(lambda p: all(assumed.at(e) for e, _ in self.file.outcomes(p)))
        statement = self._statement(writer)
        self.file.lines += [*lines, f"    show {statement.text}", "    by definition"]
        self.file.lemmas.append(Lemma(name, own, tuple(assumptions), statement))

    def _statement(self, writer):
        if self.chance.random() < 0.25:
            inner, binder, points = writer.ranged()
            body = self._comparison(inner)
            return Piece(f"{body.text} for {binder}", lambda p: all(map(body.at, points(p))))
        return self._tie(writer, 2) if self.chance.random() < 0.5 else self._comparison(writer)

    def _comparison(self, writer):
        if self.chance.random() < 0.5:
            return writer.truth(2)
        side = writer.real(2)
        again = replace(side, text=self.chance.choice(["{}", "1*{}", "{}/3*3"]).format(side.text))
        return compared(side, self.chance.choice(list(RELATIONS)), again)

    def _tie(self, writer, depth):
        """An expression against the value that it has at the file's point, on the first outcome."""
        side = writer.real(self.chance.randint(0, depth))
        try:
            value = side.at(self.file.outcomes(self.file.point)[0][0])
        except NoValue:
            value = 0
        return compared(side, self.chance.choice(["=", *RELATIONS]), constant(value))
