"""Puts the automation's questions to Z3, and charges them to the budget of the line."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field

from proofcheck import kernel
from proofcheck.kernel import Theorem
from proofcheck.kernel.solver import Solver
from proofcheck.kernel.terms import BOOL, Term, op, operands, var
from proofcheck.prover.budget import LINEAR_RLIMIT, NONLINEAR_RLIMIT, Budget, GaveUp
from proofcheck.prover.facts import Rule
from proofcheck.prover.logic import apply, close

LARGEST_PROBLEM = 200_000
_LETTERS = (var("~p", BOOL), var("~q", BOOL))


@dataclass
class ProverState:
    """What all the proofs of a file share. `budget` is that of the search under way."""

    solver: Solver
    budget: Budget
    integer_answers: dict[tuple[Term, ...], Theorem | None] = field(default_factory=dict)
    # The questions that Z3 has not answered with a proof. Many come up again.
    unproved: set[Hashable] = field(default_factory=set)
    schemas: dict[Hashable, Theorem] = field(default_factory=dict)
    enclosures: dict[Term, Theorem] = field(default_factory=dict)
    # The rules that have rewritten a term.
    used_rules: set[Rule] = field(default_factory=set)

    def clear(self) -> None:
        for table in (self.integer_answers, self.unproved, self.schemas, self.enclosures):
            table.clear()
        self.used_rules.clear()

    def once(self, key: Hashable, prove: Callable[[], Theorem]) -> Theorem:
        """A theorem of pure logic, which is proved the first time and then only instantiated."""
        if key not in self.schemas:
            self.schemas[key] = prove()
        return self.schemas[key]

    def smt(
        self, premises: Sequence[Theorem], goal: Term, mode: str = "linear", is_brief: bool = False
    ) -> Theorem | None:
        distinct = list({premise.statement: premise for premise in premises}.values())
        size = goal.size + sum(premise.statement.size for premise in distinct)
        if size > LARGEST_PROBLEM:
            raise GaveUp("it is too large for Z3")
        work, limit = (4, LINEAR_RLIMIT) if mode == "linear" else (400, NONLINEAR_RLIMIT)
        if is_brief:
            work, limit = work // 10, limit // 10
        self.budget.spend(work + len(distinct) // 3 + size // 150)
        question = (goal, mode, limit, *(premise.statement for premise in distinct))
        if question in self.unproved:
            return None
        theorem = kernel.smt(self.solver, distinct, goal, mode, limit)
        if theorem is None:
            self.unproved.add(question)
        return theorem

    def entails(self, premises: list[Theorem], goal: Term) -> Theorem:
        """A step that linear arithmetic is known to take."""
        for premise in premises:
            if premise.statement is goal:
                return premise
        parts = operands(premises[0].statement, "and") if len(premises) == 1 else ()
        if goal in parts and goal not in _LETTERS:
            return apply(self._conjunct(parts.index(goal)), *parts, premises[0])
        theorem = self.smt(premises, goal)
        if theorem is None:
            raise GaveUp("Z3 did not confirm a routine step")
        return theorem

    def _conjunct(self, place: int) -> Theorem:
        """∀p q. p and q → p, or → q."""
        both = op("and", *_LETTERS)
        return self.once(
            ("conjunct", place),
            lambda: close(self.entails([kernel.assume(both)], _LETTERS[place]), [*_LETTERS, both]),
        )
