"""A proof with its names resolved and its lines turned into terms, ready to be checked.

Every error in a file's text is found here, before anything is proved.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import reduce

from proofcheck.kernel.terms import BOOL, INT, REAL, Term, Var, lam, num, op, operator_of
from proofcheck.language.elaborate import Meaning, closed, elaborate, to_real
from proofcheck.language.entries import Entry, Opened, open_statement
from proofcheck.language.modules import add_let
from proofcheck.language.scope import Scope, W
from proofcheck.prover.proofs.citations import Place, Reasons, resolve
from proofcheck.prover.subterms import OUTCOME, arguments, comparisons, constants, is_number, offset
from proofcheck.prover.tactics import induction
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.claims import case_conditions, induction_of, link_statement, written_out
from proofcheck.syntax.errors import InputError, Position

Lets = dict[str, ex.Expr]
LINK = "a link above"


@dataclass(frozen=True)
class Line:
    """One thing to prove. It has no `meaning` if there is a hole in it.

    `written` is its text as it stands, and `place.text` has the `let` names written out.
    `claim_at` is the position of the statement or link that it is to establish.
    """

    kind: str
    position: Position
    claim_at: Position
    written: ex.Expr
    place: Place
    meaning: Meaning | None
    reasons: tuple[tree.Reason, ...] = ()
    resolved: Reasons = field(default_factory=Reasons)


@dataclass(frozen=True)
class Chain:
    """The links, and the `conclusion` if they compose, hold for all of `introduced`."""

    introduced: tuple[Term, ...]
    links: tuple[Line, ...]
    conclusion: Term | None


@dataclass(frozen=True)
class Have:
    name: str | None
    goal: Goal


@dataclass(frozen=True)
class Case:
    condition: Meaning
    block: Block


@dataclass(frozen=True)
class Block:
    """Steps, and then `closing`: the goal's own line or, if there are cases, that they cover it."""

    steps: tuple[Have | Chain | Line, ...]
    closing: Line
    cases: tuple[Case, ...] = ()


@dataclass(frozen=True)
class Induction:
    """`claim` is the target under `reverted`, as a function of `variable`."""

    variable: Var
    start: Term
    downward: bool
    reverted: tuple[Term, ...]
    claim: Term

    @property
    def hypothesis(self) -> Term:
        return induction.hypothesis(self.claim, self.variable, self.start, self.downward)


@dataclass(frozen=True)
class Goal:
    position: Position
    outer: Scope
    opened: Opened
    induction: Induction | None
    block: Block


def plan_entry(entry: Entry) -> Goal:
    lemma = entry.source
    assert isinstance(lemma, tree.Lemma) and entry.opened is not None
    planner = Planner(entry, lemma.position)
    return planner.goal(entry.scope, dict(entry.lets), lemma.statement, lemma.proof, entry.opened)


