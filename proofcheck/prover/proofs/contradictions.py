"""Asks whether a result's hypotheses can all hold. If they cannot, anything follows from them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, product

from proofcheck import kernel
from proofcheck.certify.foundation import VECTOR
from proofcheck.certify.shapes import ONE, OUTCOME, W, arguments
from proofcheck.kernel import Theorem
from proofcheck.kernel.limits import LimitReached
from proofcheck.kernel.smt import script
from proofcheck.kernel.solver import Solver
from proofcheck.kernel.terms import BOOL, INT, REAL, Term, Type, app, lam, num, op, substitute, var
from proofcheck.program import forms as fm
from proofcheck.program.claims import ResolvedClaim, assumed_of_the_draws, statement_claim
from proofcheck.program.entries import Entry
from proofcheck.program.forms import Quantity, Variable
from proofcheck.program.reading.induction import natural_start
from proofcheck.program.reading.proofs import proof_of
from proofcheck.program.scope import Hypothesis, Scope
from proofcheck.program.transforms import asserted, mentioned
from proofcheck.program.translation.denotations import term_of
from proofcheck.program.translation.shapes import constants, relation
from proofcheck.prover.algebra.matching import range_ends, unknowns
from proofcheck.prover.algebra.outcomes import forget
from proofcheck.prover.algebra.polynomials import expand
from proofcheck.prover.algebra.side import discharge_premises
from proofcheck.prover.budget import LINEAR_RLIMIT
from proofcheck.prover.context import Context
from proofcheck.prover.facts import clauses_of
from proofcheck.prover.logic import apply, restate
from proofcheck.prover.proofs.citations import fact_term
from proofcheck.prover.proofs.line_prover import LineProver
from proofcheck.prover.proofs.unfolding import constant_of
from proofcheck.prover.subterms import FALSE, atoms, comparisons, exchange, is_quantified, order
from proofcheck.prover.tactics.prove import DIRECT, prove_line
from proofcheck.prover.tactics.readings import unfolding_choices
from proofcheck.refute.search import find_witness

WORK = 6_000
# Of the search for an instance: at first, and again once no contradiction has been found.
EFFORTS = (0.05, 0.5)
MOST_ROUNDS = 3


@dataclass(frozen=True)
class Vacuity:
    """A doubt that the hypotheses can all hold.

    No values were found that meet the hypotheses, or none with a size above its `cap`. Those in
    `clash` are shown to have none. The `event` is one that some outcomes meet and others break,
    though it is assumed of them all.
    """

    clash: tuple[Hypothesis, ...] = ()
    event: Hypothesis | None = None
    cap: tuple[Variable, int] | None = None


class Consistency:
    """Looks for values that meet hypotheses. It keeps its answers, since results share theirs."""

    def __init__(self) -> None:
        self._instances: dict[tuple[tuple[Term, ...], float, tuple[Term, ...]], bool] = {}
        self._clashes: list[set[Term]] = []

    def forget_clashes(self) -> None:
        """One may rest on a standing result, which the file's next version need not have."""
        self._clashes.clear()

    def vacuity(self, lines: LineProver, is_proved: bool) -> Vacuity | None:
        """None if the hypotheses can hold. The lines of a result that `is_proved` are evidence."""
        entry = lines.entry
        assert entry.opened is not None
        assumed = entry.opened.scope.hypotheses
        stated = {fact_term(fact): fact for fact in assumed if fact.role != "possible"}
        lines, hypotheses = lines.limited(WORK), tuple(stated)
        least = _least_sizes(entry) if not all(map(_is_linear, hypotheses)) else {}
        if self._has_instance(lines, hypotheses, EFFORTS[0], least):
            return None
        if least and self._has_instance(lines, hypotheses, EFFORTS[0], {}):
            return self._capped(lines, hypotheses, least)
        clash = next((known for known in self._clashes if known <= stated.keys()), None)
        if clash is None:
            shown = _established(entry) if is_proved else []
            if falsehood := _contradiction(lines, hypotheses, shown):
                by_lines = not falsehood.hypotheses.isdisjoint(shown)
                clash = {term for term in hypotheses if by_lines or term in falsehood.hypotheses}
                self._clashes.append(clash)
        if clash is not None:
            return Vacuity(tuple(stated[term] for term in hypotheses if term in clash))
        if self._has_instance(lines, hypotheses, EFFORTS[1], {}):
            return self._capped(lines, hypotheses, least)
        return Vacuity(event=_assumed_event(entry, lines.prover.solver))

    def _capped(
        self, lines: LineProver, hypotheses: tuple[Term, ...], least: Mapping[Variable, int]
    ) -> Vacuity | None:
        """A size that never gets above its least value, though no plain bound keeps it there."""
        plain = list(filter(_is_linear, hypotheses))
        for size, value in least.items():
            may_grow = _is_satisfiable([*plain, term_of(_above(size, value))], lines.prover.solver)
            if may_grow and not self._has_instance(lines, hypotheses, EFFORTS[1], {size: value}):
                return Vacuity(cap=(size, value))
        return None

    def _has_instance(
        self,
        lines: LineProver,
        hypotheses: tuple[Term, ...],
        effort: float,
        exceeded: Mapping[Variable, int],
    ) -> bool:
        """One in which each of the `exceeded` sizes is above that value."""
        wishes = [_above(size, value) for size, value in exceeded.items()]
        key = (hypotheses, effort, tuple(map(term_of, wishes)))
        if key not in self._instances:
            claim, solver = statement_claim(lines.entry), lines.prover.solver
            assert claim is not None
            if all(map(_is_linear, hypotheses)):
                found = not hypotheses or _is_satisfiable(hypotheses, solver)
            else:
                wished = replace(claim.denied(), assumptions=(*wishes, *claim.assumptions))
                found = find_witness(wished, solver, effort) is not None
                found = found or (_is_beyond_trials(claim) and _has_plain_instance(lines))
            self._instances[key] = found
        return self._instances[key]


