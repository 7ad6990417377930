"""What each line of a file claims, with the hypotheses in force there.

A `Claim` stands alone, so that it can be evaluated on a run or searched for a counterexample
without any proving.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction

from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.builder import check_size
from proofcheck.syntax.errors import NOWHERE, Position


@dataclass(frozen=True)
class Setting:
    """What is declared at a place in a file.

    `assumptions` hold on all outcomes, and include the conditions of the givens.
    """

    variables: tuple[tree.Variable, ...] = ()
    assumptions: tuple[ex.Expr, ...] = ()
    definitions: tuple[tree.Define, ...] = ()
    algorithm: tree.Algorithm | None = None

    def after(self, item: tree.Item) -> "Setting":
        match item:
            case tree.Given(variables, conditions):
                assumptions = self.assumptions + conditions
                return replace(self, variables=self.variables + variables, assumptions=assumptions)
            case tree.Assume(_, statement):
                return replace(self, assumptions=(*self.assumptions, statement))
            case tree.Define():
                return replace(self, definitions=(*self.definitions, item))
            case tree.Algorithm():
                return replace(self, algorithm=item)
        return self


@dataclass(frozen=True)
class Claim:
    """In `setting`, on each outcome of positive probability, for all values of `binders`:
    if the `premises` hold there, then `statement` is defined and true.

    `kind` is "statement", "have" or "link". Names from `let` are written out.
    """

    setting: Setting
    binders: tuple[ex.Binder, ...]
    premises: tuple[ex.Expr, ...]
    statement: ex.Expr
    kind: str = "statement"
    position: Position = field(default=NOWHERE, compare=False)


def settings(document: tree.Document) -> Iterator[tuple[tree.Item, Setting]]:
    """Each item of the file, with what was declared before it."""
    setting = Setting()
    for item in document.items:
        yield item, setting
        setting = setting.after(item)


def document_claims(document: tree.Document) -> dict[str, list[Claim]]:
    """The claims of each result, by its name."""
    return {
        item.name: lemma_claims(item, setting)
        for item, setting in settings(document)
        if isinstance(item, tree.Lemma)
    }


def lemma_claims(lemma: tree.Lemma, setting: Setting) -> list[Claim]:
    """The result's statement first, and then each `have` and link, in the file's order."""
    lets: dict[str, ex.Expr] = {}
    for entry in lemma.context:
        match entry:
            case tree.Define():
                lets = with_let(lets, entry)
            case tree.Assume(_, statement):
                setting = setting.after(replace(entry, statement=written_out(statement, lets)))
            case tree.Given(_, conditions):
                conditions = tuple(written_out(condition, lets) for condition in conditions)
                setting = setting.after(replace(entry, conditions=conditions))
    outer = Claim(setting, (), (), written_out(lemma.statement, lets), position=lemma.position)
    return list(_stated(outer, lemma.proof, lets))


def with_let(lets: dict[str, ex.Expr], let: tree.Define) -> dict[str, ex.Expr]:
    value = ex.Lambda(let.body, let.parameters) if let.parameters else let.body
    return {**lets, let.name: written_out(value, lets)}


def written_out(expr: ex.Expr, lets: dict[str, ex.Expr]) -> ex.Expr:
    if not lets:
        return expr
    result = replace(ex.substitute(expr, lets), position=expr.position)
    check_size(result)
    return result


def opened(claim: Claim) -> Claim:
    """The claim with its statement's leading `for` and `->` moved to binders and premises."""
    match claim.statement:
        case ex.ForAll(body, binders) if not _hides(binders, claim):
            return opened(replace(claim, binders=claim.binders + binders, statement=body))
        case ex.Logic("->", premise, conclusion):
            return opened(replace(claim, premises=(*claim.premises, premise), statement=conclusion))
    return claim


def _hides(binders: tuple[ex.Binder, ...], claim: Claim) -> bool:
    taken = {each.name for each in claim.binders} | {each.name for each in claim.setting.variables}
    # A definition's name may be bound again, but not around a premise or a range that uses it.
    ranges = (bound for each in claim.binders for bound in ex.bounds(each))
    taken.update(*map(ex.free_names, (*claim.premises, *ranges)))
    return any(binder.name in taken for binder in binders)


