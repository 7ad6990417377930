"""Reads a table of rewards, as a spreadsheet, R or pandas saves it: a row a round, a column an arm.

Whatever is skipped is reported, and what could be read in two ways is refused.
"""

import itertools
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from proofcheck.runs.cells import Row, is_missing, is_text, number, read_rows, shortened
from proofcheck.runs.numbers.balls import Array
from proofcheck.syntax.errors import InputError, Position

_INDEX_NAME = re.compile(r"#?\s*(t|rounds?|index|time|step|trial|row|id|day|date|unnamed: 0)", re.I)


@dataclass(frozen=True)
class RewardTable:
    """`header` is the row that was taken as one, and `skipped` describes all else left out."""

    rewards: Array = field(repr=False)
    header: str | None
    skipped: tuple[str, ...]

    def __str__(self) -> str:
        rounds, arms = self.rewards.shape
        header = f"header: {self.header}" if self.header else "no header"
        skipped = (f"skipped {each}" for each in self.skipped)
        return "; ".join(
            (f"{rounds:,} round{'s' * (rounds != 1)}, {arms:,} arms", header, *skipped)
        )


def read_table(path: str | Path, header: bool | None = None, losses: bool = False) -> RewardTable:
    """`header` overrides the guess at whether there is one. Losses are turned into rewards."""
    rows = read_rows(Path(path))
    try:
        return _table(rows, header, losses)
    except InputError as error:
        raise InputError(error.message, Position(str(path))) from None


def _table(rows: list[Row], has_header: bool | None, losses: bool) -> RewardTable:
    width = _usual_width(rows)
    titles = list(itertools.takewhile(lambda row: _is_words(row, width), rows))
    if has_header is False:
        titles = list(itertools.takewhile(lambda row: _filled(row) == 1, titles))
    body = rows[len(titles) :]
    header = None
    if titles and _filled(titles[-1]) >= max(width - 2, 2):
        header = titles.pop()
    if body and has_header is not False:
        numbered = has_header is None and not (header and _filled(header) == _filled(body[0]))
        if (has_header and not header) or (numbered and _numbers_the_columns(body)):
            titles += [header] if header else []
            header = body.pop(0)
    if not body:
        raise InputError("there are no rows of numbers, and so no rounds.")
    width = _rectangle_width(body, header)
    names = _names(header, width)
    columns = [[_cell(row, at) for row in body] for at in range(width)]
    used = [at for at in range(width) if any(columns[at]) or names[at]]
    index = _index_columns(used, columns, names, header is not None, has_header is False)
    notes = [at for at in used if at not in index and names[at] and _is_notes(columns[at])]
    arms = [at for at in used if at not in index + notes]
    values = np.array([[_value(row, at) for at in arms] for row in body])
    if len(arms) < 2:
        raise InputError(f"there must be at least 2 arms, a column each, but there is {len(arms)}.")
    skipped = [f"the title in {row}" for row in titles]
    skipped += [f"column {at + 1}, which numbers or labels the rounds" for at in index]
    skipped += [f"column {at + 1} ({shortened(names[at])}), which holds only words" for at in notes]
    rewards = 1 - values if losses else values
    return RewardTable(rewards, str(header) if header else None, tuple(skipped))


