"""The ways in which a name, such as `x_t` or `xᵢ`, can be an entry of a family."""

import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction

from proofcheck.syntax import expressions as ex
from proofcheck.syntax.parsing.builder import LOWERED, plain_name


def with_underscores(text: str) -> str:
    """`xᵢ` is `x_i`. A numeral needs no underscore: `x₁` is `x1`."""

    def spelled(found: re.Match[str]) -> str:
        letters = unicodedata.normalize("NFKC", found[0])
        is_of_a_norm = text[: found.start()].endswith(("‖", "∥"))
        return letters if letters.isdigit() and not is_of_a_norm else f"_{letters}"

    return LOWERED.sub(spelled, text)


def as_entries(use: ex.Use) -> Iterator[ex.Index]:
    """`x_t_i`, `x_ti`, `x_t[i]` and `x_t(i)` may each be `x[t,i]`. The longest stem comes first."""
    name = use.name
    if isinstance(use, ex.Name) and use.typed:
        name = plain_name(LOWERED.sub(r"_\g<0>", use.typed))
    parts = name.split("_")
    if not all(parts):
        return
    for count in range(len(parts) - 1, 0, -1):
        stem, subscripts = "_".join(parts[:count]), parts[count:]
        readings = [subscripts, list(subscripts[0])] if len(subscripts) == 1 else [subscripts]
        for texts in readings:
            indices = (_index(text, use) for text in texts)
            arguments = (*indices, *ex.children(use))
            yield ex.Index(stem, arguments, position=use.position, spelling="subscript")


def _index(text: str, use: ex.Expr) -> ex.Expr:
    if text.isascii() and text.isdigit() and len(text) < 10:
        return ex.Number(Fraction(text), position=use.position)
    return ex.Name(text, position=use.position)


def indexed_by(use: ex.Expr, indices: set[str]) -> ex.Expr:
    """The entry that it is, if its subscripts are all among the indices or are numerals."""
    if isinstance(use, ex.Use):
        for entry in as_entries(use):
            if all(ex.free_names(index) <= indices for index in entry.arguments):
                return entry
    return use
