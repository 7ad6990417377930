"""What the kernel must prove for an entry: its statement, and that each part of it has a value."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from proofcheck.certify.denotations import TRANSLATOR, obligations_of_declared, term_of
from proofcheck.certify.readback import shown
from proofcheck.certify.shapes import closed, variable_of
from proofcheck.certify.translator import Obligation, guarded, on_any_outcome
from proofcheck.kernel.terms import Term, require
from proofcheck.program import forms as fm
from proofcheck.program.entries import Entry, Introduction, Opened
from proofcheck.program.memory import remembered
from proofcheck.program.scope import Hypothesis, Scope
from proofcheck.program.symbols import Process, Quantity
from proofcheck.program.writing import written
from proofcheck.syntax import expressions as ex


@dataclass(frozen=True)
class Duty:
    """An obligation, which may be shown from the hypotheses of `scope`."""

    scope: Scope
    obligation: Obligation


@remembered
def introduced_term(introduction: Introduction | Quantity) -> Term:
    """A variable, or a hypothesis. That of an induction is the prover's to state and to justify."""
    if not isinstance(introduction, Hypothesis):
        return variable_of(introduction)
    require(introduction.role != "induction", "an induction hypothesis is no part of a statement")
    if introduction.process and introduction.role == "possible":
        return TRANSLATOR.any_outcome(introduction.process)[1]
    if introduction.process:
        return TRANSLATOR.library("is_process", *TRANSLATOR.frame(introduction.process))
    return term_of(introduction.form)


def context_of(entry: Entry) -> list[Term]:
    """The givens, and then the hypotheses."""
    return [
        *map(introduced_term, entry.scope.givens),
        *map(introduced_term, entry.scope.hypotheses),
    ]


@remembered
def conclusion_term(entry: Entry) -> Term:
    assert entry.opened is not None
    if entry.process:
        return TRANSLATOR.library("is_process", *TRANSLATOR.frame(entry.process))
    return term_of(entry.opened.statement)


@remembered
def statement_term(entry: Entry) -> Term:
    return closed(conclusion_term(entry), context_of(entry))


def premise_duties(scope: Scope, opened: Opened) -> list[Duty]:
    """Those of a statement's ranges and premises, each under what is introduced before it."""
    introduced = [introduced_term(each) for each in opened.introductions]
    return [
        Duty(scope, obligation)
        for count, each in enumerate(opened.introductions)
        if isinstance(each, Hypothesis)
        for obligation in guarded(TRANSLATOR.meaning(each.form).obligations, *introduced[:count])
    ]


@remembered
def declared_duties(entry: Entry) -> list[Duty]:
    """Those of the entry's own hypotheses, and of what it defines."""
    duties = [
        Duty(scope, obligation)
        for scope, hypothesis in entry.premises
        for obligation in TRANSLATOR.meaning(hypothesis.form).obligations
    ]
    if entry.defines:
        outcome = TRANSLATOR.any_outcome(entry.scope.outcomes)
        obligations = on_any_outcome(obligations_of_declared(entry.defines), outcome)
        duties += (Duty(entry.scope, each) for each in obligations)
    if entry.process and len(entry.process.draws) > 1:
        duties += (Duty(entry.scope, each) for each in _of_each_draw(entry.process))
    return duties


def _of_each_draw(process: Process) -> Iterator[Obligation]:
    """The product of several draws' chances could be a distribution though they are not.

    That product also has the round's lines written out, and so says nothing of their ranges.
    """
    for drawn in process.draws:
        condition = fm.ForAll(drawn.quantity.algorithm.round, drawn.condition)
        meaning = TRANSLATOR.meaning(fm.Always(condition, None))
        part = replace(fm.entry_of(drawn.quantity), position=drawn.quantity.position)
        yield from meaning.obligations
        yield Obligation(meaning.term, part, condition)


def duties_of(entry: Entry) -> list[Duty]:
    """All that must have a value for the entry to mean what it says."""
    duties = list(declared_duties(entry))
    if (opened := entry.opened) and not entry.process:
        duties += premise_duties(entry.scope, opened)
        duties += (Duty(opened.scope, e) for e in TRANSLATOR.meaning(opened.target).obligations)
    return duties


def shown_conclusion(entry: Entry, with_own_hypotheses: bool = False) -> ex.Expr:
    """The conclusion, printed back from the kernel's term."""
    assert entry.opened is not None
    if entry.process:
        return written(entry.opened.statement)
    own = entry.scope.since(entry.outer) if with_own_hypotheses else ()
    term = closed(conclusion_term(entry), [introduced_term(each) for each in own])
    return shown(entry.scope, term, [*(each.form for each in own), entry.opened.statement])


def shown_hypothesis(scope: Scope, hypothesis: Hypothesis) -> ex.Expr:
    """That of a `process` line is shown as what `is_process` stands for."""
    if hypothesis.process:
        return written(hypothesis.form)
    return shown(scope, introduced_term(hypothesis), [hypothesis.form])
