"""Normal forms: a number becomes a polynomial in atoms that no law or rule can rewrite."""

from proofcheck import kernel
from proofcheck.certify.foundation import VECTOR
from proofcheck.certify.shapes import OUTCOME, ZERO, arguments, head_of
from proofcheck.kernel import Theorem
from proofcheck.kernel.arithmetic import constant
from proofcheck.kernel.terms import (
    BOOL,
    INT,
    REAL,
    App,
    Lam,
    Num,
    Term,
    Var,
    app,
    op,
    operator_of,
)
from proofcheck.program.translation.denotations import library_name
from proofcheck.program.translation.shapes import binding, constants, is_number, relation
from proofcheck.prover.algebra import linearity
from proofcheck.prover.algebra.conditions import decided
from proofcheck.prover.algebra.discrete import POWER
from proofcheck.prover.algebra.functions import (
    FUNCTIONS,
    is_indicator,
    simplify_function,
    simplify_monomial,
    simplify_power,
    split_conditional,
)
from proofcheck.prover.algebra.matching import all_matches
from proofcheck.prover.algebra.outcomes import evaluated_choice
from proofcheck.prover.algebra.polynomials import Monomial, Polynomial, expand, quotient
from proofcheck.prover.algebra.side import by_definition, discharge_premises, outer_context
from proofcheck.prover.budget import GaveUp
from proofcheck.prover.context import Context
from proofcheck.prover.facts import Rule
from proofcheck.prover.logic import chain, is_reflexive, restate, specialized, with_arguments
from proofcheck.prover.subterms import (
    about_integers,
    is_arithmetic,
    is_extreme,
    left_of,
    order,
    right_of,
)

DEEPEST_REWRITE = 60


def normal(context: Context, term: Term) -> Theorem:
    """The equation between the term, a number or a formula, and its normal form."""
    known = context.normal_forms
    if term not in known:
        outer = outer_context(context, term)
        known[term] = normal(outer, term) if outer else _normal(context, term)
    return known[term]


def normalised(context: Context, theorem: Theorem) -> Theorem:
    return restate(normal(context, theorem.statement), theorem)


def onward(context: Context, equation: Theorem) -> Theorem:
    """The equation with its right side in normal form."""
    return chain(equation, normal(context, right_of(equation)))


def _normal(context: Context, term: Term) -> Theorem:
    context.spend()
    if isinstance(term, Num):
        return kernel.reflexive(term)
    if isinstance(term, Var):
        return rewrite(context, term)
    if is_number(term):
        inside = _inside_arithmetic(context, term)
        return chain(inside, _collected(context, right_of(inside)))
    plain_function = term.type is not BOOL and term.type is not OUTCOME
    if not isinstance(term, App) or operator_of(term) == "forall" or plain_function:
        return kernel.reflexive(term)
    return _arguments(context, term)


def _inside_arithmetic(context: Context, term: Term) -> Theorem:
    if constant(term) is not None:
        return kernel.reflexive(term)
    if outer := outer_context(context, term):
        return _inside_arithmetic(outer, term)
    if not is_arithmetic(term):
        return context.memoized(("atom", term), lambda: _atom(context, term))

    def inside() -> Theorem:
        return with_arguments(term, [_inside_arithmetic(context, part) for part in arguments(term)])

    return context.memoized(("inside", term), inside)


