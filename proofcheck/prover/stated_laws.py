"""The library's results as the automation has them. None is made a term until it is needed."""

from weakref import WeakKeyDictionary

from proofcheck import kernel
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import Term
from proofcheck.program.entries import Entry, Library
from proofcheck.program.memoizing import memoize
from proofcheck.program.translation.statements import statement_term

# The names under which each statement has been assumed.
_NAMES: WeakKeyDictionary[Term, set[str]] = WeakKeyDictionary()


@memoize
def assumed(entry: Entry) -> Theorem:
    """Other proofs take it as a hypothesis, and its own theorem is put in at the end."""
    _NAMES.setdefault(statement_term(entry), set()).add(entry.name)
    return kernel.assume(statement_term(entry))


class Laws:
    """The library's results that a file has in sight.

    `key` is the same for two files that have the same results of the library in sight.
    """

    def __init__(self, library: Library) -> None:
        self._entries = library.entries
        self.key = frozenset(library.entries.values())

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def get(self, name: str) -> Theorem | None:
        return assumed(self._entries[name]) if name in self._entries else None

    def stating(self, statement: Term) -> Entry | None:
        """The result that was `assumed` as this statement. No two of the library say the same."""
        named = (self._entries[name] for name in _NAMES.get(statement, ()) if name in self)
        return next((entry for entry in named if statement_term(entry) is statement), None)


@memoize
def laws_of(library: Library) -> Laws:
    return Laws(library)
