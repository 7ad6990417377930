"""Judges the values that a student offers against a false statement."""

import re
from collections.abc import Iterable
from dataclasses import replace

from proofcheck.language.entries import Entry
from proofcheck.refute.answers import evaluate_at
from proofcheck.refute.confirming.judge import Truth
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.builder import plain_name
from proofcheck.syntax.claims import Claim, Setting, lemma_claims
from proofcheck.syntax.errors import InputError
from proofcheck.teaching.exercises import Task
from proofcheck.teaching.grading.marks import Fault, Mark, Status

# A comma also stands in `x[2,1]`, `max(a, b)` and `after A = 1,2`, but never before `NAME =`.
_BETWEEN = re.compile(r"[,;]\s*(?=[^\W\d][\w']*\s*(?:\[[^][]*\]\s*)?(?:=|after\b|otherwise\b))")
_EXAMPLE = "`k = 2, p[1] = 1/2`"


def mark_counterexample(task: Task, entry: Entry) -> Mark:
    def failed(status: Status, message: str) -> Mark:
        return Mark(task.name, task.lemma.step, (Fault(status, task.position.line, message),))

    if not task.values or "?" in task.values:
        return failed(
            Status.OPEN, f"this is still open: replace the `?` by values, as in {_EXAMPLE}."
        )
    try:
        values = _values(task.values)
        claim = lemma_claims(task.lemma, entry.setting)[0]
        found = evaluate_at(_relevant_part(claim, values), values)
    except InputError as error:
        return failed(Status.UNREADABLE, error.message)
    match found.truth:
        case Truth.FALSE | Truth.UNDEFINED:
            return Mark(task.name, task.lemma.step, counterexample=found.counterexample)
        case Truth.TRUE:
            return failed(Status.REFUTED, "this is no counterexample: the statement is true there.")
        case Truth.EXCLUDED:
            return failed(Status.REFUTED, f"this is no counterexample: {found.reason}.")
    return failed(Status.UNDECIDED, f"these values do not decide it: {found.reason}.")


def _values(text: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for part in _BETWEEN.split(" ".join(text.split())):
        key, _, value = part.rpartition("=")
        key = "".join(key.split())
        if not key:
            raise InputError(f"write the values as in {_EXAMPLE}.")
        if key in values:
            raise InputError(f"`{key}` is given twice.")
        values[key] = value
    return values


def _relevant_part(claim: Claim, keys: Iterable[str]) -> Claim:
    """The claim without the givens that no hypothesis ties to it, so that they need no values."""
    setting = claim.setting
    texts = [claim.statement, *claim.premises]
    texts += [bound for binder in claim.binders for bound in ex.bounds(binder)]
    names = {plain_name(key.partition("[")[0]) for key in keys}
    while True:
        names = names.union(*map(ex.free_names, texts))
        definitions = tuple(each for each in setting.definitions if each.name in names)
        variables = tuple(each for each in setting.variables if each.name in names)
        assumptions = tuple(each for each in setting.assumptions if _bears_on(each, names))
        indices = [index for each in variables for index in each.indices]
        indices += [parameter for each in definitions for parameter in each.parameters]
        reached = [*assumptions, *(bound for index in indices for bound in ex.bounds(index))]
        reached += [ex.Lambda(each.body, each.parameters) for each in definitions]
        if set(reached) <= set(texts):
            break
        texts += reached
    drawn = {line.name for line in setting.algorithm.lines} if setting.algorithm else set()
    random = ex.Expectation | ex.Probability | ex.Known
    if names & drawn or any(isinstance(part, random) for text in texts for part in ex.walk(text)):
        return claim
    return replace(claim, setting=Setting(variables, assumptions, definitions))


def _bears_on(assumption: ex.Expr, names: set[str]) -> bool:
    mentioned = ex.free_names(assumption)
    return not mentioned or bool(mentioned & names)
