"""Decides what a claim comes to in one world. A verdict counts only in rigorous arithmetic."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Generic

from proofcheck.program import forms as fm
from proofcheck.program.forms import Binder, Variable
from proofcheck.refute.confirming.evaluator import Bound, Undefined
from proofcheck.refute.confirming.number_systems import Number, Unknown, satisfies
from proofcheck.refute.confirming.problem import Actions
from proofcheck.refute.confirming.world import NeedsAction, World
from proofcheck.syntax.operators import NEGATIONS

# What else can stop an evaluation: a float's overflow, or a very deep definition.
CANNOT_TELL = (Unknown, OverflowError, RecursionError)
TIE = 1e-10
# Of a longer range, only this many values from each end are looked at.
_ENDS = 20


class Truth(StrEnum):
    TRUE = "true"
    FALSE = "false"
    UNDEFINED = "undefined"
    UNKNOWN = "unknown"
    EXCLUDED = "excluded"  # A hypothesis does not hold, so the claim says nothing here.


@dataclass(frozen=True)
class Finding:
    """`margin` is the relative room that a comparison has to spare, and negative if it fails."""

    truth: Truth
    margin: float = math.inf
    scope: Mapping[Variable, Any] = field(default_factory=dict)
    path: Actions = ()
    sides: tuple[tuple[fm.Form, Any], ...] = ()
    undefined: Undefined | None = None
    hypothesis: fm.Form | None = None
    tied: bool = False

    @property
    def fails(self) -> bool:
        return self.truth in (Truth.FALSE, Truth.UNDEFINED)


class Judge(Generic[Number]):
    """`chosen` and `start` narrow the claim to some values of its binders and to a path.

    Unless it is `thorough`, it does not work to show that a tie is true.
    """

    def __init__(
        self,
        world: World[Number],
        chosen: Mapping[str, int] | None = None,
        start: Actions = (),
        thorough: bool = False,
    ) -> None:
        self.world = world
        self.claim = world.problem.claim
        self.chosen = chosen or {}
        self.start = start
        self.thorough = thorough

    def verdict(self) -> Finding:
        """The first failure, with the hypotheses confirmed; otherwise how near it came to one."""
        try:
            finding = self._statement()
            if finding.fails or self.thorough:
                if excluded := self._exclusion():
                    return excluded
                self.world.confirm_distributions()
        except CANNOT_TELL:
            return Finding(Truth.UNKNOWN)
        return finding

    def _exclusion(self) -> Finding | None:
        for assumption in self.claim.assumptions:
            try:
                if self.world.always(assumption, {}, possible_only=False):
                    continue
            except Undefined:
                pass
            return Finding(Truth.EXCLUDED, hypothesis=assumption)
        return None

    def _statement(self) -> Finding:
        truths, margin, tied, premise = set(), math.inf, False, None
        for finding in self._findings():
            if finding.fails:
                return finding
            truths.add(finding.truth)
            premise = premise or finding.hypothesis
            if abs(finding.margin) < TIE:
                tied = True
            else:
                margin = min(margin, finding.margin)
        truth = next((each for each in (Truth.UNKNOWN, Truth.TRUE) if each in truths), None)
        return Finding(truth or Truth.EXCLUDED, margin, hypothesis=premise, tied=tied)

    def _findings(self) -> Iterator[Finding]:
        try:
            for length, action in enumerate(self.start):
                drawn = length < self.world.last_round
                if not drawn or action not in self.world.actions(self.start[:length]):
                    return
        except Undefined:
            return
        yield from self._from(self.claim.binders, {}, self.start)

    def _from(
        self, binders: tuple[Binder, ...], scope: Bound[Number], path: Actions
    ) -> Iterator[Finding]:
        """The claim for the remaining binders, on each continuation of the path."""
        in_statement = False
        try:
            if binders:
                scopes, complete = self._choices(binders[0], scope, path)
                for inner in scopes:
                    yield from self._from(binders[1:], inner, path)
                if not complete:
                    yield Finding(Truth.UNKNOWN)
                return
            for premise in self.claim.premises:
                if not self.world.truth(premise, scope, path):
                    yield Finding(Truth.EXCLUDED, hypothesis=premise)
                    return
            in_statement = True
            yield from self._parts(self.claim.statement, scope, path)
            return
        except NeedsAction:
            self.world.meter.spend(10)
        except Undefined:
            # A range or a premise has no value. That is no counterexample, and no truth either.
            yield Finding(Truth.UNKNOWN)
            return
        except CANNOT_TELL:
            yield Finding(Truth.UNKNOWN)
            return
        try:
            actions = self.world.actions(path)
        except Undefined as error:
            truth = Truth.UNDEFINED if in_statement else Truth.EXCLUDED
            yield Finding(truth, -math.inf if in_statement else math.inf, scope, path, (), error)
            return
        for action in actions:
            yield from self._from(binders, scope, (*path, action))

    def _choices(
        self, binder: Binder, scope: Bound[Number], path: Actions
    ) -> tuple[list[Bound[Number]], bool]:
        """The scopes to try for one more binder, and whether they are all that there are."""
        world = self.world
        variable = binder.variable
        if variable.parameters:
            # The entries of a vector are free values, like those of a given family.
            return [scope], True
        if not binder.bounds:
            return [{**scope, variable: world.named(fm.Use(variable), (), ())}], True
        span = world.span(binder, scope, path)
        complete = True
        if (chosen := self.chosen.get(variable.name)) is not None:
            indices = [chosen] if chosen in span else []
        elif span.stop - span.start > 2 * _ENDS and not self.thorough:
            indices, complete = [*span[:_ENDS], *span[-_ENDS:]], False
        else:
            world.meter.spend(max(span.stop - span.start, 0))
            indices = list(span)
        return [{**scope, variable: world.arithmetic.constant(i)} for i in indices], complete

    def _parts(self, form: fm.Form, scope: Bound[Number], path: Actions) -> Iterator[Finding]:
        """Findings on parts that all have to hold, so that one that fails decides the whole."""
        world = self.world
        try:
            match form:
                case fm.Compare(left, sign, right):
                    yield self._comparison(left, sign, right, scope, path)
                case fm.Not(fm.Compare(left, sign, right)):
                    yield self._comparison(left, NEGATIONS[sign], right, scope, path)
                case fm.Logic("and", left, right):
                    yield from self._parts(left, scope, path)
                    yield from self._parts(right, scope, path)
                case fm.Logic(operator, left, right):
                    if world.truth(left, scope, path) == (operator == "->"):
                        yield from self._parts(right, scope, path)
                    else:
                        yield Finding(Truth.TRUE)
                case fm.ForAll(binder, body):
                    scopes, complete = self._choices(binder, scope, path)
                    for inner in scopes:
                        yield from self._parts(body, inner, path)
                    yield Finding(Truth.TRUE if complete else Truth.UNKNOWN)
                case _ if world.truth(form, scope, path):
                    yield Finding(Truth.TRUE)
                case _:
                    yield Finding(Truth.FALSE, -math.inf, scope, path)
        except Undefined as error:
            yield Finding(Truth.UNDEFINED, -math.inf, scope, path, undefined=error)
        except CANNOT_TELL:
            yield Finding(Truth.UNKNOWN)

    def _comparison(
        self, left: fm.Form, relation: str, right: fm.Form, scope: Bound[Number], path: Actions
    ) -> Finding:
        arithmetic = self.world.arithmetic
        self.world.meter.spend(8)
        a, b = self.world.value(left, scope, path), self.world.value(right, scope, path)
        try:
            order = arithmetic.order(a, b, settle_ties=self.thorough or not satisfies(0, relation))
        except Unknown:
            return Finding(Truth.UNKNOWN)
        x, y = arithmetic.estimate(a), arithmetic.estimate(b)
        # The small constant keeps rounding noise beside an exact 0 from looking like a gap.
        gap = abs(x - y) / (abs(x) + abs(y) + 1e-3)
        if satisfies(order, relation):
            return Finding(Truth.TRUE, gap)
        return Finding(Truth.FALSE, -gap, scope, path, ((left, a), (right, b)))
