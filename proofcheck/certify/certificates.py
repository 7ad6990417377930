"""The test for "proved".

A result is proved if it can be printed, and the kernel has a theorem for each of its demands.
Whoever offers those theorems is believed in nothing.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from proofcheck.certify import demands
from proofcheck.certify.demands import Demand
from proofcheck.certify.memory import Memory
from proofcheck.certify.obligations import Definedness
from proofcheck.certify.records import Definition, Result, Setting
from proofcheck.certify.scope import Scope
from proofcheck.certify.statements import Listing
from proofcheck.kernel import KernelError, Theorem

# Gives the theorems that may meet a demand.
Offer = Callable[[Demand], Iterable[Theorem]]


@dataclass(frozen=True)
class Certificate:
    """`statement` is all that is vouched for. `trusts` are the axioms and engines below it."""

    statement: str
    trusts: frozenset[str]


@dataclass
class _Certified:
    """A setting whose demands are met, with those of its definitions that are met so far."""

    listing: Listing
    definedness: Definedness
    trusts: frozenset[str]
    definitions: dict[Definition, frozenset[str]]


class Certifier:
    def __init__(self, memory: Memory | None = None) -> None:
        self._memory = memory or Memory()
        self._settings: WeakKeyDictionary[Setting, _Certified] = WeakKeyDictionary()

    def certify(self, result: Result, offer: Offer) -> Certificate:
        """Raises `KernelError` if the result is not proved."""
        setting = self._certified(result.setting, offer)
        listing = setting.listing.with_result(result)
        trusts = setting.trusts | self.meet(demands.of_result(result, setting.definedness), offer)
        for definition in listing.definitions:
            if definition not in setting.definitions:
                needed = demands.of_definition(definition, setting.definedness)
                setting.definitions[definition] = self.meet(needed, offer)
            trusts |= setting.definitions[definition]
        return Certificate("\n".join(listing.lines), trusts)

    def meet(self, needed: Iterable[Demand], offer: Offer) -> frozenset[str]:
        """All that the theorems rest on. Raises `KernelError` if a demand has no theorem."""
        return frozenset[str]().union(*(self._met(demand, offer) for demand in needed))

    def _met(self, demand: Demand, offer: Offer) -> frozenset[str]:
        for theorem in offer(demand):
            trusts = self._memory.trusts(theorem, demand.allowed)
            if trusts is not None and theorem.statement is demand.goal:
                return trusts
        raise KernelError("no theorem was offered for a statement, an equation or an obligation")

    def _certified(self, setting: Setting, offer: Offer) -> _Certified:
        if setting not in self._settings:
            listing, definedness = Listing(setting), definedness_in(setting)
            trusts = self.meet(demands.of_setting(setting, definedness), offer)
            self._settings[setting] = _Certified(listing, definedness, trusts, {})
        return self._settings[setting]


def definedness_in(setting: Setting) -> Definedness:
    return Definedness(Scope().declaring(setting.declarations))


def printed(result: Result) -> str:
    """What the result says, whether it is proved or not."""
    return "\n".join(Listing(result.setting).with_result(result).lines)
