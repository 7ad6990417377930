"""Puts each SMT obligation to cvc5, as the text that Z3 had."""

import importlib.metadata
import importlib.util
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from proofcheck.audit.obligations import Script
from proofcheck.kernel.limits import MEMORY_MEGABYTES, LimitReached
from proofcheck.kernel.worker import Worker

SECONDS = 3.0
# How long after its own time limit cvc5 is killed. This also covers starting it.
GRACE_SECONDS = 5.0
_MOST_MILLISECONDS = 2**31 - 1
NOT_INSTALLED = (
    "cvc5 is not installed, so there is no second opinion. "
    "Install it with `python -m pip install cvc5`."
)


class Answer(StrEnum):
    CONFIRMED = "confirmed"
    # cvc5 ran out of time or memory, or gave up.
    TIMED_OUT = "timed out"
    UNREADABLE = "unreadable"
    CONTRADICTED = "contradicted"


@dataclass(frozen=True)
class Opinion:
    """`detail` is what cvc5 printed, or the limit that stopped it."""

    script: Script
    answer: Answer
    detail: str


def cvc5_version() -> str | None:
    """None if the optional extra is not installed."""
    return importlib.metadata.version("cvc5") if importlib.util.find_spec("cvc5") else None


def opinions(
    scripts: Iterable[Script], seconds: float = SECONDS, megabytes: int = MEMORY_MEGABYTES
) -> Iterator[Opinion]:
    answers = {"unsat": Answer.CONFIRMED, "sat": Answer.CONTRADICTED, "unknown": Answer.TIMED_OUT}
    # To cvc5, 0 means no limit.
    milliseconds = min(max(1, round(seconds * 1000)), _MOST_MILLISECONDS)
    with closing(Worker("cvc5", Path(__file__).with_name("cvc5_worker.py"))) as worker:
        for script in scripts:
            try:
                said = worker.ask([script.text, milliseconds], seconds + GRACE_SECONDS, megabytes)
            except LimitReached as limit:
                yield Opinion(script, Answer.TIMED_OUT, f"stopped by {limit}")
            else:
                yield Opinion(script, answers.get(said.partition(" ")[0], Answer.UNREADABLE), said)
