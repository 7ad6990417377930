"""Finds the errors in a file's text, without proving anything."""

from proofcheck.certify.denotations import defined_constants
from proofcheck.certify.statements import duties_of
from proofcheck.program.entries import Program
from proofcheck.program.loading import load
from proofcheck.program.memory import deep_recursion
from proofcheck.program.reading.proofs import proof_of
from proofcheck.prover.proofs.citations import meaning_of
from proofcheck.syntax import tree


def validate(document: tree.Document) -> Program:
    """Raises `InputError` for what `load` refuses, and for what is too large as a term."""
    with deep_recursion():
        program = load(document)
        defined_constants(program)
        for entry in program.entries:
            duties_of(entry)
            lines = proof_of(entry).block.lines() if isinstance(entry.source, tree.Lemma) else ()
            for line in (each for each in lines if each.form):
                meaning_of(line)
    return program
