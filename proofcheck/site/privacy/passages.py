"""The parts of a proof that each establish something, and what a reader learns from them."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations_with_replacement

from proofcheck.program import forms as fm
from proofcheck.program.claims import ResolvedClaim, claim_in, statement_claim
from proofcheck.program.entries import Entry, Program
from proofcheck.program.loading import load
from proofcheck.program.memoizing import memoize
from proofcheck.program.reading.proofs import LINK, Block, Calculation, Goal, ProofLine, proof_of
from proofcheck.program.reading.resolving import OpenHole, resolve
from proofcheck.program.transforms import chain_sides, conjuncts, shape_of
from proofcheck.site.privacy.fingerprints import Fingerprint, fingerprints, meaning
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.documents import read_document, shipped_names
from proofcheck.syntax.errors import InputError


@dataclass(frozen=True, eq=False)
class Passage:
    """A result's whole proof, a `have` in it, or consecutive links of one of its chains."""

    entry: Entry
    claim: ResolvedClaim
    parts: Sequence[Goal | ProofLine]

    @property
    def is_whole(self) -> bool:
        return self.claim.kind == "statement"

    @cached_property
    def conclusions(self) -> list[Fingerprint]:
        return list(fingerprints(self.claim))

    def establishes(self, conclusion: Fingerprint) -> bool:
        return any(map(conclusion.matches, self.conclusions))

    def quotes(self, conclusion: Fingerprint) -> bool:
        """Whether it only takes the conclusion over from a result that it cites."""
        lines = (part for part in self.parts if isinstance(part, ProofLine))
        cited = (citation.entry for line in lines for citation in line.resolved.results)
        return any(whole_proof(entry).establishes(conclusion) for entry in cited)

    @cached_property
    def sides(self) -> set[Hashable]:
        parts = conjuncts(self.claim.statement)
        return {_shape(side) for part in parts for side in chain_sides(part)}

    @cached_property
    def clues(self) -> set[Hashable]:
        """What it writes out and what it cites, in a form that does not depend on names."""
        return {clue for part in self.parts for clue in _clues(part)} - self.sides


def results_of(program: Program) -> list[Entry]:
    return [entry for entry in program.entries if isinstance(entry.source, tree.Lemma)]


@cache
def shipped_programs() -> tuple[Program, ...]:
    """Every site holds these, as every install does."""
    return tuple(load(read_document(name)) for name in shipped_names())


@memoize
def whole_proof(entry: Entry) -> Passage:
    claim = statement_claim(entry)
    assert claim is not None
    return Passage(entry, claim, list(proof_of(entry).block.parts()))


@memoize
def passages_of(entry: Entry) -> list[Passage]:
    return [whole_proof(entry), *_inner_passages(entry, proof_of(entry).block)]


def _inner_passages(entry: Entry, block: Block) -> Iterator[Passage]:
    for step in block.steps:
        if isinstance(step, Calculation):
            yield from _runs_of_links(entry, step.links)
        elif isinstance(step, Goal):
            if claim := claim_in(step.opened.scope, step.opened.target, "have", step.position):
                yield Passage(entry, claim, list(step.block.parts()))
            yield from _inner_passages(entry, step.block)
    for case in block.cases:
        yield from _inner_passages(entry, case.block)


def _runs_of_links(entry: Entry, links: Sequence[ProofLine]) -> Iterator[Passage]:
    for start, end in combinations_with_replacement(range(len(links)), 2):
        run = links[start : end + 1]
        left, right = sides_of(run[0])[0], sides_of(run[-1])[-1]
        texts = (link.written for link in run if isinstance(link.written, ex.Compare))
        relation = min({text.operators[0] for text in texts} - {"="}, default="=")
        if left and right:
            conclusion = fm.Compare(left, relation, right)
            if claim := claim_in(run[0].scope, conclusion, "link", run[0].position):
                yield Passage(entry, claim, run)


@memoize
def sides_of(link: ProofLine) -> list[fm.Form | None]:
    """In an exercise, one side of a link may be given while the other is a gap."""
    if link.form:
        return list(fm.children(link.form))
    return [_unless_gap(link, side) for side in ex.children(link.written)]


def _unless_gap(link: ProofLine, side: ex.Expr) -> fm.Form | None:
    with suppress(OpenHole, InputError):
        return None if ex.has_hole(side) else resolve(link.scope, side)
    return None


def _clues(part: Goal | ProofLine) -> Iterator[Hashable]:
    if isinstance(part, Goal):
        yield _shape(part.opened.target)
        return
    if part.kind == "link":
        yield from map(_shape, filter(None, sides_of(part)))
    elif part.kind == "cases" and part.form:
        yield _shape(part.form)
    if part.reasons:
        yield from _cited(part)


def _cited(line: ProofLine) -> Iterable[Hashable]:
    reasons = line.resolved
    results = (whole_proof(citation.entry).conclusions for citation in reasons.results)
    facts = (*reasons.facts, *(instance.fact for instance in reasons.instances))
    return (
        *(frozenset(part.value for part in conclusions) for conclusions in results),
        *(("fact", _shape(fact.form)) for fact in facts if fact.name != LINK),
        *map(meaning, reasons.definitions),
        *reasons.methods,
        *reasons.axioms,
    )


def _shape(form: fm.Form) -> Hashable:
    return shape_of(form, meaning)
