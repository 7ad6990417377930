"""The tree of a proof file: its blocks, the items in them, and the steps of proofs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields, replace

from proofcheck.syntax.errors import InputError
from proofcheck.syntax.expressions import Binder, Compare, Expr, Node, Sort

# Lines that say how to run, draw or teach a file. They play no part in any proof, and the
# package that uses one parses its text.
DIRECTIVES = (
    *("rewards", "losses", "means", "regret", "bound", "tuned", "default"),
    *("figure", "exercise", "allow", "forbid", "mistake"),
)


@dataclass(frozen=True)
class Line(Node):
    """Something that fills whole lines, from `position` to `end_line`, with its indented block."""

    end_line: int = field(default=0, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True)
class Variable(Node):
    """A declared name. A family has indices, whose binders have bounds if the text gives any."""

    name: str
    sort: Sort
    indices: tuple[Binder, ...] = ()
    random: bool = False


@dataclass(frozen=True)
class Given(Line):
    """`given integers n >= 1, k >= 2`"""

    variables: tuple[Variable, ...]
    conditions: tuple[Expr, ...]


@dataclass(frozen=True)
class Process(Line):
    """`process P for t in 1..n, i in 1..k`: any way of drawing an action in each round."""

    name: str
    binders: tuple[Binder, ...]


@dataclass(frozen=True)
class Assume(Line):
    """A hypothesis that holds on all outcomes. One with a name must be cited to be used."""

    name: str | None
    statement: Expr


@dataclass(frozen=True)
class Define(Line):
    """`define y[t,i] = ...` or `define g(z) = ...`; inside a proof, `let`.

    A parameter has bounds if the text gives it a range. The body may recurse, in the form
    `base if m <= 0 else step`, with each recursive use at m-1.
    """

    name: str
    parameters: tuple[Binder, ...]
    body: Expr
    indexed: bool = True


@dataclass(frozen=True)
class Adversary(Line):
    """`adversary x[t,i]`: values that may depend on the draws of earlier rounds only.

    Those of `policy P[t,i]` are also a distribution in each round.
    """

    name: str
    indices: tuple[str, ...]
    is_policy: bool = False


@dataclass(frozen=True)
class Assign(Line):
    """A line of an algorithm. `indices` leaves out the round; `initial` marks `S[0,i] = ...`.

    With a `lead` of 1 it is written one round ahead, as `w[1,i] = ...` or `w[t+1,i] = ...`.
    """

    name: str
    indices: tuple[str, ...]
    body: Expr
    initial: bool = False
    lead: int = 0


@dataclass(frozen=True)
class Bernoulli(Node):
    mean: Expr


@dataclass(frozen=True)
class Table(Node):
    """`v[r] with chance q[r] for r in 1..m`"""

    value: Expr
    chance: Expr
    binder: Binder


@dataclass(frozen=True)
class Draw(Line):
    """`draw A[t] from P[t]`, where the `source` is the name P; or a draw from a law."""

    name: str
    source: str | Bernoulli | Table


@dataclass(frozen=True)
class Algorithm(Line):
    """The first binder is the round. Every index on the left of a line is one of the binders.

    As in `Assign`, an adversary's `indices` leave out the round.
    """

    name: str
    binders: tuple[Binder, ...]
    lines: tuple[Adversary | Assign | Draw, ...]


@dataclass(frozen=True)
class Import(Line):
    names: tuple[str, ...]


@dataclass(frozen=True)
class Withhold(Line):
    """`withhold NAME`: the library ends just before that result, for an exercise on it."""

    name: str


@dataclass(frozen=True)
class Notation(Line):
    """`notation S as \\hat{S}`. The LaTeX is the author's text, and is not checked here."""

    name: str
    latex: str


@dataclass(frozen=True)
class Directive(Line):
    """One of `DIRECTIVES`. `position` is that of `text`, which is all that follows the keyword."""

    keyword: str
    text: str


@dataclass(frozen=True)
class Reason(Node):
    """One entry after `by`: a name, a step's number, a method's word, or "?".

    `instance` holds the bindings of `name(z = ..., f[t] = ...)`. `variable`, `start` and
    `downward` belong to `derivative in z from 0` and `induction on t from n downward`.
    `definition of V` is the reason `V`.
    """

    name: str
    instance: tuple[Define, ...] = ()
    variable: str | None = None
    start: Expr | None = None
    downward: bool = False


@dataclass(frozen=True)
class Link(Line):
    """One line of a chain. Its left side is the right side of the link before it."""

    left: Expr
    operator: str
    right: Expr
    reasons: tuple[Reason, ...]

    @property
    def statement(self) -> Compare:
        return Compare((self.left, self.right), (self.operator,), position=self.position)


@dataclass(frozen=True)
class Chain(Line):
    links: tuple[Link, ...]


