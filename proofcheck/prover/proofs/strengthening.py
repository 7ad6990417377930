"""Which lemmas a proof takes in their stronger form, which covers outcomes of probability 0 too.

A lemma under a draw is stated for possible outcomes. The stronger form is needed to show that the
draw is from a distribution, and by a line that sums over all the actions or compares two games.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from proofcheck.program.entries import Entry, on_all_outcomes
from proofcheck.program.reading.reasons import Reasons
from proofcheck.syntax import tree


def can_be_strengthened(result: Entry, user: Entry) -> bool:
    """Whether it is a lemma under the draw of the user's file, and is about single outcomes."""
    return (
        _is_under_the_draw(result, user)
        and result.opened is not None
        and not result.opened.statement.averages
    )


def _is_under_the_draw(result: Entry, user: Entry) -> bool:
    is_lemma = isinstance(result.source, tree.Lemma) and result.program is user.program
    return is_lemma and bool(result.scope.algorithm and result.scope.process)


@dataclass(frozen=True)
class Strengthening:
    """The `lemmas` that the proof of `user` takes in their stronger form."""

    user: Entry
    lemmas: frozenset[Entry] = frozenset()

    def form_of(self, result: Entry) -> Entry | None:
        """None for a lemma that may rest on the draw's distribution, where that is barred."""
        if result in self.lemmas:
            return on_all_outcomes(result)
        is_barred = self.user.scope.on_all_outcomes and _is_under_the_draw(result, self.user)
        return None if is_barred else result

    def results(self, results: Iterable[Entry]) -> tuple[Entry, ...]:
        return tuple(filter(None, map(self.form_of, results)))

    def reasons(self, reasons: Reasons) -> Reasons:
        forms = ((citation, self.form_of(citation.entry)) for citation in reasons.results)
        cited = (replace(citation, entry=form) for citation, form in forms if form)
        return replace(reasons, results=tuple(cited))
