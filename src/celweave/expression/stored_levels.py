"""Blocks of arrays as ingested and as background-corrected.

An array is kept as its distinct values (levels) and one small code per probe. Later stages
replace only the levels, so the probes are stored once, at two bytes each.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import h5py
import numpy as np

from celweave.expression.coded import ProbeArray
from celweave.store.hdf5 import create, open_checked

INGESTED = "ingested"
CORRECTED = "corrected"


def write_ingested(path: Path, arrays: Sequence[ProbeArray]) -> None:
    with create(path, INGESTED) as file:
        dtype = np.result_type(*{array.codes.dtype for array in arrays})
        codes = file.create_dataset("codes", (len(arrays), len(arrays[0].codes)), dtype)
        for row, array in enumerate(arrays):
            codes[row] = array.codes
        write_ragged(file, "levels", (array.levels for array in arrays), np.float64)
        write_ragged(file, "counts", (array.counts for array in arrays), np.int32)


def write_corrected(path: Path, levels: Iterable[np.ndarray]) -> None:
    with create(path, CORRECTED) as file:
        write_ragged(file, "levels", levels, np.float64)


def write_ragged(parent: h5py.Group, name: str, rows: Iterable[np.ndarray], dtype: type) -> None:
    """Rows of unequal length, end to end; row i is values[offsets[i]:offsets[i + 1]]."""
    group = parent.create_group(name)
    values = group.create_dataset("values", (0,), dtype, maxshape=(None,), chunks=(8192,))
    offsets = [0]
    for row in rows:
        offsets.append(offsets[-1] + len(row))
        values.resize((offsets[-1],))
        values[offsets[-2] :] = row
    group["offsets"] = np.array(offsets, np.int64)


class Ragged:
    def __init__(self, group: h5py.Group) -> None:
        self.values, self.offsets = group["values"], group["offsets"][:]

    def read(self, row: int, part: slice = slice(None)) -> np.ndarray:
        first = self.offsets[row]
        start, stop, _ = part.indices(self.offsets[row + 1] - first)
        return self.values[first + start : first + stop]


class Block:
    """An ingested file, with the levels of its corrected file if one is given."""

    def __init__(self, ingested: Path, corrected: Path | None = None) -> None:
        file = open_checked(ingested, INGESTED)
        self.codes = file["codes"]
        self.counts = Ragged(file["counts"])
        self.levels = Ragged((open_checked(corrected, CORRECTED) if corrected else file)["levels"])


@dataclass(frozen=True)
class StoredArray:
    """Reads each part when it is first asked for: many methods never need the codes."""

    block: Block
    row: int

    @cached_property
    def levels(self) -> np.ndarray:
        return self.block.levels.read(self.row)

    @cached_property
    def counts(self) -> np.ndarray:
        return self.block.counts.read(self.row).astype(np.int64)

    @cached_property
    def codes(self) -> np.ndarray:
        return self.codes_in(slice(None))

    def codes_in(self, probes: slice) -> np.ndarray:
        return self.block.codes[self.row, probes]


class StoredArrays(Sequence[StoredArray]):
    """The arrays at the given (block, row) places. It holds none of them, and few open files."""

    def __init__(
        self,
        ingested: Sequence[Path],
        corrected: Sequence[Path] | None,
        places: Sequence[Sequence[int]],
    ) -> None:
        self._files, self._places = (ingested, corrected), places
        self._block = lru_cache(4)(
            lambda i: Block(ingested[i], corrected[i] if corrected else None)
        )

    def some(self, members: Sequence[int]) -> StoredArrays:
        return StoredArrays(*self._files, [self._places[i] for i in members])

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, index: int) -> StoredArray:  # type: ignore[override]
        block, row = self._places[index]
        return StoredArray(self._block(int(block)), int(row))
