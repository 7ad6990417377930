"""A path as the author would tell it, by what each of their draws gave; and the way back."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from proofcheck.program.forms import Drawn
from proofcheck.refute.confirming.evaluator import Undefined
from proofcheck.refute.confirming.identities import Real
from proofcheck.refute.confirming.number_systems import OutOfSteps, Unknown
from proofcheck.refute.confirming.problem import Actions
from proofcheck.refute.confirming.rigorous import bits
from proofcheck.refute.confirming.world import World
from proofcheck.refute.counterexample import fraction_expression
from proofcheck.syntax import expressions as ex

_LONGEST_BITS = 100


@dataclass(frozen=True)
class Row:
    """Stands for a table's value if that is not a short fraction, or if another row has it too."""

    number: int


Told = Fraction | Row
# For each round, what some of its draws gave.
Rounds = Sequence[Mapping[str, Told]]


def shown_draws(world: World[Real], path: Actions) -> Iterator[tuple[str, ex.Expr]]:
    """Those of the path's last round."""
    process = world.problem.claim.scope.process
    if process is None or not process.draws:
        yield world.problem.draw_names[0], fraction_expression(Fraction(path[-1]))
        return
    for drawn in process.draws:
        with suppress(Unknown, OutOfSteps):
            row, rows = _row(world, drawn, path), world.span(drawn.choice, {}, ())
            values = [_value(world, drawn, each, path) for each in rows]
            if (value := values[row - 1]) is not None and values.count(value) == 1:
                yield drawn.quantity.name, fraction_expression(value)
            else:
                yield drawn.quantity.name, ex.Call("row", (ex.Number(Fraction(row)),))


def history_of(world: World[Real], path: Actions) -> tuple[tuple[str, tuple[ex.Expr, ...]], ...]:
    """Each draw's name, with what it gave in each round."""
    by_name = defaultdict[str, list[ex.Expr]](list)
    for length in range(1, len(path) + 1):
        for name, shown in shown_draws(world, path[:length]):
            by_name[name].append(shown)
    return tuple((name, tuple(values)) for name, values in by_name.items())


def paths_with(world: World[Real], rounds: Rounds) -> list[Actions]:
    """Those on which the draws give these values, whether they can happen or not."""
    paths: list[Actions] = [()]
    for told in rounds:
        longer = ((*path, action) for path in paths for action in world.choices())
        paths = [path for path in longer if _gives(world, told, path)]
    return paths


def _gives(world: World[Real], told: Mapping[str, Told], path: Actions) -> bool:
    world.meter.spend(len(path))
    process = world.problem.claim.scope.process
    if process is None or not process.draws:
        return all(each in (path[-1], Row(path[-1])) for each in told.values())
    for drawn in (each for each in process.draws if each.quantity.name in told):
        row = _row(world, drawn, path)
        if told[drawn.quantity.name] not in (Row(row), _value(world, drawn, row, path)):
            return False
    return True


def _row(world: World[Real], drawn: Drawn, path: Actions) -> int:
    assert drawn.picked is not None
    now = {drawn.quantity.algorithm.round.variable: world.arithmetic.constant(len(path))}
    return world.arithmetic.integer(world.value(drawn.picked, now, path))


def _value(world: World[Real], drawn: Drawn, row: int, path: Actions) -> Fraction | None:
    at = {drawn.quantity.algorithm.round.variable: len(path), drawn.choice.variable: row}
    try:
        value = world.value(drawn.value, {e: world.arithmetic.constant(at[e]) for e in at}, path)
    except (Undefined, Unknown):
        return None
    return value if isinstance(value, Fraction) and bits(value) < _LONGEST_BITS else None
