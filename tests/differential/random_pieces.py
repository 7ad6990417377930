"""Random expressions, each with its own exact meaning, which owes nothing to proofcheck.

A meaning is a Python closure, so a name means what it meant where the text was written.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import product

RELATIONS = {
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    **{"=": operator.eq, "!=": operator.ne},
}
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
REDUCTIONS = {"sum": sum, "prod": math.prod, "max": max, "min": min}
ROUNDINGS = {"floor({})": math.floor, "⌊{}⌋": math.floor, "ceil({})": math.ceil, "⌈{}⌉": math.ceil}
# So few that one often hides another.
BOUND_NAMES = ("i", "j", "c", "d")


class NoValue(Exception):
    """The expression is undefined there."""


@dataclass(frozen=True)
class Point:
    """`values` holds the givens and table entries by name, and bound variables by their key.

    `actions` lists those of a round, if they are not the arms.
    """

    values: dict
    path: tuple = ()
    chances: Callable | None = None
    actions: Callable = lambda point: range(1, point.values["k"] + 1)

    def binding(self, key, value):
        return replace(self, values={**self.values, key: value})

    def continuations(self, rounds_known):
        """Each outcome that begins as this one does, with its conditional probability."""
        n = self.values["n"]
        for rest in product(self.actions(self), repeat=n - rounds_known):
            outcome, chance = replace(self, path=self.path[:rounds_known] + rest), Fraction(1)
            for t in range(rounds_known + 1, n + 1):
                chance = chance and chance * self.chances(outcome, t, outcome.path[t - 1])
            yield outcome, chance


@dataclass(frozen=True)
class Piece:
    text: str
    at: Callable


def constant(value):
    value = Fraction(value)
    return Piece(str(value) if value >= 0 and value % 1 == 0 else f"({value})", lambda _: value)


def variable(name, key):
    return Piece(name, lambda point: point.values[key])


def combined(template, function, *parts):
    text = template.format(*(each.text for each in parts))
    return Piece(text, lambda point: function(*(each.at(point) for each in parts)))


def compared(left, relation, right):
    return combined(f"{{}} {relation} {{}}", RELATIONS[relation], left, right)


def quotient(top, bottom):
    if bottom == 0:
        raise NoValue
    return Fraction(top) / bottom


def remainder(top, bottom):
    if bottom == 0:
        raise NoValue
    return Fraction(top) % bottom


def power(base, exponent):
    if base == 0 and exponent < 0:
        raise NoValue
    return Fraction(base) ** int(exponent)


def power_of_two(exponent):
    """Where an integer is needed."""
    if exponent < 0:
        raise NoValue
    return 2 ** int(exponent)


def mean(body, point, rounds_known):
    if not 0 <= rounds_known <= point.values["n"]:
        raise NoValue
    outcomes = point.continuations(int(rounds_known))
    return sum(chance * body.at(outcome) for outcome, chance in outcomes if chance)


@dataclass(frozen=True)
class Name:
    """`takes` has "R" for each real argument and "I" for each index. `at` gets their values.

    One that `is_steady` is the same on every outcome.
    """

    at: Callable
    sort: str = "real"
    takes: str = ""
    is_steady: bool = False


@dataclass(frozen=True)
class Writer:
    """Writes with the names in sight. Without `averages`, nothing is drawn and `E` is not used.

    With `allowed`, which says whether a point meets the hypotheses on u and q, it uses `with`.
    """

    chance: object
    names: dict = field(default_factory=dict)
    averages: bool = False
    allowed: Callable | None = None

    def naming(self, name, meaning):
        return replace(self, names={**self.names, name: meaning})

    def binding(self, name, sort="integer"):
        key = object()
        return self.naming(name, Name(lambda point: point.values[key], sort, is_steady=True)), key

    def use(self, name, depth=0):
        meaning = self.names[name]
        arguments = [self.index() if e == "I" else self.real(depth - 1) for e in meaning.takes]
        brackets = "[{}]" if "I" in meaning.takes else "({})" if arguments else ""
        text = name + brackets.format(", ".join(each.text for each in arguments))
        is_simple = "I" in meaning.takes and all(each.text.isalnum() for each in arguments)
        if is_simple and self.chance.random() < 0.3:
            indices = ",".join(each.text for each in arguments)
            text = f"{name}_{indices}" if len(arguments) == 1 else f"{name}_{{{indices}}}"
        return Piece(text, lambda point: meaning.at(point, *(e.at(point) for e in arguments)))

    def index(self):
        """Mostly within range."""
        if self.chance.random() < 0.85:
            return self._plain_index()
        return self.chance.choice([self._best_index, self._wrapped_index, self._whole_power])(-1)

    def _wrapped_index(self, depth):
        whole = self.chance.choice([self._plain_index(), self._rounded(depth)])
        return combined("(1 + ({} mod 2))", lambda m: 1 + m % 2, whole)

    def _whole_power(self, _):
        less = constant(self.chance.choice([1, 1, 1, 2]))
        return combined("2^({} - {})", lambda m, c: power_of_two(m - c), self._plain_index(), less)

    def _plain_index(self):
        plain = [name for name, e in self.names.items() if e.sort == "integer" and not e.takes]
        options = [constant(1)] * 4 + [self.use(name) for name in plain if name != "k"]
        if "A" in self.names and self.chance.random() < 0.25:
            arm, t = self.chance.choice("AAB"), self.chance.choice([constant(1), self.use("n")])
            return Piece(f"{arm}[{t.text}]", lambda point: self.names[arm].at(point, t.at(point)))
        return self.chance.choice([*options, constant(2)])

    def real(self, depth):
        chance = self.chance
        if depth <= 0 or chance.random() < 0.15:
            names = [name for name, each in self.names.items() if depth >= 0 or not each.takes]
            if names and chance.random() < 0.8:
                return self.use(chance.choice(names), min(depth, 1))
            return constant(chance.choice([0, 1, 1, 2, 3, -1, Fraction(1, 2), Fraction(1, 10)]))
        ways = [self._arithmetic] * 3 + [self._function, self._conditional, self._reduction]
        ways += [self._power, chance.choice([self._rounded, self._remainder, self._best_index])]
        ways += [self._expectation] * 2 * self.averages + [self._changed] * 2 * bool(self.allowed)
        return chance.choice(ways)(depth - 1)

    def truth(self, depth):
        if depth >= 0 and self.chance.random() < 0.12:
            return self._membership(depth)
        if depth <= 0 or self.chance.random() < 0.7:
            relation = self.chance.choice(list(RELATIONS))
            return compared(self.real(depth), relation, self.real(depth - 1))
        a, b = self.truth(depth - 1), self.truth(depth - 1)
        low, middle, high = (self.real(depth - 1) for _ in range(3))
        options = [
            Piece(f"({a.text} and {b.text})", lambda p: a.at(p) and b.at(p)),
            Piece(f"({a.text} or {b.text})", lambda p: a.at(p) or b.at(p)),
            Piece(f"({a.text} -> {b.text})", lambda p: not a.at(p) or b.at(p)),
            combined("(not {})", operator.not_, a),
            Piece(
                f"{low.text} <= {middle.text} < {high.text}",
                lambda p: low.at(p) <= middle.at(p) and middle.at(p) < high.at(p),
            ),
        ]
        return self.chance.choice(options)

    def _membership(self, depth):
        if self.chance.random() < 0.3:
            index, size = self.index(), self.use("k") if "k" in self.names else constant(2)
            template = self.chance.choice(["({} in [{}])", "({} in 1..{})"])
            return combined(template, lambda i, k: 1 <= i <= k, index, size)
        value = self.real(depth)
        low, high = (self.chance.choice([self.real(-1), constant(e), value]) for e in (0, 1))
        opening, closing = self.chance.choice("[("), self.chance.choice("])")
        above = compared(low, "<=" if opening == "[" else "<", value)
        below = compared(value, "<=" if closing == "]" else "<", high)
        text = f"({value.text} in {opening}{low.text}, {high.text}{closing})"
        return Piece(text, lambda point: above.at(point) and below.at(point))

    def ranged(self, names=BOUND_NAMES):
        """A bound variable: the writer that has it, its text, and the points that it runs over."""
        name = self.chance.choice(names)
        sizes = [self.use(each) for each in "nk" if each in self.names]
        low = constant(self.chance.choice([1, 1, 1, 2]))
        high = self.chance.choice([*sizes, *sizes, constant(2)])
        if "n" in self.names and self.chance.random() < 0.1:
            less = constant(self.chance.choice([1, 1, 2]))
            high = combined("2^({} - {})", lambda n, c: power_of_two(n - c), self.use("n"), less)
        inner, key = self.binding(name)
        is_short = low.text == "1" and self.chance.random() < 0.3
        span_text = f"[{high.text}]" if is_short else f"{low.text}..{high.text}"

        def points(point):
            span = range(int(low.at(point)), int(high.at(point)) + 1)
            return [point.binding(key, each) for each in span]

        return inner, f"{name} in {span_text}", points

    def _arithmetic(self, depth):
        sign = self.chance.choice("++--**/")
        function = ARITHMETIC.get(sign, quotient)
        return combined(f"({{}} {sign} {{}})", function, self.real(depth), self.real(depth))

    def _function(self, depth):
        first, second = self.real(depth), self.real(depth - 1)
        options = [
            combined("abs({})", abs, first),
            combined("(|{}|)", abs, first),
            combined("(2{})" if first.text[0] in "cdkn" else "(2({}))", lambda x: 2 * x, first),
            combined("({})^2", lambda x: x * x, first),
            combined("({})^-1", lambda x: quotient(1, x), first),
            combined("max({}, {})", max, first, second),
            combined("min({}, {})", min, first, second),
        ]
        return self.chance.choice(options)

    def _power(self, depth):
        """The exponent is an integer, and is often 0 or negative."""
        index = self._plain_index()
        exponents = [
            combined("({} - 1)", lambda m: m - 1, index),
            combined("({} - 2)", lambda m: m - 2, index),
            combined("(-{} + 0)", operator.neg, index),
            combined("({} + 1)", lambda m: m + 1, index),
            combined("(({} mod 4) - 2)", lambda m: m % 4 - 2, self._rounded(depth - 1)),
        ]
        base = self.chance.choice([self.real(depth)] * 4 + [constant(0), constant(-2)])
        return combined("({})^{}", power, base, self.chance.choice(exponents))

    def _rounded(self, depth):
        template = self.chance.choice(list(ROUNDINGS))
        return combined(template, ROUNDINGS[template], self.real(depth))

    def _remainder(self, depth):
        return combined("(({}) mod ({}))", remainder, self.real(depth), self.real(depth - 1))

    def _best_index(self, depth):
        word = self.chance.choice(["max", "min"])
        inner, binder, points = self.ranged()
        body, (condition, passes) = inner.real(depth), inner._filter(depth)
        index = inner.use(binder.split()[0])

        def at(point):
            pairs = [(body.at(each), index.at(each)) for each in points(point) if passes(each)]
            if not pairs:
                raise NoValue
            best = REDUCTIONS[word](value for value, _ in pairs)
            return min(place for value, place in pairs if value == best)

        return Piece(f"arg{word}({body.text} for {binder}{condition})", at)

    def _filter(self, depth):
        if self.chance.random() < 0.65:
            return "", lambda _: True
        kept = self.truth(min(depth, 0))
        return f" if {kept.text}", kept.at

    def _conditional(self, depth):
        test, then, otherwise = self.truth(depth - 1), self.real(depth), self.real(depth - 1)
        if self.chance.random() < 0.5:
            return combined(self.chance.choice(["[{}]", "1{{{}}}"]), int, test)
        text = f"({then.text} if {test.text} else {otherwise.text})"
        return Piece(text, lambda point: (then if test.at(point) else otherwise).at(point))

    def _reduction(self, depth):
        word = self.chance.choice(["sum", *REDUCTIONS])
        inner, binder, points = self.ranged()
        inner_points = None
        if self.chance.random() < 0.15:
            inner, second, inner_points = inner.ranged(["l"])
            binder += f", {second}"
        body, (condition, passes) = inner.real(depth), inner._filter(depth)

        def at(point):
            span = points(point)
            span = [pair for each in span for pair in inner_points(each)] if inner_points else span
            values = [body.at(each) for each in span if passes(each)]
            if not values and word in ("max", "min"):
                raise NoValue
            return REDUCTIONS[word](values)

        return Piece(f"{word}({body.text} for {binder}{condition})", at)

    def _expectation(self, depth):
        is_event = self.chance.random() < 0.25
        body = self.truth(depth - 1) if is_event else self.real(depth)
        known = self.chance.choice([None, None, constant(1), self.use("n")])
        inside = body.text + (f" | {known.text}" if known else "")
        text = f"Pr({inside})" if is_event else f"E[{inside}]"
        return Piece(text, lambda point: mean(body, point, known.at(point) if known else 0))

    def _changed(self, depth):
        """A `with` on the number u, on the family q, or on both at once."""
        names = {name: each for name, each in self.names.items() if each.is_steady}
        steady = replace(self, names=names, averages=False)
        changes = self.chance.choice([["u"], ["q"], ["q"], ["u", "q"]])
        new = [steady._new_number()] if "u" in changes else []
        new += [steady._new_entries(is_alone=not new)] if "q" in changes else []
        listed = ", ".join(each.text for each in new)
        if self.averages and self.chance.random() < 0.8:
            inside = self.real(depth)
            body = Piece(inside.text, lambda point: mean(inside, point, 0))
            text = self.chance.choice(["E[{} with {}]", "(E[{}] with {})"])
        else:
            entry = steady.names["q"].at
            weighted = Piece(
                "sum(m*q[m] for m in 1..k)",
                lambda p: sum(m * entry(p, m) for m in range(1, p.values["k"] + 1)),
            )
            body, text = self.chance.choice([steady.real(max(depth, 1)), weighted]), "({} with {})"

        def at(point):
            values = {name: value for each in new for name, value in each.at(point).items()}
            if not self.allowed(changed := replace(point, values=point.values | values)):
                raise NoValue
            return body.at(changed)

        return Piece(text.format(body.text, listed), at)

    def _new_number(self):
        u, usual = self.use("u"), constant(self.chance.choice([Fraction(1, 2), 2]))
        value = self.chance.choice([usual, combined("{} + 1", lambda x: x + 1, u), self.real(0)])
        return Piece(f"u = {value.text}", lambda point: {"u": Fraction(value.at(point))})

    def _new_entries(self, is_alone):
        """Changes to q: of all its entries, of one, or of all and then of one."""
        way = self.chance.choice(["all", "all", "one", "one", "both"])
        if way != "both":
            return self._new_entry() if way == "one" else self._new_family(may_list=is_alone)
        first, second = self._new_family(may_list=False), self._new_entry()
        return Piece(
            f"{first.text}, {second.text}", lambda point: first.at(point) | second.at(point)
        )

    def _new_entry(self):
        """Its index is a numeral or a name in sight, and may be out of range."""
        index = self.chance.choice([self._plain_index(), self._plain_index(), self.use("k")])
        halved = Piece(f"q[{index.text}]/2", lambda p: self.names["q"].at(p, index.at(p)) / 2)
        usual = combined("1/({} + 1)", lambda m: quotient(1, m + 1), index)
        value = self.chance.choice([constant(Fraction(1, 4)), halved, usual, self.real(0)])

        def at(point):
            if not 1 <= index.at(point) <= point.values["k"]:
                raise NoValue
            return {f"q[{index.at(point)}]": Fraction(value.at(point))}

        return Piece(f"q[{index.text}] = {value.text}", at)

    def _new_family(self, may_list):
        """Its index is a new name, or one that a closing `for` lists."""
        is_listed = may_list and self.chance.random() < 0.4
        name = self.chance.choice([e for e in "ijabsz" if is_listed or e not in self.names][:2])
        first = self.chance.choice([1, 2]) if is_listed else 1
        inner, key = self.binding(name)
        i, k, entry = inner.use(name), inner.use("k"), self.names["q"].at
        options = [
            constant(Fraction(1, 4)),
            combined("1/({} + 1)", lambda m: Fraction(1, m + 1), i),
            combined("min({}, 1)/2", lambda u: Fraction(min(u, 1), 2), inner.use("u")),
            Piece(f"q[k + 1 - {name}]", lambda p: entry(p, k.at(p) + 1 - i.at(p))),
            Piece(f"q[{name}]/2", lambda p: entry(p, i.at(p)) / 2),
            inner.real(0),
        ]
        value = self.chance.choice(options)

        def at(point):
            span = range(first, point.values["k"] + 1)
            return {f"q[{each}]": Fraction(value.at(point.binding(key, each))) for each in span}

        return Piece(f"q[{name}] = {value.text}" + f" for {name} in {first}..k" * is_listed, at)
