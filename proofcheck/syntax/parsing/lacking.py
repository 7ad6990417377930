"""Names what the language lacks, where a text that cannot be read seems to ask for it."""

import re

_MATRIX_SIGNS = r"[ᵀ⊤@]|\^T(?=\s*[\w(])|R\^\(\w+\s*[×x]"
_LACKING = {
    rf"\b(matri(x|ces)|det|transpose|trace|diag|eigenvalues?)\b|{_MATRIX_SIGNS}": (
        "the language has no matrices. A family such as `M[i,j]` can be used entry by entry, and "
        "an inner product is `dot(u, v)`."
    ),
    r"\b(Normal|Gaussian|Uniform|Beta|Exponential|Gamma|Laplace|Dirichlet)\b|𝒩": (
        "the language has no continuous laws. A draw is from a `Bernoulli` or from a finite table."
    ),
    r"\b(integral|integrate)\b|∫": "the language has no integrals, only finite sums.",
}


def lacking(text: str, place: int = 0) -> str | None:
    """What the part of the text at that place, or just before it, asks for."""
    for sign, message in _LACKING.items():
        if any(found.start() <= place <= found.end() + 1 for found in re.finditer(sign, text)):
            return message
    return None
