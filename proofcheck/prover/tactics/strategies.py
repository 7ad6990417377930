"""The strategies for a goal that is no `for`, `->` or `and`, in the order in which they are tried.

Most do not prove the goal outright. They find facts, from which arithmetic may then prove it.
"""

from collections.abc import Callable
from dataclasses import dataclass

from proofcheck import kernel
from proofcheck.certify.shapes import ZERO, head_of
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import REAL, op, operands, operator_of
from proofcheck.program.translation.denotations import library_name
from proofcheck.program.translation.shapes import binding, relation
from proofcheck.prover.algebra.discrete import is_piecewise
from proofcheck.prover.algebra.normal import normal, normalised
from proofcheck.prover.algebra.polynomials import expand
from proofcheck.prover.algebra.side import (
    binder_signs,
    definition_signs,
    nearby,
    prove_side_condition,
    unfolded_signs,
)
from proofcheck.prover.subterms import all_subterms, atoms, is_existential, right_of, subterms
from proofcheck.prover.tactics import (
    by_z3,
    cases,
    decompose,
    limits,
    minimisers,
    vectors,
    witnesses,
)
from proofcheck.prover.tactics.gathering import at_plain_values, gather
from proofcheck.prover.tactics.goals import Effort, Goal
from proofcheck.prover.tactics.lifting import lifted
from proofcheck.prover.tactics.moves import single_terms, usual_moves

QUICK, STRUCTURAL = Effort(), Effort(structural=True)
GUESS, NONLINEAR = Effort(structural=True, guesses=1), Effort(structural=True, nonlinear=True)
LAST = Effort(structural=True, guesses=2, nonlinear=True)


@dataclass(frozen=True)
class Strategy:
    """One way to prove a goal, tried if it `fits` and the effort that it `costs` is allowed."""

    name: str
    costs: Effort
    fits: Callable[[Goal], bool]
    prove: Callable[[Goal], Theorem | None]

    def is_affordable(self, effort: Effort) -> bool:
        costs = self.costs
        is_enough = effort.structural >= costs.structural and effort.guesses >= costs.guesses
        return is_enough and effort.nonlinear >= costs.nonlinear


# Which goals a strategy fits.


def _always(goal: Goal) -> bool:
    return True


def _may_be_evident(goal: Goal) -> bool:
    """The quick prover knows of a sum only its sign, and of an equation very little."""
    compared = relation(goal.stated)
    if compared is None:
        return True
    about_sign = ZERO in (compared.left, compared.right)
    return compared.kind != "=" and (about_sign or not any(map(binding, subterms(goal.stated))))


def _has_equal_sides(goal: Goal) -> bool:
    return goal.kind == "=" and goal.compared.left is goal.compared.right


def _is_an_equation_by_draw(goal: Goal) -> bool:
    return "draw" in goal.context.methods and goal.kind == "="


def _is_comparison(goal: Goal) -> bool:
    return bool(goal.kind)


def _is_equation(goal: Goal) -> bool:
    return goal.kind == "="


def _starts_with_a_total(goal: Goal) -> bool:
    compared = relation(goal.stated)
    return compared is not None and binding(compared.left) is not None


def _starts_with_no_total(goal: Goal) -> bool:
    return relation(goal.stated) is not None and not _starts_with_a_total(goal)


def _is_between_two_atoms(goal: Goal) -> bool:
    """Then comparing the two by their parts is no guess."""
    terms = expand(goal.compared.gap).terms if goal.kind else {}
    return len(terms) == 2 and sum(terms.values()) == 0 and all(len(term) == 1 for term in terms)


def _count_extremes(goal: Goal) -> int:
    return sum(1 for atom in atoms(goal.normal) if decompose.extreme(atom))


def _is_between_extremes(goal: Goal) -> bool:
    """With a maximum on each side, one of them must go before anything else can help."""
    return goal.kind in ("<", "<=") and _count_extremes(goal) > 1


def _has_one_extreme(goal: Goal) -> bool:
    return goal.kind in ("<", "<=") and _count_extremes(goal) == 1


def _may_hold_on_each_outcome(goal: Goal) -> bool:
    return bool(goal.kind) and (goal.effort.guesses > 0 or _count_extremes(goal) <= 1)


