"""How much of the arrays' variation a column of the sample sheet accounts for."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd


def explained(values: np.ndarray, classes: Sequence[object] | pd.Series) -> float:
    """Adjusted R² of `values` (arrays x variables) on `classes`: 0 by chance, 1 at most.

    Arrays without a class are left out. NaN if the classes cannot tell: one, or one per array.
    """
    codes, names = pd.factorize(np.asarray(classes, dtype=object))
    table, codes = pd.DataFrame(values[codes >= 0], dtype=float), codes[codes >= 0]
    total = table.var().sum()
    if not 1 < len(names) < len(codes) or total == 0:
        return np.nan
    within = ((table - table.groupby(codes).transform("mean")) ** 2).to_numpy().sum()
    return 1 - within / (len(codes) - len(names)) / total


def explained_by_line(values: np.ndarray, covariate: Sequence[float | None]) -> float:
    """Adjusted R² of one variable on a numeric column."""
    pairs = pd.DataFrame({"y": values, "x": covariate}, dtype=float).dropna()
    if len(pairs) < 3 or pairs.nunique().min() < 2:
        return np.nan
    return 1 - (1 - pairs["y"].corr(pairs["x"]) ** 2) * (len(pairs) - 1) / (len(pairs) - 2)


def column_associations(
    scores: np.ndarray,
    shares: np.ndarray,
    categorical: Mapping[str, Sequence[str | None]],
    numeric: Mapping[str, Sequence[float | None]],
) -> pd.DataFrame:
    """Each column's adjusted R² with each component, the most telling column first."""
    # A class of one fits perfectly, so a lone outlier would seem to follow its class.
    columns = (pd.Series(column, dtype=object) for column in categorical.values())
    shared = [column.where(column.duplicated(keep=False)) for column in columns]
    rows = [[explained(score, column) for score in scores.T] for column in shared]
    rows += [[explained_by_line(s, column) for s in scores.T] for column in numeric.values()]
    fits = np.array(rows, float).reshape(len(rows), len(shares)).clip(0)
    table = pd.DataFrame(fits, columns=[f"PC{i + 1}" for i in range(len(shares))])
    table.insert(0, "column", [*categorical, *numeric])
    table.insert(1, "kind", ["categories"] * len(categorical) + ["number"] * len(numeric))
    table.insert(2, "variance_share", fits @ shares)
    return table.sort_values("variance_share", ascending=False, kind="stable")
