"""Which breakdown suits a study: the outliers in its data against those that each withstands."""

import numpy as np
import pandas as pd

from celweave.numerics.standardize import by_median

SAMPLED_GENES = 2000
TOLERATED_PAIRS = 0.05  # the share of pairs that may hold more outliers than are withstood
_WORTH_LOWERING = 1.5  # times the precision
_FALSE_ALARMS = 0.01  # the share of normal genes in which a sample would count as an outlier


def outlying(values: np.ndarray, seed: int) -> np.ndarray:
    """Which values lie further from their gene's median than normal data would reach."""
    # With few samples the MAD is so unsteady that no fixed cut-off would do.
    normal = np.random.default_rng(seed).standard_normal((SAMPLED_GENES, values.shape[1]))
    reach = np.quantile(np.abs(by_median(normal).scores).max(axis=1), 1 - _FALSE_ALARMS)
    genes = by_median(values)
    return np.abs(genes.scores[genes.usable]) > reach


def weigh_estimators(limits: pd.DataFrame, values: np.ndarray, seed: int) -> pd.DataFrame:
    """The limits at this study's size, with the share of its gene pairs that exceed each."""
    far = outlying(values, seed).astype(np.float32)
    per_gene = far.sum(axis=1)
    in_either = per_gene[:, None] + per_gene - far @ far.T
    counts = in_either[np.triu_indices(len(far), 1)]
    own = limits[limits["n"] == values.shape[1]]
    beyond = [np.sum(counts > count) / max(1, len(counts)) for count in own["scattered_outliers"]]
    columns = ["estimator", "breakdown", "precision", "scattered_outliers", "clustered_outliers"]
    return own[columns].assign(pairs_beyond=beyond).reset_index(drop=True)


def least_sufficient(choices: pd.DataFrame) -> pd.Series | None:
    """The lowest breakdown that withstands an outlier, and those of nearly all pairs."""
    enough = choices[
        choices["breakdown"].notna()
        & (choices["scattered_outliers"] > 0)
        & (choices["pairs_beyond"] <= TOLERATED_PAIRS)
    ]
    return enough.sort_values("breakdown").iloc[0] if len(enough) else None


def much_more_precise(choices: pd.DataFrame, used: pd.Series) -> pd.Series | None:
    """A lower breakdown that would do, if the one in use is needlessly high."""
    lower = least_sufficient(choices[choices["breakdown"] < used["breakdown"]])
    worth = lower is not None and lower["precision"] >= _WORTH_LOWERING * used["precision"]
    return lower if worth else None
