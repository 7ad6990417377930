"""Reads a table of rewards, as a spreadsheet, R or pandas saves it: a row a round, a column an arm.

A cell that might be a reward is never dropped on a guess, and what is labelled as something else is
never read as rewards. Whatever is skipped is reported, and whatever is in doubt is refused.
"""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from proofcheck.runs import labels
from proofcheck.runs.adversaries import UNIT, Range, shown
from proofcheck.runs.cells import UNCALCULATED, Row, is_missing, number, read_rows, shortened
from proofcheck.runs.labels import is_text, might_be_reward, words
from proofcheck.runs.numbers.floats import Array
from proofcheck.syntax.errors import InputError, Position, did_you_mean

_PICK = "Pass --columns with the names or numbers of the arms."


@dataclass(frozen=True)
class RewardTable:
    """`header` is the row that was taken as one, and `skipped` describes all else left out.

    `arms` has each arm's column, by name or else by number.
    """

    rewards: Array = field(repr=False)
    header: str | None
    skipped: tuple[str, ...]
    arms: tuple[str, ...] = ()

    def __str__(self) -> str:
        rounds, arms = self.rewards.shape
        header = f"header: {self.header}" if self.header else "no header"
        skipped = (f"skipped {each}" for each in self.skipped)
        names = self.arms if arms <= 8 else (*self.arms[:6], "…", self.arms[-1])
        sizes = f"{rounds:,} round{'s' * (rounds != 1)}, {arms:,} arms (columns {', '.join(names)})"
        return "; ".join((sizes, header, *skipped))


@dataclass(frozen=True)
class _Column:
    """`name` is None if no header fits the columns, and empty if the header leaves this one out."""

    number: int
    name: str | None
    cells: list[str] = field(compare=False)

    @cached_property
    def values(self) -> Array:
        """NaN stands for a cell that is not a number."""
        return np.array(list(map(number, self.cells)), dtype=float)

    @property
    def words(self) -> str:
        return words(self.name or "")

    def __str__(self) -> str:
        return f"column {self.number}" + (f" ({shortened(self.name)})" if self.name else "")


def read_table(
    path: str | Path,
    header: bool | None = None,
    losses: bool = False,
    columns: str | Sequence[str | int] | None = None,
    sheet: str | None = None,
    within: Range = UNIT,
) -> RewardTable:
    """Reads text, `.xlsx` or `.npy`. The values lie `within` a range. Losses become rewards.

    `header` says whether there is one. `columns` picks the arms, by name or by number from 1, as
    `["a", "b"]`, `[2, 3]` or `"2-5,7"`. `sheet` names a sheet of a workbook.
    """
    picks = columns.split(",") if isinstance(columns, str) else columns
    try:
        return _table(read_rows(Path(path), sheet), header, losses, picks, within)
    except InputError as error:
        raise InputError(error.message, Position(str(path))) from None


def _table(
    rows: list[Row],
    has_header: bool | None,
    losses: bool,
    picks: Sequence[str | int] | None,
    within: Range,
) -> RewardTable:
    titles, header, body = _top(rows, has_header)
    footer = _footer(body)
    body = body[: len(body) - len(footer)]
    if not body:
        raise InputError("there are no rows of numbers, and so no rounds.")
    columns = _columns(body, header)
    roles: dict[_Column, str] = {}
    for place, column in enumerate(columns):
        if role := _role(column, leading=place == len(roles)):
            roles[column] = role
    _check_rows(body, columns)
    if picks is None:
        arms = [column for column in columns if column not in roles]
        _check_names(arms)
        if has_header is not False and len(arms) > 2:
            _check_unnamed(arms, titles)
    else:
        arms = [column for pick in picks for column in _picked(str(pick).strip(), columns)]
        roles = dict.fromkeys(set(columns) - set(arms), "was not picked")
    values = np.array([arm.values for arm in arms]).T.copy()
    if len(faults := np.argwhere(~((values >= within[0]) & (values <= within[1])))):
        row, place = faults[0]
        raise InputError(_fault(body[row], arms[place], within, is_first=row == 0 and not header))
    if len(set(arms)) < len(arms):
        raise InputError("--columns picks a column twice.")
    if len(arms) < 2:
        raise InputError(f"there must be at least 2 arms, a column each, but there is {len(arms)}.")
    skipped = [f"the title in {row}" for row in titles]
    skipped += [f"{row}, which is not a round" for row in footer]
    skipped += [f"{column}, which {roles[column]}" for column in columns if column in roles]
    names = tuple(shortened(arm.name) if arm.name else str(arm.number) for arm in arms)
    rewards = sum(within) - values if losses else values
    return RewardTable(rewards, str(header) if header else None, tuple(skipped), names)


