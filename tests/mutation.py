"""Judges a mutant of the Exp3 proof: evaluation says whether it is false, and the checker where."""

from mutants import mutants, parsed

from proofcheck.checking.results import Verdict
from proofcheck.checking.validation import validate
from proofcheck.program.claims import claims_of
from proofcheck.refute.search import find_counterexample
from proofcheck.runs.judging.quick_check import check_on_runs
from proofcheck.syntax import tree
from proofcheck.syntax.documents import read_document
from proofcheck.syntax.errors import InputError


def exp3_mutants():
    return list(mutants(read_document("exp3")))


def judged(session, mutant):
    """One of "refused", "not shown false", "refuted there", "only undecided" and "PROVED"."""
    document = parsed(mutant)
    try:
        program = document and validate(document)
        facts = document and check_on_runs(document)
    except InputError:
        return "refused"
    if not document:
        return "refused"
    first = next((fact for fact in facts.values() if fact.violations), None)
    if first is None:
        return _judged_exactly(session, program, mutant)
    # The algorithm's own fact is that it is defined, and draws from a distribution.
    names = [entry.name for entry in program.entries if entry.source.position == first.position]
    names = names or [e.name for e in program.entries if e.source is document.algorithm]
    return _outcome(session.check(document, names))


def _outcome(checked):
    if checked.verdict is Verdict.PROVED:
        return "PROVED"
    refuted = any(failure.counterexample for failure in checked.failures)
    return "refuted there" if refuted else "only undecided"


def _judged_exactly(session, program, mutant):
    """Floats cannot tell < from <=, so the changed result's claims are also evaluated exactly."""
    for entry in program.entries:
        source = entry.source
        if (
            isinstance(source, tree.Lemma)
            and source.position.line <= mutant.line <= source.end_line
        ):
            claims = claims_of(entry).values()
            if any(find_counterexample(each, session.solver, effort=0.05) for each in claims):
                return _outcome(session.check(program.document, [entry.name]))
    return "not shown false"
