"""Checks the text in an editor, and tells what it finds as soon as it finds it."""

from collections.abc import Generator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace

from proofcheck.checking import wording
from proofcheck.checking.results import Checked, Failure
from proofcheck.checking.session import Session
from proofcheck.program.entries import Entry
from proofcheck.report.material import Material
from proofcheck.site.browser.completion import completions
from proofcheck.site.browser.margin import (
    Data,
    Note,
    Outcome,
    fault_note,
    line_in,
    look,
    margin_json,
)
from proofcheck.site.browser.markup import html_of
from proofcheck.site.browser.preview import preview
from proofcheck.syntax.documents import parse_document
from proofcheck.syntax.errors import InputError
from proofcheck.teaching.exercises import GRADES, offered_values
from proofcheck.teaching.grading.marking import Marker
from proofcheck.teaching.grading.marks import Marked
from proofcheck.teaching.grading.recovering import Slip, readable_part
from proofcheck.teaching.grading.standard import sealed_standard
from proofcheck.teaching.grading.submissions import THEIRS
from proofcheck.teaching.hints import hints_for

# Work is counted, so a slow device gives the verdicts of a fast one. Only the page has a clock.
UNTIMED_SECONDS = 24 * 60 * 60


@dataclass(frozen=True)
class Job:
    """The `text` of a proof `file`, or of work on the exercise whose `blank` copy is given.

    The result at the `cursor`'s line comes first. `hint` is a result's name and a grade. In an
    exercise a missing citation is looked for only once it `suggests`, as a hint makes it do.
    A puzzle `hides_verdicts` until the student asks for them.
    """

    text: str
    file: str = THEIRS
    blank: str = ""
    cursor: int = 0
    hint: Sequence[str] = ()
    suggests: bool = False
    hides_verdicts: bool = False


def check_events(session: Session, job: Job, in_haste: bool = False) -> Generator[Data, None, None]:
    """Every verdict is told before the slow search for missing citations starts.

    A check `in_haste` tells them before the other long searches too, and again after those.
    """
    try:
        session.suggest = False
        if job.hides_verdicts:
            with session.hastily():
                document = parse_document(job.text, job.file)
                material = Material(session.check(document))
                yield from first_view(material, job.text, verdicts=False)
            return
        with session.hastily() if in_haste else nullcontext():
            check = _Check(session, job)
            yield from check.events()
            is_final = not session.has_put_off
        session.suggest = check.lacks_reasons and (job.suggests or not job.blank)
        if session.suggest and is_final:
            yield {"type": "searching"}
        if session.suggest or not is_final:
            session.release()
            yield from _Check(session, replace(job, hint=()) if is_final else job).events()
        session.end_version()
    except InputError as error:
        is_here = error.position.file == (THEIRS if job.blank else job.file)
        line, message = (error.position.line, error.message) if is_here else (0, str(error))
        place = f"Line {line}" if line else "The file"
        notes = [fault_note("unreadable", line, message)]
        yield _verdict("unreadable", f"{place} cannot be read", notes) | {"is_read": False}
    finally:
        session.release()


def first_view(material: Material, text: str, verdicts: bool) -> list[Data]:
    """What a page shows of a proof, with this `text` in its editor, until its own check is done."""
    checked = material.checked
    outcomes = {each.name: Outcome(material, checked.document, each) for each in checked.results}
    document = parse_document(text)
    results = [{"name": each.name, "line": each.position.line} for each in document.lemmas]
    return [
        {"type": "opened", "results": results},
        {"type": "completions", **completions(checked.program, lambda entry, name: True)},
        {"type": "preview", "parts": preview(material, document, outcomes, verdicts)},
    ]


def _verdict(status: str, summary: str, notes: Sequence[Note]) -> Data:
    found = {"summary": summary, "notes": margin_json(notes), "is_read": True, "is_final": True}
    return {"type": "verdict", **look(status), **found}


