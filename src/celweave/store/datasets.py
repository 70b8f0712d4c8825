"""Reads any HDF5 file without a schema, for `celweave compare`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from celweave.store.hdf5 import open_read_only


@contextmanager
def open_arrays(path: Path) -> Iterator[dict[str, Any]]:
    """Yield each attribute and dataset by its path. A dataset is read only when it is sliced."""
    with open_read_only(path) as file:
        arrays: dict[str, Any] = {}

        def add_item(name: str, item: h5py.Group | h5py.Dataset) -> None:
            arrays.update({f"{name}@{key}": np.atleast_1d(v) for key, v in item.attrs.items()})
            if isinstance(item, h5py.Dataset):
                arrays[name] = item if item.shape else np.atleast_1d(item[()])

        add_item("", file)
        file.visititems(add_item)
        yield arrays
