"""Compares the values of a matrix's numeric columns with those of its samples. No name is used."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from celweave.numerics.percentiles import column_percentiles

MIN_ROW_COUNT = 20  # with fewer, distributions and correlations are too noisy to compare
_SAMPLED_ROW_COUNT = 500
# Kolmogorov-Smirnov distances. Sequencing depths that differ 5-fold give about 0.3.
_MIN_DISTANCE, _DISJOINT_DISTANCE = 0.3, 0.8
# Samples share a profile of high and low genes. Log ratios and centred genes stay below this.
_MIN_PROFILE_CORRELATION = 0.6
_MAX_MEAN_COUNT = 20
_ROUNDING_ERROR = 0.03  # as a fraction of a row's standard deviation


@dataclass(frozen=True)
class ColumnEvidence:
    """Each array has one element per column, relative to the reference columns."""

    rows: np.ndarray  # the rows that were compared, all columns
    has_profile: bool  # whether the reference columns agree on the ranks of the genes
    reference_distance: float  # the median distance of the reference's own distributions
    matches_profile: np.ndarray  # about as closely as the samples do
    contradicts_profile: np.ndarray
    distribution_differs: np.ndarray
    is_disjoint: np.ndarray
    rounding_differs: np.ndarray  # integers among decimals, or the reverse
    is_out_of_range: np.ndarray  # not even a failed sample would have such values
    lacks_zeros: np.ndarray  # among counts, where a failed library has many


def compare_columns(values: np.ndarray, reference: Sequence[int]) -> ColumnEvidence:
    """`reference` holds the indices of the columns that are taken to be samples."""
    rows = select_varying_rows(values, reference)
    columns = np.where(np.isfinite(rows), rows, np.nan).T
    counts = np.isfinite(columns).sum(axis=1)
    if not (reference := [index for index in reference if counts[index]]):
        unknown = np.zeros(len(columns), bool)
        return ColumnEvidence(rows, False, 0, *[unknown] * 7)
    ordered = np.sort(columns)
    distance = _compute_distances(ordered, reference)
    correlation = _compute_profile_correlations(columns, ordered, reference)
    usual_distance, usual = np.median(distance[reference]), np.median(correlation[reference])
    has_profile = len(rows) >= MIN_ROW_COUNT and usual >= _MIN_PROFILE_CORRELATION
    is_judged = has_profile & (counts >= MIN_ROW_COUNT)
    is_integer = ~(columns % 1 > 0).any(axis=1)
    has_counts = is_integer[reference].mean() > 0.5

    lowest, highest = np.median(column_percentiles(ordered[reference].T, [1, 99]), axis=0)
    margin = (highest - lowest) / 10
    is_low = (columns < lowest - margin) & (columns != 0) & ~has_counts
    is_outside = 2 * (is_low | (columns > highest + margin)).sum(axis=1) > counts
    is_negative = (lowest >= 0) & (10 * (columns < 0).sum(axis=1) > counts)
    return ColumnEvidence(
        rows,
        bool(has_profile),
        float(usual_distance),
        matches_profile=is_judged & (correlation >= 0.8 * usual),
        contradicts_profile=is_judged & (correlation < usual / 2),
        distribution_differs=(counts > 0) & (distance > max(_MIN_DISTANCE, 3 * usual_distance)),
        is_disjoint=(counts > 0) & (distance > _DISJOINT_DISTANCE),
        rounding_differs=(counts > 0) & (is_integer != has_counts),
        is_out_of_range=is_outside | is_negative,
        lacks_zeros=has_counts & (20 * (columns == 0).sum(axis=1) < counts),
    )


def select_varying_rows(values: np.ndarray, columns: Sequence[int]) -> np.ndarray:
    """Evenly spaced rows that vary across `columns`: most rows of counts can be all zero."""
    rows = values[:: 1 + len(values) // (4 * _SAMPLED_ROW_COUNT)]
    selected = rows[:, columns]
    varies = (selected != np.fmin.reduce(selected, axis=1, keepdims=True)).mean(axis=1) >= 0.5
    rows = rows[varies] if varies.any() else rows
    return rows[:: 1 + len(rows) // _SAMPLED_ROW_COUNT]


def find_derived_columns(rows: np.ndarray, is_candidate: np.ndarray) -> list[int]:
    """The candidates that are, to rounding, a mean or a sum of several other columns."""
    if not is_candidate.any():
        return []
    rows = rows[np.isfinite(rows).all(axis=1)]
    rows = rows[rows.std(axis=1) > 0]
    if len(rows) < max(MIN_ROW_COUNT, 2 * rows.shape[1]):
        return []
    rows = rows / rows.std(axis=1, keepdims=True)
    # The residual of each column on all others is on the diagonal of this matrix's inverse.
    eigenvalues, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    residual = (axes**2 @ (1 / np.maximum(eigenvalues, 1e-8))) ** -0.5
    indices = [i for i in np.argsort(residual) if is_candidate[i] and residual[i] < _ROUNDING_ERROR]
    return [i for i in indices[:_MAX_MEAN_COUNT] if _is_mean(rows[:, i], np.delete(rows, i, 1))]


def is_row_statistic(column: np.ndarray, samples: np.ndarray) -> bool:
    """Whether `column` is a usual statistic, such as the median or SD, of each row of `samples`."""
    # In a constant row every sample equals the mean, so only rows that vary are evidence.
    varies = (samples != samples[:, :1]).any(axis=1)
    is_usable = varies & np.isfinite(samples).all(axis=1) & np.isfinite(column)
    column, samples = column[is_usable], samples[is_usable]
    if len(column) < MIN_ROW_COUNT or samples.shape[1] < 3:
        return False
    functions = (np.mean, np.sum, np.median, np.min, np.max, np.ptp, np.std, np.var)
    deviation = samples.std(axis=1, ddof=1)
    statistics = np.array([*(f(samples, axis=1) for f in functions), deviation, deviation**2])
    # One very deep sample inflates the deviation, so the error must be small in relative terms too.
    tolerance = np.minimum(_ROUNDING_ERROR * deviation, 0.01 * abs(column) + 0.005)
    return bool((np.mean(abs(statistics - column) <= tolerance, axis=1) > 0.95).any())


def _compute_distances(ordered: np.ndarray, reference: Sequence[int]) -> np.ndarray:
    """The distance of each sorted column's distribution from the reference's median one."""
    quantiles = np.median(column_percentiles(ordered[reference].T, range(5, 100, 10)), axis=0)
    below = np.array([column.searchsorted(quantiles) for column in ordered])
    fractions = below / np.maximum(np.isfinite(ordered).sum(axis=1, keepdims=True), 1)
    return abs(fractions - np.median(fractions[reference], axis=0)).max(axis=1)


def _compute_profile_correlations(
    columns: np.ndarray, ordered: np.ndarray, reference: Sequence[int]
) -> np.ndarray:
    """The correlation of each column's ranks with the reference's median ranks."""
    is_known = np.isfinite(columns)
    ranks = is_known * np.array([*map(np.searchsorted, ordered, columns, strict=True)], float)
    ranks -= is_known * (ranks.sum(axis=1) / np.maximum(is_known.sum(axis=1), 1))[:, None]
    profile = np.median(ranks[reference], axis=0)
    return ranks @ profile / np.maximum(np.linalg.norm(ranks, axis=1) * np.linalg.norm(profile), 1)


def _is_mean(column: np.ndarray, others: np.ndarray) -> bool:
    from scipy.optimize import nnls

    weights, residual = nnls(others, column, maxiter=100 * others.shape[1])
    return residual < _ROUNDING_ERROR * len(column) ** 0.5 and weights.max() < 0.75 * weights.sum()
