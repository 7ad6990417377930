"""Options that several commands share."""

import argparse

from proofcheck.kernel.solver import MEMORY_MEGABYTES, STEP_SECONDS, Solver


def positive(text: str) -> float:
    value = float(text)
    if not 0 < value < float("inf"):
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return value


def add_limits(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--time-limit",
        type=positive,
        default=STEP_SECONDS,
        metavar="SECONDS",
        help="stop a line after this long, and leave it undecided (default: %(default)g)",
    )
    parser.add_argument(
        "--memory-limit",
        type=positive,
        default=MEMORY_MEGABYTES,
        metavar="MB",
        help="the same, for Z3's memory (default: %(default)g)",
    )


def solver_for(options: argparse.Namespace) -> Solver:
    return Solver(seconds=options.time_limit, megabytes=int(options.memory_limit))
