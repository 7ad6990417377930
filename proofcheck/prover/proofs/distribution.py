"""Proves that an algorithm's draw is from a distribution, and from one that the past determines.

Several draws in a round are one draw, with the product of their chances. Each draw's condition is
an obligation, and is proved as its author would state it. That the product is a distribution then
takes no search: the last draw is summed out, then the one before it, and so on.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce

from proofcheck import kernel
from proofcheck.certify.algorithms import draws_of, is_distribution
from proofcheck.certify.operators import unfolded
from proofcheck.certify.shapes import ONE, OUTCOME, ZERO, W, arguments, closed, offset, to_real
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import INT, REAL, Term, app, lam, num, op, operands, substitute, var
from proofcheck.program.forms import Process, Quantity
from proofcheck.program.reading.draws import FIRST_CHOICE, LAST_CHOICE
from proofcheck.program.reading.proofs import ProofLine
from proofcheck.program.reading.reasons import Reasons, named_facts
from proofcheck.program.translation.denotations import denotation_of, term_of
from proofcheck.program.translation.records import algorithm_of
from proofcheck.program.translation.shapes import Binding, binding, variable_of
from proofcheck.program.translation.statements import conclusion_term
from proofcheck.program.writing import written
from proofcheck.prover.algebra.outcomes import adapted, forget
from proofcheck.prover.algebra.side import across, by_definition, discharge_premises, use
from proofcheck.prover.budget import GaveUp
from proofcheck.prover.context import Context
from proofcheck.prover.logic import (
    apply,
    chain,
    close,
    restate,
    restate_back,
    unfold_head,
    with_arguments,
)
from proofcheck.prover.proofs.checker import DutyOutcome, LineOutcome, ProofChecker
from proofcheck.prover.proofs.line_prover import LineProver
from proofcheck.prover.proofs.scheduler import Task
from proofcheck.prover.proofs.unfolding import constant_of
from proofcheck.prover.subterms import exchange, left_of, right_of, subterms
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
    unshown = [outcome for outcome in conditions if outcome.theorem is None]
    if unshown:
        # No search for the product could make up for a draw that has no distribution of its own.
        checker.lines.append(LineOutcome(line, None, unshown[0].trouble))
        return None
    theorem, trouble = None, None
    if shown := [outcome.theorem for outcome in conditions if outcome.theorem]:
        lines = checker.line_prover
        theorem = lines.run(partial(_from_each_draw, lines, process, shown)).theorem
    if theorem is None:
        search = partial(_from_the_definitions, reasons=reasons)
        task = Task(entry.scope, conclusion_term(entry), reasons, search, at, at)
        theorem, trouble = checker.prove(task)
    checker.lines.append(LineOutcome(line, theorem, trouble))
    return theorem


def _conditions(checker: ProofChecker, process: Process) -> list[DutyOutcome]:
    """What came of the condition of each of several draws. A single draw has no such duty."""
    if len(process.draws) < 2:
        return []
    outcomes = {outcome.duty.obligation.term: outcome for outcome in checker.duties}
    assert checker.entry.scope.algorithm is not None
    algorithm = algorithm_of(checker.entry.scope.algorithm)
    return [outcomes[unfolded(is_distribution(algorithm, draw))] for draw in draws_of(algorithm)]


def _from_the_definitions(lines: LineProver, reasons: Reasons) -> Theorem | None:
    return _part_by_part(lines, lambda part: lines.prove(lines.entry.scope, part, reasons))


def _from_each_draw(
    lines: LineProver, process: Process, conditions: Sequence[Theorem]
) -> Theorem | None:
    """The joint chances are a product, and nothing need be known of how each factor comes about."""
    sizes = [term_of(drawn.choice.bounds[1]) for drawn in process.draws]
    context = lines.file
    for size in sizes:
        has_choices = prove_line(context, op(">=", size, _FIRST), efforts=DIRECT)
        context = context.knowing([_required(has_choices)])
    context, outcome = context.fresh(OUTCOME)
    context, time = context.fresh(INT)
    in_range = _in_range(time, term_of(process.rounds))
    context = context.assuming(*in_range)

    named = app(substitute(denotation_of(process.distribution).term, {W: outcome}), time)
    joint = _sum(context, term_of(process.actions), named)
    inner, action, _ = context.under(joint)
    definition = _required(by_definition(inner, app(named, action)))
    this_round = _Round(process, conditions, sizes, outcome, time)
    product = this_round.first_draws(context, len(sizes), lam(action, right_of(definition)))
    shown = _with_equal_chances(context, product, kernel.symmetric(definition))

    theorems = [close(fact, [outcome, time, *in_range]) for fact in (shown.signs, shown.total)]
    proved = {theorem.statement: theorem for theorem in theorems}
    assert isinstance(process.distribution, Quantity)
    by_its_line = partial(prove_line, lines.file, definitions=[constant_of(process.distribution)])
    # The third part, that the past determines the chances, is not always evident.
    return _part_by_part(lines, lambda part: proved.get(part) or by_its_line(part))


def _part_by_part(lines: LineProver, prove: Callable[[Term], Theorem | None]) -> Theorem | None:
    opened = unfold_head(conclusion_term(lines.entry))
    parts = []
    for part in _conjuncts(right_of(opened)):
        found = adapted(lines.file, part) or prove(part)
        if found is None:
            return None
        parts.append(found)
    return restate_back(opened, lines.file.entails(parts, right_of(opened)))


def _conjuncts(statement: Term) -> list[Term]:
    parts = operands(statement, "and")
    return [conjunct for part in parts for conjunct in _conjuncts(part)] if parts else [statement]


@dataclass(frozen=True)
class _Distribution:
    """Theorems that chances are a distribution: `signs` that each is ≥ 0, `total` that Σ = 1."""

    signs: Theorem
    total: Theorem

    @property
    def sum(self) -> Binding:
        found = binding(left_of(self.total))
        assert found is not None
        return found


@dataclass(frozen=True)
class _Round:
    """Round `time` of any `outcome`. Each draw has its condition and its number of choices."""

    process: Process
    conditions: Sequence[Theorem]
    sizes: Sequence[Term]
    outcome: Term
    time: Term

    def first_draws(self, context: Context, count: int, chances: Term) -> _Distribution:
        """That the joint `chances` of the first `count` draws are a distribution."""
        if count == 1:
            return self._draw(context, 0, self.outcome, None, chances)
        earlier_chances, last_chances = _factors(context, self.sizes[count - 1], chances)
        earlier = self.first_draws(context, count - 1, earlier_chances)
        inner, chosen, _ = context.under(earlier.sum)
        inner, action, decoded = _action_after(inner, chosen, self.sizes, count - 1)
        changed = app(context.constant("put_action"), self.outcome, self.time, action)
        last = self._draw(inner, count - 1, changed, decoded, app(last_chances, chosen))
        return _product(context, earlier, last)

    def _draw(
        self, context: Context, index: int, outcome: Term, decoded: Theorem | None, chances: Term
    ) -> _Distribution:
        """That one draw's factor of the product, `chances`, is a distribution.

        Its condition holds on every outcome, and so on the given one. `decoded` says what the
        draws before it have chosen there, if there are any.
        """
        stated = self._as_stated(context, index, outcome)
        inner, choice, _ = context.under(stated.sum)
        equation = kernel.reflexive(app(stated.sum.function, choice))
        if decoded:
            equation = _forget_throughout(inner, right_of(equation), outcome)
            equation = chain(equation, _replaced(right_of(equation), decoded))
        written_out = self._written_out(inner, right_of(equation), app(chances, choice))
        return _with_equal_chances(context, stated, chain(equation, written_out))

    def _as_stated(self, context: Context, index: int, outcome: Term) -> _Distribution:
        drawn = self.process.draws[index]
        in_range = map(kernel.assume, _in_range(self.time, term_of(self.process.rounds)))
        condition = apply(self.conditions[index], outcome, self.time, *in_range)
        chances = lam(variable_of(drawn.choice.variable), to_real(term_of(drawn.chance)))
        time = variable_of(self.process.distribution.parameters[0].variable)
        chances = substitute(chances, {W: outcome, time: self.time})
        total = _sum(context, self.sizes[index], chances)
        if op("=", total.of(chances), ONE) in _conjuncts(condition.statement):
            parts = _conjuncts(condition.statement)
            return _Distribution(*(context.entails([condition], part) for part in parts))
        return _coin(context, total, condition)

    def _written_out(self, context: Context, chance: Term, factor: Term) -> Theorem:
        """The two are equal. The factor has even the lines that no draw affects written out."""
        if chance is factor:
            return kernel.reflexive(chance)
        first = self.process.draws[0].quantity
        steps = first.algorithm.steps
        definitions = [constant_of(quantity) for quantity in steps[steps.index(first) :]]
        return _required(prove_line(context, op("=", chance, factor), (), definitions))


def _factors(context: Context, size: Term, chances: Term) -> tuple[Term, Term]:
    """The p and f for which the chance of earlier choices a and a last choice b is p(a)*f(a, b)."""
    context, joint = context.fresh(INT)
    context, earlier = context.fresh(INT)
    context, last = context.fresh(INT)
    product = app(chances, joint)
    for name, choice in ((FIRST_CHOICE, earlier), (LAST_CHOICE, last)):
        product = exchange(product, app(context.constant(name), size, joint), choice)
    left, right = operands(product, "*")
    return lam(earlier, left), lam(earlier, lam(last, right))


def _product(context: Context, earlier: _Distribution, last: _Distribution) -> _Distribution:
    """The joint distribution. `last` is about any choice in the range of the `earlier` sum."""
    inner, chosen, introduced = context.under(earlier.sum)
    _, choice, _ = inner.under(last.sum)
    earlier_size, last_size = earlier.sum.high, last.sum.high
    size = op("*", earlier_size, last_size)
    weight = app(earlier.sum.function, chosen)
    pair = lam(chosen, lam(choice, op("*", weight, app(last.sum.function, choice))))

    given = [kernel.reflexive(size)]
    values = (_FIRST, size, earlier_size, last_size, pair)
    in_turn = _required(use(context, "sum_of_pairs", *values, given=given))
    scaled = _required(use(inner, "sum_scaled", *last.sum.frame, weight, last.sum.function))
    times_one = _required(use(inner, "product_with_one", weight, left_of(last.total)))
    row = inner.entails([scaled, times_one, last.total], op("=", left_of(scaled), weight))
    total = chain(in_turn, _required(across(context, earlier.sum, row)), earlier.total)

    joint_sum = binding(left_of(total))
    assert joint_sum is not None
    within, joint, joint_introduced = context.under(joint_sum)
    ranges = _required(use(within, "choices_in_range", earlier_size, last_size, joint))
    first, second = (
        app(context.constant(name), last_size, joint) for name in (FIRST_CHOICE, LAST_CHOICE)
    )
    first_fits = [within.entails([ranges], end) for end in _in_range(first, earlier_size)]
    second_fits = [within.entails([ranges], end) for end in _in_range(second, last_size)]
    signs = (
        apply(earlier.signs, first, *first_fits),
        apply(close(last.signs, introduced), first, *first_fits, second, *second_fits),
    )
    factors = operands(app(joint_sum.function, joint), "*")
    sign = apply(_product_is_nonnegative(context), *factors, *signs)
    return _Distribution(close(sign, joint_introduced), total)


def _coin(context: Context, total: Binding, condition: Theorem) -> _Distribution:
    """A coin's two chances, from the condition that its mean is between 0 and 1."""
    inner, side, introduced = context.under(total)
    sign = inner.entails([condition], op(">=", app(total.function, side), ZERO))
    heads = total.high
    tails = offset(heads, -1)
    steps = [
        use(context, "sum_last", _FIRST, heads, total.function),
        use(context, "sum_last", _FIRST, tails, total.function),
        use(context, "sum_empty", _FIRST, offset(tails, -1), total.function),
    ]
    is_one = op("=", total.of(total.function), ONE)
    return _Distribution(
        close(sign, introduced), context.entails(list(map(_required, steps)), is_one)
    )


