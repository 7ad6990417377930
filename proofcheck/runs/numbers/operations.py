"""What each operator of the language does to the numbers of runs."""

from collections.abc import Callable
from typing import assert_never

from proofcheck.runs.numbers import discrete, wide
from proofcheck.runs.numbers.wide import Wide
from proofcheck.syntax.operators import Operation, Reduction


def operate(operation: Operation, operands: list[Wide]) -> Wide:
    first, last = operands[0], operands[-1]
    match operation:
        case "+":
            return first + last
        case "-":
            return first - last
        case "*":
            return first * last
        case "/":
            return first / last
        case "neg":
            return -first
        case "exp":
            return first.exp()
        case "log":
            return first.log()
        case "sqrt":
            return first.sqrt()
        case "floor":
            return discrete.floor(first)
        case "^":
            return discrete.power(first, last)
        case "whole^":
            return wide.choose(last.floats() < 0, wide.UNDEFINED, discrete.power(first, last))
        case "abs":
            return abs(first)
        case "max" | "min":
            return combining(operation)(wide.stack(operands), False)
    assert_never(operation)


def combining(reduction: Reduction) -> Callable[[Wide, bool], Wide]:
    """It joins the rows; or, if its second argument is true, each row with those before it."""
    match reduction:
        case "sum":
            return Wide.total
        case "prod":
            return Wide.product
        case "max" | "argmax":
            return Wide.largest
        case "min" | "argmin":
            return Wide.smallest
    assert_never(reduction)
