"""The trusted kernel. A `Theorem` comes from one of the functions below, or does not exist.

Logic         assume, discharge, modus_ponens, generalize, specialize
Equality      reflexive, symmetric, transitive, congruence, extensionality, convert
Definitions   unfold, recursion, induction
Z3            smt
SymPy         polynomial, mean_value
Axioms        axiom, for the eight names in AXIOMS
"""

from proofcheck.kernel.axioms import AXIOMS, axiom
from proofcheck.kernel.rules import (
    assume,
    congruence,
    convert,
    discharge,
    extensionality,
    generalize,
    induction,
    modus_ponens,
    recursion,
    reflexive,
    specialize,
    symmetric,
    transitive,
    unfold,
)
from proofcheck.kernel.smt import smt
from proofcheck.kernel.symbolic import mean_value, polynomial
from proofcheck.kernel.terms import KernelError
from proofcheck.kernel.theorem import Theorem

__all__ = [
    "AXIOMS",
    "KernelError",
    "Theorem",
    "assume",
    "axiom",
    "congruence",
    "convert",
    "discharge",
    "extensionality",
    "generalize",
    "induction",
    "mean_value",
    "modus_ponens",
    "polynomial",
    "recursion",
    "reflexive",
    "smt",
    "specialize",
    "symmetric",
    "transitive",
    "unfold",
]
