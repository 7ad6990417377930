"""Symbols, which are what a name can stand for, and forms, which are expressions made of symbols.

Each is defined through the other: a form uses symbols, and a symbol's ranges and body are forms.
A symbol is its declaration, so two are equal only if they are one.

A probability is an expectation, an indicator is an `If`, a chain is a conjunction, and each binder
has a node of its own. `Form` is closed: whoever matches on it ends with `assert_never`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, reduce
from typing import Literal, assert_never, cast

from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.errors import NOWHERE, Position
from proofcheck.syntax.operators import BIG_OPERATORS, OPERATORS, Operation, Reduction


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


@dataclass(frozen=True)
class Resolved:
    """`source` is the text that it was read from, if it still says just what that text says.

    `shorthand` is the text, such as `log2(x)`, that it spells out or is a nameless part of.
    One that `is_expanded` stands for a `let`.
    """

    is_expanded: bool = field(default=False, compare=False, repr=False, kw_only=True)
    shorthand: ex.Expr | None = field(default=None, compare=False, repr=False, kw_only=True)
    source: ex.Expr | None = field(default=None, compare=False, repr=False, kw_only=True)
    position: Position = field(default=NOWHERE, compare=False, repr=False, kw_only=True)

    @cached_property
    def sort(self) -> ex.Sort:
        return _sort(cast(Form, self))

    @cached_property
    def size(self) -> int:
        return 1 + sum(child.size for child in children(cast(Form, self)))

    @cached_property
    def free(self) -> frozenset[Symbol]:
        """The symbols that it names and does not bind."""
        found = frozenset[Symbol]().union(*(child.free for child in children(cast(Form, self))))
        if isinstance(self, Use | Fixed):
            return found | {self.symbol}
        if isinstance(self, Under):
            return found.union(self.givens)
        return found - {self.binder.variable} if isinstance(self, Binding) else found

    @cached_property
    def mentions(self) -> frozenset[Symbol]:
        """Its free symbols, and those of the definitions and the ranges that they lead to."""
        return self.free.union(*map(_behind, self.free))

    @cached_property
    def averages(self) -> bool:
        """Whether it, or a definition in it, looks at other outcomes than the present one."""
        if isinstance(self, Expectation | Known | Under):
            return True
        used = self.symbol if isinstance(self, Use) else None
        inside = any(child.averages for child in children(cast(Form, self)))
        return inside or (isinstance(used, Definition) and used.averages)

    @cached_property
    def random(self) -> bool:
        """Whether it speaks of the present outcome."""
        return _is_random(cast(Form, self))

    @cached_property
    def partial(self) -> bool:
        """Whether any part of it may have no value."""
        form = cast(Form, self)
        return _is_partial(form) or any(child.partial for child in children(form))


@dataclass(frozen=True)
class Number(Resolved):
    value: Fraction
    whole: bool


@dataclass(frozen=True)
class Use(Resolved):
    symbol: Symbol
    arguments: tuple[Form, ...] = ()


@dataclass(frozen=True)
class Apply(Resolved):
    operation: Operation
    arguments: tuple[Form, ...]


@dataclass(frozen=True)
class Power(Resolved):
    base: Form
    exponent: int


Sugar = Literal["ceil", "mod", "log2", "real power", "power of any base"]


@dataclass(frozen=True)
class Shorthand(Resolved):
    """It is written and certified as its `kind`, and has the value of its one child, `meaning`."""

    kind: Sugar
    operands: tuple[Form, ...]
    lower: Callable[[Shorthand], Form] = field(compare=False, repr=False)

    @cached_property
    def meaning(self) -> Form:
        return self.lower(self)


@dataclass(frozen=True)
class Compare(Resolved):
    """With `as_reals`, even two integers are compared as the real numbers that they are."""

    left: Form
    relation: str
    right: Form
    as_reals: bool = False


@dataclass(frozen=True)
class Not(Resolved):
    operand: Form


@dataclass(frozen=True)
class Logic(Resolved):
    """`and`, `or` or `->`. The left side guards the right side's definedness."""

    connective: str
    left: Form
    right: Form


@dataclass(frozen=True)
class If(Resolved):
    condition: Form
    then: Form
    otherwise: Form