def _was_piecewise(goal: Goal) -> bool:
    return goal.stated is not goal.normal and is_piecewise(goal.stated)


def _has_a_denominator(goal: Goal) -> bool:
    return bool(goal.kind) and any(operator_of(atom) == "inv" for atom in atoms(goal.normal))


def _has_an_extreme(goal: Goal) -> bool:
    return _count_extremes(goal) > 0


def _multiplies_an_exponential(goal: Goal) -> bool:
    """And cites a law about all numbers, which may have been meant for its reciprocal."""
    monomials = expand(goal.compared.gap).terms if _cites_a_law(goal) and goal.kind else {}
    products = (monomial for monomial in monomials if len(monomial) > 1)
    return any(operator_of(atom) == "exp" for product in products for atom, _ in product)


def _knows_of_a_sum(goal: Goal) -> bool:
    statements = (goal.normal, *(fact.statement for fact in goal.facts))
    return bool(goal.kind) and any(binding(atom) for term in statements for atom in atoms(term))


def _cites_a_law(goal: Goal) -> bool:
    """One about all numbers, as opposed to all indices."""
    return any(clause.cited and not clause.only_indices for clause in goal.context.clauses)


def _may_be_two_inequalities(goal: Goal) -> bool:
    kinds = {bound.kind for atom in atoms(goal.normal) if (bound := binding(atom))}
    return goal.kind == "=" and bool(kinds if goal.effort.guesses else kinds & {"max", "min"})


def _is_a_limit(goal: Goal) -> bool:
    return library_name(goal.stated) == "converges"


def _is_existential(goal: Goal) -> bool:
    return is_existential(goal.stated)


def _has_a_witness(goal: Goal) -> bool:
    return _is_existential(goal) and bool(goal.context.witnesses)


def _knows_that_something_exists(goal: Goal) -> bool:
    return bool(witnesses.promises(goal.context))


def _has_a_new_minimiser(goal: Goal) -> bool:
    return not _is_existential(goal) and bool(minimisers.behind_definitions(goal))


# The strategies.


def _evident(goal: Goal) -> Theorem | None:
    return prove_side_condition(goal.context, goal.stated, unfold=True)


def _normal_form(goal: Goal) -> Theorem | None:
    return goal.from_normal(kernel.reflexive(goal.compared.left))


def _second_normal_form(goal: Goal) -> Theorem | None:
    """Summing over a round's draws leaves conditions that can be decided only afterwards."""
    again = Goal(goal.context, goal.normal, goal.effort, goal.prove_with)
    return goal.from_normal(_normal_form(again)) if _has_equal_sides(again) else None


def part_by_part(goal: Goal) -> Theorem | None:
    context, compared = goal.context, relation(goal.stated)
    found = compared and decompose.by_parts(context, compared, goal.prover)
    found = found or (compared and decompose.by_magnitudes(context, compared, goal.prover))
    return context.entails([found], goal.stated) if found else None


def _substitution(goal: Goal) -> Theorem | None:
    found = cases.after_substituting(goal.context, goal.normal, goal.facts, goal.prover)
    return goal.from_normal(found)


def _like_atoms(goal: Goal) -> Theorem | None:
    return goal.from_facts(decompose.paired_atoms(goal.context, goal.compared, goal.prover))


def _shifted_extremes(goal: Goal) -> Theorem | None:
    return goal.from_facts(decompose.shifted_extremes(goal.context, goal.compared, goal.prover))


def _under_one_total(goal: Goal) -> Theorem | None:
    return goal.from_any(decompose.termwise(goal.context, goal.compared, goal.prover))


def _without_extreme(goal: Goal) -> Theorem | None:
    return goal.from_facts(decompose.without_extreme(goal.context, goal.compared, goal.prover))


def _on_each_outcome(goal: Goal) -> Theorem | None:
    return goal.from_any(decompose.pathwise(goal.context, goal.compared, goal.prover))


def _summed_facts(goal: Goal) -> Theorem | None:
    found = lifted(goal.context, goal.normal, goal.prover)
    return goal.from_facts(normalised(goal.context, fact) for fact in found)