def _top(rows: list[Row], has_header: bool | None) -> tuple[list[Row], Row | None, list[Row]]:
    """The titles, the header, and the rows below them."""
    titles = list(itertools.takewhile(lambda row: _is_comment(row) or _is_phrase(row), rows))
    width = _usual(row.length for row in rows[len(titles) :])
    while titles and _might_be_round(titles[-1], width):
        titles.pop()
    body = rows[len(titles) :]
    header = next((row for row in reversed(titles) if len(row.filled) >= max(width - 2, 2)), None)
    if header and body and _names(header, _width(body, header)):
        if has_header is False and not _is_comment(header):
            raise InputError(f"{header} holds no rewards. Leave out --no-header to skip it.")
        titles.remove(header)
        return titles, header, body
    if has_header is False or not body:
        return titles, None, body
    if (has_header and not header) or _is_header(body, has_header):
        return titles, body[0], body[1:]
    if header and header.length == width + 1 and not _is_comment(header):
        raise InputError(f"column {width + 1} is empty, though {header} gives it a name.")
    return titles, None, body


def _footer(rows: list[Row]) -> list[Row]:
    """The comments and summaries at the end. `Max` could be a person, unless it follows `Mean`."""
    start = len(rows)
    for at, row in reversed(list(enumerate(rows))):
        label = words(row.filled[0])
        is_note = len(row.filled) == 1 and re.match(r"[^\W\d]+: ", row.filled[0])
        if is_note or _is_comment(row) or labels.SUMMARY.fullmatch(label):
            start = at
        elif not labels.STATISTIC.fullmatch(label):
            break
    return rows[start:]


def _usual(lengths: Iterable[int]) -> int:
    counts = Counter(lengths)
    return max(counts, key=counts.__getitem__, default=0)


def _is_comment(row: Row) -> bool:
    return bool(re.match(r"#(\s|#|$)", row.filled[0]))


def _is_phrase(row: Row) -> bool:
    """A round has two rewards side by side, or does not start with a word."""
    pairs = itertools.pairwise(map(might_be_reward, row.filled))
    return is_text(row.filled[0]) and not any(map(all, pairs))


def _might_be_round(row: Row, width: int) -> bool:
    """Whether a phrase with no header below it could be a round with a slip in it."""
    amounts = [number(cell) or 0 for cell in row.filled if might_be_reward(cell)]
    if _is_comment(row) or not amounts:
        return False
    return row.length == width or (len(row.filled) == 2 and amounts[0] <= 1)


