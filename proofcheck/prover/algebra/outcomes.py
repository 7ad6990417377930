"""Which rounds a quantity depends on, and the expectation over one draw."""

from proofcheck import kernel
from proofcheck.certify.shapes import OUTCOME, arguments, head_of, offset
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import INT, App, Num, Term, app, lam, num, op, operands
from proofcheck.program.reading.draws import FIRST_CHOICE, LAST_CHOICE
from proofcheck.program.translation.denotations import library_name
from proofcheck.program.translation.shapes import Binding, binding, constants
from proofcheck.prover.algebra.polynomials import as_integer, expand
from proofcheck.prover.algebra.side import (
    across,
    by_definition,
    discharge_premises,
    prove_side_condition,
    use,
)
from proofcheck.prover.context import Context
from proofcheck.prover.logic import (
    chain,
    close,
    is_reflexive,
    restate_back,
    ring,
    specialized,
    unfold_head,
    with_arguments,
)
from proofcheck.prover.subterms import exchange, right_of, subterms


def known(context: Context, n: Term, function: Term, after: Term) -> Theorem | None:
    """That no action of a round later than `after` changes the function of the outcome."""
    goal = app(context.constant("is_known"), n, function, after)

    def attempt() -> Theorem | None:
        inner, w = context.fresh(OUTCOME)
        inner, r = inner.fresh(INT)
        guards = (op("<=", offset(after, 1), r), op("<=", r, n))
        inner, a = inner.assuming(*guards).fresh(INT)
        changed = app(context.constant("put_action"), w, r, a)
        equation = forget(inner, app(function, changed), changed)
        if right_of(equation) is not app(function, w):
            return None
        return restate_back(unfold_head(goal), close(equation, [w, r, *guards, a]))

    return context.memoized(goal, attempt)


def one_round(context: Context, bound: Binding) -> Theorem | None:
    """E[f | t-1] as a sum over the action of round t, if no later action matters."""
    n, _, _, past, w = bound.frame
    is_known = known(context, n, bound.function, offset(past, 1))
    step = is_known and use(context, "expect_draw", *bound.frame, bound.function, given=[is_known])
    total = step and binding(right_of(step))
    if step is None or total is None:
        return None
    inner, action, _ = context.under(total)
    changed = app(context.constant("put_action"), w, offset(past, 1), action)
    termwise = forget(inner, app(total.function, action), changed)
    if changed in subterms(right_of(termwise)):
        return None
    inside = across(context, total, termwise)
    return inside and chain(step, inside)


def over_pairs(context: Context, bound: Binding) -> Theorem | None:
    """A sum over the joint choice of two draws, as a sum over each choice in turn."""
    names = {constant.name for constant in constants(bound.function)}
    if names.isdisjoint((FIRST_CHOICE, LAST_CHOICE)):
        return None
    inner, joint = context.fresh(INT)
    inner, first = inner.fresh(INT)
    _, last = inner.fresh(INT)
    body = app(bound.function, joint)
    picked = (part for part in subterms(body) if library_name(part) in (FIRST_CHOICE, LAST_CHOICE))
    sizes = [arguments(choice)[0] for choice in picked if arguments(choice)[1:] == (joint,)]
    for size in sizes[:1]:
        for name, choice in ((FIRST_CHOICE, first), (LAST_CHOICE, last)):
            body = exchange(body, app(context.constant(name), size, joint), choice)
        others = as_integer(expand(bound.high).divided(expand(size)).term()) or size
        if joint not in body.free and expand(op("*", others, size)) == expand(bound.high):
            given = [ring(bound.high, op("*", others, size))]
            pair = lam(first, lam(last, body))
            return use(context, "sum_of_pairs", *bound.frame, others, size, pair, given=given)
    return None