def _above(size: Variable, value: int) -> fm.Form:
    return fm.Compare(fm.Use(size), ">=", fm.numeral(value + 1))


def _least_sizes(entry: Entry) -> dict[Variable, int]:
    """Each given that ends a range in the hypotheses, with the least value that it may have."""
    claim = statement_claim(entry)
    if claim is None or _is_beyond_trials(claim):
        return {}
    parts = (part for hypothesis in claim.hypotheses for part in fm.walk(hypothesis))
    ranges = [part.binder for part in parts if isinstance(part, fm.Binding)]
    if entry.scope.algorithm:
        ranges += entry.scope.algorithm.ranges
    ends = mentioned(end for binder in ranges for end in binder.bounds[1:])
    least = {}
    for given in entry.scope.givens:
        if isinstance(given, Variable) and given in ends and given.full_sort == "integer":
            start = natural_start(entry.scope, given, downward=False)
            least[given] = max(int(start.value), 1) if isinstance(start, fm.Number) else 1
    return least


def _may_fix_a_real(hypothesis: fm.Form) -> bool:
    """An equation in a real given may hold at irrational values only, which the search can miss."""
    equations = (link for link, _ in asserted(hypothesis) if link.relation == "=")
    symbols = mentioned(equations)
    return any(isinstance(symbol, Variable) and symbol.sort == "real" for symbol in symbols)


def _assumed_event(entry: Entry, solver: Solver) -> Hypothesis | None:
    """A hypothesis on the draws that is true on one outcome and false on another."""
    claim, on_draws = statement_claim(entry), assumed_of_the_draws(entry.scope)
    if claim is None:
        return None
    events = {hypothesis: fm.children(hypothesis.form)[0] for hypothesis in on_draws}
    others = tuple(form for form in claim.assumptions if form not in events.values())
    for hypothesis, event in events.items():
        if _may_fix_a_real(event):
            continue
        is_certain = fm.Logic("or", fm.Always(event, None), fm.Always(fm.Not(event), None))
        question = replace(claim, assumptions=others, binders=(), premises=(), statement=is_certain)
        witness = find_witness(question, solver, EFFORTS[0])
        if witness and not witness.finding.undefined:
            return hypothesis
    return None


def _is_satisfiable(hypotheses: Sequence[Term], solver: Solver) -> bool:
    """Of linear arithmetic in plain variables, Z3's model is an instance."""
    problem = script(hypotheses, FALSE, "linear")
    limited = f"(set-option :rlimit {LINEAR_RLIMIT})(check-sat)(set-option :rlimit 0)"
    try:
        return solver.solve(problem + limited, isolated=False).strip() == "sat"
    except LimitReached:
        return False


def _is_beyond_trials(claim: ResolvedClaim) -> bool:
    """The search for values chooses no function, and cannot confirm a law of all numbers."""
    variables = (*claim.givens, *(binder.variable for binder in claim.binders))
    parts = (part for assumption in claim.assumptions for part in fm.walk(assumption))
    has_law = any(isinstance(part, fm.ForAll) and not part.binder.bounds for part in parts)
    return has_law or any(isinstance(e, Variable) and not e.is_numeric for e in variables)


