"""Keeps the parser's tables and the library's trees on disk, as Python keeps its bytecode."""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import lark
import markdown_it
import platformdirs

T = TypeVar("T")
# Each installed version has files of its own, and the newest of a kind are kept.
_MOST_VERSIONS = 5
# An account with no home folder has no cache folder either, which is a `RuntimeError`.
_UNUSABLE = (OSError, RuntimeError)


def cache_folder() -> Path:
    return platformdirs.user_cache_path("proofcheck")


def fingerprint(*parts: Path | str) -> str:
    """Of the texts, and of the contents of the files."""
    contents = (each.read_bytes() if isinstance(each, Path) else each.encode() for each in parts)
    return hashlib.sha256(b"".join(hashlib.sha256(e).digest() for e in contents)).hexdigest()[:32]


def stored(kind: str, key: str) -> bytes | None:
    """What was stored under that key, unless it is missing or damaged."""
    with suppress(*_UNUSABLE):
        content = (cache_folder() / kind / key).read_bytes()
        if content[:32] == hashlib.sha256(key.encode() + content[32:]).digest():
            return content[32:]
    return None


def store(kind: str, key: str, content: bytes) -> None:
    """If the folder cannot be written, nothing is kept."""
    with suppress(*_UNUSABLE):
        folder = cache_folder() / kind
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = folder / f"{key}.{os.getpid()}"
        try:
            draft.write_bytes(hashlib.sha256(key.encode() + content).digest() + content)
            draft.replace(folder / key)
        finally:
            draft.unlink(missing_ok=True)
        for old in sorted(folder.iterdir(), key=os.path.getmtime)[:-_MOST_VERSIONS]:
            old.unlink()


def cached(kind: str, source: str, make: Callable[[], T]) -> T:
    """What `make` gives, which must depend only on the `source` and on this folder's code."""
    key = fingerprint(_parser_fingerprint(), source)
    if content := stored(kind, key):
        return cast(T, pickle.loads(content))
    made = make()
    store(kind, key, pickle.dumps(made))
    return made


@cache
def _parser_fingerprint() -> str:
    paths = Path(__file__).parent.rglob("*")
    code = (each for each in paths if each.suffix in (".py", ".lark") and each.is_file())
    return fingerprint(sys.version, lark.__version__, markdown_it.__version__, *sorted(code))
