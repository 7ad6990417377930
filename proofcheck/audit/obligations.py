"""The SMT obligations beneath a checked file, and their export as standard files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from proofcheck.checking.results import Checked
from proofcheck.syntax.errors import InputError, Position

KINDS = ("linear", "nonlinear")
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Script:
    """SMT-LIB text that Z3 found unsatisfiable, and the first result that rests on it."""

    text: str
    kind: str
    result: str
    position: Position


def scripts_of(checked: Checked) -> list[Script]:
    """Each distinct one, the library's first. The session must have kept its `obligations`."""
    found: dict[str, Script] = {}
    for result in (*checked.imported, *checked.results):
        for each in result.obligations:
            if each.engine == "Z3" and each.text not in found:
                found[each.text] = Script(each.text, each.kind, result.name, result.position)
    return list(found.values())


def export(scripts: Sequence[Script], folder: Path) -> None:
    """Write one file for each. If that would change any file that exists, write none."""
    width = len(str(len(scripts)))
    files = {
        folder / f"{number:0{width}}-{_plain(script.result)}-{script.kind}.smt2": _content(script)
        for number, script in enumerate(scripts, start=1)
    }
    try:
        missing = [path for path, content in files.items() if not _is_there(path, content)]
        folder.mkdir(parents=True, exist_ok=True)
        for path in missing:
            with path.open("xb") as file:
                file.write(files[path])
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}.", Position(str(folder))) from None


def _plain(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]", "_", name)[:_LONGEST_NAME]


def _content(script: Script) -> bytes:
    heading = f"; An obligation of {_plain(script.result)}. The expected answer is unsat.\n"
    return (heading + script.text).encode("ascii")


def _is_there(path: Path, content: bytes) -> bool:
    if not path.exists() and not path.is_symlink():
        return False
    if path.is_file() and path.read_bytes() == content:
        return True
    message = "this exists and would be overwritten, so nothing was exported. Name a new folder."
    raise InputError(message, Position(str(path)))