def _cell(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _length(row: Row) -> int:
    return max(at for at, cell in enumerate(row.cells, 1) if cell)


def _usual_width(rows: list[Row]) -> int:
    """The commonest length of the rows that end in a number, and of equals the first."""
    lengths = Counter(_length(row) for row in rows if not is_text(row.cells[_length(row) - 1]))
    return max(lengths or Counter(map(_length, rows)), key=lengths.__getitem__, default=0)


def _is_words(row: Row, width: int) -> bool:
    """Whether a row is a title or a header, and not a row of data with a slip or a label in it."""
    cells = [cell for cell in row.cells if cell]
    numbers = [value for value in map(number, cells) if value is not None]
    words = sum(map(is_text, cells))
    if not numbers:
        return words > 0
    is_comment = cells[0].split()[0] == "#"
    is_phrase = is_text(cells[0]) and _length(row) != width and (words > 1 or min(numbers) > 1)
    return is_comment or is_phrase


def _numbers_the_columns(rows: list[Row]) -> bool:
    """Whether the first row is a header such as pandas's `0,1,2` or `,0,1`."""
    first, *rest = rows
    cells = list(first.cells[: _length(first)])
    labels = list(itertools.takewhile(lambda cell: number(cell) is None, cells))
    counted = cells[len(labels) :]
    if not rest or len(counted) < 2 or counted[0] not in ("0", "1"):
        return False
    if counted != [str(int(counted[0]) + step) for step in range(len(counted))]:
        return False
    if counted != ["0", "1"] or len(cells) < _usual_width(rest):
        return True
    below = [[_cell(row, at) for row in rest] for at in range(len(cells))]
    if labels and not any(below[0]):
        labels, below = labels[1:], below[1:]
    if labels and (not labels[0] or _INDEX_NAME.fullmatch(labels[0]) or not is_text(below[0][0])):
        return True
    later = {cell.replace(",", ".") for column in below[len(labels) :] for cell in column}
    # Whatever wrote 1.0 further down would not have written a reward as 1 here.
    if later & {"0.0", "1.0"} and not later & {"0", "1"}:
        return True
    raise InputError(
        f"{first} could be rewards, or the column names that pandas writes. "
        "Pass --no-header to read it as rewards, or --header to skip it."
    )


def _rectangle_width(rows: list[Row], header: Row | None) -> int:
    """The number of columns, without empty ones at the end. A ragged row is refused."""
    [(usual, _)] = Counter(len(row.cells) for row in rows).most_common(1)
    lengths = map(_length, [*rows, header] if header else rows)
    width = max(length for length in lengths if length <= usual)
    for row in rows:
        if len(row.cells) < width or _length(row) > width:
            count = len(row.cells) if len(row.cells) < width else _length(row)
            raise InputError(
                f"row {row.number}, column {min(count, width) + 1}: this row has {count} "
                f"cell{'s' * (count != 1)}, where others have {width}."
            )
    return width


def _names(header: Row | None, width: int) -> list[str]:
    names = list(header.cells[: _length(header)]) if header else []
    if len(names) == width - 1:
        # R gives the column of row names no heading.
        return ["", *names]
    if header and len(names) == width + 1:
        raise InputError(
            f"column {width + 1} is empty, though the header in {header} gives it a name."
        )
    return names if len(names) == width else [""] * width


def _index_columns(
    used: list[int], columns: list[list[str]], names: list[str], headed: bool, literal: bool
) -> list[int]:
    """The columns that number or label the rounds: leading ones, and any that is named so."""
    found: list[int] = []
    for place, at in enumerate(used):
        cells, leading = columns[at], place == len(found)
        values = [value for value in map(number, cells) if value is not None]
        numeric = len(values) == len(cells)
        steps = set(np.diff(values).tolist())
        named = bool(_INDEX_NAME.fullmatch(names[at]))
        unnamed = leading and headed and not names[at]
        counts = numeric and steps <= {1.0} and values[0] % 1 == 0
        labels = all(map(is_text, cells)) and len(set(cells)) == len(cells)
        if numeric and (named or unnamed) and all(value % 1 == 0 for value in values):
            if min(steps, default=1) > 0:
                found.append(at)
            elif named or max(values) > 1:
                raise InputError(f"column {at + 1} numbers the rounds, but is not in rising order.")
        elif labels and (named or unnamed or (leading and len(cells) > 1)):
            found.append(at)
        elif leading and counts and len(cells) > 1 and values[-1] > 1:
            if len(cells) > 2 or values[0] == 1:
                found.append(at)
        elif leading and counts and values == [0, 1] and len(used) > 2 and not (headed or literal):
            raise InputError(
                f"column {at + 1} holds 0 and 1, which could be rewards or the numbers of the "
                "rounds. Pass --no-header to read it as rewards, or add a header row."
            )
    return found


def _is_notes(cells: list[str]) -> bool:
    """With a digit or a missing value in it, a column is more likely an arm that was mistyped."""
    written = [cell for cell in cells if cell]
    return bool(written) and all(is_text(cell) and not re.search(r"\d", cell) for cell in written)


def _value(row: Row, column: int) -> float:
    cell = _cell(row, column)
    value = number(cell)
    if value is not None and 0 <= value <= 1:
        return value
    if is_missing(cell):
        fault = f"the value is missing (`{cell}`)" if cell else "the cell is empty"
    else:
        fault = f"`{shortened(cell)}` is {'not a number' if value is None else 'outside [0, 1]'}"
    raise InputError(f"row {row.number}, column {column + 1}: {fault}.")
