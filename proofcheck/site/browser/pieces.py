"""Cuts a file's text into declarations, results and paragraphs, to compare two versions of it."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from proofcheck.syntax import tree
from proofcheck.syntax.documents import parse_despite_errors
from proofcheck.teaching.exercises import offered_values
from proofcheck.teaching.grading.submissions import THEIRS

_FENCE = re.compile(r"[\s>]*(```|~~~)")
_Named = tree.Lemma | tree.Define | tree.Assume | tree.Algorithm


@dataclass(frozen=True)
class Piece:
    """The `lines` from index `start` on. Its `key` is the same in another version of the file.

    A formal piece has the index of its block's `fence`, and its `item` if that can be read.
    """

    key: Hashable
    start: int
    lines: tuple[str, ...]
    fence: int | None = None
    item: tree.Item | None = field(default=None, repr=False)
    name: str | None = None
    has_slip: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.lines)

    @property
    def is_formal(self) -> bool:
        return self.fence is not None

    def has_text_of(self, other: "Piece | None") -> bool:
        return other is not None and _words(self.lines) == _words(other.lines)


@dataclass(frozen=True)
class Version:
    """A text, as far as it can be read. Each line that says anything is in one of its `pieces`."""

    document: tree.Document
    lines: Sequence[str]
    pieces: dict[Hashable, Piece]


def version_of(text: str) -> Version:
    document = parse_despite_errors(text, THEIRS)
    lines, done = text.split("\n"), 0
    pieces: list[Piece] = []
    for block in document.blocks:
        if isinstance(block, tree.Formal):
            pieces += _paragraphs(lines, done, block.position.line - 1)
            pieces += _formal_pieces(document, lines, block)
            done = block.end_line
    pieces += _paragraphs(lines, done, len(lines))
    slipped = [slip.error.position.line - 1 for slip in document.skipped]
    counts, keyed = Counter[Hashable](), dict[Hashable, Piece]()
    for piece in pieces:
        key = piece.key, counts[piece.key]
        counts[piece.key] += 1
        has_slip = any(piece.start <= index < piece.end for index in slipped)
        keyed[key] = replace(piece, key=key, has_slip=has_slip)
    return Version(document, lines, keyed)


def is_fence(line: str) -> bool:
    return bool(_FENCE.match(line))


def _paragraphs(lines: Sequence[str], start: int, end: int) -> Iterator[Piece]:
    """A fenced block is one paragraph, whatever empty lines it has."""
    is_fenced = False
    for index in range(start, end + 1):
        if index < end and (lines[index].strip() or is_fenced):
            is_fenced ^= is_fence(lines[index])
            continue
        if paragraph := tuple(lines[start:index]):
            yield Piece(("prose", _words(paragraph)), start, paragraph)
        start = index + 1


def _formal_pieces(
    document: tree.Document, lines: Sequence[str], block: tree.Formal
) -> Iterator[Piece]:
    first = block.position.line
    is_closed = not lines[block.end_line - 1].strip("`~> \t")
    end = block.end_line - is_closed
    heads = _heads(lines, block, document.skipped)
    for start, stop in pairwise(sorted({first, *heads, max(first, end)})):
        while stop > start and not lines[stop - 1].strip():
            stop -= 1
        while start < stop and not lines[start].strip():
            start += 1
        if text := tuple(lines[start:stop]):
            item, name = heads.get(start, (None, None))
            yield Piece(_key(document, item, name, text), start, text, first - 1, item, name)


def _heads(
    lines: Sequence[str], block: tree.Formal, slips: Sequence[tree.Skipped]
) -> dict[int, tuple[tree.Item | None, str | None]]:
    """Where each item starts, with the comments above it. An unreadable one has only a name."""
    found: dict[int, tuple[tree.Item | None, str | None]] = {
        slip.error.position.line - 1: (None, slip.owner)
        for slip in slips
        if block.position.line < slip.error.position.line < block.end_line
    }
    for item in block.items:
        found[item.position.line - 1] = item, item.name if isinstance(item, _Named) else None
    heads, current = {}, None
    for index, (read, name) in sorted(found.items()):
        is_indented = lines[index][:1].isspace()
        if read is None and (is_indented if name is None else name == current):
            continue
        while lines[index - 1].startswith("#"):
            index -= 1
        heads[index], current = (read, name), name
    return heads


def _key(
    document: tree.Document, item: tree.Item | None, name: str | None, text: Sequence[str]
) -> Hashable:
    if name:
        return "name", name
    for refuted, values in offered_values(document).items():
        if item and values.position == item.position:
            return "values", refuted
    if isinstance(item, tree.Given):
        return "given", frozenset(tree.declared_names(item))
    return "line", item or _words(text)


def _words(lines: Sequence[str]) -> tuple[str, ...]:
    return tuple(" ".join(lines).split())
