"""Splits a text file into rows of cells, and reads a cell as a number."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from proofcheck.syntax.errors import InputError, Position

MOST_BYTES = 50_000_000
# In order of preference: a comma may be a decimal mark, and a space may be padding.
DELIMITERS = ("\t", ";", "|", ",", " ")

_NUMBER = re.compile(r"([+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?)\s*(%?)")
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A")
_TRUTHS = {"true": 1.0, "false": 0.0}
_MISSING = frozenset({"", "na", "n/a", "nan", "null", "none"})


@dataclass(frozen=True)
class Row:
    """`number` counts from 1 and includes empty rows, as a spreadsheet's does."""

    number: int
    cells: tuple[str, ...]

    def __str__(self) -> str:
        text = ", ".join(cell for cell in self.cells if cell)
        return f"row {self.number} ({shortened(text)})"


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
    return cell.lower() in _MISSING or bool(_SPREADSHEET_ERROR.fullmatch(cell))


def is_text(cell: str) -> bool:
    return not is_missing(cell) and number(cell) is None


def read_rows(path: Path) -> list[Row]:
    """The rows that are not empty."""
    where = Position(str(path))
    try:
        # Only labels can hold other than ASCII, and their spelling does not matter.
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}.", where) from None
    if len(text) > MOST_BYTES:
        raise InputError(f"a table may have at most {MOST_BYTES:,} bytes.", where)
    if "\0" in text:
        raise InputError("this is not UTF-8 text. Save the table as CSV, in UTF-8.", where)
    delimiter = _delimiter(text)
    if delimiter == " ":
        text = "\n".join(line.strip() for line in text.split("\n"))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [Row(at, tuple(map(str.strip, cells))) for at, cells in enumerate(reader, 1)]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} cannot be read: {error}.", where) from None
    return [row for row in rows if any(row.cells)]


def _delimiter(text: str) -> str:
    """Sniffed from a late line of data: titles and faulty rows would mislead the sniffer."""
    lines = [line for line in text[-100_000:].split("\n")[-50:] if re.search(r"\w", line)]
    lines = [line for line in lines if not re.search(r"[^\W\deE]{2}", line)] or lines
    line = max(reversed(lines), key=lambda each: len(re.findall(r"\d+", each)), default="")
    # Two numbers with only spaces between them show that any commas are decimal marks.
    spaced = re.fullmatch(r'[\d., "eE+-]+', line) and re.search(r"\d +\d", line)
    sniffer = csv.Sniffer()
    sniffer.preferred = list(DELIMITERS)
    sample = re.sub(r'"[^"]*"', "0", line).strip(" ")[:1_000]
    try:
        return sniffer.sniff(sample, " " if spaced else "".join(DELIMITERS)).delimiter
    except csv.Error:
        # There is a single column.
        return ","
