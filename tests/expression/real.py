"""Real arrays as a matrix."""

import numpy as np

from celweave import read_cel
from celweave.formats.layouts.read import read_layout


def raw_intensities(folder):
    """Perfect-match probes x arrays."""
    layout = read_layout(folder / "layout.tsv.gz")
    cels = map(read_cel, sorted((folder / "cel").iterdir()))
    return np.column_stack([c.intensities[layout.cells(c.header.cols)] for c in cels]).astype(float)
