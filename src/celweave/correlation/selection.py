"""The genes that a Python user asks for, as rows of a matrix."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from celweave.errors import InputError
from celweave.formats.wording import listed

Genes = Hashable | Iterable[Hashable]
_MOST_NAMED = 5


def rows_of(genes: Genes, index: pd.Index) -> np.ndarray:
    """The positions that `.loc` would pick: by one label, by several, or by a boolean mask."""
    if not isinstance(genes, pd.Series):  # a mask with labels is matched by them
        genes = [genes] if isinstance(genes, str) or not isinstance(genes, Iterable) else [*genes]
    remedy = "Name genes as the matrix's rows are named; an array's rows are numbered from 0."
    try:
        return pd.Series(np.arange(len(index)), index).loc[genes].to_numpy()
    except KeyError as error:
        unknown = [repr(gene) for gene in pd.Series(genes).tolist() if gene not in index]
        raise InputError("genes", f"no row is {listed(unknown, _MOST_NAMED)}", remedy) from error
    except (IndexError, pd.errors.IndexingError) as error:
        raise InputError("genes", "is a mask that does not fit the rows", remedy) from error
