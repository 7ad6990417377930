"""Mutants of a proof file: one constant, sign or relation of a formal line changed at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from proofcheck.syntax import tree
from proofcheck.syntax.documents import parse_document
from proofcheck.syntax.errors import InputError

_MUTABLE = (tree.Given, tree.Assume, tree.Define, tree.Algorithm, tree.Lemma)
_TOKEN = re.compile(r"[^\W\d][\w']*|#.*|->|=>|<=|>=|!=|\d+(?:\.\d+)?|[-+<>=]")
_REPLACEMENTS = {
    "+": ("-",),
    "-": ("+",),
    "=": ("<", ">"),
    "!=": ("=",),
    "<=": ("<", ">=", "="),
    ">=": (">", "<=", "="),
    "<": ("<=", ">"),
    ">": (">=", "<"),
}


@dataclass(frozen=True)
class Mutant:
    """`source` is the whole file, with `old` changed to `new` at `line` and `column`."""

    source: str
    line: int
    column: int
    old: str
    new: str

    def __str__(self) -> str:
        return f"{self.line}:{self.column} {self.old} to {self.new or 'nothing'}"


def mutants(document: tree.Document) -> Iterator[Mutant]:
    """In the file's order. A few, such as `define y < 1`, are not proof files: see `parsed`."""
    lines = document.source.split("\n")
    for item in document.items:
        if not isinstance(item, _MUTABLE):
            continue
        for number in range(item.position.line, item.end_line + 1):
            text = lines[number - 1]
            for token in _TOKEN.finditer(text):
                before, after = text[: token.start()], text[token.end() :]
                for new in _replacements(token[0], before):
                    source = "\n".join(
                        [*lines[: number - 1], before + new + after, *lines[number:]]
                    )
                    yield Mutant(source, number, token.start() + 1, token[0], new)


def parsed(mutant: Mutant) -> tree.Document | None:
    try:
        return parse_document(mutant.source)
    except InputError:
        return None


def _replacements(token: str, before: str) -> tuple[str, ...]:
    if re.search(r"\bby\b", before):
        return ()
    if token.isdigit():
        return tuple(str(int(token) + step) for step in (1, -1) if int(token) + step >= 0)
    if token[0].isdigit():
        return (f"(2*{token})", f"({token}/2)")
    if token == "-" and re.search(r"[(\[=<>,*/:]\s*$", before):
        return ("",)
    return _REPLACEMENTS.get(token, ())
