"""Options that several commands share."""

import argparse
import glob
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from proofcheck.kernel.limits import MEMORY_MEGABYTES, STEP_SECONDS
from proofcheck.kernel.solver import Solver

if TYPE_CHECKING:
    from proofcheck.checking.library_record import LibraryRecord


def positive(text: str) -> float:
    value = float(text)
    if not 0 < value < float("inf"):
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return value


def expanded(names: Iterable[str]) -> list[str]:
    """With a pattern such as `*.md` replaced by its matches, since no Windows shell does that."""
    matches = (
        [name] if os.path.lexists(name) else sorted(glob.glob(name)) or [name] for name in names
    )
    return [name for each in matches for name in each]


def add_limits(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--time-limit",
        type=positive,
        default=STEP_SECONDS,
        metavar="SECONDS",
        help="leave a line undecided after this much processor time (default: %(default)g)",
    )
    parser.add_argument(
        "--memory-limit",
        type=positive,
        default=MEMORY_MEGABYTES,
        metavar="MB",
        help="the same, for Z3's memory (default: %(default)g)",
    )


def add_fresh(parser: argparse.ArgumentParser) -> None:
    words = "prove the library again, whatever earlier runs have shown"
    parser.add_argument("--fresh", action="store_true", help=words)


def record_for(options: argparse.Namespace) -> "LibraryRecord | None":
    from proofcheck.checking.library_record import LibraryRecord

    return None if options.fresh else LibraryRecord.usual()


def solver_for(options: argparse.Namespace) -> Solver:
    return Solver(seconds=options.time_limit, megabytes=int(options.memory_limit))
