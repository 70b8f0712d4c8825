"""The columns that name a pair of genes in a table."""

import numpy as np
import pandas as pd


def pair_names(genes: pd.DataFrame, first: np.ndarray, second: np.ndarray) -> pd.DataFrame:
    """`genes` has the columns gene and symbol; the pairs are positions in it."""
    names, symbols = genes["gene"].to_numpy(), genes["symbol"].to_numpy()
    return pd.DataFrame(
        {
            "source": names[first],
            "target": names[second],
            "source_symbol": symbols[first],
            "target_symbol": symbols[second],
        }
    )
