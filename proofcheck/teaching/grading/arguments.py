"""Tells an argument from a sketch, which leaves the steps to the checker or guesses at reasons.

A step is an expression that the proof writes and needs, and that is not a side of the statement or
another step in disguise. So `x + 0` is no step towards `x`, and nor is a line that nothing uses.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from proofcheck.checking.session import Session
from proofcheck.kernel.terms import Term
from proofcheck.program import forms as fm
from proofcheck.program.entries import Entry
from proofcheck.program.reading.proofs import LINK, Block, Calculation, Goal, ProofLine, proof_of
from proofcheck.program.reading.reasons import Reasons
from proofcheck.program.reading.resolving import OpenHole, resolve
from proofcheck.program.recursion_limit import deep_recursion
from proofcheck.program.transforms import by_name, shape_of, substituted
from proofcheck.program.writing import text_of
from proofcheck.prover.budget import TRIAL_WORK
from proofcheck.prover.proofs.attempts import Attempt
from proofcheck.prover.proofs.citations import fact_term, meaning_of
from proofcheck.prover.tactics.prove import FULL
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.teaching.exercises import Argument, Task
from proofcheck.teaching.grading.marks import Fault, Status

USUAL_REASONS = 3
_METHODS = {"definition", "draw", "tower"}
# One reason. Several definitions on a line count as one.
Cited = tuple[tree.Reason, ...]


def argument_for(session: Session, model: Entry, blank: Entry) -> Argument:
    """What to ask of a student: a third of the model's steps, or half of its missing links.

    That is never rounded down to none. A model can also be a chain with no step, if it only links
    the statement's own sides or numbers; then a chain is asked for.
    """
    outline = _outline(session, [model], blank)
    share = 2 if _has_gaps(blank) else 3
    most = max(map(len, outline.reasons.values()), default=0)
    spare = _spare_reasons(session, outline)
    steps = max((outline.steps + 1) // share, 1) if outline.steps else 0
    is_chain = not steps and outline.lines > 1
    return Argument(steps, max(most, USUAL_REASONS), len(spare), is_chain)


def sketchiness(
    session: Session, task: Task, entries: Sequence[Entry], blank: Entry, version: int
) -> Iterator[Fault]:
    """Why a correct proof earns no mark unseen. `entries` are the result and its helper lemmas."""
    entry, asked = entries[0], task.argument

    def fault(line: int, message: str) -> Fault:
        return Fault(Status.SKETCH, line, message)

    if _has_gaps(blank) and (missing := _missing_link(entry, blank)):
        is_bare = all(isinstance(each, tree.By) for each in _source(entry).proof)
        if asked or (is_bare and version == 1):
            yield fault(
                entry.position.line, f"keep the links that were given: `{missing}` is gone."
            )
            return
    if asked is None:
        return
    outline = _outline(session, entries, blank)
    if outline.steps < asked.steps:
        lack = asked.steps - outline.steps
        more = f"{lack} more steps" if lack > 1 else "one more step"
        words = f"this is correct, but it leaps. Write out at least {more} on the way."
        yield fault(entry.position.line, words)
    if asked.is_chain and outline.lines < 2:
        words = "this is correct, but it leaps. Write a chain, with each link's own reason."
        yield fault(entry.position.line, words)
    for line, cited in outline.reasons.items():
        if len(cited) > asked.reasons:
            words = f"this line leans on {len(cited)} reasons at once. Split it into smaller steps."
            yield fault(line.position.line, words)
    spare = _spare_reasons(session, outline, least=max(2, asked.spare + 1))
    by_line = Counter(line for line, _ in spare)
    listed = sum(map(len, outline.reasons.values()))
    is_guessing = max(by_line.values(), default=0) > 1 or len(spare) >= listed / 3
    for line, idle in spare if is_guessing else ():
        names = ", ".join(f"`{each.name}`" for each in idle)
        yield fault(line.position.line, f"this line holds without {names}. Cite only what it uses.")


def _source(entry: Entry) -> tree.Lemma:
    assert isinstance(entry.source, tree.Lemma)
    return entry.source


def _has_gaps(blank: Entry) -> bool:
    """Whether it was set at the level of links."""
    return any(isinstance(each, ex.Hole) for each in tree.parts_of(_source(blank).proof))


def _written_sides(entry: Entry) -> Iterator[fm.Form]:
    """What each `have` says, and each side of a link that has no hole, in the file's order."""
    for part in proof_of(entry).block.parts():
        if isinstance(part, Goal):
            yield part.opened.statement
        elif part.kind == "link" and isinstance(part.written, ex.Compare):
            for side in part.written.operands:
                with suppress(OpenHole):
                    yield resolve(part.scope, side)


