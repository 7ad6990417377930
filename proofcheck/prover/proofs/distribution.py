"""Proves that an algorithm's draw is from a distribution, and from one that the past determines."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from proofcheck import kernel
from proofcheck.certify.denotations import term_of
from proofcheck.certify.shapes import OUTCOME, offset
from proofcheck.certify.statements import conclusion_term
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import INT, Term, app, num, op, operands
from proofcheck.program import forms as fm
from proofcheck.program.reading.proofs import ProofLine
from proofcheck.program.reading.reasons import Reasons, named_facts
from proofcheck.program.symbols import Process, Quantity
from proofcheck.program.writing import written
from proofcheck.prover.algebra.normal import normalised
from proofcheck.prover.algebra.outcomes import adapted, forget
from proofcheck.prover.algebra.rewriting import rewriting
from proofcheck.prover.context import Context
from proofcheck.prover.facts import clauses_of
from proofcheck.prover.logic import apply, close, restate, restate_back, unfold_head
from proofcheck.prover.proofs.checker import LineOutcome, ProofChecker
from proofcheck.prover.proofs.unfolding import constant_of
from proofcheck.prover.subterms import right_of
from proofcheck.prover.tactics.prove import DIRECT, prove_line

_FIRST = num(1, INT)


def prove_distribution(checker: ProofChecker, process: Process) -> Theorem | None:
    """With several draws in a round, the checker must have seen to its duties first."""
    entry = checker.entry
    assert entry.opened is not None
    reasons = named_facts(entry.scope.hypotheses) | Reasons(methods=frozenset(["definition"]))
    at, form = entry.position, entry.opened.target
    line = ProofLine("goal", at, at, written(form), entry, entry.scope, form, (), reasons)
    conditions = _conditions(checker, process)
    theorem, trouble = None, None
    if conditions:
        theorem, _ = checker.tried(partial(_from_each_draw, checker, process, conditions))
    if theorem is None:
        job = partial(_from_the_definitions, reasons=reasons)
        theorem, trouble = checker.persisted(job, reasons, at, at)
    checker.lines.append(LineOutcome(line, theorem, trouble))
    return theorem


def _conditions(checker: ProofChecker, process: Process) -> list[Theorem]:
    """One theorem for each of several draws, or none."""
    shown = {outcome.duty.obligation.term: outcome.theorem for outcome in checker.duties}
    rounds = process.distribution.parameters[0]
    conditions = (fm.Always(fm.ForAll(rounds, drawn.condition), None) for drawn in process.draws)
    theorems = [shown.get(term_of(condition)) for condition in conditions]
    return [] if None in theorems else list(filter(None, theorems))


def _from_the_definitions(checker: ProofChecker, reasons: Reasons) -> Theorem | None:
    return _part_by_part(checker, lambda part: checker.prove(checker.entry.scope, part, reasons))


def _from_each_draw(
    checker: ProofChecker, process: Process, conditions: Sequence[Theorem]
) -> Theorem | None:
    """The joint chances are a product, and nothing need be known of how each factor comes about."""
    assert isinstance(process.distribution, Quantity)
    context = checker.file
    facts = [
        fact
        for count, condition in enumerate(conditions)
        for fact in _after_any_choices(context, process, count, condition)
    ]
    product = [constant_of(process.distribution)]
    return _part_by_part(checker, lambda part: prove_line(context, part, facts, product))


def _part_by_part(checker: ProofChecker, prove: Callable[[Term], Theorem | None]) -> Theorem | None:
    opened = unfold_head(conclusion_term(checker.entry))
    parts = []
    for part in _conjuncts(right_of(opened)):
        found = adapted(checker.file, part) or prove(part)
        if found is None:
            return None
        parts.append(found)
    return restate_back(opened, checker.file.entails(parts, right_of(opened)))


def _conjuncts(statement: Term) -> list[Term]:
    parts = operands(statement, "and")
    return [each for part in parts for each in _conjuncts(part)] if parts else [statement]


def _after_any_choices(
    context: Context, process: Process, count: int, condition: Theorem
) -> Iterator[Theorem]:
    """A draw's condition, for whatever the `count` draws before it in its round have chosen.

    It holds on every outcome, and so on the one whose action stands for those choices.
    """
    if count == 0:
        yield condition
        return
    sizes = [term_of(drawn.choice.bounds[1]) for drawn in process.draws]
    context, outcome = context.fresh(OUTCOME)
    introduced: list[Term] = [outcome]
    for size in (term_of(process.rounds), *sizes[:count]):
        context, index = context.fresh(INT)
        introduced += [index, op("<=", _FIRST, index), op("<=", index, size)]
        context = context.assuming(*introduced[-2:])
    round_, *choices = introduced[1::3]
    encoded = _encoded(context, sizes, choices + [_FIRST] * (len(sizes) - count))
    if encoded is None:
        return
    context, action = encoded
    changed = app(context.constant("put_action"), outcome, round_, action)
    instance = apply(condition, changed, round_, *map(kernel.assume, introduced[2:4]))
    for clause in clauses_of(instance, context.entails):
        inner, fact, own = context, clause.theorem, list[Term]()
        for _ in clause.variables:
            inner, index = inner.fresh(INT)
            fact, own = apply(fact, index), [*own, index]
        for _ in clause.guards:
            guard = operands(fact.statement, "->")[0]
            inner, fact, own = (
                inner.assuming(guard),
                apply(fact, kernel.assume(guard)),
                [*own, guard],
            )
        fact = restate(forget(inner, fact.statement, changed), fact)
        yield close(normalised(rewriting(inner), fact), [*introduced, *own])


def _encoded(
    context: Context, sizes: Sequence[Term], choices: Sequence[Term]
) -> tuple[Context, Term] | None:
    """The action that stands for the choices, and a context that knows its range and its digits."""
    action, most = choices[0], sizes[0]
    for size, choice in zip(sizes[1:], choices[1:], strict=True):
        earlier = action
        action, most = op("+", op("*", size, offset(earlier, -1)), choice), op("*", most, size)
        digits = context.law("choices_of_pair", size, earlier, action)
        if digits is None:
            return None
        in_range = op("and", op("<=", _FIRST, action), op("<=", action, most))
        goals = (operands(digits.statement, "->")[0], in_range)
        is_digit, is_in_range = (prove_line(context, goal, efforts=DIRECT) for goal in goals)
        if is_digit is None or is_in_range is None:
            return None
        context = context.knowing([apply(digits, is_digit), is_in_range])
    return context, action
