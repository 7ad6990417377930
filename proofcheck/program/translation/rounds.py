"""Compiles an algorithm to a recursion over the rounds.

Inside a round, a line sees the outcome only through three things: the earlier actions, the state
that the last round left, and, after the draw, this round's action. The equations that the author
wrote are then derived as theorems, and it is those that are certified.
"""

from dataclasses import dataclass
from functools import partial, reduce
from typing import assert_never

from proofcheck.certify.foundation import ACTION, PAST
from proofcheck.certify.shapes import OUTCOME, START, W, function_of, offset
from proofcheck.kernel.terms import (
    INT,
    REAL,
    Const,
    Term,
    Var,
    app,
    arrow,
    define,
    lam,
    num,
    op,
    substitute,
    var,
)
from proofcheck.program import forms as fm
from proofcheck.program.forms import Algorithm, Process, Quantity
from proofcheck.program.translation.shapes import ambient_of, parameters_of, type_of, variable_of
from proofcheck.program.translation.translator import Translator
from proofcheck.syntax.errors import InputError

LARGEST_LINE = 200_000
# All the state variables in one function: of the variable's number and its two indices.
STATE = arrow(INT, INT, INT, REAL)
_PAST, _ACTION, _STATE = var("~past", OUTCOME), var("~action", INT), var("~state", STATE)
_TAG, _INDICES = var("~tag", INT), (var("~first", INT), var("~second", INT))
_NIL = num(0, INT)


@dataclass(frozen=True)
class Denotation:
    """What a symbol stands for: a `term` that takes its written arguments, with `W` if random.

    A defined constant has `sides`: the right sides of the equations that its author wrote, if
    unfolding it does not give them. A line of an algorithm has the update written out for each
    state that it `reads_updated`.
    """

    term: Term
    parameters: tuple[Var, ...] = ()
    sides: tuple[Term, ...] = ()
    reads_updated: tuple[Quantity, ...] = ()


def _stand_in(quantity: Quantity, mark: str = "") -> Var:
    return var(f"~{quantity.name}{mark}", type_of(quantity.full_sort))


