"""The probe-level model of a block of probesets, as quality control reads it back."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from celweave.store.hdf5 import create, open_checked

MODEL = "qc-model"


def write_model(path: Path, rle: np.ndarray, nuse: np.ndarray, typical: np.ndarray) -> None:
    with create(path, MODEL) as file:
        file.update({"rle": rle, "nuse": nuse, "typical": typical})


def read_model(parts: Sequence[Path], name: str, arrays: slice = slice(None)) -> np.ndarray:
    """Join one dataset of consecutive blocks: `typical`, or some arrays' `rle` or `nuse`."""
    pieces = []
    for part in parts:
        with open_checked(part, MODEL) as file:
            pieces.append(file[name][arrays])
    return np.concatenate(pieces, axis=-1)
