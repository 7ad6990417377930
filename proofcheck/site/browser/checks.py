"""Checks the text in an editor, and tells what it finds as soon as it finds it."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace

from proofcheck.checking import wording
from proofcheck.checking.results import Checked, Failure
from proofcheck.checking.session import Session
from proofcheck.checking.validation import read, validate
from proofcheck.program.entries import Entry
from proofcheck.program.imports import from_texts
from proofcheck.report.material import Material
from proofcheck.site.browser.completion import completions
from proofcheck.site.browser.margin import (
    Data,
    Note,
    Outcome,
    error_note,
    fault_note,
    line_in,
    look,
    margin_json,
)
from proofcheck.site.browser.markup import html_of
from proofcheck.site.browser.preview import preview
from proofcheck.syntax.documents import parse_despite_errors, parse_document
from proofcheck.syntax.errors import InputError, gathered
from proofcheck.teaching.exercises import GRADES, offered_values
from proofcheck.teaching.grading.marking import Marker
from proofcheck.teaching.grading.marks import Marked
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
    A puzzle `hides_verdicts` until the student asks for them. `imports` has the lecturer's
    own files, by their names.
    """

    text: str
    file: str = THEIRS
    blank: str = ""
    cursor: int = 0
    hint: Sequence[str] = ()
    suggests: bool = False
    hides_verdicts: bool = False
    imports: Mapping[str, str] = field(default_factory=dict)


def check_events(session: Session, job: Job, in_haste: bool = False) -> Generator[Data, None, None]:
    """Every verdict is told before the slow search for missing citations starts.

    A check `in_haste` tells them before the other long searches too, and again after those.
    """
    try:
        session.suggest = False
        if job.hides_verdicts:
            with session.hastily():
                document = parse_despite_errors(job.text, job.file)
                program = session.admit(validate(document, from_texts(job.imports)))
                material = Material(session.collect(program, program.select()))
                session.end_version()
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
        yield _unreadable(error.errors, THEIRS if job.blank else job.file)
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


def _unreadable(errors: Sequence[InputError], file: str) -> Data:
    first = errors[0].position
    place = f"Line {first.line}" if first.line and first.file == file else "The file"
    summary = f"{place} cannot be read" + (f" ({len(errors)} errors in all)" if errors[1:] else "")
    notes = [error_note(error, file) for error in errors]
    return _verdict("unreadable", summary, notes) | {"is_read": False}


class _Check:
    """An exercise is marked as `grade` marks it, against the lecturer's blank copy."""

    def __init__(self, session: Session, job: Job) -> None:
        self.session, self.job = session, job
        self.marker: Marker | None = None
        self.document = parse_despite_errors(job.text, THEIRS if job.blank else job.file)
        self.errors: Sequence[InputError] = ()
        if job.blank:
            standard = sealed_standard(job.blank)
            self.marker = Marker(session, standard, self.document, UNTIMED_SECONDS)
            self.program, self.errors = self.marker.program, self._errors_of_work(self.marker)
        else:
            reading = read(self.document, from_texts(job.imports))
            if reading.errors and not reading.program.select():
                raise gathered(reading.errors)
            self.program, self.errors = session.admit(reading.program), reading.errors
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
        yield {"type": "opened", "results": self._listings(listed)}
        if self.errors:
            yield {"type": "slips", "notes": margin_json(self._error_notes())}
        for entry in sorted(listed, key=lambda each: not self._has_cursor(each)):
            yield {"type": "working", "name": entry.name}
            yield {"type": "result", **self._outcome(entry).to_json()}
        verdict = self._marks() if self.marker else self._tally(entries)
        yield verdict | {"is_final": not self.session.has_put_off}
        if not verdict["is_read"]:
            return  # The page keeps the preview and the completions of the last whole text.
        if self.job.hint:
            yield self._hint(*self.job.hint)
        for entry in entries:
            self._outcome(entry)
        yield {"type": "completions", **completions(self.program, self._may_cite)}
        yield {"type": "preview", "parts": preview(self.material, self.document, self.outcomes)}

    def _is_given(self, entry: Entry) -> bool:
        """A result that is asked for gets its mark, even if the student's text grants it."""
        return self.marker is not None and entry.granted and entry.name not in self.tasks

    def _listings(self, entries: list[Entry]) -> list[Data]:
        """A result of a proof that gets no verdict, because of an error, keeps its button."""
        listings = [self._listing(entry) for entry in entries]
        if self.marker or not self.errors:
            return listings
        lines = {lemma.name: lemma.position.line for lemma in self.document.lemmas}
        for skipped in self.document.skipped:
            if skipped.owner and skipped.keyword not in ("define", None):
                lines[skipped.owner] = skipped.position.line
        for name in lines.keys() - self.program.by_name.keys():
            listings.append({"name": name, "line": lines[name], "is_task": False})
        return sorted(listings, key=lambda listing: listing["line"])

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
            marked.shown, marked.tally, [e for e in self._error_notes() if e.line not in told]
        )

    def _errors_of_work(self, marker: Marker) -> list[InputError]:
        """Only a result's first: without that line, the rest of a chain makes no sense either."""
        skipped = self.document.skipped
        firsts = {each.owner: each for each in reversed(skipped)}
        later = [each.error for each in skipped if each.owner and each is not firsts[each.owner]]
        return [error for error in marker.work.errors if error not in later]

    def _error_notes(self) -> list[Note]:
        return [error_note(error, self.document.file) for error in self.errors]

    def _tally(self, entries: list[Entry]) -> Data:
        if self.errors:
            return _unreadable(self.errors, self.document.file)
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