def _is_header(rows: list[Row], has_header: bool | None) -> bool:
    """Whether a first row of numbers names the columns, as pandas's `0,1,2` or `,0,1` does."""
    first, *rest = rows
    cells = [cell for cell in first.filled if number(cell) is not None]
    if not rest or len(cells) < 2:
        return False
    counts = any(cells == [str(start + step) for step in range(len(cells))] for start in (0, 1))
    corner, below = first.cells[0], rest[0].cells[0]
    named = bool(labels.ROUND.fullmatch(words(corner))) and corner != below
    unlike = (not corner or is_text(corner)) and labels.detail(corner) < labels.detail(below)
    if counts and (cells[-1] != "1" or named or unlike or len(first.cells) < len(rest[0].cells)):
        return True
    later = (cell for row in rest for cell in row.cells)
    percentages = all("%" in cell for cell in cells) and not any("%" in cell for cell in later)
    in_doubt = (counts and not is_text(corner)) or named or unlike or percentages
    if in_doubt and not has_header:
        raise InputError(
            f"{first} could be rewards, or the names of the columns. "
            "Pass --no-header to read it as rewards, or --header to skip it."
        )
    return in_doubt


def _names(header: Row, width: int) -> list[str] | None:
    """A name for each column, if the header fits them."""
    names = list(header.cells[: max(header.length, width)])
    if _is_comment(header):
        if labels.SETTING.search(" ".join(names)):
            return None
        if names[0] != "#":
            names[0] = names[0].lstrip("# ")
        elif len(names) > width:
            del names[0]
    elif len(names) == width - 1:
        return ["", *names]  # R gives the column of row names no heading.
    return names if len(names) == width else None


def _width(rows: list[Row], header: Row | None) -> int:
    """The number of columns, without those at the end that have neither a name nor a cell."""
    usual = _usual(len(row.cells) for row in rows)
    lengths = (row.length for row in ([*rows, header] if header else rows))
    return max(length for length in lengths if length <= usual)


def _columns(rows: list[Row], header: Row | None) -> list[_Column]:
    """Those with a name or a cell. A ragged row is refused."""
    width = _width(rows, header)
    for row in rows:
        if len(row.cells) < width or row.length > width:
            count = len(row.cells) if len(row.cells) < width else row.length
            raise InputError(
                f"row {row.number}, column {min(count, width) + 1}: this row has {count} "
                f"cell{'s' * (count != 1)}, where others have {width}."
            )
    names = _names(header, width) if header else None
    columns = [
        _Column(at + 1, names[at] if names else None, [row.cells[at] for row in rows])
        for at in range(width)
    ]
    return [column for column in columns if column.name or any(column.cells)]


def _role(column: _Column, leading: bool) -> str | None:
    """What a column does, if it is certainly not an arm. None before a `leading` one is an arm."""
    written = [cell for cell in column.cells if cell]
    named = bool(labels.ROUND.fullmatch(column.words))
    if labels.SUMMARY.fullmatch(column.words):
        return "sums up the others"
    if labels.REMARK.fullmatch(column.words) and not any(map(might_be_reward, written)):
        return "holds only words"
    if written and np.isnan(column.values).all():
        if named or ((leading or column.name) and labels.are_labels(written)):
            return "numbers or labels the rounds" if named or leading else "holds only words"
        return None
    values = column.values
    if not np.isfinite(values).all() or not np.all((steps := np.diff(values)) > 0):
        return None
    whole = np.all(values % 1 == 0)
    counts = len(values) > 1 and np.all(steps == 1) and values[-1] > 1
    if whole and (named or (leading and (counts or column.name == ""))):
        return "numbers or labels the rounds"
    if labels.TIME.fullmatch(column.words) and leading:
        return "holds the time"
    return None


def _check_rows(rows: list[Row], columns: list[_Column]) -> None:
    """Refuses a row whose label says, or hints by being unlike the others, that it is no round."""
    advice = "is not labelled as a round. Delete it, or label it like the others."
    for column in columns:
        if labels.SUMMARY.fullmatch(words(column.cells[-1])):
            raise InputError(f"{rows[-1]} {advice}")
        if column is not columns[0] and not labels.ROUND.fullmatch(column.words):
            continue
        has_labels = np.any(column.values > 1) or any(map(is_text, column.cells[:-1]))
        usual = _usual(map(labels.detail, column.cells)) if has_labels else 0
        for row, label in zip(rows, column.cells, strict=True):
            said = words(label).split() if label[:1].isalpha() else []
            if said[:1] == ["arm"]:
                raise InputError(f"{row} is labelled as an arm, but each arm must be a column.")
            if any(map(labels.STATISTIC.fullmatch, said)) or labels.detail(label) < usual:
                raise InputError(f"{row} {advice}")


