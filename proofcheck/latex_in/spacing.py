"""Tells a wide space before a side condition from one that only separates two factors."""

from proofcheck.latex_in.tokens import (
    CLOSERS,
    GAPS,
    OPENERS,
    SPACE,
    VERBS,
    Tokens,
    closing,
    find,
    is_name,
    outside,
)
from proofcheck.syntax.errors import InputError

_BREAKS = (*GAPS, ",", ";", ":", r"\implies", r"\iff")
_FUNCTIONS = (r"\frac", r"\sqrt", r"\log", r"\exp", r"\sum", r"\prod", r"\max", r"\min")


def without_spaces(tokens: Tokens) -> Tokens:
    """Drops the spaces, and puts in a comma where one sets a condition apart."""
    kept: Tokens = []
    top_level = {place for place, _ in outside(tokens)}
    for place, token in enumerate(tokens):
        is_space = token in (SPACE, r"\quad") and place in top_level
        if is_space and _follows_a_comparison(kept) and _is_comma(token, tokens[place + 1 :]):
            kept.append(",")
        elif token != SPACE:
            kept.append(token)
    return kept


def ends_a_factor(tokens: Tokens) -> bool:
    """Whether the last token that is not in a script is a name, a numeral or a closing bracket."""
    top_level = [token for _, token in outside(tokens)]
    while top_level[-3:] in (["_", "{", "}"], ["^", "{", "}"]):
        del top_level[-3:]
    last = "".join(top_level[-1:])
    return is_name(last) or last[-1:].isdigit() or last in (*CLOSERS, "|")


def _is_break(token: str) -> bool:
    return token in _BREAKS or token.startswith("@")


def _follows_a_comparison(tokens: Tokens) -> bool:
    start = max((place for place, token in outside(tokens) if _is_break(token)), default=0)
    return ends_a_factor(tokens) and find(tokens[start:], VERBS) is not None


def _is_comma(space: str, rest: Tokens) -> bool:
    """Raises InputError if what follows the space could be a condition or a factor."""
    end = next((place for place, token in outside(rest) if _is_break(token)), len(rest))
    piece = rest[:end]
    while piece[-1:] in (["."], [SPACE]):
        piece.pop()
    if not piece:
        return False
    first, compares = piece[0], find(piece, VERBS) is not None
    is_negative = first == "-" and piece[1:2] != [SPACE]
    if space != SPACE:
        return is_negative and compares
    if first in ("(", "[") and closing(piece, 0) == len(piece) - 1:
        compares = find(piece[1:-1], (*VERBS, "@for")) is not None
        if first == "(":
            return compares and find(piece[1:-1], ("@else", "@with")) is None
    is_factor = is_name(first) or first[-1].isdigit() or first in (*OPENERS, *_FUNCTIONS, "|")
    if compares and (is_factor or is_negative):
        advice = r"Write `\text{ if }` before a condition, or take the space out."
        raise InputError(f"does a condition start after its wide space? {advice}")
    return False
