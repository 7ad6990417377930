"""Shows bad input: each error's message, and its line with the part at fault underlined."""

from collections.abc import Iterator

from rich.cells import cell_len

from proofcheck.syntax.errors import InputError, Span

# How much of a long line is shown before the part at fault, and from its start on.
_BEFORE, _AFTER = 40, 70


def error_lines(first: InputError) -> Iterator[str]:
    for error in first.errors:
        yield f"error: {error}"
        if error.position.span:
            yield from _underlined(error.position.span)


def _underlined(span: Span) -> Iterator[str]:
    """Of a span over several lines, only the first is shown."""
    before = span.source[: span.first].rpartition("\n")[2].lstrip()
    rest = span.source[span.first :].partition("\n")[0]
    before = before if len(before) <= _BEFORE else f"…{before[-_BEFORE:]}"
    rest = rest if len(rest) <= _AFTER else f"{rest[:_AFTER]}…"
    before, rest = _printable(before), _printable(rest)
    yield f"    {before}{rest}"
    yield "    " + " " * cell_len(before) + "^" * max(cell_len(rest[: len(span.text)]), 1)


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
