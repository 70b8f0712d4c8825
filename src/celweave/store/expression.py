"""Expression matrices: genes in rows, samples in columns, log2, NaN where missing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from celweave.parallel import spans
from celweave.store.hdf5 import create, open_checked, read_names, write_names

KIND = "expression"
_BLOCK_VALUES = 4_000_000


@dataclass(frozen=True)
class Expression:
    genes: list[str]
    samples: list[str]
    values: np.ndarray


def write_expression(
    path: Path, genes: Sequence[str], samples: Sequence[str], blocks: Iterable[np.ndarray]
) -> None:
    """Write consecutive blocks of rows."""
    with create(path, KIND) as file:
        write_names(file, "genes", genes)
        write_names(file, "samples", samples)
        values = file.create_dataset("values", (len(genes), len(samples)), np.float64)
        start = 0
        for block in blocks:
            values[start : start + len(block)] = block
            start += len(block)
        if start != len(genes):
            raise ValueError(f"{start} rows were given for {len(genes)} genes")


def read_labels(path: Path) -> tuple[list[str], list[str]]:
    """The genes and the samples."""
    with open_checked(path, KIND) as file:
        return read_names(file, "genes"), read_names(file, "samples")


def read_blocks(path: Path, only: np.ndarray | None = None) -> Iterator[np.ndarray]:
    """All rows, or `only` some, in order, in blocks whose size does not grow with the study."""
    with open_checked(path, KIND) as file:
        values = file["values"]
        for rows in spans(len(values), max(1, _BLOCK_VALUES // max(1, values.shape[1]))):
            block = values[rows]
            yield block if only is None else block[np.isin(range(rows.start, rows.stop), only)]


def read_expression(path: Path, rows: np.ndarray | None = None) -> Expression:
    """The matrix, or the given rows in the given order, read block by block."""
    genes, samples = read_labels(path)
    rows = np.arange(len(genes)) if rows is None else np.asarray(rows, dtype=np.int64)
    values = np.empty((len(rows), len(samples)))
    start = 0
    for block in read_blocks(path):
        inside = (rows >= start) & (rows < start + len(block))
        values[inside] = block[rows[inside] - start]
        start += len(block)
    return Expression([genes[i] for i in rows], samples, values)
