"""A spreadsheet's first table, as tab-separated text."""

import csv
import datetime
import io
import re
import zipfile
from pathlib import Path
from typing import Any

from celweave.errors import InputError
from celweave.formats.limits import MB, expansion_limit

MAX_WORKBOOK_BYTES = 1 << 30  # unpacked
MAX_WORKBOOK_CELLS = 20_000_000
_REMEDY = "Save the table as tab-separated text."
_CELL = re.compile(rb' r="([A-Za-z]{1,9})(\d{1,30})"[^>]{0,200}(?<!/)>')


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def workbook_text(path: Path, data: bytes) -> str:
    try:
        if data.startswith(b"PK"):
            _check_size(data)
        rows = _rows(data)
    except KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:  # zipfile, zlib and calamine have many kinds, Rust's panic too
        raise InputError(path, f"It cannot be read as a workbook: {error}", _REMEDY) from None
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(map(_shown, row) for row in rows)
    return text.getvalue()


def _rows(data: bytes) -> list[list[Any]]:
    """Of the first visible sheet with two rows and two columns; failing that, with two rows."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    has_merges = data[30:38] != b"mimetype"  # calamine does not read those of an .ods file
    chosen = None
    for about in book.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=has_merges)
            if sheet.height > 1 and (chosen is None or sheet.width > 1):
                chosen = sheet
                if sheet.width > 1:
                    break
    if chosen is None:
        return []
    rows: list[list[Any]] = chosen.to_python(skip_empty_area=False)
    # A group's name that is merged down its rows belongs to each of them.
    for (top, column), (bottom, _) in chosen.merged_cell_ranges if has_merges else []:
        for row in rows[top + 1 : bottom + 1] if column < len(rows[0]) else []:
            row[column] = rows[top][column]
    return rows


def _check_size(data: bytes) -> None:
    """One stray cell in a far corner would have calamine allocate the whole grid."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limit = min(MAX_WORKBOOK_BYTES, expansion_limit(len(data)))
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise ValueError(f"it unpacks past the limit of {limit // MB:,} MB")
        for name in archive.namelist():
            rows, columns, piece = 0, 0, b""
            with archive.open(name) as member:
                while more := member.read(MB):
                    piece = piece[-256:] + more
                    cells = _CELL.findall(piece)
                    rows = max([rows, *map(int, {row for _, row in cells})])
                    columns = max([columns, *map(_column, {letters for letters, _ in cells})])
                    if rows * columns > MAX_WORKBOOK_CELLS:
                        raise ValueError(f"a sheet spans more than {MAX_WORKBOOK_CELLS:,} cells")


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))


def _shown(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))  # a workbook keeps the name 39 as the number 39.0
    return value.isoformat() if isinstance(value, datetime.date) else str(value)
