"""Checks one result's proof, line by line, and joins the lines into one theorem.

Each line takes the lines before it as hypotheses, so that one failure hides no other.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from proofcheck import kernel
from proofcheck.certify.shapes import OUTCOME, W, offset
from proofcheck.kernel import Theorem
from proofcheck.kernel.limits import LimitReached
from proofcheck.kernel.terms import Term, Var, operands
from proofcheck.program import forms as fm
from proofcheck.program.entries import Entry
from proofcheck.program.reading.proofs import LINK, Block, Calculation, Goal, ProofLine
from proofcheck.program.reading.reasons import Reasons, named_facts
from proofcheck.program.translation.denotations import term_of
from proofcheck.program.translation.duties import Duty, duties_in, premise_duties
from proofcheck.prover.budget import FAILURE_WORK
from proofcheck.prover.context import Context
from proofcheck.prover.logic import apply, close, cut
from proofcheck.prover.proofs.citations import Principle, fact_term, meaning_of, principle_of
from proofcheck.prover.proofs.line_prover import LineProver, Outcome, Trouble
from proofcheck.prover.proofs.scheduler import Scheduler, Task
from proofcheck.prover.proofs.strengthening import can_be_strengthened
from proofcheck.prover.tactics import induction
from proofcheck.prover.tactics.goals import Effort
from proofcheck.prover.tactics.prove import FULL, LIGHT
from proofcheck.prover.tiers import Deferred, Tier
from proofcheck.prover.trace import Trace
from proofcheck.syntax.errors import Position


@dataclass(frozen=True)
class LineOutcome:
    """What came of a line. `found` is the proof that `by auto` found, and `work` what it took."""

    line: ProofLine
    theorem: Theorem | None
    trouble: Trouble | None = None
    found: str | None = None
    after_hole: bool = False
    work: int = 0
    trace: Trace = field(default_factory=Trace)


@dataclass(frozen=True)
class DutyOutcome:
    """What came of a definedness obligation of the statement or link at `claim_at`.

    One that is `hard` took more than the quick prover.
    """

    duty: Duty
    claim_at: Position
    theorem: Theorem | None
    trouble: Trouble | None = None
    hard: bool = False


class Transcript(NamedTuple):
    """A finished check of a proof, with the theorem of each line and each obligation in order.

    A line has its trace too, and an obligation says whether it was hard. `uses` names the
    results that those theorems assume.
    """

    lines: list[tuple[Theorem | None, Trace]]
    duties: list[tuple[Theorem | None, bool]]
    uses: list[str]


# Finds a proof for a line that says `by auto`, checking its candidates with the checker's `trial`.
Search = Callable[["ProofChecker", ProofLine], tuple["ProofChecker", Theorem, str] | None]


@dataclass
class ProofChecker:
    """Goes through a proof, and keeps what came of each line and each obligation.

    `holds_on_all` says whether a lemma's stronger form may be used. `hints` are reasons that the
    obligations may use, beyond their own line's. A trial stops at its first failure. With the
    `transcript` of an earlier check, nothing is searched for.
    """

    line_prover: LineProver
    scheduler: Scheduler
    holds_on_all: Callable[[Entry], bool]
    search: Search | None = None
    is_trial: bool = False
    transcript: Transcript | None = None
    hints: Reasons = field(default_factory=Reasons)
    lines: list[LineOutcome] = field(default_factory=list)
    duties: list[DutyOutcome] = field(default_factory=list)
    # Results that were put before the automation, other than those that `lines` cite.
    offered: list[Entry] = field(default_factory=list)
    # The obligations of the last goal's target, stated as generally as the goal is.
    target_duties: list[Theorem] = field(default_factory=list)

    @property
    def entry(self) -> Entry:
        return self.line_prover.entry

    @property
    def file(self) -> Context:
        return self.line_prover.file

    @property
    def sound(self) -> bool:
        """Whether every line and obligation so far is a theorem."""
        outcomes: list[LineOutcome | DutyOutcome] = [*self.lines, *self.duties]
        return all(outcome.theorem for outcome in outcomes)

    @property
    def _past_a_hole(self) -> bool:
        return any(outcome.line.form is None for outcome in self.lines)

    def trial(self, work: int, efforts: Sequence[Effort] = FULL) -> "ProofChecker":
        """A checker for trying out a proof, with that much work for each line."""
        limited = self.line_prover.limited(work, efforts)
        return replace(self, line_prover=limited, search=None, is_trial=True, lines=[], duties=[])

    def prove(self, task: Task) -> Outcome:
        """Through the tiers, and then again with stronger forms of the lemmas that it was given."""
        lines = self.line_prover
        if self.is_trial:
            return lines.run(partial(task.search, lines), task.trace)
        before = lines.prover.spent
        outcome = self.scheduler.prove(lines, task)
        if not outcome.theorem and not isinstance(outcome.trouble, Deferred | LimitReached):
            work = max(lines.work - (lines.prover.spent - before), lines.work // 4)
            again = self._with_stronger_forms(task, work)
            if again.theorem or isinstance(again.trouble, Deferred):
                outcome = again
        if lines.quota and not outcome.theorem:
            # A failure is followed by a search for a counterexample, which is work too.
            lines.quota.spent += FAILURE_WORK
        return outcome

    def _with_stronger_forms(self, task: Task, work: int) -> Outcome:
        given = (*self.line_prover.standing, *(cited.entry for cited in task.reasons.results))
        lemmas = [result for result in given if _says_more_if_stronger(result, self.entry)]
        if not lemmas or self.scheduler.refute_quickly(task.claim_at).is_false:
            return Outcome()
        hoped = self.scheduler.prove(self._strengthened(lemmas, work), task)
        if not hoped.theorem:
            return hoped
        # Only now that they would help are the stronger forms worth proving.
        proved = filter(self.holds_on_all, lemmas)
        return self.scheduler.prove(self._strengthened(proved, work), task)

    def _strengthened(self, lemmas: Iterable[Entry], work: int) -> LineProver:
        in_order = sorted(lemmas, key=lambda lemma: lemma.number)
        stronger = self.line_prover.strengthened(in_order, work)
        self.offered += stronger.strengthening.results(in_order)
        return stronger

    def goal(self, goal: Goal) -> Theorem | None:
        """The goal's statement. If a line fails, the rest are still checked."""
        cited = (citation for line in goal.block.lines() for citation in line.resolved.results)
        hints = (*self.hints.results, *(citation for citation in cited if not citation.values))
        self.hints = Reasons(results=tuple({hint.entry: hint for hint in hints}.values()))
        self.defined(premise_duties(goal.outer, goal.opened), goal.position)
        shown = self._block(goal.block)
        if not shown:
            return None

        def joined() -> Theorem:
            target, *duties = shown
            if goal.hypothesis and goal.hypothesis.induction:
                target, earlier = self._induct(principle_of(goal.hypothesis.induction), target)
                duties = [cut(duty, [earlier]) for duty in duties]
            introduced = [fact_term(item) for item in goal.opened.introductions]
            self.target_duties = [close(duty, introduced) for duty in duties]
            return close(target, introduced)

        return self._joined(goal.block.closing, joined)

    def _joined(self, line: ProofLine, job: Callable[[], Theorem]) -> Theorem | None:
        theorem, trouble = self.line_prover.run(job)
        if theorem is None:
            self.lines.append(LineOutcome(line, None, trouble))
        return theorem

    def _induct(self, plan: Principle, target: Theorem) -> tuple[Theorem, Theorem]:
        """The target and the induction hypothesis, now without that hypothesis."""
        step = close(target, [plan.variable, plan.hypothesis, *plan.reverted])
        always = induction.conclude(self.file, plan.claim, step, plan.start, plan.downward)
        again = (item if isinstance(item, Var) else kernel.assume(item) for item in plan.reverted)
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
        if None in proved:
            return []
        return [cut(theorem, filter(None, reversed(proved))) for theorem in shown]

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

        columns = list(zip(*branches, strict=False))
        if len(set(map(len, branches))) != 1:
            columns = columns[:1]
        joined = [self._joined(cover, partial(in_every_case, column)) for column in columns]
        return [] if None in joined else [theorem for theorem in joined if theorem]

    def _chain(self, chain: Calculation) -> list[Theorem | None]:
        links = [theorem for link in chain.links for theorem in self.line(link)[:1]]
        if len(links) < len(chain.links):
            return [None]
        proved: list[Theorem | None] = [*links]
        if chain.conclusion is not None:
            joining = partial(self.file.entails, links, term_of(chain.conclusion))
            proved.append(self._joined(chain.links[-1], joining))
        introduced = [fact_term(item) for item in chain.introductions]
        return [theorem and close(theorem, introduced) for theorem in proved]

    def line(self, line: ProofLine) -> list[Theorem]:
        """The line and then those of its obligations that are shown; nothing if it fails."""
        if self.is_trial and not self.sound:
            return []
        duties = meaning_of(line).duties if line.form else []
        outcomes = self.defined(duties, line.claim_at, line.resolved)
        # A denominator that took some work to show nonzero can then be cancelled.
        hard = [outcome.theorem for outcome in outcomes if outcome.theorem and outcome.hard]
        self.lines.append(self._outcome(line, hard))
        theorem = self.lines[-1].theorem
        defined = [outcome.theorem for outcome in outcomes if outcome.theorem]
        return [theorem, *defined] if theorem else []

    def _outcome(self, line: ProofLine, obligations: Sequence[Theorem]) -> LineOutcome:
        if self.transcript:
            theorem, trace = self.transcript.lines[len(self.lines)]
            return LineOutcome(line, theorem, trace=trace)
        if line.form is None or "?" in line.resolved.methods:
            return LineOutcome(line, None)
        search = partial(_from_its_reasons, line, obligations)
        if self._past_a_hole:
            # It may well rest on what is not written yet, so it gets one cheap try and no blame.
            cheap = self.line_prover.limited(self.line_prover.work // 10, LIGHT[:2])
            theorem = cheap.run(partial(search, cheap)).theorem
            return LineOutcome(line, theorem, after_hole=theorem is None)
        if line.resolved.methods & {"auto", "convexity"}:
            return self._searched(line)
        goal, prover = meaning_of(line).term, self.line_prover.prover
        task = Task(line.scope, goal, line.resolved, search, line.position, line.claim_at)
        before = prover.spent
        theorem, trouble = self.prove(task)
        return LineOutcome(line, theorem, trouble, work=prover.spent - before, trace=task.trace)

    def _searched(self, line: ProofLine) -> LineOutcome:
        """A line that says `by auto` has no quick proof."""
        if self.search is None or self.scheduler.refute_quickly(line.claim_at).is_false:
            return LineOutcome(line, None)
        key = self.line_prover.key(line.scope, meaning_of(line).term, line.resolved)
        if self.scheduler.defers(Tier.FULL_PROOF, key):
            return LineOutcome(line, None, Deferred())
        try:
            found = self.search(self, line)
        except LimitReached as trouble:
            return LineOutcome(line, None, trouble)
        self.scheduler.finish(Tier.FULL_PROOF, key)
        if found is None:
            return LineOutcome(line, None)
        trial, theorem, text = found
        self.duties += trial.duties
        self.offered += [
            cited.entry for done in trial.lines for cited in done.line.resolved.results
        ]
        trace = Trace([name for done in trial.lines for name in done.trace.closed])
        found_text = text if "auto" in line.resolved.methods else None
        return LineOutcome(line, theorem, found=found_text, trace=trace)

    def defined(
        self, duties: Sequence[Duty], claim_at: Position, reasons: Reasons | None = None
    ) -> list[DutyOutcome]:
        """Discharge definedness obligations, from everything in sight and any definition."""
        count = len(self.duties)
        more = replace(reasons or Reasons(), derivatives=(), witnesses=()) | self.hints
        for duty in duties:
            goal = duty.obligation.term
            if any(done.duty.obligation.term is goal and not done.theorem for done in self.duties):
                continue
            if self.transcript:
                theorem, is_hard = self.transcript.duties[len(self.duties)]
                self.duties.append(DutyOutcome(duty, claim_at, theorem, hard=is_hard))
                continue
            if evident := self.line_prover.evident(duty.scope, goal):
                self.duties.append(DutyOutcome(duty, claim_at, evident))
                continue
            search = partial(_from_all_in_sight, duty, more)
            outcome = self.prove(Task(duty.scope, goal, more, search, duty.part.position, claim_at))
            self.duties.append(DutyOutcome(duty, claim_at, *outcome, hard=True))
        return self.duties[count:]


def _says_more_if_stronger(lemma: Entry, user: Entry) -> bool:
    if user.scope.on_all_outcomes or not can_be_strengthened(lemma, user):
        return False
    return lemma.opened is not None and isinstance(lemma.opened.statement, fm.Always)


def _from_its_reasons(
    line: ProofLine, obligations: Sequence[Theorem], lines: LineProver
) -> Theorem | None:
    hypotheses, goal = line.scope.hypotheses, meaning_of(line).term
    if line.kind == "goal" and any(fact.name == LINK for fact in hypotheses):
        # Usually the goal is just the chain's conclusion, and nothing need be rewritten.
        usable = [fact_term(fact) for fact in hypotheses if fact.name in (None, LINK)]
        if found := lines.file.smt(list(map(_at_this_outcome, usable)), goal):
            return found
    return lines.prove(line.scope, goal, line.resolved, obligations)


def _from_all_in_sight(duty: Duty, more: Reasons, lines: LineProver) -> Theorem | None:
    helps = named_facts(duty.scope.hypotheses) | Reasons(methods=frozenset(["definition"]))
    found = lines.prove(duty.scope, duty.obligation.term, helps)
    if found or not more.results:
        return found
    return lines.prove(duty.scope, duty.obligation.term, helps | more)


def _at_this_outcome(statement: Term) -> Theorem:
    fact = kernel.assume(statement)
    predicate = operands(statement, "forall")
    return apply(fact, W) if predicate and predicate[0].type.argument is OUTCOME else fact
