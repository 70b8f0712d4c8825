"""Finds, while a matrix is checked, what would stop the job that chooses the network's genes."""

from contextlib import suppress
from pathlib import Path

import pandas as pd

from celweave.errors import InputError
from celweave.formats.control_names import is_affx
from celweave.network.genes import gene_table
from celweave.settings.network import GeneSettings
from celweave.store.expression import Expression

_FEW_GENES = 1000


def require_usable_genes(
    matrix: Expression, symbols: list[str], settings: GeneSettings, path: Path
) -> None:
    controls = map(is_affx, matrix.genes)
    info = pd.DataFrame({"gene": matrix.genes, "symbol": symbols, "control": controls})
    # A few genes nearly always settle it, and all of a large matrix would take seconds.
    with suppress(InputError):
        gene_table([matrix.values[:_FEW_GENES]], info[:_FEW_GENES], len(matrix.samples), settings)
        return
    try:
        gene_table([matrix.values], info, len(matrix.samples), settings)
    except InputError as error:
        raise InputError(path, error.cause, error.remedy) from None
