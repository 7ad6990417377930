"""The one driver of a check: it opens files, runs the passes, and sends out the events."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from types import TracebackType
from weakref import WeakKeyDictionary

from proofcheck.certify.memory import Memory
from proofcheck.checking import events
from proofcheck.checking.dependencies import Dependencies
from proofcheck.checking.events import Listener
from proofcheck.checking.library_record import LibraryRecord, RecordEntry
from proofcheck.checking.offers import Offers
from proofcheck.checking.results import Checked, Result, Verdict
from proofcheck.checking.validation import validate
from proofcheck.checking.verdicts import Judge, with_vacuity
from proofcheck.kernel.limits import MEMORY_MEGABYTES, STEP_SECONDS
from proofcheck.kernel.solver import Solver
from proofcheck.program.entries import Entry, Program
from proofcheck.program.loading import library_programs
from proofcheck.program.recursion_limit import deep_recursion
from proofcheck.prover import transfer
from proofcheck.prover.auto.strategy import search
from proofcheck.prover.budget import Quota
from proofcheck.prover.proofs.attempts import Attempt, Attempter
from proofcheck.prover.proofs.checker import Transcript
from proofcheck.prover.proofs.contradictions import Consistency
from proofcheck.prover.proofs.line_prover import TROUBLES
from proofcheck.prover.proofs.prover import Prover
from proofcheck.prover.proofs.scheduler import Scheduler
from proofcheck.prover.tiers import Schedule, Tier
from proofcheck.syntax import tree
from proofcheck.syntax.errors import InputError, Position


@dataclass(frozen=True)
class _Limits:
    """How far one file's lines are searched. Only work on an exercise has a `quota`."""

    last_tier: Tier = Tier.SUGGESTIONS
    quota: Quota | None = None


