"""Sets an exercise: chooses what to ask and to grant, and makes sure that it can be done."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from proofcheck.checking.results import Verdict
from proofcheck.checking.session import Session
from proofcheck.program.claims import claims_of, statement_claim
from proofcheck.program.entries import Entry, Program
from proofcheck.program.loading import library_programs
from proofcheck.program.writing import spelled_out
from proofcheck.refute.search import find_counterexample
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.claims import stated_lines
from proofcheck.syntax.documents import parse_document
from proofcheck.syntax.errors import InputError, Position, did_you_mean
from proofcheck.syntax.printer import show
from proofcheck.teaching.exercises import is_exercise, names_behind, read_exercise
from proofcheck.teaching.grading.arguments import argument_for
from proofcheck.teaching.grading.counterexamples import NO_VALUES
from proofcheck.teaching.grading.marking import Marker
from proofcheck.teaching.grading.marks import Offence
from proofcheck.teaching.grading.standard import standard_of
from proofcheck.teaching.grading.submissions import THEIRS
from proofcheck.teaching.seal import closing_section, seal_of
from proofcheck.teaching.setting.composing import Composer, Request, is_private

_DRAFT = "<exercise>"


@dataclass(frozen=True)
class Sheet:
    """The text to hand out, the same with the source's proofs in it, and what to warn of."""

    blank: str
    solved: str
    warnings: tuple[str, ...]


def set_exercise(session: Session, source: tree.Document, request: Request) -> Sheet:
    if is_exercise(source):
        message = "this is an exercise already. Name the file that has the proofs."
        raise InputError(message, Position(source.file))
    program = session.open(source)
    try:
        composer, warnings = choose(session, program, request)
        blank, solved = composer.text(), composer.solution()
        try:
            standard = standard_of(read_exercise(parse_document(blank, _DRAFT)))
        except InputError as error:
            raise InputError(f"this exercise cannot be set: {error.message}") from None
        for answer in composer.answers.values():
            _require_hidden(answer, standard.program)
        marker = Marker(session, standard, parse_document(solved, THEIRS))
        warnings += _tried(marker)
        arguments = [] if request.any_proof else list(_arguments(marker))
    finally:
        session.release()
    unsealed = parse_document(blank + closing_section(arguments))
    closing = closing_section([*arguments, *seal_of(unsealed)])
    return Sheet(blank + closing, solved + closing, tuple(warnings))


def _tried(marker: Marker) -> Iterator[str]:
    """Marks the source's own proofs. Yields warnings, and raises if the exercise cannot be done."""
    for task in marker.exercise.tasks:
        if not (mark := marker.mark(task)).faults:
            continue
        fault = mark.deciding[0]
        if task.values is not None:
            yield f"the solution's values for `{task.name}` would earn nothing: {fault.message}"
            continue
        if fault.offence not in (Offence.CITATION, Offence.AUTO):
            raise InputError(
                f"the proof of `{mark.name}` does not hold with just what the exercise grants "
                f"({fault.message.rstrip('.')}). Set that result on its own, or with fewer limits."
            )
        yield (
            f"the source's own proof of `{mark.name}` would earn nothing ({fault.offence}: "
            f"{fault.message.rstrip('.')}). Make sure that there is another."
        )


def _arguments(marker: Marker) -> Iterator[str]:
    for task in marker.exercise.tasks:
        if task.values is None:
            model, blank = (
                each.by_name[task.name] for each in (marker.program, marker.standard.program)
            )
            yield argument_for(marker.session, model, blank).line(task.name)


def choose(session: Session, program: Program, request: Request) -> tuple[Composer, list[str]]:
    """What to ask and to grant, and warnings. Only what holds in the source is either."""
    answers = {name: _answer(program.document, name) for name in request.find}
    refute = _chosen(program, request.refute)
    prove = [each for each in _chosen(program, request.prove) if each not in refute]
    if not prove and not refute:
        raise InputError("name a step or a result to set, as in `proofcheck exercise exp3 2.3`.")
    examples = {entry.name: _breaking_values(session, entry) for entry in refute}
    for entry in prove:
        if not _holds(session, entry) or entry.granted:
            message = (
                f"`{entry.name}` is not proved here, so it may be impossible. `proofcheck check` "
                "says why. To ask for a counterexample to it, use `--refute`."
            )
            raise InputError(message, entry.position)
    for name in answers:
        if not any(name in names_behind(each) for each in prove):
            raise InputError(f"no result that is set mentions `{name}`, so any answer would do.")
    grant, warnings = set(), []
    for entry in _earlier(session, program, [*prove, *refute]):
        if any(_reveals(entry, each) for each in answers.values()):
            continue
        if _holds(session, entry):
            grant.add(entry.name)
        else:
            warnings.append(f"`{entry.name}` is not proved in the source, so it is not granted.")
    names = {each.name for each in prove}
    return Composer(program, request, names, examples, grant, answers), warnings


