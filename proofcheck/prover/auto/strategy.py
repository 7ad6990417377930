"""The order in which `by auto` tries its methods."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations, islice

from proofcheck import kernel
from proofcheck.certify.shapes import ONE, ZERO, arguments
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import Var, operator_of
from proofcheck.program.entries import open_statement
from proofcheck.program.reading.proofs import ProofLine
from proofcheck.program.reading.reasons import CONVEXITY
from proofcheck.program.translation.shapes import binding, relation
from proofcheck.prover.auto import (
    antiderivatives,
    calculus,
    convexity,
    induction,
    rescaling,
    samples,
    sums,
)
from proofcheck.prover.auto.drafts import DraftGoal, Proof, SearchBudget, by, under
from proofcheck.prover.budget import LINE_WORK, GaveUp, OutOfWork
from proofcheck.prover.logic import apply
from proofcheck.prover.proofs.checker import ProofChecker
from proofcheck.prover.proofs.citations import fact_term, meaning_of
from proofcheck.prover.proofs.suggestions import candidates, signature
from proofcheck.prover.subterms import subterms
from proofcheck.prover.tactics.goals import Effort
from proofcheck.prover.tactics.prove import DIRECT, FULL, LIGHT
from proofcheck.syntax.printer import Printer

DEEPEST = 4
MOST_CITED = 10
MOST_STARTS = 2
# Polynomial and rational bounds on exp and log, ever tighter. With them Z3 sees only polynomials.
BOUNDS = (
    calculus.TANGENTS,
    {"exp": ["exp_cubic_bounds"], "log": ["log_second_bounds"]},
    {"exp": ["exp_seventh_bounds"], "log": ["log_third_bounds"]},
)


def search(checker: ProofChecker, line: ProofLine) -> tuple[ProofChecker, Theorem, str] | None:
    """A proof of the line, as the checker that checked it, the theorem and the text."""
    checker.line_prover.prover.allow()
    assert line.form is not None
    task, strategy = DraftGoal(checker, line.scope, line.form, SearchBudget()), _Strategy()
    if "auto" not in line.resolved.methods:
        task, strategy = _with_own_reasons(task, line), _Convexity()
    try:
        proof = strategy.solve(task)
    except OutOfWork:
        return None
    if proof and not task.cited:
        proof = _without_idle_facts(replace(task, budget=SearchBudget()), proof)
    checked = proof and task.check(proof)
    if not proof or not checked:
        return None
    trial, theorem = checked
    # A statement about the outcome was proved for all outcomes, and is wanted for this one.
    for item in map(fact_term, open_statement(task.scope, task.form).introductions):
        theorem = apply(theorem, item if isinstance(item, Var) else kernel.assume(item))
    return trial, checker.file.entails([theorem], meaning_of(line).term), "\n".join(proof)


def _with_own_reasons(task: DraftGoal, line: ProofLine) -> DraftGoal:
    """Unlike `auto`, `convexity` may use only what its line cites."""
    others = [reason for reason in line.reasons if reason.name.lower() not in CONVEXITY]
    withheld = frozenset(task.named) - {reason.name for reason in others}
    cited = tuple(Printer().reasons([reason]) for reason in others)
    return replace(task, withheld=withheld, cited=cited, budget=SearchBudget(2 * LINE_WORK))


class _Strategy:
    """The search of `by auto`, which tries each kind of draft in turn."""

    def solve(self, task: DraftGoal) -> Proof | None:
        if operator_of(task.goal) == "and":
            return self._conjunction(task)
        try:
            if self._seems_false(task):
                return None
            is_scalar = task.depth > 0 or not any(map(binding, subterms(task.goal)))
            drafts = self._for_numbers(task) if is_scalar else self._for_totals(task)
            return next(filter(None, drafts), None)
        except GaveUp:
            return None

    def _seems_false(self, task: DraftGoal) -> bool:
        """Only the search's own guesses are dropped on such grounds."""
        goal = relation(task.goal)
        if task.depth == 0 or goal is None or goal.kind not in ("<", "<="):
            return False
        points = samples.points(task.goal, calculus.known_facts(task))
        return any(samples.is_negative(goal.gap, point) for point in points)

    def _conjunction(self, task: DraftGoal) -> Proof | None:
        if task.works(by(*task.named), LIGHT):
            return by(*task.named)
        proof: Proof = []
        for part in map(task.show, arguments(task.goal)):
            inner = self.solve(task.restated(part))
            if inner is None:
                return None
            proof += under(f"have {part}", inner)
        return proof

    def _for_numbers(self, task: DraftGoal) -> Iterator[Proof | None]:
        names = self._reasons(task)
        yield self._with_one_of(task, ["algebra", *names], DIRECT[:1])
        yield self._with_one_of(task, ["algebra"], DIRECT)
        yield self._by_bounds(task, BOUNDS[:1])
        yield calculus.by_simplifying(task, self.solve)
        if task.depth == 0:
            yield self._with_one_of(task, self._own(task, names), LIGHT)
            yield rescaling.by_means(task, self.solve)
            yield rescaling.by_linear_bound(task, self.solve)
            yield convexity.by_chord(task, self.solve)
            yield calculus.by_logarithms(task, self.solve)
        yield calculus.by_conditions(task, self.solve)
        curves = calculus.curves(task) if task.depth < DEEPEST else []
        yield from self._by_derivatives(task, curves)
        yield self._by_bounds(task, BOUNDS[1:])
        for curve in curves:
            for place in dict.fromkeys([*curve.critical_points(), ZERO, ONE]):
                if curve.splits(place):
                    yield calculus.by_cases(task, curve, place, self.solve)
        if task.depth == 0:
            yield self._with_one_of(task, ["algebra", *names], FULL)

    def _by_derivatives(
        self, task: DraftGoal, curves: list[calculus.Curve]
    ) -> Iterator[Proof | None]:
        for curve in curves:
            for start in islice(curve.starts(), MOST_STARTS):
                for slope in curve.slopes():
                    yield calculus.by_derivative(task, curve, start, slope, self.solve)

    def _for_totals(self, task: DraftGoal) -> Iterator[Proof | None]:
        names = self._reasons(task)
        yield self._with_one_of(task, ["algebra", *names], DIRECT[:1])
        yield self._with_one_of(task, ["algebra"], LIGHT)
        yield self._with_one_of(task, self._own(task, names), LIGHT)
        for method in (
            sums.by_each,
            calculus.by_simplifying,
            antiderivatives.by_antiderivative,
            sums.termwise,
            convexity.by_tangent,
            sums.by_log_of_product,
            sums.by_summing_logs,
            calculus.by_logarithms,
            induction.by_induction,
            sums.by_exponentiating,
            sums.by_cauchy_schwarz,
            convexity.by_weights,
            convexity.by_tangent_at_mean,
            convexity.by_square,
            sums.by_comparing_sums,
        ):
            yield task.sparingly(partial(method, solve=self.solve))
        yield self._with_one_of(task, ["algebra"], FULL)
        yield self._with_one_of(task, names, LIGHT)
        pairs = (f"{first}, {second}" for first, second in combinations(names[:5], 2))
        yield self._with_one_of(task, list(pairs), LIGHT[:2])

    def _reasons(self, task: DraftGoal) -> list[str]:
        names = candidates(task.checker.entry, task.scope, task.goal)
        tight = {name for table in BOUNDS[1:] for names in table.values() for name in names}
        return [name for name in names if name not in task.named and name not in tight][:MOST_CITED]

    def _own(self, task: DraftGoal, names: list[str]) -> list[str]:
        """The file's own results and methods, alone and then all at once."""
        own = [name for name in names if name not in task.checker.entry.library.entries]
        both = [f"{name}, definition" for name in own[1:]] if "definition" in own else []
        together = [", ".join(own)] if len(own) > 2 else []
        return [*own, *both, *together]

    def _with_one_of(
        self, task: DraftGoal, names: list[str], efforts: Sequence[Effort]
    ) -> Proof | None:
        """One line, with the named facts in sight and one of these as its reasons."""
        for name in names:
            reasons = [cited for cited in (*name.split(", "), *task.named) if cited != "algebra"]
            if task.works(by(*reasons), efforts):
                return _trimmed(task, reasons, efforts)
        return None

    def _by_bounds(self, task: DraftGoal, tables: Sequence[dict[str, list[str]]]) -> Proof | None:
        present = signature(task.goal)
        groups = (
            [name for head in table if head in present for name in table[head]] for table in tables
        )
        return self._with_one_of(task, [", ".join(group) for group in groups if group], DIRECT)