@dataclass(frozen=True)
class Planner:
    """Plans the proof of the statement at `position`."""

    entry: Entry
    position: Position

    def goal(
        self,
        scope: Scope,
        lets: Lets,
        written: ex.Expr,
        proof: tuple[tree.Step, ...],
        opened: Opened | None = None,
    ) -> Goal:
        opened = opened or open_statement(scope, written_out(written, lets))
        inner, principle = opened.scope, None
        if step := induction_of(proof, written):
            principle = _induction(scope, opened, step, lets)
            inner = inner.assuming(principle.hypothesis, "hypothesis")
        while isinstance(written, ex.ForAll) or (
            isinstance(written, ex.Logic) and written.operator == "->"
        ):
            written = written.body if isinstance(written, ex.ForAll) else written.right
        target = Line(
            "goal",
            self.position,
            self.position,
            written,
            Place(self.entry, inner, lets, opened.text),
            opened.target,
        )
        return Goal(self.position, scope, opened, principle, self._block(target, proof))

    def _block(self, target: Line, proof: tuple[tree.Step, ...]) -> Block:
        scope, lets = target.place.scope, target.place.lets
        steps: list[Have | Chain | Line] = []
        for step in proof:
            match step:
                case tree.Define():
                    lets = add_let(scope, lets, step)
                case tree.Have(name, statement, inner):
                    if name and (name in lets or name in scope.own):
                        raise InputError(f"`{name}` is already declared.", step.position)
                    if ex.has_hole(text := written_out(statement, lets)):
                        place = Place(self.entry, scope, lets, text)
                        steps.append(
                            Line("goal", step.position, step.position, statement, place, None)
                        )
                        continue
                    goal = Planner(self.entry, step.position).goal(scope, lets, statement, inner)
                    steps.append(Have(name, goal))
                    scope = scope.assuming(goal.opened.statement, name)
                case tree.Chain():
                    steps.append(chain := self._chain(scope, lets, step))
                    # Later lines have a chain's conclusion, and only the closing line its links.
                    for fact in chain_facts(chain):
                        whole = chain.conclusion and closed(chain.conclusion, chain.introduced)
                        scope = scope.assuming(fact, None if fact is whole else LINK)
                case tree.Induction() if step is not proof[0] or target.position != self.position:
                    raise InputError(
                        "`induction` must be the first line of a proof.", step.position
                    )
        here = replace(target, place=replace(target.place, scope=scope, lets=lets))
        match proof[-1] if proof else None:
            case tree.By() as by:
                return Block(tuple(steps), self._closing(here, by))
            case tree.Cases() as cases:
                return self._cases(here, cases, tuple(steps))
        # With no reason given, the goal may use all that the proof itself has named.
        own = scope.hypotheses[len(self.entry.outer.hypotheses) :]
        facts = Reasons(facts=tuple(each.term for each in own if each.name))
        return Block(tuple(steps), replace(here, resolved=facts))

    def _closing(self, target: Line, by: tree.By) -> Line:
        reasons = _with_hypothesis(by.reasons)
        links = (each.term for each in target.place.scope.hypotheses if each.name == LINK)
        resolved = resolve(target.place, reasons) | Reasons(facts=tuple(links))
        return replace(target, position=by.position, reasons=by.reasons, resolved=resolved)

    def _cases(
        self, target: Line, step: tree.Cases, steps: tuple[Have | Chain | Line, ...]
    ) -> Block:
        place, cases = target.place, []
        texts = case_conditions(step)
        for case, text in zip(step.cases, texts, strict=True):
            condition = elaborate(place.scope, written_out(text, place.lets), BOOL)
            inside = replace(place, scope=place.scope.assuming(condition.term))
            block = self._block(replace(target, position=case.position, place=inside), case.proof)
            cases.append(Case(condition, block))
        written = reduce(lambda left, right: ex.Logic("or", left, right), texts)
        either = reduce(
            lambda left, right: op("or", left, right), (c.condition.term for c in cases)
        )
        place = replace(place, text=written_out(written, place.lets))
        named = Reasons(facts=tuple(each.term for each in place.scope.hypotheses if each.name))
        cover = Line(
            "cases", step.position, self.position, written, place, Meaning(either), (), named
        )
        return Block(steps, cover, tuple(cases))

    def _chain(self, scope: Scope, lets: Lets, chain: tree.Chain) -> Chain:
        texts = [written_out(link_statement(link), lets) for link in chain.links]
        meanings = [None if ex.has_hole(text) else elaborate(scope, text, BOOL) for text in texts]
        known = [meaning for meaning in meanings if meaning]
        if any(arguments(meaning.term)[0].type is REAL for meaning in known):
            meanings = [meaning and _between_reals(meaning) for meaning in meanings]
        terms = [term for each in known for term in (each.term, *(n.term for n in each.needs))]
        introduced = (
            () if scope.pinned or all(W not in t.free for t in terms) else scope.any_outcome()
        )
        inner = scope.assuming(introduced[1]) if len(introduced) > 1 else scope
        links = []
        for link, text, meaning in zip(chain.links, texts, meanings, strict=True):
            place = Place(self.entry, inner, lets, text)
            reasons = _with_hypothesis(link.reasons)
            written, at = link_statement(link), link.position
            links.append(
                Line("link", at, at, written, place, meaning, link.reasons, resolve(place, reasons))
            )
        return Chain(introduced, tuple(links), _conclusion(chain, meanings))


