"""Asks about a counterexample that the author of a claim in LaTeX may never have meant to allow."""

import re
from collections.abc import Sequence

from proofcheck.checking.results import Result
from proofcheck.latex_in.claims import Reading
from proofcheck.latex_in.counting import COUNTERS
from proofcheck.latex_in.names import is_index_letter
from proofcheck.program.queries import GOAL
from proofcheck.refute.counterexample import Counterexample
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.printer import show


def refuse_doubtful_counterexample(
    result: Result, givens: Sequence[str], readings: Sequence[Reading]
) -> None:
    """`readings` are those of the claim's arguments in LaTeX, of which there may be none."""
    for failure in result.failures:
        if readings and failure.counterexample:
            hypotheses = [*givens, *(reading.text for reading in readings)]
            _refuse_fractional_count(failure.counterexample, hypotheses)
            if any(re.search(r"\\sqrt\s*\[", reading.latex) for reading in readings):
                _refuse_odd_root(failure.counterexample)


def _refuse_fractional_count(example: Counterexample, hypotheses: list[str]) -> None:
    """In print, `n` is mostly whole, and so is a `t` that counts rounds elsewhere."""
    for name, value in example.values.items():
        has_range = any(re.search(rf"\b{re.escape(name)} in \w+\.\.", text) for text in hypotheses)
        if not (name in COUNTERS or (has_range and is_index_letter(name))):
            continue
        if re.fullmatch(r"-?\d+", value):
            continue
        if not any(re.search(rf"\breals?\b.*\b{name}\b", text) for text in hypotheses):
            choices = rf"`{name} \in \mathbb{{Z}}` or `{name} \in \mathbb{{R}}`"
            question = f"is `{name}` an integer? The claim fails at {name} = {value}."
            raise InputError(f"{question} Give {choices} as a hypothesis.", GOAL)


def _refuse_odd_root(example: Counterexample) -> None:
    """In print, a negative number has a cube root. The power that it is read as has no value."""
    match example.no_value and example.no_value.part:
        case ex.Raised(base, ex.Binary("/", _, degree)):
            if not (isinstance(degree, ex.Number) and degree.value % 2 == 0):
                advice = "A root is read as a power, so assume that it is not."
                raise InputError(f"may `{show(base)}` be negative under its root? {advice}", GOAL)
