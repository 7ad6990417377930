"""Each operator, described once: what it takes, where it has a value, and how it is written.

A back end matches on `Operation` and `Reduction` exhaustively, so mypy lists what a new one lacks.
"""

from dataclasses import dataclass
from typing import Literal

Operation = Literal["+", "-", "*", "/", "neg", "exp", "log", "sqrt", "abs", "max", "min"]
Reduction = Literal["sum", "prod", "max", "min"]

NEGATIONS = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}


@dataclass(frozen=True)
class Domain:
    """The last argument must stand in `relation` to 0. `fault` says what it is if it does not."""

    relation: str
    fault: str


@dataclass(frozen=True)
class Operator:
    """`sign` is its look in a terminal. One with a `command` is a function, set so in LaTeX."""

    arity: int
    keeps_integers: bool
    sign: str
    command: str | None = None
    domain: Domain | None = None


OPERATORS: dict[Operation, Operator] = {
    "+": Operator(2, True, "+"),
    "-": Operator(2, True, "−"),
    "*": Operator(2, True, "·"),
    "/": Operator(2, False, "/", domain=Domain("!=", "it divides by 0")),
    "neg": Operator(1, True, "−"),
    "exp": Operator(1, False, "exp", r"\exp"),
    "log": Operator(1, False, "log", r"\log", Domain(">", "its argument is not positive")),
    "sqrt": Operator(1, False, "√", r"\sqrt", Domain(">=", "its argument is negative")),
    "abs": Operator(1, True, "abs", r"\operatorname{abs}"),
    "max": Operator(2, True, "max", r"\max"),
    "min": Operator(2, True, "min", r"\min"),
}


@dataclass(frozen=True)
class BigOperator:
    """It joins its terms by `step`. With no `empty` value, it is undefined on an empty range."""

    step: Operation
    empty: int | None
    sign: str
    command: str


BIG_OPERATORS: dict[Reduction, BigOperator] = {
    "sum": BigOperator("+", 0, "Σ", r"\sum"),
    "prod": BigOperator("*", 1, "Π", r"\prod"),
    "max": BigOperator("max", None, "max", r"\max"),
    "min": BigOperator("min", None, "min", r"\min"),
}

# The same, by the word or sign that an author writes.
FUNCTIONS: dict[str, Operation] = {name: name for name, each in OPERATORS.items() if each.command}
INFIX: dict[str, Operation] = {
    name: name for name, each in OPERATORS.items() if each.arity == 2 and not each.command
}
REDUCTIONS: dict[str, Reduction] = {name: name for name in BIG_OPERATORS}
BUILT_IN = (*FUNCTIONS, *REDUCTIONS, "E", "Pr")