def _with_hypothesis(reasons: tuple[tree.Reason, ...]) -> tuple[tree.Reason, ...]:
    """`by induction` cites the induction hypothesis."""
    cited = (replace(each, name="hypothesis") for each in reasons if each.name == "induction")
    return (*reasons, *cited)


def _between_reals(link: Meaning) -> Meaning:
    sides = arguments(link.term)
    if not is_number(sides[0]):
        return link
    return Meaning(op(operator_of(link.term), *map(to_real, sides)), link.needs)


def _conclusion(chain: tree.Chain, meanings: list[Meaning | None]) -> Term | None:
    """How the first expression compares with the last, if the links all point one way."""
    signs = {link.operator for link in chain.links} - {"="}
    first, last = meanings[0], meanings[-1]
    if first is None or last is None or None in meanings:
        return None
    if not (signs <= {"<", "<="} or signs <= {">", ">="}):
        return None
    return op(min(signs, key=len, default="="), arguments(first.term)[0], arguments(last.term)[1])


def chain_facts(chain: Chain) -> list[Term]:
    """What the chain establishes: each link, and last its conclusion."""
    stated = [link.meaning.term for link in chain.links if link.meaning]
    stated += [chain.conclusion] if chain.conclusion else []
    return [closed(each, chain.introduced) for each in dict.fromkeys(stated)]


def _induction(scope: Scope, opened: Opened, step: tree.Induction, lets: Lets) -> Induction:
    if not step.variable:
        raise InputError("say which integer the induction is on: `induction on n`.", step.position)
    t = elaborate(opened.scope, ex.Name(step.variable, position=step.position)).term
    if not isinstance(t, Var) or t.type is not INT:
        raise InputError(f"`{step.variable}` is not an integer variable.", step.position)
    possible = scope.possible()
    random = any(each.name in ("expect", "is_possible") for each in constants(opened.statement))
    if possible and random and t in possible.free and t in scope.givens:
        raise InputError(
            f"the draws themselves depend on `{step.variable}`, so the statement at "
            f"{step.variable}-1 is about other draws. State it in a `have ... for m in "
            f"0..{step.variable}`, and use `induction on m` there.",
            step.position,
        )
    if step.start:
        start = elaborate(opened.scope, written_out(step.start, lets), INT).term
    else:
        start = natural_start(opened.scope, t, step.downward)
    if t in start.free:
        raise InputError(f"the start may not mention `{step.variable}`.", step.position)
    outer = [each.term for each in scope.hypotheses if t in each.term.free]
    # The hypothesis holds for all values of the other variables, but is about the same functions.
    functions = {e for e in opened.introduced if e.type.argument and e.type is not OUTCOME}
    own = [each for each in opened.introduced if each not in {t, *start.free, *functions}]
    reverted = (*dict.fromkeys(outer), *own)
    return Induction(
        t, start, step.downward, reverted, lam(t, closed(opened.target.term, reverted))
    )


def natural_start(scope: Scope, t: Var, downward: bool) -> Term:
    """The latest bound that the hypotheses put on the variable, on the side where it starts."""
    for hypothesis in reversed(scope.hypotheses):
        for compared in comparisons(hypothesis.term):
            near, far = (compared.left, compared.right)[:: 1 if downward else -1]
            if compared.kind in ("<", "<=") and near is t and t not in far.free:
                return far if compared.kind == "<=" else offset(far, -1 if downward else 1)
    return num(0, INT)
