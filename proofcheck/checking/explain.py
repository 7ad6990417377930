"""Says why a line or an obligation is not proved, in the author's notation."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

from proofcheck.checking.results import Counterexample, Failure
from proofcheck.kernel import KernelError
from proofcheck.kernel.solver import LimitReached
from proofcheck.kernel.terms import Term
from proofcheck.language.declarations import ONE
from proofcheck.language.elaborate import elaborate
from proofcheck.language.plans import LINK, Line
from proofcheck.language.readback import read_back
from proofcheck.language.statements import conclusion_of
from proofcheck.prover.budget import GaveUp, OutOfWork
from proofcheck.prover.proofs.attempts import Attempt
from proofcheck.prover.proofs.checker import LineOutcome, NeedOutcome, Trouble
from proofcheck.prover.proofs.citations import Place, Reasons
from proofcheck.prover.proofs.suggestions import suggestions
from proofcheck.prover.subterms import constant_name
from proofcheck.prover.tactics.derivative import Stuck
from proofcheck.refute.instances import check_definitions
from proofcheck.refute.search import find_counterexample
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.claims import Claim, lemma_claims
from proofcheck.syntax.errors import Position
from proofcheck.syntax.printer import Printer

STILL_OPEN = "this is still open: replace the `?`."
_SUBJECTS = {
    "link": "this link",
    "goal": "this statement",
    "cases": "that the cases cover everything",
}


class Explainer:
    """Without `thorough`, it searches for neither counterexamples nor missing reasons."""

    def __init__(self, attempt: Attempt, thorough: bool, suggest: bool) -> None:
        self.attempt, self.entry = attempt, attempt.entry
        self.thorough, self.suggest = thorough, thorough and suggest
        self.printer = Printer()
        self._examples: dict[Position, Counterexample | None] = {}

    @cached_property
    def claims(self) -> dict[Position, Claim]:
        source = self.entry.source
        claims = lemma_claims(source, self.entry.setting) if isinstance(source, tree.Lemma) else []
        return {claim.position: claim for claim in claims}

    def counterexample(self, position: Position) -> Counterexample | None:
        if position not in self._examples:
            self._examples[position] = self._search(position) if self.thorough else None
        return self._examples[position]

    def _search(self, position: Position) -> Counterexample | None:
        entry, solver = self.entry, self.attempt.checker.prover.solver
        if any(isinstance(d.body, ex.Hole) for d in entry.setting.definitions):
            return None
        if claim := self.claims.get(position):
            return find_counterexample(claim, solver)
        if isinstance(entry.source, tree.Algorithm):
            found = check_definitions(entry.setting, solver)
            return found.counterexample if found else None
        return None

    def of_need(self, outcome: NeedOutcome) -> Failure:
        need, show = outcome.need, self.printer.show
        example = self.counterexample(outcome.claim_at)
        example = example if example and example.undefined else None
        lack = "which can fail" if example else "which is not shown"
        message = f"`{show(need.part)}` is defined only if `{show(need.condition)}`, {lack}."
        if limit := _limit(outcome.trouble):
            message += f" {limit}"
        given = self._hypotheses(outcome, named=True)
        return Failure("undefined", need.position, show(need.part), message, given, (), example)

    def of_line(self, outcome: LineOutcome) -> Failure:
        line = outcome.line
        statement = self.printer.show(line.written)
        if line.meaning is None or "?" in line.resolved.methods:
            return Failure("open", line.position, statement, STILL_OPEN)
        if outcome.after_hole:
            return Failure("open", line.position, statement, "this waits for the `?` above it.")
        given = (*self._cited(line), *self._hypotheses(line.place, named=False))
        failure = Failure("unproved", line.position, statement, "", given)
        if line.kind != "cases" and (example := self.counterexample(line.claim_at)):
            falsity = "is undefined for some values" if example.undefined else "is false"
            position = line.position if line.kind == "link" else line.written.position
            message = f"{_SUBJECTS[line.kind]} {falsity}."
            return replace(
                failure,
                position=position if position.line else line.position,
                message=message,
                counterexample=example,
            )
        if isinstance(outcome.trouble, LimitReached):
            return replace(failure, kind="limit", message=_limit(outcome.trouble))
        hints = suggestions(self.attempt.checker, line) if self.suggest else ()
        return replace(failure, message=self._unproved(outcome), suggestions=hints)

    def _unproved(self, outcome: LineOutcome) -> str:
        line, trouble = outcome.line, outcome.trouble
        if line.kind == "cases":
            return "these cases are not shown to cover everything."
        if self.entry.kind == "definition":
            return "the draw is not shown to be from a probability distribution."
        reasons = f"`{self._as_written(line)}`" if line.reasons else "the facts in force"
        message = (
            f"{_SUBJECTS[line.kind]} does not follow from {reasons}, as far as the checker can see."
        )
        if "auto" in line.resolved.methods:
            message = "no proof and no counterexample was found."
        if isinstance(trouble, Stuck):
            shown = (f"`{self._show(line, term)}`" for term in trouble.terms)
            return f"`by derivative` fails: {trouble.message.format(*shown)}."
        if "draw" in line.resolved.methods:
            message += "".join(self._future(line))
        return f"{message} {_limit(trouble)}".strip()

    def _as_written(self, line: Line) -> str:
        defined = {constant.name for constant in line.resolved.definitions}
        texts = [self.printer.reasons([reason]) for reason in line.reasons]
        first = next((text for text in texts if text in defined), None)
        return ", ".join(f"definition of {text}" if text == first else text for text in texts)

    def _future(self, line: Line) -> Iterator[str]:
        """Why `draw` had nothing to rewrite."""
        checker = self.attempt.checker.branch(2_000)
        parts = [part for part in ex.walk(line.place.text) if isinstance(part, ex.Expectation)]
        conditional = [(part.body, part.given) for part in parts if part.given]
        if not conditional and "tower" not in line.resolved.methods:
            yield " `draw` rewrites a conditional expectation `E[f | t-1]`; `tower` leads to one."
        for body, given in conditional[:1]:
            if not ex.free_names(ex.Known(body, given)) <= line.place.scope.symbols.keys():
                continue
            after = ex.Binary("+", given, ONE)
            known = elaborate(line.place.scope, ex.Known(body, after)).term
            if not checker.tried(partial(checker.prove, line.place.scope, known, Reasons()))[0]:
                yield (
                    f" `draw` sums over the one round after {self.printer.show(given)}, but "
                    f"`{self.printer.show(body)}` may depend on the future: on a later draw."
                )

    def _show(self, line: Line, term: Term) -> str:
        return self.printer.show(read_back(line.place.scope, term))

    def _cited(self, line: Line) -> Iterator[str]:
        for citation in line.resolved.results:
            yield f"{citation.entry.name}: {self.printer.show(conclusion_of(citation.entry, True))}"
        for hypothesis in line.place.scope.hypotheses:
            if hypothesis.name and hypothesis.term in line.resolved.facts:
                label = "" if hypothesis.name == LINK else f"{hypothesis.name}: "
                yield label + self._show(line, hypothesis.term)
        for constant in line.resolved.definitions:
            yield f"the definition of {constant.name}"

    def _hypotheses(self, where: NeedOutcome | Place, named: bool) -> tuple[str, ...]:
        shown = [
            self.printer.show(read_back(where.scope, each.term))
            for each in where.scope.hypotheses
            if (named or not each.name)
            and constant_name(each.term) not in ("is_possible", "is_process")
        ]
        standing = [each.name for each in self.entry.standing if each.kind != "definition"]
        return (*shown, *([f"the standing results {', '.join(standing)}"] if standing else []))


def _limit(trouble: Trouble | None) -> str:
    match trouble:
        case LimitReached():
            return f"The check of this line was stopped by {trouble}."
        case OutOfWork() | RecursionError():
            return "The search ran out of its budget; try smaller steps."
        case GaveUp():
            return f"The search gave up: {trouble}."
        case KernelError():
            return f"The kernel refused a step: {trouble}."
    return ""
