"""Notices when a file is saved.

It compares contents and not times: editors save by renaming, and some disks keep coarse times.
"""

import time
from collections.abc import Iterable
from pathlib import Path

from proofcheck.syntax import limits

POLL_SECONDS = 0.02


class Saves:
    def __init__(self, paths: Iterable[Path]) -> None:
        self._seen = _contents(paths)
        self._has_come, self._looked = False, time.monotonic()

    def include(self, paths: Iterable[Path]) -> None:
        self._seen = _contents(paths) | self._seen

    def has_come(self) -> bool:
        """Whether a file has changed since the last `wait`. It may be asked at any rate."""
        if not self._has_come and time.monotonic() - self._looked >= POLL_SECONDS:
            self._has_come, self._looked = _contents(self._seen) != self._seen, time.monotonic()
        return self._has_come

    def wait(self) -> None:
        """Until a save has come, even one made while the caller was at work."""
        while not self.has_come():
            time.sleep(POLL_SECONDS)
        # Two equal readings in a row show that the editor has finished writing.
        earlier, self._seen = None, _contents(self._seen)
        while self._seen != earlier:
            time.sleep(POLL_SECONDS)
            earlier, self._seen = self._seen, _contents(self._seen)
        self._has_come = False


def _contents(paths: Iterable[Path]) -> dict[Path, bytes | None]:
    return {path: _content(path) for path in paths}


def _content(path: Path) -> bytes | None:
    try:
        with path.open("rb") as stream:
            return stream.read(limits.FILE_BYTES + 1)
    except OSError:
        return None
