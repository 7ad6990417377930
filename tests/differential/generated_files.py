"""Small random proof files, with what each lemma comes to at any values."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import product
from random import Random

from generated_algorithms import GeneratedAlgorithm, arms, table, within
from generated_laws import GeneratedLaws
from random_pieces import RELATIONS, Name, NoValue, Piece, Point, Writer, compared, constant

QUARTERS = [Fraction(each, 4) for each in (0, 1, 2, 4, 4)]
REALS = [Fraction(each, 2) for each in (1, 2, 2, 3, 4)]


@dataclass(frozen=True)
class OverRange:
    """A statement that ends in a `for`. `points` gives the point at each of its indices."""

    text: str
    body: Piece
    points: Callable

    def at(self, point):
        return all(map(self.body.at, self.points(point)))


@dataclass(frozen=True)
class Lemma:
    """`own` names its own givens, and any real variable for which it is stated."""

    name: str
    own: tuple
    assumptions: tuple
    statement: Piece | OverRange

    def has_a_false_case(self, point):
        """Over a range, it may be false at one index though it is undefined at an earlier one."""
        if not isinstance(self.statement, OverRange):
            return False
        case = replace(self, assumptions=(), statement=self.statement.body)
        with suppress(NoValue):
            return "false" in map(case.truth, self.statement.points(point))
        return False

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
    """`kind` is "plain", "process", "algorithm" or "laws". `point` gives all that is free.

    `family_holds` says whether the given family `q` meets the file's hypothesis about it.
    `other_order` has the same lines, with the lemmas in another order.
    """

    kind: str
    point: Point
    imported: list = field(default_factory=list)
    lines: list = field(default_factory=list)
    other_order: list = field(default_factory=list)
    lemmas: list = field(default_factory=list)
    chances: Callable | None = None
    family_holds: Callable | None = None
    algorithm: GeneratedAlgorithm | None = None
    laws: GeneratedLaws | None = None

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
    kind = chance.choice(["plain", "process", "algorithm", "algorithm", "laws", "laws"])
    n, k = chance.choice([(1, 2), (2, 2), (2, 2), (2, 2 if kind == "laws" else 3), (1, 3)])
    values = {"n": n, "k": k, **{name: chance.choice(REALS) for name in "ucd"}}
    values |= {"y": chance.choice([-1, 0, 1, 1, 2])}
    values |= {f"q[{i}]": usual_entry(i) for i in range(1, k + 1)}
    for t, i in product(range(1, n + 1), range(1, k + 1)):
        values |= {f"x[{t},{i}]": chance.choice(QUARTERS), f"P[{t},{i}]": Fraction(1, k)}
    return _Author(chance, GeneratedFile(kind, Point(values))).finished()


def usual_entry(i):
    """A value of `q[i]` that meets any of the hypotheses about it."""
    return Fraction(1, i + 1)


def _entry(point, i):
    return point.values[f"q[{within(point, 1, i)[1]}]"]


def _given(name, sort="real"):
    return Name(lambda point: point.values[name], sort, is_steady=True)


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
        size = "k" if file.kind == "process" else "k >= 2"
        file.lines += ["import lib", f"given integers n >= 1, {size}", "given real u > 0"]
        least = 1 if file.kind == "process" else 2
        self.assumptions += [lambda p: p.values["n"] >= 1 and p.values["k"] >= least]
        self.assumptions += [lambda p: p.values["u"] > 0]
        for name, sort in (("n", "integer"), ("k", "integer"), ("u", "real")):
            self.writer = self.writer.naming(name, _given(name, sort))
        is_fixed = self._family()
        if file.kind == "process":
            self._process()
        elif file.kind == "algorithm":
            self._algorithm(["n", "k", "u", *["q"] * is_fixed])
        elif file.kind == "laws":
            self._laws()
        # At other values, a line of a `GeneratedAlgorithm` may have none.
        if not file.algorithm:
            self.writer = replace(self.writer, allowed=self._is_allowed)
        file.point = replace(file.point, chances=file.chances)
        # The first may be defined in terms of an imported name that the second then hides.
        setting, movable, fixed = list(file.lines), self._movable_lemmas(), []
        for number, name in enumerate((chance.choice("gm"), chance.choice("cdfh"))):
            start = len(file.lines)
            self._define(name, file.lines)
            self._lemma(f"result{number}")
            fixed.append(file.lines[start:])
        file.lines, file.other_order = (setting + self._shuffled(fixed, movable) for _ in range(2))
        return file

    def _shuffled(self, fixed, movable):
        """Those that are `fixed` come with their definitions, and so keep their order."""
        blocks = list(fixed)
        for block in movable:
            blocks.insert(self.chance.randint(0, len(blocks)), block)
        return [line for block in blocks for line in block]

    def _movable_lemmas(self):
        """Any standing ones, and a bound on a state that outcomes of probability 0 may break."""
        file = self.file
        if not (file.algorithm or file.laws):
            return []
        name = self.chance.choice("ST" if file.laws else "S")
        lead, arm = file.algorithm.lead if file.algorithm else 0, self.chance.choice([1, 2])
        meaning = self.writer.names[name].at
        state = Piece(f"{name}[n+{lead},{arm}]", lambda p: meaning(p, p.values["n"] + lead, arm))
        values = [state.at(outcome) for outcome, chance in file.outcomes(file.point) if chance]
        relation, extreme = self.chance.choice([("<=", max), (">=", min)])
        statement = compared(state, relation, constant(extreme(values)))
        file.lemmas.append(Lemma("state", (), tuple(self.assumptions), statement))
        standing = file.laws.standing if file.laws else []
        return [*standing, [f"lemma state: {statement.text} by definition"]]

    def _is_allowed(self, point):
        return point.values["u"] > 0 and self.file.family_holds(point)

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
        self.writer = self.writer.naming(name, replace(meaning, is_steady=not writer.averages))

    def _family(self):
        """Returns whether the hypothesis settles the values, which otherwise a run chooses."""
        hypotheses = [
            ("q[i] = 1/(i + 1)", lambda p, i: _entry(p, i) == usual_entry(i)),
            ("q_i in (0, 1/2]", lambda p, i: 0 < _entry(p, i) <= Fraction(1, 2)),
            ("q[i] <= q[1]", lambda p, i: _entry(p, i) <= _entry(p, 1)),
        ]
        # A coin needs a mean in [0, 1].
        text, holds = self.chance.choice(hypotheses[:2] if self.file.kind == "laws" else hypotheses)
        self.file.lines += ["given reals q[i] for i in [k]", f"assume {text} for i in [k]"]
        self.file.family_holds = lambda point: all(holds(point, i) for i in arms(point))
        self.assumptions.append(self.file.family_holds)
        self.writer = self.writer.naming("q", Name(_entry, takes="I", is_steady=True))
        return " = " in text

    def _algorithm(self, usable):
        file, names = self.file, self.writer.names
        algorithm = GeneratedAlgorithm(self.chance, {e: names[e] for e in usable}, file.point)
        file.algorithm, file.chances = algorithm, algorithm.chances
        file.lines += algorithm.lines
        self.writer = Writer(self.chance, names | algorithm.quantities, averages=True)

    def _laws(self):
        file = self.file
        file.laws = laws = GeneratedLaws(self.chance, file.point)
        file.chances, file.point = laws.chances, replace(file.point, actions=laws.actions)
        file.lines += laws.lines
        self.writer = Writer(self.chance, self.writer.names | laws.quantities, averages=True)

    def _process(self):
        self.file.lines.append("process P for t in 1..n, i in 1..k")
        self.file.chances = chances = table("P")
        self.writer = replace(self.writer.naming("P", Name(chances, takes="II")), averages=True)

        def is_distribution(point):
            rows = [
                [chances(point, t + 1, i) for i in arms(point)] for t in range(point.values["n"])
            ]
            return all(sum(row) == 1 and min(row) >= 0 for row in rows)

        self.assumptions.append(is_distribution)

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
        if chance.random() < 0.12:
            own, statement = (*own, "y"), self._for_real(writer.naming("y", _given("y")))
        else:
            statement = self._statement(writer)
        self.file.lines += [*lines, f"    show {statement.text}", "    by definition"]
        self.file.lemmas.append(Lemma(name, own, tuple(assumptions), statement))

    def _statement(self, writer):
        if self.chance.random() < 0.25:
            inner, binder, points = writer.ranged()
            body = self._comparison(inner)
            return OverRange(f"{body.text} for {binder}", body, points)
        return self._tie(writer, 2) if self.chance.random() < 0.5 else self._comparison(writer)

    def _for_real(self, writer):
        """Its meaning is that at the one value which the point has for `y`."""
        y, relation = writer.use("y"), self.chance.choice([">", ">="])
        premise = compared(y, relation, constant(0))
        sign = compared(y, self.chance.choice([">", ">=", "!="]), writer.real(-1))
        body = self.chance.choice([sign, self._comparison(writer)])
        text = f"{body.text} for real {premise.text}"
        return Piece(text, lambda point: not premise.at(point) or body.at(point))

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
