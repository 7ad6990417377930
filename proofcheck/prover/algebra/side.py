"""The quick prover, for side conditions: signs, ranges and linear arithmetic, with no rewriting."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial

from proofcheck import kernel
from proofcheck.certify.shapes import ONE, ZERO, arguments, head_of
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import INT, REAL, Term, Var, app, lam, num, op, operands, operator_of
from proofcheck.program.translation.shapes import Binding, binding, constants, relation
from proofcheck.prover.algebra.matching import Targets, instances
from proofcheck.prover.algebra.polynomials import Polynomial, expand, without
from proofcheck.prover.algebra.signs import order_facts, sign_facts
from proofcheck.prover.budget import LINEAR_RLIMIT
from proofcheck.prover.context import Context, Mode
from proofcheck.prover.facts import Clause
from proofcheck.prover.logic import applied, apply, close, cut, ring, specialized
from proofcheck.prover.subterms import (
    about_integers,
    all_subterms,
    atoms,
    comparisons,
    is_arithmetic,
    is_quantified,
    right_of,
    subterms,
)


def prove_side_condition(context: Context, goal: Term, unfold: bool = False) -> Theorem | None:
    """The goal, if it is evident. With `unfold`, the context's definitions count too."""
    found = context.memoized(("side", goal), lambda: _prove(context, goal, False))
    if found or not unfold or constants(goal).isdisjoint(context.unfolding):
        return found
    return context.memoized(("unfolded side", goal), lambda: _prove(context, goal, True))


def _prove(context: Context, goal: Term, unfold: bool) -> Theorem | None:
    known = context.memoized("known", lambda: {fact.statement: fact for fact in context.ground})
    if goal in known:
        return known[goal]
    if outer := outer_context(context, goal):
        return prove_side_condition(outer, goal, unfold)
    if unfold or context.evident is None or Mode.BEHIND_DEFINITIONS in context.modes:
        return _afresh(context, goal, unfold)
    earlier = context.evident.setdefault(goal, [])
    in_force = context.memoized("in force", lambda: _in_force(context)) if earlier else frozenset()
    for theorem in earlier:
        if all(map(context.library.stating, theorem.hypotheses - in_force)):
            return theorem
    if found := _afresh(context, goal, unfold):
        earlier.append(found)
    return found


def outer_context(context: Context, term: Term) -> Context | None:
    """The one outside the total that the context is under, if it knows as much about the term.

    What is worked out there serves under every total.
    """
    if context.total is None:
        return None
    outer, bound, variable = context.total
    if variable in term.free:
        return None
    # Inside, the range is known not to be empty.
    is_inhabited = bound.kind == "expect" or prove_side_condition(outer, op("<=", *bound.frame))
    return outer if is_inhabited else None


def _in_force(context: Context) -> frozenset[Term]:
    theorems = (*context.ground, *(clause.theorem for clause in context.clauses))
    return frozenset[Term]().union(*(theorem.hypotheses for theorem in theorems))


def _afresh(context: Context, goal: Term, unfold: bool) -> Theorem | None:
    if predicate := operands(goal, "forall"):
        assert predicate[0].type.argument is not None
        inner, variable = context.fresh(predicate[0].type.argument)
        found = prove_side_condition(inner, app(predicate[0], variable), unfold)
        return found and kernel.generalize(variable, found)
    if (parts := operands(goal, "->")) and (is_quantified(goal) or not about_integers(goal)):
        found = prove_side_condition(context.assuming(parts[0]), parts[1], unfold)
        return found and kernel.discharge(parts[0], found)
    if about_integers(goal) and all(isinstance(atom, Var) for atom in atoms(goal)):
        return _between_integers(context, goal)
    equations = _unfoldings(context, goal) if unfold else []
    unfolded = [equation.statement for equation in equations]
    facts = [*facts_near(context, [goal, *unfolded]), *equations]
    relevant = set(connected(goal, facts))
    facts = [fact for fact in facts if fact in relevant or not _is_about_reals(fact.statement)]
    near = all_subterms([goal, *unfolded, *(fact.statement for fact in facts if fact in relevant)])
    facts += sign_facts(context, near) + order_facts(context, near) + _expansions(near)
    if not _is_unheard_of(goal, facts) and (found := context.smt(facts, goal)):
        return found
    # The sums in the facts are left out: they would come up again inside each other.
    more = binder_signs(context, all_subterms([goal, *unfolded]), unfold)
    more += definition_signs(context, subterms(goal)) + _quotient_sizes(context, goal)

    return context.smt(facts + more, goal) if more else None


