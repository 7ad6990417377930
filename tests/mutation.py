"""Judges a mutant of the Exp3 proof: the runs say whether it is false, and the checker where."""

from mutants import mutants, parsed

from proofcheck.language.validation import validate
from proofcheck.results import Verdict
from proofcheck.runs.sampled import check_on_runs
from proofcheck.syntax.documents import read_document
from proofcheck.syntax.errors import InputError


def exp3_mutants():
    return list(mutants(read_document("exp3")))


def judged(session, mutant):
    """One of "refused", "not shown false", "refuted there", "only undecided" and "PROVED"."""
    document = parsed(mutant)
    try:
        module = document and validate(document)
        facts = document and check_on_runs(document)
    except InputError:
        return "refused"
    if not document:
        return "refused"
    first = next((fact for fact in facts.values() if fact.violations), None)
    if first is None:
        return "not shown false"
    # The algorithm's own fact is that it is defined, and draws from a distribution.
    names = [entry.name for entry in module.entries if entry.source.position == first.position]
    names = names or [e.name for e in module.entries if e.source is document.algorithm]
    checked = session.check(document, names)
    if checked.verdict is Verdict.PROVED:
        return "PROVED"
    refuted = any(failure.counterexample for failure in checked.failures)
    return "refuted there" if refuted else "only undecided"
