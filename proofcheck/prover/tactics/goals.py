"""One goal as the strategies see it, and how hard they may work on it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial

from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import Term
from proofcheck.program.translation.shapes import Relation, relation
from proofcheck.prover.algebra.normal import normal
from proofcheck.prover.context import Context
from proofcheck.prover.logic import restate_back
from proofcheck.prover.subterms import right_of
from proofcheck.prover.tactics.by_z3 import linear, with_products
from proofcheck.prover.tactics.gathering import GoalProver, gather


@dataclass(frozen=True)
class Effort:
    """How hard the strategies may work on a goal.

    With none of these, a goal is settled by normal forms and linear arithmetic alone. `structural`
    allows going under binders, multiplying facts and splitting cases. `guesses` is how many steps
    in a row may be taken that can well lead from a true goal to a false one. With `behind`, the
    sign of a defined name is read off its definition, cited or not. One that `is_brief` gives
    nonlinear arithmetic a tenth of its usual room.
    """

    structural: bool = False
    guesses: int = 0
    nonlinear: bool = False
    behind: bool = False
    is_brief: bool = False


@dataclass
class Goal:
    """A term to prove, as `stated`. Its normal form and facts are worked out when first needed."""

    context: Context
    stated: Term
    effort: Effort
    prove_with: Callable[..., Theorem | None]

    @property
    def prover(self) -> GoalProver:
        """Proves a part of the goal."""
        return partial(self.prove_with, effort=self.effort)

    @property
    def guesser(self) -> GoalProver:
        """Proves a part that was only guessed, and so has one guess fewer."""
        effort = replace(self.effort, guesses=self.effort.guesses - 1)
        return partial(self.prove_with, effort=effort)

    @property
    def equation(self) -> Theorem:
        return normal(self.context, self.stated)

    @cached_property
    def normal(self) -> Term:
        return right_of(self.equation)

    @property
    def compared(self) -> Relation:
        """The normal form, for a strategy that fits only a comparison."""
        found = relation(self.normal)
        assert found is not None
        return found

    @property
    def kind(self) -> str:
        """The normal form's sign, which is one of = != <= <, or else the empty string."""
        return self.compared.kind if relation(self.normal) else ""

    @cached_property
    def facts(self) -> list[Theorem]:
        """The instances that bear on the goal. Each strategy adds what it finds."""
        return gather(self.context, [self.stated, self.normal], self.prover)

    def from_normal(self, theorem: Theorem | None) -> Theorem | None:
        return theorem and restate_back(self.equation, theorem)

    def by_linear_arithmetic(self) -> Theorem | None:
        return self.from_normal(linear(self.context, self.normal, self.facts))

    def by_products(self) -> Theorem | None:
        strays = 6 if self.effort.guesses or self.effort.nonlinear else 1
        return self.from_normal(with_products(self.context, self.normal, self.facts, strays))

    def from_facts(self, found: Iterable[Theorem]) -> Theorem | None:
        """Adds them to the facts. If there are any, arithmetic is tried again."""
        new = list(found)
        self.facts.extend(new)
        return (self.by_linear_arithmetic() or self.by_products()) if new else None

    def from_any(self, found: Iterable[Theorem]) -> Theorem | None:
        """Adds them one at a time, since the next may be costly to find."""
        return next(filter(None, (self.from_facts([fact]) for fact in found)), None)
