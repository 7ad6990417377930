"""Two other uses of the search: values that meet the hypotheses, and faults of an algorithm."""

from dataclasses import dataclass
from functools import reduce

from proofcheck.checking.results import Counterexample
from proofcheck.kernel.solver import Solver
from proofcheck.refute.confirming.display import describe
from proofcheck.refute.confirming.problem import Free, Problem, Unsupported
from proofcheck.refute.confirming.world import numeral
from proofcheck.refute.search import find_counterexample, find_witness
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.claims import Claim, Setting
from proofcheck.syntax.errors import NOWHERE, Position
from proofcheck.syntax.printer import Printer

_FALSE = ex.Compare((numeral(0), numeral(1)), ("=",))
_PLAIN = Printer()


@dataclass(frozen=True)
class Fault:
    """Values at which the algorithm's line at `position` is undefined, or draws wrongly."""

    position: Position
    counterexample: Counterexample


def find_instance(setting: Setting, solver: Solver) -> dict[str, str] | None:
    """Confirmed values that satisfy every hypothesis.

    As far as the hypotheses allow, sizes are at least 2, reals are not 0, and families vary.
    """
    try:
        frees = Problem(Claim(setting, (), (), _FALSE)).free.values()
    except Unsupported:
        return None
    mentions = tuple(_is_defined(free.name, free.indices) for free in frees if _is_finite(free))
    wishes = tuple(_variety(free) for free in frees if _is_finite(free))

    def instance(granted: tuple[ex.Expr, ...], effort: float) -> Counterexample | None:
        claim = Claim(setting, (), granted + mentions, _FALSE)
        return find_counterexample(claim, solver, effort=effort)

    if best := instance(wishes, 0.2):
        return best.values
    if not (best := instance((), 1)):
        return None
    granted: tuple[ex.Expr, ...] = ()
    for wish in wishes:
        if better := instance((*granted, wish), 0.1):
            best, granted = better, (*granted, wish)
    return best.values


def _is_finite(free: Free) -> bool:
    return all(binder.low is not None for binder in free.indices)


def _variety(free: Free) -> ex.Expr:
    if not free.indices:
        least, relation = (2, ">=") if free.whole else (0, "!=")
        return ex.Compare((ex.Name(free.name), numeral(least)), (relation,))
    corners = []
    for end in (0, 1):
        indices: dict[str, ex.Expr] = {}
        for binder in free.indices:
            indices[binder.name] = ex.substitute(ex.bounds(binder)[end], indices)
        corners.append(ex.Index(free.name, tuple(indices.values())))
    return ex.Compare(tuple(corners), ("!=",))


def _is_defined(name: str, binders: tuple[ex.Binder, ...], *first: ex.Expr) -> ex.Expr:
    """A statement that says only that each entry has a value."""
    indices = (*first, *(ex.Name(binder.name) for binder in binders))
    entry = ex.Index(name, indices) if indices else ex.Name(name)
    statement = ex.Compare((entry, entry), ("=",))
    return ex.ForAll(statement, binders) if binders else statement


def check_definitions(
    setting: Setting, solver: Solver, *, printer: Printer = _PLAIN, effort: float = 1.0
) -> Fault | None:
    """The first line of the setting's algorithm to fail, at values that meet its hypotheses."""
    if (algorithm := setting.algorithm) is None:
        return None
    by_name = {binder.name: binder for binder in algorithm.binders}
    rounds = algorithm.binders[0]
    initial, later = [], []
    for line in algorithm.lines:
        binders = () if isinstance(line, tree.Draw) else tuple(by_name[i] for i in line.indices)
        if isinstance(line, tree.Assign) and line.initial:
            initial.append(_is_defined(line.name, binders, numeral(0)))
        elif not isinstance(line, tree.Adversary):
            later.append(_is_defined(line.name, binders, ex.Name(rounds.name)))
    if not later:
        return None
    statement = _both([*initial, ex.ForAll(_both(later), (rounds,))])
    witness = find_witness(Claim(setting, (), (), statement), solver, effort)
    if witness is None or (error := witness.finding.undefined) is None:
        return None
    position = algorithm.position if error.line == NOWHERE else error.line
    return Fault(position, describe(witness.world, witness.finding, printer))


def _both(statements: list[ex.Expr]) -> ex.Expr:
    return reduce(lambda left, right: ex.Logic("and", left, right), statements)
