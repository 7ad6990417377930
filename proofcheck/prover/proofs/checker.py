"""Checks one result's proof, line by line, and joins the lines into one theorem.

Each line takes the lines before it as hypotheses, so that one failure hides no other.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from proofcheck import kernel
from proofcheck.kernel import KernelError, Theorem
from proofcheck.kernel.solver import LimitReached
from proofcheck.kernel.terms import Term, Var, operands
from proofcheck.language import plans
from proofcheck.language.elaborate import guarded
from proofcheck.language.entries import Entry
from proofcheck.language.scope import Need, Scope, W
from proofcheck.prover.algebra.side import side
from proofcheck.prover.budget import FIRST_WORK, LINE_WORK, GaveUp, OutOfWork
from proofcheck.prover.context import Context
from proofcheck.prover.logic import apply, close, cut
from proofcheck.prover.proofs.citations import Reasons
from proofcheck.prover.proofs.line_context import Prover, attempt, local_context
from proofcheck.prover.proofs.quick_refute import plainly_false
from proofcheck.prover.subterms import OUTCOME
from proofcheck.prover.tactics import induction
from proofcheck.prover.tactics.derivative import Stuck
from proofcheck.prover.tactics.prove import FULL, LIGHT, Effort
from proofcheck.syntax.errors import Position

Trouble = Stuck | GaveUp | OutOfWork | LimitReached | KernelError | RecursionError
TROUBLES = (Stuck, GaveUp, OutOfWork, LimitReached, KernelError, RecursionError)


@dataclass(frozen=True)
class LineOutcome:
    """`found` is the text of the proof that `by auto` found."""

    line: plans.Line
    theorem: Theorem | None
    trouble: Trouble | None = None
    found: str | None = None
    after_hole: bool = False


@dataclass(frozen=True)
class NeedOutcome:
    """`claim_at` is the position of the statement or link whose text raised the obligation.

    One that is `hard` took more than the quick prover.
    """

    need: Need
    scope: Scope
    claim_at: Position
    theorem: Theorem | None
    trouble: Trouble | None = None
    hard: bool = False


# Finds a proof for a line that says `by auto`, checking its candidates with the checker's `branch`.
Search = Callable[["ProofChecker", plans.Line], tuple["ProofChecker", Theorem, str] | None]


@dataclass
class ProofChecker:
    """`hints` are reasons that the definedness obligations may use, beyond their own line's."""

    prover: Prover
    entry: Entry
    file: Context
    search: Search | None = None
    hints: Reasons = field(default_factory=Reasons)
    work: int = LINE_WORK
    efforts: Sequence[Effort] = FULL
    stop_early: bool = False
    lines: list[LineOutcome] = field(default_factory=list)
    needs: list[NeedOutcome] = field(default_factory=list)
    # Results that were put before the automation, other than those that `lines` cite.
    offered: list[Entry] = field(default_factory=list)

    @property
    def sound(self) -> bool:
        """Whether every line and obligation so far is a theorem."""
        outcomes: list[LineOutcome | NeedOutcome] = [*self.lines, *self.needs]
        return all(each.theorem for each in outcomes)

    @property
    def _past_a_hole(self) -> bool:
        return any(each.line.meaning is None for each in self.lines)

    def branch(self, work: int, efforts: Sequence[Effort] = FULL) -> "ProofChecker":
        """A checker for trying something out, which stops at its first failure."""
        return replace(
            self, search=None, work=work, efforts=efforts, stop_early=True, lines=[], needs=[]
        )

    def context(self, scope: Scope) -> Context:
        return local_context(self.file, self.entry, scope)

    def tried(self, job: Callable[[], Theorem | None]) -> tuple[Theorem | None, Trouble | None]:
        """Run one job of the automation within its budget."""
        self.prover.allow(self.work)
        try:
            return job(), None
        except TROUBLES as trouble:
            return None, trouble.with_traceback(None)

    def persisted(
        self, job: Callable[[], Theorem | None], claim_at: Position
    ) -> tuple[Theorem | None, Trouble | None]:
        """As `tried`; but before working long on a claim, see that it is not plainly false."""
        if self.work <= FIRST_WORK:
            return self.tried(job)
        theorem, trouble = self.branch(FIRST_WORK).tried(job)
        if not isinstance(trouble, OutOfWork) or plainly_false(
            self.entry, claim_at, self.prover.solver
        ):
            return theorem, trouble
        return self.tried(job)

    def prove(self, scope: Scope, goal: Term, reasons: Reasons) -> Theorem | None:
        return attempt(self.context(scope), self.entry, scope, goal, reasons, self.efforts)

    def goal(self, goal: plans.Goal) -> Theorem | None:
        """The goal's statement. If a line fails, the rest are still checked."""
        self.hints |= _cited_results(goal.block)
        introduced = goal.opened.introduced
        for count, each in enumerate(goal.opened.introductions):
            self.defined(goal.outer, guarded(each.needs, *introduced[:count]), goal.position)
        theorem = self._block(goal.block)
        if theorem is None:
            return None

        def joined(target: Theorem = theorem) -> Theorem:
            return close(
                self._induct(goal.induction, target) if goal.induction else target, introduced
            )

        return self._joined(goal.block.closing, joined)

    def _joined(self, line: plans.Line, job: Callable[[], Theorem]) -> Theorem | None:
        theorem, trouble = self.tried(job)
        if theorem is None:
            self.lines.append(LineOutcome(line, None, trouble))
        return theorem

    def _induct(self, plan: plans.Induction, target: Theorem) -> Theorem:
        step = close(target, [plan.variable, plan.hypothesis, *plan.reverted])
        always = induction.conclude(self.file, plan.claim, step, plan.start, plan.downward)
        again = (each if isinstance(each, Var) else kernel.assume(each) for each in plan.reverted)
        return apply(always, plan.variable, *again)

    def _block(self, block: plans.Block) -> Theorem | None:
        proved: list[Theorem | None] = []
        for step in block.steps:
            match step:
                case plans.Have():
                    proved.append(self.goal(step.goal))
                case plans.Chain():
                    proved += self._chain(step)
                case plans.Line():
                    proved.append(self.line(step))
        if block.cases:
            theorem = self._cases(block)
        elif self._past_a_hole and not block.closing.reasons and None in proved:
            return None  # The steps that would lead to the goal are not written yet.
        else:
            theorem = self.line(block.closing)
        if theorem is None or None in proved:
            return None
        return cut(theorem, filter(None, reversed(proved)))

    def _cases(self, block: plans.Block) -> Theorem | None:
        cover = block.closing
        for case in block.cases:
            self.defined(cover.place.scope, case.condition.needs, cover.claim_at)
        covered = self.line(cover)
        proved = [(case.condition.term, self._block(case.block)) for case in block.cases]
        facts = [kernel.discharge(condition, each) for condition, each in proved if each]
        if covered is None or len(facts) < len(proved):
            return None
        target = operands(facts[0].statement, "->")[1]
        return self._joined(cover, lambda: self.file.entails([covered, *facts], target))

    def _chain(self, chain: plans.Chain) -> list[Theorem | None]:
        proved = [self.line(link) for link in chain.links]
        links = [each for each in proved if each]
        if len(links) < len(proved):
            return [None]
        if (conclusion := chain.conclusion) is not None:
            proved.append(
                self._joined(chain.links[-1], lambda: self.file.entails(links, conclusion))
            )
        return [each and close(each, chain.introduced) for each in proved]

    def line(self, line: plans.Line) -> Theorem | None:
        meaning, scope = line.meaning, line.place.scope
        if self.stop_early and not self.sound:
            return None
        count = len(self.needs)
        if meaning is not None:
            self.defined(scope, meaning.needs, line.claim_at, line.resolved)
        # A denominator that took some work to show nonzero can then be cancelled.
        shown = tuple(each.theorem for each in self.needs[count:] if each.theorem and each.hard)
        line = replace(line, resolved=replace(line.resolved, obligations=shown))
        if meaning is None or "?" in line.resolved.methods:
            outcome = LineOutcome(line, None)
        elif self._past_a_hole:
            # It may well rest on what is not written yet, so it gets one cheap try and no blame.
            branch = self.branch(self.work // 10, LIGHT[:2])
            theorem, _ = branch.tried(lambda: branch._directly(line, meaning.term))
            outcome = LineOutcome(line, theorem, after_hole=theorem is None)
        elif "auto" in line.resolved.methods:
            outcome = self._searched(line)
        else:
            job = partial(self._directly, line, meaning.term)
            outcome = LineOutcome(line, *self.persisted(job, line.claim_at))
        self.lines.append(outcome)
        return outcome.theorem

    def _directly(self, line: plans.Line, goal: Term) -> Theorem | None:
        scope = line.place.scope
        if line.kind == "goal" and any(each.name == plans.LINK for each in scope.hypotheses):
            # Usually the goal is just the chain's conclusion, and nothing need be rewritten.
            usable = [h.term for h in scope.hypotheses if not h.name or h.name == plans.LINK]
            if found := self.file.smt([_at_this_outcome(each) for each in usable], goal):
                return found
        return self.prove(scope, goal, line.resolved)

    def _searched(self, line: plans.Line) -> LineOutcome:
        try:
            found = self.search(self, line) if self.search else None
        except LimitReached as trouble:
            return LineOutcome(line, None, trouble)
        if found is None:
            return LineOutcome(line, None)
        branch, theorem, text = found
        self.needs += branch.needs
        self.offered += [each.entry for done in branch.lines for each in done.line.resolved.results]
        return LineOutcome(line, theorem, found=text)

    def defined(
        self,
        scope: Scope,
        needs: Sequence[Need],
        claim_at: Position,
        reasons: Reasons | None = None,
    ) -> None:
        """Discharge definedness obligations, from everything in sight and any definition."""
        named = tuple(each.term for each in scope.hypotheses if each.name)
        helps = Reasons(facts=named, methods=frozenset(["definition"]))
        own = replace(reasons or Reasons(), derivatives=())
        for need in needs:
            if any(each.need.term is need.term and not each.theorem for each in self.needs):
                continue

            evident, _ = self.tried(partial(self._evident, scope, need.term))
            if evident:
                self.needs.append(NeedOutcome(need, scope, claim_at, evident))
                continue

            def job(goal: Term = need.term) -> Theorem | None:
                found, more = self.prove(scope, goal, helps), own | self.hints
                return found or (self.prove(scope, goal, helps | more) if more.results else None)

            theorem, trouble = self.persisted(job, claim_at)
            self.needs.append(NeedOutcome(need, scope, claim_at, theorem, trouble, hard=True))

    def _evident(self, scope: Scope, goal: Term) -> Theorem | None:
        return side(self.context(scope), goal)


def _at_this_outcome(statement: Term) -> Theorem:
    fact = kernel.assume(statement)
    predicate = operands(statement, "forall")
    return apply(fact, W) if predicate and predicate[0].type.argument is OUTCOME else fact


def lines_of(block: plans.Block) -> Iterator[plans.Line]:
    for step in block.steps:
        match step:
            case plans.Have():
                yield from lines_of(step.goal.block)
            case plans.Chain():
                yield from step.links
    for case in block.cases:
        yield from lines_of(case.block)
    yield block.closing


def _cited_results(block: plans.Block) -> Reasons:
    cited = (each for line in lines_of(block) for each in line.resolved.results)
    return Reasons(results=tuple({each.entry: each for each in cited if not each.values}.values()))
