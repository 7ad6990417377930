"""Collects the instances of the facts that bear on a goal, in normal form."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import permutations, product

from proofcheck import kernel
from proofcheck.certify.shapes import OUTCOME, arguments, head_of
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import (
    INT,
    REAL,
    Const,
    Lam,
    Term,
    Var,
    op,
    operands,
    operator_of,
    substitute,
)
from proofcheck.program.translation.denotations import library_name
from proofcheck.program.translation.shapes import binding
from proofcheck.prover.algebra.discrete import discrete_facts
from proofcheck.prover.algebra.functions import FUNCTIONS
from proofcheck.prover.algebra.matching import Targets, instances, unknowns
from proofcheck.prover.algebra.normal import normalised
from proofcheck.prover.algebra.polynomials import Polynomial, expand, without
from proofcheck.prover.algebra.side import by_definition, prove_side_condition, use
from proofcheck.prover.context import Context
from proofcheck.prover.facts import Clause
from proofcheck.prover.logic import apply, specialized
from proofcheck.prover.subterms import (
    about_integers,
    all_subterms,
    atoms,
    comparisons,
    has_existential,
    is_quantified,
)

GoalProver = Callable[[Context, Term], Theorem | None]
ROUNDS = 2


def gather(context: Context, goals: Sequence[Term], prover: GoalProver) -> list[Theorem]:
    """`prover` proves the premises of cited facts that are not evident."""
    facts = [in_normal_form(context, fact) for fact in context.ground]
    found: dict[Theorem, Theorem | None] = {}
    stated = [goals[0], *(fact.statement for fact in context.ground)]
    facts += _defined_indices(context)
    clauses, terms = context.clauses, [*goals, *_quotients(goals[-1])]

    for number in range(ROUNDS):
        targets = Targets(terms)
        terms = [fact.statement for fact in facts if not about_integers(fact.statement)]
        for clause in clauses:
            matches = instances(clause, targets)
            if not matches and clause.cited and number == 0:
                matches = _guesses(context, clause, [*goals, *terms])
            for values in matches:
                instance = specialized(clause.theorem, values)
                if instance not in found:
                    found[instance] = fact = try_premises(context, clause, instance, prover)
                    if fact:
                        facts.append(in_normal_form(context, fact))
                        terms += [fact.statement, facts[-1].statement]
                        stated.append(fact.statement)
        # A law about all numbers would match its own instances for ever.
        clauses = tuple(clause for clause in clauses if clause.only_indices)
    facts += _named_inside(context, facts)
    if evident := discrete_facts(context, all_subterms([*(f.statement for f in facts), *goals])):
        informed = context.blank().knowing(_without_evident(context, fact) for fact in evident)
        parts = (*informed.ground, *(clause.theorem for clause in informed.clauses))
        facts += (normalised(context, _without_evident(context, part)) for part in parts)
    facts += _cancelled(context, [goals[-1], *(fact.statement for fact in facts)])
    return facts + [normalised(context, fact) for fact in _factored(context, stated) if fact]


def _named_inside(context: Context, facts: Sequence[Theorem]) -> list[Theorem]:
    """Z3 takes a `for` as a whole, so it needs one that is a part of another fact."""
    parts = set(all_subterms(fact.statement for fact in facts if is_quantified(fact.statement)))
    return [fact for fact in context.quantified if fact.statement in parts]


def at_plain_values(context: Context, goal: Term, prover: GoalProver) -> Iterator[Theorem]:
    """Cited facts, with a real variable of the goal in place of a value that matching found."""
    targets = Targets([goal])
    plain = [term for term in targets.terms if isinstance(term, Var) and term.type is REAL]
    for clause in filter(lambda clause: clause.cited, context.clauses):
        places = [place for place, unknown in enumerate(clause.variables) if unknown.type is REAL]
        for values, place, value in product(instances(clause, targets)[:1], places, plain):
            changed = (*values[:place], value, *values[place + 1 :])
            if fact := try_premises(context, clause, specialized(clause.theorem, changed), prover):
                yield in_normal_form(context, fact)


def _cancelled(context: Context, statements: Sequence[Term]) -> Iterator[Theorem]:
    """Multiplying out also hides that a/(k+1) + a·k/(k+1) is a."""
    gaps = dict.fromkeys(
        compared.gap for statement in statements for compared in comparisons(statement)
    )
    for gap in gaps:
        for inverse in (atom for atom in atoms(gap) if operator_of(atom) == "inv"):
            divisor, terms = expand(arguments(inverse)[0]), expand(gap).terms
            divided = [powers for powers in terms if (inverse, 1) in powers]
            top = Polynomial({without(powers, inverse): terms[powers] for powers in divided})
            if not 1 < len(divisor.terms) <= len(top.terms) or inverse.type is not gap.type:
                continue
            whole = top.divided(divisor)
            law = whole * divisor == top and use(context, "inverse_cancels", *arguments(inverse))
            if law:
                parts = (top * Polynomial.single(((inverse, 1),))).term()
                yield kernel.polynomial(op("=", parts, whole.term()), [(whole.term(), law)])


def _defined_indices(context: Context) -> Iterator[Theorem]:
    """Facts about integers are not rewritten, so the equations of cited indices are put beside."""
    stated = (fact.statement for fact in context.ground if about_integers(fact.statement))
    if not context.unfolding:
        return
    for term in all_subterms(stated):
        is_cited = term.type is INT and head_of(term) in context.unfolding
        if is_cited and (equation := by_definition(context, term)):
            yield equation


def _factored(context: Context, stated: Sequence[Term]) -> Iterator[Theorem | None]:
    """Multiplying out hides the factors in log((n−1)/n), so their law is given as a fact."""
    for term in all_subterms(stated):
        name = FUNCTIONS.get(operator_of(term), "exp")
        factors = operands(arguments(term)[0], "*") if name != "exp" else ()
        has_sum = any(len(expand(factor).terms) > 1 for factor in factors)
        if has_sum and all(factor.free for factor in factors):
            yield use(context, f"{name}_product", *factors)


def _without_evident(context: Context, fact: Theorem) -> Theorem:
    """The fact without its first premises, as far as they are evident."""
    while (parts := operands(fact.statement, "->")) and (
        premise := prove_side_condition(context, parts[0])
    ):
        fact = apply(fact, premise)
    return fact


def _guesses(context: Context, clause: Clause, terms: Sequence[Term]) -> list[tuple[Term, ...]]:
    """Values in sight for a clause that matches nothing, unless it is meant for inside a sum."""
    if any(binding(atom) for atom in atoms(terms[0])) and clause.only_indices and clause.variables:
        return []
    subjects = _subjects(clause.conclusion)
    has_family = any(subject.type.result and subject.type is not OUTCOME for subject in subjects)
    is_apart = all(subjects.isdisjoint(_subjects(term)) for term in terms)
    # A goal that is about nothing, as 0 = 1 is, can follow only from facts about something else.
    if has_family and clause.only_indices and is_apart and terms[0].free:
        return []
    guessed = instances(clause, Targets(terms), guess=True)
    ranges = [guard for guard in clause.guards if about_integers(guard)]

    def in_range(values: tuple[Term, ...]) -> bool:
        actual = dict(zip(clause.variables, values, strict=True))
        return all(prove_side_condition(context, substitute(guard, actual)) for guard in ranges)

    return list(filter(in_range, guessed))


@lru_cache(maxsize=1 << 14)
def _subjects(term: Term) -> frozenset[Term]:
    """The families, definitions and real numbers that it is about, not those that they rest on."""
    if isinstance(term, Lam):
        return _subjects(term.body)
    head, parts = head_of(term), arguments(term)
    if operator_of(term) or binding(term):
        return frozenset[Term]().union(*map(_subjects, parts))
    is_named = isinstance(head, Const) or (isinstance(head, Var) and not unknowns(head))
    own = [head] if is_named and head.type is not INT else []
    return frozenset[Term](own).union(
        *(_subjects(part) for part in parts if not part.type.result and arguments(part))
    )


def _quotients(goal: Term) -> Iterator[Term]:
    """A law may be meant for exp(a − b) or log(a/b), when the goal has the two values apart."""
    for name in ("exp", "log"):
        inputs = [argument for atom in atoms(goal) for argument in operands(atom, name)]
        if len(inputs) == 2:
            for a, b in permutations(inputs, 2):
                gap = expand(op("-", a, b)).term()
                yield op(name, gap if name == "exp" else op("*", a, op("inv", b)))


def in_normal_form(context: Context, fact: Theorem) -> Theorem:
    return fact if about_integers(fact.statement) else normalised(context, fact)


def try_premises(
    context: Context, clause: Clause, instance: Theorem, prover: GoalProver
) -> Theorem | None:
    """The instance with its premises proved as far as they can be. Z3 may use the others."""
    for _ in clause.guards:
        guard = arguments(instance.statement)[0]
        premise = context.stating(guard) if is_quantified(guard) else None
        premise = premise or prove_side_condition(context, guard)
        routine = about_integers(guard) or library_name(guard) == "is_possible"
        # Values for an `exists` are a guess, and a search for such a premise would guess again.
        is_guessed = clause.variables and has_existential(clause.theorem.statement)
        is_worth_a_search = not routine and not (is_guessed and is_quantified(guard))
        if premise is None and clause.cited and is_worth_a_search:
            premise = prover(_without(context, clause), guard)
        if premise is None:
            useless = about_integers(guard) and prove_side_condition(context, op("not", guard))
            return None if useless or is_quantified(instance.statement) else instance
        instance = apply(instance, premise)
    return instance


def _without(context: Context, clause: Clause) -> Context:
    others = tuple(other for other in context.clauses if other is not clause)
    return context.memoized(("without", clause), lambda: replace(context, clauses=others))
