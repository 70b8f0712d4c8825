"""Version 3, which is text."""

import re

import numpy as np
from numpy.typing import NDArray

from celweave.formats.cel.header_text import chip_name, header_number, header_value, scan_date
from celweave.formats.cel.model import CelHeader
from celweave.formats.cursor import CutShort
from celweave.formats.limits import MAX_HEADER_BYTES, check_grid_size
from celweave.formats.malformed import Malformed

MAGIC = b"[CEL]"
_COLUMNS = re.compile(rb"\nCellHeader=([^\n]{0,200})\n")


def parse_header(data: bytes) -> CelHeader:
    text = data[: _columns(data).end()]
    rows, cols = header_number(text, "Rows"), header_number(text, "Cols")
    if rows is None or cols is None:
        raise Malformed("its header lacks Rows or Cols")
    check_grid_size(rows, cols)
    if header_number(text, "NumberCells") not in (rows * cols, None):
        raise Malformed("its header contradicts itself on the number of cells")
    dat_header = header_value(text, "DatHeader")
    return CelHeader("text", rows, cols, chip_name(dat_header), scan_date(dat_header))


def parse_intensities(data: bytes, header: CelHeader) -> NDArray[np.float32]:
    from celweave.formats.cel.text_cells import parse_cells  # only text needs numba

    columns = _columns(data)
    if columns[1].upper().split()[:3] != [b"X", b"Y", b"MEAN"]:
        raise Malformed("its cells do not start with the columns X, Y and MEAN")
    count = header.rows * header.cols
    if len(data) < count * len(b"0 0 1\n"):
        raise Malformed(f"the file is cut short: it is too small for its {count:,} cells")
    text = np.frombuffer(data, np.uint8)
    intensities = np.full(count, np.nan, np.float32)
    # The kernel relies on a final line end to stop it.
    lines = text[: data.rfind(b"\n") + 1]
    done, position = parse_cells(lines, columns.end(), header.rows, header.cols, intensities)
    if done < count:
        raise Malformed(_describe_stop(data, position, done, count))
    _check_tail(data[position:])
    return intensities


def _columns(data: bytes) -> re.Match[bytes]:
    """The last line of the header."""
    found = _COLUMNS.search(data, 0, MAX_HEADER_BYTES)
    if not found:
        raise CutShort(len(data), 2 * len(data))
    return found


def _describe_stop(data: bytes, position: int, done: int, count: int) -> str:
    line = data[position : position + 60].partition(b"\n")[0].decode("latin-1").strip()
    if data.find(b"\n", position) < 0 or line.startswith("["):
        return f"the file is cut short: it has {done:,} of its {count:,} cells"
    number = data.count(b"\n", 0, position) + 1
    if re.search("nan|inf|#ind", line, re.IGNORECASE):
        return f"line {number:,} has an intensity that is NaN or infinite: {line!r}"
    return f"line {number:,} is not the X, Y and intensity of a new cell on the grid: {line!r}"


def _check_tail(tail: bytes) -> None:
    """Masks and outliers are not used, but a file that stops among them is cut short."""
    if tail.partition(b"[")[0].strip(b" \t\r\n\x1a"):
        raise Malformed("it has more lines of cells than its grid has cells")
    _, bracket, last_section = tail.rpartition(b"[")
    count = header_number(last_section, "NumberCells")
    listed = last_section.partition(b"CellHeader=")[2].strip().count(b"\n")
    if bracket and (count is None or listed < count):
        raise Malformed("the file is cut short, in its list of masked or outlying cells")