def facts_near(context: Context, terms: Sequence[Term]) -> list[Theorem]:
    """The facts with no variables, and the instances of the others that are about the terms."""

    def find() -> list[Theorem]:
        clauses = [
            clause for clause in context.clauses if not any(map(is_quantified, clause.guards))
        ]
        # Where A[t] = i is known, a fact about A[t] is one about i.
        same = [fact.statement for fact in context.ground if _equates_integers(fact.statement)]
        return [*context.ground, *_instances(context, clauses, [*terms, *same])]

    return context.memoized(("near", tuple(terms)), find)


def _quotient_sizes(context: Context, goal: Term) -> list[Theorem]:
    """How a/b compares with 1, wherever a multiple of 1 - a/b stands or is asked about."""
    gaps = (compared.gap if (compared := relation(part)) else part for part in subterms(goal))
    laws: list[Theorem | None] = []
    for gap in (term for term in gaps if operator_of(term) in ("+", "-") and term.type is REAL):
        inverses = [atom for atom in atoms(gap) if operator_of(atom) == "inv"]
        if len(inverses) != 1:
            continue
        match expand(gap).sorted():
            case [((), whole), (powers, scale)] if (inverses[0], 1) in powers:
                top = Polynomial.single(without(powers, inverses[0]), -scale / whole).term()
                laws.append(context.law("quotient_against_one", top, *arguments(inverses[0])))
                rest = op("-", ONE, op("*", top, inverses[0]))
                laws.append(ring(gap, op("*", num(whole), rest)))
    return [law for law in laws if law]


def _is_unheard_of(goal: Term, facts: Sequence[Theorem]) -> bool:
    """Whether it asks for the sign of an atom that no fact mentions, which Z3 cannot know."""
    match arguments(goal):
        case (atom, zero) if zero is ZERO and atoms(atom) == (atom,) and operator_of(atom) != "if":
            mentioned = all_subterms(fact.statement for fact in facts)
            return not any(_is_same_entry(atom, other) for other in mentioned)
    return False


def _is_same_entry(first: Term, second: Term) -> bool:
    """Whether they differ at most in how an index is written, as w[t-1] and w[-1+t] do."""
    if head_of(first) is not head_of(second) or first.type is not second.type:
        return False
    pairs = zip(arguments(first), arguments(second), strict=True)
    return all(a is b or (a.type is INT and expand(a) == expand(b)) for a, b in pairs)


def _is_about_reals(statement: Term) -> bool:
    """Whether it compares real variables, and so bears on a goal only through them."""
    unknown = atoms(statement)
    return bool(unknown) and all(isinstance(atom, Var) and atom.type is REAL for atom in unknown)


def _equates_integers(statement: Term) -> bool:
    return operator_of(statement) == "=" and about_integers(statement)


def _between_integers(context: Context, goal: Term) -> Theorem | None:
    """The same few questions about ranges come up in every proof, so their answers are kept."""

    def known() -> dict[Term, Theorem]:
        facts = [
            fact
            for fact in context.ground
            if any(compared.left.type is INT for compared in comparisons(fact.statement))
        ]
        parts = all_subterms(fact.statement for fact in facts)
        facts += sign_facts(context, parts) + _expansions(_nonlinear(parts))
        return {fact.statement: fact for fact in facts}

    products = _nonlinear(subterms(goal))
    about_products = (*_expansions(products), *sign_facts(context, products))
    own = {fact.statement: fact for fact in about_products}
    everything = context.memoized("integer facts", known) | own
    related = _sharing_variables(goal.free, tuple(everything))
    facts = {statement: everything[statement] for statement in related}
    answers, key = context.state.integer_answers, (goal, *facts)
    context.spend(4)
    if key not in answers:
        premises = [kernel.assume(statement) for statement in facts]
        answers[key] = kernel.smt(context.state.solver, premises, goal, "linear", LINEAR_RLIMIT)
    found = answers[key]
    if found is None:
        return None
    # A fact that is a hypothesis here already stands as it is.
    derived = [fact for statement, fact in facts.items() if statement not in fact.hypotheses]
    return cut(found, derived)