def induction_of(proof: tuple[tree.Step, ...], statement: ex.Expr) -> tree.Induction | None:
    """The induction that a proof opens with, or that its only line, a `by`, names."""
    match proof:
        case (tree.Induction() as induction, *_):
            return induction
        case (tree.By(reasons),):
            for reason in reasons:
                if reason.name == "induction":
                    first = statement.binders[0].name if isinstance(statement, ex.ForAll) else ""
                    variable = reason.variable or first
                    position = reason.position
                    return tree.Induction(
                        variable, reason.start, reason.downward, position=position
                    )
    return None


def _stated(
    claim: Claim, proof: tuple[tree.Step, ...], lets: dict[str, ex.Expr]
) -> Iterator[Claim]:
    inner = opened(claim)
    yield inner
    if isinstance(inner.statement, ex.ForAll):
        # Its variable hides an outer one, so the proof's lines cannot be stated on their own.
        return
    if induction := induction_of(proof, claim.statement):
        hypothesis = _induction_hypothesis(claim, inner, induction)
        inner = replace(inner, premises=(*inner.premises, hypothesis))
    yield from _inside(inner, proof, lets)


def _induction_hypothesis(outer: Claim, inner: Claim, induction: tree.Induction) -> ex.Expr:
    """The statement one step earlier, wherever its hypotheses hold there."""
    name = induction.variable
    own = inner.binders[len(outer.binders) :]
    hypothesis = inner.statement
    for premise in reversed(inner.premises[len(outer.premises) :]):
        hypothesis = ex.Logic("->", premise, hypothesis)
    if others := tuple(binder for binder in own if binder.name != name):
        hypothesis = ex.ForAll(hypothesis, others)
    guards = [each for each in outer.setting.assumptions if name in ex.free_names(each)]
    guards += [each for each in outer.premises if name in ex.free_names(each)]
    guards += [
        ex.Compare((binder.low, ex.Name(name), binder.high), ("<=", "<="))
        for binder in inner.binders
        if binder.name == name and binder.low is not None and binder.high is not None
    ]
    for guard in reversed(guards):
        hypothesis = ex.Logic("->", guard, hypothesis)
    check_size(replace(hypothesis, position=induction.position))
    earlier = ex.Binary("+" if induction.downward else "-", ex.Name(name), ex.Number(Fraction(1)))
    return ex.substitute(hypothesis, {name: earlier})


def _inside(goal: Claim, proof: tuple[tree.Step, ...], lets: dict[str, ex.Expr]) -> Iterator[Claim]:
    for step in proof:
        match step:
            case tree.Define():
                lets = with_let(lets, step)
            case tree.Have(_, statement, inner):
                statement = written_out(statement, lets)
                claim = replace(goal, statement=statement, kind="have", position=step.position)
                yield from _stated(claim, inner, lets)
            case tree.Chain(links):
                for link in links:
                    statement = written_out(link_statement(link), lets)
                    yield replace(goal, statement=statement, kind="link", position=link.position)
            case tree.Cases():
                for case, condition in zip(step.cases, case_conditions(step), strict=True):
                    premises = (*goal.premises, written_out(condition, lets))
                    yield from _inside(replace(goal, premises=premises), case.proof, lets)


def link_statement(link: tree.Link) -> ex.Compare:
    return ex.Compare((link.left, link.right), (link.operator,), position=link.position)


def case_conditions(step: tree.Cases) -> list[ex.Expr]:
    """Each case's condition. That of `otherwise` is that none of the others holds."""
    conditions = [case.condition for case in step.cases if case.condition is not None]
    last = step.cases[-1]
    if last.condition is None:
        zero = ex.Number(Fraction(0))
        earlier = conditions[0] if conditions else ex.Compare((zero, zero), ("!=",))
        for condition in conditions[1:]:
            earlier = ex.Logic("or", earlier, condition, position=last.position)
        conditions.append(ex.Not(earlier, position=last.position))
        check_size(conditions[-1])
    return conditions
