"""Finds a table's separator and header from its first lines."""

import io
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from celweave.formats.cells import is_missing, is_number, plain
from celweave.formats.lines import MAX_LINE_BYTES, Lines
from celweave.formats.malformed import Malformed
from celweave.formats.sample_names import is_cel_name

WIDE_GAPS = b"  "  # columns aligned with two or more spaces, whose cells may hold single ones
MAX_COLUMNS = 200_000
_HEAD_LINES = 400
_HEAD_BYTES = 300_000
_KEY_HEADER = re.compile(
    r"(cel)?file(name)?s?|sample(id|name)?|id(ref)?|probe(set)?(id|name)?|gene(id)?|(gene)?symbol"
)


@dataclass(frozen=True)
class Row:
    number: int  # from 1, as a spreadsheet shows it
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def is_comment(self) -> bool:
        return self.cells[0].startswith("#")


@dataclass(frozen=True)
class Shape:
    header: Row
    columns: list[str]
    body: list[Row]  # the first rows below the header


def head_lines(data: bytes) -> list[bytes]:
    lines: list[bytes] = []
    stream = io.BytesIO(data)
    while line := stream.readline(MAX_LINE_BYTES):
        if len(line) == MAX_LINE_BYTES:
            raise Malformed("A line is longer than 16 MB", "Check that this is a table.")
        lines.append(line)
        if len(lines) == _HEAD_LINES or (stream.tell() > _HEAD_BYTES and len(lines) >= 8):
            break
    return lines


def find_separator(lines: list[bytes]) -> bytes:
    lines = [line for line in lines if line.strip()]
    lines = [line for line in lines if not line.startswith(b"#")] or lines
    if 2 * sum(b"\t" in line for line in lines) >= len(lines):
        return b"\t"

    def regularity(separator: bytes) -> float:
        filled = [line for line in lines if line.strip(separator + b" \n")]
        widths = Lines(*unpadded(b"".join(filled), separator), quoted=True).widths.tolist()
        split = [width for width in reversed(widths) if width > 1]
        if not split or 2 * len(split) < len(widths):
            return 0
        usual = Counter(split).most_common(1)[0][0]
        # R's header has one name fewer than its rows have cells.
        return (widths.count(usual) + (0.5 if widths[0] == usual - 1 else 0)) / len(widths)

    return max([b"\t", b";", b",", WIDE_GAPS, b" "], key=regularity)


def unpadded(data: bytes, separator: bytes) -> tuple[bytes, bytes]:
    """The text without the spaces that align its columns, and the byte that then separates them."""
    if not separator.startswith(b" "):
        return data, separator
    data = b"".join(line.strip() + b"\n" for line in data.splitlines())
    if separator == WIDE_GAPS:
        return re.sub(rb"[ \t]{2,}", b"\t", data), b"\t"
    return data.replace(b"\t", b" "), separator


def find_shape(lines: Lines, tidy: Callable[[list[str]], list[str]]) -> Shape:
    """`tidy` turns cells as written into their text."""
    if (lines.widths > MAX_COLUMNS).any():
        raise Malformed(f"It has more than {MAX_COLUMNS:,} columns", "Put genes in rows.")
    every = enumerate(lines.cells(np.arange(len(lines.starts))), 1)
    rows = [row for number, cells in every if (row := Row(number, tidy(cells))).filled]
    if not rows:
        raise Malformed("The table is empty", "Check that it was saved whole.")
    position = _header_position(rows)
    header, body = rows[position], rows[position + 1 :]
    columns = list(header.cells)
    longer = [row for row in body if len(row.cells) > len(columns)]
    if 2 * len(longer) > len(body) and any(row.cells[len(columns)] for row in longer):
        _refuse_unnamed_last_column(header, body)
        columns.insert(0, "")  # R's write.table gives the row names no header
    return Shape(header, columns, body)


def _header_position(rows: list[Row]) -> int:
    """Pass over titles, comments and export details."""
    content = [row for row in rows if not row.is_comment] or rows
    sample = content[len(content) // 2 :][:40]
    kinds = _column_kinds(sample)
    width = max(row.filled for row in sample)
    candidates = set(map(id, content))
    first = next(
        i for i, row in enumerate(rows) if id(row) in candidates and row.filled >= width - 1
    )
    named = _names_columns(rows[first], kinds)
    if not named and first and 2 * rows[first - 1].filled >= width:
        above = rows[first - 1]  # a header with gaps, or written as a comment
        if len(above.cells) >= max(2, width - 1) and _names_columns(above, kinds):
            return first - 1
    if named and width > 3:
        return first
    for i in range(first + 1, min(len(rows) - 1, first + 30)):
        apart = rows[i].number > rows[i - 1].number + 1
        # pandas and R leave a header's first cell blank, which alone makes the next row fuller.
        corner = not rows[first].cells[0] and not _KEY_HEADER.fullmatch(plain(rows[i].cells[0]))
        fuller = rows[i].filled > rows[first].filled + corner
        if rows[i].filled >= width - 1 and _names_columns(rows[i], kinds):
            if apart or fuller or not named:
                return i
        elif i == first + 1 and apart and rows[first].filled == 1 < width:
            return i
    return first


def _kind(text: str) -> str:
    if is_cel_name(text):
        return "file"
    return "probeset" if text.endswith("_at") else "number" if is_number(text) else "text"


def _column_kinds(rows: list[Row], columns: int = 30) -> dict[int, str]:
    """The columns that hold one recognizable kind of value."""
    found: dict[int, set[str]] = {}
    for row in rows:
        for column, text in enumerate(row.cells[:columns]):
            if not is_missing(text):
                found.setdefault(column, set()).add(_kind(text))
    kinds = {column: seen.pop() for column, seen in found.items() if len(seen) == 1}
    return {column: kind for column, kind in kinds.items() if kind != "text"}


def _names_columns(row: Row, kinds: dict[int, str]) -> bool:
    """Whether the row reads as a header: it has a familiar name, or words above numbers."""
    if any(_KEY_HEADER.fullmatch(plain(text)) for text in row.cells[:1]):
        return True
    unlike = [
        _kind(row.cells[column]) != kind
        for column, kind in kinds.items()
        if column < len(row.cells) and not is_missing(row.cells[column])
    ]
    return 2 * sum(unlike) > len(unlike)


def _refuse_unnamed_last_column(header: Row, body: list[Row]) -> None:
    """Taking such a header for R's would move every name one column to the right."""
    kinds = _column_kinds(body, 2)
    if _KEY_HEADER.fullmatch(plain(header.cells[0])) and (
        (kinds.get(0) != "number" and kinds.get(1) == "number")
        or (kinds.get(0) == "file" and kinds.get(1) != "file")
    ):
        cause = f"The header in row {header.number} has fewer names than the rows have cells"
        raise Malformed(cause, "Give every column a name, and quote cells with spaces.")
