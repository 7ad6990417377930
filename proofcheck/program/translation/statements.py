"""An entry's statement as the term that the prover is to show."""

from proofcheck.certify.shapes import closed
from proofcheck.kernel.terms import Term, require
from proofcheck.program.entries import Entry
from proofcheck.program.forms import Quantity
from proofcheck.program.memoizing import memoize
from proofcheck.program.scope import Hypothesis, Introduction
from proofcheck.program.translation.denotations import frame_of, is_possible, term_of
from proofcheck.program.translation.shapes import variable_of


@memoize
def introduced_term(introduction: Introduction | Quantity) -> Term:
    """A variable, or a hypothesis. That of an induction is the prover's to state and to justify."""
    if not isinstance(introduction, Hypothesis):
        return variable_of(introduction)
    require(introduction.role != "induction", "an induction hypothesis is no part of a statement")
    if introduction.process and introduction.role == "possible":
        return is_possible(introduction.process)
    if introduction.process:
        return frame_of(introduction.process).is_process
    return term_of(introduction.form)


def context_of(entry: Entry) -> list[Term]:
    """The givens, and then the hypotheses."""
    return [
        *map(introduced_term, entry.scope.givens),
        *map(introduced_term, entry.scope.hypotheses),
    ]


@memoize
def conclusion_term(entry: Entry) -> Term:
    assert entry.opened is not None
    if entry.process:
        return frame_of(entry.process).is_process
    return term_of(entry.opened.statement)


@memoize
def statement_term(entry: Entry) -> Term:
    return closed(conclusion_term(entry), context_of(entry))
