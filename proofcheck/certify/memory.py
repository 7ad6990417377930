"""Theorems that the kernel made in an earlier run, known by a digest of their statements.

So it does not matter which file or name a theorem came from: only that very term is taken as true.
"""

import hashlib
from collections.abc import Mapping, Sequence
from functools import lru_cache

from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import App, Bound, Const, Lam, Num, Op, Term, Var, require


class Memory:
    """`earlier` is what an earlier run's `noted` was: by digest, the axioms and engines below."""

    def __init__(self, earlier: Mapping[str, Sequence[str]] | None = None) -> None:
        self._earlier = earlier or {}
        self.noted: dict[str, list[str]] = {}

    def trusts(self, theorem: Theorem, allowed: frozenset[Term]) -> frozenset[str] | None:
        """All that it rests on; None if it has a hypothesis that is not allowed or remembered."""
        require(type(theorem) is Theorem, "this is not a theorem")
        trusts = theorem.trusts
        for hypothesis in theorem.hypotheses - allowed:
            below = self._earlier.get(_digest(hypothesis))
            if below is None:
                return None
            trusts = trusts.union(below)
        return trusts

    def note(self, theorem: Theorem) -> None:
        trusts = self.trusts(theorem, frozenset())
        if trusts is not None:
            self.noted[_digest(theorem.statement)] = sorted(trusts)


@lru_cache(maxsize=1 << 14)
def _digest(term: Term) -> str:
    parts: tuple[object, ...]
    match term:
        case App(head, args):
            parts = (_digest(head), *map(_digest, args))
        case Lam(body) | Const(_, body):
            parts = (_digest(body),)
        case Var(detail) | Op(detail):
            parts = (detail,)
        case Bound(index):
            parts = (index,)
        case Num(value):
            parts = value.as_integer_ratio()
    text = repr((type(term).__name__, term.type.name, parts))
    return hashlib.sha256(text.encode()).hexdigest()
