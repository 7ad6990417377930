"""The facts that a line's hypotheses and citations give it, as terms and theorems."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from proofcheck import kernel
from proofcheck.certify.denotations import TRANSLATOR, term_of
from proofcheck.certify.shapes import W, arguments, closed, variable_of
from proofcheck.certify.statements import context_of, introduced_term, statement_term
from proofcheck.certify.translator import Meaning
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import REAL, Term, Var, lam, substitute, var
from proofcheck.program import forms as fm
from proofcheck.program.entries import Entry, Introduction
from proofcheck.program.memory import remembered
from proofcheck.program.reading.induction import Induction
from proofcheck.program.reading.proofs import ProofLine
from proofcheck.program.reading.reasons import Citation, Reasons
from proofcheck.program.scope import Hypothesis, Scope
from proofcheck.program.symbols import Variable
from proofcheck.prover.logic import apply, close
from proofcheck.prover.tactics import induction


@remembered
def fact_term(introduction: Introduction) -> Term:
    if isinstance(introduction, Hypothesis) and introduction.induction:
        return principle_of(introduction.induction).hypothesis
    return introduced_term(introduction)


@remembered
def meaning_of(line: ProofLine) -> Meaning:
    assert line.form is not None
    return TRANSLATOR.meaning(line.form)


@remembered
def assumed(entry: Entry) -> Theorem:
    """Other proofs take it as a hypothesis, and its own theorem is put in at the end."""
    return kernel.assume(statement_term(entry))


@dataclass(frozen=True)
class Principle:
    """In terms. `claim` is the target under `reverted`, as a function of `variable`."""

    variable: Var
    start: Term
    downward: bool
    reverted: tuple[Term, ...]
    claim: Term

    @property
    def hypothesis(self) -> Term:
        return induction.hypothesis(self.claim, self.variable, self.start, self.downward)


@remembered
def principle_of(plan: Induction) -> Principle:
    t = variable_of(plan.variable)
    outer = (each for each in map(fact_term, plan.outer.hypotheses) if t in each.free)
    own = (fact_term(each) for each in plan.opened.introductions if each not in plan.held)
    reverted = (*dict.fromkeys(outer), *own)
    claim = lam(t, closed(term_of(plan.opened.target), reverted))
    return Principle(t, term_of(plan.start), plan.downward, reverted, claim)


def facts_of(citation: Citation, user: Entry, scope: Scope) -> Iterator[Theorem]:
    """A result of the same file is taken at that file's givens; any other, for all values.

    Its hypotheses need not be cited again where they are in force.
    """
    entry = citation.entry
    givens = map(variable_of, entry.outer.givens) if entry.program is user.program else ()
    shared: dict[Var, Term] = {each: each for each in givens}
    values = {variable_of(each): _value(each, form) for each, form in citation.values.items()}
    yield _instantiated(citation, shared | values, scope)
    # A lemma on a given real x is also meant for other values, such as -x.
    about_numbers = not entry.outer.algorithm and any(each.type is REAL for each in shared)
    if about_numbers and not values:
        yield _instantiated(citation, {}, scope)


def _value(variable: Variable, form: fm.Form) -> Term:
    """A random variable's value is a function of the outcome."""
    term = term_of(form, variable.full_sort)
    return lam(W, term) if variable.random else term


def _instantiated(citation: Citation, values: Mapping[Var, Term], scope: Scope) -> Theorem:
    entry = citation.entry
    assert entry.opened is not None
    in_force = set(map(fact_term, scope.hypotheses))
    # The instance is for every outcome and index, not only for those that the line is about.
    free = map(variable_of, citation.free)
    generic = {each: var(f"~any{number}", each.type) for number, each in enumerate(free)}
    theorem, kept = assumed(entry), list[Term](generic.values())
    for number, each in enumerate(
        [*context_of(entry), *map(fact_term, entry.opened.introductions)]
    ):
        if isinstance(each, Var):
            if each not in values:
                kept.append(var(f"~own{number}", each.type))
            theorem = apply(
                theorem, substitute(values[each], generic) if each in values else kept[-1]
            )
        else:
            premise = arguments(theorem.statement)[0]
            if premise not in in_force:
                kept.append(premise)
            theorem = apply(theorem, kernel.assume(premise))
    used = frozenset[Var]().union(
        theorem.statement.free, *(each.free for each in kept if not isinstance(each, Var))
    )
    return close(theorem, [each for each in kept if each not in generic.values() or each in used])


def cited_facts(reasons: Reasons, user: Entry, scope: Scope) -> list[Theorem]:
    named = (kernel.assume(fact_term(each)) for each in reasons.facts)
    results = (fact for citation in reasons.results for fact in facts_of(citation, user, scope))
    return [*named, *results, *map(kernel.axiom, reasons.axioms)]
