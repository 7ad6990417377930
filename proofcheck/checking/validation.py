"""Finds the errors in a file's text, without proving anything."""

from proofcheck.program.entries import Program
from proofcheck.program.imports import Provider, from_disk
from proofcheck.program.reading.proofs import proof_of
from proofcheck.program.recovery import Reading, read_program, results_above
from proofcheck.program.recursion_limit import deep_recursion
from proofcheck.program.translation.denotations import defined_constants
from proofcheck.program.translation.duties import duties_of
from proofcheck.prover.proofs.citations import meaning_of
from proofcheck.syntax import tree
from proofcheck.syntax.errors import InputError, gathered


def read(document: tree.Document, imports: Provider = from_disk) -> Reading:
    """All the file's errors, and a program of the results that can be checked in spite of them."""
    reading = read_program(document, imports)
    try:
        require_small_terms(reading.program)
    except InputError as error:
        line = error.position.line if error.position.file == document.file else 0
        above = read(results_above(reading.program.document, line), imports)
        return Reading(above.program, (*above.errors, error, *reading.errors))
    return reading


def validate(document: tree.Document, imports: Provider = from_disk) -> Program:
    """Raises the file's first `InputError`, which carries the others."""
    reading = read(document, imports)
    if reading.errors:
        raise gathered(reading.errors)
    return reading.program


def require_small_terms(program: Program) -> None:
    """Raises `InputError` for what is too large as a term."""
    with deep_recursion():
        defined_constants(program)
        for entry in program.entries:
            duties_of(entry)
            lines = proof_of(entry).block.lines() if isinstance(entry.source, tree.Lemma) else ()
            for line in (line for line in lines if line.form):
                meaning_of(line)
