"""The values of a family, as a table that is read at many indices at once."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from types import MappingProxyType

import numpy as np

from proofcheck.program import forms as fm
from proofcheck.program.forms import Symbol
from proofcheck.runs.numbers import wide
from proofcheck.runs.numbers.balls import Array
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
        outside = unsure = np.asarray(False)
        for place, span in reversed(list(enumerate(self.spans))):
            argument = arguments[place]
            index = argument.factor.middle
            if place in self.endless:
                index = np.clip(index, span[0], span[-1])
            inside = (index >= span.start) & (index < span.stop)
            doubtful = np.asarray(False)
            if not argument.factor.whole:
                doubtful = (argument.factor.radius != 0) & ~np.isnan(index)
                unsure = unsure | doubtful
            if not np.all(inside):
                outside = outside | ~(inside | doubtful)
            offsets.append(np.where(inside, index - span.start, 0).astype(np.intp) * stride)
            stride *= len(span)
        # Smallest first, so that only the last addition is as large as the result.
        rows = reduce(np.add, sorted(offsets, key=np.size))
        found = self.values.rearranged(lambda entries: _in_rows(entries, rows))
        if np.any(unsure):
            found = wide.choose(unsure, wide.UNKNOWN, found)
        return wide.choose(outside, wide.UNDEFINED, found) if np.any(outside) else found

    def of_runs(self, runs: slice) -> Entries:
        if self.values.shape[-1] == 1:
            return self
        return replace(self, values=self.values.rearranged(lambda all_: all_[..., runs].copy()))


def _in_rows(entries: Array, rows: Array) -> Array:
    """Each run's entry in those rows. Where all runs ask for the same, whole rows are copied."""
    runs = entries.shape[-1]
    if rows.shape[-1] == 1:
        return np.asarray(entries.reshape(-1, runs).take(rows[..., 0], axis=0, mode="clip"))
    return np.asarray(entries.reshape(-1).take(rows * runs + np.arange(runs), mode="clip"))


# The values of each given family, or the reason why it has none.
Families = Mapping[Symbol, Entries | str]
NO_FAMILIES: Families = MappingProxyType({})
