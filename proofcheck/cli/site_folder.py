"""Writes a site into its folder, takes old pages away, and says what else would be published."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from proofcheck.cli.output import Writer, is_untouched
from proofcheck.site.toolchain import Files
from proofcheck.syntax import limits
from proofcheck.syntax.errors import InputError

# It lists the files that builds have written, for as long as they are there.
MANIFEST = "site-files.json"
_SITE_FILE = re.compile(r"(proof|try|exercise)-[\w-]+\.html|static-[0-9a-f]{16}/[\w-][\w.-]*")
_GENERATOR = b'<meta name="generator" content="proofcheck">'
_PROOF_BLOCK = re.compile(rb"[`~]{3}\s*proof\b")


def write_site(writer: Writer, folder: Path, files: Files) -> list[str]:
    """Nothing is written unless all can be. Returns notes on the other files in the folder."""
    for name in (*files, MANIFEST):
        writer.require(folder / name, makes_folder=True)
    old = [name for name in _written_before(folder) if name not in files]
    # It comes first, so that a build which is cut short leaves no page unlisted.
    _write_manifest(writer, folder, [*files, *old])
    for name, content in files.items():
        writer.write(folder / name, content, makes_folder=True)
    for name in old:
        _remove(folder / name, writer.force)
    left = [name for name in old if (folder / name).exists()]
    _write_manifest(writer, folder, [*files, *left])
    notes = [
        f"{folder / name} is no longer part of the site. It was changed, so it stays, and would "
        "be published. Pass --force to remove it."
        for name in left
    ]
    return notes + _notes_on_strays(folder, {*files, *left, MANIFEST})


def _write_manifest(writer: Writer, folder: Path, names: Iterable[str]) -> None:
    writer.write(folder / MANIFEST, json.dumps(sorted(names), indent=0), makes_folder=True)


def _written_before(folder: Path) -> list[str]:
    """The listed files that are still a site's, and not the user's own under such a name."""
    try:
        listed = list(json.loads((folder / MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return []
    names = []
    for name in filter(_SITE_FILE.fullmatch, map(str, listed)):
        path = folder.resolve() / name
        is_plain = path.is_file() and path.resolve() == path
        if is_plain and (path.suffix != ".html" or _GENERATOR in _start_of(path)):
            names.append(name)
    return names


def _remove(path: Path, force: bool) -> None:
    with suppress(OSError, InputError):
        if force or is_untouched(path):
            path.unlink()
            path.parent.rmdir()


def _notes_on_strays(folder: Path, site: set[str]) -> list[str]:
    """A host publishes every file, and any may hold a solution, so none goes unnamed."""
    proofs, others = list[str](), dict[str, None]()
    for path in _files_in(folder):
        name = path.relative_to(folder).as_posix()
        if name in site:
            continue
        if _holds_a_proof(path):
            proofs.append(name)
        else:
            top, slash, _ = name.partition("/")
            others[top + (slash or "/" * path.is_dir())] = None
    notes = []
    if proofs:
        notes.append(
            f"{folder} also holds proofs that would be published with it, solutions and notes "
            f"included: {', '.join(proofs)}"
        )
    if others:
        notes.append(
            f"{folder} also holds files that are no part of the site, and would be published "
            f"with it: {', '.join(others)}"
        )
    return notes


def _files_in(folder: Path) -> Iterator[Path]:
    """A hidden folder, such as `.git`, or a link to a folder counts as one file."""
    for root, folders, files in os.walk(folder):
        closed = [name for name in folders if name[0] == "." or Path(root, name).is_symlink()]
        folders[:] = sorted(set(folders).difference(closed))
        yield from (Path(root, name) for name in sorted([*files, *closed]))


def _holds_a_proof(path: Path) -> bool:
    """By its content, whatever its name: it has a `proof` block, or proofcheck made it."""
    if not (content := _start_of(path)):
        return False
    # Without its zero bytes, UTF-16 reads as plain text does.
    has_block = _PROOF_BLOCK.search(content.replace(b"\0", b""))
    return bool(has_block) or _GENERATOR in content or is_untouched(path)


def _start_of(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(limits.FILE_BYTES)
    return b""
