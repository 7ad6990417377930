"""What an attempt shows on its own, as a `Result` that still lacks its final verdict."""

from collections.abc import Iterator

from proofcheck.checking.engine_obligations import obligations_of
from proofcheck.checking.explain import STILL_OPEN, Explainer
from proofcheck.checking.results import Failure, LineResult, Result, Verdict
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import INT
from proofcheck.language.statements import conclusion_of, hypotheses_of, sentence
from proofcheck.prover.proofs.attempts import Attempt
from proofcheck.prover.proofs.checker import LineOutcome, NeedOutcome
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.printer import Printer, show

ENGINES = ("SymPy", "Z3")


def findings(explainer: Explainer, keep_obligations: bool) -> Result:
    attempt = explainer.attempt
    entry, checker = attempt.entry, attempt.checker
    undefined = [(each, explainer.of_need(each)) for each in checker.needs if not each.theorem]
    failures = [failure for _, failure in undefined]
    # A line whose text has no value is not blamed a second time for being unproved.
    blamed = {each.claim_at: failure for each, failure in undefined}
    lines = []
    for outcome in checker.lines:
        failure = blamed.get(outcome.line.claim_at)
        if outcome.theorem is None and not (failure and failure.counterexample):
            failures.append(failure := explainer.of_line(outcome))
        lines.append(_line_result(attempt, outcome, failure, keep_obligations))
    if checker.needs:
        lines.append(
            _defined(
                attempt, checker.needs, undefined[0][1] if undefined else None, keep_obligations
            )
        )
    if isinstance(entry.source, tree.Define) and ex.has_hole(entry.source.body):
        failures.append(Failure("open", entry.position, entry.source.name, STILL_OPEN))
    everything = [attempt.theorem, *(each.theorem for each in checker.lines), *attempt.obligations]
    distinct = {(each.position, each.message): each for each in failures}
    hypotheses = hypotheses_of(entry)
    integers = tuple(each.name for each in entry.scope.givens if each.type is INT)
    stated = [f"integer {', '.join(integers)}"] * bool(integers) + list(map(show, hypotheses))
    given = f", given {'; '.join(stated)}" if stated else ""
    return Result(
        name=entry.name,
        kind=entry.kind,
        step=entry.step,
        position=entry.position,
        statement=sentence(entry, Printer()) + given,
        conclusion=conclusion_of(entry) if entry.opened else None,
        hypotheses=hypotheses,
        verdict=Verdict.UNDECIDED,
        integers=integers,
        own_hypotheses=len(entry.scope.hypotheses) - len(entry.outer.hypotheses),
        uses=tuple(each.name for each in attempt.uses),
        engines=_engines(*everything),
        lines=tuple(lines),
        failures=tuple(sorted(distinct.values(), key=lambda each: each.position)),
        notices=tuple(_unused(attempt)),
        obligations=obligations_of(entry.scope, everything) if keep_obligations else (),
        granted=entry.granted,
        source=entry.source,
        claim=explainer.claims.get(entry.position),
    )


def _engines(*theorems: Theorem | None) -> tuple[str, ...]:
    return tuple(name for name in ENGINES if any(name in each.trusts for each in theorems if each))


def _line_result(
    attempt: Attempt, outcome: LineOutcome, failure: Failure | None, keep_obligations: bool
) -> LineResult:
    line, theorem = outcome.line, outcome.theorem
    return LineResult(
        kind=line.kind,
        position=line.position,
        statement=line.written,
        reasons=line.reasons,
        verdict=failure.verdict if failure else Verdict.PROVED,
        engines=_engines(theorem),
        uses=tuple(each.name for each in attempt.results_behind(theorem)) if theorem else (),
        obligations=obligations_of(line.place.scope, [theorem]) if keep_obligations else (),
        failure=failure,
        found=outcome.found,
    )


def _defined(
    attempt: Attempt, needs: list[NeedOutcome], failure: Failure | None, keep_obligations: bool
) -> LineResult:
    """One line for all the result's definedness obligations; its statement is the first of them."""
    theorems = [each.theorem for each in needs]
    used = (
        each.name for theorem in theorems if theorem for each in attempt.results_behind(theorem)
    )
    return LineResult(
        kind="defined",
        position=attempt.entry.position,
        statement=needs[0].need.condition,
        reasons=(),
        verdict=failure.verdict if failure else Verdict.PROVED,
        engines=_engines(*theorems),
        uses=tuple(dict.fromkeys(used)),
        obligations=obligations_of(attempt.entry.scope, theorems) if keep_obligations else (),
        failure=failure,
    )


def _unused(attempt: Attempt) -> Iterator[str]:
    """A citation that its line does not need is worth a notice, but it is no fault."""
    for outcome in attempt.checker.lines:
        line = outcome.line
        if outcome.theorem is None or outcome.found:
            continue
        own = [each.theorem for each in attempt.checker.needs if each.claim_at == line.claim_at]
        used = outcome.theorem.hypotheses.union(*(each.hypotheses for each in own if each))
        written = {reason.name for reason in line.reasons}
        offered = [(each.entry.name, each.entry.statement) for each in line.resolved.results]
        offered += [(each.name, each.term) for each in line.place.scope.hypotheses if each.name]
        for name, statement in offered:
            if name in written and statement not in used:
                yield f"line {line.position.line}: `{name}` is cited but not needed."
