"""Splits a text file, a workbook or an array into rows of cells, and reads a cell as a number."""

import csv
import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from proofcheck.syntax.errors import InputError

MOST_BYTES = 50_000_000
MOST_CELLS = 5_000_000
UNCALCULATED = "#UNCALCULATED!"
# In order of preference: a comma may be a decimal mark, and a space may be padding.
DELIMITERS = ("\t", ";", "|", ",", " ")

_NUMBER = re.compile(r"([+-]?(?:\d+(?:\.\d*|,\d+)?|[.,]\d+)(?:[eE][+-]?\d+)?)\s*(%?)")
_MISSING = re.compile(r"|n/?a|nan|null|none|#[A-Z/0]+[!?]|#N/A", re.I)
_TRUTHS = {"true": 1.0, "false": 0.0}


@dataclass(frozen=True)
class Row:
    """`number` counts from 1 and includes empty rows, as a spreadsheet's does."""

    number: int
    cells: tuple[str, ...]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def length(self) -> int:
        """Without the empty cells at the end."""
        return max((at for at, cell in enumerate(self.cells, 1) if cell), default=0)

    def __str__(self) -> str:
        return f"row {self.number} ({shortened(', '.join(self.filled))})"


def shortened(text: str) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in text[:61])
    return printable if len(printable) <= 60 else printable[:57] + "..."


def number(cell: str) -> float | None:
    """Such as `0.5`, `0,5`, `5e-1`, `50%` or `TRUE`."""
    if found := _NUMBER.fullmatch(cell.replace("−", "-")):
        value = float(found[1].replace(",", "."))
        return value / 100 if found[2] else value
    return _TRUTHS.get(cell.lower())


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell))


def read_rows(path: Path, sheet: str | None) -> list[Row]:
    """The rows that hold more than nothing or a ruled line."""
    kind = path.suffix.lower()
    if sheet is not None and kind != ".xlsx":
        raise InputError("--sheet picks a sheet of an .xlsx workbook, and this is not one.")
    try:
        _limit(path.stat().st_size, MOST_BYTES, "bytes")
        if kind == ".xlsx":
            lines = _workbook(path, sheet)
        else:
            lines = _array(path) if kind == ".npy" else _text(path)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}.") from None
    except Exception as error:  # The libraries raise errors of many kinds for a damaged file.
        raise InputError(f"cannot be read as a {kind} table: {shortened(str(error))}") from None
    rows = (Row(at, tuple(map(str.strip, cells))) for at, cells in enumerate(lines, 1))
    return [row for row in rows if not re.fullmatch(r"|[-:=+]{6,}|```[a-z]*", "".join(row.cells))]


def _limit(size: int, most: int, unit: str) -> None:
    if size > most:
        raise InputError(f"a table may have at most {most:,} {unit}.")


def _text(path: Path) -> list[list[str]]:
    # Only labels can hold other than ASCII, and their spelling does not matter.
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(MOST_BYTES + 1)
    _limit(len(text), MOST_BYTES, "bytes")  # A pipe has no size until it is read.
    if "\0" in text:
        raise InputError("this is not UTF-8 text. Save the table as CSV in UTF-8, or as .xlsx.")
    sample = [line for line in text[-100_000:].split("\n") if not line.startswith("# ")][-50:]
    delimiter = max(DELIMITERS, key=lambda each: _fit(_split(sample, each)))
    return _split(io.StringIO(text), delimiter)


def _split(lines: Iterable[str], delimiter: str) -> list[list[str]]:
    trimmed = (line.strip() for line in lines) if delimiter == " " else lines
    return list(csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True))


def _fit(rows: list[list[str]]) -> tuple[float, int]:
    """The right delimiter leaves the largest share of numbers, or else splits the most rows."""
    split = [row for row in rows if len(row) > 1]
    numbers = sum(number(cell.strip()) is not None for row in split for cell in row)
    filled = sum(bool(cell.strip()) for row in rows for cell in row)
    return numbers / max(filled, 1), len(split)


def _array(path: Path) -> list[list[str]]:
    array = np.lib.format.open_memmap(path, mode="r")  # It never loads a pickle.
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        found = f"shape {array.shape} and type {shortened(str(array.dtype))}"
        raise InputError(f"an array must hold real numbers in 2 dimensions, but this has {found}.")
    _limit(max(array.size, len(array)), MOST_CELLS, "cells")
    return [list(map(str, row)) for row in array.astype(float).tolist()]


def _workbook(path: Path, name: str | None) -> list[list[str]]:
    with zipfile.ZipFile(path) as archive:
        _limit(sum(part.file_size for part in archive.infolist()), MOST_BYTES, "bytes, unpacked")
    lines: list[list[str]] = []
    width = 0
    with warnings.catch_warnings(action="ignore"):  # They concern styles and drawings.
        # Among the stored values, a formula that was never calculated looks like an empty cell.
        values, formulas = _sheet(path, name, stored=True), _sheet(path, name, stored=False)
        for stored, written in zip(values, formulas, strict=True):
            lines.append(list(map(_cell_text, stored, written)))
            width = max(width, len(stored))
            _limit(len(lines) * max(width, 1), MOST_CELLS, "cells")
    return [line + [""] * (width - len(line)) for line in lines]


def _sheet(path: Path, name: str | None, stored: bool) -> Iterable[Sequence[Any]]:
    import openpyxl  # It is slow to import, and most tables are text.

    book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=stored)
    sheets: dict[str, Any] = {sheet.title: sheet for sheet in book.worksheets}
    for sheet in sheets.values():
        sheet.reset_dimensions()  # The size that a file states may be wrong.
    used = [title for title, sheet in sheets.items() if _has_numbers(sheet)] or list(sheets)
    if name is None and len(used) == 1:
        name = used[0]
    if name not in sheets:
        raise InputError(f"pass --sheet with the name of one of its sheets: {', '.join(used)}.")
    yield from sheets[name].rows


def _has_numbers(sheet: Any) -> bool:
    cells = (str(cell) for row in itertools.islice(sheet.values, 1_000) for cell in row)
    return any(cell.startswith("=") or number(cell) is not None for cell in cells)


def _cell_text(stored: Any, written: Any) -> str:
    if stored.value is None:
        return UNCALCULATED if written.data_type == "f" and stored.data_type != "str" else ""
    if stored.data_type == "n" and "%" in stored.number_format:
        return f"{100 * stored.value:.15g}%"
    return str(stored.value)
