"""Hints in three grades: the idea, the lemma to use, and the next link.

An exercise file holds only the hints that its instructor put in. The others are read off the model
proof, if that is one of the shipped proofs, which every student has anyway.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from proofcheck.checking.results import Result
from proofcheck.program.entries import Entry
from proofcheck.program.loading import load
from proofcheck.program.reading.proofs import Goal, proof_of
from proofcheck.program.reading.reasons import DESCRIPTIONS
from proofcheck.program.writing import spelled_out
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.documents import read_document, shipped_file, shipped_names
from proofcheck.syntax.errors import Position
from proofcheck.syntax.printer import show
from proofcheck.teaching.exercises import GRADES, Task
from proofcheck.teaching.layout import Layout, case_line, induction_line

LABELS = {"idea": "The idea", "lemma": "What to use", "link": "The next line"}
_SEARCH = "try the smallest sizes, and values at the ends of their ranges."
_LACKING = {
    "idea": "this exercise gives none.",
    "lemma": "write a line with `by algebra`, and the checker will name a citation that it lacks.",
    "link": "this exercise does not give it.",
}


@dataclass(frozen=True)
class Move:
    """A line of a proof. Two lines make the same move if they have the same `goal`."""

    goal: object
    text: str
    reasons: tuple[tree.Reason, ...] = ()
    position: Position | None = None


def hints_for(document: tree.Document, task: Task, result: Result, grade: str) -> list[str]:
    """The hints up to the grade. `result` says how far the proof in the student's file has come."""
    lemma = next((each for each in document.lemmas if each.name == task.name), None)
    written = written_hints(document, lemma) if lemma else {}
    if task.values is not None:
        return [f"{LABELS['idea']}: {written.get('idea', _SEARCH)}"]
    shipped = shipped_model(result.entry)
    failing = {line.position for line in result.lines if line.failure and line.kind != "defined"}
    done = [move for move in moves(result.entry) if move.position not in failing]
    fresh = model_hints(shipped, done) if shipped else {}
    hints = []
    for each in GRADES[: GRADES.index(grade) + 1]:
        # Only the idea stays the same however far the student has come.
        choices = [written.get(each), fresh.get(each)][:: 1 if each == "idea" else -1]
        hint = next(filter(None, choices), _LACKING[each])
        hints.append(f"{LABELS[each]}: {hint}")
    return hints


def written_hints(document: tree.Document, lemma: tree.Lemma) -> dict[str, str]:
    """The `hint` blocks under the result's own block. One with no label is the idea."""
    found: dict[str, list[str]] = {}
    for text in _hint_blocks(document, lemma):
        grade = next((each for each in GRADES if text.startswith(f"{LABELS[each]}:")), "idea")
        found.setdefault(grade, []).append(text.removeprefix(f"{LABELS[grade]}:").strip())
    return {grade: "\n".join(texts) for grade, texts in found.items()}


def _hint_blocks(document: tree.Document, lemma: tree.Lemma) -> Iterator[str]:
    for block in document.blocks[_block_number(document, lemma) + 1 :]:
        if isinstance(block, tree.Formal | tree.Heading):
            return
        if isinstance(block, tree.Aside) and block.kind == "hint":
            yield block.markdown.strip()


def _block_number(document: tree.Document, lemma: tree.Lemma) -> int:
    blocks = enumerate(document.blocks)
    return next(number for number, block in blocks if block.end_line >= lemma.position.line)


def shipped_model(entry: Entry) -> Entry | None:
    """A shipped result of the same name, that says the same of the same algorithm."""
    for name in shipped_names():
        path = shipped_file(name)
        if entry.name not in path.read_text(encoding="utf-8"):
            continue
        source = read_document(path)
        if source.algorithm == entry.program.document.algorithm and not source.directives(
            "mistake"
        ):
            model = load(source).by_name.get(entry.name)
            if model and model.shape == entry.shape:
                return model
    return None


def model_hints(model: Entry, done: Sequence[Move] = ()) -> dict[str, str]:
    """The hints for someone whose proof has made the moves in `done`."""
    source = model.program.document
    assert isinstance(model.source, tree.Lemma)
    layout, reached = Layout(source), {move.goal for move in done}
    left = [move for move in moves(model) if move.goal not in reached]
    # A student who has joined the model's chain further on needs none of its earlier links.
    joined = [move for move in done if isinstance(move.goal, ex.Compare)]
    ends = {move.goal.operands[-1] for move in joined if isinstance(move.goal, ex.Compare)}
    left = [move for move in left if not _arrives_at(move, ends)] or left
    hints = {"idea": _idea(source, model.source)}
    cited = (
        reasons
        for move in left
        if (reasons := [each for each in move.reasons if each.name not in DESCRIPTIONS])
    )
    if reasons := next(cited, []):
        hints["lemma"] = f"`{layout.reasons([tree.Reason(each.name) for each in reasons])}`"
    else:
        hints["lemma"] = "nothing more has to be cited: `by algebra` does the rest."
    if left:
        reasons_text = f" by {layout.reasons(left[0].reasons)}" if left[0].reasons else ""
        hints["link"] = f"`{(left[0].text + reasons_text).strip()}`"
    return {grade: hint for grade, hint in hints.items() if hint}


def _arrives_at(move: Move, ends: set[ex.Expr]) -> bool:
    return isinstance(move.goal, ex.Compare) and move.goal.operands[-1] in ends


def _idea(source: tree.Document, model: tree.Lemma) -> str:
    """The author's own hint, or else the prose that leads up to the result's block."""
    if written := written_hints(source, model).get("idea"):
        return written
    for block in reversed(source.blocks[: _block_number(source, model)]):
        if isinstance(block, tree.Heading):
            break
        if isinstance(block, tree.Prose):
            return block.markdown.strip()
    return ""


def moves(entry: Entry) -> list[Move]:
    """The lines in the order in which one writes them, with the `let` names written out."""
    assert isinstance(entry.source, tree.Lemma)
    parts = proof_of(entry).block.parts()
    forms = {
        e.position: e.opened.statement if isinstance(e, Goal) else e.form
        for e in reversed(list(parts))
    }
    texts = {position: spelled_out(form) for position, form in forms.items() if form}
    return list(_moves(entry.source.proof, texts, "goal"))


def _moves(
    proof: Sequence[tree.Step], texts: Mapping[Position, ex.Expr], goal: object
) -> Iterator[Move]:
    for step in proof:
        match step:
            case tree.Induction():
                yield Move("induction", induction_line(step))
            case tree.By(reasons):
                yield Move(("by", goal), "", reasons, step.position)
            case tree.Chain(links):
                for link in links:
                    statement = texts.get(link.position, link.statement)
                    yield Move(statement, show(statement), link.reasons, link.position)
            case tree.Have(name, stated, inner):
                statement = texts.get(step.position, stated)
                text = f"have {f'{name}: ' if name else ''}{show(statement)}"
                yield from _headed(Move(("have", statement), text, (), step.position), inner, texts)
            case tree.Cases(cases):
                for case in cases:
                    move = Move(("case", case.condition), case_line(case), (), case.position)
                    yield from _headed(move, case.proof, texts)


def _headed(
    header: Move, proof: Sequence[tree.Step], texts: Mapping[Position, ex.Expr]
) -> Iterator[Move]:
    match proof:
        case (tree.By(reasons) as by,):
            yield Move(header.goal, header.text, reasons, by.position)
        case _:
            yield header
            yield from _moves(proof, texts, header.goal)
