"""Pastes what `proofcheck statement` prints into a new file, and compares the two theorems."""

from functools import cache

from proofcheck.certify.certificates import printed
from proofcheck.kernel.terms import App, Const, Lam
from proofcheck.program.loading import load
from proofcheck.program.recursion_limit import deep_recursion
from proofcheck.program.translation.records import result_of
from proofcheck.syntax.documents import parse_document
from proofcheck.syntax.errors import InputError


def difference_on_reading_back(entry):
    """None if the pasted text gives the same term, and otherwise what went wrong."""
    with deep_recursion():
        result = result_of(entry)
        text = printed(result)
        try:
            again = load(parse_document(f"```proof\n{text}\n    by ?\n```")).entries[-1]
        except InputError as error:
            return f"{error}\n{text}"
        return None if is_the_same(result.statement, result_of(again).statement) else text


def is_the_same(first, second):
    """Two constants of one name are printed under two names, so names are not compared."""

    @cache
    def same(one, other):
        if one is other or type(one) is not type(other) or one.type is not other.type:
            return one is other
        if isinstance(one, App):
            parts, others = (one.head, *one.args), (other.head, *other.args)
            return len(parts) == len(others) and all(map(same, parts, others))
        return isinstance(one, Const | Lam) and same(one.body, other.body)

    return same(first, second)