def _with_equal_chances(context: Context, known: _Distribution, equal: Theorem) -> _Distribution:
    """From a distribution p, and p(a) = q(a) under its sum, the distribution q."""
    _, choice, introduced = context.under(known.sum)
    sign = apply(known.signs, choice, *map(kernel.assume, introduced[1:]))
    chance = var("~chance", REAL)
    sign = restate(kernel.congruence(lam(chance, op(">=", chance, ZERO)), equal), sign)
    sums = _required(across(context, known.sum, equal))
    return _Distribution(close(sign, introduced), chain(kernel.symmetric(sums), known.total))


def _action_after(
    context: Context, chosen: Term, sizes: Sequence[Term], count: int
) -> tuple[Context, Term, Theorem]:
    """An action in which the first `count` draws have `chosen`, and the others take choice 1.

    With it come a context that knows its range, and the equation that reads `chosen` back from it.
    """
    action, decoded = chosen, kernel.reflexive(chosen)
    place = var("~action", INT)
    reader = lam(place, place)
    most = reduce(partial(op, "*"), sizes[:count])
    for size in sizes[count:]:
        earlier, action = action, _with_first_choice(action, size)
        fits = _required(
            discharge_premises(context, apply(_stays_in_range(context), earlier, most, size))
        )
        most = op("*", most, size)
        digits = _required(use(context, "choices_of_pair", size, earlier, action))
        digit = context.entails([digits], operands(digits.statement, "and")[0])
        decoded = chain(kernel.congruence(reader, digit), decoded)
        reader = lam(place, app(reader, app(context.constant(FIRST_CHOICE), size, place)))
        context = context.knowing([fits])
    return context, action, decoded