def _missing_link(entry: Entry, blank: Entry) -> str | None:
    kept = {shape_of(each, by_name) for each in _written_sides(entry)}
    gone = (each for each in _written_sides(blank) if shape_of(each, by_name) not in kept)
    return next(map(text_of, gone), None)


@dataclass
class _Outline:
    """The part of a proof that it needs. `lines` counts the links and `have`s."""

    steps: int = 0
    lines: int = 0
    reasons: dict[ProofLine, list[Cited]] = field(default_factory=dict)


def _outline(session: Session, entries: Sequence[Entry], blank: Entry) -> _Outline:
    outline, sides, branchings = _Outline(), list[fm.Form](), 0
    helpers = set(entries)
    with deep_recursion():
        for entry in entries:
            attempt, goal = session.attempt(entry), proof_of(entry)
            for part in _needed(attempt, goal):
                if isinstance(part, Goal):
                    sides += _sides(part.opened.target)
                    branchings += part.hypothesis is not None
                    outline.lines += part is not goal or entry is not entries[0]
                    continue
                sides += _sides(part.form) if part.form and part.kind == "link" else []
                branchings += part.kind == "cases"
                outline.lines += part.kind == "link"
                outline.reasons[part] = _cited(part, helpers)
        given = _sides(proof_of(blank).opened.target)
        if _has_gaps(blank):
            branchings = 0
            given += (e for form in _written_sides(blank) for e in _sides(form) or [form])
        new, old = ({_essence(e) for e in forms if e.free} for forms in (sides, given))
        outline.steps = len(new - old) + branchings
    return outline


def _sides(statement: fm.Form) -> list[fm.Form]:
    """Of the comparisons that it is made of."""
    if isinstance(statement, fm.Compare):
        return [e for e in (statement.left, statement.right) if e.sort in ("integer", "real")]
    parts = (each for each in fm.children(statement) if each.sort == "truth")
    return [side for each in parts for side in _sides(each)] if statement.sort == "truth" else []


def _essence(form: fm.Form) -> Hashable:
    """Equal for expressions that differ only in order, and in terms or factors that cancel."""
    for operations, neutral in ((("+", "-"), 0), (("*", "/"), 1)):
        if isinstance(form, fm.Apply) and form.operation in operations:
            counts = Counter[Hashable]()
            _count_parts(form, operations, counts)
            kept = {e: n for e, n in counts.items() if n and e != _essence(fm.numeral(neutral))}
            is_single = list(kept.values()) == [1]
            return next(iter(kept)) if is_single else (operations, frozenset(kept.items()))
    if isinstance(form, fm.Expectation | fm.Reduce):
        outer = replace(form, body=fm.ZERO)
        return shape_of(outer, by_name), _essence(_with_one_index(form))
    return shape_of(form, by_name)


def _count_parts(form: fm.Form, operations: tuple[str, str], counts: Counter[Hashable]) -> None:
    """From left to right, as it is read: a bracket on the right is one part."""
    if isinstance(form, fm.Apply) and form.operation in operations:
        _count_parts(form.arguments[0], operations, counts)
        counts[_essence(form.arguments[1])] += 1 if form.operation == operations[0] else -1
    else:
        counts[_essence(form)] += 1


