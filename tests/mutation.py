"""Judges a mutant of a proof: evaluation says whether it is false, and the checker where."""

from dataclasses import replace
from pathlib import Path

from mutants import mutants, of_both, parsed
from passes import checked_up_to

from proofcheck.checking.results import Verdict
from proofcheck.checking.validation import validate
from proofcheck.program.claims import claims_of
from proofcheck.prover.tiers import Tier
from proofcheck.refute.search import find_counterexample
from proofcheck.runs.judging.quick_check import check_on_runs
from proofcheck.syntax import tree
from proofcheck.syntax.documents import read_document
from proofcheck.syntax.errors import InputError

SHORT_FORMS = Path(__file__).parent / "data" / "short-forms.md"
SET_FORMS = SHORT_FORMS.with_name("set-forms.md")


def exp3_mutants():
    return list(mutants(read_document("exp3")))


def short_form_mutants(changes=of_both, file=SHORT_FORMS):
    """No lemma of that file cites another, so a changed one is judged without the rest."""
    document = read_document(file)
    lemmas = {each.position.line for each in document.lemmas}

    def alone(mutant):
        others = lemmas - {mutant.line} if mutant.line in lemmas else ()
        lines = enumerate(mutant.source.split("\n"), 1)
        return replace(mutant, source="\n".join("" if at in others else e for at, e in lines))

    return list(map(alone, mutants(document, changes)))


def judged(session, mutant, searches_all=False):
    """One of "refused", "not shown false", "refuted there", "only undecided" and "PROVED".

    With `searches_all`, counterexamples are sought in every result, and not just the changed one.
    """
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
        return _judged_exactly(session, program, mutant, searches_all)
    # The algorithm's own fact is that it is defined, and draws from a distribution.
    names = [entry.name for entry in program.entries if entry.source.position == first.position]
    names = names or [e.name for e in program.entries if e.source is document.algorithm]
    return _outcome(session, document, names)


def _outcome(session, document, names):
    checked = checked_up_to(Tier.FULL_REFUTATION, session, document, names)
    if checked.verdict is Verdict.PROVED:
        return "PROVED"
    refuted = any(failure.counterexample for failure in checked.failures)
    return "refuted there" if refuted else "only undecided"


def _judged_exactly(session, program, mutant, searches_all):
    """Floats cannot tell < from <=, so the changed result's claims are also evaluated exactly."""
    for entry in program.entries:
        source = entry.source
        if isinstance(source, tree.Lemma) and (
            searches_all or source.position.line <= mutant.line <= source.end_line
        ):
            claims = claims_of(entry).values()
            if any(find_counterexample(each, session.solver, effort=0.05) for each in claims):
                return _outcome(session, program.document, [entry.name])
    return "not shown false"
