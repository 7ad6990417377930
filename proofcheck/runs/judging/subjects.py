"""The claims of a file, grouped by result and made ready to be judged on an instance."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce

from proofcheck.runs.execution.instance import Instance
from proofcheck.runs.execution.model import ONE, Model, is_scalar
from proofcheck.runs.judging.estimates import Estimates
from proofcheck.runs.judging.givens import sample_givens
from proofcheck.runs.numbers.array_evaluator import CannotJudge
from proofcheck.runs.numbers.wide import Wide
from proofcheck.syntax import claims, tree
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.claims import Claim
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.printer import show

SAMPLES = 6
ZERO = ex.Number(Fraction(0))


@dataclass(frozen=True)
class Line:
    """A claim as written, and as it is evaluated. `obstacle` says why it cannot be."""

    written: Claim
    claim: Claim
    text: str
    obstacle: str | None = None


@dataclass(frozen=True)
class Subject:
    """A result: its statement and then its proof's lines.

    `hypothesis` is the premise that induction adds to those lines, and `givens` holds the sampled
    values of the givens that the instance does not fix. `unfixed` names those that cannot be
    sampled: families, functions and random variables.
    """

    name: str
    step: str | None
    lines: tuple[Line, ...]
    givens: Mapping[str, Wide]
    hypothesis: ex.Expr | None = None
    unfixed: tuple[str, ...] = ()

    @property
    def assumptions(self) -> tuple[ex.Expr, ...]:
        return self.lines[0].claim.setting.assumptions


def subjects(instance: Instance) -> tuple[Subject, ...]:
    model = instance.model
    found = []
    for item, setting in claims.settings(model.document):
        if item is model.algorithm:
            stated = list(_algorithm_claims(model, setting.after(item)))
            lines = tuple(Line(claim, claim, text) for claim, text in stated)
            found.append(Subject(model.algorithm.name, None, lines, {}))
        elif isinstance(item, tree.Lemma):
            found.append(_subject(instance, item, setting))
    return tuple(found)


def _algorithm_claims(model: Model, setting: claims.Setting) -> Iterator[tuple[Claim, str]]:
    # The assumptions about the adversary come after the block, and the block may rely on them.
    setting = replace(setting, assumptions=_assumptions_on_runs(model))
    now = ex.Name(model.round.name)
    parts: list[ex.Expr] = []
    text = "each line is defined"
    for name, line in model.equations.items():
        value = ex.Index(name, (now, *map(ex.Name, line.indices)))
        binders = tuple(model.binders[index] for index in line.indices)
        # Unlike `value = value`, this is exactly true, and not only up to rounding.
        defined = ex.Compare((ex.Binary("*", ZERO, value), ZERO), ("=",))
        parts.append(ex.ForAll(defined, binders) if binders else defined)
    if model.draw and model.arm:
        chance = ex.Index(model.draw.distribution, (now, ex.Name(model.arm.name)))
        parts.append(ex.ForAll(ex.Compare((chance, ZERO), (">=",)), (model.arm,)))
        parts.append(ex.Compare((ex.Big("sum", chance, (model.arm,)), ONE), ("=",)))
        text += f", and {model.draw.distribution}[{now.name}] is a distribution"
    always: ex.Expr = ex.Compare((ONE, ONE), ("=",))
    statement = reduce(lambda left, right: ex.Logic("and", left, right), parts, always)
    yield Claim(setting, (model.round,), (), statement, "algorithm", model.algorithm.position), text


def _assumptions_on_runs(model: Model) -> tuple[ex.Expr, ...]:
    known = {*model.needed, *model.indices, *model.definitions}
    return tuple(each for each in model.setting.assumptions if model.mentioned([each]) <= known)


def _subject(instance: Instance, lemma: tree.Lemma, setting: claims.Setting) -> Subject:
    model = instance.model
    stated = claims.lemma_claims(lemma, setting)
    statement = stated[0]
    variables = statement.setting.variables
    sorts = {
        variable.name: str(variable.sort)
        for variable in variables
        if is_scalar(variable)
        and (variable.name not in instance.values or variable not in setting.variables)
    }
    used = model.mentioned([*statement.setting.assumptions, *map(_closed, stated)])
    sorts = {name: sort for name, sort in sorts.items() if name in used}
    givens = sample_givens(model, instance.values, sorts, statement.setting.assumptions, SAMPLES)
    hypothesis = None
    if len(stated) > 1 and claims.induction_of(lemma.proof, lemma.statement):
        hypothesis = stated[1].premises[len(statement.premises)]
    lines = tuple(Line(claim, claim, show(claim.statement)) for claim in stated)
    unfixed = tuple(each.name for each in variables if each.name in used and not is_scalar(each))
    return Subject(lemma.name, lemma.step, lines, givens, hypothesis, unfixed)


def _closed(claim: Claim) -> ex.Expr:
    body = claim.statement
    for premise in claim.premises:
        body = ex.Logic("->", premise, body)
    return ex.ForAll(body, claim.binders)


def with_estimates(subject: Subject, model: Model, estimates: Estimates) -> Subject:
    """The subject, with its plain expectations left to sampling."""
    givens = {name: ex.Binder(name) for name in subject.givens}

    def rewritten(line: Line) -> Line:
        claim = line.claim
        bound = {**givens, **{binder.name: binder for binder in claim.binders}}
        try:
            statement = model.unfolded(claim.statement)
            estimated = estimates.rewritten(statement, bound)
        except CannotJudge as error:
            return replace(line, obstacle=str(error))
        except InputError:
            # Too large to write out: any plain expectation in it is reported when it is met.
            return line
        if estimated == statement:
            return line
        return replace(line, claim=replace(claim, statement=estimated))

    return replace(subject, lines=tuple(map(rewritten, subject.lines)))
