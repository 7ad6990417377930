"""Finds where a submission departs from the instructor's copy, before anything is proved."""

from collections.abc import Hashable, Iterable, Iterator, Sequence, Set
from dataclasses import replace

from proofcheck.program.entries import Entry
from proofcheck.program.imports import from_shipped
from proofcheck.program.loading import load, restated
from proofcheck.program.transforms import by_name, shape_of
from proofcheck.syntax import tree
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.tree import words_in
from proofcheck.teaching.exercises import Exercise
from proofcheck.teaching.grading.marks import Fault, Offence, rejection
from proofcheck.teaching.grading.standard import Standard

Declaration = tree.Given | tree.Assume | tree.Define | tree.Algorithm | tree.Process


def words_behind(item: tree.Item, others: Iterable[tree.Item]) -> set[str]:
    """The names in the item, and in those of the others that it leads to."""
    words, pending = words_in(item), list(others)
    while reached := [each for each in pending if tree.declared_names(each) & words]:
        pending = [each for each in pending if not tree.declared_names(each) & words]
        words = words.union(*map(words_in, reached))
    return words


def is_answer(exercise: Exercise, original: tree.Item, item: tree.Item) -> bool:
    """Whether the item fills in the original's `?`, and changes nothing else of it."""
    return (
        isinstance(original, tree.Define)
        and isinstance(item, tree.Define)
        and original.name in exercise.unknowns
        and replace(item, body=original.body) == original
    )


def additions(theirs: Sequence[tree.Item], reserved: Set[str]) -> list[tree.Item]:
    """The student's own lemmas, definitions and givens, and what is assumed of those givens."""
    found: list[tree.Item] = []
    givens: set[str] = set()
    for item in theirs:
        if tree.declared_names(item) & reserved:
            continue
        givens |= tree.declared_names(item) if isinstance(item, tree.Given) else set()
        is_about_them = isinstance(item, tree.Assume) and words_in(item.statement) & givens
        if is_about_them or isinstance(item, tree.Define | tree.Lemma | tree.Given):
            found.append(item)
    return found


def without_repeats(item: tree.Item, ours: Sequence[tree.Item]) -> tree.Item:
    """A `given` without what the exercise declares and assumes too, on whichever line."""
    if not isinstance(item, tree.Given) or item in ours:
        return item
    givens = [each for each in ours if isinstance(each, tree.Given)]
    declared = [variable for each in givens for variable in each.variables]
    assumed = [condition for each in givens for condition in each.conditions]
    variables = tuple(each for each in item.variables if each not in declared)
    conditions = tuple(each for each in item.conditions if each not in assumed)
    own = {each.name for each in variables}
    is_theirs = all(words_in(each) & own for each in conditions)
    return replace(item, variables=variables, conditions=conditions) if is_theirs else item


def departures(standard: Standard, theirs: Sequence[tree.Item]) -> Iterator[tuple[str, Fault]]:
    """Each fault, with the name of a result that it costs.

    What is left out of the setting costs nothing, since the instructor's copy supplies it.
    """
    asked = {task.name for task in standard.exercise.tasks}
    own = additions(theirs, standard.reserved)
    leads = [*own, *(each for each in theirs if isinstance(each, tree.Define | tree.Algorithm))]
    proofs = [each for each in theirs if isinstance(each, tree.Lemma) and each.name in asked]
    for item in (each for each in theirs if each not in own):
        if (fault := _departure(standard, item)) is None:
            continue
        names = tree.declared_names(item) | {item.step if isinstance(item, tree.Lemma) else None}
        for lemma in proofs:
            if isinstance(item, tree.Lemma) and item.name in asked:
                is_affected = lemma is item
            elif _is_in_force(standard, item):
                # A hypothesis is a part of every statement below it.
                is_affected = item.position < lemma.position
            else:
                is_affected = bool(names & words_behind(lemma, leads))
            if is_affected:
                yield lemma.name, fault


def _is_in_force(standard: Standard, item: tree.Item) -> bool:
    """A named hypothesis of the student's own is so only where it is cited."""
    if isinstance(item, tree.Assume):
        return item.name is None or item.name in standard.reserved
    return isinstance(item, tree.Given | tree.Process)


def _departure(standard: Standard, item: tree.Item) -> Fault | None:
    exercise = standard.exercise
    if isinstance(item, tree.Lemma):
        ours = standard.program.by_name.get(item.name)
        return _changed_statement(ours, item) if ours and ours.kind != "definition" else None
    if not isinstance(item, Declaration):
        return None
    alike = [each for each in exercise.document.items if type(each) is type(item)]
    if any(each == item or is_answer(exercise, each, item) for each in alike):
        return None
    names = tree.declared_names(item)
    rivals = [
        e for e in alike if tree.declared_names(e) & names or not tree.declared_names(e) | names
    ]
    # The name is the exercise's, so this cannot be merged, and a helper that needs it will fail.
    is_clash = isinstance(item, tree.Given) and not rivals and not item.conditions
    if is_clash or any(_means_the_same(standard, each, item) for each in rivals):
        return None
    return _changed(rivals[0], item) if rivals and names else _added(item)


def _means_the_same(standard: Standard, original: tree.Item, item: tree.Item) -> bool:
    """Whether the exercise stays the same with the item in the original's place."""
    document = standard.exercise.document
    try:
        changed = load(document.replacing(original, item), from_shipped)
    except InputError:
        return False
    return changed.shape == standard.program.shape


def _subject(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in sorted(names))


def _changed(original: tree.Item, item: tree.Item) -> Fault:
    is_hypothesis = isinstance(original, tree.Given | tree.Assume)
    offence = Offence.ADDED_HYPOTHESIS if is_hypothesis else Offence.CHANGED_DEFINITION
    names, position = tree.declared_names(original), item.position
    if isinstance(original, tree.Algorithm) and isinstance(item, tree.Algorithm):
        new = (line.position for line in item.lines if line not in original.lines)
        names, position = {original.name}, next(new, position)
    message = f"what this says of {_subject(names)} is not what the exercise says."
    return rejection(offence, position, message)


def _added(item: tree.Item) -> Fault:
    if isinstance(item, tree.Define | tree.Algorithm):
        message = f"this gives `{item.name}` a meaning that the exercise does not."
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
