"""Finds a solution to an exercise, or a part of one, in what else a site would publish."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from proofcheck.checking.session import Session
from proofcheck.program.entries import Entry, Program
from proofcheck.site.privacy.fingerprints import Fingerprint, fingerprints
from proofcheck.site.privacy.passages import (
    Passage,
    passages_of,
    results_of,
    shipped_programs,
    whole_proof,
)
from proofcheck.syntax import tree
from proofcheck.teaching.exercises import GRADES, Task
from proofcheck.teaching.grading.standard import Standard
from proofcheck.teaching.hints import model_hints, shipped_model, written_hints


@dataclass(frozen=True)
class Question:
    """A task of an exercise, as far as its solution is a secret."""

    standard: Standard
    task: Task

    @property
    def entry(self) -> Entry:
        return self.standard.program.by_name[self.task.name]

    @property
    def is_to_refute(self) -> bool:
        return self.task.values is not None

    @cached_property
    def is_public(self) -> bool:
        """Whether a shipped file settles it, under the same hypotheses."""
        return _follows_from(self.entry, self._shipped)

    def solutions_in(self, session: Session, program: Program) -> Iterator[Entry]:
        """The results of a proof file of the lecturer's own whose page would give it away."""
        for passage in self._passages_in(program):
            if self.is_to_refute:
                is_leak = not self.is_public and _is_refuted(session, passage.entry)
            else:
                is_own = passage.is_whole and not _is_copy_of_shipped(passage.entry)
                is_leak = self._adds_clues(passage) or (is_own and not self._shipped)
            if is_leak:
                yield passage.entry

    def is_easier_in(self, other: Standard) -> bool:
        """Whether the other exercise shows lines or reasons that this one asks for."""
        return not self.is_to_refute and any(
            map(self._adds_clues, self._passages_in(other.program))
        )

    def has_more_hints_in(self, other: Standard) -> bool:
        ours = written_hints(self.standard.exercise.document, self.task.lemma)
        # The Hint button reads these off a shipped proof anyway.
        public = model_hints(model) if (model := shipped_model(self.entry)) else {}
        for passage in self._passages_in(other.program):
            if passage.is_whole and isinstance(lemma := passage.entry.source, tree.Lemma):
                theirs = written_hints(other.exercise.document, lemma)
                for grade in filter(theirs.__contains__, GRADES):
                    if theirs[grade] not in (ours.get(grade), public.get(grade)):
                        return True
        return False

    @cached_property
    def _conclusions(self) -> list[Fingerprint]:
        """The parts of the statement that are not granted in the exercise itself."""
        granted = [entry for entry in results_of(self.standard.program) if entry.granted]
        return [
            part
            for part in whole_proof(self.entry).conclusions
            if not any(whole_proof(entry).establishes(part) for entry in granted)
        ]

    def _passages_in(self, program: Program) -> Iterator[Passage]:
        for entry in results_of(program):
            if entry.granted:
                continue
            # It has the words of the task, though what they mean may have been revised since.
            if entry.name == self.entry.name and entry.shape == self.entry.shape:
                yield whole_proof(entry)
                continue
            for passage in passages_of(entry):
                parts = filter(passage.establishes, self._conclusions)
                if any(not passage.quotes(part) for part in parts):
                    yield passage

    @cached_property
    def _shipped(self) -> list[Entry]:
        return _shipped_alike(self.entry, in_puzzles=self.is_to_refute)

    def _adds_clues(self, passage: Passage) -> bool:
        is_new = _shows_more(passage, [self.entry, *self._shipped])
        return is_new and not _is_copy_of_shipped(passage.entry)


def _shipped_alike(entry: Entry, in_puzzles: bool) -> list[Entry]:
    """The shipped results that state some part of it."""
    conclusions = whole_proof(entry).conclusions
    return [
        shipped
        for program in shipped_programs()
        if bool(program.document.directives("mistake")) == in_puzzles
        for shipped in results_of(program)
        if any(map(whole_proof(shipped).establishes, conclusions))
    ]


def _follows_from(entry: Entry, others: Sequence[Entry]) -> bool:
    """Whether they state every part of it, under the same hypotheses."""
    claims = (whole_proof(other).claim for other in others)
    stated = [part for claim in claims for part in fingerprints(claim, with_hypotheses=True)]
    parts = fingerprints(whole_proof(entry).claim, with_hypotheses=True)
    return all(any(map(part.matches, stated)) for part in parts)


def _shows_more(passage: Passage, others: Sequence[Entry]) -> bool:
    proofs = map(whole_proof, others)
    return bool(passage.clues.difference(*(proof.clues | proof.sides for proof in proofs)))


def _is_copy_of_shipped(entry: Entry) -> bool:
    originals = _shipped_alike(entry, in_puzzles=False)
    return _follows_from(entry, originals) and not _shows_more(whole_proof(entry), originals)


def _is_refuted(session: Session, entry: Entry) -> bool:
    try:
        return any(failure.counterexample for failure in session.result(entry).failures)
    finally:
        session.release()
