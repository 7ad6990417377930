"""Two other uses of the search: values that meet the hypotheses, and faults of an algorithm."""

from dataclasses import dataclass, replace

from proofcheck.kernel.solver import Solver
from proofcheck.program import forms as fm
from proofcheck.program.claims import ResolvedClaim, lines_defined
from proofcheck.program.forms import Variable
from proofcheck.program.loading import resolved
from proofcheck.program.transforms import has_values, substituted
from proofcheck.refute.confirming.display import counterexample_at
from proofcheck.refute.confirming.problem import Free, Problem, Unsupported
from proofcheck.refute.counterexample import Counterexample
from proofcheck.refute.search import find_counterexample, find_witness
from proofcheck.syntax.claims import Setting
from proofcheck.syntax.errors import NOWHERE, Position


@dataclass(frozen=True)
class FaultyLine:
    """Values at which the algorithm's line at `position` is undefined, or draws wrongly."""

    position: Position
    counterexample: Counterexample


def find_instance(setting: Setting | ResolvedClaim, solver: Solver) -> dict[str, str] | None:
    """Confirmed values that satisfy everything that is assumed.

    As far as the hypotheses allow, sizes are at least 2, reals are not 0, and families vary.
    """
    claim = resolved(setting)
    try:
        problem = Problem(claim and replace(claim.denied(), binders=(), premises=()))
    except Unsupported:
        return None
    finite = [e for e in problem.free.values() if all(index.bounds for index in e.parameters)]
    mentions = tuple(has_values(fm.entry_of(free), free.parameters) for free in finite)
    wishes = tuple(map(_variety, finite))

    def instance(granted: tuple[fm.Form, ...], effort: float) -> Counterexample | None:
        wished = replace(problem.claim, premises=granted + mentions)
        return find_counterexample(wished, solver, effort=effort)

    if best := instance(wishes, 0.2):
        return best.values
    if not (best := instance((), 1)):
        return None
    granted: tuple[fm.Form, ...] = ()
    for wish in wishes:
        if better := instance((*granted, wish), 0.1):
            best, granted = better, (*granted, wish)
    return best.values


def _variety(free: Free) -> fm.Form:
    if not free.parameters:
        least, relation = (2, ">=") if free.sort == "integer" else (0, "!=")
        return fm.Compare(fm.Use(free), relation, fm.numeral(least))
    corners = []
    for end in (0, 1):
        indices: dict[Variable, fm.Form] = {}
        for binder in free.parameters:
            indices[binder.variable] = substituted(binder.bounds[end], indices)
        corners.append(fm.Use(free, tuple(indices.values())))
    return fm.Compare(corners[0], "!=", corners[1])


def check_definitions(
    setting: Setting | ResolvedClaim, solver: Solver, *, effort: float = 1.0
) -> FaultyLine | None:
    """The first line of the setting's algorithm to fail, at values that meet its hypotheses."""
    claim = resolved(setting)
    if claim is None or (algorithm := claim.scope.algorithm) is None:
        return None
    witness = find_witness(lines_defined(claim.scope, algorithm), solver, effort, simplest=True)
    if witness is None or (error := witness.finding.undefined) is None:
        return None
    position = algorithm.source.position if error.line == NOWHERE else error.line
    return FaultyLine(position, counterexample_at(witness.world, witness.finding))
