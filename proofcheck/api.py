"""Check a file or a string, and get the results as data."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from proofcheck.checking.results import Checked, Result
from proofcheck.checking.session import Session
from proofcheck.latex_in.claims import read_claim
from proofcheck.latex_in.counterexamples import refuse_doubtful_counterexample
from proofcheck.syntax import tree
from proofcheck.syntax.documents import parse_despite_errors, read_despite_errors


def check(proof: str | Path = "exp3", *, only: Iterable[str] | str = ()) -> Checked:
    """Check a file or a shipped proof, or `only` some of its steps or results.

    Bad input raises `InputError`. A proof that fails does not: look at the verdicts.
    """
    return _checked(read_despite_errors(proof), only)


def check_text(text: str, *, only: Iterable[str] | str = ()) -> Checked:
    """As `check`, for the Markdown of a proof file."""
    return _checked(parse_despite_errors(text), only)


def claim(goal: str, given: Sequence[str] | str = ()) -> Result:
    """Prove or refute one statement, with no hints. `notices` say how any LaTeX was read."""
    hypotheses = [given] if isinstance(given, str) else given
    document, readings = read_claim(goal, hypotheses)
    result = _checked(document, ()).results[0]
    refuse_doubtful_counterexample(result, hypotheses, readings)
    return replace(result, readings=tuple(map(str, readings)))


def _checked(document: tree.Document, only: Iterable[str] | str) -> Checked:
    with Session() as session:
        return session.check(document, [only] if isinstance(only, str) else only)
