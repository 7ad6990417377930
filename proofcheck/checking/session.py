"""Checks files, and gives each result its verdict. Only what `certify/` accepts is proved."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from types import TracebackType
from weakref import WeakKeyDictionary, WeakSet

from proofcheck.certify.memory import Memory
from proofcheck.checking.explain import Explainer
from proofcheck.checking.findings import ENGINES, findings
from proofcheck.checking.library_record import LibraryRecord, Noted, in_sight
from proofcheck.checking.offers import Offers
from proofcheck.checking.phrases import NO_INSTANCE, NOT_AN_EVENT, Phrase, no_larger_instance
from proofcheck.checking.results import Checked, Failure, Premise, Result, Verdict, worst
from proofcheck.checking.validation import validate
from proofcheck.kernel import AXIOMS
from proofcheck.kernel.limits import MEMORY_MEGABYTES, STEP_SECONDS
from proofcheck.kernel.solver import Solver
from proofcheck.program.claims import assumed_of_the_draws
from proofcheck.program.entries import Entry, Program
from proofcheck.program.loading import library_programs
from proofcheck.program.recursion_limit import deep_recursion
from proofcheck.program.translation.showing import shown_hypothesis
from proofcheck.prover.auto.strategy import search
from proofcheck.prover.budget import Haste, Quota
from proofcheck.prover.proofs.attempts import Attempt, Attempter
from proofcheck.prover.proofs.checker import TROUBLES
from proofcheck.prover.proofs.contradictions import Consistency, Emptiness
from proofcheck.prover.proofs.line_context import Prover
from proofcheck.syntax import tree
from proofcheck.syntax.errors import InputError, Position


class Session:
    """Keeps one Z3 process, and the library's theorems once it has proved them.

    With `obligations`, each line keeps what the engines discharged for it. Without `explain`, a
    line that is not proved is undecided, with no search for counterexamples or missing reasons;
    without `suggest`, no missing reason is named, and none is searched for at length. Threads may
    share a session, and then take turns.

    What the `record` has of the shipped files is not proved again, unless such a file is itself
    opened. An `incremental` session keeps its work on each line for the file's next versions.
    """

    def __init__(
        self,
        *,
        seed: int = 0,
        seconds: float = STEP_SECONDS,
        megabytes: int = MEMORY_MEGABYTES,
        obligations: bool = False,
        explain: bool = True,
        suggest: bool = True,
        solver: Solver | None = None,
        record: LibraryRecord | None = None,
        incremental: bool = False,
    ) -> None:
        self.solver = solver or Solver(seed, seconds, megabytes)
        self.obligations, self.explain, self.suggest = obligations, explain, suggest
        with deep_recursion():
            self._prover = Prover(self.solver, is_incremental=incremental)
        # It is told where a line of an opened file does not follow at once, as the search goes on.
        self.on_slow: Callable[[Position], None] | None = None
        self._prover.on_slow = self._tell_slow
        self._record = record
        self._opened: WeakSet[Program] = WeakSet()
        self._consistency = Consistency()
        self._attempts: dict[Entry, Attempt] = {}
        memory = record.memory if record else Memory()
        self.offers = Offers(self.attempt, lambda entry: bool(self._noted(entry)), memory)
        self._results: dict[Entry, Result] = {}
        # The files that are work on an exercise, with the limit on each of their results.
        self._exercises: WeakKeyDictionary[Program, Quota] = WeakKeyDictionary()
        self._haste: Haste | None = None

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
                checked = self.collect(program, program.select(only))
                self.end_version()
                return checked
            finally:
                self.release()

    def open(self, document: tree.Document) -> Program:
        """Read the file and its imports, for checking its results one at a time with `result`."""
        return self.admit(validate(document))

    def admit(self, program: Program) -> Program:
        """As `open`, for a program that `validation` has read."""
        self._opened.add(program)
        # A file of the library may have been only remembered so far.
        for entry in program.entries:
            self._results.pop(entry, None)
        if not program.select():
            message = "there is nothing to check: no ```proof block holds a lemma or a theorem."
            raise InputError(message, Position(program.document.file))
        return program

    def admit_exercise(self, program: Program, quota: Quota) -> None:
        """As `admit`, for work that is to be marked."""
        self._exercises[self.admit(program)] = quota

    @contextmanager
    def hastily(self) -> Iterator[None]:
        """In here, a line is undecided unless it is soon proved or refuted. No result is kept."""
        self._haste = Haste()
        try:
            yield
        finally:
            self._haste = None
            self._forget_results()

    @property
    def has_put_off(self) -> bool:
        """Whether a check in haste is under way, and has left something to a later one."""
        return bool(self._haste and self._haste.has_put_off)

    def collect(self, program: Program, entries: list[Entry]) -> Checked:
        results = [self.result(entry) for entry in entries]
        below = self._closure(entries)
        asked_for = set(entries)
        others = [each for each in below if each not in asked_for]
        others.sort(key=lambda each: (len(each.library.entries), each.position))
        imported = [self.result(each, root=False) for each in others]
        return Checked(program, tuple(results), tuple(imported))

    def release(self) -> None:
        """Forget everything but the library, which every file shares."""
        with deep_recursion():
            self._forget_results()
            self._prover.forget_files()
            if self._prover.is_incremental:
                self._consistency.forget_clashes()
            else:
                self._consistency = Consistency()
        if self._record:
            self._record.save()

    def end_version(self) -> None:
        """A text has been checked to its end. Work that the last few have not needed is dropped."""
        if not self.has_put_off:
            self._prover.recall.age()

    def _forget_results(self) -> None:
        with deep_recursion():
            for table in (self._attempts, self._results):
                for entry in [each for each in table if each.program not in library_programs()]:
                    del table[entry]

    def result(self, entry: Entry, root: bool = True) -> Result:
        """Whether hypotheses can hold is asked only of a `root`: a result that was asked for."""
        with deep_recursion():
            if entry not in self._results:
                self._results[entry] = self._judged(entry)
            result = self._results[entry]
            if (
                not root
                or result.is_remembered
                or result.claim is None
                or result.failures
                or result.granted
            ):
                return result
            checker, is_proved = self.attempt(entry).checker, result.verdict is Verdict.PROVED
            emptiness = self._consistency.emptiness(checker, is_proved)
            return _with_emptiness(result, emptiness) if emptiness else result

    def attempt(self, entry: Entry) -> Attempt:
        """The prover's work on the entry. Only `result` says whether that makes it proved."""
        if entry not in self._attempts:
            with deep_recursion():
                quota = self._exercises.get(entry.program)
                haste = self._haste if _can_be_put_off(entry) else None
                attempter = Attempter(self._prover, search, self.attempt, quota, haste)
                self._attempts[entry] = attempter.attempt(entry)
        return self._attempts[entry]

    def _closure(self, entries: list[Entry]) -> list[Entry]:
        """The entries and all that they use."""
        found = dict.fromkeys(entries)
        pending = list(entries)
        with deep_recursion():
            while pending:
                new = [each for each in self._uses(pending.pop()) if each not in found]
                found.update(dict.fromkeys(new))
                pending += new
        return list(found)

    def _tell_slow(self, entry: Entry, position: Position) -> None:
        is_here = entry.program in self._opened and position.file == entry.program.document.file
        if self.on_slow and is_here and not self._haste:
            self.on_slow(position)

    def _faulty(self, entry: Entry) -> list[Entry]:
        """Of the entry and all that it uses, those whose own proofs do not hold."""
        below = (each for each in self._closure([entry]) if not self._noted(each))
        return [each for each in below if not self.attempt(each).sound]

    def _holds(self, entry: Entry) -> bool:
        """What an exercise grants was proved when it was set. Any other grant may be false."""
        return all(each.granted and each.program in self._exercises for each in self._faulty(entry))

    def _noted(self, entry: Entry) -> Noted | None:
        is_imported = entry.program not in self._opened
        return self._record.noted(entry) if self._record and is_imported else None

    def _trusts(self, entry: Entry) -> frozenset[str]:
        """The axioms and engines below it and all that it uses, each of which is certified."""
        found: set[str] = set()
        for each in self._closure([entry]):
            noted = self._noted(each)
            found.update(noted.trusts if noted else self.offers.certify(each))
        return frozenset(found)

    def _uses(self, entry: Entry) -> Sequence[Entry]:
        if noted := self._noted(entry):
            return [in_sight(entry.program)[each] for each in noted.uses]
        return self.attempt(entry).uses

    def _judged(self, entry: Entry) -> Result:
        if noted := self._noted(entry):
            uses = tuple(each.name for each in self._uses(entry))
            remembered = Result(entry, entry.name, Verdict.PROVED, uses, is_remembered=True)
            return _proved(remembered, frozenset(noted.trusts))
        attempt = self.attempt(entry)
        suggests = self.explain and self.suggest
        explainer = Explainer(attempt, float(self.explain), suggests, self._holds)
        result, faulty = findings(explainer, self.obligations), self._faulty(entry)
        if not faulty:
            try:
                trusts = self._trusts(entry)
            except TROUBLES as trouble:
                return replace(result, failures=(explainer.of_equations(trouble),))
            if self._record:
                self._record.note(entry, self.offers.theorem(entry), attempt.uses, trusts)
            return _proved(result, trusts)
        waiting = [each for each in faulty if each is not entry]
        failures = result.failures
        draws = (self.result(each, root=False) for each in waiting if each.process)
        if entry.defines and any(each.verdict is Verdict.REFUTED for each in draws):
            # The lines of an algorithm lean on its draw, and are not blamed for a fault of that.
            failures = tuple(each for each in failures if each.counterexample)
        own = worst([Verdict.UNDECIDED, *(each.verdict for each in failures)])
        is_blocked = attempt.sound or entry.strengthens or (result.failures and not failures)
        return replace(
            result,
            verdict=Verdict.BLOCKED if is_blocked else own,
            failures=failures,
            waiting_for=tuple(dict.fromkeys(each.name for each in waiting)),
            proved_if_granted=all(each.granted for each in faulty) and not entry.granted,
        )


