"""Where a bound loses: the slack of each inequality in a result's chain, averaged over runs.

A link that cites a result is split among that result's own inequalities, if their slack is the
same multiple of the link's on every run. The multiple is measured, and so is never typed.
"""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from proofcheck.report import content as c
from proofcheck.report.figures.games import SEED, instance_for, setting_line
from proofcheck.report.figures.requests import Request
from proofcheck.report.material import Material
from proofcheck.report.reasons import reasons_line
from proofcheck.runs.execution.recorded import Recorded
from proofcheck.runs.execution.recorder import record_runs
from proofcheck.runs.numbers import wide
from proofcheck.runs.numbers.array_evaluator import CannotJudge, Scope
from proofcheck.runs.numbers.balls import Array
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.claims import Claim, document_claims
from proofcheck.syntax.errors import InputError

MOST_RUNS, MOST_CELLS = 100, 500_000
TOLERANCE = 1e-6
Point = Mapping[str, int]


@dataclass(frozen=True)
class _Loss:
    """The slack of a link of a lemma, on each run."""

    lemma: tree.Lemma
    link: tree.Link
    slack: Array


def gap(material: Material, request: Request) -> c.Figure:
    adversary = (*request.adversaries, "bernoulli")[0]
    instance = instance_for(request, adversary)
    affordable = min(MOST_RUNS, MOST_CELLS // (instance.rounds * instance.width))
    runs = affordable if instance.model.draw else 1
    # Other payoffs test the multiples too, since an algorithm that draws nothing has one run.
    batches = (
        record_runs(instance, runs),
        record_runs(instance_for(request, "uniform", SEED + 1), 1),
    )
    document = material.document
    meter = _Meter(batches, document_claims(document), {e.name: e for e in document.lemmas})
    lemma = meter.lemmas[request.names[0]]
    chain = max(_chains(lemma), key=lambda each: len(each.links), default=None)
    if chain is None or {link.operator for link in chain.links} - {"="} not in ({"<="}, {"<"}):
        raise InputError(f"the proof of `{lemma.name}` has no chain of `=` and `<=`.")
    first = meter.sides(lemma, chain.links[0])[0]
    last = meter.sides(lemma, chain.links[-1])[1]
    point = max(meter.points(lemma), key=lambda at: meter.total(first, lemma, at)[:runs].mean())
    start, end = (float(meter.total(side, lemma, point)[:runs].mean()) for side in (first, last))
    latex = material.compact
    bars = [c.Bar((c.Math(latex.show(first)),), 0, start, is_total=True)]
    for loss in meter.losses(lemma, chain, point, logarithmic=False):
        for part in meter.split(loss, point):
            size = float(part.slack[:runs].mean())
            reached = bars[-1].end + (size if abs(size) > TOLERANCE * abs(end) else 0)
            bars.append(c.Bar(_label(material, part), bars[-1].end, reached))
    if abs(end - bars[-1].end) > TOLERANCE * abs(end):
        bars.append(
            c.Bar(("Sampling error, in equations between expectations",), bars[-1].end, end)
        )
    bars.append(c.Bar((c.Math(latex.show(last)),), 0, end, is_total=True))
    at = [f"{latex.name(name)} = {value}" for name, value in point.items()]
    where = (", at ", c.Math(", ".join(at))) if at else ()
    method = (*setting_line(material, instance, runs), ", against ", c.Code(adversary), *where, ".")
    return c.Figure(c.Bars(tuple(bars)), ("What each inequality gives away.",), method)


def _label(material: Material, loss: _Loss) -> c.Line:
    lemma = loss.lemma
    place = f"Step {lemma.step}" if lemma.step else lemma.name
    words = (c.Link((place,), c.anchor("result", lemma.name)), " ")
    reasons = loss.link.reasons[:1]
    cited = material.by_name.get(reasons[0].name) if reasons else None
    statement = cited.conclusion if cited else None
    while isinstance(statement, ex.ForAll | ex.Logic):
        statement = statement.body if isinstance(statement, ex.ForAll) else statement.right
    formula = (": ", c.Math(material.compact.show(statement))) if statement else ()
    return (*words, *reasons_line(material, (replace(r, instance=()) for r in reasons)), *formula)


def _chains(lemma: tree.Lemma) -> list[tree.Chain]:
    return [step for step in lemma.proof if isinstance(step, tree.Chain)]


@dataclass(frozen=True)
class _Meter:
    batches: tuple[Recorded, ...]
    claims: Mapping[str, list[Claim]]
    lemmas: Mapping[str, tree.Lemma]

    def sides(self, lemma: tree.Lemma, link: tree.Link) -> tuple[ex.Expr, ...]:
        claims = (each for each in self.claims[lemma.name] if each.position == link.position)
        claim = next(claims, None)
        if claim is None or claim.premises:
            raise CannotJudge(f"the chain of `{lemma.name}` need not hold on every run")
        return ex.children(claim.statement)

    def _is_round(self, binder: ex.Binder) -> bool:
        return ex.bounds(binder) == ex.bounds(self.batches[0].instance.model.round)

    def points(self, lemma: tree.Lemma) -> list[Point]:
        """All values of the statement's indices, other than rounds."""
        binders = [each for each in self.claims[lemma.name][0].binders if not self._is_round(each)]
        spans = map(self.batches[0].instance.span, binders)
        names = [each.name for each in binders]
        return [dict(zip(names, values, strict=True)) for values in itertools.product(*spans)]

    def total(self, expr: ex.Expr, lemma: tree.Lemma, point: Point) -> Array:
        """On each run, and summed over the rounds if the lemma is about one round."""
        rounds = tuple(filter(self._is_round, self.claims[lemma.name][0].binders))
        summed = ex.Big("sum", _on_one_run(expr), rounds) if rounds else _on_one_run(expr)
        scope = Scope({name: wide.integers(value) for name, value in point.items()})
        values = (
            np.broadcast_to(batch.evaluator().number(summed, scope).floats(), (batch.count,))
            for batch in self.batches
        )
        return np.concatenate(list(values))

    def losses(
        self, lemma: tree.Lemma, chain: tree.Chain, point: Point, logarithmic: bool
    ) -> Iterator[_Loss]:
        for link in chain.links:
            if link.operator != "=":
                left, right = self.sides(lemma, link)
                if logarithmic:
                    left, right = ex.Call("log", (left,)), ex.Call("log", (right,))
                yield _Loss(lemma, link, self.total(ex.Binary("-", right, left), lemma, point))

    def split(self, loss: _Loss, point: Point) -> list[_Loss]:
        earlier = (each for each in self.lemmas.values() if each.position < loss.lemma.position)
        names = {reason.name for reason in loss.link.reasons}
        cited = [each for each in earlier if each.name in names or each.step in names]
        chains = [(lemma, chain) for lemma in cited for chain in _chains(lemma)]
        for (lemma, chain), logarithmic in itertools.product(chains, (True, False)):
            try:
                inner = list(self.losses(lemma, chain, point, logarithmic))
            except CannotJudge:
                continue
            if inner and (multiple := _multiple(loss.slack, sum(each.slack for each in inner))):
                scaled = (replace(each, slack=each.slack * multiple) for each in inner)
                return [part for each in scaled for part in self.split(each, point)]
        return [loss]


def _multiple(whole: Array, parts: Array | int) -> float | None:
    ratios = whole / parts
    steady = np.isfinite(ratios).all() and np.ptp(ratios) <= TOLERANCE * ratios.mean()
    return float(ratios.mean()) if steady else None


def _on_one_run(expr: ex.Expr) -> ex.Expr:
    """Without its plain expectations, so that its mean over the runs is its value."""

    def has_mean(part: ex.Expr) -> bool:
        return any(
            isinstance(each, ex.Probability)
            or (isinstance(each, ex.Expectation) and not each.given)
            for each in ex.walk(part)
        )

    match expr:
        case _ if not has_mean(expr):
            return expr
        case ex.Expectation(body, None):
            return _on_one_run(body)
        case ex.Probability(event):
            return ex.Indicator(event)
        case ex.Binary("+" | "-") | ex.Negate() | ex.Big("sum"):
            return ex.map_children(expr, _on_one_run)
        case ex.Binary(sign, left, right) if not has_mean(right) or (
            sign == "*" and not has_mean(left)
        ):
            return ex.map_children(expr, _on_one_run)
    raise CannotJudge("its chain is not linear in its expectations")
