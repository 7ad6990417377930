"""`proofcheck check --watch`"""

import gc
import itertools
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from rich.console import Console
from rich.text import Text

from proofcheck.checking import events
from proofcheck.checking.session import Session
from proofcheck.cli.saves import Saves
from proofcheck.cli.showing.errors import error_lines
from proofcheck.cli.showing.terminal import Speaker
from proofcheck.interruptions import while_wanted
from proofcheck.program.loading import LIBRARY
from proofcheck.prover.tiers import Tier
from proofcheck.syntax import tree
from proofcheck.syntax.documents import file_in, read_despite_errors
from proofcheck.syntax.errors import InputError
from proofcheck.teaching.grading.marking import prove_library

# Checks the files, and prints its report.
Check = Callable[[list[tree.Document]], object]
# To look for garbage among all objects, and not only the new ones, takes longer than a check does.
_SAVES_PER_SWEEP = 50
_FULL = (Tier.SUGGESTIONS,)
_TWO_REPORTS = (Tier.QUICK_REFUTATION, *_FULL)


class Watcher(Speaker):
    """Checks the files again at each save of one of them, or of what they import."""

    def __init__(self, console: Console, session: Session, paths: list[Path], check: Check) -> None:
        super().__init__(console)
        self._session, self._paths, self._check = session, paths, check
        self._saves = Saves(paths)

    def run(self) -> None:
        """Ends only when it is interrupted."""
        for count in itertools.count(1):
            self.console.clear()
            # Only in a terminal can one report take the place of another.
            with self._until_a_save() if self.console.is_terminal else nullcontext():
                self._answer(_TWO_REPORTS if count > 1 and self.console.is_terminal else _FULL)
            # Both while the author types, so that no later save waits for them.
            with self._until_a_save():
                prove_library(self._session)
            if not self._saves.has_come():
                gc.collect(1 if count % _SAVES_PER_SWEEP else 2)
            self._saves.wait()

    def _until_a_save(self) -> AbstractContextManager[None]:
        return while_wanted(lambda: not self._saves.has_come())

    def _answer(self, stops: Sequence[Tier]) -> None:
        """Each pass's report takes the place of the one before."""
        start, is_first = time.monotonic(), True

        def report() -> None:
            if is_first:
                self._report()
                return
            with self.console.capture() as captured:
                self._report()
            self.console.clear()
            self.console.print(Text.from_ansi(captured.get().rstrip("\n")), soft_wrap=True)

        def listen(event: events.Event) -> None:
            nonlocal is_first
            is_first = False
            if isinstance(event, events.PassEnded) and event.deferred:
                more = "A longer search is under way; a save ends it."
                self._say_time("Checked briefly", start, more)

        self._session.in_passes(stops, report, listen)
        self._say_time("Checked", start, "Waiting for a save; Ctrl-C stops.")

    def _report(self) -> None:
        """Bad input is reported, and the next save may mend it."""
        try:
            documents = [read_despite_errors(path) for path in self._paths]
            for path, document in zip(self._paths, documents, strict=True):
                self._saves.include(file_in(path.parent, name) for name in LIBRARY)
                self._watch_imports(path, document, set())
            self._check(documents)
        except InputError as error:
            for line in error_lines(error):
                self.say((line, "red"))

    def _watch_imports(self, path: Path, document: tree.Document, found: set[Path]) -> None:
        """Watches each place beside the file where an import is looked for, even an empty one."""
        imports = (item for item in document.items if isinstance(item, tree.Import))
        for name in (name for item in imports for name in item.names):
            beside = file_in(path.parent, name)
            if beside in found:
                continue
            found.add(beside)
            self._saves.include([beside])
            # The check reports a file that cannot be read, and a save may mend it.
            with suppress(InputError):
                if beside.is_file():
                    self._watch_imports(beside, read_despite_errors(beside), found)

    def _say_time(self, done: str, start: float, more: str) -> None:
        self.say((f"{done} in {time.monotonic() - start:.1f} s. {more}", "dim"))
