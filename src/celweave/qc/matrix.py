"""Quality control of an expression matrix, which has no probes to judge by."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from celweave.numerics.percentiles import PERCENTILES, column_percentiles
from celweave.qc.assess import assess
from celweave.qc.markers import contradicted_traits
from celweave.qc.similarity import most_variable
from celweave.qc.tables import QualityTables, Samples

RLE_GENES = 5000
_LEAST_MEASURED = 0.8  # of the samples, for a gene by which samples are compared


def assess_matrix(
    samples: Samples,
    blocks: Iterable[np.ndarray],
    read_rows: Callable[[np.ndarray], np.ndarray],
    controls: np.ndarray,
    prepared: Mapping[str, Sequence[float]],
) -> QualityTables:
    """The parts `OF_SAMPLES`, of values (genes x samples) that need not fit in memory.

    `blocks` are all rows in order, and `read_rows` gives some. `prepared` has what was measured of
    each sample before normalization.
    """
    variances, shares, missing = [], [], np.zeros(len(samples.names))
    for block in blocks:
        is_missing = np.isnan(block)
        variances.append(_filled(block).var(axis=1))
        shares.append(1 - is_missing.mean(axis=1))
        missing += is_missing.sum(axis=0)
    variance, measured = np.concatenate(variances), np.concatenate(shares)
    usable = measured >= min(_LEAST_MEASURED, np.median(measured[measured > 0]))
    chosen = most_variable(variance, controls | ~usable)
    profiles = np.ascontiguousarray(_filled(read_rows(chosen)).T)

    varying = np.flatnonzero(usable & (variance > 0) if variance[usable].any() else usable)
    values = read_rows(varying[:: 1 + (len(varying) - 1) // RLE_GENES])
    rle = column_percentiles(values - column_percentiles(values.T, [50]))
    measures = {name: np.array(column) for name, column in prepared.items()}
    given = np.column_stack([measures.pop(f"given_p{percent}") for percent in PERCENTILES])
    measures["missing_percent"] = 100 * missing / len(variance)
    traits = contradicted_traits(profiles, {**samples.categorical, **samples.numeric})
    measures["contradicted_trait"] = np.array(traits, object)
    return assess(samples, profiles, {"given": given, "rle": rle}, measures)


def _filled(values: np.ndarray) -> np.ndarray:
    """A missing value becomes its gene's mean, which sets no sample apart."""
    is_missing = np.isnan(values)
    if not is_missing.any():
        return values
    counts = np.maximum((~is_missing).sum(axis=1, keepdims=True), 1)
    return np.where(is_missing, np.nansum(values, axis=1, keepdims=True) / counts, values)
