"""Creates a file that someone will then work in."""

import contextlib
from pathlib import Path

from proofcheck.syntax.errors import InputError, Position

_EXISTS = "this exists already, and may hold someone's work. Choose another name."


def require_new(path: Path) -> None:
    """Refuse, before any work is done, a path that `create` would refuse."""
    where = Position(str(path))
    if path.suffix.lower() != ".md":
        raise InputError("a proof file is Markdown: end its name in .md.", where)
    try:
        if path.exists() or path.is_symlink():
            raise InputError(_EXISTS, where)
        if not path.parent.is_dir():
            raise InputError(f"there is no folder `{path.parent}`.", where)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}.", where) from None


def create(path: Path, text: str) -> None:
    """The file gets all of the text or is not there, and one that exists is never touched."""
    where, is_ours = Position(str(path)), False
    try:
        with path.open("x", encoding="utf-8", newline="\n") as stream:
            is_ours = True
            stream.write(text)
    except FileExistsError:
        raise InputError(_EXISTS, where) from None
    except OSError as error:
        if is_ours:
            with contextlib.suppress(OSError):
                path.unlink()
        raise InputError(f"cannot be written: {error.strerror}.", where) from None