def _has_plain_instance(lines: LineProver) -> bool:
    scope = lines.entry.scope
    assumed = [fact_term(fact) for fact in scope.hypotheses]
    for family in (constant_of(given) for given in scope.givens if isinstance(given, Quantity)):
        assumed = [exchange(term, family, family.body) for term in assumed]
    instances = (
        tuple(substitute(e, {v: _plain(v.type, *choice) for v in e.free}) for e in assumed)
        # Each is a number, an entry, and whether a set is one point.
        for choice in ((1, 0, True), (1, 1, True), (1, 1, False), (1, 0, False), (0, 0, False))
    )
    return bool(assumed) and any(_are_proved(lines, goals) for goals in dict.fromkeys(instances))


def _plain(type: Type, number: int, entry: int, is_one_point: bool) -> Term:
    """A function is `entry` everywhere. A set has every point, or only the plainest one."""
    if not (type.argument and type.result):
        return op("=", ONE, ONE) if type is BOOL else num(number, type)
    point = var("argument", type.argument)
    if is_one_point and type.result is BOOL and point.type in (REAL, VECTOR):
        pair = (point, ONE) if point.type is REAL else (app(point, num(1, INT)), num(entry))
        return lam(point, op("=", *pair))
    return lam(point, _plain(type.result, entry, entry, is_one_point))


def _are_proved(lines: LineProver, goals: Sequence[Term]) -> bool:
    blank = lines.file.blank()
    jobs = (
        partial(prove_line, blank, goal, (), sorted(constants(goal), key=order), True)
        for goal in goals
    )
    return all(lines.run(job).theorem for job in jobs)


def _established(entry: Entry) -> list[Term]:
    """What the proof has shown to follow from the hypotheses: its lines, and its target."""
    goal = proof_of(entry)
    shown = (fact for fact in goal.block.closing.scope.hypotheses if fact.role == "shown")
    return [term_of(goal.opened.target), *map(fact_term, shown)]


def _contradiction(
    lines: LineProver, hypotheses: Sequence[Term], shown: Sequence[Term]
) -> Theorem | None:
    assert lines.entry.opened is not None
    facts, blank = [kernel.assume(hypothesis) for hypothesis in hypotheses], lines.file.blank()
    everything = [*facts, *map(kernel.assume, shown)]
    jobs = [
        partial(blank.smt, facts, FALSE),
        partial(prove_line, blank, FALSE, facts, efforts=DIRECT),
        partial(_across_outcomes, blank, lines.entry.opened.scope, facts),
        *(partial(_against, blank, fact, facts) for fact in reversed(facts)),
    ]
    with_lines = [
        partial(blank.smt, everything, FALSE),
        partial(prove_line, lines.file, FALSE, everything, efforts=DIRECT),
    ]
    if shown:
        jobs += with_lines
    found = (lines.run(job).theorem for job in jobs)
    return next(filter(None, found), None)


def _is_linear(hypothesis: Term) -> bool:
    """Whether linear arithmetic says all there is to say of it."""
    if is_quantified(hypothesis) or any(arguments(atom) for atom in atoms(hypothesis)):
        return False
    gaps = (expand(compared.gap) for compared in comparisons(hypothesis))
    return all(sum(power for _, power in powers) <= 1 for gap in gaps for powers in gap.terms)


def _against(blank: Context, fact: Theorem, facts: Sequence[Theorem]) -> Theorem | None:
    """Prove from the other hypotheses that one of them, or an instance of it, fails."""
    context = blank.knowing((other for other in facts if other is not fact), cited=True)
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
            [outcome]
            if variable.type is OUTCOME
            else range_ends(clause, variable, {}) or [variable]
            for variable in clause.variables
        ]
        for values in islice(product(*options), 4):
            found = discharge_premises(context, apply(clause.theorem, *values))
            if found and not unknowns(found.statement):
                yield found


def _across_outcomes(blank: Context, scope: Scope, facts: Sequence[Theorem]) -> Theorem | None:
    """An assumption is about every outcome, so it must hold whichever action a round draws."""
    if scope.process is None or scope.process.action is None:
        return None
    uses = (part for fact in scope.hypotheses for part in fm.walk(fact.form))
    named = (
        use.arguments[0]
        for use in uses
        if isinstance(use, fm.Use) and isinstance(use.symbol, Quantity)
    )
    rounds = dict.fromkeys([fm.ONE, *(index for index in named if index.free <= set(scope.givens))])
    context, seen = blank.knowing(facts), []
    for round_, action in product(list(rounds)[:MOST_ROUNDS], (1, 2)):
        changed = app(context.constant("put_action"), W, term_of(round_), num(action, INT))
        for fact in facts:
            for instance in _samples(context, fact, changed):
                seen.append(restate(forget(context, instance.statement, changed), instance))
    return prove_line(context, FALSE, seen)
