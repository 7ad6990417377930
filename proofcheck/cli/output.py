"""Writes a file without ever losing an earlier one, or an input."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from proofcheck.syntax.errors import InputError, Position


def require_writable(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work is done, a path that is an input or that cannot be a file."""
    where = Position(str(path))
    try:
        if path.exists() and not path.is_file():
            raise InputError("this is a folder or a device, not a file.", where)
        if not path.parent.is_dir():
            raise InputError(f"there is no folder `{path.parent}`.", where)
        if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
            raise InputError("this is one of the inputs, and will not be overwritten.", where)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}.", where) from None


def write_whole(path: Path, content: bytes) -> None:
    """The file gets all of the content, or stays as it was."""
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".proofcheck-") as folder:
            draft = Path(folder, "draft")
            draft.write_bytes(content)
            os.replace(draft, target)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}.", Position(str(path))) from None
