"""Finds where a submission departs from the instructor's copy, before anything is proved."""

from collections.abc import Hashable, Iterator, Sequence, Set
from dataclasses import dataclass, replace

from proofcheck.program.entries import Entry, Program
from proofcheck.program.loading import LIBRARY, restated
from proofcheck.program.transforms import by_name, shape_of
from proofcheck.syntax import tree
from proofcheck.syntax.errors import NOWHERE, InputError, Position
from proofcheck.teaching.exercises import Exercise
from proofcheck.teaching.grading.marks import Fault, Offence, rejection

Declaration = tree.Given | tree.Assume | tree.Define | tree.Algorithm | tree.Process


@dataclass(frozen=True)
class Departure:
    """A fault, and the results that it costs."""

    fault: Fault
    costs: frozenset[str]


def declared_names(item: tree.Item) -> set[str]:
    match item:
        case tree.Given(variables):
            return {variable.name for variable in variables}
        case tree.Assume(name):
            return {name} if name else set()
        case tree.Define() | tree.Process() | tree.Algorithm() | tree.Lemma():
            return {item.name}
    return set()


def is_answer(exercise: Exercise, original: tree.Item, item: tree.Item) -> bool:
    """Whether the item fills in the original's `?`, and changes nothing else of it."""
    return (
        isinstance(original, tree.Define)
        and isinstance(item, tree.Define)
        and original.name in exercise.unknowns
        and replace(item, body=original.body) == original
    )


def is_addition(item: tree.Item, reserved: Set[str]) -> bool:
    """Whether it only gives a new name a meaning, which cannot change what the exercise says."""
    is_plain = isinstance(item, tree.Define | tree.Lemma) or (
        isinstance(item, tree.Given) and not item.conditions
    )
    return is_plain and not declared_names(item) & reserved


def departures(
    exercise: Exercise, program: Program, reserved: Set[str], theirs: Sequence[tree.Item]
) -> Iterator[Departure]:
    """A change to the setting costs every result below it, and one to a statement just its own.

    `reserved` has the names that already mean something in the exercise.
    """
    ours = exercise.document.items
    declarations = [item for item in theirs if isinstance(item, Declaration)]
    lemmas = {item.name: item for item in theirs if isinstance(item, tree.Lemma)}
    unmatched = list(declarations)
    for number, original in enumerate(ours):
        below = _lemma_names(ours[number:])
        if isinstance(original, Declaration):
            same = (e for e in unmatched if e == original or is_answer(exercise, original, e))
            changed = (e for e in unmatched if declared_names(e) & declared_names(original))
            if kept := next(same, None):
                unmatched.remove(kept)
            else:
                if other := next(changed, None):
                    unmatched.remove(other)
                yield Departure(_changed(original, other), below)
        elif isinstance(original, tree.Lemma) and (
            fault := _changed_statement(
                program.by_name[original.name], lemmas.get(original.name, original)
            )
        ):
            yield Departure(fault, below if original.granted else frozenset([original.name]))
    imported = {name for item in ours if isinstance(item, tree.Import) for name in item.names}
    left = {item.position for item in unmatched}
    for number, item in enumerate(theirs):
        if isinstance(item, tree.Import):
            for name in sorted(set(item.names) - imported - set(LIBRARY)):
                message = f"the exercise does not import `{name}`."
                fault = rejection(Offence.IMPORT, item.position, message)
                yield Departure(fault, _lemma_names(theirs[number:]))
        elif item.position in left and not is_addition(item, reserved):
            yield Departure(_added(item), _lemma_names(theirs[number:]))


def _lemma_names(items: Sequence[tree.Item]) -> frozenset[str]:
    return frozenset(item.name for item in items if isinstance(item, tree.Lemma))


def _subject(item: tree.Item) -> str:
    names = ", ".join(f"`{name}`" for name in sorted(declared_names(item)))
    return names or f"the hypothesis on line {item.position.line} of the exercise"


def _changed(original: tree.Item, item: tree.Item | None) -> Fault:
    if item is None:
        return rejection(Offence.CHANGED_DEFINITION, NOWHERE, f"{_subject(original)} is missing.")
    is_hypothesis = isinstance(original, tree.Given | tree.Assume)
    offence = Offence.ADDED_HYPOTHESIS if is_hypothesis else Offence.CHANGED_DEFINITION
    message = f"what this says of {_subject(original)} is not what the exercise says."
    return rejection(offence, _first_difference(original, item), message)


def _first_difference(original: tree.Item, item: tree.Item) -> Position:
    if isinstance(original, tree.Algorithm) and isinstance(item, tree.Algorithm):
        new = (line.position for line in item.lines if line not in original.lines)
        return next(new, item.position)
    return item.position


def _added(item: tree.Item) -> Fault:
    if isinstance(item, tree.Define | tree.Algorithm):
        message = f"this gives {_subject(item)} a meaning that the exercise does not."
        return rejection(Offence.CHANGED_DEFINITION, item.position, message)
    message = "the exercise does not assume this. A helper lemma's hypotheses go inside that lemma."
    return rejection(Offence.ADDED_HYPOTHESIS, item.position, message)


def _changed_statement(ours: Entry, lemma: tree.Lemma) -> Fault | None:
    """The student's statement is read in the place of the instructor's, and compared with it."""
    if lemma is ours.source:
        return None
    try:
        theirs = restated(ours, lemma)
    except InputError:
        theirs = None
    if theirs and theirs.shape == ours.shape:
        return None
    if theirs and not _hypotheses(theirs) <= _hypotheses(ours):
        message = f"`{lemma.name}` assumes something that it does not in the exercise."
        return rejection(Offence.ADDED_HYPOTHESIS, lemma.position, message)
    message = f"`{lemma.name}` does not say what it says in the exercise."
    return rejection(Offence.CHANGED_STATEMENT, lemma.position, message)


def _hypotheses(entry: Entry) -> set[Hashable]:
    assert entry.opened is not None
    scope = entry.opened.scope
    bound = tuple(each.variable for each in scope.binders)
    own = (each for each in scope.since(entry.outer) if each.role in ("assumed", "premise"))
    return {shape_of(each.form, by_name, bound) for each in own}
