"""Finds each student's answer in what was handed in: files, folders and zip archives."""

import io
import lzma
import os
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from proofcheck.syntax import limits
from proofcheck.syntax.errors import InputError, Position

MOST_FILES = 20_000
DEEPEST_ARCHIVE = 2
MOST_INNER_BYTES = 100_000_000
_MARKDOWN = (".md", ".markdown")
# These may hold an answer's lines, but they were made from it.
_COPIES = (".html", ".htm", ".tex", ".pdf", ".json", ".ipynb", ".csv", ".log", ".bak", ".md~")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".heic", ".svg")
_EMPTY = "there is no file in it"
_LITTER = re.compile(r"\..*|__MACOSX|Thumbs\.db|desktop\.ini|.*\.feedback\.txt", re.IGNORECASE)
_FORMAL = re.compile(r"^\W*(proof\s*$|(lemma|theorem|corollary)\s+\w+\s*:)", re.MULTILINE)
# What reading a damaged, encrypted or oddly compressed archive raises.
_READ_ERRORS = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


@dataclass(frozen=True)
class Handed:
    """A file's text, or else what is `wrong` with it. An archive counts as a folder in `path`."""

    path: Path
    text: str = ""
    wrong: str | None = None

    @property
    def is_answer(self) -> bool:
        """Markdown that cannot be read may well be the answer."""
        suffix = self.path.suffix.lower()
        is_formal = suffix not in _COPIES and bool(_FORMAL.search(self.text))
        return is_formal or (suffix in _MARKDOWN and self.wrong is not None)


def handed_in(names: Sequence[str], passed_over: Iterable[Path]) -> tuple[list[Handed], list[Path]]:
    """The submissions, and the attachments beside them. Whoever has no answer is listed too."""
    ignored = {os.path.realpath(each) for each in passed_over}
    files: dict[str, Handed] = {}
    for name in names:
        found = list(_at(Path(name), ignored)) if os.path.lexists(name) else []
        if not found and len(names) > 1 and os.path.isdir(name):
            found = [Handed(Path(name), wrong=_EMPTY)]
        if not found:
            raise InputError("there is no such file, or no file in this folder.", Position(name))
        for each in found:
            files.setdefault(os.path.abspath(each.path), each)
    # Only below a folder that was named can a folder be one student's. Of several, each can.
    named = {Path(each) for each in names}
    submissions = _submissions(list(files.values()), named, is_one=len(named) == 1)
    listed = {each.path for each in submissions}
    return submissions, [each.path for each in files.values() if each.path not in listed]


def _submissions(files: Sequence[Handed], named: set[Path], is_one: bool) -> list[Handed]:
    answers = [each.path for each in files if each.is_answer]
    stems = {each.with_suffix("") for each in answers}
    counts = Counter(folder for each in answers for folder in each.parents)
    rows: dict[Path, Handed] = {}
    pictures: dict[Path, Handed] = {}
    for file in files:
        if file.is_answer:
            rows[file.path] = file
            continue
        folders = [
            e
            for e in file.path.parents
            if named.intersection(e.parents) or (e in named and not is_one)
        ]
        if file.path.with_suffix("") in stems or any(counts[each] == 1 for each in folders):
            continue
        # Where nobody has an answer, each document may be another student's. Pictures are not.
        is_picture = file.path.suffix.lower() in _PICTURES or file.wrong == _EMPTY
        lone = next((each for each in reversed(folders) if not counts[each]), None)
        if lone and is_picture:
            pictures.setdefault(lone, file)
        else:
            rows.setdefault(file.path.with_suffix("") if lone else file.path, file)
    listed = {folder for each in rows.values() for folder in each.path.parents}
    kept = {*rows.values(), *(file for folder, file in pictures.items() if folder not in listed)}
    return [each for each in files if each in kept]


def _at(path: Path, ignored: set[str], above: tuple[str, ...] = ()) -> Iterator[Handed]:
    """`above` are the folders that lead here, since a link may lead back to one."""
    real = os.path.realpath(path)
    if real in above or (above and real in ignored):
        return
    if not path.is_dir():
        is_file = path.is_file() or not above
        yield from (
            _read(path, lambda: path.open("rb"), 0)
            if is_file
            else [Handed(path, wrong="it is no file")]
        )
        return
    try:
        inside = [each for each in sorted(path.iterdir()) if not _is_litter([each.name])]
    except OSError as error:
        yield Handed(path, wrong=error.strerror)
        return
    if above and not inside and not any(path.glob("*.feedback.txt")):
        yield Handed(path, wrong=_EMPTY)
    for each in inside:
        yield from _at(each, ignored, (*above, real))


def _read(path: Path, opened: Callable[[], IO[bytes]], depth: int) -> Iterator[Handed]:
    try:
        with opened() as stream:
            if path.suffix.lower() == ".zip":
                yield from _in_archive(path, stream, depth)
            else:
                text = io.TextIOWrapper(stream, encoding="utf-8-sig").read(limits.FILE_BYTES + 1)
                yield Handed(path, text)
    except UnicodeDecodeError:
        yield Handed(path, wrong="it is not UTF-8 text")
    except _READ_ERRORS as error:
        why = error.strerror if isinstance(error, OSError) else None
        yield Handed(path, wrong=why or "the archive is damaged, or needs a password")


def _in_archive(path: Path, stream: IO[bytes], depth: int) -> Iterator[Handed]:
    """Nothing is unpacked to the disk."""
    if depth:
        content = stream.read(MOST_INNER_BYTES + 1)
        if depth >= DEEPEST_ARCHIVE or len(content) > MOST_INNER_BYTES:
            yield Handed(path, wrong="this archive is too large, or inside too many others")
            return
        stream = io.BytesIO(content)
    with zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
        if len(members) > MOST_FILES:
            yield Handed(path, wrong=f"an archive may hold at most {MOST_FILES:,} files")
            return
        found: set[Path] = set()
        folders: list[Path] = []
        for member in sorted(members, key=lambda each: each.filename):
            parts = PurePosixPath(member.filename.replace("\\", "/")).parts
            parts = tuple(each.replace(":", "_") for each in parts if each.strip("/."))
            inner = path.joinpath(*parts)
            if not parts or _is_litter(parts):
                continue
            if member.is_dir():
                folders.append(inner)
                continue
            # An archive can hold two files of one name.
            while inner in found:
                inner = inner.with_stem(f"{inner.stem}'")
            found.add(inner)
            yield from _read(inner, partial(archive.open, member), depth + 1)
        filled = {folder for each in (*found, *folders) for folder in each.parents}
        yield from (Handed(each, wrong=_EMPTY) for each in (path, *folders) if each not in filled)


def _is_litter(parts: Iterable[str]) -> bool:
    return any(map(_LITTER.fullmatch, parts))
