"""The claims of a file, grouped by result and made ready to be judged on an instance."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from proofcheck.program import forms as fm
from proofcheck.program.claims import ResolvedClaim, claims_of
from proofcheck.program.directives import is_table
from proofcheck.program.entries import Entry
from proofcheck.program.forms import Algorithm, Binder, Symbol, Variable
from proofcheck.program.memoizing import memoize
from proofcheck.program.reading.declarations import round_distribution
from proofcheck.program.reading.proofs import proof_of
from proofcheck.program.transforms import unfolded
from proofcheck.program.writing import text_of
from proofcheck.runs.instances.instance import Instance
from proofcheck.runs.instances.model import inputs_of
from proofcheck.runs.judging.estimates import Estimates
from proofcheck.runs.judging.givens import sample_givens
from proofcheck.runs.numbers.entries import Families
from proofcheck.runs.numbers.errors import CannotJudge
from proofcheck.runs.numbers.wide import Wide
from proofcheck.syntax import tree
from proofcheck.syntax.errors import InputError

SAMPLES = 6


@dataclass(frozen=True)
class JudgedLine:
    """A claim, and its statement as it is `evaluated`. `obstacle` says why it cannot be.

    `estimates` are those that stand in for its plain expectations, if any do.
    """

    claim: ResolvedClaim
    evaluated: fm.Form
    text: str
    obstacle: str | None = None
    estimates: Estimates | None = None


@dataclass(frozen=True)
class Subject:
    """A result: its statement and then its proof's lines.

    `hypothesis` is the premise that induction adds to those lines, and `givens` holds the sampled
    values of the givens that the instance does not fix. `families` has the instance's and the
    result's own. `unfixed` names the givens that get no values: functions and random variables.
    """

    name: str
    step: str | None
    lines: tuple[JudgedLine, ...]
    givens: Mapping[str, Wide]
    families: Families
    unfixed: tuple[str, ...]
    hypothesis: fm.Form | None = None

    @property
    def assumptions(self) -> tuple[fm.Form, ...]:
        return self.lines[0].claim.assumptions


def subjects(instance: Instance) -> tuple[Subject, ...]:
    found = []
    for entry in instance.model.program.entries:
        if isinstance(entry.defines, Algorithm):
            defined = next(iter(claims_of(entry).values()))
            subject = _subject(instance, entry, [_algorithm_line(entry.defines, defined)])
            found.append(replace(subject, name=entry.defines.name, step=None))
        elif isinstance(entry.source, tree.Lemma):
            induction = proof_of(entry).hypothesis
            subject = _subject(instance, entry, _lemma_lines(entry))
            found.append(replace(subject, hypothesis=induction.statement if induction else None))
    return tuple(found)


@memoize
def _lemma_lines(entry: Entry) -> list[JudgedLine]:
    claims = claims_of(entry).values()
    return [JudgedLine(claim, claim.statement, text_of(claim.statement)) for claim in claims]


def _algorithm_line(algorithm: Algorithm, defined: ResolvedClaim) -> JudgedLine:
    statement, text = defined.statement, "each line is defined"
    if process := algorithm.process:
        statement = fm.Logic("and", statement, round_distribution(process))
        source = f"{process.distribution.name}[{algorithm.round.variable.name}]"
        text += f", and {'each draw is from' if process.draws else f'{source} is'} a distribution"
    return JudgedLine(replace(defined, statement=statement), statement, text)


def _subject(instance: Instance, entry: Entry, lines: list[JudgedLine]) -> Subject:
    used = frozenset[Symbol]().union(*(line.claim.mentions for line in lines))
    variables = [e for e in entry.scope.givens if isinstance(e, Variable) and e in used]
    sorts = {
        each.name: each.sort
        for each in variables
        if each.is_scalar and (each.name not in instance.values or each not in entry.outer.givens)
    }
    assumptions = lines[0].claim.assumptions
    tables = [each for each in variables if is_table(each)]
    sized = [e for e in tables if inputs_of(fm.for_all(e.parameters, fm.TRUE)) & sorts.keys()]
    own = [each for each in tables if each in sized or each not in instance.families]
    sample = partial(sample_givens, instance.values, sorts, assumptions)
    # A table has one size, so a number on which that depends is tried at one value.
    givens = sample(1 if sized else SAMPLES, instance.families)
    first = {name: each.rearranged(lambda v: v.ravel()[0]) for name, each in givens.items()}
    shared = {family: table for family, table in instance.families.items() if family not in own}
    families = instance.filler(assumptions, first if sized else {}).filled(own, shared)
    if own and not sized:
        givens = sample(SAMPLES, families)
    unfixed = tuple(each.name for each in variables if not (each.is_scalar or each in tables))
    return Subject(entry.name, entry.step, tuple(lines), givens, families, unfixed)


def with_estimates(subject: Subject, estimates: Estimates) -> Subject:
    """The subject, with its plain expectations left to sampling."""

    def rewritten(line: JudgedLine) -> JudgedLine:
        claim = line.claim
        givens = [e for e in claim.givens if isinstance(e, Variable) and e.name in subject.givens]
        bound = {each.variable: each for each in (*map(Binder, givens), *claim.binders)}
        try:
            statement = unfolded(claim.statement)
            estimated = estimates.rewritten(statement, bound)
        except CannotJudge as error:
            return replace(line, obstacle=str(error))
        except InputError:
            # Too large to write out: any plain expectation in it is reported when it is met.
            return line
        if estimated is statement:
            return line
        return replace(line, evaluated=estimated, estimates=estimates)

    return replace(subject, lines=tuple(map(rewritten, subject.lines)))
