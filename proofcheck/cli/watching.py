"""`proofcheck check --watch`"""

import gc
import itertools
import time
from collections.abc import Callable
from pathlib import Path

from rich.console import Console

from proofcheck.checking.session import Session
from proofcheck.checking.wording import SEARCHING_FURTHER
from proofcheck.cli.saves import Saves
from proofcheck.cli.showing.terminal import Speaker
from proofcheck.interruptions import while_wanted
from proofcheck.syntax import tree
from proofcheck.syntax.errors import InputError
from proofcheck.teaching.grading.marking import prove_library
from proofcheck.teaching.grading.recovering import Slip, read_work

# Checks the files, and prints its report.
Check = Callable[[list[tuple[tree.Document, list[Slip]]]], object]
# To look for garbage among all objects, and not only the new ones, takes longer than a check does.
_SAVES_PER_SWEEP = 50


class Watcher(Speaker):
    def __init__(self, console: Console, session: Session, paths: list[Path], check: Check) -> None:
        super().__init__(console)
        self._session, self._paths, self._check = session, paths, check
        self._saves = Saves(paths)

    def run(self) -> None:
        """Ends only when it is interrupted."""
        for count in itertools.count(1):
            self.console.clear()
            start = time.monotonic()
            # Only in a terminal can one report take the place of another.
            if count > 1 and self.console.is_terminal:
                self._report_early(start)
            else:
                self._report()
                self._say_done(start)
            # Both while the author types, so that no later save waits for them.
            if not self._saves.has_come():
                prove_library(self._session)
                gc.collect(1 if count % _SAVES_PER_SWEEP else 2)
            self._saves.wait()

    def _report_early(self, start: float) -> None:
        """Shows what short searches find, and then what the long ones do, unless a save comes."""
        with self._session.hastily() as haste:
            self._report()
        if not haste.has_put_off:
            self._say_done(start)
            return
        seconds = time.monotonic() - start
        self.say(
            (f"Checked briefly in {seconds:.1f} s. {SEARCHING_FURTHER}; a save ends it.", "dim")
        )
        with while_wanted(lambda: not self._saves.has_come()):
            with self.console.capture() as report:
                self._report()
            self.console.clear()
            self.console.file.write(report.get())
            self._say_done(start)

    def _report(self) -> None:
        """Bad input is reported, and the next save may mend it."""
        try:
            files = [read_work(path) for path in self._paths]
            for path in self._paths:
                self._saves.include(_neighbours(path, set()))
            self._check(files)
        except InputError as error:
            self.say((f"error: {error}", "red"))

    def _say_done(self, start: float) -> None:
        seconds = time.monotonic() - start
        self.say((f"Checked in {seconds:.1f} s. Waiting for a save; Ctrl-C stops.", "dim"))


def _neighbours(path: Path, found: set[Path]) -> set[Path]:
    """The files beside it that it imports, and those that they import."""
    imports = (item for item in read_work(path)[0].items if isinstance(item, tree.Import))
    for name in (name for item in imports for name in item.names):
        beside = path.with_name(f"{name[:200]}.md")
        if beside not in found and beside.is_file():
            found.add(beside)
            try:
                _neighbours(beside, found)
            except InputError:
                continue  # The check reports it, and this file is watched for the mending.
    return found
