"""Finds the errors in a file's text, without proving anything."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from proofcheck.language.entries import Entry, Module
from proofcheck.language.modules import load
from proofcheck.language.plans import plan_entry
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.printer import Printer, textbook_printer

RECURSION_LIMIT = 12_000
OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Room for the deepest expression that the limits allow, at many frames for each level.

    Garbage is also collected less often: a proof makes many small objects that all stay alive.
    """
    depth, thresholds = sys.getrecursionlimit(), gc.get_threshold()
    sys.setrecursionlimit(max(depth, RECURSION_LIMIT))
    gc.set_threshold(max(thresholds[0], OBJECTS_BETWEEN_COLLECTIONS), *thresholds[1:])
    try:
        yield
    finally:
        sys.setrecursionlimit(depth)
        gc.set_threshold(*thresholds)


def validate(document: tree.Document) -> Module:
    """Raise `InputError` for an unknown name, a type error, or an ill-formed algorithm or proof."""
    with deep_recursion():
        module, printer = load(document), textbook_printer(document)
        for entry in module.entries:
            if isinstance(entry.source, tree.Lemma):
                plan_entry(entry)
                _require_distinct_looks(entry, printer)
    return module


def _require_distinct_looks(entry: Entry, printer: Printer) -> None:
    """With `notation a as b`, a proof of a < b must not be shown as one of b < b."""
    assert entry.opened is not None and isinstance(entry.source, tree.Lemma)
    parts = ex.walk(entry.source.statement)
    bound = (b.name for part in parts if isinstance(part, ex.Big | ex.ForAll) for b in part.binders)
    symbols = entry.opened.scope.symbols
    looks: dict[str, str] = {}
    for name in (*(each for each in symbols if each in entry.scope.own), *bound):
        other = looks.setdefault(printer.name(name), name)
        if other != name:
            message = f"`{other}` and `{name}` would both be shown as {printer.name(name)}."
            raise InputError(message, entry.position)