def _with_first_choice(earlier: Term, size: Term) -> Term:
    return op("+", op("*", size, offset(earlier, -1)), _FIRST)


def _stays_in_range(context: Context) -> Theorem:
    """∀a l m. 1 ≤ a → a ≤ l → m ≥ 1 → 1 ≤ m(a − 1) + 1 ≤ lm"""
    earlier, most, size = (var(name, INT) for name in ("~earlier", "~most", "~size"))
    fits = op("and", *_in_range(_with_first_choice(earlier, size), op("*", most, size)))
    premises = [*_in_range(earlier, most), op(">=", size, _FIRST)]
    return _by_arithmetic(context, closed(fits, [earlier, most, size, *premises]))


def _product_is_nonnegative(context: Context) -> Theorem:
    """∀p q. p ≥ 0 → q ≥ 0 → pq ≥ 0"""
    factors = [var(name, REAL) for name in ("~left", "~right")]
    premises = [op(">=", factor, ZERO) for factor in factors]
    sign = op(">=", op("*", *factors), ZERO)
    return _by_arithmetic(context, closed(sign, [*factors, *premises]))


def _by_arithmetic(context: Context, law: Term) -> Theorem:
    """A law about letters, so that the work does not depend on what they will stand for."""
    return _required(prove_line(context.blank(), law, efforts=DIRECT))


