"""The files that a command reads when it is given a proof. It may write over none of them."""

import os
from collections.abc import Iterable
from pathlib import Path

from proofcheck.program.loading import LIBRARY
from proofcheck.syntax import tree
from proofcheck.syntax.documents import locate, path_beside, read_document, shipped_file
from proofcheck.syntax.errors import InputError


def with_imports(proofs: Iterable[str | Path]) -> list[Path]:
    """The proofs' files, those that they import at any depth, and the library."""
    paths = [locate(proof) for proof in proofs]
    for path in paths:
        paths += [imported for imported in _imports(path) if imported not in paths]
    return paths + [shipped_file(name) for name in LIBRARY]


def _imports(path: Path) -> list[Path]:
    try:
        document = read_document(path)
    except InputError:
        # The command reports this when it reads the file.
        return []
    imports = (item for item in document.items if isinstance(item, tree.Import))
    beside = filter(None, (path_beside(document, name) for item in imports for name in item.names))
    found = [file if os.path.isfile(file) else shipped_file(file.stem) for file in beside]
    return [file for file in found if os.path.isfile(file)]
