"""Checks one result's proof, line by line, and joins the lines into one theorem.

Each line takes the lines before it as hypotheses, so that one failure hides no other.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from proofcheck import kernel
from proofcheck.certify.shapes import OUTCOME, W, offset
from proofcheck.kernel import Theorem
from proofcheck.kernel.limits import LimitReached
from proofcheck.kernel.terms import Declined, Term, Var, operands
from proofcheck.program import forms as fm
from proofcheck.program.entries import Entry
from proofcheck.program.reading.proofs import LINK, Block, Calculation, Goal, ProofLine
from proofcheck.program.reading.reasons import Reasons, named_facts
from proofcheck.program.scope import Scope
from proofcheck.program.translation.denotations import term_of
from proofcheck.program.translation.duties import Duty, duties_in, premise_duties
from proofcheck.prover.algebra.side import side
from proofcheck.prover.budget import (
    FAILURE_WORK,
    FIRST_WORK,
    LINE_WORK,
    Budget,
    GaveUp,
    Haste,
    OutOfWork,
    PastQuota,
    PutOff,
)
from proofcheck.prover.context import Context
from proofcheck.prover.logic import apply, close, cut
from proofcheck.prover.proofs.citations import Principle, fact_term, meaning_of, principle_of
from proofcheck.prover.proofs.line_context import Prover, attempt, local_context
from proofcheck.prover.proofs.quick_refute import glance_at
from proofcheck.prover.proofs.recall import hypotheses_key, reasons_key
from proofcheck.prover.proofs.strengthening import Strengthening, can_be_strengthened
from proofcheck.prover.tactics import induction
from proofcheck.prover.tactics.derivative import Stuck
from proofcheck.prover.tactics.goals import Effort
from proofcheck.prover.tactics.prove import FULL, LIGHT
from proofcheck.prover.trace import Trace
from proofcheck.refute.search import Glance
from proofcheck.syntax.errors import Position

# Any other `KernelError` is a fault of the checker, and is never passed off as "undecided".
Trouble = Stuck | GaveUp | OutOfWork | PutOff | LimitReached | Declined | RecursionError
TROUBLES = (Stuck, GaveUp, OutOfWork, PutOff, LimitReached, Declined, RecursionError)


@dataclass(frozen=True)
class LineOutcome:
    """`found` is the text of the proof that `by auto` found. `work` is what the line took."""

    line: ProofLine
    theorem: Theorem | None
    trouble: Trouble | None = None
    found: str | None = None
    after_hole: bool = False
    work: int = 0
    trace: Trace = field(default_factory=Trace)


@dataclass(frozen=True)
class DutyOutcome:
    """`claim_at` is the position of the statement or link whose text raised the obligation.

    One that is `hard` took more than the quick prover.
    """

    duty: Duty
    claim_at: Position
    theorem: Theorem | None
    trouble: Trouble | None = None
    hard: bool = False


# One search for a theorem, with the facts of the checker that it is given.
Job = Callable[["ProofChecker"], Theorem | None]
# Finds a proof for a line that says `by auto`, checking its candidates with the checker's `branch`.
Search = Callable[["ProofChecker", ProofLine], tuple["ProofChecker", Theorem, str] | None]


@dataclass
class ProofChecker:
    """`hints` are reasons that the definedness obligations may use, beyond their own line's.

    `file` has the `standing` results, in the forms that the `strengthening` gives them.
    `holds_on_all` says whether a lemma's stronger form may be used. In `haste`, it puts off each
    line that does not follow at once and is not plainly false.
    """

    prover: Prover
    entry: Entry
    file: Context
    standing: Sequence[Entry]
    strengthening: Strengthening
    holds_on_all: Callable[[Entry], bool]
    search: Search | None = None
    haste: Haste | None = None
    hints: Reasons = field(default_factory=Reasons)
    work: int = LINE_WORK
    efforts: Sequence[Effort] = FULL
    stop_early: bool = False
    # What is left of the result's quota, if it has one. Branches share it.
    left: Budget | None = None
    lines: list[LineOutcome] = field(default_factory=list)
    duties: list[DutyOutcome] = field(default_factory=list)
    # Results that were put before the automation, other than those that `lines` cite.
    offered: list[Entry] = field(default_factory=list)
    # The obligations of the last goal's target, stated as generally as the goal is.
    target_duties: list[Theorem] = field(default_factory=list)

    @property
    def sound(self) -> bool:
        """Whether every line and obligation so far is a theorem."""
        outcomes: list[LineOutcome | DutyOutcome] = [*self.lines, *self.duties]
        return all(each.theorem for each in outcomes)

    @property
    def _past_a_hole(self) -> bool:
        return any(each.line.form is None for each in self.lines)

    def branch(self, work: int, efforts: Sequence[Effort] = FULL) -> "ProofChecker":
        """A checker for trying something out, which stops at its first failure."""
        return replace(
            self, search=None, work=work, efforts=efforts, stop_early=True, lines=[], duties=[]
        )

    def context(self, scope: Scope) -> Context:
        return local_context(self.file, self.entry, scope)

    def tried(
        self, job: Callable[[], Theorem | None], is_hopeless: Callable[[], bool] | None = None
    ) -> tuple[Theorem | None, Trouble | None]:
        """Run one job of the automation within its budget."""
        if self.left and (limit := self.left.exceeded()):
            return None, PastQuota(f"{limit} for one result")
        self.prover.allow(min(self.work, self.prover.most_work), is_hopeless)
        before, theorem, trouble = self.prover.spent, None, None
        try:
            theorem = job()
        except TROUBLES as raised:
            trouble = raised.with_traceback(None)
        if self.left:
            # A failure is followed by a search for a counterexample, which is work too.
            self.left.spent += self.prover.spent - before + (0 if theorem else FAILURE_WORK)
        return theorem, trouble

    def persisted(
        self, job: Job, reasons: Reasons, claim_at: Position, at: Position
    ) -> tuple[Theorem | None, Trouble | None]:
        """As `tried`; but before working long on a claim, see that it is not plainly false.

        If the job fails, it is tried again with stronger forms of the lemmas that it was given.
        """
        if self.work <= FIRST_WORK or self.stop_early:
            return self.tried(partial(job, self))
        before, is_hopeless = self.prover.spent, partial(self._is_hopeless, claim_at, at)
        theorem, trouble = self.tried(partial(job, self), is_hopeless)
        if theorem or isinstance(trouble, PutOff | LimitReached):
            return theorem, trouble
        given = (*self.standing, *(citation.entry for citation in reasons.results))
        lemmas = self._about_outcomes(given)
        if not lemmas or self.glance(claim_at).is_false:
            return None, trouble
        work = max(self.work - (self.prover.spent - before), self.work // 4)
        hopeful = self._strengthened(lemmas, work)
        theorem, later_trouble = hopeful.tried(partial(job, hopeful), is_hopeless)
        if theorem:
            # Only now that they would help are the stronger forms worth proving.
            stronger = self._strengthened(filter(self.holds_on_all, lemmas), work)
            theorem, later_trouble = stronger.tried(partial(job, stronger), is_hopeless)
        return theorem, later_trouble if theorem or isinstance(later_trouble, PutOff) else trouble

    def _about_outcomes(self, results: Iterable[Entry]) -> list[Entry]:
        """Those that would say more in their stronger form than they do here."""
        if self.entry.scope.on_all_outcomes:
            return []
        lemmas = (result for result in results if can_be_strengthened(result, self.entry))
        return [e for e in lemmas if e.opened and isinstance(e.opened.statement, fm.Always)]

    def _strengthened(self, lemmas: Iterable[Entry], work: int) -> "ProofChecker":
        strengthening = Strengthening(self.entry, frozenset(lemmas))
        file = self.prover.file_context(self.entry, strengthening.results(self.standing))
        self.offered += strengthening.results(sorted(strengthening.lemmas, key=lambda e: e.number))
        return replace(self, file=file, strengthening=strengthening, work=work)

    def _is_hopeless(self, claim_at: Position, at: Position) -> bool:
        self.prover.on_slow(self.entry, at)
        is_false = self.glance(claim_at).is_false
        if self.haste and not is_false:
            self.haste.has_put_off = True
            raise PutOff
        return is_false

    def glance(self, claim_at: Position) -> Glance:
        return glance_at(self.prover, self.entry, claim_at)

    def prove(
        self, scope: Scope, goal: Term, reasons: Reasons, obligations: Sequence[Theorem] = ()
    ) -> Theorem | None:
        reasons = self.strengthening.reasons(reasons)

        def job() -> Theorem | None:
            context = self.context(scope)
            return attempt(context, self.entry, scope, goal, reasons, self.efforts, obligations)

        if not self.prover.is_incremental:
            return job()
        means = (reasons_key(reasons, self.entry.program), tuple(self.efforts))
        shown = tuple(each.statement for each in obligations)
        return self.prover.recalled((*self._place(scope), goal, means, shown), job)

    def _place(self, scope: Scope) -> tuple[Hashable, Hashable]:
        return self.file.origin, hypotheses_key(scope)

    def goal(self, goal: Goal) -> Theorem | None:
        """The goal's statement. If a line fails, the rest are still checked."""
        cited = (each for line in goal.block.lines() for each in line.resolved.results)
        hints = (*self.hints.results, *(each for each in cited if not each.values))
        self.hints = Reasons(results=tuple({each.entry: each for each in hints}.values()))
        self.defined(premise_duties(goal.outer, goal.opened), goal.position)
        shown = self._block(goal.block)
        if not shown:
            return None

        def joined() -> Theorem:
            target, *duties = shown
            if goal.hypothesis and goal.hypothesis.induction:
                target, earlier = self._induct(principle_of(goal.hypothesis.induction), target)
                duties = [cut(each, [earlier]) for each in duties]
            introduced = [fact_term(each) for each in goal.opened.introductions]
            self.target_duties = [close(each, introduced) for each in duties]
            return close(target, introduced)

        return self._joined(goal.block.closing, joined)

    def _joined(self, line: ProofLine, job: Callable[[], Theorem]) -> Theorem | None:
        theorem, trouble = self.tried(job)
        if theorem is None:
            self.lines.append(LineOutcome(line, None, trouble))
        return theorem

    def _induct(self, plan: Principle, target: Theorem) -> tuple[Theorem, Theorem]:
        """The target and the induction hypothesis, now without that hypothesis."""
        step = close(target, [plan.variable, plan.hypothesis, *plan.reverted])
        always = induction.conclude(self.file, plan.claim, step, plan.start, plan.downward)
        again = (each if isinstance(each, Var) else kernel.assume(each) for each in plan.reverted)
        earlier = apply(always, offset(plan.variable, 1 if plan.downward else -1))
        past_the_start = operands(plan.hypothesis, "->")[0]
        return apply(always, plan.variable, *again), kernel.discharge(past_the_start, earlier)

    def _block(self, block: Block) -> list[Theorem]:
        """The target and then those of its obligations that are shown; nothing if a line fails."""
        proved: list[Theorem | None] = []
        for step in block.steps:
            match step:
                case Goal():
                    proved.append(self.goal(step))
                case Calculation():
                    proved += self._chain(step)
                case ProofLine():
                    proved += self.line(step) or [None]
        if block.cases:
            shown = self._cases(block)
        elif self._past_a_hole and not block.closing.reasons and None in proved:
            return []  # The steps that would lead to the goal are not written yet.
        else:
            shown = self.line(block.closing)
        return [] if None in proved else [cut(e, filter(None, reversed(proved))) for e in shown]

    def _cases(self, block: Block) -> list[Theorem]:
        cover = block.closing
        for case in block.cases:
            self.defined(duties_in(cover.scope, case.condition.form), cover.claim_at)
        covered = self.line(cover)[:1]
        conditions = [fact_term(case.condition) for case in block.cases]
        branches = [self._block(case.block) for case in block.cases]
        if not covered or not all(branches):
            return []

        def in_every_case(theorems: Sequence[Theorem]) -> Theorem:
            facts = map(kernel.discharge, conditions, theorems)
            return self.file.entails([*covered, *facts], theorems[0].statement)

        is_complete = len(set(map(len, branches))) == 1
        columns = list(zip(*branches, strict=False))[: None if is_complete else 1]
        joined = [self._joined(cover, partial(in_every_case, each)) for each in columns]
        return [] if None in joined else [each for each in joined if each]

    def _chain(self, chain: Calculation) -> list[Theorem | None]:
        links = [theorem for link in chain.links for theorem in self.line(link)[:1]]
        if len(links) < len(chain.links):
            return [None]
        proved: list[Theorem | None] = [*links]
        if chain.conclusion is not None:
            joining = partial(self.file.entails, links, term_of(chain.conclusion))
            proved.append(self._joined(chain.links[-1], joining))
        introduced = [fact_term(each) for each in chain.introductions]
        return [each and close(each, introduced) for each in proved]

    def line(self, line: ProofLine) -> list[Theorem]:
        """The line and then those of its obligations that are shown; nothing if it fails."""
        if self.stop_early and not self.sound:
            return []
        duties = meaning_of(line).duties if line.form else []
        outcomes = self.defined(duties, line.claim_at, line.resolved)
        # A denominator that took some work to show nonzero can then be cancelled.
        hard = [each.theorem for each in outcomes if each.theorem and each.hard]
        if line.form is None or "?" in line.resolved.methods:
            outcome = LineOutcome(line, None)
        elif self._past_a_hole:
            # It may well rest on what is not written yet, so it gets one cheap try and no blame.
            branch = self.branch(self.work // 10, LIGHT[:2])
            theorem, _ = branch.tried(partial(branch._directly, line, hard))
            outcome = LineOutcome(line, theorem, after_hole=theorem is None)
        elif line.resolved.methods & {"auto", "convexity"}:
            outcome = self._searched(line)
        else:
            job = partial(ProofChecker._directly, line=line, obligations=hard)
            before = self.prover.spent
            theorem, trouble = self.persisted(job, line.resolved, line.claim_at, line.position)
            work = self.prover.spent - before
            outcome = LineOutcome(line, theorem, trouble, work=work, trace=self.prover.trace)
        self.lines.append(outcome)
        defined = [each.theorem for each in outcomes if each.theorem]
        return [outcome.theorem, *defined] if outcome.theorem else []

    def _directly(self, line: ProofLine, obligations: Sequence[Theorem]) -> Theorem | None:
        scope, goal = line.scope, meaning_of(line).term
        if line.kind == "goal" and any(each.name == LINK for each in scope.hypotheses):
            # Usually the goal is just the chain's conclusion, and nothing need be rewritten.
            usable = [fact_term(each) for each in scope.hypotheses if each.name in (None, LINK)]
            if found := self.file.smt([_at_this_outcome(each) for each in usable], goal):
                return found
        return self.prove(scope, goal, line.resolved, obligations)

    def _searched(self, line: ProofLine) -> LineOutcome:
        key = (Search, *self._place(line.scope), meaning_of(line).term, line.reasons)
        earlier_searches: list[bool] = self.prover.recall.get(key, list)
        if self.haste and not earlier_searches and not self.glance(line.claim_at).is_false:
            self.haste.has_put_off = True
            return LineOutcome(line, None, PutOff())
        try:
            found = self.search(self, line) if self.search else None
        except LimitReached as trouble:
            return LineOutcome(line, None, trouble)
        earlier_searches[:] = [True]
        if found is None:
            return LineOutcome(line, None)
        branch, theorem, text = found
        self.duties += branch.duties
        self.offered += [each.entry for done in branch.lines for each in done.line.resolved.results]
        trace = Trace([name for done in branch.lines for name in done.trace.closed])
        found_text = text if "auto" in line.resolved.methods else None
        return LineOutcome(line, theorem, found=found_text, trace=trace)

    def defined(
        self, duties: Sequence[Duty], claim_at: Position, reasons: Reasons | None = None
    ) -> list[DutyOutcome]:
        """Discharge definedness obligations, from everything in sight and any definition."""
        count = len(self.duties)
        more = replace(reasons or Reasons(), derivatives=()) | self.hints
        for duty in duties:
            goal = duty.obligation.term
            if any(e.duty.obligation.term is goal and not e.theorem for e in self.duties):
                continue
            evident, _ = self.tried(partial(self._evident, duty.scope, goal))
            if evident:
                self.duties.append(DutyOutcome(duty, claim_at, evident))
                continue
            job = partial(ProofChecker._defined, duty=duty, more=more)
            theorem, trouble = self.persisted(job, more, claim_at, duty.part.position)
            self.duties.append(DutyOutcome(duty, claim_at, theorem, trouble, hard=True))
        return self.duties[count:]

    def _defined(self, duty: Duty, more: Reasons) -> Theorem | None:
        helps = named_facts(duty.scope.hypotheses) | Reasons(methods=frozenset(["definition"]))
        prove = partial(self.prove, duty.scope, duty.obligation.term)
        return prove(helps) or (prove(helps | more) if more.results else None)

    def _evident(self, scope: Scope, goal: Term) -> Theorem | None:
        def job() -> Theorem | None:
            return side(self.context(scope), goal)

        is_kept = self.prover.is_incremental
        return self.prover.recalled((*self._place(scope), goal), job) if is_kept else job()


def _at_this_outcome(statement: Term) -> Theorem:
    fact = kernel.assume(statement)
    predicate = operands(statement, "forall")
    return apply(fact, W) if predicate and predicate[0].type.argument is OUTCOME else fact
