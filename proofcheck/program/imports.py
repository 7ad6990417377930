"""Providers, which say where the files that a document imports come from."""

from collections.abc import Callable, Mapping

from proofcheck.syntax import tree
from proofcheck.syntax.documents import (
    is_shipped,
    parse_document,
    path_beside,
    read_document,
    shipped_file,
    shipped_names,
)

# Gives the document that an importing one means by a name, or None if there is none.
Provider = Callable[[tree.Document, str], tree.Document | None]


def from_shipped(importer: tree.Document, name: str) -> tree.Document | None:
    return read_document(shipped_file(name)) if name in shipped_names() else None


def from_disk(importer: tree.Document, name: str) -> tree.Document | None:
    """A file beside the importing one, or else a shipped proof."""
    beside = path_beside(importer, name)
    return read_document(beside) if beside and beside.is_file() else from_shipped(importer, name)


def from_texts(texts: Mapping[str, str]) -> Provider:
    """As `from_disk`, for a folder that has just these texts, by their files' names."""

    def provide(importer: tree.Document, name: str) -> tree.Document | None:
        file = f"{name}.md"
        if file in texts and not is_shipped(importer):
            return parse_document(texts[file], file)
        return from_shipped(importer, name)

    return provide
