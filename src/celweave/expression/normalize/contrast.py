"""Åstrand's contrast method, as in affy. The contrast basis cancels out, so none is built."""

from collections.abc import Sequence

import numpy as np

from celweave.expression.coded import ProbeArray, observed
from celweave.expression.normalize.blocks import gather
from celweave.expression.normalize.options import Model, Options
from celweave.numerics.curve import Curve, stack_curves, stacked_curve
from celweave.numerics.loess import direct_loess, loess


def fit(arrays: Sequence[ProbeArray], options: Options, threads: int) -> Model:
    assert options.subset is not None
    mean, contrasts = _contrasts(gather(arrays, options.subset, threads))
    trends = direct_loess(mean, contrasts, threads=threads)

    def fit_array(index: int) -> Curve:
        """The shift that takes the array's trend back to the mean of all arrays."""
        array, trend = arrays[index], trends[:, index]
        ends = np.log2(observed(array.levels, array.counts)[0][[0, -1]])
        x, shift = np.append(mean + trend, ends), np.append(-trend, [0, 0])
        return loess(x, shift, degree=2, robust=False, anchored=True)

    return stack_curves([fit_array(index) for index in range(len(arrays))])


def map_levels(model: Model, index: int, array: ProbeArray) -> np.ndarray:
    return array.levels * np.exp2(stacked_curve(model, index)(np.log2(array.levels)))


def _contrasts(block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ascending mean log intensities, and the departures from them [probes x arrays]."""
    mean = np.log2(block, out=block).mean(axis=0)
    block -= mean
    order = np.argsort(mean)[: np.count_nonzero(~np.isnan(mean))]
    return mean[order], block.T[order]
