"""The order in which `by auto` tries its methods."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from proofcheck import kernel
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import Var, operator_of
from proofcheck.language.auto import calculus, samples, totals
from proofcheck.language.auto.drafts import Proof, Purse, Task, by, under
from proofcheck.language.elaborate import Meaning
from proofcheck.language.entries import open_statement
from proofcheck.language.plans import Line
from proofcheck.language.proofs import ProofChecker
from proofcheck.language.suggestions import candidates, signature
from proofcheck.prover.budget import GaveUp, OutOfWork
from proofcheck.prover.formulas import ONE, ZERO, arguments, binding, relation, subterms
from proofcheck.prover.logic import apply
from proofcheck.prover.prove import FULL, LIGHT
from proofcheck.refute.search import find_counterexample
from proofcheck.syntax import tree
from proofcheck.syntax.claims import lemma_claims

DEEPEST = 4
MOST_CITED = 10
MOST_STARTS = 2
# Polynomial and rational bounds on exp and log, ever tighter. With them Z3 sees only polynomials.
BOUNDS = (
    {"exp": ["exp_tangent", "exp_below_tangent"], "log": ["log_tangent", "log_above_inverse"]},
    {"exp": ["exp_cubic_bounds"], "log": ["log_second_bounds"]},
    {"exp": ["exp_seventh_bounds"], "log": ["log_third_bounds"]},
)


def search(checker: ProofChecker, line: Line) -> tuple[ProofChecker, Theorem, str] | None:
    """A proof of the line, as the checker that checked it, the theorem and the text."""
    if _plainly_false(checker, line):
        return None
    task = Task(checker, line.place.scope, line.place.text, Purse())
    try:
        proof = _Search(line).solve(task)
    except OutOfWork:
        return None
    checked = proof and replace(task, purse=Purse()).check(proof)
    if not proof or not checked:
        return None
    branch, theorem = checked
    # A statement about the outcome was proved for all outcomes, and is wanted for this one.
    for each in open_statement(task.scope, task.text).introduced:
        theorem = apply(theorem, each if isinstance(each, Var) else kernel.assume(each))
    assert line.meaning is not None
    return branch, checker.file.entails([theorem], line.meaning.term), "\n".join(proof)


def _plainly_false(checker: ProofChecker, line: Line) -> bool:
    lemma = checker.entry.source
    claims = lemma_claims(lemma, checker.entry.setting) if isinstance(lemma, tree.Lemma) else []
    here = (claim for claim in claims if claim.position == line.claim_at)
    return any(find_counterexample(claim, checker.bench.solver, effort=0.05) for claim in here)


class _Search:
    def __init__(self, line: Line) -> None:
        self.line = line

    def solve(self, task: Task) -> Proof | None:
        for method in (self._conjunction, self._at_once, self._by_bounds, self._in_steps):
            # Drafting takes some normalising of its own, which has a line's budget.
            task.checker.bench.allow()
            try:
                if method is not self._conjunction and self._seems_false(task):
                    return None
                if proof := method(task):
                    return proof
            except GaveUp:
                continue
        return None

    def _seems_false(self, task: Task) -> bool:
        """Only the search's own guesses are dropped on such grounds, and only if all is known."""
        goal = relation(task.goal)
        if task.depth == 0 or goal is None or any(map(binding, subterms(task.goal))):
            return False
        if not all(isinstance(each, Var) for each in samples.unknowns(task.goal)):
            return False
        points = samples.points(task.goal, calculus.known_facts(task))
        return any(samples.is_negative(goal.gap, point) for point in points)

    def _conjunction(self, task: Task) -> Proof | None:
        if operator_of(task.goal) != "and":
            return None
        if task.works(by(*task.named), LIGHT):
            return by(*task.named)
        proof: Proof = []
        for part in map(task.show, arguments(task.goal)):
            inner = self.solve(replace(task.part(part), depth=task.depth))
            if inner is None:
                return None
            proof += under(f"have {part}", inner)
        return proof

    def _at_once(self, task: Task) -> Proof | None:
        """One line: algebra, or one reason more."""
        plain = [by(), by(*task.named)][: 1 + bool(task.named)]
        if proof := task.first(plain, LIGHT[:2]) or task.first(plain[-1:]):
            return proof
        place = replace(self.line.place, scope=task.scope)
        names = candidates(replace(self.line, place=place, meaning=Meaning(task.goal)))
        listed = {name for table in BOUNDS[1:] for names in table.values() for name in names}
        others = [name for name in names if name not in task.named and name not in listed]
        others = others[: MOST_CITED if task.depth < 2 else 0]
        also = [*task.named, *(["definition"] if "definition" in others else [])]
        proof = task.first((by(*dict.fromkeys([name, *also])) for name in others), LIGHT[:2])
        proof = proof or task.first((by(*dict.fromkeys([name, *also])) for name in others[:3]), LIGHT[2:])
        own = [name for name in others if name not in task.checker.entry.library.entries]
        proof = proof or (task.first([by(*own, *task.named)]) if len(own) > 1 else None)
        return proof and self._trimmed(task, proof)

    def _trimmed(self, task: Task, proof: Proof) -> Proof:
        reasons = proof[0].removeprefix("by ").split(", ")
        for reason in list(reasons) if len(reasons) > 1 else ():
            fewer = [each for each in reasons if each != reason]
            reasons = fewer if fewer and task.works(by(*fewer)) else reasons
        return by(*reasons)

    def _by_bounds(self, task: Task, tables: int = 1) -> Proof | None:
        present = signature(task.goal)
        for table in BOUNDS[:1] if tables == 1 else BOUNDS[1:]:
            names = [name for function in table if function in present for name in table[function]]
            if names and task.works(by(*names, *task.named), FULL):
                return self._trimmed(task, by(*names, *task.named))
        return None

    def _in_steps(self, task: Task) -> Proof | None:
        return next(filter(None, self._drafts(task)), None)

    def _drafts(self, task: Task) -> Iterator[Proof | None]:
        deeper = task.depth < DEEPEST
        has_sums = any(map(binding, subterms(task.goal)))
        if has_sums and task.depth < 2:
            yield totals.by_tangent(task, self.solve)
            yield totals.by_induction(task, self.solve)
            yield totals.termwise(task, self.solve)
        task.checker.bench.allow()
        curves = calculus.curves(task) if deeper else []
        for curve in curves:
            for start in islice(curve.starts(), MOST_STARTS):
                yield calculus.by_derivative(task, curve, start, self.solve)
        yield self._by_bounds(task, len(BOUNDS))
        if task.depth == 0:
            yield calculus.by_logarithms(task, self.solve)
        for curve in curves:
            for place in dict.fromkeys([*curve.critical_points(), ZERO, ONE]):
                if curve.splits(place):
                    yield calculus.by_cases(task, curve, place, self.solve)