def _collected(context: Context, term: Term) -> Theorem:
    """Multiply out a term whose atoms are normal, and cancel or join the factors that allow it."""
    pending, done = expand(term), Polynomial({})
    combination = []
    while pending.terms:
        # The steps are equations between reals, so they are of no use inside an integer.
        is_real = term.type is REAL
        steps = {
            powers: _monomial_step(context, powers) if is_real else None for powers in pending.terms
        }
        done += Polynomial({powers: pending.terms[powers] for powers in steps if not steps[powers]})
        rewritten = Polynomial({})
        for powers, equation in steps.items():
            if equation:
                context.spend()
                ((factor, scale),) = expand(left_of(equation)).terms.items()
                rest = Polynomial.single(quotient(powers, factor), pending.terms[powers] / scale)
                combination.append((rest.term(), equation))
                rewritten += rest * expand(right_of(equation))
        pending = rewritten
    result = done.term(term.type)
    if result is term:
        return kernel.reflexive(term)
    context.spend(1 + len(done.terms) // 4)
    return kernel.polynomial(op("=", term, result), combination)


def _monomial_step(context: Context, powers: Monomial) -> Theorem | None:
    def step() -> Theorem | None:
        equation = simplify_monomial(context, powers)
        return equation and onward(context, equation)

    return context.memoized(("monomial", powers), step) if powers else None


def _arguments(context: Context, term: Term) -> Theorem:
    """Normalise the arguments that the author wrote, leaving the givens that come along."""
    definition = context.definition(term)
    kept = definition.ambient if definition else 0
    args = arguments(term)
    is_the_author_s = isinstance(head_of(term), Var) or (definition and not definition.foundation)
    of_part = _entrywise if is_the_author_s else normal
    return with_arguments(term, [*args[:kept], *(of_part(context, part) for part in args[kept:])])


def _entrywise(context: Context, term: Term) -> Theorem:
    """As `normal`, but a vector that is passed to a function has its entries normalised."""
    if not isinstance(term, Lam) or term.type is not VECTOR:
        return normal(context, term)
    inner, index = context.fresh(INT)
    return kernel.extensionality(index, normal(inner, app(term, index)))


def _atom(context: Context, atom: Term) -> Theorem:
    """An equation between the atom and a term whose atoms are all normal."""
    if operator_of(atom) == "if":
        return _conditional(context, atom)
    inside = _arguments(context, atom)
    atom = right_of(inside)
    if constant(atom) is not None:
        return inside
    if (bound := binding(atom)) and head_of(atom) not in context.unfolding:
        return chain(inside, linearity.normal_binder(context, bound, normal, rewrite))
    if operator_of(atom) in FUNCTIONS and (step := simplify_function(context, atom)):
        return chain(inside, onward(context, step))
    is_power = library_name(atom) == POWER and head_of(atom) not in context.unfolding
    if is_power and (step := simplify_power(context, atom)):
        return chain(inside, onward(context, step))
    return chain(inside, evaluated_choice(context, atom) or rewrite(context, atom))


def _conditional(context: Context, atom: Term) -> Theorem:
    condition, then, otherwise = arguments(atom)
    if fact := decided(context, condition):
        value = then if fact.statement is condition else otherwise
        return onward(context, context.entails([fact], op("=", atom, value)))
    inside = with_arguments(atom, [normal(context, part) for part in arguments(atom)])
    atom = right_of(inside)
    condition, then, otherwise = arguments(atom)
    compared = relation(condition)
    if compared and compared.kind == "!=":
        turned = op("if", op("=", compared.left, compared.right), otherwise, then)
    elif compared:
        sides = [compared.left, compared.right]
        sides = sorted(sides, key=order) if compared.kind == "=" else sides
        turned = op("if", op(compared.kind, *sides), then, otherwise)
    elif operator_of(condition) == "not":
        turned = op("if", arguments(condition)[0], otherwise, then)
    else:
        turned = atom
    if turned is not atom:
        return chain(inside, onward(context, context.entails([], op("=", atom, turned))))
    is_filter = ZERO in (then, otherwise) and not is_extreme(atom)
    splits = atom.type is REAL and (about_integers(condition) or is_filter)
    splits = splits and not is_indicator(atom)
    if splits and (split := split_conditional(context, atom)):
        return chain(inside, onward(context, split))
    return inside


def rewrite(context: Context, atom: Term) -> Theorem:
    """Rewrite a normal atom by a definition or a rule, and normalise what comes out."""
    step = by_definition(context, atom) if head_of(atom) in context.unfolding else None
    for rule in context.rules:
        if step is None and head_of(rule.pattern) is head_of(atom):
            step = _by_rule(context, rule, atom)
            if step:
                context.state.used_rules.add(rule)
    if step is None or is_reflexive(step):
        return kernel.reflexive(atom)
    budget = context.state.budget
    if budget.nesting >= DEEPEST_REWRITE:
        raise GaveUp("rewriting it does not come to an end")
    budget.nesting += 1
    try:
        return onward(context, step)
    finally:
        budget.nesting -= 1


def _by_rule(context: Context, rule: Rule, atom: Term) -> Theorem | None:
    if not constants(rule.pattern) <= constants(atom):
        return None
    variables = rule.clause.variables
    for values in all_matches(rule.pattern, atom):
        if len(values) < len(variables):
            continue
        equation = discharge_premises(
            context,
            specialized(rule.clause.theorem, tuple(values[variable] for variable in variables)),
        )
        if equation and left_of(equation) is atom:
            return equation
        if equation:
            same = normal(context.plain(), left_of(equation))
            if right_of(same) is atom:
                return chain(kernel.symmetric(same), equation)
    return None
