"""The one reader of users' tables: sample sheets, matrices, layouts and annotation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from celweave.errors import InputError
from celweave.formats import table_shape
from celweave.formats.cells import (
    clean,
    decimal_mark,
    is_clean,
    plain,
    points_may_group,
    to_number,
    unquoted,
)
from celweave.formats.genepattern import as_plain_table
from celweave.formats.lines import Indices, Lines, open_quote, pieces
from celweave.formats.malformed import Malformed, naming
from celweave.formats.symbols import is_date
from celweave.formats.table_text import marked_table, read_utf8, unix_lines
from celweave.parallel import imap

if TYPE_CHECKING:
    import pandas as pd

Faults = dict[int, InputError]  # by column of numbers, its first cell that is no number
_IS_ALPHANUMERIC = np.array([bytes([byte]).isalnum() for byte in range(256)])


@dataclass(frozen=True)
class Columns:
    """Chosen columns of a table, without its empty rows."""

    rows: Sequence[int]  # each row's number in the file, for messages
    text: list[list[str]]  # a list for each column
    numbers: np.ndarray  # rows x columns, NaN where missing
    faults: Faults


@dataclass(frozen=True)
class Block:
    """A piece of a table's text."""

    lines: Lines
    kept: Indices  # the lines that are rows of the table
    rows: Indices  # their numbers in the file


