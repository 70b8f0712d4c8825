"""Small simulated arrays and layouts for the tests in this folder."""

import struct

import numpy as np

from celweave.formats.layouts.model import build_layout

ROWS, COLS = 23, 37
CEL_FORMATS = ("text", "binary", "command_console")
LAYOUT_FILES = {
    "table": "chip.tsv",
    "cdf_text": "text.CDF",
    "cdf_xda": "xda.CDF",
    "pgf": "chip.pgf",
    "pd": "pd.chip.sqlite",
}


def grid(seed=0, shape=(ROWS, COLS)):
    return np.random.default_rng(seed).lognormal(5, 1, shape).round(1).astype(np.float32)


def awkward_layout():
    """Non-square, with probesets of 1 and of 84 probes, a shared cell and a control."""
    sizes = [1, 84, *[11] * 40]
    names = ["one_at", "many_at", "AFFX-BioB-5_at", *(f"set{index}_at" for index in range(39))]
    cells = np.random.default_rng(1).permutation(ROWS * COLS)[: sum(sizes)]
    cells[-1] = cells[1]
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return build_layout("Simulated", names, owners, cells, None, ROWS, COLS)


def cells_by_probeset(layout, cols=COLS):
    groups = np.split(layout.cells(cols), layout.offsets[1:-1])
    return {name: cells.tolist() for name, cells in zip(layout.probesets, groups, strict=True)}


def patched(data, offset, codes, *values):
    data = bytearray(data)
    struct.pack_into(codes, data, offset, *values)
    return bytes(data)
