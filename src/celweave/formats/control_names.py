"""Controls that are known by their names, for layouts and matrices that do not mark them."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd


def is_affx(name: str) -> bool:
    """Affymetrix's own controls begin so on every chip."""
    return name[:4].upper() == "AFFX"


def named_as_controls(genes: pd.Series) -> np.ndarray:
    """On Clariom and transcriptome arrays, every gene is named like TC0100006437.hg.1."""
    named_as_genes = genes.str.fullmatch(r"T[CS]\w+\.(?:hg|mm|rn)\.\d+").to_numpy(bool)
    if named_as_genes.mean() > 0.5:
        return ~named_as_genes
    return (genes.map(is_affx) | genes.str.match(r"ERCC-\d{5}")).to_numpy(bool)