class _Convexity(_Strategy):
    """The drafts that the reason `convexity` stands for. What they lead to is any claim."""

    def _for_numbers(self, task: DraftGoal) -> Iterator[Proof | None]:
        if task.depth > 0:
            yield from super()._for_numbers(task)
            return
        yield convexity.by_chord(task, self.solve)
        yield self._with_one_of(task, ["algebra"], DIRECT)
        yield self._by_bounds(task, BOUNDS[:1])
        yield calculus.by_simplifying(task, self.solve)
        yield rescaling.by_means(task, self.solve)
        yield from self._by_derivatives(task, calculus.curves(task))

    def _for_totals(self, task: DraftGoal) -> Iterator[Proof | None]:
        yield self._with_one_of(task, ["algebra"], LIGHT[:2])
        for method in (
            convexity.by_tangent,
            convexity.by_weights,
            convexity.by_tangent_at_mean,
            convexity.by_square,
            calculus.by_simplifying,
            sums.termwise,
            sums.by_exponentiating,
            sums.by_cauchy_schwarz,
        ):
            yield method(task, self.solve)

    def _reasons(self, task: DraftGoal) -> list[str]:
        return [
            name for name in super()._reasons(task) if name in task.checker.entry.library.entries
        ]


def _trimmed(task: DraftGoal, reasons: list[str], efforts: Sequence[Effort]) -> Proof:
    for reason in list(reasons):
        fewer = [other for other in reasons if other != reason]
        reasons = fewer if task.works(by(*fewer), efforts) else reasons
    return by(*reasons)


def _without_idle_facts(task: DraftGoal, proof: Proof) -> Proof:
    """Drafts cite every named fact in sight. Each that the proof can do without is struck out."""
    for name in task.named:
        fewer = [_without_reason(line, name) for line in proof]
        with suppress(OutOfWork):
            proof = fewer if fewer != proof and task.first([fewer]) else proof
    return proof


def _without_reason(line: str, name: str) -> str:
    start, by_word, reasons = line.partition("by ")
    kept = [other for other in reasons.split(", ") if other != name] or ["algebra"]
    return start + by_word + ", ".join(kept) if by_word else line