def _summed_facts_as_written(goal: Goal) -> Theorem | None:
    found = lifted(goal.context, goal.stated, goal.prover)
    return goal.from_facts(normalised(goal.context, fact) for fact in found)


def _usual_moves(goal: Goal) -> Theorem | None:
    context, near = goal.context, nearby(goal.normal, goal.facts)
    signs = [*binder_signs(context, near, unfold=True), *definition_signs(context, near)]
    return goal.from_facts([*signs, *usual_moves(context, goal.normal, goal.stated, goal.facts)])


def _signs_as_written(goal: Goal) -> Theorem | None:
    """Multiplying out hides that a sum of squares, or of products of positive terms, has a sign."""
    context = goal.context
    stated = all_subterms([goal.stated, *(fact.statement for fact in context.ground)])
    changed = [
        term
        for term in stated
        if term.type is REAL and (binding(term) or head_of(term) in context.unfolding)
        if right_of(normal(context, term)) is not term
    ]
    signs = [*binder_signs(context, changed, unfold=True), *unfolded_signs(context, changed)]
    return goal.from_facts(normalised(context, fact) for fact in signs)


def _best_index(goal: Goal) -> Theorem | None:
    found = cases.at_best_index(goal.context, goal.normal, goal.prover)
    return goal.from_normal(found)


def _reciprocal_exponentials(goal: Goal) -> Theorem | None:
    """A fact about exp(x) is one about exp(-x) too, once it is multiplied by that."""
    exponents = (part for atom in atoms(goal.normal) for part in operands(atom, "exp"))
    reciprocals = [op("exp", (-expand(exponent)).term()) for exponent in exponents]
    known = {fact.statement for fact in goal.facts}
    facts = gather(goal.context, [goal.stated, *reciprocals, goal.normal], goal.prover)
    return goal.from_facts(fact for fact in facts if fact.statement not in known)


def _term_of_a_sum(goal: Goal) -> Theorem | None:
    statements = [goal.normal, *(fact.statement for fact in goal.facts)]
    found = filter(None, single_terms(goal.context, statements))
    return goal.from_facts(normalised(goal.context, fact) for fact in found)


def _plain_values(goal: Goal) -> Theorem | None:
    return goal.from_facts(at_plain_values(goal.context, goal.stated, goal.prover))


def _cleared_denominator(goal: Goal) -> Theorem | None:
    informed, any_kind = cases.with_facts(goal.context, goal.facts), goal.effort.nonlinear
    found = decompose.without_denominator(informed, goal.compared, goal.prover, any_kind)
    return goal.from_facts(found)


def _paired_atoms(goal: Goal) -> Theorem | None:
    return goal.from_facts(decompose.paired_atoms(goal.context, goal.compared, goal.guesser))


def _paired_summands(goal: Goal) -> Theorem | None:
    as_written = relation(goal.stated) or goal.compared
    return goal.from_facts(decompose.paired_summands(goal.context, as_written, goal.guesser))


def _shared_out(goal: Goal) -> Theorem | None:
    found = decompose.shared_out(goal.context, goal.compared, list(goal.facts), goal.guesser)
    return goal.from_any(found)


def _cases(goal: Goal) -> Theorem | None:
    return goal.from_normal(cases.by_cases(goal.context, goal.normal, goal.facts, goal.prover))


def _nonlinear(goal: Goal) -> Theorem | None:
    return goal.from_normal(
        by_z3.nonlinear(goal.context, goal.normal, goal.facts, goal.effort.is_brief)
    )


def _two_inequalities(goal: Goal) -> Theorem | None:
    left, right = goal.compared.left, goal.compared.right
    halves = [op("<=", left, right), op("<=", right, left)]
    return goal.from_normal(cases.from_both(goal.context, goal.normal, halves, goal.prover))


def _has_a_norm(goal: Goal) -> bool:
    return _is_comparison(goal) and bool(vectors.squared_norms(vectors.as_stated(goal)))


def _norms_as_written(goal: Goal) -> Theorem | None:
    goal.facts.extend(list(vectors.norm_facts(goal)))
    return _nonlinear(goal)


def _has_an_entry_and_its_norm(goal: Goal) -> bool:
    return _is_comparison(goal) and bool(vectors.sums_of_squares(goal))