@dataclass(frozen=True)
class By(Line):
    """`by reasons`, which proves the current goal. A lone `?` is `by ?`."""

    reasons: tuple[Reason, ...]


@dataclass(frozen=True)
class Have(Line):
    name: str | None
    statement: Expr
    proof: tuple[Step, ...]


@dataclass(frozen=True)
class Case(Line):
    """`case condition:`, or `otherwise:` with no condition."""

    condition: Expr | None
    proof: tuple[Step, ...]


@dataclass(frozen=True)
class Cases(Line):
    cases: tuple[Case, ...]


@dataclass(frozen=True)
class Induction(Line):
    """`induction on t`: the rest of the proof may cite `hypothesis`, the statement at t-1."""

    variable: str
    start: Expr | None = None
    downward: bool = False


Step = Chain | By | Have | Cases | Induction | Define


@dataclass(frozen=True)
class Lemma(Line):
    """A result. `kind` is "lemma", "theorem" or "corollary".

    A standing result is used later without being cited. A granted one has no proof, and nothing
    that uses it is ever proved.
    """

    kind: str
    name: str
    context: tuple[Given | Assume | Define, ...]
    statement: Expr
    proof: tuple[Step, ...]
    standing: bool = False
    granted: bool = False
    step: str | None = None


Item = (
    Import | Withhold | Given | Process | Assume | Define | Algorithm | Notation | Directive | Lemma
)


@dataclass(frozen=True)
class Heading(Line):
    """`text` leaves out the step's number."""

    level: int
    text: str
    step: str | None


@dataclass(frozen=True)
class Prose(Line):
    markdown: str


@dataclass(frozen=True)
class Aside(Line):
    """A fenced block that is not for every reader: "notes", "hint" or "answer"."""

    kind: str
    markdown: str


@dataclass(frozen=True)
class Formal(Line):
    """A `proof` block, fences included."""

    items: tuple[Item, ...]


Block = Heading | Prose | Aside | Formal


@dataclass(frozen=True)
class Skipped(Node):
    """Lines that cannot be parsed, in or just below the declaration that starts at `position`.

    `owner` is its name, if it is a result or a definition. `keyword` is its first word, or None if
    the `text` may be meant as some other declaration.
    """

    error: InputError
    text: str
    keyword: str | None
    owner: str | None


@dataclass(frozen=True)
class Document:
    """A parsed file. `source` has plain newlines and no byte-order mark.

    One with `errors` lacks the lines that were `skipped`, and `load` refuses it.
    """

    file: str
    source: str = field(repr=False)
    blocks: tuple[Block, ...]
    errors: tuple[InputError, ...] = ()
    skipped: tuple[Skipped, ...] = ()

    def without_errors(self) -> Document:
        return replace(self, errors=(), skipped=())

    @property
    def items(self) -> tuple[Item, ...]:
        formal = (block for block in self.blocks if isinstance(block, Formal))
        return tuple(item for block in formal for item in block.items)

    @property
    def lemmas(self) -> tuple[Lemma, ...]:
        return tuple(item for item in self.items if isinstance(item, Lemma))

    @property
    def algorithm(self) -> Algorithm | None:
        return next((item for item in self.items if isinstance(item, Algorithm)), None)

    @property
    def title(self) -> str:
        headings = (block for block in self.blocks if isinstance(block, Heading))
        return next((heading.text for heading in headings if heading.level == 1), "")

    def with_items(self, change: Callable[[Item], list[Item]]) -> Document:
        """The document with each item replaced by what `change` makes of it."""
        blocks = (
            replace(block, items=tuple(new for item in block.items for new in change(item)))
            if isinstance(block, Formal)
            else block
            for block in self.blocks
        )
        return replace(self, blocks=tuple(blocks))

    def replacing(self, old: Item, new: Item) -> Document:
        return self.with_items(lambda each: [new if each is old else each])

    def directives(self, keyword: str) -> tuple[Directive, ...]:
        directives = (item for item in self.items if isinstance(item, Directive))
        return tuple(directive for directive in directives if directive.keyword == keyword)


def parts_of(node: object) -> Iterator[Node]:
    """The node, and every node inside it."""
    pending = [node]
    while pending:
        part = pending.pop()
        if isinstance(part, Node):
            yield part
            pending += [getattr(part, each.name) for each in fields(part)[::-1] if each.compare]
        elif isinstance(part, tuple):
            pending += part[::-1]


def words_in(node: object) -> set[str]:
    """Every name that is written in it, whatever it means there."""
    return {name for part in parts_of(node) if (name := getattr(part, "name", None))}


def declared_names(item: Item) -> set[str]:
    match item:
        case Given(variables):
            return {variable.name for variable in variables}
        case Assume(name):
            return {name} if name else set()
        case Algorithm(name, _, lines):
            return {name, *(line.name for line in lines)}
        case Define() | Process() | Lemma():
            return {item.name}
    return set()
