"""The values of a family, as a table that is read at many indices at once."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from types import MappingProxyType

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.forms import Symbol, Variable
from proofcheck.program.transforms import substituted
from proofcheck.runs.numbers import wide
from proofcheck.runs.numbers.errors import NotFixed
from proofcheck.runs.numbers.floats import Array
from proofcheck.runs.numbers.wide import Wide


@dataclass(frozen=True)
class Entries:
    """A family's values: an axis for each index, and one for the runs (of size 1 if all agree).

    An index at one of the `endless` places has no range: beyond its span, the last entry repeats.
    `formula` is what the values were rounded from, in the family's own indices.
    """

    values: Wide
    spans: tuple[range, ...]
    endless: frozenset[int] = frozenset()
    formula: fm.Form | None = None

    def at(self, arguments: list[Wide]) -> Wide:
        """The entries at those indices. One that is out of range is undefined."""
        offsets, stride = [np.zeros(1, np.intp)], 1
        outside = unknown = np.asarray(False)
        for place, span in reversed(list(enumerate(self.spans))):
            argument = arguments[place]
            index = np.rint(argument.floats())
            if place in self.endless:
                index = np.clip(index, span[0], span[-1])
            inside = (index >= span.start) & (index < span.stop)
            if not inside.all():
                unknown = unknown | argument.is_unknown
                outside = outside | ~(inside | argument.is_unknown)
                index = np.where(inside, index, span.start)
            offsets.append((index - span.start).astype(np.intp) * stride)
            stride *= len(span)
        # Smallest first, so that only the last addition is as large as the result.
        rows = reduce(np.add, sorted(offsets, key=np.size))
        found = self.values.rearranged(lambda entries: _in_rows(entries, rows))
        found = wide.unknown_where(unknown, found)
        return wide.choose(outside, wide.UNDEFINED, found) if outside.any() else found

    def nearest(self, indices: tuple[int, ...]) -> tuple[int, ...]:
        """The indices of the entry that stands for those."""
        return tuple(
            min(max(index, span[0]), span[-1]) if place in self.endless else index
            for place, (index, span) in enumerate(zip(indices, self.spans, strict=True))
        )

    @cached_property
    def floats(self) -> Array:
        return self.values.floats()

    @cached_property
    def distribution_axis(self) -> int | None:
        """An index over which the entries always add up to 1, but for rounding."""
        for axis in reversed(range(len(self.spans))):
            if np.allclose(np.nansum(self.floats, axis), 1, rtol=1e-12, atol=0):
                return axis
        return None

    def of_runs(self, runs: slice) -> Entries:
        if self.values.shape[-1] == 1:
            return self
        return replace(
            self, values=self.values.rearranged(lambda all_: np.ascontiguousarray(all_[..., runs]))
        )


def _in_rows(entries: Array, rows: Array) -> Array:
    """Each run's entry in those rows. Where all runs ask for the same, whole rows are copied."""
    runs = entries.shape[-1]
    if rows.shape[-1] == 1:
        return np.asarray(entries.reshape(-1, runs).take(rows[..., 0], axis=0, mode="clip"))
    return np.asarray(entries.reshape(-1).take(rows * runs + np.arange(runs), mode="clip"))


@dataclass(frozen=True)
class Function:
    """The `default` of a given function."""

    variables: tuple[Variable, ...]
    body: fm.Form

    def at(self, arguments: tuple[fm.Form, ...]) -> fm.Form:
        if len(arguments) != len(self.variables):
            raise NotFixed("it passes a function on, and a run can only apply one")
        return substituted(self.body, dict(zip(self.variables, arguments, strict=True)))


# The values of each given family or function, or the reason why it has none.
Families = Mapping[Symbol, Entries | Function | str]
NO_FAMILIES: Families = MappingProxyType({})