def _chosen(program: Program, wanted: Sequence[str]) -> list[Entry]:
    for each in wanted:
        if all(entry.kind == "definition" for entry in program.select([each])):
            raise InputError(f"`{each}` has no written proof: the checker shows it by itself.")
    return [each for each in program.select(wanted) if wanted and each.kind != "definition"]


def _holds(session: Session, entry: Entry) -> bool:
    """What the source itself grants is its author's word, and is passed on."""
    result = session.result(entry)
    return result.verdict is Verdict.PROVED or result.proved_if_granted or result.granted


def _breaking_values(session: Session, entry: Entry) -> str:
    claim = statement_claim(entry)
    example = find_counterexample(claim, session.solver) if claim else None
    if example is None:
        message = f"the checker finds no counterexample to `{entry.name}`, so there may be none."
        raise InputError(message, entry.position)
    values = [f"{name} = {value}" for name, value in example.values.items()]
    return ", ".join(values) or NO_VALUES


def _earlier(session: Session, program: Program, tasks: Sequence[Entry]) -> Iterator[Entry]:
    """The results that the exercise may grant."""
    first, last = min(each.number for each in tasks), max(each.number for each in tasks)
    # The library stays in scope up to the first task, but without its file's givens and standing.
    is_in_scope = program in library_programs() and not program.entries[last].outer.givens
    # An algorithm may be shown to be defined by lemmas that come after it.
    definitions = (each for each in program.entries[:last] if each.kind == "definition")
    supports = {name for each in definitions for name in session.result(each, root=False).uses}
    imported = (each for each in program.imported.values() if each.kind != "definition")
    yield from (each for each in imported if is_private(each))
    for entry in program.entries:
        is_earlier = entry.number < last and not (is_in_scope and entry.number < first)
        is_needed = is_earlier or (entry.number > last and entry.name in supports)
        if entry.kind != "definition" and entry not in tasks and is_needed:
            yield entry


def _answer(source: tree.Document, name: str) -> tree.Define:
    definitions = {item.name: item for item in source.items if isinstance(item, tree.Define)}
    if name not in definitions:
        hint = did_you_mean(name, definitions)
        message = f"there is no `define {name} = ...` whose value could be asked for.{hint}"
        raise InputError(message, Position(source.file))
    return definitions[name]


def _spells_out(text: ex.Expr, answer: tree.Define) -> bool:
    """A lone name or numeral stands in too many places to tell anything."""
    return bool(ex.children(answer.body)) and answer.body in ex.walk(text)


def _reveals(entry: Entry, answer: tree.Define) -> bool:
    """A result about the answer would be false of a wrong one, so that cannot be granted either."""
    is_about = answer.name in names_behind(entry)
    return is_about or any(_spells_out(spelled_out(part), answer) for part in entry.stated)


def _require_hidden(answer: tree.Define, program: Program) -> None:
    blank = program.document
    forms = [claim.statement for each in program.entries for claim in claims_of(each).values()]
    texts = [
        spelled_out(form) for form in (*forms, *(f for e in program.entries for f in e.stated))
    ]
    texts += [line.statement for lemma in blank.lemmas for line in stated_lines(lemma.proof)]
    texts += [item.statement for item in blank.items if isinstance(item, tree.Assume)]
    texts += [item.body for item in blank.items if isinstance(item, tree.Define)]
    hints = (each.markdown for each in blank.blocks if isinstance(each, tree.Aside))
    is_hinted = bool(ex.children(answer.body)) and any(show(answer.body) in each for each in hints)
    if is_hinted or any(_spells_out(text, answer) for text in texts):
        raise InputError(
            f"the exercise would show `{show(answer.body)}`, which is the answer. Write "
            f"`{answer.name}` for it in the source, or use `--level proof` and no hints."
        )