class Session:
    """Checks files. It keeps one Z3 process, and the library's theorems once it has proved them.

    Without `explain`, a line that is not proved is undecided, with no long search for a
    counterexample or a missing reason. Threads may share a session, and then take turns.

    What the `record` has of the shipped files is not proved again, unless such a file is itself
    opened. An `incremental` session keeps its work on each line for the file's next versions.
    `shortcut` may give the `packed_proof` that another session found for an entry.
    """

    def __init__(
        self,
        *,
        seed: int = 0,
        seconds: float = STEP_SECONDS,
        megabytes: int = MEMORY_MEGABYTES,
        explain: bool = True,
        solver: Solver | None = None,
        record: LibraryRecord | None = None,
        incremental: bool = False,
        shortcut: Callable[[Entry], bytes | None] = lambda entry: None,
    ) -> None:
        self.solver = solver or Solver(seed, seconds, megabytes)
        self._record, self._shortcut = record, shortcut
        self._last_tier = Tier.SUGGESTIONS if explain else Tier.FULL_PROOF
        with deep_recursion():
            self._prover = Prover(self.solver, is_incremental=incremental)
        self._consistency = Consistency()
        self._opened: WeakKeyDictionary[Program, _Limits] = WeakKeyDictionary()
        self._attempts: dict[Entry, Attempt] = {}
        self._results: dict[Entry, Result] = {}

        self._dependencies = Dependencies(self.attempt, self._noted)
        self.offers = Offers(self._dependencies, record.memory if record else Memory())
        result_of = partial(self.result, root=False)
        self._judge = Judge(self._dependencies, self.offers, record, result_of, self._is_given)

        # The pass under way: where it stops, what it has deferred, and who listens.
        self._stop = Tier.SUGGESTIONS
        self._deferred: set[Tier] = set()
        self._listen: Listener = events.ignore

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        self.solver.close()
        if self._record:
            self._record.save()

    def check(self, document: tree.Document, only: Iterable[str] = ()) -> Checked:
        """The file's results, or just those of the given steps or names."""
        with deep_recursion():
            program = self.open(document)
            try:
                checked = self.run(program, program.select(only))
            finally:
                self.release()
            if not self._deferred:
                self._prover.cache.age()
            return checked

    def open(self, document: tree.Document, last_tier: Tier = Tier.SUGGESTIONS) -> Program:
        """Read the file and its imports, for checking with `run` or one `result` at a time."""
        return self.admit(validate(document), last_tier)

    def admit(
        self, program: Program, last_tier: Tier = Tier.SUGGESTIONS, quota: Quota | None = None
    ) -> Program:
        """As `open`, for a program that has been read. With a `quota`, it is work to be marked."""
        self._opened[program] = _Limits(last_tier, quota)
        # A file of the library may have been only remembered so far.
        for entry in program.entries:
            self._results.pop(entry, None)
        if not program.select():
            message = "there is nothing to check: no ```proof block holds a lemma or a theorem."
            raise InputError(message, Position(program.document.file))
        return program

    def run(
        self,
        program: Program,
        entries: Sequence[Entry],
        listen: Listener = events.ignore,
        helpers: Collection[Entry] = (),
    ) -> Checked:
        """Check the entries in that order. Of `helpers`, it is not asked if they are vacuous."""
        with deep_recursion():
            results = []
            self._listen = listen
            try:
                for number, entry in enumerate(entries, start=1):
                    listen(events.ResultStarted(entry, number, len(entries)))
                    results.append(self.result(entry, root=entry not in helpers))
                    listen(events.ResultFound(results[-1]))
            finally:
                self._listen = events.ignore
            checked = Checked(program, tuple(results), self._results_below(entries))
            listen(events.FileChecked(checked, min(self._deferred, default=None)))
            return checked

    def in_passes(self, stops: Sequence[Tier], check: Callable[[], None], listen: Listener) -> None:
        """Call `check`, with no tier started beyond each stop in turn, until none is deferred."""
        try:
            for self._stop in stops:
                self._deferred.clear()
                check()
                self.release()
                listen(events.PassEnded(min(self._deferred, default=None)))
                if not self._deferred:
                    self._prover.cache.age()
                    break
        finally:
            self._stop = Tier.SUGGESTIONS
            self._deferred.clear()
            self.release()

    def release(self) -> None:
        """Forget everything but the library, which every file shares."""
        with deep_recursion():
            for table in (self._attempts, self._results):
                for entry in [key for key in table if key.program not in library_programs()]:
                    del table[entry]
            self._prover.forget_files()
            if self._prover.is_incremental:
                self._consistency.forget_clashes()
            else:
                self._consistency = Consistency()
        if self._record:
            self._record.save()

    def result(self, entry: Entry, root: bool = True) -> Result:
        """Whether hypotheses can hold is asked only of a `root`: a result that was asked for."""
        with deep_recursion():
            if entry not in self._results:
                self._results[entry] = self._judge.result(entry)
            result = self._results[entry]
            is_shown_here = not (result.is_remembered or result.failures or result.granted)
            if not root or not is_shown_here or result.claim is None:
                return result
            lines = self.attempt(entry).checker.line_prover
            vacuity = self._consistency.vacuity(lines, result.verdict is Verdict.PROVED)
            return with_vacuity(result, vacuity) if vacuity else result

    def attempt(self, entry: Entry) -> Attempt:
        """The prover's work on the entry. Only `result` says whether that makes it proved."""
        if entry not in self._attempts:
            limits = self._opened.get(entry.program, _Limits())
            stop = self._stop if _may_be_deferred(entry) else Tier.SUGGESTIONS
            schedule = Schedule(min(limits.last_tier, self._last_tier), stop)
            on_slow = partial(self._tell_slow, entry)
            scheduler = Scheduler(self._prover, entry, schedule, on_slow, self._deferred.add)
            with deep_recursion():
                transcript = self._transcript(entry)
                attempter = Attempter(scheduler, search, self.attempt, limits.quota, transcript)
                self._attempts[entry] = attempter.attempt()
        return self._attempts[entry]

    def packed_proof(self, entry: Entry) -> bytes | None:
        with deep_recursion():
            transcript = self.attempt(entry).transcript
            return transfer.pack(transcript) if transcript else None

    def _transcript(self, entry: Entry) -> Transcript | None:
        if packed := self._shortcut(entry):
            with suppress(*TROUBLES):
                transcript: Transcript = transfer.unpack(packed, self.solver)
                return transcript
        return None

    def _results_below(self, entries: Sequence[Entry]) -> tuple[Result, ...]:
        asked_for = set(entries)
        below = [used for used in self._dependencies.closure(entries) if used not in asked_for]
        below.sort(key=lambda used: (len(used.library.entries), used.position))
        return tuple(self.result(used, root=False) for used in below)

    def _tell_slow(self, entry: Entry, position: Position) -> None:
        if entry.program in self._opened and position.file == entry.program.document.file:
            self._listen(events.LineIsSlow(position))

    def _is_given(self, entry: Entry) -> bool:
        return entry.granted and self._opened.get(entry.program, _Limits()).quota is not None

    def _noted(self, entry: Entry) -> RecordEntry | None:
        is_imported = entry.program not in self._opened
        return self._record.noted(entry) if self._record and is_imported else None


def _may_be_deferred(entry: Entry) -> bool:
    """The library's results are kept for good, and an exercise takes out a definition in doubt."""
    # A definition may rest on the stronger form of a lemma.
    is_authors_result = entry.kind != "definition" and entry.strengthens is None
    return entry.program not in library_programs() and is_authors_result
