"""What an attempt shows on its own, as a `Result` that still lacks its final verdict."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from proofcheck.checking.explain import STILL_OPEN, Explainer
from proofcheck.checking.results import Failure, LineResult, Result, UnneededCitation, Verdict
from proofcheck.kernel import Theorem
from proofcheck.program import forms as fm
from proofcheck.program.reading.proofs import ProofLine
from proofcheck.program.translation.statements import statement_term
from proofcheck.prover.proofs.attempts import Attempt
from proofcheck.prover.proofs.citations import fact_term
from proofcheck.syntax import expressions as ex

ENGINES = ("SymPy", "Z3")


def findings(explainer: Explainer) -> Result:
    attempt = explainer.attempt
    entry, checker = attempt.entry, attempt.checker
    undefined = [(duty, explainer.of_duty(duty)) for duty in checker.duties if not duty.theorem]
    failures = [failure for _, failure in undefined]
    # A line whose text has no value is not blamed a second time for being unproved.
    blamed = {duty.claim_at: failure for duty, failure in undefined}
    blamed |= {duty.claim_at: failure for duty, failure in undefined if failure.counterexample}

    def line_result(
        line: ProofLine, theorems: Iterable[Theorem | None], failure: Failure | None
    ) -> LineResult:
        shown = [theorem for theorem in theorems if theorem]
        return LineResult(
            kind=line.kind,
            position=line.position,
            statement=line.written,
            reasons=line.reasons,
            verdict=failure.verdict if failure else Verdict.PROVED,
            engines=_engines(shown),
            uses=tuple(
                dict.fromkeys(
                    used.name for theorem in shown for used in attempt.results_behind(theorem)
                )
            ),
            scope=line.scope,
            theorems=tuple(shown),
            failure=failure,
        )

    lines = []
    for outcome in checker.lines:
        failure = blamed.get(outcome.line.claim_at)
        if outcome.theorem is None and not (failure and failure.counterexample):
            failures.append(failure := explainer.of_line(outcome))
        line = line_result(outcome.line, [outcome.theorem], failure)
        closed_by = tuple(dict.fromkeys(outcome.trace.closed)) if outcome.theorem else ()
        in_vain = tuple(outcome.trace.failed.items())
        lines.append(replace(line, found=outcome.found, closed_by=closed_by, tried_in_vain=in_vain))
    if checker.duties:
        # One line stands for all the definedness obligations. Its statement is the first of them.
        at, first = entry.position, checker.duties[0].duty.condition
        defined = ProofLine("defined", at, at, first, entry, entry.scope, fm.TRUE)
        theorems = (outcome.theorem for outcome in checker.duties)
        lines.append(line_result(defined, theorems, undefined[0][1] if undefined else None))
    if entry.is_open and entry.defines:
        failures.append(Failure("open", entry.position, ex.Name(entry.defines.name), STILL_OPEN))
    everything = [*filter(None, [attempt.theorem]), *attempt.theorems]
    distinct = {(failure.position, failure.message): failure for failure in failures}
    return Result(
        entry=entry,
        name=entry.name,
        verdict=Verdict.UNDECIDED,
        uses=tuple(used.name for used in attempt.uses),
        engines=_engines(everything),
        lines=tuple(lines),
        failures=tuple(sorted(distinct.values(), key=lambda failure: failure.position)),
        unneeded=tuple(_unused(attempt)),
        theorems=tuple(everything),
    )


def _engines(theorems: Sequence[Theorem]) -> tuple[str, ...]:
    return tuple(name for name in ENGINES if any(name in theorem.trusts for theorem in theorems))


def _unused(attempt: Attempt) -> Iterator[UnneededCitation]:
    """A citation that its line does not need is worth a notice, but it is no fault."""
    for outcome in attempt.checker.lines:
        line = outcome.line
        if outcome.theorem is None or outcome.found:
            continue
        own = [duty.theorem for duty in attempt.checker.duties if duty.claim_at == line.claim_at]
        used = outcome.theorem.hypotheses.union(*(theorem.hypotheses for theorem in own if theorem))
        typed = {reason.name for reason in line.reasons}
        # A lemma may have been used in its stronger form.
        typed -= {result.name for result in attempt.results_behind(outcome.theorem)}
        offered = [(use.entry.name, statement_term(use.entry)) for use in line.resolved.results]
        offered += [(fact.name, fact_term(fact)) for fact in line.scope.hypotheses if fact.name]
        for name, statement in dict.fromkeys(offered):
            if name in typed and statement not in used:
                yield UnneededCitation(line.position.line, name)
