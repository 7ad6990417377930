"""The type of theorems. Only the kernel's modules may call `derive`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import final

from proofcheck.kernel.terms import BOOL, KernelError, Term, require, union


@dataclass(frozen=True)
class Evidence:
    """What an engine was trusted for: that `goal` follows from `premises`."""

    engine: str
    kind: str
    premises: tuple[Term, ...]
    goal: Term


@final
@dataclass(frozen=True, eq=False, slots=True, init=False, repr=False)
class Theorem:
    """hypotheses ⊢ statement. `trusts` names the axioms and engines below it.

    It was made by the `rule` from its `premises` and `arguments`, which is all that a replay needs.
    """

    hypotheses: frozenset[Term]
    statement: Term
    trusts: frozenset[str]
    rule: str
    premises: tuple[Theorem, ...]
    arguments: tuple[Term | Theorem, ...]
    evidence: Evidence | None

    def __init__(self, *_: object, **__: object) -> None:
        raise KernelError("only the kernel's rules make theorems")


def derive(
    rule: str,
    statement: Term,
    premises: Sequence[Theorem] = (),
    arguments: Sequence[Term | Theorem] = (),
    *,
    assuming: Term | None = None,
    discharging: Term | None = None,
    trusting: Sequence[str] = (),
    evidence: Evidence | None = None,
) -> Theorem:
    require(statement.type is BOOL and not statement.loose, "not a statement")
    hypotheses = frozenset([assuming] if assuming else [])
    trusts = frozenset(trusting)
    for premise in premises:
        require(type(premise) is Theorem, "a premise is not a theorem")
        hypotheses, trusts = union(hypotheses, premise.hypotheses), union(trusts, premise.trusts)
    theorem = object.__new__(Theorem)
    fill = object.__setattr__
    fill(theorem, "hypotheses", hypotheses - {discharging} if discharging else hypotheses)
    fill(theorem, "statement", statement)
    fill(theorem, "trusts", trusts)
    fill(theorem, "rule", rule)
    fill(theorem, "premises", tuple(premises))
    fill(theorem, "arguments", tuple(arguments))
    fill(theorem, "evidence", evidence)
    return theorem
