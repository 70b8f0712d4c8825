"""Gene sets as jobs need them: matched to the study's rows, with each gene named once."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from celweave.store.hdf5 import create, open_checked, read_names, write_names

KIND = "gene-sets"
_NAMES = ("rows", "genes", "ids", "names", "sources")
_ARRAYS = ("gene_of_row", "offsets", "members", "from_go")


@dataclass(frozen=True)
class GeneSets:
    rows: list[str]  # the study's probesets or genes
    gene_of_row: np.ndarray  # a place in `genes`; -1 for a row that measures no gene, or several
    genes: list[str]
    ids: list[str]
    names: list[str]
    offsets: np.ndarray  # set i has the genes members[offsets[i]:offsets[i + 1]]
    members: np.ndarray
    from_go: np.ndarray
    sources: list[str]  # each file or release of GO, in words


def write_gene_sets(path: Path, sets: GeneSets) -> None:
    with create(path, KIND) as file:
        for name in _NAMES:
            write_names(file, name, getattr(sets, name))
        for name in _ARRAYS:
            file[name] = getattr(sets, name)


def read_gene_sets(path: Path) -> GeneSets:
    with open_checked(path, KIND) as file:
        parts = {name: file[name][:] for name in _ARRAYS}
        parts |= {name: read_names(file, name) for name in _NAMES}
    return GeneSets(**parts)
