"""What the names in a file stand for, at one place in it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from proofcheck.kernel.terms import BOOL, INT, REAL, Const, Term, Type, Var, app, arrow, var
from proofcheck.prover.context import Context
from proofcheck.prover.facts import Definition
from proofcheck.prover.subterms import OUTCOME, constants
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import InputError, Position

# The outcome that an author never writes. No name in a file can be spelled this way.
W = var("ω", OUTCOME)
TYPES = {"integer": INT, "real": REAL, "truth": BOOL, "outcome": OUTCOME}
BUILT_IN = (*ex.FUNCTIONS, *ex.BIG_OPERATORS, "E", "Pr")
# Where there is a draw, these are shown as `A[t]` and `is known after`, or are left unsaid. An
# author's own use of them, with other arguments, would be shown as something that it is not.
NOTATED = ("action_of", "is_known", "is_process")


def notated_message(name: str) -> str:
    return f"`{name}` belongs to the foundation, and cannot be used in a file that has a draw."


def variable_type(sort: ex.Sort, position: Position) -> Type:
    """No variable is a statement, so the two cannot be confused in a list of introductions."""
    if sort == "truth":
        raise InputError("a variable cannot be a truth value; use a function to `truth`.", position)
    return type_of(sort)


def type_of(sort: ex.Sort) -> Type:
    if isinstance(sort, str):
        return TYPES[sort]
    return arrow(type_of(sort.argument), type_of(sort.result))


@dataclass(frozen=True)
class Need:
    """A definedness obligation: `part` has a value only if `condition` holds.

    `term` is the condition under the binders and guards that stand around the part.
    """

    term: Term
    part: ex.Expr
    condition: ex.Expr
    position: Position


@dataclass(frozen=True)
class Symbol:
    """`term` is a function of the written arguments, and mentions `W` if the value is random.

    Each use raises `needs`, with its arguments for `parameters`.
    """

    name: str
    term: Term
    parameters: tuple[Var, ...] = ()
    needs: tuple[Need, ...] = ()
    indexed: bool = False
    # The variable behind a given or a binder, or the constant behind a definition.
    origin: Var | Const | None = None


@dataclass(frozen=True)
class Recipe:
    """How to print a defined constant, and how to derive its equations when they are needed."""

    constant: Const
    ambient: int
    random: bool
    indexed: bool
    height: int
    derive: Callable[[Context], Definition]


@dataclass(frozen=True)
class Process:
    """n rounds, in each of which one of k actions is drawn with probabilities p(w, t, ·)."""

    n: Term
    k: Term
    p: Term
    rounds: ex.Expr
    action: str | None = None


@dataclass(frozen=True)
class Hypothesis:
    """Something that may be used here: uncited if it has no name."""

    term: Term
    name: str | None = None


@dataclass(frozen=True)
class Scope:
    """`givens` are the variables that a result is stated for, in the order of their declaration.

    `recipes` has every defined constant so far, and `vocabulary` the library's by name.
    Statements are about outcomes of positive probability once the draw is `settled`. They are
    `pinned` to one outcome where a case or a premise speaks of it.
    """

    vocabulary: Mapping[str, Const] = field(default_factory=dict)
    recipes: Mapping[Const, Recipe] = field(default_factory=dict)
    symbols: Mapping[str, Symbol] = field(default_factory=dict)
    givens: tuple[Var, ...] = ()
    hypotheses: tuple[Hypothesis, ...] = ()
    taken: frozenset[str] = frozenset()
    # The names that this file has declared, as opposed to those it imports.
    own: frozenset[str] = frozenset()
    process: Process | None = None
    settled: bool = False
    pinned: bool = False

    def variable(self, name: str, type: Type) -> tuple[Scope, Var]:
        """A variable for the name that is not any other variable in sight."""
        variable = var(ex.fresh_name(name, set(self.taken)), type)
        return replace(self, taken=self.taken | {variable.name}), variable

    def bind(self, name: str, type: Type, position: Position) -> tuple[Scope, Var]:
        require_ordinary(name, position)
        scope, variable = self.variable(name, type)
        return scope.with_symbol(Symbol(name, variable, origin=variable)), variable

    def with_symbol(self, symbol: Symbol) -> Scope:
        return replace(self, symbols={**self.symbols, symbol.name: symbol})

    def claim_name(self, name: str, position: Position) -> Scope:
        require_ordinary(name, position)
        if name in self.own:
            raise InputError(f"`{name}` is already declared.", position)
        self.require_unused(name, position)
        return replace(self, own=self.own | {name})

    def require_unused(self, name: str, position: Position) -> None:
        """An imported name may be hidden, but not from a hypothesis: that is shown by its name."""
        origin = self.symbols[name].origin if name in self.symbols else None
        if isinstance(origin, Const) and self.assumes_of(origin):
            message = f"a hypothesis above uses the imported `{name}`, so it cannot change now."
            raise InputError(message, position)

    def assumes_of(self, constant: Const) -> bool:
        return any(constant in constants(each.term) for each in self.hypotheses)

    def with_process(self, process: Process, position: Position) -> Scope:
        for name in NOTATED:
            if name in self.vocabulary and self.assumes_of(self.vocabulary[name]):
                raise InputError(notated_message(name), position)
        return replace(self, process=process)

    def with_recipes(self, *recipes: Recipe) -> Scope:
        return replace(self, recipes={**self.recipes, **{r.constant: r for r in recipes}})

    def assuming(self, term: Term, name: str | None = None) -> Scope:
        pinned = self.pinned or (W in term.free and term is not self.possible())
        return replace(self, hypotheses=(*self.hypotheses, Hypothesis(term, name)), pinned=pinned)

    def library(self, name: str, position: Position) -> Const:
        if name not in self.vocabulary:
            raise InputError(f"this needs the library's `{name}`, which comes later.", position)
        return self.vocabulary[name]

    def possible(self) -> Term | None:
        """That `W` has positive probability."""
        if self.process is None:
            return None
        return app(
            self.vocabulary["is_possible"], self.process.k, self.process.p, self.process.n, W
        )

    def any_outcome(self) -> tuple[Term, ...]:
        """What a statement about the outcome introduces first."""
        possible = self.possible()
        return (W, possible) if possible and self.settled else (W,)


def require_ordinary(name: str, position: Position) -> None:
    if name in BUILT_IN:
        raise InputError(f"`{name}` is built in; choose another name.", position)