class RoundCompiler:
    """Compiles one algorithm. Its lines are first read with a stand-in for each quantity."""

    def __init__(self, algorithm: Algorithm, outside: Translator, state_of: Const) -> None:
        self.algorithm, self.outside, self.state_of = algorithm, outside, state_of
        self.states = algorithm.with_role("state")
        self.t = variable_of(algorithm.round.variable)
        self.k = outside.term(algorithm.process.actions) if algorithm.process else num(1, INT)
        self.stand_ins = {quantity: _stand_in(quantity) for quantity in algorithm.quantities}
        # A state that is read after this round's update has a second stand-in.
        self.updated = {state: _stand_in(state, " updated") for state in self.states}
        self.inside = Translator(self._denotation, outside.is_fixed)
        starts = ((state, state.initial) for state in self.states if state.initial)
        self.initial = {state: self.inside.term(start, "real") for state, start in starts}
        self.bodies: dict[Quantity, Term] = {}
        self._read_updated: dict[Quantity | None, tuple[Quantity, ...]] = {}
        for quantity in algorithm.steps:
            if quantity.body and not quantity.is_hidden:
                self.bodies[quantity] = self._line(quantity.body, quantity)
        if (process := algorithm.process) and process.draws:
            assert isinstance(process.distribution, Quantity)
            self.bodies[process.distribution] = self._joint_chances(process)

    def _denotation(self, use: fm.Use) -> Term:
        if not isinstance(use.symbol, Quantity):
            return self.outside.denotation(use)
        if use.symbol.role == "state" and use.arguments[0] == fm.Use(self.algorithm.round.variable):
            return self.updated[use.symbol]
        return self.stand_ins[use.symbol]

    def _line(self, form: fm.Form, quantity: Quantity | None = None) -> Term:
        term = self.inside.term(form, quantity.sort if quantity else "real")
        read = tuple(state for state in self.states if self.updated[state] in term.free)
        self._read_updated[quantity] = read
        updates = {
            self.updated[state]: function_of(parameters_of(state), self.bodies[state])
            for state in read
        }
        return substitute(term, updates)

    def _joint_chances(self, process: Process) -> Term:
        """The product of the draws' chances, with the lines from the first draw on written out."""
        assert process.action is not None
        chances = []
        for drawn in process.draws:
            assert drawn.picked is not None
            picked = {variable_of(drawn.choice.variable): self.inside.term(drawn.picked)}
            chances.append(substitute(self._line(drawn.chance), picked))
        product = reduce(partial(op, "*"), chances)
        steps = self.algorithm.steps
        for quantity in reversed(steps[steps.index(process.action) + 1 :]):
            if quantity.role == "computed":
                line = function_of(parameters_of(quantity), self.bodies[quantity])
                product = substitute(product, {self.stand_ins[quantity]: line})
        _, choice = parameters_of(process.distribution)
        return substitute(product, {self.stand_ins[process.action]: lam(self.t, choice)})

    def _slot(self, state: Quantity) -> tuple[Term, ...]:
        """The arguments at which the packed state holds it. An index that it lacks is 0."""
        _, *indices = parameters_of(state)
        padding = [_NIL] * (len(_INDICES) - len(indices))
        return num(self.states.index(state), INT), *indices, *padding

    def _within_round(self) -> dict[Var, Term]:
        """Each quantity as a function of its indices, in terms of past, action and state."""
        values: dict[Var, Term] = {}
        for quantity, stand_in in self.stand_ins.items():
            parameters = parameters_of(quantity)
            match quantity.role:
                case "state":
                    value = app(_STATE, *self._slot(quantity))
                case "computed":
                    value = substitute(self.bodies[quantity], values)
                case "draw":
                    value = _ACTION
                case "adversary":
                    value = app(variable_of(quantity), _PAST, *parameters)
                case _:
                    assert_never(quantity.role)
            values[stand_in] = function_of(parameters, value)
            if value.size > LARGEST_LINE:
                message = "with earlier lines written out, this is too large."
                raise InputError(message, quantity.position)
        return values

    def _packed(self, bodies: list[Term]) -> Term:
        """One function of a state variable's number and indices, from a body for each."""
        result: Term = num(0)
        for number, state in reversed(list(enumerate(self.states))):
            _, *indices = parameters_of(state)
            body = substitute(bodies[number], dict(zip(indices, _INDICES, strict=False)))
            result = op("if", op("=", _TAG, num(number, INT)), body, result)
        return function_of((_TAG, *_INDICES), result)

    def _terms(self) -> dict[Var, Term]:
        """For each stand-in, its constant on the outcome `W`."""
        t, name = self.t, self.algorithm.name
        givens = (*self.algorithm.givens, *self.algorithm.with_role("adversary"))
        values = self._within_round()
        first = self._packed([self.initial[state] for state in self.states])
        updates = [substitute(self.bodies[state], values) for state in self.states]
        later = function_of((_PAST, _ACTION, t, _STATE), self._packed(updates))
        ambient = ambient_of(givens, first, later, self.k)
        start = app(define(f"{name} start", function_of(ambient, first)), *ambient)
        step = app(define(f"{name} step", function_of(ambient, later)), *ambient)
        state_at = partial(app, self.state_of, self.k, start, step, W)
        seen = {
            _PAST: app(PAST, W, offset(t, -1)),
            _ACTION: app(ACTION, self.k, W, t),
            _STATE: state_at(offset(t, -1)),
        }
        terms: dict[Var, Term] = {}
        for quantity, stand_in in self.stand_ins.items():
            parameters = parameters_of(quantity)
            if quantity.role == "draw":
                terms[stand_in] = app(ACTION, self.k, W)
                continue
            if quantity.role == "state":
                body = state_at(t, *self._slot(quantity))
            else:
                body = substitute(app(values[stand_in], *parameters), seen)
            leading = (*ambient_of(givens, body), W)
            constant = define(quantity.name, function_of((*leading, *parameters), body))
            terms[stand_in] = app(constant, *leading)
        return terms

    def compiled(self) -> dict[Quantity, Denotation]:
        general = self._terms()
        # With no draw nothing is random, and one outcome stands for all.
        outcome = {W: W if self.algorithm.process else START}
        denotations = {}
        for quantity, stand_in in self.stand_ins.items():
            lines = (self.initial.get(quantity), self.bodies.get(quantity))
            sides = tuple(substitute(line, general) for line in lines if line)
            term = substitute(general[stand_in], outcome)
            read = self._read_updated.get(quantity, ())
            denotations[quantity] = Denotation(term, parameters_of(quantity), sides, read)
        return denotations
