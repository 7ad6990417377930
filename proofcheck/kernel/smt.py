"""The SMT rule, and the translation that it trusts.

The translation only ever forgets: what it does not interpret becomes an unknown function, so
`unsat` means that the goal follows, and `sat` means nothing. Z3 never sees a quantifier, a
division, a power, a float or a name that an author chose.
"""

import re
from collections.abc import Hashable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from proofcheck.kernel.arithmetic import constant, literal_power
from proofcheck.kernel.solver import Solver
from proofcheck.kernel.terms import (
    BOOL,
    INT,
    REAL,
    App,
    KernelError,
    Lam,
    Term,
    Type,
    operator_of,
    require,
)
from proofcheck.kernel.theorem import Evidence, Theorem, derive

# "linear" leaves products of unknowns uninterpreted, and "nonlinear" multiplies them. "real" also
# forgets that integers are whole and that functions are functions, which suits Z3's nlsat.
MODES = ("linear", "nonlinear", "real")
_SYMBOLS = {"neg": "-", "!=": "distinct", "->": "=>", "if": "ite", "real": "to_real"}
_INTERPRETED = {"+", "-", "*", "=", "<", "<=", ">", ">=", "and", "or", "not", *_SYMBOLS}


def smt(
    solver: Solver, premises: Sequence[Theorem], goal: Term, mode: str, budget: int
) -> Theorem | None:
    """The goal, from those of the premises that Z3 needed, if it finds it within `budget`."""
    require(type(solver) is Solver and mode in MODES, "not a solver and a mode")
    used = _needed(solver, premises, goal, mode, budget)
    if used is None:
        return None
    # Z3 has named too few premises in nonlinear arithmetic, so there they must suffice alone.
    is_doubtful = mode != "linear" and len(used) < len(premises)
    if is_doubtful and _needed(solver, used, goal, mode, budget) is None:
        used = list(premises)
    evidence = Evidence("Z3", mode, tuple(each.statement for each in used), goal)
    return derive("smt", goal, used, trusting=["Z3"], evidence=evidence)


def _needed(
    solver: Solver, premises: Sequence[Theorem], goal: Term, mode: str, budget: int
) -> list[Theorem] | None:
    """The premises that Z3 names, if it finds that the goal follows."""
    problem = script([premise.statement for premise in premises], goal, mode)
    check = "(check-sat-using qfnra-nlsat)" if mode == "real" else "(check-sat)"
    limited = f"(set-option :rlimit {budget:d}){check}(set-option :rlimit 0)"
    answer = solver.solve(problem + limited, isolated=mode != "linear")
    if answer.strip() in ("sat", "unknown"):
        return None
    found = re.fullmatch(r"unsat\s+\(([p\d\s]*)\)\s*", answer)
    if not found:
        raise KernelError(f"Z3 gave no answer, but: {answer.strip()[:200]}")
    return [premises[index] for index in sorted(int(name[1:]) for name in found[1].split())]


def script(premises: Sequence[Term], goal: Term, mode: str) -> str:
    """SMT-LIB declarations and assertions that are unsatisfiable only if the goal follows."""
    translation = _Translation(mode)
    lines = [
        f"(assert (! {translation.text(premise)} :named p{number}))"
        for number, premise in enumerate(premises)
    ]
    lines.append(f"(assert (not {translation.text(goal)}))")
    return "\n".join(translation.declarations + lines)


class _Translation:
    def __init__(self, mode: str) -> None:
        self.mode = mode
        self.declarations: list[str] = []
        self.sorts = {BOOL: "Bool", REAL: "Real", INT: "Real" if mode == "real" else "Int"}
        self.functions: dict[Hashable, str] = {}
        self.texts: dict[Term, str] = {}

    def sort(self, type: Type) -> str:
        if type not in self.sorts:
            self.sorts[type] = f"S{len(self.sorts)}"
            self.declarations.append(f"(declare-sort {self.sorts[type]} 0)")
        return self.sorts[type]

    def text(self, term: Term) -> str:
        if term not in self.texts:
            self.texts[term] = self._translate(term)
        return self.texts[term]

    def _translate(self, term: Term) -> str:
        if (value := constant(term)) is not None:
            return self._numeral(value, term.type)
        if self.mode != "linear" and (power := literal_power(term)):
            one = self._numeral(Fraction(1), term.type)
            return f"(let ((b {self.text(power[0])})) (* {one} {one}{' b' * power[1]}))"
        name = operator_of(term)
        if not isinstance(term, App) or not self._interprets(name, term.args):
            return self._unknown(term)
        if name == "real" and self.mode == "real":
            return self.text(term.args[0])
        return f"({_SYMBOLS.get(name, name)} {' '.join(map(self.text, term.args))})"

    def _interprets(self, name: str, args: tuple[Term, ...]) -> bool:
        if name == "*" and self.mode == "linear":
            return any(constant(arg) is not None for arg in args)
        if self.mode == "real" and any(arg.type.result for arg in args):
            return False
        return name in _INTERPRETED

    def _numeral(self, value: Fraction, type: Type) -> str:
        # Python refuses to print a long integer, but not a long decimal.
        digits, divisor = str(Decimal(abs(value.numerator))), str(Decimal(value.denominator))
        if self.sort(type) == "Real":
            digits = f"{digits}.0" if divisor == "1" else f"(/ {digits}.0 {divisor}.0)"
        return f"(- {digits})" if value.numerator < 0 else digits

    def _unknown(self, term: Term) -> str:
        shape, args = (term, ()) if self.mode == "real" else _shape(term)
        if shape not in self.functions:
            self.functions[shape] = f"f{len(self.functions)}"
            signature = f"({' '.join(self.sort(arg.type) for arg in args)}) {self.sort(term.type)}"
            self.declarations.append(f"(declare-fun {self.functions[shape]} {signature})")
        name = self.functions[shape]
        return f"({name} {' '.join(map(self.text, args))})" if args else name


@lru_cache(maxsize=1 << 16)
def _shape(term: Term) -> tuple[Hashable, tuple[Term, ...]]:
    """The term with its maximal closed proper subterms cut out, and those subterms.

    Terms of one shape are one function of what was cut out, so they may share a symbol.
    """
    holes: list[Term] = []

    def cut(part: Term) -> Hashable:
        if part.loose:
            return outline(part)
        holes.append(part)
        return part.type

    def outline(part: Term) -> Hashable:
        if isinstance(part, App):
            is_variable = part.head.free or part.head.loose
            head = cut(part.head) if is_variable else part.head
            return (App, head, *map(cut, part.args))
        return (Lam, part.type, cut(part.body)) if isinstance(part, Lam) else part

    return outline(term), tuple(holes)
