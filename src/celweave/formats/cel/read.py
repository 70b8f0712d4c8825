"""Reads a CEL file of any format, which is told from its bytes."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from celweave.formats.cel import binary, command_console, text
from celweave.formats.cel.model import Cel, CelHeader
from celweave.formats.compressed import read_bytes, read_start
from celweave.formats.cursor import CutShort, Damaged
from celweave.formats.genotyping import not_expression, refuse_genotyping_chip
from celweave.formats.limits import MAX_BYTES_PER_CELL, MAX_HEADER_BYTES
from celweave.formats.malformed import Malformed, naming, refuse_placeholder

_FIRST_READ = 4096


def read_cel(path: str | Path) -> Cel:
    """The header and the intensities. A damaged file raises `InputError`, with the cause."""
    path = Path(path)
    header = read_cel_header(path)
    check_expression_array(header, path)
    data = read_bytes(path, MAX_HEADER_BYTES + MAX_BYTES_PER_CELL * header.rows * header.cols)
    with naming(path):
        parser = _parser(data[:_FIRST_READ])
        with _blaming_line_ends(parser, data):
            intensities = parser.parse_intensities(data, header)
        _check_intensities(intensities)
    return Cel(header, intensities)


def read_cel_header(path: str | Path) -> CelHeader:
    """The header alone, inflating only as much of the file as it takes."""
    path = Path(path)
    size = _FIRST_READ
    with naming(path):
        while True:
            start = read_start(path, size)
            parser = _parser(start)
            with _blaming_line_ends(parser, start):
                try:
                    return parser.parse_header(start)
                except CutShort as short:
                    if len(start) < size:
                        raise Malformed("the file is cut short or damaged in its header") from None
                    if short.needed > MAX_HEADER_BYTES:
                        raise Malformed(
                            f"its header is longer than the limit of {MAX_HEADER_BYTES:,} bytes"
                        ) from None
                    size = min(max(16 * size, short.needed), MAX_HEADER_BYTES)


def check_expression_array(header: CelHeader, path: Path) -> None:
    """Kept apart from reading the header, so that a mixed study's chips can be listed."""
    with naming(path):
        refuse_genotyping_chip(header.chip)
        if header.channels > 1:
            raise not_expression(f"it has {header.channels} channels, as genotyping chips do")


def _parser(start: bytes) -> ModuleType:
    if start.startswith(binary.MAGIC):
        return binary
    if start.startswith(command_console.MAGIC):
        return command_console
    if start.removeprefix(BOM_UTF8).lstrip().startswith(text.MAGIC):
        return text
    refuse_placeholder(start)
    if start.startswith((b"BCEL", b"CCEL")):
        raise Malformed(
            f"it is in the {start[:4].decode()} format, a rare and lossy form that is not read",
            "Use the original CEL file, or convert this one with apt-cel-convert.",
        )
    raise Malformed(
        f"it is not a text, binary or Command Console CEL file: it starts with {start[:16]!r}",
        "Remove it from the study, or download it again.",
    )


@contextmanager
def _blaming_line_ends(parser: ModuleType, data: bytes) -> Iterator[None]:
    """A binary file that was copied as text fails in some obscure way: give the real cause."""
    try:
        yield
    except Malformed as fault:
        if parser is text:
            raise
        remedy = "Copy or download the original again, in binary mode."
        if data.count(b"\n") == data.count(b"\r\n") and data.count(b"\r") > 3:
            cause = "the binary file is damaged by line-end conversion (a transfer in text mode)"
            raise Malformed(cause, remedy) from None
        if isinstance(fault, Damaged):  # CRLF to LF drops a byte here and there
            cause = f"{fault.cause}; an interrupted copy or line-end conversion does that"
            raise Malformed(cause, remedy) from None
        raise


def _check_intensities(intensities: NDArray[np.float32]) -> None:
    lowest, highest = intensities.min(), intensities.max()
    remedy = "Get the scanner's original file, or leave this array out."
    if not (np.isfinite(lowest) and np.isfinite(highest)):
        count = np.count_nonzero(~np.isfinite(intensities))
        raise Malformed(f"{count:,} of its intensities are NaN or infinite", remedy)
    if lowest < 0:
        count = np.count_nonzero(intensities < 0)
        raise Malformed(f"{count:,} of its intensities are negative", remedy)
    if highest == 0:
        raise Malformed("all of its intensities are zero", remedy)