def _forget_throughout(context: Context, term: Term, changed: Term) -> Theorem:
    """As `forget`, but also inside a function that is no summand, such as that of an argmax."""
    if term is changed or changed not in subterms(term):
        return kernel.reflexive(term)
    if term.type.argument:
        inner, variable = context.fresh(term.type.argument)
        pointwise = _forget_throughout(inner, app(term, variable), changed)
        return kernel.extensionality(variable, pointwise)
    outside = forget(context, term, changed)
    rest = right_of(outside)
    inside = [_forget_throughout(context, part, changed) for part in arguments(rest)]
    return chain(outside, with_arguments(rest, inside))


def _replaced(term: Term, equation: Theorem) -> Theorem:
    """From a = b, that the term equals itself with b for each a."""
    place = var("~place", left_of(equation).type)
    return kernel.congruence(lam(place, exchange(term, left_of(equation), place)), equation)


def _sum(context: Context, size: Term, function: Term) -> Binding:
    return Binding("sum", context.constant("sum_of"), (_FIRST, size), function)


def _in_range(index: Term, size: Term) -> tuple[Term, Term]:
    return op("<=", _FIRST, index), op("<=", index, size)


def _required(theorem: Theorem | None) -> Theorem:
    if theorem is None:
        raise GaveUp("the chances of the draws could not be multiplied out")
    return theorem
