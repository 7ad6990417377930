"""A claim, laid out for evaluation: which of its values are free to be chosen."""

from collections.abc import Iterator
from typing import NamedTuple

from proofcheck.program import forms as fm
from proofcheck.program.claims import ResolvedClaim
from proofcheck.program.forms import Definition, Quantity, Symbol, Variable
from proofcheck.program.transforms import mentioned

Actions = tuple[int, ...]
# A given, an adversary's family, or a variable that the claim quantifies without a range.
Free = Variable | Quantity


class Cell(NamedTuple):
    """One free value. An adaptive adversary has one for each `history` of earlier actions."""

    name: str
    indices: tuple[int, ...] = ()
    history: Actions = ()


class Unsupported(Exception):
    """The claim has a part that evaluation gives no meaning to."""


class Problem:
    """No two `free` symbols have one name. A random given varies only if it is made adaptive."""

    def __init__(self, claim: ResolvedClaim | None) -> None:
        if claim is None:
            raise Unsupported
        self.claim, self.algorithm = claim, claim.scope.algorithm
        self.draw = self.algorithm.draw if self.algorithm else None
        process = claim.scope.process
        # A `process` line does not name its actions.
        self.draw_names = [each.name for each in process.named_draws] or ["A"] if process else []
        unbounded = (each.variable for each in claim.binders if not each.bounds)
        symbols = (*claim.givens, *unbounded)
        self.free: dict[str, Free] = {each.name: each for each in symbols if _can_be_chosen(each)}
        unchosen = (each for each in symbols if each.name not in self.free)
        if any(each in claim.mentions or each not in claim.givens for each in unchosen):
            raise Unsupported

    def is_free(self, symbol: Symbol) -> bool:
        return self.free.get(symbol.name) is symbol

    def is_whole(self, name: str) -> bool:
        return self.free[name].sort == "integer"

    def is_adversary(self, name: str) -> bool:
        return isinstance(self.free[name], Quantity)

    def expressions(self) -> Iterator[fm.Form]:
        """All the text that the claim may depend on."""
        claim = self.claim
        ranges = self.algorithm.ranges if self.algorithm else ()
        yield fm.for_all((*claim.binders, *ranges), claim.statement)
        yield from claim.hypotheses
        lines = self.algorithm.lines if self.algorithm else []
        reached = claim.mentions | mentioned(lines)
        for definition in claim.scope.file.defined:
            if isinstance(definition, Definition) and definition in reached:
                yield fm.for_all(definition.parameters, definition.body)
        yield from lines
        for free in self.free.values():
            yield from (bound for binder in free.parameters for bound in binder.bounds)


def _can_be_chosen(symbol: Free) -> bool:
    return isinstance(symbol, Quantity) or (symbol.is_numeric and not symbol.is_open)
