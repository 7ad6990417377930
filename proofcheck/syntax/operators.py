"""Each operator, described once: what it takes, where it has a value, and how it is written.

A back end matches on `Operation` and `Reduction` exhaustively, so mypy lists what a new one lacks.
"""

from dataclasses import dataclass
from typing import Literal

Operation = Literal[
    "+", "-", "*", "/", "neg", "exp", "log", "sqrt", "abs", "max", "min", "floor", "^", "whole^"
]
Reduction = Literal["sum", "prod", "max", "min", "argmax", "argmin"]

NEGATIONS = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}


@dataclass(frozen=True)
class Domain:
    """The last argument must stand in `relation` to 0. `fault` says what it is if it does not.

    With `of_base` it is the first argument that must, and only where the last is negative.
    A `{}` in the fault stands for the author's word for the argument.
    """

    relation: str
    fault: str
    of_base: bool = False


@dataclass(frozen=True)
class Operator:
    """`sign` is its look in a terminal. One with a `command` is a function, set so in LaTeX.

    Its value has the `sort` that is named, or else is an integer if all its arguments are.
    """

    arity: int
    sort: Literal["integer", "real"] | None
    sign: str
    command: str | None = None
    domain: Domain | None = None


OPERATORS: dict[Operation, Operator] = {
    "+": Operator(2, None, "+"),
    "-": Operator(2, None, "−"),
    "*": Operator(2, None, "·"),
    "/": Operator(2, "real", "/", domain=Domain("!=", "it divides by 0")),
    "neg": Operator(1, None, "−"),
    "exp": Operator(1, "real", "exp", r"\exp"),
    "log": Operator(1, "real", "log", r"\log", Domain(">", "its {} is not positive")),
    "sqrt": Operator(1, "real", "√", r"\sqrt", Domain(">=", "its {} is negative")),
    "abs": Operator(1, None, "abs", r"\operatorname{abs}"),
    "max": Operator(2, None, "max", r"\max"),
    "min": Operator(2, None, "min", r"\min"),
    "floor": Operator(1, "integer", "floor", r"\operatorname{floor}"),
    # The exponent of these two is an integer. The second is for where an integer is needed.
    "^": Operator(2, "real", "^", domain=Domain("!=", "it is a negative power of 0", of_base=True)),
    "whole^": Operator(2, "integer", "^", domain=Domain(">=", "its exponent is negative")),
}


@dataclass(frozen=True)
class BigOperator:
    """It joins its terms by `step`. With no `empty` value, it is undefined on an empty range.

    One that `gives_index` has for its value the lowest index at which that result is reached.
    """

    step: Operation
    empty: int | None
    sign: str
    command: str
    gives_index: bool = False


BIG_OPERATORS: dict[Reduction, BigOperator] = {
    "sum": BigOperator("+", 0, "Σ", r"\sum"),
    "prod": BigOperator("*", 1, "Π", r"\prod"),
    "max": BigOperator("max", None, "max", r"\max"),
    "min": BigOperator("min", None, "min", r"\min"),
    "argmax": BigOperator("max", None, "argmax", r"\mathop{\mathrm{argmax}}", gives_index=True),
    "argmin": BigOperator("min", None, "argmin", r"\mathop{\mathrm{argmin}}", gives_index=True),
}

# The same, by the word or sign that an author writes.
FUNCTIONS: dict[str, Operation] = {name: name for name, each in OPERATORS.items() if each.command}
INFIX: dict[str, Operation] = {name: name for name in OPERATORS if name in ("+", "-", "*", "/")}
REDUCTIONS: dict[str, Reduction] = {name: name for name in BIG_OPERATORS}
# These have their usual meaning only where a file does not declare them. Each has its arity.
UNRESERVED = {"e": 0, "floor": 1, "ceil": 1, "log2": 1, "mod": 2, "argmax": 1, "argmin": 1}
# Each norm, with the subscript of its bars.
NORMS = {"norm": "", "norm1": "1", "norminf": "∞"}
VECTOR_FUNCTIONS = ("dot", *NORMS)
SETS = ("simplex", "ball", "box")
UNRESERVED |= dict.fromkeys((*NORMS, "simplex", "ball"), 1) | {"dot": 2, "box": 2}
UNRESERVED |= {"project": 2, "exists": 1}
BUILT_IN = tuple(e for e in (*FUNCTIONS, *REDUCTIONS, "E", "Pr") if e not in UNRESERVED)


def library_name(reduction: Reduction, filtered: bool) -> str:
    """The library's definition that it rests on."""
    big = BIG_OPERATORS[reduction]
    if filtered:
        return f"arg_{big.step}_where"
    return f"arg_{big.step}" if big.gives_index else f"{reduction}_of"