def evaluated_choice(context: Context, atom: Term) -> Theorem | None:
    """What one of two draws chose, where their joint choice is a numeral, as in a short sum."""
    match library_name(atom) in (FIRST_CHOICE, LAST_CHOICE), arguments(atom):
        case True, (Num() as size, Num() as joint) if size.value >= 1:
            first, last = (num(digit + 1, INT) for digit in divmod(joint.value - 1, size.value))
            if digits := use(context, "choices_of_pair", size, first, joint):
                value = first if library_name(atom) == FIRST_CHOICE else last
                return context.entails([digits], op("=", atom, value))
    return None


def rounds_in(context: Context, term: Term, outcome: Term) -> list[Term]:
    """The rounds at which the term reads an action or another quantity that is not a state."""
    found = []
    for part in subterms(term):
        args, definition = arguments(part), context.definition(part)
        if outcome in args[:-1] and definition and not definition.recursive:
            found.append(args[args.index(outcome) + 1])
    return [term for term in dict.fromkeys(found) if term.type is INT and outcome not in term.free]


def forget(context: Context, term: Term, changed: Term) -> Theorem:
    """Rewrite the term so that, as far as can be, it does not mention the changed outcome.

    `changed` is put_action(w, r, a). A quantity from before round r goes back to w, the action of
    round r becomes a, and a quantity of round r is unfolded.
    """
    # A function, such as the V in sum_of(1, n, V), is gone into only when it is applied.
    if not isinstance(term, App) or term.type.argument or changed not in subterms(term):
        return kernel.reflexive(term)
    return context.memoized(("forget", term, changed), lambda: _forget(context, term, changed))


def _forget(context: Context, term: App, changed: Term) -> Theorem:
    context.spend()
    inside = with_arguments(
        term, [part if part is changed else forget(context, part, changed) for part in term.args]
    )
    current = right_of(inside)
    bound = binding(current)
    if bound and bound.kind != "expect":
        inner, variable, _ = context.under(bound)
        termwise = forget(inner, app(bound.function, variable), changed)
        step = None if is_reflexive(termwise) else across(context, bound, termwise)
    elif changed in arguments(current):
        step = _at_outcome(context, current, changed)
    else:
        step = None
    return chain(inside, step) if step else inside


def _at_outcome(context: Context, term: Term, changed: Term) -> Theorem | None:
    w, r, a = arguments(changed)
    args = arguments(term)
    before = app(head_of(term), *(w if part is changed else part for part in args))
    if library_name(term) == "action_of":
        values = (args[0], w, r, a, args[2])
        return use(context, "action_unchanged", *values) or use(context, "action_chosen", *values)
    if (bound := binding(term)) is not None:
        return use(context, "expect_unchanged", *bound.process, bound.past, w, bound.function, r, a)
    definition = context.definition(term)
    if definition is None:
        return prove_side_condition(context, op("=", term, before))
    if definition.unchanged:
        instance = specialized(definition.unchanged.theorem, (*arguments(before), r, a))
        if step := discharge_premises(context, instance):
            return step
        # Only the round of the changed action can be written out in terms of the past.
        if not prove_side_condition(context, op("=", args[definition.ambient + 1], r)):
            return None
    elif definition.recursive:
        return prove_side_condition(context, op("=", term, before))
    unfolded = by_definition(context, term)
    if unfolded is None:
        return None
    step = chain(unfolded, forget(context, right_of(unfolded), changed))
    folded = by_definition(context, before)
    if folded and right_of(folded) is right_of(step):
        return chain(step, kernel.symmetric(folded))
    return step


def adapted(context: Context, goal: Term) -> Theorem | None:
    """A goal, under any ∀ and →, that a quantity is the same after an action is changed."""
    if predicate := operands(goal, "forall"):
        assert predicate[0].type.argument is not None
        inner, variable = context.fresh(predicate[0].type.argument)
        found = adapted(inner, app(predicate[0], variable))
        return found and close(found, [variable])
    if parts := operands(goal, "->"):
        found = adapted(context.assuming(parts[0]), parts[1])
        return found and close(found, parts[:1])
    if not operands(goal, "="):
        return None
    for changed in subterms(goal):
        if library_name(changed) == "put_action" and changed.type is OUTCOME:
            found = forget(context, arguments(goal)[0], changed)
            return found if found.statement is goal else None
    return None