@dataclass(frozen=True)
class Reduce(Resolved):
    """If it is `filtered`, its body is an `If`, and the terms where that fails are left out.

    A sum or a product is never filtered, since its body can be 0 or 1 there.
    """

    reduction: Reduction
    binder: Binder
    body: Form
    filtered: bool = False

    @property
    def term_and_filter(self) -> tuple[Form, Form | None]:
        if not self.filtered:
            return self.body, None
        assert isinstance(self.body, If)
        return self.body.then, self.body.condition


@dataclass(frozen=True)
class ForAll(Resolved):
    binder: Binder
    body: Form


@dataclass(frozen=True)
class Lambda(Resolved):
    binder: Binder
    body: Form
    result: ex.Sort


@dataclass(frozen=True)
class Expectation(Resolved):
    """Over all the draws, or over those after round `given`."""

    body: Form
    given: Form | None
    process: Process


@dataclass(frozen=True)
class Under(Resolved):
    """What the body, which is not random, would be if the `givens` had those `values`.

    A family's value is a `Lambda` over the family's own ranges. The values come from the `changes`,
    which are the author's equations, each under the `ForAll`s of the entries that it changes. The
    whole has a value only if each change has, and the file's `hypotheses` would still hold.
    """

    body: Form
    givens: tuple[Variable, ...]
    values: tuple[Form, ...]
    changes: tuple[Form, ...]
    hypotheses: tuple[Form, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Known(Resolved):
    body: Form
    round: Form
    process: Process


@dataclass(frozen=True)
class Fixed(Resolved):
    symbol: Quantity


@dataclass(frozen=True)
class Always(Resolved):
    """On every outcome; or on every one that has positive probability under `process`."""

    body: Form
    process: Process | None


Binding = Reduce | ForAll | Lambda
Numeric = Number | Use | Apply | Power | Shorthand | If | Reduce | Expectation
Statement = Compare | Not | Logic | ForAll | Known | Fixed | Always
Form = Numeric | Statement | Lambda | Under


def numeral(value: int) -> Form:
    number = Number(Fraction(abs(value)), whole=True)
    return Apply("neg", (number,)) if value < 0 else number


ZERO, ONE = numeral(0), numeral(1)
TRUE, FALSE = Compare(ZERO, "=", ZERO), Compare(ZERO, "=", ONE)
INDICATED = (Number(Fraction(1), whole=False), Number(Fraction(0), whole=False))


def apply(operation: Operation, *arguments: Form) -> Apply:
    return Apply(operation, arguments)


def shifted(index: Form, amount: int) -> Form:
    """`index + amount`, with `t + 1 - 1` as `t`."""
    match index:
        case _ if amount == 0:
            return index
        case Number(value, True):
            return numeral(int(value) + amount)
        case Apply("+" | "-" as sign, (rest, Number(value, True))):
            return shifted(rest, amount + int(value if sign == "+" else -value))
    return apply("+" if amount > 0 else "-", index, numeral(abs(amount)))


def entry_of(symbol: Symbol) -> Use:
    """The symbol at its own parameters, such as `P[t,i]`."""
    return Use(symbol, tuple(Use(each.variable) for each in symbol.parameters))


def both(statements: Iterable[Form]) -> Form:
    first, *rest = list(statements) or [TRUE]
    return reduce(lambda left, right: Logic("and", left, right), rest, first)


def for_all(binders: Sequence[Binder], body: Form, premises: Sequence[Form] = ()) -> Form:
    for premise in reversed(premises):
        body = Logic("->", premise, body)
    for binder in reversed(binders):
        body = ForAll(binder, body)
    return body


def in_range(binder: Binder) -> list[Form]:
    if not binder.bounds:
        return []
    (low, high), variable = binder.bounds, Use(binder.variable)
    return [Compare(low, "<=", variable), Compare(variable, "<=", high)]


def children(form: Form) -> tuple[Form, ...]:
    match form:
        case Use(_, parts) | Apply(_, parts):
            return parts
        case Number() | Fixed():
            return ()
        case Power(part) | Not(part) | Always(part):
            return (part,)
        case Compare(left, _, right) | Logic(_, left, right) | Known(left, right):
            return (left, right)
        case If(condition, then, otherwise):
            return (condition, then, otherwise)
        case Reduce() | ForAll() | Lambda():
            return (form.body, *form.binder.bounds)
        case Expectation(body, given):
            return (body,) if given is None else (body, given)
        case Under(body, _, values, changes):
            return (body, *values, *changes)
        case Shorthand():
            return (form.meaning,)
    assert_never(form)


def map_children(form: Form, change: Callable[[Form], Form]) -> Form:
    """The form with `change` applied to each direct part. If nothing changes, it keeps its text."""
    written = form.operands if isinstance(form, Shorthand) else children(form)
    parts = tuple(map(change, written))
    if all(new is old for new, old in zip(parts, written, strict=True)):
        return form
    return replace(_with_children(form, parts), source=None)


def _with_children(form: Form, parts: tuple[Form, ...]) -> Form:
    match form:
        case Use() | Apply():
            return replace(form, arguments=parts)
        case Shorthand():
            return replace(form, operands=parts)
        case Number() | Fixed():
            return form
        case Power():
            return replace(form, base=parts[0])
        case Not():
            return replace(form, operand=parts[0])
        case Always():
            return replace(form, body=parts[0])
        case Compare() | Logic():
            return replace(form, left=parts[0], right=parts[1])
        case Known():
            return replace(form, body=parts[0], round=parts[1])
        case If():
            return replace(form, condition=parts[0], then=parts[1], otherwise=parts[2])
        case Reduce() | ForAll() | Lambda():
            return replace(form, body=parts[0], binder=Binder(form.binder.variable, parts[1:]))
        case Expectation():
            return replace(form, body=parts[0], given=form.given and parts[1])
        case Under():
            end = 1 + len(form.values)
            return replace(form, body=parts[0], values=parts[1:end], changes=parts[end:])
    assert_never(form)


def walk(form: Form) -> Iterator[Form]:
    """The form and everything inside it, outermost first."""
    pending = [form]
    while pending:
        yield (current := pending.pop())
        pending.extend(reversed(children(current)))


def _behind(symbol: Symbol) -> frozenset[Symbol]:
    if isinstance(symbol, Definition):
        return symbol.mentions
    return for_all(symbol.parameters, TRUE).mentions if symbol.parameters else frozenset()


def _sort(form: Form) -> ex.Sort:
    match form:
        case Number(_, whole):
            return "integer" if whole else "real"
        case Use(symbol, arguments):
            sort = symbol.full_sort
            for _ in arguments:
                sort = cast(ex.Arrow, sort).result
            return sort
        case Apply(operation, arguments):
            return OPERATORS[operation].sort or _shared_sort(arguments)
        case Power(base, exponent):
            return base.sort if exponent >= 0 else "real"
        case If(_, then, otherwise):
            return _shared_sort((then, otherwise))
        case Reduce(reduction):
            return "integer" if BIG_OPERATORS[reduction].gives_index else "real"
        case Expectation():
            return "real"
        case Under(body):
            return body.sort
        case Shorthand():
            return form.meaning.sort
        case Lambda(binder, _, result):
            return ex.Arrow(binder.variable.sort, result)
        case Compare() | Not() | Logic() | ForAll() | Known() | Fixed() | Always():
            return "truth"
    assert_never(form)


def _shared_sort(forms: Sequence[Form]) -> ex.Sort:
    return forms[0].sort if all(each.sort == forms[0].sort for each in forms) else "real"


def _is_random(form: Form) -> bool:
    match form:
        case Expectation(_, given):
            return given is not None
        case Known(_, after):
            return after.random
        case Always():
            return False
        case Use(symbol) if symbol.random:
            return True
        case Use(symbol) if any(end.random for each in symbol.parameters for end in each.bounds):
            return True
    return any(child.random for child in children(form))


def _is_partial(form: Form) -> bool:
    match form:
        case Use(symbol):
            return symbol.partial
        case Apply(operation):
            return OPERATORS[operation].domain is not None
        case Power(_, exponent):
            return exponent < 0
        case Reduce(reduction):
            return BIG_OPERATORS[reduction].empty is None
    return isinstance(form, Expectation | Under)
