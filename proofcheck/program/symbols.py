"""What a name can stand for. A symbol is its declaration, so two are equal only if they are one."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.errors import NOWHERE, Position

if TYPE_CHECKING:
    from proofcheck.program.forms import Form


@dataclass(eq=False)
class Declared:
    """`sort` is that of its value, once it has an argument for each of its `parameters`.

    One that is `random` can differ between outcomes.
    """

    name: str
    sort: ex.Sort
    parameters: tuple[Binder, ...] = field(default=(), repr=False)
    position: Position = field(default=NOWHERE, repr=False, kw_only=True)
    random: bool = field(default=False, repr=False, kw_only=True)

    @property
    def indexed(self) -> bool:
        """Whether it is written with square brackets, and always with all its arguments."""
        return bool(self.parameters)

    @property
    def partial(self) -> bool:
        """Whether a use of it may have no value."""
        return any(each.bounds for each in self.parameters)

    @cached_property
    def full_sort(self) -> ex.Sort:
        sort = self.sort
        for parameter in reversed(self.parameters):
            sort = ex.Arrow(parameter.variable.sort, sort)
        return sort


@dataclass(eq=False)
class Variable(Declared):
    """A given, a parameter or a bound variable. No other variable in sight has its `name`.

    `label` is the name that the text uses. One that `is_open` comes from `define c = ?`.
    """

    label: str = field(default="", repr=False, kw_only=True)
    is_open: bool = field(default=False, repr=False, kw_only=True)

    @property
    def is_numeric(self) -> bool:
        return self.sort in ("integer", "real")

    @property
    def is_scalar(self) -> bool:
        return self.is_numeric and not (self.parameters or self.random or self.is_open)


@dataclass(frozen=True)
class Binder:
    """A variable, with the two ends of its range or with none."""

    variable: Variable
    bounds: tuple[Form, ...] = ()


@dataclass(eq=False, kw_only=True, repr=False)
class Definition(Declared):
    """A recursion has a `counter`, and its body is `base if counter <= 0 else step`.

    `givens` are those in sight of it. `mentions` is all that its text leads to, and `averages`
    says whether an expectation is among that.
    """

    source: tree.Define
    body: Form
    givens: tuple[Variable | Quantity, ...]
    counter: Variable | None = None
    mentions: frozenset[Symbol] = frozenset()
    averages: bool = False

    @property
    def indexed(self) -> bool:
        return self.source.indexed and bool(self.parameters)

    @cached_property
    def partial(self) -> bool:
        """A recursion is shown to be defined once. Any other is checked where it is used."""
        in_body = self.counter is None and self.body.partial
        return super().partial or in_body

    @property
    def is_portable(self) -> bool:
        """A definition that rests on its file's givens or algorithm stays in that file.

        Elsewhere the hypotheses under which it was shown to have a value would not be in force.
        """
        return not self.averages and all(isinstance(each, Definition) for each in self.mentions)


@dataclass(eq=False, kw_only=True, repr=False)
class Quantity(Declared):
    """What an algorithm names. Its first parameter is the round, which for a state starts at 0.

    `body` is the line that gives its value in a round, at `position`. A state also has an
    `initial` line, at `start`. It can depend on its own round's action only if `after_draw`.
    One that `is_hidden` has no name in the file: see `Process`.
    The author's round is greater by `lead`: with `w[t+1,i] = ...`, their `w[1,i]` is round 0 here.
    """

    algorithm: Algorithm
    role: Literal["adversary", "draw", "computed", "state"]
    body: Form | None = None
    initial: Form | None = None
    start: Position = NOWHERE
    after_draw: bool = False
    lead: int = 0
    is_hidden: bool = False

    @property
    def indices(self) -> tuple[Binder, ...]:
        return self.parameters[1:]


Symbol = Variable | Definition | Quantity


def lead_of(symbol: Symbol) -> int:
    return symbol.lead if isinstance(symbol, Quantity) else 0


@dataclass(eq=False, repr=False)
class Algorithm:
    """`ranges` are those of its first line, with the round first. `givens` are in sight of it.

    `quantities` are in the order in which they are declared, and `steps` in that in which a round
    gives them their values: a state is declared by its initial value, and updated later.
    """

    source: tree.Algorithm
    ranges: tuple[Binder, ...]
    givens: tuple[Variable | Quantity, ...]
    quantities: list[Quantity] = field(default_factory=list)
    steps: list[Quantity] = field(default_factory=list)
    process: Process | None = None

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def round(self) -> Binder:
        return self.ranges[0]

    @property
    def draw(self) -> Quantity | None:
        return self.process.action if self.process else None

    @property
    def lines(self) -> list[Form]:
        return [line for each in self.quantities for line in (each.initial, each.body) if line]

    @property
    def policies(self) -> list[Quantity]:
        lines = (each for each in self.source.lines if isinstance(each, tree.Adversary))
        names = {each.name for each in lines if each.is_policy}
        return [each for each in self.quantities if each.name in names]

    def with_role(self, role: str) -> list[Quantity]:
        return [each for each in self.quantities if each.role == role]


@dataclass(frozen=True, eq=False, repr=False)
class Drawn:
    """A line that draws: `choice` is picked with its `chance`, and gives `quantity` its `value`.

    The chances are a distribution just if the `condition` holds. `picked` is the choice that a
    round made, once the draws are joined.
    """

    quantity: Quantity
    choice: Binder
    chance: Form
    value: Form
    condition: Form
    picked: Form | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Process:
    """In each round, one of the actions is drawn with the chances in `distribution`.

    An algorithm names its `action`. Under a `process` line, the distribution is a given.
    If a round draws from a law, or more than once, then the action stands for all its `draws`
    together, it and its distribution are hidden, and what the author names is computed from it.
    """

    distribution: Variable | Quantity
    action: Quantity | None = None
    draws: tuple[Drawn, ...] = ()

    @property
    def rounds(self) -> Form:
        return self.distribution.parameters[0].bounds[1]

    @property
    def actions(self) -> Form:
        return self.distribution.parameters[1].bounds[1]

    @property
    def named_draws(self) -> list[Quantity]:
        """What the author's `draw` lines name."""
        return [each.quantity for each in self.draws] or [*filter(None, [self.action])]


# The outcome, which an author never writes. No name in a file can be spelled this way.
OUTCOME_VARIABLE = Variable("ω", ex.OUTCOME)
