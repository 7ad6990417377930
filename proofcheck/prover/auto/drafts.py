"""A goal that a proof is being drafted for, and the checking of drafts."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from proofcheck.kernel import Theorem
from proofcheck.kernel.limits import LimitReached
from proofcheck.kernel.terms import Term, Var
from proofcheck.program import forms as fm
from proofcheck.program.entries import open_statement
from proofcheck.program.reading.proofs import read_proof
from proofcheck.program.reading.resolving import resolve
from proofcheck.program.scope import Hypothesis, Opened, Scope
from proofcheck.program.translation.denotations import term_of
from proofcheck.program.translation.readback import read_back
from proofcheck.program.translation.shapes import Binding, variable_of
from proofcheck.prover.algebra.normal import normal
from proofcheck.prover.budget import LINE_WORK, OutOfWork
from proofcheck.prover.context import Context
from proofcheck.prover.proofs.checker import ProofChecker
from proofcheck.prover.proofs.citations import fact_term
from proofcheck.prover.subterms import right_of
from proofcheck.prover.tactics.goals import Effort
from proofcheck.prover.tactics.prove import DIRECT, FULL
from proofcheck.prover.tidying import tidied
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.errors import InputError, Position
from proofcheck.syntax.parser import parse_block, parse_expression
from proofcheck.syntax.printer import show

Proof = list[str]
SEARCH_WORK = 90_000
TRY_WORK = 5_000
# Z3 proves a draft in hundredths of a second, or hardly ever.
TRY_SECONDS = 3.0
_HERE = Position("<auto>", 1, 1)


@dataclass
class SearchBudget:
    """The work that the whole search has left."""

    work: int = SEARCH_WORK
    started: float = field(default_factory=time.thread_time)


def by(*reasons: str) -> Proof:
    return [f"by {', '.join(reasons) or 'algebra'}"]


def under(header: str, proof: Proof) -> Proof:
    """A `have` or a `case` with its proof, on one line if that is a lone `by`."""
    if len(proof) == 1 and proof[0].startswith("by "):
        return [f"{header} {proof[0]}"]
    return [header, *(f"    {line}" for line in proof)]


@dataclass(frozen=True)
class DraftGoal:
    """A goal that a proof is being drafted for.

    `form` is to be proved in `scope`. `depth` counts the steps from the author's goal. Drafts cite
    the named facts in sight that are not `withheld`, and the reasons in `cited`.
    """

    checker: ProofChecker
    scope: Scope
    form: fm.Form
    budget: SearchBudget
    depth: int = 0
    withheld: frozenset[str] = frozenset()
    cited: tuple[str, ...] = ()

    @cached_property
    def goal(self) -> Term:
        return term_of(open_statement(self.scope, self.form).target)

    @cached_property
    def context(self) -> Context:
        """Every fact that a draft may use, named or not."""
        context = self.checker.file
        for hypothesis in self.scope.hypotheses:
            if hypothesis.name not in self.withheld:
                context = context.assuming(fact_term(hypothesis))
        return context

    @cached_property
    def named(self) -> list[str]:
        names = (fact.name for fact in self.scope.hypotheses if fact.name)
        usable = (name for name in names if " " not in name and name not in self.withheld)
        return list(dict.fromkeys([*usable, *self.cited]))

    @cached_property
    def _indices(self) -> list[fm.Form]:
        """Sums that lend their index names, so that a draft has the author's."""
        sums = (part for part in fm.walk(self.form) if isinstance(part, fm.Reduce))
        return [replace(total, body=fm.ZERO, filtered=False, source=None) for total in sums]

    def show(self, term: Term, scope: Scope | None = None) -> str:
        return show(tidied(read_back(scope or self.scope, term, self._indices)))

    def span(self, bound: Binding, index: Var) -> str:
        return f"{index.name} in {self.show(bound.low)}..{self.show(bound.high)}"

    def tidy(self, term: Term) -> Term:
        return right_of(normal(self.context.plain(), term))

    def through(self, claim: str, proof: Proof | None, *reasons: str) -> Proof | None:
        """The proof of a claim, and then the goal from it."""
        if proof is None or not self.knowing(claim).first([by(*reasons)]):
            return None
        return [*under(f"have {claim}", proof), *by(*reasons)]

    def unused(self, *wishes: str) -> str:
        """The first of the names that means nothing here yet."""
        taken = {*self.scope.names, *self.scope.taken, *self.scope.own, *self.named, *self.withheld}
        taken |= {part.symbol.name for part in fm.walk(self.form) if isinstance(part, fm.Use)}
        numbered = (f"{wishes[0]}{number}" for number in range(2, len(taken) + 3))
        return next(name for name in (*wishes, *numbered) if name not in taken)

    def variable(self, sort: ex.Sort, *wishes: str) -> tuple[Scope, Var]:
        scope, variable = self.scope.bind(self.unused(*wishes), sort, _HERE)
        return scope, variable_of(variable)

    def _opened(self, statement: str) -> Opened:
        form = resolve(self.scope, parse_expression(statement, _HERE), "truth")
        return open_statement(self.scope, form)

    def part(self, statement: str) -> DraftGoal:
        """The task of proving another statement here."""
        opened = self._opened(statement)
        return replace(self, scope=opened.scope, form=opened.target, depth=self.depth + 1)

    def knowing(self, statement: str, name: str | None = None) -> DraftGoal:
        """This task after a `have`, or inside a `case`."""
        known = Hypothesis(self._opened(statement).statement, "shown", name)
        return replace(self, scope=self.scope.assuming(known))

    def restated(self, statement: str) -> DraftGoal:
        """As `part`, for a statement that is no guess: it holds if this task's does."""
        return replace(self.part(statement), depth=self.depth)

    def works(self, proof: Proof, efforts: Sequence[Effort] = DIRECT, work: int = TRY_WORK) -> bool:
        """Whether a draft checks. One on which Z3 runs away is just another that does not."""
        prover = self.checker.line_prover.prover
        if self.budget.work < 0:
            raise OutOfWork
        if time.thread_time() - self.budget.started > prover.seconds:
            raise LimitReached(f"the time limit of {prover.seconds:g} s")
        before, prover.solver.seconds = prover.spent, min(prover.seconds, TRY_SECONDS)
        try:
            return self.check(proof, efforts, work) is not None
        except LimitReached:
            return False
        finally:
            prover.solver.seconds = prover.seconds
            self.budget.work -= prover.spent - before + 20
            # Drafting takes some normalising of its own, which has a line's budget.
            prover.allow()

    def sparingly(self, method: Callable[[DraftGoal], Proof | None]) -> Proof | None:
        """The method with only a share of the work that is left, so that others get their turn."""
        share = replace(self.budget, work=self.budget.work * 2 // 3)
        kept = self.budget.work - share.work
        try:
            return method(replace(self, budget=share))
        except OutOfWork:
            self.checker.line_prover.prover.allow()
            return None
        finally:
            self.budget.work = kept + share.work

    def first(self, proofs: Iterable[Proof]) -> Proof | None:
        """The first of some drafts that are expected to check, and so are given more room."""
        return next((proof for proof in proofs if self.works(proof, FULL, 3 * TRY_WORK)), None)

    def check(
        self, proof: Proof, efforts: Sequence[Effort] = FULL, work: int = LINE_WORK
    ) -> tuple[ProofChecker, Theorem] | None:
        trial = self.checker.trial(work, efforts)
        try:
            (lemma,) = parse_block(under("lemma draft: 0 = 0", [*proof, ""]), _HERE, None)
            assert isinstance(lemma, tree.Lemma)
            opened = open_statement(self.scope, self.form)
            goal = read_proof(self.checker.entry, self.scope, opened, lemma.proof, _HERE)
        except InputError:
            return None  # Such as a law that this file has withheld.
        theorem = trial.goal(goal)
        for outcome in trial.lines:
            if isinstance(outcome.trouble, LimitReached):
                raise outcome.trouble
        return (trial, theorem) if theorem and trial.sound else None
