"""The definedness obligations of a file's text, each with the part that it is about."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from proofcheck.certify import demands
from proofcheck.certify.algorithms import draws_of, is_distribution
from proofcheck.certify.obligations import Obligation, Obligations
from proofcheck.certify.operators import unfolded
from proofcheck.certify.shapes import between, closed
from proofcheck.kernel.terms import Declined, Term, operands
from proofcheck.program import forms as fm
from proofcheck.program.entries import Entry
from proofcheck.program.forms import Algorithm, Definition, Process, Quantity, lead_of
from proofcheck.program.memoizing import memoize
from proofcheck.program.scope import Hypothesis, Opened, Scope
from proofcheck.program.transforms import has_terms
from proofcheck.program.translation import records
from proofcheck.program.translation.denotations import TRANSLATOR, term_of
from proofcheck.program.translation.readback import read_back, with_usual_names
from proofcheck.program.translation.statements import introduced_term
from proofcheck.program.translation.translator import too_large
from proofcheck.program.writing import written, written_optimum
from proofcheck.syntax import expressions as ex


@dataclass(frozen=True)
class Duty:
    """An obligation of one of the `forms`, which may be shown from the hypotheses of `scope`.

    It may be `stated` as a form, if it belongs to a whole line and to no part of one.
    """

    scope: Scope
    obligation: Obligation
    forms: Sequence[fm.Form]
    stated: fm.Form | None = None

    @cached_property
    def part(self) -> fm.Form:
        """The smallest part of the text that raises the obligation."""
        origin, found, candidates = _origin(self.obligation), self.forms[0], self.forms
        while inner := next((form for form in candidates if origin in self._origins(form)), None):
            found = inner
            if isinstance(inner, fm.Under):
                candidates = (*inner.changes, inner.body)
            else:
                candidates = fm.children(inner)
        return found

    def _origins(self, form: fm.Form) -> list[tuple[Term, Term]]:
        return list(map(_origin, obligations_of(self.scope, form)))

    @property
    def condition(self) -> ex.Expr:
        """What the part needs, in the author's notation."""
        part = self.part
        if self.stated:
            return written(self.stated)
        if isinstance(part, fm.Reduce):
            return written(has_terms(part))
        if isinstance(part, fm.Optimum) and operands(self.obligation.condition, "not"):
            return ex.Call("exists", (written_optimum(part),))
        if isinstance(part, fm.Under):
            for still_holds in (replace(part, body=fact, source=None) for fact in part.hypotheses):
                if term_of(still_holds) is unfolded(with_usual_names(self.obligation.condition)):
                    return written(still_holds)
        if isinstance(part, fm.Use) and (lead := lead_of(part.symbol)):
            # A state that is written one round ahead has the author's rounds.
            rounds = part.symbol.parameters[0]
            sides = (rounds.low, part.arguments[0], rounds.high)
            if with_usual_names(self.obligation.condition) is between(*map(TRANSLATOR.core, sides)):
                as_written = tuple(written(fm.shifted(side, lead)) for side in sides)
                return ex.Compare(as_written, ("<=", "<="))
        return read_back(self.scope, self.obligation.condition)


def _origin(obligation: Obligation) -> tuple[Term, Term]:
    return with_usual_names(obligation.part), with_usual_names(obligation.condition)


def obligations_of(scope: Scope, form: fm.Form, is_statement: bool = False) -> Obligations:
    if not form.partial:
        return ()
    definedness = records.definedness_of(scope.preamble)
    text = (TRANSLATOR.core(form), records.uses_of([form]), records.own_givens(scope))
    try:
        return demands.of_statement(*text, definedness) if is_statement else definedness.of(*text)
    except Declined:
        raise too_large(form) from None


def duties_in(scope: Scope, form: fm.Form) -> list[Duty]:
    return _duties(scope, obligations_of(scope, form), [form])


def _duties(
    scope: Scope, obligations: Iterable[Obligation], forms: Sequence[fm.Form]
) -> list[Duty]:
    return [Duty(scope, obligation, forms) for obligation in obligations]


def statement_duties(scope: Scope, opened: Opened) -> list[Duty]:
    obligations = obligations_of(scope, opened.statement, is_statement=True)
    return _duties(scope, obligations, [opened.statement])


def premise_duties(scope: Scope, opened: Opened) -> list[Duty]:
    """Those of a statement's ranges and premises. Its proof sees to those of its target."""
    if not any(isinstance(item, Hypothesis) and item.form.partial for item in opened.introductions):
        return []
    introduced = [introduced_term(item) for item in opened.introductions]
    needs = obligations_of(scope, opened.target)
    of_target = {closed(obligation.term, introduced) for obligation in needs}
    duties = statement_duties(scope, opened)
    return [duty for duty in duties if duty.obligation.term not in of_target]


@memoize
def declared_duties(entry: Entry) -> list[Duty]:
    """Those of the entry's own hypotheses, and of what it defines."""
    duties = [duty for scope, premise in entry.premises for duty in duties_in(scope, premise.form)]
    scope, declared = entry.scope, entry.defines
    definedness = records.definedness_of(scope.preamble)
    try:
        if isinstance(declared, Definition):
            obligations = demands.of_recursion(records.definition_of(declared), definedness)
            duties += _duties(scope, obligations, [declared.body])
        elif isinstance(declared, Algorithm):
            obligations = demands.of_lines(records.algorithm_of(declared), definedness)
            duties += _duties(scope, obligations, records.texts_of(declared))
            duties += _of_joint_chances(scope, declared.process)
        elif entry.process and scope.algorithm:
            duties += _of_draws(scope, scope.algorithm, entry.process)
    except Declined:
        raise too_large(replace(fm.TRUE, position=entry.position)) from None
    return duties


def _of_draws(scope: Scope, algorithm: Algorithm, process: Process) -> list[Duty]:
    """A draw is blamed as a whole if its chances may be no distribution."""
    record, definedness = records.algorithm_of(algorithm), records.definedness_of(scope.preamble)
    conditions = (is_distribution(record, line) for line in draws_of(record))
    by_condition = dict(zip(conditions, process.draws, strict=False))
    duties = []
    for obligation in demands.of_draws(record, definedness):
        if drawn := by_condition.get(obligation.condition):
            part = replace(fm.entry_of(drawn.quantity), position=drawn.quantity.position)
            stated = fm.ForAll(algorithm.round, drawn.condition)
            duties.append(Duty(scope, obligation, [part], stated))
        else:
            duties.append(Duty(scope, obligation, records.texts_of(algorithm)))
    return duties


def _of_joint_chances(scope: Scope, process: Process | None) -> list[Duty]:
    """A run works out a later draw's chances after each earlier choice, however unlikely."""
    if process is None or len(process.draws) < 2:
        return []
    joint = process.distribution
    assert isinstance(joint, Quantity) and joint.body is not None
    has_value = fm.for_all(joint.parameters, fm.Compare(joint.body, ">=", fm.ZERO))
    return duties_in(scope, fm.Always(has_value, process))


def duties_of(entry: Entry) -> list[Duty]:
    """All that must have a value for the entry to mean what it says."""
    if entry.opened and not entry.process:
        return [*declared_duties(entry), *statement_duties(entry.scope, entry.opened)]
    return declared_duties(entry)
