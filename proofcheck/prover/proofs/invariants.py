"""What is known unasked: that a weight is positive, a count is whole, and an index is in range."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from proofcheck.certify.shapes import W, closed
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import INT, Term, lam, num, op
from proofcheck.program import forms as fm
from proofcheck.program.forms import Definition, Quantity
from proofcheck.program.scope import Scope
from proofcheck.program.transforms import substituted
from proofcheck.program.translation.denotations import term_of
from proofcheck.program.translation.shapes import variable_of
from proofcheck.program.whole_numbers import is_count
from proofcheck.prover.algebra.side import prove_side_condition
from proofcheck.prover.budget import GaveUp, OutOfWork
from proofcheck.prover.context import Context
from proofcheck.prover.facts import Clause, clauses_of
from proofcheck.prover.logic import close
from proofcheck.prover.proofs.unfolding import constant_of
from proofcheck.prover.tactics import induction
from proofcheck.prover.tactics.prove import prove_line

Defined = Definition | Quantity


def with_invariants(scope: Scope) -> tuple[Defined, ...]:
    """The file's own definitions and quantities in sight, of which something may be known."""
    own = (symbol for name, symbol in scope.symbols.items() if name in scope.own)
    library = scope.file.vocabulary
    definitions = (symbol for symbol in own if isinstance(symbol, Defined))
    authors = (defined for defined in definitions if library.get(defined.name) is not defined)
    return tuple(defined for defined in authors if any(_guesses(defined)))


def _guesses(defined: Defined) -> Iterator[fm.Form]:
    value, start = fm.entry_of(defined), _start(defined)
    if defined.sort == "integer" and defined.body:
        chosen = (part.binder for part in fm.walk(defined.body) if isinstance(part, fm.Reduce))
        inner = {
            part.binder.variable for part in fm.walk(defined.body) if isinstance(part, fm.Binding)
        }
        arms = defined.algorithm.ranges[1:] if isinstance(defined, Quantity) else ()
        for low, high in dict.fromkeys(binder.bounds for binder in (*arms, *chosen)):
            if (low.free | high.free).isdisjoint(inner):
                yield fm.both([fm.Compare(low, "<=", value), fm.Compare(value, "<=", high)])
    if isinstance(defined, Quantity) and _is_coin(defined):
        yield fm.both([fm.Compare(fm.ZERO, "<=", value), fm.Compare(value, "<=", fm.ONE)])
    if start is None or defined.sort != "real":
        return
    if start != fm.ZERO:
        yield fm.Compare(value, ">", fm.ZERO)
    if is_count(value):
        yield fm.Compare(value, ">=", fm.ZERO)
        # Not an equation, which would be taken for a rule that rewrites the count.
        yield fm.Compare(value, "<=", fm.apply("floor", value))


def _is_coin(quantity: Quantity) -> bool:
    draws = quantity.algorithm.process.draws if quantity.algorithm.process else ()
    values = (drawn.value for drawn in draws if drawn.quantity is quantity)
    return any(fm.children(value)[1:] == fm.INDICATED for value in values)


def _start(defined: Defined) -> fm.Form | None:
    """That of a recursion."""
    if isinstance(defined, Quantity):
        return defined.initial
    return fm.children(defined.body)[1] if defined.counter else None


def invariants(context: Context, defined: Defined) -> Iterator[Clause]:
    prove = _by_induction if _start(defined) else _directly
    for guess in _guesses(defined):
        with suppress(GaveUp, OutOfWork):
            unfolding = replace(context.apart(), unfolding=(constant_of(defined),))
            if found := prove(unfolding, defined, term_of(guess)):
                found = close(found, [W]) if W in found.statement.free else found
                clauses = clauses_of(found, context.entails)
                yield from (replace(clause, is_narrow=True) for clause in clauses)


def drawn_are_possible(context: Context, scope: Scope) -> Iterator[Theorem]:
    """That `P[t,A[t]] > 0`, where the process's own law speaks only of a product of chances."""
    process = scope.outcomes
    if process is None or not isinstance(chances := process.distribution, Quantity):
        return
    lines = [constant_of(quantity) for quantity in (chances, *process.named_draws) if quantity.body]
    for drawn in (drawn for drawn in process.draws if drawn.quantity.sort == "integer"):
        chance = substituted(drawn.chance, {drawn.choice.variable: fm.entry_of(drawn.quantity)})
        positive = fm.ForAll(drawn.quantity.algorithm.round, fm.Compare(chance, ">", fm.ZERO))
        with suppress(GaveUp, OutOfWork):
            goal = term_of(fm.Always(positive, process))
            if found := prove_line(context.apart(), goal, definitions=lines):
                yield found


def _ranges(defined: Defined) -> list[Term]:
    return [term_of(guard) for binder in defined.parameters for guard in fm.in_range(binder)]


def _directly(context: Context, defined: Defined, goal: Term) -> Theorem | None:
    found = prove_side_condition(context.assuming(*_ranges(defined)), goal, unfold=True)
    variables = [variable_of(binder.variable) for binder in defined.parameters]
    return found and close(found, [*variables, *_ranges(defined)])


def _by_induction(context: Context, defined: Defined, goal: Term) -> Theorem | None:
    """If the start and the step are both evident."""
    parameters, ranges = defined.parameters, _ranges(defined)
    counter = defined.counter if isinstance(defined, Definition) else parameters[0].variable
    assert counter is not None
    t, start = variable_of(counter), num(0, INT)
    others = [variable_of(binder.variable) for binder in parameters if binder.variable != counter]
    claim = lam(t, closed(goal, [*others, *ranges]))
    earlier = induction.hypothesis(claim, t, start, downward=False)
    cases = []
    for case in (op("<=", t, start), op(">", t, start)):
        found = prove_side_condition(context.assuming(earlier, *ranges, case), goal, unfold=True)
        if found is None:
            return None
        cases.append(close(found, [case]))
    step = close(context.entails(cases, goal), [t, earlier, *others, *ranges])
    return induction.conclude(context, claim, step, start, downward=False)
