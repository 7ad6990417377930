"""Random terms, and their exact values in a model, computed with nothing of the kernel's own."""

import operator
import random
from dataclasses import dataclass
from fractions import Fraction

from proofcheck.kernel.terms import (
    BOOL,
    INT,
    REAL,
    App,
    Bound,
    Const,
    Lam,
    Num,
    Op,
    Var,
    app,
    arrow,
    lam,
    num,
    op,
    var,
)

REALS = [var(name, REAL) for name in "xyz"]
INTEGERS = [var(name, INT) for name in "mk"]
FAMILY = var("f", arrow(INT, REAL))
# Takes a function, as a sum does, so that terms have binders in them.
FUNCTIONAL = var("g", arrow(FAMILY.type, REAL))
RELATIONS = {
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    **{"=": operator.eq, "!=": operator.ne},
}
# The SMT and polynomial rules know no axiom, so any functions will do for exp, log and sqrt.
OPERATIONS = {
    **RELATIONS,
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "^": operator.pow},
    **{"and": operator.and_, "or": operator.or_, "->": lambda p, q: q or not p},
    **{"neg": operator.neg, "not": operator.not_, "real": Fraction},
    "if": lambda test, then, otherwise: then if test else otherwise,
    "inv": lambda u: 1 / Fraction(u) if u else Fraction(7),
    "exp": lambda u: u * u - 3,
    "log": lambda u: 5 - u,
    "sqrt": lambda u: abs(u) + 1,
}
_UNARY = ("neg", "not", "real", "inv", "exp", "log", "sqrt")


def value(term, model, bound=()):
    match term:
        case Num():
            return term.value
        case Var():
            return model[term]
        case Bound():
            return bound[term.index]
        case Const():
            return value(term.body, model)
        case Lam():
            return lambda argument: value(term.body, model, (argument, *bound))
        case Op(name):
            count = 1 if name in _UNARY else 3 if name == "if" else 2
            return _curried(OPERATIONS[name], count)
        case App():
            result = value(term.head, model, bound)
            for argument in term.args:
                result = result(value(argument, model, bound))
            return result


def _curried(function, count, *known):
    if len(known) == count:
        return function(*known)
    return lambda argument: _curried(function, count, *known, argument)


def random_model(chance):
    """Few values, so that equations between them often hold."""
    model = {each: Fraction(chance.randint(-2, 2), chance.choice([1, 2])) for each in REALS}
    model |= {each: Fraction(chance.randint(-2, 2)) for each in INTEGERS}
    slope, weight = chance.randint(-1, 2), chance.randint(0, 2)
    model[FAMILY] = lambda index: slope * index * index + Fraction(1, 2)
    model[FUNCTIONAL] = lambda family: family(Fraction(1)) + weight * family(Fraction(-2))
    return model


@dataclass(frozen=True)
class Terms:
    """The same few names are both free and bound, which invites capture."""

    chance: random.Random

    def of(self, type, depth):
        return {REAL: self.real, INT: self.integer, BOOL: self.statement}[type](depth)

    def integer(self, depth):
        pick = self.chance.choice
        if depth <= 0 or self.chance.random() < 0.4:
            return pick([*INTEGERS, *INTEGERS, num(pick([-1, 0, 1, 2]), INT)])
        return self._arithmetic(INT, depth)

    def real(self, depth):
        pick = self.chance.choice
        if depth <= 0:
            return pick([*REALS, num(pick([-1, 0, 1, Fraction(1, 3)]))])
        match self.chance.randrange(8):
            case 0:
                return op(pick(["inv", "exp", "log", "sqrt"]), self.real(depth - 1))
            case 1:
                return op("real", self.integer(depth - 1))
            case 2:
                return app(FAMILY, self.integer(depth - 1))
            case 3:
                return app(FUNCTIONAL, lam(pick(INTEGERS), self.real(depth - 1)))
        return self._arithmetic(REAL, depth)

    def _arithmetic(self, type, depth):
        first = self.of(type, depth - 1)
        match name := self.chance.choice(["+", "+", "-", "*", "*", "neg", "^", "if"]):
            case "neg":
                return op(name, first)
            case "^":
                return op(name, first, num(self.chance.randrange(3), INT))
            case "if":
                return op(name, self.statement(depth - 2), first, self.of(type, depth - 1))
        return op(name, first, self.of(type, depth - 1))

    def statement(self, depth):
        pick = self.chance.choice
        if depth <= 0 or self.chance.random() < 0.6:
            type = pick([REAL, REAL, INT])
            return op(pick(list(RELATIONS)), self.of(type, depth), self.of(type, depth - 1))
        if (name := pick(["and", "or", "->", "not"])) == "not":
            return op(name, self.statement(depth - 1))
        return op(name, self.statement(depth - 1), self.statement(depth - 1))
