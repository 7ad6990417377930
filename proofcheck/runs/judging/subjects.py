"""The claims of a file, grouped by result and made ready to be judged on an instance."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.claims import ResolvedClaim, claims_of
from proofcheck.program.directives import is_table
from proofcheck.program.entries import Entry
from proofcheck.program.forms import Algorithm, Symbol, Variable
from proofcheck.program.memoizing import memoize
from proofcheck.program.reading.declarations import round_distribution
from proofcheck.program.reading.proofs import proof_of
from proofcheck.program.transforms import unfolded
from proofcheck.program.writing import text_of
from proofcheck.runs.execution.totals import sums_inside_means
from proofcheck.runs.instances.instance import Instance
from proofcheck.runs.judging.averaging import has_means
from proofcheck.runs.numbers.entries import Families
from proofcheck.runs.numbers.wide import Wide
from proofcheck.syntax import tree
from proofcheck.syntax.errors import InputError

SAMPLES = 6


@dataclass(frozen=True)
class JudgedLine:
    """A claim, and its statement as it is `evaluated`."""

    claim: ResolvedClaim
    evaluated: fm.Form
    text: str


@dataclass(frozen=True)
class Subject:
    """A result: its statement and then its proof's lines.

    `hypothesis` is the premise that induction adds to those lines, and `givens` holds the sampled
    values of the givens that the instance does not fix. `families` has the instance's and the
    result's own.
    """

    name: str
    step: str | None
    lines: tuple[JudgedLine, ...]
    givens: Mapping[str, Wide]
    families: Families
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
    return [judged_line(_with_vectors_as_givens(each)) for each in claims_of(entry).values()]


def judged_line(claim: ResolvedClaim) -> JudgedLine:
    return JudgedLine(claim, _to_evaluate(claim), text_of(claim.statement))


def _with_vectors_as_givens(claim: ResolvedClaim) -> ResolvedClaim:
    """The u of `for u in R^d` gets one set of values, as a given family does."""
    vectors = [binder.variable for binder in claim.binders if binder.variable.parameters]
    binders = tuple(binder for binder in claim.binders if binder.variable not in vectors)
    return replace(claim, binders=binders, givens=(*claim.givens, *vectors)) if vectors else claim


def _to_evaluate(claim: ResolvedClaim) -> fm.Form:
    # One that is too large to write out is evaluated as it stands.
    with suppress(InputError):
        if has_means(claim.statement, ()):
            return sums_inside_means(unfolded(claim.statement))
    return claim.statement


def _algorithm_line(algorithm: Algorithm, defined: ResolvedClaim) -> JudgedLine:
    statement, text = defined.statement, "each line is defined"
    if process := algorithm.process:
        statement = fm.Logic("and", statement, round_distribution(process))
        source = f"{process.distribution.name}[{algorithm.round.variable.name}]"
        text += f", and {'each draw is from' if process.draws else f'{source} is'} a distribution"
    return JudgedLine(replace(defined, statement=statement), statement, text)


def _subject(instance: Instance, entry: Entry, lines: list[JudgedLine]) -> Subject:
    used = frozenset[Symbol]().union(*(line.claim.mentions for line in lines))
    givens_in_sight = dict.fromkeys(given for line in lines for given in line.claim.givens)
    variables = [e for e in givens_in_sight if isinstance(e, Variable) and e in used]
    numbers = [
        each
        for each in variables
        if each.is_scalar and (each.name not in instance.values or each not in entry.outer.givens)
    ]
    claim = lines[0].claim
    about_vectors = (e for e in claim.premises if e.free & {*claim.givens} - {*entry.scope.givens})
    filler = instance.filler((*claim.assumptions, *about_vectors))
    tables = [each for each in variables if is_table(each)]
    sized = [e for e in tables if fm.for_all(e.parameters, fm.TRUE).mentions.intersection(numbers)]
    own = [each for each in tables if each in sized or each not in instance.families]
    shared = {family: table for family, table in instance.families.items() if family not in own}
    if sized:
        # A table has one size, so a number on which that depends is tried at one value.
        givens = filler.numbers(numbers, shared, most=1)
        first = {name: each.rearranged(np.squeeze) for name, each in givens.items()}
        families = replace(filler, parameters={**filler.parameters, **first}).filled(own, shared)
    else:
        families = filler.filled(own, shared)
        givens = filler.numbers(numbers, families, SAMPLES)
    return Subject(entry.name, entry.step, tuple(lines), givens, families)
