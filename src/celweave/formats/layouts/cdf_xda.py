"""The binary (XDA) CDF file."""

import numpy as np

from celweave.formats.cursor import Cursor
from celweave.formats.genotyping import refuse_genotyping_chip
from celweave.formats.layouts.cdf import Probes, cdf_layout, check_unit_types, is_perfect_match
from celweave.formats.layouts.model import Layout
from celweave.formats.limits import MAX_PROBESETS, check_count, check_grid_size
from celweave.formats.malformed import Malformed

_CELL = np.dtype(
    [("atom", "<i4"), ("x", "<u2"), ("y", "<u2"), ("at", "<i4"), ("probe", "u1"), ("target", "u1")]
)
_NAME_BYTES = 64
_BLOCK_BYTES = 82
_EXPRESSION_UNITS = (0, 1, 7)  # unknown, expression, expression control


def parse_xda_cdf(data: bytes, name: str) -> Layout:
    cursor = Cursor(data, "<")
    _, version, cols, rows, n_units, n_qc_units = cursor.fields("iiHHii")
    if version != 1:
        refuse_genotyping_chip(name)  # the later versions were made for these
        raise Malformed(
            f"it is a binary CDF file of version {version}, and only version 1 is read",
            "Give the chip's text CDF, its PGF and CLF files or its Bioconductor package.",
        )
    check_grid_size(rows, cols)
    check_count(n_units, MAX_PROBESETS, "units")
    cursor.string()  # the reference sequence
    unit_names = cursor.skip(_NAME_BYTES * n_units)
    cursor.skip(4 * n_qc_units)
    offsets = cursor.fields(f"{n_units}i")

    blocks, sizes, cells = [], [], bytearray()
    other_units = bytes_read = 0
    for unit, offset in enumerate(offsets):
        cursor.position = offset
        kind, n_blocks = cursor.fields("H5xi9x")
        if kind not in _EXPRESSION_UNITS:
            other_units += 1
            continue
        for _ in range(n_blocks):
            n_cells, block_name = cursor.fields(f"4xi10x{_NAME_BYTES}s")
            cells += cursor.take(n_cells * _CELL.itemsize)
            bytes_read += _BLOCK_BYTES + n_cells * _CELL.itemsize
            if bytes_read > len(data):
                raise Malformed("the file is damaged: its units overlap")
            at = unit_names + _NAME_BYTES * unit
            blocks.append(_text(block_name) or _text(data[at : at + _NAME_BYTES]))
            sizes.append(n_cells)
    check_unit_types(other_units, n_units)

    table = np.frombuffer(cells, _CELL)
    owners = np.repeat(np.arange(len(sizes)), sizes)
    pm = np.flatnonzero(is_perfect_match(table["probe"], table["target"]))
    probes = Probes(owners[pm], table["atom"][pm], table["x"][pm], table["y"][pm])
    return cdf_layout(name, blocks, probes, rows, cols)


def _text(padded: bytes) -> str:
    return padded.partition(b"\0")[0].decode(errors="replace").strip()