def _with_one_index(form: fm.Expectation | fm.Reduce) -> fm.Form:
    """The body, in which the name of its bound variable does not matter."""
    if isinstance(form, fm.Expectation):
        return form.body
    index = replace(
        form.binder.variable, name=f"#{sum(isinstance(e, fm.Reduce) for e in fm.walk(form))}"
    )
    return substituted(form.body, {form.binder.variable: fm.Use(index)})


def _needed(attempt: Attempt, goal: Goal) -> Iterator[Goal | ProofLine]:
    """The goal, and the lines and `have`s that its theorem or an obligation rests on."""
    theorems = {each.line: each.theorem for each in attempt.checker.lines}
    duties = (each.theorem for each in attempt.checker.duties)
    rested_on = set[Term]().union(*(each.hypotheses for each in duties if each))

    def taken(lines: Iterable[ProofLine]) -> Iterator[ProofLine]:
        for line in lines:
            theorem = theorems.get(line)
            rested_on.update(theorem.hypotheses if theorem else ())
            yield line

    def within(block: Block) -> Iterator[Goal | ProofLine]:
        yield from taken([block.closing])
        for case in block.cases:
            yield from within(case.block)
        shown = [each for each in block.closing.scope.hypotheses if each.role == "shown"]
        for step in reversed(block.steps):
            forms = [each.form for each in shown if fact_term(each) in rested_on]
            forms += [each.body for each in forms if isinstance(each, fm.Always)]
            if isinstance(step, Goal) and step.opened.statement in forms:
                yield step
                yield from within(step.block)
            elif isinstance(step, Calculation):
                is_whole = step.conclusion in forms
                yield from taken(each for each in step.links if is_whole or each.form in forms)

    yield goal
    yield from within(goal.block)


def _cited(line: ProofLine, helpers: set[Entry]) -> list[Cited]:
    """The reasons that bring something in. The proof's own steps and mere words do not."""
    definitions, others = [], []
    for reason in dict.fromkeys(line.reasons):
        meaning = line.citing([reason])
        results = {each.entry for each in meaning.results} - {*line.entry.standing, *helpers}
        facts = [each for each in meaning.facts if each.role == "assumed"]
        if meaning.definitions:
            definitions.append(reason)
        elif results or facts or meaning.axioms or meaning.methods & _METHODS:
            others.append((reason,))
    return [tuple(definitions), *others] if definitions else [*others]


def _spare_reasons(
    session: Session, outline: _Outline, least: int = 0
) -> list[tuple[ProofLine, Cited]]:
    """All of them, if there are at `least` so many. No search is made once there cannot be."""
    found: list[tuple[ProofLine, Cited]] = []
    untried = sum(len(cited[1:]) for cited in outline.reasons.values())
    with deep_recursion():
        for line, cited in outline.reasons.items():
            if len(found) + untried >= least:
                found += ((line, each) for each in _spare(session.attempt(line.entry), line, cited))
                untried -= len(cited[1:])
    return found if len(found) >= least else []


def _spare(attempt: Attempt, line: ProofLine, cited: Sequence[Cited]) -> Iterator[Cited]:
    """Those that the line is quickly proved without. Its only reason is left to it."""
    # To cite a definition for its sign is no guess, though the checker can do without that.
    efforts = [replace(effort, behind=False) for effort in FULL]
    lines = attempt.checker.line_prover.limited(TRIAL_WORK, efforts)
    kept, left = list(line.reasons), len(cited)
    links = Reasons(facts=tuple(each for each in line.resolved.facts if each.name == LINK))
    for each in reversed(cited):
        fewer = [reason for reason in kept if reason not in each]
        reasons = line.citing(fewer) | links
        if left > 1 and lines.attempt(line.scope, meaning_of(line).term, reasons).theorem:
            kept, left = fewer, left - 1
            yield each
