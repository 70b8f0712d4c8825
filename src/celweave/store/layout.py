"""The layout as jobs need it: each probeset's cells, as positions in a CEL file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from celweave.store.hdf5 import create, open_checked, read_names, write_names

KIND = "layout"


@dataclass(frozen=True)
class StoredLayout:
    probesets: list[str]
    offsets: np.ndarray  # probeset i owns probes offsets[i]:offsets[i + 1]
    cells: np.ndarray
    rows: int
    cols: int


def write_stored_layout(path: Path, layout: StoredLayout) -> None:
    with create(path, KIND) as file:
        write_names(file, "probesets", layout.probesets)
        file["offsets"] = np.asarray(layout.offsets, np.int64)
        file["cells"] = np.asarray(layout.cells, np.int64)
        file.attrs.update(rows=layout.rows, cols=layout.cols)


def read_stored_layout(path: Path) -> StoredLayout:
    with open_checked(path, KIND) as file:
        return StoredLayout(
            read_names(file, "probesets"),
            file["offsets"][:],
            file["cells"][:],
            int(file.attrs["rows"]),
            int(file.attrs["cols"]),
        )
