"""A claim, laid out for evaluation: what each name is, and which values are free."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.claims import Claim, opened

Path = tuple[int, ...]


class Cell(NamedTuple):
    """One free value. An adaptive adversary has one for each `history` of earlier actions."""

    name: str
    indices: tuple[int, ...] = ()
    history: Path = ()

    def __str__(self) -> str:
        text = f"{self.name}[{','.join(map(str, self.indices))}]" if self.indices else self.name
        return f"{text} after A = {', '.join(map(str, self.history))}" if self.history else text


@dataclass(frozen=True)
class Free:
    """A given, an adversary's family, or a variable that the claim quantifies without a range."""

    name: str
    whole: bool
    indices: tuple[ex.Binder, ...] = ()
    adversary: bool = False


@dataclass(frozen=True)
class Quantity:
    """What an algorithm computes. It may depend on its own round's action if `after_draw`."""

    update: tree.Assign
    initial: tree.Assign | None
    after_draw: bool


class Unsupported(Exception):
    """The claim has a part that evaluation gives no meaning to."""


class Problem:
    def __init__(self, claim: Claim) -> None:
        self.claim = claim = opened(claim)
        self.free: dict[str, Free] = {}
        self.quantities: dict[str, Quantity] = {}
        self.definitions = {each.name: each for each in claim.setting.definitions}
        self._free_names: dict[int, tuple[ex.Expr, tuple[str, ...]]] = {}
        self.draw: tree.Draw | None = None
        self.ranges: tuple[ex.Binder, ...] = ()
        self.names = [each.name for each in claim.setting.definitions]
        # Other givens matter only if they are mentioned, which the check below refuses.
        for variable in claim.setting.variables:
            if not variable.random and variable.sort in ("integer", "real"):
                self._add(Free(variable.name, variable.sort == "integer", variable.indices))
        if claim.setting.algorithm is not None:
            self._add_algorithm(claim.setting.algorithm)
        self._check()
        for binder in claim.binders:
            if binder.low is None:
                self._add(Free(binder.name, binder.sort == "integer"))
        if len(set(self.names)) < len(self.names):
            raise Unsupported

    def _add(self, free: Free) -> None:
        self.free[free.name] = free
        self.names.append(free.name)

    def _add_algorithm(self, algorithm: tree.Algorithm) -> None:
        self.ranges = algorithm.binders
        assignments = (line for line in algorithm.lines if isinstance(line, tree.Assign))
        initial = {line.name: line for line in assignments if line.initial}
        for line in algorithm.lines:
            match line:
                case tree.Adversary(name, indices):
                    self._add(Free(name, False, self.binders(indices), adversary=True))
                case tree.Draw(name):
                    self.draw = line
                    self.names.append(name)
                case tree.Assign(name, initial=False):
                    self.quantities[name] = Quantity(line, initial.get(name), self.draw is not None)
                    self.names.append(name)

    def binders(self, indices: tuple[str, ...]) -> tuple[ex.Binder, ...]:
        """The round's binder, and then those of an algorithm line's other indices."""
        by_name = {binder.name: binder for binder in self.ranges}
        return (self.ranges[0], *(by_name[name] for name in indices))

    def free_names(self, expr: ex.Expr) -> tuple[str, ...]:
        """Remembered by id, since hashing a tree costs as much as walking it."""
        if id(expr) not in self._free_names:
            self._free_names[id(expr)] = expr, tuple(sorted(ex.free_names(expr)))
        return self._free_names[id(expr)][1]

    @property
    def hypotheses(self) -> tuple[ex.Expr, ...]:
        return self.claim.setting.assumptions + self.claim.premises

    def _check(self) -> None:
        claim = self.claim
        local = ex.ForAll(ex.Call("max", (*claim.premises, claim.statement)), claim.binders)
        for expr in (*claim.setting.assumptions, local):
            if not ex.free_names(expr) <= set(self.names):
                raise Unsupported
            for part in ex.walk(expr):
                if isinstance(part, ex.Hole | ex.Lambda):
                    raise Unsupported
        if any(binder.sort not in ("integer", "real") for binder in claim.binders):
            raise Unsupported
        if self.draw is not None:
            source = self.quantities.get(self.draw.distribution)
            if source is None or source.after_draw or len(source.update.indices) != 1:
                raise Unsupported

    def expressions(self) -> Iterator[ex.Expr]:
        """All the text that the claim may depend on."""
        yield ex.ForAll(self.claim.statement, self.claim.binders + self.ranges)
        yield from self.hypotheses
        for each in self.definitions.values():
            yield ex.ForAll(each.body, each.parameters)
        for quantity in self.quantities.values():
            yield from (line.body for line in (quantity.update, quantity.initial) if line)
        for free in self.free.values():
            yield from (bound for binder in free.indices for bound in ex.bounds(binder))


def comparisons(
    expr: ex.Expr, binders: tuple[ex.Binder, ...] = ()
) -> Iterator[tuple[ex.Expr, str, ex.Expr, tuple[ex.Binder, ...]]]:
    """The comparisons that a statement asserts outright, each with the binders above it."""
    match expr:
        case ex.Compare(operands, operators):
            for left, relation, right in zip(operands, operators, operands[1:], strict=False):
                yield left, relation, right, binders
        case ex.Logic("and", left, right):
            yield from comparisons(left, binders)
            yield from comparisons(right, binders)
        case ex.ForAll(body, inner):
            yield from comparisons(body, binders + inner)
