"""Recognizes the formats that celweave exports, from the start of a file."""

import gzip
import re
import zlib
from contextlib import suppress
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import ParseError, iterparse

from celweave.formats.results import MATRIX_DECIMALS

_HEAD_BYTE_COUNT = 1 << 16
_MAX_LINE_BYTE_COUNT = 1 << 24
_HEAD_LINE_COUNT = 100
# `write_matrix` always prints a decimal point or an exponent, unlike a layout's coordinates.
_MATRIX_VALUE = re.compile(rb"-?\d+\.\d{1,%d}|-?[\d.]+e[-+]?\d+|NA" % MATRIX_DECIMALS)


def is_graphml(path: Path) -> bool:
    return _read_root_tag(path).rpartition("}")[2] == "graphml"


def is_xgmml(path: Path) -> bool:
    return _read_root_tag(path).endswith("XGMML}graph")


def is_cytoscape_json(path: Path) -> bool:
    with path.open("rb") as stream:
        head = stream.read(_HEAD_BYTE_COUNT)
    return bool(re.match(rb'\s*\{.*"elements"\s*:\s*\{\s*"(nodes|edges)"', head, re.DOTALL))


def is_expression_table(path: Path) -> bool:
    """Whether `path` has `probeset`, optionally `symbol`, then values, as `rma` writes them."""
    try:
        with path.open("rb") as stream:
            is_compressed = stream.read(2) == b"\x1f\x8b"
        with gzip.open(path) if is_compressed else path.open("rb") as stream:
            lines = islice(
                iter(lambda: stream.readline(_MAX_LINE_BYTE_COUNT), b""), _HEAD_LINE_COUNT
            )
            rows = [line.removesuffix(b"\n").split(b"\t") for line in lines]
    except gzip.BadGzipFile, EOFError, zlib.error:
        return False
    if len(rows) < 2 or rows[0][0] != b"probeset":
        return False
    label_count = 2 if rows[0][1:2] == [b"symbol"] else 1
    values = [cell for row in rows[1:] for cell in row[label_count:]]
    return bool(values) and all(map(_MATRIX_VALUE.fullmatch, values))


def _read_root_tag(path: Path) -> str:
    with path.open("rb") as stream, suppress(ParseError, ValueError, LookupError):
        return next(iterparse(stream, ["start"]))[1].tag
    return ""
