"""Compiles an algorithm to a recursion over the rounds.

Inside a round, a line sees the outcome only through three things: the earlier actions, the state
that the last round left, and, after the draw, this round's action. So every quantity is adapted
by construction. The equations that the author wrote are then derived as theorems.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import assert_never

from proofcheck.certify.shapes import OUTCOME, START, W, function_of, offset, type_of, variable_of
from proofcheck.certify.translator import (
    Denotation,
    Meaning,
    Obligation,
    Translator,
    ambient_of,
    guarded,
)
from proofcheck.kernel.terms import (
    INT,
    REAL,
    Term,
    Var,
    app,
    arrow,
    define,
    num,
    op,
    substitute,
    var,
)
from proofcheck.program import forms as fm
from proofcheck.program.symbols import Algorithm, Quantity
from proofcheck.syntax.errors import InputError

LARGEST_LINE = 200_000
# All the state variables in one function: of the variable's number and its two indices.
STATE = arrow(INT, INT, INT, REAL)
_PAST, _ACTION, _STATE = var("~past", OUTCOME), var("~action", INT), var("~state", STATE)
_SLOTS = (var("~tag", INT), var("~first", INT), var("~second", INT))
_NIL = num(0, INT)


@dataclass(frozen=True)
class Compiled:
    denotations: Mapping[Quantity, Denotation]
    obligations: tuple[Obligation, ...]


def compile_algorithm(algorithm: Algorithm, outside: Translator) -> Compiled:
    return _RoundCompiler(algorithm, outside).compiled()


class _RoundCompiler:
    """The lines are first read with a variable, its stand-in, for each quantity."""

    def __init__(self, algorithm: Algorithm, outside: Translator) -> None:
        self.algorithm, self.outside = algorithm, outside
        self.states = algorithm.with_role("state")
        self.t = variable_of(algorithm.round.variable)
        self.k = outside.term(algorithm.process.actions) if algorithm.process else num(1, INT)
        self.stand_ins = {e: var(f"~{e.name}", type_of(e.full_sort)) for e in algorithm.quantities}
        self.declared = {
            each: Denotation(stand_in, *outside.parameters(each))
            for each, stand_in in self.stand_ins.items()
        }
        inside = Translator(self._denotation)
        self.initial = {e: inside.meaning(e.initial, "real") for e in self.states if e.initial}
        self.bodies: dict[Quantity, Meaning] = {}
        for each in algorithm.steps:
            if each.body:
                self.bodies[each] = inside.meaning(each.body, each.sort)

    def _denotation(self, use: fm.Use) -> Denotation:
        if not isinstance(use.symbol, Quantity):
            return self.outside.denotation(use)
        declared = self.declared[use.symbol]
        if use.symbol.role == "state" and use.arguments[0] == fm.Use(self.algorithm.round.variable):
            # It is read after this round's update.
            updated = function_of(declared.parameters, self.bodies[use.symbol].term)
            return replace(declared, term=updated)
        return declared

    def _slot(self, state: Quantity) -> tuple[Term, ...]:
        indices = self.declared[state].parameters[1:]
        return (num(self.states.index(state), INT), *indices, _NIL, _NIL)[:3]

    def _within_round(self) -> dict[Var, Term]:
        """Each quantity as a function of its indices, in terms of past, action and state."""
        values: dict[Var, Term] = {}
        for each, stand_in in self.stand_ins.items():
            parameters = self.declared[each].parameters
            match each.role:
                case "state":
                    value = app(_STATE, *self._slot(each))
                case "computed":
                    value = substitute(self.bodies[each].term, values)
                case "draw":
                    value = _ACTION
                case "adversary":
                    value = app(variable_of(each), _PAST, *parameters)
                case _:
                    assert_never(each.role)
            values[stand_in] = function_of(parameters, value)
            if value.size > LARGEST_LINE:
                raise InputError(
                    "with earlier lines written out, this is too large.", each.position
                )
        return values

    def _packed(self, bodies: list[Term]) -> Term:
        """One function of a state variable's number and indices, from a body for each."""
        result: Term = num(0)
        for number, state in reversed(list(enumerate(self.states))):
            indices = dict(zip(self.declared[state].parameters[1:], _SLOTS[1:], strict=False))
            chosen = op("=", _SLOTS[0], num(number, INT))
            result = op("if", chosen, substitute(bodies[number], indices), result)
        return function_of(_SLOTS, result)

    def _terms(self) -> dict[Var, Term]:
        """For each stand-in, its constant on the outcome `W`."""
        t, name, library = self.t, self.algorithm.name, self.outside.library
        givens = (*self.algorithm.givens, *self.algorithm.with_role("adversary"))
        values = self._within_round()
        first = self._packed([self.initial[each].term for each in self.states])
        updates = [substitute(self.bodies[each].term, values) for each in self.states]
        later = function_of((_PAST, _ACTION, t, _STATE), self._packed(updates))
        ambient = ambient_of(givens, [first, later, self.k])
        start = app(define(f"{name} start", function_of(ambient, first)), *ambient)
        step = app(define(f"{name} step", function_of(ambient, later)), *ambient)
        state_at = partial(library, "state_of", self.k, start, step, W)
        seen = {
            _PAST: library("past_of", W, offset(t, -1)),
            _ACTION: library("action_of", self.k, W, t),
            _STATE: state_at(offset(t, -1)),
        }
        terms: dict[Var, Term] = {}
        for each, stand_in in self.stand_ins.items():
            parameters = self.declared[each].parameters
            if each.role == "draw":
                terms[stand_in] = library("action_of", self.k, W)
                continue
            if each.role == "state":
                body = state_at(t, *self._slot(each))
            else:
                body = substitute(app(values[stand_in], *parameters), seen)
            leading = (*ambient_of(givens, [body]), W)
            constant = self.outside.constant(each, function_of((*leading, *parameters), body))
            terms[stand_in] = app(constant, *leading)
        return terms

    def compiled(self) -> Compiled:
        general = self._terms()
        # With no draw nothing is random, and one outcome stands for all.
        outcome = {W: W if self.algorithm.process else START}
        actual = {stand_in: substitute(term, outcome) for stand_in, term in general.items()}
        denotations, obligations = {}, list[Obligation]()
        for each, declared in self.declared.items():
            initial, body = self.initial.get(each), self.bodies.get(each)
            sides = tuple(substitute(line.term, general) for line in (initial, body) if line)
            denotations[each] = replace(declared, term=actual[self.stand_ins[each]], sides=sides)
            t, *indices = declared.parameters
            rounds, *ranges = (in_range.term for in_range in declared.obligations)
            if initial:
                obligations += guarded(initial.obligations, *indices, *ranges)
            if body:
                inner = [replace(o, term=substitute(o.term, actual)) for o in body.obligations]
                obligations += guarded(
                    inner, t, *indices, rounds, op(">=", t, num(1, INT)), *ranges
                )
        return Compiled(denotations, tuple(obligations))
