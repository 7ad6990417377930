"""The facts in force at a point of a proof, and the tools for using them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any, TypeVar, cast

from proofcheck import kernel
from proofcheck.certify.shapes import OUTCOME, head_of
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import INT, Const, Term, Type, Var, app, op, operands, var
from proofcheck.program.translation.denotations import library_constant
from proofcheck.program.translation.shapes import Binding
from proofcheck.prover.facts import Clause, Rule, Unfolding, clauses_of
from proofcheck.prover.laws import is_law
from proofcheck.prover.logic import specialized
from proofcheck.prover.state import ProverState
from proofcheck.prover.stated_laws import Laws
from proofcheck.prover.subterms import is_quantified

T = TypeVar("T")


class Mode(Enum):
    """Where in a search the automation is. Most of these keep a step from being taken for ever."""

    UNDER_A_SIGN = "it is finding the sign of a total's terms"
    SUBSTITUTED = "values have been put in for totals"
    SPLIT_AT_START = "it is in a case on whether a recursion is at its start"
    BEHIND_DEFINITIONS = "the sign of a defined name may be read off its definition"


@dataclass(frozen=True, eq=False)
class Context:
    """The facts in force at one point of a search, with a memo of what has followed from them.

    `library` holds the laws that the automation uses unasked, as far as they are stated yet.
    `methods` holds the author's words, such as draw and tower, and `unfolding` the definitions that
    may be used. `depth` counts the variables that the automation has introduced.
    """

    state: ProverState
    library: Laws
    definition_of: Callable[[Const], Unfolding | None]
    ground: tuple[Theorem, ...] = ()
    clauses: tuple[Clause, ...] = ()
    # The facts with a `for` inside, as they were before they were taken apart into clauses.
    quantified: tuple[Theorem, ...] = ()
    # Facts that have not yet been considered as rewrite rules.
    recent: tuple[Clause, ...] = ()
    rules: tuple[Rule, ...] = ()
    # How many of the first rules are the file's, and are never set aside.
    standing_rules: int = 0
    unfolding: tuple[Const, ...] = ()
    methods: frozenset[str] = frozenset()
    modes: frozenset[Mode] = frozenset()
    depth: int = 0
    # The author's values for the variables of an `exists`.
    witnesses: tuple[Term, ...] = ()
    # The minimisers whose properties are among the facts, as far as they are known.
    described: frozenset[Term] = frozenset()
    # Side conditions that were shown in this result's other contexts, from no definition.
    evident: dict[Term, list[Theorem]] | None = None
    memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)
    normal_forms: dict[Term, Theorem] = field(default_factory=dict, init=False, repr=False)

    def memoized(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self.memo:
            self.memo[key] = compute()
        return cast(T, self.memo[key])

    def spend(self, work: int = 1) -> None:
        self.state.budget.spend(work)

    def knowing(self, theorems: Iterable[Theorem], cited: bool = False) -> Context:
        facts = list(theorems)
        split = (clauses_of(theorem, self.entails, cited, self.unfolding) for theorem in facts)
        informed = self.with_clauses([clause for clauses in split for clause in clauses])
        whole = [part for fact in facts for part in self._quantified_parts(fact)]
        return replace(informed, quantified=(*self.quantified, *whole)) if whole else informed

    def _quantified_parts(self, fact: Theorem) -> Iterator[Theorem]:
        if is_quantified(fact.statement):
            yield fact
            for part in filter(is_quantified, operands(fact.statement, "and")):
                yield from self._quantified_parts(self.entails([fact], part))

    def stating(self, statement: Term) -> Theorem | None:
        """A fact that is just this statement."""
        facts = (*self.ground, *self.quantified)
        return next((fact for fact in facts if fact.statement is statement), None)

    def with_clauses(self, new: Sequence[Clause]) -> Context:
        ground = [clause.theorem for clause in new if not clause.variables and not clause.guards]
        general = [clause for clause in new if clause.variables or clause.guards]
        return replace(
            self,
            ground=(*self.ground, *ground),
            clauses=(*self.clauses, *general),
            recent=(*self.recent, *new),
        )

    def assuming(self, *statements: Term) -> Context:
        assumed = map(kernel.assume, statements)
        return self.memoized(("assuming", statements), lambda: self.knowing(assumed, cited=True))

    def fresh(self, type: Type) -> tuple[Context, Var]:
        inner = self.memoized("fresh", lambda: replace(self, depth=self.depth + 1))
        return inner, var(f"~{self.depth:03}", type)

    def under(self, bound: Binding) -> tuple[Context, Var, tuple[Term, ...]]:
        """The context inside a sum or an expectation, its variable, and what was introduced."""
        if bound.kind == "expect":
            n, k, p = bound.process
            inner, variable = self.fresh(OUTCOME)
            guards: tuple[Term, ...] = (app(self.constant("is_possible"), k, p, n, variable),)
        else:
            inner, variable = self.fresh(INT)
            guards = (op("<=", bound.low, variable), op("<=", variable, bound.high))
        inner = inner.assuming(*guards)
        inner.memo[Binding] = (self, bound, variable)
        return inner, variable, (variable, *guards)

    @property
    def total(self) -> tuple[Context, Binding, Var] | None:
        """If `under` made this context: the one outside, a total over its range, its variable."""
        return self.memo.get(Binding)

    def blank(self) -> Context:
        """The same library and definitions, with no facts."""
        return Context(self.state, self.library, self.definition_of)

    def apart(self) -> Context:
        """For adding facts that definitions gave: what follows must not reach another line."""
        shown = self.evident or {}
        return replace(self, evident={goal: list(theorems) for goal, theorems in shown.items()})

    def plain(self) -> Context:
        """The same facts, with nothing rewritten or unfolded."""
        if not self.rules and not self.unfolding:
            return self
        return self.memoized("plain", lambda: replace(self, rules=(), unfolding=()))

    def using(self, method: str) -> Context:
        return self.memoized(
            ("using", method), lambda: replace(self, methods=self.methods | {method})
        )

    def in_mode(self, mode: Mode) -> Context:
        return self.memoized(mode, lambda: replace(self, modes=self.modes | {mode}))

    def constant(self, name: str) -> Const:
        return library_constant(name)

    def definition(self, term: Term) -> Unfolding | None:
        head = head_of(term)
        return self.definition_of(head) if isinstance(head, Const) else None

    def law(self, name: str, *values: Term) -> Theorem | None:
        """An instance of a law of the library, with its premises still in it."""
        law = self.stated(name)
        return law and specialized(law, values)

    def stated(self, name: str) -> Theorem | None:
        return self.library.get(name) if is_law(name) else None

    def smt(self, premises: Sequence[Theorem], goal: Term, mode: str = "linear") -> Theorem | None:
        return self.state.smt(premises, goal, mode)

    def entails(self, premises: list[Theorem], goal: Term) -> Theorem:
        return self.state.entails(premises, goal)
