"""Check, run and teach regret proofs.

Names are imported when they are first used: pytest loads this package in every project that has it
installed, and must not pay for SymPy or NumPy there.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from proofcheck.api import check, check_text, claim
    from proofcheck.checking.results import Checked, Failure, Result, Verdict
    from proofcheck.checking.session import Session
    from proofcheck.runs import adversaries
    from proofcheck.runs.exp3 import Exp3
    from proofcheck.runs.run import record
    from proofcheck.runs.simulation import simulate
    from proofcheck.runs.tables import read_table
    from proofcheck.syntax.documents import read_document
    from proofcheck.syntax.errors import InputError

_HOMES = {
    "api": ("check", "check_text", "claim"),
    "checking.session": ("Session",),
    "checking.results": ("Checked", "Failure", "Result", "Verdict"),
    "runs.exp3": ("Exp3",),
    "runs.run": ("record",),
    "runs.simulation": ("simulate",),
    "runs.tables": ("read_table",),
    "syntax.documents": ("read_document",),
    "syntax.errors": ("InputError",),
}

__all__ = [
    "Checked",
    "Exp3",
    "Failure",
    "InputError",
    "Result",
    "Session",
    "Verdict",
    "adversaries",
    "check",
    "check_text",
    "claim",
    "read_document",
    "read_table",
    "record",
    "simulate",
]


def __getattr__(name: str) -> Any:
    if name == "adversaries":
        return importlib.import_module("proofcheck.runs.adversaries")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"proofcheck.{home}"), name)
    raise AttributeError(f"module 'proofcheck' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
