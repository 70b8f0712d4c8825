"""The text CDF file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from celweave.formats.cel.header_text import header_number, header_value
from celweave.formats.layouts.cdf import Probes, cdf_layout, check_unit_types, is_perfect_match
from celweave.formats.layouts.model import Layout
from celweave.formats.limits import MAX_PROBESETS, check_count, check_grid_size
from celweave.formats.lines import PIECE_BYTES, Lines
from celweave.formats.malformed import Malformed

_EXPRESSION_UNITS = (None, 0, 3, 10)  # not stated, unknown, expression, expression control
_COLUMNS = (b"X", b"Y", b"ATOM", b"PBASE", b"TBASE")
_MAX_KEY_BYTES = 4096  # of the key=value lines that open a section
_SECTION = re.compile(rb"\n\[Unit\d+(_Block\d+)?\]")


class _Block(NamedTuple):
    name: str
    columns: bytes
    n_cells: int
    cells: bytes


def parse_text_cdf(data: bytes, fallback_name: str) -> Layout:
    chip = data[:_MAX_KEY_BYTES].partition(b"[Chip]")[2].partition(b"\n[")[0]
    rows, cols, n_units = (header_number(chip, key) for key in ("Rows", "Cols", "NumberOfUnits"))
    if rows is None or cols is None or n_units is None:
        raise Malformed("its [Chip] section lacks Rows, Cols or NumberOfUnits")
    check_grid_size(rows, cols)
    check_count(n_units, MAX_PROBESETS, "units")

    names: list[str] = []
    parts = [Probes(*np.empty((4, 0), np.int64))]
    for batch in _batches(_blocks(data, n_units)):
        parts.append(_probes(batch, len(names)))
        names += [block.name for block in batch]
    probes = Probes(*map(np.concatenate, zip(*parts, strict=True)))
    return cdf_layout(header_value(chip, "Name") or fallback_name, names, probes, rows, cols)


def _sections(data: bytes) -> Iterator[tuple[bool, bytes]]:
    """Each unit or block, and whether it is a block."""
    position = data.find(b"[")
    while position >= 0:
        following = data.find(b"[", position + 1)
        while following > 0 and data[following - 1] != ord("\n"):  # a bracket in a name
            following = data.find(b"[", following + 1)
        if title := _SECTION.match(data, position - 1):
            yield bool(title[1]), data[position : following if following > 0 else None]
        position = following


def _blocks(data: bytes, n_units: int) -> Iterator[_Block]:
    units = other_units = blocks_due = 0
    wanted, unit_name = True, ""
    for is_block, section in _sections(data):
        if not is_block:
            units += 1
            blocks_due += header_number(section, "NumberBlocks") or 1
            unit_name = header_value(section, "Name")
            wanted = header_number(section, "UnitType") in _EXPRESSION_UNITS
            other_units += not wanted
            continue
        blocks_due -= 1
        if wanted:
            keys, _, rest = section.partition(b"CellHeader=")
            columns, _, cells = rest.partition(b"\n")
            name, n_cells = header_value(keys, "Name"), header_number(keys, "NumCells")
            cells = cells.rstrip(b"\r\n\x1a") + b"\n" if cells.strip() else b""
            if n_cells != cells.count(b"\n"):
                raise Malformed(f"the file is cut short or damaged, at the probeset {name!r}")
            yield _Block(name or unit_name, bytes(columns), n_cells, cells)
    if units < n_units or blocks_due > 0:
        raise Malformed(f"the file is cut short, at unit {units:,} of {n_units:,}")
    check_unit_types(other_units, units)


def _batches(blocks: Iterator[_Block]) -> Iterator[list[_Block]]:
    """Runs of blocks with the same columns, to be parsed together."""
    batch: list[_Block] = []
    size = 0
    for block in blocks:
        if batch and (size > PIECE_BYTES or block.columns != batch[0].columns):
            yield batch
            batch, size = [], 0
        batch.append(block)
        size += len(block.cells)
    if batch:
        yield batch


def _probes(batch: list[_Block], first_block: int) -> Probes:
    labels = batch[0].columns.split()
    if not set(labels) >= set(_COLUMNS):
        raise Malformed(f"the probeset {batch[0].name!r} lacks X, Y, ATOM, PBASE or TBASE")
    x, y, atom, probe, target = map(labels.index, _COLUMNS)
    lines = Lines(b"".join(block.cells for block in batch))
    every = np.arange(lines.starts.size)
    lines.letters(every, max(x, y, atom, probe, target))  # refuses a last line that is cut
    pm = np.flatnonzero(is_perfect_match(lines.letters(every, probe), lines.letters(every, target)))
    owners = np.repeat(np.arange(len(batch)) + first_block, [block.n_cells for block in batch])
    # The first column starts with "CellN=".
    numbers = (lines.integers(pm, column, b"" if column else b"=") for column in (atom, x, y))
    return Probes(owners[pm], *numbers)
