"""Reads a numeral, whose digits may be joined by a decimal comma or set in groups."""

import re
from collections.abc import Sequence

from proofcheck.syntax.errors import InputError

# In print, each of these is a comma with no space after it.
_COMMA = r"(?:\{,\}|,\\!)"
_POINT = r"(?:\.|\{\.\})"
_SPACE = r"(?: ?(?:\\[,;:]|\\thinspace|~) ?)"
_SEPARATOR = rf"(?:{_COMMA}|{_POINT}|{_SPACE}(?=[0-9]{{3}}))"
_NUMERAL = re.compile(rf"\.?[0-9]+(?:{_SEPARATOR}[0-9]+|(?<=[0-9]{{3}}){_SPACE}[0-9]+)*")
_DOUBTFUL = re.compile(rf"[0-9.]+(e-?[0-9]+|,{_SPACE}?0[0-9]{{2}})")
_GROUPS = r"[1-9][0-9]{0,2}(?:_[0-9]{3})+"
_DECIMALS = r"(?:[0-9]{3}_)*[0-9]+"


def numeral_at(pieces: Sequence[str]) -> tuple[str, int] | None:
    """The numeral that the pieces start with, in plain digits, and how many of them it takes."""
    text = "".join(pieces)
    if doubtful := _DOUBTFUL.match(text):
        raise InputError(rf"is `{doubtful[0]}` one numeral? Write `1000`, or `10^{{-3}}`.")
    if not (found := _NUMERAL.match(text)):
        return None
    count = next(end for end in range(len(pieces) + 1) if "".join(pieces[:end]) == found[0])
    return _plain(found[0]), count


def one_numeral(before: str, after: str) -> InputError:
    """The question about a plain comma between those digits."""
    advice = "Write a decimal with a point, and a large number with no comma."
    return InputError(f"is `{before},{after}` one numeral? {advice}")


def _plain(typed: str) -> str:
    text = re.sub(_SPACE, "_", re.sub(_POINT, ".", re.sub(_COMMA, ",", typed)))
    if re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", text):
        large, small = text.replace(",", ""), text.replace(",", ".")
        raise InputError(f"is `{typed}` {large}, or {small}? Write the one that you mean.")
    whole, point, decimals = text.partition("." if "." in text or text.count(",") > 1 else ",")
    text = whole.replace(",", "_") + ("." if point else "") + decimals
    if not re.fullmatch(rf"(?:{_GROUPS}|[0-9]*)(?:\.{_DECIMALS})?", text):
        raise InputError(rf"is `{typed}` one numeral? Write it as `1234.5`, or put in a `\cdot`.")
    return text.replace("_", "")
