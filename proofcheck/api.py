"""Check a file or a string, and get the results as data."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from proofcheck.checking.results import Checked, Result
from proofcheck.checking.session import Session
from proofcheck.program.queries import claim_document
from proofcheck.syntax import tree
from proofcheck.syntax.documents import parse_document, read_document


def check(proof: str | Path = "exp3", *, only: Iterable[str] | str = ()) -> Checked:
    """Check a file or a shipped proof, or `only` some of its steps or results.

    Bad input raises `InputError`. A proof that fails does not: look at the verdicts.
    """
    return _checked(read_document(proof), only)


def check_text(text: str, *, only: Iterable[str] | str = ()) -> Checked:
    """As `check`, for the Markdown of a proof file."""
    return _checked(parse_document(text), only)


def claim(goal: str, given: Sequence[str] | str = ()) -> Result:
    """Prove or refute one statement, with no hints."""
    hypotheses = [given] if isinstance(given, str) else given
    return _checked(claim_document(goal, hypotheses), ()).results[0]


def _checked(document: tree.Document, only: Iterable[str] | str) -> Checked:
    with Session() as session:
        return session.check(document, [only] if isinstance(only, str) else only)