def _nonlinear(terms: Iterable[Term]) -> list[Term]:
    products = (term for term in terms if operator_of(term) == "*")
    return [product for product in products if all(factor.free for factor in arguments(product))]


@lru_cache(maxsize=1 << 12)
def _sharing_variables(variables: frozenset[Var], statements: tuple[Term, ...]) -> list[Term]:
    """The statements that are tied to the variables, directly or through each other."""
    near = [statement for statement in statements if not variables.isdisjoint(statement.free)]
    reached = variables.union(*(statement.free for statement in near))
    return near if reached == variables else _sharing_variables(reached, statements)


def connected(goal: Term, facts: Sequence[Theorem]) -> list[Theorem]:
    """The facts that share a real atom with the goal, directly or through each other."""
    reached = set(subterms(goal))
    waiting, found = list(facts), []
    while new := [fact for fact in waiting if not reached.isdisjoint(_real_atoms(fact.statement))]:
        found += new
        waiting = [fact for fact in waiting if fact not in new]
        reached.update(all_subterms(fact.statement for fact in new))
    return found


def nearby(goal: Term, facts: Sequence[Theorem]) -> list[Term]:
    """The subterms of the goal and of the facts that bear on it."""
    return all_subterms([goal, *(fact.statement for fact in connected(goal, facts))])


def _real_atoms(statement: Term) -> Iterator[Term]:
    """With those inside `abs(x)` and other conditionals, which Z3 sees into."""
    for atom in atoms(statement):
        if atom.type is not INT:
            yield atom
        if operator_of(atom) in ("if", "floor"):
            for part in arguments(atom):
                yield from _real_atoms(part)


def _expansions(terms: Sequence[Term]) -> list[Theorem]:
    """Small products multiplied out, so that x*y meets y*x."""
    products = [term for term in terms if operator_of(term) == "*" and _is_small_product(term)]
    pairs = ((term, expand(term).term(term.type)) for term in products)
    return [ring(term, expanded) for term, expanded in pairs if term is not expanded]


def _is_small_product(term: Term) -> bool:
    parts = [part for part in subterms(term) if is_arithmetic(part)]
    return len(parts) <= 8 and all(operator_of(part) != "^" for part in parts)


def _instances(context: Context, clauses: Sequence[Clause], terms: list[Term]) -> list[Theorem]:
    targets = Targets(terms)
    found = [
        specialized(clause.theorem, values)
        for clause in clauses
        for values in instances(clause, targets)
    ]
    context.spend(len(found))
    return found


def _unfoldings(context: Context, goal: Term) -> list[Theorem]:
    """The equations of the definitions in the goal, and of those in them. A recursion goes once."""
    found: dict[Term, Theorem] = {}
    terms = [goal]
    clauses = definition_clauses(context)
    while terms:
        new = _instances(context, clauses, terms)
        terms = [fact.statement for fact in new if fact.statement not in found]
        found.update((fact.statement, fact) for fact in new)
        clauses = [clause for clause in clauses if not clause.guards]
    return list(found.values())


def definition_clauses(context: Context) -> list[Clause]:
    definitions = map(context.definition, context.unfolding)
    return [clause for definition in definitions if definition for clause in definition.equations]


def is_plain_definition(context: Context, term: Term) -> bool:
    """Whether it is one of the author's, or a line of their algorithm, and does not recurse."""
    found = context.definition(term)
    return bool(found and found.equations and not found.foundation and not found.recursive)


def definition_signs(context: Context, terms: Iterable[Term]) -> list[Theorem]:
    """The signs of the defined names among the terms, if the context looks behind definitions."""

    def sign(term: Term) -> Theorem | None:
        equation = by_definition(context, term)
        if equation is None:
            return None
        for kind in (">", ">="):
            if found := prove_side_condition(context, op(kind, right_of(equation), ZERO)):
                return context.entails([equation, found], op(kind, term, ZERO))
        return None

    if Mode.BEHIND_DEFINITIONS not in context.modes:
        return []
    names = [term for term in terms if term.type is REAL]
    defined = (term for term in names if is_plain_definition(context, term))
    facts = (context.memoized(("sign behind", term), partial(sign, term)) for term in defined)
    return [fact for fact in facts if fact]


