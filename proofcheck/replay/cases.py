"""Splits formulas into cases, until each case breaks a formula or is arithmetically impossible."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from proofcheck.certify.shapes import arguments
from proofcheck.kernel.terms import Term, op, operator_of

MOST_CASES = 20_000
FEW_CASES = 300
Case = Mapping[Term, bool]


class Formula(NamedTuple):
    """`kind` is a constructor of `formula` in Foundation.v. Only an `Atom` has an `atom`."""

    kind: str
    parts: tuple["Formula", ...] = ()
    atom: Term | None = None


ABSURD = Formula("Absurd")
Teacher = Callable[[Case], list[Formula]]
_KINDS = {"and": "And", "or": "Or", "->": "Implies"}


def negated(formula: Formula) -> Formula:
    return Formula("Implies", (formula, ABSURD))


@lru_cache(maxsize=1 << 14)
def formula_of(statement: Term) -> Formula:
    name, parts = operator_of(statement), arguments(statement)
    if name in _KINDS:
        return Formula(_KINDS[name], tuple(map(formula_of, parts)))
    if name in ("not", "!="):
        return negated(formula_of(parts[0] if name == "not" else op("=", *parts)))
    return Formula("Atom", atom=statement)


def impossible(case: Case) -> Formula:
    """That the case does not arise."""
    formula = ABSURD
    for atom, truth in reversed(list(case.items())):
        literal = formula_of(atom) if truth else negated(formula_of(atom))
        formula = Formula("Implies", (literal, formula))
    return formula


def atoms_in(formula: Formula) -> list[Term]:
    return [formula.atom] if formula.atom else [e for part in formula.parts for e in atoms_in(part)]


def _value(formula: Formula, case: Case) -> tuple[bool | None, list[Term]]:
    """Its truth, with the atoms that settle it; or None, with those that still could."""
    if formula.atom or not formula.parts:
        return (case.get(formula.atom), [formula.atom]) if formula.atom else (False, [])
    decisive = formula.kind != "And"
    (left, first), second_part = _value(formula.parts[0], case), formula.parts[1]
    left = not left if formula.kind == "Implies" and left is not None else left
    if left is decisive:
        return decisive, first
    right, second = _value(second_part, case)
    if right is decisive:
        return decisive, second
    if None in (left, right):
        return None, first * (left is None) + second * (right is None)
    return not decisive, first + second


@dataclass(frozen=True)
class Tree:
    """It splits on `atom`, if it has one. It reads only `atoms`, and breaks only `formulas`."""

    atoms: frozenset[Term]
    formulas: frozenset[int]
    atom: Term | None = None
    branches: tuple["Tree", ...] = ()


class NoSplit(Exception):
    """No way was found to rule out one of the cases."""


class Splitter:
    """Where all formulas hold, `learn` gives more: one that fails there, or some to split on.

    Once the cases are many, `glance` is asked before each choice, and may give one that fails.
    """

    def __init__(self, formulas: Sequence[Formula], learn: Teacher, glance: Teacher) -> None:
        self.formulas, self._learn, self._glance = list(formulas), learn, glance
        self._count = 0

    def tree(self, case: Case) -> Tree:
        self._count += 1
        if self._count > MOST_CASES:
            raise NoSplit
        values = [_value(each, case) for each in self.formulas]
        for place, (truth, atoms) in enumerate(values):
            if truth is False:
                return Tree(frozenset(atoms), frozenset([place]))
        undecided = [atoms for truth, atoms in values if truth is None]
        is_choice = self._count > FEW_CASES and all(len(each) > 1 for each in undecided)
        more = self._learn(case) if not undecided else self._glance(case) if is_choice else []
        if more:
            self.formulas += more
            return self.tree(case)
        atom, branches = min(undecided, key=len)[0], []
        for truth in (True, False):
            branches.append(self.tree({**case, atom: truth}))
            if atom not in branches[-1].atoms:
                return branches[-1]
        yes, no = branches
        return Tree((yes.atoms | no.atoms) - {atom}, yes.formulas | no.formulas, atom, (yes, no))
