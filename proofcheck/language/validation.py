"""Finds the errors in a file's text, without proving anything."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from proofcheck.language.entries import Module
from proofcheck.language.modules import load
from proofcheck.language.plans import plan_entry
from proofcheck.syntax import tree

RECURSION_LIMIT = 12_000


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Room for the deepest expression that the limits allow, at many frames for each level."""
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(max(usual, RECURSION_LIMIT))
    try:
        yield
    finally:
        sys.setrecursionlimit(usual)


def validate(document: tree.Document) -> Module:
    """Raise `InputError` for an unknown name, a type error, or an ill-formed algorithm or proof."""
    with deep_recursion():
        module = load(document)
        for entry in module.entries:
            if isinstance(entry.source, tree.Lemma):
                plan_entry(entry)
    return module