class _Check:
    """An exercise is marked as `grade` marks it, against the lecturer's blank copy."""

    def __init__(self, session: Session, job: Job) -> None:
        self.session, self.job = session, job
        self.marker: Marker | None = None
        self.slips: list[Slip] = []
        if job.blank:
            self.document, self.slips = readable_part(job.text, THEIRS)
            standard = sealed_standard(job.blank)
            self.marker = Marker(session, standard, self.document, self.slips, UNTIMED_SECONDS)
            self.program = self.marker.program
        else:
            self.document = parse_document(job.text, job.file)
            self.program = session.open(self.document)
        self.tasks = {e.name: e for e in self.marker.exercise.tasks} if self.marker else {}
        self.material = Material(Checked(self.program, ()))
        self.outcomes: dict[str, Outcome] = {}

    @property
    def lacks_reasons(self) -> bool:
        outcomes = (each for each in self.outcomes.values() if not each.lacks_a_line)
        failures = (failure for each in outcomes for failure in each.result.failures)
        return any(each.kind != "open" and not each.counterexample for each in failures)

    def events(self) -> Generator[Data, None, None]:
        entries = self.program.select()
        if self.marker:
            entries = [each for each in entries if each.kind != "definition"]
        listed = [entry for entry in entries if not self._is_given(entry)]
        yield {"type": "opened", "results": [self._listing(each) for each in listed]}
        if slips := self._slips():
            yield {"type": "slips", "notes": margin_json(slips)}
        for entry in sorted(listed, key=lambda each: not self._has_cursor(each)):
            yield {"type": "working", "name": entry.name}
            yield {"type": "result", **self._outcome(entry).to_json()}
        verdict = self._marks() if self.marker else self._tally(entries)
        yield verdict | {"is_final": not self.session.has_put_off}
        if self.job.hint:
            yield self._hint(*self.job.hint)
        for entry in entries:
            self._outcome(entry)
        yield {"type": "completions", **completions(self.program, self._may_cite)}
        yield {"type": "preview", "parts": preview(self.material, self.document, self.outcomes)}

    def _is_given(self, entry: Entry) -> bool:
        """A result that is asked for gets its mark, even if the student's text grants it."""
        return self.marker is not None and entry.granted and entry.name not in self.tasks

    def _listing(self, entry: Entry) -> Data:
        """A result that is to be refuted begins at the line for its values, above its own."""
        values = offered_values(self.document).get(entry.name) if self.marker else None
        line = values.position.line if values else line_in(self.document, entry)
        return {"name": entry.name, "line": line, "is_task": entry.name in self.tasks}

    def _has_cursor(self, entry: Entry) -> bool:
        return entry.position.line <= self.job.cursor <= entry.source.end_line

    def _outcome(self, entry: Entry) -> Outcome:
        if entry.name not in self.outcomes:
            task = self.tasks.get(entry.name)
            result = self.session.result(entry, root=not self.marker or task is not None)
            mark = self.marker.mark(task) if self.marker and task else None
            is_to_refute = task is not None and task.values is not None
            outcome = Outcome(self.material, self.document, result, mark, is_to_refute)
            self.outcomes[entry.name] = outcome
        return self.outcomes[entry.name]

    def _marks(self) -> Data:
        assert self.marker is not None
        marks = (self.outcomes[name].mark for name in self.tasks)
        marked = Marked(THEIRS, tuple(filter(None, marks)))
        told = {fault.line for mark in marked.marks for fault in mark.faults}
        return _verdict(
            marked.shown, marked.tally, [e for e in self._slips() if e.line not in told]
        )

    def _slips(self) -> list[Note]:
        """The lines of an exercise that were left out, since they cannot be read.

        Only a result's first is told: without that line, the rest of a chain makes no sense either.
        """
        firsts = {each.owner: each for each in reversed(self.slips)}
        later = [e.error for e in self.slips if e.owner and e is not firsts[e.owner]]
        errors = [e for e in self.marker.work.errors if e not in later] if self.marker else []
        return [fault_note("unreadable", each.position.line, each.message) for each in errors]

    def _tally(self, entries: list[Entry]) -> Data:
        checked = self.session.collect(self.program, entries)
        # Such as a hypothesis that has no value, or a result of an imported file.
        notes = [
            fault_note(failure.status, *self._placed(failure))
            for each in checked.imported
            for failure in each.failures
        ]
        return _verdict(checked.verdict, wording.tally(checked.results), notes)

    def _placed(self, failure: Failure) -> tuple[int, str]:
        if failure.position.file == self.document.file:
            return failure.position.line, failure.message
        return 0, wording.failure_lines(failure)[0]

    def _hint(self, name: str, grade: str) -> Data:
        assert self.marker is not None
        blank, result = self.marker.exercise.document, self.outcomes[name].result
        hints = hints_for(blank, self.tasks[name], result, grade)
        blocks = tuple(block for each in hints for block in self.material.prose.blocks(each))
        is_last = grade == GRADES[-1] or self.outcomes[name].is_to_refute
        more = None if is_last else GRADES[GRADES.index(grade) + 1]
        return {"type": "hint", "name": name, "html": html_of(blocks), "next": more}

    def _may_cite(self, entry: Entry, name: str) -> bool:
        """A student's own lemma is held to the limits of the result that it is written for."""
        if self.marker is None:
            return True
        tasks = list(self.tasks.values())
        below = (e for e in tasks if self.program.by_name[e.name].number >= entry.number)
        return self.marker.may_cite(next(below, tasks[-1]), name)
