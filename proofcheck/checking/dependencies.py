"""Says what each entry rests on, from the prover's attempts and from the library's record."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from proofcheck.checking.library_record import RecordEntry, in_sight
from proofcheck.program.entries import Entry
from proofcheck.prover.proofs.attempts import Attempt


@dataclass(frozen=True)
class Dependencies:
    """The graph of which entry uses which. An entry that is `noted` is not attempted again."""

    attempt: Callable[[Entry], Attempt]
    noted: Callable[[Entry], RecordEntry | None]

    def uses(self, entry: Entry) -> Sequence[Entry]:
        if noted := self.noted(entry):
            return [in_sight(entry.program)[label] for label in noted.uses]
        return self.attempt(entry).uses

    def closure(self, entries: Iterable[Entry]) -> list[Entry]:
        """The entries and all that they use."""
        found = dict.fromkeys(entries)
        pending = list(found)
        while pending:
            new = [used for used in self.uses(pending.pop()) if used not in found]
            found.update(dict.fromkeys(new))
            pending += new
        return list(found)

    def faulty(self, entry: Entry) -> list[Entry]:
        """Of the entry and all that it uses, those whose own proofs do not hold."""
        attempted = (used for used in self.closure([entry]) if not self.noted(used))
        return [used for used in attempted if not self.attempt(used).sound]
