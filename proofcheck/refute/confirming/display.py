"""Puts a confirmed failure into words and numbers."""

from collections import Counter
from fractions import Fraction

from proofcheck.checking.results import Counterexample
from proofcheck.refute.confirming.identities import Real
from proofcheck.refute.confirming.judge import Finding
from proofcheck.refute.confirming.problem import Cell, comparisons
from proofcheck.refute.confirming.rigorous import Rigorous, bits
from proofcheck.refute.confirming.world import World
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.printer import Printer, show


def describe(world: World[Real], finding: Finding, printer: Printer) -> Counterexample:
    assert isinstance(world.arithmetic, Rigorous)
    places = {name: place for place, name in enumerate(world.problem.free)}
    cells = sorted(world.read, key=lambda cell: (places[cell.name], cell))
    values = _entries(world, [cell for cell in cells if not cell.indices])
    for name, value in finding.scope.items():
        own = any(binder.name == name for binder in world.problem.claim.binders)
        if not (own and name in values):
            values[ex.fresh_name(name, set(values))] = str(value)
    values |= _entries(world, [cell for cell in cells if cell.indices])
    if draw := world.problem.draw:
        for round_, action in enumerate(finding.path, start=1):
            values[str(Cell(draw.name, (round_,)))] = str(action)
    if error := finding.undefined:
        return Counterexample(
            values, (), f"{printer.show(error.expr)} is undefined: {error.reason}"
        )
    if not finding.sides:
        return Counterexample(values)
    names = (printer.show(side) for side, _ in finding.sides)
    numbers = world.arithmetic.show([value for _, value in finding.sides])
    return Counterexample(values, tuple(zip(names, numbers, strict=True)))


def _entries(world: World[Real], cells: list[Cell]) -> dict[str, str]:
    """A value that most or all histories share is given once."""
    entries: dict[Cell, dict[str, str]] = {}
    for cell in cells:
        entries.setdefault(Cell(cell.name, cell.indices), {})[str(cell)] = _text(world, cell)
    values: dict[str, str] = {}
    for entry, texts in entries.items():
        usual, count = Counter(texts.values()).most_common(1)[0]
        if count == len(texts):
            values[str(entry)] = usual
        elif count > 2:
            values |= {key: text for key, text in texts.items() if text != usual}
            values[f"{entry} otherwise"] = usual
        else:
            values |= texts
    return values


def _text(world: World[Real], cell: Cell) -> str:
    value, source = world.read[cell], world.derived.get(cell)
    if source is None:
        return str(value)
    is_short = isinstance(value, Fraction) and bits(value) < 800
    return str(value) if is_short and not _is_stated(world, cell, source) else show(source)


def _is_stated(world: World[Real], cell: Cell, source: ex.Expr) -> bool:
    """Whether a hypothesis says in so many words that the name is this formula in other names."""
    links = (link for each in world.problem.hypotheses for link in comparisons(each))
    equations = ({left, right} for left, relation, right, _ in links if relation == "=")
    return bool(ex.free_names(source)) and {ex.Name(cell.name), source} in equations
