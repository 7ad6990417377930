"""Symbols, which are what a name can stand for, and forms, which are expressions made of symbols.

Each is defined through the other: a form uses symbols, and a symbol's ranges and body are forms.
A symbol is its declaration, so two are equal only if they are one.

A probability is an expectation, an indicator is an `If`, a chain is a conjunction, and each binder
has a node of its own. `Form` is closed: whoever matches on it ends with `assert_never`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import cached_property, partial, reduce
from operator import is_
from typing import Any, Literal, assert_never, cast

from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.errors import NOWHERE, Position
from proofcheck.syntax.operators import BIG_OPERATORS, OPERATORS, Operation, Reduction


@dataclass(eq=False)
class Declared:
    """The base class of symbols. One that is `random` can differ between outcomes.

    `sort` is that of its value, once it has an argument for each of its `parameters`.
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
        return any(parameter.bounds for parameter in self.parameters)

    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(parameter.variable for parameter in self.parameters)

    @property
    def lines(self) -> list[Form]:
        """The right sides of the equations that give it its value."""
        return []

    @cached_property
    def full_sort(self) -> ex.Sort:
        sort = self.sort
        for parameter in reversed(self.parameters):
            sort = ex.Arrow(parameter.variable.full_sort, sort)
        return sort


@dataclass(eq=False)
class Variable(Declared):
    """A given, a parameter or a bound variable. No other variable in sight has its `name`.

    `label` is the name that the text uses. One that `is_open` comes from `define c = ?`.
    One that `is_bound_vector` ranges over a set of vectors, and has its length for its parameter.
    """

    label: str = field(default="", repr=False, kw_only=True)
    is_open: bool = field(default=False, repr=False, kw_only=True)
    is_bound_vector: bool = field(default=False, repr=False, kw_only=True)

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

    @property
    def low(self) -> Form:
        return self.bounds[0]

    @property
    def high(self) -> Form:
        return self.bounds[1]


@dataclass(eq=False, kw_only=True, repr=False)
class Definition(Declared):
    """What a `define` line names. A recursion's body is `base if counter <= 0 else step`.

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

    @property
    def lines(self) -> list[Form]:
        return [self.body]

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
        return not self.averages and all(isinstance(symbol, Definition) for symbol in self.mentions)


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

    @property
    def lines(self) -> list[Form]:
        return [line for line in (self.initial, self.body) if line]


Symbol = Variable | Definition | Quantity


def lead_of(symbol: Symbol) -> int:
    return symbol.lead if isinstance(symbol, Quantity) else 0


@dataclass(eq=False, repr=False)
class Algorithm:
    """An `algorithm` block, with the `ranges` of its first line and the `givens` in sight of it.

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
        return [line for quantity in self.quantities for line in quantity.lines]

    @property
    def policies(self) -> list[Quantity]:
        lines = (line for line in self.source.lines if isinstance(line, tree.Adversary))
        names = {line.name for line in lines if line.is_policy}
        return [quantity for quantity in self.quantities if quantity.name in names]

    def with_role(self, role: str) -> list[Quantity]:
        return [quantity for quantity in self.quantities if quantity.role == role]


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
    """A random process: each round draws one action, with the chances in `distribution`.

    An algorithm names its `action`. Under a `process` line, the distribution is a given.
    If a round draws from a law, or more than once, then the action stands for all its `draws`
    together, it and its distribution are hidden, and what the author names is computed from it.
    """

    distribution: Variable | Quantity
    action: Quantity | None = None
    draws: tuple[Drawn, ...] = ()

    @property
    def rounds(self) -> Form:
        rounds, _ = self.distribution.parameters
        return rounds.high

    @property
    def actions(self) -> Form:
        _, actions = self.distribution.parameters
        return actions.high

    @property
    def named_draws(self) -> list[Quantity]:
        """What the author's `draw` lines name."""
        return [drawn.quantity for drawn in self.draws] or [*filter(None, [self.action])]


# The outcome, which an author never writes. No name in a file can be spelled this way.
OUTCOME_VARIABLE = Variable("ω", ex.OUTCOME)


@dataclass(frozen=True)
class Resolved:
    """The base class of forms. One that `is_expanded` stands for a `let`.

    `source` is the text that it was read from, if it still says just what that text says.
    `shorthand` is the text, such as `log2(x)`, that it spells out or is a nameless part of.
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
    """A numeral, of the sort integer if it is `whole`."""

    value: Fraction
    whole: bool


@dataclass(frozen=True)
class Use(Resolved):
    """A symbol, applied to its arguments."""

    symbol: Symbol
    arguments: tuple[Form, ...] = ()

    @cached_property
    def passes_vector(self) -> bool:
        """Whether it hands one to a definition, which must then be written out to be evaluated."""
        is_plain = isinstance(self.symbol, Definition) and self.symbol.counter is None
        return is_plain and any(argument.sort == ex.VECTOR for argument in self.arguments)


@dataclass(frozen=True)
class Apply(Resolved):
    """A built-in operation, applied to its arguments."""

    operation: Operation
    arguments: tuple[Form, ...]


@dataclass(frozen=True)
class Power(Resolved):
    """A power whose exponent is a whole number written out."""

    base: Form
    exponent: int


Sugar = Literal["ceil", "mod", "log2", "real power", "power of any base"]


@dataclass(frozen=True)
class Shorthand(Resolved):
    """Notation that is written and certified as its `kind`, and evaluated as its `meaning`."""

    kind: Sugar
    operands: tuple[Form, ...]

    @cached_property
    def meaning(self) -> Form:
        """Its one child. Each part that the author did not write is marked as part of its text."""

        def marked(part: Form) -> Form:
            if any(part is operand for operand in self.operands):
                return part
            inside = map_children(part, marked)
            return replace(inside, shorthand=self.shorthand, position=self.position)

        return marked(_meaning(self.kind, self.operands[0], self.operands[-1]))


@dataclass(frozen=True)
class Compare(Resolved):
    """A comparison. With `as_reals`, even two integers are compared as real numbers."""

    left: Form
    relation: str
    right: Form
    as_reals: bool = False


@dataclass(frozen=True)
class Not(Resolved):
    """The negation of a statement."""

    operand: Form


@dataclass(frozen=True)
class Logic(Resolved):
    """`and`, `or` or `->`. The left side guards the right side's definedness."""

    connective: str
    left: Form
    right: Form


