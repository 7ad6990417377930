"""Core records: a result and all that is declared for it, as core terms.

Anyone may build one. It is checked as it is printed, and says no more than its print does.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from proofcheck.certify.foundation import IS_PROCESS
from proofcheck.certify.operators import apply, unfolded
from proofcheck.certify.shapes import START, W, closed, head_of, in_range
from proofcheck.kernel.terms import Term, Var, app, lam, op, require, substitute


class Record:
    def __post_init__(self) -> None:
        """What has been checked of a record must stay true of it, so no part may change."""
        is_frozen = all(
            isinstance(e, tuple | str | bool | Term | Record | None) for e in vars(self).values()
        )
        require(is_frozen, "a record holds a list, or something else that can change")


@dataclass(frozen=True)
class Parameter(Record):
    """A local variable, with the two ends of its range or with none."""

    variable: Var
    ends: tuple[Term, ...] = ()

    @property
    def introduced(self) -> tuple[Term, ...]:
        return in_range(self.variable, *map(unfolded, self.ends))


@dataclass(frozen=True, eq=False)
class Symbol(Record):
    """A name for `term`, which is a function of the `parameters` and has `W` if it is random.

    Here and below, `uses` are the definitions that the record's own terms name.
    """

    name: str
    term: Term
    parameters: tuple[Parameter, ...] = ()
    uses: tuple[Definition, ...] = ()

    @property
    def entry(self) -> Term:
        """The symbol at its own parameters, such as P[t,i]."""
        return app(self.term, *(each.variable for each in self.parameters))


@dataclass(frozen=True, eq=False)
class Given(Symbol):
    """Its term is a variable, which is applied to `W` if it is random."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Definition(Symbol):
    """A recursion has a `counter` among its parameters. A family is written with brackets."""

    body: Term
    is_family: bool = False
    counter: Var | None = None

    @property
    def in_sight(self) -> tuple[Definition, ...]:
        """The definitions that its body may name."""
        return (self, *self.uses) if self.counter else self.uses


@dataclass(frozen=True, eq=False)
class Quantity(Symbol):
    """What a line of an algorithm names. Its first parameter is the round."""

    @property
    def is_fixed(self) -> Term:
        """On every outcome, its value is that before any draw."""
        same = op("=", self.entry, substitute(self.entry, {W: START}))
        variables = (each.variable for each in self.parameters)
        ranges = (op("and", *each.introduced[1:]) for each in self.parameters)
        return apply("fixed", closed(same, [W, *variables, *ranges]))


@dataclass(frozen=True, eq=False)
class Assumption(Record):
    name: str | None
    statement: Term
    uses: tuple[Definition, ...] = ()


class Frame(NamedTuple):
    """In each round t of `rounds`, action a of `actions` is drawn with `chances(w, t, a)`."""

    rounds: Term
    actions: Term
    chances: Term

    @property
    def is_process(self) -> Term:
        return unfolded(app(IS_PROCESS, *self))


@dataclass(frozen=True, eq=False)
class Process(Record):
    """Any way of drawing: the `chances` are a given, and are assumed to be a distribution."""

    chances: Given

    @property
    def frame(self) -> Frame:
        rounds, actions = self.chances.parameters
        return Frame(rounds.ends[1], actions.ends[1], lam(W, self.chances.term))


@dataclass(frozen=True, eq=False)
class Line(Record):
    quantity: Quantity


@dataclass(frozen=True, eq=False)
class Adversary(Line):
    """The `strategy` is a variable of its own: any function of the past and the indices."""

    strategy: Var


@dataclass(frozen=True, eq=False)
class Start(Line):
    """The value of a state before the first round."""

    value: Term


@dataclass(frozen=True, eq=False)
class Assignment(Line):
    value: Term


@dataclass(frozen=True, eq=False)
class DrawArm(Line):
    source: Quantity


@dataclass(frozen=True, eq=False)
class DrawCoin(Line):
    mean: Term


@dataclass(frozen=True, eq=False)
class DrawTable(Line):
    """The `choice` is picked with its `chance`, and gives the quantity its `value`."""

    choice: Parameter
    chance: Term
    value: Term


@dataclass(frozen=True, eq=False)
class Algorithm(Record):
    """The first of the `indices` is the round. A `frame` has one action for all a round's draws."""

    name: str
    indices: tuple[Parameter, ...]
    lines: tuple[Line, ...]
    frame: Frame | None = None
    uses: tuple[Definition, ...] = ()


Declaration = Given | Assumption | Process | Algorithm


@dataclass(frozen=True, eq=False)
class Setting(Record):
    """What a file has declared above a result, in order."""

    declarations: tuple[Declaration, ...]


@dataclass(frozen=True, eq=False)
class Result(Record):
    name: str
    setting: Setting
    own: tuple[Given | Assumption, ...]
    conclusion: Term
    uses: tuple[Definition, ...] = ()

    @property
    def statement(self) -> Term:
        """For all values of the variables, the hypotheses imply the conclusion."""
        declarations = (*self.setting.declarations, *self.own)
        variables = [variable for each in declarations for variable in variables_of(each)]
        hypotheses = [hypothesis for each in declarations for hypothesis in hypotheses_of(each)]
        return closed(unfolded(self.conclusion), [*variables, *hypotheses])


def variables_of(declaration: Declaration) -> list[Term]:
    match declaration:
        case Given(term=term) | Process(Given(term=term)):
            return [head_of(term)]
        case Algorithm(lines=lines):
            return [line.strategy for line in lines if isinstance(line, Adversary)]
    return []


def hypotheses_of(declaration: Declaration) -> list[Term]:
    match declaration:
        case Assumption(statement=statement):
            return [unfolded(statement)]
        case Process(frame=frame):
            return [frame.is_process]
    return []
