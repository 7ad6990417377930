"""Puts a confirmed failure into words and numbers."""

from fractions import Fraction

from proofcheck.refute.identities import Real
from proofcheck.refute.judge import Finding
from proofcheck.refute.problem import Cell
from proofcheck.refute.rigorous import Rigorous, bits
from proofcheck.refute.world import World
from proofcheck.results import Counterexample
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.printer import Printer, show


def describe(world: World[Real], finding: Finding, printer: Printer) -> Counterexample:
    assert isinstance(world.arithmetic, Rigorous)
    cells = _cell_values(world)
    values = {str(cell): text for cell, text in cells.items() if not cell.indices}
    for name, value in finding.scope.items():
        own = any(binder.name == name for binder in world.problem.claim.binders)
        if not (own and name in values):
            values[ex.fresh_name(name, set(values))] = str(value)
    values |= {str(cell): text for cell, text in cells.items() if cell.indices}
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


def _cell_values(world: World[Real]) -> dict[Cell, str]:
    """In the order of declaration. A value that no history changes is given once."""
    places = {name: place for place, name in enumerate(world.problem.free)}
    entries: dict[Cell, dict[Cell, str]] = {}
    for cell in sorted(world.read, key=lambda cell: (places[cell.name], cell)):
        entries.setdefault(Cell(cell.name, cell.indices), {})[cell] = _text(world, cell)
    values: dict[Cell, str] = {}
    for entry, by_history in entries.items():
        texts = set(by_history.values())
        values |= {entry: texts.pop()} if len(texts) == 1 else by_history
    return values


def _text(world: World[Real], cell: Cell) -> str:
    value, source = world.read[cell], world.derived.get(cell)
    if source is None:
        return str(value)
    is_short = isinstance(value, Fraction) and bits(value) < 800
    return str(value) if is_short and (cell.indices or not ex.free_names(source)) else show(source)
