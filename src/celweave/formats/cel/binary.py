"""Version 4, which GCOS writes."""

import numpy as np
from numpy.typing import NDArray

from celweave.formats.cel.header_text import chip_name, header_number, header_value, scan_date
from celweave.formats.cel.model import CelHeader
from celweave.formats.cursor import Cursor
from celweave.formats.limits import check_grid_size
from celweave.formats.malformed import Malformed

MAGIC = b"\x40\0\0\0\x04\0\0\0"
CELL = np.dtype([("mean", "<f4"), ("deviation", "<f4"), ("pixels", "<i2")])
_COORDINATE_BYTES = 4
_SUBGRID_BYTES = 56


def parse_header(data: bytes) -> CelHeader:
    return _parse_start(Cursor(data, "<", len(MAGIC)))[0]


def parse_intensities(data: bytes, header: CelHeader) -> NDArray[np.float32]:
    cursor = Cursor(data, "<", len(MAGIC))
    _, tail_bytes = _parse_start(cursor)
    count = header.rows * header.cols
    start = cursor.skip(count * CELL.itemsize + tail_bytes)
    cells = np.frombuffer(data, CELL, count, start)
    if not cells[-header.cols :].view(np.uint8).any():
        raise Malformed("it ends in zeros in place of cells, as an unfinished download does")
    return cells["mean"].astype(np.float32)


def _parse_start(cursor: Cursor) -> tuple[CelHeader, int]:
    """The header, and the size of what follows the cells."""
    rows, cols, count = cursor.fields("3i")
    check_grid_size(rows, cols)
    text = cursor.string()
    if b"\r" in text and b"\n" not in text:
        raise Malformed("the lines of its header are damaged")
    cursor.string()  # the algorithm
    cursor.string()  # its parameters
    _, outliers, masks, subgrids = cursor.fields("iIII")

    # Writers disagree on whether rows or columns come first; the text names them.
    stated = header_number(text, "Rows") or rows, header_number(text, "Cols") or cols
    if count != rows * cols or sorted(stated) != sorted((rows, cols)):
        raise Malformed("its header contradicts itself on the number of cells")
    dat_header = header_value(text, "DatHeader")
    header = CelHeader("binary", *stated, chip_name(dat_header), scan_date(dat_header))
    return header, (outliers + masks) * _COORDINATE_BYTES + subgrids * _SUBGRID_BYTES
