"""A statement as a reader sees it: the author's text, if that reads back to the theorem's term."""

from contextlib import suppress
from dataclasses import replace

from proofcheck.certify.printer import Level
from proofcheck.certify.statements import Listing
from proofcheck.program import forms as fm
from proofcheck.program.entries import Entry
from proofcheck.program.reading.resolving import resolve
from proofcheck.program.scope import Hypothesis, Scope
from proofcheck.program.translation.denotations import TRANSLATOR, term_of
from proofcheck.program.translation.records import result_of, uses_of
from proofcheck.program.writing import in_full, written
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import NOWHERE, InputError
from proofcheck.syntax.parser import parse_expression
from proofcheck.syntax.printer import show


def shown_conclusion(entry: Entry, with_own_hypotheses: bool = False) -> ex.Expr:
    assert entry.opened is not None
    if entry.process:
        return written(entry.opened.statement)
    own = entry.scope.since(entry.outer) if with_own_hypotheses else ()
    premises = [_on_one_outcome(fact.form) for fact in own]
    return _checked(entry, fm.for_all((), _on_one_outcome(entry.opened.statement), premises))


def shown_hypothesis(hypothesis: Hypothesis, of: Entry | None = None) -> ex.Expr:
    """It is checked if it is one `of` an entry. A `process` line is shown as what it stands for."""
    form = _on_one_outcome(hypothesis.form)
    if of is None or hypothesis.process:
        return in_full(form)
    return _checked(of, form)


def _on_one_outcome(form: fm.Form) -> fm.Form:
    return form.body if isinstance(form, fm.Always) else form


def _checked(entry: Entry, form: fm.Form) -> ex.Expr:
    text = in_full(form)
    if entry.opened is None or _reads_as(entry.scope, text, form):
        return text
    result = result_of(entry)
    printer = Listing(result.setting).with_result(result).printer
    printer = printer.within(printer.scope.using(uses_of([form])))
    # As a name, it is shown letter for letter.
    return ex.Name(printer.text(TRANSLATOR.core(form), Level.FOR))


def _reads_as(scope: Scope, text: ex.Expr, form: fm.Form) -> bool:
    with suppress(InputError):
        again = resolve(replace(scope, names=scope.symbols), parse_expression(show(text), NOWHERE))
        return term_of(again) is term_of(form)
    return False
