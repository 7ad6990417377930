"""Finds the reasons that would close a line, by trying them."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from proofcheck.kernel.terms import App, Const, Lam, Op, Term
from proofcheck.language.citations import resolve, visible
from proofcheck.language.entries import Entry
from proofcheck.language.plans import LINK, Line
from proofcheck.language.proofs import ProofChecker
from proofcheck.prover.formulas import constants
from proofcheck.prover.prove import LIGHT
from proofcheck.syntax import tree

WORK = 2_500
MOST_TRIED = 30
MOST_SUGGESTED = 3
_TELLING = ("exp", "log", "sqrt")


def suggestions(checker: ProofChecker, line: Line) -> tuple[str, ...]:
    """Each entry is a list of reasons, as it would be added after `by`."""
    if line.meaning is None or line.kind == "cases" or checker.entry.kind == "definition":
        return ()
    if "auto" in line.resolved.methods:
        return ()
    written = {reason.name for reason in line.reasons}
    names = [name for name in candidates(line) if name not in written][:MOST_TRIED]
    closes = partial(_closes, checker.branch(WORK, LIGHT), line)
    if singles := list(islice((name for name in names if closes([name])), MOST_SUGGESTED)):
        return tuple(singles)
    # Perhaps several are missing: start from all of the file's own, and drop what is not needed.
    library = checker.entry.library.entries
    several = [name for name in names if name not in library and name not in ("draw", "tower")]
    for needed in (several, *([name, "definition"] for name in names[:8] if "definition" in names)):
        if len(needed) > 1 and closes(needed, 4 * WORK):
            for name in list(needed):
                fewer = [each for each in needed if each != name]
                needed = fewer if closes(fewer, 4 * WORK) else needed
            return (", ".join(needed),) if needed else ()
    return ()


def _closes(checker: ProofChecker, line: Line, names: list[str], work: int = WORK) -> bool:
    assert line.meaning is not None
    reasons = line.resolved | resolve(line.place, map(tree.Reason, names))
    checker = checker.branch(work, LIGHT)
    return bool(
        checker.tried(partial(checker.prove, line.place.scope, line.meaning.term, reasons))[0]
    )


def candidates(line: Line) -> Iterator[str]:
    """Reasons that might bear on the line: methods, named facts, then results, nearest first."""
    assert line.meaning is not None
    entry, scope = line.place.entry, line.place.scope
    hypotheses = [each.term for each in scope.hypotheses[len(entry.outer.hypotheses) :]]
    stated = _signature(line.meaning.term)
    present = stated.union(*map(_signature, hypotheses))
    own = [each for each in constants(line.meaning.term) if each.name in scope.own]
    if own:
        yield "definition"
    if "expect" in stated:
        yield from ("draw", "tower")
    yield from (each.name for each in reversed(scope.hypotheses) if each.name and each.name != LINK)
    present = present.union(*(_signature(each.body) for each in own))
    results = [each for each in visible(entry).values() if each not in entry.standing]
    mine = [each for each in reversed(results) if each.name not in entry.library.entries]
    related = (each for each in mine if _about(each) & stated or not _about(each))
    yield from (each.name for each in sorted(related, key=lambda e: len(_about(e) ^ stated)))
    # The library's theorems are for citing; its lemmas are what the automation uses by itself.
    lemmas = [each for each in results if each not in mine and each.kind == "theorem"]
    fitting = (each for each in lemmas if _about(each) & stated and _about(each) <= present)
    yield from (each.name for each in sorted(fitting, key=lambda e: len(stated - _about(e))))


def _about(entry: Entry) -> frozenset[str]:
    assert entry.opened is not None
    return _signature(entry.opened.target.term)


def _signature(term: Term) -> frozenset[str]:
    """The defined constants and the transcendental functions that stand in the term."""
    if isinstance(term, App):
        return _signature(term.head).union(*map(_signature, term.args))
    if isinstance(term, Lam):
        return _signature(term.body)
    if isinstance(term, Const) or (isinstance(term, Op) and term.name in _TELLING):
        return frozenset([term.name])
    return frozenset()
