"""Carries theorems from one process to another, as the steps that made them.

To unpack a theorem is to have this process's kernel take those steps again, with its own Z3 and
SymPy. So nothing is believed of the other process, and only its search is saved.
"""

import io
import pickle
from collections.abc import Callable
from typing import Any

from proofcheck import kernel
from proofcheck.certify.shapes import arguments, head_of
from proofcheck.kernel import Theorem, terms
from proofcheck.kernel.solver import Solver
from proofcheck.kernel.terms import BOOL, INT, REAL, App, Const, Lam, Num, Op, Term, Type, Var
from proofcheck.prover.budget import LINEAR_RLIMIT, NONLINEAR_RLIMIT, GaveUp

# A function, and the arguments from which it makes an object again.
Recipe = tuple[Callable[..., Any], tuple[Any, ...]]
_SOLVER = object()


def pack(value: object) -> bytes:
    """The value may be plain data with terms and theorems in it."""
    packed = io.BytesIO()
    _Packer(packed).dump(value)
    return packed.getvalue()


def unpack(packed: bytes, solver: Solver) -> Any:
    """Raises `GaveUp` if Z3 does not find a step again."""
    unpacker = _Unpacker(io.BytesIO(packed))
    unpacker.solver = solver
    return unpacker.load()


class _Packer(pickle.Pickler):
    """Pickles theorems as the steps that made them."""

    def persistent_id(self, value: object) -> str | None:
        return "solver" if value is _SOLVER else None

    def reducer_override(self, value: object) -> Any:
        match value:
            case Theorem():
                return _of_theorem(value)
            case Term():
                return _of_term(value)
            case Type(name, argument, result):
                return (terms.arrow, (argument, result)) if result else (_base_type, (name,))
        return NotImplemented


class _Unpacker(pickle.Unpickler):
    """Makes pickled theorems again, with the `solver` of this process."""

    solver: Solver

    def persistent_load(self, name: str) -> Solver:
        return self.solver


def _of_term(term: Term) -> Recipe:
    match term:
        case App(head, args):
            return terms.app, (head, *args)
        case Var(name):
            return terms.var, (name, term.type)
        case Num(value):
            return terms.num, (value, term.type)
        case Const(name, body):
            return terms.define, (name, body)
        case Op(name):
            return _operator, (name, term.type)
    assert isinstance(term, Lam) and term.type.argument is not None
    variable = terms.var("~packed", term.type.argument)
    while variable in term.free:
        variable = terms.var(f"{variable.name}'", variable.type)
    return terms.lam, (variable, terms.app(term, variable))


def _of_theorem(theorem: Theorem) -> Recipe:
    rule, statement, premises = theorem.rule, theorem.statement, theorem.premises
    match rule:
        case "assume":
            return kernel.assume, (statement,)
        case "reflexive" | "unfold":
            return getattr(kernel, rule), arguments(statement)[:1]
        case "specialize":
            return kernel.specialize, (*premises, *theorem.arguments)
        case "congruence":
            return kernel.congruence, theorem.arguments
        case "axiom":
            return kernel.axiom, tuple(theorem.trusts)
        case "strict_mean_value":
            return kernel.mean_value, (*theorem.arguments, True)
        case "smt" if theorem.evidence:
            return _by_z3, (_SOLVER, premises, statement, theorem.evidence.kind)
        case "polynomial" if theorem.evidence:
            # The identity has a multiple of each premise added to its right side, in order.
            right, combination = arguments(theorem.evidence.goal)[1], []
            for premise in reversed(premises):
                right, multiple = arguments(right)
                combination.append((arguments(multiple)[0], premise))
            return kernel.polynomial, (statement, combination[::-1])
    return getattr(kernel, rule), (*theorem.arguments, *premises)


def _base_type(name: str) -> Type:
    return next(type for type in (INT, REAL, BOOL) if type.name == name)


def _operator(name: str, type: Type) -> Term:
    """The kernel gives out an operator only with its operands."""
    operands: list[Term] = []
    while type.argument and type.result and len(operands) < (1 if name == "choice" else 3):
        operands.append(terms.var("operand", type.argument))
        type = type.result
    return head_of(terms.op(name, *operands))


def _by_z3(solver: Solver, premises: tuple[Theorem, ...], goal: Term, mode: str) -> Theorem:
    limit = LINEAR_RLIMIT if mode == "linear" else NONLINEAR_RLIMIT
    theorem = kernel.smt(solver, premises, goal, mode, limit)
    if theorem is None:
        raise GaveUp("Z3 did not find a step again")
    return theorem