def _check_names(arms: list[_Column]) -> None:
    """A word that all the names share, as in `action 1` and `action 2`, raises no doubt."""
    shared = set.intersection(*(set(arm.words.split()) for arm in arms)) if arms[1:] else set()
    names = [arm.words for arm in arms]
    for arm in arms:
        own = set(arm.words.split()) - shared
        if (own and labels.LOG.fullmatch(arm.words)) or names in labels.LOG_HEADERS:
            raise InputError(
                f"{arm} suggests a log of the arms played, and a table needs the reward of every "
                "arm in every round. If it has them, pick the arms with --columns."
            )
        if labels.ROUND.fullmatch(arm.words):
            raise InputError(
                f"{arm} is named like the rounds, but they are not in rising order. {_PICK}"
            )
        if arm.name == "" or any(map(labels.NOT_AN_ARM.fullmatch, own)):
            raise InputError(f"the header leaves it in doubt whether {arm} is an arm. {_PICK}")


def _check_unnamed(arms: list[_Column], titles: list[Row]) -> None:
    """The doubts that no name settles: a title may be a header, and a column may be the time."""
    for row in titles[-2:]:
        text = " ".join(row.filled)
        said = words(text).split() or [""]
        timed = any(map(labels.TIME.fullmatch, set(said) - {"t"}))
        could_be_header = len(row.filled) >= len(arms) and not labels.SETTING.search(text)
        if could_be_header and (timed or labels.STATISTIC.fullmatch(said[-1])):
            raise InputError(f"{row} may name a column that is not an arm. {_PICK}")
    first = arms[0]
    values = first.values
    steps = np.diff(values)
    even = len(steps) > 1 and steps[0] > 0 and np.allclose(steps, steps[0], rtol=0.01, atol=0)
    if first.name is None and values[0] == 0 and (even or values.tolist() == [0, 1]):
        raise InputError(
            f"{first} rises evenly from 0, so it could be rewards, or the rounds or times. "
            "Pass --no-header to read it as rewards, or --columns to pick the arms."
        )


def _picked(pick: str, columns: list[_Column]) -> list[_Column]:
    """A number is always a place, even where a header has numbers for names."""
    if span := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", pick):
        first, last = int(span[1]), int(span[2] or span[1])
        found = [column for column in columns if first <= column.number <= last]
        if found and (found[0].number, found[-1].number) == (first, last):
            return found
    elif len(found := [column for column in columns if pick and column.name == pick]) == 1:
        return found
    raise InputError(
        f"--columns: `{shortened(pick)}` is not the name of one column, or among the numbers "
        f"{columns[0].number} to {columns[-1].number}."
        + did_you_mean(pick, {column.name for column in columns if column.name} - {pick})
    )


def _fault(row: Row, column: _Column, within: Range, is_first: bool) -> str:
    cell = row.cells[column.number - 1]
    where = f"row {row.number}, column {column.number}"
    if cell == UNCALCULATED:
        return f"{where}: the formula has no stored value. Save the file from a spreadsheet."
    if is_missing(cell):
        fault = f"the value is missing (`{cell}`)" if cell else "the cell is empty"
    else:
        kind = "not a number" if number(cell) is None else f"outside {shown(within)}"
        fault = f"`{shortened(cell)}` is {kind}"
        if number(cell) is not None and not is_first:
            advice = "Rescale the table, or widen the range that the proof file assumes."
            fault += f". {advice}".rstrip(".")
    hint = " If this row names the columns, pass --header." if is_first else ""
    return f"{where}: {fault}.{hint} If this column is not an arm, pick the arms with --columns."