def _entry_of_a_norm(goal: Goal) -> Theorem | None:
    return goal.from_facts(vectors.entry_facts(goal))


def _passes_a_vector(goal: Goal) -> bool:
    return bool(vectors.passed_vectors([goal.stated]))


def _equal_vectors(goal: Goal) -> Theorem | None:
    return goal.from_any(vectors.equal_vectors(goal))


STRATEGIES = (
    Strategy("limit laws", QUICK, _is_a_limit, limits.by_limit_laws),
    Strategy("the author's witness", QUICK, _has_a_witness, witnesses.by_witness),
    Strategy("a like existence", QUICK, _is_existential, witnesses.by_a_like_fact),
    Strategy("extreme value theorem", QUICK, _is_existential, limits.by_extreme_value_laws),
    Strategy("signs and ranges", QUICK, _may_be_evident, _evident),
    Strategy("normal form", QUICK, _has_equal_sides, _normal_form),
    Strategy("second normal form", QUICK, _is_an_equation_by_draw, _second_normal_form),
    # Two totals over one range are most often compared term by term, which is also the cheapest.
    Strategy("term by term", QUICK, _starts_with_a_total, part_by_part),
    Strategy("linear arithmetic", QUICK, _always, Goal.by_linear_arithmetic),
    Strategy("minimisers", QUICK, _has_a_new_minimiser, minimisers.with_minimisers),
    Strategy(
        "a witness from a fact",
        QUICK,
        _knows_that_something_exists,
        witnesses.from_witnesses_of_facts,
    ),
    Strategy("a witness", QUICK, _is_existential, witnesses.by_witness),
    Strategy("part by part", STRUCTURAL, _starts_with_no_total, part_by_part),
    Strategy("multiplied facts", STRUCTURAL, _always, Goal.by_products),
    Strategy("substitution", STRUCTURAL, _always, _substitution),
    Strategy("two like atoms", STRUCTURAL, _is_between_two_atoms, _like_atoms),
    Strategy("shifted maxima", STRUCTURAL, _is_equation, _shifted_extremes),
    Strategy("under one total", STRUCTURAL, _is_comparison, _under_one_total),
    Strategy("one of two maxima", STRUCTURAL, _is_between_extremes, _without_extreme),
    Strategy("outcome by outcome", STRUCTURAL, _may_hold_on_each_outcome, _on_each_outcome),
    Strategy("equal vectors", STRUCTURAL, _passes_a_vector, _equal_vectors),
    Strategy("usual moves", STRUCTURAL, _always, _usual_moves),
    Strategy("summed facts", STRUCTURAL, _always, _summed_facts),
    Strategy("summed facts, as written", STRUCTURAL, _was_piecewise, _summed_facts_as_written),
    Strategy("a value for the maximum", STRUCTURAL, _has_one_extreme, _without_extreme),
    Strategy("cleared denominator", STRUCTURAL, _has_a_denominator, _cleared_denominator),
    Strategy("paired atoms", GUESS, _is_comparison, _paired_atoms),
    Strategy("paired summands", GUESS, _is_comparison, _paired_summands),
    Strategy("shared-out constant", GUESS, _is_comparison, _shared_out),
    Strategy("an entry of a norm", NONLINEAR, _has_an_entry_and_its_norm, _entry_of_a_norm),
    Strategy("both sides squared", NONLINEAR, vectors.compares_norms, vectors.by_squares),
    Strategy("cases", STRUCTURAL, _always, _cases),
    Strategy("nonlinear arithmetic", NONLINEAR, _always, _nonlinear),
    Strategy("two inequalities", STRUCTURAL, _may_be_two_inequalities, _two_inequalities),
    # These come last, so that they spend none of the budget of a line that the others prove.
    Strategy("signs as written", LAST, _is_comparison, _signs_as_written),
    Strategy("best index", LAST, _has_an_extreme, _best_index),
    Strategy("reciprocals", LAST, _multiplies_an_exponential, _reciprocal_exponentials),
    Strategy("a term of a sum", LAST, _knows_of_a_sum, _term_of_a_sum),
    Strategy("plain values", LAST, _cites_a_law, _plain_values),
    Strategy("norms as written", LAST, _has_a_norm, _norms_as_written),
)
