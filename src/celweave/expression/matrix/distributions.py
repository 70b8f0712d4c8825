"""Whether the samples of a matrix of logs share one distribution, and how to give them one."""

import numpy as np

from celweave.expression.coded import CodedArray
from celweave.expression.encode import encode
from celweave.expression.normalize import quantile
from celweave.expression.normalize.options import Options
from celweave.numerics.percentiles import column_percentiles

FEWEST_GENES = 1000  # fewer are a chosen panel, whose distribution may follow biology
_JUDGED_GENES = 5000
# The medians' SD must pass a share of the usual gene's SD, and is plain at 0.18 log2, or 13%.
# In data normalized by RMA it stays below 0.15.
_LEAST_SHARE, _PLAIN_SHIFT, _PLAIN_SHARE = 0.25, 0.18, 0.5
_PLAIN_STRETCH = 0.2  # the SD of the interquartile ranges, over their mean
_RATIO_SPREAD = 1.5  # genes' means, over the usual gene's SD
_TIED_SHARE = 0.01


def judged_genes(logs: np.ndarray) -> np.ndarray:
    return logs[:: 1 + len(logs) // _JUDGED_GENES]


def disagreement(logs: np.ndarray) -> float:
    """The SD of the samples' medians if their distributions plainly differ; otherwise 0."""
    rows = judged_genes(logs)
    floor = _floor(rows)
    measured = (rows > floor).mean(axis=1) > (0.5 if floor == -np.inf else 0.9)
    rows = rows[measured]
    if len(logs) < FEWEST_GENES or len(rows) < FEWEST_GENES / 2 or logs.shape[1] < 3:
        return 0
    quartiles = column_percentiles(rows, [25, 50, 75])
    lower, medians, upper = quartiles[np.isfinite(quartiles[:, 0])].T
    gene_sd = np.median(np.nanstd(rows, axis=1, ddof=1))
    levels = np.nanmean(rows, axis=1)
    if max(levels.std(), abs(levels.mean())) < _RATIO_SPREAD * gene_sd:
        return 0  # log ratios, or centred genes: there, distributions differ by biology
    shift, ranges = medians.std(ddof=1), upper - lower
    shifted = shift > np.clip(_PLAIN_SHIFT, _LEAST_SHARE * gene_sd, _PLAIN_SHARE * gene_sd)
    stretched = ranges.std(ddof=1) > max(_PLAIN_STRETCH * ranges.mean(), _PLAIN_SHARE * gene_sd)
    return max(float(shift), np.finfo(float).tiny) if shifted or stretched else 0


def normalize_quantiles(logs: np.ndarray) -> None:
    """In place. Values at a common floor, as the logs of zeros are, stay on it."""
    floor = _floor(logs)
    samples: list[CodedArray] = [encode(column) for column in logs.T]
    model = quantile.fit(samples, Options(), threads=1)
    for j, sample in enumerate(samples):
        levels = quantile.map_levels(model, j, sample)
        logs[:, j] = np.where(sample.levels == floor, floor, levels)[sample.codes]


def _floor(logs: np.ndarray) -> float:
    """The smallest value, if many are tied at it."""
    least = np.nanmin(logs, initial=np.inf)
    return least if np.mean(logs == least) > _TIED_SHARE else -np.inf