def unfolded_signs(context: Context, terms: Iterable[Term]) -> list[Theorem]:
    """The signs of those of the terms whose definitions are cited."""
    found = []
    for term in (term for term in terms if head_of(term) in context.unfolding):
        signs = (
            prove_side_condition(context, op(kind, term, ZERO), unfold=True) for kind in (">", ">=")
        )
        found.append(next(filter(None, signs), None))
    return [fact for fact in found if fact]


def binder_signs(context: Context, terms: Iterable[Term], unfold: bool = False) -> list[Theorem]:
    """The signs of the sums, products and expectations among the terms, from their bodies'."""
    facts = []
    for term in terms:
        if bound := binding(term):
            find = partial(_binder_sign, context, bound, unfold)
            facts.append(context.memoized(("sign", term, unfold), find))
    return [fact for fact in facts if fact]


def _binder_sign(context: Context, bound: Binding, unfold: bool) -> Theorem | None:
    inner, variable, introduced = context.under(bound)
    inner = inner.in_mode(Mode.UNDER_A_SIGN)
    body = app(bound.function, variable)
    for kind, law in ((">", "positive"), (">=", "nonnegative"), ("<=", "nonpositive")):
        if context.stated(f"{bound.kind}_{law}"):
            # Each unfolding can bring in more sums, so one under a sum is the last.
            termwise = prove_side_condition(
                inner, op(kind, body, ZERO), unfold and Mode.UNDER_A_SIGN not in context.modes
            )
            if found := termwise and use(
                context,
                f"{bound.kind}_{law}",
                *bound.frame,
                bound.function,
                given=[close(termwise, introduced)],
            ):
                return found
        if law == "positive" and bound.kind == "sum" and (found := _weighted(context, bound)):
            return found
    return None


def _weighted(context: Context, bound: Binding) -> Theorem | None:
    """Σ p·x is positive if each x is, and the weights p are nonnegative and sum to 1."""
    for fact in context.ground:
        sides = operands(fact.statement, "=")
        weights = binding(sides[0]) if sides and sides[1] is ONE else None
        if weights and (weights.kind, weights.frame) == ("sum", bound.frame):
            values = (*bound.frame, bound.function, weights.function)
            positive = context.entails([fact], op(">", sides[0], ZERO))
            if found := use(context, "sum_positive_somewhere", *values, given=[positive]):
                return found
    return None


def discharge_premises(
    context: Context, theorem: Theorem, given: Sequence[Theorem] = ()
) -> Theorem | None:
    """The theorem's conclusion, if each premise is among `given` or is evident."""
    supplied = {fact.statement: fact for fact in given}
    while parts := operands(theorem.statement, "->"):
        premise = supplied.get(parts[0]) or prove_side_condition(context, parts[0])
        if premise is None:
            return None
        theorem = apply(theorem, premise)
    return theorem


def use(context: Context, law: str, *values: Term, given: Sequence[Theorem] = ()) -> Theorem | None:
    """The conclusion of a law of the library at the values."""
    theorem = context.stated(law)
    for value in values:
        theorem = theorem and discharge_premises(context, theorem, given)
        theorem = theorem and specialized(theorem, (value,))
    return theorem and discharge_premises(context, theorem, given)


def across(context: Context, bound: Binding, termwise: Theorem) -> Theorem | None:
    """From `a = b`, `a <= b` or `a < b` under the binder, the same between the two totals."""
    _, variable, introduced = context.under(bound)
    law = {"=": "congruent", "<=": "monotone", "<": "strict"}[operator_of(termwise.statement)]
    functions = (lam(variable, function) for function in arguments(termwise.statement))
    given = [close(termwise, introduced)]
    return use(context, f"{bound.kind}_{law}", *bound.frame, *functions, given=given)


def by_definition(context: Context, term: Term) -> Theorem | None:
    """The equation that unfolds the term's head, if it is evident which one does."""
    definition = context.definition(term)
    if definition is None:
        return None
    for clause in definition.equations:
        count, args = len(clause.variables), arguments(term)
        if count <= len(args):
            instance = specialized(clause.theorem, args[:count])
            if equation := discharge_premises(context, instance) if clause.guards else instance:
                return applied(equation, *args[count:]) if args[count:] else equation
    return None
