"""Regressions of the spikes' expression on their concentrations (Table 1)."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from celweave.comparison.setup import Doses
from celweave.comparison.tabulate import Measured, stacked

POOLED = "pooled"
COLUMNS = [
    *("method", "probeset", "slope", "standard_error", "r_squared", "intercept", "n_points"),
    *("other_slope", "adjusted_slope"),
]


def spike_in_slopes(spikes: Sequence[str], x: np.ndarray, measured: Measured) -> pd.DataFrame:
    """A row for each method and spike, and one for all spikes pooled. `x` is from `log_doses`."""
    if not spikes:
        return pd.DataFrame(columns=COLUMNS)
    rows = []
    for method, found in measured.items():
        y = found["spike_expression"]
        for name, xs, ys, other in zip(
            [*spikes, POOLED], [*x, x], [*y, y], found["other_slopes"], strict=True
        ):
            used = np.isfinite(xs)
            fit = _regress(xs[used], ys[used])
            adjusted = fit.get("slope", np.nan) - other
            fit |= {"n_points": int(used.sum()), "other_slope": other, "adjusted_slope": adjusted}
            rows.append({"method": method, "probeset": name, **fit})
    return pd.DataFrame(rows, columns=COLUMNS)


def spike_in_values(
    spikes: Mapping[str, Doses], samples: list[str], measured: Measured
) -> pd.DataFrame:
    """The points of the regressions, and those at zero that they leave out."""
    return stacked(
        ["method", "probeset", "sample", "concentration", "expression"],
        (
            (method, name, samples, np.array(spikes[name], float), found["spike_expression"][row])
            for method, found in measured.items()
            for row, name in enumerate(sorted(spikes))
        ),
    )


def _regress(x: np.ndarray, y: np.ndarray) -> dict[str, float]:
    if len(np.unique(x)) < 2:
        return {}
    # Slow to import, and most studies have no spikes.
    from statsmodels.regression.linear_model import OLS

    fit = OLS(y, np.column_stack([np.ones(len(x)), x])).fit()
    line = {"intercept": fit.params[0], "slope": fit.params[1]}
    if fit.df_resid == 0 or np.ptp(y) == 0:
        return line
    return line | {"standard_error": fit.bse[1], "r_squared": fit.rsquared}
