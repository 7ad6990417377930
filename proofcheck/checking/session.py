"""Checks files, and gives each result its verdict.

A result is proved only if the kernel has its statement with no hypothesis left, and likewise
every obligation that it and the results below it raise. That test is in `_certify`.
"""

from collections.abc import Iterable
from dataclasses import replace
from types import TracebackType

from proofcheck.checking.explain import Explainer
from proofcheck.checking.findings import ENGINES, findings
from proofcheck.checking.results import Checked, Result, Verdict, worst
from proofcheck.checking.validation import deep_recursion, validate
from proofcheck.kernel import AXIOMS, KernelError, Theorem
from proofcheck.kernel.solver import MEMORY_MEGABYTES, STEP_SECONDS, Solver
from proofcheck.language.entries import Entry, Module
from proofcheck.language.modules import library_modules
from proofcheck.prover.auto.strategy import search
from proofcheck.prover.logic import cut
from proofcheck.prover.proofs.attempts import Attempt, attempt_entry
from proofcheck.prover.proofs.contradictions import Consistency
from proofcheck.prover.proofs.line_context import Prover
from proofcheck.syntax import tree
from proofcheck.syntax.errors import InputError, Position, did_you_mean


class Session:
    """Keeps one Z3 process, and the library's theorems once it has proved them.

    With `obligations`, each line keeps what the engines discharged for it. Without `explain`, a
    line that is not proved is undecided, with no search for counterexamples or missing reasons;
    without `suggest`, only the search for missing reasons is left out.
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
    ) -> None:
        self.solver = solver or Solver(seed, seconds, megabytes)
        self.obligations, self.explain, self.suggest = obligations, explain, suggest
        with deep_recursion():
            self._prover = Prover(self.solver)
        self._consistency = Consistency()
        self._attempts: dict[Entry, Attempt] = {}
        self._theorems: dict[Entry, Theorem] = {}
        self._results: dict[Entry, Result] = {}
        # For each entry known to be proved, the axioms and engines that it rests on.
        self._trusts: dict[Entry, frozenset[str]] = {}

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        self.solver.close()

    def check(self, document: tree.Document, only: Iterable[str] = ()) -> Checked:
        """The file's results, or just those of the given steps or names."""
        module = self.open(document)
        entries = select(module, only)
        with deep_recursion():
            checked = self.collect(module, entries)
        self.release()
        return checked

    def open(self, document: tree.Document) -> Module:
        """Read the file and its imports, for checking its results one at a time with `result`."""
        module = validate(document)
        if not select(module, ()):
            message = "there is nothing to check: no ```proof block holds a lemma or a theorem."
            raise InputError(message, Position(document.file))
        return module

    def collect(self, module: Module, entries: list[Entry]) -> Checked:
        results = [self.result(entry) for entry in entries]
        below = self._closure(entries, stop_at_proved=False)
        asked_for = set(entries)
        others = [each for each in below if each not in asked_for]
        others.sort(key=lambda each: (len(each.library.entries), each.position))
        imported = [self.result(each, root=False) for each in others]
        return Checked(module.document, tuple(results), tuple(imported))

    def release(self) -> None:
        """Forget everything but the library, which every file shares."""
        for table in (self._attempts, self._theorems, self._results, self._trusts):
            for entry in [each for each in table if each.module not in library_modules()]:
                del table[entry]
        self._prover.forget_files()

    def result(self, entry: Entry, root: bool = True) -> Result:
        """Hypotheses are searched for a contradiction only in a `root`: one that was asked for."""
        with deep_recursion():
            if entry not in self._results:
                self._results[entry] = self._judged(entry)
            result = self._results[entry]
            if not root or result.claim is None or result.failures or result.granted:
                return result
            failure = self._consistency.failure(self._attempt(entry).checker, result)
        if failure is None:
            return result
        return replace(
            result, verdict=Verdict.UNDECIDED, failures=(failure,), proved_if_granted=False
        )

    def _attempt(self, entry: Entry) -> Attempt:
        if entry not in self._attempts:
            self._attempts[entry] = attempt_entry(self._prover, entry, search)
        return self._attempts[entry]

    def _closure(self, entries: list[Entry], stop_at_proved: bool = True) -> list[Entry]:
        """The entries and all that they use."""
        found = dict.fromkeys(entries)
        pending = list(entries)
        while pending:
            entry = pending.pop()
            if not (stop_at_proved and entry in self._trusts):
                with deep_recursion():
                    new = [each for each in self._attempt(entry).uses if each not in found]
                found.update(dict.fromkeys(new))
                pending += new
        return list(found)

    def _judged(self, entry: Entry) -> Result:
        attempt = self._attempt(entry)
        result = findings(Explainer(attempt, self.explain, self.suggest), self.obligations)
        below = self._closure([entry])
        faulty = [each for each in below if not self._attempt(each).sound]
        if not faulty:
            trusts = frozenset[str]().union(*map(self._certify, below))
            self._trusts[entry] = trusts
            axioms = tuple(sorted(trusts.intersection(AXIOMS)))
            engines = tuple(each for each in ENGINES if each in trusts)
            return replace(
                result,
                verdict=Verdict.PROVED,
                axioms=axioms,
                engines=engines,
                mean_value="mean_value" in trusts,
            )
        waiting = tuple(each.name for each in faulty if each is not entry)
        own = worst(failure.verdict for failure in result.failures)
        verdict = Verdict.BLOCKED if attempt.sound else worst([own, Verdict.UNDECIDED])
        complete = all(each.granted for each in faulty) and not entry.granted
        return replace(result, verdict=verdict, waiting_for=waiting, proved_if_granted=complete)

    def _certify(self, entry: Entry) -> frozenset[str]:
        """What the entry's statement and obligations trust, with nothing left assumed."""
        if entry in self._trusts:
            return self._trusts[entry]
        attempt = self._attempt(entry)
        trusts = self._theorem(entry).trusts if entry.opened else frozenset()
        for outcome in attempt.checker.needs:
            assert outcome.theorem is not None
            theorem = self._with_results(attempt, outcome.theorem)
            in_force = {each.term for each in outcome.scope.hypotheses}
            if theorem.statement is not outcome.need.term or not theorem.hypotheses <= in_force:
                raise KernelError(f"an obligation of `{entry.name}` is not discharged")
            trusts |= theorem.trusts
        return trusts

    def _theorem(self, entry: Entry) -> Theorem:
        if entry not in self._theorems:
            attempt = self._attempt(entry)
            assert attempt.theorem is not None
            theorem = self._with_results(attempt, attempt.theorem)
            if theorem.hypotheses or theorem.statement is not entry.statement:
                raise KernelError(f"the theorem for `{entry.name}` is not its statement")
            self._theorems[entry] = theorem
        return self._theorems[entry]

    def _with_results(self, attempt: Attempt, theorem: Theorem) -> Theorem:
        return cut(theorem, map(self._theorem, attempt.results_behind(theorem)))


def select(module: Module, only: Iterable[str]) -> list[Entry]:
    """The entries of the given steps or names, or all."""
    wanted = list(only)
    for each in wanted:
        if not any(each in (entry.name, entry.step) for entry in module.entries):
            known = [name for e in module.entries for name in (e.name, e.step) if name]
            message = f"there is no step or result `{each}`.{did_you_mean(each, known)}"
            raise InputError(message, Position(module.document.file))
    # That a hypothesis is defined is checked beneath the results, and shown only if it fails.
    shown = [
        each for each in module.entries if not isinstance(each.source, tree.Given | tree.Assume)
    ]
    return [each for each in shown if not wanted or each.name in wanted or each.step in wanted]
