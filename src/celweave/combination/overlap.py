"""How far the modules of two studies hold the same genes."""

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from celweave.combination.fdr import q_among

_LISTED_Q = 0.05


def overlaps(first: np.ndarray, second: np.ndarray) -> pd.DataFrame:
    """The pairs of sets that share more genes than by chance, each `first` set's best one first.

    Both arrays label the same genes.
    """
    pairs = pd.DataFrame({"first": first, "second": second}).query("first > 0 and second > 0")
    table = pairs.value_counts(sort=False).rename("overlap").reset_index()
    sizes = np.bincount(first)[table["first"]], np.bincount(second)[table["second"]]
    table["jaccard"] = table["overlap"] / (sizes[0] + sizes[1] - table["overlap"])
    p = hypergeom.sf(table["overlap"].to_numpy() - 1, len(first), *sizes)
    # The pairs that share nothing were tested too.
    q = q_among(p, len(set(first) - {0}) * len(set(second) - {0}))
    table = table.assign(p=p, q=q)[q <= _LISTED_Q]
    return table.sort_values(["first", "jaccard"], ascending=[True, False], ignore_index=True)
