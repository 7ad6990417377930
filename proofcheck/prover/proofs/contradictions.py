"""Looks for a contradiction among a result's hypotheses, from which anything would follow."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, product

from proofcheck import kernel
from proofcheck.checking.results import Failure, Result
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import INT, Term, app, num, op
from proofcheck.language.declarations import ONE, ZERO
from proofcheck.language.readback import read_back
from proofcheck.language.scope import Scope, W
from proofcheck.prover.algebra.matching import range_ends, unknowns
from proofcheck.prover.algebra.outcomes import forget
from proofcheck.prover.algebra.polynomials import expand
from proofcheck.prover.algebra.side import settle
from proofcheck.prover.context import Context
from proofcheck.prover.facts import clauses_of
from proofcheck.prover.logic import apply, restate
from proofcheck.prover.proofs.checker import ProofChecker
from proofcheck.prover.subterms import (
    FALSE,
    OUTCOME,
    arguments,
    atoms,
    comparisons,
    constant_name,
    is_quantified,
    relation,
)
from proofcheck.prover.tactics.prove import DIRECT, prove_line
from proofcheck.prover.tactics.readings import unfolding_choices
from proofcheck.refute.search import find_counterexample
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.printer import show

WORK = 6_000


class Consistency:
    """Remembers its answers, since most results of a file have the same hypotheses."""

    def __init__(self) -> None:
        self._answers: dict[tuple[Term, ...], Theorem | None] = {}

    def failure(self, checker: ProofChecker, result: Result) -> Failure | None:
        assert checker.entry.opened is not None
        scope = checker.entry.opened.scope
        stated = (each.term for each in scope.hypotheses)
        hypotheses = tuple(each for each in stated if constant_name(each) != "is_possible")
        if hypotheses not in self._answers:
            self._answers[hypotheses] = _contradiction(checker.branch(WORK), hypotheses, result)
        falsehood = self._answers[hypotheses]
        if falsehood is None:
            return None
        clash = [show(read_back(scope, e)) for e in hypotheses if e in falsehood.hypotheses]
        message = "the hypotheses are contradictory, so anything would follow from them."
        return Failure("contradictory", result.position, result.statement, message, tuple(clash))


def _contradiction(
    checker: ProofChecker, hypotheses: Sequence[Term], result: Result
) -> Theorem | None:
    facts = [kernel.assume(each) for each in hypotheses]
    blank = checker.file.blank()
    found, _ = checker.tried(lambda: blank.smt(facts, FALSE))
    if found or all(map(_is_linear, hypotheses)):
        return found
    assert result.claim is not None and checker.entry.opened is not None
    # Values at which the hypotheses hold and a falsehood fails show that there is nothing to find.
    falsehood = replace(result.claim, statement=ex.Compare((ZERO, ONE), ("=",)))
    if find_counterexample(falsehood, checker.prover.solver, effort=0.05):
        return None
    scope = checker.entry.opened.scope
    jobs = [
        partial(prove_line, blank, FALSE, facts, efforts=DIRECT),
        partial(_across_outcomes, blank, scope, facts),
    ]
    jobs += [partial(_against, blank, fact, facts) for fact in reversed(facts)]
    return next(filter(None, (checker.tried(job)[0] for job in jobs)), None)


def _is_linear(hypothesis: Term) -> bool:
    """Whether linear arithmetic says all there is to say of it."""
    if is_quantified(hypothesis) or any(arguments(atom) for atom in atoms(hypothesis)):
        return False
    gaps = (expand(each.gap) for each in comparisons(hypothesis))
    return all(sum(power for _, power in powers) <= 1 for gap in gaps for powers in gap.terms)


def _against(blank: Context, fact: Theorem, facts: Sequence[Theorem]) -> Theorem | None:
    """Prove from the other hypotheses that one of them, or an instance of it, fails."""
    context = blank.knowing((each for each in facts if each is not fact), cited=True)
    for instance in _samples(context, fact):
        compared = relation(instance.statement)
        if compared is None:
            continue
        opposites = {"<": ["<="], "<=": ["<"], "!=": ["="], "=": ["<", ">"]}[compared.kind]
        for kind in opposites:
            opposite = op(kind, compared.right, compared.left)
            definitions = unfolding_choices(context, opposite, ())[-1]
            if found := prove_line(context, opposite, definitions=definitions, efforts=DIRECT):
                return context.entails([found, instance], FALSE)
    return None


def _samples(context: Context, fact: Theorem, outcome: Term = W) -> Iterator[Theorem]:
    """The hypothesis at the ends of its ranges."""
    for clause in clauses_of(fact, context.entails):
        options = [
            [outcome] if each.type is OUTCOME else range_ends(clause, each, {}) or [each]
            for each in clause.variables
        ]
        for values in islice(product(*options), 4):
            found = settle(context, apply(clause.theorem, *values))
            if found and not unknowns(found.statement):
                yield found


def _across_outcomes(blank: Context, scope: Scope, facts: Sequence[Theorem]) -> Theorem | None:
    """An adversary that is assumed to answer this round's action must differ from itself."""
    if scope.process is None or scope.process.action is None:
        return None
    context = blank.knowing(facts)
    seen = []
    for action in (1, 2):
        changed = app(context.constant("put_action"), W, num(1, INT), num(action, INT))
        for fact in facts:
            for instance in _samples(context, fact, changed):
                seen.append(restate(forget(context, instance.statement, changed), instance))
    return prove_line(context, FALSE, seen)
