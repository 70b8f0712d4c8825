"""The Command Console format, also called Calvin or AGCC."""

from contextlib import suppress
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from celweave.formats.cel.header_text import chip_name, scan_date
from celweave.formats.cel.model import CelHeader
from celweave.formats.cursor import Cursor, Damaged
from celweave.formats.limits import MAX_NESTING, check_count, check_grid_size
from celweave.formats.malformed import Malformed

MAGIC = b"\x3b\x01"
INTENSITY = b"affymetrix-calvin-intensity"
FLOAT_COLUMN = 6
_MULTI_CHANNEL = b"affymetrix-calvin-multi-intensity"
_MAX_ITEMS = 100_000  # parameters, parents, data sets or columns in one list

Parameters = dict[bytes, tuple[bytes, bytes]]  # name: (value, MIME type)
_WIDE = "utf-16-be"


def parse_header(data: bytes) -> CelHeader:
    cursor = Cursor(data, ">", len(MAGIC))
    groups, _ = cursor.fields("iI")
    parameters: Parameters = {}
    kind = _read_headers(cursor, parameters, depth=0)
    if kind not in (INTENSITY, _MULTI_CHANNEL):
        raise Malformed(
            f"it is a Command Console file of type {kind[:60].decode('latin-1')!r}, not a CEL file",
            "Give the CEL file of this array.",
        )
    rows, cols = (_number(parameters, f"affymetrix-cel-{side}") for side in ("rows", "cols"))
    check_grid_size(rows, cols)
    dat_header = _text(parameters, "affymetrix-dat-header") or _text(
        parameters, "affymetrix-partial-dat-header"
    )
    chip = _text(parameters, "affymetrix-array-type") or chip_name(dat_header)
    date = _iso_date(_text(parameters, "affymetrix-scan-date")) or scan_date(dat_header)
    channels = 1 if kind == INTENSITY else max(groups, 2)
    return CelHeader("command_console", rows, cols, chip, date, channels)


def parse_intensities(data: bytes, header: CelHeader) -> NDArray[np.float32]:
    cursor = Cursor(data, ">", len(MAGIC))
    _, cursor.position = cursor.fields("iI")
    _, next_set, n_sets = cursor.fields("IIi")
    check_count(n_sets, _MAX_ITEMS, "data sets")
    count = header.rows * header.cols
    intensities = None
    for _ in range(n_sets):  # all of them, to notice a file that is cut after its intensities
        if next_set < cursor.position:
            raise Damaged("the file is damaged: its data sets overlap or are missing")
        cursor.position = next_set
        start, next_set = cursor.fields("II")
        name = _wide(cursor)
        _parameters(cursor)
        columns = [_column(cursor) for _ in _items(cursor, "columns")]
        n_rows = cursor.integer()
        if start < cursor.position:
            raise Damaged("the file is damaged: its data sets overlap or are missing")
        cursor.position = start
        cursor.skip(n_rows * sum(size for _, size in columns))
        if name == "Intensity" and columns == [(FLOAT_COLUMN, 4)] and n_rows == count:
            intensities = np.frombuffer(data, ">f4", count, start)
    if intensities is None:
        raise Malformed(f"it holds no set of {count:,} intensities, one for each cell")
    return intensities.astype(np.float32)


def _read_headers(cursor: Cursor, parameters: Parameters, depth: int) -> bytes:
    """Gather the parameters of a header, then of its ancestors; return the header's type."""
    check_count(depth, MAX_NESTING, "levels of nested headers")
    kind = cursor.string()
    cursor.string(), _wide(cursor), _wide(cursor)  # identifier, time, locale
    for name, value in _parameters(cursor).items():
        if name not in parameters or not parameters[name][0].strip(b"\0"):
            parameters[name] = value
    for _ in _items(cursor, "parent headers"):
        _read_headers(cursor, parameters, depth + 1)
    return kind


def _items(cursor: Cursor, what: str) -> range:
    count = cursor.integer()
    check_count(count, _MAX_ITEMS, what)
    return range(count)


def _wide(cursor: Cursor) -> str:
    return cursor.string(2).decode(_WIDE, "replace")


def _column(cursor: Cursor) -> tuple[int, ...]:
    """Its type and its size in bytes."""
    _wide(cursor)
    return cursor.fields("bi")


def _parameters(cursor: Cursor) -> Parameters:
    """A header has hundreds, of which few are used, so they are left undecoded."""
    return {
        cursor.string(2): (cursor.string(), cursor.string(2)) for _ in _items(cursor, "parameters")
    }


def _text(parameters: Parameters, name: str) -> str:
    value, mime = parameters.get(name.encode(_WIDE), (b"", b""))
    text = value.decode(_WIDE if mime == "text/plain".encode(_WIDE) else "latin-1", "replace")
    return text.partition("\0")[0].strip()


def _number(parameters: Parameters, name: str) -> int:
    if name.encode(_WIDE) not in parameters:
        raise Malformed(f"its header lacks {name}")
    return int.from_bytes(parameters[name.encode(_WIDE)][0][:4], "big", signed=True)


def _iso_date(text: str) -> str | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text).replace(tzinfo=None).isoformat(timespec="seconds")
    return None