class Table:
    """A table whose header is known, so that the caller can choose what to read as numbers."""

    def __init__(self, path: Path, data: bytes | None = None) -> None:
        """`data` is `read_utf8(path)`, for a caller that has read it already."""
        self.path = path
        self.notes: list[str] = []
        data = as_plain_table(unix_lines(read_utf8(path, self.notes) if data is None else data))
        start, stop = marked_table(path, data) or (0, len(data))
        self.from_geo = start > 0
        self._lines_above = data.count(b"\n", 0, start)
        self._quoted = not start or data.startswith(b'"', start)  # SOFT has bare quote marks
        data = data[start:stop] if data.endswith(b"\n", 0, stop) else data + b"\n"
        with naming(path):
            separator = b"\t" if start else table_shape.find_separator(table_shape.head_lines(data))
            self._aligned = separator.startswith(b" ")
            self._data, self._separator = table_shape.unpadded(data, separator)
            head = b"".join(table_shape.head_lines(self._data))
            lines = Lines(head, self._separator, self._quoted)
            if lines.size < len(head) and (head == self._data or len(lines.starts) < 3):
                raise open_quote(self._lines_above + len(lines.starts) + 1)
            shape = table_shape.find_shape(lines, self.tidy)
        self._header_lines = shape.header.number
        width = len(shape.columns)
        self.columns = shape.columns  # as written: may be blank or repeated
        self.head = [row.cells + [""] * (width - len(row.cells)) for row in shape.body]

    @cached_property
    def most_rows(self) -> int:
        return self._data.count(b"\n") - self._header_lines

    @cached_property
    def _places(self) -> dict[str, int]:
        return {plain(name): i for i, name in reversed(list(enumerate(self.columns)))}

    def find(self, *names: str) -> int | None:
        """The position of the first of `names` that is a column, whatever its case or spacing."""
        return next((self._places[key] for key in map(plain, names) if key in self._places), None)

    def frame(self) -> pd.DataFrame:
        """Every cell as text, "" where blank. The index is the row's number in the file."""
        import pandas as pd

        content = self.read(text=range(len(self.columns)))
        columns: dict[str, list[str]] = {}
        for position, (name, cells) in enumerate(zip(self.columns, content.text, strict=True), 1):
            if name or any(cells):
                name = name or f"column {position}"
                columns[f"{name} (column {position})" if name in columns else name] = cells
        return pd.DataFrame(columns, index=pd.Index(content.rows), dtype=object)

    def read(
        self,
        text: Sequence[int] = (),
        numbers: Sequence[int] = (),
        strict: bool = True,
        threads: int = 1,
    ) -> Columns:
        """Read the columns at these positions; those of the numbers must be in ascending order.

        Unless `strict`, a word among the numbers is missing, and is left to the caller as a fault.
        """
        if self.most_rows * len(self.columns) > 4 * len(self._data) + 1_000_000:
            cause = "Most rows are far shorter than the header"
            raise InputError(self.path, cause, "Check that this is a table.")
        mark = self.decimal_mark(numbers)
        rows: list[int] = []
        words: list[list[str]] = [[] for _ in text]
        values = np.empty((self.most_rows, len(numbers)))
        faults: Faults = {}

        def placed() -> Iterator[tuple[Block, np.ndarray]]:
            for block in self.blocks(whole_rows=bool(numbers)):
                rows.extend(block.rows.tolist())
                yield block, values[len(rows) - len(block.rows) : len(rows)]

        def read_block(job: tuple[Block, np.ndarray]) -> tuple[list[list[str]], Faults]:
            block, out = job
            found: Faults = {}
            if numbers:
                out[:] = self.numbers(block, numbers, mark, None if strict else found)
            return [self.tidy(block.lines.texts(block.kept, i)) for i in text], found

        for cells, found in imap(read_block, placed(), threads):
            faults |= {i: fault for i, fault in found.items() if i not in faults}
            for column, more in zip(words, cells, strict=True):
                column += more
        return Columns(rows, words, values[: len(rows)], faults)

    def blocks(self, whole_rows: bool) -> Iterator[Block]:
        """The rows below the header. With `whole_rows`, one that stops short is refused."""
        first = self._lines_above + 1
        with naming(self.path):
            for lines in pieces(self._data, 0, self._separator, self._quoted):
                rows = first + np.arange(len(lines.starts))
                is_row = rows > self._lines_above + self._header_lines
                odd = np.flatnonzero(is_row & ~self._is_ordinary(lines))
                for line, cells in zip(odd, lines.cells(odd), strict=True):
                    is_row[line] = self._is_row(rows[line], cells, whole_rows)
                yield Block(lines, np.flatnonzero(is_row), rows[is_row])
                first += len(rows)

    def numbers(
        self,
        block: Block,
        columns: Sequence[int],
        mark: str | None,
        faults: Faults | None = None,
    ) -> np.ndarray:
        """The block's rows x columns. `mark` is the decimal mark, if it is known.

        A cell that is no number is refused or, if `faults` is given, recorded there.
        """
        positions = np.asarray(columns)
        values = block.lines.numbers(block.kept, positions, mark or ".")
        if not np.isnan(values).any():
            return values
        # What is left is missing, spelt in another way, or no number. Each text is read once.
        down, across = np.divmod(np.flatnonzero(np.isnan(values)), len(columns))
        cells = self.tidy(block.lines.texts(block.kept[down], positions[across]))
        read = dict.fromkeys(cells, np.nan)
        mark = mark or decimal_mark(read)
        words = {}
        for text in read:
            try:
                read[text] = to_number(text, mark)
            except ValueError as why:
                words[text] = why
        for line, i, text in (
            zip(down.tolist(), across.tolist(), cells, strict=True) if words else ()
        ):
            if text in words and i not in (faults or ()):
                column = self.columns[columns[i]]
                fault = not_a_number(self.path, block.rows[line], column, text, words[text])
                if faults is None:
                    raise fault
                faults[i] = fault
        values[down, across] = [read[cell] for cell in cells]
        return values

    def tidy(self, cells: list[str]) -> list[str]:
        """The cells as their author sees them."""
        if is_clean("".join(cells)):
            return cells
        texts = {cell: unquoted(cell) if self._quoted else clean(cell) for cell in set(cells)}
        return [texts[cell] for cell in cells]

    def decimal_mark(self, columns: Sequence[int]) -> str | None:
        """What the first rows prove; else a comma with semicolons, as spreadsheets pair them."""
        cells = list(islice((row[column] for row in self.head for column in columns), 3000))
        mark = decimal_mark(cells)
        if mark is None and points_may_group(cells):
            example = next(text for text in cells if "." in text)
            cause = f"The point in {example!r} could mark decimals or thousands"
            raise InputError(self.path, cause, "Save the numbers without thousands separators.")
        if mark is None and self._separator == b";" and not any("." in text for text in cells):
            return ","
        return mark

    def _is_ordinary(self, lines: Lines) -> np.ndarray:
        """The lines that need no closer look: as wide as the header, and led by a name."""
        opening = lines.byte(0)
        if lines.has_quotes:
            if lines.data.count(b"\n", 0, lines.size) > len(opening):  # a cell spans lines
                return np.zeros(len(opening), bool)
            opening = np.where(opening == ord('"'), lines.byte(1), opening)
        return _IS_ALPHANUMERIC[opening] & (lines.widths == len(self.columns))

    def _is_row(self, row: int, written: list[str], whole_rows: bool) -> bool:
        """False for an empty row or a comment. A row that does not fit the header is refused."""
        width, separator = len(self.columns), self._separator.decode()
        if separator != " " and any("\n" in c and c.count(separator) >= width - 1 for c in written):
            raise open_quote(row)  # the cell has swallowed a whole row
        cells = self.tidy(written)
        filled = list(filter(None, cells))
        is_comment = bool(filled) and filled[0].startswith(("#", "```"))
        if not filled or (is_comment and (len(filled) == 1 or len(cells) != width)):
            return False
        if any(cells[width:]):
            cause = f"Row {row} has more cells than the header has names"
            raise Malformed(cause, "Name each column; quote cells with a separator.")
        # Which cell is absent cannot be known here, and a file that was cut short ends so.
        if (whole_rows or self._aligned) and any(self.columns[len(written) :]):
            raise Malformed(
                f"Row {row} has {len(written)} of the header's {width} cells",
                "Write NA for each missing value, and check that the file is not cut short.",
            )
        return True


def not_a_number(path: Path, row: int, column: str, text: str, why: ValueError) -> InputError:
    remedy = "Write numbers as 1234.5, and NA for a missing one."
    if is_date(text):
        remedy = (
            "A spreadsheet shows it as a date: format the cell as a number, and check its value."
        )
    return InputError(path, f"{text[:60]!r} in row {row}, column {column!r}, {why}", remedy)