def _can_be_put_off(entry: Entry) -> bool:
    """The library's results are kept for good, and an exercise takes out a definition in doubt."""
    # A definition may rest on the stronger form of a lemma.
    is_authors_result = entry.kind != "definition" and entry.strengthens is None
    return entry.program not in library_programs() and is_authors_result


def _proved(result: Result, trusts: frozenset[str]) -> Result:
    return replace(
        result,
        verdict=Verdict.PROVED,
        axioms=tuple(sorted(trusts.intersection(AXIOMS))),
        engines=tuple(each for each in ENGINES if each in trusts),
        mean_value="mean_value" in trusts,
    )


def _with_emptiness(result: Result, emptiness: Emptiness) -> Result:
    """The result, once it is known that its hypotheses may hold nowhere."""
    if emptiness.cap:
        size, value = emptiness.cap
        return replace(result, instance_doubt=no_larger_instance(size.name, value))
    at_fault = [emptiness.event] if emptiness.event else emptiness.clash
    if not at_fault:
        return replace(result, instance_doubt=NO_INSTANCE)
    assert result.claim is not None and result.conclusion is not None
    scope = result.claim.scope
    words: Phrase = ("the hypotheses are contradictory, so anything would follow from them.",)
    if emptiness.event:
        words = ("some outcome breaks a hypothesis, and no values were found at which none does.",)
    if set(at_fault).intersection(assumed_of_the_draws(scope)):
        words += (" ", *NOT_AN_EVENT)
    premises = tuple(Premise(shown_hypothesis(each)) for each in at_fault)
    failure = Failure("contradictory", result.position, result.conclusion, words, premises)
    undecided = replace(result, verdict=Verdict.UNDECIDED, proved_if_granted=False)
    return replace(undecided, failures=(failure,), instance_doubt=NO_INSTANCE)