@dataclass(frozen=True)
class If(Resolved):
    """A conditional. Only the branch that is taken must have a value."""

    condition: Form
    then: Form
    otherwise: Form


@dataclass(frozen=True)
class Reduce(Resolved):
    """A sum, a product, or the maximum or minimum over a range, or the index that reaches it.

    If it is `filtered`, its body is an `If`, and the terms where that fails are left out.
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
class Optimum(Resolved):
    """The minimum or maximum over a set of numbers or of vectors, or a point that reaches it.

    Its body is an `If`, whose condition says which points the set has. A point that is a vector
    is taken at the one index in `entry`. Of several best points, it is not said which is meant.
    """

    reduction: Reduction
    binder: Binder
    body: Form
    entry: tuple[Form, ...] = ()

    @property
    def inside(self) -> Form:
        return cast(If, self.body).condition

    @property
    def objective(self) -> Form:
        return cast(If, self.body).then


@dataclass(frozen=True)
class ForAll(Resolved):
    """The statement that the body holds for each value of the binder."""

    binder: Binder
    body: Form


@dataclass(frozen=True)
class Lambda(Resolved):
    """A function of the binder's variable, whose values have the sort `result`."""

    binder: Binder
    body: Form
    result: ex.Sort


@dataclass(frozen=True)
class Expectation(Resolved):
    """The mean of the body over all the draws, or over those after round `given`."""

    body: Form
    given: Form | None
    process: Process


@dataclass(frozen=True)
class Under(Resolved):
    """A `with`: what the body, which is not random, would be if the `givens` had those `values`.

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
    """The statement that no action after that `round` changes the body's value."""

    body: Form
    round: Form
    process: Process


@dataclass(frozen=True)
class Fixed(Resolved):
    """The statement that an adversary's family has the same values on every outcome."""

    symbol: Quantity


@dataclass(frozen=True)
class Always(Resolved):
    """The statement that the body holds on every outcome, or on each possible one of `process`."""

    body: Form
    process: Process | None


Binding = Reduce | Optimum | ForAll | Lambda
Numeric = Number | Use | Apply | Power | Shorthand | If | Reduce | Optimum | Expectation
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
    return Use(symbol, tuple(map(Use, symbol.variables)))


def both(statements: Iterable[Form]) -> Form:
    return reduce(partial(Logic, "and"), list(statements) or [TRUE])


def for_all(binders: Sequence[Binder], body: Form, premises: Sequence[Form] = ()) -> Form:
    for premise in reversed(premises):
        body = Logic("->", premise, body)
    for binder in reversed(binders):
        body = ForAll(binder, body)
    return body


def in_range(binder: Binder) -> list[Form]:
    if not binder.bounds:
        return []
    variable = Use(binder.variable)
    return [Compare(binder.low, "<=", variable), Compare(variable, "<=", binder.high)]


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
        case Optimum(_, _, body, entry):
            return (body, *entry)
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

    def mapped(part: Any) -> Any:
        match part:
            case Resolved():
                return change(cast(Form, part))
            case Binder(variable, bounds):
                ends = mapped(bounds)
                return part if ends is bounds else Binder(variable, ends)
            case tuple():
                items = tuple(map(mapped, part))
                return part if all(map(is_, items, part)) else items
        return part

    parts = {slot.name: getattr(form, slot.name) for slot in fields(form) if slot.compare}
    changed = {name: new for name, old in parts.items() if (new := mapped(old)) is not old}
    return replace(form, source=None, **changed) if changed else form


def walk(form: Form) -> Iterator[Form]:
    """The form and everything inside it, outermost first."""
    pending = [form]
    while pending:
        yield (current := pending.pop())
        pending.extend(reversed(children(current)))


def _meaning(kind: Sugar, x: Form, y: Form) -> Form:
    match kind:
        case "ceil":
            return apply("neg", apply("floor", apply("neg", x)))
        case "log2":
            return apply("/", apply("log", x), apply("log", numeral(2)))
        case "mod":
            return apply("-", x, apply("*", y, apply("floor", apply("/", x, y))))
        case "real power":
            vanishes = both([Compare(x, "=", ZERO), Compare(y, ">", ZERO)])
            return If(vanishes, ZERO, apply("exp", apply("*", y, apply("log", x))))
        case "power of any base":
            whole = apply("floor", y)
            is_product = both([Compare(x, "<=", ZERO), Compare(whole, "=", y)])
            return If(is_product, apply("^", x, whole), _meaning("real power", x, y))
    assert_never(kind)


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
        case Expectation() | Optimum():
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
    return forms[0].sort if all(form.sort == forms[0].sort for form in forms) else "real"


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
        case Use(symbol) if any(end.random for index in symbol.parameters for end in index.bounds):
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
    return isinstance(form, Optimum | Expectation | Under)
