"""Correlation matrices: float32, symmetric, NaN where undefined, stored as square chunks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from celweave.correlation.biweight.tiles import TILE, Tile, upper_tiles
from celweave.correlation.tables import Measure
from celweave.parallel import spans
from celweave.store.hdf5 import create, open_checked, read_names, write_names
from celweave.store.snapshot import get_file_version, make_outdated_error

KIND = "correlation"
PART_KIND = "correlation-part"
_ALL = slice(None)

Tiles = Iterable[tuple[Tile, np.ndarray]]
Attributes = Mapping[str, str | float]


@dataclass(frozen=True)
class _OnDisk:
    path: Path
    version: tuple[int, int]  # of the file when its genes were read

    def __getitem__(self, block: tuple[slice | np.ndarray, slice]) -> np.ndarray:
        if not self.path.exists() or get_file_version(self.path) != self.version:
            raise make_outdated_error(self.path)
        return read_rows(self.path, *block)


Correlations = np.ndarray | _OnDisk  # either takes [rows, columns]


@dataclass(frozen=True)
class CorrelationMatrix:
    genes: list[str]
    values: Correlations
    attributes: Attributes

    def save(self, path: Path) -> None:
        tiles = ((tile, self.values[tile]) for tile in upper_tiles(len(self.genes)))
        write_correlation(path, self.genes, tiles, self.attributes)


def open_matrix(path: Path) -> CorrelationMatrix:
    """The values stay in the file until some are asked for."""
    with open_checked(path, KIND) as file:
        values = _OnDisk(path.absolute(), get_file_version(path))
        return CorrelationMatrix(read_names(file, "genes"), values, {**file.attrs})


def attributes(measure: Measure, samples: int) -> Attributes:
    breakdown = {"breakdown": measure.breakdown} if measure.estimator == "biweight" else {}
    return {"estimator": measure.estimator, "samples": samples, **breakdown}


def write_correlation(path: Path, genes: Sequence[str], tiles: Tiles, attrs: Attributes) -> None:
    """Write the tiles on and above the diagonal, in any order, and their mirror images."""
    side = min(TILE, len(genes))
    with create(path, KIND) as file:
        write_names(file, "genes", genes)
        file.attrs.update(attrs)
        shape, chunks = (len(genes), len(genes)), (side, side) if side else None
        values = file.create_dataset("values", shape, "<f4", chunks=chunks)
        # Rows a power of two apart would evict each other while the chunk is transposed.
        padded, chunk = np.empty((side, side + 16), "<f4")[:, :side], np.empty((side, side), "<f4")
        for (rows, columns), block in tiles:
            for part in spans(block.shape[1], TILE):
                top, left, piece = rows.start, columns.start + part.start, block[:, part]
                if piece.shape != padded.shape:
                    padded[:] = 0
                padded[: piece.shape[0], : piece.shape[1]] = piece
                if top != left:
                    chunk[:] = padded.T
                    values.id.write_direct_chunk((left, top), chunk)
                chunk[:] = padded
                values.id.write_direct_chunk((top, left), chunk)
        if genes and values.id.get_num_chunks() != len(spans(len(genes), TILE)) ** 2:
            raise ValueError("the tiles do not cover the matrix")


def read_genes(path: Path) -> list[str]:
    return open_matrix(path).genes


def read_rows(path: Path, rows: slice | np.ndarray, columns: slice = _ALL) -> np.ndarray:
    """A float32 block, of a slice of rows or of ascending ones. Whole tiles read the fastest."""
    with open_checked(path, KIND) as file:
        return file["values"][rows, columns]


def write_part(path: Path, tiles: Tiles) -> None:
    """One job's share of the tiles."""
    with create(path, PART_KIND) as file:
        for (rows, columns), block in tiles:
            file.create_dataset(f"{rows.start} {columns.start}", data=block)


def read_part(path: Path) -> Tiles:
    with open_checked(path, PART_KIND) as file:
        for top, left in sorted(tuple(map(int, name.split())) for name in file):
            block = file[f"{top} {left}"][:]
            yield (slice(top, top + block.shape[0]), slice(left, left + block.shape[1])), block
